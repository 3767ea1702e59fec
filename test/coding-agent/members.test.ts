import { expect, test } from "bun:test";
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { project, testWith } from "../support/project.ts";
import { TSCONFIG } from "../support/shop.ts";

/** A project with helpers for its answers. `expectUntouched` compares its files with how they were written. */
async function reading(files, layout) {
  const made = await project(files, layout);
  const contents = () =>
    readdirSync(made.root, { recursive: true })
      .filter((name) => !/^(\.git|node_modules\/typescript)/.test(name))
      .sort()
      .map((name) => [name, lstatSync(made.path(name)).mtimeMs]);
  const first = contents();
  const complete = async (params) => {
    const answer = await made.call({ timeout: 110, ...params });
    expect([params, answer.certainty], answer.text).toEqual([params, "complete"]);
    return answer;
  };
  const members = (symbol, more) => complete({ action: "members", symbol, ...more });
  return {
    ...made,
    complete,
    members,
    names: async (symbol, more) => (await members(symbol, more)).members.map(({ name }) => name),
    source: async (symbol) => (await complete({ action: "source", symbol })).text,
    expectUntouched: () => expect(contents()).toEqual(first),
  };
}

test("the workspace's types and modules need no server", async () => {
  const { members, names, call } = await reading({
    "base.ts":
      "export class Base {\n  private secret = 1;\n  id = 0;\n  save(): void {}\n  load(key: string): void {}\n}\n",
    "cart.ts":
      'import { Base } from "./base";\nexport class Cart extends Base {\n  add(name: string): void;\n  add(id: number): void;\n  add(item: unknown) {}\n  save(): void {}\n}\n',
    "index.ts": 'export { Cart as Basket } from "./cart";\nexport * from "./base";\nconst hidden = 1;\n',
    "reply.js":
      "function Reply(res) { this.raw = res; function local() {} }\nReply.prototype.send = function (body) {};\n",
    "options.ts": "export interface Options { Reply: 1 }\nexport default { retry() {}, limit: 2 };\n",
    "app.py":
      "class Left:\n    def run(self, fast): ...\nclass Right:\n    def run(self): ...\n    @property  # cached\n    def size(self) -> int: ...\nclass App(Left, Right):\n    def __init__(self):\n        self.name = 1\n",
    "go/go.mod": "module example.com/shop\n",
    "go/a.go": "package shop\n\ntype Inner struct{}\n\ntype Outer struct {\n\tInner\n\tSize int\n}\n",
    "go/b.go": "package shop\n\nfunc (Inner) Close() error { return nil }\n\nfunc (o *Outer) Open(name string) {}\n",
    "rs/Cargo.toml": '[package]\nname = "kit"\n',
    "rs/src/lib.rs":
      "mod more;\n#[derive(Clone)]\npub struct Tool { size: u8 }\npub trait Named { fn name(&self) -> u8; fn greet(&self) {} }\n",
    "rs/src/more.rs":
      "use crate::{Named, Tool};\nimpl Tool { pub fn new() -> Self { todo!() } }\nimpl Named for Tool { fn name(&self) -> u8 { 1 } }\n",
    "java/Shape.java": "class Shape { Shape() {} void scale(int by) {} void scale(String to) {} }\n",
    "java/Disc.java": "class Disc extends Shape { void scale(int times) {} }\n",
  });
  const lines = async (symbol) => (await members(symbol)).text.split("\n").slice(1).join(" | ");
  expect((await members("Cart")).text).toStartWith("cart.ts:2: class Cart extends Base\n");
  expect(await lines("Cart")).toBe(
    "Supertypes: Base | add(name: string): void | add(id: number): void | save(): void | From Base: | id = 0 | load(key: string): void",
  );
  expect(await names("Cart", { query: "Base" })).toEqual(["id", "load"]);
  expect(await names("Reply")).toEqual(["raw", "send"]);
  expect(await lines("App")).toBe(
    "Supertypes: Left, Right | __init__() | self.name | From Left: run(fast) | From Right: property size -> int",
  );
  expect(await lines("Outer")).toBe(
    "Supertypes: Inner | field Inner | Size int | Open(name string) | From Inner: Close() error",
  );
  expect(await lines("Tool")).toBe(
    "Supertypes: Named, Clone | size: u8 | fn new() -> Self | From Named: | fn name(&self) -> u8 | fn greet(&self)",
  );
  expect(await lines("Disc")).toBe("Supertypes: Shape | void scale(int times) | From Shape: void scale(String to)");
  expect(await names(undefined, { file: "index.ts" })).toEqual(["Basket", "Base"]);
  expect(await names("options")).toEqual(["Options", "default", "retry", "limit"]);
  expect(await names("shop")).toEqual(["Inner", "Outer"]);
  expect(await names("kit")).toEqual(["Tool", "Named"]);
  expect((await call({ action: "status" })).servers.filter(({ pid }) => pid)).toEqual([]);
});

