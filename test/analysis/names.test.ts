import { describe, expect, test } from "bun:test";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { mayHold, trigramFilter, trigramsOf } from "#analysis/index/trigrams.ts";
import { parseSegments, spell } from "#analysis/queries/names/selector.ts";
import { createLspTool } from "#coding-agent/index.ts";
import { project, testWith } from "../support/project.ts";
import { filesOf, SHOPS, TSCONFIG } from "../support/shop.ts";

const CARGO = '[package]\nname = "kit"\nversion = "0.1.0"\nedition = "2021"\n';

/** Each selector's source must be the lines that are marked with its word, and no server may start for that. */
async function expectSources(files, selectors) {
  const { call } = await project(files);
  for (const [symbol, mark] of Object.entries(selectors)) {
    const { source = [], certainty, text } = await call({ action: "source", symbol });
    const marks = source.flatMap((part) => part.text.match(/(?<=<)[A-Z]+\d*(?=!>)/g) ?? []);
    expect([symbol, certainty, marks.join()], text).toEqual([symbol, "complete", mark]);
  }
  expect((await call({ action: "status" })).servers.filter(({ pid }) => pid)).toEqual([]);
}

describe("a name finds its declaration without a server", () => {
  test("TypeScript and JavaScript", () =>
    expectSources(
      {
        "tsconfig.json": TSCONFIG,
        "src/kit/base.ts": `export class Base {
  mount() {} // <MOUNT!>
  [Symbol.iterator]() {} // <ITERATOR!>
  #secret = 1; // <SECRET!>
}
export type Props = {
  "content-type": string; // <TYPE!>
  "a.b": 1; // <DOTTED!>
};
function tally() {} // <TALLY!>
export { tally as count };
export namespace Deep.Inner {
  export const leaf = 1; // <LEAF!>
}
`,
        "src/kit/site.ts": 'import { Base as Root } from "./base";\nexport default class Site extends Root {}\n',
        "src/kit/index.ts":
          'export * from "./base";\nexport * from "./loop";\nexport * as parts from "./base";\nexport { default as Web } from "./site";\n',
        "src/kit/loop.ts": 'export * from "./index";\n',
        "lib/words.js":
          "exports.greet = function () {}; // <GREET!>\nfunction wave() {} // <WAVE!>\nexports.wave = wave;\n",
        "lib/door.js": 'const { greet, wave } = require("./words");\ngreet(wave);\n',
        "src/App.vue": '<script setup lang="ts">\nfunction toggle() {} // <TOGGLE!>\n</script>\n',
      },
      {
        "Site.mount": "MOUNT",
        "kit.Web.mount": "MOUNT",
        "Web.mount()": "MOUNT",
        "kit.Base.mount": "MOUNT",
        "kit.parts.Base.mount": "MOUNT",
        "src/kit/base.ts::Base.mount": "MOUNT",
        "Base.[Symbol.iterator]": "ITERATOR",
        "Base.#secret": "SECRET",
        'Props["content-type"]': "TYPE",
        "Props.content-type": "TYPE",
        "Props.'a.b'": "DOTTED",
        "a.b": "DOTTED",
        count: "TALLY",
        "kit.count": "TALLY",
        "Deep.Inner.leaf": "LEAF",
        greet: "GREET",
        wave: "WAVE",
        toggle: "TOGGLE",
      },
    ));

  test("Python, in the order of its method resolution", () =>
    expectSources(
      {
        "pyproject.toml": "",
        "web/__init__.py": "from .site import Site as Site, Site as Portal\nfrom .parts import *\n",
        "web/parts.py": `class Root:
    __slots__ = (
        "size",  # <SIZE!>
    )
    def run(self): ...  # <ROOT!>
class Left(Root): ...
class Right(Root):
    def run(self): ...  # <RIGHT!>
`,
        "web/site.py": `from . import parts
import web.parts as p
class Site(parts.Left, p.Right):
    def serve(self): ...  # <SERVE!>
def größe(): ...  # <SIZE2!>
`,
        "web/site.pyi": "def größe() -> None: ...  # <STUB!>\n",
      },
      {
        "Site.run": "RIGHT",
        "Left.run": "ROOT",
        "web.Portal.serve": "SERVE",
        "web.Right.size": "SIZE",
        größe: "SIZE2,STUB",
      },
    ));

  test("Go, where the shallowest embedded field wins", () =>
    expectSources(
      {
        "go.mod": "module example.test/kit\n",
        "a.go":
          "package kit\n\ntype Deep struct{}\ntype Middle struct{ Deep }\ntype Near struct{}\ntype Outer struct {\n\tMiddle\n\t*Near\n}\n",
        "b.go": "package kit\n\nfunc (Deep) Run() {} // <DEEP!>\n\n\nfunc (n *Near) Run() {} // <NEAR!>\n",
      },
      { "Outer.Run": "NEAR", "Middle.Run": "DEEP", "kit.Deep.Run": "DEEP" },
    ));

  test("Rust", () =>
    expectSources(
      {
        "Cargo.toml": CARGO,
        "src/lib.rs": "mod pair;\nmod show;\npub use pair::Pair;\n",
        "src/pair.rs": `pub struct Pair {
    pub len: u8, // <FIELD!>
}
impl Pair {
    pub fn len(&self) {} // <METHOD!>
}
`,
        "src/show.rs": `use crate::pair::Pair;
trait Loud {
    fn show(&self);
    fn shout(&self) {} // <SHOUT!>
}
trait Quiet { fn show(&self); }
impl Loud for Pair {
    fn show(&self) {} // <LOUD!>
}
impl Quiet for Pair {
    fn show(&self) {} // <QUIET!>
}
`,
      },
      {
        "Pair::len()": "METHOD",
        "Pair(struct).len": "FIELD",
        "Pair(Loud)::show": "LOUD",
        "kit::Pair::len()": "METHOD",
        "Pair::shout": "SHOUT",
      },
    ));

  test("Ruby, where a mixin comes before the superclass, and C++, C# and PHP", () =>
    expectSources(
      {
        "a.rb":
          "class Base\n  def valid?; end # <BASE!>\nend\nmodule Checked\n  def valid?; end # <MIXIN!>\nend\nclass Form < Base\n  include Checked\nend\n",
        "shape.hpp":
          "namespace geo {\nstruct Shape {\n  int area(); // <DECLARED!>\n  ~Shape() {} // <END!>\n  int operator()(int n) { return n; } // <CALL!>\n};\nstruct Box : Shape {};\n}\n",
        "shape.cpp": '#include "shape.hpp"\nint geo::Shape::area() { return 1; } // <DEFINED!>\n',
        "Shop.php":
          "<?php\ninterface Opens { function open(); } // <CONTRACT!>\ntrait Logs { function log() {} } // <TRAIT!>\nclass Store {\n  function open() {} // <PARENT!>\n  function log() {}\n}\nclass Kiosk extends Store implements Opens { use Logs; }\n",
        "b.rb": "class Shelf\n  def self.build(size); end # <OWN!>\nend\n",
        "Till.cs": "namespace Shop.Front;\nclass Till {\n  public int Sum { get; } // <SUM!>\n}\n",
        "Cart.php":
          "<?php\nnamespace App\\Model;\nclass Cart {\n  public $items; // <ITEMS!>\n  function add() {} // <ADD!>\n}\n",
      },
      {
        "Form.valid?": "MIXIN",
        "Shelf.build": "OWN",
        "geo::Shape::area": "DEFINED,DECLARED",
        "Box::area": "DEFINED,DECLARED",
        "Shape::~Shape": "END",
        "Shape::operator()": "CALL",
        "Shop.Front.Till.Sum": "SUM",
        "App\\Model\\Cart::add": "ADD",
        "Kiosk::open": "PARENT",
        "Kiosk::log": "TRAIT",
        "Cart.items": "ITEMS",
      },
    ));

  test("Java and C", () =>
    expectSources(
      {
        "src/shop/Crate.java": `package shop;
public class Crate extends Box { // <CRATE!>
    Crate() {} // <NEW!>
    int weigh() { return 1; } // <ONE!>
    int weigh(int n) { return n; } // <TWO!>
}
`,
        "src/shop/Box.java": "package shop;\nclass Box {\n    void open() {} // <OPEN!>\n}\n",
        "include/sum.h": "int add(int a); // <PROTOTYPE!>\n",
        "c/sum.c": "int add(int a) { return a; } // <BODY!>\n",
      },
      {
        Crate: "CRATE,NEW,ONE,TWO",
        "Crate.Crate": "NEW",
        "shop.Crate.Crate": "NEW",
        "shop.Crate.weigh": "ONE,TWO",
        "Crate.weigh(int n)": "TWO",
        "Crate.open": "OPEN",
        add: "BODY,PROTOTYPE",
      },
    ));
});

