import { describe, expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { linkSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { folder, project } from "../support/project.ts";
import { errorFiles, filesOf, SHOPS, TSCONFIG } from "../support/shop.ts";

const clean = { certainty: "complete", errorCount: 0, text: expect.stringMatching(/^OK/) };

/** `SEXTANT_SCAN=1 bun test` runs every test by scanning. Those that name it here always run both ways. */
const METHODS = { events: {}, scanning: { SEXTANT_SCAN: "1" } };
const ALSO_SCANNED = ["TypeScript 7", "Python"];

async function open(shop, files = {}) {
  const tool = { env: { ...process.env, ...METHODS[shop.method] } };
  const made = await project({ ...shop.files, ...files }, { ...shop.layout, tool });
  shop.prepare?.(made);
  const check = (file = "*") => made.call({ action: "diagnostics", file });
  const users = async () => {
    const answer = await made.call({ action: "references", file: shop.library, symbol: shop.symbol ?? "tally" });
    expect(answer.certainty).toBe("complete");
    return filesOf(answer.locations);
  };
  return { ...made, check, users };
}

const scanned = ALSO_SCANNED.map((name) => [`${name}, by scanning`, { ...SHOPS[name], method: "scanning" }]);

for (const [language, shop] of [...Object.entries(SHOPS), ...scanned]) {
  describe(language, () => {
    shop.test("sees edits, new folders, moves and deletions that nobody announced", async () => {
      const { check, users, ...made } = await open(shop);
      // Some servers trust only a modification time that is not recent.
      execFileSync("touch", ["-t", "202001010000", made.path(shop.library)]);
      expect(await check(shop.user)).toMatchObject(clean);
      expect(await check()).toMatchObject(clean);

      // Same size, same modification time.
      const original = made.read(shop.library);
      const keepingTime = (text) => {
        execFileSync("touch", ["-r", made.path(shop.library), made.path(".git/time")]);
        made.write(shop.library, text);
        execFileSync("touch", ["-r", made.path(".git/time"), made.path(shop.library)]);
      };
      keepingTime(original.replace(...shop.breakUser));
      expect(errorFiles(await check(shop.user))).toEqual([shop.user]);
      expect(errorFiles(await check())).toContain(shop.user);
      keepingTime(original);
      expect(await check()).toMatchObject(clean);

      const [path, text] = shop.newUser;
      made.write(path, text);
      expect(await users()).toEqual([shop.library, shop.user, path].sort());
      const [top] = path.match(/.*deep/);
      renameSync(made.path(top), made.path(`${top}er`));
      expect(await users()).toEqual([shop.library, shop.user, path.replace("deep", "deeper")].sort());
      made.remove(`${top}er`);
      expect(await users()).toEqual([shop.library, shop.user].sort());

      made.remove(shop.library);
      expect((await check(shop.user)).text).not.toStartWith("OK");
      expect(await check(shop.library)).toMatchObject({ certainty: "failed" });
    });

    if (shop.method) return;
    shop.test("checks a loose file on its own", async () => {
      const [path, text] = shop.loose;
      const { call } = await project({ [path]: text }, { ...shop.layout, git: false });
      const answer = await call({ action: "diagnostics", file: path });
      expect([answer.certainty, errorFiles(answer)]).toEqual(["complete", [path]]);
    });

    if (!shop.brokenManifest) return;
    shop.test("reports a broken manifest, and its repair", async () => {
      const { check, ...made } = await open(shop);
      expect(await check(shop.user)).toMatchObject(clean);
      const [manifest, text] = shop.brokenManifest;
      made.write(manifest, text);
      expect(errorFiles(await check())).toContain(manifest);
      expect(errorFiles(await check(shop.user))).toContain(manifest);
      made.write(manifest, shop.files[manifest]);
      expect(await check()).toMatchObject(clean);
    });
  });
}

const filler = (top, count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${top}/${index % 20}/${index}.txt`, ""]));

for (const language of ["TypeScript 7", "TypeScript 5"]) {
  test(`${language} sees packages come, change and go, and a large ignored folder that the code imports`, async () => {
    const { check, write, remove } = await open(SHOPS[language], {
      ...filler("src/generated", 700),
      ".gitignore": "node_modules\ngenerated\n",
      "src/generated/api.ts": "export const api = 1;\n",
      "src/use.ts":
        'import { dep } from "dep";\nimport { api } from "./generated/api";\nexport const sum: number = dep * api;\n',
    });
    expect(errorFiles(await check("src/use.ts"))).toEqual(["src/use.ts"]);
    write("node_modules/dep/package.json", '{ "name": "dep", "types": "lib/index.d.ts" }');
    write("node_modules/dep/lib/index.d.ts", "export const dep: number;\n");
    expect(await check("src/use.ts")).toMatchObject(clean);
    write("node_modules/dep/lib/index.d.ts", "export const dep: string;\n");
    expect(errorFiles(await check("src/use.ts"))).toEqual(["src/use.ts"]);
    write("node_modules/dep/lib/index.d.ts", "export const dep: number;\n");
    expect(await check()).toMatchObject(clean);
    write("src/generated/api.ts", 'export const api = "";\n');
    expect(errorFiles(await check())).toEqual(["src/use.ts"]);
    write("src/generated/api.ts", "export const api = 1;\n");
    expect(await check()).toMatchObject(clean);
    remove("node_modules/dep");
    expect(errorFiles(await check())).toEqual(["src/use.ts"]);
  });
}

test("TypeScript 5 finds a module again in a project near the file system's root", async () => {
  const price = "export const price = 1;\n";
  const files = { "tsconfig.json": "{}", "price.ts": price, "cart.ts": 'export { price } from "./price";\n' };
  const { check, write, remove } = await open({ files, layout: { typescript5: true } });
  remove("price.ts");
  expect(errorFiles(await check("cart.ts"))).toEqual(["cart.ts"]);
  write("price.ts", price);
  expect(await check("cart.ts")).toMatchObject(clean);
});

test("Python sees a virtual environment appear, and a package installed into it and edited", async () => {
  const { check, write, root } = await open(SHOPS.Python, {
    "shop/use.py": "from dep import value\n\nsize: int = value\n",
  });
  expect(errorFiles(await check())).toEqual(["shop/use.py"]);
  execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: root });
  expect(errorFiles(await check())).toEqual(["shop/use.py"]);
  const packages = execFileSync(".venv/bin/python", ["-c", "import site; print(site.getsitepackages()[0])"], {
    cwd: root,
    encoding: "utf8",
  });
  const module = `${packages.trim().slice(root.length + 1)}/dep/__init__.py`;
  write(module, "value: int = 1\n");
  expect(await check()).toMatchObject(clean);
  write(module, 'value: str = ""\n');
  expect(errorFiles(await check())).toEqual(["shop/use.py"]);
});

describe.each(Object.keys(METHODS))("the index, by %s", (method) => {
  const shop = { ...SHOPS["TypeScript 7"], method };
  const broken = shop.files[shop.library].replace(...shop.breakUser);

  test("sees an edit at the end of a burst that overflows the kernel's queue", async () => {
    const { check, path, write } = await open(shop, { "logs/0": "" });
    expect(await check()).toMatchObject(clean);
    for (let index = 0; index < 20_000; index++) writeFileSync(path(`logs/${index % 9000}`), "x");
    write(shop.library, broken);
    expect(errorFiles(await check())).toEqual([shop.user]);
  });

  test("sees an edit in a burst from its users too, when the edited file is asked about first", async () => {
    const { check, path, write } = await open(shop, { "logs/0": "" });
    expect(await check(shop.user)).toMatchObject(clean);
    for (let index = 0; index < 1500; index++) writeFileSync(path(`logs/${index}`), "x");
    write(shop.library, broken);
    await check(shop.library);
    expect(errorFiles(await check(shop.user))).toEqual([shop.user]);
  });

  test("sees an edit after a burst in another workspace of the same process", async () => {
    const [{ check, write }, other] = [await open(shop), await open(shop, { "logs/0": "" })];
    await other.call({ action: "symbols", file: shop.library });
    expect(await check()).toMatchObject(clean);
    for (let index = 0; index < 20_000; index++) writeFileSync(other.path(`logs/${index % 9000}`), "x");
    write(shop.library, broken);
    await other.call({ action: "symbols", file: shop.library });
    expect(errorFiles(await check())).toEqual([shop.user]);
  });

  test("goes on seeing a folder that was removed and made again, and a file after atomic saves", async () => {
    const { check, path, write, remove } = await open(shop);
    expect(await check()).toMatchObject(clean);
    remove("src");
    for (const file of [shop.library, shop.user]) write(file, shop.files[file]);
    expect(await check()).toMatchObject(clean);
    for (const text of [broken, shop.files[shop.library], broken]) {
      write("src/saving.tmp", text);
      renameSync(path("src/saving.tmp"), path(shop.library));
      expect(errorFiles(await check())).toEqual(text === broken ? [shop.user] : []);
    }
  });

  test("sees through symlinks that lead out of the workspace, and a named file's hard link", async () => {
    const outside = folder({ "lib/n.ts": "export const n = 1;\n", "m.ts": "export const m = 1;\n" }, { git: false });
    const { check, path } = await open(shop, {
      "src/use.ts": 'import { n } from "./lib/n";\nimport { m } from "./m";\nexport const sum = n * m;\n',
    });
    symlinkSync(outside.path("lib"), path("src/lib"));
    symlinkSync(outside.path("m.ts"), path("src/m.ts"));
    linkSync(path("src/use.ts"), outside.path("use.txt"));
    for (const [file, name] of [
      ["lib/n.ts", "n"],
      ["m.ts", "m"],
    ]) {
      expect(await check("src/use.ts")).toMatchObject(clean);
      outside.write(file, `export const ${name} = "";\n`);
      expect(errorFiles(await check("src/use.ts"))).toEqual(["src/use.ts"]);
      outside.write(file, `export const ${name} = 1;\n`);
    }
    expect(await check("src/use.ts")).toMatchObject(clean);
    outside.write("use.txt", "export const sum: string = 1;\n");
    expect(errorFiles(await check("src/use.ts"))).toEqual(["src/use.ts"]);
  });

  test("sees a write through another name of a file that the call does not name", async () => {
    const outside = folder({}, { git: false });
    const { check, path, write } = await open(shop, {
      "src/n.ts": "export const n = 1;\n",
      "src/use.ts": 'import { n } from "./n";\nimport { m } from "./m";\nexport const sum = n * m;\n',
      "src/m.ts": "export const m = 1;\n",
    });
    linkSync(path("src/n.ts"), outside.path("n.txt"));
    expect(await check("src/use.ts")).toMatchObject(clean);
    outside.write("n.txt", 'export const n = "";\n');
    expect(errorFiles(await check("src/use.ts"))).toEqual(["src/use.ts"]);
    outside.write("n.txt", "export const n = 1;\n");

    linkSync(path("src/m.ts"), path("m.txt"));
    expect(await check("src/use.ts")).toMatchObject(clean);
    write("m.txt", 'export const m = "";\n');
    expect(errorFiles(await check("src/use.ts"))).toEqual(["src/use.ts"]);

    outside.write("late.txt", "export const m = 1;\n");
    write("src/m.ts", 'export { m } from "./late/m";\n');
    mkdirSync(path("src/late"));
    linkSync(outside.path("late.txt"), path("src/late/m.ts"));
    expect(await check("src/use.ts")).toMatchObject(clean);
    outside.write("late.txt", 'export const m = "";\n');
    expect(errorFiles(await check("src/use.ts"))).toEqual(["src/use.ts"]);
  });

  test("follows a branch switch", async () => {
    const { check, git, write } = await open(shop);
    git("add", "-A");
    git("commit", "-qm", "sound");
    git("checkout", "-qb", "broken");
    write(shop.library, broken);
    git("commit", "-qam", "broken");
    expect(errorFiles(await check())).toEqual([shop.user]);
    git("checkout", "-q", "main");
    expect(await check()).toMatchObject(clean);
  });

  test("asks again when a file changes during the call", async () => {
    const { tool, write } = await open(shop);
    let edits = 0;
    const { details } = await tool.execute({ action: "diagnostics", file: "src" }, undefined, (message) => {
      if (message.startsWith("Checking") && edits++ === 0) write(shop.library, broken);
    });
    expect([edits, details.certainty, errorFiles(details)]).toEqual([2, "complete", [shop.user]]);
  });

  test("checks a large edited file once, together with the files that see the edit", async () => {
    const padding = "// A line that only makes the file large.\n".repeat(500);
    const { check, write } = await open(shop, { [shop.library]: padding + shop.files[shop.library] });
    expect(await check()).toMatchObject(clean);
    write(shop.library, `${padding + broken}export const own: string = 1;\n`);
    for (const _ of ["checked", "kept"]) {
      const details = await check();
      expect([details.errorCount, errorFiles(details).sort()]).toEqual([2, [shop.user, shop.library].sort()]);
    }
    write(shop.library, padding + shop.files[shop.library]);
    expect(await check()).toMatchObject(clean);
  });

  test("drops kept results when a global declaration or an aliased module changes", async () => {
    const config = JSON.parse(TSCONFIG);
    config.compilerOptions.paths = { settings: ["./src/values.ts"] };
    const { check, write } = await open(shop, {
      "tsconfig.json": JSON.stringify(config),
      "src/values.ts": "export const port = 1;\n",
      "src/globals.ts": "export {};\ndeclare global {\n  var limit: number;\n}\n",
      "src/use.ts": 'import { port } from "settings";\nexport const sum = port * 2;\n',
      "src/other.ts": "export const twice = limit * 2;\n",
    });
    expect(await check()).toMatchObject(clean);
    write("src/values.ts", 'export const port = "";\n');
    expect(errorFiles(await check())).toEqual(["src/use.ts"]);
    write("src/globals.ts", "export {};\ndeclare global {\n  var limit: string;\n}\n");
    expect(errorFiles(await check())).toEqual(["src/other.ts", "src/use.ts"]);
  });

  test("leaves a nested worktree to itself", async () => {
    const { check, path, write } = await open(shop);
    mkdirSync(path("trees/one"), { recursive: true });
    write("trees/one/.git", "gitdir: elsewhere\n");
    write("trees/one/tsconfig.json", TSCONFIG);
    write("trees/one/src/bad.ts", "export const bad: string = 1;\n");
    expect(await check()).toMatchObject(clean);
  });
});

test("TypeScript 5 sees an edit that another call announces while it is still reading the project", async () => {
  const shop = SHOPS["TypeScript 5"];
  const { call, write, read } = await open(shop);
  const search = { action: "references", file: shop.library, line: 1, symbol: "tally" };
  const lineOfUse = async () => (await call(search)).locations.findLast(({ file }) => file === shop.user).line;
  for (let round = 0; round < 3; round++) {
    await call({ action: "reload", file: shop.library });
    let isLoading = true;
    const loading = call({ action: "hover", file: shop.library, line: 1, symbol: "tally" }).then(
      () => (isLoading = false),
    );
    while (isLoading) {
      write(shop.user, `\n${read(shop.user)}`);
      await call({ action: "status" });
    }
    await loading;
    expect(await lineOfUse()).toBe(read(shop.user).split("\n").length - 1);
  }
});
