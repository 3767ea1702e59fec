import type { Node } from "oxc-parser";
import type { Declaration, Extent, Name } from "#analysis/syntax/facts.ts";
import { extentOf, nameIn } from "./nodes.ts";
import type { Script } from "./parser.ts";
import { Trivia } from "./trivia.ts";

/** The parts of a declaration that follow from its value or its body, whatever names it. */
export interface Content {
  role: Declaration["role"];
  body?: Extent | null;
  members?: Declaration[];
  bases?: Name[];
}

/** What the functions that read one script's declarations share. */
export class Reader {
  readonly script: Script;
  readonly trivia: Trivia;

  constructor(script: Script) {
    this.script = script;
    this.trivia = new Trivia(script);
  }

  /** `isExported` is at first only whether its parent shows it. `decorators` may lie before `written`. */
  declare(
    name: Name,
    kind: string,
    written: Extent,
    content: Content,
    { isExported = true, decorators = [] }: { isExported?: boolean; decorators?: Extent[] } = {},
  ): Declaration {
    const { role, body, members = [], bases = [] } = content;
    const start = Math.min(written.start, decorators[0]?.start ?? written.start);
    const lastLeading = decorators[0]?.start === start ? decorators.at(-1) : undefined;
    const signatureStart = lastLeading ? this.trivia.nextToken(lastLeading.end) : start;
    const signatureEnd = body
      ? this.trivia.previousTokenEnd(body.start, "=:")
      : this.trivia.previousTokenEnd(written.end, ";,");
    const doc = this.trivia.docBefore(start);
    return {
      name: name.name,
      at: name.at,
      kind,
      role,
      whole: { start, end: written.end },
      ...(doc && { doc }),
      signature: { start: signatureStart, end: Math.max(signatureEnd, name.at.end) },
      ...(body && { body: extentOf(body) }),
      members,
      ...(bases.length > 0 && { bases }),
      isExported,
    };
  }

  /** A computed key is named as it is written: `[Symbol.iterator]`. */
  keyOf({ key, computed }: { key: Node; computed: boolean }): Name {
    return nameIn(key, computed) ?? { name: `[${this.script.text.slice(key.start, key.end)}]`, at: extentOf(key) };
  }
}

export function inSourceOrder(declarations: Declaration[]): Declaration[] {
  return declarations.sort((a, b) => a.whole.start - b.whole.start);
}
