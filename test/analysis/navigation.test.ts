import { describe, expect, test } from "bun:test";
import { encode } from "gpt-tokenizer";
import { project } from "../support/project.ts";
import { filesOf, SHOPS, TSCONFIG } from "../support/shop.ts";

for (const [language, shop] of Object.entries(SHOPS)) {
  shop.test(`${language}: each reading action answers by name, as the first call too`, async () => {
    const made = await project(shop.files, shop.layout);
    shop.prepare?.(made);
    const { call } = made;
    const symbol = shop.symbol ?? "tally";
    const caller = shop.symbol ? "Total" : "total";
    const callers = await call({ action: "callers", symbol });
    expect(callers).toMatchObject({
      certainty: "complete",
      locations: [{ file: shop.user, name: expect.stringContaining(caller) }],
    });
    const { line } = callers.locations[0];
    expect((await call({ action: "definition", file: shop.user, line, symbol })).locations).toMatchObject([
      { file: shop.library },
    ]);
    expect((await call({ action: "hover", symbol })).text).toContain(symbol);
    expect((await call({ action: "source", file: shop.user, line, symbol })).source).toMatchObject([
      { file: shop.library, text: expect.stringContaining(shop.files[shop.library].trim().split("\n").at(-1)) },
    ]);
    expect((await call({ action: "symbols", file: shop.library })).symbols).toMatchObject([
      { name: symbol, kind: "function" },
    ]);
    expect(filesOf((await call({ action: "symbols", file: "*", query: "tall" })).symbols)).toEqual([shop.library]);
    const callees = await call({ action: "callees", symbol: caller });
    // clangd 19 has incoming calls only.
    if (language === "C" && !callees.success) expect(callees.text).toContain("does not support");
    else expect(callees.locations).toMatchObject([{ file: shop.user, line, name: symbol }]);
    expect((await call({ action: "capabilities", file: shop.user })).text).toContain("references");
    const { pid } = (await call({ action: "status", file: shop.user })).servers.find(({ state }) => state === "ready");
    const reloaded = (await call({ action: "reload", file: shop.user })).servers.find(({ state }) => state === "ready");
    expect(reloaded.pid).not.toBe(pid);
  });

  shop.test(`${language}: a BOM and CRLF shift no column`, async () => {
    const columns = async (save) => {
      const made = await project({ ...shop.files, [shop.library]: save(shop.files[shop.library]) }, shop.layout);
      shop.prepare?.(made);
      const line = shop.files[shop.user].split("\n").findLastIndex((text) => /tally/i.test(text)) + 1;
      return (await made.call({ action: "definition", file: shop.user, line, symbol: shop.symbol ?? "tally" }))
        .locations;
    };
    const plain = await columns((text) => text);
    expect(plain).toHaveLength(1);
    expect(await columns((text) => `\ufeff${text.replaceAll("\n", "\r\n")}`)).toEqual(plain);
  });
}

const SHAPES = {
  "tsconfig.json": TSCONFIG,
  "src/shapes.ts": `export interface Shape {
  area(): number;
}

/** A **round** shape. See [the docs](https://example.com/round). */
export class Circle implements Shape {
  #name = "😀";
  area() {
    const local = this.#name.length + this.#name.length;
    return local;
  }
}

export class Square implements Shape {
  area() {
    return 4;
  }
}

/** Makes one. */
export function make(kind: "circle"): Circle;
export function make(kind: "square"): Square;
export function make(
  kind: string,
): Shape {
  return kind === "circle" ? new Circle() : new Square();
}

export const größe = 1, größer = größe + größe;
`,
  "src/index.ts": 'export { make } from "./shapes";\n',
  "src/use.ts": `import { make } from "./index";
const round = make("circle");
make("square");
make("square");
export const long = [${'"padding", '.repeat(100)}make("circle"), round];
`,
};

