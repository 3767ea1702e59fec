import { conventionalUses, reliedOn } from "#analysis/kin/conventions.ts";
import { declaredBy, filesHolding, namesakesIn, toKin } from "#analysis/kin/lookups.ts";
import type { Kin, Occurrence, Possible, Reason, UseRules, UseSearch, Verdict } from "#analysis/occurrences/rules.ts";
import { before } from "#analysis/occurrences/text.ts";
import { locate } from "#analysis/queries/ask.ts";
import { type Declared, enclosing, holds, isLocal, keyOf } from "#analysis/queries/declared.ts";
import { spells } from "#analysis/queries/rename.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { spanKey, startOf } from "#lsp-client/protocol/places.ts";
import { PYTHON_CONVENTIONS } from "./conventions.ts";
import { Classes, classOf } from "./kin-classes.ts";
import { doctestJudge } from "./kin-doctests.ts";
import { readPythonFacts } from "./kin-facts.ts";
import { fixtureUses } from "./kin-fixtures.ts";
import { judgeKeys } from "./kin-keys.ts";
import { dispatchesOn, lookupsOf } from "./kin-lookups.ts";
import { parameterUses } from "./kin-parameters.ts";
import { twinsOf } from "./kin-twins.ts";

/** These register a function under its own name, as a command, a filter or a hook. */
const REGISTRARS = ["command", "group", "filter", "tag", "simple_tag", "template_filter", "hookimpl", "hookspec"];

/** A value of one of these types can be a module. */
const MODULE_TYPES = ["ModuleType", "object", "Any"];
const SETTING: Reason = { kind: "unresolved", detail: "settings are loaded from a module at run time" };

export function pythonUses(search: UseSearch): UseRules {
  const { client, code, declarations } = search;
  const declared = search.declared[0] ?? (declarations.length === 0 ? listedAt(search) : undefined);
  const { path, position } = declarations[0] ? startOf(declarations[0]) : search.at;
  const source = client.service.sources.read(path);
  if (!source || isDependency(client.service.disk.root, path)) return {};
  const offset = source.document.offsetAt(position);

  const isDecorated = !!declared && declared.declaration.whole.start < declared.declaration.signature.start;
  const fixture = (!declared || isDecorated) && fixtureUses(search, path, offset);
  if (fixture) return fixture;
  if (declared) return declaredUses(search, declared);
  const owner = code.derived(path, readPythonFacts)?.functions.findLast(({ whole }) => holds(whole, offset));
  return owner?.parameters.some(({ at }) => at.start === offset) ? parameterUses(search, path, owner, offset) : {};
}

/** The server resolves no entry of `__all__` or `__slots__`, so that is the declaration beside it. */
export function listedAt(search: Pick<UseSearch, "at" | "client" | "code" | "name">): Declared | undefined {
  const { at, code, client } = search;
  const offset = client.service.sources.read(at.path)?.document.offsetAt(at.position);
  if (offset === undefined || code.classify(at.path, offset) !== "string") return undefined;
  const entry = code.derived(at.path, readPythonFacts)?.strings.find((each) => holds(each.at, offset));
  if (!entry?.role.startsWith("__")) return undefined;
  return namesakesIn(search, [at.path]).find(({ parents }) =>
    entry.role === "__all__"
      ? parents.length === 0
      : parents.length > 0 && parents.every(({ whole }) => holds(whole, offset)),
  );
}

function declaredUses(search: UseSearch, declared: Declared): UseRules {
  const classes = new Classes(search);
  const owner = classOf(declared);
  const isField = !!owner && declared.declaration.kind !== "method" && declared.declaration.role !== "type";
  const files = search.files.filter((path) => search.client.service.handles(path));
  let keys = new Map<string, Verdict>();
  const judgeExample = doctestJudge(search, !!owner);
  return {
    async kin(): Promise<Kin[]> {
      const relatives = await classes.relativesOf(declared, files);
      const family = uniqueBy([declared, ...search.declared, ...relatives.map(({ member }) => member)], keyOf);
      if (owner && isField && (await classes.namesOf(owner)).includes("TypedDict")) {
        keys = await judgeKeys(search, classes, family);
      }
      const twins = family.flatMap((each) => twinsOf(search, each, files));
      return [
        ...relatives.flatMap(({ member, relation }) => toKin(relation, [member])),
        ...toKin("twin", [declared, ...twins]),
      ];
    },
    judge(occurrence) {
      const { path, at, kind } = occurrence;
      if (kind === "code" && !owner && isSettingsModule(search, declared) && isSetting(occurrence)) return SETTING;
      if (isLocal(declared) && !owner) return undefined;
      const example = judgeExample(occurrence);
      if (example || kind !== "string") return example;
      return keys.get(`${path}:${at.start}`) ?? judgeEntry(search, occurrence, !!owner);
    },
    judgeResolved: async (occurrence, definitions) =>
      !owner &&
      !definitions.some((span) => spells(search.client, span, occurrence.word)) &&
      (await isOnObject(search, occurrence))
        ? "other"
        : undefined,
    hiddenUses: () => hiddenUsesOf(search, classes, declared),
    needsImport: !owner,
    needsReceiver: !!owner,
  };
}

