import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { testIn } from "../support/refactoring.ts";
import { reshaping } from "../support/reshaping.ts";

/** Each file, added alone, must make the move be refused. */
async function refusesWithEach(p, params, why, additions) {
  for (const [name, text] of additions) {
    p.write(name, text);
    await p.refuses(params, why);
    rmSync(join(p.root, name));
  }
}

testIn("TypeScript 7")(
  "JavaScript: a value that is a module's whole export gets a name beside the moved one",
  async () => {
    const p = await reshaping(
      "TypeScript 7",
      {
        "tsconfig.json": '{ "compilerOptions": { "allowJs": true, "noEmit": true, "module": "commonjs" } }',
        "lib/sizes.js": "const sizes = [2, 4]\n\nmodule.exports = sizes\n",
        "lib/unused.js": "const settings = { quiet: true }\n\nmodule.exports = settings\n",
        "lib/math.js": `const sizes = require('./sizes')

function half (n) { return n / 2 }
function halves () { return sizes.map(half) }
function isSize (n) { return sizes.includes(n) }

module.exports = { half, halves, isSize }
`,
        "main.js": `const all = require('./lib/sizes')
const { half, halves, isSize } = require('./lib/math')

function late () {
  const sizes = require('./lib/sizes')
  return Object.keys(sizes)
}
console.log(all, late(), half(8), halves(), isSize(2))
`,
      },
      ["node", "main.js"],
    );
    const half = p.move("lib/math.js", "half", "lib/sizes.js");
    const { text } = await p.gives(half, {
      "lib/sizes.js": ["module.exports = { sizes, half }\n"],
      "main.js": ["sizes: all", "  const { sizes } = require('./lib/sizes')\n"],
    });
    expect(text).toContain("lib/sizes.js now exports sizes by name");

    const why = "exports one value as a whole";
    await p.refuses(p.move("lib/math.js", "isSize", "lib/sizes.js"), why);
    await p.refuses(p.move("lib/math.js", "half", "lib/unused.js"), why);
    await refusesWithEach(p, half, why, [
      ["other.js", "console.log(require('./lib/sizes'))\n"],
      ["other.js", "const count = require('./lib/sizes').length\n"],
      ["other.js", "const [first] = require('./lib/sizes')\n"],
      ["other.js", "module.exports = require('./lib/sizes')\n"],
      ["other.js", "const math = require('./lib/math')\nconst sizes = require('./lib/sizes')\nmath.half(sizes[0])\n"],
      ["other.mjs", "import sizes from './lib/sizes.js'\n"],
      ["other.mjs", "import * as sizes from './lib/sizes.js'\n"],
      ["other.js", "exports.load = (name) => require('./lib/' + name)\n"],
      ["other.js", "exports.load = (name) => require(name)\n"],
      ["other.js", "jest.mock('./lib/sizes', () => [1])\n"],
      ["test/other.js", "proxyquire('../main', { './lib/sizes': [1] })\n"],
      ["test/other.js", "proxyquire('../lib/math', { './sizes': [1] })\n"],
      ["package.json", '{ "main": "lib/sizes.js" }\n'],
      ["package.json", '{ "exports": { "./*": "./lib/*.js" } }\n'],
      ["tool.json", '{ "table": "./lib/sizes.js" }\n'],
    ]);
  },
);

const FORMS = {
  "forms/__init__.py": "from .filters import Filter\n",
  "forms/labels.py": "def label():\n    import string\n\n    return string.digits\n",
  "forms/fields.py": `from collections import UserList

from .labels import label


class Choices(UserList):
    pass


class Labelled(UserList):
    def title(self):
        return label()


class Field:
    kinds = [Choices, Labelled]
`,
  "forms/filters.py": `from .fields import Field  # type: ignore
from .labels import label


class Filter(Field):
    name = label()
`,
  "main.py": `from forms.fields import Field
from forms import Filter

print(Field.kinds[0]([1]), Filter.kinds[1]().title(), Filter.name)
`,
};

testIn("Python")("Python: the moved code stands above the import of a module that needs it as it loads", async () => {
  const p = await reshaping("Python", FORMS, ["python3", "main.py"]);
  const move = (symbol) => p.move("forms/fields.py", symbol, "forms/filters.py");
  const { text } = await p.gives(move("Choices"), {
    "forms/filters.py": `from collections import UserList


class Choices(UserList):
    pass


from .fields import Field  # type: ignore  # noqa: E402
from .labels import label  # noqa: E402


class Filter(Field):
    name = label()
`,
  });
  expect(text).toContain("stands above the import of .fields");
  // Its method needs a name that is imported further down.
  await p.refuses(move("Labelled"), "import cycle");

  p.write("forms/filters.py", FORMS["forms/filters.py"].replaceAll("\n", "\r\n"));
  await p.gives(move("Choices"), { "forms/filters.py": ["pass\r\n\r\n\r\nfrom", "import label  # noqa: E402\r\n"] });
  // Now a program may load fields.py first.
  p.write("forms/__init__.py", "");
  await p.refuses(move("Choices"), "import cycle");
});

