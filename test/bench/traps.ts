// Edits that look local and are not. Each trap is a library in two states, and a user that is right only under the first.
// The user never imports the library itself: a barrel stands between them, and sometimes a relay too.

const typescript = {
  "an inferred return type": {
    library: (on) => `export function make() {\n  return ${on ? '"a"' : "1"};\n}`,
    user: 'import { make } from "./barrel";\nexport const size: number = make();',
  },
  "a first return in a void function": {
    library: (on) => `export function run() {\n  ${on ? "return 1" : "Math.random()"};\n}`,
    user: 'import { run } from "./barrel";\nexport const none: void = run();',
  },
  "a field typed by the constructor": {
    library: (on) => `export class Box {\n  size;\n  constructor() {\n    this.size = ${on ? '"a"' : "1"};\n  }\n}`,
    user: 'import { Box } from "./barrel";\nexport const size: number = new Box().size;',
  },
  "a new yield": {
    library: (on) => `export function* sizes() {\n  yield 1;\n  ${on ? 'yield "a";' : ""}\n}`,
    user: 'import { sizes } from "./barrel";\nexport const all: number[] = [...sizes()];',
  },
  "a private helper of an inferred value": {
    library: (on) =>
      `function seed() {\n  return ${on ? '"a"' : "1"};\n}\nconst grown = [seed()];\nexport { grown as sizes };`,
    user: 'import { sizes } from "./barrel";\nexport const all: number[] = sizes;',
  },
  "a value that narrows its declared union": {
    library: (on) => `const raw: string | number = ${on ? '"a"' : "1"};\nexport const size = raw;`,
    user: 'import { size } from "./barrel";\nexport const copy: number = size;',
  },
  "a literal that gives a variable its type": {
    library: (on) => `let raw = ${on ? '"a"' : "1"};\nexport const size = () => raw;`,
    user: 'import { size } from "./barrel";\nexport const copy: number = size();',
  },
  "a literal that is a constant's type": {
    library: (on) => `const raw = ${on ? "2" : "1"};\nexport const size = raw;`,
    user: 'import { size } from "./barrel";\nexport const copy: 1 = size;',
  },
  "a member that is assigned to a function": {
    library: (on) => `export function tool(): void {}\ntool.size = ${on ? '"a"' : "1"};`,
    user: 'import { tool } from "./barrel";\nexport const size: number = tool.size;',
  },
  "a type that reaches the user through a relay's value": {
    library: (on) => `export interface Part {\n  size: ${on ? "string" : "number"};\n}`,
    relay: 'import type * as parts from "./library";\nexport declare const whole: { part: parts.Part };',
    user: 'import { whole as one } from "./barrel";\nexport const size: number = one.part.size;',
  },
  "a module that is used as a whole": {
    library: (on) => `export const size: ${on ? "string" : "number"} = 1 as never;`,
    relay: 'export * as parts from "./library";',
    user: 'import { parts } from "./barrel";\nexport const all: Record<string, number> = parts;',
  },
  "a module that is loaded by import()": {
    library: (on) => `export const size: ${on ? "string" : "number"} = 1 as never;`,
    relay: 'export async function load() {\n  const { ...all } = await import("./library");\n  return all;\n}',
    user: 'import { load } from "./barrel";\nexport const all: Promise<Record<string, number>> = load();',
  },
  "an import() that brings in a global": {
    library: (on) => `export function load(): void {\n  ${on ? "" : 'void import("./.hidden/globals");'}\n}`,
    others: { ".hidden/globals.ts": "declare global {\n  const loadedSize: number;\n}\nexport {};" },
    user: "export const size: number = loadedSize;",
  },
  "a type that a global declaration passes on": {
    library: (on) => `export type Size = ${on ? "string" : "number"};`,
    relay: 'import type { Size } from "./library";\ndeclare global {\n  const sharedSize: Size;\n}',
    user: "export const size: number = sharedSize;",
  },
  "a type that an augmentation of its module passes on": {
    library: (on) => `export type Size = ${on ? "string" : "number"};\nexport interface Box {}`,
    relay: 'export type { Box } from "./library";',
    others: { "more.ts": 'export {};\ndeclare module "./library" {\n  interface Box {\n    size: Size;\n  }\n}' },
    user: 'import type { Box } from "./barrel";\nexport const sizeOf = (box: Box): number => box.size;',
  },
  "an assignment that declares a member in JavaScript": {
    file: "library.js",
    library: (on) =>
      `export class Box {\n  /** @returns {void} */\n  fill() {\n    this.${on ? "other" : "size"} = 1;\n  }\n}`,
    user: 'import { Box } from "./barrel";\nexport const size = new Box().size;',
  },
};

