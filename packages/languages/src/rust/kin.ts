import { basename } from "node:path";
import { DOC_TEST } from "#analysis/changes/signature/doc-tests.ts";
import { reliedOn } from "#analysis/kin/conventions.ts";
import { containerOf, filesHolding, namesakesIn } from "#analysis/kin/lookups.ts";
import type { Occurrence, Possible, UseRules, UseSearch, Verdict } from "#analysis/occurrences/rules.ts";
import { after, before } from "#analysis/occurrences/text.ts";
import { type Declared, enclosing, holds, isLocal, keyOf } from "#analysis/queries/declared.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { hasWord, offsetsOfWord } from "#lsp-client/files/sources.ts";
import { readRustFacts } from "./kin-facts.ts";
import { attributesBefore, conditionalKin } from "./kin-twins.ts";

/** The strings of these attributes name no item. */
const PROSE_ATTRIBUTES = [
  "doc",
  "cfg",
  "path",
  "deprecated",
  "must_use",
  "should_panic",
  "ignore",
  "allow",
  "expect",
  "error",
];
const PROSE_KEYS = ["feature", "rename", "alias", "tag", "content", "help", "about", "long", "name"];
/** These derive a name that the outside sees from each field's and variant's own. */
const NAMING_DERIVES = [
  "Serialize",
  "Deserialize",
  "Parser",
  "Args",
  "Subcommand",
  "ValueEnum",
  "FromRow",
  "EnumString",
];
const EXPORTING_ATTRIBUTES = ["no_mangle", "wasm_bindgen", "pyfunction", "proc_macro", "proc_macro_attribute"];
/** The words after a fence with which rustdoc still compiles the block. */
const TESTED_FENCES = ["", "rust", "no_run", "should_panic", "edition2018", "edition2021", "edition2024"];

export function rustUses(search: UseSearch): UseRules {
  const [declared] = search.declared;
  if (!declared || isLocal(declared) || isDependency(search.client.service.disk.root, declared.file.path)) return {};
  let isUnique: boolean | undefined;
  const hasNoNamesake = () => {
    const own = new Set(search.declared.map(keyOf));
    isUnique ??= namesakesIn(
      search,
      search.files.filter((path) => path.endsWith(".rs")),
    ).every((each) => own.has(keyOf(each)));
    return isUnique;
  };
  return {
    kin: async () => conditionalKin(search, declared),
    judge: (occurrence) => judgeBySyntax(search, declared, occurrence),
    judgeResolved: (occurrence, definitions) =>
      definitions.length === 0 && occurrence.kind === "code"
        ? judgeInactive(search, declared, occurrence, hasNoNamesake)
        : undefined,
    hiddenUses: async () => hiddenUsesOf(declared),
  };
}

function judgeBySyntax(search: UseSearch, declared: Declared, occurrence: Occurrence): Verdict | undefined {
  const { path, kind, at, source } = occurrence;
  if (path.endsWith(".md")) return isInDocTest(occurrence, [""]) && isIncluded(search, path) ? DOC_TEST : undefined;
  if (!path.endsWith(".rs")) return undefined;
  if (kind !== "string" && isOnOtherType(search, occurrence)) return kind === "code" ? "other" : "mention";
  if (kind === "comment") {
    // A doc test is a crate of its own, which can declare a trait's method again, but no method of a type's own.
    const isOwnItem = isInherent(declared) && before(occurrence).endsWith("fn");
    const isTested = !isOwnItem && mayNameIt(declared, occurrence) && isInDocTest(occurrence, ["///", "//!"]);
    return isTested ? DOC_TEST : undefined;
  }
  const facts = search.code.derived(path, readRustFacts);
  const attribute = facts?.attributes.find((each) => holds(each.at, at.start));
  if (kind === "string") {
    if (attribute) {
      const key = before({ source, at: { start: source.text.lastIndexOf('"', at.start), end: at.end } });
      const isProse = PROSE_ATTRIBUTES.includes(attribute.name) || PROSE_KEYS.some((each) => key.endsWith(`${each} =`));
      if (!isProse) return { kind: "string", detail: `#[${attribute.name}] may name it` };
    }
    // A format string captures a constant, and thiserror's a field.
    const isCaptured = source.text[at.start - 1] === "{" && "}:".includes(source.text.charAt(at.end));
    const { kind: own } = declared.declaration;
    if (isCaptured && (attribute ? own === "field" : own === "constant" || own === "static"))
      return { kind: "template", detail: "a format string" };
    // Nothing finds these by name at run time. A derived `Debug` prints the names of the rest.
    return attribute || ["function", "method", "constant", "static"].includes(own) ? "mention" : undefined;
  }
  if (source.text[at.start - 1] === "$" || attribute?.name === "cfg") return "other";
  if (!facts?.macroRules.some((rule) => holds(rule, at.start))) return undefined;
  return mayNameIt(declared, occurrence) ? { kind: "macro" } : "other";
}

