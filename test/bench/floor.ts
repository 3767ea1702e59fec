// The bare client as a contender: each action becomes the fewest requests that answer it.
import { join } from "node:path";
import { bare } from "./bare.ts";
import { check } from "./checkers.ts";
import { timed } from "./contenders.ts";
import { environment } from "./environment.ts";

const locating = (method) => async (server, params) => ({ locations: await server.locations(method, params) });
const outline = (server, { file }) => server.ask("textDocument/documentSymbol", { file });

function calls(direction, end) {
  return async (server, params) => {
    const [item] = await server.ask("textDocument/prepareCallHierarchy", params);
    const found = await server.request(`callHierarchy/${direction}`, { item });
    return { ends: found.map((call) => ({ name: call[end].name, file: server.fileOf(call[end].uri) })) };
  };
}

function editedFiles(server, { documentChanges, changes }) {
  const byUri =
    documentChanges?.map(({ textDocument, edits }) => [textDocument?.uri, edits]) ?? Object.entries(changes);
  return { edited: byUri.flatMap(([uri, edits]) => (edits?.length > 0 ? server.fileOf(uri) : [])) };
}

const ACTIONS = {
  definition: locating("definition"),
  type_definition: locating("typeDefinition"),
  implementation: locating("implementation"),
  references: locating("references"),
  hover: (server, params) => server.ask("textDocument/hover", params),
  request: (server, params) => server.ask(params.query, params),
  symbols: (server, { file, query }) =>
    query ? server.request("workspace/symbol", { query }) : outline(server, { file }),
  source: outline,
  callers: calls("incomingCalls", "from"),
  callees: calls("outgoingCalls", "to"),
  format: (server, params) =>
    server.ask("textDocument/formatting", params, { options: { tabSize: 2, insertSpaces: true } }),
  code_actions(server, params) {
    const start = { line: params.line - 1, character: 0 };
    return server.ask("textDocument/codeAction", params, {
      range: { start, end: start },
      context: { diagnostics: [] },
    });
  },
  rename: async (server, params) =>
    editedFiles(server, await server.ask("textDocument/rename", params, { newName: params.new_name })),
  async rename_file(server, { file, new_name }) {
    const files = [{ oldUri: server.uriOf(file), newUri: server.uriOf(new_name) }];
    return editedFiles(server, await server.request("workspace/willRenameFiles", { files }));
  },
};

/** `call` also takes what only the benchmark knows: the files that it has edited, and those that a pattern matches. */
export function floor(copy) {
  const env = environment(copy);
  const unsent = new Set();
  let server: Awaited<ReturnType<typeof bare>> | undefined;

  async function answer(params, { scope }) {
    if (params.action === "diagnostics" && copy.language === "rust") {
      const findings = await check("rust", copy.root, join(copy.scratch, "floor"));
      return { diagnostics: findings.filter(({ file }) => scope.includes(file)) };
    }
    const isWarm = server !== undefined;
    server ??= await bare(copy, env);
    for (const file of unsent) {
      // pyright checks a file's importers again only after a didChange; a didOpen with new text is not enough.
      if (isWarm && !server.isOpen(file)) await server.send(file);
      await server.send(file);
    }
    unsent.clear();
    if (params.action === "diagnostics") return { diagnostics: await server.errors(scope) };
    return ACTIONS[params.action](server, params);
  }

  return {
    edited: (file) => unsent.add(file),
    call: (params, known) =>
      timed(() =>
        answer(params, known).then(
          (details) => ({ success: true, details: details ?? {} }),
          (error) => ({ success: false, text: error.message }),
        ),
      ),
    close: () => server?.close(),
  };
}
