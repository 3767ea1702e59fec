// A project that lacks something gets that one cause, and its real errors, in place of the errors that follow.
import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, utimesSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { places } from "../support/installed.ts";
import { installedPackage } from "../support/needs.ts";
import { folder, npmPackage, project, testWith } from "../support/project.ts";
import { feedbackOn } from "../support/python.ts";

const check = (made, file = "*") => made.call({ action: "diagnostics", file, timeout: 280 });
const STRICT = { strict: true, module: "esnext", moduleResolution: "bundler", noEmit: true };

/** Sets variables for the length of a scratch project. */
function setVariables(made, variables) {
  const before = { ...process.env };
  Object.assign(process.env, variables);
  made.onClose(() => {
    for (const name of Object.keys(variables)) {
      if (name in before) process.env[name] = before[name];
      else delete process.env[name];
    }
  });
}

/** Makes `to` a folder of links to all that `from` holds, except for the entry that these names lead to. */
function linkAllBut(from, to, [first, ...rest]) {
  mkdirSync(to);
  for (const name of readdirSync(from)) if (name !== first) symlinkSync(join(from, name), join(to, name));
  if (rest.length > 0) linkAllBut(join(from, first), join(to, first), rest);
}

test("npm packages that are not installed are one cause, and the code's own errors still show", async () => {
  const made = await project({
    ".gitignore": "node_modules",
    "pnpm-lock.yaml": "",
    "package.json": JSON.stringify({ dependencies: { web: "1" }, devDependencies: { "@types/node": "20" } }),
    "tsconfig.json": JSON.stringify({ compilerOptions: STRICT }),
    "app.ts":
      'import web from "web";\nexport const app = web(process.cwd());\nexport const port: number = "80";\nimport { two } from "./clean";\n',
    "routes.ts": 'import { app } from "./app";\napp.get((request) => request);\n',
    "own.ts": 'import typo from "undeclared";\nexport const same = (value) => typo(value);\n',
    "clean.ts": "export const one = 1;\n",
  });
  const lacking = await check(made);
  expect(places(lacking.diagnostics)).toEqual(["app.ts:3", "app.ts:4", "own.ts:1", "own.ts:2"]);
  expect(lacking.gaps).toEqual([expect.stringMatching(/^app\.ts, routes\.ts .*web, @types\/node.*pnpm install/)]);
  expect((await check(made, "clean.ts")).text).toStartWith("OK");

  made.write("node_modules/web/index.d.ts", "export default function web(a: string): { get(f: (r: 1) => 1): void };");
  made.write("node_modules/@types/node/index.d.ts", "");
  made.write("globals.d.ts", "declare const process: { cwd(): string };");
  const installed = await check(made);
  expect([places(installed.diagnostics), installed.gaps]).toEqual([places(lacking.diagnostics), []]);
});

test("a base configuration in a package that is not installed brings no errors of its own", async () => {
  const made = await project({
    "package.json": JSON.stringify({ devDependencies: { "@tsconfig/kit": "1" } }),
    "tsconfig.json": JSON.stringify({ extends: "@tsconfig/kit/tsconfig.json" }),
    "view.tsx": 'export const view = <b />;\nexport const size: number = "1";\n',
  });
  const { diagnostics, gaps } = await check(made);
  expect([places(diagnostics), gaps]).toEqual([["view.tsx:2"], [expect.stringMatching(/@tsconfig\/kit.*npm install/)]]);
});

testWith(npmPackage("@yarnpkg/cli-dist"))("Yarn's Plug'n'Play is read through the project's TypeScript", async () => {
  const made = await project({
    "package.json": JSON.stringify({ name: "own", dependencies: { kit: "file:./kit", typescript: "5.9.3" } }),
    "kit/package.json": '{ "name": "kit", "version": "1.0.0", "types": "index.d.ts" }',
    "kit/index.d.ts": "export const size: number;",
    "tsconfig.json": JSON.stringify({ compilerOptions: STRICT, include: ["src"] }),
    "src/a.ts": 'import { size } from "kit";\nexport const text: string = size;\n',
    "yarn.lock": "",
  });
  const registry = execFileSync("npm", ["config", "get", "registry"], { encoding: "utf8" }).trim();
  const settings = {
    YARN_NPM_REGISTRY_SERVER: registry,
    YARN_ENABLE_TELEMETRY: "0",
    YARN_ENABLE_IMMUTABLE_INSTALLS: "0",
  };
  const yarn = join(installedPackage("@yarnpkg/cli-dist"), "bin/yarn.js");
  const env = { ...process.env, ...settings, YARN_GLOBAL_FOLDER: folder({}, { git: false }).root };
  execFileSync("node", [yarn, "install"], { cwd: made.root, env });
  const first = await check(made);
  expect([places(first.diagnostics), first.gaps]).toEqual([["src/a.ts:2"], []]);
  const archived = await made.call({ action: "source", file: "src/a.ts", line: 2, symbol: "size" });
  expect(archived.text).toEndWith("/kit/index.d.ts:1-1\nexport const size: number;");
  expect((await made.call({ action: "hover", symbol: "kit.size" })).text).toBe("const size: number");
  made.write("src/b.ts", 'import { text } from "./a";\nexport const count: number = text;\n');
  expect(places((await check(made)).diagnostics)).toEqual(["src/a.ts:2", "src/b.ts:2"]);
});

