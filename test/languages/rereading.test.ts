import { expect, test } from "bun:test";
import fc from "fast-check";
import { Grammars } from "#analysis/syntax/grammars.ts";
import { readGo } from "#languages/go/imports/read.ts";
import { goSyntax } from "#languages/go/syntax.ts";
import { readModule } from "#languages/python/imports/read.ts";
import { editedPythonSurface, pythonSurface } from "#languages/python/surface.ts";
import { pythonSyntax } from "#languages/python/syntax.ts";
import { readRust } from "#languages/rust/imports/read.ts";
import { rustSyntax } from "#languages/rust/syntax.ts";

const grammars = new Grammars();
await grammars.ready();

const GO = {
  syntax: goSyntax(grammars),
  readScope: readGo,
  pieces: ["// c\n", "/*", "*/", "`", "\nfunc g(fmt int) { fmt.A() }\n", "\nvar V = os.Args\n"],
  text: `// Package shop sells 😀.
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
)

type Cart struct { io.Reader; items []int } // its end

// Total adds up.
func (c *Cart) Total(os int) string { return fmt.Sprint(os, Limit) }
var a = 1; var b = io.EOF
`,
};

// A macro among a Rust file's items has all of it read again.
const RUST = {
  syntax: rustSyntax(grammars),
  readScope: readRust,
  pieces: [
    ...["// c\n", "/*", "*/", '"', "\n#[derive(D)]\n", "\nmod m { use super::E; }\n"],
    "\nfn g(io: u8) { use a::B; io::f(B, C) }\n",
    "\nconst K: u8 = { let g = 1; g };\nfn z() {}\nfn y() { g() }\n",
  ],
  text: `//! The crate.
use std::{fmt, io};

/// A point.
#[derive(Debug)] // of two
#[repr(C)]
pub struct P { x: u8 } // its end

#[macro_export]
macro_rules! m { () => {} }
impl fmt::Display for P {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, "{N}") }
}
const N: u8 = 1; static S: &str = "s";

#[cfg(test)]
mod tests { use super::P; fn t(io: P) { io::f(io) } }
`,
};

const PYTHON = {
  syntax: pythonSyntax(grammars),
  readScope: readModule,
  pieces: [
    ...["#", " ", "  # noqa", "  # type: Late", "\n# c", "\n    # c", "\n        # c", "\n        # mypy: x"],
    ...["\nfrom __future__ import annotations", "\nimport late", "\n    import late", "\n        import late"],
    ...["\nsize = 1", "\n    size = 1", "\n        size = 1", "\n    size: int", "\n    T = os", "\n      stray"],
    ...["\n    global size", "\n        global size", "\n        yield", "\n        print(T, late)", '\n    "doc"'],
    ...["\n        self.size = 1", "\n        self.size: str", "\n        for self.fresh in a: pass"],
    ...["\n    def sides(self, a=size) -> T: return a", "\ndef late(): pass", "\nclass Split:", "\n    @size"],
  ],
  text: `"""Shapes 😀."""
import os
from typing import TYPE_CHECKING, Late
if TYPE_CHECKING:
    from a import Base
LIMIT = 1; import sys

@register
class Shape[T](Base):
    __slots__ = ("sides", "unset")
    kind: "Late"

    def __init__(self, other: T) -> None:
        self.sides = self.fresh = LIMIT
        # Inside.
    # The area.
    @property
    def area(self, by=size) -> float:  # note
        """Doc."""
        print(os.sep)
        return f"{self.sides!r}"

    @area.setter
    def area(self, value: kind) -> None:
        self.size = value
        self.fresh = 2

    class Inner:
        size = LIMIT
    last = size

def total(a: Shape) -> int:
    print(size)
    return sys.maxsize
    # Ends it.
def bare(a):
    global made
    made = a
class Plain:
    a = 1
    def b(self) -> int:
        print(a)
        return 1
`,
};

/** Up to three edits in a row, most of them at the ends of lines, where they leave the text valid. */
function editsOf({ text, pieces }) {
  const piece = fc.constantFrom("", "", "\n", "x", ...pieces);
  const edit = fc.record({ at: fc.nat(text.length), lines: fc.constantFrom(-5, -1, 0, 0, 0, 1, 2), piece });
  const apply = (before, { at, lines, piece }) => {
    const lineEnd = (from) => `${before}\n`.indexOf("\n", Math.min(from, before.length));
    const start = lines < 0 ? at : lineEnd(at);
    let end = start - Math.min(lines, 0);
    for (let line = 0; line < lines; line++) end = lineEnd(end + 1);
    return before.slice(0, start) + piece + before.slice(end);
  };
  return fc
    .tuple(fc.array(edit, { minLength: 1, maxLength: 3 }), fc.constantFrom("\n", "\n", "\r\n"))
    .map(([edits, lineBreak]) => {
      const texts = [text];
      for (const each of edits) texts.push(apply(texts.at(-1), each));
      return texts.map((each) => each.replaceAll("\n", lineBreak));
    });
}

test.each([
  ["go", GO],
  ["rs", RUST],
  ["py", PYTHON],
])("a .%s file that is read again after an edit gives what a first reading gives", (type, language) => {
  const { syntax, readScope } = language;
  const readAs = (path, text) =>
    [syntax.outline, syntax.links, syntax.faults, readScope].map((read) => read(text, path, grammars));
  let [fresh, clean] = [0, 0];
  const property = fc.property(editsOf(language), (texts) => {
    const again = texts.map((text) => readAs(`edited.${type}`, text));
    expect(again).toEqual(texts.map((text) => readAs(`${fresh++}.${type}`, text)));
    clean += again.slice(1).filter(([outline]) => outline.isClean).length;
  });
  fc.assert(property, { seed: 15, numRuns: 400 });
  expect(clean).toBeGreaterThan(200);
});

test.each([
  ["a comment below an import, with lone carriage returns", "import os\rimport sys\rdef f():\r    pass@\r", "  # noqa"],
  ["a `nonlocal` in a class's own code", "import os\nclass A:\n    nonlocal c\n    b = 2@\n    d = 3\n", "; c = 1; c"],
])("a Python file is read again as at first after %s", (_, text, piece) => {
  const after = text.replace("@", piece);
  readModule(text.replace("@", ""), "edited.py", grammars);
  expect(readModule(after, "edited.py", grammars)).toEqual(readModule(after, `${piece.length}.py`, grammars));
});

test("where the edited parts of two Python surfaces read the same, so do the whole surfaces and the imports", () => {
  const formsOf = (parts, text) =>
    parts.map(({ shown, note, isPrivate }) => [
      note,
      isPrivate,
      shown.map(({ start, end }) => text.slice(start, end)).join(""),
    ]);
  const whole = (text) => [
    formsOf(pythonSurface(grammars)(text, "a.py").parts, text),
    PYTHON.syntax.links(text, "a.py").imports.map(({ specifier }) => specifier),
  ];
  let alike = 0;
  const property = fc.property(editsOf(PYTHON), (texts) => {
    const [before, after] = texts.slice(-2);
    const [old, now] = editedPythonSurface(grammars, "a.py", before, after) ?? [];
    if (!old || !Bun.deepEquals(formsOf(old, before), formsOf(now, after))) return;
    alike++;
    expect(whole(after)).toEqual(whole(before));
  });
  fc.assert(property, { seed: 15, numRuns: 1000 });
  expect(alike).toBeGreaterThan(100);
});
