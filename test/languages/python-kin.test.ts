import { expect } from "bun:test";
import { judgedProject } from "../support/kin.ts";
import { testWith } from "../support/project.ts";

const python = (...args) => ["python3", ...args];

testWith("python3")("a Python rename takes along all that must share the name", async () => {
  const p = await judgedProject(
    "Python",
    {
      "shapes.py": `from typing import Protocol, TypedDict, overload

__all__ = ["«scale»", "Box"]

class Source(Protocol):
    def «pull»(self) -> int: ...

class Tap:
    def «pull»(self) -> int: return 1

class Rope:
    def pull(self, force, angle): return force

class Base:
    def «price»(self, «unit»=1): return «unit»

Product = Base

class Book(Product):
    def «price»(self, «unit»=2): return «unit» * 2

class Free:
    def «price»(self, «unit»=0): return «unit»

class Box:
    __slots__ = ("«depth»",)
    def __init__(self): self.«depth» = 1

class Well:
    __slots__ = ("depth",)
    def __init__(self): self.depth = 9

class Row(TypedDict):
    «cost»: int

class Bill(TypedDict):
    cost: int

@overload
def «scale»(«amount»: int) -> int: ...
@overload
def «scale»(«amount»: str) -> str: ...
def «scale»(«amount»): return «amount» * 2
`,
      "calc.py": "def «total»(«count»):\n    return «count»\n",
      "calc.pyi": "def «total»(«count»: int) -> int: ...\n",
      "unix.py": "def «lock»(): return 1\n",
      "windows.py": "def «lock»(): return 2\n",
      "main.py": `import sys
from calc import «total»
from shapes import Base, Bill, Book, Box, Free, Rope, Row, Source, Tap, Well, «scale»
if sys.platform == "win32":
    from windows import «lock»
else:
    from unix import «lock»

class Gift(Free, Base): pass

def drain(source: Source): return source.«pull»()
def show(item: Base): return item.«price»(«unit»=3)
def add(row: Row, bill: Bill): return row["«cost»"] + row.get("«cost»", 0) + bill["cost"]

row: Row = {"«cost»": 1}
print(drain(Tap()), Rope().pull(1, 2), show(Book()), show(Gift()), Box().«depth», Well().depth, «lock»())
print(«scale»(«amount»=2), «total»(«count»=1), add(row, Bill(cost=2)), add(Row(«cost»=4), {"cost": 5}))
`,
    },
    [python("main.py")],
  );
  for (const name of ["pull", "price", "unit", "scale", "amount", "total", "count", "lock"])
    await p.landsWhole(name, "fresh");
  await p.applies(p.rename({ symbol: "Box.depth" }, "height"), p.stillRuns);
  await p.applies(p.rename({ symbol: "Row.cost" }, "fee"), () => {
    p.stillRuns();
    expect(p.read("main.py")).toContain('row["fee"] + row.get("fee", 0) + bill["cost"]');
  });
});

testWith("pytest")("a fixture is renamed with the parameters that pytest gives it to", async () => {
  const p = await judgedProject(
    "Python",
    {
      "shop/conftest.py": `import pytest

@pytest.fixture
def «basket»(): return [1]

@pytest.fixture(name="«till»")
def make_till(«basket»): return len(«basket»)
`,
      "shop/test_shop.py": `import pytest

def test_size(«basket», «till», tmp_path): assert len(«basket») == «till»

@pytest.mark.usefixtures("«basket»")
def test_marked(«till»): assert «till»

class TestMore:
    @pytest.fixture
    def «basket»(self, «basket»): return «basket» + [2]

    def test_till(self, till): assert till == 2

def helper(basket): return basket

@pytest.mark.parametrize("«left», right", [(1, 1)])
def test_pair(«left», right): assert «left» == right

@pytest.mark.parametrize("left", [1])
def test_single(left): assert left
`.replace("self, till): assert till", "self, «till»): assert «till»"),
      "farm/test_farm.py":
        "import pytest\n\n@pytest.fixture\ndef basket(): return 0\n\ndef test_eggs(basket): assert basket == 0\n",
    },
    [["sh", "-c", "pytest -q -p no:cacheprovider | grep -x '6 passed.*' | cut -c1-8 | grep passed"]],
  );
  for (const [symbol, context] of [
    ["basket", "def test_size"],
    ["basket#1", "def basket(self"],
    ["till", "def test_marked"],
    ["left", "def test_pair"],
  ]) {
    await p.applies(p.rename(p.at("shop/test_shop.py", symbol, context), "fresh"), () => {
      p.stillRuns();
      expect(p.read("shop/test_shop.py")).toContain("def helper(basket): return basket");
      expect(p.read("farm/test_farm.py")).not.toContain("fresh");
    });
  }
  const test = p.at("shop/test_shop.py", "test_size");
  await p.applies(p.rename(test, "test_length"), p.stillRuns);
  expect(await p.possibleUses(test, "size")).toEqual([expect.stringContaining("def test_size")]);
  expect(await p.possibleUses(p.at("shop/test_shop.py", "tmp_path"), "folder")).toHaveLength(1);
});

