import { expect, test } from "bun:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { respelled } from "#coding-agent/loose/spelling.ts";
import { built, cliProject } from "../support/cli.ts";
import { SHOP, TOTAL } from "../support/example.ts";
import { project } from "../support/project.ts";

const FILES = {
  ...SHOP,
  "src/box.ts": [
    "export class Box<Value> {",
    "  open(size: number) { return size; }",
    "}",
    "export const box = new Box<string>(), one = box.open(1), two = box.open(2);",
    'export const keys = { "open()": 1, open: 2 };',
    'export const first = keys["open()"];',
    "",
  ].join("\n"),
  "src/odd.ts": "export const plain = 1;\n",
  "src/odd.ts:1": "",
  ".env": "TOKEN=hunter2\n",
};
const REFERENCES = { action: "references", ...TOTAL };
const AT_OPEN = { action: "references", file: "src/box.ts", line: 2, symbol: "open" };
const PREVIEW = { action: "rename", ...TOTAL, new_name: "sum", apply: false };
const INSERT = { action: "insert", symbol: "total", text: "export const rate = 1;", apply: false };

/** Each loose call, and the exact call that it means. */
const MEANINGS = [
  [{ ...REFERENCES, line: "8", timeout: "60", page: 0 }, REFERENCES],
  [{ ...REFERENCES, line: 0 }, REFERENCES],
  [{ ...REFERENCES, operation: "findReferences", path: TOTAL.file }, REFERENCES],
  [{ ...REFERENCES, action: "References" }, REFERENCES],
  [{ action: "reference", path: "src/cart.ts", symbol: "total" }, REFERENCES],
  [
    { action: "workspace_symbols", query: "total" },
    { action: "symbols", file: "*", query: "total" },
  ],
  [{ action: "references", file: "src/cart.ts:8", symbol: "total" }, REFERENCES],
  [{ action: "references", file: "src/cart.ts:8:17" }, REFERENCES],
  [{ action: "references", file: "src/cart.ts(8,17)" }, REFERENCES],
  [{ action: "references", file: "src/cart.ts#L8", symbol: "total" }, REFERENCES],
  [{ action: "references", file: "src/cart.ts:7-10", symbol: "total" }, REFERENCES],
  [{ action: "references", file: ".", symbol: "total" }, REFERENCES],
  [{ action: "references", file: "./", symbol: "total()" }, REFERENCES],
  [{ ...REFERENCES, symbol: "total()" }, REFERENCES],
  [{ operation: "findReferences", filePath: "src/cart.ts", line: 8, character: 20 }, REFERENCES],
  [
    { action: "goToDefinition", file_path: "src/checkout.ts", line: 4, character: 15 },
    { action: "definition", file: "src/checkout.ts", line: 4, symbol: "total" },
  ],
  [
    { operation: "incomingCalls", filePath: "src/cart.ts", line: 8, character: 17 },
    { action: "callers", ...TOTAL },
  ],
  [
    { operation: "documentSymbol", filePath: "src/cart.ts", line: 1, character: 1 },
    { action: "symbols", file: "src/cart.ts" },
  ],
  [
    { operation: "workspaceSymbol", filePath: "src/box.ts", line: 1, character: 1, query: "total" },
    { action: "symbols", file: "*", query: "total" },
  ],
  [{ ...AT_OPEN, line: 4, symbol: "box.open(2)" }, AT_OPEN],
  [{ ...AT_OPEN, line: 4, symbol: "box.open()" }, AT_OPEN],
  [
    { action: "hover", file: "src/box.ts", line: 4, symbol: "Box<T>" },
    { action: "hover", file: "src/box.ts", line: 4, symbol: "Box" },
  ],
  [
    { action: "source", symbol: "Box<T>" },
    { action: "source", symbol: "Box" },
  ],
  [
    { ...INSERT, query: "Above" },
    { ...INSERT, query: "before" },
  ],
  [{ ...INSERT, query: "below" }, INSERT],
  [{ action: "diagnostics" }, { action: "diagnostics", file: "*" }],
  [
    { action: "diagnostics", file: "src/receipt.ts:4:9" },
    { action: "diagnostics", file: "src/receipt.ts" },
  ],
  [{ ...PREVIEW, apply: undefined, dry_run: true }, PREVIEW],
  [{ ...PREVIEW, apply: "false", force: "false" }, PREVIEW],
  [{ action: "RENAME", file: "src/cart.ts:8:17", newName: "sum", apply: "False" }, PREVIEW],
  [
    { action: "rename-file", file: "src/odd.ts:1", "new-name": "src/even.txt", apply: 0 },
    { action: "rename_file", file: "./src/odd.ts:1", new_name: "src/even.txt", apply: false },
  ],
  [
    { action: "request", file: "src/cart.ts", query: "workspace/symbol", payload: { query: "amountDue" } },
    { action: "request", file: "src/cart.ts", query: "workspace/symbol", payload: '{"query":"amountDue"}' },
  ],
];

