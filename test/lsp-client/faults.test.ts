import { describe, expect, test } from "bun:test";
import { built, ended, eventually, living, run } from "../support/cli.ts";
import { scripted } from "../support/scripted-server.ts";

const DIAGNOSTICS = { action: "diagnostics", file: "a.toy" };
const HOVER = { action: "hover", file: "a.toy", line: 1, symbol: "one" };
const WITH_NEIGHBOUR = { "a.toy": "one\ntwo BAD\n", "b.fine": "BAD\n" };

const linesOf = ({ diagnostics }) => diagnostics.map(({ line }) => line);

function expectHover(answer) {
  expect(answer).toMatchObject({ certainty: "complete", text: expect.stringContaining("a scripted hover") });
}

function expectNoVerdict({ certainty, text }) {
  expect(certainty).not.toBe("complete");
  expect(text).not.toStartWith("OK");
}

async function expectHealthyNeighbour(p) {
  expect(await p.call({ action: "diagnostics", file: "b.fine" })).toMatchObject({
    certainty: "complete",
    errorCount: 1,
  });
}

describe("a server that only pushes", () => {
  for (const scenario of ["empty-push-first", "respelled-push", "push-after-work", "old-version-first"]) {
    test(`${scenario}: gives the errors, and the new ones after an edit`, async () => {
      const p = await scripted(scenario);
      expect(await p.call(DIAGNOSTICS)).toMatchObject({ certainty: "complete", diagnostics: [{ line: 2, column: 5 }] });
      p.write("a.toy", "BAD\ntwo\nBAD\n");
      expect(linesOf(await p.call(DIAGNOSTICS))).toEqual([1, 3]);
    });
  }

  test("a push 4 s late gives the errors", async () => {
    const p = await scripted("late-push");
    expect(await p.call(DIAGNOSTICS)).toMatchObject({ certainty: "complete", errorCount: 1 });
  });

  test("an unchanged file is answered again, and a mended one is OK", async () => {
    const p = await scripted("respelled-push");
    await p.call(DIAGNOSTICS);
    expect(await p.call(DIAGNOSTICS)).toMatchObject({ certainty: "complete", errorCount: 1 });
    p.write("a.toy", "one\n");
    expect((await p.call(DIAGNOSTICS)).text).toStartWith("OK");
  });

  test("silence is not OK, and does not hide another server's errors", async () => {
    const p = await scripted("no-push", WITH_NEIGHBOUR);
    const answer = await p.call({ action: "diagnostics", file: "*.{toy,fine}", timeout: 5 });
    expect(answer).toMatchObject({ certainty: "partial", diagnostics: [{ file: "b.fine" }] });
    expect(answer.text).toMatch(/^Partial:.*toy/s);
  });
});

describe("a server that dies", () => {
  test("during a call is restarted, and the call is tried once more", async () => {
    const p = await scripted("crash-once");
    expectHover(await p.call(HOVER));
    expect(p.pids()).toHaveLength(2);
  });

  test("between calls is restarted with the disk as it is now", async () => {
    const p = await scripted("plain");
    await p.call(DIAGNOSTICS);
    process.kill(p.pids()[0], "SIGKILL");
    p.write("a.toy", "BAD\n");
    expect(await p.call(DIAGNOSTICS)).toMatchObject({ certainty: "complete", diagnostics: [{ line: 1 }] });
  });

  for (const scenario of ["crash-always", "crash-at-start", "crash-before-push"]) {
    test(`${scenario}: stops with its last stderr lines until reload`, async () => {
      const p = await scripted(scenario, WITH_NEIGHBOUR);
      for (let count = 0; count < 5; count++) expectNoVerdict(await p.call(DIAGNOSTICS));
      const starts = p.pids().length;
      const { text } = await p.call(DIAGNOSTICS);
      expect(text).toContain("the scripted server fell over");
      expect(text).toContain("reload");
      expect(p.pids()).toHaveLength(starts);
      expect((await p.call({ action: "status" })).servers).toContainEqual(
        expect.objectContaining({ name: "toy", state: "failed" }),
      );
      await expectHealthyNeighbour(p);

      await p.call({ action: "reload" });
      await p.call(DIAGNOSTICS);
      expect(p.pids().length).toBeGreaterThan(starts);
    });
  }

  test("an error in place of diagnostics is shown, and is not OK", async () => {
    const answer = await (await scripted("error-reply")).call(DIAGNOSTICS);
    expectNoVerdict(answer);
    expect(answer.text).toContain("the index is corrupt");
  });
});

