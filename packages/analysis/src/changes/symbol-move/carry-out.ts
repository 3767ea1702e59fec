import { groupBy } from "#lsp-client/collections.ts";
import type { OpenFile } from "../../imports/editor.ts";
import type { Binding, Splice } from "../../imports/rules.ts";
import type { Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import { placed } from "./cargo.ts";
import { carryCommentImports } from "./comment-imports.ts";
import { partedCommentTypes } from "./comment-types.ts";
import type { Decisions } from "./decisions.ts";
import { follow } from "./importers.ts";
import type { ModuleMove } from "./move.ts";
import type { Needs } from "./needs.ts";
import { raise } from "./raising.ts";
import type { ExportEntry } from "./rules.ts";
import type { Respellable } from "./strings.ts";
import { exportByName } from "./whole-export.ts";

/** Makes the edits: in the importers, in the source, and last in the destination. */
export function carryOut(move: ModuleMove, decisions: Decisions, taken: Respellable[]): void {
  const { files, cargo, source, destination } = move;
  const { importers, isForwarded, needs, raising } = decisions;
  const byPath = groupBy([...decisions.strings, ...taken], ({ path }) => path);
  const editsIn = (path: string): Splice[] => (byPath.get(path) ?? []).flatMap(({ edit }) => edit ?? []);
  const handled = new Set([source, ...importers.map(({ file }) => file.path)]);
  for (const path of byPath.keys()) if (!handled.has(path)) files.splice(path, editsIn(path));
  for (const importer of importers) {
    const qualified = importer.qualified.filter((use) => decisions.qualified.has(use));
    follow(move, importer, { qualified, edits: editsIn(importer.file.path), isForwarded });
  }
  const unmarks = ownExports(move).flatMap(({ unmark }) => unmark ?? []);
  const text = cargo.textWith([...needs.edits, ...unmarks, ...editsIn(source)], needs.probes);
  const from = files.open(source);
  const staying = editsIn(source).filter((edit) => !cargo.holds(edit));
  files.set(files.get(source).edit([...staying, ...partedCommentTypes(move, destination)]));
  leaveSource(move, decisions);
  if (decisions.wholeExport) exportByName(move, decisions.wholeExport);

  const through = files.open(destination).scope.imports.filter(({ local }) => cargo.names.includes(local));
  files.rewrite(destination, (current) => files.imports.remove(destination, current, through));
  // Only with its imports in place is it known whether the code can stand among them.
  if (raising) files.addImports(destination, needs.imports);
  if (!raising || !raise(move, text, raising))
    files.set(placed(files.get(destination), text, statementToPrecede(move, needs)));
  if (!raising) files.addImports(destination, needs.imports);
  for (const entry of exportsOfDestination(move, decisions)) addExport(move, destination, entry, from);
  carryCommentImports(move, needs.commentImports);
}

/** What the source exported, what the destination passed on from it, and what the source must now import. */
function exportsOfDestination(move: ModuleMove, { importers, stillUsed }: Decisions): ExportEntry[] {
  const { rules, exported, destination } = move;
  if (rules.offersEverything) return ownExports(move);
  const { named = [] } = importers.find(({ file }) => file.path === destination) ?? {};
  const passedOn = named.filter(({ kind }) => kind === "reexport");
  return [
    ...[...exported.values()].map(({ local, as }) => ({ local, exported: as })),
    ...passedOn.map(({ imported = "", local }) => ({ local: exported.get(imported)?.local ?? "", exported: local })),
    ...stillUsed.filter((name) => !exportedAs(move, name)).map((local) => ({ local, exported: local })),
  ];
}

function ownExports({ topLevel, cargo }: ModuleMove): ExportEntry[] {
  return topLevel.exports.filter(({ local, exported }) => cargo.names.includes(local) && exported !== "");
}

function exportedAs({ exported }: ModuleMove, name: string): string | undefined {
  const names = [...exported.values()].filter(({ local }) => local === name).map(({ as }) => as);
  return names.includes(name) ? name : names[0];
}

function addExport({ files, rules }: ModuleMove, path: string, entry: ExportEntry, from?: OpenFile): void {
  const isThere = ({ local, exported }: ExportEntry) => local === entry.local && exported === entry.exported;
  if (!files.topLevel(rules, path).exports.some(isThere))
    files.splice(path, rules.addExport(files.open(path), entry, from));
}

/** Cuts the code out, and gives the source what it still needs and must still offer. */
function leaveSource(move: ModuleMove, { needs, isForwarded, stillUsed }: Decisions): void {
  const { files, rules, cargo, source, destination, topLevel, exported } = move;
  const before = cargo.from.text;
  const kind = rules.reexportKind(files.open(source));
  const keepsEntries = isForwarded && !kind;
  const entries = keepsEntries ? [] : ownExports(move).flatMap(({ entry }) => entry ?? []);
  files.set(cargo.cutFrom(files.get(source), entries));
  for (const name of needs.exports) addExport(move, source, { local: name, exported: name });

  const specifier = () => files.specifierOf(source, destination);
  const { uses } = files.open(source).scope;
  const back = (name: string): Binding => ({
    local: name,
    imported: exportedAs(move, name) ?? name,
    specifier: specifier(),
    isTypeOnly: rules.erasesTypes && !keepsEntries && uses.every((use) => use.name !== name || use.isType),
  });
  const offered = isForwarded ? [...exported] : [];
  files.addImports(
    source,
    [...new Set([...stillUsed, ...(kind ? [] : offered.map(([, { local }]) => local))])].map(back),
  );
  for (const [name, { local, as }] of offered) {
    if (kind)
      files.addImports(source, [
        { local: name, imported: as, specifier: specifier(), kind, isTypeOnly: !topLevel.definedFrom.has(local) },
      ]);
    else if (!rules.offersEverything) addExport(move, source, { local, exported: name });
  }
  // What others take from the source must stay where it is as the source loads.
  if (isForwarded) files.added.delete(source);
  files.rewrite(source, (text) => files.imports.removeUnused(source, before, text).text);
  files.splice(source, rules.mend(files.open(source), before));
}

/** The code goes last, or above the first statement that needs it as the destination loads. */
function statementToPrecede({ files, rules, cargo, destination }: ModuleMove, needs: Needs): Extent | undefined {
  const { scope } = files.open(destination);
  const { statements, closing, definedFrom, deferred, invoked } = files.topLevel(rules, destination);
  const isEager = (at: Extent) => !deferred.some((code) => contains(code, at));
  const uses = scope.uses.filter(
    ({ name, isType, isDoubtful }) => cargo.names.includes(name) && !isType && !isDoubtful,
  );
  const firstCall = scope.uses.find(
    ({ at, name }) => isEager(at) && invoked.has(at.start) && scope.declared.includes(name),
  );
  const first = [...uses.filter(({ at }) => isEager(at)), ...(uses.length > 0 && firstCall ? [firstCall] : [])].sort(
    (a, b) => a.at.start - b.at.start,
  )[0];
  const ready = Math.max(
    0,
    ...needs.names.map(({ name }) => (scope.declared.includes(name) ? (definedFrom.get(name) ?? 0) : 0)),
  );
  const user = first && statements.find((each) => contains(each, first.at));
  const isDirect = !!first && uses.includes(first);
  return (user && (isDirect || user.start >= ready) ? user : undefined) ?? closing;
}
