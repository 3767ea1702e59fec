import { testWith } from "./project.ts";

export const TSCONFIG = JSON.stringify({
  compilerOptions: { strict: true, noEmit: true, module: "preserve", target: "es2022", lib: ["es2022"], types: [] },
  include: ["src"],
});

/** The same small program in each language: `tally` is declared in `library` and called in `user`. */
export const SHOPS = {
  "TypeScript 7": typescript({}),
  "TypeScript 5": typescript({ typescript5: true }),
  Python: {
    test: testWith(),
    files: {
      "pyproject.toml": '[project]\nname = "shop"\n',
      "shop/__init__.py": "",
      "shop/sums.py": "def tally(n: int) -> int:\n    return n + 1\n",
      "shop/cart.py": "from shop.sums import tally\n\n\ndef total() -> int:\n    return tally(1)\n",
    },
    library: "shop/sums.py",
    user: "shop/cart.py",
    breakUser: ["n: int", "n: str"],
    newUser: ["shop/deep/er/more.py", "from shop.sums import tally\n\nmore = tally(2)\n"],
    brokenManifest: ["pyproject.toml", "[project\n"],
    loose: ["loose.py", 'x: int = ""\n'],
  },
  Go: {
    test: testWith("gopls", "go"),
    files: {
      "go.mod": "module shop.test/m\n\ngo 1.22\n",
      "sums/sums.go": "package sums\n\nfunc Tally(n int8) int { return 1 }\n",
      "cart/cart.go": 'package cart\n\nimport "shop.test/m/sums"\n\nfunc Total() int { return sums.Tally(1) }\n',
    },
    symbol: "Tally",
    library: "sums/sums.go",
    user: "cart/cart.go",
    breakUser: ["n int8", "n bool"],
    newUser: ["deep/er/more.go", 'package er\n\nimport "shop.test/m/sums"\n\nvar More = sums.Tally(2)\n'],
    brokenManifest: ["go.mod", "module shop.test/m\nbogus\n"],
    loose: ["loose.go", 'package main\n\nvar x int = ""\n'],
  },
  Rust: {
    test: testWith("rust-analyzer", "cargo"),
    files: {
      "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      ".gitignore": "target\n",
      "src/lib.rs": "pub mod cart;\npub mod sums;\n",
      "src/sums.rs": "pub fn tally(_n: i32) -> i32 {\n    1\n}\n",
      "src/cart.rs": "pub fn total() -> i32 {\n    crate::sums::tally(1)\n}\n",
    },
    library: "src/sums.rs",
    user: "src/cart.rs",
    breakUser: ["_n: i32", "_n: f32"],
    newUser: ["tests/deep/main.rs", "#[test]\nfn more() {\n    shop::sums::tally(2);\n}\n"],
    brokenManifest: ["Cargo.toml", "[package\n"],
    loose: ["loose.rs", 'pub fn x() -> i32 {\n    ""\n}\n'],
  },
  C: {
    test: testWith("clangd"),
    files: {
      "sums.h": "int tally(int n );\n",
      "cart.c": '#include "sums.h"\nint total(void) { return tally(1); }\n',
    },
    prepare: (made) =>
      made.write(
        "build/compile_commands.json",
        JSON.stringify([{ directory: made.root, file: "cart.c", command: "cc -c cart.c" }]),
      ),
    library: "sums.h",
    user: "cart.c",
    breakUser: ["int n ", "void  "],
    newUser: ["deep/er/more.c", '#include "../../sums.h"\nint more(void) { return tally(2); }\n'],
    loose: ["loose.c", "int x(void) { return y; }\n"],
  },
};

function typescript(layout) {
  return {
    test: testWith(),
    layout,
    files: {
      "tsconfig.json": TSCONFIG,
      ".gitignore": "node_modules\n",
      "src/sums.ts": "export function tally(_n: number): number {\n  return 1;\n}\n",
      "src/cart.ts": 'import { tally } from "./sums";\n\nexport const total = () => tally(1);\n',
    },
    library: "src/sums.ts",
    user: "src/cart.ts",
    breakUser: ["_n: number", "_n: string"],
    newUser: ["src/deep/er/more.ts", 'import { tally } from "../../sums";\n\nexport const more = tally(2);\n'],
    brokenManifest: ["tsconfig.json", '{ "compilerOptions": { "strikt": true } }'],
    loose: ["loose.ts", 'const x: number = "";\n'],
  };
}

export const filesOf = (items = []) => [...new Set(items.map(({ file }) => file))].sort();
export const errorFiles = ({ diagnostics }) => filesOf(diagnostics?.filter(({ severity }) => severity === "error"));
