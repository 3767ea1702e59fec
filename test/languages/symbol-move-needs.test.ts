// Moved code that needs more from its old file than an import can give it.
import { expect } from "bun:test";
import { spawnSync } from "node:child_process";
import { TYPESCRIPTS, testIn } from "../support/refactoring.ts";
import { reshaping } from "../support/reshaping.ts";

testIn("TypeScript 7")("a private base class goes along if nothing else avoids a cycle", async () => {
  const nodes = (exported) => `class Base {
  name () { return 'base' }
}
class Parent extends Base {
  child () {
    return new Leaf()
  }
}
class Leaf extends Parent {}
class Lone extends Base {}

module.exports = { ${exported} }
`;
  const p = await reshaping(
    "TypeScript 7",
    {
      "tsconfig.json": '{ "compilerOptions": { "allowJs": true, "noEmit": true, "module": "commonjs" } }',
      "nodes.js": nodes("Leaf, Lone"),
      "main.js": `function main () {
  const { Leaf, Lone } = require('./nodes')
  console.log(new Leaf().child().name(), new Lone().name())
}
main()
`,
    },
    ["node", "main.js"],
  );
  const move = p.move("nodes.js", "Parent", "parent.js");
  const { text } = await p.gives(move, { "parent.js": ["class Base", "    const { Leaf } = require('./nodes')"] });
  expect(text).toContain("goes along: Base");
  p.write("nodes.js", nodes("Leaf, Lone, Base"));
  await p.refuses(move, "move of Parent to", "import cycle");
});

testIn("TypeScript 7")("a move does not publish private names without a word", async () => {
  const p = await reshaping(
    "TypeScript 7",
    {
      "tsconfig.json": '{ "compilerOptions": { "allowJs": true, "noEmit": true, "module": "nodenext" } }',
      "package.json": '{ "type": "module" }',
      "all.js": 'export * from "./utils.js";\n',
      "utils.js": `const SCHEME = "http:";
const SLASH = "/";
const DOT = ".";

export function hasScheme(url) {
  return url.startsWith(SCHEME);
}

export function isRoot(url) {
  return url === SLASH || url === DOT;
}

export function isFolder(url) {
  return url.endsWith(SLASH);
}
`,
      "main.js":
        'import * as all from "./all.js";\nconsole.log(all.hasScheme("http://a"), all.isRoot("/"), all.SCHEME);\n',
    },
    ["node", "main.js"],
  );
  const own = await p.gives(p.move("utils.js", "hasScheme", "scheme.js"), { "scheme.js": ["const SCHEME"] });
  expect(own.text).toContain("To keep them private, the helpers that only it uses go along: SCHEME.");
  const shared = await p.gives(p.move("utils.js", "isRoot", "root.js"), {
    "utils.js": ["export const SLASH"],
    "root.js": ["const DOT"],
  });
  expect(shared.text).toContain("utils.js now exports SLASH, and so does all.js.");
});

const PROBE = `try:
    from math import floor
except ImportError:
    HAS_FLOOR = False
else:
    HAS_FLOOR = True
`;

