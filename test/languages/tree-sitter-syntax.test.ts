import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { Grammars } from "#analysis/syntax/grammars.ts";
import { goSyntax } from "#languages/go/syntax.ts";
import { Notebook } from "#languages/python/notebook.ts";
import { pythonSyntax } from "#languages/python/syntax.ts";
import { rustSyntax } from "#languages/rust/syntax.ts";
import { applyReplacements } from "#lsp-client/edits/text-edits.ts";
import { cellsOf, notebookOf } from "../support/notebook.ts";

const grammars = new Grammars();
await grammars.ready();
const python = pythonSyntax(grammars);
const SYNTAXES = { py: python, ipynb: python, go: goSyntax(grammars), rs: rustSyntax(grammars) };

/** All that is read from a text, with each extent as the text that it covers. */
function read(extension, text) {
  const [syntax, path] = [SYNTAXES[extension], `file.${extension}`];
  const [outline, links] = [syntax.outline(text, path), syntax.links(text, path)];
  const cut = (extent) => extent && text.slice(extent.start, extent.end).replaceAll("\r", "");
  const flatten = (declarations, prefix) =>
    declarations.flatMap((each) => {
      const path = [...prefix, ...(each.owner ?? []), each.name];
      const { kind, isExported, whole, doc, signature, body, at, bases } = each;
      const parts = { at: cut(at), whole: cut(whole), doc: cut(doc), signature: cut(signature), body: cut(body) };
      const written = bases?.map((base) => `${base.name}@${cut(base.at)}`);
      return [{ path: path.join("."), kind, isExported, bases: written, ...parts }, ...flatten(each.members, path)];
    });
  const all = flatten(outline.declarations, []);
  const aliased = (name, alias) => (alias ? `${name} as ${alias.name}` : name);
  return {
    all,
    names: all.map(({ kind, path }) => `${kind} ${path}`),
    byPath: Object.fromEntries(all.map((each) => [each.path, each])),
    regions: outline.regions.map((region) => `${region.kind} ${cut(region)}`),
    imports: links.imports.map(({ kind, within = [], specifier, alias, names }) =>
      [
        kind,
        ...within.map((name) => `in ${name}`),
        aliased(specifier, alias),
        ...names.map((each) => `+${aliased(each.name, each.alias)}`),
      ]
        .filter(Boolean)
        .join(" "),
    ),
    reexports: links.imports.filter(({ isReexport }) => isReexport).map(({ specifier }) => specifier),
    macros: outline.macros?.map(cut),
    namespace: outline.namespace,
    isClean: outline.isClean && links.isClean,
  };
}

const SAMPLES = {
  py: `#!/usr/bin/env python
import a.b as c, d
from ..up import (x,  # )
    y as z)
from . import *

# 😀 About the text.
TEXT = """
def inside(): pass
"""
first, (second, *rest) = both = 1, (2, 3)
try:
    größe: int = 1
except ImportError:
    import late
type Pair[T] = tuple[T, T]

# A shape.
@register
# why
@other(1)
class Shape(base.Root[int], Mixin, metaclass=Meta):
    __slots__ = ("sides", "unset")
    kind: str

    def __init__(me, other):
        me.sides = me._hidden = local = 1
        other.foreign = 2
        def helper(): me.late = 1

    @property
    def area(self) -> float:  # note
        return f"a{self.sides!r:>{width}} {'b'}"

    @area.setter
    def area(self, value): ...

    @staticmethod
    def make(thing): thing.foreign = 1

Figure = Shape
`,
  go: `// Package shop sells 😀.
package shop

import "fmt"
import (
	io "a/io" // )
	. \`b\`
)

// Limit is alone.
const Limit int = 1

const (
	// Small is grouped.
	Small, größe = iota, 'x' // trailing
	Large
	_
)

var run = func() { var local int; type inner int }

type (
	Box[T any] struct {
		*pkg.Base[T] \`tag\`
		x, Y int
		nested struct{ Other }
	}
	Reader interface {
		io.Closer
		Read(p struct{ no int }) error
	}
	Same = pkg.Base
)

func (b *Box[T]) Open() error { return nil }
`,
  rs: `//! 😀 The crate.
extern crate alloc as heap;
#[path = "other.rs"] mod moved;
#[cfg_attr(unix, path = "unix.rs")] mod system;
pub mod outer { mod r#type; use super::*; }
pub use a::{self, b::{c as d, *}, e};
include!("made.rs");

/// A point.
#[derive(Debug)]
pub struct Point<T> { #[serde(skip)] pub x: T, größe: u8 }
pub enum Shape { Dot = 1, Box { side: u8 } }
pub trait Draw: fmt::Debug + 'static { type Out; fn draw(&self); }
impl<T> paint::Draw<T> for &mut geo::Point<T> { fn draw(&self) { const LOCAL: u8 = 1; fn helper() {} } }
impl !Send for Shape {}
#[macro_export]
macro_rules! twice { () => { fn not_yet() {} mod later; } }
thread_local!(pub static COUNT: u8 = 0);
cfg_if::cfg_if! { if #[cfg(os = "a")] { mod on; wrap! { fn deep() {} } } else { fn off() {} } }
bitflags! { pub struct Flags: u8 { const READ = 1 << 0; } }
not_items!(1 + 2);
`,
};

