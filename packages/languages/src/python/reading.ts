import { basename, dirname, join } from "node:path";
import type { CompletionItem } from "vscode-languageserver-protocol";
import type { OutlinedFile } from "#analysis/queries/declared.ts";
import {
  cutsOf,
  identifiersIn,
  type Probe,
  type ReadingRules,
  type Snippet,
  type Spelling,
} from "#analysis/queries/reading-rules.ts";
import { regionsWithin } from "#analysis/syntax/lookup.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";

export const pythonReading: ReadingRules = {
  // `import a as a` is the typing specification's mark of a re-export.
  isMeantForOthers: ({ names }, path, isFromWorkspace) =>
    names.some(({ name, alias }) => name === "*" || alias?.name === name) ||
    (isFromWorkspace && basename(path).startsWith("__init__.")),
  wildcardNames,
  probes: (name, host) => probesOf(identifiersIn(name), dirname(host.path)),
  membersSnippet({ declaration: { name }, parents }) {
    if (parents.some(({ role }) => role !== "type")) return undefined;
    const type = parents.map((parent) => parent.name).join(".");
    return { code: [type ? `def sextant_probe(value: ${type}): value.${name}.` : `${name}.`, ""] };
  },
  signatureOfItem,
  asMember(signature, { declaration, parents }) {
    if (parents.length === 0) return signature;
    const plain = withoutSelf(signature);
    return declaration.kind === "property" ? `property ${plain.replace("()", "")}` : plain;
  },
  rootTypes: ["object", "Generic", "Protocol", "ABC", "TypedDict", "NamedTuple"],
  membersApart: "nowhere",
};

/** Undefined unless `__all__` is one list of plain strings. */
function wildcardNames({ source: { text }, declarations, regions = [] }: OutlinedFile): string[] | undefined {
  const list = declarations.find(({ name }) => name === "__all__");
  if (!list || offsetsOfWord(text, "__all__").length > 1) return undefined;
  const value = { start: list.signature.end, end: list.whole.end };
  const parts = regionsWithin(regions, value);
  const between = [...parts, { start: value.end }].map(({ start }, index) =>
    text.slice(parts[index - 1]?.end ?? value.start, start),
  );
  if (/[^\s=,()[\]]/.test(between.join(""))) return undefined;
  return parts.filter(({ kind }) => kind === "string").map(({ start, end }) => text.slice(start + 1, end - 1));
}

function withoutSelf(signature: string): string {
  return signature.replace(/^(async )?def /, "$1").replace(/\(self(: [\w@]+)?(, \/)?(, |(?=\)))/, "(");
}

/** Any front of the name may be a module, and the rest its attributes. A builtin has no module in front. */
function probesOf(parts: string[], folder: string): Probe[] {
  if (parts.length === 0) return [];
  const modules: [module: string[], attributes: string[]][] = [...cutsOf(parts), [["builtins"], parts]];
  const spellings = modules.flatMap(([module, attributes], index): Spelling[] => {
    const membersOf = (names: string[]) => {
      const snippet: Snippet = [`${[`module${index}`, ...names].join(".")}.`, ""];
      return { ofModule: [snippet], ofValue: [snippet] };
    };
    const inside = cutsOf(attributes).map(
      ([front, rest]): Spelling => ({
        code: [`module${index}.${front.join(".")}`, ""],
        rest,
        members: membersOf(front),
      }),
    );
    const itself: Spelling = { code: [`import ${module.join(".")}`, ""], rest: attributes, members: membersOf([]) };
    return index === parts.length ? inside : [...inside, itself];
  });
  const head = modules.map(([module], index) => `import ${module.join(".")} as module${index}`).join("\n");
  spellings.sort((a, b) => a.rest.length - b.rest.length);
  return [{ path: join(folder, "sextant_probe.py"), head, spellings }];
}

/** pyright's documentation starts with the signatures, and ends each overload's with `: ...`. */
function signatureOfItem({ label, detail, documentation = "" }: CompletionItem): string[] | undefined {
  if (label.startsWith("__")) return undefined;
  const text = typeof documentation === "string" ? documentation : documentation.value;
  const [code = ""] = text.replace(/^```\w*\n/, "").split(/\n```|\n\n/);
  if (!code.includes(label)) return [detail?.includes(label) ? detail : label];
  return code
    .split(/: \.\.\.$/m)
    .map((signature) =>
      signature
        .trim()
        .replace(/\s+/g, " ")
        .replace(/\( | \)/g, (bracket) => bracket.trim()),
    )
    .map((signature) => withoutSelf(signature).replace(/(?<=\w)@\w+|(?<=^class \w+)\(\)$/g, ""))
    .filter(Boolean);
}

/** Where a function, a class or a method may start. A notebook's JSON has no such line. */
const DEFINITION = /^(?=(?: {2}| {4}|\t)?(?:async def|def|class) )/m;

/** A text without the definitions that cannot hold an import. The grammar takes a method without its class. */
export function importingParts(text: string): string {
  const parts = text.split(DEFINITION).filter((part) => /\bimport\b/.test(part));
  // Such a line may also stand in a docstring, which must not be cut in two.
  const isCut = (part: string) => ['"""', "'''"].some((quotes) => part.split(quotes).length % 2 === 0);
  return parts.some(isCut) ? text : parts.join("");
}
