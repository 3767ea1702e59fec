import { describe, expect, test } from "bun:test";
import { appendFileSync, existsSync } from "node:fs";
import { refactoring } from "../support/refactoring.ts";
import { range, scripted } from "../support/scripted-server.ts";

// Pyright cannot be shown a file that is not on disk, so a move is written before it is checked.
const FILES = {
  "core.py": "total = 1\n",
  "one.py": "from core import total\n\nprint(total)\n",
  "two.py": "from core import total\nfrom helper import rate\n\nvalue: int = total * rate\n",
  "helper.py": "rate = 2\n",
};

/** Moves core.py, and runs `interfere` once the move is on disk and its check begins. */
async function moveBeside(p, interfere) {
  let hasRun = false;
  const onProgress = () => {
    if (hasRun || !existsSync(p.path("base.py"))) return;
    hasRun = true;
    interfere();
  };
  const { content, details } = await p.tool.execute(
    { ...p.move("core.py", "base.py"), timeout: 60 },
    undefined,
    onProgress,
  );
  expect(hasRun).toBe(true);
  return { ...details, text: content[0].text };
}

describe("a move beside another writer", () => {
  test.each([
    ["a file that it edits", "one.py", 'draft: int = ""\n'],
    ["a file that its importer imports", "helper.py", 'rate = ""\n'],
  ])("is not blamed for an error added to %s", async (_, file, line) => {
    const p = await refactoring("Python", FILES);
    const result = await moveBeside(p, () => appendFileSync(p.path(file), line));
    expect(result, result.text).toMatchObject({ applied: true, certainty: "complete", diagnostics: [] });
    for (const name of ["one.py", "two.py"]) expect(p.read(name)).toStartWith("from base import");
    expect(p.read(file)).toEndWith(line);
  });

  test("says that git stash overwrote it", async () => {
    const p = await refactoring("Python", FILES);
    p.git("add", ".");
    p.git("commit", "-qm", "All");
    const result = await moveBeside(p, () => p.git("stash", "-q"));
    expect(result.text).toMatch(/^Written, then overwritten.*one\.py/s);
    expect(result.certainty).toBe("partial");
    expect(p.read("one.py")).toBe(FILES["one.py"]);
  });
});

test.each([
  ["is taken back around an edit to other lines", "BAD\nmine\n", /^Not applied:.*would add errors/s, "one\nmine\n"],
  ["stays whole after an edit to its own line", "BAD too\n", /whole change stays.*would add errors/s, "BAD too\n"],
])("a change that its check refuses %s", async (_, edited, answer, left) => {
  const p = await scripted("plain", { "a.toy": "one\n", "b.toy": "one\n" });
  const edit = (name) => ({
    textDocument: { uri: p.uri(name), version: null },
    edits: [{ range: range(0, 0, 3), newText: "BAD" }],
  });
  p.reply({
    "textDocument/rename": { documentChanges: [edit("a.toy"), edit("b.toy"), { kind: "create", uri: p.uri("c.toy") }] },
  });
  const onProgress = () => p.read("a.toy") === "BAD\n" && p.write("a.toy", edited);
  const rename = { action: "rename", file: "a.toy", line: 1, symbol: "one", new_name: "BAD", timeout: 60 };
  const { content, details } = await p.tool.execute(rename, undefined, onProgress);
  expect(content[0].text).toMatch(answer);
  expect([p.read("a.toy"), p.read("b.toy")]).toEqual([left, details.changeId ? "BAD\n" : "one\n"]);
});

test("undo reports the errors that it causes, and no older ones", async () => {
  const p = await refactoring("TypeScript 7", { "a.ts": "export const one = 1;\nabsent;\n" });
  for (const [change, line] of [
    [p.rename(p.at("a.ts", "one"), "two"), 'import { two } from "./a";\n'],
    [p.move("a.ts", "lib/c.ts"), 'import { one } from "./lib/c";\n'],
  ]) {
    expect(await p.call(change)).toMatchObject({ applied: true });
    p.write("later.ts", line);
    const undone = await p.call({ action: "undo" });
    expect(undone).toMatchObject({
      success: true,
      certainty: "complete",
      diagnostics: [{ file: "later.ts", line: 1 }],
    });
    expect(undone.text).toContain("1 error appeared");
    p.remove("later.ts");
  }
});
