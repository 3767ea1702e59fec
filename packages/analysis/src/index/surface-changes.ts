import { isDeepStrictEqual } from "node:util";
import { diffArrays } from "diff";
import type { Import } from "../syntax/facts.ts";
import type { SurfacePart } from "../syntax/surface.ts";
import type { CodeIndex } from "./code-index.ts";
import { PARSED_BYTES } from "./link-table.ts";

export interface TextChange {
  before: string;
  after: string;
}

/** Past this many differing parts, comparing them costs more than it can save. */
const MOST_CHANGED_PARTS = 400;

/**
 * The parts of a file's surface that an edit added or removed. Undefined where its effects cannot be told from them:
 * the file does not parse, has no surface, or an import came or went that matters beyond its names.
 */
export function changedParts(code: CodeIndex, path: string, { before, after }: TextChange): SurfacePart[] | undefined {
  if (before === after || staysInside(code, path, { before, after })) return [];
  const [old, now] = [before, after].map((text) => {
    const surface = code.surface(path, text);
    return surface && { ...surface, forms: surface.parts.map((part) => formOf(part, text)) };
  });
  if (!old || !now || !keepsLinks(code, path, { before, after })) return undefined;
  const differences = diffArrays(old.forms, now.forms, { maxEditLength: MOST_CHANGED_PARTS });
  if (!differences) return undefined;
  const changed: SurfacePart[] = [];
  let [inOld, inNow] = [0, 0];
  for (const { added, removed, count } of differences) {
    if (removed) changed.push(...old.parts.slice(inOld, inOld + count));
    if (added) changed.push(...now.parts.slice(inNow, inNow + count));
    if (!added) inOld += count;
    if (!removed) inNow += count;
  }
  return changed.length > 0 && (old.isUsedUnnamed || now.isUsedUnnamed) ? undefined : changed;
}

/** A quick way to tell that a small edit alters neither surface nor imports. False where it cannot. */
function staysInside(code: CodeIndex, path: string, { before, after }: TextChange): boolean {
  const [old, now] = code.editedSurface(path, before, after) ?? [];
  if (!old || !now) return false;
  return isDeepStrictEqual(
    old.map((part) => formOf(part, before)),
    now.map((part) => formOf(part, after)),
  );
}

/** False where an import came or went that matters beyond its names. */
function keepsLinks(code: CodeIndex, path: string, { before, after }: TextChange): boolean {
  const [old, now] = [before, after].map((text) => code.links(path, text));
  if (!old || !now || old.isGlobal !== now.isGlobal) return false;
  const relinked = differing(old.imports, now.imports);
  const kept = now.imports.filter((imported) => !relinked.includes(imported));
  return !relinked.some((imported) => reachesFar(code, path, imported, kept));
}

/** Whether an import came or went that may bring global declarations into the program, or take them out. */
export function mayMoveGlobals(code: CodeIndex, path: string, { before, after }: TextChange): boolean {
  if (!code.imports.of(path).hasGlobals || after.length > PARSED_BYTES) return false;
  const [old = [], now = []] = [before, after].map((text) => code.links(path, text)?.imports);
  return differing(old, now).some((imported) => {
    const targets = code.resolve(path, imported);
    if (Array.isArray(targets)) return targets.some((target) => code.links(target)?.isGlobal);
    return targets === "external" && imported.names.length === 0 && !imported.alias;
  });
}

function formOf({ shown, note = "", isPrivate = false }: SurfacePart, text: string): string {
  return `${isPrivate}\0${note}\0${shown.map(({ start, end }) => text.slice(start, end)).join("")}`;
}

/** The imports of modules that only one of the two lists names. */
function differing(old: Import[], now: Import[]): Import[] {
  const onlyIn = (some: Import[], others: Import[]) => {
    const specifiers = new Set(others.map(({ specifier }) => specifier));
    return some.filter(({ specifier }) => !specifiers.has(specifier));
  };
  return [...onlyIn(old, now), ...onlyIn(now, old)];
}

/**
 * Whether an import can matter to files that use none of its names. It may bring global declarations into the program,
 * make a submodule a member of its package, or close a cycle that is reported in another file.
 */
function reachesFar(code: CodeIndex, path: string, imported: Import, kept: Import[]): boolean {
  const targets = code.resolve(path, imported);
  if (code.imports.of(path).hasGlobals) return !Array.isArray(targets) || !isNear(code, path, targets, kept);
  if (targets === "external") return false;
  if (targets === "unknown") return true;
  const own = code.modulePath(path) ?? [];
  const isSubmodule = (target: string) => own.every((part, index) => code.modulePath(target)?.[index] === part);
  return targets.some(isSubmodule) || code.imports.dependents([path]).some((file) => targets.includes(file));
}

/** Whether the file's other imports bring these files into the program anyway, within two steps. */
function isNear(code: CodeIndex, path: string, [target]: string[], others: Import[]): boolean {
  const likeliest = (from: string, imports: Import[] = []) =>
    imports.flatMap((imported) => {
      const files = code.resolve(from, imported);
      return Array.isArray(files) ? files.slice(0, 1) : [];
    });
  const direct = likeliest(path, others).filter((file) => file !== path);
  return direct.some((file) => file === target || likeliest(file, code.links(file)?.imports).includes(target ?? ""));
}
