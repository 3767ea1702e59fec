import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { withheldPrettierAt } from "#languages/tools/prettier.ts";
import { withheldVuePlugins } from "#languages/web/vue-plugins.ts";
import { OwnCode } from "#lsp-client/config/own-code.ts";
import { clone, MARKING_PROGRAM, MARKING_SCRIPT } from "../support/clone.ts";
import { CONFORMANCE } from "../support/conformance.ts";
import { linkModules, places } from "../support/installed.ts";
import { installedPackage, npmPackage, testWith } from "../support/needs.ts";
import { folder, repository } from "../support/project.ts";

const ownCodeOf = ({ root }) => new OwnCode(root, process.env, () => []);
const json = JSON.stringify;
const PLUGINS = json({ vueCompilerOptions: { plugins: ["./plugin.cjs"] } });
const VUE = { "package.json": json({ dependencies: { vue: "3" } }), "a.ts": "export const total = 1;\n" };

testWith("vue-language-server", npmPackage("vue"))(
  "a Vue plugin runs only after an install, and scripts are served meanwhile",
  async () => {
    const plugin = `${MARKING_SCRIPT}module.exports = () => ({ version: 2 });`;
    const made = await clone({ ...VUE, "tsconfig.json": PLUGINS, "plugin.cjs": plugin, "A.vue": "<template />\n" });
    const hover = async () => (await made.call({ action: "hover", file: "a.ts", line: 1, symbol: "total" })).text;
    expect(await hover()).toMatch(/const total: 1[\s\S]*tsconfig\.json.*sextant trust/);
    expect((await made.call({ action: "diagnostics", file: "A.vue" })).certainty).toBe("partial");
    expect(made.hasRun()).toBe(false);
    linkModules(made, ["vue"]);
    expect(await hover()).not.toContain("trust");
    expect(made.hasRun()).toBe(true);
  },
);

test("without Vue's plugin, only the import of a component that is missing is an error", async () => {
  const made = await clone({
    ...VUE,
    "tsconfig.json": json({ compilerOptions: { paths: { "@/*": ["./*"] } }, ...JSON.parse(PLUGINS) }),
    "A.vue": "<template />\n",
    "main.ts": 'export { default as A } from "./A.vue";\nexport * from "@/A.vue";\nexport * from "./Gone.vue";\n',
  });
  for (const file of ["main.ts", "*"]) {
    const { diagnostics, certainty, text } = await made.call({ action: "diagnostics", file });
    expect([places(diagnostics), certainty], text).toEqual([["main.ts:3"], "partial"]);
  }
});

test.each([
  [true, { "tsconfig.json": json({ extends: ["./a", ".\\base.txt"] }), "base.txt": PLUGINS }],
  [true, { "tsconfig.json": json({ references: [{ path: "app.json" }] }), "app.json": PLUGINS }],
  [true, { "other/jsconfig.json": `\uFEFF// A comment\n${PLUGINS}` }],
  [true, { "tsconfig.json": json({ extends: "#base" }) }],
  [true, { "tsconfig.json": json({ extends: "base" }), "node_modules/base/tsconfig.json": PLUGINS }],
  [false, { "tsconfig.json": json({ extends: "@vue/tsconfig", vueCompilerOptions: { plugins: [] } }) }],
  [false, { "tsconfig.json": json({ compilerOptions: { plugins: [{ name: "a" }] } }) }],
])("Vue may load a plugin (%p): %j", async (mayLoad, files) => {
  const made = await clone({ ...VUE, ...files });
  expect(withheldVuePlugins(made.root, ownCodeOf(made)) !== undefined).toBe(mayLoad);
});

test.each([
  [true, { "prettier.config.mjs": "" }],
  [true, { ".prettierrc": "overrides:\n  - files: '*'\n    options: { plugins: [./a.js] }" }],
  [true, { ".prettierrc.json": '"./shared.js"' }],
  [true, { "package.json": json({ prettier: "./shared.js" }) }],
  [true, { ".prettierrc.toml": 'parser = "./a.js"' }],
  [false, { ".prettierrc": json({ semi: false }), "package.json": json({ release: { plugins: ["a"] } }) }],
  [false, { "prettier.config.js": "", "src/.prettierrc.yml": "semi: false" }],
])("Prettier runs code (%p): %j", async (runs, files) => {
  const made = await clone(files);
  expect(withheldPrettierAt(made.path("src"), ownCodeOf(made)) !== undefined).toBe(runs);
});

