import type { Node } from "web-tree-sitter";
import { filterOf, type WordFilter, wordsIn } from "#analysis/index/word-filter.ts";
import { disguises } from "../surface-aliases.ts";
import { basesOf, decoratorsOf, definitionIn, parametersOf, textIn } from "../surface-bodies.ts";
import { hasattrCallsIn } from "./uses.ts";

/** A search for candidates: the word after each dot, also on a later line. */
const AFTER_DOT = /\.(?=(?:\s|\\|#.*\r?\n)*(\w+))/g;

const SPECIAL_NAMES = ["Protocol", "abstractmethod"];
/** A search for candidates: one of those names as it is given another. */
const RENAMING = /\b(?:Protocol|abstractmethod)[\s\\]+as\b|=[\s\\\w.]*\b(?:Protocol|abstractmethod)\b/;

export const mayDisguise = (text: string): boolean => RENAMING.test(text);

/** The words that `membersUsedThrough` may give for a file, without a parse. Undefined if it can give none. */
export function candidatesIn(bytes: Buffer, isStub: boolean): WordFilter | undefined {
  if (["Protocol", "abstract", "hasattr"].some((word) => bytes.includes(word))) return filterOf(wordsIn(bytes));
  if (isStub) return undefined;
  const words = Array.from(bytes.toString("latin1").matchAll(AFTER_DOT), ([, word]) => word);
  return filterOf(wordsIn(Buffer.from(words.join(" "))));
}

export function isProtocol(definition: Node, text: string): boolean {
  return basesOf(definition).some((base) => textIn(text, base).includes("Protocol"));
}

/**
 * The names of the members that a file lets other code use without spelling them, in classes that it need not import.
 * `all` is for a file that hides what is a protocol or abstract.
 */
export function membersUsedThrough(root: Node, text: string): string[] | "all" {
  if (SPECIAL_NAMES.some((special) => disguises(root, text, special))) return "all";
  const probes = hasattrCallsIn(root, text);
  const names = root.descendantsOfType(["class_definition", "function_definition"]).flatMap((definition) => {
    if (definition.type === "class_definition") return isProtocol(definition, text) ? declaredIn(definition) : [];
    const statement = definition.parent?.type === "decorated_definition" ? definition.parent : definition;
    const isAbstract = decoratorsOf(statement).some((decorator) => textIn(text, decorator).includes("abstract"));
    return [
      isAbstract ? definition.childForFieldName("name") : null,
      ...(isInferredAtEachCall(statement) ? takenFromArguments(statement, probes) : []),
    ];
  });
  return [...new Set(names.flatMap((name) => textIn(text, name) || []))];
}

function declaredIn(protocol: Node): (Node | null)[] {
  return protocol
    .descendantsOfType(["class_definition", "function_definition", "assignment"])
    .map((each) => each.childForFieldName("name") ?? each.firstChild);
}

/** Pyright infers the result of such a function from the types of each call's arguments. */
function isInferredAtEachCall(statement: Node): boolean {
  const definition = definitionIn(statement);
  if (definition.childForFieldName("return_type")) return false;
  const parameters = parametersOf(definition).slice(hasReceiver(statement) ? 1 : 0);
  return (
    parameters.some(({ type }) => !type.startsWith("typed_") && !type.endsWith("_separator")) &&
    definition.descendantsOfType(["return_statement", "yield"]).some((each) => each.namedChildCount > 0)
  );
}

function takenFromArguments(statement: Node, probes: Node[]): (Node | null)[] {
  const isInside = ({ startIndex }: Node) => statement.startIndex <= startIndex && startIndex < statement.endIndex;
  return [
    ...statement.descendantsOfType("attribute").map(({ lastChild }) => lastChild),
    ...probes.filter(isInside).flatMap((probe) => probe.descendantsOfType("string_content")),
  ];
}

function hasReceiver(statement: Node): boolean {
  const [first] = parametersOf(definitionIn(statement));
  const isMethod = statement.parent?.parent?.type === "class_definition";
  return isMethod && ["self", "cls"].includes(first?.text ?? "");
}
