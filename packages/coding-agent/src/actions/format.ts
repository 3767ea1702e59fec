import type { FormattingOptions, Range, TextEdit } from "vscode-languageserver-protocol";
import { DocumentFormattingRequest } from "vscode-languageserver-protocol";
import { clientFor } from "#analysis/queries/navigator.ts";
import { formatWithOwnTool } from "#languages/tools/formatters.ts";
import { editorConfigOf } from "#lsp-client/edits/editorconfig.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { applyReplacements, toReplacements } from "#lsp-client/edits/text-edits.ts";
import { isFailure, SextantError } from "#lsp-client/errors.ts";
import type { SourceText } from "#lsp-client/files/text.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { Action, Context } from "../action.ts";
import type { Change, Unchanged } from "../render/changes.ts";
import { renderChange } from "../render/changes.ts";
import { namedFile } from "../target/files.ts";
import { write } from "./write.ts";

export const format: Action<Change | Unchanged> = {
  name: "format",
  summary: "Format a file",
  examples: ["src/cart.ts", "src/cart.ts --no-apply"],
  takes: ["file", "apply"],
  writes: "by default",
  run,
  render: renderChange,
};

function run(context: Context): Promise<Change | Unchanged> {
  return write<Unchanged>(context, async () => {
    const { path, source } = namedFile(context);
    const plan = new EditPlan(context.workspace.root);
    plan.add({ changes: { [toUri(path)]: await editsFor(context, path, source) } });
    const [file] = plan.files;
    if (!file) return { kind: "unchanged", reason: `The formatter leaves ${path} as it is.` };
    if (file.before !== source.text) throw new SextantError("stale", `${path} changed while it was formatted.`);
    return { kind: "change", label: `formatting of ${path}`, plan };
  });
}

/** From the formatter that the project sets up, else the file's server, else one that is installed. */
async function editsFor(context: Context, path: string, source: SourceText): Promise<TextEdit[]> {
  const onCommandLine = async (anyInstalled: boolean) => {
    const newText = await formatWithOwnTool(context, path, source.text, { anyInstalled });
    return newText === undefined ? undefined : [{ range: rangeOf(source, 0), newText }];
  };
  const own = await onCommandLine(false);
  if (own) return own;
  try {
    return await onServer(context, path, source);
  } catch (error) {
    const edits = isFailure(error, "unsupported") ? await onCommandLine(true) : undefined;
    if (!edits) throw error;
    return edits;
  }
}

async function onServer(context: Context, path: string, source: SourceText): Promise<TextEdit[]> {
  const { call } = context;
  const { text } = source;
  const client = await clientFor(context, path, "textDocument/formatting", { linters: true });
  const options = optionsFor(path, text);
  const textDocument = { uri: client.documents.open(call, path) };
  const reply = await client.request(call, DocumentFormattingRequest.type, { textDocument, options });
  const edits = reply ?? [];
  // Several servers ignore this option.
  const lacksNewline =
    options.insertFinalNewline && /[^\r\n]$/.test(applyReplacements(text, toReplacements(text, edits)));
  return lacksNewline ? [...edits, { range: rangeOf(source, text.length), newText: "\n" }] : edits;
}

/** From an offset to the end of the file. */
function rangeOf({ document, text }: SourceText, start: number): Range {
  return { start: document.positionAt(start), end: document.positionAt(text.length) };
}

/** What .editorconfig leaves open follows the file's first indented line. */
function optionsFor(path: string, text: string): FormattingOptions {
  const config = editorConfigOf(path);
  const indent = /^[ \t]+(?=[^\s*])/m.exec(text)?.[0] ?? "  ";
  const insertSpaces = config.indent_style ? config.indent_style !== "tab" : !indent.startsWith("\t");
  const guess = indent.startsWith("\t") ? 4 : indent.length;
  const sizes = insertSpaces ? [config.indent_size, config.tab_width] : [config.tab_width, config.indent_size];
  return {
    insertSpaces,
    tabSize: sizes.map(Number).find((size) => Number.isInteger(size) && size > 0) ?? guess,
    ...(config.trim_trailing_whitespace && { trimTrailingWhitespace: config.trim_trailing_whitespace === "true" }),
    ...(config.insert_final_newline === "true" && { insertFinalNewline: true }),
  };
}
