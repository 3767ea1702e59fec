// Reading and rewriting imports, which needs no server.
import { expect, test } from "bun:test";
import { editorOn, taking } from "../support/imports.ts";

/** Each case also holds with CRLF. */
function expectEach(cases, edit) {
  for (const [before, argument, after] of cases) {
    expect(edit(before, argument)).toBe(after);
    if (before.includes("\n"))
      expect(edit(before.replaceAll("\n", "\r\n"), argument)).toBe(after.replaceAll("\n", "\r\n"));
  }
}

test("TypeScript: free names follow the scopes", async () => {
  const { free } = await editorOn({});
  expect(
    free(
      "a.ts",
      "function f<T>({ a, b: [c] = d }: P<T>, e) { var g; { let h; } return { a, i, j: c.k, [l]: g + h + e }; }",
    ),
  ).toBe("d type:P i l h");
  expect(free("a.ts", "type A<X> = X extends (y: infer U) => void ? U : { [K in keyof X]: N.B<typeof v.w> };")).toBe(
    "type:N type:v",
  );
  expect(free("a.ts", "const f = (Order) => { x: for (const y of z) break x; return Order as Order; };")).toBe(
    "z type:Order",
  );
  expect(free("a.ts", "@Inject() class A extends B implements C { constructor(private d: D) {} }")).toBe(
    "Inject B C D",
  );
  expect(free("a.tsx", 'import React from "react"; export { a as b }; <div c={d}><E /><f.G /></div>;')).toBe(
    "a d E React f",
  );
});

test("TypeScript: an import is added in the file's style", async () => {
  const { add } = await editorOn({});
  expectEach(
    [
      ["import {a, c} from './x'\n", taking("b", "./x"), "import {a, b, c} from './x'\n"],
      [
        "import {a} from './x'\n\nf()\n",
        taking("b as c", "./y"),
        "import {a} from './x'\nimport {b as c} from './y'\n\nf()\n",
      ],
      [
        'import {\n  a, // why\n  b\n} from "x";\n',
        taking("c", "x"),
        'import {\n  a, // why\n  b,\n  c\n} from "x";\n',
      ],
      ['import a from "x";\n', taking("b", "x"), 'import a, { b } from "x";\n'],
      ['import { b } from "x";\n', taking("default as a", "x"), 'import a, { b } from "x";\n'],
      ['import type { A } from "x";\n', taking("A", "x"), 'import { A } from "x";\n'],
      ['import { a, type C } from "x";\n', taking("type B", "x"), 'import { a, type B, type C } from "x";\n'],
      ['import { a } from "x";\n', taking("type B", "y"), 'import { a } from "x";\nimport type { B } from "y";\n'],
      ['import { A } from "x";\nlet a: A;\n', taking("type B", "x"), 'import { A, B } from "x";\nlet a: A;\n'],
      [
        'import z from "z";\n\nimport a from "./a";\n',
        taking("* as fs", "node:fs"),
        'import * as fs from "node:fs";\n\nimport z from "z";\n\nimport a from "./a";\n',
      ],
      [
        'import "first";\n// @ts-ignore\nimport z from "z";\n',
        taking("a", "a"),
        'import "first";\nimport { a } from "a";\n// @ts-ignore\nimport z from "z";\n',
      ],
      [
        '#!/bin/x\n"use client";\n\n/** Doc. */\nfunction f() {}\n',
        taking("a", "a"),
        '#!/bin/x\n"use client";\n\nimport { a } from "a";\n\n/** Doc. */\nfunction f() {}\n',
      ],
      ["// Copyright\nf();\n", taking("a", "a"), '// Copyright\n\nimport { a } from "a";\n\nf();\n'],
      [
        'export { a } from "./a";\n',
        taking("b", "./b", { kind: "reexport" }),
        'export { a } from "./a";\nexport { b } from "./b";\n',
      ],
    ],
    (text, binding) => add("a.ts", text, binding),
  );
  expectEach(
    [
      ["var { a } = require('x')\n", taking("b as c", "x"), "var { a, b: c } = require('x')\n"],
      [
        "'use strict'\nmodule.exports = 1\n",
        taking("default as x", "x"),
        "'use strict'\n\nconst x = require(\"x\")\n\nmodule.exports = 1\n",
      ],
    ],
    (text, binding) => add("a.js", text, binding),
  );
  expect(add("A.svelte", "<script>\n\tlet a;\n</script>\n", taking("b", "b"))).toBe(
    '<script>\n\timport { b } from "b";\n\n\tlet a;\n</script>\n',
  );
  expect(add("A.vue", "<template><B /></template>\n", taking("B", "b"))).toStartWith(
    '<script setup>\nimport { B } from "b";\n</script>\n',
  );
  expect(add("A.astro", "---\nf();\n---\n<p />\n", taking("f", "f"))).toBe(
    '---\nimport { f } from "f";\n\nf();\n---\n<p />\n',
  );
});

