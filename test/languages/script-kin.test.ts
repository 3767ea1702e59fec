import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { CONFORMANCE } from "../support/conformance.ts";
import { linkModules } from "../support/installed.ts";
import { judgedProject } from "../support/kin.ts";
import { npmPackage, testWith } from "../support/project.ts";
import { refactoring, TYPESCRIPTS } from "../support/refactoring.ts";

for (const language of TYPESCRIPTS) {
  test(`${language}: CommonJS exports, prototypes and typings keep one name`, async () => {
    const p = await judgedProject(
      language,
      {
        "package.json": '{ "dependencies": { "next": "*" } }',
        "tsconfig.json": '{ "compilerOptions": { "allowJs": true, "noEmit": true, "module": "node16", "types": [] } }',
        "words.js": `function «greet» (name) { return 'hi ' + name }
function «wave» () { return 'o/' }
module.exports = { «greet» }
module.exports.«wave» = «wave»
`,
        "index.js": "const { «greet» } = require('./words')\nmodule.exports = { «greet» }\n",
        "sum.js": "exports.«add» = function (a) { return a + 1 }\n",
        "sum.d.ts": "export function «add»(a: number): number;\n",
        "queue.js": `function Queue () { this.items = [] }
Queue.prototype.«put» = function (item) { return this.items.push(item) }
Queue.prototype.fill = function () { var self = this; return [1].map(function (n) { return self.«put»(n) }) }
Queue.prototype.onDrain = function () { return 'dry' }
Queue.prototype.emit = function (event) { return this[\`on\${event}\`]() }
Queue.prototype.toJSON = function () { return 'queue' }
module.exports = Queue
`,
        "stack.js": `const Base = require('./queue')
function Stack () { Base.call(this) }
require('util').inherits(Stack, Base)
Stack.prototype.«put» = function (item) { return -Base.prototype.«put».call(this, item) }
function Shelf () {}
Shelf.prototype.put = function () { return 'shelf' }
module.exports = { Stack, Shelf }
`,
        "app/page.js": "export function generateMetadata () {}\nexport function «helper» () {}\n",
        "main.js": `const { «greet» } = require('./index')
const words = require('./words')
const { «add» } = require('./sum')
const Queue = require('./queue')
const { Stack, Shelf } = require('./stack')
const queue = new Queue()
console.log(«greet»('a'), words.«greet»('b'), words.«wave»(), «add»(1))
console.log(queue.«put»(1), new Stack().fill(), new Shelf().put(), queue.emit('Drain'), JSON.stringify(queue))
`,
      },
      [["node", "main.js"]],
    );
    for (const name of ["greet", "wave", "add", "helper"]) await p.landsWhole(name, "fresh");
    for (const file of ["queue.js", "stack.js"]) {
      await p.applies(p.rename(p.at(file, "put"), "fresh"), () => {
        p.stillRuns();
        expect(p.read("main.js")).toContain("new Shelf().put()");
      });
    }
    expect(await p.possibleUses(p.at("queue.js", "onDrain"), "fresh")).toEqual([expect.stringContaining("this[")]);
    expect(await p.possibleUses(p.at("queue.js", "toJSON"), "fresh")).toEqual([expect.stringContaining("toJSON")]);
    await p.refuses(p.rename(p.at("app/page.js", "generateMetadata"), "fresh"), /Next\.js/);
  });
}

const { modules, files } = CONFORMANCE["vue-typescript"];

testWith("vue-language-server", ...modules.map(npmPackage))(
  "a Vue prop is renamed in kebab case too, and an auto-import in its users",
  async () => {
    const p = await refactoring("TypeScript 7", {
      "package.json": files["package.json"] ?? "{}",
      "tsconfig.json": JSON.stringify({
        ...JSON.parse(files["tsconfig.json"]),
        include: ["*.ts", "*.vue", ".nuxt/*.d.ts"],
      }),
      ".gitignore": "node_modules\n.nuxt\n",
      "tally.ts": "export function useTally() { return 1; }\n",
      ".nuxt/imports.d.ts": "export {}\ndeclare global {\n  const useTally: typeof import('../tally').useTally\n}\n",
      "render.ts": `import Badge from "./Badge.vue";
declare function mount<T extends new () => { $props: unknown }>(type: T, props: Record<string, unknown> & InstanceType<T>["$props"]): void;
mount(Badge, { toneName: "red" });
`,
      "Badge.vue": `<script setup lang="ts">
defineProps<{ toneName?: string }>();
</script>
<template><b class="tone-name" title="toneName">toneName {{ toneName }}</b></template>
<style>.tone-name, .toneName { color: red }</style>
`,
      "App.vue": `<script setup lang="ts">
import Badge from "./Badge.vue";
const count = useTally();
</script>
<template><Badge tone-name="red" data-tone-name="x" />{{ count }}</template>
`,
    });
    linkModules(p, modules);
    const isClean = async () => expect((await p.call({ action: "diagnostics", file: "*" })).text).toStartWith("OK");
    await p.applies(p.rename(p.at("Badge.vue", "toneName"), "hueName"), async () => {
      expect(p.read("App.vue")).toContain('<Badge hue-name="red" data-tone-name="x" />');
      expect(p.read("Badge.vue")).toContain('<b class="tone-name" title="toneName">toneName {{ hueName }}</b>');
      await isClean();
    });
    await p.applies(p.rename(p.at("render.ts", "toneName"), "hueName"), () =>
      expect(p.read("App.vue")).toContain("hue-name"),
    );
    await p.applies(p.rename(p.at("tally.ts", "useTally"), "useCount"), async () => {
      expect(p.read("App.vue")).toContain("const count = useCount();");
      await isClean();
    });
  },
);

