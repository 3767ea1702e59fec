import { Tokenizer, type TokenizerCallbacks } from "htmlparser2";
import type { Extent, Name } from "#analysis/syntax/facts.ts";

export interface Element {
  name: string;
  openingTag: Extent;
  /** An attribute without a value has an empty name. */
  attributes: Map<string, Name>;
  /** Between its tags. Missing if it closes itself. */
  content?: Extent;
  isClosed: boolean;
}

export interface Markup {
  /** In Vue the top-level blocks. Elsewhere the `<script>` and `<style>` elements, at any depth. */
  blocks: Element[];
  comments: Extent[];
}

const ignore = () => {};

/** The tokenizer needs every callback. */
export const IGNORING_CALLBACKS: TokenizerCallbacks = {
  onattribdata: ignore,
  onattribentity: ignore,
  onattribend: ignore,
  onattribname: ignore,
  oncdata: ignore,
  onclosetag: ignore,
  oncomment: ignore,
  ondeclaration: ignore,
  onend: ignore,
  onopentagend: ignore,
  onopentagname: ignore,
  onprocessinginstruction: ignore,
  onselfclosingtag: ignore,
  ontext: ignore,
  ontextentity: ignore,
};

/** Reads a component's markup from the offset `from`. A name with a capital, such as `<Script>`, is a component's. */
export function readMarkup(text: string, from: number, isVue: boolean): Markup {
  const markup: Markup = { blocks: [], comments: [] };
  const extent = (start: number, end: number) => ({ start: from + start, end: from + end });
  const slice = (start: number, end: number) => text.slice(from + start, from + end);
  let element: Element | undefined;
  let attribute = "";
  let open: { block: Element; depth: number } | undefined;

  const endOpeningTag = (last: number, closesItself: boolean) => {
    if (!element) return;
    element.openingTag.end = from + last + 1;
    element.isClosed = closesItself;
    if (open) {
      if (!closesItself && element.name === "template" && open.block.name === "template") open.depth++;
    } else if (isVue || element.name === "script" || element.name === "style") {
      markup.blocks.push(element);
      if (closesItself) return;
      element.content = { start: element.openingTag.end, end: text.length };
      open = { block: element, depth: 1 };
    }
  };
  const tokenizer = new Tokenizer(
    { decodeEntities: false, recognizeSelfClosing: true },
    {
      ...IGNORING_CALLBACKS,
      onopentagname(start, end) {
        element = {
          name: slice(start, end),
          openingTag: extent(start - 1, end),
          attributes: new Map(),
          isClosed: false,
        };
      },
      onattribname(start, end) {
        attribute = slice(start, end);
        element?.attributes.set(attribute, { name: "", at: extent(end, end) });
      },
      onattribdata: (start, end) =>
        element?.attributes.set(attribute, { name: slice(start, end), at: extent(start, end) }),
      onopentagend: (last) => endOpeningTag(last, false),
      onselfclosingtag: (last) => endOpeningTag(last, true),
      onclosetag(start, end) {
        if (open?.block.name !== slice(start, end) || --open.depth > 0) return;
        open.block.content = { start: open.block.openingTag.end, end: from + start - "</".length };
        open.block.isClosed = true;
        open = undefined;
      },
      oncomment(start, last) {
        // HTML also takes malformed tags for comments, but in a template those are expressions such as `a </b/`.
        const opening = from + start - "<!--".length;
        if (text.startsWith("<!--", opening))
          markup.comments.push({ start: opening, end: Math.min(from + last + 1, text.length) });
      },
    },
  );
  tokenizer.write(text.slice(from));
  tokenizer.end();
  return markup;
}
