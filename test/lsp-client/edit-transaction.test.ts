import { describe, expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { Journal } from "#lsp-client/edits/journal.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { changesIn, snapshot, textEdit } from "../support/edits.ts";
import { folder } from "../support/project.ts";

const first = (text) => textEdit(0, 0, 0, 1, text);

function workspace(files) {
  const made = folder(files, { git: false });
  const state = folder({}, { git: false }).root;
  const journal = new Journal(made.root, { XDG_STATE_HOME: state });
  const plan = (...documentChanges) => {
    const planned = new EditPlan(made.root);
    planned.add({ documentChanges });
    return planned;
  };
  const commit = (planned, options) => journal.commit(planned, { label: "test", ...options });
  const records = () => {
    const journals = join(state, "sextant/journal");
    return fs
      .readdirSync(journals)
      .flatMap((key) => fs.readdirSync(join(journals, key)).map((name) => join(journals, key, name)));
  };
  const apply = (...changes) => commit(plan(...changes));
  return {
    ...made,
    ...changesIn(made.root),
    state,
    journal,
    plan,
    commit,
    apply,
    records,
    now: () => snapshot(made.root),
  };
}

const filesOnly = (tree) => Object.fromEntries(Object.entries(tree).filter(([name]) => !name.endsWith("/")));

/** Checks that git makes of the preview what the commit makes of the plan, and that undo is exact. */
async function expectRoundTrip(w, plan) {
  const before = w.now();
  const copy = folder({}, { git: false }).root;
  execFileSync("cp", ["-a", `${w.root}/.`, copy]);
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: copy, input: plan.diff() });
  await w.commit(plan);
  const after = w.now();
  expect(filesOnly(snapshot(copy))).toEqual(filesOnly(after));
  await w.journal.undo({});
  expect(w.now()).toEqual(before);
  return after;
}

describe("what survives", () => {
  test("a BOM, mixed line ends, no final newline, the mode, symlinks and hard links", async () => {
    const w = workspace({ "a.ts": "\uFEFFold 😀 old\r\nb\nold" });
    fs.chmodSync(w.path("a.ts"), 0o751);
    fs.symlinkSync("a.ts", w.path("soft.ts"));
    fs.linkSync(w.path("a.ts"), w.path("hard.ts"));
    const edits = [textEdit(0, 0, 0, 3, "fresh"), textEdit(0, 7, 0, 10, "fresh"), textEdit(2, 0, 2, 3, "fresh")];
    const plan = new EditPlan(w.root);
    plan.add({ changes: Object.fromEntries(["soft.ts", "a.ts", "hard.ts"].map((name) => [w.uri(name), edits])) });
    expect(plan.files[0]).toEqual({
      path: w.path("a.ts"),
      kind: "edit",
      edits: 3,
      before: "old 😀 old\r\nb\nold",
      after: "fresh 😀 fresh\r\nb\nfresh",
    });
    await w.commit(plan);
    expect(w.read("a.ts")).toBe("\uFEFFfresh 😀 fresh\r\nb\nfresh");
    expect(fs.statSync(w.path("a.ts"))).toMatchObject({ mode: 0o100751, ino: fs.statSync(w.path("hard.ts")).ino });
    expect(fs.readlinkSync(w.path("soft.ts"))).toBe("a.ts");
  });

  test("a file that is not UTF-8 stops an edit by name, and can be moved", async () => {
    const w = workspace({ "latin.c": Buffer.from("caf\xe9", "latin1") });
    expect(() => w.plan(w.edit("latin.c", first("x")))).toThrow(`${w.path("latin.c")} is not valid UTF-8`);
    expect((await expectRoundTrip(w, w.plan(w.rename("latin.c", "b.c"))))["b.c"]).toEndWith("caf\xe9");
  });
});