describe("a server that hangs", () => {
  const cancelledIds = (p) => p.received("$/cancelRequest").map(({ params }) => params.id);

  test("is cancelled at the deadline, while it and others go on answering", async () => {
    const p = await scripted("hang", WITH_NEIGHBOUR);
    let settled = false;
    const stuck = Promise.all([HOVER, DIAGNOSTICS].map((params) => p.call({ ...params, timeout: 5 })));
    stuck.then(() => (settled = true));
    const request = await eventually(() => p.received("textDocument/hover")[0]);
    await expectHealthyNeighbour(p);
    expect((await p.call({ ...HOVER, action: "definition" })).certainty).toBe("complete");
    expect(settled).toBe(false);

    for (const answer of await stuck) expectNoVerdict(answer);
    await eventually(() => cancelledIds(p).includes(request.id));
  });

  test("is cancelled when the caller aborts", async () => {
    const p = await scripted("hang");
    const controller = new AbortController();
    const stuck = p.call({ ...HOVER, timeout: 300 }, controller.signal);
    const request = await eventually(() => p.received("textDocument/hover")[0]);
    controller.abort();
    expect(await stuck).toMatchObject({ certainty: "failed", text: expect.stringMatching(/cancel/i) });
    await eventually(() => cancelledIds(p).includes(request.id));
  });

  test("at its start can be given up on, and ends with the tool", async () => {
    const p = await scripted("hang-at-start", WITH_NEIGHBOUR);
    const controller = new AbortController();
    const stuck = p.call({ ...DIAGNOSTICS, timeout: 300 }, controller.signal);
    await eventually(() => p.received("initialize")[0]);
    await expectHealthyNeighbour(p);
    controller.abort();
    expectNoVerdict(await stuck);
    await p.tool.close();
    expect(living(p.pids())).toEqual([]);
  });

  test("past one call's deadline goes on loading for the next", async () => {
    const p = await scripted("slow-start");
    const early = await p.call({ ...HOVER, timeout: 5 });
    expectNoVerdict(early);
    expect(early.text).toMatch(/loading|starting/);
    expectHover(await p.call(HOVER));
    expect(p.pids()).toHaveLength(1);
  });
});

describe("a noisy server", () => {
  for (const scenario of ["stderr-flood", "stdout-noise", "broken-frames"]) {
    test(`${scenario}: still answers, without a restart`, async () => {
      const p = await scripted(scenario);
      expectHover(await p.call(HOVER));
      expect(await p.call(DIAGNOSTICS)).toMatchObject({ certainty: "complete", errorCount: 1 });
      expect(p.pids()).toHaveLength(1);
    });
  }

  test("a reply that is not JSON is a clear failure, long before the deadline", async () => {
    const p = await scripted("not-json", WITH_NEIGHBOUR);
    const answer = await p.call({ ...DIAGNOSTICS, timeout: 300 });
    expectNoVerdict(answer);
    expect(answer.text).toContain("JSON");
    await expectHealthyNeighbour(p);
  });
});