test("TypeScript: an import is removed or re-pointed without harm to the others", async () => {
  const { remove, without, repoint } = await editorOn({});
  expectEach(
    [
      ['import { a, b } from "x";\n', "b", 'import { a } from "x";\n'],
      ['import a, { b } from "x";\n', "a", 'import { b } from "x";\n'],
      ['import a, { b } from "x";\n', "b", 'import a from "x";\n'],
      ['import {\n  a, // one\n  b, // two\n} from "x";\n', "a", 'import {\n  b, // two\n} from "x";\n'],
      ['import a from "a";\n\nimport b from "b";\n\nf();\n', "b", 'import a from "a";\n\nf();\n'],
      ['import a from "a";\n\nf();\n', "a", "f();\n"],
      ["var a = require('a'),\n  b = require('b');\n", "a", "var b = require('b');\n"],
      ["var a = require('a'),\n  b = require('b');\n", "b", "var a = require('a');\n"],
    ],
    (text, name) => remove("a.js", text, name),
  );
  const imports = 'import "effect";\nimport { a, b, idle } from "x";\nexport { b };\n';
  expect(without("a.ts", `${imports}a(b);`, "a(b);")).toBe(imports.replace("a, ", ""));
  const component =
    '<script setup>\nimport MyBox from "./MyBox.vue";\nf(MyBox);\n</script>\n<template><my-box /></template>';
  expect(without("A.vue", component, "f(MyBox);")).toContain("import MyBox");
  expect(repoint("a.ts", 'export { a, b as c } from "./x";\n', "c", "./y")).toBe(
    'export { a } from "./x";\nexport { b as c } from "./y";\n',
  );
  expect(repoint("a.js", 'function f() {\n  const { a, b } = require("./x");\n}\n', "a", "./y")).toBe(
    'function f() {\n  const { b } = require("./x");\n  const { a } = require("./y");\n}\n',
  );
});

test("TypeScript: a specifier follows the project's extensions, aliases and packages", async () => {
  const { specifier, carry } = await editorOn({
    "esm/package.json": '{ "name": "esm", "type": "module", "exports": "./index.ts" }',
    "esm/index.ts": 'import { b } from "./b.js";\nimport raw from "./a.txt?raw";',
    "esm/b.ts": "",
    "esm/deep/c.ts": "",
    "app/package.json": "{}",
    "app/tsconfig.json": '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    "app/src/pages/home.ts": 'import { a } from "@/lib/a";\nimport { b } from "./near";',
    "app/src/pages/near.ts": "",
    "app/src/pages/other.ts": "",
    "app/src/lib/a.ts": "",
    "app/src/ui/index.ts": "",
  });
  expect(specifier("esm/deep/c.ts", "esm/index.ts")).toBe("../index.js");
  expect(specifier("app/src/pages/new.ts", "app/src/ui/index.ts")).toBe("@/ui");
  expect(specifier("app/src/pages/home.ts", "app/src/pages/other.ts")).toBe("./other");
  expect(specifier("app/src/pages/home.ts", "esm/index.ts")).toBe("esm");
  expect(carry("esm/index.ts", "b", "esm/deep/c.ts")).toBe("../b.js");
  expect(carry("esm/index.ts", "raw", "esm/deep/c.ts")).toBe("../a.txt?raw");
  expect(carry("esm/index.ts", "b", "esm/b.ts")).toBeUndefined();
});

test("Python: free names follow the scopes", async () => {
  const { free } = await editorOn({});
  expect(
    free("a.py", "def f[T](a: T, b=c) -> 'D':\n    global n\n    n += 1\n    return [e.x for e in g(k=a)]\n"),
  ).toBe("c type:D n g");
  expect(free("a.py", "from __future__ import annotations\nimport x\ndef f(a: A): return cast('x.B', a)\n")).toBe(
    "type:A cast type:x",
  );
});

