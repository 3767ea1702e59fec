// A file that moves to another folder joins that folder's package, so the names that cross the new border get a qualifier.

import { basename, dirname } from "node:path";
import { slashed } from "#analysis/changes/paths/notations.ts";
import type { Relocation } from "#analysis/changes/paths/relocation.ts";
import type { Binding } from "#analysis/imports/rules.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { FileMove } from "#analysis/language.ts";
import { holds } from "#analysis/queries/declared.ts";
import type { Name } from "#analysis/syntax/facts.ts";
import { beforeSpace, outerFirst } from "#analysis/syntax/nodes.ts";
import { applyReplacements, type Replacement } from "#lsp-client/edits/text-edits.ts";
import { pathsUnder } from "#lsp-client/files/listings.ts";
import { readGoFacts, readGoNames } from "./kin-facts.ts";

export interface Package {
  name: string;
  /** Its import path. */
  path: string;
}

const TESTS = "_test";
const isExported = (name: string) => /^\p{Lu}/u.test(name);
const packageOf = (code: CodeIndex, path: string) => code.outline(path)?.namespace?.at(-1);
const bindingOf = ({ name, path }: Package): Binding => ({ local: name, specifier: path });

function filesIn(code: CodeIndex, folder: string): string[] {
  return pathsUnder(code.files(), folder).filter((path) => dirname(path) === folder && path.endsWith(".go"));
}

function peersOf(code: CodeIndex, path: string): string[] {
  return filesIn(code, dirname(path)).filter(
    (peer) => peer !== path && packageOf(code, peer) === packageOf(code, path),
  );
}

function namesDeclaredIn(code: CodeIndex, paths: string[]): Set<string> {
  const declarations = paths.flatMap((path) => code.outline(path)?.declarations ?? []);
  return new Set(
    declarations.filter(({ owner, name }) => !owner && !["_", "init"].includes(name)).map(({ name }) => name),
  );
}

/** Where a file uses these names of its own package. A name that may be a local or a field is left to the compiler. */
function plainUses(code: CodeIndex, path: string, names: Set<string>): Name[] {
  const facts = code.derived(path, readGoFacts);
  return (code.derived(path, readGoNames) ?? []).filter(
    ({ name, at: { start } }) =>
      names.has(name) &&
      !facts?.operands.has(start) &&
      !facts?.keys.has(start) &&
      !facts?.locals.get(name)?.some((scope) => holds(scope, start)),
  );
}

/** The `owner.` before each name that the file takes from that package, with the name. */
function qualifiersOf(code: CodeIndex, path: string, text: string, owner: Package) {
  const facts = code.derived(path, readGoFacts);
  const imported = code.links(path)?.imports.find(({ specifier }) => specifier === owner.path);
  const local = imported && (imported.alias?.name ?? owner.name);
  return (code.derived(path, readGoNames) ?? []).flatMap(({ name, at }) => {
    const isHidden = facts?.locals.get(local ?? "")?.some((scope) => holds(scope, at.start));
    if (!local || facts?.operands.get(at.start) !== local || isHidden) return [];
    return { name, start: beforeSpace(text, beforeSpace(text, at.start) - 1) - local.length, end: at.start };
  });
}

/** The name of the package that a folder holds, or would get. */
export function packageNameIn(code: CodeIndex, folder: string, moved: string): string {
  const names = filesIn(code, folder).flatMap((path) => packageOf(code, path) ?? []);
  const own = names.find((name) => !name.endsWith(TESTS) && name !== "main") ?? names[0];
  const fresh = packageOf(code, moved) === "main" ? "main" : basename(folder).replace(/[^\p{L}\p{N}_]/gu, "");
  return own?.replace(/_test$/, "") ?? fresh;
}

/** The new texts of the moved file, of the package that it leaves, and of that package's importers. */
export function textsAfterMove(
  { server, code, imports, from, to }: FileMove,
  old: Package,
  next: Package,
): Map<string, string> {
  const texts = new Map<string, string>();
  const textOf = (path: string) => server.sources.readIfText(path)?.text ?? "";
  const qualify = (uses: Name[], { name }: Package): Replacement[] =>
    uses.filter((use) => isExported(use.name)).map(({ at }) => ({ start: at.start, end: at.start, text: `${name}.` }));
  const edit = (path: string, replacements: Replacement[], needed: Package | undefined) => {
    if (replacements.length === 0) return;
    const edited = applyReplacements(textOf(path), replacements.sort(outerFirst));
    const complete = imports.add(path, edited, needed ? [bindingOf(needed)] : []);
    texts.set(path, imports.removeUnused(path, textOf(path), complete).text);
  };

  const written = packageOf(code, from) ?? "";
  const isOuterTest = written.endsWith(TESTS);
  const clause = code.derived(from, readGoFacts)?.packageName;
  const peers = isOuterTest ? [] : peersOf(code, from);
  const borrowed = qualify(plainUses(code, from, namesDeclaredIn(code, peers)), old);
  const joined = isOuterTest ? [] : qualifiersOf(code, from, textOf(from), next).map((at) => ({ ...at, text: "" }));
  const renamed = clause ? [{ ...clause, text: next.name + (isOuterTest ? TESTS : "") }] : [];
  edit(from, [...renamed, ...borrowed, ...joined], borrowed.length > 0 ? old : undefined);
  if (isOuterTest) return texts;

  const own = namesDeclaredIn(code, [from]);
  for (const peer of peers) edit(peer, qualify(plainUses(code, peer, own), next), next);
  for (const path of server.sources
    .mentioning(server.files, old.path)
    .filter((each) => each !== from && !texts.has(each))) {
    const isInNext = dirname(path) === dirname(to) && packageOf(code, path) === next.name;
    const present = code.links(path)?.imports.find(({ specifier }) => specifier === next.path);
    const text = isInNext ? "" : `${present?.alias?.name ?? next.name}.`;
    const moved = qualifiersOf(code, path, textOf(path), old).filter(({ name }) => own.has(name));
    edit(
      path,
      moved.map((at) => ({ ...at, text })),
      isInNext || present ? undefined : next,
    );
  }
  return texts;
}

/** A private name that the move would put out of reach. No check sees that in a file of another build. */
export function lostPrivateName(code: CodeIndex, path: string, move: Relocation): string | undefined {
  if (move.isFolder || dirname(path) === dirname(move.newPathOf(path))) return undefined;
  const peers = peersOf(code, path);
  const [own, theirs] = [namesDeclaredIn(code, [path]), namesDeclaredIn(code, peers)];
  for (const user of [path, ...peers]) {
    const use = plainUses(code, user, user === path ? theirs : own).find(({ name }) => !isExported(name));
    if (use) return `${slashed(move.root, user)} uses ${use.name}, which is private and would be in another package`;
  }
  return undefined;
}
