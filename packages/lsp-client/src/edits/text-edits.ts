import { diffWordsWithSpace } from "diff";
import type { Position, TextEdit } from "vscode-languageserver-protocol";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { SextantError } from "../errors.ts";
import { documentOf } from "../files/text.ts";

/** Offsets are in the text without its BOM. */
export interface Replacement {
  start: number;
  end: number;
  text: string;
}

const DIFF_DEADLINE_MS = 200;
const LINE_END = /\r\n|\r|\n/g;
const LONE_SURROGATE = /\p{Surrogate}/u;

/**
 * Sorted, and with the file's own line ends. Refuses a bad range or an overlap. Equal insertions all count, as the
 * protocol has it. An equal replacement of the same text can only be a repeat, and counts once.
 */
export function toReplacements(text: string, edits: TextEdit[]): Replacement[] {
  const document = documentOf(text);
  const distinct = new Map<string, Replacement>();
  for (const [index, edit] of edits.entries()) {
    const { start, end } = offsetsOf(document, edit);
    const inserted = withLineEndsOf(text, start, end, edit.newText);
    distinct.set(start === end ? `${index}` : `${start} ${end} ${inserted}`, { start, end, text: inserted });
  }
  // The sort is stable, so insertions at one place keep the server's order, as the protocol requires.
  const sorted = [...distinct.values()].sort((a, b) => a.start - b.start || a.end - b.end);
  let reached = 0;
  for (const { start, end } of sorted) {
    if (start < reached) {
      throw new SextantError("refused", `The server's edits overlap on line ${document.positionAt(start).line + 1}.`);
    }
    reached = end;
  }
  return sorted;
}

/** The edits that make these replacements in a file's text. */
export function editsOf(path: string, text: string, replacements: Replacement[]): (TextEdit & { path: string })[] {
  const document = documentOf(text);
  return replacements.map(({ start, end, text: newText }) => ({
    path,
    range: { start: document.positionAt(start), end: document.positionAt(end) },
    newText,
  }));
}

/** Joins lists that may repeat each other, as from two servers. An edit counts as often as in the list with most of it. */
export function joinEdits<Edit>(lists: Edit[][], keyOf: (edit: Edit) => string): Edit[] {
  const joined = new Map<string, Edit>();
  for (const list of lists) {
    const counts = new Map<string, number>();
    for (const edit of list) {
      const key = keyOf(edit);
      const count = (counts.get(key) ?? 0) + 1;
      counts.set(key, count);
      if (!joined.has(`${count} ${key}`)) joined.set(`${count} ${key}`, edit);
    }
  }
  return [...joined.values()];
}

export function editKey(edit: TextEdit): string {
  const { start, end } = edit?.range ?? {};
  return JSON.stringify([start?.line, start?.character, end?.line, end?.character, edit?.newText]);
}

/** Replacements that lead from one text to another, word by word. */
export function replacementsBetween(before: string, after: string): Replacement[] {
  const parts = diffWordsWithSpace(before, after, { timeout: DIFF_DEADLINE_MS });
  if (!parts) return [{ start: 0, end: before.length, text: after }];
  const replacements: Replacement[] = [];
  let end = 0;
  for (const { added, removed, value } of parts) {
    const start = end;
    if (!added) end += value.length;
    if (!added && !removed) continue;
    const [last, text] = [replacements.at(-1), added ? value : ""];
    if (last?.end === start) Object.assign(last, { end, text: last.text + text });
    else replacements.push({ start, end, text });
  }
  return replacements;
}

/** `replacements` are sorted and do not overlap. */
export function applyReplacements(text: string, replacements: Replacement[]): string {
  let result = "";
  let reached = 0;
  for (const replacement of replacements) {
    result += text.slice(reached, replacement.start) + replacement.text;
    reached = replacement.end;
  }
  return result + text.slice(reached);
}

function offsetsOf(document: TextDocument, edit: TextEdit): { start: number; end: number } {
  const refusal = (fault: string) =>
    new SextantError("refused", `The server's edit ${fault}: ${JSON.stringify(edit)?.slice(0, 200)}.`);
  if (typeof edit?.newText !== "string" || !isPosition(edit.range?.start) || !isPosition(edit.range.end)) {
    throw refusal("is malformed");
  }
  // Servers commonly spell "to the end" with an end past the last line. A start there was made for another text.
  if (edit.range.start.line > document.lineCount) throw refusal("starts past the end of the file");
  const start = document.offsetAt(edit.range.start);
  const end = document.offsetAt(edit.range.end);
  if (start > end) throw refusal("ends before it starts");
  const splitsPair = (offset: number) => (document.getText().codePointAt(offset - 1) ?? 0) > 0xffff;
  if (splitsPair(start) || splitsPair(end) || LONE_SURROGATE.test(edit.newText)) throw refusal("splits a character");
  return { start, end };
}

function isPosition(position: Position | undefined): boolean {
  return [position?.line, position?.character].every((value) => Number.isInteger(value) && Number(value) >= 0);
}

function withLineEndsOf(text: string, start: number, end: number, inserted: string): string {
  const count = inserted.match(LINE_END)?.length;
  if (!count) return inserted;
  // Lines replaced one for one keep their own ends, so a server that rewrites a whole mixed file does not level them.
  const replaced = text.slice(start, end).match(LINE_END);
  if (replaced?.length === count) {
    let index = 0;
    return inserted.replace(LINE_END, (own) => replaced[index++] ?? own);
  }
  const lineEnd = lineEndNear(text, start);
  return lineEnd ? inserted.replace(/\r?\n/g, lineEnd) : inserted;
}

function lineEndNear(text: string, offset: number): string | undefined {
  const next = text.indexOf("\n", offset);
  const feed = next >= 0 ? next : text.lastIndexOf("\n");
  if (feed < 0) return text.includes("\r") ? "\r" : undefined;
  return text[feed - 1] === "\r" ? "\r\n" : "\n";
}
