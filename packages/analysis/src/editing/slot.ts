import { editorConfigOf } from "#lsp-client/edits/editorconfig.ts";
import type { Replacement } from "#lsp-client/edits/text-edits.ts";
import { refusal } from "../changes/verdict.ts";
import type { Declaration, Extent } from "../syntax/facts.ts";
import { contains } from "../syntax/nodes.ts";
import { indented, inNewLiterals, linesOf, shifted, unitOfFile } from "./indentation.ts";
import { indentOf, isBlank, LINE_END, lineBreakNear, lineEnd, linesIn, withoutBlankEdges } from "./lines.ts";
import { offsetAfter, type Revision } from "./revision.ts";

/** A part of a file that text is put in place of. It is empty for an insertion. */
export interface Slot extends Extent {
  indent: string;
  /** What is written around the text. `\n` stands for the file's line break. */
  before?: string;
  after?: string;
  /** In a list: what must follow the text's code. The empty string, after the last entry, takes a comma away. */
  separator?: string | undefined;
  /** Edits elsewhere that go with it. */
  others?: Replacement[];
}

/** A file with a text placed in it. */
export interface Placed {
  file: Revision;
  at: Extent;
}

/** One way that a text might fit. Undefined where it does not apply. */
export type Attempt = () => Placed | undefined;

