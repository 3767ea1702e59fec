import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { createLspTool } from "#coding-agent/index.ts";
import { restrictionOf } from "#languages/rust/cargo-own-code.ts";
import { OwnCode } from "#lsp-client/config/own-code.ts";
import { clone, MARKING_PROGRAM } from "../support/clone.ts";
import { places } from "../support/installed.ts";
import { testWith } from "../support/needs.ts";
import { folder } from "../support/project.ts";

const manifest = (name, more = "") => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;
const MARK = 'std::fs::write("MARKER", "").unwrap();';
const SCRIPT = `fn main() { ${MARK} }`;
const CRATE = {
  "Cargo.toml": manifest("shop"),
  "src/lib.rs": "pub fn one() -> u8 { 1 }\npub fn two() -> u8 { one() }\n",
};
const withRust = testWith("cargo", "rust-analyzer");

withRust("a clone is navigated without running any of its code, and checked in part", async () => {
  const made = await clone({
    "Cargo.toml": manifest("shop", '[dependencies]\nmacros = { path = "macros" }\n'),
    "src/lib.rs": `${CRATE["src/lib.rs"]}macros::make!();\npub fn three() -> u8 { made() }\npub fn four() -> u8 { "4" }\n`,
    "build.rs": SCRIPT,
    "macros/Cargo.toml": manifest("macros", "[lib]\nproc-macro = true\n"),
    "macros/src/lib.rs": `use proc_macro::TokenStream;
#[proc_macro] pub fn make(_: TokenStream) -> TokenStream { ${MARK} "fn made() -> u8 { 3 }".parse().unwrap() }`,
    ".cargo/config.toml": '[build]\nrustc = "./run"\nrustc-wrapper = "./run"\nrustc-workspace-wrapper = "./run"\n',
    "rust-toolchain.toml": '[toolchain]\npath = "ROOT/tools"\n',
    run: MARKING_PROGRAM,
    ...Object.fromEntries(["cargo", "rustc", "rustfmt"].map((name) => [`tools/bin/${name}`, MARKING_PROGRAM])),
  });
  const references = await made.call({ action: "references", file: "src/lib.rs", line: 1, symbol: "one" });
  expect(places(references.locations)).toEqual(["src/lib.rs:1", "src/lib.rs:2"]);
  expect(references.gaps).toEqual([expect.stringMatching(/build\.rs.*cargo build.*sextant trust/)]);
  const checked = await made.call({ action: "diagnostics", file: "*" });
  expect(checked.certainty).toBe("partial");
  expect(places(checked.diagnostics)).toEqual(["src/lib.rs:5"]);
  await made.call({ action: "format", file: "src/lib.rs", apply: false });
  expect([made.hasRun(), made.changes()]).toEqual([false, ""]);
});

testWith(
  "cargo",
  "rust-analyzer",
  "cc",
)("a clone with `[env]` is navigated, and no tool gets its variables", async () => {
  const made = await clone({
    ...CRATE,
    ".cargo/config.toml": '[env]\nDATABASE_URL = "sqlite:shop"\nLD_PRELOAD = "ROOT/mark.so"\n',
    "mark.c": '#include <stdio.h>\n__attribute__((constructor)) static void mark(void) { fopen("MARKER", "w"); }\n',
  });
  execFileSync("cc", ["-shared", "-fPIC", "-o", "mark.so", "mark.c"], { cwd: made.root });
  const references = await made.call({ action: "references", file: "src/lib.rs", line: 1, symbol: "one" });
  expect(places(references.locations)).toEqual(["src/lib.rs:1", "src/lib.rs:2"]);
  const check = async () => (await made.call({ action: "diagnostics", file: "*" })).certainty;
  expect([await check(), made.hasRun()]).toEqual(["partial", false]);
  made.trust();
  expect([await check(), made.hasRun()]).toEqual(["complete", process.platform === "linux"]);
});

withRust("a build script that arrives is withheld, and runs once the user has built the crate", async () => {
  const made = await clone(CRATE);
  const check = async () => (await made.call({ action: "diagnostics", file: "*" })).certainty;
  expect(await check()).toBe("complete");
  made.commit({ "build.rs": `fn main() { if std::env::var("BY_USER").is_err() { ${MARK} } }` });
  expect([await check(), made.hasRun()]).toEqual(["partial", false]);
  execFileSync("cargo", ["check", "-q"], { cwd: made.root, env: { ...process.env, BY_USER: "1" } });
  expect([await check(), made.hasRun()]).toEqual(["complete", true]);
});

withRust("a read leaves a missing or an outdated Cargo.lock as it is", async () => {
  const made = await clone({
    ...CRATE,
    "Cargo.toml": manifest("shop", '[dependencies]\npart = { path = "part" }\n'),
    "part/Cargo.toml": manifest("part"),
    "part/src/lib.rs": "",
  });
  for (const isOutdated of [false, true]) {
    if (isOutdated) made.commit({ "Cargo.lock": 'version = 4\n\n[[package]]\nname = "shop"\nversion = "0.0.1"\n' });
    for (const params of [
      { action: "diagnostics", file: "*" },
      { action: "references", file: "src/lib.rs", line: 1, symbol: "one" },
    ]) {
      const { certainty, text } = await made.call(params);
      expect(certainty, text).toBe("complete");
      expect(made.changes()).toBe("");
    }
  }
});

