// A bare client that knows what changed and sends only what is needed: the floor for time, and a second opinion on answers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { repository, typescriptOf } from "./checkers.ts";

const modules = join(repository, "node_modules");

async function pull(connection, uri) {
  const { items } = await connection.sendRequest("textDocument/diagnostic", { textDocument: { uri } });
  return items.filter(({ severity }) => severity === 1).map(({ range }) => range.start.line + 1);
}

async function askTsserver(connection, uri) {
  const ask = (name) =>
    connection.sendRequest("workspace/executeCommand", {
      command: "typescript.tsserverRequest",
      arguments: [name, { file: fileURLToPath(uri) }],
    });
  const replies = await Promise.all(["syntacticDiagnosticsSync", "semanticDiagnosticsSync"].map(ask));
  return replies.flatMap(({ body }) =>
    body.filter(({ category }) => category === "error").map(({ start }) => start.line),
  );
}

/** For each language: the command, its options, how its errors are asked for, and the message that says it has loaded. */
const SERVERS = {
  typescript(root) {
    const home = typescriptOf(root);
    const { version } = JSON.parse(readFileSync(join(home, "package.json"), "utf8"));
    if (Number.parseInt(version, 10) >= 7) {
      const { platform, arch } = process;
      return { command: [join(home, `../@typescript/typescript-${platform}-${arch}/lib/tsc`), "--lsp", "--stdio"] };
    }
    return {
      command: ["node", join(modules, "typescript-language-server/lib/cli.mjs"), "--stdio"],
      options: {
        disableAutomaticTypingAcquisition: true,
        tsserver: { path: join(home, "lib/tsserver.js"), useSyntaxServer: "never" },
      },
      errors: askTsserver,
    };
  },
  python: () => ({
    command: ["node", join(modules, "basedpyright/langserver.index.js"), "--stdio"],
    settings: { basedpyright: { analysis: { diagnosticMode: "workspace" } } },
    loaded: (method, { message }) => method === "window/logMessage" && /^Found \d+ source file/.test(message),
  }),
  go: () => ({ command: ["gopls"], options: { pullDiagnostics: true } }),
  rust: () => ({
    command: ["rust-analyzer"],
    options: { checkOnSave: false, cachePriming: { enable: false } },
    loaded: (method, { quiescent }) => method === "experimental/serverStatus" && quiescent,
  }),
  java: (root) => ({
    command: ["jdtls", "-data", join(root, "../jdtls")],
    loaded: (method, { type }) => method === "language/status" && type === "ServiceReady",
  }),
  // With no index on disk it shares nothing with another clangd; it knows the files that it has parsed.
  c: () => ({ command: ["clangd", "--background-index=false", "--limit-references=0"], parsesOpenFiles: true }),
};

const CAPABILITIES = {
  workspace: { configuration: true, workspaceFolders: true, workspaceEdit: { documentChanges: true } },
  textDocument: {
    diagnostic: { dynamicRegistration: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: [] } } },
  },
  experimental: { serverStatusNotification: true },
};

/** Starts the project's server and waits until it has loaded. `options` adds to its initialization options. */
export async function bare(copy, env, options = {}) {
  const server = SERVERS[copy.language](copy.root);
  const [command, ...args] = server.command;
  const child = spawn(command, args, { cwd: copy.root, env, stdio: ["pipe", "pipe", "ignore"], detached: true });
  const connection = createMessageConnection(child.stdout, child.stdin);
  const exited = once(child, "exit").then(() => connection.dispose());

  const listeners = new Set<(method, params) => void>();
  const signal = (test) =>
    new Promise<void>((resolve, reject) => {
      listeners.add((method, params) => test(method, params ?? {}) && resolve());
      exited.then(() => reject(new Error(`${command} ended before it was ready.`)));
    });
  connection.onNotification((method, params) => {
    for (const listener of listeners) listener(method, params);
  });
  const settingOf = ({ section }) => section?.split(".").reduce((value, key) => value?.[key], server.settings) ?? null;
  connection.onRequest((method, params) => (method === "workspace/configuration" ? params.items.map(settingOf) : null));
  connection.listen();

  const uriOf = (file) => pathToFileURL(copy.path(file)).href;
  const loaded = server.loaded && signal(server.loaded);
  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: uriOf(""),
    workspaceFolders: [{ uri: uriOf(""), name: copy.name }],
    capabilities: CAPABILITIES,
    initializationOptions: { ...server.options, ...options },
  });
  await connection.sendNotification("initialized", {});
  if (server.settings) await connection.sendNotification("workspace/didChangeConfiguration", { settings: {} });
  await loaded;

  const versions = new Map();
  async function send(file) {
    const [uri, text, version] = [uriOf(file), copy.read(file), (versions.get(file) ?? 0) + 1];
    versions.set(file, version);
    const isParsed = (method, params) => method === "textDocument/publishDiagnostics" && params.uri === uri;
    const parsed = server.parsesOpenFiles && signal(isParsed);
    const opened = { textDocument: { uri, version, text, languageId: copy.language } };
    const changed = { textDocument: { uri, version }, contentChanges: [{ text }] };
    if (version === 1) await connection.sendNotification("textDocument/didOpen", opened);
    else await connection.sendNotification("textDocument/didChange", changed);
    await parsed;
  }
  async function ask(method, { file, line, symbol }, extra = {}) {
    if (!versions.has(file)) await send(file);
    const character =
      line &&
      copy
        .read(file)
        .split("\n")
        [line - 1].search(new RegExp(`\\b${symbol}\\b`));
    const position = line && { line: line - 1, character };
    return connection.sendRequest(method, { textDocument: { uri: uriOf(file) }, position, ...extra });
  }
  const fileOf = (uri) => relative(copy.root, fileURLToPath(uri));
  async function locations(method, place) {
    const reply = await ask(`textDocument/${method}`, place, { context: { includeDeclaration: true } });
    return [reply ?? []].flat().map(({ uri, range: { start } }) => ({
      file: fileOf(uri),
      line: start.line + 1,
      column: start.character + 1,
    }));
  }

  return {
    /** Opens the file, or sends its text anew. */
    send,
    isOpen: (file) => versions.has(file),
    ask,
    locations,
    fileOf,
    uriOf,
    request: (method, params) => connection.sendRequest(method, params),
    async errors(files) {
      const errorsIn = async (file) =>
        (await (server.errors ?? pull)(connection, uriOf(file))).map((line) => ({ file, line, severity: "error" }));
      return (await Promise.all(files.map(errorsIn))).flat();
    },
    async close() {
      process.kill(-child.pid, "SIGKILL");
      await exited;
    },
  };
}

/** The sorted `file:line:column` of each location. */
export function placesOf(locations): string[] {
  return [...new Set<string>(locations.map(({ file, line, column }) => `${file}:${line}:${column}`))].sort();
}