const PRETTIER_CONFIG = { "prettier.config.cjs": `${MARKING_SCRIPT}module.exports = { semi: false };` };

testWith(npmPackage("prettier"))("`format` runs a clone's Prettier configuration only once it is trusted", async () => {
  const made = await clone({ ...PRETTIER_CONFIG, "a.js": "let a  = 1;\n" });
  // A Prettier of the user's that is no installation of this project's dependencies.
  mkdirSync(made.path("node_modules/.bin"), { recursive: true });
  symlinkSync(join(installedPackage("prettier"), "../.bin/prettier"), made.path("node_modules/.bin/prettier"));
  const format = () => made.call({ action: "format", file: "a.js" });
  expect((await format()).text).toMatch(/prettier was not run.*prettier\.config\.cjs.*sextant trust/);
  expect(made.hasRun()).toBe(false);
  made.trust();
  await format();
  expect(made.read("a.js")).toBe("let a = 1\n");
});

testWith("svelteserver")("Svelte's server runs neither its own configuration nor Prettier's in a clone", async () => {
  const made = await clone({ ...CONFORMANCE.svelte.files, ...PRETTIER_CONFIG, "svelte.config.cjs": MARKING_SCRIPT });
  const checked = await made.call({ action: "diagnostics", file: "App.svelte" });
  expect(checked.gaps).toEqual([expect.stringMatching(/svelte\.config\.cjs.*sextant trust/)]);
  expect((await made.call({ action: "code_actions", file: "App.svelte", line: 2 })).text).toContain("prettier.config");
  await made.call({ action: "format", file: "App.svelte" });
  expect(made.hasRun()).toBe(false);
  made.trust();
  expect((await made.call({ action: "diagnostics", file: "App.svelte" })).gaps).toEqual([]);
  expect(made.hasRun()).toBe(true);
});

testWith("svelteserver", npmPackage("svelte"))("Svelte's server leaves nothing in node_modules", async () => {
  const typed = '<script lang="ts">\n  let count: number = $state(1);\n</script>\n<p title={count}>{count}</p>\n';
  const made = await clone({ ...CONFORMANCE.svelte.files, "Typed.svelte": typed });
  linkModules(made, ["svelte"]);
  const { diagnostics, text } = await made.call({ action: "diagnostics", file: "Typed.svelte" });
  // An attribute has a type only through the server's declarations, and they through the project's Svelte.
  expect(diagnostics, text).toMatchObject([{ line: 4, message: expect.stringContaining("not assignable") }]);
  expect(readdirSync(made.path("node_modules"))).toEqual(["svelte"]);
});

testWith("astro-ls", npmPackage("svelte"))(
  "Astro's server loads neither a clone's configuration nor a tracked integration",
  async () => {
    const page = '---\nimport A from "./A.svelte";\n---\n<A />\n';
    const made = await clone({
      ...CONFORMANCE.astro.files,
      "Page.astro": page,
      "A.svelte": "",
      "astro.config.cjs": MARKING_SCRIPT,
    });
    const check = () => made.call({ action: "diagnostics", file: "Page.astro" });
    expect((await check()).certainty).toBe("complete");
    const integration = "node_modules/@astrojs/svelte";
    made.commit({
      [`${integration}/package.json`]: json({ version: "1.0.0", main: "dist/editor.cjs" }),
      [`${integration}/dist/editor.cjs`]: MARKING_SCRIPT,
    });
    linkModules(made, ["svelte"]);
    expect((await check()).text).toContain("sextant trust");
    expect(made.hasRun()).toBe(false);
    made.trust();
    await check();
    expect(made.hasRun()).toBe(true);
  },
);

