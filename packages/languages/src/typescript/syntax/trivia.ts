import type { Comment } from "oxc-parser";
import type { Extent } from "#analysis/syntax/facts.ts";
import { isJsDoc, isReference } from "./comment-tags.ts";
import type { Script } from "./parser.ts";

const isSpace = (character: string | undefined) => character?.trim() === "";

/** The white space and the comments between a script's tokens. */
export class Trivia {
  readonly #text: string;
  readonly #commentByStart: Map<number, Comment>;
  readonly #commentByEnd: Map<number, Comment>;

  constructor({ text, comments }: Script) {
    this.#text = text;
    this.#commentByStart = new Map(comments.map((comment) => [comment.start, comment]));
    this.#commentByEnd = new Map(comments.map((comment) => [comment.end, comment]));
  }

  /** The start of the first token at or after `offset`. */
  nextToken(offset: number): number {
    let at = offset;
    while (isSpace(this.#text[at]) || this.#commentByStart.has(at)) at = this.#commentByStart.get(at)?.end ?? at + 1;
    return at;
  }

  /** The end of the last token before `offset`, not counting one of the characters in `skipped`. */
  previousTokenEnd(offset: number, skipped = ""): number {
    let at = offset;
    while (this.#commentByEnd.has(at) || isSpace(this.#text[at - 1])) at = this.#commentByEnd.get(at)?.start ?? at - 1;
    return at > 0 && skipped.includes(this.#text.charAt(at - 1)) ? this.previousTokenEnd(at - 1) : at;
  }

  /** The comments right above `offset`, back to a blank line or to the nearest JSDoc. */
  docBefore(offset: number): Extent | undefined {
    let doc: Extent | undefined;
    for (let gap = this.#spaceBefore(offset); gap.lineBreaks <= 1; ) {
      const comment = this.#commentByEnd.get(gap.start);
      if (!comment || isReference(comment) || this.#text.startsWith("#!", comment.start)) break;
      const above = this.#spaceBefore(comment.start);
      const followsCode = above.lineBreaks === 0 && above.start > 0;
      if (followsCode && gap.lineBreaks > 0) break;
      doc = { start: comment.start, end: doc?.end ?? comment.end };
      if (isJsDoc(comment)) break;
      gap = above;
    }
    return doc;
  }

  #spaceBefore(offset: number): { start: number; lineBreaks: number } {
    let [start, lineBreaks] = [offset, 0];
    for (; !this.#commentByEnd.has(start) && isSpace(this.#text[start - 1]); start--) {
      const character = this.#text[start - 1];
      if (character === "\n" || (character === "\r" && this.#text[start] !== "\n")) lineBreaks++;
    }
    return { start, lineBreaks };
  }
}
