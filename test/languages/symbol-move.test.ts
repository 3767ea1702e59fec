import { expect } from "bun:test";
import { testIn } from "../support/refactoring.ts";
import { reshaping } from "../support/reshaping.ts";

testIn("TypeScript 7")("TypeScript: a declaration moves with its imports, and every importer follows", async () => {
  const p = await reshaping(
    "TypeScript 7",
    {
      "types.ts": "export interface Item { price: number }\nexport const round = Math.round;\n",
      "cart.ts": `import type { Item } from './types.js';
import { round } from './types.js';

const RATE = 2;

/** The sum. */
export function total(items: Item[]): number {
  return round(items.length * RATE);
}

export const count = 1, spare = 2;

export default function receipt() {
  return 'paid';
}
`,
      "index.ts": "export * from './cart.js';\nexport { total as sum } from './cart.js';\n",
      "util.ts": "\uFEFFexport default 1;\r\n",
      "lone.ts": "const timer = setTimeout(() => {});\nexport function round() {}\n",
      "noisy.ts": "console.log('ready');\nexport const quiet = 1;\nexport const loud = 2;\n",
      "state.ts": `export let hits = 0;
export function hit() { hits++; }
export function seen() { return hits; }
export class Base {}
export class Derived extends Base {}
export const made = () => new Derived();
export const early = [made()];
function ping(n: number): number { return n && pong(n - 1); }
function pong(n: number): number { return ping(n); }
export const game = ping(2);
`,
      "main.ts": `import * as cart from './cart.js';
import paid, { spare, total as plus } from './cart.js';
import { sum, total } from './index.js';
import { game, hit, seen } from './state.js';
import { quiet } from './noisy.js';

console.log(quiet);
hit();
console.log(cart.total([]), cart.count, plus([]), sum([]), total([{ price: 1 }]), paid(), spare, game, seen());
`,
    },
    [process.execPath, "main.ts"],
  );
  const total = p.move("cart.ts", "total", "shop/pricing.ts");
  await p.gives(total, {
    "shop/pricing.ts": `import type { Item } from '../types.js';
import { round } from '../types.js';

const RATE = 2;

/** The sum. */
export function total(items: Item[]): number {
  return round(items.length * RATE);
}
`,
    "cart.ts": ["export const count"],
    "index.ts": ["total as sum", "from './shop/pricing.js';"],
    "main.ts": ["import * as pricing from './shop/pricing.js';", "pricing.total([]), cart.count"],
  });
  await p.previews(total);
  await p.gives(p.move("cart.ts", "spare", "types.ts"), {
    "cart.ts": ["export const count = 1;"],
    "types.ts": ["export const spare = 2;"],
  });
  await p.gives(p.move("cart.ts", "receipt", "receipt.ts"), { "receipt.ts": ["export default function receipt"] });
  await p.gives(p.move("cart.ts", "receipt", "util.ts"), {
    "util.ts": "\uFEFFexport default 1;\r\n\r\nexport function receipt() {\r\n  return 'paid';\r\n}\r\n",
    "main.ts": ["import { receipt as paid } from './util.js';"],
  });
  await p.gives(p.move("types.ts", "Item", "cart.ts"), { "cart.ts": ["export interface Item"] });

  await p.gives(p.move("noisy.ts", "quiet", "other.ts"), { "main.ts": ["import './noisy.js';\nimport { quiet }"] });
  await p.gives(p.move("cart.ts", "count", "other.ts"), {
    "index.ts": ["export * from './cart.js';\nexport { count } from './other.js';\nexport { total"],
  });

  await p.gives(p.move("lone.ts", "round", "other.ts"), {
    "lone.ts": "const timer = setTimeout(() => {});\n\nexport {};\n",
  });
  await p.refuses(p.move("lone.ts", "round", "cart.ts"), "cart.ts has another round");
  await p.refuses(p.move("lone.ts", "timer", "other.ts"), "nothing would load the new one");

  await p.gives(p.move("state.ts", "seen", "other.ts"), { "other.ts": ["import { hits } from './state.js';"] });
  await p.gives(p.move("state.ts", "pong", "other.ts"), { "state.ts": ["export function ping"] });
  await p.refuses(p.move("state.ts", "hit", "other.ts"), /state.ts:2.*hits is assigned here/);
  await p.gives(p.move("state.ts", "hit, hits", "other.ts"), { "other.ts": ["export let hits", "function hit"] });
  await p.refuses(p.move("state.ts", "Derived", "other.ts"), "import cycle", 'symbol: "Derived, Base"');
  await p.refuses(p.move("state.ts", "hit", "state.ts"), "already");
  expect((await p.call(p.move("types.ts", "Item.price", "other.ts"))).text).toContain("top level");
  expect((await p.call(p.move("types.ts", "Item", "other.py"))).text).toContain("same language");
});

