// Splits C and C++ as the preprocessor does. The grammars cannot stand in for this: a macro derails them, and they take
// a directive's text, with its comments and strings, as one token.
import type { Extent, Region } from "#analysis/syntax/facts.ts";

export interface Token extends Extent {
  kind: "word" | "number" | "string" | "punctuation";
  text: string;
  /** Counts the line ends that no backslash or comment hides. */
  line: number;
}

/** A line that starts with `#`. */
export interface Directive extends Extent {
  name: string;
  /** The tokens after the name. */
  operands: Token[];
}

export interface Tokens {
  /** The tokens outside directives. */
  code: Token[];
  directives: Directive[];
  regions: Region[];
  /** False if a comment or a raw string never ends. */
  isComplete: boolean;
}

export const INCLUDES = ["include", "include_next", "import", "embed"];
const STRING_PREFIXES = ["L", "u", "U", "u8"];
const RAW_PREFIXES = ["R", "LR", "uR", "UR", "u8R"];

const isDigit = (character: string) => character >= "0" && character <= "9";
const isBlank = (character: string) => character !== "" && " \t\r\f\v".includes(character);
const isWordPart = (character: string) =>
  (character >= "a" && character <= "z") ||
  (character >= "A" && character <= "Z") ||
  isDigit(character) ||
  character === "_" ||
  character === "$" ||
  character > "\x7f";

export function tokensOf(text: string): Tokens {
  const result: Tokens = { code: [], directives: [], regions: [], isComplete: true };
  let directive: Directive | undefined;
  let line = 0;
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = isBlank(text.charAt(start)) ? start + 1 : afterSplices(text, start);
    if (end > start) continue;
    if (text[start] === "\n") {
      directive = undefined;
      line++;
      end++;
      continue;
    }
    const isHeaderName = directive?.operands.length === 0 && INCLUDES.includes(directive.name);
    const { kind, end: found } = scan(text, start, isHeaderName);
    if (found < 0) result.isComplete = false;
    end = found < 0 ? text.length : found;
    if (kind === "comment" || kind === "string") result.regions.push({ start, end, kind });
    if (kind === "comment") continue;

    const token = { start, end, kind, line, text: text.slice(start, end) };
    if (directive) {
      if (directive.name) directive.operands.push(token);
      else directive.name = token.text;
      directive.end = end;
    } else if ((token.text === "#" || token.text === "%:") && result.code.at(-1)?.line !== line) {
      directive = { start, end, name: "", operands: [] };
      result.directives.push(directive);
    } else result.code.push(token);
  }
  return result;
}

/** What starts at `start`, and where it ends: -1 for never. */
function scan(text: string, start: number, isHeaderName: boolean): { kind: Token["kind"] | "comment"; end: number } {
  const first = text.charAt(start);
  const pair = text.slice(start, start + 2);
  if (pair === "//") return { kind: "comment", end: endOfLine(text, start) };
  if (pair === "/*") return { kind: "comment", end: after(text, "*/", start + 2) };
  if (first === '"' || first === "'" || (first === "<" && isHeaderName)) {
    const end = endOfQuoted(text, start, !isHeaderName);
    // A lone quote is legal in skipped code and in `#error`. Compilers then read nothing more from its line.
    return end ? { kind: "string", end } : { kind: "punctuation", end: endOfLine(text, start) };
  }
  if (!isWordPart(first)) return { kind: "punctuation", end: start + (pair === "::" || pair === "%:" ? 2 : 1) };

  const isNumber = isDigit(first);
  const isSeparator = (offset: number) => isNumber && text[offset] === "'" && isWordPart(text.charAt(offset + 1));
  let end = start;
  while (isWordPart(text.charAt(end)) || isSeparator(end) || (isNumber && text[end] === ".")) end++;
  if (text[end] === '"' || text[end] === "'") {
    const prefix = text.slice(start, end);
    if (text[end] === '"' && RAW_PREFIXES.includes(prefix)) return { kind: "string", end: endOfRaw(text, end) };
    if (STRING_PREFIXES.includes(prefix)) return scan(text, end, false);
  }
  return { kind: isNumber ? "number" : "word", end };
}

function after(text: string, closer: string, from: number): number {
  const found = text.indexOf(closer, from);
  return found < 0 ? -1 : found + closer.length;
}

/** Steps over each backslash that ends a line. Compilers allow blanks between the two. */
function afterSplices(text: string, offset: number): number {
  let result = offset;
  while (text[result] === "\\") {
    let next = result + 1;
    while (isBlank(text.charAt(next))) next++;
    if (text[next] !== "\n") break;
    result = next + 1;
  }
  return result;
}

function endOfLine(text: string, start: number): number {
  let end = start;
  while (end < text.length && text[end] !== "\n") end = afterSplices(text, end + 1);
  while (isBlank(text.charAt(end - 1))) end--;
  return end;
}

/** Undefined if the line ends first. */
function endOfQuoted(text: string, start: number, hasEscapes: boolean): number | undefined {
  const closer = text[start] === "<" ? ">" : text[start];
  let isEscaped = false;
  for (let at = afterSplices(text, start + 1); at < text.length; at = afterSplices(text, at + 1)) {
    if (text[at] === "\n") break;
    if (text[at] === closer && !isEscaped) return at + 1;
    isEscaped = hasEscapes && !isEscaped && text[at] === "\\";
  }
  return undefined;
}

/** `"x( ... )x"` */
function endOfRaw(text: string, quote: number): number {
  const open = text.indexOf("(", quote);
  return open < 0 ? -1 : after(text, `)${text.slice(quote + 1, open)}"`, open);
}
