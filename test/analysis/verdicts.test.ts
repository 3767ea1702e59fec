// `OK` means checked, and the same disk gives the same answer.
import { expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { linkModules, places } from "../support/installed.ts";
import { npmPackage, project, repository, testWith } from "../support/project.ts";

const check = (made, file = "*") => made.call({ action: "diagnostics", file, timeout: 110 });
const config = (more = {}, options = {}) =>
  JSON.stringify({ compilerOptions: { strict: true, noEmit: true, ...options }, ...more });

test("a source in UTF-16 is named, alone, in a folder and in the whole project", async () => {
  const made = await project({
    "tsconfig.json": config({ include: ["src"] }),
    "src/a.ts": "export const one = 1;\n",
    "src/wide.ts": Buffer.from("\uFEFFexport const two = 2;\n", "utf16le"),
    "fixtures/wide.ts": Buffer.from("\uFEFFnot a source\n", "utf16le"),
  });
  for (const file of ["*", "src"]) {
    const { gaps, checkedFiles } = await check(made, file);
    expect([gaps, checkedFiles]).toEqual([[expect.stringMatching(/^src\/wide\.ts was not checked.*UTF-16/)], 1]);
  }
  expect((await check(made, "src/wide.ts")).text).toContain("UTF-16");
  made.write("src/wide.ts", "export const two = 2;\n");
  expect((await check(made)).text).toBe("OK: no problems in 2 files");
});

test("ignored sources are named while git cannot say which it tracks, and checked once it can", async () => {
  const made = await project({
    ".gitignore": "lib/\n*.log\n",
    "a.py": "",
    "lib/b.py": "absent\n",
    "lib/c.py": "",
    "run.log": "",
  });
  made.git("add", "-f", "lib/b.py");
  made.write(".git/HEAD", "torn");
  expect((await check(made)).gaps).toEqual([expect.stringMatching(/^lib\/b\.py, lib\/c\.py were not .*git ls-files/)]);
  made.write(".git/HEAD", "ref: refs/heads/main\n");
  await check(made);
  const { diagnostics, gaps } = await check(made);
  expect([places(diagnostics.filter(({ severity }) => severity === "error")), gaps]).toEqual([["lib/b.py:1"], []]);
});

/** Root reads any folder, unless it gives up that right. */
const AS_A_USER = process.getuid() === 0 ? ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"] : [];

testWith(...AS_A_USER.slice(0, 1))("a folder that may not be listed is named, unless git ignores it", async () => {
  const closed = { "src/closed/b.ts": "export {};\n", "data/c": "" };
  const made = await project({
    ".gitignore": "data",
    "tsconfig.json": config(),
    "src/a.ts": "export const size = 1;\n",
    ...closed,
  });
  made.git("add", "src");
  const setMode = (mode) => ["src/closed", "data"].map((name) => chmodSync(made.path(name), mode));
  setMode(0);
  made.onClose(() => setMode(0o755));
  const answerTo = (...words) => {
    const [program, ...args] = [...AS_A_USER, "node", join(repository, "dist/cli.js"), ...words];
    const options = { cwd: made.root, env: process.env, encoding: "utf8" };
    return spawnSync(program, [...args, "--no-daemon", "--timeout", "100"], options).stdout;
  };
  for (const file of ["*", "src"])
    expect(answerTo("diagnostics", file)).toMatch(/^Partial: src\/closed\/ was not checked\. Permission/);
  expect(answerTo("references", "--symbol", "size")).toMatch(/^Partial: src\/closed\/ may use it too.*Permission/);
});

for (const typescript5 of [false, true]) {
  test(`a Node script without an extension is checked by TypeScript ${typescript5 ? 5 : 7}`, async () => {
    const files = {
      ".gitignore": "node_modules",
      "tsconfig.json": config(),
      "a.ts": "export const one = 1;\n",
      "bin/run": "#!/usr/bin/env node\nconst a = ;\n",
      "bin/fine": "#!/usr/bin/env node\nconst a = (value) => value;\n",
    };
    const made = await project(files, { typescript5 });
    for (const file of ["bin/run", "*"]) {
      const { diagnostics, gaps, notes } = await check(made, file);
      expect([places(diagnostics), gaps, notes]).toEqual([["bin/run:2"], [], undefined]);
    }
  });
}

testWith("bash-language-server", "shellcheck")("a shell script without an extension is checked", async () => {
  const made = await project({ "bin/deploy": "#!/usr/bin/env bash\nif true; then\n" });
  expect(places((await check(made, "bin")).diagnostics)).toContain("bin/deploy:2");
});

test("an edit in a package that only another package imports is seen, also in a file outside every project", async () => {
  const made = await project({
    ".gitignore": "node_modules",
    "app/tsconfig.json": config(),
    "app/a.ts": "export const one = 1;\n",
    "node_modules/outer/package.json": '{ "types": "index.d.ts", "dependencies": { "inner": "1" } }',
    "node_modules/outer/index.d.ts": 'export { size } from "inner";',
    "node_modules/inner/package.json": '{ "types": "index.d.ts" }',
    "node_modules/inner/index.d.ts": "export const size: number;",
  });
  const user = 'import { size } from "outer";\nexport const count: number = size;\n';
  await check(made, "app/a.ts");
  for (const file of ["app/a.ts", "loose.ts"]) {
    made.write(file, user);
    made.write("node_modules/inner/index.d.ts", "export const size: number;");
    expect((await check(made, file)).errorCount).toBe(0);
    made.write("node_modules/inner/index.d.ts", "export const size: string;");
    expect(places((await check(made, file)).diagnostics)).toEqual([`${file}:2`]);
  }
});

test("errors in installed packages count where the compiler counts them", async () => {
  const made = await project({
    ".gitignore": "node_modules",
    "base.json": config({}),
    "tsconfig.json": JSON.stringify({ extends: "./base.json", include: ["src"] }),
    "node_modules/kit/index.d.ts": "export const part: Absent;",
    "node_modules/sound/index.d.ts": "export const part: number;",
    "src/a.ts": 'export { part } from "sound";\n',
  });
  const found = async () => places((await check(made)).diagnostics ?? []);
  expect(await found()).toEqual([]);
  made.write("src/a.ts", 'export { part } from "kit";\n');
  expect(await found()).toEqual(["node_modules/kit/index.d.ts:1"]);
  made.write("src/absent.d.ts", "type Absent = number;\n");
  expect(await found()).toEqual([]);
  const commit = () => {
    made.git("add", "-A");
    made.git("commit", "-qm", "All");
  };
  commit();
  made.remove("src/absent.d.ts");
  expect(await found()).toEqual(["node_modules/kit/index.d.ts:1"]);
  const since = async () => places((await made.call({ action: "diagnostics", since: "HEAD" })).diagnostics ?? []);
  expect(await since()).toEqual(["node_modules/kit/index.d.ts:1"]);
  commit();
  made.write("src/b.ts", "export const b = 1;\n");
  expect(await since()).toEqual([]);
  made.write("node_modules/kit/index.d.ts", "\nexport const part: Other;");
  expect(await found()).toEqual(["node_modules/kit/index.d.ts:2"]);
  made.write("base.json", config({}, { skipLibCheck: true }));
  expect(await found()).toEqual([]);
});

test("a configuration that is only a base is not held against installed packages", async () => {
  const made = await project({
    ".gitignore": "node_modules",
    "tsconfig.json": config({}, { lib: ["es2022"] }),
    "web/tsconfig.json": config({ extends: "../tsconfig.json" }, { lib: ["es2022", "dom"] }),
    "node_modules/kit/index.d.ts": "export const part: HTMLElement;",
    "web/a.ts": 'export { part } from "kit";\n',
  });
  expect((await check(made)).text).toStartWith("OK");
});

test("an error of another configuration names it, own errors come first, and no message runs on", async () => {
  const fields = Array.from({ length: 9 }, (_, depth) => `{ aRatherLongNameOfAField${depth}: `).join("");
  const nested = (type) => `${fields}${type}${" }".repeat(9)}`;
  const made = await project({
    ".gitignore": "node_modules",
    "tsconfig.json": config({ include: ["src"] }, { strict: false }),
    "demo/tsconfig.json": config({ extends: "../tsconfig.json" }),
    "node_modules/kit/index.d.ts": "export const part: Absent;",
    "src/a.ts": 'export { part } from "kit";\nexport const same = (value) => value;\n',
    "src/b.ts": `declare const a: ${nested("string")}[][][];\nexport const b: ${nested("number")}[][][] = a;\n`,
  });
  const { diagnostics, text } = await check(made);
  const configOf = ({ related = [] }) => related.find(({ file }) => file.endsWith(".json"))?.file;
  expect(diagnostics.map((each) => [each.file, configOf(each)])).toEqual([
    ["src/a.ts", "demo/tsconfig.json"],
    ["src/b.ts", undefined],
    ["node_modules/kit/index.d.ts", "demo/tsconfig.json"],
  ]);
  expect(diagnostics[1].message.length).toBeGreaterThan(600);
  expect(Math.max(...text.split("\n").map((line) => line.length))).toBeLessThan(400);
  expect(text).toContain("Type 'string' is not assignable to type 'number'.");
});

test("a file that a configuration further up includes gets no note that none does", async () => {
  const made = await project({
    "tsconfig.json": config({ include: ["lib/tools"] }),
    "lib/tsconfig.json": config({ include: ["src"] }),
    "lib/src/a.ts": "export {};\n",
    "lib/tools/b.ts": "export {};\n",
    "lib/c.ts": "export {};\n",
  });
  expect((await check(made, "lib/tools/b.ts")).notes).toBeUndefined();
  expect((await check(made, "lib/c.ts")).notes).toEqual([
    expect.stringContaining("No tsconfig.json includes lib/c.ts"),
  ]);
});

testWith("vscode-eslint-language-server", npmPackage("eslint"))(
  "a linter neither counts as a check nor hides the compiler's verdict",
  async () => {
    const rule = 'create(context) { if (context.filename.endsWith("b.ts")) throw new Error("broken"); return {}; }';
    const made = await project({
      "package.json": "{}",
      "eslint.config.mjs": `export default [{ files: ["**/*.ts"], plugins: { own: { rules: { bad: { ${rule} } } } }, rules: { "own/bad": "error" } }];`,
      "tsconfig.json": config({ files: ["a.ts", "b.ts"] }),
      "a.ts": "export const one = 1;\n",
      "b.ts": "export const two = 2;\n",
      "untyped.ts": "export const three = 3;\n",
    });
    linkModules(made, ["eslint"]);
    const { gaps, checkedFiles, text } = await check(made);
    expect([gaps, checkedFiles]).toEqual([[expect.stringMatching(/^b\.ts was not linted/)], 2]);
    expect(text).toContain("no problems in 2 files");
  },
);

const COMPONENTS = {
  svelte: {
    needs: ["svelteserver", npmPackage("svelte"), npmPackage("typescript")],
    chip: '<script lang="ts">\n  export let caption: string = "";\n</script>\n<b>{caption}</b>\n',
    app: '<script lang="ts">\n  import Chip from "./Chip.svelte";\n</script>\n<Chip caption={1} />\n',
  },
  vue: {
    needs: ["vue-language-server", npmPackage("vue"), npmPackage("typescript")],
    chip: '<script setup lang="ts">\ndefineProps<{ caption: string }>();\n</script>\n<template><b /></template>\n',
    app: '<script setup lang="ts">\nimport Chip from "./Chip.vue";\n</script>\n<template><Chip :caption="1" /></template>\n',
  },
};

for (const [kind, { needs, chip, app }] of Object.entries(COMPONENTS)) {
  testWith(...needs)(`${kind}: a preview, a move and its undoing leave the verdict as it was`, async () => {
    const options = { module: "esnext", moduleResolution: "bundler", target: "esnext", skipLibCheck: true };
    const made = await project({
      ".gitignore": "node_modules",
      "package.json": JSON.stringify({ type: "module", dependencies: { [kind]: "*" } }),
      "tsconfig.json": config({ include: ["src/**/*.ts", `src/**/*.${kind}`] }, options),
      "src/main.ts": "export {};\n",
      [`src/Chip.${kind}`]: chip,
      [`src/App.${kind}`]: app,
    });
    linkModules(made, [kind, "typescript"]);
    const verdict = async (file) => {
      const { diagnostics, gaps, notes } = await check(made, file);
      return [places(diagnostics), gaps, notes];
    };
    const expected = [[`src/App.${kind}:4`], [], undefined];
    const move = { action: "rename_file", file: `src/Chip.${kind}`, new_name: `src/Pill.${kind}`, timeout: 110 };
    expect(await verdict(`src/App.${kind}`)).toEqual(expected);
    await made.call({ ...move, apply: false });
    expect(await verdict("*")).toEqual(expected);
    expect((await made.call({ ...move, force: true })).applied).toBe(true);
    await check(made, `src/App.${kind}`);
    await made.call({ action: "undo" });
    expect(await verdict(`src/App.${kind}`)).toEqual(expected);
    made.write(`src/App.${kind}`, app.replace("./Chip", "./Later"));
    expect(await verdict(`src/App.${kind}`)).not.toEqual(expected);
    made.write(`src/Later.${kind}`, chip);
    expect(await verdict(`src/App.${kind}`)).toEqual(expected);
  });
}
