import { uniqueBy } from "#lsp-client/collections.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { cut, cutExtent } from "../../editing/cut.ts";
import { append } from "../../editing/insert.ts";
import { blankLinesAbove, indentAt, lineBreaksIn, lineStart } from "../../editing/lines.ts";
import type { Revision } from "../../editing/revision.ts";
import { endOfOwnLine, withCommentsAbove, withDoc } from "../../editing/surroundings.ts";
import { spliced } from "../../imports/layout.ts";
import type { Splice } from "../../imports/rules.ts";
import { holds } from "../../queries/declared.ts";
import type { Declaration, Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import { refusal } from "../verdict.ts";
import { type Probe, probesOf } from "./probes.ts";
import type { MoveRules, TopLevel } from "./rules.ts";

/** One stretch of the code that moves. */
interface Piece extends Extent {
  /** What it needs to be a statement of its own. */
  keyword?: { at: number; text: string };
}

/** All that leaves the file for the names that were asked for. */
export class Cargo {
  readonly from: Revision;
  readonly names: string[];
  readonly declarations: Declaration[];
  readonly pieces: Piece[];
  /** The probes that bind other names too. They are copied, and the file's own lose only the moved names. */
  readonly probes: Probe[];
  /** The statements that go as a whole. */
  readonly #attached: Extent[];
  /** The declarations that are in none of those. */
  readonly #apart: Declaration[];

  /** `offsets` are where the symbols' names are. Overloads, and what is merged with them or assigned to them, go along. */
  constructor(from: Revision, offsets: number[], rules: MoveRules, topLevel: TopLevel | undefined) {
    const all = from.outline.declarations;
    const asked = offsets.map((offset) => all.find(({ at }) => holds(at, offset)) ?? notTopLevel(from, offset));
    const isAsked = ({ name, owner }: Declaration) =>
      asked.some((each) => each.name === name && each.owner?.join() === owner?.join());
    const member = topLevel && asked.find(({ owner }) => owner);
    if (member) notTopLevel(from, member.at.start);
    this.from = from;
    this.names = [...new Set(asked.map(({ name }) => name))];
    // Go allows any number of functions called init.
    this.declarations = topLevel ? all.filter(isAsked) : [...new Set(asked)];
    const isNew = (statement: Extent) => !this.declarations.some(({ whole }) => contains(statement, whole));
    const attachments = topLevel?.attachments.filter(({ name }) => this.names.includes(name)) ?? [];
    this.#attached = attachments.map(({ statement }) => withCommentsAbove(from, statement)).filter(isNew);
    const blocks = topLevel ? blocksOf(topLevel, this.declarations) : [];
    this.#attached.push(...blocks.map((block) => withCommentsAbove(from, block)));
    this.#apart = this.declarations.filter(({ at }) => !blocks.some((block) => contains(block, at)));
    this.probes = topLevel ? probesSetting(topLevel, this.#apart) : [];
    const alone = this.#apart.filter(({ at }) => !this.probes.some((probe) => contains(probe, at)));
    const pieces = [...alone.map((each) => pieceOf(from, each, rules, topLevel)), ...this.probes, ...this.#attached];
    this.pieces = uniqueBy(pieces, ({ start }) => `${start}`).sort((a, b) => a.start - b.start);
  }

  holds(at: Extent): boolean {
    return this.pieces.some((piece) => contains(piece, at));
  }

  /** Its code with these edits, whose offsets count in the file, and with copies of further statements. */
  textWith(edits: Splice[], copies: Extent[] = []): string {
    const { from } = this;
    const gap = from.layout.topLevelGap ?? 1;
    const pieces: Piece[] = [...copies, ...this.pieces];
    return pieces
      .map((piece, index) => {
        const { start, keyword } = piece;
        const end = keyword ? piece.end : (endOfOwnLine(from, piece.end) ?? piece.end);
        const own = [...edits, ...(keyword ? [{ start: keyword.at, end: keyword.at, text: keyword.text }] : [])]
          .filter((edit) => contains(piece, edit))
          .map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start }));
        const isNext = from.codeBefore(start) === pieces[index - 1]?.end;
        const lead = index === 0 ? "" : "\n".repeat(1 + (isNext ? blankLinesAbove(from.text, start) : gap));
        const ending = keyword && from.text[from.codeAfter(end)] !== ")" && hasSemicolon(from, piece) ? ";" : "";
        return lead + indentAt(from.text, start) + spliced(from.text.slice(start, end), own) + ending;
      })
      .join("");
  }

  /** The file without it, and without these entries. `file` is a revision of `from`. */
  cutFrom(file: Revision, entries: Extent[]): Revision {
    let current = file;
    for (const { start, end } of [...this.#attached, ...entries].sort((a, b) => b.start - a.start))
      current = cutExtent(current, { start: current.offsetOf(start), end: current.offsetOf(end - 1) + 1 });
    const starts = new Set(this.#apart.map(({ at }) => current.offsetOf(at.start)));
    return cut(
      current,
      current.outline.declarations.filter(({ at }) => starts.has(at.start)),
    );
  }
}

/** Statements such as `if` and `try` that give these declarations a value in each branch, and bind no other name. */
function blocksOf({ statements, writes, partlyBound }: TopLevel, declarations: Declaration[]): Extent[] {
  const isWhollyMoved = (name: string) => declarations.some((each) => each.name === name) && !partlyBound?.has(name);
  return statements.filter(
    (statement) =>
      !!partlyBound &&
      declarations.some(({ whole }) => contains(statement, whole) && whole.start > statement.start) &&
      writes.every(({ name, at }) => !contains(statement, at) || isWhollyMoved(name)),
  );
}

/** The probes that give some of these declarations a constant in each branch. A name that one also imports cannot leave it. */
function probesSetting(topLevel: TopLevel, declarations: Declaration[]): Probe[] {
  return probesOf(topLevel).filter((probe) => {
    const own = declarations.filter(({ at }) => contains(probe, at));
    const bindings = probe.names.filter((name) => own.some((each) => each.name === name));
    return own.length > 0 && own.length === bindings.length && !own.some(({ name }) => topLevel.partlyBound?.has(name));
  });
}

function hasSemicolon(file: Revision, piece: Extent): boolean {
  const declaration = file.outline.declarations.find(({ at }) => contains(piece, at));
  const statement = declaration && file.sharing(declaration)?.statement;
  return !!statement && file.text[statement.end - 1] === ";";
}

function notTopLevel(file: Revision, offset: number): never {
  const line = lineBreaksIn(file.text, 0, offset) + 1;
  throw new SextantError(
    "input",
    `move takes a declaration at a file's top level, and ${file.path}:${line} is none. Move what holds it, or use insert and delete.`,
  );
}

function pieceOf(file: Revision, declaration: Declaration, rules: MoveRules, topLevel: TopLevel | undefined): Piece {
  const { name, whole } = declaration;
  if (name === "default") throw refusal("This default export has no name. Give it one first, with replace.");
  const sharing = file.sharing(declaration);
  const statement = sharing?.statement ?? whole;
  if (topLevel && !topLevel.statements.some(({ start }) => start === statement.start))
    throw refusal(
      `${name} is declared in a block that cannot go along, since it binds other names too or may leave ${name} undefined. Use insert and delete.`,
    );
  if (!sharing) return withDoc(file, declaration);
  const [entry, ...others] = sharing.entries;
  const keyword = entry && others.length === 0 && !sharing.instead && rules.keywordOf(file, statement, entry);
  if (!entry || typeof keyword !== "string")
    throw refusal(`${name} cannot be taken out of its statement without changing what the rest means.`);
  if (contains(entry, statement)) return withCommentsAbove(file, entry);
  const { start } = entry.start === whole.start ? withDoc(file, declaration) : entry;
  return { start, end: entry.end, keyword: { at: entry.start, text: keyword } };
}

/** Puts code above a statement of the top level, or else at the end. */
export function placed(file: Revision, text: string, before: Extent | undefined): Revision {
  const appended = append(file, text);
  if (!before) return appended.file;
  // Appending gives it the file's indentation and line ends.
  const code = appended.file.text.slice(appended.at.start, appended.at.end);
  const lineBreak = file.text.includes("\r\n") ? "\r\n" : "\n";
  const at = lineStart(file.text, withCommentsAbove(file, before).start);
  const gap = file.layout.topLevelGap ?? 1;
  const above = lineBreak.repeat(at === 0 ? 0 : Math.max(0, gap - blankLinesAbove(file.text, at)));
  return file.edit([{ start: at, end: at, text: above + code.trim() + lineBreak.repeat(gap + 1) }]);
}
