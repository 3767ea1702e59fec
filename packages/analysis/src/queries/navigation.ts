import { HoverRequest } from "vscode-languageserver-protocol";
import { documentOf } from "#lsp-client/files/text.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import type { Scope } from "../workspace.ts";
import { locate, paramsAt } from "./ask.ts";
import type { Declared } from "./declared.ts";
import type { Mention } from "./mentions.ts";
import { tryDefinitionsAt } from "./mentions.ts";
import { clientFor } from "./navigator.ts";

/** A place to act on. Found by name, it can stand for several declarations. */
export interface Target extends Mention {
  /** The other declarations of the same symbol: overloads, a stub, a prototype, a type that shares a value's name. */
  twins?: Place[];
  /** The declarations that its name selected, with the one at this place first. */
  declared?: Declared[];
  /** For a library's symbol that was found by its full name. */
  library?: {
    /** Its definitions. */
    spans: Span[];
    /** Where an unsaved text names it. */
    written?: Cursor;
    /** Where an unsaved text completes its members. */
    members?: Cursor[] | undefined;
  };
}

/** A place in an unsaved text. The server of `host` takes it. */
export interface Cursor {
  host: string;
  path: string;
  text: string;
  offset: number;
}

/** Where a symbol or its type is defined. */
export async function related(
  scope: Scope,
  target: Target,
  relation: "definition" | "typeDefinition",
): Promise<Span[]> {
  const { path, position, declared, library } = target;
  if (library && relation === "definition") return library.spans;
  const client = await clientFor(scope, path, `textDocument/${relation}`);
  const found = await locate(client, scope.call, relation, target);
  for (const span of found) scope.workspace.searchMemory.noteHost(span.path, path);
  // From a function's body, some servers go to its prototype. Whoever names the function wants both.
  const isFunction = relation === "definition" && declared?.[0]?.declaration.role === "callable";
  const isShown = found.some((span) => span.path === path && span.range.start.line === position.line);
  return isFunction && !isShown ? [{ path, range: { start: position, end: position } }, ...found] : found;
}

/** A symbol's type and documentation as Markdown, and the files that they may quote. */
export async function hoverOf(scope: Scope, target: Target): Promise<{ text: string; paths: string[] }> {
  const { call } = scope;
  const client = await clientFor(scope, target.path, "textDocument/hover");
  const ask = (place: Place) => client.request(call, HoverRequest.type, paramsAt(client, call, place));
  // A module has no name in its own file to ask at.
  const written = target.declared ? undefined : target.library?.written;
  const reply = written
    ? await client.withOverlay(call, new Map([[written.path, written.text]]), () =>
        ask({ path: written.path, position: documentOf(written.text).positionAt(written.offset) }),
      )
    : await ask(target);
  const parts = [reply?.contents ?? []].flat().map((part) => {
    if (typeof part === "string") return part;
    return "language" in part || part.kind === "plaintext" ? `\`\`\`\n${part.value}\n\`\`\`` : part.value;
  });
  const text = parts.join("\n");
  const definitions =
    text && client.capabilities.supports("textDocument/definition", target.path)
      ? await tryDefinitionsAt(client, call, target)
      : [];
  return { text, paths: [target.path, ...definitions.map(({ path }) => path)] };
}
