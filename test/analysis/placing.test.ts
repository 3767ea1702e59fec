import { expect, test } from "bun:test";
import { project } from "../support/project.ts";

// Where text lands needs no server. Each case is a file, a call, and the file afterwards.
const replace = (symbol, text, more) => ({ action: "replace", symbol, text, ...more });
const insert = (query, symbol, text) => ({ action: "insert", query, symbol, text });
const append = (text) => ({ action: "insert", text });
const remove = (symbol, more) => ({ action: "delete", symbol, force: true, ...more });

const CASES = {
  "a.ts": [
    [
      "/** Old. */\nexport const f = () => 1;\n",
      replace("f", "export const f = () => 2;"),
      "/** Old. */\nexport const f = () => 2;\n",
    ],
    [
      "/** Old. */\nconst f = 1; // why\n",
      replace("f", "/** New. */\nconst f = 2;"),
      "/** New. */\nconst f = 2; // why\n",
    ],
    ["const f = 1; // why\n", replace("f", "const f = 2; // because"), "const f = 2; // because\n"],
    [
      "class A {\n\t@log\n\tm() {\n\t\tgo();\n\t}\n}\n",
      replace("A.m", "m() {\n  if (a) {\n    b(`x\n y`);\n  }\n}"),
      "class A {\n\tm() {\n\t\tif (a) {\n\t\t\tb(`x\n y`);\n\t\t}\n\t}\n}\n",
    ],
    ["class A {\n  m() {}\n}\n", replace("A.m", "m() {\n    go();\n  }"), "class A {\n  m() {\n    go();\n  }\n}\n"],
    [
      "class A {\n  m() {}\n}\n",
      replace("A.m", "\n      m() {\n        go();\n      }\n"),
      "class A {\n  m() {\n    go();\n  }\n}\n",
    ],
    ["class A { m() {} n() {} }\n", replace("A.n", "n() { go(); }"), "class A { m() {} n() { go(); } }\n"],
    ["export const a = 1, b = 2;\n", replace("b", "b = 3"), "export const a = 1, b = 3;\n"],
    ["export const a = 1, b = 2;\n", replace("a", "export const a = 3;"), "export const a = 3, b = 2;\n"],
    ["const a = 1, b = 2;\n", replace("b", "const a = 5, b = 3;"), "const a = 5, b = 3;\n"],
    ["const a = 1, b = 2;\n", replace("b", "function b() {}"), "const a = 1;\n\nfunction b() {}\n"],
    ["const { a, b } = pair;\n", replace("a", "const a = 1;"), "const a = 1;\nconst { b } = pair;\n"],
    ["enum E {\n  A = 1, // one\n  B\n}\n", replace("E.A", "A = 2"), "enum E {\n  A = 2, // one\n  B\n}\n"],
    ["enum E {\n  A,\n  B\n}\n", replace("E.A", "A = 2 // two"), "enum E {\n  A = 2, // two\n  B\n}\n"],
    [
      "function f() {\n  function g() {}\n}\n",
      replace("f.g", "function g() {\n  return 1;\n}"),
      "function f() {\n  function g() {\n    return 1;\n  }\n}\n",
    ],
    [
      "function f(a: 1): 1;\nfunction f(a: 2): 2;\nfunction f(a) {}\n",
      replace("f", "function f(a) { go(); }"),
      "function f(a: 1): 1;\nfunction f(a: 2): 2;\nfunction f(a) { go(); }\n",
    ],
    [
      "function f(a: 1): 1;\nfunction f(a: 2): 2;\nfunction f(a) {}\n",
      replace("f", "function f(b: 3) {}"),
      "function f(b: 3) {}\n",
    ],
    [
      "class A {\n  get x() { return 1; }\n  m() {}\n  n() {}\n  set x(v) {}\n}\n",
      replace("A.x", "get x() { return 2; }\nset x(w) {}"),
      "class A {\n  get x() { return 2; }\n  m() {}\n  n() {}\n  set x(w) {}\n}\n",
    ],
    [
      "class A {\n  get x() { return 1; }\n  set x(v) {}\n}\n",
      replace("A.x", "set x(w) {}"),
      "class A {\n  get x() { return 1; }\n  set x(w) {}\n}\n",
    ],
    [
      "function f() {}\r\n",
      replace("f", "function f() {\n  a(`x\ny\r\nz`);\n}"),
      "function f() {\r\n  a(`x\ny\r\nz`);\r\n}\r\n",
    ],
    ["function f() {}\n", replace("f", "function f() {\r\n  a(`x\r\ny`);\r\n}"), "function f() {\n  a(`x\r\ny`);\n}\n"],
    ["const f = `a\r\nb`;\r\n", replace("f", "const f = `a\nc`;"), "const f = `a\r\nc`;\r\n"],
    ["const f = `\r\nx\r\ny`;\r\n", replace("f", "const f = `\nx\nz`;"), "const f = `\r\nx\r\nz`;\r\n"],
    [
      "\uFEFFfunction f() {\r\n  a();\r\n}\r\n",
      replace("f", "function f() {\n  a();\n  b();\n}"),
      "\uFEFFfunction f() {\r\n  a();\r\n  b();\r\n}\r\n",
    ],
    [
      "/** Doc. */\nfunction f() {}\n",
      insert("before", "f", "function g() {}"),
      "function g() {}\n\n/** Doc. */\nfunction f() {}\n",
    ],
    [
      "const a = 1;\nconst b = 2;\n",
      insert("after", "a", "const c = 3;"),
      "const a = 1;\nconst c = 3;\nconst b = 2;\n",
    ],
    [
      "var a = 1,\n    b = 2;\n",
      insert("after", "a", "function f() {}"),
      "var a = 1,\n    b = 2;\n\nfunction f() {}\n",
    ],
    ["class A {}\n", insert("inside", "A", "m() {\n  go();\n}"), "class A {\n  m() {\n    go();\n  }\n}\n"],
    ["class A {\n  x = 1;\n}\n", insert("inside", "A", "m() {}"), "class A {\n  x = 1;\n\n  m() {}\n}\n"],
    ["enum E {\n  A // one\n}\n", insert("inside", "E", "B"), "enum E {\n  A, // one\n  B\n}\n"],
    ["enum E { A, B }\n", insert("inside", "E", "C,"), "enum E { A, B, C }\n"],
    [
      "const o = {\n  a: 1,\n} as const;\n",
      insert("inside", "o", "b: 2"),
      "const o = {\n  a: 1,\n  b: 2,\n} as const;\n",
    ],
    ["const a = 1;", append("function f() {}\n"), "const a = 1;\n\nfunction f() {}"],
    [undefined, append("  export const a = 1;"), "export const a = 1;\n"],
    ["const a = 1,\n  b = 2;\n", remove("b"), "const a = 1;\n"],
    ["export const a = 1, b = 2, c = 3;\n", remove("a, c"), "export const b = 2;\n"],
    ["const a = 1, b = 2;\nconst c = 3;\n", remove("a,b"), "const c = 3;\n"],
    ["const [a, b] = pair;\n", remove("a"), "const [, b] = pair;\n"],
    ["// Copyright the authors\nconst a = 1;\nconst b = 2;\n", remove("a"), "// Copyright the authors\nconst b = 2;\n"],
    [
      "function e() {}\n\n/** Doc. */\nfunction f(a: 1);\nfunction f(a) {}\n\nfunction g() {}\n",
      remove("f"),
      "function e() {}\n\nfunction g() {}\n",
    ],
    [
      "class A {\n  constructor(private a: 1, private b: 2) {}\n}\n",
      remove("A.a"),
      "class A {\n  constructor(private b: 2) {}\n}\n",
    ],
  ],
  "b.ts": [
    [
      "const a = 1;\n\n// TODO\n/** Doc. */\nfunction f() {}\n",
      insert("before", "f", "function g() {}"),
      "const a = 1;\n\nfunction g() {}\n\n// TODO\n/** Doc. */\nfunction f() {}\n",
    ],
    ["type T = { a: 1; b: 2 };\n", remove("T.b"), "type T = { a: 1 };\n"],
    [
      'import { a } from "x";\n\nclass A {\n  m() { a(); }\n}\n',
      insert("inside", "A", 'import { a, b } from "x";\n\nn() { b(); }'),
      'import { a, b } from "x";\n\nclass A {\n  m() { a(); }\n\n  n() { b(); }\n}\n',
    ],
    ["export const a = 1;\nconst name = 2;\n", remove("a"), "const name = 2;\nexport {};\n"],
  ],
  "a.tsx": [
    [
      "class A {\n  m() {}\n}\n",
      replace("A.m", "m() {\n  return <p>\n    hi\n  </p>;\n}"),
      "class A {\n  m() {\n    return <p>\n      hi\n    </p>;\n  }\n}\n",
    ],
  ],
  "a.vue": [
    [
      "<script setup>\n  const a = 1;\n</script>\n<template><p /></template>\n",
      append("function f() {\n  go();\n}"),
      "<script setup>\n  const a = 1;\n\n  function f() {\n    go();\n  }\n</script>\n<template><p /></template>\n",
    ],
    ["<script>\nconst a = 1;\n\nfunction f() {}\n</script>\n", remove("f"), "<script>\nconst a = 1;\n</script>\n"],
  ],
  "a.py": [
    ["x = 1\ny = 2\n'''Of y.'''\nz = 3\n", remove("y"), "x = 1\nz = 3\n"],
    ['y = 2\n"""Of y."""\n', insert("after", "y", "z = 3"), 'y = 2\n"""Of y."""\nz = 3\n'],
    ['y = 2\n"""Of y."""\n', replace("y", "y = 3"), 'y = 3\n"""Of y."""\n'],
    ['y = 2\n"""Of y."""\n', replace("y", 'y = 3\n"""New."""'), 'y = 3\n"""New."""\n'],
    ["import os\n\nx = 1\n", append("import re"), "import os\nimport re\n\nx = 1\n"],
    [
      "class A:\n    def m(self):\n        pass\n",
      replace("A.m", 'def m(self):\n  """One.\n\n  Two.\n  """\n  return """a\n b\n"""'),
      'class A:\n    def m(self):\n        """One.\n\n        Two.\n        """\n        return """a\n b\n"""\n',
    ],
    [
      "class A:\n    def m(self):\n        pass\n",
      replace("A.m", "@mine\n    def m(self):\n        return 1"),
      "class A:\n    @mine\n    def m(self):\n        return 1\n",
    ],
    [
      "class A:\n    @property\n    def x(self):\n        return 1\n\n    @x.setter\n    def x(self, v):\n        pass\n",
      replace("A.x", "@property\ndef x(self) -> int:\n    return 2"),
      "class A:\n    @property\n    def x(self) -> int:\n        return 2\n\n    @x.setter\n    def x(self, v):\n        pass\n",
    ],
    ["a, b = 1, 2\n", replace("b", "b = 3"), "a = 1\nb = 3\n"],
    [
      "def f():\n    pass\n",
      insert("after", "f", "def g():\n    pass"),
      "def f():\n    pass\n\n\ndef g():\n    pass\n",
    ],
    ["class A:\n    pass\n", insert("inside", "A", "x = 1"), "class A:\n    x = 1\n"],
    ["class A: ...\n", insert("inside", "A", "x = 1"), "class A:\n    x = 1\n"],
    [
      'class A:\n    """Doc."""\n\n\nb = 1\n',
      insert("inside", "A", "def m(self):\n    pass"),
      'class A:\n    """Doc."""\n\n    def m(self):\n        pass\n\n\nb = 1\n',
    ],
    [
      "class A:\n    def __init__(self):\n        self.x = 1\n        go()\n",
      insert("after", "A.x", "def m(self):\n    pass"),
      "class A:\n    def __init__(self):\n        self.x = 1\n        go()\n\n    def m(self):\n        pass\n",
    ],
    [
      "class A:\n    # Why.\n    def m(self):\n        pass\n\n\nb = 1\n",
      remove("A.m"),
      "class A:\n    pass\n\n\nb = 1\n",
    ],
    ["class A:\n    x = 1\n    y = 2\n", remove("A.x, A.y"), "class A:\n    pass\n"],
    ["a, b = pair()\nc = d = 1\n", remove("a, c"), "_, b = pair()\nd = 1\n"],
  ],
  "a.go": [
    [
      "package a\n\nconst (\n\tA = 1\n\tB = 2\n)\n",
      replace("A", "const A = 3"),
      "package a\n\nconst (\n\tA = 3\n\tB = 2\n)\n",
    ],
    [
      "package a\n\nconst (\n\tA = 1\n\tB = 2\n)\n",
      replace("B", "var B = f()"),
      "package a\n\nconst (\n\tA = 1\n)\n\nvar B = f()\n",
    ],
    ["package a\n\nvar a, b int\n", replace("b", "var b string"), "package a\n\nvar a int\nvar b string\n"],
    [
      "package a\n\nfunc (s *S) M() {}\n",
      replace("S.M", "func (s S) M() {\n    go1()\n}"),
      "package a\n\nfunc (s S) M() {\n\tgo1()\n}\n",
    ],
    [
      "package a\n\ntype S struct{}\n\nfunc (S) M() {}\n\nvar v S\n",
      insert("inside", "S", "func (S) N() {}"),
      "package a\n\ntype S struct{}\n\nfunc (S) M() {}\n\nfunc (S) N() {}\n\nvar v S\n",
    ],
    ["package a\n\ntype S struct{}\n", insert("inside", "S", "n int"), "package a\n\ntype S struct{\n\tn int\n}\n"],
    [
      "package a\n\nvar (\n\ta = 1\n\tb = 2\n)\n",
      insert("after", "a", "func f() {}"),
      "package a\n\nvar (\n\ta = 1\n\tb = 2\n)\n\nfunc f() {}\n",
    ],
    ["package a\n\nconst (\n\tA = iota\n\tB\n\tC\n)\n", remove("A, C"), "package a\n\nconst (\n\t_ = iota\n\tB\n)\n"],
    ["package a\n\n// Doc.\nvar (\n\ta = 1\n)\n\nvar b, c = 1, 2\n", remove("a, b"), "package a\n\nvar c = 2\n"],
  ],
  "a.rs": [
    [
      "struct S<'a, T: Copy = u8, const N: usize = 1>(&'a T) where T: Eq;\n",
      insert("inside", "S", "fn f(&self) {}"),
      "struct S<'a, T: Copy = u8, const N: usize = 1>(&'a T) where T: Eq;\n\nimpl<'a, T: Copy, const N: usize> S<'a, T, N> where T: Eq {\n    fn f(&self) {}\n}\n",
    ],
    [
      "enum E {\n    A,\n}\n",
      insert("inside", "E", "fn f() {}"),
      "enum E {\n    A,\n}\n\nimpl E {\n    fn f() {}\n}\n",
    ],
    ["/// Doc.\n#[inline]\nfn f() {}\n", replace("f", "#[cold]\nfn f() {}"), "/// Doc.\n#[cold]\nfn f() {}\n"],
    [
      "struct S;\n\nimpl fmt::Debug for S {}\n\nimpl S {}\n",
      replace("impl Debug for S", "impl Clone for S {}"),
      "struct S;\n\nimpl Clone for S {}\n\nimpl S {}\n",
    ],
    [
      "struct S {\n    a: u8,\n}\n\nimpl S {\n    fn f() {}\n}\n",
      insert("inside", "S", "fn g() {}"),
      "struct S {\n    a: u8,\n}\n\nimpl S {\n    fn f() {}\n\n    fn g() {}\n}\n",
    ],
    ["struct S {\n    a: u8,\n}\n", insert("inside", "S", "b: u8"), "struct S {\n    a: u8,\n    b: u8,\n}\n"],
    ["enum E {\n    /// Doc.\n    #[default]\n    A,\n    B,\n}\n", remove("E.A"), "enum E {\n    B,\n}\n"],
  ],
  "A.java": [
    [
      "class A {\n    void m() {}\n    void m(int a) {}\n    void m(long a) {}\n}\n",
      replace("A.m", "void m() { a(); }\nvoid m(int a) { b(); }"),
      "class A {\n    void m() { a(); }\n    void m(int a) { b(); }\n    void m(long a) {}\n}\n",
    ],
    ["class A {\n    int a = 1, b = 2;\n}\n", replace("A.a", "int a = 3;"), "class A {\n    int a = 3, b = 2;\n}\n"],
    [
      "class A {\n    void m() {}\n\n    void m(int a) {}\n}\n",
      replace("A.m", "void m(int a) { go(); }"),
      "class A {\n    void m() {}\n\n    void m(int a) { go(); }\n}\n",
    ],
    [
      "enum A {\n    X,\n    Y;\n\n    void m() {}\n}\n",
      insert("inside", "A", "Z"),
      "enum A {\n    X,\n    Y,\n    Z;\n\n    void m() {}\n}\n",
    ],
    [
      "enum A {\n    X,\n    Y\n}\n",
      insert("inside", "A", "void m() {}"),
      "enum A {\n    X,\n    Y;\n\n    void m() {}\n}\n",
    ],
    ["enum A {\n    X,\n    Y;\n\n    void m() {}\n}\n", remove("A.Y"), "enum A {\n    X;\n\n    void m() {}\n}\n"],
    ["class A {\n    int a = 1, b = 2;\n}\n", remove("A.a"), "class A {\n    int b = 2;\n}\n"],
  ],
  "a.c": [
    [
      "int f(void);\nint g;\n\nint f(void) { return 1; }\n",
      replace("f", "int f(void) { return 2; }"),
      "int f(void);\nint g;\n\nint f(void) { return 2; }\n",
    ],
    ["int *a, b;\n", remove("a"), "int b;\n"],
    ["struct S {\n    int a;\n};\n", insert("inside", "S", "int b;"), "struct S {\n    int a;\n    int b;\n};\n"],
  ],
  "a.cs": [
    [
      "class A\r\n{\r\n    int X;\r\n}\r\n",
      replace("A.X", 'string X =\n    @"a\nb";'),
      'class A\r\n{\r\n    string X =\r\n        @"a\nb";\r\n}\r\n',
    ],
    [
      "class A\n{\n    [Obsolete]\n    int X { get; set; }\n}\n",
      replace("A.X", "int X => 1;"),
      "class A\n{\n    int X => 1;\n}\n",
    ],
  ],
  "a.php": [
    [
      "<?php\nclass A\n{\n    function m() {}\n}\n",
      replace("A.m", "function m()\n{\n    return <<<T\n  x\nT;\n}"),
      "<?php\nclass A\n{\n    function m()\n    {\n        return <<<T\n  x\nT;\n    }\n}\n",
    ],
    ["<?php\nfunction f() {}\n?>\n", append("function g() {}"), "<?php\nfunction f() {}\n\nfunction g() {}\n?>\n"],
  ],
  "a.rb": [
    ["class A\nend\n", insert("inside", "A", "def m\n  1\nend"), "class A\n  def m\n    1\n  end\nend\n"],
    [
      "class A\n  def m\n  end\nend\n",
      insert("inside", "A", "def n\nend"),
      "class A\n  def m\n  end\n\n  def n\n  end\nend\n",
    ],
    ["class A\n  attr_reader :a, :b\nend\n", remove("A.a"), "class A\n  attr_reader :b\nend\n"],
  ],
};