const isInherent = ({ parents }: Declared) => parents.at(-1)?.role === "block" && !parents.at(-1)?.bases?.length;

/** `Vec::new` cannot be the `new` of another type's own `impl`, unless `Vec` is an alias. */
function isOnOtherType(search: UseSearch, { source, at }: Occurrence): boolean {
  const lead = source.text.slice(Math.max(0, at.start - 100), at.start);
  const qualifier = /(?<![\w$])\p{Lu}\w*(?=::$)/u.exec(lead)?.[0];
  const owners = search.declared.map(({ parents }) => parents.at(-1));
  if (
    !qualifier ||
    qualifier === "Self" ||
    !search.declared.every(isInherent) ||
    owners.some((owner) => owner?.name === qualifier)
  )
    return false;
  const names = [qualifier, ...owners.map((owner) => owner?.name ?? "")];
  return !names.some((name) =>
    filesHolding(search, name).some((path) => {
      const text = search.client.service.sources.readIfText(path)?.text ?? "";
      return [`type ${name}`, `as ${name}`].some((alias) => hasWord(text, alias));
    }),
  );
}

/** Whether it is written as such an item can be: only a method or a field comes after a dot. */
function mayNameIt({ declaration: { kind } }: Declared, occurrence: Occurrence): boolean {
  const lead = before(occurrence);
  const isSelected = lead.endsWith(".") && !lead.endsWith("..");
  if (kind === "method") return isSelected || lead.endsWith("::") || lead.endsWith("fn");
  return kind === "field" || !isSelected;
}

function isInDocTest({ source, range }: Occurrence, markers: string[]): boolean {
  const lines: string[] = [];
  for (let index = range.start.line; index >= 0; index--) {
    const line = source.line(index).trimStart();
    const marker = markers.find((each) => line.startsWith(each));
    if (marker === undefined) break;
    lines.push(line.slice(marker.length).trim());
  }
  const fences = lines.filter((line) => line.startsWith("```") || line.startsWith("~~~"));
  const words = fences[0]?.slice("```".length).split(",") ?? [];
  const isComment = lines[0]?.startsWith("//");
  return fences.length % 2 === 1 && !isComment && words.every((word) => TESTED_FENCES.includes(word.trim()));
}

/** `#![doc = include_str!("../README.md")]` makes doc tests of a document's examples. */
function isIncluded(search: UseSearch, document: string): boolean {
  return filesHolding(search, basename(document)).some((path) =>
    search.code
      .links(path)
      ?.imports.some(({ kind, specifier }) => kind === "include" && basename(specifier) === basename(document)),
  );
}

