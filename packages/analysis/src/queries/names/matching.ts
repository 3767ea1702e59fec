import { dirname, extname, relative, sep } from "node:path";
import { groupBy } from "#lsp-client/collections.ts";
import type { Declaration } from "../../syntax/facts.ts";
import type { Workspace } from "../../workspace.ts";
import { type Declared, isLocal, type OutlinedFile, placeOf, signatureOf } from "../declared.ts";
import { isNamed, parseSegments, type Segment, spell, splitName } from "./selector.ts";

/** The declarations that one name stands for, such as overloads. The one to act on comes first. */
export type NamedSymbol = [Declared, ...Declared[]];

/** One name of a qualified name, with its declaration if that is in the same file. */
interface Link {
  name: string;
  declaration?: Declaration;
}

function partsOf({ name, role }: Declaration): string[] {
  return role === "namespace" ? splitName(name) : [name];
}

export function declares(declaration: Declaration, segment: Segment): boolean {
  return declaration.role !== "block" && isNamed(segment, partsOf(declaration).at(-1) ?? "");
}

/** Its containers, outermost first, and then itself. */
function chainOf({ parents, declaration }: Declared): Link[] {
  return [...parents, declaration].flatMap((each) => [
    ...(each.owner ?? []).map((name) => ({ name })),
    ...partsOf(each).map((name) => ({ name, declaration: each })),
  ]);
}

export function namesOf(declared: Declared): string[] {
  return chainOf(declared).map(({ name }) => name);
}

function outsideTransparent(declared: Declared): Declared {
  return { ...declared, parents: declared.parents.filter(({ isTransparent }) => !isTransparent) };
}

/** The names that a file goes by: the package that it declares, its module, its name in its package, and its path. */
export function moduleNames(
  workspace: Workspace,
  { path, namespace }: Pick<OutlinedFile, "path" | "namespace">,
): string[][] {
  const file = relative(workspace.root, path);
  const { code } = workspace;
  const stem = file.slice(0, file.length - extname(file).length);
  const names = [namespace, code.modulePath(path), code.pathInPackage(path), [stem]];
  return names.flatMap((parts) => (parts ? [parts.flatMap(splitName)] : []));
}

export function endsWith(names: string[], segments: Segment[]): boolean {
  const start = names.length - segments.length;
  return start >= 0 && segments.every((segment, index) => isNamed(segment, names[start + index] ?? ""));
}

/**
 * The candidates that a qualified name fits best. Containers come before modules, and a whole name before the end of
 * one. With `isWhole`, the segments are all the containers.
 */
export function fitting(
  workspace: Workspace,
  candidates: Declared[],
  segments: Segment[],
  isWhole = false,
): Declared[] {
  const isExactly = (names: string[]) => names.length === segments.length && endsWith(names, segments);
  const inFull = (declared: Declared) =>
    moduleNames(workspace, declared.file).map((module) => [...module, ...namesOf(declared)]);
  const readings: ((declared: Declared) => boolean)[] = isWhole
    ? [(declared) => isExactly(namesOf(declared))]
    : [
        (declared) => endsWith(namesOf(declared), segments),
        (declared) => inFull(declared).some(isExactly),
        (declared) => inFull(declared).some((names) => endsWith(names, segments)),
        (declared) => endsWith(namesOf(outsideTransparent(declared)), segments),
      ];
  for (const fits of readings) {
    const found = withHints(candidates.filter(fits), segments);
    if (found.length > 0)
      return outerOrInner(
        preferring(found, (each) => !isLocal(each)),
        segments,
      );
  }
  return [];
}

/** Those that pass, or all if none does. */
export function preferring<T>(items: T[], passes: (item: T) => boolean): T[] {
  const passing = items.filter(passes);
  return passing.length > 0 ? passing : items;
}

/**
 * A constructor may bear its type's name, and a function that of its variable: `const Row = memo(function Row() {})`.
 * The name means the outer one, unless it is given twice.
 */
function outerOrInner(found: Declared[], segments: Segment[]): Declared[] {
  const isInner = (each: Declared) =>
    each.declaration.role === "callable" && namesOf(each).at(-2) === each.declaration.name;
  if (!found.some(({ declaration: { role } }) => role === "type" || role === "value")) return found;
  const isTwice = segments.at(-2)?.name === segments.at(-1)?.name;
  return preferring(found, (each) => isInner(each) === isTwice);
}

export function withHints(candidates: Declared[], segments: Segment[]): Declared[] {
  let found = candidates;
  for (const [index, { hint, written }] of segments.entries()) {
    if (hint === undefined) continue;
    const linkOf = (declared: Declared) => chainOf(declared).at(index - segments.length);
    if (/^\d+$/.test(hint)) {
      found = found.filter((each) => placeOf(each).position.line + 1 === Number(hint));
      continue;
    }
    const signature = (declared: Declared) => {
      const declaration = linkOf(declared)?.declaration;
      return declaration ? signatureOf(declared.file, declaration) : "";
    };
    found = found.filter((each) => linkOf(each)?.name === written || signature(each).includes(hint));
    found = preferring(found, (each) =>
      hint ? signature(each) === hint : linkOf(each)?.declaration?.role === "callable",
    );
  }
  return found;
}

