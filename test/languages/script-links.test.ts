import { expect, test } from "bun:test";
import fc from "fast-check";
import ts from "typescript5";
import { Grammars } from "#analysis/syntax/grammars.ts";
import { scriptSyntax } from "#languages/typescript/syntax.ts";
import { importLines, textAt } from "../support/script-facts.ts";

const { links } = scriptSyntax(new Grammars());

/** What TypeScript itself makes of a file, under the option that makes the fewest files modules. */
function compilerView(text, path) {
  const options = { allowJs: true, noLib: true, noResolve: true, types: [], moduleDetection: 1, jsx: 1 };
  const getSourceFile = (name, how) => (name === path ? ts.createSourceFile(name, text, how) : undefined);
  const program = ts.createProgram([path], options, { ...ts.createCompilerHost(options), getSourceFile });
  program.getTypeChecker();
  const file = program.getSourceFile(path);
  const named = [...file.imports, ...file.moduleAugmentations.filter(ts.isStringLiteral)];
  const addsGlobals =
    file.moduleAugmentations.length > 0 || !!file.symbol?.globalExports || file.jsGlobalAugmentations?.size > 0;
  return {
    specifiers: named.map((literal) => literal.text),
    isGlobal: !(file.externalModuleIndicator || file.commonJsModuleIndicator) || addsGlobals,
  };
}

test.each([
  ['import a, { b, c as d, type E } from "m";', ["m: default as a, b, c as d, E"]],
  ['import a, * as all from "m"; import "side";', ["m: default as a, * as all", "side"]],
  ['import { "a-b" as c } from "m" with { type: "json" };', ["m: a-b as c"]],
  ['export { a, b as c, default, default as d } from "m";', ["export m: a, b as c, default, default as d"]],
  ['export * from "m"; export * as n from "o"; export {} from "p";', ["export m: *", "export o: * as n", "export p"]],
  ['import { a as b } from "m"; export { b as c };', ["m: a as b", "export m: a as c"]],
  ['import a from "m"; export { a };', ["m: default as a", "export m: default as a"]],
  ['import { a } from "m"; export default a;', ["m: a", "export m: a as default"]],
  ['import * as a from "m"; export { a as b };', ["m: * as a", "export m: * as b"]],
  ['import a = require("m"); export import b = require("n");', ["m: * as a", "export n: * as b"]],
  ['export const a = import(\n// late )\n"m"); import(`n`); import(name);', ["m", "n"]],
  ['const { a, b: c = 1, ...rest } = await import("m");', ["m: a, b as c, *"]],
  ['export type A = import("m").B.C | typeof import("n");', ["m: B", "n"]],
  ['declare module "m" { import a from "n"; export * from "o"; }', ["m", "n: default as a", "export o: *"]],
  ['/// <reference path="a.d.ts" />\n/// <reference types="node"/>\n/// <reference lib="dom" />', ["./a.d.ts", "node"]],
  ["/** @jsxImportSource preact */", ["preact/jsx-runtime", "preact/jsx-dev-runtime"]],
  ['// import "a"\nconst s = `\nimport "b"`, r = /require("c")/; x.require("d"); /** import("e") */', []],
])("TypeScript: %s", (text, expected) => {
  expect(importLines(links(text, "/a.ts"))).toEqual(expected);
});

test.each([
  ['const a = require("m"), { b, c: d } = require("n");', ["m: * as a", "n: b, c as d"]],
  ['const a = require("m").b; require("n").c(); require("o")();', ["m: b as a", "n: c", "o"]],
  ['module.exports = require("m");', ["export m: *"]],
  ['exports.a = require("m").b; exports.c = require("n");', ["export m: b as a", "export n: * as c"]],
  ['module.exports = { a: require("m"), ...require("n") };', ["export m: * as a", "export n: *"]],
  ['/** @param {import("m").A} a */ function f(a) {}', ["m: A"]],
  ['/**\n * @import {\n *   A as B\n * } from "m"\n * @import * as c from "n"\n */', ["m: A as B", "n: * as c"]],
])("JavaScript: %s", (text, expected) => {
  expect(importLines(links(text, "/a.js"))).toEqual(expected);
});