describe("the plan", () => {
  test("later edits build on earlier ones, and a repeated list counts once", () => {
    const w = workspace({ a: "abc" });
    const plan = w.plan(w.edit("a", first("12")), w.edit("a", first("12")), w.edit("a", first("X")));
    plan.add({ changes: { [w.uri("a")]: [textEdit(0, 1, 0, 2, "Y")] } });
    expect(plan.files[0].after).toBe("XYbc");
  });

  test("equal insertions all land, and once when they reach the file by two links or in a repeated list", () => {
    const w = workspace({ a: "(a + (b" });
    fs.symlinkSync("a", w.path("link"));
    const closing = [textEdit(0, 7, 0, 7, ")"), textEdit(0, 7, 0, 7, ")")];
    const plan = w.plan(w.edit("a", ...closing), w.edit("link", ...closing), w.edit("a", ...closing));
    expect(plan.files[0].after).toBe("(a + (b))");
  });

  test("one that changes nothing is empty, and is not committed", async () => {
    const w = workspace({ a: "abc" });
    const plan = w.plan(w.edit("a", first("a")), w.rename("a", "b"), w.rename("b", "a"));
    expect(plan.isEmpty).toBe(true);
    await expect(w.commit(plan)).rejects.toThrow("changes nothing");
  });

  test("honours the options of create, rename and delete", async () => {
    const w = workspace({ a: "a", b: "b", c: "c", d: "d" });
    const plan = w.plan(
      w.create("a", { ignoreIfExists: true }),
      w.create("b", { overwrite: true, ignoreIfExists: true }),
      w.rename("a", "c", { ignoreIfExists: true }),
      w.rename("c", "d", { overwrite: true }),
      w.remove("none", { ignoreIfNotExists: true }),
    );
    await w.commit(plan);
    expect(fs.readdirSync(w.root).sort().map(w.read)).toEqual(["a", "", "c"]);
  });

  test("a moved folder lists its files, gets its parents, and takes its packages along", async () => {
    const w = workspace({ "p/a.ts": "a", "p/q/b.ts": "b", "p/node_modules/m/i.js": "m" });
    const before = w.now();
    const plan = w.plan(w.edit("p/a.ts", first("A")));
    plan.move(w.path("p"), w.path("x/y/p"));
    expect(plan.files).toEqual([
      { kind: "move", path: w.path("x/y/p/a.ts"), from: w.path("p/a.ts"), before: "a", after: "A", edits: 1 },
      { kind: "move", path: w.path("x/y/p/q/b.ts"), from: w.path("p/q/b.ts"), edits: 0 },
    ]);
    await w.commit(plan);
    expect(w.read("x/y/p/node_modules/m/i.js")).toBe("m");
    await w.journal.undo({});
    expect(w.now()).toEqual(before);
  });

  test.each([
    ["none", "b", "does not exist"],
    ["a", "dir", "already exists"],
    ["a", "dangling", "already exists"],
    ["a", "dir/../a", "same path"],
    ["empty", "b", "empty folder"],
    ["dir", "dir/sub/dir", "into itself"],
    ["dir", "a/dir", "is a file"],
    ["module", "b", "submodule"],
    [".", "b", "the workspace itself"],
    ["a", "../a", "outside the workspace"],
    ["a", "node_modules/a", "installed dependencies"],
    ["a", "n".repeat(300), "ENAMETOOLONG"],
  ])("refuses to move %s to %s", (from, to, reason) => {
    const w = workspace({ a: "a", "dir/b": "b", "module/.git": "gitdir: x" });
    fs.mkdirSync(w.path("empty/too"), { recursive: true });
    fs.symlinkSync("nowhere", w.path("dangling"));
    const refusal = expect.objectContaining({ kind: "refused", message: expect.stringContaining(reason) });
    expect(() => new EditPlan(w.root).move(w.path(from), w.path(to))).toThrow(refusal);
  });

  test("refuses a folder of more than 10,000 files", () => {
    const w = workspace({ "big/0": "" });
    for (let index = 1; index <= 10_000; index++) fs.linkSync(w.path("big/0"), w.path(`big/${index}`));
    expect(() => w.plan(w.rename("big", "b"))).toThrow("limit of 10,000 files");
  });

  test.each([
    [{ kind: "chmod", uri: "file:///a" }, "malformed"],
    [null, "malformed"],
    [{ textDocument: { uri: "untitled:1" }, edits: [first("x")] }, "not a file"],
  ])("refuses %j", (change, reason) => {
    expect(() => workspace({}).plan(change)).toThrow(reason);
  });
});

