import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { chmodSync, symlinkSync } from "node:fs";
import { relative } from "node:path";
import fc from "fast-check";
import { Disk } from "#lsp-client/files/disk.ts";
import { isSecret } from "#lsp-client/files/secrets.ts";
import { cliProject } from "../support/cli.ts";
import { folder } from "../support/project.ts";

/** A repository with a home folder of its own, and Sextant's and git's views of its own files. */
function repository(files, root) {
  const [made, home] = [folder(files), folder({}, { git: false })];
  const top = root?.(made) ?? made.root;
  const env = { PATH: process.env.PATH, HOME: home.root };
  const disk = new Disk(top, env);
  made.onClose(() => disk.close());
  const git = (...args) => execFileSync("git", args, { cwd: top, env, encoding: "utf8" });
  const own = async () => {
    await disk.sync();
    return disk.files({ ownOnly: true }).map((path) => relative(top, path));
  };
  const byGit = () => git("ls-files", "-z", "-co", "--exclude-standard").split("\0").slice(0, -1).sort();
  return { ...made, home, disk, own, byGit, userGit: git };
}

const PATTERNS = [
  ...["a", "a/", "/a", "b/", "b/ ", "a/b", "a/b/", "a/*", "a/**", "a/**/", "**/b", "a/**/x.ts", "*", "*/", "/*", "B"],
  ...["*.ts", "x.*", "/x.ts", "X.TS", "[xy].py", "?.py", "b/*.py", "# x.ts", "my file.ts", "é.ts", "\\#x", "x.ts/"],
];
const rules = fc
  .tuple(
    fc.array(fc.tuple(fc.constantFrom("", "", "!"), fc.constantFrom(...PATTERNS)), { maxLength: 3 }),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("", "", "\uFEFF"),
  )
  .map(([lines, end, bom]) => bom + lines.map((line) => line.join("") + end).join(""));
const FOLDERS = ["", "a/", "b/", "a/b/", "a/b/a/", "b/b/"];
const FILES = FOLDERS.flatMap((at) => ["x.ts", "y.py", "my file.ts", "é.ts", "#x"].map((name) => at + name));
const change = fc.oneof(
  { weight: 4, arbitrary: fc.record({ file: fc.constantFrom(...FOLDERS.map((at) => `${at}.gitignore`)), rules }) },
  { weight: 1, arbitrary: fc.record({ file: fc.constant(".git/info/exclude"), rules }) },
  { weight: 1, arbitrary: fc.record({ userFile: fc.constantFrom(".config/git/ignore", "mine"), rules }) },
  { weight: 1, arbitrary: fc.record({ git: fc.constantFrom(...FILES).map((file) => ["add", "-f", file]) }) },
  {
    weight: 1,
    arbitrary: fc.record({
      git: fc.constantFrom(
        ["config", "core.ignoreCase", "true"],
        ["config", "core.ignoreCase", "false"],
        ["config", "--global", "core.excludesFile", "~/mine"],
        ["config", "core.excludesFile", ""],
        ["read-tree", "--empty"],
      ),
    }),
  },
);

test("the workspace's own files are those that git lists, through any change of the rules", async () => {
  const changes = fc.array(change, { minLength: 5, maxLength: 5 });
  const property = fc.asyncProperty(changes, changes, async (before, whileRunning) => {
    const r = repository(Object.fromEntries(FILES.map((name) => [name, ""])));
    const make = ({ file, userFile, rules, git }) => {
      if (git) r.userGit(...git);
      else (file ? r : r.home).write(file ?? userFile, rules);
    };
    for (const step of before) make(step);
    for (const step of [undefined, ...whileRunning]) {
      if (step) make(step);
      const listed = r.byGit();
      expect(await r.own()).toEqual(listed);
      expect(FILES.filter((name) => !r.disk.isIgnored(r.path(name))).sort()).toEqual(
        listed.filter((name) => FILES.includes(name)),
      );
    }
    r.disk.close();
  });
  await fc.assert(property, { seed: 11, numRuns: Number(process.env.SEXTANT_TEST_RUNS ?? 30) });
});

