import type { Declaration } from "../syntax/facts.ts";
import { allDeclarations, regionAt } from "../syntax/lookup.ts";
import { afterSpace, beforeSpace, contains } from "../syntax/nodes.ts";
import { indentAt, indentOf, isBlank, LINE_END, lineEnd, lineStart, wholeLines } from "./lines.ts";
import type { Revision } from "./revision.ts";

// With no parser to ask, these tell from the look of the lines whether a range is a whole declaration.
const QUOTED = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?:\/\/|--\s|(?<!\S)#\s).*|\/\*[\s\S]*?\*\//g;
const MODIFIERS = /^[\w\s<>[\]?.,$@-]*$/;
const TAIL = /^[,;]?\s*((\/\/|--|#).*|\/\*.*\*\/)?$/;
const CONTINUES = /^(\W|end\b|else|fi\b|done\b|esac\b|where\b|catch\b|rescue\b|after\b|\w+:\s*$)/;
const LINE_COMMENT = /^(\/\/|--(\s|-|$)|#(\s|#|$)|;;|%)/;
const ATTRIBUTE = /^@[\w.]+(\(.*\))?$/;
const PAIRS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };

/** A server's declaration with all of its lines and its comment, where it has those lines to itself. */
export function widened(text: string, declaration: Declaration, all: Declaration[]): Declaration {
  const { whole } = declaration;
  const lines = {
    start: afterSpace(text, lineStart(text, whole.start)),
    end: beforeSpace(text, lineEnd(text, whole.end)),
  };
  const isShared = allDeclarations(all).some(
    (each) => contains(lines, each.at) && !contains(whole, each.at) && each.at.start !== declaration.at.start,
  );
  const rest = text.slice(whole.end, lines.end).trim();
  if (isShared || !MODIFIERS.test(text.slice(lines.start, whole.start)) || !TAIL.test(rest)) return declaration;

  const lineAbove = (offset: number) => {
    const end = beforeSpace(text, offset);
    const start = afterSpace(text, lineStart(text, end));
    const isAdjacent = end > 0 && text.slice(end, offset).match(LINE_END)?.length === 1;
    return { start, text: isAdjacent ? text.slice(start, end) : "" };
  };
  let { start } = lines;
  while (ATTRIBUTE.test(lineAbove(start).text)) start = lineAbove(start).start;
  let docStart = start;
  // A heading in Markdown looks like a comment.
  for (let above = lineAbove(start); !LINE_COMMENT.test(text.slice(start, start + 3)); above = lineAbove(docStart)) {
    const opening = above.text.endsWith("*/") ? text.lastIndexOf("/*", docStart - 1) : -1;
    if (opening >= 0 && isBlank(text.slice(lineStart(text, opening), opening))) docStart = opening;
    else if (LINE_COMMENT.test(above.text)) docStart = above.start;
    else break;
  }
  const end = rest.startsWith(";") ? afterSpace(text, whole.end) + 1 : whole.end;
  const doc = docStart < start ? { start: docStart, end: beforeSpace(text, start) } : undefined;
  return { ...declaration, whole: { start, end }, ...(doc && { doc }) };
}

/** Why a range that no clean parse gave may not be the whole declaration, and nothing else. */
export function doubtAbout(file: Revision, { whole, at, name }: Declaration): string | undefined {
  const { text } = file;
  if (!contains(whole, at)) return "it does not hold the name";
  if (
    whole.end - whole.start === at.end - at.start &&
    !TAIL.test(text.slice(whole.end, lineEnd(text, whole.end)).trim())
  ) {
    return "it is only the name";
  }
  const rest = text.slice(whole.end, lineEnd(text, whole.end)).trim();
  if (!file.hasParser && !TAIL.test(rest) && !/^[,;})\]]/.test(rest)) return "it ends in the middle of a line";
  if (!file.hasParser && !isBlank(text.slice(lineStart(text, whole.start), whole.start)) && TAIL.test(rest)) {
    return "it starts in the middle of a line";
  }
  const indent = indentAt(text, whole.start).length;
  const next = afterSpace(text, lineEnd(text, whole.end));
  if (!file.hasParser && next < text.length && (indentAt(text, next).length > indent || text[next] === "{")) {
    return "it ends before the body does";
  }
  // Broken code may well have brackets that do not match, and is what an edit is there to mend.
  if (!file.hasParser && !isBalanced(text.slice(whole.start, whole.end))) return "its brackets do not match";
  if (!file.hasParser) return undefined;
  let offset = lineEnd(text, at.end);
  for (const line of wholeLines(text.slice(offset, whole.end))) {
    const code = line.trim();
    const isOutside = code && indentOf(line).length <= indent && !regionAt(file.outline.regions, offset);
    if (isOutside && !CONTINUES.test(code) && !code.startsWith(name)) return "it runs on into the code after it";
    offset += line.length;
  }
  return undefined;
}

export function isBalanced(code: string): boolean {
  const open: string[] = [];
  for (const character of code.replace(QUOTED, "")) {
    if ("([{".includes(character)) open.push(character);
    // A pattern in a shell's `case` has only a closing parenthesis.
    else if (character in PAIRS && open.at(-1) === PAIRS[character]) open.pop();
    else if (character === "}" || character === "]") return false;
  }
  return open.length === 0;
}
