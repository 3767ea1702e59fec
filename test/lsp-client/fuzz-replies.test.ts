// Whatever a server or a checker sends back, the answer is a result or a clear error, and the tool goes on working.
import { expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { delimiter } from "node:path";
import fc from "fast-check";
import which from "which";
import { folder, project, testWith } from "../support/project.ts";
import { range, scripted } from "../support/scripted-server.ts";

const TEXT = "one two\none BAD\n";
const AT = { file: "a.toy", line: 1, symbol: "one" };
const SEED = Number(process.env.FUZZ_SEED ?? 8);
const SCALE = Number(process.env.FUZZ_SCALE ?? 1);

/** What leaks into the text when a value is not of the type that the code took it for. */
const LEAK =
  /undefined|NaN|Infinity|is not a function(?! or)|not iterable|not an object|Cannot (read|destructure)|Internal error/i;

const oddValue = fc.oneof(
  fc.constantFrom(undefined, null, true, 0, -1, 1.5, 1e15, "", "\0", "file:///%", "untitled:x", [], [null], [[]], {}),
  fc.jsonValue({ maxDepth: 2 }),
);

function pathsIn(value, path = []) {
  const children = value && typeof value === "object" ? Object.entries(value) : [];
  return [path, ...children.flatMap(([key, child]) => pathsIn(child, [...path, key]))];
}

function replaced(value, [key, ...rest], replacement) {
  if (key === undefined) return replacement ?? null;
  const child = rest.length > 0 ? replaced(value[key], rest, replacement) : replacement;
  return Object.assign(structuredClone(value), { [key]: child });
}

/** A sound value with one part, at any depth, dropped or swapped for something odd. */
const damaged = (sound) =>
  fc.tuple(fc.constantFrom(...pathsIn(sound)), oddValue).map(([path, value]) => replaced(sound, path, value));

function expectClear({ certainty, text }) {
  expect(["complete", "partial", "failed"]).toContain(certainty);
  expect(text.trim()).not.toBe("");
  // An error that blames the right party may quote what went wrong.
  expect(
    text.replace(/\b(toy|cargo|rust-analyzer)\b[^(]* cannot be read \(.*\)|The server's edit names \S+/s, ""),
  ).not.toMatch(LEAK);
}

function casesFor(uri) {
  const span = range(0, 0, 3);
  const location = { uri, range: span };
  const edits = [{ range: span, newText: "uno" }];
  const item = { name: "one", kind: 12, detail: "()", uri, range: range(0, 0, 7), selectionRange: span };
  const flat = { name: "one", kind: 12, containerName: "a", location };
  const related = [{ location, message: "here" }];
  const diagnostic = { range: span, severity: 1, code: 7, source: "toy", message: "bad", relatedInformation: related };
  const hierarchy = { "textDocument/prepareCallHierarchy": [item] };
  const preview = { ...AT, action: "rename", new_name: "uno", apply: false };
  const documentChanges = [
    { textDocument: { uri, version: null }, edits },
    { kind: "rename", oldUri: uri, newUri: `${uri}.toy` },
  ];
  return {
    diagnostics: [{ file: "a.toy" }, { "textDocument/diagnostic": { kind: "full", items: [diagnostic] } }],
    definition: [
      AT,
      { "textDocument/definition": [{ targetUri: uri, targetRange: span, targetSelectionRange: span }] },
    ],
    references: [AT, { "textDocument/references": [location] }],
    hover: [AT, { "textDocument/hover": { contents: [{ language: "toy", value: "one" }, "text"], range: span } }],
    symbols: [{ file: "a.toy" }, { "textDocument/documentSymbol": [{ ...item, children: [item] }] }],
    "symbols, flat": [{ file: "a.toy" }, { "textDocument/documentSymbol": [flat] }],
    "symbols, of the workspace": [{ file: "*", query: "one" }, { "workspace/symbol": [flat] }],
    source: [AT, { "textDocument/definition": [location], "textDocument/documentSymbol": [item] }],
    callers: [AT, { ...hierarchy, "callHierarchy/incomingCalls": [{ from: item, fromRanges: [span] }] }],
    callees: [AT, { ...hierarchy, "callHierarchy/outgoingCalls": [{ to: item, fromRanges: [span] }] }],
    code_actions: [AT, { "textDocument/codeAction": [{ title: "Mend", kind: "quickfix", edit: { changes: {} } }] }],
    format: [{ file: "a.toy", apply: false }, { "textDocument/formatting": edits }],
    rename: [preview, { "textDocument/rename": { changes: { [uri]: edits } } }],
    "rename, with documentChanges": [preview, { "textDocument/rename": { documentChanges } }],
  };
}

for (const name of Object.keys(casesFor(""))) {
  test(`damaged replies to ${name}`, async () => {
    const p = await scripted("plain", { "a.toy": TEXT });
    const [params, sound] = casesFor(p.uri("a.toy"))[name];
    // A server is asked to search only where there are too many files to outline.
    if (params.file === "*") for (let index = 0; index < 60; index++) p.write(`more/${index}.toy`, TEXT);
    let round = 0;
    async function callWith(replies) {
      // A new text each time, so that no earlier answer can serve.
      const text = `${TEXT}${round++}\n`;
      p.write("a.toy", text);
      p.reply(replies);
      const answer = await p.call({ action: name.split(",")[0], ...params });
      expect(p.read("a.toy")).toBe(text);
      return answer;
    }
    const before = await callWith(sound);
    expect(before.success).toBe(true);
    const replies = fc.oneof(
      ...Object.entries(sound).map(([method, reply]) => damaged(reply).map((bad) => ({ ...sound, [method]: bad }))),
    );
    await fc.assert(
      fc.asyncProperty(replies, async (bad) => expectClear(await callWith(bad))),
      { seed: SEED, numRuns: 100 * SCALE, endOnFailure: true },
    );
    expect((await callWith(sound)).certainty).toBe(before.certainty);
  });
}

test("a report that is not a list of diagnostics is never OK", async () => {
  const p = await scripted("plain");
  for (const reply of [
    null,
    7,
    [],
    {},
    { kind: "unchanged", resultId: "1" },
    { kind: "full" },
    { kind: "full", items: [null] },
  ]) {
    p.write("a.toy", `BAD ${JSON.stringify(reply)}\n`);
    p.reply({ "textDocument/diagnostic": reply });
    const answer = await p.call({ action: "diagnostics", file: "a.toy" });
    expectClear(answer);
    expect(answer.certainty).not.toBe("complete");
  }
});

test("damaged notifications and requests from a server cost at most a reload", async () => {
  const p = await scripted("plain");
  const watchers = [{ globPattern: { baseUri: p.uri(""), pattern: "**/*.toy" }, kind: 7 }];
  const registration = (method, registerOptions) => ({ registrations: [{ id: "1", method, registerOptions }] });
  const messages = [
    ["textDocument/publishDiagnostics", { uri: p.uri("a.toy"), version: 1, diagnostics: [] }],
    ["$/progress", { token: "work", value: { kind: "end", message: "done" } }],
    ["window/showMessage", { type: 1, message: "news" }],
    ["workspace/configuration", { items: [{ section: "toy" }] }, "id"],
    ["workspace/applyEdit", { edit: { changes: {} } }, "id"],
    ["client/registerCapability", registration("workspace/didChangeWatchedFiles", { watchers }), "id"],
    ["client/registerCapability", registration("textDocument/hover", { documentSelector: [{ pattern: "**" }] }), "id"],
    ["client/unregisterCapability", { unregisterations: [{ id: "1", method: "textDocument/hover" }] }, "id"],
  ];
  const message = fc.oneof(
    ...messages.map(([method, params, id]) => damaged(params).map((bad) => ({ id, method, params: bad }))),
  );
  let round = 0;
  const property = fc.asyncProperty(message, async (bad) => {
    await p.call({ action: "request", file: "a.toy", query: "scripted/send", payload: JSON.stringify(bad) });
    p.write("a.toy", `one ${round++}\n`);
    const hover = () => p.call({ action: "hover", ...AT });
    const answer = await hover();
    if (answer.certainty === "complete") return;
    expect(answer.text).toMatch(/toy cannot be read.*reload/s);
    await p.call({ action: "reload" });
    expect((await hover()).certainty).toBe("complete");
  });
  await fc.assert(property, { seed: SEED, numRuns: 200 * SCALE, endOnFailure: true });
});

testWith("cargo", "rust-analyzer")("damaged output of a failed cargo check is never OK", async () => {
  const cargo = which.sync("cargo");
  const stand = folder({}, { git: false });
  stand.write(
    "cargo",
    `#!/bin/sh\n[ "$1" = check ] || exec "${cargo}" "$@"\ncat "${stand.path("output")}"\nexit 101\n`,
  );
  chmodSync(stand.path("cargo"), 0o755);
  const source = 'pub fn one() -> u8 {\n    "text"\n}\n';
  const files = {
    "Cargo.toml": '[package]\nname = "toy"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": source,
  };
  const p = await project(files, {
    tool: { env: { ...process.env, PATH: stand.root + delimiter + process.env.PATH } },
  });
  const args = ["check", "--offline", "--message-format=json", "--target-dir", stand.path("target")];
  const real = spawnSync(cargo, args, { cwd: p.root, encoding: "utf8" }).stdout;
  let round = 0;
  function diagnose(output) {
    stand.write("output", output);
    p.write("src/lib.rs", `${source}// ${round++}\n`);
    return p.call({ action: "diagnostics", file: "src/lib.rs" });
  }
  expect((await diagnose(real)).diagnostics).toMatchObject([{ line: 2, code: "E0308" }]);

  const [first, ...rest] = real.split("\n");
  const output = fc.oneof(
    { weight: 6, arbitrary: damaged(JSON.parse(first)).map((bad) => [JSON.stringify(bad), ...rest].join("\n")) },
    fc.nat(real.length).map((length) => real.slice(0, length)),
    fc.string({ unit: "binary" }),
  );
  const property = fc.asyncProperty(output, async (bad) => {
    const answer = await diagnose(bad);
    expectClear(answer);
    expect(answer.text).not.toStartWith("OK");
  });
  await fc.assert(property, { seed: SEED, numRuns: 150 * SCALE, examples: [[""]], endOnFailure: true });
});
