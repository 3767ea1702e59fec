// Feedback for changes that are not edits of sources: git's own writes, and manifests.
import { expect, test } from "bun:test";
import { execSync } from "node:child_process";
import { realpathSync, symlinkSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import which from "which";
import { places, watched } from "../support/agents.ts";
import { testWith } from "../support/project.ts";

const OLD_ERROR = "export const old = absent;\n";

/** `main` is sound, and the branch `other` has an old error in a.ts and in a file of its own. */
async function branches(refs) {
  const made = await watched({ "tsconfig.json": "{}", "a.ts": "export const a = 1;\n", "b.ts": "export {};\n" });
  if (refs === "reftable") {
    // `testWith` restores the PATH.
    process.env.PATH = [dirname(realpathSync(which.sync("recent-git"))), process.env.PATH].join(delimiter);
    execSync("git refs migrate --ref-format=reftable", { cwd: made.root, env: process.env });
  }
  made.git("config", "user.name", "test");
  made.git("config", "user.email", "test@example.invalid");
  made.commit();
  made.git("checkout", "-qb", "other");
  made.write("a.ts", `export const a = 1;\n${OLD_ERROR}`);
  made.write("new.ts", OLD_ERROR);
  made.commit();
  made.git("checkout", "-q", "main");
  const shell = (command) =>
    made.agent.run(() => execSync(command, { cwd: made.root, env: process.env, stdio: "ignore" }));
  return { ...made, shell };
}

for (const refs of ["files", "reftable"]) {
  const testIn = refs === "files" ? test : testWith("recent-git");

  testIn(
    `a checkout, a merge, a rebase and a pull bring no blame, but an edit in the same command does (${refs})`,
    async () => {
      const { shell } = await branches(refs);
      const commit = "echo 'export const b = 1;' > b.ts && git commit -qam B";
      for (const command of [
        "git checkout other",
        "git merge other",
        "git rebase other",
        "git pull --no-rebase . other",
      ]) {
        await shell(`git checkout -B work main && ${commit}`);
        expect([command, await shell(command)]).toEqual([command, undefined]);
      }
      await shell("git checkout main");
      expect(places(await shell("git checkout other && echo 'mistyped;' >> a.ts"))).toEqual(["a.ts:3"]);
      await shell("git checkout -f main");
      expect(places(await shell("echo 'mistyped;' >> a.ts && git checkout -b fix && git commit -am Fix"))).toEqual([
        "a.ts:2",
      ]);
    },
  );

  testIn(`an edit that one command commits before git moves on is reported, and only that (${refs})`, async () => {
    const { shell, agent } = await branches(refs);
    const edit = (file) => `sed -i '1i mistyped;' ${file} && git commit -qam Edit`;
    for (const [command, expected] of [
      [`${edit("b.ts")} && git rebase other`, "b.ts:1"],
      [`${edit("a.ts")} && git pull --rebase . other`, "a.ts:1"],
      [`${edit("a.ts")} && git merge --no-edit other`, "a.ts:1"],
      [`git checkout -B side && ${edit("b.ts")} && git checkout work && git merge side`, "b.ts:1"],
      ["echo 'mistyped;' > c.ts && git add c.ts && git commit -m C && git rebase other", "c.ts:1"],
    ]) {
      await shell("git checkout -B work main");
      expect([command, places(await shell(command))]).toEqual([command, [expected]]);
    }
    await shell("git checkout -B work main");
    expect(await shell(`${edit("a.ts")} && git checkout other`)).toBeUndefined();
    await shell("git checkout -B work main");
    expect(places(await agent.write("a.ts", "mistyped;\nexport const a = 1;\n"))).toEqual(["a.ts:1"]);
    expect(await shell("git commit -am Earlier && git rebase other")).toBeUndefined();
  });

  testIn(`a committed edit that git mixes with other changes is named as not checked (${refs})`, async () => {
    const { shell } = await branches(refs);
    const edit = "echo 'mistyped;' >> a.ts && git commit -qam Edit";
    expect(await shell(`${edit} && git rebase other || true`)).toMatch(/edit to a\.ts.* not checked.*diagnostics/);
    expect(await shell("git rebase --abort")).toBeUndefined();
    await shell("git reset --hard HEAD~");
    expect(await shell(`${edit} && git rebase -X ours other`)).toMatch(/edit to a\.ts.* not checked.*diagnostics/);
  });

  testIn(`a stash that brings back an old error, its return, and a conflict bring no blame (${refs})`, async () => {
    const { shell, agent } = await branches(refs);
    await shell("git checkout other");
    await agent.write("a.ts", "export const a = 1;\n");
    expect(places(await agent.write("c.ts", OLD_ERROR))).toEqual(["c.ts:1"]);
    for (const command of ["git stash -u", "git stash apply", "git reset --hard && git clean -f", "git stash pop"])
      expect([command, await shell(command)]).toEqual([command, undefined]);
    await shell("git reset --hard && git clean -f && git checkout main && echo '// B' >> a.ts && git commit -am B");
    for (const command of ["merge", "cherry-pick", "rebase"]) {
      expect([command, await shell(`git ${command} other || true`)]).toEqual([command, undefined]);
      await shell(`git ${command} --abort`);
    }
  });
}

test("what a change to tsconfig.json or package.json breaks is reported, without older errors", async () => {
  const settings = (strict) => JSON.stringify({ compilerOptions: { strict, module: "nodenext" } });
  const { agent, write, remove, commit } = await watched({
    ".gitignore": "node_modules",
    "package.json": '{ "dependencies": { "kit": "1" } }',
    "node_modules/kit/index.d.ts": "export const part: 1;",
    "tsconfig.json": settings(false),
    "a.ts": `${OLD_ERROR}export const same = (value) => value;\n`,
    "b.ts": 'export { same } from "./a";\nexport { part } from "kit";\n',
  });
  commit();
  expect(await agent.write("package.json", '{ "version": "2.0.0", "dependencies": { "kit": "1" } }')).toBeUndefined();
  expect(places(await agent.write("tsconfig.json", settings(true)))).toEqual(["a.ts:2"]);
  const uninstall = () => {
    write("package.json", "{}");
    remove("node_modules/kit");
  };
  expect(places(await agent.run(uninstall))).toEqual(["b.ts:2"]);
  expect(places(await agent.run(() => write("package.json", '{ "type": "module" }')))).toEqual(["b.ts:1"]);
});

test("what a workspace package's exports break in its users is reported", async () => {
  const manifest = (exports) => JSON.stringify({ name: "kit", exports });
  const { agent, path } = await watched({
    ".gitignore": "node_modules",
    "node_modules/.keep": "",
    "kit/package.json": manifest({ "./part": "./part.ts" }),
    "kit/part.ts": "export const part = 1;\n",
    "app/tsconfig.json": '{ "compilerOptions": { "module": "preserve" } }',
    "app/a.ts": `export { part } from "kit/part";\n${OLD_ERROR}`,
  });
  symlinkSync("../kit", path("node_modules/kit"));
  expect(places(await agent.write("kit/package.json", manifest({ ".": "./part.ts" })))).toEqual(["app/a.ts:1"]);
});

testWith("gopls")("what a change to go.mod breaks is reported", async () => {
  const { agent } = await watched({
    "go.mod": "module own\ngo 1.21\n",
    "a.go": "package own\nvar Old = absent\nvar Least = min(1, 2)\n",
  });
  expect(places(await agent.write("go.mod", "module own\ngo 1.20\n"))).toEqual(["a.go:3"]);
});

testWith("cargo")("what a change to Cargo.toml breaks is reported", async () => {
  const manifest = (features) =>
    `[package]\nname = "own"\nedition = "2021"\n[features]\nfast = []\ndefault = [${features}]\n`;
  const { agent } = await watched({
    "Cargo.toml": manifest('"fast"'),
    "src/lib.rs": '#[cfg(feature = "fast")]\npub fn fast() {}\npub fn run() { fast() }\npub const OLD: u8 = "1";\n',
  });
  expect(places(await agent.write("Cargo.toml", manifest("")))).toEqual(["src/lib.rs:3"]);
});

test("what a change to pyrightconfig.json breaks is reported", async () => {
  const { agent, call, write } = await watched({
    "pyrightconfig.json": '{ "extraPaths": ["lib"], "reportMissingImports": "error" }',
    "lib/kit/__init__.py": "",
    "app.py": 'old: int = "1"\ndef same(value): return value\n',
  });
  // The earlier state is noted only if that takes no longer than a hook may.
  await call({ action: "diagnostics", file: "*" });
  expect(places(await agent.write("pyrightconfig.json", '{ "reportMissingParameterType": "error" }'))).toEqual([
    "app.py:2",
  ]);
  expect(await agent.run(() => write("pyrightconfig.json", "{}"))).toContain("pyrightconfig.json are not known");
});

testWith("clangd")(
  "what a change to the compiler's flags breaks is reported, with a doubt if it was not announced",
  async () => {
    const { agent, call, write, commit } = await watched({
      "compile_flags.txt": "-DSIZE=1\n-DCOUNT=1\n",
      "a.c": "int old = absent;\nint size = SIZE;\n",
      "b.c": "int count = COUNT;\n",
    });
    commit();
    await call({ action: "diagnostics", file: "*" });
    expect(places(await agent.write("compile_flags.txt", "-DCOUNT=1\n"))).toEqual(["a.c:2"]);
    expect(await agent.run(() => write("compile_flags.txt", "-DSIZE=1\n"))).toMatch(/^Found .* may be older.*b\.c:1/s);
  },
);

testWith("ty")("what a change to pyproject.toml breaks is reported by the project's own checker", async () => {
  const settings = (level) => `[tool.ty.rules]\ninvalid-assignment = "${level}"\n`;
  const { agent, call } = await watched({
    "pyproject.toml": settings("ignore"),
    "app.py": 'print(absent)\nsize: int = "1"\n',
  });
  await call({ action: "diagnostics", file: "*" });
  expect(places(await agent.write("pyproject.toml", settings("error")))).toEqual(["app.py:2"]);
});
