import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { installedPackage, npmPackage } from "../support/needs.ts";
import { refactoring, TYPESCRIPTS, testIn } from "../support/refactoring.ts";
import { range, scripted } from "../support/scripted-server.ts";

const fix = (file, line, query) => ({ action: "code_actions", file, line, query, apply: true });
const format = (file) => ({ action: "format", file });

describe.each(TYPESCRIPTS)("%s", (language) => {
  testIn(language)("a line's fixes are found without a column, and a file's without a line", async () => {
    const p = await refactoring(language, {
      "a.ts": "export const alpha = 1;\nexport const beta = 2;\n",
      "b.ts": "\uFEFFexport const b = 1;\r\nexport const c = b + alpha;\r\n",
      "c.ts": 'import { beta, alpha } from "./a";\nimport { b } from "./b";\nexport const c = alpha + beta;\n',
    });
    const listing = await p.call({ action: "code_actions", file: "b.ts", line: 2 });
    expect(listing.text).toMatch(/^\W*0\W.*import/im);
    await p.applies(fix("b.ts", 2, "0"), async () => {
      expect(p.read("b.ts")).toMatch(/^\uFEFFimport \{ alpha \} from "\.\/a";\r\n/);
      expect(p.read("b.ts")).not.toMatch(/[^\r]\n/);
      expect(await p.errors()).toEqual([]);
    });
    const unchosen = await p.call(fix("b.ts", 2));
    expect(unchosen).toMatchObject({ applied: false, text: expect.stringMatching(/import/i) });
    await p.applies(fix("c.ts", undefined, "ORGANIZE imports"), () =>
      expect(p.read("c.ts")).toStartWith('import { alpha, beta } from "./a";\n'),
    );
  });

  testIn(language)("format follows .editorconfig, keeps a BOM and CRLF, previews and undoes", async () => {
    const messy = "export function f( a:number ){\nreturn a\n}\n";
    const p = await refactoring(language, {
      ".editorconfig":
        "root = true\n[*]\nindent_style = space\nindent_size = 3\n[tabs/**.{ts,js}]\nindent_style = tab\n",
      "a.ts": `\uFEFF${messy.replaceAll("\n", "\r\n")}`,
      "tabs/b.ts": messy,
      "tidy.ts": "export const a = 1;\n",
    });
    await p.applies(format("a.ts"), () =>
      expect(p.read("a.ts")).toBe("\uFEFFexport function f(a: number) {\r\n   return a\r\n}\r\n"),
    );
    await p.applies(format("tabs/b.ts"), () => expect(p.read("tabs/b.ts")).toContain("\n\treturn a\n"));
    await p.previews(format("a.ts"));
    expect(await p.call(format("tidy.ts"))).toMatchObject({ success: true, applied: false });
  });
});

testIn("TypeScript 7")("a number never applies another action than the one listed under it", async () => {
  const p = await refactoring("TypeScript 7", {
    "m.ts": "export const alpha = 1;\n",
    "z.ts": "export const alpha = 2;\n",
    "b.ts": "export const b = alpha;\n",
  });
  const { text } = await p.call({ action: "code_actions", file: "b.ts", line: 1 });
  const number = text.match(/^\W*(\d+)\W.*"\.\/m"/m)[1];
  await p.refuses(fix("b.ts", 1, "add import"), /\.\/m/, /\.\/z/);
  await p.refuses(fix("b.ts", 1, "99"));
  p.write("a.ts", "export const alpha = 0;\n");
  await p.applies(fix("b.ts", 1, number), () => expect(p.read("b.ts")).toContain('"./m"'));
  p.remove("m.ts");
  await p.refuses(fix("b.ts", 1, number), /\.\/m/);
  await p.refuses(fix("b.ts", 1, number), /\.\/m/);
});

testIn("TypeScript 7")("a code action reports the errors that it adds", async () => {
  const p = await refactoring("TypeScript 7", {
    "a.ts": 'export const alpha = "text";\n',
    "b.ts": "export const old: string = 1;\nexport const b: number = alpha;\n",
  });
  const { text } = await p.applies(fix("b.ts", 2, "0"));
  expect(text).toContain("Type 'string' is not assignable to type 'number'");
  expect(text).not.toContain("Type 'number' is not assignable to type 'string'");
});

