import { sep } from "node:path";
import type { Mention } from "#analysis/queries/mentions.ts";
import { mentionsIn, tryDefinitionsAt } from "#analysis/queries/mentions.ts";
import { clientFor } from "#analysis/queries/navigator.ts";
import type { OutlineSymbol } from "#analysis/queries/symbols.ts";
import { outlineOf, searchSymbols } from "#analysis/queries/symbols.ts";
import { closest } from "#lsp-client/closest.ts";
import { groupBy, pipelined } from "#lsp-client/collections.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { isBuildOutput } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { covers, startOf } from "#lsp-client/protocol/places.ts";
import type { Context } from "../action.ts";
import { invalid } from "../params.ts";
import { clip } from "../render/budget.ts";
import { describeGaps } from "../render/gaps.ts";
import { hasBody, isCallable, isImplementationBlock, segmentsOf } from "./outline.ts";

const LISTED = 15;

/** A place to act on. Found by name, it can stand for several declarations. */
export interface Target extends Mention {
  /** Its overloads, and a type that shares a value's name. */
  twins?: Place[];
  /** Whether a function is declared right here. */
  isFunction?: boolean;
}

interface Candidate extends Target {
  /** What holds it, outermost first. */
  containers: string[];
  isLocal: boolean;
  /** The heading of what holds it: two `impl` blocks of one type declare different symbols. */
  block?: string;
}

/** Finds the one declaration of `Container.name`, in a file or the workspace. Several distinct ones are an error. */
export async function declarationOf(context: Context, selector: string, path: string | undefined): Promise<Target> {
  const wanted = selector.replace(/\(\)$/, "").split(/\.|::/).filter(Boolean);
  const name = wanted.at(-1) ?? selector;
  const { call, workspace } = context;
  let known: string[] = [];
  let paths = path ? [path] : [];
  if (!path) {
    const found = await searchSymbols(context, name, { exact: true });
    known = found.map((symbol) => symbol.name);
    paths = [
      ...new Set(found.filter((symbol) => segmentsOf(symbol.name).at(-1) === name).map((symbol) => symbol.path)),
    ].sort();
  }
  // A build's copy of the sources declares everything again.
  const originals = paths.filter((file) => !workspace.disk.isIgnored(file) && !isBuildOutput(workspace.root, file));
  const all = (
    await pipelined(originals.length > 0 ? originals : paths, (file) => declaredIn(context, file, name))
  ).flat();
  const direct = all.filter((candidate) => endsWith([...candidate.containers, name], wanted));
  const fitting =
    direct.length > 0
      ? direct
      : all.filter((candidate) => endsWith([...modulesOf(candidate.path), ...candidate.containers, name], wanted));
  const declared = fitting.some((candidate) => !candidate.isLocal)
    ? fitting.filter((candidate) => !candidate.isLocal)
    : fitting;
  const used = declared.length === 0 && path && wanted.length === 1 ? await usedIn(context, path, name) : [];
  const distinct = await distinctSymbols(context, [...declared, ...used], declared.length === 0);
  if (distinct.length === 1 && distinct[0]) return distinct[0];
  if (distinct.length > 1) throw ambiguous(context, selector, distinct);
  if (call.gaps.size > 0)
    throw new SextantError("server", `${selector} was not found, but: ${describeGaps(call.gaps)}`);
  const near = all.length > 0 ? all.slice(0, 3).map(qualified).join(" or ") : closest(name, known);
  const next = path
    ? "Leave out file to search the workspace, or pass line."
    : "Search with symbols, or pass file and line.";
  throw invalid(
    `No declaration of ${clip(selector)} is in ${path ?? "the workspace"}. ${near ? `Did you mean ${near}? ` : ""}${next}`,
  );
}

function endsWith(whole: string[], end: string[]): boolean {
  return end.every((segment, index) => whole[whole.length - end.length + index] === segment);
}

function modulesOf(path: string): string[] {
  const parts = path.replace(/\.\w+$/, "").split(sep);
  return path.endsWith(".go") || /^(index|__init__|mod)$/.test(parts.at(-1) ?? "") ? parts.slice(0, -1) : parts;
}