test("a name can be written as its language's documentation writes it", () =>
  expectSources(
    {
      "view.js": `function View() {}
View.prototype.lookup = function () {}; // <LOOKUP!>
/**
 * @typedef {object} Options
 * @property {{ a: 1 }} [engine] <ENGINE!>
 * @property {string} engine.name
 */
`,
      "go.mod": "module example.test/kit\n",
      "set.go": "package kit\ntype Set[T any] struct{}\nfunc (s *Set[T]) Add() {} // <ADD!>\n",
      "Cargo.toml": CARGO,
      "src/lib.rs": "mod pair;\nfn twice() {} // <FN!>\n\n\nmacro_rules! twice { () => {} } // <MACRO!>\n",
      "src/pair.rs": `pub struct Pair<T>(T); // <PAIR!>
impl<T> fmt::Debug for Pair<T> {
    fn fmt() {} // <DEBUG!>
}
impl<T> Display for Pair<T> { fn fmt() {} }
`,
      "Shop.java": "class Shop<T> {\n  void buy(int n) {} // <BUY!>\n\n\n  void buy() {}\n}\n",
      "user.rb":
        "class User\n  def valid?; end # <VALID!>\n  def self.find; end # <FIND!>\n  def find; end # <OWN!>\nend\n",
      "post.php": "<?php\nclass Post {\n  public $title; // <PROPERTY!>\n  function title() {} // <METHOD!>\n}\n",
      "lamp.hpp": `namespace kit { inline namespace v2 {
struct Lamp {
  enum State {
    Lit, // <LIT!>
  };
};
}}
`,
    },
    {
      "View.prototype.lookup": "LOOKUP",
      "View#lookup": "LOOKUP",
      "Options.engine": "ENGINE",
      "(*Set).Add": "ADD",
      "kit.(*Set[T]).Add": "ADD",
      "crate::pair::Pair": "PAIR",
      "<Pair<T> as fmt::Debug>::fmt": "DEBUG",
      "twice!": "MACRO",
      "twice(fn)": "FN",
      "Shop<T>#buy(int)": "BUY",
      "User#valid?": "VALID",
      "User.find(self)": "FIND",
      "Post::$title": "PROPERTY",
      "Post->title()": "METHOD",
      "kit::Lamp::Lit": "LIT",
    },
  ));

