import { describe, expect, test } from "bun:test";
import { renameSync, symlinkSync } from "node:fs";
import { places, watched } from "../support/agents.ts";
import { eventually } from "../support/cli.ts";
import { testWith } from "../support/project.ts";

const TYPESCRIPT = {
  files: { "tsconfig.json": '{ "compilerOptions": { "strict": true } }' },
  library: "price.ts",
  sound: "export function price() { return 1; }\nexport function old(untyped) { return absent; }\n",
  changed: (text) => text.replace("return 1", "return true"),
  user: [
    "cart.ts",
    'import { price } from "./price";\nexport const total: number = price();\nexport const old = absent;\n',
  ],
  broken: "cart.ts:2",
  created: ["extra.ts", 'export const count: number = "three";\n', "extra.ts:1"],
  moved: "cost.ts",
  orphaned: "cart.ts:1",
  comment: "//",
};
const LANGUAGES = {
  "TypeScript 7": TYPESCRIPT,
  "TypeScript 5": {
    ...TYPESCRIPT,
    layout: { typescript5: true },
    files: { ...TYPESCRIPT.files, ".gitignore": "node_modules" },
  },
  Python: {
    files: { "pyproject.toml": "" },
    library: "price.py",
    sound: "def price(): return 1\nold = absent\n",
    changed: (text) => text.replace("return 1", "return None"),
    user: ["cart.py", "from price import price\ntotal: int = price()\nold = absent\n"],
    broken: "cart.py:2",
    created: ["extra.py", 'count: int = "three"\n', "extra.py:1"],
    moved: "cost.py",
    orphaned: "cart.py:1",
    comment: "#",
  },
  Go: {
    needs: ["gopls", "go"],
    files: { "go.mod": "module shop\n\ngo 1.21\n" },
    library: "price/price.go",
    sound: "package price\n\nfunc Price() int { return 1 }\n\nvar Old = absent\n",
    changed: (text) => text.replace("int { return 1", "bool { return true"),
    user: ["cart.go", 'package shop\n\nimport "shop/price"\n\nvar Total int = price.Price()\nvar Old = absent\n'],
    broken: "cart.go:5",
    created: ["extra.go", 'package shop\n\nvar Count int = "three"\n', "extra.go:3"],
    moved: "cost/price.go",
    orphaned: "cart.go:3",
    comment: "//",
  },
  Rust: {
    needs: ["rust-analyzer", "cargo"],
    files: { "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n' },
    library: "src/price.rs",
    sound: "pub fn price() -> u8 { 1 }\npub fn old() { let unused = 1; }\n",
    changed: (text) => text.replace("u8 { 1", "bool { true"),
    user: ["src/lib.rs", "pub mod price;\npub fn total() -> u8 { price::price() }\nfn old() {}\n"],
    broken: "src/lib.rs:2",
    created: ["tests/extra.rs", 'pub const COUNT: u8 = "three";\n', "tests/extra.rs:1"],
    moved: "src/cost.rs",
    orphaned: "src/lib.rs:1",
    comment: "//",
  },
  C: {
    needs: ["clangd"],
    files: { "compile_flags.txt": "-std=c11\n" },
    library: "price.h",
    sound: "int price(void);\n",
    changed: (text) => text.replace("void", "int count"),
    user: ["cart.c", '#include "price.h"\nint total(void) { return price(); }\nint old = absent;\n'],
    broken: "cart.c:2",
    created: ["extra.c", "int count = missing;\n", "extra.c:1"],
    moved: "cost.h",
    orphaned: ["cart.c:1", "cart.c:2"],
    comment: "//",
  },
};

for (const [name, language] of Object.entries(LANGUAGES)) {
  const { needs = [], layout, library, sound, changed, user, broken, created, moved, orphaned, comment } = language;
  const files = { ...language.files, [library]: sound, [user[0]]: user[1] };

  describe(name, () => {
    testWith(...needs)("a write reports what it broke, from the first one on, and never an old problem", async () => {
      const { agent } = await watched(files, layout);
      const first = await agent.write(library, `${comment} shifts the lines\n${changed(sound)}`);
      expect(places(first)).toEqual([broken]);
      expect(first).toContain(`\n    ${user[1].split("\n")[broken.split(":")[1] - 1]}`);
      expect(await agent.write(library, changed(sound))).toBeUndefined();
      expect(await agent.write(library, `${sound}((( {\n`)).toContain(library);
      expect(await agent.write(library, sound)).toBeUndefined();
      expect(places(await agent.write(created[0], created[1]))).toEqual([created[2]]);
    });

    testWith(...needs)("a command reports what it broke by editing, moving and deleting", async () => {
      const { agent, write, remove, commit } = await watched(files, layout);
      commit();
      expect(await agent.run(() => {})).toBeUndefined();
      expect(places(await agent.run(() => write(library, changed(sound))))).toEqual([broken]);
      expect(await agent.run(() => write(library, sound))).toBeUndefined();
      const move = (from, to) => () => {
        write(to, sound);
        remove(from);
      };
      expect(places(await agent.run(move(library, moved)))).toEqual([orphaned].flat());
      expect(await agent.run(move(moved, library))).toBeUndefined();
      expect(places(await agent.run(() => remove(library)))).toEqual([orphaned].flat());
    });
  });
}

const SOUND = TYPESCRIPT.sound;
const BREAKS_CART = TYPESCRIPT.changed(SOUND);
const SHOP = { ...TYPESCRIPT.files, "price.ts": SOUND, "cart.ts": TYPESCRIPT.user[1] };
const error = (name) => `export const ${name}: number = "";\n`;

testWith("rust-analyzer", "cargo")("what an older syntax error was hiding is said to be maybe older", async () => {
  const hidden = 'pub const COUNT: u8 = "three";\n';
  const { agent } = await watched({ ...LANGUAGES.Rust.files, "src/lib.rs": `${hidden}fn open( {\n` });
  expect(await agent.write("src/lib.rs", hidden)).toMatch(/^Found 1 error that may be older.*lib\.rs:1/s);
});

test("the host's earlier text is a baseline, whatever its BOM and line ends", async () => {
  const { feedback, write } = await watched(SHOP);
  write("price.ts", `\uFEFF${SOUND}${error("größe")}`.replaceAll("\n", "\r\n"));
  const text = await feedback({ type: "after", agent: "one", files: [{ path: "price.ts", before: `\uFEFF${SOUND}` }] });
  expect(text).toBe(
    `Your change introduced 1 error:\nprice.ts:3:14 error: Type 'string' is not assignable to type 'number'. [2322]\n    ${error("größe").trim()}`,
  );
});

test("with no baseline, the problems are said to be maybe older", async () => {
  const { feedback, write, commit } = await watched(SHOP);
  commit();
  write("price.ts", BREAKS_CART);
  const afterWrite = await feedback({ type: "after", agent: "one", files: [{ path: "price.ts" }] });
  expect(afterWrite).toMatch(/^Found 4 errors that may be older.*cart\.ts:2/s);
  expect(await feedback({ type: "after", agent: "two" })).toMatch(/^Found 1 error that may be older.*cart\.ts:2/s);
  expect(await feedback({ type: "after", agent: "two" })).toBeUndefined();
});

test.each([
  ["without git", { git: false }, false],
  ["before the first commit", {}, false],
  ["with uncommitted files", {}, true],
])("a command has a baseline %s", async (_, layout, commits) => {
  const { agent, write, commit } = await watched(SHOP, layout);
  if (commits) commit();
  write("price.ts", SOUND + error("mine"));
  expect(places(await agent.run(() => write("price.ts", BREAKS_CART + error("mine"))))).toEqual(["cart.ts:2"]);
});

test("changes between commands, ignored files and links are not a command's writes", async () => {
  const { agent, write, path, commit } = await watched({ ...SHOP, ".gitignore": "out\n" });
  symlinkSync("price.ts", path("link.ts"));
  commit();
  await agent.run(() => {});
  write("byHand.ts", error("byHand"));
  const build = () => {
    write("out/made.ts", error("made"));
    write("price.ts", `${SOUND}\n`);
  };
  expect(await agent.run(build)).toBeUndefined();
});

test("a moved folder keeps its old problems to itself", async () => {
  const { agent, path, commit } = await watched({
    ...TYPESCRIPT.files,
    "a/price.ts": BREAKS_CART,
    "a/cart.ts": SHOP["cart.ts"],
  });
  commit();
  expect(await agent.run(() => renameSync(path("a"), path("b")))).toBeUndefined();
});

test("where a server cannot see moved files in their old place, their problems are said to be maybe older", async () => {
  const { sound, changed, user } = LANGUAGES.Python;
  const cart = user[1].replace("from price", "from .price");
  const { agent, path } = await watched({ "pyproject.toml": "", "a/price.py": changed(sound), "a/cart.py": cart });
  expect(await agent.run(() => renameSync(path("a"), path("b")))).toMatch(/^Found 1 error that may be older/);
});

test("two agents each hear of their own edits", async () => {
  const { agentCalled, feedback, write } = await watched(SHOP);
  const [one, two] = [agentCalled("one"), agentCalled("two")];
  const during = await one.run(async () => {
    write("one.ts", error("one"));
    expect(places(await two.write("price.ts", BREAKS_CART))).toEqual(["cart.ts:2"]);
    expect(places(await two.run(() => write("two.ts", error("two"))))).toEqual(["two.ts:1"]);
    await feedback({ type: "before", agent: "two", files: ["late.ts"] });
    write("late.ts", error("late"));
  });
  expect(places(during)).toEqual(["one.ts:1"]);
  expect(places(await feedback({ type: "after", agent: "two", files: [{ path: "late.ts" }] }))).toEqual(["late.ts:1"]);
});

test("the last result is no baseline once someone else has changed a file", async () => {
  const { agent, write } = await watched(SHOP);
  expect(await agent.write("cart.ts", `${SHOP["cart.ts"]}\n`)).toBeUndefined();
  write("price.ts", BREAKS_CART);
  expect(await agent.write("cart.ts", SHOP["cart.ts"])).toBeUndefined();
  write("cart.ts", SHOP["cart.ts"] + error("byHand"));
  expect(await agent.write("cart.ts", `${SHOP["cart.ts"] + error("byHand")}\n`)).toBeUndefined();
  expect(await agent.write("cart.ts", SHOP["cart.ts"])).toBeUndefined();
  expect(places(await agent.write("cart.ts", SHOP["cart.ts"] + error("byHand")))).toEqual(["cart.ts:4"]);
});

test("writes in parallel are all reported, once", async () => {
  const { agent } = await watched(SHOP);
  const heard = await Promise.all(["a", "b", "c"].map((name) => agent.write(`${name}.ts`, error(name))));
  expect(heard.flatMap(places).sort()).toEqual(["a.ts:1", "b.ts:1", "c.ts:1"]);
});

test("two writes to one file that are announced together each have their baseline", async () => {
  const { feedback, write } = await watched(SHOP);
  for (const _ of [1, 2]) await feedback({ type: "before", agent: "one", files: ["price.ts"] });
  for (const [index, text] of [error("a"), error("a") + error("b")].entries()) {
    write("price.ts", SOUND + text);
    const heard = await feedback({ type: "after", agent: "one", files: [{ path: "price.ts" }] });
    expect(places(heard)).toEqual([`price.ts:${3 + index}`]);
  }
});

test("a command that writes too many files to compare says so", async () => {
  const { agent, write } = await watched(SHOP);
  const generate = () => Array.from({ length: 501 }, (_, index) => write(`made/${index}.ts`, ""));
  expect(await agent.run(generate)).toContain("501 files, over the limit of 500");
  expect(await agent.run(() => {})).toBeUndefined();
});

test("the end of a turn reports what is still broken, without what others and lsp changed meanwhile", async () => {
  const { agentCalled, call, read } = await watched({ ...SHOP, "cart.ts": `${SHOP["cart.ts"]}price.missing;\n\n` });
  const [one, two] = [agentCalled("one", { defer: true }), agentCalled("two")];
  expect(await one.write("price.ts", BREAKS_CART)).toBeUndefined();
  expect(await one.run(() => one.write("price.ts", SOUND))).toBeUndefined();
  expect(await one.write("cart.ts", read("cart.ts") + error("one"))).toBeUndefined();
  expect(places(await two.write("cart.ts", error("two") + read("cart.ts")))).toEqual(["cart.ts:1"]);
  const renamed = await call({ action: "rename", file: "price.ts", line: 1, symbol: "price", new_name: "cost" });
  expect(renamed.applied).toBe(true);
  expect(places(await one.endTurn())).toEqual(["cart.ts:7"]);
  expect(await one.endTurn()).toBeUndefined();
});

test("errors come before warnings, hints never, and all within 1,500 characters", async () => {
  const { agent } = await watched({ "pyproject.toml": "" });
  const both = await agent.write("a.py", 'import os\n1 == 2\ncount: int = ""\ndef f():\n    unused = 1\n');
  expect(both).toStartWith("Your change introduced 1 error and 1 warning:");
  expect(places(both)).toEqual(["a.py:3", "a.py:2"]);
  const many = await agent.write("b.py", `${"𝒳".repeat(400)}()\n`.repeat(300));
  expect(many).toMatch(/^Your change introduced 300 errors:.*\n29\d more in 1 file/s);
  expect(many.length).toBeLessThanOrEqual(1500);
  expect(many.isWellFormed()).toBe(true);
});

test("dependents far beyond the first batch are reached", async () => {
  const chain = Array.from({ length: 300 }, (_, index) => [
    `m${index + 1}.ts`,
    `export { price } from "./m${index}";\n`,
  ]);
  const cart = SHOP["cart.ts"].replace("./price", "./m300");
  const { agent } = await watched({
    ...TYPESCRIPT.files,
    "m0.ts": SOUND,
    ...Object.fromEntries(chain),
    "cart.ts": cart,
  });
  expect(places(await agent.write("m0.ts", BREAKS_CART))).toEqual(["cart.ts:2"]);
});

test("a broken manifest is reported", async () => {
  const { agent } = await watched(SHOP);
  expect(await agent.write("tsconfig.json", '{ "compilerOptions": { "strct": true } }')).toMatch(
    /^tsconfig\.json:1:\d+ error/m,
  );
});

test("a file that no server handles starts none", async () => {
  const { agent, call, write } = await watched(SHOP);
  expect(await agent.write("notes.unknown", "text")).toBeUndefined();
  expect(await agent.run(() => write("notes.unknown", "more"))).toBeUndefined();
  const states = (await call({ action: "status" })).servers.map(({ state }) => state);
  expect(states).toContain("not started");
  expect(states.filter((state) => !state.startsWith("not "))).toEqual([]);
});

/** A project whose server is this shell script, set in the user's configuration. */
async function withServerScript(script) {
  const made = await watched({ "pyproject.toml": "", "a.py": "old = absent\n" });
  const server = { command: "sh", args: ["-c", script, "sh", made.root] };
  made.write(".config/sextant/lsp.json", JSON.stringify({ servers: { basedpyright: server } }));
  const { createLspTool } = await import("#coding-agent/index.ts");
  const tool = createLspTool({ cwd: made.root, env: { ...process.env, XDG_CONFIG_HOME: made.path(".config") } });
  made.onClose(() => tool.close());
  const write = (text) => {
    const before = made.read("a.py");
    made.write("a.py", text);
    return tool.feedback({ type: "after", agent: "one", files: [{ path: "a.py", before }] });
  };
  return { made, write, next: () => tool.feedback({ type: "after", agent: "one", files: [] }) };
}

test("an unfinished check says so once, and its result comes with a later feedback", async () => {
  const server = `${import.meta.dir}/../../node_modules/.bin/basedpyright-langserver`;
  const { made, write, next } = await withServerScript(
    `until [ -e "$1/go" ]; do sleep 0.1; done; exec "${server}" --stdio`,
  );
  expect(await write('old = absent\ncount: int = ""\n')).toMatch(/^Sextant has not finished/);
  expect(await next()).toBeUndefined();
  made.write("go", "");
  expect(places(await eventually(next))).toEqual(["a.py:2"]);
  expect(await next()).toBeUndefined();
});

test("a server that fails is named once, and never taken for a clean result", async () => {
  const { write } = await withServerScript("echo no licence >&2; exit 1");
  expect(await write("a = 1\n")).toMatch(/^Sextant could not check.*no licence/s);
  await write("a = 2\n");
  expect(await write("a = 3\n")).toBeUndefined();
});

test("a malformed event is answered, not thrown", async () => {
  const { feedback } = await watched();
  for (const event of [null, { type: "later", agent: "a" }, { type: "after", agent: "b", files: [{ path: 1 }] }]) {
    expect(await feedback(event)).toStartWith("Sextant could not check");
  }
});