const python = {
  "an inferred return type": {
    library: (on) => `def make():\n    return ${on ? '"a"' : "1"}`,
    user: "from .barrel import make\nsize: int = make()",
  },
  "an attribute set by self.x =": {
    library: (on) =>
      `class Box:\n    def fill(self) -> None:\n        value = ${on ? '"a"' : "1"}\n        self.size = value`,
    user: "from .barrel import Box\nsize: int = Box().size",
  },
  "an attribute declared in the constructor": {
    library: (on) => `class Box:\n    def __init__(self) -> None:\n        self.size: ${on ? 'str = "a"' : "int = 1"}`,
    user: "from .barrel import Box\nsize: int = Box().size",
  },
  "an attribute set by unpacking": {
    library: (on) =>
      `class Box:\n    def fill(this) -> None:\n        for this.${on ? "other" : "size"}, _ in [(1, 2)]:\n            print()`,
    user: "from .barrel import Box\nsize: int = Box().size",
  },
  global: {
    library: (on) => `size = 1\ndef reset() -> None:\n    global size\n    size = ${on ? '"a"' : "2"}`,
    user: "from .barrel import size\ncopy: int = size",
  },
  "a new yield": {
    library: (on) =>
      `from collections.abc import AsyncIterator\nasync def sizes() -> AsyncIterator[int]:\n    print()\n    ${on ? "raise KeyError" : "yield 1"}`,
    user: "from .barrel import sizes\nasync def total() -> None:\n    async for size in sizes():\n        print(size)",
  },
  "a protocol's method that loses its body": {
    library: (on) =>
      `from typing import Protocol\nclass Sized(Protocol):\n    def size(self) -> int:\n        ${on ? "..." : "return 1"}`,
    user: "from .barrel import Sized\nclass Box(Sized): ...\nbox = Box()",
  },
  "a condition around a definition": {
    library: (on) => `import sys\nif sys.version_info ${on ? "<" : ">="} (3, 0):\n    size = 1\nelse:\n    size = "a"`,
    user: "from .barrel import size\ncopy: int = size",
  },
  "a name that leaves __all__": {
    library: (on) => `__all__ = ["${on ? "other" : "size"}"]\nsize = other = 1`,
    user: "from .barrel import *\ncopy: int = size",
  },
  "a type that reaches the user through a relay's annotation": {
    library: (on) => `class Part:\n    size: ${on ? "str" : "int"}`,
    relay: 'from . import library as parts\ndef whole() -> "parts.Part":\n    return parts.Part()',
    user: "from . import barrel\nsize: int = barrel.whole().size",
  },
  "a submodule that is reached through its package": {
    file: "inner/library.py",
    library: (on) => `size = ${on ? '"a"' : "1"}`,
    others: { "inner/__init__.py": "from .library import size as size", "barrel.py": "from . import inner as inner" },
    user: "from .barrel import inner\ncopy: int = inner.library.size",
  },
  "a value that narrows its declared union": {
    library: (on) => `raw: int | str = ${on ? '"a"' : "1"}\nsize = raw`,
    user: "from .barrel import size\ncopy: int = size",
  },
  "the value of an alias whose marker has another name": {
    library: (on) => `from typing import TypeAlias as Means\nSize: Means = ${on ? "str" : "int"}`,
    user: "from .barrel import Size\ncopy: Size = 1",
  },
  "two imports of one name that swap places": {
    library: (on) =>
      (on ? ["numbers", "words"] : ["words", "numbers"]).map((from) => `from .${from} import size`).join("\n"),
    relay: "from .library import size",
    others: { "numbers.py": "size = 1", "words.py": 'size = "a"' },
    user: "from .barrel import size\ncopy: int = size",
  },
  "a type comment before a comment that silences errors": {
    library: (on) => `size = 1  # type: ${on ? "int | str" : "int"}  # pyright: ignore`,
    user: "from .barrel import size\ncopy: int = size",
  },
  "an import that rebinds a parameter": {
    library: (on) => `size = ${on ? '"a"' : "1"}`,
    relay: "def load(size=0):\n    from .library import size\n    return size",
    user: "from .barrel import load\ncopy: int = load()",
  },
  ...memberTraps(),
};