/** How strings of several lines open, in the languages that have no parser here. */
const LONG_STRING = /"""|'''|\[=*\[|<<[-~]?['"]?\w|^[^"]*("[^"]*"[^"]*)*"[^"]*$|^[^`]*`[^`]*$/;

/** Puts the text there with the place's indentation and line ends. */
export function fill(file: Revision, slot: Slot, text: string): Placed {
  const { indent, separator } = slot;
  const given = linesIn(text);
  const base = indentOf(given[0] ?? "");
  if (!file.hasParser && base !== indent && given.length > 1 && given.some((line) => LONG_STRING.test(line))) {
    throw refusal(
      `text may hold a string of several lines, and no parser for this language can tell. Give it indented as it should stand, by ${indent.length} characters.`,
    );
  }
  const last = given.length - 1;
  if (separator && /[,;]$/.test(given[last] ?? "")) given[last] = (given[last] as string).slice(0, -1) + separator;

  // Only a parser knows which lines lie in strings, and it can read the text only in its place.
  const rough = given.map((line) => shifted(line, base, indent));
  let trial = write(file, slot, rough);
  if (separator && !trial.file.parsesAsWellAs(file)) {
    const separated = write(file, { ...slot, after: `\n${separator}${slot.after ?? ""}` }, rough);
    if (separated.file.parsesAsWellAs(file)) trial = separated;
  }
  const kinds = linesOf(trial.file, trial.at.start, trial.at.end);
  const lines = given.map((line, index) => ({ text: line, kind: kinds[index]?.kind ?? "code" }));
  const old = slot.start < slot.end ? linesOf(file, slot.start, slot.end) : [];
  if (old[0]) old[0].text = indent + old[0].text;
  const unit = () => (file.hasParser ? knownUnit(file) : undefined);
  const final = indented(lines, { indent, old, unit });
  const isNew = inNewLiterals(
    lines.map(({ kind }, index) => ({ kind, text: final[index] ?? "" })),
    old,
  );
  const givenBreaks = withoutBlankEdges(text).match(LINE_END) ?? [];
  const ownBreaks = isNew.map((keeps, index) => (keeps ? givenBreaks[index - 1] : undefined));
  if (separator !== undefined) separate(final, trial, separator);
  return write(file, { ...slot, after: breakAfterComment(trial, slot) ?? slot.after ?? "" }, final, ownBreaks);
}

/** The step by which a new level is indented. */
export function unitOf(file: Revision): string {
  return knownUnit(file) ?? file.layout.indent ?? "  ";
}

/** The outermost declarations that start in an extent. */
export function declarationsIn({ file, at }: Placed): Declaration[] {
  const within = (declarations: Declaration[]): Declaration[] =>
    declarations.flatMap((each) =>
      contains(at, each.at) ? each : contains(each.whole, at) ? within(each.members) : [],
    );
  const found = within(file.outline.declarations);
  return found.filter((each) => !found.some((other) => isWrittenIn(each, other)));
}

/** Whether it lies inside a declaration that the outline lists beside it, as `self.x = 1` does in a method. */
export function isWrittenIn(inner: Declaration, outer: Declaration): boolean {
  return contains(outer.whole, inner.whole) && !contains(inner.whole, outer.whole);
}

/** The first attempt that parses and is accepted. Failing that the first, whose faults the caller reports. */
export function firstFitting(
  file: Revision,
  attempts: Attempt[],
  accepts: (placed: Placed) => boolean = () => true,
): Placed | undefined {
  let unparsed: Placed | undefined;
  for (const attempt of attempts) {
    const placed = attempt();
    if (!placed) continue;
    if (!placed.file.parsesAsWellAs(file)) unparsed ??= placed;
    else if (!file.hasParser || accepts(placed)) return placed;
  }
  return unparsed;
}

function knownUnit(file: Revision): string | undefined {
  const used = unitOfFile(file);
  if (used) return used;
  const { indent_style: style, indent_size: size } = editorConfigOf(file.path);
  if (style === "tab") return "\t";
  return Number(size) > 0 ? " ".repeat(Number(size)) : file.layout.indent === "\t" ? "\t" : undefined;
}

/** `ownBreaks` has the line break before each line that is not to get the file's. */
function write(file: Revision, slot: Slot, lines: string[], ownBreaks: (string | undefined)[] = []): Placed {
  const { others = [] } = slot;
  const lineBreak = file.text === "" ? lineBreakOfNew(file) : lineBreakNear(file.text, slot.start);
  const [before = "", after = ""] = [slot.before, slot.after].map((part) => part?.replaceAll("\n", lineBreak));
  const replaced = file.text.slice(slot.start, slot.end);
  const own = lines.join("\n").trimStart();
  const joined = lines.map((line, index) => (index > 0 ? (ownBreaks[index] ?? lineBreak) : "") + line).join("");
  // A file with mixed line ends keeps them where nothing else changes.
  const text = own === replaced.replace(/\r\n?/g, "\n") ? replaced : joined.trimStart();
  const start = offsetAfter(others, slot.start) + before.length;
  return {
    file: file.editExactly([...others, { start: slot.start, end: slot.end, text: before + text + after }]),
    at: { start, end: start + text.length },
  };
}

function lineBreakOfNew({ path }: Revision): string {
  return editorConfigOf(path).end_of_line === "crlf" ? "\r\n" : "\n";
}

/** Gives the code of `lines` its separator, ahead of any comment that follows. `trial` holds the same lines. */
function separate(lines: string[], { file, at }: Placed, separator: string): void {
  const codeEnd = file.codeBefore(at.end);
  if (codeEnd <= at.start) return;
  const comments = linesOf(file, codeEnd, at.end);
  const index = lines.length - comments.length;
  const line = lines[index] as string;
  const code = line.slice(0, line.length - (comments[0]?.text.length ?? 0));
  const bare = code.endsWith(separator || ",") ? code.slice(0, -1) : code;
  lines[index] = bare + separator + line.slice(code.length);
}

/** A comment at the end of the text must not swallow the code that follows on its line. */
function breakAfterComment({ file, at }: Placed, slot: Slot): string | undefined {
  const comment = file.commentAt(at.end - 1);
  const swallows = comment && !isBlank(file.text.slice(at.end, Math.min(comment.end, lineEnd(file.text, at.end))));
  return swallows ? `\n${slot.indent}${slot.after?.trimStart() ?? ""}` : undefined;
}