/** Sorts declarations into symbols. Overloads are one, and so are a stub and its module, or a prototype and its body. */
export function toSymbols(workspace: Workspace, declared: Declared[]): NamedSymbol[] {
  const languageOf = ({ file }: Declared) => workspace.code.languageOf(file.path)?.name ?? file.path;
  const moduleOf = ({ file }: Declared) =>
    `${dirname(file.path)}:${file.namespace ?? workspace.code.modulePath(file.path) ?? file.path}`;
  const isGlobal = ({ file, parents, declaration }: Declared) =>
    (parents[0] ?? declaration).isExported && !!workspace.code.languageOf(file.path)?.hasPrototypes;
  const alike = groupBy(
    declared,
    (each) => `${languageOf(each)}:${each.file.namespace}:${identityOf(workspace, each)}`,
  );
  const symbols = [...alike.values()].flatMap((same) => {
    const modules = [...groupBy(same, moduleOf).values()];
    if (modules.length === 1) return modules;
    const globals = modules.filter((group) => group.some(isGlobal));
    // Two programs may each define a global of one name.
    const isDefinedOnce = globals.filter((group) => group.some(isDefinition)).length <= 1;
    return isDefinedOnce && globals.length > 1
      ? [globals.flat(), ...modules.filter((group) => !globals.includes(group))]
      : modules;
  });
  return symbols.map(inOrderOfUse);
}

/** What tells apart two declarations of one name in one module. */
function identityOf(workspace: Workspace, declared: Declared): string {
  const { file, parents, declaration } = declared;
  // Two blocks of one type, or two functions of one name, each have members of their own.
  const scopes = parents.filter(({ role }) => role === "block" || role === "callable");
  const headings = scopes.map((scope) => signatureOf(file, scope));
  // A field is never one symbol with a method of its name.
  const distinctKinds = ["field", ...(workspace.code.languageOf(file.path)?.distinctKinds ?? [])];
  const kind = distinctKinds.find((each) => each === declaration.kind);
  return JSON.stringify([namesOf(declared), headings, scopeOf(workspace, declared), kind]);
}

/** Blocks and callbacks have no names, so namesakes in them differ by their place alone. Undefined for any other. */
function scopeOf(workspace: Workspace, { file, parents, declaration }: Declared): number | undefined {
  const chain = [...parents, declaration];
  const depth = parents.findLastIndex(({ role }) => role === "callable") + 1;
  const isLocal = depth > 0;
  const own = isLocal ? (chain[depth] as Declaration) : declaration;
  const siblings = (isLocal ? chain[depth - 1] : parents.at(-1))?.members ?? file.declarations;
  const bodies = siblings.filter(
    ({ name, kind, body, owner }) => body && name === own.name && kind === own.kind && `${owner}` === `${own.owner}`,
  );
  const isDefinedTwice =
    own.role === "callable" && bodies.length > 1 && workspace.code.languageOf(file.path)?.hasOneBodyPerFunction;
  if (!isLocal && !isDefinedTwice) return undefined;
  // The signatures of overloads belong to the body that follows them.
  return ((own.role === "callable" && bodies.find(({ at }) => at.start >= own.at.start)) || own).at.start;
}

/** Whether it has a body or a value. */
export function isDefinition({ declaration: { body, signature, whole } }: Declared): boolean {
  return body !== undefined || whole.end > signature.end + 1;
}

/** The file that defines it comes first, and then the shorter name, which is the module's and not its stub's. */
function inOrderOfUse(symbol: Declared[]): NamedSymbol {
  const files = [...groupBy(symbol, ({ file }) => file.path)];
  const rank = (group: Declared[]) => Number(!group.some(isDefinition));
  files.sort(([a, first], [b, second]) => rank(first) - rank(second) || a.length - b.length);
  return files.flatMap(([, group]) => group) as NamedSymbol;
}

/**
 * The shortest qualified name that selects this symbol and no other of `candidates`, which are all the declarations
 * of its name. Undefined where another of them shares its line and its signature.
 */
export function selectorOf(workspace: Workspace, symbol: NamedSymbol, candidates: Declared[]): string | undefined {
  const [declared] = symbol;
  const { file } = declared;
  const chain = chainOf(declared);
  const plain = chain.map(({ name }) => spell(name));
  const hinted = (link: Link) =>
    spell(link.name) + (link.declaration ? `(${signatureOf(file, link.declaration)})` : "");
  const spellings = [
    plain,
    plain.with(-1, `${plain.at(-1)}()`),
    ...chain.map((link, index) => plain.with(index, hinted(link))),
    chain.map(hinted),
    plain.with(-1, `${plain.at(-1)}(${placeOf(declared).position.line + 1})`),
  ];
  const selects = (parts: string[], among: Declared[], isWhole: boolean) => {
    const found = fitting(workspace, among, parseSegments(parts.join(".")), isWhole);
    return found.includes(declared) && found.every((each) => symbol.includes(each));
  };
  const [module = []] = moduleNames(workspace, file);
  const inFile = candidates.filter((each) => each.file.path === file.path);
  for (const parts of spellings) {
    if (!selects(parts, inFile, true)) continue;
    for (let length = 0; length <= module.length; length++) {
      const qualified = [...module.slice(module.length - length).map(spell), ...parts];
      if (selects(qualified, candidates, false)) return qualified.join(".");
    }
    return `${relative(workspace.root, file.path).replaceAll(sep, "/")}::${parts.join(".")}`;
  }
  return undefined;
}
