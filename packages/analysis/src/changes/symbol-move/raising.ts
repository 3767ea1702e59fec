// A module that the destination imports can take the moved code as it loads, if that code stands above the import.

import { lineEnd } from "../../editing/lines.ts";
import { linesBefore } from "../../imports/layout.ts";
import type { Extent, Import } from "../../syntax/facts.ts";
import { placed } from "./cargo.ts";
import { actsOutside } from "./effects.ts";
import type { Failure } from "./loading.ts";
import type { ModuleMove } from "./move.ts";
import { moduleImport } from "./qualified.ts";

/** Where among the destination's imports the moved code goes. */
export interface Raising {
  /** The specifier of the import that it precedes. */
  above: string;
  /** A package's file that must load the destination before `module`, which it now loads first. */
  opener?: { path: string; module: string };
}

/** The specifiers of the destination's imports that may load a user of the moved names. */
export function importsLeadingBack(move: ModuleMove): string[] {
  const { files, rules, source, destination } = move;
  const imports = rules.asLateImports ? headImportsOf(move, destination) : [];
  const users = imports.length > 0 ? [source, ...files.workspace.code.imports.dependents([source])] : [];
  return imports.filter(({ loaded }) => loaded.some((path) => users.includes(path))).map(({ link }) => link.specifier);
}

/** The ways that may cure a failure, the least intrusive first. */
export function raisingsFor(move: ModuleMove, { chain }: Failure): Raising[] {
  const { files, rules, destination } = move;
  const plain = importsLeadingBack(move)
    .map((above) => ({ above }))
    .reverse();
  const packages = rules.packagesOf?.(destination, files.workspace.root) ?? [];
  const index = chain.findLastIndex((path) => packages.includes(path));
  const [path, module] = [chain[index], chain[index + 1]];
  const opener = path && module && ![path, module].includes(destination) ? { path, module } : undefined;
  return [...plain, ...(opener ? plain.map((each) => ({ ...each, opener })) : [])];
}

/** Returns false, and changes nothing, if the code cannot stand there. Its imports must be in place. */
export function raise(move: ModuleMove, text: string, { above, opener }: Raising): boolean {
  const { files, rules, destination } = move;
  const imports = headImportsOf(move, destination);
  const place = imports.find(({ link }) => link.specifier === above)?.statement;
  if (!place || !isReadyAt(move, text, place) || (opener && !loadFirst(move, opener, place))) return false;
  const file = files.get(destination);
  const below = new Set(imports.map(({ statement }) => statement).filter(({ start }) => start >= place.start));
  const marks = [...below].map(({ start, end }) => {
    const at = { start, end: lineEnd(file.text, end) };
    const written = file.text.slice(start, at.end).replaceAll("\r\n", "\n");
    return { ...at, text: rules.asLateImports?.(written) ?? written };
  });
  files.set(placed(file.edit(marks), text, place));
  return true;
}

/** Only a package that loads the destination anyway, with nothing but imports in between, may do so earlier. */
function loadFirst(move: ModuleMove, { path, module }: NonNullable<Raising["opener"]>, place: Extent): boolean {
  const { files, rules, destination } = move;
  const imports = headImportsOf(move, path);
  const [early, late] = [module, destination].map((each) => imports.find(({ loaded }) => loaded.includes(each)));
  if (!early || !late) return false;
  const isBetween = ({ start }: Extent) => early.statement.start < start && start < late.statement.start;
  const isImport = ({ start }: Extent) => imports.some(({ statement }) => statement.start === start);
  const { statements, writes } = files.topLevel(rules, path);
  if (!statements.filter(isBetween).every(isImport)) return false;
  const before = (all: HeadImport[], { start }: Extent) => all.filter(({ statement }) => statement.start < start);
  const between = imports.filter(({ statement }) => isBetween(statement));
  const ahead = before(headImportsOf(move, destination), place);
  // A library may do anything as it loads.
  if (between.some(({ loaded }) => loaded.length === 0)) return false;
  const loadedBy = (all: HeadImport[]) => all.flatMap(({ loaded }) => loaded);
  const settled = new Set([path, destination]);
  const reach = (paths: string[]) => newlyLoaded(move, paths, settled);
  reach(loadedBy(before(imports, early.statement)));
  const [first, overtaken, overtaking] = [reach([module]), reach(loadedBy(between)), reach(loadedBy(ahead))];
  const acts = (each: string) => actsOutside(move, each);
  // The destination now runs before what stood in between, and its first imports run before `module` as well.
  if ([...overtaken, ...overtaking].some(acts) || (overtaken.length > 0 && acts(destination))) return false;
  if (overtaking.length > 0 && first.some(acts)) return false;
  const file = files.open(path);
  const like = { local: "", specifier: late.link.specifier, imported: late.link.names[0]?.name };
  const { binding } = moduleImport(move, file, like, destination);
  // `from . import a` loads nothing if the package has an `a` by then.
  const namesakes = [
    ...writes.filter(({ name }) => name === binding.imported),
    ...imports.flatMap(({ link }) => link.names.filter(({ name }) => name === "*")),
  ];
  if (namesakes.some(({ at }) => at.start < early.statement.start)) return false;
  files.splice(path, [linesBefore(file.text, early.statement, rules.importForEffect(file, binding))]);
  return true;
}

/** The files that load with these and are not yet `settled`, which they then join. */
function newlyLoaded(move: ModuleMove, paths: string[], settled: Set<string>): string[] {
  return paths.flatMap((path) => {
    if (settled.has(path) || !move.files.imports.open(path)) return [];
    settled.add(path);
    const next = headImportsOf(move, path).flatMap(({ loaded }) => loaded);
    return [path, ...newlyLoaded(move, next, settled)];
  });
}

type HeadImport = ReturnType<typeof headImportsOf>[number];

/** The imports that are statements of the top level, each with its lines to itself, and the files that they load. */
function headImportsOf({ files, rules }: ModuleMove, path: string) {
  const { text } = files.get(path);
  const { statements } = files.topLevel(rules, path);
  const loadedBy = ({ specifier, names }: Import) =>
    [undefined, ...names].flatMap((each) => files.loadedBy(rules, path, specifier, each?.name));
  return (files.workspace.code.links(path, text)?.imports ?? []).flatMap((link) => {
    const index = statements.findIndex(({ start }) => start === link.statement.start);
    const [before, statement, after] = [statements[index - 1], statements[index], statements[index + 1]];
    const shareLine = (one?: Extent, next?: Extent) => !!one && !!next && next.start < lineEnd(text, one.end);
    const isAlone = statement && !shareLine(before, statement) && !shareLine(statement, after);
    return isAlone ? { link, statement, loaded: loadedBy(link) } : [];
  });
}

/** What its functions use counts too, since the modules that are loading may call them. */
function isReadyAt({ files, rules, destination }: ModuleMove, text: string, place: Extent): boolean {
  const needed = files.imports.open(destination, text)?.scope.uses.map(({ name }) => name);
  const { writes, attachments } = files.topLevel(rules, destination);
  const changes = [...writes, ...attachments.map(({ name, statement }) => ({ name, at: statement }))];
  const isLate = changes.some(({ name, at }) => at.start >= place.start && needed?.includes(name));
  return !!needed && !isLate && !files.open(destination).scope.hasWildcard;
}
