import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { TextDocument } from "vscode-languageserver-textdocument";
import { SextantError } from "../errors.ts";
import { LIMITS, megabytes } from "../limits.ts";

const decoder = new TextDecoder();
const FIRST_LINE = /^[^\r\n]*/;

/** A file's content. `text` never holds the BOM, and neither does anything that a server is sent. */
export class SourceText {
  readonly bytes: Buffer;
  #text: string | undefined;
  #document: TextDocument | undefined;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  get text(): string {
    this.#text ??= decoder.decode(this.bytes);
    return this.#text;
  }

  get hasBom(): boolean {
    return this.bytes[0] === 0xef && this.bytes[1] === 0xbb && this.bytes[2] === 0xbf;
  }

  get isUtf8(): boolean {
    return isUtf8(this.bytes);
  }

  /** Converts between offsets and UTF-16 positions. */
  get document(): TextDocument {
    this.#document ??= documentOf(this.text);
    return this.#document;
  }

  /** The line at a 0-based index, without its ending. */
  line(index: number): string {
    // A huge file is often quoted by its first line alone, which needs no table of the others.
    if (index === 0) return FIRST_LINE.exec(this.text)?.[0] ?? "";
    return lineOf(this.document, index);
  }
}

/** The encoding of a file that starts with a UTF-16 byte order mark. */
export function utf16Of(bytes: Buffer): "utf-16le" | "utf-16be" | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  return bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : undefined;
}

export function documentOf(text: string): TextDocument {
  return TextDocument.create("", "", 0, text);
}

export function lineOf(document: TextDocument, index: number): string {
  const range = { start: { line: index, character: 0 }, end: { line: index + 1, character: 0 } };
  return document.getText(range).replace(/\r?\n$|\r$/, "");
}

/** Undefined where there is no regular file. */
export function readSource(path: string): SourceText | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    if (stats.size > LIMITS.sourceBytes) {
      throw new SextantError(
        "limit",
        `${path} is over the limit of ${megabytes(LIMITS.sourceBytes)} for a source file.`,
      );
    }
    return new SourceText(readFileSync(path));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw code ? new SextantError("input", `Cannot read ${path}: ${message}`) : error;
  }
}
