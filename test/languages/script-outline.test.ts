import { expect, test } from "bun:test";
import { Grammars } from "#analysis/syntax/grammars.ts";
import { scriptSyntax } from "#languages/typescript/syntax.ts";
import { flattened, outlineLines, partsOf, regionTexts, textAt } from "../support/script-facts.ts";

const { outline, links } = scriptSyntax(new Grammars());
const linesOf = (text, path = "/a.ts") => outlineLines(outline(text, path).declarations).join("\n");
const find = (text, name, path = "/a.ts") =>
  flattened(outline(text, path).declarations).find((declaration) => declaration.name === name);

test("TypeScript's declarations have its own kinds", () => {
  const text = `
    import { Base } from "./base";
    export function pick(a: string): string;
    export function pick(a: unknown) { const local = 1; const inner = () => local; class Hidden {} return a; }
    export abstract class Cart<T> extends shop.Base<T> implements Sized {
      static #count = 0;
      constructor(private readonly items: T[], public owner = "", plain = 1) { super(); }
      get size() { return 1; }
      set size(value) {}
      abstract total(): number;
      *[Symbol.iterator]() {}
    }
    interface Sized extends Partial<Countable> { size: number; grow(): void; options: { deep: true }; (): void }
    export type Props = Shared & ({ title: string } | Readonly<{ "aria-label": string }>);
    const enum Mode { On, Off = 2 }
    export namespace Geometry.Flat { export const sides = 4; let secret; }
    let first = 1, { second, third: [fourth] } = pair;
    export const settings = { port: 80, start() {}, nested: { first } } as const;
    export { Mode as State };
    export default function () {}`;
  expect(linesOf(text)).toBe(`+function pick
+function pick
  const inner
  class Hidden
+class Cart < shop.Base, Sized
  property #count
  +constructor constructor
  property items
  +property owner
  +getter size
  +setter size
  +method total
  +method [Symbol.iterator]
interface Sized < Countable
  property size
  method grow
  property options
    property deep
+type Props < Shared
  +property title
  +property aria-label
+enum Mode as State
  +member On
  +member Off
+namespace Geometry
  +namespace Flat
    +const sides
    let secret
let first
let second
let fourth
+const settings
  +property port
  +method start
  +property nested
    +property first
+function default`);
});

test("CommonJS exports, prototypes and assigned fields are declarations, and a require is none", () => {
  const text = `
    const { join } = require("path"), os = require("os").EOL;
    /** @typedef {{ x: { y: 1 } }} Point */
    /** @typedef { import("./cart.js").Cart } Cart */
    function greet() {}
    function Shape(sides) { this.sides = sides; this.sides++; }
    Shape.prototype.area = function () {};
    Object.assign(Shape.prototype, { draw() {} });
    Shape.unit = 1;
    class Timer { reset() { this.ticks = 0; this.last = 0; } constructor() { this.ticks = 1; this.reset = bind(); } }
    window.onload = function () {};
    exports.wave = exports.late = void 0;
    exports.wave = () => {};
    module.exports = { greet, Figure: Shape, join, limit: 3, stop() {}, fs: require("fs") };`;
  expect(linesOf(text, "/a.js")).toBe(`+type Point
+function greet
+function Shape as Figure
  +property sides
+method Shape.area
+method Shape.draw
+property Shape.unit
class Timer
  method reset
  property last
  constructor constructor
  property ticks
+function wave
+property limit
+method stop`);
});

test.each([
  ["/a.js", "module.exports = function build() {};", "+function build as default"],
  ["/a.js", "module.exports = class { run() {} };", "+class default\n  +method run"],
  ["/a.js", "var app = (module.exports = {}); app.use = function () {};", "+var app as default\n+method app.use"],
  [
    "/a.js",
    "(function () { function A() {} A.prototype.b = function () {}; exports.A = A; })();",
    "+function A\n+method A.b",
  ],
  ["/a.js", "export function make() { A.prototype.b = () => {}; }", "+function make\n  method A.b"],
  ["/a.js", "try { var late = 1; let block = 2; } catch {}", "+var late"],
  ["/a.ts", "const a = 1; export default a;", "+const a as default"],
  ["/a.ts", "export default define({ name: 'a', methods: { save() {} } });", "+export default\n  method save"],
  ["/a.ts", "namespace N { export function f() {} }", "+namespace N\n  +function f"],
  ["/a.ts", "export {}; declare global { var flag: 1 }", "+namespace global\n  +var flag"],
  ["/a.d.ts", "declare module 'm' { function f(): void }", "+module m\n  +function f"],
  ["/a.d.ts", "declare function f(): void; declare const g: 1; export = f;", "+function f as default\nconst g"],
])("%s: %s", (path, text, expected) => {
  expect(linesOf(text, path)).toBe(expected);
});