/** One member of a class changes, and the user depends on it. Each has a name that no library uses, unless it says so. */
function memberTraps() {
  const typeOf = (on) => (on ? "str" : "int");
  const sampleOf = (on) => (on ? '"a"' : "1");
  const withMethod = (name) => (on) =>
    `class Box:\n    def ${name}(self) -> ${typeOf(on)}:\n        return ${sampleOf(on)}`;
  const withVariable = (name) => (on) => `class Box:\n    ${name}: ${typeOf(on)} = ${sampleOf(on)}`;
  return {
    "a member of a value whose class the user never names": {
      library: withMethod("girth"),
      relay: "from .library import Box\ndef make() -> Box:\n    return Box()",
      user: "from .barrel import make\nsize: int = (make().  # the dot is above\n    girth())",
    },
    "a member that gives another member its type": {
      library: (on) => `${withVariable("heft")(on)}\n    twice_heft = heft * 2`,
      relay:
        "from .library import Box\nclass Crate:\n    def __init__(self, box: Box) -> None:\n        self.inner_heft = box.twice_heft\n" +
        "    def outer_heft(self):\n        return self.inner_heft\nweight = Crate(Box()).outer_heft()",
      user: "from .barrel import weight\nsize: int = weight",
    },
    "an attribute that is narrowed by an earlier statement": {
      library: (on) =>
        `class Box:\n    def fill(self, given: int | str) -> None:\n        assert isinstance(given, ${typeOf(on)})\n        self.filling = given`,
      user: "from .barrel import Box\nsize: int = Box().filling",
    },
    "an attribute that is copied from a declared one": {
      library: (on) =>
        `class Box:\n    raw_bulk: int | str\n    def fill(self) -> None:\n        self.raw_bulk = ${sampleOf(on)}\n        self.bulk = self.raw_bulk`,
      user: "from .barrel import Box\nsize: int = Box().bulk",
    },
    "an attribute whose value is a parameter": {
      library: (on) => `class Box:\n    def fill(self, given: ${typeOf(on)}) -> None:\n        self.stuffing = given`,
      user: "from .barrel import Box\nsize: int = Box().stuffing",
    },
    "a method that an operator calls": {
      library: withMethod("__neg__"),
      user: "from .barrel import Box\nsize: int = -Box()",
    },
    "a member of a protocol that does not import the class": {
      library: withMethod("breadth"),
      others: {
        "shapes.py":
          "from typing import Protocol\nclass Broad(Protocol):\n    def breadth(self) -> int: ...\ndef take(it: Broad) -> None: ...",
      },
      user: "from .barrel import Box\nfrom .shapes import take\ntake(Box())",
    },
    "a member of a protocol of the standard library": {
      library: withMethod("fileno"),
      user: "import os\nfrom .barrel import Box\nos.fsync(Box())",
    },
    "a member that a protocol gains": {
      library: (on) => `from typing import Protocol\nclass Box(Protocol):\n    ${on ? "tallness: int" : "pass"}`,
      user: "from .barrel import Box\nbox: Box = 1",
    },
    "a member that a protocol loses": {
      library: (on) =>
        `from typing import Protocol\nclass Box(Protocol):\n    def __int__(self) -> int: ...\n    ${on ? "" : "slimness: int"}`,
      relay:
        "from typing import overload\nfrom .library import Box\n@overload\ndef pick(it: Box) -> str: ...  # pyright: ignore\n" +
        "@overload\ndef pick(it: object) -> int: ...\ndef pick(it: object) -> object: ...",
      user: "from .barrel import pick\nsize: int = pick(1)",
    },
    "a member that an untyped function takes from its argument": {
      library: withVariable("plumpness"),
      others: { "tools.py": "def measure(it):\n    return it.plumpness" },
      user: "from .barrel import Box\nfrom .tools import measure\nsize: int = measure(Box())",
    },
    "a method that implements an abstract one": {
      library: (on) =>
        `from .bases import Base\nclass Box(Base):\n    def ${on ? "unseal" : "reseal"}(self) -> None:\n        print()`,
      others: {
        "bases.py":
          "from abc import ABC, abstractmethod\nclass Base(ABC):\n    @abstractmethod\n    def reseal(self) -> None: ...",
      },
      user: "from .barrel import Box\nbox = Box()",
    },
    "a method that becomes abstract": {
      library: (on) =>
        `import abc\nclass Box(abc.ABC):\n    ${on ? "@abc.abstractmethod" : ""}\n    def unlatch(self) -> None:\n        print()`,
      user: "from .barrel import Box\nbox = Box()",
    },
    "a field of a dataclass by its base": {
      library: (on) => `from .bases import Model\nclass Box(Model):\n    roominess: ${typeOf(on)}`,
      others: { "bases.py": "from typing import dataclass_transform\n@dataclass_transform()\nclass Model: ..." },
      user: "from .barrel import Box\nbox = Box(1)",
    },
    "a field of a named tuple": {
      library: (on) => `from typing import NamedTuple\nclass Box(NamedTuple):\n    stoutness: ${typeOf(on)}`,
      user: "from .barrel import Box\ndef first(box: Box) -> int:\n    return box[0]",
    },
    "a new member of an enum": {
      library: (on) =>
        `from enum import Enum\nclass Base(Enum): ...\nclass Lid(Base):\n    SHUT = 1\n    ${on ? "AJAR = 2" : ""}`,
      user: "from .barrel import Lid\ndef size(lid: Lid) -> int:\n    match lid:\n        case Lid.SHUT:\n            return 1",
    },
    "a member that a pattern takes by its place": {
      library: (on) => `${withVariable("leanness")(on)}\n    __match_args__ = ("leanness",)`,
      user: "from .barrel import Box\ndef size(box: Box) -> int:\n    match box:\n        case Box(first):\n            return first",
    },
    "a member that a pattern takes by its name": {
      library: withVariable("flatness"),
      user: "from .barrel import Box\ndef size(box: Box) -> int:\n    match box:\n        case Box(flatness=it):\n            return it",
    },
    "a member that an untyped base takes from its receiver": {
      library: (on) =>
        `from .bases import Base\nclass Box(Base):\n    def fill(self) -> None:\n        self.tubbiness = ${sampleOf(on)}`,
      others: {
        "bases.py": "class Base:\n    def measure(self, unit):\n        return self.tubbiness  # pyright: ignore",
      },
      user: "from .barrel import Base, Box\nsize: int = Base.measure(Box(), 1)",
    },
    "a member that a subclass overrides": {
      library: withMethod("thinness"),
      user: "from .barrel import Box\nclass Crate(Box):\n    def thinness(self) -> int:\n        return 2",
    },
    "a parameter whose type an override inherits": {
      library: (on) => `class Box:\n    def stow(self, item: ${typeOf(on)}) -> None:\n        print()`,
      relay: "from .library import Box\nclass Crate(Box):\n    def stow(self, item):\n        self.stowed = item",
      user: "from .barrel import Crate\nsize: int = Crate().stowed",
    },
    "a member that two bases share": {
      library: withMethod("wideness"),
      others: { "bases.py": "class Bag:\n    def wideness(self) -> int:\n        return 1" },
      user: "from .barrel import Box\nfrom .bases import Bag\nclass Both(Box, Bag): ...",
    },
    "a member that decides a type parameter's variance": {
      library: (on) =>
        `from typing import Generic\nfrom typing_extensions import TypeVar\nT = TypeVar("T", infer_variance=True)\n` +
        `class Box(Generic[T]):\n    def pry(self${on ? ", item: T" : ""}) -> T | None:\n        return None`,
      user: "from .barrel import Box\ndef widen(box: Box[bool]) -> Box[int]:\n    return box",
    },
    "a descriptor behind a member": {
      library: (on) =>
        `class Gauge:\n    def __get__(self, it: object, owner: object) -> ${typeOf(on)}:\n        return ${sampleOf(on)}`,
      relay: "from .library import Gauge\nclass Box:\n    gauged = Gauge()",
      user: "from .barrel import Box\nsize: int = Box().gauged",
    },
  };
}

const LAYOUTS = {
  typescript: { traps: typescript, folder: "src", extension: "ts", barrel: (from) => `export * from "./${from}";` },
  python: { traps: python, folder: "app", extension: "py", barrel: (from) => `from .${from} import *` },
};

/** Each trap of a language: its library's path, its user's, and its files in either state. */
export function trapsOf(language) {
  const { traps = {}, folder, extension, barrel } = LAYOUTS[language] ?? {};
  return Object.entries(traps).map(([name, trap], index) => {
    const { file = `library.${extension}`, library, relay, user, others } = trap;
    const at = (path) => `${folder}/trap${index}/${path}`;
    const files = (isSprung) => ({
      [file]: library(isSprung),
      ...(relay && { [`relay.${extension}`]: relay }),
      [`barrel.${extension}`]: barrel(relay ? "relay" : "library"),
      [`user.${extension}`]: user,
      ...others,
    });
    return {
      name,
      library: at(file),
      user: at(`user.${extension}`),
      files: (isSprung) =>
        Object.fromEntries(Object.entries(files(isSprung)).map(([path, text]) => [at(path), `${text}\n`])),
    };
  });
}
