import { dirname, join } from "node:path";
import { HoverRequest } from "vscode-languageserver-protocol";
import { wordsOf } from "#analysis/imports/layout.ts";
import { affixesOf, builtUse, canBuild, hasFixedPart } from "#analysis/kin/built-names.ts";
import { conventionalUses } from "#analysis/kin/conventions.ts";
import { containerOf, declaredBy, filesHolding } from "#analysis/kin/lookups.ts";
import type { Kin, Occurrence, Possible, UseRules, UseSearch } from "#analysis/occurrences/rules.ts";
import { hasReceiver } from "#analysis/occurrences/text.ts";
import { paramsAt } from "#analysis/queries/ask.ts";
import { type Declared, holds, isLocal, placeOf } from "#analysis/queries/declared.ts";
import { wordAt } from "#analysis/queries/mentions.ts";
import { pathParts } from "#analysis/syntax/nodes.ts";
import { ancestors, isDependency } from "#lsp-client/files/paths.ts";
import { covers, type Place, type Span, startOf } from "#lsp-client/protocol/places.ts";
import { componentUses } from "../web/kin.ts";
import { scriptOf } from "../web/syntax.ts";
import { SCRIPT_CONVENTIONS } from "./conventions.ts";
import { type Lookup, readScriptFacts } from "./kin-facts.ts";
import {
  autoImportTwins,
  commonJsTwins,
  exportReadAt,
  inPackageTypings,
  typingTwins,
  unmatchedInPartners,
} from "./kin-modules.ts";
import { isPrototypeMember, Prototypes } from "./kin-prototypes.ts";
import { shapeUses } from "./kin-shapes.ts";
import { walk } from "./syntax/nodes.ts";
import { dialectOf } from "./syntax/parser.ts";

const SOFT_KEYWORDS = wordsOf(`type get set from of async module namespace default delete catch new in is readonly
  string number boolean object`);

const isMember = ({ declaration, parents }: Declared) =>
  !!declaration.owner || parents.some(({ role }) => role !== "namespace");

/** For TypeScript and JavaScript, and for the components that hold them. */
export function scriptUses(search: UseSearch): UseRules {
  const { client, code } = search;
  const [first] = search.declarations;
  if (first && isDependency(client.service.disk.root, first.path)) return {};
  const offsetOf = ({ path, position }: Place) => client.service.sources.read(path)?.document.offsetAt(position) ?? -1;
  const prototypes = new Prototypes(search);
  // Where the server finds no definition, the syntax may.
  const declared =
    search.declared[0] ?? (first ? undefined : prototypes.memberReadAt(search.at.path, offsetOf(search.at)));
  const starts = first
    ? search.declarations.map(startOf)
    : [exportReadAt(search, search.at.path, offsetOf(search.at)) ?? search.at];
  const isTopLevel = !!declared && declared.parents.length === 0 && !declared.declaration.owner;
  const components = componentUses(search);
  const { kin: filled, ...shapes } = shapeUses(search);
  let namesakes: Declared[] | undefined;
  const acrossTypings = () => (namesakes ??= declared ? inPackageTypings(search, declared) : []);
  const mayBeTypedAs = (definitions: Span[]) =>
    !!declared &&
    [...unmatchedInPartners(search, declared), ...acrossTypings()].some((each) => covers(definitions, placeOf(each)));
  let isAutoImported = false;
  let isCommonJs = false;
  return {
    async kin(): Promise<Kin[]> {
      const autoImports = declared ? autoImportTwins(search, declared) : [];
      isAutoImported = autoImports.length > 0;
      const typings = search.declared.flatMap((each) => typingTwins(search, each));
      const commonJs = [...starts, ...typings].flatMap((place) => commonJsTwins(search, place.path, offsetOf(place)));
      const exported = commonJs.flatMap((place) => declaredBy(search, wordAt(place, search.name)) ?? []);
      typings.push(...exported.flatMap((each) => typingTwins(search, each)));
      isCommonJs = commonJs.length > 0;
      // The server gives a class's kin. This call only prepares `judge`, for instances that a constructor function holds.
      const isInScriptClass = declared?.parents.at(-1)?.kind === "class" && dialectOf(declared.file.path) === "jsx";
      if (declared && isInScriptClass) prototypes.kinOf(declared);
      return [
        ...((await filled?.()) ?? []),
        ...autoImports,
        ...commonJs,
        ...typings,
        ...(declared && isPrototypeMember(declared) ? prototypes.kinOf(declared) : []),
      ];
    },
    ...components,
    ...shapes,
    async judgeResolved(occurrence, definitions) {
      if (mayBeTypedAs(definitions)) return { kind: "unresolved" };
      if (definitions.length === 0 && isOfErrorText(search, occurrence)) return "other";
      const isExport = isTopLevel && !isCommonJs && code.links(declared.file.path)?.isGlobal === false;
      if (isExport && definitions.length === 0 && (await isMappedKey(search, occurrence))) return "other";
      return shapes.judgeResolved?.(occurrence, definitions) ?? components.judgeResolved?.(occurrence, definitions);
    },
    judge(occurrence) {
      const read =
        isCommonJs && occurrence.kind === "code" && exportReadAt(search, occurrence.path, occurrence.at.start);
      if (read && covers(search.declarations, read)) return "confirmed";
      if (acrossTypings().some((each) => covers([occurrence], placeOf(each))))
        return { kind: "unresolved", detail: "only its name ties the package's typings to its code" };
      if (isKeywordAt(search, occurrence)) return "other";
      if (isPlainString(search, occurrence)) return "mention";
      return components.judge?.(occurrence) ?? prototypes.judge(occurrence);
    },
    hiddenUses: async () =>
      declared ? [...(await conventionsOf(search, declared)), ...lookupsOf(search, declared)] : [],
    isUnexported: isTopLevel && !declared.declaration.isExported,
    get needsImport() {
      return isTopLevel && !isAutoImported && code.links(declared.file.path)?.isGlobal === false;
    },
  };
}

