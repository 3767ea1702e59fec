import { expect } from "bun:test";
import { testIn } from "../support/refactoring.ts";
import { reshaping } from "../support/reshaping.ts";

testIn("TypeScript 7")("TypeScript: calls, overrides, overloads and constructors follow a signature", async () => {
  const p = await reshaping("TypeScript 7", {
    "total.ts":
      `\uFEFFexport function total(«items: number[], tax = 0→items: number[], currency: string, tax = 0»): number {
  return items.length + tax;
}
`.replaceAll("\n", "\r\n"),
    "use.ts": `import { total, total as sum } from "./total";
import * as all from "./total";
total([total(«[1], 2→[1], "a, b", 2»)]«→, "a, b"»);
sum([]«→, "a, b"»);
all.total.call(null, []«→, "a, b"», 1);
total.apply(null, [[1]«→, "a, b"»]);
export type Total = typeof total;
`,
    "shapes.ts": `export interface Shape { draw(«x: number, y: string→y: string, x: number, scale?: number»): void }
class Square implements Shape { draw(«_x: number, label: string→label: string, _x: number, scale = 1») {} }
class Cube extends Square { draw(«x: number, y: string→y: string, x: number, scale = 1») { super.draw(«x, y→y, x, scale»); } }
export const dot: Shape = { draw: «x→(y: string, x)» => { x + 1; } };
new Cube().draw(
  «1, // first→"a", // second»
  «"a", // second→1, // first»
);
`,
    "pick.ts": `export function pick(«a: string→strict: boolean, a: string»): string;
export function pick(«a: number, b: number→strict: boolean, a: number, b: number»): number;
export function pick(«a: unknown, b?: number→strict: boolean, a: unknown, b?: number») { return b ?? a; }
pick(«→true, »"a");
`,
    "cart.ts": `export class Cart {
  constructor(«private id: number, name = ""→name = "", private id: number = 0») {}
  static empty() { return new this(«0→undefined, 0»); }
}
class Plain extends Cart {}
class Named extends Cart { constructor(x: string) { super(«1, x→x, 1»); } }
export const carts: Cart[] = [new Plain(«2, "p"→"p", 2»), new Named("n")];
carts[0] instanceof Cart;
`,
    "codes.ts": `declare function keyed<Key extends string>(...keys: Key[]): { [Each in Key]: Each };
export function custom(«a: number→a: number, b: number») { return a; }
export const code = keyed("one", "custom").custom;
`,
    "risky.ts": `let count = 0;
const next = () => count++;
export function pair(a: number, b: number) { return a; }
pair(next(), count);
export function spread(a: number, b: number) { return a + b; }
spread(...([1, 2] as [number, number]));
export function mapped(a: number) { return a; }
[1].map(mapped);
export function plain(a: number, b: number) { return a + b; }
plain(1, 2);
/** @param spare Is not used. */
export function lean(a: number, spare: number) { return a; }
export function stepped() { return count + 1; }
export class Bound {
  constructor() { this.run = this.run.bind(this); }
  run(a: number, b: string): boolean { return b === "run" && this.run(a, ""); }
}
`,
  });
  const total = p.signature("total.ts", "total", "(items, currency: string, tax = 0)", 'currency="a, b"');
  await p.follows(total, "total.ts", "use.ts");
  await p.previews(total);
  await p.follows(p.signature("shapes.ts", "Shape.draw", "(y, x, scale = 1)"), "shapes.ts");
  await p.follows(p.signature("pick.ts", "pick", "(strict: boolean, a, b)", "strict=true"), "pick.ts");
  for (const symbol of ["Cart", "Cart.constructor"])
    await p.follows(p.signature("cart.ts", symbol, '(name = "", id = 0)'), "cart.ts");

  await p.follows(p.signature("codes.ts", "custom", "(a, b: number)", "b=1"), "codes.ts");

  const risky = (...rest) => p.signature("risky.ts", ...rest);
  const lean = await p.gives(risky("lean", "function lean(a)"), { "risky.ts": ["lean(a: number) {"] });
  expect(lean.leftovers).toMatchObject([{ file: "risky.ts", line: 11 }]);
  await p.gives(risky("run", "(b, a)"), { "risky.ts": ['this.run("", a)'] });
  await p.refuses(risky("pair", "(b, a)"), /risky.ts:4.*reordered/);
  await p.refuses(risky("pair", "(b)"), /risky.ts:4.*dropped/, /risky.ts:3.*a is dropped, and still used/);
  await p.refuses(risky("stepped", "(count = 0)"), /risky.ts:13.*would hide the count/);
  await p.gives(risky("stepped", "(count: number)", "count=count"), { "risky.ts": ["stepped(count: number)"] });
  await p.refuses(risky("spread", "(b, a)"), /risky.ts:6.*spread/);
  await p.refuses(risky("mapped", "(a, radix = 10)"), /risky.ts:8.*value/);
  await p.refuses(risky("plain", "(a, b, c: number)"), /risky.ts:10.*needs a value for c/, "in query, as c=");
  await p.refuses(risky("plain", "(a, c: number)"), "use rename");
  await p.refuses(risky("plain", "(a, b, c: number)", 'c="x"'), "would add errors");
  for (const [text, query, said] of [
    ["(a, b", undefined, "not a parameter list"],
    ["(a, b, a)", undefined, "two parameters called a"],
    ["(a, b)", "c=1", "not a parameter"],
    ["(a, b)", "1", "name=expression"],
  ])
    expect(await p.call(risky("plain", text, query))).toMatchObject({
      success: false,
      text: expect.stringContaining(said),
    });
  expect((await p.call(risky("count", "(a)"))).text).toContain("not a function");
  expect((await p.call(risky("plain", "(a, b)"))).text).toStartWith("No change");
});

