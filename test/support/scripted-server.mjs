// A language server for faults that real ones will not produce on demand.
// Usage: node scripted-server.mjs <scenario> <folder>. In its language, every line that holds BAD is an error.
// It appends each message that it gets to <folder>/log.jsonl, and answers from <folder>/replies.json where that has the method.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { StreamMessageReader } from "vscode-jsonrpc/node";

const [scenarioName, folder] = process.argv.slice(2);
const logFile = join(folder, "log.jsonl");
const isFirstStart = !existsSync(logFile);
const log = (entry) => appendFileSync(logFile, `${JSON.stringify({ pid: process.pid, ...entry })}\n`);

const documents = new Map();
const awaited = new Map();
let lastId = 0;

const frame = (body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
const print = (text) => process.stdout.write(text);
function send(message) {
  scenario.beforeSend?.();
  print(frame(JSON.stringify({ jsonrpc: "2.0", ...message })));
}
const notify = (method, params) => send({ method, params });
function ask(method, params) {
  const id = `server-${++lastId}`;
  send({ id, method, params });
  return new Promise((resolve) => awaited.set(id, resolve));
}

const never = () => new Promise(() => {});
const rangeOf = (line, start, end) => ({ start: { line, character: start }, end: { line, character: end } });
const publish = (uri, diagnostics, version) => notify("textDocument/publishDiagnostics", { uri, diagnostics, version });
const hover = () => ({ contents: "a scripted hover" });
function crash() {
  writeSync(2, "panic: the scripted server fell over\n");
  process.exit(3);
}
function errorsIn(uri) {
  const text = documents.get(uri) ?? readFileSync(new URL(uri), "utf8");
  const error = (line, start) => ({
    range: rangeOf(line, start, start + 3),
    severity: 1,
    message: "BAD is not allowed",
  });
  return text
    .split("\n")
    .flatMap((content, line) => (content.includes("BAD") ? error(line, content.indexOf("BAD")) : []));
}

const FEATURES = ["hover", "definition", "typeDefinition", "implementation", "references", "documentSymbol"]
  .concat("workspaceSymbol", "rename", "codeAction", "documentFormatting", "callHierarchy")
  .map((feature) => [`${feature}Provider`, true]);
const CAPABILITIES = {
  ...Object.fromEntries(FEATURES),
  textDocumentSync: { openClose: true, change: 1 },
  diagnosticProvider: { interFileDependencies: false, workspaceDiagnostics: false },
  executeCommandProvider: { commands: ["scripted.apply"] },
};

const BEHAVIOUR = {
  initialize: () => ({ capabilities: { ...CAPABILITIES, ...scenario.capabilities } }),
  shutdown: () => null,
  exit: () => process.exit(0),
  "textDocument/didOpen"({ textDocument: { uri, text, version } }) {
    documents.set(uri, text);
    scenario.onText?.(uri, version);
  },
  "textDocument/didChange"({ textDocument: { uri, version }, contentChanges }) {
    documents.set(uri, contentChanges.at(-1).text);
    scenario.onText?.(uri, version);
  },
  "textDocument/didClose": ({ textDocument }) => void documents.delete(textDocument.uri),
  "scripted/send": (message) => send(message) ?? null,
  "textDocument/hover": hover,
  "textDocument/definition": () => null,
  "textDocument/references": () => null,
  "textDocument/documentSymbol": () => null,
  "textDocument/diagnostic": ({ textDocument }) => ({ kind: "full", items: errorsIn(textDocument.uri) }),
  async "workspace/executeCommand"({ arguments: edits }) {
    for (const edit of edits) log({ asked: "workspace/applyEdit", ...(await ask("workspace/applyEdit", { edit })) });
    return null;
  },
};

const pushing = (onText) => ({ capabilities: { diagnosticProvider: undefined }, onText });

const SERVER_REQUESTS = {
  "workspace/configuration": { items: [{ section: "toy.depth" }, { section: "absent" }, {}] },
  "workspace/workspaceFolders": undefined,
  "window/workDoneProgress/create": { token: "work" },
  "window/showMessageRequest": { type: 3, message: "Install more?", actions: [{ title: "Yes" }] },
  "window/showDocument": { uri: "untitled:news" },
  "client/registerCapability": { registrations: [] },
  "client/unregisterCapability": { unregisterations: [] },
  "workspace/diagnostic/refresh": undefined,
  "workspace/semanticTokens/refresh": undefined,
  "workspace/inlayHint/refresh": undefined,
  "workspace/codeLens/refresh": undefined,
  "scripted/unheardOf": {},
};

/** Reports work that lasts `ms`, after a pause between its announcement and its beginning. */
async function work(title, ms, pause = 0) {
  const token = `work-${++lastId}`;
  await ask("window/workDoneProgress/create", { token });
  await sleep(pause);
  notify("$/progress", { token, value: { kind: "begin", title } });
  await (ms === undefined ? never() : sleep(ms));
  notify("$/progress", { token, value: { kind: "end" } });
}

let isLoaded = false;
const loaded = () => {
  isLoaded = true;
};
/** Finds the use in b.toy only once it has loaded. */
const loading = (more) => ({
  "textDocument/references": ({ textDocument: { uri } }) =>
    [uri, ...(isLoaded ? [uri.replace(/a\.toy$/, "b.toy")] : [])].map((each) => ({
      uri: each,
      range: rangeOf(0, 0, 3),
    })),
  ...more,
});
const refusing = (code, more) => ({
  "textDocument/hover": () => (isLoaded ? hover() : Promise.reject({ code, message: "not now" })),
  ...more,
});
const register = (method, registerOptions) =>
  ask("client/registerCapability", { registrations: [{ id: `registration-${++lastId}`, method, registerOptions }] });

const lastPushed = new Map();
/** Pushes only what differs from its last push, and so nothing for a file that has always been clean. */
const pushingChanges = (problemsIn) =>
  pushing((uri) => {
    const problems = problemsIn(uri);
    if (JSON.stringify(problems) !== (lastPushed.get(uri) ?? "[]")) publish(uri, problems);
    lastPushed.set(uri, JSON.stringify(problems));
  });
const strayBrackets = (uri) =>
  documents
    .get(uri)
    .split("\n")
    .flatMap((content, line) => (content.includes(")") ? { range: rangeOf(line, 0, 1), message: "Stray )" } : []));
let queue = Promise.resolve();

const UNTIDY_SCENARIOS = {
  "indexes-at-start": loading({ initialized: () => work("Indexing", 1200).then(loaded) }),
  "indexes-after-a-pause": loading({ initialized: () => sleep(250).then(() => work("Indexing", 900).then(loaded)) }),
  "begins-late": loading({ initialized: () => work("Indexing", 100, 1200).then(loaded) }),
  "indexes-in-two-steps": loading({
    initialized: () =>
      work("Scanning", 800)
        .then(() => sleep(200))
        .then(() => work("Indexing", 800).then(loaded)),
  }),
  "indexes-on-request": {
    "textDocument/references"(params) {
      if (!isLoaded) work("Indexing", 800).then(loaded);
      return loading()["textDocument/references"](params);
    },
  },
  "reindexes-on-events": loading({
    initialized: () => work("Indexing", 10),
    "workspace/didChangeWatchedFiles": () => sleep(100).then(() => work("Indexing", 500).then(loaded)),
  }),
  "endless-work": loading({
    initialized: () => work("Watching"),
    "textDocument/definition": ({ textDocument: { uri } }) => ({ uri, range: rangeOf(0, 0, 3) }),
  }),
  "work-for-each-request": {
    "textDocument/hover"() {
      work("Hovering", 300);
      return hover();
    },
  },
  "modified-while-working": refusing(-32801, { "textDocument/didOpen": () => work("Reloading", 1200).then(loaded) }),
  "cancels-unannounced": refusing(-32802, { "textDocument/didOpen": () => sleep(600).then(loaded) }),
  "registers-late": {
    capabilities: { hoverProvider: undefined },
    initialized: () => sleep(900).then(() => register("textDocument/hover")),
  },
  "many-providers": {
    capabilities: { diagnosticProvider: { identifier: "declared" } },
    async initialized() {
      await register("textDocument/diagnostic", { identifier: "other", documentSelector: [{ pattern: "**/b.toy" }] });
      await sleep(200);
      await register("textDocument/diagnostic", { identifier: "late" });
    },
    "textDocument/diagnostic": ({ identifier }) => ({
      kind: "full",
      items: [{ range: rangeOf(0, 0, 1), message: identifier }],
    }),
  },
  // Stands in for Roslyn, which knows only the open file until it has loaded a solution.
  "loads-when-told": loading({
    "solution/open": () =>
      sleep(1000)
        .then(loaded)
        .then(() => notify("workspace/projectInitializationComplete")),
  }),
  "silent-when-clean": pushingChanges((uri) => [...errorsIn(uri), ...strayBrackets(uri)]),
  "silent-and-lenient": pushingChanges(errorsIn),
  "old-version-last": pushing((uri, version) => {
    publish(uri, errorsIn(uri), version);
    publish(uri, [], version - 1);
  }),
  "slow-queue": pushing((uri) => {
    const problems = errorsIn(uri);
    queue = queue.then(() => sleep(1200)).then(() => publish(uri, problems));
  }),
  "pushes-while-indexing": pushing((uri) => {
    publish(uri, isLoaded ? errorsIn(uri) : []);
    if (!isLoaded) work("Indexing", 900).then(loaded);
  }),
};

const SCENARIOS = {
  ...UNTIDY_SCENARIOS,
  plain: {},

  "empty-push-first": pushing(async (uri) => {
    publish(uri, []);
    await sleep(300);
    publish(uri, errorsIn(uri));
  }),
  "late-push": pushing((uri) => sleep(4000).then(() => publish(uri, errorsIn(uri)))),
  "respelled-push": pushing((uri) => publish(uri.replace(/\.toy$/, "%2e%74oy"), errorsIn(uri))),
  "push-after-work": pushing(async (uri) => {
    await ask("window/workDoneProgress/create", { token: uri });
    notify("$/progress", { token: uri, value: { kind: "begin", title: "Checking" } });
    publish(uri, []);
    await sleep(1500);
    publish(uri, errorsIn(uri));
    notify("$/progress", { token: uri, value: { kind: "end" } });
  }),
  "old-version-first": pushing(async (uri, version) => {
    publish(uri, [], version - 1);
    await sleep(1000);
    publish(uri, errorsIn(uri), version);
  }),
  "no-push": pushing(() => {}),
  "crash-before-push": pushing(crash),

  "crash-once": { "textDocument/hover": () => (isFirstStart ? crash() : hover()) },
  "crash-always": { "textDocument/hover": crash, "textDocument/diagnostic": crash },
  "crash-at-start": { initialize: crash },
  hang: { "textDocument/hover": never, "textDocument/diagnostic": never },
  "hang-at-start": { initialize: never },
  "slow-start": { initialize: () => sleep(6000).then(BEHAVIOUR.initialize) },
  "error-reply": { "textDocument/diagnostic": () => Promise.reject(new Error("the index is corrupt")) },

  "stderr-flood": {
    async "textDocument/hover"() {
      // It answers only once 64 MB have been read, half of them with no line break.
      for (const chunk of ["noise\n".repeat(174_763), "x".repeat(2 ** 20)]) {
        for (let count = 0; count < 32; count++) await new Promise((done) => process.stderr.write(chunk, done));
      }
      return hover();
    },
  },
  "stdout-noise": {
    beforeSend: () => print(["Listening on stdio\n", "warning: é\r\n\r\n", "no line break"][lastId++ % 3]),
  },
  "broken-frames": {
    beforeSend: () => print(["null", "[]", '{"id":987654,"result":1}', '{"method":7}'].map(frame).join("")),
  },
  "not-json": { "textDocument/diagnostic": () => never(print(frame("{not json"))) },
  "huge-message": { "textDocument/hover": () => never(print(`Content-Length: ${257 * 2 ** 20}\r\n\r\n{`)) },

  inquisitive: {
    async "textDocument/hover"() {
      for (const [asked, params] of Object.entries(SERVER_REQUESTS)) log({ asked, ...(await ask(asked, params)) });
      return hover();
    },
  },
  dynamic: {
    capabilities: { hoverProvider: undefined },
    "scripted/register": (registration) => ask("client/registerCapability", { registrations: [registration] }),
    "scripted/unregister": (registration) => ask("client/unregisterCapability", { unregisterations: [registration] }),
  },
  "unasked-edit": {
    async "textDocument/hover"({ textDocument: { uri } }) {
      const edit = { changes: { [uri]: [{ range: rangeOf(0, 0, 0), newText: "intruder " }] } };
      await BEHAVIOUR["workspace/executeCommand"]({ arguments: [edit] });
      return hover();
    },
  },
  stubborn: {
    initialize() {
      const stay = 'process.on("SIGTERM", () => {}); setTimeout(() => {}, 120000)';
      log({ child: spawn(process.execPath, ["-e", stay], { stdio: "ignore" }).pid });
      process.on("SIGTERM", () => {});
      sleep(120_000).then(() => process.exit(1));
      return BEHAVIOUR.initialize();
    },
    shutdown: never,
    exit() {},
  },
};

const scenario = SCENARIOS[scenarioName];

function handlerOf(method) {
  const file = join(folder, "replies.json");
  const replies = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  return method in replies ? () => replies[method] : (scenario[method] ?? BEHAVIOUR[method]);
}

log({ started: true });
new StreamMessageReader(process.stdin).listen(async ({ id, method, params, result, error }) => {
  if (!method) return awaited.get(id)?.({ result, error });
  log({ id, method, params });
  const handler = handlerOf(method);
  if (id === undefined) return void handler?.(params);
  if (!handler) return send({ id, error: { code: -32601, message: `Unknown method ${method}` } });
  try {
    send({ id, result: await handler(params) });
  } catch ({ message, code }) {
    send({ id, error: { code: Number.isInteger(code) ? code : -32603, message } });
  }
});
