// The import graph and module resolution on small awkward projects, with each language's compiler as the judge.
import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { relative } from "node:path";
import { compare, indexOf } from "../bench/imports/compare.ts";
import { c, go, java, python, rust, typescript } from "../bench/imports/compilers.ts";
import { folder, testWith } from "../support/project.ts";

const json = JSON.stringify;

async function expectNoneMissed(made, compiler, edgeCount, options = {}) {
  const listed = await compiler(made.root, { scratch: folder({}, { git: false }).root, ...options });
  const result = await compare(made.root, listed);
  expect(result.missed).toEqual([]);
  expect(result.edges).toBe(edgeCount);
  return result;
}

/** Questions to the index, in paths relative to the project. */
async function ask(made) {
  const { code, close } = await indexOf(made.root);
  made.onClose(close);
  const names = (paths) => paths.map((path) => relative(made.root, path));
  return {
    code,
    dependents: (file, depth) => names(code.imports.dependents([made.path(file)], depth)).sort(),
    imported: (file) => names(code.importedFiles(made.path(file))),
    modulePath: (file) => code.modulePath(made.path(file)).join(" "),
    resolutions: (file) =>
      code.links(made.path(file)).imports.map((imported) => {
        const found = code.resolve(made.path(file), imported);
        return Array.isArray(found) ? names(found).join(" ") : found;
      }),
  };
}

const empty = (...names) => Object.fromEntries(names.map((name) => [name, "export {};\n"]));
const importing = (...specifiers) => specifiers.map((specifier) => `import "${specifier}";\n`).join("");

test("TypeScript: every way in which one project names a file", async () => {
  const made = folder({
    "config/base.json": `\ufeff{ // Shared.\n "compilerOptions": ${json({
      module: "preserve",
      allowJs: true,
      resolveJsonModule: true,
      allowArbitraryExtensions: true,
      baseUrl: "../src",
      paths: {
        settings: ["conf/main.ts"],
        "~*": ["deep/*/entry"],
        "pre-*-post": ["mid/x*.ts"],
        here: [`\${configDir}/src/own`],
      },
      rootDirs: ["../src", "../generated"],
      moduleSuffixes: [".ios", ""],
    })},}`,
    "tsconfig.json": json({ extends: "./config/base" }),
    "package.json": json({ imports: { "#db": { node: "./src/store/sql.js" }, "#u/*": "./src/tools/*.js" } }),
    "src/main.ts": importing(
      ...["settings", "~cart", "pre-a-post", "here", "plain/thing", "#db", "#u/pad", "./made", "./button", "./esm.mjs"],
      ...["./user.service", "./typed", "./look.css", "./data.json", "./nested", "./folder/", "./café"],
    ),
    "src/odd.ts": `/// <reference path="ambient.d.ts" />
      export type A = import(
        // Not on the line of the keyword.
        "./typed"
      ).A;
      import legacy = require("./user.service");`,
    "src/old.js": `/** @type {import("./typed").A} */\nmodule.exports = require(\`./user.service\`);`,
    "src/folder/inner/up.ts": importing("..", "../../folder/index.js"),
    "src/folder/self.ts": importing("."),
    "src/nested/package.json": json({ types: "lib/start.d.ts" }),
    "src/data.json": "{}",
    "src/ambient.d.ts": "declare const ambient: 1;",
    ...empty("src/conf/main.ts", "src/deep/cart/entry.ts", "src/mid/xa.ts", "src/own.ts", "src/plain/thing.ts"),
    ...empty("src/store/sql.ts", "src/tools/pad.ts", "generated/made.ts", "src/button.ios.ts", "src/esm.mts"),
    ...empty("src/user.service.ts", "src/typed.d.ts", "src/look.d.css.ts", "src/nested/lib/start.d.ts"),
    ...empty("src/folder/index.ts", "src/folder.ts", "src/café.ts", "src/unused.ts", "src/other/button.ts"),
  });
  const { unresolved } = await expectNoneMissed(made, typescript, 24);
  // Under `rootDirs` alone, the compiler takes `.` and `..` for a file beside the folder. The graph has both edges.
  expect(unresolved.sort()).toEqual(["src/folder/inner/up.ts -> src/folder.ts", "src/folder/self.ts -> src/folder.ts"]);
  const { dependents, modulePath } = await ask(made);
  expect(dependents("src/unused.ts")).toEqual([]);
  expect(dependents("src/other/button.ts")).toEqual([]);
  expect(["src/folder/index.ts", "src/typed.d.ts"].map(modulePath)).toEqual(["src folder", "src typed"]);
});

