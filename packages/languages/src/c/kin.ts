import { affixesOf, type BuiltName, builtFrom, builtUse, canBuild, hasFixedPart } from "#analysis/kin/built-names.ts";
import { reliedOn } from "#analysis/kin/conventions.ts";
import { filesHolding, hasSameContainer, isSameDeclaration, namesakesIn, toKin } from "#analysis/kin/lookups.ts";
import type { Occurrence, Possible, UseRules, UseSearch, Verdict } from "#analysis/occurrences/rules.ts";
import { hasReceiver } from "#analysis/occurrences/text.ts";
import { type Declared, enclosing, holds, isLocal, placeOf } from "#analysis/queries/declared.ts";
import { tryDefinitionsAt } from "#analysis/queries/mentions.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { covers } from "#lsp-client/protocol/places.ts";
import { type Directive, type Token, tokensOf } from "./tokens.ts";

/** Each may have clangd parse a file. A member that is missed past this shows as a new error. */
const ASKED_PLACES = 20;
const BUILT_IN_TYPES = ["char", "short", "int", "long", "double"];
const BEFORE_A_TYPE = ["(", ",", "::", "const", "volatile", "struct", "class", "enum", "union"];

interface Macro {
  name: string;
  parameters: string[];
  /** All that follows its name. */
  rest: Extent;
  /** The names that it makes with `##`. */
  pasted: BuiltName[];
}

interface Preprocessed {
  macros: Macro[];
  /** The branches of each conditional. */
  conditionals: Extent[][];
}

export function cUses(search: UseSearch): UseRules {
  const [declared] = search.declared;
  if (declared && isDependency(search.client.service.disk.root, declared.file.path)) return {};
  const isOwnFile = (path: string) => search.client.service.handles(path);
  return {
    async kin() {
      if (!declared || isLocal(declared)) return [];
      const namesakes = namesakesIn(search, search.files.filter(isOwnFile));
      const twins = [declared];
      for (const twin of twins) {
        const isNew = (each: Declared) => !twins.some((known) => isSameDeclaration(known, each));
        twins.push(...namesakes.filter((each) => isNew(each) && areTwins(search, twin, each)));
      }
      const others = namesakes.filter((each) => isMember(each) && !hasSameContainer(each, declared));
      const siblings = isMember(declared) && others.length > 0 ? await sharingTemplates(search, twins, others) : [];
      return [...toKin("twin", twins.slice(1)), ...toKin("sibling", siblings)];
    },
    judge: (occurrence) =>
      occurrence.kind === "code" && isOwnFile(occurrence.path) ? judgeInMacro(search, occurrence) : undefined,
    judgeResolved: (occurrence, definitions) =>
      definitions.length === 0 && occurrence.kind === "code" ? judgeUnresolved(search, occurrence) : undefined,
    hiddenUses: async () => (declared ? hiddenUsesOf(search, declared) : []),
  };
}

const isMember = ({ declaration, parents }: Declared) => !!declaration.owner || parents.at(-1)?.role === "type";

function isInTemplate({ code }: UseSearch, path: string, text: string, offset: number): boolean {
  const around = enclosing(code.outline(path)?.declarations ?? [], offset, code.stretches);
  return around.some(({ whole }) => text.startsWith("template", whole.start));
}

/** The members of other types that one place in a template uses as well, for another of its arguments. */
async function sharingTemplates(search: UseSearch, own: Declared[], others: Declared[]): Promise<Declared[]> {
  const { client, call, name } = search;
  const dependent = search.files.flatMap((path) => {
    const source = client.service.handles(path) ? client.service.sources.read(path) : undefined;
    if (!source?.text.includes("template")) return [];
    return offsetsOfWord(source.text, name)
      .filter((start) => hasReceiver({ source, at: { start, end: start + name.length } }))
      .filter((start) => isInTemplate(search, path, source.text, start))
      .map((start) => ({ path, position: source.document.positionAt(start) }));
  });
  // Until its index is whole, clangd may name only one of the members.
  if (dependent.length > 0) await client.sync.settleIndex?.(call);
  const meanings = await pipelined(dependent.slice(0, ASKED_PLACES), (place) => tryDefinitionsAt(client, call, place));
  const shared = meanings.filter((spans) => own.some((each) => covers(spans, placeOf(each)))).flat();
  return others.filter((each) => covers(shared, placeOf(each)));
}

/** The same function, variable or macro in another branch of an `#if`, or in a file for another platform. */
function areTwins({ code }: UseSearch, a: Declared, b: Declared): boolean {
  if (isLocal(b) || !hasSameContainer(a, b)) return false;
  const isOverload =
    a.declaration.kind !== "macro" && b.declaration.kind !== "macro" && parameterTypes(a) !== parameterTypes(b);
  if (a.file.path !== b.file.path) {
    const includes = (from: Declared, to: Declared) => code.importedFiles(from.file.path).includes(to.file.path);
    const isLinked = a.declaration.isExported && b.declaration.isExported && a.declaration.kind === b.declaration.kind;
    return isLinked && !isOverload && (includes(a, b) || includes(b, a));
  }
  const { conditionals = [] } = code.derived(a.file.path, readDirectives) ?? {};
  const branchOf = (branches: Extent[], { declaration }: Declared) =>
    branches.find((branch) => holds(branch, declaration.at.start));
  const areRivals = conditionals.some((branches) => {
    const [first, second] = [branchOf(branches, a), branchOf(branches, b)];
    return first && second && first !== second;
  });
  if (a.file.path.endsWith(".c"))
    return areRivals || (a.declaration.role === "callable" && b.declaration.role === "callable");
  return areRivals && !isOverload;
}

