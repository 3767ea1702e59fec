import { SextantError } from "#lsp-client/errors.ts";
import type { Declaration, Extent } from "../syntax/facts.ts";
import { regionAt } from "../syntax/lookup.ts";
import { afterSpace, beforeSpace, contains } from "../syntax/nodes.ts";
import { blankLinesAbove, blankLinesBelow, indentAt, lineBreaksIn, lineEnd, linesIn, startsLine } from "./lines.ts";
import type { Revision } from "./revision.ts";
import type { Attempt } from "./slot.ts";
import { declarationsIn, fill, firstFitting, isWrittenIn, type Placed, type Slot, unitOf } from "./slot.ts";
import {
  endOfOwnLine,
  familyOf,
  isBlock,
  neighbourOf,
  outermost,
  type Side,
  separatorAt,
  usualGap,
  withCommentsAbove,
  withDoc,
} from "./surroundings.ts";

/** What text is put next to. */
interface Anchor extends Extent {
  siblings: Declaration[];
  isTopLevel: boolean;
  isBlock: boolean;
}

/** Puts text next to a declaration of this revision. The result may have syntax errors, if the text does. */
export function insertBeside(file: Revision, declaration: Declaration, side: Side, text: string): Placed {
  const { siblings, parents } = familyOf(file, declaration);
  const outer = isTopLevelOnly(file, text) ? parents[0] : undefined;
  if (outer) return insertBeside(file, outer, side, text);
  // A method that follows `self.x = 1` belongs after the method that holds that line.
  const holder = siblings.find((each) => isWrittenIn(declaration, each));
  const besideHolder = holder && insertBeside(file, holder, side, text);
  const placed = firstFitting(file, attemptsBeside(file, declaration, side, text)) as Placed;
  if (!besideHolder || declarationsIn(besideHolder).length === 0 || !besideHolder.file.parsesAsWellAs(file)) {
    return placed;
  }
  const staysSibling = ({ at }: Declaration) => contains(placed.at, at);
  const parent = parents.at(-1);
  const members = parent ? familyOf(placed.file, parent).siblings.flatMap((each) => each.members) : [];
  return placed.file.parsesAsWellAs(file) && members.some(staysSibling) ? placed : besideHolder;
}

/** Makes text the last member of a declaration. A Go method follows its type, and a Rust one goes into its `impl`. */
export function insertInside(file: Revision, container: Declaration, text: string): Placed {
  const { siblings } = familyOf(file, container);
  if (isTopLevelOnly(file, text) && container.role === "type") {
    const last = siblings.findLast(({ owner }) => owner?.at(-1) === container.name) ?? container;
    return insertBeside(file, last, "after", text);
  }
  const blocks = siblings.filter(({ role, name, bases }) => role === "block" && name === container.name && !bases);
  const containers = container.role === "block" ? [container] : [container, ...blocks.slice(0, 1)];
  const placed = firstFitting(file, [
    ...containers.flatMap((each) => attemptsInside(file, each, text)),
    () => (blocks.length === 0 ? inNewBlock(file, container, text) : undefined),
  ]);
  if (placed) return placed;
  throw new SextantError(
    "input",
    `The ${container.kind} ${container.name} has no body to insert into. Use query: "after", or replace it.`,
  );
}

function inNewBlock(file: Revision, type: Declaration, text: string): Placed | undefined {
  const heading = file.code.syntaxOf(file.path)?.blockHeading?.(file.text, file.path, type.at.start);
  const opened = heading ? insertBeside(file, type, "after", `${heading} {\n}`) : undefined;
  const [block] = opened ? declarationsIn(opened) : [];
  return opened && block && firstFitting(opened.file, attemptsInside(opened.file, block, text));
}

/** Puts text at the end of a file, or of the code in it. */
export function append(file: Revision, text: string): Placed {
  const isMarkup = /^\s*(<|---)/.test(text);
  const scope = isMarkup ? undefined : file.code.syntaxOf(file.path)?.codeExtent?.(file.text, file.path);
  if (typeof scope === "string") {
    throw new SextantError("input", `${file.path} holds no code yet. Start text with ${scope}, as the file would.`);
  }
  const end = beforeSpace(file.text, scope?.end ?? file.text.length);
  if (end === 0) return fill(file, { start: 0, end: file.text.length, indent: "", after: "\n" }, text);
  const siblings = file.outline.declarations;
  const inScope = scope && end > scope.start;
  const indent = inScope ? indentAt(file.text, afterSpace(file.text, scope.start)) : "";
  if (scope && !inScope) return fill(file, { ...scope, indent, before: "\n", after: "\n" }, text);
  const at = Math.min(lineEnd(file.text, end), scope?.end ?? Number.POSITIVE_INFINITY);
  return afterLastLine(file, at, indent, { siblings, isTopLevel: true }, text);
}