test("Python: an import is added in its group", async () => {
  const { add } = await editorOn({ "shop/__init__.py": "" });
  const long = "from typing import Any, Callable, Dict, Iterable, Iterator, List, Mapping, Optional\n";
  expectEach(
    [
      ['"""Doc."""\n\n\ndef f(): ...\n', taking("* as os", "os"), '"""Doc."""\n\nimport os\n\n\ndef f(): ...\n'],
      [
        "import sys\nfrom a import b\n",
        taking("Path", "pathlib"),
        "import sys\nfrom pathlib import Path\nfrom a import b\n",
      ],
      [
        "import sys\n\nfrom shop import b\n",
        taking("* as np", "numpy"),
        "import sys\n\nimport numpy as np\n\nfrom shop import b\n",
      ],
      ["from a import B, d  # note\n", taking("c", "a"), "from a import B, c, d  # note\n"],
      ["from a import (\n    b,\n    d,\n)\n", taking("c", "a"), "from a import (\n    b,\n    c,\n    d,\n)\n"],
      [
        long,
        taking("Sequence", "typing"),
        `from typing import (\n${[...long.slice(19, -1).split(", "), "Sequence"].map((name) => `    ${name},\n`).join("")})\n`,
      ],
      [
        "from typing import Any\n\nx = 1\n",
        taking("type A", ".a"),
        "from typing import TYPE_CHECKING, Any\n\nif TYPE_CHECKING:\n    from .a import A\n\nx = 1\n",
      ],
      [
        "import typing as t\n\nif t.TYPE_CHECKING:\n    from .a import A\n\nfrom .b import b\nfrom .d import d\n",
        taking("c", ".c"),
        "import typing as t\n\nif t.TYPE_CHECKING:\n    from .a import A\n\nfrom .b import b\nfrom .c import c\nfrom .d import d\n",
      ],
      [
        "import typing as t\n\nif t.TYPE_CHECKING:\n    from .a import A, B\n",
        taking("A", ".a"),
        "import typing as t\n\nfrom .a import A\n\nif t.TYPE_CHECKING:\n    from .a import B\n",
      ],
    ],
    (text, binding) => add("shop/m.py", text, binding),
  );
});

test("Python: only an import that nothing needs any more is removed", async () => {
  const { without, repoint } = await editorOn({
    "shop/__init__.py": "",
    "shop/m.py": "",
    "user.py": "from shop.m import taken\npatch('shop.m.patched')\n",
  });
  const kept =
    "from a import taken, patched, listed\nfrom b import same as same\nimport c  # noqa: F401\n__all__ = ['listed']\n";
  const code = "f(taken, patched, listed, same, c, gone)";
  expect(without("shop/m.py", `import gone\n${kept}${code}`, code)).toBe(kept);
  expect(without("shop/__init__.py", "from .m import a\na()", "a()")).toBe("from .m import a\n");
  const guarded =
    "import os\nfrom typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from a import A\n\n\nx: 'A'\nos.sep\n";
  expect(without("shop/m.py", guarded, "x: 'A'\n")).toBe("import os\n\n\nos.sep\n");
  const branches = (...names) =>
    `from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from a import ${names.join(", ")}\nelse:\n    B = object\n`;
  expect(without("shop/m.py", `${branches("A", "B")}x: 'A[B]'\n`, "x: 'A[B]'\n")).toBe(branches("B"));
  expect(repoint("n.py", "def f():\n    from a import b, c\n", "b", "z")).toBe(
    "def f():\n    from a import c\n    from z import b\n",
  );
});

test("Python: a module is named as the project names its own", async () => {
  const { specifier, carry } = await editorOn({
    "src/near/__init__.py": "",
    "src/near/a.py": "from .b import x\nfrom . import b\n",
    "src/near/b.py": "",
    "src/near/deep/__init__.py": "",
    "src/far/__init__.py": "",
    "src/far/a.py": "from far.b import x\n",
    "src/far/b.py": "",
  });
  expect(specifier("src/near/deep/new.py", "src/near/a.py")).toBe("..a");
  expect(specifier("src/far/b.py", "src/far/a.py")).toBe("far.a");
  expect(carry("src/near/a.py", "x", "src/far/a.py")).toBe("near.b");
  expect(carry("src/near/a.py", "b", "src/near/deep/new.py")).toBe("..");
});

