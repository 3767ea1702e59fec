import { basename, dirname, extname } from "node:path";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { documentOf } from "#lsp-client/files/text.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { CodeIndex } from "../index/code-index.ts";
import type { Import } from "../syntax/facts.ts";
import type { Resolution } from "../syntax/modules.ts";
import type { Draft, States } from "./draft.ts";
import { textIn } from "./draft.ts";
import { targetsOf } from "./showing.ts";

export interface ImportChanges {
  /** An error at each import that led to code and no longer does. */
  broken: Problem[];
  /** The files that are known to import the same code as before, wherever it has moved. */
  preserved: Set<string>;
}

interface Resolved {
  imported: Import;
  resolution: Resolution;
}

/** Follows the imports of `paths`, which are files of `after`, in both states. It needs no server. */
export function compareImports(code: CodeIndex, { before, after, files }: States, paths: string[]): ImportChanges {
  // The disk's own resolver has its manifests read already.
  const resolverIn = (draft: Draft) => (draft.size > 0 ? code.resolveIn(draft) : code.resolve.bind(code));
  const [resolveBefore, resolveAfter] = [resolverIn(before), resolverIn(after)];
  const moves = [...files].flatMap(([to, { from }]) => (from ? [{ from, to }] : []));
  const movedTo = new Map(moves.map(({ from, to }) => [from, to]));
  const noLongerCode = new Map(
    moves
      .filter(({ from, to }) => code.tracesImports(from) && !code.tracesImports(to))
      .map(({ from, to }) => [to, from]),
  );
  const changes: ImportChanges = { broken: [], preserved: new Set() };
  const texts = new Map<string, string>();
  let renamesModuleInCode = false;
  for (const path of paths.filter((path) => code.tracesImports(path))) {
    const from = files.get(path)?.from ?? path;
    const [oldText, text] = [textIn(before, from), textIn(after, path)];
    const [oldLinks, links] = [code.links(from, oldText ?? ""), code.links(path, text ?? "")];
    if (oldText === null || text === null || !oldLinks || !links) continue;
    const old = oldLinks.imports.map((imported) => ({ imported, resolution: resolveBefore(from, imported) }));
    const now = links.imports.map((imported) => ({ imported, resolution: resolveAfter(path, imported) }));
    const earlier = new Map(old.map((each) => [keyOf(each.imported), each]));
    for (const { imported, resolution } of now) {
      const [target] = targetsOf(earlier.get(keyOf(imported))?.resolution ?? "unknown");
      const isAffected = target && (from !== path || after.get(target) === null);
      const lost = isAffected && !Array.isArray(resolution) ? target : noLongerCode.get(targetsOf(resolution)[0] ?? "");
      if (lost) changes.broken.push(brokenImport(path, text, imported, lost));
    }
    // The files of a package that they declare, as in Go and Java, use each other without imports.
    const standsAlone = () =>
      (!links.isGlobal || dirname(from) === dirname(path)) && !code.outline(path, text)?.namespace;
    const keepsItsMeaning = from === path || (extname(from) === extname(path) && standsAlone());
    if (links.isClean && keepsItsMeaning && leadAlike(old, now, movedTo)) changes.preserved.add(path);
    renamesModuleInCode ||= bindingsOf(oldLinks.imports) !== bindingsOf(links.imports);
    texts.set(path, text);
  }
  if (!renamesModuleInCode) return changes;

  // Code that names a module, as after `import a.b` or `mod b`, must have followed too.
  const oldNames = new Set(moves.flatMap(({ from, to }) => lostNames(code, from, to)));
  for (const [path, text] of texts) {
    if ([...oldNames].some((name) => stillNames(code, path, text, name))) changes.preserved.delete(path);
  }
  return changes;
}

function keyOf({ specifier, names }: Import): string {
  return JSON.stringify([specifier, names.map(({ name }) => name)]);
}

/** Differs when imports give the file other names. */
function bindingsOf(imports: Import[]): string {
  const bound = imports.flatMap(({ specifier, names, alias }) =>
    names.length > 0 || alias ? [...names.map((each) => (each.alias ?? each).name), alias?.name] : specifier,
  );
  return JSON.stringify(bound.filter(Boolean).sort());
}

/** Whether each import that reached a file still does, and no other import has begun or ceased to resolve. */
function leadAlike(old: Resolved[], now: Resolved[], movedTo: Map<string, string>): boolean {
  const reached = new Set(now.flatMap(({ resolution }) => targetsOf(resolution)));
  const wanted = old.flatMap(({ resolution }) => {
    const moved = targetsOf(resolution).filter((target) => movedTo.has(target));
    return moved.length > 0 ? moved : targetsOf(resolution).slice(0, 1);
  });
  const isReached = (target: string) => {
    const path = movedTo.get(target) ?? target;
    return reached.has(path) && extname(path) === extname(target);
  };
  const count = (all: Resolved[], kind: Resolution) => all.filter(({ resolution }) => resolution === kind).length;
  return (
    wanted.every(isReached) &&
    count(old, "unknown") === count(now, "unknown") &&
    count(old, "external") === count(now, "external")
  );
}

function lostNames(code: CodeIndex, from: string, to: string): string[] {
  const [old = [], now = []] = [code.modulePath(from), code.modulePath(to)];
  const lost = old.filter((part) => !now.includes(part));
  return lost.length > 0 ? lost : old.slice(-1);
}

function stillNames(code: CodeIndex, path: string, text: string, name: string): boolean {
  const offsets = offsetsOfWord(text, name);
  const imports = offsets.length > 0 ? (code.links(path, text)?.imports ?? []) : [];
  const bound = imports.flatMap(({ names, alias }) => [alias, ...names.map((each) => each.alias ?? each)]);
  if (bound.some((each) => each?.name === name)) return false;
  const isInImport = (offset: number) =>
    imports.some(({ statement }) => statement.start <= offset && offset < statement.end);
  return offsets.some((offset) => !isInImport(offset) && code.classify(path, offset, text) === "code");
}

function brokenImport(path: string, text: string, { specifier, at }: Import, target: string): Problem {
  const document = documentOf(text);
  return {
    path,
    range: { start: document.positionAt(at.start), end: document.positionAt(at.end) },
    severity: "error",
    message: `"${specifier}" would no longer lead to the code of ${basename(target)}.`,
    source: "sextant",
  };
}
