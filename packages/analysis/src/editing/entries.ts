import type { Extent } from "../syntax/facts.ts";
import { regionAt } from "../syntax/lookup.ts";
import { afterSpace } from "../syntax/nodes.ts";
import { indentAt, lineEnd, lineStart, nextLineStart } from "./lines.ts";
import type { Revision } from "./revision.ts";

const BRACKETS = ["[]", "()", "{}"];
/** A list item or a directive of Sphinx or mkdocstrings that is nothing but a name. */
const NAMING_LINE = /^\s*(?:[-*+]|:::|\.\. auto\w+::) +`*[\p{ID_Continue}$.:]+(?:\(\))?`*\s*$/u;

/** The string at an offset, if it is an item of a list that holds only strings. An argument or an index is none. */
export function listedString(file: Revision, offset: number): Extent | undefined {
  const { text, outline } = file;
  const stringAt = (at: number) => {
    const region = regionAt(outline.regions, at);
    return region?.kind === "string" ? region : undefined;
  };
  const own = stringAt(offset);
  if (!own) return undefined;
  let [open, close] = [file.codeBefore(own.start) - 1, file.codeAfter(own.end)];
  const isAlone = text[open] !== "," && text[close] !== ",";
  while (text[open] === ",") open = file.codeBefore(stringAt(file.codeBefore(open) - 1)?.start ?? 0) - 1;
  while (text[close] === ",") {
    const next = file.codeAfter(close + 1);
    close = file.codeAfter(stringAt(next)?.end ?? next);
  }
  const brackets = text.charAt(open) + text.charAt(close);
  if (!BRACKETS.includes(brackets) || (isAlone && brackets !== "[]")) return undefined;
  const lead = file.codeBefore(open);
  const startsValue = /([=:,([{+&]|\b(in|of|return))$/.test(text.slice(Math.max(0, lead - "return ".length), lead));
  return brackets === "{}" || startsValue ? own : undefined;
}

/** The line of a document at an offset, if it only names something and nothing is nested below it. */
export function namingLine({ text }: Revision, offset: number): Extent | undefined {
  const [start, end] = [lineStart(text, offset), nextLineStart(text, offset)];
  const hasNested = indentAt(text, afterSpace(text, end)).length > indentAt(text, start).length;
  return NAMING_LINE.test(text.slice(start, lineEnd(text, offset))) && !hasNested ? { start, end } : undefined;
}