describe("the client", () => {
  const askedOf = (p) => Object.fromEntries(p.log().flatMap((entry) => (entry.asked ? [[entry.asked, entry]] : [])));

  test("answers every request that a server sends", async () => {
    const p = await scripted("inquisitive", undefined, { server: { settings: { toy: { depth: 3 } } } });
    expectHover(await p.call(HOVER));
    const { "scripted/unheardOf": unknown, ...known } = askedOf(p);
    expect(unknown.error.code).toBe(-32601);
    expect(Object.values(known).filter(({ error }) => error)).toEqual([]);
    expect(known["workspace/configuration"].result).toEqual([3, null, { toy: { depth: 3 } }]);
    expect(known["workspace/workspaceFolders"].result).toMatchObject([{ uri: p.uri("") }]);
    expect(known["window/showMessageRequest"].result).toBeNull();
    expect(known["window/showDocument"].result).toEqual({ success: false });
  });

  test("refuses an edit that no call asked for", async () => {
    const p = await scripted("unasked-edit");
    expectHover(await p.call(HOVER));
    expect(askedOf(p)["workspace/applyEdit"].result.applied).toBe(false);
    expect(p.read("a.toy")).toBe("one\ntwo BAD\n");
  });

  const tell = (p, query, registration) =>
    p.call({ action: "request", file: "a.toy", query, payload: JSON.stringify({ id: "1", ...registration }) });

  test("uses a capability only while it is registered, and only for its documents", async () => {
    const p = await scripted("dynamic", { "a.toy": "one\n", "b.toy": "one\n" });
    const method = "textDocument/hover";
    expect((await p.call(HOVER)).certainty).toBe("failed");
    await tell(p, "scripted/register", { method, registerOptions: { documentSelector: [{ pattern: "**/a.toy" }] } });
    expectHover(await p.call(HOVER));
    expect((await p.call({ ...HOVER, file: "b.toy" })).certainty).toBe("failed");
    await tell(p, "scripted/unregister", { method });
    expect((await p.call(HOVER)).certainty).toBe("failed");
    expect(p.received(method)).toHaveLength(1);
  });

  test("tells a server of the files that it registered to watch", async () => {
    const p = await scripted("dynamic", { "a.toy": "one\n", "old.data": "", "same.data": "1" });
    const registerOptions = { watchers: [{ globPattern: "**/*.data" }] };
    await tell(p, "scripted/register", { method: "workspace/didChangeWatchedFiles", registerOptions });
    p.write("deep/er/new.data", "");
    p.write("same.data", "2");
    p.remove("old.data");
    await p.call(DIAGNOSTICS);
    const events = p.received("workspace/didChangeWatchedFiles").flatMap(({ params }) => params.changes);
    expect(Object.fromEntries(events.map(({ uri, type }) => [uri, type]))).toMatchObject({
      [p.uri("deep/er/new.data")]: 1,
      [p.uri("same.data")]: 2,
      [p.uri("old.data")]: 3,
    });
  });

  test("starts one server for many calls at once, and bounds its open documents", async () => {
    const files = Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`f${index}.toy`, "one BAD\n"]));
    const p = await scripted("plain", files);
    const hovers = Array.from({ length: 20 }, (_, index) => p.call({ ...HOVER, file: `f${index}.toy` }));
    const all = await p.call({ action: "diagnostics", file: "*.toy" });
    for (const answer of await Promise.all(hovers)) expectHover(answer);
    expect(all).toMatchObject({ certainty: "complete", errorCount: 600 });
    expect(p.pids()).toHaveLength(1);
    expectHover(await p.call({ ...HOVER, file: "f0.toy" }));
    expect(p.received("textDocument/didOpen").length - p.received("textDocument/didClose").length).toBeLessThan(300);
  });
});

describe("no process is left", () => {
  const everyProcess = (p) => [...p.pids(), ...p.log().flatMap(({ child }) => child ?? [])];

  test("after close, of a server that ignores shutdown and SIGTERM, or of its child", async () => {
    const p = await scripted("stubborn");
    expectHover(await p.call(HOVER));
    expect(living(everyProcess(p))).toHaveLength(2);
    await p.tool.close();
    await ended(...everyProcess(p));
  });

  test("of the children of a server that was killed", async () => {
    const p = await scripted("stubborn");
    await p.call(HOVER);
    const first = everyProcess(p);
    process.kill(first[0], "SIGKILL");
    expectHover(await p.call(HOVER));
    await ended(...first);
  });

  test("after the host itself is killed", async () => {
    const p = await scripted("stubborn");
    const script = `const { createLspTool } = await import(process.argv[1]);
      await createLspTool({ cwd: ".", shared: false }).execute(${JSON.stringify(HOVER)});
      process.kill(process.pid, "SIGKILL");`;
    await run("node", ["--input-type=module", "-e", script, built("index.js")], { cwd: p.root, env: p.env });
    expect(everyProcess(p)).toHaveLength(2);
    await ended(...everyProcess(p));
  });
});