testIn("Python")("Python: a test for a library is repeated, and a quoted type is imported", async () => {
  const p = await reshaping(
    "Python",
    {
      "sums.py": `from typing import TypeVar, cast

${PROBE}
try:
    from math import ceil

    print("loaded")
except ImportError:
    HAS_CEIL = False
else:
    HAS_CEIL = True

try:
    import json
    import re
except ImportError:
    json = None
    re = None

T = TypeVar("T", bound="Order")


class Order:
    pass


def same(order: T) -> T:
    return order


def narrowed(value):
    return cast("Order", value)


def down(n):
    return floor(n) if HAS_FLOOR else n


def up(n):
    return ceil(n) if HAS_CEIL and down(n) else n


def low(n):
    return floor(n) if HAS_FLOOR else cast(int, n)
`,
      "taken.py": "def floor(n):\n    return 'own'\n",
      "main.py":
        "import taken\nfrom sums import down, low, up\n\nprint(down(1.5), up(1.5), low(2.5), taken.floor(1))\n",
    },
    ["python3", "main.py"],
  );
  const move = (symbol, to = "other.py") => p.move("sums.py", symbol, to);
  await p.gives(move("HAS_FLOOR"), {
    "other.py": PROBE,
    "sums.py": ["from other import HAS_FLOOR", "import floor\nexcept ImportError:\n    pass\n\ntry:"],
  });
  await p.gives(move("low"), { "other.py": [`import cast\n\n${PROBE}`, "return floor(n)"], "sums.py": [PROBE] });
  await p.gives(move("low, down"), { "other.py": [PROBE], "sums.py": [PROBE] });
  await p.gives(move("low", "taken.py"), { "taken.py": ["return sums.floor(n)"] });
  await p.refuses(move("HAS_FLOOR", "taken.py"), "has another floor");
  await p.refuses(move("HAS_CEIL"), "cannot go along");
  await p.refuses({ ...move("json"), line: 23 }, "cannot go along");

  await p.gives(move("T"), { "other.py": ["if TYPE_CHECKING:\n    from sums import Order"] });
  await p.gives(move("narrowed"), { "other.py": ["from sums import Order"] });
});

testIn("Python")("Python: a filter of warnings follows moved code, unless it would catch others", async () => {
  const main = (filter) => `import warnings

from noisy import shout

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    warnings.filterwarnings(${filter})
    shout()
print(len(caught))
`;
  const p = await reshaping(
    "Python",
    {
      "noisy.py": 'import warnings\n\n\ndef shout():\n    warnings.warn("too loud")\n',
      "quiet.py": "LEVEL = 0\n",
      "main.py": main('"ignore", "too loud", UserWarning, "noisy"'),
    },
    ["python3", "main.py"],
  );
  const move = (to) => p.move("noisy.py", "shout", to);
  const { text } = await p.gives(move("quiet.py"), { "main.py": ['"noisy|quiet$"'] });
  expect(text).toContain("filters of warnings");
  p.write("main.py", main('"ignore", module="noisy"'));
  await p.gives(move("fresh.py"), { "main.py": ['module="noisy|fresh$"'] });
  await p.refuses(move("quiet.py"), /main.py:7.*names the old module/);
});

testIn("Python")("Python: code stays above a statement that changes what it reads as it loads", async () => {
  const p = await reshaping(
    "Python",
    {
      "nodes.py": `class Kind(type):
    pass


class Node(metaclass=Kind):
    pass


class Leaf(Node):
    pass


class Plain:
    pass


class Fancy(Plain):
    pass


TABLE = {"a": 1}
level = 1


def count():
    return len(TABLE)


SIZE = count()
START = level
TABLE["b"] = 2
level = 2
FULL = count() + level
Plain.label = "plain"  # type: ignore
Kind.__new__ = None  # type: ignore
`,
      "main.py":
        "from nodes import FULL, SIZE, START, Fancy, Leaf, count\n\nprint(FULL, SIZE, START, Fancy.__name__, Leaf.__name__, count())\n",
    },
    ["python3", "main.py"],
  );
  const move = (symbol) => p.move("nodes.py", symbol, "other.py");
  await p.refuses(move("Leaf"), /nodes.py:35.*changes Kind/);
  await p.refuses(move("SIZE"), /nodes.py:31.*changes TABLE/);
  await p.refuses(move("START"), /nodes.py:32.*changes level/);
  for (const symbol of ["Fancy", "FULL"]) await p.gives(move(symbol));
});

testIn("TypeScript 7")(
  "TypeScript: a value stays above a statement that changes what it is computed from",
  async () => {
    const p = await reshaping(
      "TypeScript 7",
      {
        "table.ts": `export const table: Record<string, number> = { a: 1 };
export const size = Object.keys(table).length;
export const first = table.a;
table.b = 2;
`,
        "main.ts": 'import { first, size } from "./table";\nconsole.log(first, size);\n',
      },
      [process.execPath, "main.ts"],
    );
    await p.refuses(p.move("table.ts", "size", "other.ts"), /table.ts:4.*changes table/);
    await p.gives(p.move("table.ts", "first", "other.ts"));
  },
);