test("an import's places are counted in UTF-16 units", () => {
  const text =
    '/* é😀 */\r\nimport { ü as 𝒳 } from "./日本";\r\n/** 😀 @import { A } from "./b" */\r\nconst { c } = require("./c");';
  const places = links(text, "/a.js").imports.map(({ at, statement, names: [first] }) =>
    [at, first.at, first.alias?.at, statement].map((extent) => textAt(text, extent)),
  );
  expect(places).toEqual([
    ["./日本", "ü", "𝒳", 'import { ü as 𝒳 } from "./日本";'],
    ["./b", "A", undefined, 'import { A } from "./b"'],
    ["./c", "c", undefined, 'const { c } = require("./c");'],
  ]);
});

test.each([
  ["/a.js", "#!/usr/bin/env node\nif (done) return;\nmodule.exports = <b>it's {1}</b>;"],
  ["/a.mjs", "await 1; @sealed export class A { accessor b; static #c; }"],
  ["/a.ts", "const a = <T>(b); class C { constructor(@Inject() private d) {} }"],
  ["/a.tsx", "const a = <T,>(b: T) => <i />;"],
  ["/a.d.ts", "export const a: number; function f(): void;"],
  ["/a.d.css.ts", "export const a: string;"],
])("%s parses cleanly", (path, text) => {
  expect(links(text, path).isClean).toBe(true);
});

test("a file with a syntax error is not clean", () => {
  expect(links('import a from "a"; function f( {', "/a.ts").isClean).toBe(false);
});

test("a reference to a built-in library is global", () => {
  expect(links('/// <reference lib="dom" />\nexport const a = 1;', "/a.ts").isGlobal).toBe(true);
});

const STATEMENTS = {
  "/a.ts": [
    "const a = 1 ;",
    "export const b = 1 ;",
    "export { } ;",
    "await 1 ;",
    "import.meta.url ;",
    "namespace N { export const c = 1 ; }",
    "import q = N.c ;",
    'import { d } from "d" ;',
    'import e = require ( "e" ) ;',
    'export { } from "f" ;',
    'export * from "g" ;',
    'type H = import ( "h" ) . H ;',
    "void import ( `i` ) ;",
    "export { } ; declare global { var j : 1 ; }",
    'export const k = 1 ; declare module "k" { }',
  ],
  "/a.d.ts": [
    "declare const a : 1 ;",
    "export = a ;",
    "export declare const b : 1 ; export as namespace B ;",
    'declare module "c" { import d from "d" ; }',
    'import e from "e" ;',
  ],
  "/a.js": [
    "var a = 1 ;",
    'require ( "b" ) ;',
    "function c ( ) { require ( a ) ; }",
    "module.exports = 1 ;",
    "exports.d = 1 ;",
    "exports = 1 ;",
    'Object.defineProperty ( exports , "e" , { } ) ;',
    "App.start = function ( ) { } ;",
    "export const f = 1 ;",
    '\n/**@type{import("g").G}*/\nvar g ;',
  ],
};

test.each(Object.keys(STATEMENTS))("%s has TypeScript's imports and scope, wherever its comments are", (path) => {
  const gaps = fc.array(fc.constantFrom(" ", "/* import 'x' ) */", "/**/ ", "\t"), { minLength: 1 });
  const property = fc.property(fc.shuffledSubarray(STATEMENTS[path], { maxLength: 3 }), gaps, (statements, gap) => {
    let count = 0;
    const text = statements.join("\r\n").replaceAll(" ", () => gap[count++ % gap.length]);
    const [found, expected] = [links(text, path), compilerView(text, path)];
    expect(found.isClean).toBe(true);
    expect(found.imports.map(({ specifier }) => specifier)).toEqual(expect.arrayContaining(expected.specifiers));
    expect(found.isGlobal).toBe(expected.isGlobal);
  });
  fc.assert(property, { seed: 12, numRuns: 150 });
});
