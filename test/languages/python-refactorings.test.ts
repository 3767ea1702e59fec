import { expect } from "bun:test";
import { execFileSync } from "node:child_process";
import { cellsOf, notebookOf } from "../support/notebook.ts";
import { refactoring, testIn } from "../support/refactoring.ts";

const test = testIn("Python", "python3");
const run = (p, code) => execFileSync("python3", ["-B", "-c", code], { cwd: p.root, encoding: "utf8" });

const OTHER = 'class Other:\n    name = "other"\n';

/** Each program uses the module `config`, and something else of that name or of the name `app`. */
const PROGRAMS = {
  parameter:
    "def label(config, *, also=config.name):\n    return config.name, also\nprint(label(Other()), config.name)",
  local: "def label():\n    for _, config in [(1, Other())]:\n        return config.name\nprint(label(), config.name)",
  lambdas: "print((lambda config: [config.name for _ in 'a'])(Other()), config.name)",
  comprehension: "print([config.upper() for config in config.name], config.name)",
  walrus: "def label():\n    [config := Other() for _ in 'a']\n    return config.name\nprint(label(), config.name)",
  in_class:
    "class A:\n    first = config.name\n    config = Other()\n    second = config.name\n    def third(self): return config.name\nprint(A.first, A.second, A().third())",
  closure:
    "def outer(config):\n    def inner():\n        nonlocal config\n        return config.name\n    return inner()\nprint(outer(Other()), config.name)",
  declared_global:
    "def outer(config):\n    def inner():\n        global config\n        return config.name\n    return inner()\nprint(outer(Other()))",
  pattern:
    "def label(value):\n    match value:\n        case config.name: return 'same'\n        case _: return 'no'\ndef take(value):\n    match value:\n        case [config]: return config.name\nprint(label('default'), take([Other()]))",
  labels: "print(dict(config=config.name), type('T', (), {'config': Other}).config.name, 'config.name')  # config.name",
  formatted: "print(f'😀 config.name {config.name:>{len(config.name) + 1}} {{config.name}}')",
  echoed: "print(f'{config.name=}')",
  bare: "print(getattr(config, 'name'))",
  rebound: "print(config.name)\nconfig = Other()\nprint(config.name)",
  hidden_package: "def label(app):\n    return app, config.name\nprint(label(1))",
  taken_package: "app = 1\nprint(app, config.name)",
  annotation:
    "from typing import Literal, get_type_hints\ndef f(a: 'list[config.Kind]', b: Literal['config.Kind']): pass\nhints = get_type_hints(f)\nprint(hints['a'].__args__[0].__name__, hints['b'])",
};

test("a move rewrites the uses of a module, and nothing else of its name", async () => {
  const files = Object.entries(PROGRAMS).map(([name, code]) => [`${name}.py`, `import config\n${OTHER}${code}\n`]);
  const p = await refactoring("Python", {
    ...Object.fromEntries(files),
    "windows.py": `\uFEFFimport config\n${OTHER}${PROGRAMS.parameter}\n`
      .replaceAll("\n", "\r\n")
      .replaceAll("    ", "\t"),
    "app/__init__.py": "",
    "config.py": 'from typing import Final\nname: Final = "default"\nclass Kind: pass\n',
  });
  const output = () => run(p, `import windows, ${Object.keys(PROGRAMS)}`);
  const before = output();
  await p.applies(p.move("config.py", "app/config.py"), () => {
    expect(output()).toBe(before);
    const aliased = Object.keys(PROGRAMS).filter((name) =>
      p.read(`${name}.py`).startsWith("import app.config as config"),
    );
    expect(aliased).toEqual(["declared_global", "echoed", "rebound", "hidden_package", "taken_package"]);
  });
});

test("a move out of a package keeps what its import gave, and takes no name that is in use", async () => {
  const p = await refactoring("Python", {
    "kit/__init__.py": "version = 1\n",
    "kit/wheel.py": "size = 3\n",
    "kit/door.py": "size = 4\n",
    "kit/parts/nut.py": "size = 5\n",
    "package.py": "import kit.wheel\nprint(kit.version, kit.wheel.size)\n",
    "optional.py":
      "try:\n    import kit.door\nexcept ImportError:\n    kit = None\nprint(kit is None)\nkit = None\nprint(kit)\n",
    "builtin.py": "import kit.wheel\nprint(max(kit.wheel.size, 1))\n",
    "listed.py":
      "from kit import (\n    door,  # opens\n    wheel,\n)\nimport kit.parts.nut\nprint(door.size, wheel.size, kit.parts.nut.size)\n",
  });
  const output = () => run(p, "import package, optional, builtin, listed");
  const before = output();
  const moves = [
    ["kit/wheel.py", "max/wheel.py"],
    ["kit/wheel.py", "kit/wheel/__init__.py"],
    ["kit/parts", "kit/pieces"],
    ["kit", "lib/kit"],
  ];
  for (const [from, to] of moves) {
    await p.applies(p.move(from, to), () => {
      expect(output()).toBe(before);
      expect(p.read("listed.py")).toContain("door,  # opens");
    });
  }
});

test("a move rewrites a notebook's cells and leaves the rest of its JSON alone", async () => {
  const notebook = (module) =>
    notebookOf(
      { markdown: "import calc" },
      `%matplotlib inline\n# "😀"\nimport ${module}\nfrom ${module} import total`,
      `def own(calc):\n\treturn calc.real\nprint(${module}.total(1), total(2), own(3))`,
    );
  const p = await refactoring("Python", {
    "calc.py": "def total(n):\n    return n\n",
    "main.py": "from calc import total\nprint(total(0))\n",
    "explore.ipynb": notebook("calc"),
    "broken.ipynb": '{"cells": [calc',
  });
  for (const module of ["maths", "tools.maths"]) {
    await p.applies(p.move("calc.py", `${module.replace(".", "/")}.py`), () => {
      expect(p.read("explore.ipynb")).toBe(notebook(module));
      const code = cellsOf(p.read("explore.ipynb")).slice(1).join("\n").replace("%", "#");
      expect(run(p, `import main\n${code}`)).toBe("0\n1 2 3\n");
    });
  }
});

test("a rename takes along overrides whose base is named through an alias, or after a comment", async () => {
  const p = await refactoring("Python", {
    "main.py": `from typing import Generic, TypeVar
T = TypeVar("T")
class Base(Generic[T]):
    def «price»(self): return 1
Product = Base
class Book(Product):
    def «price»(self): return 2
class Pen(  # note: ")"
    Base[int],
):
    def «price»(self): return 3
class Apart:
    def price(self): return 4
`,
  });
  await p.renamesFromEveryMark("price", "cost");
});