testIn("TypeScript 7")(
  "JavaScript: code that moves into a module that it used names the same things there",
  async () => {
    const p = await reshaping(
      "TypeScript 7",
      {
        "tsconfig.json": '{ "compilerOptions": { "allowJs": true, "noEmit": true, "module": "commonjs" } }',
        "box.js": "class Box {\n  static make () { return 1 }\n}\n\nmodule.exports = Box\n",
        "rates.js": "const base = 2\nconst top = 3\n\nexports.low = base\nexports.top = top\nexports.mid = () => 4\n",
        "user.js":
          "const tools = require('./tools')\n\nexports.run = () => {\n  const five = tools.five()\n  return five\n}\n",
        "tools.js": `const Box = require('./box')
const rates = require('./rates')

function made () { return [Box.make(), new Box()] }
function low () { return rates.low }
function middle () { return rates.mid() }
function highest () {
  const top = rates.top
  return top
}
function five () { return 5 }

module.exports = { made, lowest: low, middle, highest, five }
`,
        "main.js": `const { made, lowest, middle, highest } = require('./tools')

console.log(made(), lowest(), middle(), highest(), require('./user').run())
`,
      },
      ["node", "main.js"],
    );
    await p.gives(p.move("tools.js", "made", "box.js"), { "box.js": ["return [Box.make(), new Box()]"] });
    await p.gives(p.move("tools.js", "low", "rates.js"), { "rates.js": ["function low () { return base }"] });
    await p.refuses(p.move("tools.js", "middle", "rates.js"), /tools.js:6.*no variable for mid/);
    await p.refuses(p.move("tools.js", "highest", "rates.js"), /tools.js:8.*a local top would hide/);
    await p.refuses(p.move("tools.js", "five", "user.js"), /user.js:4.*a local five would hide/);
  },
);

const UNCHECKED = '{ "compilerOptions": { "allowJs": true, "noEmit": true, "module": "commonjs" } }';

testIn("TypeScript 7")("JavaScript: a variable does not stand for an export that may differ from it", async () => {
  const p = await reshaping("TypeScript 7", {
    "tsconfig.json": UNCHECKED,
    "rates.js": `let stale = 1
let count = 1
const patched = 1
function self () { return this.count }

module.exports = { stale, count, patched, self }
stale = 2
`,
    "tools.js": `const rates = require('./rates')

function a () { return rates.stale }
function b () { rates.count++ }
function c () { return rates.patched }
function d () { return rates.self() }

module.exports = { a, b, c, d }
`,
    "main.js": "const rates = require('./rates')\n\nrates.patched = 7\n",
  });
  for (const name of ["a", "b", "c"]) await p.refuses(p.move("tools.js", name, "rates.js"), "the two may differ");
  await p.refuses(p.move("tools.js", "d", "rates.js"), "self uses this");
});

testIn("TypeScript 7")("JavaScript: JSDoc still finds a type that a comment declares", async () => {
  const p = await reshaping(
    "TypeScript 7",
    {
      "tsconfig.json": UNCHECKED,
      "cart.js": `console.log('ready')

/** @typedef {{ price: number }} Item */

/** @type {Item[]} */
const items = []

/** @param {{ Item: Item, kind: 'Item' }} line An Item, as in {@link Item}. */
function price (line) { return line.Item.price }

module.exports = { items, price }
`,
      "main.js": "const { price } = require('./cart')\n\nconsole.log(price({ Item: { price: 1 } }))\n",
    },
    ["node", "main.js"],
  );
  await p.gives(p.move("cart.js", "price", "price.js"), {
    "price.js": ["{{ Item: import(", ").Item, kind: 'Item' }} line An Item, as in {@link Item}."],
    "cart.js": ["@type {Item[]}"],
  });
});