testIn("TypeScript 7")(
  "JavaScript: a signature changes through CommonJS, and an untyped call is a possible use",
  async () => {
    const p = await reshaping(
      "TypeScript 7",
      {
        "tsconfig.json": '{ "compilerOptions": { "allowJs": true, "noEmit": true, "module": "commonjs" } }',
        "join.js": `function join(«a, b→b, a») { return a + b; }
function count(a, b) { return arguments.length; }
module.exports = { join, count };
`,
        "whole.js": "module.exports = function whole(«a, b→b, a») { return a - b; };\n",
        "box.js": `function Box(«size, unit→unit, size») { this.size = size + unit; }
Box.prototype.grow = function (by, times) { return this.size + by * times; };
Box.prototype.label = function (a, b) { return a - b; };
module.exports = Box;
`,
        "main.js": `const { join } = require("./join");
const all = require("./join");
console.log(join(«"a", "b"→"b", "a"»), all.join(«"c"→undefined, "c"»), require("./join").join(«1, "x"→"x", 1»));
require("./more");
require("./boxes");
`,
        "more.js": 'const minus = require("./whole");\nconsole.log(minus(«3, 1→1, 3»));\n',
        "boxes.js": `const Box = require("./box");
const use = (thing) => thing.grow(2, 3);
function Shelf() { this.box = new Box(«0, 1→1, 0»); this.tag = new Tag(); }
class Tag { print(a, b) { return a - b; } }
Shelf.prototype.name = function () { return this.tag.print(1, 2); };
Shelf.prototype.show = function () { return this.box.label(1, 2); };
console.log(new Shelf().show(), new Shelf().name());
console.log(use(new Box(«1, "m"→"m", 1»)));
`,
      },
      ["node", "main.js"],
    );
    await p.follows(p.signature("join.js", "join", "(b, a)"), "join.js", "main.js");
    await p.follows(p.signature("whole.js", "whole", "(b, a)"), "whole.js", "more.js");
    await p.follows(p.signature("box.js", "Box", "(unit, size)"), "box.js", "boxes.js");
    await p.refuses(p.signature("join.js", "count", "(b, a)"), /join.js:2.*by position/);
    await p.gives(p.signature("box.js", "label", "(b, a)"), { "boxes.js": ["this.box.label(2, 1)"] });
    await p.gives(p.signature("boxes.js", "print", "(b, a)"), { "boxes.js": ["this.tag.print(2, 1)"] });
    const grow = p.signature("box.js", "grow", "(times, by)");
    await p.refuses(grow, "boxes.js:2");
    await p.gives({ ...grow, also: "uses" }, { "boxes.js": ["thing.grow(3, 2)"] });
  },
);