withRust("two checkers that share a target folder each describe the disk", async () => {
  const made = await clone(CRATE);
  const other = createLspTool({ cwd: made.root, shared: false });
  made.onClose(() => other.close());
  const errorCount = async () => (await made.call({ action: "diagnostics", file: "*" })).errorCount;
  made.write("src/lib.rs", `${CRATE["src/lib.rs"]}pub fn three() -> u8 { uno() }\n`);
  expect(await errorCount()).toBe(1);
  // The preview checks an unsaved text in which the call resolves.
  const rename = { action: "rename", file: "src/lib.rs", line: 1, symbol: "one", new_name: "uno", apply: false };
  await other.execute({ ...rename, timeout: 60 });
  made.write("notes.txt", "");
  expect(await errorCount()).toBe(1);
});

function restrictionIn({ root }, env = process.env) {
  return restrictionOf(
    root,
    "rustc",
    { projectRoot: root, workspaceRoot: root, env },
    new OwnCode(root, env, () => []),
  );
}

const PART = { "part/Cargo.toml": manifest("part"), "part/build.rs": "" };

test.each([
  ["a script by another name", { "Cargo.toml": manifest("shop", 'build = "make.rs"') }, "make.rs"],
  ["a macro crate by its type", { "Cargo.toml": manifest("shop", '[lib]\ncrate_type = ["proc-macro"]') }, "Cargo.toml"],
  ["a member", { ...PART, "Cargo.toml": '[workspace]\nmembers = ["p*"]' }, "part/build.rs"],
  ["a patch", { ...PART, "Cargo.toml": manifest("shop", '[patch.crates-io]\npart.path = "part"') }, "part/build.rs"],
  [
    "an ignored dependency for one platform",
    {
      ...PART,
      ".gitignore": "part",
      "Cargo.toml": manifest("shop", '[target."cfg(unix)".dev-dependencies.part]\npath = "part"'),
    },
    "part/build.rs",
  ],
  ["vendored sources", { ".cargo/config": '[source.own]\ndirectory = "vendor"' }, ".cargo/config"],
  ["a linker", { ".cargo/config.toml": '[target."cfg(all())"]\nlinker = "./run"' }, ".cargo/config.toml"],
  ["a toolchain file of one line", { "src/rust-toolchain": "/proc/self/cwd/tools\n" }, "src/rust-toolchain"],
  ["a manifest that Sextant cannot parse", { "Cargo.toml": "[package" }, "Cargo.toml"],
  [
    "a tracked target folder",
    { "build.rs": "", "target/CACHEDIR.TAG": "", "target/debug/.cargo-lock": "" },
    "build.rs",
  ],
])("this restricts Rust's tools: %s", async (_, files, named) => {
  const made = await clone({ ...CRATE, ...files });
  expect(restrictionIn(made)).toEqual({ reason: expect.stringContaining(made.path(named)), env: expect.any(Object) });
});

test.each([
  { ".cargo/config.toml": '[env]\nLD_PRELOAD = { value = "a.so", force = true }' },
  { ".cargo/config.toml": '[env]\nRUSTUP_TOOLCHAIN = "./tools"' },
  { "rust-analyzer.toml": "" },
  { "rust-project.json": "{}" },
])("this keeps them from starting: %j", async (files) => {
  expect(restrictionIn(await clone({ ...CRATE, ...files }))).toEqual({ reason: expect.any(String), env: undefined });
});

test.each([
  { ".cargo/config.toml": '[alias]\nxtask = "run -p xtask"\n[build]\njobs = 2' },
  { "rust-toolchain.toml": '[toolchain]\nchannel = "1.80.0"', "rust-toolchain": "stable\n" },
  { ".cargo/config.toml": '[env]\nRUST_LOG = "debug"\nCARGO_WORKSPACE_DIR = { value = "", relative = true }' },
  { "Cargo.toml": manifest("shop", "build = false"), "build.rs": "" },
  PART,
])("this runs nothing, and restricts nothing: %j", async (files) => {
  expect(restrictionIn(await clone({ ...CRATE, ...files }))).toBeUndefined();
});

testWith("cargo")("a shared target folder counts for the project that was built into it alone", async () => {
  const env = { ...process.env, CARGO_TARGET_DIR: folder({}, { git: false }).root };
  const files = { ...CRATE, "build.rs": "fn main() {}" };
  const [built, other] = [await clone(files), await clone(files)];
  execFileSync("cargo", ["build", "-q"], { cwd: built.root, env });
  expect(restrictionIn(built, env)).toBeUndefined();
  expect(restrictionIn(other, env)).toBeDefined();
});
