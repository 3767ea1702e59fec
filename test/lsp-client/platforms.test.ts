// No Windows or macOS machine runs these: Node is told that it is one, and the libraries believe it.
import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { CATALOGUE } from "#lsp-client/config/catalogue.ts";
import { installCommand } from "#lsp-client/config/install-hint.ts";
import { fromUri, toUri } from "#lsp-client/protocol/uri.ts";
import { folder, repository } from "../support/project.ts";

/** Runs `use` on the exports of a source file, in a Node whose `process.platform` is win32. */
async function onWindows(source, use, { input = null, windowsPaths = false, env = {} } = {}) {
  const { outputs } = await Bun.build({
    entrypoints: [join(repository, "packages/lsp-client/src", source)],
    target: "node",
  });
  const main = `import path from "node:path";
    import { syncBuiltinESMExports } from "node:module";
    Object.defineProperty(process, "platform", { value: "win32" });
    const library = await import("./library.mjs");
    if (${windowsPaths}) syncBuiltinESMExports(Object.assign(path, path.win32));
    setInterval(() => {}, 1000);
    console.log(JSON.stringify(await (${use})(library, ${JSON.stringify(input)})));
    process.exit();`;
  const made = folder({ "library.mjs": await outputs[0].text(), "main.mjs": main }, { git: false });
  return JSON.parse(
    execFileSync("node", [made.path("main.mjs")], { encoding: "utf8", env: { ...process.env, ...env } }),
  );
}

test("Windows URIs name one file however the drive is spelt, and shares keep their host", async () => {
  const uris = ["file:///c%3A/My%20Code/a%23.ts", "file:///C:/My%20Code/a%23.ts", "file://host/share/a.ts"];
  const convert = ({ fromUri, toUri }, uris) => uris.map(fromUri).map((path) => [path, toUri(path)]);
  expect(await onWindows("protocol/uri.ts", convert, { input: uris })).toEqual([
    ["C:\\My Code\\a#.ts", uris[0]],
    ["C:\\My Code\\a#.ts", uris[0]],
    ["\\\\host\\share\\a.ts", uris[2]],
  ]);
});

test("Windows paths are walked and bounded by backslashes", async () => {
  const ask = ({ ancestors, isInside, isDependency }) => [
    [...ancestors("C:\\a\\b")],
    [isInside("C:\\a", "C:\\a\\b"), isInside("C:\\", "C:\\a"), isInside("C:\\a", "C:\\ab"), isInside("C:\\a", "D:\\a")],
    isDependency("C:\\a", "C:\\a\\node_modules\\b.js"),
  ];
  expect(await onWindows("files/paths.ts", ask, { windowsPaths: true })).toEqual([
    ["C:\\a\\b", "C:\\a", "C:\\"],
    [true, true, false, false],
    true,
  ]);
});

test("on Windows a command means its .cmd shim or the .exe in Scripts, and PATH may be spelt Path", async () => {
  const programs = ["node_modules/.bin/one.cmd", ".venv/Scripts/two.exe", "Program Files/three.bat"];
  const { root, path } = folder(Object.fromEntries([...programs, "node_modules/.bin/one"].map((name) => [name, ""])), {
    git: false,
  });
  const lookup = { projectRoot: root, workspaceRoot: root, env: { HOME: root, Path: `"${path("Program Files")}"` } };
  const find = ({ findExecutable }, lookup) => ["one", "two", "three"].map((name) => findExecutable(name, lookup).path);
  expect(await onWindows("config/executables.ts", find, { input: lookup })).toEqual(programs.map(path));
});

test("a .cmd shim is started through cmd.exe, with its arguments quoted", async () => {
  const made = folder({ "my tool.cmd": "", "cmd.exe": '#!/bin/sh\nprintf "%s\\n" "$@"\n' }, { git: false });
  for (const name of ["my tool.cmd", "cmd.exe"]) chmodSync(made.path(name), 0o755);
  const env = { comspec: made.path("cmd.exe") };
  const command = { command: made.path("my tool.cmd"), args: ["a & b"], cwd: made.root, env };
  const start = ({ runProgram }, command) => runProgram(command, new AbortController().signal);
  const lines = (await onWindows("servers/process.ts", start, { input: command, env })).stdout.trim().split("\n");
  expect(lines.at(-2)).toBe("/c");
  expect(lines.at(-1)).toMatch(/my\^? tool\.cmd.* \^*"a\^* \^*&\^* b\^*"/);
});

test("macOS paths keep their decomposed accents, colons and spaces through a URI", () => {
  const path = "/Users/zoe\u0308/Library/Mobile Documents/a:b?/100%.ts";
  expect(fromUri(toUri(path))).toBe(path);
});

test.each([
  ["clangd", "linux", ["brew", "apt-get"], "sudo apt-get install clangd"],
  ["clangd", "linux", ["dnf"], "sudo dnf install clang-tools-extra"],
  ["clangd", "darwin", ["brew", "apt-get"], "xcode-select --install"],
  ["clangd", "win32", ["winget"], "winget install LLVM.LLVM"],
  ["gleam", "linux", ["apt-get", "micromamba"], "micromamba install -c conda-forge gleam"],
  ["gleam", "darwin", ["brew"], "brew install gleam"],
  ["gleam", "linux", ["apt-get"], undefined],
])("%s on %s with %j is installed by %s", (name, platform, programs, command) => {
  const system = { platform, isRoot: false, has: (program) => programs.includes(program) };
  expect(installCommand(name, CATALOGUE.get(name).install, system)).toBe(command);
});
