// The forms of WorkspaceEdit that no one real server sends all of.
import { describe, expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { range, scripted } from "../support/scripted-server.ts";

const FILES = { "a.toy": "one two\n", "b.toy": "use one\n", "lib/c.toy": "three\n" };
const FIX = { action: "code_actions", file: "a.toy", line: 1, symbol: "one", apply: true, query: "Mend" };
const RENAME = { action: "rename", file: "a.toy", line: 1, symbol: "one", new_name: "uno" };

const replace = (start, end, newText) => [{ range: range(0, start, end), newText }];
const editOf = (uri, edits) => ({ textDocument: { uri, version: null }, edits });

function treeOf(p) {
  const names = readdirSync(p.root, { recursive: true }).filter((name) => !name.startsWith(".git"));
  return Object.fromEntries(
    names.filter((name) => statSync(p.path(name)).isFile()).map((name) => [name, p.read(name)]),
  );
}

const RENAMED = { ...FILES, "a.toy": "uno two\n", "b.toy": "use uno\n" };
const FORMS = {
  changes: [
    (uri) => ({ changes: { [uri("a.toy")]: replace(0, 3, "uno"), [uri("b.toy")]: replace(4, 7, "uno") } }),
    RENAMED,
  ],
  "documentChanges, with a respelled URI": [
    (uri) => ({
      documentChanges: [
        editOf(uri("a.toy"), replace(0, 3, "uno")),
        editOf(uri("b.toy").replace(/b\.toy$/, "%62.toy"), replace(4, 7, "uno")),
      ],
    }),
    RENAMED,
  ],
  "create, rename and delete": [
    (uri) => ({
      documentChanges: [
        editOf(uri("a.toy"), replace(0, 3, "uno")),
        { kind: "create", uri: uri("new/d.toy") },
        editOf(uri("new/d.toy"), replace(0, 0, "four\n")),
        { kind: "rename", oldUri: uri("b.toy"), newUri: uri("e.toy") },
        editOf(uri("e.toy"), replace(4, 7, "uno")),
        { kind: "delete", uri: uri("lib"), options: { recursive: true } },
      ],
    }),
    { "a.toy": "uno two\n", "e.toy": "use uno\n", "new/d.toy": "four\n" },
  ],
};

const command = (...edits) => ({ title: "Mend it", command: "scripted.apply", arguments: edits });
const ROUTES = {
  rename: [RENAME, (edit) => ({ "textDocument/rename": edit })],
  "a code action's edit": [FIX, (edit) => ({ "textDocument/codeAction": [{ title: "Mend it", edit }] })],
  "a server's applyEdit": [FIX, (edit) => ({ "textDocument/codeAction": [command(edit)] })],
};

for (const [route, [params, repliesWith]] of Object.entries(ROUTES)) {
  describe(route, () => {
    for (const [form, [editFor, after]] of Object.entries(FORMS)) {
      test(`applies and undoes ${form}`, async () => {
        const p = await scripted("plain", FILES);
        p.reply(repliesWith(editFor(p.uri)));
        expect(await p.call(params)).toMatchObject({ applied: true });
        expect(treeOf(p)).toEqual(after);
        expect(await p.call({ action: "undo" })).toMatchObject({ success: true });
        expect(treeOf(p)).toEqual(FILES);
      });
    }

    test("changes nothing when one part overlaps or leaves the workspace", async () => {
      const p = await scripted("plain", FILES);
      p.home.write("outside.toy", "one\n");
      const overlapping = { [p.uri("b.toy")]: [...replace(0, 5, "x"), ...replace(4, 7, "y")] };
      const outside = { [`file://${p.home.path("outside.toy")}`]: replace(0, 3, "uno") };
      for (const [cause, bad] of Object.entries({ overlap: overlapping, outside })) {
        p.reply(repliesWith({ changes: { [p.uri("a.toy")]: replace(0, 3, "uno"), ...bad } }));
        expect((await p.call(params)).text).toMatch(new RegExp(`^Not applied:.*${cause}`));
        expect(treeOf(p)).toEqual(FILES);
      }
      expect(p.home.read("outside.toy")).toBe("one\n");
    });
  });
}

for (const [form, [editFor, after]] of Object.entries(FORMS)) {
  test(`a preview of ${form} writes nothing, and git applies it to the same end`, async () => {
    const p = await scripted("plain", FILES);
    p.reply({ "textDocument/rename": editFor(p.uri) });
    const { text, applied } = await p.call({ ...RENAME, apply: false });
    expect(applied).toBe(false);
    expect(treeOf(p)).toEqual(FILES);
    p.home.write("preview.diff", `${text}\n`);
    p.git("apply", p.home.path("preview.diff"));
    expect(treeOf(p)).toEqual(after);
  });
}

test("an action's edit and its command's applyEdit build on each other, and are undone as one", async () => {
  const p = await scripted("plain", FILES);
  const edit = (start, end, text) => ({ changes: { [p.uri("a.toy")]: replace(start, end, text) } });
  const action = { title: "Mend it", edit: edit(0, 3, "first"), command: command(edit(6, 9, "second")) };
  p.reply({ "textDocument/codeAction": [action] });
  expect(await p.call(FIX)).toMatchObject({ applied: true });
  expect(p.read("a.toy")).toBe("first second\n");
  expect(p.log().find(({ asked }) => asked).result).toMatchObject({ applied: true });
  await p.call({ action: "undo" });
  expect(treeOf(p)).toEqual(FILES);
});

test("read-only mode lets no command write", async () => {
  const p = await scripted("plain", FILES, { tool: { readOnly: true } });
  const apply = command(FORMS.changes[0](p.uri));
  p.reply({ "textDocument/codeAction": [apply] });
  const request = {
    action: "request",
    file: "a.toy",
    query: "workspace/executeCommand",
    payload: JSON.stringify(apply),
  };
  for (const params of [FIX, request]) expect((await p.call(params)).certainty).toBe("failed");
  expect(treeOf(p)).toEqual(FILES);
});
