import { diffArrays } from "diff";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { applyReplacements, type Replacement } from "#lsp-client/edits/text-edits.ts";
import { staleError } from "#lsp-client/edits/transaction.ts";
import type { CodeIndex } from "../index/code-index.ts";
import type { Declaration, Layout, Outline, Region, Sharing, SyntaxFault } from "../syntax/facts.ts";
import { allDeclarations, regionAt } from "../syntax/lookup.ts";
import { afterSpace, beforeSpace } from "../syntax/nodes.ts";
import { lineBreakNear, wholeLines } from "./lines.ts";

/** What editing needs of the index. */
export type Parsers = Pick<CodeIndex, "outline" | "syntaxOf" | "languageOf">;

/** One file's text on its way through several edits. Each edit gives a new revision, which is parsed when asked. */
export class Revision {
  readonly code: Parsers;
  readonly path: string;
  /** The disk's text. Undefined for a new file. */
  readonly original: string | undefined;
  readonly text: string;
  /** What leads from `original` to `text`. Sorted and apart. */
  readonly replacements: Replacement[];
  #outline: Outline | undefined;
  #faults: SyntaxFault[] | undefined;

  private constructor(code: Parsers, path: string, original: string | undefined, replacements: Replacement[]) {
    this.code = code;
    this.path = path;
    this.original = original;
    this.replacements = replacements;
    this.text = applyReplacements(original ?? "", replacements);
  }

  /** `declarations` are a server's, for a file that has no parser. */
  static of(code: Parsers, path: string, text: string | undefined, declarations?: Declaration[]): Revision {
    const revision = new Revision(code, path, text, []);
    if (declarations && !revision.hasParser) revision.#outline = { declarations, regions: [], isClean: true };
    return revision;
  }

  /** The offsets count in this revision's text. The replacements must not overlap. They get the file's line ends. */
  edit(replacements: Replacement[]): Revision {
    const withLineEnds = ({ start, text }: Replacement) =>
      text.includes("\n") && this.text ? text.replace(/\r?\n/g, lineBreakNear(this.text, start)) : text;
    return this.editExactly(replacements.map((each) => ({ ...each, text: withLineEnds(each) })));
  }

  editExactly(replacements: Replacement[]): Revision {
    const real = replacements.filter(({ start, end, text }) => text !== this.text.slice(start, end));
    if (real.length === 0) return this;
    return new Revision(
      this.code,
      this.path,
      this.original,
      composed(this.replacements, real.sort(inOrder), this.text),
    );
  }

  /** The revision that has this text. Only the lines that differ count as edited. */
  withText(text: string): Revision {
    return this.editExactly(lineReplacements(this.text, text));
  }

  /** The same revision, whose edits are not parsed. They pass for clean code that declares nothing. */
  withoutParsing(): Revision {
    const { code } = this;
    const parsers: Parsers = {
      outline: (_, text) => (text === this.text ? this.outline : undefined),
      syntaxOf: (path) => code.syntaxOf(path),
      languageOf: (path) => code.languageOf(path),
    };
    return new Revision(parsers, this.path, this.original, this.replacements);
  }

  reverted(): Revision {
    return new Revision(this.code, this.path, this.original, []);
  }

  get isChanged(): boolean {
    return this.text !== this.original;
  }

  get hasParser(): boolean {
    return this.code.syntaxOf(this.path) !== undefined;
  }

  get layout(): Layout {
    return this.code.languageOf(this.path)?.layout ?? {};
  }

  get outline(): Outline {
    this.#outline ??= this.code.outline(this.path, this.text) ?? { declarations: [], regions: [], isClean: true };
    return this.#outline;
  }

  /** Its syntax errors, in source order. */
  get faults(): SyntaxFault[] {
    // A grammar passes some wrong indentation.
    if (this.outline.isClean && !this.layout.emptyBlock) return [];
    this.#faults ??= this.code.syntaxOf(this.path)?.faults(this.text, this.path) ?? [];
    return this.#faults;
  }

  /** Whether it has no more syntax errors than an earlier revision. */
  parsesAsWellAs(earlier: Revision): boolean {
    return this.outline.isClean || (!earlier.outline.isClean && this.faults.length <= earlier.faults.length);
  }

