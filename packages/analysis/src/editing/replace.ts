import { refusal } from "../changes/verdict.ts";
import type { Declaration, Extent, Sharing } from "../syntax/facts.ts";
import { allDeclarations } from "../syntax/lookup.ts";
import { afterSpace, beforeSpace, contains } from "../syntax/nodes.ts";
import { cut } from "./cut.ts";
import { insertBeside, isTopLevelOnly } from "./insert.ts";
import { indentAt, lineEnd, lineStart } from "./lines.ts";
import type { Revision } from "./revision.ts";
import { type Attempt, declarationsIn, fill, firstFitting, type Placed } from "./slot.ts";
import { docBelow, endOfOwnLine, familyOf, separatorAt, withCommentsAbove } from "./surroundings.ts";

/**
 * Puts text in place of a declaration, or of several that follow one another. The text may bring along the rest of
 * their lines, as `source` shows them. The result may have syntax errors, if the text does.
 */
export function replace(file: Revision, run: Declaration[], text: string): Placed {
  const [first, last] = [run[0], run.at(-1)] as [Declaration, Declaration];
  const { siblings } = familyOf(file, first);
  const start = first.doc && startsWithComment(file, first.doc, text) ? first.doc.start : first.whole.start;
  const extent = { start, end: last.whole.end };
  const sharing = run.length === 1 ? file.sharing(first) : undefined;
  const lines = { start: lineStart(file.text, start), end: lineEnd(file.text, extent.end) };
  const isOwn = (each: Declaration) => run.some(({ at }) => at.start === each.at.start);
  const isInOwn = (each: Declaration) => contains(extent, each.whole) && !contains(each.whole, first.whole);
  const neighbours = allDeclarations(file.outline.declarations).filter(
    (each) =>
      (contains(lines, each.at) || (sharing && contains(sharing.statement, each.at))) && !isOwn(each) && !isInOwn(each),
  );

  const inPlace = attemptsOn(file, extent, siblings, text);
  const isGrouped = sharing && !contains(first.whole, sharing.statement) && isTopLevelOnly(file, text);
  const doc = docBelow(file, last.whole);
  // The doc below it stays, unless the text ends with its own.
  const overDoc = () => {
    const placed = doc && fill(file, { start, end: doc.end, indent: indentAt(file.text, start) }, text);
    const own = placed && declarationsIn(placed).at(-1);
    return own && docBelow(placed.file, own.whole) && placed;
  };
  const attempts = [
    overDoc,
    ...(isGrouped ? [] : inPlace),
    ...(sharing ? attemptsInStatement(file, first, sharing, siblings, text) : []),
    () => (startsAlike(file.text.slice(lines.start, start), text) ? onLines(file, lines, text) : undefined),
  ];
  const placed = firstFitting(file, attempts, (each) => keeps(file, each, neighbours, first.name));
  if (placed) return placed;
  const names = [...new Set(neighbours.map(({ name }) => name))].join(", ");
  throw refusal(`${first.name} shares its statement${names && ` with ${names}`}. Give all of the statement as text.`);
}

