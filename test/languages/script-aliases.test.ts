import { describe, expect, test } from "bun:test";
import { project } from "../support/project.ts";

const TSCONFIG = JSON.stringify({
  compilerOptions: { strict: true, noEmit: true, module: "preserve", target: "es2022", moduleDetection: "legacy" },
  include: ["src"],
});

describe.each([
  ["TypeScript 7", {}],
  ["TypeScript 5", { typescript5: true }],
])("%s", (_, layout) => {
  test("a name that an export gives is renamed from its importer, however the export is laid out", async () => {
    const { call, read } = await project(
      {
        "tsconfig.json": TSCONFIG,
        "src/own.ts": "\ufeff// 😀\r\nconst inner = 1;\r\nexport { inner as /* public */\r\n  limit };\r\n",
        "src/barrel.ts": 'export {\n  limit as\n    ceiling,\n} from "./own";\n',
        "src/use.ts": 'import { limit } from "./own";\nimport { ceiling } from "./barrel";\nlimit + ceiling;\n',
      },
      layout,
    );
    for (const [symbol, new_name] of [
      ["ceiling", "roof"],
      ["limit", "bound"],
    ]) {
      expect((await call({ action: "rename", file: "src/use.ts", line: 3, symbol, new_name })).text).toContain(
        "Applied",
      );
    }
    expect(read("src/own.ts")).toBe(
      "\ufeff// 😀\r\nconst inner = 1;\r\nexport { inner as /* public */\r\n  bound };\r\n",
    );
    expect(read("src/barrel.ts")).toBe('export {\n  bound as\n    roof,\n} from "./own";\n');
    expect(read("src/use.ts")).toEndWith("bound + roof;\n");
  });

  test("files outside the project are searched when they know a symbol by another name", async () => {
    const { call } = await project(
      {
        "tsconfig.json": TSCONFIG,
        "src/sum.ts": "export default /* main */\nfunction sum() {}\n",
        "src/mean.ts": "function mean() {}\nexport { mean /* old */ as\n  average };\n",
        "tools/first.ts": 'import add from "../src/sum";\nadd();\n',
        "tools/second.ts": 'import { average } from "../src/mean";\naverage();\n',
      },
      layout,
    );
    expect((await call({ action: "references", file: "src/sum.ts", line: 2, symbol: "sum" })).text).toContain("add()");
    expect((await call({ action: "references", file: "src/mean.ts", line: 1, symbol: "mean" })).text).toContain(
      "average()",
    );
  });
});

test.each([
  ["a comment in its braces", 'import { /* ) = ; */ total } from "@app/total";\ntotal();\n'],
  ["a late import", 'const { total } = await import("@app/total");\ntotal();\nexport {};\n'],
])("an import that the server cannot resolve makes references partial: %s", async (_, text) => {
  const settings = JSON.parse(TSCONFIG);
  settings.compilerOptions.paths = { "@app/*": ["./src/*"] };
  const files = { "tsconfig.json": JSON.stringify(settings), "src/total.ts": "export function total() {}\n" };
  const { call, write } = await project({ ...files, "tools/use.ts": text });
  const references = () => call({ action: "references", file: "src/total.ts", line: 1, symbol: "total" });
  expect(await references()).toMatchObject({ certainty: "partial", text: expect.stringContaining("tools/use.ts") });
  write("tools/use.ts", `import "../src/total";\n/*\n${text.replace("/* ) = ; */", "")}*/\n`);
  expect(await references()).toMatchObject({ certainty: "complete" });
});

test("scripts outside any project do not clash, also when their only export is in a namespace", async () => {
  const script = "const shared = 1;\nnamespace Own {\n  export type T = 1;\n}\n";
  const { call } = await project({ "a.ts": script, "b.ts": script });
  for (const file of ["a.ts", "b.ts", "*"])
    expect((await call({ action: "diagnostics", file })).text).toStartWith("OK");
});