test.each([
  ["f", "/** Doc. */\n", "", "export async function f<T>(a = ')'): Promise<T>", " /* } */ ", "{ return `}`; }", ""],
  ["f", "// One.\n// Two.\n", "", "export const f = (a: number): object =>", " ", "({ a })", ";"],
  ["n", "", "", "const n: number", " =\n  ", "(1 + 2)", ";"],
  ["T", "", "", "export type T<A = 1>", " = ", "| { a: A }\n  | null", ";"],
  ["C", "/** Doc. */\n", "@one()\n@two\n", "export default class C extends D", " ", "{}", ""],
  ["C", "", "", "export @one class C", " ", "{}", ""],
  ["f", "", "", "declare function f(): void", "", "", ";"],
])("the parts of %s: %s%s%s", (name, doc, decorators, signature, between, body, end) => {
  const whole = decorators + signature + between + body + end;
  const source = `// License.\n\nlet é = "😀"; // Trailing.\n${doc}${whole} // After.\n`;
  for (const lineEnd of ["\n", "\r\n"]) {
    const saved = (part) => part.replaceAll("\n", lineEnd) || undefined;
    const declaration = find(saved(source), name);
    expect(textAt(saved(source), declaration.at)).toBe(name);
    expect(partsOf(saved(source), declaration)).toEqual({
      doc: saved(doc.trimEnd()),
      whole: saved(whole),
      signature: saved(signature),
      body: saved(body),
    });
  }
});

test("a member's whole has its decorators, and a shared statement is split", () => {
  const text = "class A {\n  /** Doc. */\n  @Input() public b?: string = 'c';\n}\nconst d = 1, { e, f = 2 } = g;";
  expect(partsOf(text, find(text, "b"))).toEqual({
    doc: "/** Doc. */",
    whole: "@Input() public b?: string = 'c';",
    signature: "public b?: string",
    body: "'c'",
  });
  expect(["d", "e", "f"].map((name) => textAt(text, find(text, name).whole))).toEqual(["d = 1", "e", "f = 2"]);
});

test("a name's role follows its value", () => {
  const text = "const a = (() => 1) as F, b = class {}, c = 1, d: { (): void } = dual();";
  expect(outline(text, "/a.ts").declarations.map(({ role }) => role)).toEqual([
    "callable",
    "type",
    "value",
    "callable",
  ]);
});

test.each(["/a.js", "/a.tsx"])("%s: the code inside a template is in no region", (path) => {
  const text = `#!/bin/x\nf(\`😀\${g("a") /* b */}c\`, /\\/\\/"/, <i d='e'>it's {h}</i>); // 𝒳`;
  expect(regionTexts(text, outline(text, path))).toEqual([
    "comment #!/bin/x",
    "string `😀${",
    'string "a"',
    "comment /* b */",
    "string }c`",
    'string /\\/\\/"/',
    "string 'e'",
    "string it's ",
    "comment // 𝒳",
  ]);
});

test("a minified file of 10 MB is read whole", () => {
  const line = (index) => `exports.f${index}=function(a){return require("m")+"${"é".repeat(150)}"},`;
  const text = `${Array.from({ length: 50_000 }, (_, index) => line(index)).join("")}0`;
  expect(text.length).toBeGreaterThan(9_500_000);
  const { declarations, isClean } = outline(text, "/a.js");
  expect([declarations.length, textAt(text, declarations.at(-1).at), isClean]).toEqual([50_000, "f49999", true]);
  expect(links(text, "/a.js").imports).toHaveLength(50_000);
});

const NESTINGS = {
  arrays: (depth) => `x = ${"[".repeat(depth)}${"]".repeat(depth)}`,
  objects: (depth) => `const x = ${"{ a: ".repeat(depth)}1${"}".repeat(depth)}`,
  functions: (depth) => `${"function f() {\n".repeat(depth)}${"}".repeat(depth)}`,
  arrows: (depth) => `const x = ${"a =>\n".repeat(depth)}1`,
  conditions: (depth) => `x = ${"a\n? b\n: ".repeat(depth)}1`,
  branches: (depth) => `${"if (a) b();\nelse ".repeat(depth)}c();`,
  sums: (depth) => `x = ${'"a" +\n'.repeat(depth)}1`,
  calls: (depth) => `x${"\n.b(1, 2)".repeat(depth)}`,
  templates: (depth) => `${"`${".repeat(depth)}1${"}`".repeat(depth)}`,
};

test.each(Object.keys(NESTINGS))("%s that nest too deeply for the parser are refused, and do not crash it", (kind) => {
  const isClean = (depth) => [outline, links].map((read) => read(NESTINGS[kind](depth), "/a.js").isClean);
  expect(isClean(900)).toEqual([true, true]);
  expect(isClean(200_000)).toEqual([false, false]);
});

test.each([
  ["statements without semicolons", "export const a = b.c ? 1 : 2\n".repeat(20_000)],
  ["sibling elements", `<svg>${'<path d="M-1.5" x={1} />'.repeat(20_000)}</svg>`],
  ["brackets in strings and comments", 'f("(("); // [[\n/* {{ */'.repeat(20_000)],
  ["a long union", `type A =\n${'  | "a"\n'.repeat(20_000)}`],
])("%s are not taken for nesting", (_, text) => {
  expect(links(text, "/a.tsx").isClean).toBe(true);
});