describe("the boundary", () => {
  const installed = {
    ".git/config": "git's own data",
    "node_modules/m/i.js": "installed dependencies",
    "env/bin/tool.py": "a virtual environment",
    "go/vendor/m/m.go": "vendored Go modules",
    "third/serde/src/lib.rs": "a vendored crate",
  };
  const markers = ["env/pyvenv.cfg", "go/vendor/modules.txt", "third/serde/.cargo-checksum.json"];
  const files = Object.fromEntries([...Object.keys(installed), ...markers].map((name) => [name, "x"]));

  test.each(Object.entries(installed))("%s is never written", (name, reason) => {
    const w = workspace(files);
    fs.symlinkSync(name, w.path("link"));
    for (const change of [w.edit(name, first("y")), w.edit("link", first("y")), w.create(`${name}2`), w.remove(name)]) {
      expect(() => w.plan(change)).toThrow(reason);
    }
    expect(() => w.plan(w.rename(name, "out"))).toThrow(reason);
  });

  test("a folder of one's own named vendor, and a package linked into node_modules, are", async () => {
    const w = workspace({ "vendor/a": "a", "packages/p/b": "b", "node_modules/.keep": "" });
    fs.symlinkSync("../packages/p", w.path("node_modules/p"));
    await w.apply(w.edit("vendor/a", first("A")), w.edit("node_modules/p/b", first("B")));
    expect([w.read("vendor/a"), w.read("packages/p/b")]).toEqual(["A", "B"]);
  });

  test("no link leads out of the workspace, even one made after the plan", async () => {
    const outside = folder({ a: "a" }, { git: false });
    const w = workspace({ "dir/a": "a" });
    fs.symlinkSync(outside.root, w.path("out"));
    fs.symlinkSync(outside.path("new"), w.path("dangling"));
    fs.symlinkSync("loop", w.path("loop"));
    for (const change of [w.edit("out/a", first("x")), w.create("dangling"), w.rename("dir/a", "out/b")]) {
      expect(() => w.plan(change)).toThrow("outside the workspace");
    }
    expect(() => w.plan(w.create("loop"))).toThrow("loop of symbolic links");
    const plan = w.plan(w.edit("dir/a", first("x")));
    fs.rmSync(w.path("dir"), { recursive: true });
    fs.symlinkSync(outside.root, w.path("dir"));
    await expect(w.commit(plan)).rejects.toMatchObject({ kind: "stale" });
    expect(outside.read("a")).toBe("a");
  });
});