test("a script's package leads to its names, and a wrapped function has one", () =>
  expectSources(
    {
      "packages/core/package.json": '{ "name": "@kit/forms" }',
      "packages/core/src/index.ts": 'export * from "./internal/field";\n',
      "packages/core/src/internal/field.ts": "export class Field {\n  reset() {} // <RESET!>\n}\n",
      "packages/core/src/rules/index.ts": "export function check() {} // <CHECK!>\n",
      "packages/view/package.json": '{ "name": "screens" }',
      "packages/view/lib/index.js": "export function check() {} // <OTHER!>\n",
      "packages/view/lib/row.js": "export const Row = memo(function Row() {}); // <ROW!>\n",
      "point.py": 'class Point(Base):\n    __slots__ = Base.__slots__ + ("depth",)  # <DEPTH!>\n',
    },
    {
      "@kit/forms.Field.reset": "RESET",
      "forms.Field.reset": "RESET",
      "@kit/forms/rules.check": "CHECK",
      "screens.check": "OTHER",
      Row: "ROW",
      "Point.depth": "DEPTH",
    },
  ));

test("the props and the data of a Vue component are found by name", () =>
  expectSources(
    {
      "Card.vue": `<script lang="ts">
export default defineComponent({
  props: {
    heading: String, // <HEADING!>
  },
  data: () => ({
    clicks: 0, // <CLICKS!>
  }),
});
</script>`,
      "Plain.vue": `<script>
export default {
  props: [
    "tone", // <TONE!>
  ],
  data() {
    return {
      isOpen: false, // <OPEN!>
    };
  },
};
</script>`,
      "Badge.vue": `<script setup lang="ts">
const props = withDefaults(defineProps<{
  label: string; // <LABEL!>
}>(), {});
</script>`,
      "Bare.vue": "<script setup>\ndefineProps({\n  size: Number, // <SIZE!>\n});\n</script>",
      "Split.vue": '<script setup lang="ts">\nconst { gap } = defineProps<{ gap: 1 }>(); // <GAP!>\n</script>',
    },
    {
      "Card.heading": "HEADING",
      "Card.clicks": "CLICKS",
      tone: "TONE",
      "Plain.isOpen": "OPEN",
      "props.label": "LABEL",
      size: "SIZE",
      gap: "GAP",
    },
  ));