  sharing(declaration: Declaration): Sharing | undefined {
    const { at, whole } = declaration;
    const hasPartners = allDeclarations(this.outline.declarations).some(
      (each) => each.at.start !== at.start && each.whole.start === whole.start && each.whole.end === whole.end,
    );
    return this.code.syntaxOf(this.path)?.sharing(this.text, this.path, declaration, hasPartners);
  }

  /** Where an offset of the original text is now. One in replaced text goes to the start of what replaced it. */
  offsetOf(original: number): number {
    return offsetAfter(this.replacements, original);
  }

  commentAt(offset: number): Region | undefined {
    const region = regionAt(this.outline.regions, offset);
    return region?.kind === "comment" ? region : undefined;
  }

  /** The start of the first code at or after an offset. */
  codeAfter(offset: number): number {
    let at = afterSpace(this.text, offset);
    for (let comment = this.commentAt(at); comment; comment = this.commentAt(at)) {
      at = afterSpace(this.text, comment.end);
    }
    return at;
  }

  /** The end of the last code before an offset. */
  codeBefore(offset: number): number {
    let at = beforeSpace(this.text, offset);
    for (let comment = this.commentAt(at - 1); comment; comment = this.commentAt(at - 1)) {
      at = beforeSpace(this.text, comment.start);
    }
    return at;
  }
}

/** Stages revisions as one change. Throws "stale" if the disk no longer holds a text that one started from. */
export function planOf(root: string, revisions: Iterable<Revision>): EditPlan {
  const plan = new EditPlan(root);
  const changed = [...revisions].filter(({ isChanged }) => isChanged);
  for (const { path, original, replacements } of changed) plan.replace(path, replacements, original === undefined);
  const originals = new Set(changed.map(({ original }) => original));
  const outdated = plan.files.find(({ before }) => !originals.has(before));
  if (outdated) throw staleError(outdated.path);
  return plan;
}

/** Text that is inserted at the offset itself comes before it. */
export function offsetAfter(replacements: Replacement[], offset: number): number {
  let growth = 0;
  for (const replacement of replacements.toSorted(inOrder)) {
    if (replacement.end > offset) return Math.min(offset, replacement.start) + growth;
    growth += growthOf(replacement);
  }
  return offset + growth;
}

export function lineReplacements(before: string, after: string): Replacement[] {
  if (before === after) return [];
  const replacements: Replacement[] = [];
  let end = 0;
  for (const { added, removed, value: lines } of diffArrays(wholeLines(before), wholeLines(after))) {
    const value = lines.join("");
    const start = end;
    if (!added) end += value.length;
    if (added || removed) replacements.push({ start: added ? end : start, end, text: added ? value : "" });
  }
  return replacements;
}

const inOrder = (a: { start: number; end: number }, b: { start: number; end: number }) =>
  a.start - b.start || a.end - b.end;

const growthOf = ({ start, end, text }: Replacement) => text.length - (end - start);

/** One list for two rounds of replacements. `middle` is the text between the rounds. */
function composed(first: Replacement[], second: Replacement[], middle: string): Replacement[] {
  const result = applyReplacements(middle, second);
  let shift = 0;
  const spans = first.map((replacement) => {
    const start = replacement.start + shift;
    shift += growthOf(replacement);
    return { start, end: start + replacement.text.length, grown: growthOf(replacement), grows: 0 };
  });
  for (const each of second) spans.push({ start: each.start, end: each.end, grown: 0, grows: growthOf(each) });

  const joined: typeof spans = [];
  for (const span of spans.sort(inOrder)) {
    const last = joined.at(-1);
    if (!last || span.start > last.end) joined.push(span);
    else {
      last.end = Math.max(last.end, span.end);
      last.grown += span.grown;
      last.grows += span.grows;
    }
  }
  let [grown, grows] = [0, 0];
  return joined.map((span) => {
    const [start, from] = [span.start - grown, span.start + grows];
    grown += span.grown;
    grows += span.grows;
    return { start, end: span.end - grown, text: result.slice(from, span.end + grows) };
  });
}