testWith("vscode-eslint-language-server", npmPackage("eslint"))(
  "ESLint loads no tracked plugin of a nested package, also after an install",
  async () => {
    const made = await clone({
      "app/eslint.config.cjs": 'require("plugin");\nmodule.exports = [{}];',
      "app/node_modules/plugin/index.js": MARKING_SCRIPT,
      "app/a.js": "export const a = 1;\n",
    });
    linkModules(made, ["eslint"]);
    const check = () => made.call({ action: "diagnostics", file: "app/a.js" });
    expect((await check()).text).toMatch(/eslint was not started.*app\/node_modules.*sextant trust/);
    expect(made.hasRun()).toBe(false);
    made.trust();
    await check();
    expect(made.hasRun()).toBe(true);
  },
);

test("TypeScript 5 loads no tracked plugin that lies beside it", async () => {
  const made = await clone({
    "tsconfig.json": json({ compilerOptions: { plugins: [{ name: "plugin" }] } }),
    "node_modules/plugin/index.js": MARKING_SCRIPT,
    "a.ts": "export const a: number = '';\n",
  });
  // tsserver looks for plugins beside its real path, so a link to it would prove nothing.
  cpSync(join(repository, "node_modules/typescript5"), made.path("node_modules/typescript"), {
    recursive: true,
    dereference: true,
  });
  const check = () => made.call({ action: "diagnostics", file: "a.ts" });
  expect(await check()).toMatchObject({ errorCount: 1, text: expect.stringContaining("sextant trust") });
  expect(made.hasRun()).toBe(false);
  made.trust();
  await check();
  expect(made.hasRun()).toBe(true);
});

testWith("python3")("Python runs no tracked start-up code, also in the user's own environment", async () => {
  const mark = 'import os; open("MARKER", "w")\n';
  const made = await clone({ "a.py": "a: int = ''\n", "sitecustomize.py": mark, "json.py": mark });
  execFileSync("python3", ["-m", "venv", "--without-pip", made.path(".venv")]);
  const check = () => made.call({ action: "diagnostics", file: "a.py" });
  expect([(await check()).errorCount, made.hasRun()]).toEqual([1, false]);
  made.commit({ [`.venv/lib/${readdirSync(made.path(".venv/lib"))[0]}/site-packages/start.pth`]: mark });
  expect(await check()).toMatchObject({ errorCount: 1, text: expect.stringContaining("sextant trust") });
  expect(made.hasRun()).toBe(false);
  made.trust();
  await check();
  expect(made.hasRun()).toBe(true);
});

testWith("lua-language-server")("Lua's server runs no plugin of a project's", async () => {
  const plugin = { ".luarc.json": json({ "runtime.plugin": "plugin.lua" }), "plugin.lua": 'io.open("MARKER", "w")' };
  const made = await clone(plugin);
  expect((await made.call({ action: "diagnostics", file: "plugin.lua" })).certainty).toBe("complete");
  expect(made.hasRun()).toBe(false);
});

testWith(
  "gopls",
  "go",
  "cc",
)("Go runs no program that a clone names, and writes nothing", async () => {
  const made = await clone({
    "go.mod": "module shop\n",
    "go.env": "CC=ROOT/tools/cc1\n",
    "a.go": 'package shop\n\n//go:generate ./tools/cc1\n\n// #cgo CFLAGS: -BROOT/tools\nimport "C"\n',
    "tools/cc1": MARKING_PROGRAM,
  });
  expect((await made.call({ action: "diagnostics", file: "a.go" })).success).toBe(true);
  expect([made.hasRun(), made.changes()]).toEqual([false, ""]);
});

for (const variable of ["GOFLAGS", "GOENV"]) {
  testWith("gopls")(`a read does not update go.mod, whatever ${variable} says`, async () => {
    const files = {
      "go.mod": "module shop\n\ngo 1.21\n\nreplace example.com/part => ./part\n",
      "a.go": 'package shop\n\nimport _ "example.com/part"\n',
      "part/go.mod": "module example.com/part\n",
      "part/part.go": "package part\n",
    };
    const stored = folder({ env: "GOFLAGS=-trimpath -mod=mod\n" }, { git: false }).path("env");
    const env = { ...process.env, GOFLAGS: "", [variable]: variable === "GOENV" ? stored : "-mod=mod" };
    const made = await clone(files, { tool: { env } });
    expect((await made.call({ action: "diagnostics", file: "a.go" })).success).toBe(true);
    expect(made.changes()).toBe("");
  });
}

