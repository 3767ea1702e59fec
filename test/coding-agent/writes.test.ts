import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { refactoring } from "../support/refactoring.ts";
import { range, scripted } from "../support/scripted-server.ts";

test("what is moved to a folder keeps its name, as with mv", async () => {
  const p = await refactoring("TypeScript 7", { "src/seed.ts": "export {};\n", "lib/a.ts": "export {};\n" });
  for (const [from, to, result] of [
    ["src/seed.ts", "scripts/", "scripts/seed.ts"],
    ["src/seed.ts", "lib", "lib/seed.ts"],
    ["src/seed.ts", ".", "seed.ts"],
    ["src", "lib/", "lib/src/seed.ts"],
    ["src", "fresh/", "fresh/seed.ts"],
  ]) {
    await p.applies(p.move(from, to), () => expect(existsSync(p.path(result))).toBe(true));
  }
  await p.refuses(p.move("src/seed.ts", "src/"), /same path/);
});

test("new_name names the file that code moves to, and is refused by an action that cannot use it", async () => {
  const p = await refactoring("TypeScript 5.9", {
    "a.ts": "export function moved() {}\nexport const stays = 1 + 2;\n",
    "b.ts": 'import { moved } from "./a";\nmoved();\n',
    "old.ts": "export const old = 1;\n",
  });
  const action = (query, new_name) => ({
    action: "code_actions",
    ...p.at("a.ts", "moved"),
    query,
    new_name,
    apply: true,
  });
  for (const file of ["lib/maths.ts", "old.ts"]) {
    await p.applies(action("Move to a new file", file), async () => {
      expect(p.read(file)).toContain("function moved");
      expect(await p.errors()).toEqual([]);
    });
  }
  await p.refuses(action("return type", "other"), /would ignore new_name/);
});

const notebook = (...cells) =>
  JSON.stringify(
    {
      cells: cells.map((source) => ({ cell_type: "code", metadata: {}, outputs: [], source })),
      metadata: {},
      nbformat: 4,
    },
    null,
    1,
  );

test("a rename reaches a notebook's cells where that is certain, and never the JSON around them", async () => {
  const cells = [["from calc import total\n"], "x = 1\ntotal(x)  # total\n"];
  const p = await refactoring("Python", { "calc.py": "def total(n):\n    return n\n", "n.ipynb": notebook(...cells) });
  const rename = (more) => p.rename(p.at("calc.py", "total"), "amount", more);
  await p.applies(rename(), () =>
    expect(p.read("n.ipynb")).toBe(notebook(["from calc import amount\n"], "x = 1\namount(x)  # total\n")),
  );

  const withNamesake = notebook(...cells, ["def other(total): ...\n"]);
  p.write("n.ipynb", withNamesake);
  const renamed = [["from calc import amount\n"], "x = 1\namount(x)  # total\n", ["def other(total): ...\n"]];
  await p.applies(rename(), () => expect(p.read("n.ipynb")).toBe(notebook(...renamed)));

  const onAnyValue = ["def other(row): row.total()\n"];
  p.write("n.ipynb", notebook(...cells, onAnyValue));
  await p.refuses(rename(), /n\.ipynb:\d+: .*row\.total/);
  await p.applies(rename({ also: "none" }), () =>
    expect(p.read("n.ipynb")).toBe(notebook(renamed[0], renamed[1], onAnyValue)),
  );
});

const FIX = { action: "code_actions", file: "a.toy", line: 1, apply: true, query: "Mend" };
const replace = [{ range: range(0, 0, 3), newText: "uno" }];

test("an edit for a version before the file's last change is not applied, by any route", async () => {
  const p = await scripted("plain", { "a.toy": "one\n" });
  await p.call({ action: "diagnostics", file: "a.toy" });
  p.write("a.toy", "new one\n");
  const edit = { documentChanges: [{ textDocument: { uri: p.uri("a.toy"), version: 1 }, edits: replace }] };
  const command = { title: "Mend it", command: "scripted.apply", arguments: [edit] };
  const request = {
    action: "request",
    file: "a.toy",
    query: "workspace/executeCommand",
    payload: JSON.stringify(command),
  };
  for (const [params, replies] of [
    [{ action: "rename", file: "a.toy", line: 1, symbol: "one", new_name: "uno" }, { "textDocument/rename": edit }],
    [FIX, { "textDocument/codeAction": [{ title: "Mend it", edit }] }],
    [FIX, { "textDocument/codeAction": [command] }],
    [request, {}],
  ]) {
    p.reply(replies);
    expect(await p.call(params)).toMatchObject({ success: false });
    expect(p.read("a.toy")).toBe("new one\n");
  }
});

test("a code action's edit to a notebook is left out and named", async () => {
  const p = await scripted("plain", { "a.toy": "one\n", "n.ipynb": notebook("one") });
  const edit = { changes: { [p.uri("a.toy")]: replace, [p.uri("n.ipynb")]: replace } };
  p.reply({ "textDocument/codeAction": [{ title: "Mend it", edit }] });
  expect(await p.call(FIX)).toMatchObject({ applied: true, gaps: [expect.stringContaining("n.ipynb")] });
  expect([p.read("a.toy"), p.read("n.ipynb")]).toEqual(["uno\n", notebook("one")]);
});

test("no line of a .env file is quoted in leftovers, a diff or feedback", async () => {
  const files = { "a.toy": "one\n", ".env": "one=hush\n", ".env.local": "one=hush\n" };
  const p = await scripted("plain", files, { server: { fileTypes: [".toy", ".env"] } });
  p.reply({ "textDocument/rename": { changes: { [p.uri("a.toy")]: replace, [p.uri(".env")]: replace } } });
  const preview = await p.call({
    action: "rename",
    file: "a.toy",
    line: 1,
    symbol: "one",
    new_name: "uno",
    apply: false,
  });
  expect(preview.text).toContain("leaves out .env");
  expect(preview.leftovers.map(({ file }) => file)).toEqual([".env.local"]);
  p.write(".env", "one=hush BAD\n");
  const heard = await p.tool.feedback({
    type: "after",
    agent: "one",
    files: [{ path: ".env", before: files[".env"] }],
  });
  expect(heard).toContain(".env:1");
  expect(JSON.stringify([preview, heard])).not.toContain("hush");
});