/** In code under an inactive `cfg`, a name is the item's where its path or its receiver allows nothing else. */
function judgeInactive(
  { code, declared: all }: UseSearch,
  declared: Declared,
  occurrence: Occurrence,
  isUnique: () => boolean,
): Verdict | undefined {
  const { path, at, word } = occurrence;
  const facts = code.derived(path, readRustFacts);
  const outline = code.outline(path);
  if (!facts || !outline?.isClean) return undefined;
  if (!mayNameIt(declared, occurrence)) return "other";
  const lead = before(occurrence);
  const around = enclosing(outline.declarations, at.start, code.stretches);
  const endsWithPath = (names: string[]) =>
    names.some((name) => offsetsOfWord(lead, `${name}::`).includes(lead.length - `${name}::`.length));
  const type = declared.parents.at(-1);
  if (type && type.role !== "namespace") {
    const isInType = around.some(({ name, role }) => role === "block" && name === type.name);
    const isCalled = after(occurrence).startsWith("(") || after(occurrence).startsWith("::<");
    const isOnSelf =
      offsetsOfWord(lead, "self.").includes(lead.length - "self.".length) &&
      isCalled === (declared.declaration.kind === "method");
    const isOwn = endsWithPath([type.name]) || (isInType && (isOnSelf || endsWithPath(["Self"])));
    return isOwn && (isUnique() || all.some(({ file }) => file.path === path)) ? "confirmed" : undefined;
  }
  if (facts.labelEnds.has(at.end)) return "other";
  if (!isUnique()) return undefined;
  const modules = all.flatMap((each) => [...(code.modulePath(each.file.path) ?? []), ...containerOf(each)]);
  const imports = code.links(path)?.imports.filter(({ kind }) => kind === "use") ?? [];
  const ownModules = (code.links(path)?.imports ?? []).flatMap(({ kind, alias, specifier }) =>
    kind === "mod" || kind === "path" ? (alias?.name ?? specifier) : [],
  );
  const ownAliases = imports
    .filter((use) => Array.isArray(code.resolve(path, use)))
    .flatMap((use) => [use, ...use.names])
    .flatMap(({ alias }) => alias?.name ?? []);
  const naming = imports.filter(({ names }) => names.some(({ name }) => name === word || name === "*"));
  const isOwnUse = (use: (typeof imports)[number]) => Array.isArray(code.resolve(path, use));
  const statement = naming.find((use) => holds(use.statement, at.start));
  if (statement) return isOwnUse(statement) ? "confirmed" : undefined;
  if (lead.endsWith("::"))
    return endsWithPath(["crate", "self", "super", ...modules, ...ownModules, ...ownAliases]) ? "confirmed" : undefined;
  const scope = around.find(({ role }) => role === "callable")?.whole;
  const isShadowed = facts.bindings.get(word)?.some((offset) => !scope || holds(scope, offset));
  const isForeign = naming.some((use) => !isOwnUse(use) && use.names.some(({ name }) => name === word));
  const isInScope = all.some(({ file }) => file.path === path) || naming.some(isOwnUse);
  const isMacro = after(occurrence).startsWith("!") && !after(occurrence).startsWith("!=");
  return isInScope && !isShadowed && !isForeign && isMacro === (declared.declaration.kind === "macro")
    ? "confirmed"
    : undefined;
}

function hiddenUsesOf(declared: Declared): Possible[] {
  const { declaration, parents } = declared;
  const own = attributesBefore(declared, declaration);
  const has = (attributes: string) => (word: string) => hasWord(attributes, word);
  if (declaration.name === "main" && declaration.kind === "function" && parents.length === 0)
    return [reliedOn(declared, "the program starts at main")];
  const exporter = EXPORTING_ATTRIBUTES.find(has(own));
  if (exporter) return [reliedOn(declared, `#[${exporter}] exports it under its name`)];
  const isData =
    (declaration.kind === "field" || declaration.kind === "variant") && !["rename", "skip", "flatten"].some(has(own));
  const derive = isData && NAMING_DERIVES.find(has(parents.map((each) => attributesBefore(declared, each)).join()));
  return derive ? [reliedOn(declared, `#[derive(${derive})] names data after it`)] : [];
}