test("a module's members are the names that its importers get", async () => {
  const { names, members } = await reading({
    "kinds.ts":
      "function _enum() {}\nconst both = 1;\nexport { _enum as enum, both as also, both };\nexport default function main() {}\n",
    "index.ts": 'export * from "./kinds";\n',
    "kit/__init__.py": "from .listed import *\nfrom .open import *\n",
    "kit/listed.py": '__all__ = [\n    "Shown",  # the "Hidden" one is not\n]\nclass Shown: ...\nclass Hidden: ...\n',
    "kit/open.py": '__all__ = ["One"] + more()\nclass One: ...\nclass Two: ...\n',
    "sizes.rs": "pub enum Size { Small, Large, Exact(u8) }\n",
  });
  expect(await names(undefined, { file: "index.ts" })).toEqual(["enum", "both", "also"]);
  expect(await names("kit")).toEqual(["Shown", "One", "Two"]);
  expect((await members("Size")).text).toEndWith("\nvariant Small, Large\nExact(u8)");
});

test("a TypeScript type's call, construct and index signatures are members", async () => {
  const { members } = await reading({
    "tsconfig.json": TSCONFIG,
    "a.ts": [
      "interface Base { (id: number): void; size: 1 }",
      "export interface Client extends Base { <T>(url: string): T; new (url: string): Client; [key: number]: 1 }",
      "export type Tagged = { (text: string): void } & { tag: 1 };",
      "export type Handler = (event: string) => void;",
    ].join("\n"),
  });
  expect((await members("Client")).text).toEndWith(
    "\n<T>(url: string): T\nnew (url: string): Client\n[key: number]: 1\nFrom Base:\n(id: number): void\nsize: 1",
  );
  expect((await members("Tagged")).text).toEndWith("\n(text: string): void\ntag: 1");
  expect((await members("Handler")).text).toEndWith("\n(event: string) => void");
});

test("a name that Python's server cannot resolve among arguments is not taken for the function called", async () => {
  const { complete } = await reading({
    "pyrightconfig.json": "{}",
    "lib.py": "class Box:\n    def __init__(self, a): ...\ndef make(a): ...\n",
    "mid.py": "from lib import make as build\n",
    "a.py":
      "from lib import Box, make\nfrom mid import build\ndef f(v):\n    Box(v.size)\n    make([nope])\n    make(build)\n",
  });
  const found = async (line, symbol) =>
    (await complete({ action: "definition", file: "a.py", line, symbol })).locations;
  expect([await found(4, "size"), await found(5, "nope")]).toEqual([[], []]);
  expect(await found(6, "build")).toMatchObject([{ file: "lib.py", line: 3 }]);
});

test("a type with very many members is one page that names them all", async () => {
  const methods = Array.from({ length: 300 }, (_, n) => `  method${n}(first: string, second: number): void {}\n`);
  const { members } = await reading({ "a.ts": `class Wide {\n${methods.join("")}}\n` });
  const { text } = await members("Wide");
  expect(text.length).toBeLessThanOrEqual(6000);
  expect(new Set(text.match(/method\d+/g)).size).toBe(300);
  expect(text).toContain("\nmethod0(first: string, second: number): void\n");
  expect((await members("Wide", { query: "method299" })).text).toEndWith("(first: string, second: number): void");
});

test("a name may be narrowed by a folder, and written with arguments", async () => {
  const { complete } = await reading({
    "a/box.py": "class Box: ...\ndef total(items): ...\n",
    "b/box.py": "class Box: ...\n",
  });
  const where = async (params) => (await complete({ action: "source", ...params })).source[0];
  expect(await where({ symbol: "Box[T]", file: "b" })).toMatchObject({ file: "b/box.py" });
  expect(await where({ symbol: "total(a, b)" })).toMatchObject({ line: 2 });
});

