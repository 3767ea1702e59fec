import { expect, spyOn, test } from "bun:test";
import { LARGE_BYTES } from "#analysis/index/code-index.ts";
import { Sources } from "#lsp-client/files/sources.ts";
import { cliProject } from "../support/cli.ts";
import { project } from "../support/project.ts";
import { TSCONFIG } from "../support/shop.ts";

const COUNT = 4500;
const repeated = (make) =>
  Array.from({ length: COUNT }, (_, index) => make(index, "x".repeat(LARGE_BYTES / COUNT))).join("");
const LARGE = {
  "large.py": repeated((index, pad) => `def f${index}():\n    return "${pad}"\n`),
  "bundle.js": repeated((index, pad) => `function f${index}(e){return total(e,"${pad}")}`),
};

test.each(Object.keys(LARGE))("the parse of %s holds up no other call, and gives every declaration", async (file) => {
  const { call } = await project({ [file]: LARGE[file], "small.py": "def one(): ...\n" });
  await call({ action: "symbols", file: "small.py" });
  const ended = [];
  const outline = (name) => call({ action: "symbols", file: name }).finally(() => ended.push(name));
  const [large] = await Promise.all([outline(file), outline("small.py")]);
  expect(ended).toEqual(["small.py", file]);
  expect(large.symbols.map(({ name }) => name)).toEqual(Array.from({ length: COUNT }, (_, index) => `f${index}`));
  expect((await call({ action: "source", symbol: "f4321" })).source[0].text).toMatch(/^\w+ f4321\(/);
});

test("a bundle's thousands of occurrences are each judged by the declaration around them", async () => {
  const { call } = await project({
    "tsconfig.json": TSCONFIG,
    "src/cart.ts": "export function total() {}\n",
    "lib/bundle.js": `${LARGE["bundle.js"]}class Late{total(){}}/* total */`,
  });
  const {
    certainty,
    locations,
    possible = [],
    text,
  } = await call({ action: "references", file: "src/cart.ts", symbol: "total" });
  expect([certainty, locations.length, possible]).toEqual(["complete", 1, []]);
  expect(text).toContain("1 mention");
});

test("a large file is parsed after the parse of another has failed", async () => {
  const { call, path } = await project(LARGE);
  const { readIfText } = Sources.prototype;
  const reading = spyOn(Sources.prototype, "readIfText").mockImplementation(function (file) {
    if (file === path("large.py")) throw new Error("Out of luck.");
    return readIfText.call(this, file);
  });
  const failed = await call({ action: "symbols", file: "large.py" }).finally(() => reading.mockRestore());
  expect(failed.text).toContain("Out of luck.");
  for (const file of Object.keys(LARGE)) expect((await call({ action: "symbols", file })).symbols).toHaveLength(COUNT);
});

test("impact follows a symbol into a bundle that imports it", async () => {
  const { call } = await project({
    "package.json": '{ "type": "module" }',
    "cart.js": "export function total() {}\nexport function late() {}\n",
    "bundle.js": `import{late}from"./cart.js";${LARGE["bundle.js"]}function last(){late()}`,
  });
  const { dependents } = await call({ action: "impact", file: "cart.js", symbol: "late" });
  expect(dependents.map(({ file, name }) => `${file} ${name}`)).toEqual(["bundle.js last"]);
});

test("an outline of thousands is paged, and the CLI prints the same text with its details and without", async () => {
  const functions = Array.from({ length: 7000 }, (_, index) => `function f${index}() {}\n`).join("");
  const { sextant, json } = cliProject({ "many.js": `${functions}class Last { size() {} }\n` });
  const args = ["symbols", "many.js", "--page", "24"];
  const { symbols, text } = await json(args);
  expect(symbols).toHaveLength(7001);
  expect(symbols.at(-1)).toMatchObject({ file: "many.js", line: 7001, column: 7, children: [{ name: "size" }] });
  expect(text).toMatch(/\nclass Last 7001 \(1 member\)\nInner levels are left out.*\nPage 24 of 24\.$/);
  expect((await sextant(args)).stdout).toBe(`${text}\n`);
});
