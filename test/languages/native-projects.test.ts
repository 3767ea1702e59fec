import { describe, expect } from "bun:test";
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import glob from "fast-glob";
import which from "which";
import { eventually } from "../support/cli.ts";
import { folder, project, testWith } from "../support/project.ts";

const all = { action: "diagnostics", file: "*" };
const errorsOf = ({ diagnostics = [] }) =>
  diagnostics.filter(({ severity }) => severity === "error").map(({ file, line }) => `${file}:${line}`);
const accepts = (cwd, command, ...args) => spawnSync(command, args, { cwd }).status === 0;
/** Makes a folder too large to be indexed unasked. */
const ballast = (prefix) => Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`${prefix}/${n}.o`, ""]));

/** Expects the compiler to give this verdict, and `diagnostics` to agree. */
async function agree(made, isValid, params = all) {
  expect(made.compiles()).toBe(isValid);
  const answer = await made.call(params);
  expect(answer.text.startsWith("OK") ? "OK" : answer.text).toEqual(isValid ? "OK" : expect.stringMatching(/error/));
  return answer;
}

describe("C++", () => {
  const test = testWith("clangd", "g++");
  async function cpp(files, { flags = [], sources = ["m.cpp"], at = "build" } = {}) {
    const made = await project({ ".gitignore": "build\n", ...files });
    const command = (file) => ["g++", ...flags, "-c", file].join(" ");
    made.write(
      `${at}/compile_commands.json`,
      JSON.stringify(sources.map((file) => ({ directory: made.root, file, command: command(file) }))),
    );
    return { ...made, compiles: () => accepts(made.root, "g++", "-fsyntax-only", ...flags, ...sources) };
  }
  const named = (file) => ({ action: "diagnostics", file });

  test("errors in a header's function bodies are found, once, however they are asked for", async () => {
    const made = await cpp(
      {
        "h.hpp": "inline int one() { return 1; }\n",
        "m.cpp": '#include "h.hpp"\nint main() { return one(); }\n',
        "n.cpp": '#include "h.hpp"\n',
      },
      { sources: ["m.cpp", "n.cpp"] },
    );
    await agree(made, true);
    made.write("h.hpp", "inline int one() { return undeclared; }\nstruct S { int two() { return absent; } };\n");
    expect(errorsOf(await agree(made, false))).toEqual(["h.hpp:1", "h.hpp:2"]);
    expect(errorsOf(await made.call(named("h.hpp")))).toEqual(["h.hpp:1", "h.hpp:2"]);
    expect(errorsOf(await made.call(named("m.cpp")))).toEqual(["m.cpp:1"]);
    made.write("h.hpp", "template <class T> int size(T t) { return t.size(); }\n");
    made.write("m.cpp", '#include "h.hpp"\nint main() { return size(1); }\nint x = y;\n');
    expect(errorsOf(await agree(made, false))).toEqual(["h.hpp:1", "m.cpp:3"]);
    expect(errorsOf(await made.call(named("h.hpp")))).toEqual(["h.hpp:1"]);
    expect(errorsOf(await made.call(named("m.cpp")))).toEqual(["m.cpp:2", "m.cpp:3"]);
  });

  test("a header that does not stand alone is judged where it is included", async () => {
    const made = await cpp({
      "h.hpp": "inline Count one() { return 1; }\n",
      "off.hpp": "int off = nope;\n",
      "m.cpp": 'using Count = int;\n#include "h.hpp"\n#if 0\n#include "off.hpp"\n#endif\n',
    });
    await agree(made, true);
    await agree(made, true, named("h.hpp"));
    expect(errorsOf(await made.call(named("off.hpp")))).toEqual(["off.hpp:1"]);
    made.write("h.hpp", `${made.read("h.hpp")}inline int two() { return nope; }\n`);
    expect(errorsOf(await agree(made, false))).toEqual(["h.hpp:2"]);
    expect(errorsOf(await made.call(named("h.hpp")))).toEqual(["h.hpp:2"]);
  });

  test("a source that the database is too old to list is checked, and one that it leaves out is not", async () => {
    const made = await cpp({ "m.cpp": "int main() {}\n", "windows.cpp": "HANDLE h;\n" });
    await agree(made, true);
    made.write("n.cpp", "int n = nope;\n");
    expect(accepts(made.root, "g++", "-fsyntax-only", "n.cpp")).toBe(false);
    const answer = await made.call(all);
    expect([errorsOf(answer), answer.gaps]).toEqual([["n.cpp:1"], [expect.stringContaining("Generate it again")]]);
    made.write("n.cpp", "int n = 1;\n");
    await agree(made, true);
    made.write("CMakeLists.txt", "add_executable(m m.cpp windows.cpp)\n");
    expect(errorsOf(await made.call(all))).toEqual(["windows.cpp:1"]);
  });

  test("flags that only GCC knows are no errors", async () => {
    const flags = ["-fno-gnu-unique", "-fconcepts-diagnostics-depth=2", "-Werror", "-Wduplicated-cond"];
    const made = await cpp({ "m.cpp": "int main() {}\n" }, { flags });
    await agree(made, true);
    await agree(made, true, named("m.cpp"));
    made.write("m.cpp", "\nint main() { return nope; }\n");
    expect(errorsOf(await agree(made, false))).toEqual(["m.cpp:2"]);
  });

  test("changes to .inl files and to generated headers are seen", async () => {
    const files = {
      ...ballast("build/objects"),
      "build/gen.h": "int two();\n",
      "t.inl": "int one();\n",
      "m.cpp": '#include "t.inl"\n#include "gen.h"\nint main() { return one() + two(); }\n',
    };
    const made = await cpp(files, { flags: ["-I", "build/later", "-Ibuild"] });
    for (const file of ["t.inl", "build/gen.h"]) {
      await agree(made, true, named("m.cpp"));
      made.write(file, "int other();\n");
      await agree(made, false);
      made.write(file, files[file]);
    }
    await agree(made, true);
    made.write("build/later/gen.h", "int other();\n");
    await agree(made, false);
  });

  test("the database that .clangd names is found", async () => {
    const { call } = await cpp(
      {
        ".clangd": "CompileFlags:\n  CompilationDatabase: cmake/dbg\n",
        "m.cpp": "int tally() { return 1; }\n",
        "n.cpp": "int tally();\nint n = tally();\n",
      },
      { sources: ["m.cpp", "n.cpp"], at: "cmake/dbg" },
    );
    const { certainty, locations } = await call({ action: "references", file: "m.cpp", line: 1, symbol: "tally" });
    expect([certainty, locations.length]).toEqual(["complete", 3]);
  });
});

