import { uniqueBy } from "#lsp-client/collections.ts";
import type { OpenFile } from "../../imports/editor.ts";
import type { Binding, NameUse, WrittenBinding } from "../../imports/rules.ts";
import type { Extent } from "../../syntax/facts.ts";
import { placed } from "./cargo.ts";
import type { ModuleMove } from "./move.ts";
import { moduleImport } from "./qualified.ts";

/** The ways to import a name later than at the top of a module. */
export const REMEDIES = {
  types: "these are imported for the type checker alone",
  defer: "these are imported inside the functions that use them",
  qualify: "these are reached through their module",
  lower: "these are imported further down, where the moved code was or is",
};

export type Remedy = keyof typeof REMEDIES;

/** One remedy in one file. It treats the imports that the move wrote there, or else the older ones of `module`. */
export interface Treatment {
  remedy: Remedy;
  path: string;
  module?: string;
}

/** How many of the project's files are read to learn its habits. */
const MOST_MODELS = 200;

/** Sets of remedies, the least intrusive first. Imports leave the head, and names get a module, only where the project does so. */
export function* remediesFor(move: ModuleMove): Generator<Remedy[]> {
  const { files, rules } = move;
  if (!rules.defer) return;
  yield ["types"];
  const isOwnModule = (path: string, binding: Binding) => files.targetsOf(path, rules.moduleOf(binding, [])).length > 0;
  const defers = importsInFunctions(move);
  if (defers) yield ["defer"];
  const qualifies = isShown(move, ({ path, scope }) =>
    scope.imports.some((each) => each.imported && isOwnModule(path, each)),
  );
  if (qualifies) yield ["qualify"];
  if (!defers || !rules.asLateImports) return;
  yield ["types", "lower"];
  yield ["defer", "lower"];
}

export function importsInFunctions(move: ModuleMove): boolean {
  return isShown(move, ({ scope }) => scope.otherImports.some(({ kind }) => kind !== "reexport"));
}

function isShown({ files, source }: ModuleMove, shows: (file: OpenFile) => boolean): boolean {
  const { code } = files.workspace;
  const peers = code.files().filter((path) => code.languageOf(path) === code.languageOf(source));
  return [source, ...peers.slice(0, MOST_MODELS)].some((path) => {
    const file = files.imports.open(path);
    return !!file && shows(file);
  });
}

/** Takes imports that lead into the cycle out of a file's head. Returns the names that the caller should hear of. */
export function treat(move: ModuleMove, { remedy, path, module }: Treatment, cycle: Set<string>): string[] {
  const { files, rules } = move;
  const leadsBack = ({ specifier, imported }: Binding) =>
    files.loadedBy(rules, path, specifier, imported).some((each) => (module ? each === module : cycle.has(each)));
  if (remedy === "lower") return lower(move, path, leadsBack);
  const older = () => files.open(path).scope.imports.filter((each) => wasImported(move, path, each));
  const written = (files.added.get(path) ?? []).filter(
    (each) => path !== move.destination || !wasImported(move, path, each),
  );
  const candidates = module ? older() : written;
  return uniqueBy(candidates, ({ local }) => local)
    .filter(leadsBack)
    .flatMap((binding) => loosen(move, path, binding, remedy));
}

/** Whether the file had a name by an import before the move. Other modules may then take it from this one. */
function wasImported({ files }: ModuleMove, path: string, { local }: Binding): boolean {
  return !!files.imports.open(path)?.scope.imports.some((each) => each.local === local);
}

function loosen(move: ModuleMove, path: string, binding: Binding, remedy: Remedy): string[] {
  const { files } = move;
  const file = files.open(path);
  const written = file.scope.imports.find(
    ({ local, specifier }) => local === binding.local && specifier === binding.specifier,
  );
  const uses = file.scope.uses.filter(({ name }) => name === binding.local);
  if (!written || written.isTypeOnly || written.isKept || written.isConditional || uses.length === 0) return [];
  if (files.topLevel(move.rules, path).exports.some(({ local }) => local === written.local)) return [];
  if (wasImported(move, path, written) && file.rules.isStillNeeded?.(file, written, uses)) return [];
  const isForTypes = uses.every(({ isType }) => isType);
  const instead = isForTypes ? { splices: [], imports: [] } : remedied(move, file, written, uses, remedy);
  if (!instead) return [];
  files.splice(path, instead.splices);
  const isStillUsed = files.open(path).scope.uses.some(({ name }) => name === binding.local);
  const imports = [...instead.imports, ...(isStillUsed ? [{ ...binding, isTypeOnly: true }] : [])];
  const needsNone = remedy === "defer" && !uses.some(({ isType }) => isType);
  files.rewrite(path, (text) =>
    files.imports.add(path, files.imports.remove(path, text, [binding]), needsNone ? [] : imports),
  );
  return isForTypes ? [] : [binding.local];
}

function remedied(move: ModuleMove, file: OpenFile, written: WrittenBinding, uses: NameUse[], remedy: Remedy) {
  const { files, rules } = move;
  if (remedy === "defer") {
    const splices = rules.defer?.(file, written);
    return splices && { splices, imports: [] };
  }
  const [module] = files.targetsOf(file.path, written.specifier);
  const isModule = files.targetsOf(file.path, rules.moduleOf(written, [])).length > 0;
  if (remedy !== "qualify" || !module || isModule) return undefined;
  const { binding, qualifier } = moduleImport(move, file, written, module);
  return { splices: uses.map(({ at }) => ({ ...at, text: `${qualifier}.${written.imported}` })), imports: [binding] };
}

/**
 * The source gets the moved names where it declared them, and the destination its new imports right above the moved
 * code. So no other code in either finds a name later than it did.
 */
function lower(move: ModuleMove, path: string, leadsBack: (binding: Binding) => boolean): string[] {
  const { files, rules, source, destination } = move;
  if (path !== source && path !== destination) return [];
  const bindings = files
    .open(path)
    .scope.imports.filter((each) => !each.isTypeOnly && leadsBack(each) && !wasImported(move, path, each));
  if (bindings.length === 0 || !rules.asLateImports) return [];
  const statements = rules.asLateImports(files.imports.add(path, "", bindings).trim());
  files.rewrite(path, (text) => files.imports.remove(path, text, bindings));
  files.set(placed(files.get(path), statements, statementAtCargo(move, path)));
  return bindings.map(({ local }) => local);
}

/** The first moved statement in the destination, or in the source the one that came after it. */
function statementAtCargo({ files, rules, cargo, source, topLevel }: ModuleMove, path: string): Extent | undefined {
  const file = files.get(path);
  const next = topLevel.statements.find((each) => each.start > (cargo.pieces[0]?.start ?? 0) && !cargo.holds(each));
  const offset =
    path === source
      ? next && file.offsetOf(next.start)
      : file.outline.declarations.find(({ name }) => cargo.names.includes(name))?.at.start;
  return offset === undefined ? undefined : files.topLevel(rules, path).statements.find(({ end }) => end > offset);
}