describe("the preview", () => {
  test("git applies it for odd names, links, empty files and a change of case", async () => {
    const names = ["with space.ts", 'q"uo\\te', "tab\there", "名前 😀.ts", "-dash", "a b/c #%[1].ts", " lead", "x b/y"];
    const w = workspace({
      ...Object.fromEntries(names.flatMap((name) => ["", "moved/", "both/"].map((dir) => [dir + name, "a\n"]))),
      "case.ts": "c",
      "gone.sh": "#!\n",
      void: "",
    });
    fs.chmodSync(w.path("gone.sh"), 0o755);
    fs.symlinkSync("void", w.path("link"));
    fs.symlinkSync("void", w.path("moved/link"));
    const after = await expectRoundTrip(
      w,
      w.plan(
        ...names.flatMap((name) => [
          w.edit(name, first("b")),
          w.edit(`both/${name}`, first("b")),
          w.create(`new/${name}`),
        ]),
        ...[w.rename("moved", "to here"), w.rename("both", "böth"), w.rename("case.ts", "Case.ts")],
        ...[w.remove("gone.sh"), w.remove("void"), w.remove("link")],
      ),
    );
    expect(Object.keys(after).filter((name) => /^case/i.test(name))).toEqual(["Case.ts"]);
  });

  test("git applies it where thousands of lines differ", async () => {
    const w = workspace({ a: `${"a\n".repeat(3000)}end` });
    const edits = Array.from({ length: 3000 }, (_, line) => textEdit(line, 0, line, 1, "b"));
    expect((await expectRoundTrip(w, w.plan(w.edit("a", ...edits)))).a).toEndWith("b\nb\nend");
  });

  test("for any run of operations, the commit and git agree with a model, and undo is exact", async () => {
    const name = fc.constantFrom("a", "b", "c", "d/a", "d/e/b", "f/a");
    const text = fc.string({ unit: fc.constantFrom("x", "😀", "-", "\\", " ", "\n", "\r\n"), maxLength: 12 });
    const content = fc.tuple(fc.constantFrom("", "\uFEFF"), text).map((parts) => parts.join(""));
    const operation = fc.tuple(fc.constantFrom("edit", "create", "rename", "remove", "folder"), name, name);
    const property = fc.asyncProperty(
      fc.dictionary(name, content, { minKeys: 2 }),
      fc.array(operation, { minLength: 1, maxLength: 8 }),
      async (files, operations) => {
        const w = workspace(files);
        const model = new Map(Object.entries(files));
        const move = (from, to) => model.set(to, model.get(from)).delete(from);
        const changes = operations.flatMap(([kind, path, other], index) => {
          if (kind === "create") return model.has(path) ? [] : model.set(path, "") && w.create(path);
          if (!model.has(path)) return [];
          if (kind === "remove") return model.delete(path) && w.remove(path);
          if (kind === "rename")
            return path === other ? [] : move(path, other) && w.rename(path, other, { overwrite: true });
          if (kind === "edit") {
            model.set(path, model.get(path).replace(/^\uFEFF?/, `$&é${index}`));
            return w.edit(path, textEdit(0, 0, 0, 0, `é${index}`));
          }
          if (!path.startsWith("d/")) return [];
          for (const key of [...model.keys()].filter((key) => key.startsWith("d/"))) move(key, `g${index}/${key}`);
          return w.rename("d", `g${index}/d`);
        });
        const plan = w.plan(...changes);
        fc.pre(!plan.isEmpty);
        const after = filesOnly(await expectRoundTrip(w, plan));
        const texts = Object.entries(after).map(([key, entry]) => [
          key,
          Buffer.from(entry.slice(7), "latin1").toString(),
        ]);
        expect(Object.fromEntries(texts)).toEqual(Object.fromEntries(model));
      },
    );
    await fc.assert(property, { seed: 3, numRuns: Number(process.env.RUNS ?? 100) });
  });
});

