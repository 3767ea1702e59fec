import { HoverRequest } from "vscode-languageserver-protocol";
import { paramsAt } from "#analysis/queries/ask.ts";
import type { Call } from "#lsp-client/call.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { documentOf } from "#lsp-client/files/text.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";

/** How its hover shows a name that has no declaration. */
const UNDECLARED = /^(```python\n)?(\(function\) [^\s:]+: )?(Unknown|Any)(\n```)?$/;

/**
 * For a name that it cannot resolve in a call's arguments or in a subscript, basedpyright 1.40 answers with the function
 * that is called. An alias leads to a function of another name too, so only the hover tells the two apart.
 */
export async function withoutCallee(client: Client, call: Call, at: Place, found: Span[]): Promise<Span[]> {
  const isOtherFunction = ({ path, range: { start, end } }: Span) => {
    const line = lineOf(client, path, start.line);
    if (!line.slice(0, start.character).trimEnd().endsWith("def")) return false;
    const name = line.slice(start.character, end.character);
    const { line: asked, character } = at.position;
    return !offsetsOfWord(lineOf(client, at.path, asked), name).some(
      (from) => from <= character && character <= from + name.length,
    );
  };
  if (found.length === 0 || !found.every(isOtherFunction)) return found;
  const { contents } = (await client.request(call, HoverRequest.type, paramsAt(client, call, at))) ?? {};
  const shown = contents && typeof contents === "object" && "value" in contents ? contents.value : "";
  return UNDECLARED.test(shown) ? [] : found;
}

/** As the server has it, which may be in an unsaved text. */
function lineOf({ documents, service }: Client, path: string, line: number): string {
  const [saved, shown] = [service.sources.readIfText(path), documents.text(path)];
  if (shown === undefined || shown === saved?.text) return saved?.line(line) ?? "";
  return documentOf(shown).getText({ start: { line, character: 0 }, end: { line: line + 1, character: 0 } });
}
