import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, linkSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Journal } from "#lsp-client/edits/journal.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { changesIn, snapshot, textEdit } from "../support/edits.ts";
import { folder } from "../support/project.ts";

const scratch = mkdtempSync(join(tmpdir(), "sextant-writer-"));
const bundle = join(scratch, "writer.mjs");
const run = async (job) => (await import(bundle)).run(job);

beforeAll(async () => {
  const faultyFs = {
    name: "faulty-fs",
    setup: (build) =>
      build.onResolve({ filter: /^node:fs$/ }, ({ importer }) =>
        importer.includes("lsp-client") ? { path: join(import.meta.dir, "../support/faulty-fs.ts") } : undefined,
      ),
  };
  const entrypoints = [join(import.meta.dir, "../support/edit-writer.ts")];
  const built = await Bun.build({ entrypoints, target: "node", plugins: [faultyFs] });
  await Bun.write(bundle, built.outputs[0]);
});
afterAll(() => rmSync(scratch, { recursive: true }));

const argsOf = (job) => [bundle, "--job", JSON.stringify(job)];
const runToDeath = (job) => expect(spawnSync(process.execPath, argsOf(job)).signal).toBe("SIGKILL");

/** A change with every kind of step, a swap among them. */
function scene() {
  const made = folder(
    {
      "grows.txt": "one\ntwo\n",
      "shrinks.txt": "a long line\nmore\n",
      x: "x",
      y: "y",
      "dir/in.txt": "in\n",
      "old/run": "#!",
    },
    { git: false },
  );
  chmodSync(made.path("old/run"), 0o777);
  symlinkSync("run", made.path("old/link"));
  linkSync(made.path("grows.txt"), made.path("twin.txt"));
  const { edit, create, rename, remove } = changesIn(made.root);
  const changes = [
    edit("grows.txt", textEdit(0, 0, 0, 3, "ONE, and a good deal more")),
    edit("shrinks.txt", textEdit(0, 0, 0, 11, "A")),
    ...[rename("x", "t"), rename("y", "x"), rename("t", "y")],
    rename("dir", "new/dir"),
    edit("new/dir/in.txt", textEdit(0, 0, 0, 2, "moved")),
    create("made.txt"),
    edit("made.txt", textEdit(0, 0, 0, 0, "made\n")),
    remove("old", { recursive: true }),
  ];
  const journal = new Journal(made.root, process.env);
  return { ...made, journal, job: { root: made.root, changes }, now: () => snapshot(made.root) };
}

/** The trees before and after the change, and how many writing calls it and its undo make. */
async function rehearse() {
  // The first change of all also makes the journal's shared folders.
  await run({ ...scene().job, operation: "commit" });
  const { job, now } = scene();
  const before = now();
  const commit = await run({ ...job, operation: "commit", fault: "error", at: Infinity });
  const after = now();
  const undo = await run({ ...job, operation: "undo", fault: "error", at: Infinity });
  expect(after["twin.txt"]).toContain("ONE");
  expect(now()).toEqual(before);
  expect(undo.calls).toBeGreaterThan(25);
  return { before, after, calls: { commit: commit.calls, undo: undo.calls } };
}

describe.each(["commit", "undo"])("a fault at each write of %s", (operation) => {
  async function eachCall(check) {
    const { before, after, calls } = await rehearse();
    const [start, end] = operation === "commit" ? [before, after] : [after, before];
    for (let at = 1; at <= calls[operation]; at++) {
      const made = scene();
      if (operation === "undo") await run({ ...made.job, operation: "commit" });
      await check({ ...made, job: { ...made.job, operation, at }, start, end, before });
    }
  }

  test("an error leaves the tree as it was, and says so", () =>
    eachCall(async ({ job, now, start, end, journal }) => {
      expect(await run({ ...job, fault: "error" })).toMatchObject({ kind: "refused" });
      expect(now()).toEqual(start);
      expect(await journal.recover()).toEqual([]);
      expect((await run(job)).message).toBeUndefined();
      expect(now()).toEqual(end);
    }));

  test("a disk that stays full leaves it as it was, or says that recovery is due", () =>
    eachCall(async ({ job, now, start, before, journal }) => {
      const { kind, message } = await run({ ...job, fault: "full" });
      expect(kind).toBe("refused");
      const isDue = message.includes("half written");
      if (isDue) expect(await journal.recover()).toEqual(["An interrupted change (test) was taken back."]);
      expect(now()).toEqual(isDue ? before : start);
    }));

  test.each(["kill", "tear"])("a %s leaves it wholly old or wholly new after recovery", (fault) =>
    eachCall(async ({ job, now, start, end, journal }) => {
      runToDeath({ ...job, fault });
      expect((await journal.recover()).join()).not.toContain("not restored");
      expect([start, end]).toContainEqual(now());
    }),
  );
});

test("recovery that is itself killed, again and again, ends with the old tree", async () => {
  const { calls } = await rehearse();
  const { job, now, journal } = scene();
  const before = now();
  runToDeath({ ...job, operation: "commit", fault: "kill", at: calls.commit - 4 });
  let deaths = 0;
  const recover = () => argsOf({ ...job, operation: "recover", fault: "tear", at: 3 + (deaths % 6) });
  while (spawnSync(process.execPath, recover()).signal) deaths++;
  expect(deaths).toBeGreaterThan(5);
  expect(await journal.recover()).toEqual([]);
  expect(now()).toEqual(before);
});