describe("addressing and output", () => {
  const file = "src/shapes.ts";

  test("by line", async () => {
    const { call } = await project(SHAPES);
    const hover = async (line, symbol) => (await call({ action: "hover", file, line, symbol })).text;
    const column = async (line, symbol) => {
      const { result } = await call({ action: "request", query: "textDocument/prepareRename", file, line, symbol });
      return (result.range ?? result).start.character + 1;
    };
    expect([
      await column(9, "#name"),
      await column(9, "#name#2"),
      await column(29, "größe#2"),
      await column(6, "CIRCLE"),
    ]).toEqual([24, 44, 34, 14]);
    expect(await hover(8)).toContain("Circle.area()");
    expect(await hover(29, "größe#4")).toMatch(/occurs 3 time.*\n {2}29: export const/);
    expect(await hover(9, "loc")).toContain("is not on line 9");
    expect(await hover(12, "local")).toContain("The nearest lines that hold it: 10, 9.");
    expect(await hover(30, "x")).toContain("has 29 lines");
    expect((await call({ action: "references", file, line: 8 })).text).toContain("needs symbol");
    expect((await call({ action: "hover", file: "src/shape.ts", line: 1 })).text).toContain(
      "Did you mean src/shapes.ts?",
    );
    expect(
      (await call({ action: "type_definition", file: "src/use.ts", line: 2, symbol: "round" })).locations,
    ).toMatchObject([{ file, line: 6 }]);
  });

  for (const language of ["TypeScript 7", "TypeScript 5"]) {
    test(`by name, on ${language}`, async () => {
      const { call } = await project(SHAPES, SHOPS[language].layout);
      const references = await call({ action: "references", symbol: "make" });
      expect(references.text).toStartWith("Found 9 references in 3 files\n");
      expect(references.text).toContain('\n3,4: make("square");\n');
      expect(references.text).toMatch(/\n5: ….{0,160}make\("circle"\), round\];$/);
      const ambiguous = await call({ action: "references", symbol: "area" });
      expect(ambiguous.certainty).toBe("failed");
      expect(ambiguous.text).toContain('file: "src/shapes.ts", line: 15, symbol: "area"  (Square.area)');
      expect((await call({ action: "source", symbol: "Square.area" })).text).toBe(
        "src/shapes.ts:15-17\n  area() {\n    return 4;\n  }",
      );
      expect((await call({ action: "source", symbol: "make" })).source).toMatchObject([{ line: 20, endLine: 27 }]);
      expect((await call({ action: "source", file: "src/use.ts", symbol: "make" })).source).toMatchObject([
        { file, line: 20 },
      ]);
      expect(
        (await call({ action: "implementation", symbol: "Shape.area" })).locations.map(({ line }) => line),
      ).toEqual([8, 15]);
      expect((await call({ action: "hover", symbol: "Circle" })).text).toBe(
        "class Circle\nA round shape. See the docs.",
      );
      expect((await call({ action: "hover", symbol: "Oval.area" })).text).toContain("Did you mean Shape.area or");
      const { text } = await call({ action: "symbols", file });
      expect(text).toContain("class Circle 6-12\n  property #name 7\n  method area 8-11\nclass Square");
      expect((await call({ action: "symbols", file: "src/use.ts" })).text).not.toContain("make");
    });
  }

  test("a definition shows a signature that runs over several lines", async () => {
    const { call } = await project({
      "a.py": "def tally(\n    n: int,\n    step: int = 1,\n) -> int:\n    return n\n",
    });
    expect((await call({ action: "definition", symbol: "tally" })).text).toBe(
      "a.py:1:5: def tally(n: int, step: int = 1) -> int:",
    );
  });

  test("the source of a Python property is its getter and setter", async () => {
    const getter = "    @property\n    def size(self):\n        return 1\n\n";
    const setter = "    @size.setter\n    def size(self, n):\n        pass\n\n";
    const { call } = await project({
      "a.py": `class Box:\n${getter}${setter}    def grow(self):\n        self.size = 2\n`,
    });
    expect((await call({ action: "source", symbol: "Box.size" })).source).toMatchObject([
      { text: (getter + setter).trimEnd() },
    ]);
  });

  test("Python still finds references after a search was aborted", async () => {
    const { call } = await project(SHOPS.Python.files);
    const search = { action: "references", file: "shop/sums.py", line: 1, symbol: "tally" };
    await call(search);
    const { pid } = (await call({ action: "status" })).servers.find(({ state }) => state === "ready");
    process.kill(pid, "SIGSTOP");
    const aborted = await call(search, AbortSignal.timeout(300));
    process.kill(pid, "SIGCONT");
    expect(aborted.text).toBe("Cancelled.");
    for (const _ of [1, 2]) expect((await call(search)).locations).toHaveLength(3);
  });

  test("bad input names its cause", async () => {
    const { call } = await project({
      ...SHAPES,
      "notes.xyz": "",
      "src/wide.ts": Buffer.from("\ufefflet a;", "utf16le"),
    });
    for (const [params, message] of [
      [{ action: "refrences" }, "Did you mean references?"],
      [{ action: "hover", place: file }, 'Unknown parameter "place"'],
      [{ action: "hover", file, line: -1 }, "line must be a whole number from 1"],
      [{ action: "code_actions" }, "needs file"],
      [{ action: "diagnostics", file: "notes.xyz" }, "No language server is configured for .xyz files"],
      [{ action: "diagnostics", file: "lib/**/*.ts" }, "No file matches"],
      [{ action: "hover", file: "src/wide.ts", line: 1 }, "is not UTF-8"],
      [{ action: "request", query: "shutdown" }, "use reload"],
      [{ action: "request", query: "x/y", payload: "{" }, "not valid JSON"],
      [{ action: "request", query: "x/y", payload: '{"a":1}' }, 'Parameters: {"a":1}'],
    ]) {
      expect(await call(params)).toMatchObject({ certainty: "failed", text: expect.stringContaining(message) });
    }
    expect((await call({ action: "status", file: null, line: null })).success).toBe(true);
  });

  test("hints come only on request", async () => {
    const { call } = await project({ "tsconfig.json": TSCONFIG, "src/a.ts": "const unused = 1;\nexport {};\n" });
    expect((await call({ action: "diagnostics", file: "src/a.ts" })).text).toStartWith("OK");
    expect((await call({ action: "diagnostics", file: "src/a.ts", query: "all" })).diagnostics).toMatchObject([
      { severity: "hint" },
    ]);
  });

  test("the description is under 2 KB, and with the schema under 900 tokens", async () => {
    const { tool } = await project();
    expect(Buffer.byteLength(tool.description)).toBeLessThan(2048);
    expect(encode(tool.description + JSON.stringify(tool.parameters)).length).toBeLessThan(900);
  });
});
