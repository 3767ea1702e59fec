import { expect, test } from "bun:test";
import { Grammars } from "#analysis/syntax/grammars.ts";
import { LANGUAGES } from "#languages/index.ts";

// Each text marks a local's binding with « and ».
test.each([
  ["a.ts", "function f() { const «rows = [\n/\\)/, `}`,\n].map(g)», other = 1; }"],
  ["a.ts", "function f(«options: {\n a: 1;\n}», b) {}"],
  ["a.js", "function f() { this.«rows = {\n a: 1,\n}»; }"],
  ["a.js", "list.map(«row» => {\n});"],
  ["a.vue", "<script>\nfunction f() { let «sum = 1 +\n 2»; }\n</script>"],
  ["a.py", "def f():\n    «total, rest = 1 + \\\n        2, 3»\n    g()\n"],
  ["a.py", "def f(«rows: list[\n int]», b):\n    g()\n"],
  ["a.go", "package a\nfunc f() {\n«rows, err := load().\nAll()»\ng()\n}\n"],
  ["a.rs", "fn f() { let «rows = load()\n.all();» g(); }"],
  ["A.java", "class A { void f() { var «rows = load()\n.all()»; } }"],
  ["a.c", "void f() { int «rows[] = {\n1 }»; }"],
  ["a.cs", "class A { void F() { var «rows = Load()\n.All()»; } }"],
  ["a.rb", "def f\n  «rows = all.map do |row|\n  end»\nend\n"],
  ["a.php", "<?php function f() { «$rows = [\n1]»; }"],
])("a local ends with its type and its value: %s %j", async (path, marked) => {
  const grammars = new Grammars();
  await grammars.ready();
  const syntax = LANGUAGES.find(({ fileTypes }) => fileTypes.some((type) => path.endsWith(type))).syntax(grammars);
  const text = marked.replace(/[«»]/g, "");
  expect(syntax.endOfBinding(text, path, marked.indexOf("«"))).toBe(marked.indexOf("»") - 1);
});
