import type { Relation } from "#analysis/queries/ask.ts";
import { locate } from "#analysis/queries/ask.ts";
import { clientFor } from "#analysis/queries/navigator.ts";
import type { Question } from "#analysis/queries/reach.ts";
import { askEverywhere } from "#analysis/queries/reach.ts";
import { listSome, uniqueBy } from "#lsp-client/collections.ts";
import { isDependency, isInside } from "#lsp-client/files/paths.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { covers } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Context } from "../action.ts";
import type { Locations } from "../render/locations.ts";
import type { Target } from "../target/by-name.ts";
import { resolveTarget } from "../target/target.ts";
import { withLines, withSignature } from "./located.ts";

/** Runs a request that leads from a symbol to its declarations. */
export function jump(relation: Relation, noun: string) {
  return async (context: Context): Promise<Locations> => {
    const target = await resolveTarget(context);
    const client = await clientFor(context, target.path, `textDocument/${relation}`);
    const spans = await locate(client, context.call, relation, target);
    const all = withLines(context, noun === "definition" ? withOwnDeclaration(target, spans) : spans);
    const isForeign = ({ path }: Span) => isDependency(context.workspace.root, path);
    // A library can reopen one declaration in many files, as the standard one does for Array.
    const found = [
      ...all.filter((span) => !isForeign(span)),
      ...uniqueBy(all.filter(isForeign), ({ path, line }) => line || path),
    ];
    return {
      noun,
      subject: target.name,
      locations: found.map((located) => withSignature(context, located)),
    };
  };
}

/** Asks about a target, and about each of its twins that the server takes for another symbol. */
export async function askOfTarget<Reply>(
  context: Context,
  client: Client,
  target: Target,
  question: Question<Reply>,
): Promise<Reply[]> {
  const { call } = context;
  const replies = await askEverywhere(context, client, target, question);
  for (const twin of target.twins ?? []) {
    if (!covers(replies.flatMap(question.spansOf), twin))
      replies.push(...(await askEverywhere(context, client, { ...twin, name: target.name }, question)));
  }
  const server = client.service;
  const { projects } = server.parts;
  if (projects?.outsideBuild) {
    const found = new Set(replies.flatMap(question.spansOf).map(({ path }) => path));
    const others = server.sources.mentioning(
      server.files.filter((path) => !found.has(path) && isInside(server.root, path)),
      target.name,
    );
    const outside = others.length > 0 ? await projects.outsideBuild(call, others) : [];
    if (outside.length > 0)
      call.notes.add(
        `The name is also in ${listSome(outside)}, which this build leaves out and the server does not search.`,
      );
  }
  return replies;
}

export async function searchEverywhere(context: Context, target: Target, relation: Relation): Promise<Span[]> {
  const { call } = context;
  const replies = await askOfTarget(
    context,
    await clientFor(context, target.path, `textDocument/${relation}`),
    target,
    {
      ask: (asked, at) => locate(asked, call, relation, at),
      spansOf: (spans) => spans,
      seeksOverrides: relation === "implementation",
    },
  );
  return replies.flat();
}

/** From a function's body, some servers go to its prototype. Whoever names the function wants both. */
export function withOwnDeclaration({ isFunction, path, position }: Target, found: Span[]): Span[] {
  const isShown = found.some((span) => span.path === path && span.range.start.line === position.line);
  return isFunction && !isShown ? [{ path, range: { start: position, end: position } }, ...found] : found;
}

/** Runs a request that finds places all over the workspace. */
export function search(relation: Relation, noun: string) {
  return async (context: Context): Promise<Locations> => {
    const target = await resolveTarget(context);
    return {
      noun,
      subject: target.name,
      locations: withLines(context, await searchEverywhere(context, target, relation)),
    };
  };
}