function qualified({ containers, name }: Candidate): string {
  return [...containers, name].join(".");
}

async function declaredIn(context: Context, path: string, name: string): Promise<Candidate[]> {
  const { workspace } = context;
  const candidates: Candidate[] = [];
  const document = workspace.sources.read(path)?.document;
  const visit = (symbols: OutlineSymbol[], outer: string[], isLocal: boolean, block: string) => {
    for (const symbol of symbols) {
      const segments = [...outer, ...segmentsOf(symbol.name)];
      if (document && segments.at(-1) === name && segments.length > outer.length && !isImplementationBlock(symbol)) {
        const from = document.offsetAt(symbol.selection.start);
        const [offset = 0] = offsetsOfWord(
          document.getText().slice(from, document.offsetAt(symbol.range.end)).slice(0, 2000),
          name,
        );
        candidates.push({
          path,
          name,
          position: document.positionAt(from + offset),
          containers: segments.slice(0, -1),
          isLocal,
          block,
          isFunction: isCallable(symbol),
        });
      }
      visit(symbol.children, segments, isLocal || hasBody(symbol), symbol.name);
    }
  };
  visit(await outlineOf(context, path), [], false, "");
  return candidates;
}

/** A file may use a name that it does not declare. */
async function usedIn(context: Context, path: string, name: string): Promise<Candidate[]> {
  const client = await clientFor(context, path, "textDocument/definition");
  return mentionsIn(client, path, name).map((place) => ({ ...place, name, containers: [], isLocal: false }));
}

/** Overloads share a file and a container, and re-exports a definition. */
async function distinctSymbols(context: Context, candidates: Candidate[], areUses: boolean): Promise<Candidate[]> {
  const { call } = context;
  const groups = areUses ? candidates.map((candidate) => [candidate]) : [...groupBy(candidates, overloadKey).values()];
  if (groups.length === 1 && !areUses) return groups.map(withTwins);
  const resolved = await pipelined(groups, async (group) => {
    const first = withTwins(group);
    const client = await clientFor(context, first.path, "textDocument/definition");
    const definitions = await tryDefinitionsAt(client, call, first);
    const own: Span[] = group.map(({ path, position }) => ({ path, range: { start: position, end: position } }));
    // A method's definition can be the one that it implements, which is another symbol.
    const spans = first.containers.length > 0 ? own : [...own, ...definitions];
    return { first, spans, isResolved: definitions.length > 0, isOrigin: covers(definitions, first) };
  });
  const distinct: typeof resolved = [];
  for (const each of resolved.sort((a, b) => Number(b.isOrigin) - Number(a.isOrigin))) {
    const twin = distinct.find(({ spans }) => each.spans.some((span) => covers(spans, startOf(span))));
    if (twin) twin.spans.push(...each.spans);
    else if (each.isResolved || !areUses) distinct.push(each);
  }
  return distinct.map(({ first }) => first);
}

function withTwins([first, ...twins]: Candidate[]): Candidate {
  return { ...(first as Candidate), twins };
}

function overloadKey({ path, containers, isLocal, position, block }: Candidate): string {
  return `${path}:${containers}:${block}:${isLocal && position.line}`;
}

function ambiguous({ workspace }: Context, selector: string, candidates: Candidate[]): SextantError {
  const lines = candidates.slice(0, LISTED).map((candidate) => {
    const { path, position, name } = candidate;
    const line = workspace.sources.read(path)?.line(position.line) ?? "";
    const nth = offsetsOfWord(line, name).indexOf(position.character) + 1;
    return `  file: "${path}", line: ${position.line + 1}, symbol: "${name}${nth > 1 ? `#${nth}` : ""}"  (${qualified(candidate)})`;
  });
  const rest =
    candidates.length > LISTED ? [`  and ${candidates.length - LISTED} more: qualify it, as in Class.${selector}`] : [];
  return invalid([`${selector} names ${candidates.length} symbols. Choose one:`, ...lines, ...rest].join("\n"));
}