describe("Python", () => {
  const { names, byPath, regions, imports, isClean } = read("py", SAMPLES.py);

  test("every declaration is found, and no local", () => {
    expect(isClean).toBe(true);
    expect(names).toEqual([
      "constant TEXT",
      ...["first", "second", "rest", "both", "größe"].map((name) => `variable ${name}`),
      "type alias Pair",
      "class Shape",
      "attribute Shape.__slots__",
      "slot Shape.unset",
      "attribute Shape.kind",
      "method Shape.__init__",
      "function Shape.__init__.helper",
      ...["sides", "_hidden", "late"].map((name) => `attribute Shape.${name}`),
      "property Shape.area",
      "property Shape.area",
      "method Shape.make",
      "variable Figure",
    ]);
  });

  test("a declaration's parts are exact", () => {
    expect(byPath.TEXT).toMatchObject({
      doc: "# 😀 About the text.",
      signature: "TEXT",
      whole: 'TEXT = """\ndef inside(): pass\n"""',
    });
    expect(byPath.Shape).toMatchObject({
      doc: "# A shape.",
      signature: "class Shape(base.Root[int], Mixin, metaclass=Meta)",
      bases: ["base.Root@Root", "Mixin@Mixin"],
    });
    expect(byPath.Shape.whole).toStartWith("@register\n# why\n@other(1)\nclass");
    expect(byPath["Shape.area"]).toMatchObject({ whole: "@area.setter\n    def area(self, value): ...", body: "..." });
    expect(byPath.Figure.bases).toEqual(["Shape@Shape"]);
    expect([byPath["Shape.sides"].isExported, byPath["Shape._hidden"].isExported]).toEqual([true, false]);
  });

  test("imports are found at any depth, and the fields of an f-string are code", () => {
    expect(imports).toEqual(["a.b as c", "d", "..up +x +y as z", ". +*", "late"]);
    expect(regions.slice(-6)).toEqual([
      "comment # note",
      ...['f"a', ":>", " ", "'b'", '"'].map((text) => `string ${text}`),
    ]);
  });
});

describe("Go", () => {
  const { names, byPath, imports, namespace, isClean } = read("go", SAMPLES.go);

  test("every declaration and import is found", () => {
    expect({ isClean, namespace, imports }).toEqual({
      isClean: true,
      namespace: ["shop"],
      imports: ["fmt", "a/io as io", "b as ."],
    });
    expect(names).toEqual([
      ...["Limit", "Small", "größe", "Large"].map((name) => `constant ${name}`),
      "variable run",
      "type run.inner",
      "struct Box",
      ...["Base", "x", "Y", "nested", "nested.Other"].map((name) => `field Box.${name}`),
      "interface Reader",
      "method Reader.Read",
      "type alias Same",
      "method Box.Open",
    ]);
  });

  test("a spec has its keyword only outside a group", () => {
    expect(byPath.Limit).toMatchObject({
      doc: "// Limit is alone.",
      whole: "const Limit int = 1",
      signature: "const Limit int",
    });
    expect(byPath.größe).toMatchObject({
      doc: "// Small is grouped.",
      whole: "Small, größe = iota, 'x'",
      isExported: false,
    });
    expect(byPath.Large).toMatchObject({ doc: undefined, whole: "Large", isExported: true });
    expect([byPath.Box.bases, byPath.Reader.bases, byPath.Same.bases]).toEqual([
      ["pkg.Base@Base"],
      ["io.Closer@Closer"],
      ["pkg.Base@Base"],
    ]);
    expect(byPath["Box.Open"]).toMatchObject({ signature: "func (b *Box[T]) Open() error", body: "{ return nil }" });
  });
});