testWith("python3")("a name that Python builds or looks for holds up a rename, and a like one does not", async () => {
  const p = await judgedProject(
    "Python",
    {
      "walker.py": `class Walker:
    def walk(self, kind):
        return getattr(self, f"visit_{kind}")()
    def finish(self, kind):
        method = "%s_done" % kind
        return getattr(self, method)()
    def show(self, node):
        name = "_show_{cls}".format(cls=type(node).__name__)
        return getattr(self, name.lower())()
    def _show_twig(self): return 8

class Twig: ...
`,
      "forms.py": "class Form:\n    def __init__(self, rows): self.all = rows\n",
      "views.py": `import forms
def build(form_class):
    given = {"rows": 1}
    return form_class(**given), form_class(rows=2)
`,
      "django/db.py": "class Model: ...\n",
      "models.py": "from django import db\n\nclass Order(db.Model): ...\n",
      "main.py": `import ast, cmd, json
from walker import Walker

class Printer(Walker):
    def visit_leaf(self): return 1
    def leaf_done(self): return 2
    def «reset»(self): return 3
    def __len__(self): return 4

class Tourist:
    def «visit_rome»(self): return 5

class Shell(cmd.Cmd):
    def do_greet(self, _): print("hi")

class Encoder(json.JSONEncoder):
    def default(self, o): return 6

def run_fast(): return 7

printer = Printer()
print(printer.walk("leaf"), printer.finish("leaf"), printer.«reset»(), len(printer), Tourist().«visit_rome»())
Shell().onecmd("greet")
print(json.dumps(printer, cls=Encoder), globals()["run_" + "FAST".lower()]())
`,
    },
    [python("main.py")],
  );
  const holdsUp = (symbol) => p.possibleUses({ file: "main.py", symbol }, "fresh");
  expect(await p.possibleUses({ symbol: "Order" }, "Sale")).toEqual(["class Order(db.Model): ..."]);
  expect(await p.possibleUses({ symbol: "Twig" }, "Stick")).toEqual(["def _show_twig(self): return 8"]);
  expect(await p.possibleUses({ symbol: "_show_twig" }, "_other")).toEqual([expect.stringContaining("name.lower()")]);
  expect(await p.possibleUses(p.at("forms.py", "rows"), "items")).toHaveLength(2);
  expect(await holdsUp("visit_leaf")).toEqual(['return getattr(self, f"visit_{kind}")()']);
  expect(await holdsUp("leaf_done")).toEqual(["return getattr(self, method)()"]);
  expect(await holdsUp("run_fast")).toEqual([expect.stringContaining("globals()")]);
  expect(await holdsUp("__len__")).toEqual(["def __len__(self): return 4"]);
  expect(await holdsUp("Encoder.default")).toEqual(["def default(self, o): return 6"]);
  expect((await p.refuses(p.rename({ file: "main.py", symbol: "do_greet" }, "fresh"))).text).toContain("cmd");
  for (const name of ["reset", "visit_rome"]) await p.landsWhole(name, "fresh");
});

testWith("python3")("a doctest holds up a rename where the project runs its doctests", async () => {
  const p = await judgedProject(
    "Python",
    { "sums.py": 'def tally(n):\n    """Use tally like this.\n\n    >>> tally(1)\n    2\n    """\n    return n + 1\n' },
    [python("-m", "doctest", "sums.py")],
  );
  const place = p.at("sums.py", "tally");
  await p.applies(p.rename(place, "count"));
  p.write("pytest.ini", "[pytest]\naddopts = --doctest-modules\n");
  expect(await p.possibleUses(place, "count")).toEqual([">>> tally(1)"]);
  await p.applies(p.rename(place, "count", { also: "uses" }), p.stillRuns);
});
