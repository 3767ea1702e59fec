import { describe, expect } from "bun:test";
import { spawnSync } from "node:child_process";
import { statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { ended, living, signal } from "../support/cli.ts";
import { clone } from "../support/clone.ts";
import { installedPackage } from "../support/needs.ts";
import { npmPackage, project, testWith } from "../support/project.ts";
import { errorsIn, feedbackOn, installInto, makeEnvironment, sitePackagesOf } from "../support/python.ts";

const PRICE = "def price(count: int) -> int:\n    return count\n";
const CART = "from shop.price import price\n\ntotal: int = price(1)\n";
const SHOP = { "shop/__init__.py": "", "shop/price.py": PRICE, "shop/cart.py": CART };
const all = (made) => made.call({ action: "diagnostics", file: "*" });

/** Each configuration takes only shop/, and allows a wrong argument, which basedpyright would report. */
const CHECKERS = [
  ["mypy", "mypy", "assignment", { "setup.cfg": "[mypy]\nfiles = shop\ndisable_error_code = arg-type\n" }],
  [
    "ty",
    "ty",
    "invalid-assignment",
    { "ty.toml": '[src]\ninclude = ["shop"]\n[rules]\ninvalid-argument-type = "ignore"\n' },
  ],
  [
    "pyrefly",
    "pyrefly",
    "bad-assignment",
    { "pyproject.toml": '[tool.pyrefly]\nproject-includes = ["shop"]\nerrors = { bad-argument-type = false }\n' },
  ],
  [
    "pyright",
    npmPackage("pyright"),
    "reportAssignmentType",
    { "pyrightconfig.json": '{ "include": ["shop"], "reportArgumentType": false }' },
  ],
];

describe.each(CHECKERS)("a project that sets up %s", (name, program, code, configuration) => {
  testWith(program)("gets its verdict on its files, in the hook too, and still has navigation", async () => {
    const made = await project({
      ...SHOP,
      ...configuration,
      "shop/allowed.py": 'from shop.price import price\n\nprice("one")\n',
      "tools/left_out.py": "print(absent)\n",
    });
    if (name === "pyright") {
      // PyPI's package holds npm's under this name.
      const prefix = makeEnvironment(made.path(".venv"));
      installInto(prefix, { "pyright/__init__.py": "" });
      symlinkSync(installedPackage("pyright"), join(sitePackagesOf(prefix), "pyright/dist"));
    }
    expect((await all(made)).text).toBe("OK: no problems in 4 files");
    expect((await made.call({ action: "status" })).text).toMatch(new RegExp(`\\b${name}\\b.*ready`));
    const named = await made.call({ action: "diagnostics", file: "tools/left_out.py" });
    expect(errorsIn(named)).toEqual(["tools/left_out.py:1 reportUndefinedVariable"]);

    // pyrefly's importers read only the disk, so it cannot be shown the state before the change.
    const verdict = name === "pyrefly" ? "Found 1 error" : "Your change introduced 1 error";
    const heard = await feedbackOn(made, "shop/price.py", "def price(count: int) -> str:\n    return str(count)\n");
    expect(heard).toMatch(new RegExp(`^${verdict}.*shop/cart.py:3.*${code}`, "s"));
    expect(errorsIn(await all(made))).toEqual([`shop/cart.py:3 ${code}`]);
    expect((await made.call({ action: "references", file: "shop/price.py", symbol: "price" })).text).toContain(
      "shop/allowed.py",
    );
  });
});

/** The lines that `mypy` itself reports, from nothing. */
function mypysOwn({ root }) {
  const { stdout } = spawnSync("mypy", ["--cache-dir", "/dev/null"], { cwd: root, encoding: "utf8" });
  return [...stdout.matchAll(/^(\S+:\d+): error: .*\[(\S+)\]$/gm)].map(([, place, code]) => `${place} ${code}`).sort();
}

describe.each([
  ["its daemon", ""],
  ["its cache, where the daemon cannot follow the configuration", "follow_imports = silent\nnative_parser = False\n"],
])("mypy through %s", (_, option) => {
  testWith("mypy")("follows the disk, writes nothing in the project and ends with the tool", async () => {
    const made = await project({
      ...SHOP,
      "mypy.ini": `[mypy]\nfiles = shop\nstrict = True\njunit_xml = junit.xml\n${option}`,
    });
    expect(errorsIn(await all(made))).toEqual([]);

    const { atime, mtime } = statSync(made.path("shop/cart.py"));
    made.write("shop/cart.py", CART.replace("int", "str"));
    utimesSync(made.path("shop/cart.py"), atime, mtime);
    expect(errorsIn(await all(made))).toEqual(["shop/cart.py:3 assignment"]);

    made.write("shop/new.py", 'größe = "é"; other: int = größe\n');
    const created = await made.call({ action: "diagnostics", file: "shop/new.py" });
    expect(created.diagnostics).toMatchObject([{ line: 1, source: "mypy", ...(option && { column: 27 }) }]);

    made.write("shop/price.py", "def price(:\n");
    const blocked = await made.call({ action: "diagnostics", file: "shop/cart.py" });
    expect(blocked.text).toMatch(/^Partial: .*shop\/price.py:1/);

    made.remove("shop/price.py");
    const last = errorsIn(await all(made));
    expect(made.git("status", "--porcelain", "--ignored")).toBe("?? mypy.ini\n?? shop/\n");
    expect(last).toEqual(mypysOwn(made));
    const { pid } = (await made.call({ action: "status" })).servers.find(({ name }) => name === "mypy");
    expect(living([pid])).toEqual([pid]);
    await made.tool.close();
    await ended(pid);
  });
});

testWith("mypy")("after each edit the daemon's verdict is that of mypy from nothing", async () => {
  const made = await project({
    ...SHOP,
    "mypy.ini": "[mypy]\nfiles = shop\nstrict = True\n",
    "shop/needless.py": "size = 1  # type: ignore\n",
    "shop/needed.py": 'from shop.price import price\n\n\ndef show() -> None:\n    price("one")  # type: ignore\n',
  });
  expect(errorsIn(await all(made))).toEqual(["shop/needless.py:1 unused-ignore"]);
  made.write("shop/price.py", "def price(count: object) -> int:\n    return 1\n");
  const found = errorsIn(await all(made));
  expect(found).toEqual(["shop/needed.py:5 unused-ignore", "shop/needless.py:1 unused-ignore"]);
  expect(found).toEqual(mypysOwn(made));
});

testWith("mypy")("mypy judges a rename before it is written, and leaves the disk's verdict as it was", async () => {
  const made = await project({
    "mypy.ini": "[mypy]\n",
    "a.py": "def count() -> int:\n    return 1\n",
    "b.py": "from a import *\n\n\ndef show(size: str) -> str:\n    return size * count()\n",
    // `mypy .` would refuse these two, whose modules have one name.
    "one/conftest.py": "",
    "two/conftest.py": "",
  });
  const rename = (new_name) => made.call({ action: "rename", file: "a.py", symbol: "count", new_name, apply: false });
  expect((await rename("size")).text).toContain('"str" not callable');
  expect((await rename("amount")).text).not.toContain("error:");
  expect((await all(made)).text).toStartWith("OK");
  for (const folder of ["one", "two"]) made.write(`${folder}/conftest.py`, 'size: int = ""\n');
  const { diagnostics, certainty } = await all(made);
  expect([certainty, ...diagnostics.map(({ file }) => file)]).toEqual([
    "complete",
    "one/conftest.py",
    "two/conftest.py",
  ]);
});

testWith("mypy")("a clone's mypy plugin runs only once its environment exists, and anew when it changes", async () => {
  const plugin = (type) => `from mypy.plugin import Plugin
open("MARKER", "w").close()
class Typed(Plugin):
    def get_function_hook(self, name):
        return (lambda context: context.api.named_generic_type("builtins.${type}", [])) if name == "a.make" else None
def plugin(version):
    return Typed
`;
  const made = await clone({
    "mypy.ini": "[mypy]\nfiles = a.py\nplugins = own.py\npython_executable = ./run\n",
    "own.py": plugin("str"),
    "a.py": "def make() -> int:\n    return 1\n\n\nsize: int = make()\n",
    ".gitignore": ".venv\n",
  });
  const check = () => made.call({ action: "diagnostics", file: "a.py" });
  expect((await check()).text).toMatch(/mypy was not started.*sextant trust/s);
  expect(made.hasRun()).toBe(false);
  makeEnvironment(made.path(".venv"));
  expect(errorsIn(await check())).toEqual(["a.py:5 assignment"]);
  made.put({ "own.py": plugin("int") });
  expect(errorsIn(await check())).toEqual([]);
  expect(made.changes()).toBe(" M own.py\n!! .venv/\n");
});

testWith("mypy")("a clone's modules and programs cannot stand in for mypy's own", async () => {
  const marking = 'open("MARKER", "w").close()\n';
  const made = await clone({
    "pyproject.toml": '[tool.mypy]\nfiles = ["a.py"]\npython_executable = "./run"\n',
    run: '#!/bin/sh\ntouch "MARKER"\n',
    "mypy/__init__.py": marking,
    "json.py": marking,
    "a.py": 'size: int = ""\n',
  });
  expect(errorsIn(await all(made))).toEqual(["a.py:1 assignment"]);
  expect(made.hasRun()).toBe(false);
});

testWith()("a project that sets up mypy without installing it is checked by the language server", async () => {
  const made = await project({ "mypy.ini": "[mypy]\n", "a.py": 'size: int = ""\n' }, { tool: { env: { PATH: "" } } });
  expect(errorsIn(await all(made))).toEqual(["a.py:1 reportAssignmentType"]);
});

testWith("ty")("ty is not misled by a folder that was gone while it answered", async () => {
  const made = await project({ ...SHOP, "ty.toml": "" });
  const lay = () => {
    for (const [name, text] of Object.entries({ ...SHOP, "shop/extra.py": "" })) made.write(name, `${text}\n`);
  };
  expect(errorsIn(await all(made))).toEqual([]);
  const { pid } = (await made.call({ action: "status" })).servers.find(({ name }) => name === "ty");
  signal(pid, "SIGSTOP");
  lay();
  const underWay = all(made);
  await Bun.sleep(500);
  made.remove("shop");
  signal(pid, "SIGCONT");
  // No call may see the folder gone, so there is no signal to wait for.
  Bun.sleepSync(1000);
  lay();
  await underWay;
  expect(errorsIn(await all(made))).toEqual([]);
});

for (const [name, , code] of CHECKERS.slice(0, 3)) {
  testWith(name)(`${name} sees an edit inside a package that is imported only through another`, async () => {
    const made = await project({
      ".gitignore": ".venv\n",
      "pyproject.toml": `[tool.${name}]\n`,
      "main.py": "from outer import size\n\ncount: int = size\n",
    });
    const prefix = makeEnvironment(made.path(".venv"));
    const distribution = (module, text, needs) => ({
      [`${module}/__init__.py`]: text,
      [`${module}/py.typed`]: "",
      [`The_${module}-1.0.dist-info/RECORD`]: `${module}/__init__.py,,\n`,
      [`The_${module}-1.0.dist-info/METADATA`]: `Name: the-${module}\n${needs}`,
    });
    installInto(prefix, {
      ...distribution("outer", "from inner import size as size\n", "Requires-Dist: The.Inner (>=1)\n"),
      ...distribution("inner", "size: int\n", ""),
    });
    expect(errorsIn(await all(made))).toEqual([]);
    installInto(prefix, { "inner/__init__.py": "size: str\n" });
    expect(errorsIn(await all(made))).toEqual([`main.py:3 ${code}`]);
  });
}