testIn("TypeScript 7")("JavaScript: a declaration moves between CommonJS modules", async () => {
  const p = await reshaping(
    "TypeScript 7",
    {
      "tsconfig.json": '{ "compilerOptions": { "allowJs": true, "noEmit": true, "module": "commonjs" } }',
      "lib/a.js": `'use strict'

const path = require('node:path')

const DOT = '.'

function Box (name) { this.name = path.basename(name) }
Box.prototype.show = function () { return this.name + DOT }

function twice (n) { return once(n) + DOT }
function once (n) { return n }
function shout (n) { return twice(n) }

module.exports = { Box, twice, shout }
`,
      "lib/b.js":
        "'use strict'\n\nexports.first = function () { return 1 }\nexports.second = () => exports.first() + 1\n",
      "lib/e.js": `const STEP = 2
function step (n) { return n + STEP }
function next (n) { return step(n) }
module.exports = { next, after: next(1) }
`,
      "lib/d.js":
        "module.exports = {\n  third(n) {\n    return n / 3\n  },\n  own() {\n    return this.third(3)\n  },\n  half: (n) => n / 2\n}\n",
      "main.js": `const { half } = require('./lib/d')
console.log(half(4), require('./lib/e').after)
const { Box, shout } = require('./lib/a')
const a = require('./lib/a')
const b = require('./lib/b')
console.log(new Box('x/y').show(), new a.Box('z').name, require('./lib/a').shout(1), shout(2), b.first(), b.second())
`,
    },
    ["node", "main.js"],
  );
  await p.gives(p.move("lib/a.js", "Box", "box.js"), {
    "box.js": [
      "'use strict'\n",
      "const { DOT } = require('./lib/a')",
      "Box.prototype.show",
      "module.exports = { Box }\n",
    ],
    "lib/a.js": ["'use strict'\n\nconst DOT", "module.exports = { twice, shout, DOT }"],
  });
  await p.gives(p.move("lib/a.js", "shout", "lib/b.js"), {
    "lib/b.js": ["exports.shout = shout"],
    "main.js": ["require('./lib/b').shout(1)"],
  });
  await p.gives(p.move("lib/b.js", "first", "lib/a.js"), { "lib/a.js": ["const first = function", "shout, first }"] });
  await p.refuses(p.move("lib/a.js", "twice", "lib/c.js"), "import cycle");
  await p.gives(p.move("lib/d.js", "half", "lib/c.js"), {
    "lib/c.js": "const half = (n) => n / 2\n\nmodule.exports = { half }\n",
  });
  const along = await p.gives(p.move("lib/e.js", "next", "lib/c.js"), {
    "lib/c.js": ["const STEP = 2\nfunction step"],
  });
  expect(along.text).toContain("go along: step, STEP");
  await p.refuses(p.move("lib/d.js", "own", "lib/c.js"), "this would mean something else");
  await p.gives(p.move("lib/d.js", "third", "lib/c.js"), { "lib/c.js": ["function third(n) {\n  return n / 3\n}"] });

  p.write("lib/list.js", "module.exports = [1, 2]\n");
  await p.refuses(p.move("lib/d.js", "half", "lib/list.js"), "exports one value as a whole");

  // The checker takes a.d.ts for the module, but a.js is what loads.
  p.write("lib/a.d.ts", "export const Box: any, shout: any\n");
  await p.refuses(p.move("lib/a.js", "twice", "lib/c.js"), "import cycle");
  p.write("late.js", "exports.late = () => {\n  const a = require('./lib/a')\n  return a.Box\n}\n");
  p.write(
    "lib/a.js",
    p
      .read("lib/a.js")
      .replace("{ return once(n) + DOT }", "{\n  return once(n) + DOT\n}")
      .replace("{ return twice(n) }", "{\n  return twice(n)\n}")
      .replace("Box, twice,", "Box,"),
  );
  await p.gives(p.move("lib/a.js", "twice", "lib/c.js"), {
    "lib/c.js": ["function twice (n) {\n  const { once, DOT } = require('./a')"],
  });
});