const withoutServers = () => project({ "lsp.json": '{ "enabled": false }' });

test.each(Object.entries(CASES))("text lands in its place in %s", async (file, cases) => {
  const p = await withoutServers();
  const wrong = [];
  for (const [before, params, expected] of cases) {
    if (before === undefined) p.remove(file);
    else p.write(file, before);
    const { applied, text } = await p.call({ ...params, file });
    if (!applied || p.read(file) !== expected)
      wrong.push({ params, text, expected, actual__: applied && p.read(file) });
  }
  expect(wrong).toEqual([]);
});

const REFUSED = [
  ["a.ts", "function f() {}\n", replace("f", "function f( {"), "does not parse"],
  ["a.ts", "function f() {}\n", replace("f", "go();"), "declares nothing"],
  ["a.ts", "function f() {}\n", replace("f", " \n"), "blank"],
  ["a.ts", "function f() {}\n", replace("g", "function g() {}"), "No declaration of g"],
  ["a.ts", "class A { m() {} }\nclass B { m() {} }\n", replace("m", "m() { go(); }"), "names 2 symbols"],
  ["a.ts", "const a = 1;\n", insert("inside", "a", "b: 1"), "no body"],
  ["a.ts", "const a = 1;\n", insert("near", "a", "const b = 1;"), "before, after or inside"],
  ["a.ts", "const a = 1;\n", { ...append("const b = 1;"), query: "before" }, "needs symbol"],
  ["a.ts", "const { a, ...rest } = all;\n", remove("a"), "changing what the rest means"],
  ["a.ts", "const a = 1;\n", remove("a", { force: false }), "may be missed"],
  ["a.py", "def f():\n    pass\n", replace("f", "def f():\nreturn 1"), "indented block"],
  ["a.py", "def f():\n    pass\n", replace("f", "def f():\n    a = 1\n      b = 2"), "indentation"],
  [
    "a.py",
    "class A:\n    def m(self): ...\n    def n(self): ...\n",
    replace("A.m", "    def m(self): ...\ndef f():\n    pass"),
    "another scope",
  ],
  ["a.rs", "fn f() {}\n", insert("after", "f", "fn g() { let = ; }"), "does not parse"],
  ["a.c", "int f(void) { return 1; }\n", replace("f", "int f(void) { return 1;"), "brackets"],
  [
    "A.java",
    "class A {\n    void m() {}\n    void m(int a) {}\n}\n",
    replace("A.m", "void m(long b) {}"),
    "lines 2, 3",
  ],
  ["a.vue", "<template><p /></template>\n", append("const a = 1;"), "<script>"],
  ["a.ipynb", '{"cells": []}', append("a = 1"), "notebook"],
];

test("bad input gets a clear error, and nothing is changed", async () => {
  const p = await withoutServers();
  for (const [file, before, params, message] of REFUSED) {
    p.write(file, before);
    const { text, certainty } = await p.call({ ...params, file });
    expect(text, JSON.stringify(params)).toContain(message);
    expect([certainty, p.read(file)]).toEqual(["failed", before]);
  }
});
