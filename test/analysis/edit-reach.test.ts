import { expect, test } from "bun:test";
import { check, errorLines } from "../bench/checkers.ts";
import { trapsOf } from "../bench/traps.ts";
import { eventually } from "../support/cli.ts";
import { folder, project, testWith } from "../support/project.ts";
import { tracedEnv } from "../support/trace.ts";

const compilerOptions = {
  strict: true,
  module: "esnext",
  moduleResolution: "bundler",
  lib: ["es2018"],
  target: "es2018",
};
const SETTINGS = {
  typescript: {
    "tsconfig.json": JSON.stringify({
      compilerOptions: { ...compilerOptions, allowJs: true, noEmit: true, types: [] },
      include: ["src"],
    }),
  },
  python: { "pyrightconfig.json": '{"typeCheckingMode": "standard"}' },
};
const EVERYTHING = { action: "diagnostics", file: "*" };

async function filesAskedDuring(events, files, work) {
  const earlier = events().length;
  await work();
  const pulls = events()
    .slice(earlier)
    .map((event) => JSON.stringify(event))
    .filter((line) => line.includes("textDocument/diagnostic"));
  return files.filter((file) => pulls.some((line) => line.includes(file)));
}

const CRATE = "depot/crate.py";
const DEPOT = {
  [CRATE]: `from typing import Any, Final
LIMIT: int = 1
class Crate:
    def __init__(self, label: str) -> None:
        self.crate_label = label
    def weigh_crate(self, unit: int = 1) -> int:
        return 1
    def refill_crate(self) -> None:
        print(1)
        self.crate_filling = 1
`,
  "depot/scales.py": "from .crate import Crate\ndef weigh(crate: Crate) -> int:\n    return crate.weigh_crate()\n",
  "depot/filler.py": "from .crate import Crate\ndef left(crate: Crate) -> int:\n    return crate.crate_filling\n",
  "depot/shelf.py": 'from .crate import LIMIT, Crate\nweigh_crate = [Crate("a")] * LIMIT\n',
};

/** The search of the libraries starts with the first edit to a member, and runs in the background. */
async function untilMembersAreFollowed({ call, write }, events, seconds = 60) {
  let edits = 0;
  await eventually(async () => {
    await call(EVERYTHING);
    write(CRATE, DEPOT[CRATE].replace("unit: int = 1", `unit: int = ${++edits + 1}`));
    return (await filesAskedDuring(events, ["depot/shelf.py"], () => call(EVERYTHING))).length === 0;
  }, seconds);
}

for (const language of ["typescript", "python"]) {
  test(`${language}: an edit that only looks local is seen by "*" and by feedback`, async () => {
    const traps = trapsOf(language);
    const filesOf = (isSprung) =>
      Object.assign({ ...SETTINGS[language] }, ...traps.map(({ files }) => files(isSprung)));
    const [sound, sprung] = await Promise.all(
      [false, true].map(async (isSprung) => errorLines(await check(language, folder(filesOf(isSprung)).root))),
    );
    expect(sound).toEqual([]);
    const { env, events } = tracedEnv();
    const made = await project({ ...filesOf(false), ...(language === "python" && DEPOT) }, { tool: { env } });
    const { call, write, read, tool } = made;
    if (language === "python") await untilMembersAreFollowed(made, events);
    const errorsNow = async () => errorLines((await call(EVERYTHING)).diagnostics);
    expect(await errorsNow()).toEqual([]);
    for (const { name, library, user, files } of traps) {
      const expected = sprung.filter((place) => Object.keys(files(true)).some((file) => place.startsWith(`${file}:`)));
      expect(expected.join(), name).toContain(user);
      const before = read(library);
      write(library, files(true)[library]);
      expect(await errorsNow(), name).toEqual(expected);
      const report = await tool.feedback({ type: "after", agent: "a", files: [{ path: library, before }] });
      expect(report, name).toContain(user);
      write(library, before);
      expect(await errorsNow(), name).toEqual([]);
    }
  });
}