test("TypeScript: packages by `exports`, under another name, and by their unbuilt output", async () => {
  const options = { module: "preserve", composite: true, outDir: "dist", rootDir: "src" };
  const made = folder({
    "ui/package.json": json({ name: "@shop/ui", exports: { ".": "./src/all.ts", "./w/*": "./src/widgets/*/view.ts" } }),
    "core/package.json": json({ name: "core", exports: { types: "./dist/start.d.ts" } }),
    "core/tsconfig.json": json({ compilerOptions: options }),
    "app/package.json": json({ dependencies: { kit: "file:../ui" } }),
    "app/tsconfig.json": json({ compilerOptions: { module: "preserve" }, references: [{ path: "../core" }] }),
    "app/a.ts": importing("@shop/ui", "core", "node:fs", "missing"),
    "app/b.ts": importing("@shop/ui/w/list", "../core/dist/extra.js"),
    "app/c.ts": importing("kit"),
    "core/dist/start.d.ts": "export {};",
    "core/dist/extra.d.ts": "export {};",
    ...empty(
      "ui/src/all.ts",
      "ui/src/widgets/list/view.ts",
      "ui/src/private.ts",
      "core/src/start.ts",
      "core/src/extra.ts",
    ),
  });
  mkdirSync(made.path("node_modules/@shop"), { recursive: true });
  for (const [name, target] of Object.entries({ "@shop/ui": "ui", kit: "ui", core: "core" }))
    symlinkSync(made.path(target), made.path(`node_modules/${name}`));
  await expectNoneMissed(made, typescript, 5);

  made.remove("node_modules");
  made.remove("core/dist");
  const { dependents, resolutions } = await ask(made);
  expect(resolutions("app/a.ts")).toEqual(["ui/src/all.ts", "core/src/start.ts", "external", "unknown"]);
  expect(dependents("core/src/extra.ts")).toEqual(["app/a.ts", "app/b.ts"]);
  expect(dependents("ui/src/private.ts")).toEqual([]);
});

test("components, style sheets and a bundler's alias that no manifest has", async () => {
  const { dependents } = await ask(
    folder({
      "src/App.vue": `<script setup>\nimport Card from "@/parts/Card.vue";\nimport "./look.css?inline";\n</script>`,
      "src/parts/Card.vue": `<script>\nimport "$lib/money";\n</script>`,
      "src/other/Card.vue": "<template />",
      "src/lib/money.ts": "export {};",
    }),
  );
  expect(dependents("src/lib/money.ts")).toEqual(["src/App.vue", "src/parts/Card.vue"]);
  expect(dependents("src/look.css")).toEqual(["src/App.vue"]);
  expect(dependents("src/other/Card.vue")).toEqual([]);
});

