// Finds what must be blanked before a grammar, which runs no preprocessor, can read C or C++.
import type { Extent } from "#analysis/syntax/facts.ts";
import type { Token, Tokens } from "./tokens.ts";

const NESTING: Record<string, number | undefined> = { "{": 1, "(": 1, "}": -1, ")": -1 };
const nestingOf = ({ kind, text }: Token) => (kind === "punctuation" && NESTING[text]) || 0;

/** The branches of conditionals that cannot be read along with the others. */
export function skippedBranches({ code, directives }: Tokens): { dead: Extent[]; rivals: Extent[] } {
  const dead: Extent[] = [];
  const rivals: Extent[] = [];
  const open: { start: number; depth: number; isDead: boolean; isFirst: boolean }[] = [];
  let depth = 0;
  let index = 0;
  for (const { name, operands, start, end } of directives) {
    for (let token = code[index]; token && token.start < start; token = code[++index]) depth += nestingOf(token);
    const continues = name.startsWith("el");
    const ended = continues || name === "endif" ? open.pop() : undefined;
    // Two branches that each open a brace would, read together, swallow the rest of the file.
    if (ended && (ended.isDead || (!ended.isFirst && ended.depth !== depth))) {
      (ended.isDead ? dead : rivals).push({ start: ended.start, end: start });
      depth = ended.depth;
    }
    if (!continues && !name.startsWith("if")) continue;
    const isDead = operands.length === 1 && operands[0]?.text === "0";
    open.push({ start: end, depth, isDead, isFirst: !ended || (ended.isFirst && ended.isDead) });
  }
  return { dead, rivals };
}

/** A use of a macro that adds no name to a declaration, as in `API int size(void) NOTHROW;`. */
export interface Decoration extends Extent {
  /** False for one that is a statement of its own, such as `Q_OBJECT`. */
  isAttached: boolean;
}

const TAGS = ["class", "struct", "union", "enum"];
const AFTER_PARAMETERS = [")", "const", "noexcept", "override", "final"];
const MODIFIERS = [
  ...["const", "volatile", "static", "extern", "inline", "typedef", "register", "virtual", "explicit", "friend"],
  ...["constexpr", "mutable", "typename", "using", "namespace", ...TAGS],
];

const TYPE_WORDS = ["char", "short", "int", "long", "double", "signed", "unsigned", ...MODIFIERS];

const looksLikeMacro = ({ kind, text }: Token) =>
  kind === "word" && (text.startsWith("__") || (text.length > 1 && text === text.toUpperCase()));

/** A guess, from the words' case and their place. It leaves function bodies, enums and initial values alone. */
export function decorationsIn(code: Token[]): Decoration[] {
  const decorations: Decoration[] = [];
  /** The tokens that are kept of the declaration being read. */
  let before: Token[] = [];
  let isInValue = false;
  for (let index = 0, token = code[0]; token; token = code[index]) {
    const next = code[index + 1]?.text === "(" ? afterGroup(code, index + 1) : index + 1;
    const last = code[next - 1] as Token;
    const use = { before, last, after: code.slice(next, next + 8), isCalled: last !== token };
    const role = !isInValue && looksLikeMacro(token) && roleOf(use);
    if (role) {
      decorations.push({ start: token.start, end: last.end, isAttached: role === "attached" });
      index = next;
      continue;
    }
    const isOpaque = token.text === "(" || (token.text === "{" && (isInValue || !opensScope(before)));
    index = isOpaque ? afterGroup(code, index) : index + 1;
    const kept = code[index - 1] as Token;
    const isLabel = kept.text === ":" && before.length === 1;
    if (kept.text === ";" || (!isInValue && ("{}".includes(kept.text) || isLabel))) {
      before = [];
      isInValue = false;
    } else {
      isInValue ||= kept.text === "=" && before[0]?.text !== "template" && before.every(isNotOperator);
      before.push(kept);
    }
  }
  return decorations;
}

const isNotOperator = ({ text }: Token) => text !== "operator";

/** Whether a brace after these tokens holds declarations. */
const opensScope = (before: Token[]) => before.every(({ text }) => text !== ")" && text !== "enum");

/** The index after the bracket that closes the one at `index`. */
function afterGroup(code: Token[], index: number): number {
  let end = index;
  for (let depth = 0; end < code.length && (depth > 0 || end === index); end++) depth += nestingOf(code[end] as Token);
  return end;
}

interface Use {
  before: Token[];
  /** The macro's name, or the end of its arguments. */
  last: Token;
  after: Token[];
  isCalled: boolean;
}

/** Undefined where the word is more likely a type or the declared name. */
function roleOf({ before, last, after, isCalled }: Use): "attached" | "statement" | undefined {
  const previous = before.at(-1);
  const [next, second] = after;
  if (previous && AFTER_PARAMETERS.includes(previous.text) && before.some(({ text }) => text === ")")) {
    return "attached";
  }
  if (!previous && next?.line !== last.line) {
    const isReturnType = next?.kind === "word" && !looksLikeMacro(next) && !startsTypeAndName(after);
    const isDeclaration = next && ";{".includes(next.text);
    if (!isDeclaration && !(isReturnType && (second?.text === "(" || second?.text === "::"))) return "statement";
  }
  const followsName = previous?.kind === "word" && !TYPE_WORDS.includes(previous.text) && startsTypeAndName(before);
  if (followsName && !looksLikeMacro(previous) && next && ";=,".includes(next.text)) return "attached";
  if (next?.kind !== "word") return undefined;
  if (previous && TAGS.includes(previous.text)) {
    return isCalled || ["{", ":", "final"].includes(second?.text ?? "") ? "attached" : undefined;
  }
  const followsType = previous?.text === "*" || (previous?.kind === "word" && !MODIFIERS.includes(previous.text));
  const isName = followsType && looksLikeMacro(next) && !isCalled && second?.text !== "(";
  return (followsType && !isName) || (!followsType && startsTypeAndName(after)) ? "attached" : undefined;
}

/** Whether these tokens have a type of their own, as `const a::B *c` does and `a::b(` does not. */
function startsTypeAndName(tokens: Token[]): boolean {
  const rest = tokens.filter(({ text }) => !MODIFIERS.includes(text));
  let index = 1;
  while (rest[index]?.text === "::") index += 2;
  const following = rest[index];
  if (rest[0]?.kind !== "word" || !following) return false;
  return following.kind === "word" || "*&<".includes(following.text);
}