const SHOP = {
  "shop/__init__.py": 'from .cart import total\n\n__all__ = ["total"]\n',
  "shop/cart.py": `"""Carts."""

from __future__ import annotations

import math
from time import time

__all__ = ["total", "Cart", "stamp"]

RATE = 2
hits = 0


class Cart:
    def copy(self) -> Cart:
        return clone(self)


def clone(cart: Cart) -> Cart:
    return cart


def total(items):
    return math.floor(len(items) * RATE)


def stamp():
    return time()


def hit():
    global hits
    hits += 1


def seen():
    return hits


def scale(n):
    return n * RATE


def double(n):
    return scale(n)
`,
  "loose.py": "import shop\n\nprint(shop.cart.total([1]))\n",
  "main.py": `from unittest import mock

import loose
import shop.cart
from shop import cart, total
from shop.cart import *
from shop.cart import total as plus

with mock.patch("shop.cart.total", return_value=7):
    print(cart.total([]), shop.cart.total([]))
with mock.patch("shop.cart.time", return_value=1):
    print(stamp())
cart.hit()
print(total([1]), plus([1]), cart.seen(), cart.double(2), bool(Cart().copy()))
`,
};

testIn("Python")("Python: a declaration moves, with module attributes, patches and __all__", async () => {
  const p = await reshaping("Python", SHOP, ["python3", "main.py"]);
  const move = (symbol) => p.move("shop/cart.py", symbol, "shop/pricing.py");
  await p.gives(move("total"), {
    "shop/pricing.py": `from __future__ import annotations

import math

from .cart import RATE

__all__ = ["total"]


def total(items):
    return math.floor(len(items) * RATE)
`,
    "shop/cart.py": ['annotations\n\nfrom time import time\n\n__all__ = ["Cart", "stamp"]'],
    "loose.py": ["import shop.pricing", "shop.pricing.total([1])"],
    "shop/__init__.py": 'from .pricing import total\n\n__all__ = ["total"]\n',
    "main.py": ['patch("shop.pricing.total"', "print(pricing.total([]), shop.pricing.total([]))"],
  });
  await p.gives(move("stamp"), { "main.py": ['patch("shop.pricing.time"', "from shop.pricing import stamp"] });
  await p.gives(move("clone"), { "shop/pricing.py": ["if TYPE_CHECKING:\n    from .cart import Cart"] });
  await p.refuses(move("hit"), /cart.py:3\d.*hits is assigned here/);
  await p.refuses(move("seen"), "would keep its first value");
  // main.py takes a module as a whole, which shows a way around the cycle.
  await p.gives(move("scale"), {
    "shop/pricing.py": ["from . import cart", "n * cart.RATE"],
  });
  p.write("main.py", "import shop.cart\n");
  await p.refuses(move("scale"), "import cycle", 'symbol: "scale, RATE"');
  p.write("main.py", SHOP["main.py"]);

  p.write("shop/late.py", "def late():\n    from .cart import RATE\n\n    return RATE\n");
  await p.gives(move("scale"), { "shop/pricing.py": ["def scale(n):\n    from .cart import RATE\n\n    return"] });
});

const ZOO = {
  "zoo/__init__.py": "from .animals import *\nfrom . import keeper\n",
  "zoo/animals.py": `import sys

__all__ = ["Animal", "Cat", "Kitten", "width", "path"]

if sys.platform == "win32":

    def console():
        return 80


try:
    SEPARATOR = sys.separator
except AttributeError:
    SEPARATOR = "/"


class Animal:
    pass


class Cat(Animal):
    def young(self):
        return Kitten()


class Kitten(Cat):
    pass


def width():
    return console() if sys.platform == "win32" else 0


def path():
    return SEPARATOR
`,
  "zoo/keeper.py": "def feed():\n    from .animals import Cat\n\n    return Cat().young()\n",
  "zoo/gate.py": 'print("open")\nFEE = 1\n',
  "main.py":
    "import zoo\nfrom zoo.gate import FEE\n\nprint(FEE, type(zoo.keeper.feed()).__name__, zoo.width(), zoo.path())\n",
};