testWith("python3")("Python: roots, namespace packages, submodules and the packages on the way", async () => {
  const made = folder({
    "pyproject.toml": "",
    "src/shop/__init__.py": '__all__ = ["listed"]\n',
    "src/shop/listed.py": "",
    "src/shop/tax.py": "from . import cart\n",
    "src/shop/cart.py": "",
    "src/shop/unused.py": "",
    "src/shop/loose/deep.py": "def late():\n    from ..tax import cart\n",
    "src/shop/pay/__init__.py": "from .. import *\nfrom .card import x\n",
    "src/shop/pay/card.py": "from . import y\nx = 1\n",
    "sibling/space/tool.py": "",
    "main.py": "from shop import (\n\tcart,  # the basket (old)\n\ttax,\n)\nimport os, \\\n  shop.pay.card as card\n",
    "star.py":
      "if True: from shop import *; import space.tool\nfrom shop.loose import deep\nimport json\nimport shop.gone\n",
  });
  await expectNoneMissed(made, python, 17, { searchPath: ["src", "sibling"] });

  made.write("typings/lib-stubs/api.pyi", "");
  made.write("use.ipynb", json({ cells: [{ cell_type: "code", source: "from lib import (\n\tapi)" }], nbformat: 4 }));
  const { dependents, modulePath, resolutions } = await ask(made);
  expect(dependents("typings/lib-stubs/api.pyi")).toEqual(["use.ipynb"]);
  expect(dependents("src/shop/unused.py")).toEqual([]);
  expect(resolutions("star.py")).toEqual([
    ...["src/shop/__init__.py", "sibling/space/tool.py", "src/shop/loose/deep.py", "external", "unknown"],
  ]);
  expect(["src/shop/pay/__init__.py", "src/shop/loose/deep.py", "main.py"].map(modulePath)).toEqual([
    ...["shop pay", "shop loose deep", "main"],
  ]);
});

testWith("go")("Go: a root package under /v2, a replaced module, and tests", async () => {
  const made = folder({
    "go.mod": `// The module.\nmodule "example.test/ledger/v2" // v2\n\ngo 1.19\n\nrequire other.test/lib v0.0.0\n\nreplace (\n\tother.test/lib v0.0.0 => ./fork // ours\n)\n`,
    "total.go": 'package ledger\n\nimport _ "other.test/lib/round"\n',
    "more.go": "package ledger\n",
    "total_test.go": "package ledger\n",
    "cmd/main.go": 'package main\n\nimport (\n\t"fmt" // )\n\t. `example.test/ledger/v2`\n)\n',
    "fork/go.mod": "module mine.test/fork\n",
    "fork/round/round.go": "package round\n",
    "round/round.go": "package round\n",
  });
  await expectNoneMissed(made, go, 8);
  const { dependents, modulePath, resolutions } = await ask(made);
  expect(dependents("round/round.go")).toEqual([]);
  expect(dependents("total_test.go")).toEqual([]);
  expect(resolutions("cmd/main.go")).toEqual(["external", "more.go total.go"]);
  expect(modulePath("total.go")).toBe("example.test ledger");
});

testWith("gcc")("C: include paths, other file types, and an include that a macro names", async () => {
  const made = folder({
    "src/main.c": '#include <lib/api.h>\n  #  include /* why */ "../src/./local.h"\n',
    "src/computed.c": '#include "local.h"\n#include CHOSEN\n',
    "src/local.h": '#define CHOSEN "chosen.h"\n#include "table.def"\n',
    "src/table.def": '#include "row.h"\n',
    "src/row.h": "",
    "src/chosen.h": "",
    "include/lib/api.h": "",
    "other/api.h": "",
    "forced.h": "",
    "compile_commands.json": json([{ command: "cc -Iinclude -include forced.h -c src/main.c" }]),
  });
  await expectNoneMissed(made, c, 8, { flags: ["-Iinclude"] });
  const { code, dependents, imported } = await ask(made);
  expect(dependents("other/api.h")).toEqual(["src/computed.c"]);
  expect(imported("src/main.c")).toEqual(["include/lib/api.h", "src/local.h"]);
  expect(["forced.h", "src/row.h"].map((file) => code.imports.isGlobal(made.path(file)))).toEqual([true, false]);
});

