// Real projects to measure on: installed once into a cache outside the repository, then copied for each use.
// `bun test/bench/projects.ts [name...]` installs them ahead of time.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { check } from "./checkers.ts";
import { goModule } from "./installers.ts";
import { run } from "./run.ts";

export const CACHE = process.env.SEXTANT_BENCH_CACHE ?? join(homedir(), ".cache/sextant-bench");

export const EXTENSIONS = { typescript: ".ts", python: ".py", go: ".go", rust: ".rs", c: ".c", java: ".java" };

const TYPESCRIPT_7 = "typescript@7.1.2";
const TYPESCRIPT_5 = "typescript@5.9.3";

export const writeJson = (path, value) => fs.writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);

function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(root, name)), { recursive: true });
    fs.writeFileSync(join(root, name), typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`);
  }
}

export async function npmInstall(root, packages, flags = []) {
  writeFiles(root, { "package.json": { name: "measured", private: true, type: "module" } });
  await run("npm", ["install", "--ignore-scripts", "--no-package-lock", ...flags, ...packages], { cwd: root });
}

/** The `src/` that a package ships, as a project of its own. */
function fromNpm(name, version, packages, compilerOptions) {
  async function install(root) {
    await npmInstall(root, [`${name}@${version}`, ...packages]);
    const installed = join(root, "node_modules", name);
    const filter = (path) => !/tsconfig.*\.json$|\.js$/.test(path);
    fs.cpSync(join(installed, "src"), join(root, "src"), { recursive: true, filter });
    fs.rmSync(installed, { recursive: true });
    const common = {
      target: "es2022",
      module: "esnext",
      moduleResolution: "bundler",
      lib: ["es2022", "dom", "dom.iterable"],
    };
    const strictness = { strict: true, skipLibCheck: true, noEmit: true, types: [] };
    writeFiles(root, {
      "package.json": { name: "measured", private: true, type: "module" },
      "tsconfig.json": { compilerOptions: { ...common, ...strictness, ...compilerOptions }, include: ["src"] },
      ".gitignore": "node_modules/\n",
    });
  }
  return { language: "typescript", version: `${name} ${version}, ${packages[0].replace("@", " ")}`, install };
}

/** A package's source beside a .venv that holds its dependencies. */
function fromPip(name, version) {
  async function install(root) {
    await run("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: root });
    const site = join(root, ".venv/lib", fs.readdirSync(join(root, ".venv/lib"))[0], "site-packages");
    await run("python3", ["-m", "pip", "install", "--no-compile", "--target", site, `${name}==${version}`]);
    const filter = (path) => !/\.[mp]o$/.test(path);
    fs.cpSync(join(site, name), join(root, name), { recursive: true, filter });
    fs.rmSync(join(site, name), { recursive: true });
    writeFiles(root, {
      "pyproject.toml": `[project]\nname = "${name}"\nversion = "${version}"\n`,
      // Spelt out, so that every contender and the checker read the project alike.
      "pyrightconfig.json": { typeCheckingMode: "standard", venvPath: ".", venv: ".venv" },
      ".gitignore": ".venv/\n__pycache__/\n",
    });
  }
  return { language: "python", version: `${name} ${version}`, install };
}

async function installPflag(root, downloads) {
  await run("apt-get", ["download", "golang-github-spf13-pflag-dev"], { cwd: downloads });
  await run("dpkg-deb", ["--extract", fs.readdirSync(downloads)[0], "."], { cwd: downloads });
  fs.cpSync(join(downloads, "usr/share/gocode/src/github.com/spf13/pflag"), root, { recursive: true });
}

async function installSemver(root, downloads) {
  const manifest = (name, rest) => `[package]\nname = "${name}"\nversion = "1.0.28"\nedition = "2021"\n\n${rest}\n`;
  writeFiles(downloads, { "Cargo.toml": manifest("fetch", '[dependencies]\nsemver = "=1.0.28"'), "src/lib.rs": "" });
  await run("cargo", ["vendor"], { cwd: downloads });
  for (const part of ["src", "tests"]) {
    fs.cpSync(join(downloads, "vendor/semver", part), join(root, part), { recursive: true });
  }
  // Without its optional and benchmark dependencies the crate builds offline.
  const features = '[features]\ndefault = ["std"]\nstd = []\nserde = []';
  const lints = '[lints.rust]\nunexpected_cfgs = "allow"';
  writeFiles(root, { "Cargo.toml": manifest("semver", `${features}\n\n${lints}`), ".gitignore": "target/\n" });
  await run("cargo", ["generate-lockfile", "--offline"], { cwd: root });
}

const rxjs = (typescript) => fromNpm("rxjs", "7.8.2", [typescript], {});
const effect = (typescript) =>
  fromNpm("effect", "3.22.6", [typescript, "@types/node@20.19.43"], {
    exactOptionalPropertyTypes: true,
    types: ["node"],
  });

export const PROJECTS = {
  rxjs: rxjs(TYPESCRIPT_7),
  "rxjs-ts5": rxjs(TYPESCRIPT_5),
  effect: effect(TYPESCRIPT_7),
  "effect-ts5": effect(TYPESCRIPT_5),
  rich: fromPip("rich", "13.9.4"),
  django: fromPip("django", "5.2.20"),
  pflag: { language: "go", version: "pflag, as Debian ships it", install: installPflag },
  chi: {
    language: "go",
    version: "chi 5.1.0",
    install: (root, downloads) => goModule("github.com/go-chi/chi/v5", "5.1.0", root, downloads),
  },
  semver: { language: "rust", version: "semver 1.0.28", install: installSemver },
};

/** The cache's folder of this name. `fill` runs once, and only a finished folder ever bears the name. */
export async function cached(name, fill) {
  const target = join(CACHE, name);
  if (fs.existsSync(target)) return target;
  fs.mkdirSync(CACHE, { recursive: true });
  const staging = fs.mkdtempSync(join(CACHE, "installing-"));
  try {
    const [root, downloads] = ["root", "downloads"].map((part) => join(staging, part));
    for (const folder of [root, downloads]) fs.mkdirSync(folder);
    await fill(root, downloads);
    if (!fs.existsSync(target)) fs.renameSync(root, target);
    return target;
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

export function install(name) {
  if (!PROJECTS[name]) throw new Error(`No project "${name}". Choose from ${Object.keys(PROJECTS).join(", ")}.`);
  return cached(name, PROJECTS[name].install);
}

/** A git repository in a temporary folder, with what `fill` put there committed. `remove` deletes it. */
export function repositoryOf(name, language, fill) {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "sextant-bench-")));
  const root = join(scratch, name);
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: root, encoding: "utf8", maxBuffer: 1e9 });
  const copy = {
    name,
    language,
    root,
    /** A folder around the root that goes with it, for whatever must stay out of the project. */
    scratch,
    git,
    path: (file) => join(root, file),
    read: (file) => fs.readFileSync(join(root, file), "utf8"),
    write: (file, content) => writeFiles(root, { [file]: content }),
    sources: () => git("ls-files", "-z", `*${EXTENSIONS[language]}`).split("\0").filter(Boolean),
    check() {
      // Cargo goes by modification times, and would miss an edit that restores one.
      fs.rmSync(join(scratch, "judge/debug/.fingerprint"), { recursive: true, force: true });
      return check(language, root, join(scratch, "judge"));
    },
    remove: () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }),
  };
  fs.mkdirSync(root);
  fill(copy);
  git("init", "-q", "-b", "main");
  git("add", ".");
  git("commit", "-q", "-m", "Start");
  return copy;
}

/** Puts a working copy back to its last commit. */
export function restore(copy) {
  copy.git("reset", "-q", "--hard");
  copy.git("clean", "-qfd");
}

export async function workingCopy(name) {
  const source = await install(name);
  const fill = ({ root }) => fs.cpSync(source, root, { recursive: true, verbatimSymlinks: true });
  return repositoryOf(name, PROJECTS[name].language, fill);
}

if (import.meta.main) {
  const names = process.argv.slice(2);
  for (const name of names.length > 0 ? names : Object.keys(PROJECTS)) console.log(await install(name));
}
