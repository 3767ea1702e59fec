import { findNodeAtLocation, type Node, type ParseError, parseTree } from "jsonc-parser/lib/esm/main.js";
import type { Declaration, Extent, Links, Name, Outline, Region } from "#analysis/syntax/facts.ts";
import type { Grammar } from "#analysis/syntax/grammars.ts";
import type { Replacement } from "#lsp-client/edits/text-edits.ts";
import { withoutMagics } from "./magics.ts";

/** Ends the blocks and comments of one cell, so that they do not run into the next. */
const BETWEEN_CELLS = "\n\npass\n\n";

/** The module that stands for a notebook. It lies beside it, so that its imports lead to the same files. */
export const moduleOf = (path: string): string => `${path}.py`;

export const GIVEN_BY_IPYTHON = /^(display|get_ipython|In|Out|_+|_i+|_i?\d+|_[iod]h)$/;

/** A code cell. Its extent is in `Notebook.code`. */
export interface Cell extends Extent {
  /** As it is written, with IPython's syntax. */
  text: string;
  source: Node;
}

/** A Jupyter notebook's code cells as one Python text, with the way back to offsets in the notebook's JSON. */
export class Notebook {
  /** IPython's own syntax is overwritten with Python of the same length. Empty for another language's kernel. */
  readonly code: string = "";
  /** False if the text is not a notebook of format 4. */
  readonly isValid: boolean;
  readonly cells: Cell[] = [];
  readonly #json: string;
  /** Where each UTF-16 unit of `code` starts and ends in the JSON. An escape is longer than one. */
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];
  /** In the JSON. */
  readonly #cells: Extent[] = [];

  constructor(json: string, python: Grammar) {
    const cells = codeCellsOf(json);
    this.isValid = cells !== undefined;
    this.#json = json;
    for (const source of cells ?? []) {
      const strings = (source.children ?? [source]).filter(({ type }) => type === "string");
      const text = strings.map(({ value }) => value).join("");
      const code = withoutMagics(text, python);
      if (!code) continue;
      for (const string of strings) this.#addString(json, string);
      const inCode = { start: this.code.length, end: this.code.length + code.length };
      const cell = this.inFile(inCode);
      this.cells.push({ ...inCode, text, source });
      this.#cells.push(cell);
      for (const _ of BETWEEN_CELLS) this.#addUnit(cell.end, cell.end);
      this.code += code + BETWEEN_CELLS;
    }
  }

  /** Where a part of `code` is in the JSON. Over several lines it takes in the quotes and commas between them. */
  inFile({ start, end }: Extent): Extent {
    const first = this.#starts[start] ?? this.#ends.at(-1) ?? 0;
    return { start: first, end: end > start ? (this.#ends[end - 1] ?? first) : first };
  }

  /** The same change to the JSON. It must lie within one cell. */
  replacementInFile(replacement: Replacement): Replacement {
    return { ...this.inFile(replacement), text: JSON.stringify(replacement.text).slice(1, -1) };
  }

  /** The change to the JSON that gives a cell this text, laid out as its source was. */
  cellInFile({ source: { offset, length, children } }: Cell, text: string): Replacement {
    const extent = { start: offset, end: offset + length };
    const [first, last] = [children?.[0], children?.at(-1)];
    if (!first || !last) return { ...extent, text: JSON.stringify(text) };
    const lines = text.match(/[^\n]*\n|[^\n]+/g)?.map((line) => JSON.stringify(line));
    const opening = this.#json.slice(offset + 1, first.offset);
    const closing = this.#json.slice(last.offset + last.length, extent.end);
    return { ...extent, text: lines ? `[${opening}${lines.join(`,${opening}`)}${closing}` : "[]" };
  }

  linksInFile(links: Links): Links {
    const imports = links.imports.map((found) => ({
      ...this.#aliasedInFile(found),
      statement: this.inFile(found.statement),
      names: found.names.map((name) => this.#aliasedInFile(name)),
    }));
    return { ...links, imports, isClean: links.isClean && this.isValid };
  }

  /** All that is outside the code cells counts as a string. */
  outlineInFile(outline: Outline): Outline {
    const edges = [0, ...this.#cells.flatMap(({ start, end }) => [start, end]), this.#json.length];
    const outside = edges.flatMap((start, index): Region[] =>
      index % 2 === 0 ? [{ start, end: edges[index + 1] ?? start, kind: "string" }] : [],
    );
    const inside = outline.regions.map((region) => ({ ...region, ...this.inFile(region) }));
    const regions: Region[] = [];
    for (const region of [...outside, ...inside].sort((a, b) => a.start - b.start)) {
      // A string that is never closed runs on over the cells that follow.
      const start = Math.max(region.start, regions.at(-1)?.end ?? 0);
      if (start < region.end) regions.push({ ...region, start });
    }
    const declarations = outline.declarations.map((declaration) => this.#declarationInFile(declaration));
    return { declarations, regions, isClean: outline.isClean && this.isValid };
  }

  #declarationInFile(declaration: Declaration): Declaration {
    const { whole, signature, doc, body, bases, members } = declaration;
    return {
      ...this.#nameInFile(declaration),
      whole: this.inFile(whole),
      signature: this.inFile(signature),
      ...(doc && { doc: this.inFile(doc) }),
      ...(body && { body: this.inFile(body) }),
      ...(bases && { bases: bases.map((base) => this.#nameInFile(base)) }),
      members: members.map((member) => this.#declarationInFile(member)),
    };
  }

  #aliasedInFile<T extends { at: Extent; alias?: Name }>(named: T): T {
    return { ...this.#nameInFile(named), ...(named.alias && { alias: this.#nameInFile(named.alias) }) };
  }

  #nameInFile<T extends { at: Extent }>(named: T): T {
    return { ...named, at: this.inFile(named.at) };
  }

  #addString(json: string, { offset, length }: Node): void {
    for (let start = offset + 1; start < offset + length - 1; ) {
      const escapeLength = json[start + 1] === "u" ? 6 : 2;
      const end = start + (json[start] === "\\" ? escapeLength : 1);
      this.#addUnit(start, end);
      start = end;
    }
  }

  #addUnit(start: number, end: number): void {
    this.#starts.push(start);
    this.#ends.push(end);
  }
}

/** Each Python cell's source, which is one string or a list of them. */
function codeCellsOf(json: string): Node[] | undefined {
  // A notebook that was just created is an empty file.
  if (json.trim() === "") return [];
  const root = parseJson(json);
  const cells = root && findNodeAtLocation(root, ["cells"]);
  if (!root || cells?.type !== "array") return undefined;
  const language =
    findNodeAtLocation(root, ["metadata", "language_info", "name"]) ??
    findNodeAtLocation(root, ["metadata", "kernelspec", "language"]);
  if (typeof language?.value === "string" && !/^(i?python|$)/i.test(language.value)) return [];
  return (cells.children ?? [])
    .filter((cell) => findNodeAtLocation(cell, ["cell_type"])?.value === "code")
    .flatMap((cell) => findNodeAtLocation(cell, ["source"]) ?? []);
}

function parseJson(json: string): Node | undefined {
  const errors: ParseError[] = [];
  try {
    const root = parseTree(json, errors);
    return errors.length === 0 ? root : undefined;
  } catch (error) {
    // The parser recurses, so nesting by the thousands overflows the stack.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
