// Code that ends up in one file with what it reached through a module: `cart.total` becomes `total`.

import type { OpenFile } from "../../imports/editor.ts";
import { spliced } from "../../imports/layout.ts";
import type { Splice } from "../../imports/rules.ts";
import type { Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import type { Importer } from "./importers.ts";
import type { ModuleMove } from "./move.ts";
import { type Qualified, qualifiedIn } from "./qualified.ts";
import type { DottedPath } from "./rules.ts";

/** How the moved code names something of the destination once it is there. Objects if no name would mean it. */
export function unqualified(move: ModuleMove, from: OpenFile, { qualifier, member }: Qualified): Splice[] {
  const { files, rules, destination, obstacles } = move;
  if (!member) return [];
  const whole = { start: qualifier.start, end: member.at.end };
  const own = rules.offersEverything ? member.name : variableBehind(move, member.name);
  // A class that is the module's whole export holds its static members itself.
  const holder = own ? undefined : variableBehind(move, "");
  const edit = own ? { ...whole, text: own } : holder ? { ...qualifier, text: holder } : undefined;
  const why = edit
    ? own && differenceOf(move, qualifier, member.name, own)
    : `${destination} has no variable for ${member.name}`;
  if (why) obstacles.push({ ...files.spanOf(from.path, whole), why });
  else if (edit) objectIfHidden(move, from, edit);
  return edit ? [edit] : [];
}

/** Why the destination's variable `own` cannot stand for its export, which the moved code takes from `qualifier`. */
function differenceOf(move: ModuleMove, qualifier: Extent, exported: string, own: string): string | undefined {
  const { files, rules, destination, topLevel } = move;
  if (rules.offersEverything) return undefined;
  const isCall = topLevel.invoked.has(qualifier.start) && !topLevel.constructed?.has(qualifier.start);
  if (isCall && rules.usesReceiver?.(files.open(destination), own))
    return `${own} uses this, which would no longer be its module`;
  const { hasLiveImports, writes, paths, deferred } = files.topLevel(rules, destination);
  if (hasLiveImports) return undefined;
  const setsExport = ({ parts: [head, member], replaces }: DottedPath) =>
    replaces &&
    head?.name === "exports" &&
    member?.name === exported &&
    deferred.some((each) => contains(each, head.at));
  const replacesExport = (path: string) => {
    const file = files.imports.open(path);
    return (file ? qualifiedIn(move, file) : []).some(
      ({ modules, member, replaces }) => replaces && member?.name === exported && modules.includes(destination),
    );
  };
  const isAssigned =
    writes.some(({ name }) => name === own) ||
    paths.some(setsExport) ||
    files.workspace.code.imports.dependents([destination], 1).some(replacesExport);
  return isAssigned ? `the export ${exported} or the variable ${own} is assigned, so the two may differ` : undefined;
}

/** The name under which the destination itself has one of its exports. */
export function variableBehind({ files, rules, destination }: ModuleMove, exported: string): string | undefined {
  const { declared, imports } = files.open(destination).scope;
  const name = files.topLevel(rules, destination).exports.find((each) => each.exported === exported)?.local;
  return name && (declared.includes(name) || imports.some(({ local }) => local === name)) ? name : undefined;
}

/** The destination's own uses of the moved names lose their module too. */
export function objectToHiddenArrivals(move: ModuleMove, importers: Importer[], followed: Set<Qualified>): void {
  const home = importers.find(({ file }) => file.path === move.destination);
  if (!home) return;
  for (const { qualifier, member } of home.qualified.filter((use) => followed.has(use) && !use.replaces)) {
    const text = member && move.exported.get(member.name)?.local;
    if (text) objectIfHidden(move, home.file, { start: qualifier.start, end: member.at.end, text });
  }
}

/** In `const total = cart.total()`, the bare name would mean the local variable. */
function objectIfHidden({ files, obstacles }: ModuleMove, { path, text }: OpenFile, edit: Splice): void {
  const uses = files.imports.scopeOf(path, spliced(text, [edit]))?.uses ?? [];
  if (!uses.some(({ at }) => at.start === edit.start))
    obstacles.push({ ...files.spanOf(path, edit), why: `a local ${edit.text} would hide the one that is meant here` });
}