testIn("Python")("Python: a package loads the moved code's new file first, if it loads that file anyway", async () => {
  const [fields, filters] = ["from .fields import Field\n", "from .filters import Filter\n"];
  const p = await reshaping("Python", { ...FORMS, "forms/__init__.py": fields + filters }, ["python3", "main.py"]);
  const move = p.move("forms/fields.py", "Choices", "forms/filters.py");
  const { text } = await p.gives(move, {
    "forms/__init__.py": `from . import filters  # noqa: F401\n${fields}${filters}`,
  });
  expect(text).toContain("forms/__init__.py loads that file first");
  for (const rest of ["", `Field.kinds.reverse()\n${filters}`, `if Field.kinds:\n    ${filters}`]) {
    p.write("forms/__init__.py", fields + rest);
    await p.refuses(move, "import cycle");
  }
  p.write("forms/plug.py", "NAME = 1\n");
  p.write("forms/__init__.py", `${fields}from .plug import NAME\n${filters}`);
  await p.gives(move);
  p.write("forms/plug.py", "NAME = 1\nprint(NAME)\n");
  await p.refuses(move, "import cycle");
  p.write("forms/__init__.py", `filters = []\n${fields}${filters}`);
  await p.refuses(move, "import cycle");
});

testIn("Python")("Python: code stays below a statement that changes an import which it reads", async () => {
  const p = await reshaping("Python", {
    "state.py": "ITEMS = []\n",
    "plug.py": "from state import ITEMS\n\nITEMS.append(1)\nCOUNT = len(ITEMS)\nprint(COUNT)\n",
  });
  await p.refuses(p.move("plug.py", "COUNT", "count.py"), /plug.py:3.*this changes ITEMS/);
});

testIn("TypeScript 7")(
  "TypeScript: under verbatimModuleSyntax, an inline import of a type loads its module",
  async () => {
    const p = await reshaping("TypeScript 7", {
      "base.json": '{ "compilerOptions": { "verbatimModuleSyntax": true } }',
      "shape.ts": `import { type Box } from "./box";

export class Shape {
  box?: Box;
}
`,
      "box.ts": "export class Box {}\n",
      "round.ts": 'import { Shape } from "./shape";\n\nexport class Round extends Shape {}\n',
    });
    const move = p.move("round.ts", "Round", "box.ts");
    await p.gives(move);
    p.write("tsconfig.json", JSON.stringify({ ...JSON.parse(p.read("tsconfig.json")), extends: "./base" }));
    await p.refuses(move, "import cycle");
    p.write("shape.ts", p.read("shape.ts").replace("{ type Box }", "type { Box }"));
    await p.gives(move);
  },
);

testIn("Python")("Python: code stays between calls that change what it reads as it loads", async () => {
  const p = await reshaping(
    "Python",
    {
      "table.py": `TABLE = {}
CALLS = []


def register(key):
    TABLE[key] = 1


def named(key):
    def add(function):
        register(key)
        return function

    return add


def counted(function):
    def wrapper():
        CALLS.append(function)

    return wrapper


class Log:
    def clear(self):
        CALLS.clear()


register("a")
SIZE = len(TABLE)
register("b")
KEYS = list(TABLE)
BEFORE = len(CALLS)
Log()


@named("c")
@counted
def last():
    pass


ALL = list(TABLE)
`,
      "shared.py": "ITEMS = []\n",
      "plug.py": `from shared import ITEMS


def add():
    ITEMS.append(1)


add()
COUNT = len(ITEMS)
for _ in range(2):
    ITEMS.append(2)
`,
      "main.py":
        "from plug import COUNT\nfrom table import ALL, BEFORE, KEYS, SIZE\n\nprint(ALL, BEFORE, COUNT, KEYS, SIZE)\n",
    },
    ["python3", "main.py"],
  );
  const move = (symbol) => p.move("table.py", symbol, "other.py");
  await p.refuses(move("SIZE"), /table.py:31.*this call changes TABLE/);
  await p.refuses(move("KEYS"), /table.py:37.*this call changes TABLE/);
  await p.refuses(move("TABLE,register,SIZE"), /table.py:29.*this call changes TABLE/);
  await p.refuses(p.move("plug.py", "COUNT", "other.py"), /plug.py:8.*call changes ITEMS/, /plug.py:11.*changes ITEMS/);
  for (const symbol of ["ALL", "BEFORE"]) await p.gives(move(symbol));
});

testIn("TypeScript 7")("TypeScript: a value stays above a call that changes what it is computed from", async () => {
  const p = await reshaping(
    "TypeScript 7",
    {
      "table.ts": `const table: string[] = [];
let count = 0;
const register = (key: string) => table.push(key);
function next() { count++; }
function show() { return table.join() + count; }
register("a");
export const size = table.length;
register("b");
export const first = count;
next();
export const all = table.length + count;
show();
`,
      "main.ts": 'import { all, first, size } from "./table";\n\nconsole.log(all, first, size);\n',
    },
    [process.execPath, "main.ts"],
  );
  await p.refuses(p.move("table.ts", "size", "other.ts"), /table.ts:8.*this call changes table/);
  await p.refuses(p.move("table.ts", "first", "other.ts"), /table.ts:10.*this call changes count/);
  await p.gives(p.move("table.ts", "all", "other.ts"));
});