/** A signature from its parameters on, without the words that end a parameter of several: those are its names. */
function parameterTypes({ file, declaration: { at, signature } }: Declared): string {
  const words = tokensOf(file.source.text.slice(at.end, signature.end)).code;
  const isName = ({ kind, text }: Token, index: number) => {
    const [previous = "", next = ""] = [words[index - 1]?.text, words[index + 1]?.text];
    return (
      kind === "word" &&
      [",", ")"].includes(next) &&
      !BUILT_IN_TYPES.includes(text) &&
      !BEFORE_A_TYPE.includes(previous)
    );
  };
  const types = words.filter((token, index) => !isName(token, index)).map(({ text }) => text);
  return types.filter((text) => !["void", ";", "override"].includes(text)).join(" ");
}

/** A macro's body means whatever its name means where the macro is expanded. clangd 19 only guesses at that. */
function judgeInMacro({ code, declared, declarations }: UseSearch, occurrence: Occurrence): Verdict | undefined {
  const { path, at, word, source } = occurrence;
  const macro = code.derived(path, readDirectives)?.macros.find(({ rest }) => holds(rest, at.start));
  if (!macro) return undefined;
  if (macro.parameters.includes(word)) return "other";
  const [first] = declared;
  if (!first) {
    // A local variable is reached only by a macro that its file expands.
    const isExpanded =
      declarations.some((span) => span.path === path) && source.text.includes(macro.name, macro.rest.end);
    return isExpanded && !hasReceiver(occurrence) ? { kind: "macro" } : "other";
  }
  return first.declaration.kind === "macro" ? "confirmed" : { kind: "macro", detail: macro.name };
}

function judgeUnresolved(search: UseSearch, { path, at, source }: Occurrence): Verdict | undefined {
  const { code } = search;
  if (isInTemplate(search, path, source.text, at.start))
    return { kind: "template", detail: "it depends on a template's arguments" };
  const isConditional = code
    .derived(path, readDirectives)
    ?.conditionals.some((branches) => branches.some((each) => holds(each, at.start)));
  return isConditional ? { kind: "outside build", detail: "under #if" } : undefined;
}

function hiddenUsesOf(search: UseSearch, declared: Declared): Possible[] {
  const { code, client, name } = search;
  if (isLocal(declared)) return [];
  if (name === "main" && declared.parents.length === 0) return [reliedOn(declared, "the program starts at main")];
  const { prefixes, suffixes } = affixesOf(name);
  const paths = new Set([...prefixes, ...suffixes].flatMap((word) => filesHolding(search, word)));
  return [...paths]
    .filter((path) => client.service.sources.read(path)?.text.includes("##"))
    .flatMap((path) =>
      (code.derived(path, readDirectives)?.macros ?? [])
        .flatMap(({ pasted }) => pasted)
        .filter((built) => hasFixedPart(built) && canBuild(built, name))
        .flatMap((built) => builtUse(search, path, built)),
    );
}

function readDirectives(text: string): Preprocessed {
  const { directives } = tokensOf(text);
  const conditionals: Extent[][] = [];
  const open: Extent[][] = [];
  for (const { name, start, end } of directives) {
    const ended = name.startsWith("el") || name === "endif" ? open.at(-1)?.at(-1) : undefined;
    if (ended) ended.end = start;
    if (name.startsWith("if")) open.push([]);
    if (name.startsWith("if") || name.startsWith("el")) open.at(-1)?.push({ start: end, end: text.length });
    if (name === "endif") conditionals.push(open.pop() ?? []);
  }
  return { conditionals, macros: directives.filter(({ name }) => name === "define").flatMap(macroOf) };
}

function macroOf({ operands: [name, ...rest], end }: Directive): Macro[] {
  if (!name) return [];
  const isFunctionLike = rest[0]?.text === "(" && rest[0].start === name.end;
  const listed = isFunctionLike
    ? rest.slice(
        0,
        rest.findIndex(({ text }) => text === ")"),
      )
    : [];
  const parameters = listed.filter(({ kind }) => kind === "word").map(({ text }) => text);
  const runs: Token[][] = [];
  for (const [index, token] of rest.entries()) {
    if (token.text === "#") continue;
    const isPasted = rest[index - 1]?.text === "#" && rest[index - 2]?.text === "#";
    if (isPasted) runs.at(-1)?.push(token);
    else runs.push([token]);
  }
  const pasted = runs.flatMap((run) => {
    const at = { start: run[0]?.start ?? 0, end: run.at(-1)?.end ?? 0 };
    return (
      (run.length > 1 &&
        builtFrom(
          run.map(({ text }) => (parameters.includes(text) ? null : text)),
          at,
        )) ||
      []
    );
  });
  return [{ name: name.text, parameters, rest: { start: name.end, end }, pasted }];
}