testIn("TypeScript 5.9")("a refactoring that arrives as the server's own applyEdit is one change", async () => {
  const p = await refactoring("TypeScript 5.9", {
    "a.ts": "export function moved() {}\nexport const stays = 1;\n",
    "b.ts": 'import { moved } from "./a";\nmoved();\n',
  });
  await p.applies({ ...fix("a.ts", 1, "move to a new file"), symbol: "moved" }, async () => {
    expect(p.read("b.ts")).toContain("./moved");
    expect(await p.errors()).toEqual([]);
  });
});

testIn("Python")("Python: an import is added", async () => {
  const p = await refactoring("Python", { "a.py": "def alpha(): ...\n", "b.py": "x = 1\nprint(x, alpha())\n" });
  await p.applies(fix("b.py", 2, "from a import alpha"), async () => expect(await p.errors()).toEqual([]));
});

describe("the project's formatter formats", () => {
  testIn("Python", "ruff")("ruff", async () => {
    const p = await refactoring("Python", { "ruff.toml": '[format]\nquote-style = "single"\n', "a.py": 'x  = "a"\n' });
    await p.applies(format("a.py"), () => expect(p.read("a.py")).toBe("x = 'a'\n"));
  });

  testIn("TypeScript 7")("one that is set up but not installed is not replaced by another", async () => {
    const p = await refactoring(
      "TypeScript 7",
      { ".prettierrc": "{}", "a.ts": "export const x  = 1\n" },
      { tool: { env: { ...process.env, PATH: "" } } },
    );
    await p.refuses(format("a.ts"), /prettier, which was not found/);
  });

  testIn("TypeScript 7", npmPackage(".bin/prettier"))(
    "Prettier, which refuses a file that it cannot parse",
    async () => {
      const p = await refactoring("TypeScript 7", {
        ".prettierrc": '{ "semi": false }',
        "node_modules/.bin/.keep": "",
        "a.ts": "export const x  = 1;\n",
        "b.ts": "export const = ;\n",
      });
      symlinkSync(installedPackage(".bin/prettier"), p.path("node_modules/.bin/prettier"));
      await p.applies(format("a.ts"), () => expect(p.read("a.ts")).toBe("export const x = 1\n"));
      await p.refuses(format("b.ts"), /prettier could not format/);
    },
  );

  testIn("TypeScript 7", "biome")("Biome", async () => {
    const p = await refactoring("TypeScript 7", {
      "biome.json": '{ "javascript": { "formatter": { "quoteStyle": "single" } } }',
      "a.ts": 'export const x  = "a"\n',
    });
    await p.applies(format("a.ts"), () => expect(p.read("a.ts")).toBe("export const x = 'a';\n"));
  });
});

testIn("Go")("Go: a fix, a file's imports and format", async () => {
  const p = await refactoring("Go", {
    "a.go": 'package m\n\nvar A = 1 + len(strings.ToUpper("a"))\n',
    "b.go": "package m\r\n\r\nfunc  B( ) {\r\nprintln( )\r\n}\r\n",
  });
  await p.applies(fix("a.go", 3, "0"), async () => expect(await p.errors()).toEqual([]));
  await p.applies(fix("a.go", undefined, "organize"), () => expect(p.read("a.go")).toContain('import "strings"'));
  await p.applies(format("b.go"), () =>
    expect(p.read("b.go")).toBe("package m\r\n\r\nfunc B() {\r\n\tprintln()\r\n}\r\n"),
  );
});

testIn("Rust", "rustfmt")("Rust: a fix and format", async () => {
  const p = await refactoring("Rust", {
    "rustfmt.toml": "tab_spaces = 2\n",
    "src/lib.rs": "pub mod a;\npub fn b() -> u8 { 1 + alpha() }\n",
    "src/a.rs": "pub fn alpha( )->u8{1}\n",
  });
  await p.applies(fix("src/lib.rs", 2, "import"), async () => expect(await p.errors()).toEqual([]));
  await p.applies(format("src/a.rs"), () => expect(p.read("src/a.rs")).toBe("pub fn alpha() -> u8 {\n  1\n}\n"));
});