test("a file outside any package does not win over a package's symbol", async () => {
  const { call } = await project({
    "scratch.py": "def total(): ...\n",
    "shop/pyproject.toml": "",
    "shop/cart.py": "def total(): ...\n",
  });
  expect((await call({ action: "source", symbol: "total" })).text).toContain("total names 2 symbols");
});

test("each selector that an ambiguous name lists finds the declaration beside it", async () => {
  const { call } = await project({
    "Cargo.toml": CARGO,
    "src/lib.rs":
      "pub struct V {\n    from: u8,\n}\nimpl From<u8> for V {\n    fn from(n: u8) -> V { todo!() }\n}\nimpl<'a> From<&'a str> for V {\n    fn from(s: &'a str) -> V { todo!() }\n}\n",
    "a/x.ts": "export function from() {}\n\n\nexport class x {\n  from() {}\n}\n",
    "b/x.ts": "export function from() {}\n",
    "x.js": "export function from() {}\n",
    "x.test.js": "test(() => {\n  function from() {}\n});\ntest(() => {\n  function from() {}\n});\n",
  });
  const { text } = await call({ action: "source", symbol: "from" });
  const listed = [...text.matchAll(/^ {2}file: "(.*?)", line: (\d+), .*? {2}\((.*)\)$/gm)];
  expect(listed).toHaveLength(9);
  for (const [, file, line, symbol] of listed)
    expect((await call({ action: "source", symbol })).source, symbol).toMatchObject([{ file, line: Number(line) }]);
});

test("the package around the caller's folder wins, and the answer says so", async () => {
  const { call, path, onClose } = await project({
    "a/package.json": "{}",
    "a/src/x.ts": "export function tally() {}\n",
    "b/package.json": "{}",
    "b/y.ts": "export function tally() {}\n",
  });
  expect((await call({ action: "source", symbol: "tally" })).text).toContain("names 2 symbols");
  const inside = createLspTool({ cwd: path("a/src") });
  onClose(() => inside.close());
  const { details } = await inside.execute({ action: "source", symbol: "tally" });
  expect(details).toMatchObject({ source: [{ file: "x.ts" }], notes: [expect.stringContaining("../../b/y.ts")] });
  expect((await inside.execute({ action: "source", symbol: "y.tally" })).details.source).toMatchObject([
    { file: "../../b/y.ts" },
  ]);
});