describe("Rust", () => {
  const { all, names, byPath, imports, reexports, regions, macros, isClean } = read("rs", SAMPLES.rs);

  test("every item is found, in macro calls too", () => {
    expect(isClean).toBe(true);
    expect(names).toEqual([
      ...["moved", "system", "outer", "outer.type"].map((name) => `module ${name}`),
      ...["struct Point", "field Point.x", "field Point.größe"],
      ...["enum Shape", "variant Shape.Dot", "variant Shape.Box", "field Shape.Box.side"],
      ...["trait Draw", "associated type Draw.Out", "method Draw.draw"],
      ...["impl Point", "method Point.draw", "function Point.draw.helper", "impl Shape"],
      ...["macro twice", "static COUNT", "module on", "function deep", "function off"],
      ...["struct Flags", "constant Flags.READ"],
    ]);
    expect(macros).toContain("not_items!(1 + 2)");
    expect(regions).toContain('string "a"');
  });

  test("an item's parts are exact", () => {
    expect(all.find(({ kind }) => kind === "struct")).toMatchObject({
      doc: "/// A point.",
      whole: expect.stringMatching(/^#\[derive\(Debug\)\]\npub struct .*\}$/),
      signature: "pub struct Point<T>",
    });
    expect(byPath["Point.x"]).toMatchObject({ whole: "#[serde(skip)] pub x: T", isExported: true });
    expect([byPath.Point.bases, byPath.Draw.bases, byPath.Shape.bases]).toEqual([
      ["paint::Draw@Draw"],
      ["fmt::Debug@Debug"],
      undefined,
    ]);
    expect([byPath.COUNT.whole, byPath["Flags.READ"].whole]).toEqual([
      "pub static COUNT: u8 = 0",
      "const READ = 1 << 0;",
    ]);
    expect(["twice", "Point.draw", "Point.größe", "off"].map((path) => byPath[path].isExported)).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });

  test("modules, use trees and includes are imports", () => {
    expect(imports).toEqual([
      "extern crate alloc as heap",
      "path other.rs as moved",
      "path unix.rs as system",
      "mod system",
      "mod in outer type",
      "use in outer super +*",
      "use a",
      "use a +e",
      "use a::b +c as d +*",
      "include made.rs",
      "mod later",
      "mod on",
    ]);
    expect(reexports).toEqual(["a", "a", "a::b"]);
  });
});

test.each(Object.keys(SAMPLES))("CRLF and tabs change nothing that is read from .%s", (extension) => {
  expect(read(extension, SAMPLES[extension].replaceAll("\n", "\r\n"))).toEqual(read(extension, SAMPLES[extension]));
  expect(read(extension, SAMPLES[extension].replaceAll("    ", "\t")).names).toEqual(
    read(extension, SAMPLES[extension]).names,
  );
});

test.each([
  ["py", "def f():\n    x = (a +\n# why\n  b)\ndef last(): pass\n"],
  ["py", "class A[T: int = str, *Ts = *tuple[int]]: pass\nlast = *(1, 2), 3\n"],
  ["py", "lazy import a\rlast = 1\r"],
  ["go", "package p\nfunc (s S) M[T any](a T) { _ = new(f(1)) }\ntype last struct{}"],
  ["rs", 'unsafe extern "C" { pub safe fn a(); safe static last: u8; }'],
  ["rs", "fn a() where (): B { let S { #[cfg(x)] y } = try!(str![1]); }\nmacro_rules! last { ($) => { ~ } }"],
])("valid code that the grammar rejects is clean: .%s %j", (extension, text) => {
  const { isClean, all, regions } = read(extension, text);
  expect({ isClean, last: all.at(-1).at }).toEqual({ isClean: true, last: "last" });
  expect(regions.includes("comment # why")).toBe(text.includes("# why"));
});

test.each([
  ["py", "import a\ndef f(:\n"],
  ["go", "package p\nimport (\nfunc f( {\n"],
  ["rs", "mod a;\nfn f( {\n"],
  ["ipynb", notebookOf("import a", "def f(:")],
  ["ipynb", '{"cells": ['],
  ["ipynb", "[".repeat(100_000)],
])("broken code is not clean: .%s %#", (extension, text) => {
  const syntax = SYNTAXES[extension];
  expect([syntax.links(text, `a.${extension}`).isClean, syntax.outline(text, `a.${extension}`).isClean]).toEqual([
    false,
    false,
  ]);
});

test("whatever is cut out of a file, names are where they are said to be and regions are apart", () => {
  const samples = Object.entries({ ...SAMPLES, ipynb: notebookOf(SAMPLES.py, "x = 1") });
  const cuts = fc.property(
    fc.constantFrom(...samples),
    fc.nat(1200),
    fc.nat(30),
    ([extension, sample], from, length) => {
      const text = sample.slice(0, from) + sample.slice(from + length);
      for (const { path, at, whole } of read(extension, text).all) {
        expect(path).toEndWith(at);
        expect(whole).toContain(at);
      }
      const edges = SYNTAXES[extension]
        .outline(text, `a.${extension}`)
        .regions.flatMap(({ start, end }) => [start, end]);
      expect(edges).toEqual(edges.toSorted((a, b) => a - b));
    },
  );
  fc.assert(cuts, { seed: 12, numRuns: 200 });
});

test("nesting by the thousands does not overflow the stack", () => {
  const nest = (open, inner, close) => open.repeat(5000) + inner + close.repeat(5000);
  expect(read("py", `${nest("(", "deep", ",)")} = ${nest("[", "", "]")}`).names).toEqual(["variable deep"]);
  expect(read("go", `package p\nvar deep = ${nest("(", "1", ")")}\n`).names).toEqual(["variable deep"]);
  expect(read("rs", `use ${nest("a::{", "deep", "}")};`).imports[0]).toEndWith("a::a +deep");
});

describe("notebooks", () => {
  test("code cells are read, with offsets into the JSON", () => {
    const json = notebookOf(
      { markdown: "import prose" },
      '%matplotlib inline\n!pip install a \\\n  b\nfiles = !ls\nif files:\n    %cd ..\nlen?\n%time import timed\nimport größe  # "😀"',
      "%%bash\nimport shell",
      "%%time\ndef total(n):\n    return (n\n      % 2)",
      "rest = (total(1)\n    %divisor)",
    ).replace("ö", "\\u00f6");
    const { names, imports, byPath, regions, isClean } = read("ipynb", json);
    expect({ isClean, imports }).toEqual({ isClean: true, imports: ["timed", "größe"] });
    expect(names).toEqual(["variable files", "function total", "variable rest"]);
    expect(byPath.total).toMatchObject({ at: "total", signature: "def total(n)" });
    expect(regions).toContain('comment # \\"😀\\"');
    expect(regions.filter((region) => /import (prose|shell)/.test(region))).toHaveLength(2);
  });

  test("another kernel's notebook has no Python in it", () => {
    const json = notebookOf("x <- function(a) { a }").replace('"python"', '"R"');
    expect(read("ipynb", json)).toMatchObject({ isClean: true, names: [] });
  });

  test("any change to a cell's code is the same change to the JSON", () => {
    const code = fc
      .array(fc.constantFrom("a", "\n", '"', "\\", "\t", "é", "\u0001"), { minLength: 1 })
      .map((units) => units.join(""));
    const change = fc.property(code, code, fc.nat(), fc.nat(), (cell, text, a, b) => {
      const [start, end] = [a, b].map((offset) => offset % (cell.length + 1)).sort((x, y) => x - y);
      const json = notebookOf(cell, "after").replaceAll("é", "\\u00e9");
      const replacement = new Notebook(json, grammars.get("python")).replacementInFile({ start, end, text });
      expect(cellsOf(applyReplacements(json, [replacement]))).toEqual([
        cell.slice(0, start) + text + cell.slice(end),
        "after",
      ]);
    });
    fc.assert(change, { seed: 12, numRuns: 200 });
  });
});