export function isTopLevelOnly({ layout }: Revision, text: string): boolean {
  const first = linesIn(text).find((line) => !line.trimStart().startsWith("//")) ?? "";
  return layout.statementKeywords?.includes(/\w*/.exec(first.trimStart())?.[0] ?? "") ?? false;
}

function attemptsBeside(file: Revision, declaration: Declaration, side: Side, text: string): Attempt[] {
  const { siblings, parents } = familyOf(file, declaration);
  const setting = { siblings, isTopLevel: parents.length === 0, isBlock: isBlock(file, declaration) };
  // Right below a comment that is not the anchor's doc, the text would take that for its own.
  const documented = withDoc(file, declaration);
  const own = {
    ...(startsLine(file.text, documented.start) ? withCommentsAbove(file, documented) : documented),
    ...setting,
  };
  const statement = file.sharing(declaration)?.statement;
  const isPart = statement && !contains(declaration.whole, statement);
  const whole = isPart && { ...withCommentsAbove(file, statement), ...setting };
  if (whole) whole.isBlock = lineBreaksIn(file.text, statement.start, statement.end) > 0;

  const separators = [separatorAt(file, own, "after", siblings), separatorAt(file, own, "before", siblings)];
  const marks = separators.map((at) => (at === undefined ? undefined : file.text[at]));
  const isInline = !startsLine(file.text, own.start) || endOfOwnLine(file, own.end) === undefined;
  const likeliest = marks.includes(",") ? "," : isInline ? marks.find(Boolean) : undefined;
  const at = (anchor: Anchor, mark: string | undefined) => () => beside(file, anchor, side, mark, text);
  if (!whole) return [...new Set([likeliest, undefined, ",", ";"])].map((mark) => at(own, mark));
  const isListed = likeliest === "," || !isInline;
  return [...(isListed && !isTopLevelOnly(file, text) ? [at(own, likeliest)] : []), at(whole, undefined)];
}

/** `mark` is what separates the entries of the list that the anchor is in. */
function beside(file: Revision, anchor: Anchor, side: Side, mark: string | undefined, text: string): Placed {
  const { siblings } = anchor;
  const indent = indentAt(file.text, anchor.start);
  const next = separatorAt(file, anchor, "after", siblings);
  const isSeparated = next !== undefined && file.text[next] === mark;
  // The semicolon that ends a list of commas stays at its end.
  const end = next !== undefined && (isSeparated || !mark) ? next + 1 : anchor.end;
  const lastOfLine = endOfOwnLine(file, end);
  const hasOwnLine = startsLine(file.text, anchor.start);
  const point = (at: number) => ({ start: at, end: at, indent });

  if (side === "before") {
    const slot = { ...point(anchor.start), separator: mark };
    if (!hasOwnLine) return fill(file, { ...slot, after: " " }, text);
    return spaced(file, anchor, side, text, (gap) => ({ ...slot, after: `\n${gap}${indent}` }));
  }
  const separator = mark === undefined || isSeparated ? mark : mark === "," ? "" : undefined;
  const added = mark && !isSeparated ? mark : "";
  if (lastOfLine === undefined || !(hasOwnLine || (anchor.isTopLevel && !mark))) {
    const space = hasOwnLine && file.text[end] === ";" ? `\n${indent}` : " ";
    return fill(file, { ...point(end), before: added + space, separator }, text);
  }
  const others = added ? [{ start: end, end, text: added }] : [];
  return spaced(file, { ...anchor, end: lastOfLine }, side, text, (gap) => ({
    ...point(lastOfLine),
    before: `\n${gap}${indent}`,
    separator,
    others,
  }));
}

/**
 * Sets the text apart from its anchor as the file does elsewhere. The gap that was there stays on the text's other side,
 * and is the one that `cut` keeps, so that deleting the text restores the file.
 */
function spaced(file: Revision, anchor: Anchor, side: Side, text: string, slotWith: (gap: string) => Slot): Placed {
  const { siblings, isTopLevel } = anchor;
  const neighbour = neighbourOf(file, anchor, side, siblings);
  const existing = side === "after" ? blankLinesBelow(file.text, anchor.end) : blankLinesAbove(file.text, anchor.start);
  const isDeclaration = siblings.some(
    ({ whole }) => contains(anchor, whole) && whole.end >= file.codeBefore(anchor.end) - 1,
  );
  return withGap(file, text, slotWith, (isNewBlock) => {
    const usual = usualGap(file, siblings, isTopLevel, isNewBlock || anchor.isBlock);
    const isFree = neighbour === "edge" || (neighbour === "other" && isNewBlock && isDeclaration);
    return isFree ? usual : Math.min(usual, existing);
  });
}

