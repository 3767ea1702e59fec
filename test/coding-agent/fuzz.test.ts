import { expect, test } from "bun:test";
import fc from "fast-check";
import { ACTIONS } from "#coding-agent/actions.ts";
import { SHOP } from "../support/example.ts";
import { project } from "../support/project.ts";

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const runs = (count) => ({ seed: SEED, numRuns: count * Number(process.env.FUZZ_SCALE ?? 1) });

/** What a JavaScript runtime or Node says, and no message written for the caller would. */
const CRASH =
  /\b(Type|Range|Reference|Syntax)Error\b|is not (a function(?! or)|an object|iterable)|Cannot read prop|ERR_[A-Z]+|\bE[A-Z]{4,}:|Invalid regular expression|Maximum call stack|[Ii]nternal error|\n\s+at .*:\d+:\d+/;

function expectClear({ content, details }) {
  const { text } = content[0];
  expect(["complete", "partial", "failed"]).toContain(details.certainty);
  expect(text).not.toMatch(CRASH);
  // A server that cannot read a request may never answer it.
  expect(text).not.toContain("Timed out");
  expect(text.length).toBeWithin(2, 8000);
  if (details.certainty === "failed") expect(details.applied).not.toBe(true);
}

const pieces = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 6 }).map((chosen) => chosen.join(""));
const awkward = fc.oneof(
  fc.string({ unit: "binary", maxLength: 12 }),
  pieces(
    "total",
    "Item",
    "#",
    "0",
    "2",
    "-1",
    "1e9",
    ".",
    "::",
    "(",
    "[",
    "\\",
    "*",
    "$",
    " ",
    "\n",
    "\0",
    "\ud800",
    "é",
  ),
  fc.constantFrom("__proto__", "constructor", "x".repeat(20_000), "a.".repeat(3000)),
);
const paths = pieces(
  "src",
  "/",
  "cart.ts",
  ".",
  "*",
  "**",
  "{",
  "}",
  ",",
  "[",
  "]",
  "(",
  "!",
  "?",
  "\\",
  "\0",
  "%",
  " ",
)
  // Paths stay inside the scratch project.
  .filter((path) => !path.includes(".."))
  .map((path) => `./${path}`);
const often = (...values) => ({ weight: 4, arbitrary: fc.constantFrom(...values) });
const notText = fc.anything({ maxDepth: 1 }).filter((value) => typeof value !== "string");

const parameters = fc.record(
  {
    action: fc.oneof(
      {
        weight: 20,
        arbitrary: fc.constantFrom(...ACTIONS.map(({ name }) => name).filter((name) => name !== "reload")),
      },
      awkward,
    ),
    file: fc.oneof(often("src/cart.ts", "src/receipt.ts", "src", "*", "", "tsconfig.json", "x".repeat(5000)), paths),
    line: fc.oneof(often(1, 4, 8, 11, null), fc.integer(), fc.double()),
    symbol: fc.oneof(often("total", "Item", "items#2", "Item.price", null), awkward),
    query: fc.oneof(often("0", "all", "total", "textDocument/hover", "shutdown", null), awkward),
    new_name: fc.oneof(often("sum", "src/moved.ts", ""), paths),
    payload: fc.oneof(often(null, "{}", "[", "1"), fc.json({ maxDepth: 2 })),
    apply: fc.constantFrom(true, false, null),
    force: fc.constantFrom(true, false, null),
    timeout: fc.oneof(often(60, null, -1, 1e9), fc.double()),
  },
  { requiredKeys: ["action"] },
);

test("any parameters get an answer or a clear error, and a failure changes nothing", async () => {
  const { tool, git, call } = await project(SHOP);
  git("add", ".");
  git("commit", "-qm", "first");
  const mistyped = fc
    .tuple(parameters, fc.constantFrom("action", "file", "line", "symbol", "apply", "timeout", "other"), notText)
    .map(([params, key, value]) => ({ ...params, [key]: value }));
  const anyParameters = fc.oneof(
    { weight: 8, arbitrary: parameters },
    { weight: 2, arbitrary: mistyped },
    notText,
    awkward,
  );
  const property = fc.asyncProperty(anyParameters, async (params) => {
    const result = await tool.execute(params);
    expectClear(result);
    if (result.details.applied && params.action !== "undo") expect((await call({ action: "undo" })).applied).toBe(true);
    expect(git("status", "--porcelain")).toBe("");
  });
  await fc.assert(property, runs(400));
  expect((await call({ action: "diagnostics", file: "src" })).errorCount).toBe(1);
});

test("any symbol selector gets an answer or a clear error", async () => {
  const { tool } = await project(SHOP);
  const place = fc.constantFrom({}, { file: "src/cart.ts" }, { file: "src/cart.ts", line: 8 });
  const property = fc.asyncProperty(awkward, place, async (symbol, where) => {
    expectClear(await tool.execute({ action: "definition", symbol, ...where }));
  });
  await fc.assert(property, { ...runs(400), examples: [["\ud800", {}]] });
});

test("name#N selects the Nth whole word, exact matches first, in any script", async () => {
  const names = fc.constantFrom(
    "a",
    "A",
    "ab",
    "a_",
    "$a",
    "a$",
    "a1",
    "é",
    "É",
    "aé",
    "数",
    "数据",
    "𝒜",
    "a𝒜",
    "İ",
    "ß",
  );
  const { call, write } = await project({
    "tsconfig.json": '{ "compilerOptions": { "lib": ["es5"] } }',
    "line.ts": "",
  });
  const cases = [fc.array(names, { minLength: 1, maxLength: 6 }), names, fc.integer({ min: 1, max: 3 })];
  const property = fc.asyncProperty(...cases, async (declared, wanted, nth) => {
    // Each block declares a variable of its own, so its one reference shows which was selected.
    let line = "/* 😀 */";
    const words = declared.map((name) => {
      const column = line.length + " { let ".length + 1;
      line += ` { let ${name}; }`;
      return { name, column };
    });
    write("line.ts", `${line}\n`);
    const exact = words.filter(({ name }) => name === wanted);
    const matches = exact.length > 0 ? exact : words.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
    const answer = await call({ action: "references", file: "line.ts", line: 1, symbol: `${wanted}#${nth}` });
    if (nth <= matches.length) expect(answer.locations).toMatchObject([{ column: matches[nth - 1].column }]);
    else expect(answer).toMatchObject({ certainty: "failed", text: expect.stringContaining(line) });
  });
  await fc.assert(property, runs(200));
});
