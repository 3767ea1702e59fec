import { expect, test } from "bun:test";
import { renameSync } from "node:fs";
import { places } from "../support/installed.ts";
import { project, testWith } from "../support/project.ts";

/** Saves files again and again, as a watcher or another agent does, for as long as `body` runs. */
async function whileSaving(p, texts, body) {
  let round = 0;
  const save = () => {
    round++;
    for (const [name, text] of Object.entries(texts)) {
      p.write(`${name}.tmp`, text(round));
      renameSync(p.path(`${name}.tmp`), p.path(name));
    }
  };
  save();
  const timer = setInterval(save, 2);
  try {
    return await body();
  } finally {
    clearInterval(timer);
  }
}

const users = (name, text) => Object.fromEntries(Array.from({ length: 20 }, (_, index) => [name(index), text(index)]));

const SCRIPTS = {
  ".gitignore": "dist\ncoverage\nnode_modules\n",
  "tsconfig.json": '{ "compilerOptions": { "strict": true }, "exclude": ["dist"] }',
  "core.ts": "export class Cart {\n  total() { return 1; }\n}\nexport const fee = 2;\n",
  ...users(
    (index) => `u${index}.ts`,
    (index) => `import { Cart } from "./core";\nexport const v${index} = new Cart().total();\n`,
  ),
};

const UNRELATED = {
  "a module that imports the symbol's file": {
    "probe.ts": (round) => `import { fee } from "./core";\nconsole.log(fee + ${round});\n`,
  },
  "a script without imports": { "scratch.ts": (round) => `const scratchValue = ${round};\n` },
  "ignored output that holds the name": {
    "dist/main.js": (round) => `function total() { return ${round}; }\n`,
    "dist/package.json": (round) => `{ "version": "0.0.${round}" }`,
    "coverage/out.json": (round) => `{ "total": ${round} }`,
  },
  "a log that holds the name": { "run.log": (round) => `total ${round}\n` },
};

for (const typescript5 of [false, true]) {
  for (const [what, texts] of Object.entries(UNRELATED)) {
    test(`on TypeScript ${typescript5 ? 5 : 7}, saving ${what} disturbs no call`, async () => {
      const p = await project(SCRIPTS, { typescript5 });
      await whileSaving(p, texts, async () => {
        const references = await p.call({ action: "references", file: "core.ts", symbol: "total" });
        expect(references).toMatchObject({ certainty: "complete", locations: { length: 21 } });
        expect(await p.call({ action: "diagnostics", file: "u*.ts" })).toMatchObject({ certainty: "complete" });
        const rename = await p.call({ action: "rename", file: "core.ts", symbol: "total", new_name: "sum" });
        expect(rename).toMatchObject({ applied: true, certainty: "complete" });
      });
      expect(p.read("u19.ts")).toContain(".sum()");
    });
  }
}

test("in Python, a script that nothing imports disturbs no rename or move", async () => {
  const p = await project({
    "pyproject.toml": "",
    "core.py": "class Cart:\n    def total(self) -> int:\n        return 1\n",
    "fees.py": "FEE = 2\n",
    ...users(
      (index) => `u${index}.py`,
      () => "from core import Cart\nfrom fees import FEE\n\nprint(Cart().total() + FEE)\n",
    ),
  });
  await whileSaving(p, { "probe.py": (round) => `from core import Cart\n\nprint(Cart(), ${round})\n` }, async () => {
    expect(await p.call({ action: "rename", symbol: "Cart.total", new_name: "amount" })).toMatchObject({
      applied: true,
      certainty: "complete",
    });
    expect(await p.call({ action: "rename_file", file: "fees.py", new_name: "costs.py" })).toMatchObject({
      applied: true,
      certainty: "complete",
    });
  });
  expect(p.read("u0.py")).toBe("from core import Cart\nfrom costs import FEE\n\nprint(Cart().amount() + FEE)\n");
});

testWith("gopls", "go")("in Go, a package that nothing imports disturbs no rename", async () => {
  const p = await project({
    "go.mod": "module example.test/m\n\ngo 1.22\n",
    "cart/cart.go": "package cart\n\nfunc Total() int { return 1 }\n",
    "main.go": 'package main\n\nimport "example.test/m/cart"\n\nfunc main() { println(cart.Total()) }\n',
  });
  const probe = (round) => `package main\n\nfunc main() { println(${round}) }\n`;
  await whileSaving(p, { "tools/probe/main.go": probe }, async () => {
    expect(await p.call({ action: "rename", symbol: "Total", new_name: "Sum" })).toMatchObject({
      applied: true,
      certainty: "complete",
    });
  });
});