const SHOPS = {
  typescript: {
    hub: "src/hub.ts",
    text: (body, tax) =>
      `/** Adds ${body}. */\nexport function total(price: number): number {\n  return price + ${body};\n}\nexport const tax = ${tax};\n`,
    users: {
      "src/cart.ts": 'import { total } from "./hub";\nexport const sum = total(1);\n',
      "src/bill.ts": 'import * as hub from "./hub";\nexport function due(): number {\n  return hub.tax;\n}\n',
      "src/till.ts":
        'import { due } from "./bill";\nimport * as hub from "./hub";\nexport const paid = hub.total(due());\n',
    },
  },
  python: {
    hub: "app/hub.py",
    text: (body, tax) =>
      `def total(price: int) -> int:\n    """Adds ${body}."""\n    return price + ${body}\ntax = ${tax}\n`,
    users: {
      "app/cart.py": "from .hub import total\namount = total(1)\n",
      "app/bill.py": "from . import hub\ndef due() -> int:\n    return hub.tax\n",
      "app/till.py": "from . import hub\nfrom .bill import due\npaid = hub.total(due())\n",
    },
  },
};

for (const [language, { hub, text, users }] of Object.entries(SHOPS)) {
  test(`${language}: only the files that can see an edit are checked again`, async () => {
    const { env, events } = tracedEnv();
    const { call, write, tool } = await project(
      { ...SETTINGS[language], [hub]: text(1, 1), ...users },
      { tool: { env } },
    );
    const askedDuring = (work) => filesAskedDuring(events, [hub, ...Object.keys(users)], work);
    const bill = Object.keys(users)[1];
    await call(EVERYTHING);
    for (const [before, after, expected] of [
      [text(1, 1), text(2, 1), [hub]],
      [text(2, 1), text(2, '"a"'), [hub, bill]],
    ]) {
      write(hub, after);
      expect(
        await askedDuring(() => tool.feedback({ type: "after", agent: "a", files: [{ path: hub, before }] })),
      ).toEqual(expected);
      write(hub, before);
      await call(EVERYTHING);
      write(hub, after);
      expect(await askedDuring(() => call(EVERYTHING))).toEqual(expected);
    }
    expect(errorLines((await call(EVERYTHING)).diagnostics)).toEqual([`${bill}:3`]);
  });
}

test("python: a change to a member is checked only in the files that can use that member", async () => {
  const { env, events } = tracedEnv();
  const made = await project({ ...SETTINGS.python, ...DEPOT }, { tool: { env } });
  const { call, write, tool } = made;
  await untilMembersAreFollowed(made, events);
  const [before, files] = [DEPOT[CRATE], Object.keys(DEPOT)];
  const [, scales, filler, shelf] = files;
  for (const [old, now, users] of [
    ["unit: int = 1", "unit: int", [scales]],
    ["print(1)", "print(2)", [filler]],
    ["    def refill", "    def tip_crate(self) -> None: ...\n    def refill", []],
    ["= label\n", "= label\n        self.crate_tag = label\n", []],
    ["LIMIT: int = 1", "LIMIT: int = 2  # type: ignore", []],
    ["Any, Final", "Final, Any", []],
    ["label: str", "label: bytes", [scales, filler, shelf]],
  ]) {
    write(CRATE, before);
    await call(EVERYTHING);
    write(CRATE, before.replace(old, now));
    expect(await filesAskedDuring(events, files, () => call(EVERYTHING)), now).toEqual([CRATE, ...users]);
    const event = { type: "after", agent: now, files: [{ path: CRATE, before }] };
    const inFeedback = await filesAskedDuring(events, files, () => tool.feedback(event));
    expect([CRATE, ...users], now).toEqual(expect.arrayContaining(inFeedback));
  }
});

const SCALES = "class Weighable(Base):\n    def tare_crate(self) -> int: ...\ndef take(it: Weighable) -> None: ...\n";
for (const [name, library] of Object.entries({
  "an installed package's protocol": {
    "weights.py": `from typing import Protocol\n${SCALES.replace("Base", "Protocol")}`,
  },
  "a protocol whose marker has another name": {
    "weights.py": `from markers import Base\n${SCALES}`,
    "markers.py": "from typing import Protocol as Base\n",
  },
})) {
  test(`python: a member is used through ${name}`, async () => {
    const { env, events } = tracedEnv({ ...process.env, PYTHONPATH: folder(library, { git: false }).root });
    const box = (type) => `class Box:\n    def tare_crate(self) -> ${type}:\n        return ${type}()\n`;
    const user = "from weights import take\nfrom .box import Box\ntake(Box())\n";
    const made = await project(
      { ...SETTINGS.python, ...DEPOT, "app/box.py": box("int"), "app/user.py": user },
      { tool: { env } },
    );
    const following = untilMembersAreFollowed(made, events, "markers.py" in library ? 5 : 60);
    await ("markers.py" in library ? expect(following).rejects.toThrow("Still false") : following);
    expect(errorLines((await made.call(EVERYTHING)).diagnostics)).toEqual([]);
    made.write("app/box.py", box("str"));
    expect(errorLines((await made.call(EVERYTHING)).diagnostics)).toEqual(["app/user.py:3"]);
  });
}