describe("the commit", () => {
  test("a file that changed since the plan, at the same size and time, stops all of it", async () => {
    const w = workspace({ a: "a", b: "b" });
    const plan = w.plan(w.edit("a", first("A")), w.edit("b", first("B")));
    const { atime, mtime } = fs.statSync(w.path("b"));
    w.write("b", "c");
    fs.utimesSync(w.path("b"), atime, mtime);
    await expect(w.commit(plan)).rejects.toMatchObject({
      kind: "stale",
      message: expect.stringContaining(w.path("b")),
    });
    expect([w.read("a"), w.read("b")]).toEqual(["a", "c"]);
  });

  test("a destination that appeared since is not overwritten", async () => {
    const w = workspace({ a: "a" });
    const plan = w.plan(w.edit("a", first("A")), w.rename("a", "b"));
    w.write("b", "mine");
    await expect(w.commit(plan)).rejects.toMatchObject({ kind: "stale" });
    expect([w.read("a"), w.read("b")]).toEqual(["a", "mine"]);
  });

  test("verify sees the new tree, and its error restores the old one", async () => {
    const w = workspace({ a: "a" });
    const before = w.now();
    const verify = async () => {
      throw new Error(`saw ${w.read("x/b")}`);
    };
    await expect(w.commit(w.plan(w.edit("a", first("A")), w.rename("a", "x/b")), { verify })).rejects.toThrow(
      /^saw A$/,
    );
    expect(w.now()).toEqual(before);
    expect(w.records()).toEqual([]);
  });

  test("a rollback goes around another writer's edit, also in a file that was moved", async () => {
    const w = workspace({ a: "a\r\nx\n", b: "b\n", c: "c\n" });
    const verify = async () => {
      w.write("a", "A\r\nmine\n");
      fs.appendFileSync(w.path("to/b"), Buffer.from("caf\xe9\n", "latin1"));
      fs.rmSync(w.path("c"));
      throw new Error("adds errors");
    };
    const edits = [..."abc"].map((name) => w.edit(name, first(name.toUpperCase())));
    await expect(w.commit(w.plan(...edits, w.rename("b", "to/b")), { verify })).rejects.toThrow(/^adds errors$/);
    expect(w.now()).toEqual({ a: expect.stringMatching(/ a\r\nmine\n$/), b: expect.stringMatching(/ b\ncaf\xe9\n$/) });
    expect(w.records()).toEqual([]);
  });

  test("a change that cannot be taken back whole stays whole, with an id", async () => {
    const w = workspace({ a: "a", b: "b" });
    const error = new Error("adds errors");
    const verify = async () => {
      w.write("b", "mine");
      throw error;
    };
    const plan = w.plan(w.edit("a", first("A")), w.edit("b", first("B")));
    const { id, keptDespite } = await w.commit(plan, { verify });
    expect(keptDespite).toEqual({ error, blocked: [w.path("b")] });
    expect([w.read("a"), w.read("b")]).toEqual(["A", "mine"]);
    w.write("b", "B");
    await w.journal.undo({ id });
    expect([w.read("a"), w.read("b")]).toEqual(["a", "b"]);
  });

  test("names the files that another program put back, and not those that it only added to", async () => {
    const w = workspace({ a: "a\n", b: "b\n", c: "c\n", d: "d\n" });
    const verify = async () => {
      w.write("a", "a\n");
      w.write("b", "B\nmore\n");
      w.write("c", "c\nmore\n");
      w.write("d", "d\n");
      w.write("new", "more\n");
    };
    const edits = [..."abc"].map((name) => w.edit(name, first(name.toUpperCase())));
    const { overwritten } = await w.commit(w.plan(...edits, w.rename("d", "e"), w.create("new")), { verify });
    expect(overwritten.sort()).toEqual([..."acd"].map(w.path));
  });

  test("without a journal nothing is written", async () => {
    const w = workspace({ a: "a" });
    const journal = new Journal(w.root, { XDG_STATE_HOME: w.path("a") });
    await expect(journal.commit(w.plan(w.edit("a", first("A"))), { label: "" })).rejects.toThrow("XDG_STATE_HOME");
    expect(w.read("a")).toBe("a");
    expect(await journal.recover()).toEqual([]);
  });
});

