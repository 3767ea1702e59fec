import { expect, test } from "bun:test";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { changesIn, textEdit } from "../support/edits.ts";
import { folder } from "../support/project.ts";

const first = textEdit(0, 0, 0, 1, "X");

function scene(files, open = {}) {
  const made = folder(files, { git: false });
  const sent = [];
  const author = {
    shown: (path) => open[path.slice(made.root.length + 1)],
    show: (path) => sent.push(path) > 0,
  };
  const plan = new EditPlan(made.root);
  const add = (...documentChanges) => plan.add({ documentChanges }, author);
  return { ...made, ...changesIn(made.root), plan, add, sent };
}

test.each([
  ["other text than the disk's", "abc", { a: { text: "old abc", firstVersion: 1 } }, null],
  ["an earlier version", "abc", { a: { text: "abc", firstVersion: 5 } }, 4],
  ["a first line that the server read with its BOM", "\uFEFFabc", {}, null],
])("an edit made for %s is stale, and the server is sent the file", (_, text, open, version) => {
  const s = scene({ a: text }, open);
  const stale = expect.objectContaining({ kind: "stale" });
  expect(() => s.add({ textDocument: { uri: s.uri("a"), version }, edits: [first] })).toThrow(stale);
  expect(s.sent).toEqual([s.path("a")]);
});

test.each([null, 0, 5, 7])("an edit with version %p lands on the text that was first sent as version 5", (version) => {
  const s = scene({ a: "\uFEFFabc" }, { a: { text: "abc", firstVersion: 5 } });
  s.add({ textDocument: { uri: s.uri("a"), version }, edits: [first] });
  expect(s.plan.files[0].after).toBe("Xbc");
});

test("a server's edits to a notebook are left out, and Sextant's own land", () => {
  const s = scene({ a: "abc", "n.ipynb": "{}" });
  const cell = `${s.uri("n.ipynb").replace("file:", "vscode-notebook-cell:")}#0`;
  s.add(s.edit("a", first), s.edit("n.ipynb", first), { textDocument: { uri: cell, version: null }, edits: [first] });
  expect(s.plan.files.map(({ path }) => path)).toEqual([s.path("a")]);
  expect([...s.plan.skippedNotebooks]).toEqual([s.path("n.ipynb")]);
  s.plan.add({ documentChanges: [s.edit("n.ipynb", textEdit(0, 1, 0, 1, " "))] });
  expect(s.plan.files[1].after).toBe("{ }");
});