testWith("cargo")("Rust: renamed dependencies, and files that lie outside their crate", async () => {
  const crate = (name, rest = "") => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}\n`;
  const made = folder({
    "Cargo.toml":
      '[workspace]\nmembers = ["app", "base", "apart"]\n[workspace.dependencies]\nkit = { package = "my-base", path = "base" }\n',
    "base/Cargo.toml": crate("my-base"),
    "base/src/lib.rs": 'pub mod money;\n#[path = "../../shared/tools.rs"]\nmod tools;\n',
    "base/src/money.rs": "pub mod round;\npub struct Cents;\n",
    "base/src/money/round.rs": "use super::Cents;\nuse crate::money;\nuse std::fmt;\n",
    "shared/tools.rs": "mod beside;\n",
    "shared/beside.rs": "",
    "app/Cargo.toml": crate("app", "[target.'cfg(all())'.dependencies]\nkit.workspace = true"),
    "app/src/main.rs": "use kit::money::{round, Cents};\nfn main() {}\n",
    "apart/Cargo.toml": crate("apart"),
    "apart/src/lib.rs": "",
  });
  await expectNoneMissed(made, rust, 25);
  const { dependents, modulePath, resolutions } = await ask(made);
  expect(dependents("base/src/money.rs")).not.toContain("apart/src/lib.rs");
  expect(dependents("app/src/main.rs")).toEqual([]);
  expect(resolutions("app/src/main.rs")).toEqual(["base/src/money.rs base/src/money/round.rs"]);
  expect(resolutions("base/src/money/round.rs")).toEqual([
    "base/src/money.rs",
    "base/src/lib.rs base/src/money.rs",
    "external",
  ]);
  expect(modulePath("base/src/money/round.rs")).toBe("my_base money round");
});

testWith("javac", "jdeps")("Java: wildcards, static imports, full names and one package in two folders", async () => {
  const made = folder({
    "main/shop/Cart.java": "package shop; public class Cart { public static void fill() {} } class Hidden {}",
    "test/shop/CartTest.java": "package shop; class CartTest { Object hidden = new Hidden(); }",
    "main/wild/Wild.java": "package wild; import shop.*; class Wild { Object cart = new Cart(); }",
    "main/stat/Stat.java":
      "package stat; import static shop.Cart.fill; import java.util.List; class Stat { { fill(); } }",
    "main/full/Full.java": "package full; class Full { Object all = new shop\n  .Cart(), tax = new money.Tax(); }",
    "misplaced/Tax.java": "package money; public class Tax {}",
  });
  await expectNoneMissed(made, java, 5);
  const { dependents, modulePath, resolutions } = await ask(made);
  expect(dependents("main/wild/Wild.java")).toEqual([]);
  expect(resolutions("main/stat/Stat.java")).toEqual(["main/shop/Cart.java", "external"]);
  expect(modulePath("misplaced/Tax.java")).toBe("money Tax");
});

test("Java: a comment neither hides a file's package nor a full name", async () => {
  const { dependents } = await ask(
    folder({
      "src/Tool.java": "// This package has no name;\nclass Tool {}",
      "src/Main.java": "class Main { Tool tool; }",
      "lib/shop/Cart.java": "package shop /* ours */; public class Cart { public static int N; }",
      "other/Till.java": "package /* also */ shop; class Till { Cart cart; }",
      "a/A.java": "package a; class A { int n = shop. // Full.\n Cart.N; }",
      "b/B.java": "package b; class B { java.util.List<shop.Cart> all; }",
      "c/C.java": "package c; class C { Runnable make = shop.Cart::new; }",
      "d/D.java": "package d; @shop.Cart class D {}",
    }),
  );
  expect(dependents("src/Tool.java")).toEqual(["src/Main.java"]);
  expect(dependents("lib/shop/Cart.java")).toEqual(["a/A.java", "b/B.java", "c/C.java", "d/D.java", "other/Till.java"]);
});

test("an import counts in a tag's attribute, after a lone carriage return and after a comment", async () => {
  const { dependents } = await ask(
    folder({
      "row.ts": "export type Row = {};",
      "List.vue": `<script setup lang="ts" generic="T extends import('./row').Row"></script>`,
      "cart.py": "",
      "old.py": "# Saved with carriage returns.\rimport cart\r",
      "config.h": "",
      "a.c": "/* Chosen by the build. */ #include CONFIG\n",
    }),
  );
  expect(["row.ts", "cart.py", "config.h"].map((file) => dependents(file))).toEqual([
    ["List.vue"],
    ["old.py"],
    ["a.c"],
  ]);
});
