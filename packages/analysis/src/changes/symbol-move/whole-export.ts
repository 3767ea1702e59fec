// `module.exports = list` leaves no room for another export, so it becomes `module.exports = { list }`.

import type { OpenFile } from "../../imports/editor.ts";
import type { WrittenBinding } from "../../imports/rules.ts";
import type { Importer } from "./importers.ts";
import type { ModuleMove } from "./move.ts";
import { soleWaysInto } from "./ways-in.ts";

/** The variable that the destination exports as a whole. */
export interface WholeExport {
  name: string;
  /** The names under which each file holds it. */
  holders: Map<string, string[]>;
}

/** Undefined unless the destination has such an export, and every user of it can be rewritten. */
export async function wholeExportOf(move: ModuleMove, importers: Importer[]): Promise<WholeExport | undefined> {
  const { files, rules, cargo, source, destination, exported } = move;
  const to = files.open(destination);
  const name = rules.wholeExport?.variableOf(to)?.name;
  if (!name || rules.isPublic(to, name) || [...exported.values()].some(({ as }) => as === name)) return undefined;
  const imports = await soleWaysInto(move, destination);
  // What nothing imports is loaded by a tool, which expects the value itself.
  if (!imports?.size) return undefined;
  const holders = new Map<string, string[]>();
  for (const [path, links] of imports) {
    const file = files.imports.open(path);
    if (!file || files.topLevel(rules, path).hasLiveImports) return undefined;
    const bindings = wholeImportsIn(move, file);
    const locals = bindings.map(({ local }) => local);
    const isCarried = () =>
      links.some(({ at }) => cargo.holds(at)) ||
      file.scope.uses.some((use) => locals.includes(use.name) && cargo.holds(use.at));
    // Such a file would reach the moved names through the variable that holds the value.
    const qualifies = importers.some((each) => each.file.path === path && each.qualified.length > 0);
    if (bindings.length !== links.length || qualifies || (path === source && isCarried())) return undefined;
    holders.set(path, locals);
  }
  return { name, holders };
}

/** Makes it one export among others, and has its users take it by name. */
export function exportByName(move: ModuleMove, { name, holders }: WholeExport): void {
  const { files, destination } = move;
  const rules = move.rules.wholeExport;
  const to = files.open(destination);
  const at = rules?.variableOf(to)?.at;
  if (!rules || !at) return;
  files.splice(destination, [{ ...at, text: rules.asMember(to, name, name) }]);
  for (const [path, locals] of holders) {
    const file = files.open(path);
    const bindings = wholeImportsIn(move, file).filter(({ local }) => locals.includes(local));
    files.splice(
      path,
      bindings.map(({ at, local }) => ({ ...at, text: rules.asMember(file, name, local) })),
    );
  }
}

function wholeImportsIn({ files, destination }: ModuleMove, { path, scope }: OpenFile): WrittenBinding[] {
  return [...scope.imports, ...scope.otherImports].filter(
    ({ imported, specifier }) => imported === undefined && files.targetsOf(path, specifier)[0] === destination,
  );
}