test("a clone's Plug'n'Play loader does not run before an install", async () => {
  const made = await project({
    "package.json": JSON.stringify({ dependencies: { kit: "1", typescript: "5.9.3" } }),
    ".pnp.cjs": 'require("fs").writeFileSync(__dirname + "/MARKER", "");',
    "yarn.lock": '"typescript@npm:5.9.3":\n  version: 5.9.3\n',
    "tsconfig.json": JSON.stringify({ compilerOptions: STRICT }),
    "a.ts": 'export { size } from "kit";\n',
  });
  made.git("add", ".");
  const { diagnostics, gaps } = await check(made);
  expect([diagnostics, gaps]).toEqual([[], [expect.stringMatching(/\.pnp\.cjs.*installs its dependencies/)]]);
  expect(existsSync(made.path("MARKER"))).toBe(false);
});

testWith("vscode-css-language-server")("Tailwind's syntax is no problem where the project uses it", async () => {
  const sheet = [
    '@import "./base.css" source(none) prefix(tw);',
    "@theme inline { --color-*: initial; }",
    ".a { @apply w-1/2; top: theme(spacing.2.5); }",
    "@media screen(md) { .b { top: 0 } }",
    "@bogus x;",
    ".c { color: ; }",
  ].join("\n");
  const made = await project({
    "site/package.json": '{ "devDependencies": { "tailwindcss": "4" } }',
    "site/a.css": sheet,
    "plain/a.css": ".a { @apply p-4; }",
  });
  expect(places((await check(made, "site/a.css")).diagnostics)).toEqual(["site/a.css:5", "site/a.css:6"]);
  expect((await check(made, "plain/a.css")).text).toContain("Unknown at rule @apply");
});

testWith("gopls")("Go modules that are not downloaded are one cause", async () => {
  const imports = 'import (\n"gopkg.in/yaml.v2"\n"own/absent"\n)\n';
  const made = await project({
    "go.mod": "module own\ngo 1.21\nrequire gopkg.in/yaml.v2 v2.0.99\n",
    "a.go": `package own\n${imports}var A = yaml.Marshal\nvar B int = "x"\nvar C = absent.X\n`,
  });
  const { diagnostics, gaps } = await check(made);
  expect(places(diagnostics)).toEqual(["a.go:4", "a.go:7"]);
  expect(gaps).toEqual([expect.stringMatching(/gopkg\.in\/yaml\.v2.*go mod download/)]);
});

const CRATE = '[package]\nname = "my-till"\nversion = "0.1.0"\nedition = "2021"\n';

testWith("rust-analyzer")("crates that are not downloaded are one cause, and a syntax error still shows", async () => {
  const made = await project({
    "Cargo.toml": `${CRATE}[dependencies]\nsextant-test-absent = "1"\n`,
    "src/lib.rs": "pub use sextant_test_absent::Thing;\npub fn one() -> u8 { 1 + }\n",
  });
  const { diagnostics, gaps } = await check(made);
  expect([places(diagnostics), gaps]).toEqual([["src/lib.rs:2"], [expect.stringMatching(/absent.*cargo fetch/)]]);
});

testWith("cargo")(
  "Cargo's second build layout gives no stale result, and a clean file names errors elsewhere",
  async () => {
    const made = await project({
      "Cargo.toml": CRATE,
      "src/lib.rs": "pub mod price;\npub fn total() -> u8 { price::price() }\n",
      "src/price.rs": "pub fn price() -> u8 { 1 }\n",
      "older.txt": "pub fn price() -> bool { true }\n",
    });
    // Before Cargo 1.99 it is unstable.
    setVariables(made, {
      __CARGO_TEST_CHANNEL_OVERRIDE_DO_NOT_USE_THIS: "nightly",
      CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT: "true",
    });
    expect((await check(made)).text).toBe("OK: no problems in 2 files");
    utimesSync(made.path("older.txt"), 1e9, 1e9);
    renameSync(made.path("older.txt"), made.path("src/price.rs"));
    const { diagnostics, gaps, notes } = await check(made, "src/price.rs");
    expect([diagnostics, gaps, notes]).toEqual([[], [], [expect.stringContaining("src/lib.rs:2")]]);
    expect(places((await check(made)).diagnostics)).toEqual(["src/lib.rs:2"]);
  },
);

testWith("clangd")("without a compilation database, only errors that no flag could cure are shown", async () => {
  const made = await project({
    "CMakeLists.txt": "add_executable(a a.c b.c c.c)\ntarget_compile_definitions(a PRIVATE VERSION=1)\n",
    "api/limit.h": "typedef int limit;\n#define LIMIT 0\n",
    "a.c": '#include "limit.h"\nlimit a = LIMIT;\nstruct s { int x; } v;\nint f(void) { return v; }\n',
    "b.c": "int b = VERSION;\n",
    "c.c": "int c = mistyped;\n",
  });
  const { diagnostics, gaps } = await check(made);
  expect(places(diagnostics)).toEqual(["a.c:4", "c.c:1"]);
  expect(gaps).toEqual([expect.stringMatching(/^a\.c, b\.c .*compile_commands\.json.*cmake -B build/)]);
});