async function holdingWriter(made) {
  const writer = spawn("node", argsOf({ ...made.job, operation: "hold" }));
  made.onClose(() => writer.kill("SIGKILL"));
  await once(writer.stdout, "data");
  return writer;
}

test("a change that was written in full stays after a kill, and can be undone", async () => {
  const made = scene();
  const before = made.now();
  const writer = await holdingWriter(made);
  const written = made.now();
  writer.kill("SIGKILL");
  await once(writer, "exit");

  const [note] = await made.journal.recover();
  expect(made.now()).toEqual(written);
  await made.journal.undo({ id: note.match(/written in full and stays.* Undo id: (\w+)$/)[1] });
  expect(made.now()).toEqual(before);
});

describe("a half-written change that the user has edited since", () => {
  async function halfWritten() {
    const { calls, before, after } = await rehearse();
    const made = scene();
    runToDeath({ ...made.job, operation: "commit", fault: "kill", at: calls.commit - 4 });
    expect([before, after]).not.toContainEqual(made.now());
    return { ...made, before, after };
  }

  test("is taken back around that edit, however often recovery is killed", async () => {
    const made = await halfWritten();
    made.write("shrinks.txt", "A\nmore\nmine\n");
    let deaths = 0;
    const recover = () => argsOf({ ...made.job, operation: "recover", fault: "tear", at: 3 + (deaths % 12) });
    while (spawnSync(process.execPath, recover()).signal) deaths++;
    expect(deaths).toBeGreaterThan(5);
    expect(made.now()).toEqual({ ...made.before, "shrinks.txt": expect.stringMatching(/ a long line\nmore\nmine\n$/) });
  });

  test("is completed where the edit is to its own lines", async () => {
    const made = await halfWritten();
    made.write("shrinks.txt", "mine\n");
    expect((await made.journal.recover())[0]).toMatch(/was completed.*shrinks\.txt.*Undo id/);
    expect(made.now()).toEqual({ ...made.after, "shrinks.txt": expect.stringMatching(/ mine\n$/) });
  });

  test("stays where it can go neither way, with the user's files kept and what it lacks named", async () => {
    const made = await halfWritten();
    made.write("shrinks.txt", "mine\n");
    made.remove("old");
    made.write("old", "now a file");
    const [note] = await made.journal.recover();
    expect(note).toMatch(/stays, because later edits to .*shrinks\.txt.*not written: .*old\b/);
    const mine = { "shrinks.txt": expect.stringMatching(/ mine\n$/), old: expect.stringMatching(/ now a file$/) };
    expect(made.now()).toEqual({ ...made.after, ...mine });
  });

  test("saves the text that it could not write", async () => {
    const made = scene();
    const isBetweenEdits = () => made.read("grows.txt").startsWith("ONE") && made.read("shrinks.txt").startsWith("a");
    for (let at = 1; !isBetweenEdits(); at++) {
      await made.journal.recover();
      runToDeath({ ...made.job, operation: "commit", fault: "kill", at });
    }
    for (const name of ["grows.txt", "shrinks.txt"]) made.write(name, "mine\n");
    const [note] = await made.journal.recover();
    expect(["grows.txt", "shrinks.txt", "made.txt"].map(made.read)).toEqual(["mine\n", "mine\n", "made\n"]);
    const saved = note.match(/would have written is in (.*)\. Undo id/)[1];
    expect(readdirSync(saved)).toContain("shrinks.txt");
    expect(readFileSync(join(saved, "shrinks.txt"), "utf8")).toBe("A\nmore\n");
  });
});

test("a live writer is not recovered from, and the next one waits for it or for its death", async () => {
  const made = scene();
  const writer = await holdingWriter(made);
  const written = made.now();
  expect(await made.journal.recover()).toEqual([]);
  const plan = new EditPlan(made.root);
  plan.add({ documentChanges: [changesIn(made.root).create("next.txt")] });
  const impatient = made.journal.commit(plan, { label: "next", signal: AbortSignal.timeout(100) });
  await expect(impatient).rejects.toMatchObject({ kind: "cancelled" });
  expect(made.now()).toEqual(written);

  const waiting = made.journal.commit(plan, { label: "next" });
  writer.kill("SIGKILL");
  await waiting;
  expect(made.now()).toEqual({ ...written, "next.txt": expect.any(String) });
  expect(await made.journal.recover()).toEqual([expect.stringContaining("(test) was written in full and stays")]);
});

test("writers in four processes never interleave or lose an update", async () => {
  const files = Array.from({ length: 10 }, (_, index) => `${index}.txt`);
  const { root, read } = folder(Object.fromEntries(files.map((name) => [name, ""])), { git: false });
  const writers = ["a", "b", "c", "d"].map((line, index) =>
    spawn(index % 2 ? "node" : process.execPath, argsOf({ root, operation: "prepend", files, line, times: 25 })),
  );
  for (const output of await Promise.all(writers.map((writer) => text(writer.stdout)))) {
    expect(JSON.parse(output)).toEqual({ calls: 0 });
  }
  expect(read("0.txt").split("\n").sort().join("")).toBe([..."abcd"].map((line) => line.repeat(25)).join(""));
  expect(new Set(files.map(read)).size).toBe(1);
});
