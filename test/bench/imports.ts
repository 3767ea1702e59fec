// Holds the import graph against the compilers' own lists on real projects. It fails if one edge is missed.
// `bun test/bench/imports.ts [name...]`
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { compare } from "./imports/compare.ts";
import { c, go, java, python, rust, typescript } from "./imports/compilers.ts";
import { cached, install, npmInstall } from "./projects.ts";
import { run } from "./run.ts";

const COLD_SAMPLES = 20;

function write(path, content) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
}

/** TanStack Query's packages as a workspace. Half of them find the others by `exports`, and half by `paths`. */
async function installMonorepo(root, downloads) {
  const names = [
    "query-core",
    "react-query",
    "vue-query",
    "solid-query",
    "query-persist-client-core",
    "react-query-persist-client",
  ];
  await npmInstall(
    downloads,
    names.map((name) => `@tanstack/${name}@5.90.2`),
    ["--legacy-peer-deps"],
  );
  fs.mkdirSync(join(root, "node_modules/@tanstack"), { recursive: true });
  for (const [index, name] of names.entries()) {
    for (const part of ["src", "package.json"]) {
      fs.cpSync(join(downloads, "node_modules/@tanstack", name, part), join(root, "packages", name, part), {
        recursive: true,
      });
    }
    fs.symlinkSync(`../../packages/${name}`, join(root, "node_modules/@tanstack", name));
    const compilerOptions =
      index % 2 ? { customConditions: ["@tanstack/custom-condition"] } : { paths: { "@tanstack/*": ["../*/src"] } };
    write(join(root, "packages", name, "tsconfig.json"), {
      extends: "../../base.json",
      compilerOptions,
      include: ["src"],
    });
  }
  write(join(root, "base.json"), { compilerOptions: { module: "preserve", jsx: "preserve" } });
}

const goModule = (module) => async (root, downloads) => {
  const { stdout } = await run("go", ["mod", "download", "-json", module], { cwd: downloads });
  await run("cp", ["-r", "--no-preserve=mode", `${JSON.parse(stdout).Dir}/.`, root]);
};

async function vendor(downloads, dependency) {
  write(join(downloads, "Cargo.toml"), `[package]\nname = "fetch"\nedition = "2021"\n[dependencies]\n${dependency}\n`);
  write(join(downloads, "src/lib.rs"), "");
  await run("cargo", ["vendor"], { cwd: downloads });
  return join(downloads, "vendor");
}

async function installZstd(root, downloads) {
  fs.cpSync(join(await vendor(downloads, 'zstd-sys = "=2.0.15"'), "zstd-sys/zstd/lib"), root, { recursive: true });
}

/** Three crates of a chain as a workspace, without their optional and test dependencies. */
async function installCrates(root, downloads) {
  const vendored = await vendor(downloads, 'aho-corasick = "=1.1.3"\nmemchr = "=2.7.4"\nregex-syntax = "=0.8.5"');
  const dependencies = { "aho-corasick": 'memchr = { path = "../memchr" }', memchr: "", "regex-syntax": "" };
  for (const [name, dependency] of Object.entries(dependencies)) {
    fs.cpSync(join(vendored, name, "src"), join(root, name, "src"), { recursive: true });
    const features = 'default = ["std", "alloc", "perf-literal"]\nstd = []\nalloc = []\nperf-literal = []';
    const manifest = `[package]\nname = "${name}"\nedition = "2021"\n[features]\n${features}\n[dependencies]\n${dependency}\n`;
    write(join(root, name, "Cargo.toml"), manifest);
  }
  write(
    join(root, "Cargo.toml"),
    `[workspace]\nresolver = "2"\nmembers = ${JSON.stringify(Object.keys(dependencies))}\n`,
  );
}

async function installCommonsLang(root, downloads) {
  const artifact = "-Dartifact=org.apache.commons:commons-lang3:3.17.0:jar:sources";
  await run("mvn", ["-q", "dependency:copy", artifact, "-DoutputDirectory=."], { cwd: downloads });
  await run("jar", ["xf", join(downloads, "commons-lang3-3.17.0-sources.jar"), "org"], { cwd: root });
}

const PROJECTS = {
  rxjs: [typescript],
  effect: [typescript],
  "tanstack-query": [typescript, installMonorepo],
  rich: [python],
  django: [python],
  chi: [go, goModule("github.com/go-chi/chi/v5@v5.1.0")],
  "x-text": [go, goModule("golang.org/x/text@v0.14.0")],
  zstd: [c, installZstd],
  "aho-corasick": [rust, installCrates],
  "commons-lang": [java, installCommonsLang],
};

const times = (count, base) => `${(count / base).toFixed(2)}x`;

console.log("| Project | Edges | Missed | Direct importers named | All dependents named |\n|---|--:|--:|--:|--:|");
const chosen = process.argv.slice(2);
for (const name of chosen.length > 0 ? chosen : Object.keys(PROJECTS)) {
  const [compiler, fill] = PROJECTS[name];
  const root = await (fill ? cached(`imports-${name}`, fill) : install(name));
  const scratch = fs.mkdtempSync(join(tmpdir(), "sextant-imports-"));
  const listed = await compiler(root, { scratch });
  fs.rmSync(scratch, { recursive: true });
  const coldEvery = Math.ceil(new Set(listed.edges.map(([, to]) => to)).size / COLD_SAMPLES);
  const { edges, missed, direct, needed, named, unresolved } = await compare(root, listed, { coldEvery });
  console.log(
    `| ${name} | ${edges} | ${missed.length} | ${listed.depth === 1 ? times(direct, edges) : ""} | ${times(named, needed)} |`,
  );
  for (const edge of missed.slice(0, 20)) console.error(`missed: ${edge}`);
  if (compiler === typescript) for (const edge of unresolved.slice(0, 20)) console.error(`not resolved: ${edge}`);
  if (missed.length > 0 || edges === 0) process.exitCode = 1;
}
