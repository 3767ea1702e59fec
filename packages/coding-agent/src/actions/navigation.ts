import type { Hover } from "vscode-languageserver-protocol";
import { clientFor } from "#analysis/queries/navigator.ts";
import type { Span } from "#analysis/queries/places.ts";
import { askAt, covers, locate } from "#analysis/queries/places.ts";
import type { Question } from "#analysis/queries/reach.ts";
import { askEverywhere } from "#analysis/queries/reach.ts";
import { listSome, uniqueBy } from "#lsp-client/collections.ts";
import { isDependency, isInside } from "#lsp-client/files/paths.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Answer, Context } from "../answer.ts";
import type { Target } from "../target/by-name.ts";
import { resolveTarget } from "../target/target.ts";
import { withLines, withSignature } from "./located.ts";

function jump(method: string, noun: string) {
  return async (context: Context): Promise<Answer> => {
    const target = await resolveTarget(context);
    const client = await clientFor(context.call, target.path, method);
    const spans = await locate(client, context.call, method, target);
    const all = withLines(context, noun === "definition" ? withOwnDeclaration(target, spans) : spans);
    const isForeign = ({ path }: Span) => isDependency(context.workspace.root, path);
    // A library can reopen one declaration in many files, as the standard one does for Array.
    const found = [
      ...all.filter((span) => !isForeign(span)),
      ...uniqueBy(all.filter(isForeign), ({ path, line }) => line || path),
    ];
    return {
      kind: "locations",
      noun,
      subject: target.name,
      locations: found.map((located) => withSignature(context, located)),
    };
  };
}

/** Asks about a target, and about each of its twins that the server takes for another symbol. */
export async function askOfTarget<Reply>(
  { call }: Context,
  client: Client,
  target: Target,
  question: Question<Reply>,
): Promise<Reply[]> {
  const replies = await askEverywhere(client, call, target, question);
  for (const twin of target.twins ?? []) {
    if (!covers(replies.flatMap(question.spansOf), twin))
      replies.push(...(await askEverywhere(client, call, { ...twin, name: target.name }, question)));
  }
  const { server } = client;
  if (server.quirk.outsideBuild) {
    const found = new Set(replies.flatMap(question.spansOf).map(({ path }) => path));
    const others = server.sources.mentioning(
      server.files.filter((path) => !found.has(path) && isInside(server.root, path)),
      target.name,
    );
    const outside = others.length > 0 ? await server.quirk.outsideBuild(server, call, others) : [];
    if (outside.length > 0)
      call.notes.add(
        `The name is also in ${listSome(outside)}, which this build leaves out and the server does not search.`,
      );
  }
  return replies;
}

export async function searchEverywhere(context: Context, target: Target, method: string): Promise<Span[]> {
  const { call } = context;
  const replies = await askOfTarget(context, await clientFor(call, target.path, method), target, {
    ask: (asked, at) => locate(asked, call, method, at),
    spansOf: (spans) => spans,
    seeksOverrides: method === "textDocument/implementation",
  });
  return replies.flat();
}

/** From a function's body, some servers go to its prototype. Whoever names the function wants both. */
export function withOwnDeclaration({ isFunction, path, position }: Target, found: Span[]): Span[] {
  const isShown = found.some((span) => span.path === path && span.range.start.line === position.line);
  return isFunction && !isShown ? [{ path, range: { start: position, end: position } }, ...found] : found;
}

function search(method: string, noun: string) {
  return async (context: Context): Promise<Answer> => {
    const target = await resolveTarget(context);
    return {
      kind: "locations",
      noun,
      subject: target.name,
      locations: withLines(context, await searchEverywhere(context, target, method)),
    };
  };
}

export const definition = jump("textDocument/definition", "definition");
export const typeDefinition = jump("textDocument/typeDefinition", "type definition");
export const references = search("textDocument/references", "reference");
export const implementation = search("textDocument/implementation", "implementation");

export async function hover(context: Context): Promise<Answer> {
  const target = await resolveTarget(context);
  const client = await clientFor(context.call, target.path, "textDocument/hover");
  const reply = await askAt<Hover | null>(client, context.call, "textDocument/hover", target);
  const parts = [reply?.contents ?? []].flat().map((part) => {
    if (typeof part === "string") return part;
    if (typeof part.value !== "string") throw new TypeError("a hover has no text");
    return "language" in part || part.kind === "plaintext" ? `\`\`\`\n${part.value}\n\`\`\`` : part.value;
  });
  return { kind: "hover", subject: target.name, text: parts.join("\n") };
}