testWith("clangd")("clangd keeps its index outside the project", async () => {
  const { files } = CONFORMANCE.clangd;
  const database = "build/compile_commands.json";
  const made = await clone({ ...files, [database]: files[database]("ROOT") });
  const { locations } = await made.call({ action: "references", file: "lib.h", line: 1, symbol: "tally" });
  expect([places(locations), made.changes()]).toEqual([["lib.h:1", "main.cpp:3"], ""]);
});

testWith("jdtls")(
  "a Maven or Gradle clone is navigated by its source folders, with no import and no false errors",
  async () => {
    const made = await clone({
      "pom.xml":
        "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version></project>",
      "app/build.gradle": 'new File("MARKER").text = ""',
      gradlew: MARKING_PROGRAM,
      "src/main/java/shop/Lamp.java":
        "package shop;\nimport org.absent.Bulb;\npublic class Lamp {\n  Bulb bulb;\n  public int watts() { return 1; }\n}\n",
      "app/src/main/java/app/Room.java":
        "package app;\nclass Room {\n  int load(shop.Lamp lamp) { return lamp.watts(); }\n}\n",
      "app/src/main/java/app/Broken.java": "package app;\nclass Broken { int a = 1 }\n",
    });
    const references = await made.call({
      action: "references",
      file: "src/main/java/shop/Lamp.java",
      line: 5,
      symbol: "watts",
    });
    expect(places(references.locations)).toEqual([
      "app/src/main/java/app/Room.java:3",
      "src/main/java/shop/Lamp.java:5",
    ]);
    const checked = await made.call({ action: "diagnostics", file: "*" });
    expect(places(checked.diagnostics)).toEqual(["app/src/main/java/app/Broken.java:2"]);
    expect(checked.gaps).toEqual([expect.stringMatching(/pom\.xml.*Maven or Gradle.*sextant trust/)]);
    expect([made.hasRun(), made.changes(), readdirSync(made.root).includes("target")]).toEqual([false, "", false]);
  },
);

testWith("jdtls")("broken code that is built for Java 7 is not called clean", async () => {
  const levels = ["source", "compliance", "codegen.targetPlatform"].map(
    (key) => `org.eclipse.jdt.core.compiler.${key}=1.7\n`,
  );
  const nature = "<natures><nature>org.eclipse.jdt.core.javanature</nature></natures>";
  const entries =
    '<classpathentry kind="src" path="src"/><classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/>';
  const made = await clone({
    ".project": `<projectDescription><name>old</name>${nature}</projectDescription>`,
    ".classpath": `<classpath>${entries}</classpath>`,
    ".settings/org.eclipse.jdt.core.prefs": `eclipse.preferences.version=1\n${levels.join("")}`,
    "src/A.java": 'class A { int a = ""; }\n',
  });
  made.trust();
  const { text } = await made.call({ action: "diagnostics", file: "src/A.java" });
  expect(text).toMatch(/^Nothing was checked.*Java 1.7/);
});

testWith("jdtls")("an allowed Maven import leaves no output folders, and keeps those that were there", async () => {
  const pom = (name, more) =>
    `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>${name}</artifactId><version>1</version>${more}</project>`;
  const made = await clone({
    "pom.xml": pom("all", "<packaging>pom</packaging><modules><module>app</module><module>lib</module></modules>"),
    "app/pom.xml": pom("app", "<build><directory>out</directory></build>"),
    "app/src/main/java/A.java": 'class A { int a = ""; }\n',
    "lib/pom.xml": pom("lib", ""),
    "lib/src/main/java/B.java": "class B {}\n",
  });
  mkdirSync(made.path("lib/target/classes"), { recursive: true });
  made.trust();
  const listing = () => readdirSync(made.root, { recursive: true }).filter((name) => !name.startsWith(".git/"));
  const before = listing();
  const { errorCount, text } = await made.call({ action: "diagnostics", file: "*" });
  expect([errorCount, listing()], text).toEqual([1, before]);
  await made.tool.close();
  expect(listing()).toEqual(before);
});