test("a test's title does not stop a rename, and a key in settings is no name of a moved file", async () => {
  const p = await refactoring("TypeScript 7", {
    "url.ts": "export const parse = () => 1;\n",
    "url.test.ts": `import { parse } from "./url";
declare const describe: { only(title: string, body: () => void): void };
describe.only("parse", () => parse());
`,
    "sponsors.json": '{ "url": "https://example.test" }\n',
  });
  const renamed = await p.call({ action: "rename", file: "url.ts", symbol: "parse", new_name: "read" });
  expect(renamed).toMatchObject({ applied: true, leftovers: [{ file: "url.test.ts", line: 3 }] });
  const moved = await p.call({ action: "rename_file", file: "url.ts", new_name: "link.ts" });
  expect([moved.applied, moved.leftovers ?? []]).toEqual([true, []]);
});

test("what typeof is compared with does not stop a rename", async () => {
  const p = await refactoring("TypeScript 7", {
    "token.ts": `export class Token { symbol = 1 }
export const isSymbol = (value: unknown) => typeof value === "symbol";
export function rank(value: unknown) { switch (typeof value) { case "symbol": return new Token().symbol; } }
`,
  });
  await p.applies(p.rename(p.at("token.ts", "symbol"), "code"), () =>
    expect(p.read("token.ts")).toContain('case "symbol": return new Token().code'),
  );
});

test("a package's typings in another folder may describe a method, and stop its rename", async () => {
  const p = await refactoring("TypeScript 7", {
    "package.json": '{ "type": "module", "types": "typings/index.d.ts" }',
    "lib/option.js": "export class Option { flag() {} }\nexport class Help { flag() {} }\n",
    "typings/index.d.ts": "export class Option {\n  flag(): void;\n}\n",
  });
  const rename = (file, symbol, rest) => p.call({ action: "rename", file, symbol, new_name: "name", ...rest });
  const stopped = await rename("lib/option.js", "Option.flag");
  expect(stopped).toMatchObject({ applied: false, possible: [{ file: "typings/index.d.ts", line: 2 }] });
  expect((await rename("typings/index.d.ts", "Option.flag")).possible).toMatchObject([{ file: "lib/option.js" }]);
  expect((await rename("lib/option.js", "Help.flag")).applied).toBe(true);
  expect((await rename("lib/option.js", "Option.flag", { also: "uses" })).applied).toBe(true);
  expect(p.read("typings/index.d.ts")).toContain("name(): void");
});

test("a method is tied to the typings that describe it under another type's name", async () => {
  const p = await refactoring("TypeScript 7", {
    "package.json": "{}",
    "router.js": `function Router () { if (!(this instanceof Router)) return new Router() }
Router.prototype.hasRoute = function () { return true }
function Store () {}
module.exports = Router
module.exports.storage = Store
`,
    "router.d.ts": `declare function Router(): Router.Instance
declare namespace Router {
  interface Instance { hasRoute(): boolean }
}
export = Router
`,
    "main.js": "const Router = require('./router')\nconsole.log(Router().hasRoute(), typeof Router.storage)\n",
  });
  for (const symbol of ["Router.hasRoute", "Store"]) {
    expect((await p.call({ action: "delete", file: "router.js", symbol })).text).toStartWith(
      "Not applied: The deletion",
    );
  }
  const renamed = await p.call({ action: "rename", file: "router.js", symbol: "Router.hasRoute", new_name: "knows" });
  expect(renamed).toMatchObject({ applied: true, certainty: "complete" });
  expect(p.read("router.d.ts")).toContain("knows()");
  expect(execFileSync("node", ["main.js"], { cwd: p.root, encoding: "utf8" })).toBe("true function\n");
});
