import { dirname, sep } from "node:path";
import { conventionalUses, reliedOn } from "#analysis/kin/conventions.ts";
import {
  containerOf,
  declarationsIn,
  declaredBy,
  hasSameContainer,
  isSameDeclaration,
  leadsTo,
  namesakesIn,
  spanOf,
  toKin,
} from "#analysis/kin/lookups.ts";
import type { Kin, Occurrence, Possible, UseRules, UseSearch, Verdict } from "#analysis/occurrences/rules.ts";
import { before } from "#analysis/occurrences/text.ts";
import { locate } from "#analysis/queries/ask.ts";
import { type Declared, enclosing, holds, isLocal, keyOf, placeOf } from "#analysis/queries/declared.ts";
import type { Import } from "#analysis/syntax/facts.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { GO_CONVENTIONS } from "./conventions.ts";
import { constraintsOf } from "./inputs.ts";
import { encodedUses } from "./kin-encoded.ts";
import { readGoFacts } from "./kin-facts.ts";

const DIRECTIVES = ["//go:linkname", "//export"];

const isMember = (declared: Declared) => containerOf(declared).length > 0;
const isInterfaceMethod = ({ declaration }: Declared) => declaration.kind === "method" && !declaration.owner;

export function goUses(search: UseSearch): UseRules {
  const [declared] = search.declared;
  const [place] = search.declarations;
  if (!place || isDependency(search.client.service.disk.root, place.path)) return {};
  if (!declared || isLocal(declared)) return { hiddenUses: () => encodedUses(search, place) };
  // A package may have any number of these, and nothing can name one.
  if (search.name === "init" && !isMember(declared)) return { hiddenUses: () => hiddenUsesOf(search, declared) };
  const examples = examplesOf(search, declared);
  return {
    async kin() {
      const relatives = mayHaveRelatives(search, declared) ? await relativesOf(search, declared) : [];
      const twins = [declared, ...relatives.map(({ member }) => member)].flatMap((each) => twinsOf(search, each));
      return [...relatives.flatMap(({ member, relation }) => toKin(relation, [member])), ...toKin("twin", twins)];
    },
    spellings: (name) => examples.map(([prefix, suffix]) => prefix + name + suffix),
    judge(occurrence) {
      const { path, kind, word } = occurrence;
      if (!path.endsWith(".go")) return undefined;
      if (word.startsWith("Example") && word !== search.name)
        return dirname(path) === dirname(declared.file.path) ? "confirmed" : "other";
      if (kind === "comment")
        return DIRECTIVES.some((each) => before(occurrence).endsWith(each))
          ? { kind: "convention", detail: "a directive" }
          : undefined;
      if (kind === "string" && isUnreflected(declared) && !isInImport(search, occurrence)) return "mention";
      if (kind === "string" && isInTitle(search, occurrence)) return "mention";
      if (kind !== "code" || word !== search.name) return undefined;
      return isMember(declared) ? judgeMember(search, occurrence) : judgeTopLevel(search, declared, occurrence);
    },
    hiddenUses: () => hiddenUsesOf(search, declared),
  };
}

/** Reflection finds no constant or variable by its name. Only a plugin, which is a `main` package, offers its variables. */
function isUnreflected(declared: Declared): boolean {
  const { declaration, file } = declared;
  const isOffered = declaration.kind === "variable" && file.namespace?.at(-1) === "main";
  return declaration.role === "value" && !isMember(declared) && !isOffered;
}

function isInTitle({ code }: UseSearch, { path, at }: Occurrence): boolean {
  return path.endsWith("_test.go") && !!code.derived(path, readGoFacts)?.titles.some((title) => holds(title, at.start));
}

function isInImport({ code }: UseSearch, { path, at }: Occurrence): boolean {
  return !!code.links(path)?.imports.some((each) => holds(each.at, at.start));
}

