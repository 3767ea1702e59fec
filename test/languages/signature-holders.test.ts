// A function that goes by another name, or that a template calls.
import { expect } from "bun:test";
import { execFileSync } from "node:child_process";
import { CONFORMANCE } from "../support/conformance.ts";
import { linkModules } from "../support/installed.ts";
import { npmPackage, project, testWith } from "../support/project.ts";
import { TYPESCRIPTS, testIn } from "../support/refactoring.ts";
import { reshaping } from "../support/reshaping.ts";

const JAVASCRIPT = '{ "compilerOptions": { "allowJs": true, "noEmit": true, "module": "commonjs" } }';

for (const language of TYPESCRIPTS) {
  testIn(language)(`${language}: calls through a constant follow a signature, unless it gets away`, async () => {
    const p = await reshaping(
      language,
      {
        "sums.ts": `export function minus(«a: number, b: number→b: number, a: number») { return a - b; }
export const less = minus;
export function passed(a: number, b: number) { return a - b; }
const order = passed;
export const sorted = [order(1, 2), ...[3, 1].sort(order)];
export function swapped(a: number, b: number) { return a - b; }
let chosen = swapped;
chosen = Math.pow;
export const picked = chosen(2, 3);
export function served(a: number, b: number) { return a - b; }
export const handler = served;
export class Pair { constructor(«public a: number, public b: number→public b: number, public a: number») {} }
const Two = Pair;
export const two = new Two(«1, 2→2, 1»).a;
`,
        "main.ts": `import { less, picked, sorted, two } from "./sums";
const fewer = less;
console.log(less(«5, 1→1, 5»), fewer.call(null, «7, 2→2, 7»), sorted, picked, two);
`,
        "caught.ts": `export class Text { includes(«a: string→a: string, exact: boolean») { return a; } }
try { new Text().includes("a"«→, true»); } catch (error: any) { error.message.includes("b"); }
`,
      },
      [process.execPath, "main.ts"],
    );
    const swap = (name) => p.signature("sums.ts", name, "(b, a)");
    await p.gives(swap("minus"), { "main.ts": ["less(1, 5), fewer.call(null, 2, 7)"] });
    await p.gives(swap("Pair"), { "sums.ts": ["new Two(2, 1)"] });
    await p.refuses(swap("passed"), /sums.ts:4.*value/);
    await p.refuses(swap("swapped"), /sums.ts:7.*value/);
    await p.refuses(swap("served"), /sums.ts:11.*value/);

    const includes = p.signature("caught.ts", "Text.includes", "(a, exact: boolean)", "exact=true");
    await p.follows(includes, "caught.ts");
    p.write("other.ts", 'import "./caught";\ntry {} catch (error: any) { error.text.includes("b"); }\n');
    await p.refuses(includes, "other.ts:2");
  });
}

testIn("TypeScript 7")("a function under a key gains an optional parameter if no call could fill it", async () => {
  const p = await reshaping(
    "TypeScript 7",
    {
      "tsconfig.json": JAVASCRIPT,
      "store.js": `function Table() { this.size = 0; }
function counter() {
  function step(by) { return by + 1; }
  function mapped(by) { return by + 1; }
  function fed(by) { return by + 1; }
  function taken(by) { return by + 1; }
  return { step, mapped, fed, taken };
}
function listen(event) { return event; }
console.log(Object.values({ on: listen })[0](1, 2));
module.exports = { storage: Table, counter };
`,
      "main.js": `const store = require("./store");
const Storage = store.storage;
const use = (any) => [any.step(1), [1].map(any.mapped), any.fed(1, 2)];
const { step, taken } = store.counter();
console.log(new Storage().size, use(store.counter()), step(2), [1].map(taken));
`,
    },
    ["node", "main.js"],
  );
  const widen = (name, first = "by, ") => p.signature("store.js", name, `(${first}more = 1)`);
  await p.gives(widen("Table", ""), { "store.js": ["function Table(more = 1)"] });
  await p.gives(widen("step"), { "store.js": ["function step(by, more = 1)"] });
  for (const name of ["mapped", "fed", "taken"]) await p.refuses(widen(name), /store.js:7.*value/);
  p.write("checks.js", 'function fail() { throw new Error("no"); }\nrequire("assert").throws(fail);\n');
  await p.refuses(p.signature("checks.js", "fail", "(why)", "why=1"), /checks.js:2.*value/);
  await p.refuses(widen("listen", "event, "), /store.js:10.*value/);
  await p.refuses(p.signature("store.js", "step", "(more, by)", "more=1"), /store.js:7.*value/);
});

