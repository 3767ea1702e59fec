// A whole language server: it warns of each line that holds the configured word.
const texts = new Map();
let word = "TODO";

function warnings(text) {
  return text.split(/\r?\n/).flatMap((content, line) => {
    const character = content.indexOf(word);
    if (character < 0) return [];
    const range = { start: { line, character }, end: { line, character: character + word.length } };
    return [{ range, severity: 2, source: "todo", message: `${word} is left here` }];
  });
}

const handlers = {
  initialize: () => ({
    capabilities: {
      textDocumentSync: 1,
      diagnosticProvider: { interFileDependencies: false, workspaceDiagnostics: false },
    },
  }),
  "workspace/didChangeConfiguration": ({ settings }) => {
    word = settings?.todo?.word ?? word;
  },
  "textDocument/didOpen": ({ textDocument }) => texts.set(textDocument.uri, textDocument.text),
  "textDocument/didChange": ({ textDocument, contentChanges }) => texts.set(textDocument.uri, contentChanges[0].text),
  "textDocument/diagnostic": ({ textDocument }) => ({ kind: "full", items: warnings(texts.get(textDocument.uri)) }),
  exit: () => process.exit(),
};

let input = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  input = Buffer.concat([input, chunk]);
  while (input.includes("\r\n\r\n")) {
    const start = input.indexOf("\r\n\r\n") + 4;
    const end = start + Number(/Content-Length: (\d+)/.exec(input.subarray(0, start))[1]);
    if (input.length < end) break;
    const { id, method, params } = JSON.parse(input.subarray(start, end));
    input = input.subarray(end);
    const result = handlers[method]?.(params) ?? null;
    if (id === undefined) continue;
    const reply = JSON.stringify({ jsonrpc: "2.0", id, result });
    process.stdout.write(`Content-Length: ${Buffer.byteLength(reply)}\r\n\r\n${reply}`);
  }
}