test("names follow the disk, and a misspelt one gets a suggestion", async () => {
  const { call, write, remove } = await project({ "a.py": "def alpha(): ...\n", "b.py": "\ufeffq = 1\r\n" });
  const where = async (symbol) => (await call({ action: "source", symbol })).source?.[0].file;
  const matches = async () =>
    (await call({ action: "symbols", file: "*", query: "LPH" })).symbols.map(({ file }) => file);
  expect([await where("alpha"), await where("q"), await matches()]).toEqual(["a.py", "b.py", ["a.py"]]);
  write("a.py", "");
  write("b.py", "def alpha(): ...\n");
  expect([await where("alpha"), await matches()]).toEqual(["b.py", ["b.py"]]);
  remove("b.py");
  write("new/c.py", "def alpha(): ...\n");
  expect([await where("alpha"), await matches()]).toEqual(["new/c.py", ["new/c.py"]]);
  expect((await call({ action: "source", symbol: "alpah" })).text).toContain("Did you mean alpha?");
});

test("outlines have the language's own kinds and need no server", async () => {
  const { call } = await project({
    "lsp.json": '{ "enabled": false }',
    "a.ts": 'import { x } from "./b";\nexport type Id = string;\n',
    "a.rs": "pub trait Show {}\nimpl Show for u8 {}\n",
    "broken.py": "def whole(): ...\ndef half(:\n",
  });
  expect((await call({ action: "symbols", file: "a.ts" })).text).toBe("Symbols in a.ts\ntype Id 2");
  expect((await call({ action: "symbols", file: "a.rs" })).text).toBe(
    "Symbols in a.rs\ntrait Show 1\nimpl Show for u8 2",
  );
  expect((await call({ action: "symbols", file: "broken.py" })).text).toMatch(
    /^Partial: broken.py has syntax errors.*function whole/s,
  );
});

describe("a server tells what no parser can", () => {
  test("a file with a syntax error, and a local", async () => {
    const { call } = await project({
      "tsconfig.json": TSCONFIG,
      "src/a.ts": 'import { tally } from "./b";\nexport function whole() {\n  return tally();\n}\nconst half = ;\n',
      "src/b.ts": "export function tally() {\n  const sums = [\n    1,\n  ];\n  return sums;\n}\n",
    });
    expect((await call({ action: "source", symbol: "whole" })).source).toMatchObject([{ line: 2, endLine: 4 }]);
    expect((await call({ action: "source", symbol: "tally" })).source).toMatchObject([{ file: "src/b.ts" }]);
    for (const place of [{ symbol: "tally.sums" }, { file: "src/b.ts", line: 5, symbol: "sums" }])
      expect((await call({ action: "source", ...place })).source).toMatchObject([{ line: 2, endLine: 4 }]);
  });

  test("what an ignored folder declares, and a member of a type argument", async () => {
    const { call } = await project({
      ".gitignore": "gen\n",
      "tsconfig.json": TSCONFIG,
      "src/gen/api.ts": "export function fetchAll() {}\nexport declare const Data: new <A>() => A;\n",
      "src/a.ts":
        'import { Data, fetchAll } from "./gen/api";\nfetchAll();\nclass Edge extends Data<{ weight: 1 }> {}\n',
    });
    expect((await call({ action: "source", symbol: "fetchAll" })).source).toMatchObject([{ file: "src/gen/api.ts" }]);
    expect((await call({ action: "source", symbol: "Edge.weight" })).source).toMatchObject([{ line: 3 }]);
  });

  test("a member that a library's class gives, and a parameter", async () => {
    const { call } = await project({
      "a.py":
        "from collections import UserDict\nclass Late:\n    def copy(self): ...\nclass Bag(UserDict, Late):\n    def add(self, item):\n        return item\n",
    });
    expect((await call({ action: "definition", symbol: "Bag.copy" })).locations[0].file).toContain("collections");
    expect((await call({ action: "references", symbol: "Bag.add.item" })).locations).toHaveLength(2);
  });

  SHOPS.Rust.test("what a macro makes", async () => {
    const { call } = await project({
      "Cargo.toml": CARGO,
      "src/lib.rs": `macro_rules! make {
    ($name:ident, $field:ident) => { pub struct $name { pub $field: u8 } };
}
make!(Meter, length);
pub fn read(meter: Meter) -> u8 { meter.length }
`,
    });
    for (const symbol of ["Meter", "Meter.length"])
      expect(
        (await call({ action: "references", symbol })).locations.map(({ line }) => line),
        symbol,
      ).toEqual([4, 5]);
    expect((await call({ action: "symbols", file: "*", query: "mete" })).symbols).toMatchObject([
      { name: "Meter", line: 4 },
    ]);
  });

  testWith("lua-language-server")("a language without a parser", async () => {
    const { call, write } = await project({
      "a.lua": "local M = {}\nfunction M.tally(n)\n  return n\nend\nreturn M\n",
    });
    expect((await call({ action: "source", symbol: "M.tally" })).source).toMatchObject([{ line: 2, endLine: 4 }]);
    expect(filesOf((await call({ action: "symbols", file: "*", query: "tall" })).symbols)).toEqual(["a.lua"]);
    write("a.lua", "local M = {}\n--- Counts.\n---@param n number\nfunction M.tally(n)\n  return n\nend\nreturn M\n");
    expect((await call({ action: "source", symbol: "M.tally" })).source).toMatchObject([{ line: 2, endLine: 6 }]);
  });
});