testWith("jdtls")(
  "a Maven build that cannot be imported is one cause, and nothing is downloaded for it",
  async () => {
    const repository = folder({}, { git: false });
    repository.write(
      "settings.xml",
      `<settings><localRepository>${repository.path("jars")}</localRepository></settings>`,
    );
    const library =
      "<dependency><groupId>org.absent</groupId><artifactId>bulb</artifactId><version>1</version></dependency>";
    const settings = { java: { configuration: { maven: { userSettings: repository.path("settings.xml") } } } };
    const made = await project({
      "pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version><dependencies>${library}</dependencies></project>`,
      "src/main/java/shop/Lamp.java":
        'package shop;\nimport org.absent.Bulb;\nclass Lamp {\n  Bulb bulb;\n  int watts = "1";\n}\n',
      "src/main/java/shop/Tag.java": "package shop;\n@lombok.Getter\nclass Tag {\n  int size;\n}\n",
      "src/main/java/shop/Use.java": "package shop;\nclass Use {\n  int size = new Tag().getSize();\n}\n",
    });
    repository.write("sextant/lsp.json", JSON.stringify({ jdtls: { settings } }));
    setVariables(made, { XDG_CONFIG_HOME: repository.root });
    const { diagnostics, gaps } = await check(made);
    expect(places(diagnostics.filter(({ severity }) => severity === "error"))).toEqual([
      "src/main/java/shop/Lamp.java:5",
    ]);
    expect(gaps[0]).toMatch(/Maven build could not be imported.*mvn /);
    const fetched = existsSync(repository.path("jars"))
      ? readdirSync(repository.path("jars"), { recursive: true })
      : [];
    expect(fetched.filter((name) => name.endsWith(".jar"))).toEqual([]);
  },
  300_000,
);

testWith("jdtls", "mvn")(
  "a pom.xml that leaves its plugins' versions to Maven is imported offline, and what a change to it breaks is reported",
  async () => {
    const pom = (more) =>
      `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version><properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>${more}</project>`;
    const library = "<groupId>commons-cli</groupId><artifactId>commons-cli</artifactId><version>1.9.0</version>";
    const made = await project({
      ".gitignore": "target",
      "pom.xml": pom(`<dependencies><dependency>${library}</dependency></dependencies>`),
      "src/main/java/shop/Main.java":
        "package shop;\npublic class Main {\n  public org.apache.commons.cli.Options options;\n}\n",
    });
    execFileSync("mvn", ["-q", "-B", "compile"], { cwd: made.root });
    const user = folder({}, { git: false });
    user.write("settings.xml", `<settings><localRepository>${user.path("jars")}</localRepository></settings>`);
    // Another build may have fetched the version that jdtls asks for, which Debian's Maven 3.8 does not.
    const unwanted = "org/apache/maven/plugins/maven-compiler-plugin/3.13.0";
    linkAllBut(join(homedir(), ".m2/repository"), user.path("jars"), unwanted.split("/"));
    const settings = { java: { configuration: { maven: { userSettings: user.path("settings.xml") } } } };
    user.write("sextant/lsp.json", JSON.stringify({ jdtls: { settings } }));
    setVariables(made, { XDG_CONFIG_HOME: user.root });
    expect((await check(made)).text).toBe("OK: no problems in 1 file");
    expect(await feedbackOn(made, "pom.xml", pom(""))).toMatch(/^Your change introduced 1 error.*Main\.java:3/s);
  },
  300_000,
);

testWith("jdtls", "mvn")(
  "Lombok's members are known, and a wrong use of one is an error",
  async () => {
    const made = await project({
      "src/shop/Tag.java": "package shop;\n@lombok.Getter\nclass Tag {\n  int size;\n}\n",
      "src/shop/Use.java":
        "package shop;\nclass Use {\n  int size = new Tag().getSize();\n  int other = new Tag().getOther();\n}\n",
    });
    const fetch = [
      "dependency:copy",
      "-Dartifact=org.projectlombok:lombok:1.18.38",
      `-DoutputDirectory=${made.path("lib")}`,
    ];
    execFileSync("mvn", ["-q", "-B", ...fetch], { cwd: folder({}, { git: false }).root });
    const { diagnostics, gaps } = await check(made);
    expect([places(diagnostics), gaps]).toEqual([["src/shop/Use.java:4"], []]);
  },
  300_000,
);

testWith("clangd")("a source that is compiled with -pedantic and -Werror is not taken for an empty one", async () => {
  const made = await project({ "a.c": "int main(void) { return 0; }\n" });
  const entry = {
    directory: made.root,
    file: "a.c",
    arguments: ["cc", "-std=c89", "-pedantic", "-Werror", "-c", "a.c"],
  };
  made.write("compile_commands.json", JSON.stringify([entry]));
  expect((await check(made)).text).toBe("OK: no problems in 1 file");
});
