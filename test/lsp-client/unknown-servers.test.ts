// Servers that have no adapter, and do what the protocol allows at awkward moments.
import { describe, expect, test } from "bun:test";
import { patternOf } from "#lsp-client/protocol/glob.ts";
import { range, scripted } from "../support/scripted-server.ts";

const FILES = { "a.toy": "one\n", "b.toy": "one\n" };
const AT = { file: "a.toy", line: 1, symbol: "one" };
const HOVER = { action: "hover", ...AT };
const DIAGNOSTICS = { action: "diagnostics", file: "a.toy" };

/** The server's own answer, without what Sextant finds in the text. */
async function references(p, more = {}) {
  const payload = { textDocument: { uri: p.uri("a.toy") }, position: { line: 0, character: 0 }, context: {} };
  return p.call({
    action: "request",
    file: "a.toy",
    query: "textDocument/references",
    payload: JSON.stringify(payload),
    ...more,
  });
}

async function errorLines(p, file = "a.toy") {
  const answer = await p.call({ ...DIAGNOSTICS, file });
  expect(answer.certainty, answer.text).toBe("complete");
  return answer.diagnostics.map(({ line }) => line);
}

describe("work in progress", () => {
  for (const scenario of [
    "indexes-at-start",
    "indexes-after-a-pause",
    "begins-late",
    "indexes-in-two-steps",
    "indexes-on-request",
  ]) {
    test(`${scenario}: the first answer is about the whole project`, async () => {
      const answer = await references(await scripted(scenario, FILES));
      expect(answer.text).toContain("b.toy");
      expect(answer.certainty).toBe("complete");
    });
  }

  test("that follows a file event is waited for", async () => {
    const p = await scripted("reindexes-on-events", { "a.toy": "one\n" });
    expect((await references(p)).text).not.toContain("b.toy");
    p.write("b.toy", "one\n");
    expect((await references(p)).text).toContain("b.toy");
  });

  test("that never ends leaves searches partial, and other answers whole", async () => {
    const p = await scripted("endless-work", FILES);
    const answer = await references(p, { timeout: 5 });
    expect(answer.certainty).toBe("partial");
    expect(answer.text).toMatch(/has not finished "Watching".*a\.toy/s);
    expect(await p.call({ ...HOVER, timeout: 5 })).toMatchObject({ certainty: "complete" });
  });

  test("that has not ended by the deadline keeps a rename from being written", async () => {
    const p = await scripted("endless-work", FILES);
    const edit = { range: range(0, 0, 3), newText: "uno" };
    p.reply({ "textDocument/rename": { changes: { [p.uri("a.toy")]: [edit] } } });
    const answer = await p.call({ action: "rename", ...AT, new_name: "uno", timeout: 6 });
    expect(answer.text).toContain('has not finished "Watching"');
    expect(p.read("a.toy")).toBe("one\n");
  });

  test("that each request causes has only the first one sent again", async () => {
    const p = await scripted("work-for-each-request", FILES);
    for (let count = 0; count < 4; count++) expect((await p.call(HOVER)).certainty).toBe("complete");
    expect(p.received("textDocument/hover")).toHaveLength(5);
  });
});

describe("a request that the server puts off", () => {
  test("is sent again when its work ends", async () => {
    const p = await scripted("modified-while-working", FILES);
    expect((await p.call(HOVER)).text).toContain("a scripted hover");
    expect(p.received("textDocument/hover").length).toBeLessThanOrEqual(3);
  });

  test("is sent again after growing pauses, where it reports no work", async () => {
    const p = await scripted("cancels-unannounced", FILES);
    expect((await p.call(HOVER)).text).toContain("a scripted hover");
    expect(p.received("textDocument/hover").length).toBeLessThan(15);
  });
});

test("a feature that is registered late serves the first call", async () => {
  expect((await (await scripted("registers-late", FILES)).call(HOVER)).text).toContain("a scripted hover");
});

test("every provider that selects the file is pulled", async () => {
  const p = await scripted("many-providers", FILES);
  const messages = async (file) => (await p.call({ ...DIAGNOSTICS, file })).diagnostics.map(({ message }) => message);
  expect((await messages("a.toy")).sort()).toEqual(["declared", "late"]);
  expect((await messages("b.toy")).sort()).toEqual(["declared", "late", "other"]);
});

describe("a server that only pushes", () => {
  test("and is silent about clean files is probed, and the probe's errors are never shown", async () => {
    const p = await scripted("silent-when-clean", FILES);
    expect(await errorLines(p, "*.toy")).toEqual([]);
    p.write("a.toy", "one\nBAD\n");
    expect(await errorLines(p)).toEqual([2]);
    p.write("a.toy", "two\nBAD\n");
    expect(await errorLines(p)).toEqual([2]);
    expect(p.read("b.toy")).toBe("one\n");
  });

  test("and lets nonsense pass is probed with a line that it has faulted", async () => {
    const p = await scripted("silent-and-lenient", { "a.toy": "BAD\n", "b.toy": "one" });
    expect(await errorLines(p)).toEqual([1]);
    expect(await errorLines(p, "b.toy")).toEqual([]);
  });

  test("and never does is given up on before the deadline", async () => {
    const answer = await (await scripted("no-push", FILES)).call({ ...DIAGNOSTICS, timeout: 100 });
    expect(answer.certainty).not.toBe("complete");
    expect(answer.text).toContain("published no diagnostics");
  });

  test("has its push for an earlier text passed over", async () => {
    const p = await scripted("slow-queue", FILES);
    await p.call(HOVER);
    p.write("a.toy", "BAD\n");
    expect(await errorLines(p)).toEqual([1]);
  });

  test("has a push for an earlier version passed over, also when it comes last", async () => {
    expect(await errorLines(await scripted("old-version-last"))).toEqual([2]);
  });

  test("is asked again for what it pushed while it was indexing", async () => {
    expect(await errorLines(await scripted("pushes-while-indexing"))).toEqual([2]);
  });
});

describe("a server's globs", () => {
  const ROOT = "/home/me/[shop] (2)";
  for (const [glob, matching, others] of [
    ["**/*.{ts,js}", ["a.ts", "x/y/.b.js"], ["a.tsx", "ats"]],
    ["**/*.{php}", ["a.php"], ["a.{php}"]],
    ["**/example.[!0-9]", ["example.a"], ["example.0", "example.ab"]],
    ["**/example.[0-9]", ["x/example.1"], ["example.a"]],
    ["**/[z-a]", [], ["a"]],
    ["**/(app)/+(x|y).?", ["(app)/+(x|y).c"], ["app/x.c", "(app)/x.c"]],
    ["!*.c", ["!a.c"], ["a.h"]],
    ["{**/go.mod,src/**,a{b,c}}", ["x/go.mod", "src", "src/x/y", "ac"], ["srcs", "a"]],
    ["**/{a,b", ["{a,b"], ["a"]],
    ["*.toml", ["a.toml"], ["x/a.toml"]],
    [`${ROOT}/**/*.rs`, ["a.rs", "x/a.rs"], ["a.r"]],
    [{ baseUri: `file://${encodeURI(ROOT)}/lib/`, pattern: "m*.py" }, ["lib/main.py"], ["main.py", "lib/x/main.py"]],
  ]) {
    test(`${JSON.stringify(glob)} means what the protocol says`, () => {
      const { matches } = patternOf(glob, ROOT);
      expect([...matching, ...others].filter((name) => matches(`${ROOT}/${name}`))).toEqual(matching);
    });
  }
});