describe("Go", () => {
  const test = testWith("gopls", "go", "cc");
  async function go(files) {
    const made = await project({ "go.mod": "module x\n\ngo 1.21\n", ...files });
    return { ...made, compiles: () => accepts(made.root, "go", "vet", "./...") };
  }

  test("a new import has gopls list its packages once, not once for each file", async () => {
    const logging = folder({ runs: "" }, { git: false });
    logging.write("go", `#!/bin/sh\necho "$*" >>"${logging.path("runs")}"\nexec "${which.sync("go")}" "$@"\n`);
    chmodSync(logging.path("go"), 0o755);
    const files = Array.from({ length: 24 }, (_, n) => [`f${n}.go`, `package a\n\nconst C${n} = ${n}\n`]);
    const made = await project(
      { "go.mod": "module x\n\ngo 1.21\n", ...Object.fromEntries(files) },
      { tool: { env: { ...process.env, PATH: `${logging.root}:${process.env.PATH}` } } },
    );
    await made.call(all);
    logging.write("runs", "");
    made.write("f0.go", 'package a\n\nimport "math/bits"\n\nconst C0 string = bits.UintSize\n');
    expect(errorsOf(await made.call(all))).toEqual(["f0.go:5"]);
    // gopls's own check of the change may list them too.
    expect(logging.read("runs").match(/^list .*-deps/gm).length).toBeLessThan(4);
  });

  test("the whole project is this system's build, whatever was asked before", async () => {
    const broken = 'package a\n\nvar W int = ""\n';
    const made = await go({ "a.go": "package a\n", "a_plan9.go": broken, "b.go": `//go:build never\n\n${broken}` });
    await agree(made, true);
    expect(errorsOf(await made.call({ action: "diagnostics", file: "a_plan9.go" }))).toEqual(["a_plan9.go:3"]);
    made.write("a.go", "package a\n\nconst A = 1\n");
    await agree(made, true);
    made.write("a_plan9.go", `${broken}\n`);
    expect((await made.call({ action: "diagnostics", since: "HEAD" })).text).toContain("not checked: a_plan9.go");
    made.write("b.go", `//go:build !never\n\n${broken}`);
    expect(errorsOf(await agree(made, false))).toEqual(["b.go:5"]);
  });

  test("a warning of go vet is given, or the answer says that gopls is too old to find it", async () => {
    const made = await go({
      "a.go": 'package a\n\nimport (\n\t"fmt"\n\t"net/http"\n)\n\nfunc A() { fmt.Printf("%d", http.MethodGet) }\n',
    });
    expect(made.compiles()).toBe(false);
    expect((await made.call(all)).text).toMatch(/a\.go:8:\d+ warning|may miss warnings of go vet/);
  });

  test("a module that is replaced by a folder outside the workspace is watched", async () => {
    const dep = folder({
      ...ballast("out"),
      "go.mod": "module dep\n\ngo 1.21\n",
      "d.go": "package dep\n\nfunc One() int { return 1 }\n",
    });
    const made = await go({
      "go.mod": `module x\n\ngo 1.21\n\nrequire dep v0.0.0\n\nreplace dep => ${dep.root}\n`,
      "a.go": 'package a\n\nimport "dep"\n\nvar A = dep.One()\n',
      "b.go": "package a\n",
    });
    await agree(made, true);
    dep.write("d.go", dep.read("d.go").replace("One", "Two"));
    expect(errorsOf(await agree(made, false))).toEqual(["a.go:5"]);
  });

  test("embedded files and cgo's headers are watched", async () => {
    const made = await go({
      "a/a.go": 'package a\n\nimport _ "embed"\n\n//go:embed texts/*.txt\nvar Text string\n',
      "a/texts/t.txt": "",
      "c/c.go": 'package c\n\n// #include "c.h"\nimport "C"\n\nvar One = C.ONE\n',
      "c/c.h": "#define ONE 1\n",
    });
    // The steps of go vet that read these files. All of it would first compile the runtime.
    const objects = folder({}, { git: false }).root;
    made.compiles = () =>
      accepts(made.root, "go", "list", "./a") &&
      accepts(made.path("c"), "go", "tool", "cgo", "-objdir", objects, "c.go");
    await agree(made, true);
    made.remove("a/texts/t.txt");
    await agree(made, false);
    made.write("a/texts/u.txt", "");
    await agree(made, true);
    made.write("c/c.h", "#define TWO 2\n");
    await agree(made, false);
  });

  test("references name the files that this build leaves out", async () => {
    const { call } = await go({
      "a.go": "package a\n\nfunc Tally() int { return 1 }\n",
      "a_plan9.go": "package a\n\nvar P = Tally()\n",
      "tagged/t.go": '//go:build integration\n\npackage t\n\nimport a "x"\n\nvar T = a.Tally()\n',
      "in_build.go": "package a\n\n// Tally is only spoken of.\n",
    });
    const { certainty, text } = await call({ action: "references", file: "a.go", line: 3, symbol: "Tally" });
    expect(certainty).toBe("complete");
    expect(text).toContain("a_plan9.go, tagged/t.go, which this build leaves out");
    expect(text).not.toContain("in_build.go");
  });

  test("with nothing changed, * does not ask gopls again", async () => {
    const made = await go({ "a.go": "package a\n\nvar A int = B\n", "b.go": 'package a\n\nvar B = ""\n' });
    await agree(made, false);
    const { pid } = (await made.call({ action: "status" })).servers.find(({ name }) => name === "gopls");
    process.kill(pid, "SIGSTOP");
    const again = await made.call({ ...all, timeout: 5 }).finally(() => process.kill(pid, "SIGCONT"));
    expect([again.certainty, errorsOf(again)]).toEqual(["complete", ["a.go:3"]]);
    made.write("b.go", "package a\n\nvar B = 1\n");
    await agree(made, true);
  });
});