testIn("Python")("Python: keywords, defaults, stubs and calls through the class follow a signature", async () => {
  const p = await reshaping(
    "Python",
    {
      "price.py": `def price(«items, tax: int = 0, *, exact=False→items, currency, tax: int = 0, *, exact=False»):
    return sum(items) + tax


options = {"tax": 1}
print(price([1], «→"EUR", »2), price(«items=[2]→items=[2], currency="EUR"», **options))
print(price(«n for n in [1]→(n for n in [1]), "EUR"»), f"{price([1], «→"EUR", »exact=True)}")
`
        .replace('f"{', "f'{")
        .replace(')}")', ")}')"),
      "price.pyi":
        "def price(«items, tax: int = ..., *, exact=...→items, currency, tax: int = ..., *, exact=...»): ...\n",
      "shapes.py": `class Shape:
    def grow(self, «by, times=2→times, by, unit=""»):
        return by * times


class Square(Shape):
    def grow(self, «by, times=2→times, by, unit=""»):
        return super().grow(«by, times→times, by, unit=unit»)


class Logged(Shape):
    def grow(self, *args, **kwargs):
        return super().grow(*args, **kwargs)


shape = Square()
print(shape.grow(«3→2, 3»), Shape.grow(shape, «1, times=5→by=1, times=5»), Logged().grow(«4, 1→1, 4»))
`,
      "cart.py": `class Cart:
    def __init__(self, «owner, size→size, owner»):
        self.label = f"{owner}{size}"

    @classmethod
    def empty(cls):
        return cls(«"nobody", 0→0, "nobody"»)


class Plain(Cart):
    pass


class Big(Cart):
    def __init__(self, owner):
        Cart.__init__(self, «owner, 9→9, owner»)


print(Plain(«"a", 1→1, "a"»).label, Big("b").label, Cart.empty().label, isinstance(1, Cart))
`,
      "risky.py": `import functools


def injected(function):
    return lambda a: function(1, a)


def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@injected
def first(a, b):
    return a - b


@logged
def second(«a, b→b, a»):
    return a - b


def key(a, b=1):
    return a - b


print(first(2), second(«2, 1→1, 2»), sorted([1], key=key))
`,
      "shown.py": `def shown(«a, b→b, a»):
    """
    >>> shown(«3,→1,»
    ...       «1→3»)
    2
    """
    return a - b


def vague(a, b):
    """
    >>> other.vague(1, 2)
    """
`,
      "words.py": 'print("second")\n',
      "accessors.py": "def accessors():\n    def fget(self):\n        return 1\n\n    return locals()\n",
      "main.py": "import cart, price, risky, shapes\n",
    },
    ["python3", "main.py"],
  );
  const price = p.signature("price.py", "price", "(items, currency, tax=0, *, exact=False)", 'currency="EUR"');
  await p.follows(price, "price.py", "price.pyi");
  await p.follows(p.signature("shapes.py", "Shape.grow", '(times, by, unit="")'), "shapes.py");
  await p.follows(p.signature("cart.py", "Cart.__init__", "(self, size, owner)"), "cart.py");
  await p.follows(p.signature("risky.py", "second", "(b, a)"), "risky.py");
  await p.follows(p.signature("shown.py", "shown", "(b, a)"), "shown.py");
  await p.refuses(p.signature("shown.py", "vague", "(b, a)"), "a doc test");
  await p.refuses(p.signature("accessors.py", "fget", "(self, a)", "a=1"), "locals()");
  await p.refuses(p.signature("risky.py", "first", "(b, a)"), "@injected");
  await p.refuses(p.signature("risky.py", "key", "(b, a)"), /risky.py:30.*value/);
  await p.gives(p.signature("risky.py", "key", "(a, b=1, c=2)"), { "risky.py": ["def key(a, b=1, c=2):"] });
});

