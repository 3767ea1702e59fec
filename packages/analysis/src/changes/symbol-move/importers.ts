import { groupBy } from "#lsp-client/collections.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { OpenFile } from "../../imports/editor.ts";
import { linesAfter } from "../../imports/layout.ts";
import type { Binding, Splice, WrittenBinding } from "../../imports/rules.ts";
import { extentOf, hasReceiver, type Written } from "../../occurrences/text.ts";
import type { Import, Name } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import type { ModuleMove } from "./move.ts";
import { moduleImport, type Qualified, qualifiedIn, renamed } from "./qualified.ts";

/** The ways in which one file takes things from the source. */
export interface Importer {
  file: OpenFile;
  /** Imports and re-exports of the moved names. */
  named: WrittenBinding[];
  /** Uses of any of the source's names through its module. */
  qualified: Qualified[];
  /** Expressions that take only moved names, such as `require("./a").total`. */
  inline: Import[];
  /** Whether it takes all that the source offers. */
  hasStar: boolean;
}

/** Every file that takes something from the source, and whether all the moved names' uses can be led elsewhere. */
export function importersOf(
  move: ModuleMove,
  confirmed: Span[],
  possible: Span[],
): { importers: Importer[]; canAllFollow: boolean } {
  const { files, rules, source, destination, exported } = move;
  const { code, sources } = files.workspace;
  const spansByPath = groupBy(confirmed, ({ path }) => path);
  // `import shop` is enough to reach `shop.cart.total`, which a server may fail to see.
  for (const { path } of possible) if (!spansByPath.has(path) && rules.packagesOf) spansByPath.set(path, []);
  const leadsHere = (path: string, specifier: string) => files.targetsOf(path, specifier)[0] === source;
  const importers: Importer[] = [];
  let canAllFollow = true;
  for (const path of new Set([...code.imports.dependents([source], 1), ...spansByPath.keys()])) {
    const links = (code.links(path)?.imports ?? []).filter((each) =>
      [code.resolve(path, each)].flat().includes(source),
    );
    if (links.length === 0 && !spansByPath.has(path)) continue;
    const [text, file] = [sources.readIfText(path), files.imports.open(path)];
    const holdsName = [...exported.keys()].some((name) => hasWord(text?.text ?? "", name));
    if (!file || !text) {
      canAllFollow &&=
        !holdsName || !code.tracesImports(path) || (links.length === 0 && !spansByPath.get(path)?.length);
      continue;
    }
    const bindings = [...file.scope.imports, ...file.scope.otherImports];
    const throughModules = qualifiedIn(move, file);
    const written = (spansByPath.get(path) ?? []).map((span) => extentOf(text, span));
    canAllFollow &&= written.every((at) => isTraced(move, file, { source: text, at }, throughModules));
    if (path === source) continue;

    const importer: Importer = {
      file,
      named: bindings.filter((each) => exported.has(each.imported ?? "") && leadsHere(path, each.specifier)),
      qualified: throughModules.filter(({ modules }) => modules[0] === source),
      inline: [],
      hasStar: false,
    };
    // Whoever gets the module as a value may take any name from it.
    canAllFollow &&= importer.qualified.every(({ member }) => member);
    for (const link of links.filter(({ at }) => !bindings.some(({ statement }) => contains(statement, at)))) {
      const moved = link.names.filter(({ name }) => exported.has(name));
      const isStar = link.names.some(({ name }) => name === "*");
      const keepsNames = moved.every(({ name }) => exported.get(name)?.as === name);
      if (isStar && (file.scope.hasWildcard || (link.isReexport && rules.reexportKind(file)))) importer.hasStar = true;
      else if (moved.length > 0 && moved.length === link.names.length && keepsNames && path !== destination)
        importer.inline.push(link);
      else if (moved.length > 0 || isStar || (link.names.length === 0 && (holdsName || !isForEffect(file, link))))
        canAllFollow = false;
    }
    importers.push(importer);
  }
  return { importers, canAllFollow };
}

/** Whether the syntax shows how a use reaches the symbol. It does not for a stub's twin, a fixture or an auto-import. */
function isTraced(move: ModuleMove, { path, scope, code }: OpenFile, use: Written, qualified: Qualified[]): boolean {
  const { at, source } = use;
  const isHere = (name: Name | undefined) => name?.at.start === at.start;
  if (code.classify(path, at.start) !== "code" || code.links(path)?.imports.some(({ names }) => names.some(isHere)))
    return true;
  if (!hasReceiver(use)) {
    const word = source.text.slice(at.start, at.end);
    const isImported = [...scope.imports, ...scope.otherImports].some(({ local }) => local === word);
    return path === move.source || scope.hasWildcard || isImported;
  }
  if (qualified.some(({ member }) => isHere(member))) return true;
  const exports = move.topLevel.exports.flatMap(({ entry, unmark }) => entry ?? unmark ?? []);
  return path === move.source && (exports.some((each) => contains(each, at)) || move.cargo.declarations.some(isHere));
}

/** `import "./a"` takes nothing. */
function isForEffect({ text }: OpenFile, { statement, at, alias }: Import): boolean {
  return !alias && ["import", "require("].includes(text.slice(statement.start, at.start - 1).trim());
}