testIn("Python")("Python: the answer warns where older pickles would no longer load", async () => {
  const p = await reshaping(
    "Python",
    {
      "shop.py": "class Order:\n    pass\n\n\nclass Cart:\n    pass\n\n\nclass Tax:\n    pass\n\n\nEMPTY = Cart()\n",
      "load.py": `import pickle
import sys

from shop import Cart, Order

print(isinstance(pickle.loads(f"cshop\\n{sys.argv[1]}\\n)R.".encode()), (Cart, Order)))
`,
      "rates.py": "from shop import Tax\n\nprint(Tax)\n",
    },
    ["python3", "load.py", "Cart"],
  );
  const loadOrder = () => spawnSync("python3", ["-B", "load.py", "Order"], { cwd: p.root }).status;
  await p.applies(p.move("shop.py", "Order", "models.py"), ({ text }) => {
    expect(text).toMatch(/load.py imports pickle. Objects of Order .* import the class in shop.py/);
    expect(loadOrder()).toBe(1);
    const moved = p.read("shop.py");
    p.write("shop.py", `from models import Order\n${moved}`);
    expect(loadOrder()).toBe(0);
    p.write("shop.py", moved);
  });
  for (const symbol of ["Cart", "Tax"])
    expect((await p.gives(p.move("shop.py", symbol, "models.py"))).text).not.toContain("pickle");
});

for (const language of TYPESCRIPTS) {
  testIn(language)(`${language}: a JSDoc @import follows the comments that use it`, async () => {
    const config = (checkJs) =>
      JSON.stringify({
        compilerOptions: {
          allowJs: true,
          checkJs,
          strict: true,
          noUnusedLocals: true,
          noEmit: true,
          module: "nodenext",
          types: [],
        },
      });
    const p = await reshaping(
      language,
      {
        "tsconfig.json": config(true),
        "package.json": '{ "type": "module", "private": true }',
        "types.js": `/** @typedef {{ price: number }} Item */
/** @typedef {{ rate: number }} Tax */
/** @typedef {{ size(): number }} Sized */
export const version = 1;
`,
        "cart.js": `/** @import { Item, Tax as Duty } from "./types.js" */

/** @param {Item} item */
export function price(item) { return item.price; }

/** @param {Item} item @param {Duty} duty */
export function gross(item, duty) { return item.price * duty.rate; }

/**
 * A box.
 * @import * as types from "./types.js"
 * @implements {types.Sized}
 */
export class Box { size() { return 1; } }

/** @param {types.Sized} box */
export function measure(box) { return box.size(); }
`,
        "taxes.js": 'import { version } from "./types.js";\n\nexport const next = version + 1;\n',
        "other.js": "/** @typedef {string} Item */\n\nexport const other = 1;\n",
        "main.js": `import { Box, gross, measure, price } from "./cart.js";

console.log(price({ price: 1 }), gross({ price: 2 }, { rate: 3 }), measure(new Box()));
`,
      },
      ["node", "main.js"],
    );
    const move = (symbol, to) => p.move("cart.js", symbol, to);
    await p.gives(move("price", "lib/price.js"), {
      "lib/price.js": `/** @import { Item } from "../types.js" */

/** @param {Item} item */
export function price(item) { return item.price; }
`,
    });
    await p.gives(move("gross", "taxes.js"), {
      "taxes.js": ['from "./types.js";\n/** @import { Item, Tax as Duty } from "./types.js" */\n'],
      "cart.js": ['/** @import { Item } from "./types.js" */\n'],
    });
    await p.gives(move("Box", "box.js"), { "cart.js": ['/** @import * as types from "./types.js" */\n'] });
    await p.applies(move("price,gross", "types.js"), () => expect(p.read("cart.js")).toStartWith("/**\n * A box."));
    await p.refuses(move("price", "other.js"), /other.js has another Item/);

    p.write("tsconfig.json", config(false));
    await p.applies(move("gross,measure", "gross.js"), async () => {
      p.write("tsconfig.json", config(true));
      expect(await p.errors()).toEqual([]);
      p.write("tsconfig.json", config(false));
    });
  });
}