/** One package can declare a name twice only under different build constraints. */
function twinsOf(search: UseSearch, declared: Declared): Declared[] {
  const isConstrained = (path: string) => constraintsOf(search.client.service, search.code, path) !== undefined;
  const candidates = isConstrained(declared.file.path) ? search.files.filter((path) => path.endsWith(".go")) : [];
  const files = candidates.filter((path) => isConstrained(path) && isInPackage(search, declared, path));
  return namesakesIn(search, files).filter(
    (each) => !isLocal(each) && hasSameContainer(each, declared) && !isSameDeclaration(each, declared),
  );
}

/** A file that `go:build ignore` leaves out is a program of its own. */
function isInPackage({ code, client }: UseSearch, { file }: Declared, path: string): boolean {
  if (path === file.path) return true;
  const isIgnored = (each: string) => client.service.sources.read(each)?.text.includes("//go:build ignore");
  if (dirname(path) !== dirname(file.path) || isIgnored(path) || isIgnored(file.path)) return false;
  return code.outline(path)?.namespace?.join() === file.namespace?.join();
}

/** Only a method of its own package can match an unexported one. Ruling that out spares gopls a slow search. */
function mayHaveRelatives(search: UseSearch, declared: Declared): boolean {
  const { declaration, file } = declared;
  if (declaration.kind !== "method") return false;
  if (declaration.isExported) return true;
  const { sources, disk } = search.client.service;
  const folder = dirname(file.path);
  const mayDeclare = (path: string) => {
    const text = sources.readIfText(path)?.text ?? "";
    return offsetsOfWord(text, search.name).some((offset) => text[offset - 1] !== ".");
  };
  const files = disk
    .filesUnder(folder, { key: "go sources", accepts: (name) => name.endsWith(".go"), ignored: true })
    .filter((path) => dirname(path) === folder && mayDeclare(path));
  return namesakesIn(search, files).some((each) => !isSameDeclaration(each, declared));
}

/** The interfaces that a method satisfies, their other implementers, and so on. */
async function relativesOf(search: UseSearch, start: Declared) {
  const { client, call, code } = search;
  const isOwn = ({ file }: Declared) => !isDependency(client.service.disk.root, file.path);
  // Any `Name() string` satisfies some library's interface. Only a library that the file imports is likely to ask.
  const isImportedBy = ({ file }: Declared, { file: library, parents }: Declared) =>
    !!parents.at(-1)?.isExported &&
    !!code
      .links(file.path)
      ?.imports.some(({ specifier }) => withoutVersions(dirname(library.path)).endsWith(`/${specifier}`));
  const family = new Map([[keyOf(start), { member: start, relation: "twin" as Kin["relation"] }]]);
  for (const { member } of family.values()) {
    if (!isOwn(member)) continue;
    const spans = await locate(client, call, "implementation", placeOf(member)).catch((error) =>
      isFailure(error, "server") ? [] : Promise.reject(error),
    );
    for (const found of spans.flatMap((span) => declaredBy(search, span) ?? [])) {
      const isKin = isOwn(found) || (!isInterfaceMethod(member) && isImportedBy(member, found));
      if (!isKin || family.has(keyOf(found)) || found.declaration.name !== search.name) continue;
      const relation = member !== start ? "sibling" : isInterfaceMethod(found) ? "base" : "override";
      family.set(keyOf(found), { member: found, relation });
    }
  }
  return [...family.values()].slice(1);
}

/** A folder of the module cache as an import path would end. */
function withoutVersions(folder: string): string {
  return folder
    .split(sep)
    .map((part) => part.split("@")[0])
    .join("/");
}