testIn("Go")("Go: an interface, its implementers and method expressions follow a signature", async () => {
  const p = await reshaping("Go", {
    "shape.go": `package m

type Shape interface{ Grow(«int, int, string→string, int, int, bool») int }

type Square struct{}

func (s *Square) Grow(«by, times int, unit string→unit string, by, times int, exact bool») int { return by * times }

type Dot struct{}

func (Dot) Grow(«_, n int, _ string→_ string, _, n int, exact bool») int { return n }

func use(shape Shape) int {
	return shape.Grow(«1, 2, "m"→"m", 1, 2, true») + (*Square).Grow(&Square{}, «3, 4, "m"→"m", 3, 4, true»)
}

var _ Shape = Dot{}
`,
    "sum.go": `package m

func Sum[T int](«scale T, all ...T→all ...T») T { return all[0] }

func two() (int, int) { return 1, 2 }

func Minus(a, b int) int { return a - b }

var _ = Sum[int](«1, →»[]int{1}...) + Sum(«1, →»2, 3) + Minus(two())

var limit = 1

func Capped(n, limit int) int { return n % limit }

var label = "Grow"
`,
  });
  const grow = p.signature("shape.go", "Square.Grow", "(unit string, by, times int, exact bool)", "exact=true");
  await p.follows(grow, "shape.go");
  await p.follows(p.signature("sum.go", "Sum", "(all ...T)"), "sum.go");
  await p.refuses(p.signature("sum.go", "Minus", "(b, a)"), /sum.go:9.*spread/);
  await p.refuses(p.signature("sum.go", "Capped", "(n int)"), /sum.go:13.*limit is dropped/);
  p.write("call.go", 'package m\n\nimport "reflect"\n\nvar _ = reflect.ValueOf(Dot{}).MethodByName(label)\n');
  await p.refuses(grow, /sum.go:15.*a string that names it/);
});

testIn("Rust")("Rust: a trait, its impls and calls in macros follow a signature", async () => {
  const p = await reshaping("Rust", {
    "src/lib.rs": `pub trait Shape {
    fn grow(&self, «by: u8, times: u8→times: u8, by: u8, _exact: bool») -> u8;
}
pub struct Square;
impl Shape for Square {
    fn grow(&self, «mut by: u8, times: u8→times: u8, mut by: u8, _exact: bool») -> u8 { by *= times; by }
}
impl Shape for u8 {
    fn grow(&self, «_: u8, n: u8→n: u8, _: u8, _exact: bool») -> u8 { n }
}
pub fn show(shape: &dyn Shape) -> String {
    assert_eq!(Square::grow(&Square, «1, 2→2, 1, true»), 3u8.grow(«0, (1 + 1)→(1 + 1), 0, true»));
    format!("{}", shape.grow(«Square.grow(1, 2), 3→3, Square.grow(2, 1, true), true»))
}
/// \`\`\`
/// use m::minus;
/// assert_eq!(minus(3, 1), 2);
/// \`\`\`
pub fn minus(a: u8, b: u8) -> u8 { a - b }
`,
  });
  await p.follows(p.signature("src/lib.rs", "Square::grow", "(times, by, _exact: bool)", "_exact=true"), "src/lib.rs");
  await p.gives(p.signature("src/lib.rs", "minus", "(b, a)"), { "src/lib.rs": ["assert_eq!(minus(1, 3), 2);"] });
});