testIn("Python")("Python: calls through a variable or a class's attribute follow a signature", async () => {
  const classes = ["Plain", "Replaced", "Assigned", "Listed"];
  const p = await reshaping(
    "Python",
    {
      "parts.py": `${classes.map((name) => `class ${name}:\n    def __init__(self, a, b):\n        self.n = a - b\n\n\n`).join("")}
${["minus", "rebound", "bound", "shown"].map((name) => `def ${name}(a, b):\n    return b\n\n\n`).join("")}
class Box:
    class Lid:
        def __init__(self, a, b):
            self.n = a - b

    def grow(self, a, b):
        return a - b

    @classmethod
    def lid(cls):
        return cls.Lid(4, 1).n
`,
      "main.py": `from parts import Assigned, Box, Listed, Plain, Replaced, bound, minus, rebound, shown

less = minus
grow = Box.grow
seen = shown
try:
    from math import pow as power
except ImportError:
    power = rebound


class Maker:
    """
    >>> seen(1, 2)
    2
    """

    plain = Plain
    replaced = Replaced
    assigned = Assigned
    method = bound

    class Meta:
        model = Listed

    def make(self):
        return self.plain(3, 1).n, self.replaced(3, 1), self.assigned(3, 1), self.method(1), self.Meta.model(3, 1).n

    @classmethod
    def fresh(cls):
        return cls.plain(5, 1).n


class Other(Maker):
    replaced = divmod


def patch(maker):
    maker.assigned = divmod


print(less(1, 2), grow(Box(), 3, 1), power(2, 3), seen(1, 2), Maker().make()[0], Maker.fresh(), Box.lid())
`,
    },
    ["python3", "main.py"],
  );
  const swap = (name) => p.signature("parts.py", name, "(b, a)");
  await p.gives(swap("minus"), { "main.py": ["less(2, 1)"] });
  await p.gives(swap("Plain"), { "main.py": ["self.plain(1, 3)", "cls.plain(1, 5)"] });
  await p.gives(swap("Lid"), { "parts.py": ["cls.Lid(1, 4)"] });
  for (const name of ["Replaced", "Assigned", "Listed", "rebound", "bound", "shown", "grow"])
    await p.refuses(swap(name), /main.py:\d+.*value/);
});

testIn("Python")("Python: a function that an assertion, a cast or a tuple hands on is a value", async () => {
  const handed = ["asserted", "typed", "added"];
  const p = await reshaping(
    "Python",
    {
      "main.py": `from typing import Any, cast
from unittest import TestCase


class Failure(Exception):
    def __init__(self, a, b):
        self.n = a - b


def asserted(a, b):
    raise Failure(a, b)


def typed(a, b):
    return a - b


def added(a, b):
    return a - b


hooks: Any = ()
hooks += (added,)
TestCase().assertRaises(Failure, asserted, 1, 2)
print(cast(Any, typed)(3, 1), hooks[0](3, 1), isinstance(1, Failure | None))
`,
    },
    ["python3", "main.py"],
  );
  await p.gives(p.signature("main.py", "Failure", "(b, a)"), { "main.py": ["Failure(b, a)"] });
  for (const name of handed) await p.refuses(p.signature("main.py", name, "(b, a)"), /main.py:\d+.*value/);
});

const { files: VUE_FILES, modules: VUE_MODULES } = CONFORMANCE["vue-typescript"];
/** Fires each listener of the component's button, as Vue compiles it. */
const FIRE = `const { parse } = require("vue/compiler-sfc");
const { template, scriptSetup } = parse(require("fs").readFileSync("Form.vue", "utf8")).descriptor;
const scope = new Function(scriptSetup.content.replaceAll(/: \\w+/g, "") + "return { save, open, pair, log };")();
const { props } = require("vue").compile(template.content)(scope, []);
console.log(Object.values(props).map((listener) => listener("event")).join());
`;

testWith("vue-language-server", ...VUE_MODULES.map(npmPackage))("Vue: listeners follow a signature", async () => {
  const p = await project({
    ...VUE_FILES,
    "Form.vue": `<script setup lang="ts">
const save = (event: Event) => event;
const open = () => "opened";
const pair = (event: Event, more: number = 1) => [event, more];
const log = (n: number) => n;
</script>

<template><button @click="save" v-on:focus="open" @blur="pair" @keyup="log(1)" /></template>
`,
  });
  linkModules(p, VUE_MODULES);
  const fire = () => execFileSync("node", ["-e", FIRE], { cwd: p.root, encoding: "utf8" });
  const printed = fire();
  const change = (symbol, text, query) => p.call({ action: "signature", file: "Form.vue", symbol, text, query });
  for (const [symbol, text, query, written] of [
    ["save", "(mode: string, event)", 'mode="draft"', `@click="save('draft', $event)"`],
    ["open", "(times = 1)", undefined, 'v-on:focus="open()"'],
    ["log", "(label: string, n)", 'label="key"', `@keyup="log('key', 1)"`],
  ]) {
    const result = await change(symbol, text, query);
    expect(result, result.text).toMatchObject({ applied: true, certainty: "complete" });
    expect(p.read("Form.vue")).toContain(written);
    expect(fire()).toBe(printed);
  }
  expect((await change("pair", "(first: number, event, more = 1)", "first=1")).text).toMatch(/Form.vue:8.*value/);
  expect((await change("log", "(label, n, note: string)", `note="it's"`)).text).toContain("would end the attribute");
});