test("Go: imports keep gofmt's order and the file's groups", async () => {
  const { add, without, free } = await editorOn({
    "go.mod": "module example.com/shop\n",
    "cart/cart.go": "package cart\n",
  });
  const whole = (specifier) => taking(`* as ${specifier.split("/").at(-1)}`, specifier);
  expectEach(
    [
      ["package a\n\nfunc f() {}\n", whole("os"), 'package a\n\nimport "os"\n\nfunc f() {}\n'],
      ['package a\n\nimport "os" // why\n', whole("fmt"), 'package a\n\nimport (\n\t"fmt"\n\t"os" // why\n)\n'],
      [
        'package a\n\nimport (\n\t"os"\n)\n',
        whole("example.com/shop/cart"),
        'package a\n\nimport (\n\t"os"\n\n\t"example.com/shop/cart"\n)\n',
      ],
      ['package a\n\n// int a;\nimport "C"\n', whole("os"), 'package a\n\n// int a;\nimport "C"\n\nimport "os"\n'],
    ],
    (text, binding) => add("a.go", text, binding),
  );
  const code = "func f(url *url.URL) { yaml.Load(url.Path) }\n";
  expect(free("a.go", `package a\n${code}func g[T any](x T) { for _, y := range z { y.F(x) } }`)).toBe(
    "url yaml any z",
  );
  expect(
    without("a.go", `package a\n\nimport (\n\t_ "embed"\n\t"net/url"\n\n\t"gopkg.in/yaml.v3"\n)\n\n${code}`, code),
  ).toBe('package a\n\nimport (\n\t_ "embed"\n)\n\n');
});

test("Rust: a name joins its list, and a trait stays for its methods", async () => {
  const { add, without } = await editorOn({ "Cargo.toml": '[package]\nname = "shop"\n', "src/lib.rs": "" });
  expectEach(
    [
      ["//! Doc.\n\nfn f() {}\n", taking("Arc", "std::sync"), "//! Doc.\n\nuse std::sync::Arc;\n\nfn f() {}\n"],
      ["use std::sync::Mutex;\n", taking("Arc", "std::sync"), "use std::sync::{Arc, Mutex};\n"],
      ["use std::{fmt, sync::Arc};\n", taking("Path", "std::path"), "use std::{fmt, path::Path, sync::Arc};\n"],
      [
        "use std::fmt;\n\nuse crate::b::B;\n",
        taking("A", "crate::a"),
        "use std::fmt;\n\nuse crate::a::A;\nuse crate::b::B;\n",
      ],
      [
        "mod tests {\n    fn f() {}\n}\n",
        taking("A", "a", { within: "tests" }),
        "mod tests {\n    use a::A;\n\n    fn f() {}\n}\n",
      ],
    ],
    (text, binding) => add("src/a.rs", text, binding),
  );
  const code = "fn f(a: impl Write, b: Stdin, c: Kept) { fmt::format(a) }\n";
  const rest = "mod tests {\n    use super::*;\n    fn g(_: Kept) {}\n}\n";
  expect(without("src/a.rs", `use a::Kept;\nuse std::fmt;\nuse std::io::{Stdin, Write};\n${code}${rest}`, code)).toBe(
    `use a::Kept;\nuse std::io::Write;\n${rest}`,
  );
});

test("Java: an import joins the run that is most like it, and one that Javadoc names stays", async () => {
  const { add, without } = await editorOn({});
  const imports = "package a;\n\nimport java.util.Set;\n\nimport org.b.B;\n";
  expectEach(
    [
      [
        "package a;\n\nclass A {}\n",
        taking("List", "java.util"),
        "package a;\n\nimport java.util.List;\n\nclass A {}\n",
      ],
      [imports, taking("List", "java.util"), imports.replace("import", "import java.util.List;\nimport")],
      [imports, taking("C", "org.c"), `${imports}import org.c.C;\n`],
      [
        imports,
        taking("of", "org.C", { kind: "static" }),
        imports.replace("import", "import static org.C.of;\n\nimport"),
      ],
    ],
    (text, binding) => add("A.java", text, binding),
  );
  const rest = "\n/** {@link B#c} */\nclass A { }\n";
  expect(without("A.java", imports + rest.replace("{ }", "{ Set<B> b; }"), "Set<B> b; ")).toBe(
    `package a;\n\nimport org.b.B;\n${rest}`,
  );
});
