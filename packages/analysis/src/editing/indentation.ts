import { regionAt } from "../syntax/lookup.ts";
import { indentOf, isBlank, LINE_END, mostCommon } from "./lines.ts";
import type { Revision } from "./revision.ts";

/** `kind` is what its first character lies in. Prose is a docstring or the text of markup. */
export interface Line {
  text: string;
  kind: "code" | "comment" | "literal" | "prose";
}

/** The place that lines go to. */
export interface Margin {
  indent: string;
  /** The file's step of indentation. Asked for only if the lines have steps of their own. */
  unit(): string | undefined;
  /** The lines that they replace, the first with its indentation. */
  old: Line[];
}

const BLOCK_OPENER = /[{:]\s*$/;
const ANY_OPENER = /[{:([]\s*$|=>\s*$|^\s*(def|class|module)\b/;
const CLOSER = /^\s*([})\]]|end\b)/;
const DECORATION = /^(@|#|\/\/|\/\*)/;
/** The lines that tell a file's habit. */
const SAMPLED_CHARACTERS = 50_000;

export function linesOf(file: Revision, start: number, end: number): Line[] {
  const text = file.text.slice(start, end);
  const breaks = [...text.matchAll(LINE_END)].map(({ index }) => start + index);
  return text.split(LINE_END).map((line, index) => {
    const region = index > 0 ? regionAt(file.outline.regions, breaks[index - 1] as number) : undefined;
    const kind = region?.kind === "string" ? (region.isProse ? "prose" : "literal") : (region?.kind ?? "code");
    return { text: line, kind };
  });
}

/** The step by which a file indents its blocks, if it has any. */
export function unitOfFile(file: Revision): string | undefined {
  const lines = linesOf(file, 0, SAMPLED_CHARACTERS);
  return mostCommon(stepsIn(lines, BLOCK_OPENER)) ?? mostCommon(stepsIn(lines, ANY_OPENER));
}

/** Moves a line that was written at the indentation `from` to `to`. */
export function shifted(line: string, from: string, to: string): string {
  if (from === to) return line;
  if (isBlank(line)) return "";
  if (line.startsWith(from)) return to + line.slice(from.length);
  const own = indentOf(line);
  return to.slice(0, Math.max(0, to.length - from.length + own.length)) + line.slice(own.length);
}

/** The lines as they should stand at the margin, each with its indentation. Literals keep their content. */
export function indented(lines: Line[], margin: Margin): string[] {
  const { indent, old } = margin;
  const [first, ...rest] = lines as [Line, ...Line[]];
  const hasLostIndent = indentOf(first.text) === "" && indent !== "" && isRestInPlace(lines, margin);
  const given = hasLostIndent ? [{ ...first, text: indent + first.text }, ...rest] : lines;
  const base = hasLostIndent ? indent : indentOf(first.text);
  const move = converter(given, base, margin) ?? ((line: string) => shifted(line, base, indent));
  const asGiven = (line: string) => shifted(line, indent, base);
  const oldStrings = runsOf(old).filter(isString);

  const result: string[] = [];
  let opening = "";
  for (const run of runsOf(given)) {
    const texts = run.map(({ text }) => text);
    const known = isString(run) ? sameAs(texts, oldStrings, asGiven) : undefined;
    const isMoved = !isString(run) || (run[0]?.kind === "prose" && !known && !isIndented(texts, opening));
    for (const text of known ?? (isMoved ? texts.map(move) : texts)) result.push(text);
    opening = indentOf(result.at(-1) ?? "");
  }

  // What the text keeps of its start and its end stays as it is, odd white space included.
  const keeps = (index: number, line: Line | undefined) => {
    const own = given[index];
    if (!own || !line) return false;
    const isSame = isBlank(own.text) ? isBlank(line.text) : base !== indent && own.text === asGiven(line.text);
    if (isSame && !isString([own]) && !isString([line])) result[index] = line.text;
    return result[index] === line.text;
  };
  let head = 0;
  while (keeps(head, old[head])) head++;
  let tail = 1;
  while (tail <= Math.min(given.length, old.length) - head && keeps(given.length - tail, old.at(-tail))) tail++;
  return result;
}

/**
 * For each line, whether it continues a string literal that `old` does not have. A literal that repeats an old one,
 * opens on the same line or shares a line with a word, is that literal edited, and must not change its line ends.
 */
export function inNewLiterals(lines: Line[], old: Line[]): boolean[] {
  const marksOf = (run: Line[], index: number, runs: Line[][]) => {
    if (run[0]?.kind !== "literal") return [];
    const texts = run.map(({ text }) => text);
    const opening = runs[index - 1]?.at(-1)?.text ?? "";
    return [texts.join("\n"), ...[opening, ...texts].filter((text) => /[\p{L}\d]/u.test(text))];
  };
  const known = new Set(runsOf(old).flatMap(marksOf));
  return runsOf(lines).flatMap((run, index, runs) => {
    const marks = marksOf(run, index, runs);
    const isNew = marks.length > 0 && !marks.some((mark) => known.has(mark));
    return run.map(() => isNew);
  });
}

const isString = ([first]: Line[]) => first?.kind === "literal" || first?.kind === "prose";

const isIndented = (lines: string[], indent: string) => lines.every((line) => isBlank(line) || line.startsWith(indent));

function runsOf(lines: Line[]): Line[][] {
  const runs: Line[][] = [];
  for (const line of lines) {
    const run = runs.at(-1);
    if (run?.[0]?.kind === line.kind) run.push(line);
    else runs.push([line]);
  }
  return runs;
}

/** The old string that these lines repeat, as it stood or moved left with the code around it. */
function sameAs(lines: string[], strings: Line[][], asGiven: (line: string) => string): string[] | undefined {
  const candidates = strings.filter(({ length }) => length === lines.length).map((run) => run.map(({ text }) => text));
  const isMoved = (line: string, index: number) =>
    asGiven(line) === lines[index] || (asGiven(line) === "" && isBlank(lines[index] as string));
  return (
    candidates.find((old) => old.every((line, index) => line === lines[index])) ??
    candidates.find((old) => old.every(isMoved))
  );
}

/** Whether only the first line is flush left, as when an indented text has been trimmed. */
function isRestInPlace(lines: Line[], { indent, old, unit }: Margin): boolean {
  const [first = "", ...rest] = lines.flatMap(({ text, kind }) => (kind !== "code" || isBlank(text) ? [] : text));
  const last = rest.at(-1);
  if (last === undefined || !isIndented(rest, indent)) return false;
  const known = new Set(old.map(({ text }) => text));
  const asTheyAre = rest.filter((line) => known.has(line)).length;
  const moved = rest.filter((line) => known.has(indent + line)).length;
  if (asTheyAre !== moved) return asTheyAre > moved;
  if (DECORATION.test(first) || (CLOSER.test(last) && indentOf(last) === indent)) return true;
  return BLOCK_OPENER.test(first) && indentOf(rest[0] ?? "") === indent + (unit() ?? indent);
}

/** What each line after an opener adds to that opener's indentation. */
function stepsIn(lines: Line[], opener: RegExp): string[] {
  const code = lines.filter(({ text, kind }) => kind === "code" && !isBlank(text)).map(({ text }) => text);
  return code.flatMap((line, index) => {
    const [outer, inner] = [indentOf(line), indentOf(code[index + 1] ?? "")];
    return inner.length > outer.length && inner.startsWith(outer) && opener.test(line) ? inner.slice(outer.length) : [];
  });
}

/** For lines whose step is not the file's. It must be given them in order. */
function converter(lines: Line[], base: string, margin: Margin): ((line: string) => string) | undefined {
  const smallest = (steps: string[]) => steps.sort((a, b) => a.length - b.length)[0];
  const ofBlocks = smallest(stepsIn(lines, BLOCK_OPENER));
  const own = ofBlocks ?? smallest(stepsIn(lines, ANY_OPENER));
  if (!own || stepsIn(margin.old, ANY_OPENER).includes(own)) return undefined;
  const unit = margin.unit() ?? own;
  // A continuation line is often indented further than a block is.
  if (unit === own || (!ofBlocks && unit[0] === own[0])) return undefined;

  const levels = [{ width: base.length, indent: margin.indent }];
  return (line) => {
    if (isBlank(line)) return "";
    const space = indentOf(line);
    if (space.length < base.length) return shifted(line, base, margin.indent);
    while ((levels.at(-1)?.width ?? 0) > space.length) levels.pop();
    const outer = levels.at(-1) as (typeof levels)[number];
    const added = space.slice(outer.width);
    const isAlignment = own !== "\t" && (added.length % own.length > 0 || added.length > 2 * own.length);
    const indent = outer.indent + (isAlignment ? added : added.replaceAll(own, unit));
    if (added) levels.push({ width: space.length, indent });
    return indent + line.slice(space.length);
  };
}