const SCRIPTS = {
  "tsconfig.json": TSCONFIG,
  "node_modules/@kit/http.js/package.json": '{ "name": "@kit/http.js", "types": "index.d.ts" }',
  "node_modules/@kit/http.js/index.d.ts":
    'import { Core } from "./core";\nexport interface Instance extends Core { retries: number }\nexport declare function create(): Instance;\n',
  "node_modules/@kit/http.js/core.d.ts":
    "export declare class Core {\n  private key;\n  _queue: 1;\n  /** Fetches. */\n  get(url: string): number;\n}\n",
  "node_modules/unused/package.json": '{ "name": "unused", "types": "index.d.ts" }',
  "node_modules/unused/index.d.ts": "export declare function never(a: 1): void;\n",
  "node_modules/@types/node/package.json": '{ "name": "@types/node", "types": "index.d.ts" }',
  "node_modules/@types/node/index.d.ts": 'declare module "node:os" { export function arch(): string; }\n',
  "src/a.ts": [
    'import { create, type Instance } from "@kit/http.js";',
    "export const client = create();",
    "interface Row<T> { id: T; secret: string }",
    'export interface Draft<T> extends Omit<Row<T>, "secret"> { note: string }',
    "export class Page { row?: Row<number> }",
    'export function run(given: Instance) { return given.get("/"); }',
  ].join("\n"),
};

for (const typescript5 of [false, true]) {
  test(`values, computed types and libraries, on TypeScript ${typescript5 ? 5 : 7}`, async () => {
    const { names, members, source, complete, call, expectUntouched } = await reading(SCRIPTS, { typescript5 });
    expect((await members("@kit/http.js.Instance")).text).toEndWith(
      "Supertypes: Core\nretries: number\nFrom Core: get(url: string): number",
    );
    expect(await names("client")).toEqual(["get", "retries"]);
    expect(await names("given", { file: "src/a.ts", line: 6 })).toEqual(["get", "retries"]);
    expect((await members("Draft")).text).toEndWith("\nid: T\nnote: string");
    expect((await members("Page.row")).text).toEndWith("\nid: number\nsecret: string");
    expect(await names("@kit/http.js")).toEqual(["create", "Instance"]);
    expect(await source("Instance.get")).toEndWith("core.d.ts:4-5\n  /** Fetches. */\n  get(url: string): number;");
    expect(await names("node:os")).toEqual(["arch"]);
    expect(await source("unused.never")).toEndWith("export declare function never(a: 1): void;");
    expect((await complete({ action: "hover", symbol: "Array.prototype.includes" })).text).toContain("searchElement");
    const { locations } = await complete({ action: "references", symbol: "@kit/http.js.Instance.get" });
    expect(locations).toContainEqual(expect.objectContaining({ file: "src/a.ts", line: 6 }));
    expect((await call({ action: "source", symbol: "@kit/http.js.Instance.post" })).text).toContain("has no post");
    expect((await call({ action: "source", symbol: 'x";evil("' })).text).toStartWith("No declaration of");
    expect((await call({ action: "rename", symbol: "unused.never", new_name: "n" })).text).toContain("No declaration");
    expect((await complete({ action: "diagnostics", file: "src/a.ts" })).text).toStartWith("OK");
    expectUntouched();
  });
}

test("Python's libraries", async () => {
  const { names, members, source, expectUntouched } = await reading({
    "pyrightconfig.json": "{}",
    "app.py": "from logging import Handler\nimport pathlib\nhome = pathlib.Path()\nclass Sink(Handler): ...\n",
    "codes.py": "from enum import IntEnum\nclass Code(IntEnum): ...\n",
  });
  const sink = await members("Sink");
  expect(sink.supertypes).toEqual(["Handler", "Filterer"]);
  expect(sink.members).toContainEqual(expect.objectContaining({ name: "addFilter", from: "Filterer" }));
  expect(sink.members.filter(({ name }) => /^_[a-z]/.test(name))).toEqual([]);
  // The standard library's typings reach Enum through a variable.
  expect((await members("Code")).supertypes).toContain("Enum");
  expect(await names("home")).toContain("read_text");
  expect((await members("textwrap")).text).toContain("\ndedent(text: str) -> str\n");
  expect(await source("json.JSONDecoder.raw_decode")).toContain("def raw_decode(self");
  expectUntouched();
});

