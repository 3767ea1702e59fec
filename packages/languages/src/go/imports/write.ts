import { dirname, join } from "node:path";
import { lineEnd, startsLine } from "#analysis/editing/lines.ts";
import {
  byCodePoint,
  firstAnswer,
  hasBlankLine,
  insertAt,
  linesAfter,
  placeStatement,
  removeStatement,
  textAt,
} from "#analysis/imports/layout.ts";
import type { Binding, ImportingFile, Splice, WrittenBinding } from "#analysis/imports/rules.ts";
import { partsBelow } from "#analysis/syntax/module-paths.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import { directivesOf } from "../manifest.ts";
import { type GoScope, packageNameOf } from "./read.ts";

export type GoFile = ImportingFile<GoScope>;

const [STANDARD, THIRD_PARTY, OWN] = [0, 1, 2];

export function specFor({ local, specifier, kind }: Binding): string {
  return `${kind || local !== packageNameOf(specifier) ? `${local} ` : ""}"${specifier}"`;
}

export function specifierOf(file: GoFile, target: string): string | undefined {
  // A package's external tests lie in its folder, and import it.
  if (dirname(target) === dirname(file.path) && !file.scope.packageClause?.name.endsWith("_test")) return undefined;
  return firstAnswer(ancestors(dirname(target)), (folder) => {
    const module = directivesOf(file.textOf(join(folder, "go.mod")) ?? "").find(([verb]) => verb === "module")?.[1];
    return module && [module, ...partsBelow(folder, dirname(target))].join("/");
  });
}

function originOf(file: GoFile, specifier: string): number {
  if (file.resolve(specifier) !== "external") return OWN;
  return specifier.split("/")[0]?.includes(".") ? THIRD_PARTY : STANDARD;
}

/** Whether a blank line parts imports of these two origins. Undefined unless the file has both. */
function separates(file: GoFile, one: number, other: number): boolean | undefined {
  const [first, second] = [one, other].map(
    (origin) => file.scope.imports.find(({ specifier }) => originOf(file, specifier) === origin)?.at.start,
  );
  return first === undefined || second === undefined
    ? undefined
    : hasBlankLine(file.text, Math.min(first, second), Math.max(first, second));
}

/** goimports gives the standard library a group. The project's own packages have one where the project shows it. */
function rankerFor(file: GoFile): (specifier: string) => number {
  let hasOwnGroup: boolean | undefined;
  const isMixed = separates(file, STANDARD, THIRD_PARTY) === false || separates(file, STANDARD, OWN) === false;
  return (specifier) => {
    const origin = isMixed ? STANDARD : originOf(file, specifier);
    if (origin !== OWN) return origin;
    hasOwnGroup ??= firstAnswer(file.models(), (model) => separates(model, THIRD_PARTY, OWN)) ?? false;
    return hasOwnGroup ? OWN : THIRD_PARTY;
  };
}

export function addImport(file: GoFile, binding: Binding): Splice[] {
  const { text, scope } = file;
  const spec = specFor(binding);
  // cgo reads the comment above an `import "C"` that stands alone.
  const usable = scope.declarations.filter(({ bindings }) => bindings.every(({ specifier }) => specifier !== "C"));
  const declaration = usable.find(({ isGrouped }) => isGrouped) ?? usable.at(-1);
  if (!declaration) {
    const above = scope.declarations.at(-1) ?? scope.packageClause;
    return [above ? linesAfter(text, above, `import ${spec}`, true) : insertAt(0, `import ${spec}\n\n`)];
  }
  const rankOf = rankerFor(file);
  const added = { rank: rankOf(binding.specifier), key: binding.specifier, lines: spec };
  const ranked = declaration.bindings.map(({ at, specifier }) => ({ ...at, rank: rankOf(specifier), key: specifier }));
  if (ranked.length > 0 && ranked.every(({ start }) => startsLine(text, start))) {
    // gofmt sorts each run of lines, so only one run can be the group.
    const peers = ranked.filter(({ rank }) => rank === added.rank);
    const firstRun = peers.filter(({ start }) => !hasBlankLine(text, peers[0]?.start ?? 0, start));
    return [
      placeStatement(text, firstRun.length > 0 ? firstRun : ranked, added, {
        orders: [byCodePoint],
        separatesGroups: true,
      }),
    ];
  }
  const end = declaration.isGrouped ? declaration.end : lineEnd(text, declaration.end);
  const written = ranked.map((each) => ({
    ...each,
    lines: textAt(text, { start: each.start, end: declaration.isGrouped ? each.end : end }),
  }));
  const sorted = [...written, added].sort((one, other) => one.rank - other.rank || (one.key < other.key ? -1 : 1));
  const lines = sorted.map(
    ({ rank, lines }, index) => `${rank > (sorted[index - 1]?.rank ?? rank) ? "\n" : ""}\t${lines}\n`,
  );
  return [{ start: declaration.start, end, text: `import (\n${lines.join("")})` }];
}

export function removeImport({ text, scope }: GoFile, binding: WrittenBinding): Splice[] {
  const isAlone = scope.declarations.some(({ bindings }) => bindings.length === 1 && bindings[0] === binding);
  return [removeStatement(text, isAlone ? binding.statement : binding.at)];
}