test("a problem that points into an edited file follows the line", async () => {
  const hub = (body) => `export function idle(): void {${body}}\nexport function total(price: number): void {}\n`;
  const { call, write } = await project({
    ...SETTINGS.typescript,
    "src/hub.ts": hub(""),
    "src/cart.ts": 'import { total } from "./hub";\ntotal();\n',
  });
  const relatedLine = async () => (await call(EVERYTHING)).diagnostics[0].related[0].line;
  expect(await relatedLine()).toBe(2);
  write("src/hub.ts", hub("\n\n\n"));
  expect(await relatedLine()).toBe(5);
});

testWith("go", "gopls")("go: a body is seen by its own package alone, and a signature by its importers", async () => {
  const { env, events } = tracedEnv();
  const hub = (result, body) => `package hub\n\nfunc Total() ${result} {\n\treturn ${body}\n}\n`;
  const { write, tool } = await project(
    {
      "go.mod": "module example.com/shop\n\ngo 1.21\n",
      "hub/hub.go": hub("int", "1"),
      "hub/early.go": "package hub\n\nvar first = Total()\n",
      "hub/twice.go": "package hub\n\nconst two = 2\n\nfunc Twice() int { return two * Total() }\n",
      "cart/cart.go": 'package cart\n\nimport "example.com/shop/hub"\n\nvar Sum int = hub.Total()\n',
    },
    { tool: { env } },
  );
  async function reportOn(text) {
    write("hub/hub.go", text);
    const event = { agent: text, files: [{ path: "hub/hub.go", before: hub("int", "1") }] };
    const first = await tool.feedback({ type: "after", ...event });
    return `${first} ${await tool.feedback({ type: "turn-end", ...event })}`;
  }
  expect(await reportOn(hub("int", "first"))).toContain("hub/early.go");
  const asked = JSON.stringify(events().filter(({ message }) => message?.method === "textDocument/diagnostic"));
  expect(asked).not.toMatch(/cart\.go|twice\.go/);
  const report = await reportOn(hub("string", '"a"'));
  expect(report).toContain("cart/cart.go");
  expect(report).toContain("hub/twice.go");
});

testWith("go", "gopls")(
  "go: a function's signature is seen by its callers, and further through a variable",
  async () => {
    const files = {
      "go.mod": "module example.com/shop\n\ngo 1.21\n",
      "hub/hub.go": "package hub\n\n// Total adds.\nfunc Total() int { return 1 }\n\nfunc Rate() int { return 1 }\n",
      "hub/twice.go": "package hub\n\nfunc Twice() int { return 2 * Total() }\n",
      "hub/apart.go": "package hub\n\nfunc Apart() int { return 2 }\n",
      "cart/cart.go": 'package cart\n\nimport "example.com/shop/hub"\n\nfunc Sum() int { return hub.Total() }\n',
      "tax/tax.go": 'package tax\n\nimport "example.com/shop/hub"\n\nvar Level = hub.Rate()\n',
      "bill/bill.go": 'package bill\n\nimport "example.com/shop/tax"\n\nfunc Due() int { return tax.Level }\n',
    };
    const { env, events } = tracedEnv();
    const { call } = await project(files, { tool: { env } });
    const brokenBy = async (symbol) => {
      const text = `func ${symbol}() string { return "" }`;
      const { diagnostics } = await call({ action: "replace", symbol, text, apply: false });
      return diagnostics.map(({ file }) => file).sort();
    };
    const asked = await filesAskedDuring(events, Object.keys(files), async () =>
      expect(await brokenBy("Total")).toEqual(["cart/cart.go", "hub/twice.go"]),
    );
    expect(asked).not.toContain("hub/apart.go");
    expect(asked).not.toContain("bill/bill.go");
    expect(await brokenBy("Rate")).toEqual(["bill/bill.go"]);
  },
);
