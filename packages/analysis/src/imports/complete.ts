import { groupBy, listSome } from "#lsp-client/collections.ts";
import type { Extent } from "../syntax/facts.ts";
import { sharedHead, sharedTail } from "../syntax/shared-ends.ts";
import type { Scope } from "../workspace.ts";
import { ImportEditor } from "./editor.ts";
import { findMissing, type Missing, unboundIn } from "./missing.ts";
import type { Binding } from "./rules.ts";

const SHOWN_SOURCES = 5;

export interface Completed {
  text: string;
  added: Binding[];
  /** The names that several sources fit, and that were therefore left. */
  ambiguous: Missing[];
}

/** Adds the imports that an edit from `before` to `after` needs, removes those that it leaves unused, and notes both. */
export async function completeImports(
  scope: Scope,
  path: string,
  before: string,
  after: string,
  editor = new ImportEditor(scope.workspace),
): Promise<Completed & { removed: Binding[] }> {
  if (before === after) return { text: after, added: [], removed: [], ambiguous: [] };
  const {
    text: completed,
    added,
    ambiguous,
  } = await addMissingImports(scope, editor, path, after, differingPart(before, after));
  const { text, removed } = editor.removeUnused(path, before, completed);
  const { effects } = scope.call;
  if (added.length > 0) effects.add(`Imports added: ${listImports(added)}.`);
  if (removed.length > 0) effects.add(`Unused imports removed: ${removed.map(({ local }) => local).join(", ")}.`);
  for (const missing of ambiguous) effects.add(`Not imported: ${describeChoice(missing)}.`);
  return { text, added, removed, ambiguous };
}

/** Imports each unresolved name in `extent` that has one sensible source. `unknown` are those that have none. */
export async function addMissingImports(
  scope: Scope,
  editor: ImportEditor,
  path: string,
  text: string,
  extent: Extent = { start: 0, end: text.length },
): Promise<Completed & { unknown: Missing[] }> {
  const file = editor.open(path, text);
  const unbound = file ? unboundIn(file, extent) : [];
  const missing = file && unbound.length > 0 ? await findMissing(scope, editor, file, unbound) : [];
  const byCount = groupBy(missing, ({ sources }) => Math.min(sources.length, 2));
  const added = (byCount.get(1) ?? []).flatMap(({ sources }) => sources);
  return { text: editor.add(path, text, added), added, ambiguous: byCount.get(2) ?? [], unknown: byCount.get(0) ?? [] };
}

/** `a, b from ./x; os`. */
export function listImports(bindings: Binding[]): string {
  return [...groupBy(bindings, ({ specifier }) => specifier)]
    .map(([specifier, own]) => {
      const names = [...new Set(own.map(({ local }) => local))].join(", ");
      return own.every(({ imported }) => !imported) && (specifier.endsWith(names) || specifier.startsWith(`${names}.`))
        ? specifier
        : `${names} from ${specifier.endsWith(".") ? `"${specifier}"` : specifier}`;
    })
    .join("; ");
}

export function describeChoice({ use, sources }: Missing): string {
  const isRepeated = (specifier: string) => sources.filter((each) => each.specifier === specifier).length > 1;
  const names = sources.map(({ specifier, imported }) =>
    imported && isRepeated(specifier) ? `${specifier}'s ${imported}` : specifier,
  );
  return `${use.name} could come from ${listSome(names, SHOWN_SOURCES)}`;
}

/** The part of `after` between what the two texts share at their starts and at their ends. */
function differingPart(before: string, after: string): Extent {
  const shortest = Math.min(before.length, after.length);
  const [start, tail] = [sharedHead(before, after), sharedTail(before, after)];
  // An insertion that repeats the text beside it could lie anywhere in the overlap.
  return {
    start: Math.min(start, shortest - tail),
    end: Math.max(after.length - tail, start + after.length - shortest),
  };
}
