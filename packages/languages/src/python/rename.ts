import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import { SymbolKind } from "vscode-languageserver-protocol";
import type { SymbolRename } from "#analysis/language.ts";
import { askRename } from "#analysis/queries/ask.ts";
import { tryDefinitionsAt } from "#analysis/queries/mentions.ts";
import { renameFromDeclaration, renameReferences, spells } from "#analysis/queries/rename.ts";
import type { OutlineSymbol } from "#analysis/queries/symbols.ts";
import { outlineFrom } from "#analysis/queries/symbols.ts";
import type { Call } from "#lsp-client/call.ts";
import { pipelined, uniqueBy } from "#lsp-client/collections.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { wordPattern } from "#lsp-client/files/sources.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { contains, covers, spanKey, startOf, textEditsOf, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";

const LONGEST_HEADER = 2000;

interface Class {
  path: string;
  symbol: OutlineSymbol;
  /** Where it declares the name that is being renamed. */
  member: Place | undefined;
}

/** pyright renames a method without its overrides, which still compiles, and they are then no longer called. */
export async function renameWithOverrides(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { client, call, oldName, newName } = rename;
  const { disk, sources } = client.service;
  const edit = await renameInOpenFilesToo(rename);
  const edits = textEditsOf(edit);
  const declaration = new RegExp(
    `\\bdef\\s+${wordPattern(oldName).source}|(^[ \\t]+|\\.)${wordPattern(oldName).source}\\s*[:=](?!=)`,
    "mu",
  );
  const mayDeclare = (path: string) => client.service.handles(path) && declaration.test(sources.read(path)?.text ?? "");
  const hierarchy = new Hierarchy(client, call, oldName);
  const declaring = async (paths: string[]) =>
    (await pipelined(paths.filter(mayDeclare), (path) => hierarchy.classesIn(path)))
      .flat()
      .filter(({ member }) => member);

  const owners = await declaring([...new Set(edits.map(({ path }) => path))]);
  const family = new Set(owners.filter(({ member }) => member && covers(edits, member)));
  if (family.size === 0) return edit;
  if (/^__.+__$/.test(oldName))
    call.gaps.add({
      kind: "name relied on",
      cause: `Python uses ${oldName} by its name, in places that no reference shows.`,
    });
  // A name that starts with two underscores is private to its class.
  if (oldName.startsWith("__")) return edit;

  const candidates = await declaring(sources.mentioning(client.service.files, oldName));
  const lineages = await pipelined([...new Set([...family, ...candidates])], (each) => hierarchy.lineageOf(each));
  const isOwn = ({ path }: Class) => !isDependency(disk.root, path);
  for (const relative of family) {
    for (const lineage of lineages.filter((classes) => isOwn(relative) && classes.includes(relative))) {
      for (const each of lineage) if (each.member) family.add(each);
    }
  }
  const more: (typeof edits)[] = [];
  for (const relative of family) {
    const { member, symbol, path } = relative;
    if (!isOwn(relative))
      call.gaps.add({
        kind: "name relied on",
        cause: `It overrides ${symbol.name}.${oldName} of a dependency, ${path}.`,
      });
    else if (member && !covers(edits, member)) more.push(textEditsOf(await askRename(client, call, member, newName)));
  }
  return more.length > 0 ? toWorkspaceEdit(uniqueBy([edits, ...more].flat(), spanKey)) : edit;
}

/** A file that was briefly absent as pyright listed its files stays out of its renames, though not of its references. */
async function renameInOpenFilesToo(rename: SymbolRename): Promise<WorkspaceEdit | null> {
  const { client, call, at, oldName } = rename;
  const edit = await renameFromDeclaration(rename);
  const edits = textEditsOf(edit);
  const edited = new Set(edits.map(({ path }) => path));
  const { sources, disk } = client.service;
  const { imports } = rename.code;
  const unedited = client.documents.paths.filter((path) => !edited.has(path) && !isDependency(disk.root, path));
  const suspects = new Set(sources.mentioning(unedited, oldName));
  // An alias is its file's own, although references follow it to its namesakes.
  const declarations = suspects.size > 0 ? await tryDefinitionsAt(client, call, at) : [];
  const declared = declarations.filter((span) => spells(client, span, oldName)).map(({ path }) => path);
  if (![...declared, ...imports.dependents(declared)].some((path) => suspects.has(path))) return edit;
  const references = textEditsOf(await renameReferences(rename));
  const missed = references.filter(({ path }) => suspects.has(path));
  return missed.length === 0 ? edit : toWorkspaceEdit(edits.length > 0 ? [...edits, ...missed] : references);
}

/** Classes and their bases, from the server's outlines and definitions. */
class Hierarchy {
  readonly #client: Client;
  readonly #call: Call;
  readonly #name: string;
  readonly #classes = new Map<string, Promise<Class[]>>();
  readonly #bases = new Map<Class, Promise<Class[]>>();

  constructor(client: Client, call: Call, name: string) {
    this.#client = client;
    this.#call = call;
    this.#name = name;
  }

  classesIn(path: string): Promise<Class[]> {
    const collect = (symbols: OutlineSymbol[]): Class[] =>
      symbols.flatMap((symbol) => {
        const position = symbol.children.find(({ name }) => name === this.#name)?.selection.start;
        const own = symbol.kind === SymbolKind.Class ? [{ path, symbol, member: position && { path, position } }] : [];
        return [...own, ...collect(symbol.children)];
      });
    const classes = this.#classes.get(path) ?? outlineFrom(this.#client, this.#call, path).then(collect);
    this.#classes.set(path, classes);
    return classes;
  }

  /** The class and all that it inherits from. */
  async lineageOf(start: Class): Promise<Class[]> {
    const lineage = new Set([start]);
    for (const each of lineage) {
      const bases = this.#bases.get(each) ?? this.#basesOf(each);
      this.#bases.set(each, bases);
      for (const base of await bases) lineage.add(base);
    }
    return [...lineage];
  }

  async #basesOf({ path, symbol }: Class): Promise<Class[]> {
    const source = this.#client.service.sources.read(path);
    if (!source) return [];
    const start = source.document.offsetAt(symbol.selection.end);
    const blank = (part: string) => " ".repeat(part.length);
    let header = source.text.slice(start, start + LONGEST_HEADER).replace(/#.*/g, blank);
    while (/\[[^[\]]*\]/.test(header)) header = header.replace(/\[[^[\]]*\]/g, blank);
    const bases = (/^\s*\([^:]*/.exec(header)?.[0] ?? "").replace(/\w+\s*=[^,)]*/g, blank);
    const places = [...bases.matchAll(/\p{ID_Continue}+(?=\s*[,)])/gu)].map(({ index }) => ({
      path,
      position: source.document.positionAt(start + index),
    }));
    const declarations = await pipelined(places, (place) => tryDefinitionsAt(this.#client, this.#call, place));
    return (await pipelined(declarations.flat(), (span) => this.#classAt(span))).flat();
  }

  async #classAt(span: Span): Promise<Class[]> {
    const classes = await this.classesIn(span.path);
    return classes.filter(({ symbol }) => contains(symbol.selection, startOf(span).position));
  }
}