testIn("Python")("Python: a move minds the order of loading, and names that exist under a condition", async () => {
  const p = await reshaping("Python", ZOO, ["python3", "main.py"]);
  const move = (symbol) => p.move("zoo/animals.py", symbol, "zoo/cats.py");
  await p.gives(move("Cat"), {
    "zoo/animals.py": ["    pass\n\n\nfrom .cats import Cat  # noqa: E402\n\n\nclass Kitten"],
    "zoo/cats.py": ["from .animals import Animal\n", "        from .animals import Kitten\n"],
  });
  await p.gives(move("width"), { "zoo/cats.py": ["from . import animals", "animals.console()"] });
  await p.gives(move("SEPARATOR"), {
    "zoo/cats.py": ["import sys\n", "try:\n    SEPARATOR = sys.separator\nexcept AttributeError:\n"],
  });
  await p.gives(p.move("zoo/gate.py", "FEE", "zoo/fees.py"), {
    "main.py": ["from zoo import gate  # noqa: F401\nfrom zoo.fees import FEE"],
  });
  await p.refuses(move("console"), "may leave console undefined");
  p.write("quiet.py", 'import warnings\n\nwarnings.filterwarnings("ignore", module="zoo.animals")\n');
  await p.refuses(p.move("zoo/animals.py", "width", "zoo/keeper.py"), /quiet.py:3.*names the old module/);
  p.write("quiet.py", "");
  p.write(
    "zoo/signs.py",
    'NAMES = ["shown"]\nshown = 1\n\n\nclass Lone:\n    def __reduce__(self):\n        return "lone"\n',
  );
  await p.gives(p.move("zoo/signs.py", "shown", "zoo/c.py"), { "zoo/signs.py": ["from .c import shown"] });
  await p.refuses(p.move("zoo/signs.py", "Lone", "zoo/c.py"), /signs.py:7.*__reduce__/);
  p.write("zoo/nodes.py", "class Leaf: ...\n");
  p.write(
    "zoo/walk.py",
    'class Walker:\n    def visit(self, node):\n        getattr(self, f"visit_{type(node).__name__}")()\n\n    def visit_Leaf(self): ...\n',
  );
  await p.gives(p.move("zoo/nodes.py", "Leaf", "zoo/c.py"), { "zoo/c.py": ["class Leaf"] });
  // Now a program may load cats.py first.
  p.write("zoo/__init__.py", "");
  await p.refuses(move("Cat"), "import cycle");
});

testIn("Go")("Go: a declaration moves within its package, under the same build constraint", async () => {
  const p = await reshaping("Go", {
    "a.go": `package m

import (
	"fmt"
	"strings"
)

const (
	Low = iota
	High
)

var (
	// Width is in columns.
	Width = 80
	Depth = 1
)

const (
	Up       = 1
	Sideways = 2
)

// Shout is loud.
func Shout(text string) string { return strings.ToUpper(text) }

func Show() string { return fmt.Sprint(Shout("a"), Width) }
`,
    "b.go": "//go:build !plan9\n\npackage m\n\nfunc only() {}\n",
  });
  await p.gives(p.move("a.go", "Shout, Width", "loud.go"), {
    "loud.go": `package m

import "strings"

// Width is in columns.
var Width = 80

// Shout is loud.
func Shout(text string) string { return strings.ToUpper(text) }
`,
  });
  await p.gives(p.move("a.go", "Sideways", "c.go"), { "a.go": ["\tUp = 1\n"] });
  await p.gives(p.move("b.go", "only", "c.go"), { "c.go": "//go:build !plan9\n\npackage m\n\nfunc only() {}\n" });
  await p.refuses(p.move("a.go", "Shout", "b.go"), "same conditions");
  await p.refuses(p.move("a.go", "Shout", "a_test.go"), "same conditions");
  await p.refuses(p.move("a.go", "Shout", "sub/a.go"), "within one package");
  await p.refuses(p.move("a.go", "High", "c.go"), "cannot be taken out");
});

testIn("Go")("Go: a field does not compete with the type of its name, and a method does", async () => {
  const p = await reshaping("Go", {
    "a.go": `package m

type Level int

type Size int

type Entry struct {
	Level Level
}

func (Entry) Size() Size { return 1 }
`,
  });
  await p.gives(p.move("a.go", "Level", "level.go"), { "level.go": "package m\n\ntype Level int\n" });
  expect((await p.call(p.move("a.go", "Size", "size.go"))).text).toContain("Size names 2 symbols");
  expect((await p.call(p.move("a.go", "Entry.Level", "level.go"))).text).toContain("top level");
});