/** A type that maps string literals to keys has properties that nothing declares. A module's exports are none of them. */
async function isMappedKey({ client, call }: UseSearch, occurrence: Occurrence): Promise<boolean> {
  const { path, kind, word } = occurrence;
  if (kind !== "code" || !hasReceiver(occurrence) || !client.service.handles(path)) return false;
  const reply = await client.request(call, HoverRequest.type, paramsAt(client, call, startOf(occurrence)));
  return JSON.stringify(reply?.contents ?? "").includes(`(property) ${word}: `);
}

/** A caught error has no type, but its message is a string all the same. */
function isOfErrorText({ client, code }: UseSearch, { path, at }: Occurrence): boolean {
  return client.service.handles(path) && !!code.derived(path, readScriptFacts)?.ofErrorTexts.has(at.start);
}

/** A member can be called `type` or `get`, which are also keywords where no name stands. */
function isKeywordAt({ code }: UseSearch, { path, kind, word, at }: Occurrence): boolean {
  const isScript = code.languageOf(path)?.fileTypes.includes(".ts");
  if (kind !== "code" || !SOFT_KEYWORDS.has(word) || !isScript || !code.outline(path)?.isClean) return false;
  return code.derived(path, readSoftNames)?.has(at.start) === false;
}

function readSoftNames(text: string, path: string): Set<number> {
  const starts = new Set<number>();
  walk(scriptOf(text, path).tree(), (node) => {
    const isName = node.type === "Identifier" || node.type === "JSXIdentifier";
    if (isName && SOFT_KEYWORDS.has(node.name)) starts.add(node.start);
    return true;
  });
  return starts;
}

function isPlainString({ client, code }: UseSearch, { path, kind, at }: Occurrence): boolean {
  if (
    kind !== "string" ||
    !client.service.handles(path) ||
    code.links(path)?.imports.some((each) => holds(each.at, at.start))
  )
    return false;
  const { testTitles = [], typeNames = [] } = code.derived(path, readScriptFacts) ?? {};
  return [testTitles, typeNames].some((strings) => strings.some((each) => holds(each, at.start)));
}

async function conventionsOf(search: UseSearch, declared: Declared): Promise<Possible[]> {
  const { file, declaration, parents } = declared;
  if (!isMember(declared) && (parents.length > 0 || !declaration.isExported)) return [];
  const { disk, sources } = search.client.service;
  return conventionalUses(search, declared, SCRIPT_CONVENTIONS, {
    isMember: isMember(declared),
    typeNames: async () => parents.at(-1)?.bases?.flatMap(({ name }) => pathParts(name).slice(-1)) ?? [],
    usesPackage: (name) =>
      [...ancestors(dirname(file.path), disk.root)].some((folder) =>
        sources.read(join(folder, "package.json"))?.text.includes(JSON.stringify(name)),
      ),
  });
}

/** The lines such as ``this[`on${event}`]`` that can find a member, or an export through its module's namespace. */
function lookupsOf(search: UseSearch, declared: Declared): Possible[] {
  const { code, client, name } = search;
  const { file, declaration, parents } = declared;
  const isReachable = isMember(declared)
    ? !isLocal(declared) || parents.at(-1)?.role !== "callable"
    : declaration.isExported;
  if (!isReachable || declaration.role === "type") return [];
  const { prefixes, suffixes } = affixesOf(name);
  // In `on${event}` the dollar sign is part of the word.
  const words = [
    ...prefixes.flatMap((prefix) => [`\`${prefix}$`, `"${prefix}"`, `'${prefix}'`]),
    ...suffixes.flatMap((suffix) => [`}${suffix}\``, `"${suffix}"`, `'${suffix}'`]),
  ];
  const holder = containerOf(declared).at(-1);
  const mayCallAny = (text: string) => text.includes("this[") || (!!holder && text.includes(`${holder}[`));
  const holding = [...prefixes.flatMap((prefix) => [prefix, `${prefix}$`]), ...suffixes].flatMap((word) =>
    filesHolding(search, word),
  );
  const paths = [...new Set([file.path, ...holding])].filter((path) => {
    const text = client.service.sources.read(path)?.text ?? "";
    return words.some((word) => text.includes(word)) || (path === file.path && mayCallAny(text));
  });

  const isRelated = (path: string) =>
    path === file.path ||
    code.imports.dependents([path]).includes(file.path) ||
    code.imports.dependents([file.path]).includes(path);
  const isNamespace = (path: string, { holder }: Lookup) =>
    holder === "exports"
      ? path === file.path
      : !!code.links(path)?.imports.some(({ alias }) => alias && alias.name === holder);
  const canReach = (path: string, lookup: Lookup) => {
    if (!isMember(declared)) return hasFixedPart(lookup) && isNamespace(path, lookup) && isRelated(path);
    if (hasFixedPart(lookup)) return lookup.holder !== "this" || isRelated(path);
    // Where types are checked, a key that no longer exists is an error.
    const isUntyped = dialectOf(path) === "jsx" && path === file.path;
    return isUntyped && lookup.isCalled && declaration.role === "callable" && [holder, "this"].includes(lookup.holder);
  };
  return paths.flatMap((path) =>
    (code.derived(path, readScriptFacts)?.lookups ?? [])
      .filter((lookup) => canBuild(lookup, name) && canReach(path, lookup))
      .flatMap((lookup) => builtUse(search, path, lookup)),
  );
}