/** Go's scopes settle a top-level name without types, and so also in a file of another platform or build tag. */
function judgeTopLevel(search: UseSearch, declared: Declared, { path, at, word }: Occurrence): Verdict | undefined {
  const { code } = search;
  const facts = code.derived(path, readGoFacts);
  const links = code.links(path);
  if (!facts || !links?.isClean) return undefined;
  const isShadowed = (name: string) => facts.locals.get(name)?.some((scope) => holds(scope, at.start));
  const imports = links.imports.filter((imported) =>
    leadsTo(
      code.resolve(path, imported),
      search.declarations.map((span) => span.path),
    ),
  );
  const isImportedAs = (name: string) =>
    imports.some(({ alias }) => (alias?.name ?? declared.file.namespace?.at(-1)) === name);
  const operand = facts.operands.get(at.start);
  if (operand !== undefined) {
    if (isImportedAs(operand)) return isShadowed(operand) ? undefined : "confirmed";
    // An embedded type is also a field of its name.
    return declared.declaration.role === "type" || operand === declared.file.namespace?.at(-1) ? undefined : "other";
  }
  if (facts.labels.has(at.start)) return "other";
  if (facts.keys.has(at.start)) return undefined;
  if (!isInPackage(search, declared, path) && !isImportedAs(".")) return "other";
  return isShadowed(word) ? undefined : "confirmed";
}

/** A member is only selected or given as a key. On a method's own receiver, it is that type's. */
function judgeMember({ code, declared }: UseSearch, { path, at, source }: Occurrence): Verdict | undefined {
  const facts = code.derived(path, readGoFacts);
  const outline = code.outline(path);
  if (!facts || !outline?.isClean || facts.keys.has(at.start)) return undefined;
  const operand = facts.operands.get(at.start);
  const isPackage = ({ alias, specifier }: Import) => (alias?.name ?? specifier.split("/").at(-1)) === operand;
  const isHidden = facts.locals.get(operand ?? "")?.some((scope) => holds(scope, at.start));
  if (code.links(path)?.imports.some(isPackage) && !isHidden) return "other";
  if (!facts.labels.has(at.start))
    return declared.some(({ declaration }) => declaration.kind === "field") ? undefined : "other";
  const [method] = enclosing(outline.declarations, at.start, code.stretches);
  const isOnReceiver =
    !!operand && !!method?.owner && source.text.startsWith(`func (${operand} `, method.signature.start);
  const isOnlyOne = facts.locals.get(operand ?? "")?.filter((scope) => holds(scope, at.start)).length === 1;
  const isOwnType = declared.some(
    (each) => dirname(each.file.path) === dirname(path) && containerOf(each).join() === method?.owner?.join(),
  );
  return isOnReceiver && isOnlyOne && isOwnType ? "confirmed" : undefined;
}

/** What stands around the name in those of its examples. `go vet` fails on an example that names nothing. */
function examplesOf(search: UseSearch, declared: Declared): [string, string][] {
  if (!declared.declaration.isExported) return [];
  const { sources, disk } = search.client.service;
  const prefix = ["Example", ...containerOf(declared).map((type) => `${type}_`)].join("");
  const start = prefix + search.name;
  const folder = dirname(declared.file.path);
  return disk
    .filesUnder(folder, { key: "go tests", accepts: (name) => name.endsWith("_test.go") })
    .filter((path) => dirname(path) === folder && sources.read(path)?.text.includes(start))
    .flatMap((path) => declarationsIn(search, path, ({ name }) => name === start || name.startsWith(`${start}_`)))
    .map(({ declaration }) => [prefix, declaration.name.slice(start.length)]);
}

async function hiddenUsesOf(search: UseSearch, declared: Declared): Promise<Possible[]> {
  const { code } = search;
  const { file, declaration } = declared;
  const importsOf = (path: string) => code.links(path)?.imports.map(({ specifier }) => specifier) ?? [];
  if (declaration.kind === "function" && !declaration.body)
    return [reliedOn(declared, "assembly or the linker gives its body")];
  if (declaration.kind === "field") return encodedUses(search, spanOf(declared));
  return conventionalUses(search, declared, GO_CONVENTIONS, {
    isMember: isMember(declared),
    usesPackage: (path) => importsOf(file.path).includes(path),
  });
}