testIn("C")("C: a fix and format", async () => {
  const p = await refactoring("C", {
    ".clang-format": "IndentWidth: 3\nAllowShortFunctionsOnASingleLine: None\n",
    "a.c": "int f(int value) { return 1 + valeu; }\n",
  });
  await p.applies(fix("a.c", 1, "0"), async () => expect(await p.errors()).toEqual([]));
  await p.applies(format("a.c"), () => expect(p.read("a.c")).toBe("int f(int value) {\n   return 1 + valeu;\n}\n"));
});

describe("a server's own edits", () => {
  const replace = (p, name, line, newText) => ({ changes: { [p.uri(name)]: [{ range: range(line, 0, 3), newText }] } });
  const offer = (p, edit, ...sent) =>
    p.reply({
      "textDocument/codeAction": [
        { title: "Mend", edit, command: { title: "", command: "scripted.apply", arguments: sent } },
      ],
    });

  test("an action's edit and its command's edits are one change", async () => {
    const p = await scripted("plain", { "a.toy": "one\ntwo\n" });
    offer(p, replace(p, "a.toy", 0, "1\n1"), replace(p, "a.toy", 2, "2"));
    expect((await p.call(fix("a.toy", 1, "mend"))).applied).toBe(true);
    expect(p.read("a.toy")).toBe("1\n1\n2\n");
    await p.call({ action: "undo" });
    expect(p.read("a.toy")).toBe("one\ntwo\n");
  });

  test("one that is refused takes the others with it", async () => {
    const p = await scripted("plain", { "a.toy": "one\ntwo\n", "node_modules/b.toy": "dep\n" });
    offer(p, replace(p, "a.toy", 0, "1"), replace(p, "a.toy", 1, "2"), replace(p, "node_modules/b.toy", 0, "x"));
    expect((await p.call(fix("a.toy", 1, "mend"))).text).toMatch(/^Not applied:.*dependencies/s);
    expect([p.read("a.toy"), p.read("node_modules/b.toy")]).toEqual(["one\ntwo\n", "dep\n"]);
  });

  test("a rename on a server that cannot support a check is applied, and says so", async () => {
    const p = await scripted("no-push", { "a.toy": "one\n" });
    p.reply({
      initialize: { capabilities: { renameProvider: true, textDocumentSync: 1 } },
      "textDocument/rename": replace(p, "a.toy", 0, "uno"),
    });
    const result = await p.call({
      action: "rename",
      file: "a.toy",
      line: 1,
      symbol: "one",
      new_name: "uno",
      timeout: 5,
    });
    expect(result).toMatchObject({
      applied: true,
      certainty: "partial",
      text: expect.stringMatching(/^Applied.*check/s),
    });
    expect(p.read("a.toy")).toBe("uno\n");
  });

  test("a rename that edits nothing is a failure", async () => {
    const p = await scripted("plain", { "a.toy": "one\n" });
    p.reply({ "textDocument/rename": { changes: {} }, "textDocument/definition": [], "textDocument/references": [] });
    const result = await p.call({ action: "rename", file: "a.toy", line: 1, symbol: "one", new_name: "uno" });
    expect(result).toMatchObject({ success: false, text: expect.stringMatching(/^Not applied:/) });
  });
});

testIn("TypeScript 7")("undo takes an id, keeps to its caller, and refuses after a later edit", async () => {
  const p = await refactoring("TypeScript 7", { "a.ts": "export const a = 1;\n", "b.ts": "export const b = 1;\n" });
  const { changeId } = await p.call(p.rename(p.at("a.ts", "a", "const"), "x"));
  await p.call(p.rename(p.at("b.ts", "b", "const"), "y"));

  const { createLspTool } = await import("#coding-agent/index.ts");
  const [other, reader] = [false, true].map((readOnly) => createLspTool({ cwd: p.root, shared: false, readOnly }));
  p.onClose(() => Promise.all([other.close(), reader.close()]));
  expect((await other.execute({ action: "undo" })).details.success).toBe(false);
  expect((await reader.execute({ action: "undo", query: changeId })).details.success).toBe(false);
  expect((await other.execute({ action: "undo", query: changeId })).details.applied).toBe(true);
  expect(p.read("a.ts")).toBe("export const a = 1;\n");

  p.write("b.ts", `${p.read("b.ts")}// mine\n`);
  await p.refuses({ action: "undo" }, /b\.ts/);
  await p.refuses({ action: "undo", force: true }, /b\.ts/);
});