testWith("gopls")("Go's libraries", async () => {
  const { names, members, source, complete, expectUntouched } = await reading({
    "go.mod": "module example.com/shop\n\ngo 1.21\n",
    "a.go": 'package shop\n\nimport _ "os"\n\ntype Till struct{}\n\nfunc (Till) Close() error { return nil }\n',
  });
  expect(await source("strings.Cut")).toContain("func Cut(s, sep string) (before, after string, found bool) {");
  expect(await source("container/list.List.PushBack")).toContain("func (l *List) PushBack(");
  // Its methods lie in several files, and some are those of an embedded type.
  expect(await names("os.File")).toEqual(expect.arrayContaining(["Read", "Stat", "ReadDir"]));
  expect((await names("strings.Builder")).filter((name) => /^[a-z]/.test(name))).toEqual([]);
  const closers = await complete({ action: "implementation", symbol: "io.Closer" });
  expect(closers.locations[0].file).toBe("a.go");
  expect((await members("errors")).text).toContain("\nNew(text string) error\n");
  expectUntouched();
});

testWith("rust-analyzer")("Rust's libraries", async () => {
  const { names, members, source } = await reading({
    "Cargo.toml": '[package]\nname = "kit"\nversion = "0.1.0"\nedition = "2021"\n',
    // No crate holds the only file that imports from std.
    "attic/old.rs": "use std::fs;\n",
    "src/main.rs": "fn main() {}\n",
    "src/lib.rs":
      "pub struct Count;\nimpl Iterator for Count {\n    type Item = u8;\n    fn next(&mut self) -> Option<u8> { None }\n}\n",
  });
  expect(await source("std::time::Duration::as_secs")).toContain("fn as_secs(&self) -> u64 {");
  expect(await names("Count")).toEqual(expect.arrayContaining(["next", "map", "collect"]));
  const duration = await members("std::time::Duration");
  expect(duration.text).toContain("fn from_millis(millis: u64) -> Duration");
  expect(duration.members.map(({ name }) => name)).not.toContain("secs");
  expect(await names("str")).toContain("split_once");
  expect(await names("std::fs")).toContain("read_to_string");
});

testWith("jdtls")("Java's libraries, which have no files", async () => {
  const { names, source, complete, expectUntouched, read, write } = await reading({
    "src/Cart.java": "public class Cart { int count(java.util.List<String> items) { return items.size(); } }\n",
  });
  const [found] = (await complete({ action: "definition", file: "src/Cart.java", line: 1, symbol: "size" })).locations;
  expect(found.file).toEndWith("java.util/List.java");
  expect(readFileSync(found.file, "utf8").split("\n")[found.line - 1]).toContain("int size();");
  expect(await source("java.util.List.size")).toEndWith("int size();");
  expect(await names("java.util.List")).toEqual(expect.arrayContaining(["size", "stream", "forEach"]));
  const { locations } = await complete({ action: "references", symbol: "java.util.List.size" });
  expect(locations.map(({ file }) => file)).toEqual(["src/Cart.java"]);
  expectUntouched();

  // jdtls finds the class of a diamond that is not imported, and reads a saved file again in its own time.
  const before = read("src/Cart.java");
  await complete({ action: "insert", symbol: "Cart", query: "inside", text: "Object all = new ArrayList<>();" });
  expect(read("src/Cart.java")).toStartWith("import java.util.ArrayList;");
  write("src/Cart.java", before);
  expect((await complete({ action: "references", symbol: "Cart.count" })).locations).toMatchObject([{ line: 1 }]);
});

testWith("deno")("Deno's own declarations, which have no files", async () => {
  const { source, complete } = await reading({ "deno.json": "{}", "a.ts": "Deno.cwd();\n" });
  const atUse = await complete({ action: "source", file: "a.ts", line: 1, symbol: "cwd" });
  expect(atUse.text).toEndWith("export function cwd(): string;");
  expect(await source("Deno.cwd")).toBe(atUse.text);
});
