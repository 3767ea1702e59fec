import { DocumentFormattingRequest } from "vscode-languageserver-protocol";
import { append } from "#lsp-client/collections.ts";
import { applyReplacements, toReplacements } from "#lsp-client/edits/text-edits.ts";
import { LINE_END, lineEnd } from "../editing/lines.ts";
import type { Revision } from "../editing/revision.ts";
import { withText } from "../queries/unsaved.ts";
import type { Declaration } from "../syntax/facts.ts";
import type { Scope } from "../workspace.ts";

const GAPS = /(?<=\S)[ \t]+(?=\S)/g;

/** Whether putting these declarations into the file can call for other columns in their lines, or in those nearby. */
export function mayShiftColumns({ layout, text }: Revision, declarations: Declaration[]): boolean {
  const standsApart = ({ role, whole }: Declaration) => role === "callable" && lineEnd(text, whole.start) < whole.end;
  return !!layout.alignsColumns && !declarations.every(standsApart);
}

/** Lines up a file's columns again, if they were lined up before its edits. Only the width of gaps in a line changes. */
export async function realigned(scope: Scope, file: Revision): Promise<Revision> {
  const { path, text, original } = file;
  if (!file.layout.alignsColumns || !file.isChanged || !file.outline.isClean) return file;
  const aligned = await alignedText(scope, path, text);
  if (aligned === text) return file;
  const wasAligned = original === undefined || (await alignedText(scope, path, original)) === original;
  return wasAligned ? file.withText(aligned) : file;
}

/** The text with those of the formatter's changes that only widen or narrow a gap. */
async function alignedText(scope: Scope, path: string, text: string): Promise<string> {
  const edits = await withText(scope, { path, text }, "textDocument/formatting", (client) =>
    client.request(scope.call, DocumentFormattingRequest.type, {
      textDocument: { uri: client.documents.open(scope.call, path) },
      options: { tabSize: 4, insertSpaces: false },
    }),
  );
  if (!edits?.length) return text;
  const formatted = applyReplacements(text, toReplacements(text, edits)).split(LINE_END);
  const keyOf = (line: string) => line.trim().replace(GAPS, " ");
  const byKey = new Map<string, string[]>();
  for (const line of formatted) append(byKey, keyOf(line), line.trim());
  // A formatter may add, drop or reorder lines. Equal ones pair up in their order.
  return text.replace(/\S(?:.*\S)?/g, (line) => byKey.get(keyOf(line))?.shift() ?? line);
}
