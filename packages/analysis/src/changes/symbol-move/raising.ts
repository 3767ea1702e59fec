// A module that the destination imports can take the moved code as it loads, if that code stands above the import.

import { lineEnd } from "../../editing/lines.ts";
import type { Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import { placed } from "./cargo.ts";
import type { ModuleMove } from "./move.ts";

/** Puts the code above the destination's first import that leads back. Returns false if it cannot stand there. */
export function raise(move: ModuleMove, text: string): boolean {
  const { files, rules, destination } = move;
  const first = firstImportLeadingBack(move);
  if (!first || !rules.asLateImports || !isReadyAt(move, text, first)) return false;
  const file = files.get(destination);
  const starts = new Set(files.open(destination).scope.imports.map(({ statement }) => statement.start));
  const { statements } = files.topLevel(rules, destination);
  const marks = statements
    .filter(({ start }) => start >= first.start && starts.has(start))
    .map(({ start, end }) => {
      const at = { start, end: lineEnd(file.text, end) };
      const written = file.text.slice(start, at.end).replaceAll("\r\n", "\n");
      return { ...at, text: rules.asLateImports?.(written) ?? written };
    });
  files.set(placed(file.edit(marks), text, first));
  return true;
}

/** The statement of the top level that may be the first to load a user of the moved names. */
export function firstImportLeadingBack({ files, rules, source, destination }: ModuleMove): Extent | undefined {
  const { code } = files.workspace;
  const { text, original } = files.get(destination);
  if (original === undefined) return undefined;
  const users = new Set([source, ...code.imports.dependents([source])]);
  const { statements, deferred, lazyImports } = files.topLevel(rules, destination);
  const link = code.links(destination, text)?.imports.find(({ at, specifier, names }) => {
    const loaded = [undefined, ...names].flatMap((each) => files.loadedBy(rules, destination, specifier, each?.name));
    return loaded.some((path) => users.has(path)) && ![...deferred, ...lazyImports].some((each) => contains(each, at));
  });
  return link && statements.find((each) => contains(each, link.at));
}

/** Its functions count too, since the modules that are loading may call them. */
function isReadyAt({ files, rules, destination }: ModuleMove, text: string, place: Extent): boolean {
  const needed = files.imports.open(destination, text)?.scope.uses.map(({ name }) => name);
  const { writes, attachments } = files.topLevel(rules, destination);
  const changes = [...writes, ...attachments.map(({ name, statement }) => ({ name, at: statement }))];
  const isLate = changes.some(({ name, at }) => at.start >= place.start && needed?.includes(name));
  return !!needed && !isLate && !files.open(destination).scope.hasWildcard;
}