export interface Following {
  /** The uses through the source's module that now go through the destination's. */
  qualified: Qualified[];
  /** Further edits to the file's present text. */
  edits: Splice[];
  /** Whether the source goes on offering the moved names. */
  isForwarded: boolean;
}

/** Leads one file to the destination. */
export function follow(move: ModuleMove, importer: Importer, { qualified, edits, isForwarded }: Following): void {
  const { files, exported, destination } = move;
  const { file, named, inline, hasStar } = importer;
  const { path } = file;
  if (path === destination) {
    followAtHome(move, importer, qualified, edits);
    return;
  }
  const specifier = () => files.specifierOf(path, destination);
  const added: Binding[] = [];
  const splices = [...edits, ...inline.map(({ at }) => ({ ...at, text: specifier() }))];
  for (const use of qualified) {
    const { binding, qualifier } = moduleImport(move, file, use.binding, destination);
    added.push(binding);
    splices.push({ ...use.qualifier, text: qualifier });
    const now = use.member && exported.get(use.member.name)?.as;
    if (use.member && now) splices.push({ ...use.member.at, text: now });
  }
  const spelt = hasStar && !isForwarded ? insteadOfStar(move, importer, specifier()) : [];
  const beside = besideStar(move, file, spelt);
  if (beside) splices.push(beside);
  else added.push(...spelt);
  files.splice(path, splices);
  for (const binding of named) {
    const moved = { ...binding, specifier: specifier(), imported: exported.get(binding.imported ?? "")?.as };
    if (moved.imported === binding.imported) {
      files.rewrite(path, (text) => files.imports.repoint(path, text, binding, moved.specifier));
      files.noteAdded(path, [moved]);
    } else {
      files.rewrite(path, (text) => files.imports.remove(path, text, [binding]));
      added.push(moved);
    }
  }
  files.addImports(path, added);
  files.rewrite(path, (text) => withoutUnused(move, file, text, qualified));
}

/** A barrel file's order is the order of loading, so its new line follows the `export *` that had the names. */
function besideStar({ files, source }: ModuleMove, { path, text, scope }: OpenFile, bindings: Binding[]) {
  const [first] = bindings;
  if (!first?.kind || scope.otherImports.some(({ specifier }) => specifier === first.specifier)) return undefined;
  const star = files.workspace.code
    .links(path)
    ?.imports.find(({ names, specifier }) => names[0]?.name === "*" && files.targetsOf(path, specifier)[0] === source);
  if (!star) return undefined;
  // The line is written beside the star alone, which shows the file's quotes and semicolons.
  const model = text.slice(star.statement.start, star.statement.end);
  return linesAfter(text, star.statement, files.imports.add(path, model, bindings).replace(model, "").trim());
}

/** An import of the source's module goes with its last use. */
function withoutUnused({ files }: ModuleMove, file: OpenFile, text: string, followed: Qualified[]): string {
  return followed.length > 0 ? files.imports.removeUnused(file.path, file.text, text).text : text;
}

/** The destination has the names itself. */
function followAtHome(move: ModuleMove, { file, named }: Importer, qualified: Qualified[], edits: Splice[]): void {
  const { files, exported, destination } = move;
  const splices = [...edits];
  for (const { qualifier, member, replaces } of qualified) {
    const local = member && exported.get(member.name)?.local;
    if (member && local && !replaces) splices.push({ start: qualifier.start, end: member.at.end, text: local });
  }
  for (const binding of named.filter(({ kind }) => kind !== "reexport")) {
    const uses = file.scope.uses.filter(({ name, isDoubtful }) => name === binding.local && !isDoubtful);
    splices.push(...renamed(move, file, uses, exported.get(binding.imported ?? "")?.local ?? binding.local));
  }
  files.splice(destination, splices);
  files.rewrite(destination, (text) =>
    withoutUnused(move, file, files.imports.remove(destination, text, named), qualified),
  );
}

/** What a file that took everything from the source must now name. */
function insteadOfStar(
  { files, rules, exported, destination, topLevel }: ModuleMove,
  { file }: Importer,
  specifier: string,
) {
  const { code } = files.workspace;
  const { path, scope } = file;
  const kind = rules.reexportKind(file);
  const takesAllThere = code
    .links(path)
    ?.imports.some((each) => each.names[0]?.name === "*" && files.targetsOf(path, each.specifier)[0] === destination);
  if (takesAllThere) return [];
  return [...exported].flatMap(([name, { local, as }]): Binding | [] => {
    const binding = { local: name, imported: as, specifier };
    const isOwn =
      [...scope.imports, ...scope.otherImports].some((each) => each.local === name) || scope.declared.includes(name);
    if (isOwn || name === "default") return [];
    if (kind) return { ...binding, kind, isTypeOnly: !topLevel.definedFrom.has(local) };
    const isListed = topLevel.exports.length === 0 || topLevel.exports.some((each) => each.exported === name);
    const isWanted =
      scope.uses.some((use) => use.name === name) ||
      rules.isPublic(file, name) ||
      files.workspace.sources.holding(code.imports.dependents([path], 1), name).length > 0;
    return isListed && isWanted ? binding : [];
  });
}