describe("Rust", () => {
  const test = testWith("rust-analyzer", "cargo");
  const manifest = (name, rest = "") => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}`;
  async function rust(files) {
    const made = await project({ ".gitignore": "target\n", "Cargo.toml": manifest("x"), ...files });
    const compiles = () =>
      accepts(made.root, "cargo", "check", "--offline", "--target-dir", folder({}, { git: false }).root);
    return { ...made, compiles };
  }
  const writeOld = (made, file, text) => {
    made.write(file, text);
    utimesSync(made.path(file), 1e9, 1e9);
  };

  test("a dependency by path outside the workspace is watched, and so is one that it has", async () => {
    const base = folder({ ...ballast("out"), "Cargo.toml": manifest("base"), "src/lib.rs": "pub fn one() {}\n" });
    const dep = folder({
      "Cargo.toml": manifest("dep", `[dependencies]\nbase = { path = "${base.root}" }\n`),
      "src/lib.rs": "pub use base::*;\n",
    });
    const made = await rust({
      "Cargo.toml": manifest("x", `[dependencies]\ndep = { path = "${dep.root}" }\n`),
      "src/lib.rs": "pub fn f() {\n    dep::one()\n}\n",
    });
    await agree(made, true);
    writeOld(base, "src/lib.rs", "pub fn two() {}\n");
    expect(errorsOf(await agree(made, false))).toEqual(["src/lib.rs:2"]);
  });

  test("a build script's input and an included file count, whatever their times", async () => {
    const made = await rust({
      "build.rs":
        'fn main() {\n    println!("cargo:rerun-if-changed=g.txt");\n    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/g.rs", std::fs::read("g.txt").unwrap()).unwrap();\n}\n',
      "g.txt": "pub fn g() -> i32 { 1 }\n",
      "src/h.in": "1\n",
      "src/lib.rs":
        '#![no_std] include!(concat!(env!("OUT_DIR"), "/g.rs"));\npub fn f() -> i32 {\n    g() + include!("h.in")\n}\n',
    });
    const hover = async () => (await made.call({ action: "hover", file: "src/lib.rs", line: 3, symbol: "g" })).text;
    await agree(made, true);
    writeOld(made, "src/h.in", '""\n');
    await agree(made, false);
    made.write("src/h.in", "1\n");
    expect(await hover()).toContain("-> i32");
    writeOld(made, "g.txt", "pub fn g() -> u8 { 1 }\n");
    await agree(made, false);
    expect(await hover()).toContain("-> u8");
  });

  const returning = (name, type, value) => `pub fn ${name}() -> ${type} {\n    ${value}\n}\n`;
  const crates = (lone) => ({
    "Cargo.toml": '[workspace]\nmembers = ["base", "user", "sharer", "script", "lone"]\nresolver = "2"\n',
    "base/Cargo.toml": manifest("base"),
    "base/src/lib.rs": "mod one;\npub use one::one;\n",
    "base/src/one.rs": returning("one", "i32", 1),
    "user/Cargo.toml": manifest("user", '[dependencies]\nbase = { path = "../base" }\n'),
    "user/src/lib.rs": returning("two", "i32", "base::one()"),
    "sharer/Cargo.toml": manifest("sharer"),
    "sharer/src/lib.rs": `${returning("three", "i32", "one::one()")}#[path = "../../base/src/one.rs"]\nmod one;\n`,
    "script/Cargo.toml": manifest("script"),
    "script/build.rs": `fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-env=ONE={}/../base/src/one.rs", env!("CARGO_MANIFEST_DIR"));
}\n`,
    "script/src/lib.rs": `${returning("four", "i32", "one()")}include!(env!("ONE"));\n`,
    "lone/Cargo.toml": manifest(lone),
    "lone/src/lib.rs": returning("five", "i32", 5),
  });
  const replacing = (symbol, type, value, rest) => {
    const file = { one: "base/src/one.rs", five: "lone/src/lib.rs" }[symbol];
    return { action: "replace", file, symbol, text: returning(symbol, type, value), ...rest };
  };

  test("unsaved text reaches every crate that compiles it, and leaves no trace in later checks", async () => {
    const made = await rust(crates("lone"));
    const broken = ["script/src/lib.rs:2", "sharer/src/lib.rs:2", "user/src/lib.rs:2"];
    const preview = async (...parts) => errorsOf(await made.call(replacing(...parts, { apply: false })));
    await agree(made, true);
    expect(await preview("one", "u8", 1)).toEqual(broken);
    expect(await preview("five", "u8", 5)).toEqual([]);
    expect(await preview("one", "u8", 1)).toEqual(broken);
    made.write("script/src/lib.rs", `${made.read("script/src/lib.rs")}\n`);
    await agree(made, true);
    expect(errorsOf(await made.call(replacing("one", "u8", 1)))).toEqual(broken);
    expect(await preview("one", "i32", 1)).toEqual([]);
    made.write("lone/src/lib.rs", returning("five", "i32", 6));
    expect(errorsOf(await agree(made, false))).toEqual(broken);
  });

  test("a build script that finds a source through another crate is given its unsaved text", async () => {
    const made = await rust({
      ...crates("lone"),
      "Cargo.toml": '[workspace]\nmembers = ["base", "user", "lone"]\nresolver = "2"\n',
      "lone/src/lib.rs": 'pub const ONE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../base/src/one.rs");\n',
      "user/Cargo.toml": manifest("user", '[build-dependencies]\nlone = { path = "../lone" }\n'),
      "user/build.rs": `fn main() {
    let source = lone::ONE.replace("lone/../", "");
    println!("cargo:rerun-if-changed={source}");
    std::fs::copy(source, std::env::var("OUT_DIR").unwrap() + "/one.rs").unwrap();
}\n`,
      "user/src/lib.rs": `${returning("two", "i32", "one()")}include!(concat!(env!("OUT_DIR"), "/one.rs"));\n`,
    });
    await agree(made, true);
    expect(errorsOf(await made.call(replacing("one", "u8", 1, { apply: false })))).toEqual(["user/src/lib.rs:2"]);
    await agree(made, true);
    for (const type of ["u8", "i32", "u8"])
      expect(errorsOf(await made.call(replacing("one", type, 1)))).toEqual(type === "u8" ? ["user/src/lib.rs:2"] : []);
    made.write("user/src/lib.rs", "use missing::thing;\n");
    const unrelated = await made.call(replacing("one", "u8", 2));
    expect([unrelated.certainty, errorsOf(unrelated)]).toEqual(["complete", []]);
  });

  test("a build script that writes a source on every run stops no edit, and hides no change to it", async () => {
    const made = await rust({
      "build.rs": 'fn main() {\n    std::fs::copy("made.txt", "src/made.rs").unwrap();\n}\n',
      "made.txt": returning("made", "i32", 1),
      "src/made.rs": returning("made", "i32", 1),
      "src/lib.rs": `mod made;\n${returning("one", "i32", "made::made()")}`,
    });
    const replace = async (type) => {
      const text = returning("one", type, "made::made() + 1");
      const answer = await made.call({ action: "replace", file: "src/lib.rs", symbol: "one", text });
      return [answer.certainty, errorsOf(answer)];
    };
    expect(await replace("u8")).toEqual(["complete", ["src/lib.rs:3"]]);
    expect(await replace("i32")).toEqual(["complete", []]);
    const renamed = await made.call({ action: "rename", file: "src/lib.rs", symbol: "one", new_name: "two" });
    expect([renamed.certainty, made.read("src/lib.rs")]).toEqual(["complete", expect.stringContaining("fn two")]);
    await agree(made, true);
    made.write("made.txt", returning("made", "u8", 1));
    const broken = await made.call(all);
    expect([broken.certainty, errorsOf(broken)]).toEqual(["complete", ["src/lib.rs:3"]]);
  });

  test("a build script that writes another kind of file on every run leaves answers complete", async () => {
    const made = await rust({
      "build.rs": 'fn main() {\n    std::fs::copy("src/lib.rs", "api.txt").unwrap();\n}\n',
      "src/lib.rs": returning("one", "i32", 1),
    });
    await agree(made, true);
    await agree(made, true, { action: "diagnostics", file: "src/lib.rs" });
    made.write("src/lib.rs", returning("one", "i32", '""'));
    expect((await agree(made, false)).certainty).toBe("complete");
  });

  test("an edit that breaks the build lands although the script copies the edited file", async () => {
    const made = await rust({
      "build.rs": 'fn main() {\n    std::fs::copy("src/lib.rs", "api.txt").unwrap();\n}\n',
      "src/lib.rs": returning("one", "i32", 1) + returning("two", "i32", 2),
    });
    await made.call(all);
    const text = returning("one", "i32", '""');
    const answer = await made.call({ action: "replace", file: "src/lib.rs", symbol: "one", text });
    expect([answer.certainty, errorsOf(answer)]).toEqual(["complete", ["src/lib.rs:2"]]);
  });

  test("a build script that remembers having written a source writes it again after a preview", async () => {
    const made = await rust({
      "build.rs": `fn main() {
    let text = std::fs::read("src/api.rs").unwrap();
    let stamp = std::env::var("OUT_DIR").unwrap() + "/stamp";
    if std::fs::read(&stamp).ok().as_ref() != Some(&text) {
        std::fs::write("src/made.rs", &text).unwrap();
        std::fs::write(stamp, text).unwrap();
    }
}\n`,
      "src/api.rs": returning("one", "i32", 1),
      "src/made.rs": returning("one", "i32", 1),
      "src/lib.rs": `pub mod api;\npub mod made;\n${returning("two", "i32", "made::one()")}`,
    });
    await agree(made, true);
    const trial = { action: "diagnostics", file: "src/api.rs", text: returning("one", "u8", 1) };
    expect(errorsOf(await made.call(trial))).toEqual(["src/lib.rs:4"]);
    expect(errorsOf(await made.call(trial))).toEqual(["src/lib.rs:4"]);
    made.write("src/api.rs", trial.text);
    expect(errorsOf(await made.call(all))).toEqual(["src/lib.rs:4"]);
    expect(made.compiles()).toBe(false);
  });

  test("a build script's input that is saved during a check reaches navigation", async () => {
    const gate = folder({}, { git: false });
    const made = await rust({
      "build.rs": `fn main() {
    println!("cargo:rerun-if-changed=g.txt");
    std::fs::copy("g.txt", std::env::var("OUT_DIR").unwrap() + "/g.rs").unwrap();
    while std::path::Path::new("${gate.path("shut")}").exists() {
        std::fs::write("${gate.path("reached")}", "").unwrap();
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}\n`,
      "g.txt": returning("g", "i32", 1),
      "src/lib.rs": '#![no_std] include!(concat!(env!("OUT_DIR"), "/g.rs"));\npub fn f() {\n    g();\n}\n',
    });
    const hover = async () => (await made.call({ action: "hover", file: "src/lib.rs", line: 3, symbol: "g" })).text;
    expect(await hover()).toContain("-> i32");
    const unsaved = { action: "diagnostics", file: "src/lib.rs", text: `${made.read("src/lib.rs")}\n` };
    for (const [params, type] of [
      [all, "u8"],
      [unsaved, "u16"],
    ]) {
      gate.write("shut", "");
      const checking = made.call(params);
      await eventually(() => existsSync(gate.path("reached")));
      made.write("g.txt", returning("g", type, 1));
      rmSync(gate.path("shut"));
      await checking;
      rmSync(gate.path("reached"));
      expect(await hover()).toContain(`-> ${type}`);
    }
  });

  /** Its script copies a source beside it, into an ignored folder, through a link and out of the crate. */
  const exporting = async (rest = {}) => {
    const outputs = [
      "ffi/src/twin.in",
      "ffi/made/one.in",
      "ffi/linked.in",
      "web/api/one.h",
      "ffi/target/include/one.h",
    ];
    const text = returning("one", "i32", 1);
    const made = await project({
      ".gitignore": "target\nmade\n",
      "ffi/Cargo.toml": manifest("ffi"),
      "ffi/build.rs": `fn main() {
    let text = std::fs::read("src/lib.rs").unwrap();
    for path in ["src/twin.in", "made/one.in", "linked.in", "../web/api/one.h", "target/include/one.h"] {
        if std::fs::read(path).unwrap() != text {
            std::fs::write(path, &text).unwrap();
        }
    }
}\n`,
      "ffi/src/lib.rs": text,
      "ffi/target/CACHEDIR.TAG": "",
      ...Object.fromEntries([...outputs, "web/target.in"].map((path) => [path, text])),
      ...rest,
    });
    rmSync(made.path("ffi/linked.in"));
    symlinkSync("../web/target.in", made.path("ffi/linked.in"));
    const tryOut = async (params) => {
      const answer = await made.call({ file: "ffi/src/lib.rs", text: returning("one", "i32", '""'), ...params });
      expect([answer.certainty, errorsOf(answer)]).toEqual(["complete", ["ffi/src/lib.rs:2"]]);
      expect(outputs.map((path) => made.read(path))).toEqual(outputs.map(() => text));
    };
    return { tryOut, writtenAt: () => outputs.map((path) => statSync(made.path(path)).mtimeMs) };
  };

  test("what a build script makes of unsaved text stays off the disk", async () => {
    const { tryOut, writtenAt } = await exporting();
    const before = writtenAt();
    await tryOut({ action: "diagnostics" });
    await tryOut({ action: "replace", symbol: "one", apply: false });
    expect(writtenAt()).toEqual(before);
  });

  test("in a workspace too large to copy, it is written again from the real sources, and then stays off", async () => {
    const crowd = Object.fromEntries(Array.from({ length: 2100 }, (_, n) => [`web/${n}.txt`, ""]));
    const { tryOut, writtenAt } = await exporting(crowd);
    await tryOut({ action: "diagnostics" });
    const before = writtenAt();
    await tryOut({ action: "diagnostics" });
    expect(writtenAt()).toEqual(before);
  });

  test("unsaved text mends a syntax error for a test that names the file by its path", async () => {
    const made = await rust({
      "src/lib.rs": "pub mod one;\n",
      "src/one.rs": returning("one", "i32", "(1"),
      "tests/one.rs": '#[path = "../src/one.rs"]\npub mod one;\n',
    });
    const tried = await made.call({ action: "diagnostics", file: "src/one.rs", text: returning("one", "i32", 1) });
    expect([tried.certainty, errorsOf(tried)]).toEqual(["complete", []]);
  });

  test("an edit by symbol compiles no crate that cannot see it", async () => {
    const made = await rust(crates("bystander"));
    const builtAt = () =>
      glob
        .sync("**/check/**/libbystander-*.rmeta", { cwd: process.env.XDG_CACHE_HOME, absolute: true })
        .map((path) => statSync(path).mtimeMs);
    await agree(made, true);
    const first = builtAt();
    expect(first).not.toBeEmpty();
    for (const value of [2, 3]) expect((await made.call(replacing("one", "i32", value))).applied).toBeTruthy();
    await agree(made, true);
    expect(builtAt()).toEqual(first);
  });

  test("a file whose feature is off is named by references, and is not hidden by an error", async () => {
    const made = await rust({
      "Cargo.toml": manifest("x", "[features]\nextra = []\n"),
      "src/lib.rs":
        '#![no_std] pub fn tally() -> i32 {\n    1\n}\n#[cfg(feature = "extra")]\npub mod extra;\npub mod talk;\n',
      "src/extra.rs": "pub fn f() -> i32 {\n    crate::tally()\n}\n",
      "src/talk.rs": "// tally is only spoken of.\n",
    });
    const { certainty, text } = await made.call({ action: "references", file: "src/lib.rs", line: 1, symbol: "tally" });
    expect(certainty).toBe("complete");
    expect(text).toContain("in src/extra.rs, which this build leaves out");
    made.write("src/talk.rs", 'pub const N: i32 = "";\n');
    expect((await agree(made, false)).certainty).toBe("complete");
    made.write("src/main.rs", "mod args;\nfn main() {}\n");
    made.write("src/args.rs", "\n");
    const { gaps } = await made.call(all);
    expect(gaps.join()).toContain("src/args.rs");
    expect(gaps.join()).not.toContain("src/extra.rs");
  });
});