function isSettingsModule({ code }: UseSearch, { file }: Declared): boolean {
  return !!code.modulePath(file.path)?.some((part) => part.includes("settings"));
}

/** Django's `settings.DEBUG` reads the global of a module that no file has to import. */
function isSetting(occurrence: Occurrence): boolean {
  return occurrence.word === occurrence.word.toUpperCase() && before(occurrence).endsWith("settings.");
}

/** Whether it is an attribute of a class or of an instance, which cannot be a module's global. */
async function isOnObject(search: UseSearch, occurrence: Occurrence): Promise<boolean> {
  const { client, call } = search;
  const { path, source, at, kind } = occurrence;
  const isSelected = kind === "code" && source.text[at.start - 1] === ".";
  if (
    !isSelected ||
    !client.service.handles(path) ||
    !client.capabilities.supports("textDocument/typeDefinition", path)
  )
    return false;
  const types = await locate(client, call, "typeDefinition", {
    path,
    position: source.document.positionAt(at.start - 2),
  });
  const classes = types.map((span) => declaredBy(search, span)?.declaration);
  return classes.length > 0 && classes.every((each) => each?.kind === "class" && !MODULE_TYPES.includes(each.name));
}

/** An entry of `__all__`, `__slots__` or `__match_args__`, or a string that pytest reads. */
function judgeEntry({ code, declared }: UseSearch, occurrence: Occurrence, isMember: boolean): Verdict | undefined {
  const { path, at, source, word } = occurrence;
  const quote = source.text.charAt(at.end);
  if (!`"'`.includes(quote) || source.text[at.start - 1] !== quote) return undefined;
  if (!code.languageOf(path)?.fileTypes.includes(".py")) return undefined;
  const role = code.derived(path, readPythonFacts)?.strings.find((each) => each.at.start === at.start)?.role;
  if (!role) return undefined;
  if (role === "own name")
    return declared.some(({ file, declaration }) => file.path === path && holds(declaration.whole, at.start))
      ? "confirmed"
      : "other";
  if (!role.startsWith("__") || isMember === (role === "__all__")) return "other";
  const { declarations = [] } = code.outline(path) ?? {};
  const scope = isMember
    ? enclosing(declarations, at.start, code.stretches).findLast((each) => each.kind === "class")
    : undefined;
  if (declared.some(({ file, parents }) => file.path === path && parents.at(-1)?.at.start === scope?.at.start))
    return "confirmed";
  return (scope?.members ?? declarations).some(({ name }) => name === word) ? "other" : undefined;
}

async function hiddenUsesOf(search: UseSearch, classes: Classes, declared: Declared): Promise<Possible[]> {
  const { code, client } = search;
  if (isLocal(declared) && !classOf(declared)) return handedOnByLocals(search, declared);
  const members = search.declared.filter(
    (each) => (classOf(each) || each === declared) && !isDependency(client.service.disk.root, each.file.path),
  );
  const found: Possible[] = [];
  for (const each of uniqueBy(members, (member) => keyOf(classOf(member) ?? member))) {
    const owner = classOf(each);
    const type = owner ?? (each.declaration.bases?.length ? each : undefined);
    const conventional = await conventionalUses(search, each, PYTHON_CONVENTIONS, {
      isMember: !!owner,
      typeNames: async () => (type ? classes.namesOf(type) : []),
      // A class may have its framework's base by way of another module.
      usesPackage: (name) =>
        type
          ? filesHolding(search, name).length > 0
          : !!code.links(each.file.path)?.imports.some(({ specifier }) => specifier.split(".")[0] === name),
    });
    found.push(...conventional, ...registeredUses(search, each), ...(await lookupsOf(search, classes, each)));
  }
  if (declared.declaration.kind === "class") found.push(...dispatchesOn(search));
  return uniqueBy(found, spanKey);
}

function registeredUses({ code }: UseSearch, declared: Declared): Possible[] {
  const { file, declaration } = declared;
  if (declaration.whole.start === declaration.signature.start) return [];
  const found = code.derived(file.path, readPythonFacts)?.functions.find(({ at }) => at.start === declaration.at.start);
  const registrar = found?.decorators.find((each) => REGISTRARS.includes(each));
  return registrar && !found?.isNamedByDecorator ? [reliedOn(declared, `@${registrar} registers it`)] : [];
}

/** `locals()` gives away an inner function under its name, as in `property(**accessors())`. */
function handedOnByLocals({ code }: UseSearch, declared: Declared): Possible[] {
  const { file, declaration, parents } = declared;
  const { start = 0, end = 0 } = parents.at(-1)?.whole ?? {};
  const isCall = (offset: number) =>
    file.source.text.startsWith("locals()", start + offset) && code.classify(file.path, start + offset) === "code";
  const isHandedOn = offsetsOfWord(file.source.text.slice(start, end), "locals").some(isCall);
  return isHandedOn && declaration.role === "callable" ? [reliedOn(declared, "locals() hands it on")] : [];
}