test("a rename by name takes a module and the declaration file beside it", async () => {
  const { call, read } = await project({
    "tsconfig.json": '{ "compilerOptions": { "allowJs": true, "noEmit": true }, "include": ["*"] }',
    "sums.js": "export function tally() {}\n",
    "sums.d.ts": "export declare function tally(): void;\n",
    "use.ts": 'import { tally } from "./sums";\ntally();\n',
  });
  const { applied, text } = await call({ action: "rename", symbol: "tally", new_name: "count" });
  expect(applied, text).toBe(true);
  for (const file of ["sums.js", "sums.d.ts", "use.ts"]) expect(read(file)).not.toContain("tally");
});

test("a rename through an alias is refused, since it would rename another name", async () => {
  const { call } = await project({ "a.ts": "function tally() {}\nexport { tally as count };\n" });
  const { applied, text } = await call({ action: "rename", symbol: "count", new_name: "sum" });
  expect([applied, text]).toEqual([false, expect.stringContaining("count is another name for tally")]);
});

test("no answer quotes a secret file", async () => {
  const { call, path } = await project({
    "tsconfig.json": '{ "files": [".env.ts", "a.ts"] }',
    ".env.ts": 'export const KEY = "hunter2";\n',
    "a.ts": 'import { KEY } from "./.env";\nexport const size = KEY.length;\n',
  });
  const places = [
    { symbol: "KEY" },
    { file: "a.ts", line: 2, symbol: "KEY" },
    { file: ".env.ts", line: 1 },
    { file: ".env.ts", line: 1, symbol: "nope" },
  ];
  for (const action of ["definition", "references", "source", "hover", "callers"]) {
    for (const place of places) expect(JSON.stringify(await call({ action, ...place }))).not.toContain("hunter2");
  }
  const raw = await call({ action: "request", query: "textDocument/hover", file: ".env.ts", line: 1, symbol: "KEY" });
  expect(raw.text).toContain("holds secrets");
  const payload = JSON.stringify({
    textDocument: { uri: pathToFileURL(path(".env.ts")).href },
    position: { line: 0, character: 14 },
  });
  const byUri = await call({ action: "request", query: "textDocument/hover", file: "a.ts", payload });
  expect(byUri.text).toContain("holds secrets");
  expect(filesOf((await call({ action: "references", symbol: "KEY" })).locations)).toEqual([".env.ts", "a.ts"]);
});

test("a file's filter never rules out a text that it holds", () => {
  const text = fc.string({ unit: fc.constantFrom(..."abAB_1$é😀 .\n"), maxLength: 30 });
  const property = fc.property(text, text, text, (before, part, after) =>
    mayHold(trigramFilter(Buffer.from(before + part + after)), trigramsOf(part.toUpperCase())),
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("any name can be spelt as a selector", () => {
  const name = fc.string({ unit: fc.constantFrom(..."ab.:/\\()[]\"'` #"), minLength: 1, maxLength: 8 });
  const property = fc.property(fc.array(name, { minLength: 1, maxLength: 3 }), (names) => {
    expect(parseSegments(names.map(spell).join(".")).map((segment) => segment.name)).toEqual(names);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