test("a linked worktree follows its repository's info/exclude, and a setting in an included file", async () => {
  const r = repository({ "a.ts": "", ".git/info/exclude": "" }, (made) => {
    made.git("add", "-A");
    made.git("commit", "-qm", "first");
    made.git("worktree", "add", "-q", "task");
    return made.path("task");
  });
  for (const name of ["notes.ts", "local.ts"]) r.write(`task/${name}`, "");
  r.home.write(".gitconfig", "[include]\npath = more\n");
  expect(await r.own()).toEqual(["a.ts", "local.ts", "notes.ts"]);
  r.write(".git/info/exclude", "notes.ts\n");
  expect(await r.own()).toEqual(["a.ts", "local.ts"]);
  r.home.write("patterns", "local.ts\n");
  r.home.write("more", "[core]\nexcludesFile = ~/patterns\n");
  expect(await r.own()).toEqual(["a.ts"]);
  expect(r.byGit()).toEqual(["a.ts"]);
});

test("an ignored folder with a tracked file lists that file alone, and a new repository leaves the list", async () => {
  const r = repository({ ".gitignore": "dist/\n", "dist/.gitkeep": "", "dist/bundle.js": "", "clone/a.ts": "" });
  r.git("add", "-f", "dist/.gitkeep");
  await r.disk.sync();
  expect(r.disk.files()).toEqual([".gitignore", "clone/a.ts", "dist/.gitkeep"].map(r.path));
  r.git("init", "-q", "clone");
  expect(await r.own()).toEqual([".gitignore", "dist/.gitkeep"]);
});

test("a .gitignore that moves no folder restarts no server", async () => {
  const r = repository({ ".gitignore": "dist/\n", "dist/a.js": "", "a.log": "" });
  await r.disk.sync();
  const kinds = new Set();
  r.disk.subscribe((changes) => changes.map(({ kind }) => kinds.add(kind)));
  r.write("dist/.gitignore", "*\n");
  r.write(".gitignore", "dist/\n*.log\n");
  expect(await r.own()).toEqual([".gitignore"]);
  expect([...kinds]).toEqual(["file"]);
});

test("neither the git settings nor the git of the caller that started the daemon decide what another hears", async () => {
  const p = cliProject({
    "pyproject.toml": "",
    ".gitignore": "lib/\n",
    "lib/a.py": 'a: int = ""\n',
    "own/b.py": 'b: int = ""\n',
  });
  p.git("add", "-f", "lib/a.py");
  const other = folder({ ".gitconfig": "[core]\nexcludesFile = ~/mine\n", mine: "own/\n", git: "#!/bin/sh\nexit 1\n" });
  chmodSync(other.path("git"), 0o755);
  const otherHome = { env: { ...process.env, HOME: other.root } };
  p.onClose(() => p.sextant(["stop"], otherHome));
  const files = async (options) =>
    (await p.json(["diagnostics", "*", "--timeout", "60"], options)).diagnostics.map(({ file }) => file).sort();
  expect(await files(otherHome)).toEqual(["lib/a.py"]);
  await p.sextant(["status"], { env: { ...process.env, PATH: `${other.root}:${process.env.PATH}` } });
  expect(await files()).toEqual(["lib/a.py", "own/b.py"]);
});

test("secret files are known by their name, a link's target or a key's first line, and source files are not", () => {
  const secret = [
    ".env",
    ".ENV",
    ".env.local",
    ".env-prod",
    ".env~",
    "a/prod.env",
    ".envrc",
    ".dev.vars",
    "tls.key.bak",
  ];
  secret.push("site.pem", "me.p12", "id_rsa", "id_ed25519_work", ".netrc", ".npmrc", ".pypirc", ".aws/credentials");
  const source = [
    "env.ts",
    "key.py",
    "vite.env.ts",
    ".env.d.ts",
    "id_rsa.pub",
    "credentials.go",
    ".env/lib/a.py",
    "LICENSE",
  ];
  const key = "-----BEGIN OPENSSH PRIVATE KEY-----\nmade up\n";
  const p = folder({ deploy: key, "fixture.py": `"""\n${key}"""`, LICENSE: "MIT", "real/.env": "A=1" }, { git: false });
  symlinkSync("real/.env", p.path("settings.txt"));
  symlinkSync("loop", p.path("loop"));
  expect([...secret, "deploy", "settings.txt"].filter((name) => !isSecret(p.path(name)))).toEqual([]);
  expect([...source, "fixture.py", "loop"].filter((name) => isSecret(p.path(name)))).toEqual([]);
});
