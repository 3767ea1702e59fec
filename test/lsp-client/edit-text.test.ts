import { expect, test } from "bun:test";
import fc from "fast-check";
import { applyReplacements, toReplacements } from "#lsp-client/edits/text-edits.ts";
import { textEdit } from "../support/edits.ts";

const apply = (text, ...edits) => applyReplacements(text, toReplacements(text, edits));

const words = fc.string({
  unit: fc.constantFrom("a", " ", "\t", "é", "e\u0301", "名", "😀", "👩‍👩‍👧", "\u2028", "\f"),
  maxLength: 4,
});
const piece = fc.record({ old: words.map((word) => `x${word}`), replacement: fc.option(words, { nil: undefined }) });
const line = fc.record({
  pieces: fc.array(piece, { minLength: 1, maxLength: 4 }),
  end: fc.constantFrom("\n", "\r\n", "\r"),
});

test("edits in any order and any script change their ranges and nothing else", () => {
  const property = fc.property(
    fc.array(line),
    fc.boolean(),
    fc.infiniteStream(fc.nat()),
    (lines, isOpenEnded, random) => {
      let [before, after] = ["", ""];
      const edits = [];
      for (const [row, { pieces, end }] of lines.entries()) {
        let column = 0;
        for (const { old, replacement } of pieces) {
          const edit = textEdit(row, column, row, column + old.length, replacement);
          const copies = replacement === undefined ? 0 : 1 + (random.next().value % 2);
          for (let copy = 0; copy < copies; copy++) edits.splice(random.next().value % (edits.length + 1), 0, edit);
          column += old.length;
          before += old;
          after += replacement ?? old;
        }
        if (isOpenEnded && row === lines.length - 1) continue;
        before += end;
        after += end;
      }
      expect(apply(before, ...edits)).toBe(after);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("inserted lines take the file's line end, whichever the server used", () => {
  const end = fc.constantFrom("\n", "\r\n");
  const lines = fc.array(words, { minLength: 2 });
  const property = fc.property(lines, lines, end, end, fc.nat(), (own, added, ownEnd, addedEnd, at) => {
    const row = at % own.length;
    const result = apply(own.join(ownEnd), textEdit(row, 0, row, 0, added.join(addedEnd) + addedEnd));
    expect(result).toBe(own.toSpliced(row, 0, ...added).join(ownEnd));
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test("a whole-file replacement keeps mixed line ends", () => {
  expect(apply("a\r\nb\nc\r\n", textEdit(0, 0, 99, 0, "A\nB\nC\n"))).toBe("A\r\nB\nC\r\n");
});

test("a column past the line's end stops before its line end", () => {
  expect(apply("ab\r\nc", textEdit(0, 1, 0, 99, "X"))).toBe("aX\r\nc");
});

test("insertions at one place keep their order, before a replacement there", () => {
  expect(apply("abc", textEdit(0, 1, 0, 1, "2"), textEdit(0, 1, 0, 1, "1"), textEdit(0, 1, 0, 2, "B"))).toBe("a21Bc");
});

test.each([
  ["overlap", [textEdit(0, 0, 0, 2, "x"), textEdit(0, 1, 0, 3, "y")]],
  ["overlap", [textEdit(0, 0, 0, 2, "x"), textEdit(0, 0, 0, 2, "y")]],
  ["overlap", [textEdit(0, 0, 0, 3, "x"), textEdit(0, 1, 0, 1, "y")]],
  ["ends before it starts", [textEdit(0, 2, 0, 1, "x")]],
  ["starts past the end", [textEdit(7, 0, 7, 1, "x")]],
  ["splits a character", [textEdit(0, 4, 0, 5, "x")]],
  ["malformed", [textEdit(-1, 0, 0, 1, "x")]],
  ["malformed", [{ range: textEdit(0, 0, 0, 1).range, snippet: { value: "$0" } }]],
  ["malformed", [null]],
])("refuses edits: %s", (reason, edits) => {
  expect(() => apply("abc😀\n", ...edits)).toThrow(reason);
});