describe("undo", () => {
  test("takes the change with an id, else the caller's last, else the workspace's last", async () => {
    const w = workspace({ a: "a", b: "b", c: "c", d: "d" });
    const ids = [];
    for (const [name, caller] of Object.entries({ a: "one", b: "one", c: "two", d: "two" })) {
      ids.push((await w.commit(w.plan(w.edit(name, first("!"))), { label: name, caller })).id);
    }
    expect(await w.journal.undo({ caller: "one" })).toEqual({ id: ids[1], label: "b", files: [w.path("b")] });
    expect((await w.journal.undo({ id: ids[0], caller: "two" })).label).toBe("a");
    expect((await w.journal.undo({})).label).toBe("d");
    expect([..."abcd"].map(w.read)).toEqual(["a", "b", "!", "d"]);
    await expect(w.journal.undo({ caller: "one" })).rejects.toThrow("no change to undo");
    await expect(w.journal.undo({ id: ids[0] })).rejects.toThrow("No change has the id");
  });

  test.each(["edited", "to/moved", "created", "deleted", "from"])("refuses when %s was written since", async (name) => {
    const w = workspace({ edited: "e", "from/moved": "m", deleted: "d" });
    await w.apply(w.edit("edited", first("E")), w.rename("from", "to"), w.create("created"), w.remove("deleted"));
    w.write(name, "mine");
    const before = w.now();
    await expect(w.journal.undo({})).rejects.toThrow(`later edits to ${w.path(name)}.`);
    expect(w.now()).toEqual(before);
  });

  test("keeps a new folder that has since gained a file, and remakes one that was removed", async () => {
    const w = workspace({ "old/a": "a" });
    await w.apply(w.rename("old/a", "new/a"));
    w.write("new/mine", "m");
    fs.rmdirSync(w.path("old"));
    await w.journal.undo({});
    expect(Object.keys(w.now()).sort()).toEqual(["new/", "new/mine", "old/", "old/a"]);
  });
});

describe("the journal", () => {
  const age = (path, days) => fs.utimesSync(path, new Date(), new Date(Date.now() - days * 86_400_000));

  test("is versioned and readable by its owner alone", async () => {
    const w = workspace({ a: "a" });
    await w.apply(w.edit("a", first("A")));
    const [record] = w.records();
    expect(fs.readFileSync(record, "utf8")).toStartWith("sextant-journal 1 ");
    expect([record, join(record, "..")].map((path) => fs.statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  });

  test("is bounded in number, size and age", async () => {
    const w = workspace({ a: "" });
    const change = () => w.apply(w.edit("a", textEdit(0, 0, 0, 0, "x")));
    const { id } = await change();
    for (let count = 0; count < 100; count++) await change();
    expect(w.records()).toHaveLength(100);
    await expect(w.journal.undo({ id })).rejects.toThrow("No change has the id");
    for (const record of w.records()) fs.truncateSync(record, 100 * 1024 * 1024);
    await change();
    expect(w.records()).toHaveLength(3);
    for (const record of w.records()) age(record, 15);
    await change();
    expect(w.records()).toHaveLength(1);
  });

  test("of a workspace that is no longer used goes too", async () => {
    const w = workspace({ a: "a", "other/b": "b" });
    const plan = new EditPlan(w.path("other"));
    plan.move(w.path("other/b"), w.path("other/c"));
    await new Journal(w.path("other"), { XDG_STATE_HOME: w.state }).commit(plan, { label: "" });
    const [abandoned] = w.records();
    age(join(abandoned, ".."), 15);
    await w.apply(w.edit("a", first("A")));
    expect(w.records()).toHaveLength(1);
    expect(w.records()).not.toContain(abandoned);
  });

  test.each([
    ["of another version", (bytes) => bytes.replace("journal 1", "journal 2"), "version 1"],
    ["that is cut short", (bytes) => bytes.slice(0, -1), "damaged"],
  ])("a pending record %s is not guessed at", async (_, alter, reason) => {
    const w = workspace({ a: "a" });
    await w.apply(w.edit("a", first("A")));
    const [record] = w.records();
    const pending = join(record, "../pending");
    fs.writeFileSync(pending, alter(fs.readFileSync(record, "utf8")));
    expect((await w.journal.recover())[0]).toContain(reason);
    await expect(w.apply(w.edit("a", first("B")))).rejects.toThrow(`delete ${pending}`);
    expect(w.read("a")).toBe("A");
  });
});