/** The gap depends on what the text declares, which shows only once it is placed. */
function withGap(
  file: Revision,
  text: string,
  slotWith: (gap: string) => Slot,
  gapFor: (isNewBlock: boolean) => number,
): Placed {
  const place = (gap: number) => fill(file, slotWith("\n".repeat(gap)), text);
  const isLong = linesIn(text).length > 1;
  const guess = gapFor(isLong);
  const placed = place(guess);
  const declared = declarationsIn(placed);
  const gap = declared.length > 0 ? gapFor(declared.some((each) => isBlock(placed.file, each))) : guess;
  return gap === guess ? placed : place(gap);
}

function afterLastLine(
  file: Revision,
  end: number,
  indent: string,
  { siblings, isTopLevel }: Pick<Anchor, "siblings" | "isTopLevel">,
  text: string,
): Placed {
  const last = siblings.findLast(({ whole }) => whole.end <= end && lineEnd(file.text, whole.end) >= end);
  const slotWith = (gap: string) => ({ start: end, end, indent, before: `\n${gap}${indent}` });
  return withGap(file, text, slotWith, (isNewBlock) => {
    const usual = usualGap(file, siblings, isTopLevel, isNewBlock || (!!last && isBlock(file, last)));
    // Right below a comment, the text would take that for its own.
    return last ? usual : Math.max(1, usual);
  });
}

function attemptsInside(file: Revision, container: Declaration, text: string): Attempt[] {
  const inner = innerOf(file, container);
  if (!inner) return [];
  const members = outermost(container.members.filter(({ whole }) => contains(inner, whole)));
  const content = { start: afterSpace(file.text, inner.start), end: beforeSpace(file.text, inner.end) };
  const outerIndent = indentAt(file.text, container.whole.start);
  const indent = outerIndent + unitOf(file);
  const closing = file.layout.emptyBlock ? "" : `\n${outerIndent}`;
  const written = file.text.slice(content.start, content.end);
  const isOnOneLine = lineBreaksIn(file.text, inner.start, inner.end) === 0;
  const isFiller = written === file.layout.emptyBlock || (isOnOneLine && !!file.layout.emptyBlock && written === "...");
  if (content.start >= content.end || isFiller) {
    const slot = { ...inner, indent, before: `\n${indent}`, after: closing };
    return [
      () =>
        fill(file, isFiller && !isOnOneLine ? { ...content, indent: indentAt(file.text, content.start) } : slot, text),
    ];
  }
  if (isOnOneLine && (file.layout.emptyBlock || linesIn(text).length > 1)) {
    const unfolded = file.edit([
      { start: inner.start, end: content.start, text: `\n${indent}` },
      { start: content.end, end: inner.end, text: closing },
    ]);
    const same = familyOf(unfolded, container).siblings.find(({ at }) => at.start === container.at.start);
    if (same && file.hasParser) return attemptsInside(unfolded, same, text);
  }

  const last = members.at(-1);
  const isLastContent = last && /^[,;]?$/.test(file.text.slice(last.whole.end, file.codeBefore(inner.end)).trim());
  const ownIndent = startsLine(file.text, content.start)
    ? indentAt(file.text, members[0]?.whole.start ?? content.start)
    : indent;
  const setting = { siblings: members, isTopLevel: false };
  const end = endOfOwnLine(file, content.end) ?? content.end;
  const atEnd = () => afterLastLine(file, end, ownIndent, setting, text);
  // An enum's constants come before its methods.
  const lastOfKinds = members.filter(({ kind }, index) => members[index + 1] && members[index + 1]?.kind !== kind);
  const afterMember = (member: Declaration) => attemptsBeside(file, member, "after", text);
  return [
    ...(isLastContent ? afterMember(last) : []),
    atEnd,
    () => beside(file, { ...setting, start: content.end, end: content.end, isBlock: false }, "after", ",", text),
    ...lastOfKinds.slice(0, 1).flatMap(afterMember),
  ];
}

/** What lies between the brackets of a declaration's body, or between its head and its end. */
function innerOf(file: Revision, { body, whole, at, role, signature }: Declaration): Extent | undefined {
  const { text } = file;
  if (file.layout.emptyBlock) {
    return body && role !== "value" ? { start: file.codeBefore(body.start), end: body.end } : undefined;
  }
  const keyword = whole.end - "end".length;
  if (role !== "value" && /^\send$/.test(text.slice(keyword - 1, whole.end)) && body?.end !== whole.end) {
    return {
      start: Math.min(signature.end < whole.end ? signature.end : lineEnd(text, at.end), keyword),
      end: keyword,
    };
  }
  const { start, end } = body ?? { start: at.end, end: whole.end };
  const brackets: number[] = [];
  for (let offset = start; offset < end; offset++) {
    if ("{}".includes(text.charAt(offset)) && !regionAt(file.outline.regions, offset)) brackets.push(offset);
  }
  const [open, close] = [brackets[0], brackets.at(-1)];
  return open !== undefined && close !== undefined && open < close ? { start: open + 1, end: close } : undefined;
}