test("a call that can mean only one thing gets that call's answer, and a refused one is shown a call that works", async () => {
  const { call, git } = await project(FILES);
  git("add", ".");
  for (const [loose, exact] of MEANINGS) {
    const expected = await call(exact);
    expect([exact, expected.success]).toEqual([exact, true]);
    expect([loose, await call(loose)]).toEqual([loose, expected]);
  }

  const linesOf = async (params) => (await call({ ...AT_OPEN, ...params })).locations.map(({ line }) => line);
  expect(await linesOf({ line: 5, symbol: "open()" })).toEqual([5, 6]);
  expect(await linesOf({ line: 5, symbol: "open", character: 37 })).toEqual([5]);
  expect(
    (await call({ action: "rename_file", file: "src/odd.ts:1", new_name: "b.txt", apply: false })).files,
  ).toMatchObject([{ from: "src/odd.ts:1" }]);
  expect((await call({ action: "hover", file: ".env:1:8" })).text).not.toContain("hunter2");

  for (const [refused, cause] of [
    [{ ...REFERENCES, action: "refrences" }, "Did you mean references?"],
    [{ action: "fly" }, "Unknown action"],
    [{ file: "src/cart.ts" }, "action is missing"],
    [{ action: "symbols", fle: "src/cart.ts" }, "Did you mean file?"],
    [{ ...REFERENCES, filePath: "src/box.ts" }, "file and filePath are the same parameter"],
    [{ ...REFERENCES, cwd: ".", CWD: "src", file: undefined, line: undefined }, "cwd and CWD are the same parameter"],
    [{ ...PREVIEW, apply: true, dry_run: true }, "apply and dry_run disagree"],
    [{ ...PREVIEW, apply: undefined, preview: "true", Apply: 1 }, "preview and Apply disagree"],
    [{ ...PREVIEW, apply: undefined, newName: "amount" }, "new_name and newName are the same parameter"],
    [{ ...PREVIEW, apply: undefined, preview: "maybe" }, 'Unknown parameter "preview"'],
    [{ ...PREVIEW, apply: "perhaps" }, 'apply must be true or false, not "perhaps"'],
    [{ action: "rename", symbol: "total", apply: false }, "rename needs new_name"],
    [{ action: "references", file: "src/cart.ts", line: 8 }, "references needs symbol"],
    [{ action: "references", file: "src/cart.ts:8" }, '"line":8,"symbol":"total"'],
    [{ action: "definition", file: "src/checkout.ts:4" }, '"line":4,"symbol":"total"'],
    [{ action: "references", file: "src/cart.ts:7" }, '"line":8,"symbol":"total"'],
    [{ ...INSERT, query: "beside it" }, "query must be before, after or inside"],
    [{ ...INSERT, query: "befor" }, '"query":"before"'],
    [{ action: "format", file: "src/cart.ts:8", apply: false }, "format would ignore line"],
  ]) {
    const { text, certainty } = await call(refused);
    expect([certainty, text]).toEqual(["failed", expect.stringContaining(cause)]);
    const example = JSON.parse(text.match(/^For example: (.*)/m)[1]);
    expect([example, (await call(example)).success]).toEqual([example, true]);
  }
  for (const file of ["src/cart.ts:7-10", "src/cart.ts:9"]) {
    expect(await call({ action: "rename", ...TOTAL, file, new_name: "sum" })).toMatchObject({ applied: false });
  }
  expect(git("diff")).toBe("");
});

test("the CLI and MCP take loose calls too", async () => {
  const { sextant, root, read, onClose } = cliProject(SHOP);
  const found = expect.stringContaining("Found 5 references");
  expect(
    (await sextant(["find-references", "--filePath", "src/cart.ts", "--line=8", "--character", "17"])).stdout,
  ).toEqual(found);
  const preview = await sextant([
    "Rename",
    "src/cart.ts:8",
    "--symbol",
    "total()",
    "--new_name",
    "sum",
    "--apply",
    "false",
  ]);
  expect(preview).toMatchObject({ code: 0, stdout: expect.stringContaining("+export function sum(") });
  expect(await sextant(["rename", "--symbol", "total", "--new-name", "sum", "--dry-run"])).toEqual(preview);
  const rename = ["rename", "--symbol", "total", "--new-name", "sum"];
  expect(await sextant([...rename, "--dry-run", "--no-apply", "--newName=sum"])).toEqual(preview);
  for (const [flags, cause] of [
    [["--dry-run", "--apply"], "--dry-run and --apply disagree"],
    [["--apply", "--preview"], "--apply and --preview disagree"],
    [["--apply=false", "--apply"], "--no-apply and --apply disagree"],
    [["--newName", "amount"], "--new-name and --newName are the same parameter"],
  ]) {
    const { code, stderr } = await sextant([...rename, ...flags]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(stderr).toMatch(/For example: sextant rename .*--new-name sum .*--no-apply/);
  }
  expect((await sextant(["rename", "--loudly"])).stderr).toMatch(/--loudly.*For example: sextant rename /s);
  expect((await sextant(["workspaceSymbol", "src/cart.ts", "--query", "amountDue"])).stdout).toContain("checkout.ts");
  expect((await sextant(["diagnostics"])).code).toBe(1);
  expect((await sextant(["rename", "--symbol", "total"])).stderr).toContain(
    "sextant rename --symbol total --new-name sum",
  );

  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: "node", args: [built(), "mcp"], cwd: root, env: process.env }),
  );
  onClose(() => client.close());
  const textOf = async (params) => (await client.callTool({ name: "lsp", arguments: params })).content[0].text;
  expect(await textOf({ operation: "findReferences", filePath: "src/cart.ts", line: "8", character: 17 })).toEqual(
    found,
  );
  expect(await textOf({ ...PREVIEW, apply: "false" })).toContain("+export function sum(");
  const conflict = { ...PREVIEW, apply: true, dry_run: true };
  // pi's extension respells a call before the tool does.
  for (const call of [conflict, respelled(conflict)])
    expect(await textOf(call)).toMatch(/^Not applied: apply and dry_run disagree.*"apply":false/s);
  expect(read("src/cart.ts")).toBe(SHOP["src/cart.ts"]);
});