test("in Python, a build's ignored copy of the package disturbs no rename", async () => {
  const p = await project({
    ".gitignore": "build\n",
    "shop/__init__.py": "",
    "shop/cart.py": "def total():\n    return 1\n",
    "use.py": "from shop.cart import total\n\ntotal()\n",
  });
  const copy = { "build/lib/shop/cart.py": (round) => `def total():\n    return ${round}\n` };
  const rename = await whileSaving(p, copy, () => p.call({ action: "rename", symbol: "total", new_name: "amount" }));
  expect(rename, rename.text).toMatchObject({ applied: true, certainty: "complete" });
});

testWith("cargo", "rust-analyzer")("in Rust, an example that lacks the name disturbs no call", async () => {
  const p = await project({
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub fn total() {}\npub fn twice() { total() }\n",
    "examples/probe.rs": "fn main() {}\n",
  });
  await whileSaving(p, { "examples/probe.rs": (round) => `fn main() { let _ = ${round}; }\n` }, async () => {
    for (const params of [{ action: "references" }, { action: "rename", new_name: "sum" }]) {
      const { certainty, text } = await p.call({ ...params, file: "src/lib.rs", symbol: "total" });
      expect(certainty, text).toBe("complete");
    }
  });
});

test("a package.json in ignored output still counts where the code imports from there", async () => {
  const p = await project({
    ".gitignore": "dist\n",
    "tsconfig.json": '{ "compilerOptions": { "module": "preserve" }, "files": ["use.ts"] }',
    "use.ts": 'import { value } from "./dist";\nexport const count: number = value;\n',
    "dist/package.json": '{ "types": "one.d.ts" }',
    "dist/one.d.ts": "export const value: number;\n",
    "dist/two.d.ts": "export const value: string;\n",
  });
  const errorCount = async () => (await p.call({ action: "diagnostics", file: "use.ts" })).errorCount;
  expect(await errorCount()).toBe(0);
  p.write("dist/package.json", '{ "types": "two.d.ts" }');
  expect(await errorCount()).toBe(1);
});

test("a use that is written during a rename is renamed too", async () => {
  const p = await project(SCRIPTS);
  let isWritten = false;
  const onProgress = (message) => {
    if (isWritten || !message.startsWith("Checking")) return;
    isWritten = true;
    p.write("late.ts", 'import { Cart } from "./core";\nexport const late = new Cart().total();\n');
  };
  const params = { action: "rename", file: "core.ts", symbol: "total", new_name: "sum", timeout: 60 };
  expect((await p.tool.execute(params, undefined, onProgress)).details.applied).toBe(true);
  expect(p.read("late.ts")).toContain(".sum()");
});

test("an importer that is written during a move follows it", async () => {
  const p = await project(SCRIPTS);
  let isWritten = false;
  const onProgress = (message) => {
    if (isWritten || !message.startsWith("Checking")) return;
    isWritten = true;
    p.write("late.ts", 'export { fee } from "./core";\n');
  };
  const params = { action: "rename_file", file: "core.ts", new_name: "lib/core.ts", timeout: 60 };
  expect((await p.tool.execute(params, undefined, onProgress)).details.applied).toBe(true);
  expect(p.read("late.ts")).toContain("./lib/core");
});

test("a file that keeps changing is named, and the rest of a report stands", async () => {
  const p = await project({ ...SCRIPTS, "broken.ts": "export const wrong: string = 1;\n" });
  let round = 0;
  // Each round of the check reports progress, and is disturbed.
  const onProgress = () => {
    for (const name of ["u0.ts", "u1.ts"]) p.write(name, `export const v = ${round++};\n`);
  };
  const { details } = await p.tool.execute({ action: "diagnostics", file: "*", timeout: 60 }, undefined, onProgress);
  expect(details.gaps).toEqual([expect.stringMatching(/^u0\.ts, u1\.ts kept changing/)]);
  expect(places(details.diagnostics)).toEqual(["broken.ts:1"]);
});

test("a rename is refused, by the file's name, while one of its own files keeps changing", async () => {
  const p = await project(SCRIPTS);
  let round = 0;
  const onProgress = () => p.write("u0.ts", `${SCRIPTS["u0.ts"]}// ${round++}\n`);
  const params = { action: "rename", file: "core.ts", symbol: "total", new_name: "sum", timeout: 60 };
  const { content, details } = await p.tool.execute(params, undefined, onProgress);
  expect(details.applied).toBe(false);
  expect(content[0].text).toMatch(/u0\.ts kept changing/);
  expect(p.read("core.ts")).toBe(SCRIPTS["core.ts"]);
});