function startsWithComment(file: Revision, doc: Extent, text: string): boolean {
  const given = text.trimStart();
  const mark = file.text.charAt(doc.start);
  return /^\/[/*]/.test(given) || (mark !== "/" && given.startsWith(mark) && !given.startsWith("#["));
}

function startsAlike(lineStart: string, text: string): boolean {
  const [one, other] = [lineStart, text].map((each) => /^\s*(\w+)/.exec(each)?.[1]);
  return one !== undefined && one === other;
}

function onLines(file: Revision, { start, end }: Extent, text: string): Placed {
  const slot = { start: afterSpace(file.text, start), end: beforeSpace(file.text, end) };
  return fill(file, { ...slot, indent: indentAt(file.text, start) }, text);
}

function attemptsOn(file: Revision, extent: Extent, siblings: Declaration[], text: string): Attempt[] {
  const indent = indentAt(file.text, extent.start);
  const [from, to] = [lineStart(file.text, extent.start), lineEnd(file.text, extent.end)];
  const [prefix, suffix] = [file.text.slice(from, extent.start).trim(), file.text.slice(extent.end, to).trim()];
  const start = prefix && text.trimStart().startsWith(prefix) ? afterSpace(file.text, from) : extent.start;
  const hasSuffix = suffix !== "" && text.trimEnd().endsWith(suffix);

  const next = separatorAt(file, extent, "after", siblings);
  const previous = separatorAt(file, extent, "before", siblings);
  const isClosed = next === afterSpace(file.text, extent.end) && next < to;
  const end = isClosed ? next + 1 : extent.end;
  const isLastOfList = next === undefined && previous !== undefined && file.text[previous] === ",";
  const separator = isClosed ? file.text[next] : isLastOfList ? "" : undefined;
  const afterComment = beforeSpace(file.text, endOfOwnLine(file, end) ?? end);
  const terminator = /[,;]/.exec(file.text.charAt(extent.end - 1))?.[0];
  return [
    () => (hasSuffix ? fill(file, { start, end: beforeSpace(file.text, to), indent }, text) : undefined),
    // A comment at the end of the line stays, unless the text ends with its own.
    () => {
      const placed = afterComment > end ? fill(file, { start, end: afterComment, indent, separator }, text) : undefined;
      return placed?.file.commentAt(placed.at.end - 1) && placed;
    },
    () => fill(file, { start, end, indent, separator }, text),
    () => (start < extent.start ? fill(file, { ...extent, end, indent, separator }, text) : undefined),
    () =>
      terminator && endOfOwnLine(file, end) === undefined
        ? fill(file, { ...extent, indent, separator: terminator }, text)
        : undefined,
  ];
}

/** For one of `const a = 1, b = 2`: the text as its entry, as the whole statement, or as a statement beside that. */
function attemptsInStatement(
  file: Revision,
  declaration: Declaration,
  { statement, entries, instead }: Sharing,
  siblings: Declaration[],
  text: string,
): Attempt[] {
  const partners = siblings.filter(({ at }) => contains(statement, at));
  const [leader = declaration] = partners;
  const firstEntry = file.sharing(leader)?.entries[0];
  const isAll = !firstEntry || contains(firstEntry, statement);
  const headEnd = file.codeBefore(isAll ? leader.whole.start : firstEntry.start);
  const head = file.text.slice(statement.start, headEnd).replace(/\s*\($/, "");
  const entry = isAll ? declaration.whole : entries.length === 1 ? entries[0] : undefined;
  const hasOwnTail = entry && (endOfOwnLine(file, entry.end) !== undefined || separatorAt(file, entry, "after", []));
  const bare = head ? withoutHead(text, head) : undefined;
  const isEntry = hasOwnTail && bare !== undefined && !isTopLevelOnly(file, bare);
  const { doc } = declaration;
  const hasDoc = doc && entry?.start === declaration.whole.start && startsWithComment(file, doc, text);

  const above = withCommentsAbove(file, statement);
  const whole = above.start < statement.start && startsWithComment(file, above, text) ? above : statement;
  const apart = () => {
    const without = cut(file, [declaration]);
    const other = partners.find(({ at }) => at.start !== declaration.at.start);
    const isOther = ({ name, at }: Declaration) =>
      name === other?.name && at.start >= whole.start - above.end + above.start;
    const anchor = allDeclarations(without.outline.declarations)
      .filter(isOther)
      .sort((a, b) => Math.abs(a.at.start - statement.start) - Math.abs(b.at.start - statement.start))[0];
    return anchor && insertBeside(without, anchor, leader.at.start === declaration.at.start ? "before" : "after", text);
  };
  return [
    ...(isEntry && entry ? attemptsOn(file, hasDoc ? { ...entry, start: doc.start } : entry, [], bare) : []),
    ...(instead && partners.length < 2 ? [] : attemptsOn(file, whole, siblings, text)),
    ...(entries.length > 0 ? [apart] : []),
  ];
}

/** `b = 2` of `const b = 2`. Comments may come first. */
function withoutHead(text: string, head: string): string {
  const lines = text.split("\n");
  const index = lines.findIndex((line) => line.trimStart().startsWith(`${head} `));
  const isFirstCode = lines.slice(0, Math.max(0, index)).every((line) => /^\s*($|\/|\*|#)/.test(line));
  return index >= 0 && isFirstCode ? lines.with(index, lines[index]?.replace(`${head} `, "") ?? "").join("\n") : text;
}

/** Whether the declarations that share its lines are neither lost nor doubled. */
function keeps(file: Revision, placed: Placed, neighbours: Declaration[], ownName: string): boolean {
  const count = ({ outline }: Revision, { name, kind }: Declaration) =>
    allDeclarations(outline.declarations).filter((each) => each.name === name && each.kind === kind).length;
  return neighbours.every((each) => each.name === ownName || count(file, each) === count(placed.file, each));
}
