// What the languages' rules for uses need to look up, whatever the language.
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Kin, UseSearch } from "../occurrences/rules.ts";
import { type Declared, declaredIn, keyOf, type OutlinedFile, placeOf } from "../queries/declared.ts";
import type { Declaration, Extent } from "../syntax/facts.ts";

type Reading = Pick<UseSearch, "client" | "code" | "name">;

function outlineIn({ client, code }: Reading, path: string): OutlinedFile | undefined {
  const outline = code.outline(path);
  const source = outline && client.service.sources.read(path);
  return outline && source && { path, source, declarations: outline.declarations, namespace: outline.namespace };
}

export function declarationsIn(
  search: Reading,
  path: string,
  accepts: (declaration: Declaration) => boolean,
): Declared[] {
  const file = outlineIn(search, path);
  return file ? declaredIn(file, accepts) : [];
}

/** The declarations of a name in these files. */
export function namesakesIn(search: Reading, paths: string[], name = search.name): Declared[] {
  return paths.flatMap((path) => declarationsIn(search, path, (each) => each.name === name && each.role !== "block"));
}

/** The declaration whose name starts where the span does. */
export function declaredBy(search: UseSearch, { path, range }: Span): Declared | undefined {
  const file = outlineIn(search, path);
  const offset = file?.source.document.offsetAt(range.start);
  return file && declaredIn(file, ({ at, role }) => role !== "block" && at.start === offset)[0];
}

export function spanIn({ client }: UseSearch, path: string, { start, end }: Extent): Span | undefined {
  const document = client.service.sources.read(path)?.document;
  return document && { path, range: { start: document.positionAt(start), end: document.positionAt(end) } };
}

export function spanOf({ file, declaration: { at } }: Declared): Span {
  const { document } = file.source;
  return { path: file.path, range: { start: document.positionAt(at.start), end: document.positionAt(at.end) } };
}

/** The workspace's own files, in the symbol's language or one that shares its imports, that hold another word. */
export function filesHolding(search: UseSearch, word: string): string[] {
  search.call.footprint.words.add(word);
  return filesSpelling(search, word);
}

/** Like `filesHolding`, where most such files will not matter. The caller adds those that do to the footprint. */
export function filesSpelling({ code, client, at }: UseSearch, word: string): string[] {
  const modules = code.languageOf(at.path)?.modules;
  return client.service.sources
    .mentioning(code.files(), word)
    .filter((path) => code.languageOf(path)?.modules === modules);
}

/** The names of the types and namespaces around it, however the language writes them. */
export function containerOf({ parents, declaration }: Declared): string[] {
  return [...parents, declaration].flatMap((each) => [...(each.owner ?? []), each.name]).slice(0, -1);
}

export function hasSameContainer(a: Declared, b: Declared): boolean {
  return containerOf(a).join(".") === containerOf(b).join(".");
}

export function isSameDeclaration(a: Declared, b: Declared): boolean {
  return keyOf(a) === keyOf(b);
}

export function toKin(relation: Kin["relation"], declarations: Declared[]): Kin[] {
  return declarations.map((declared) => ({ ...placeOf(declared), relation }));
}

/** Whether one of a file's imports leads to one of these files. */
export function leadsTo(resolution: string[] | string, paths: string[]): boolean {
  return Array.isArray(resolution) && resolution.some((path) => paths.includes(path));
}
