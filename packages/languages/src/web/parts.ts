import { extname } from "node:path";
import { Tokenizer } from "htmlparser2";
import type { Attribute } from "#analysis/changes/signature/rules.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import { contains, overwrite } from "#analysis/syntax/nodes.ts";
import { ScriptParser } from "../typescript/syntax/parser.ts";
import { IGNORING_CALLBACKS } from "./markup.ts";
import { isComponent, readComponent } from "./syntax.ts";

/** What a part of a component outside its scripts is. */
interface Part extends Extent {
  kind: "expression" | "name" | "prose" | "ref" | "style";
  /** The name of the attribute whose value it is. */
  attribute?: string | undefined;
}

/** The Vue directive in whose value a name stands. */
export function attributeAt(text: string, path: string, at: Extent): Attribute | undefined {
  const part = isComponent(path) ? readParts(text, path).findLast((each) => contains(each, at)) : undefined;
  if (part?.kind !== "expression" || !part.attribute) return undefined;
  const quote = ['"', "'"].find((each) => each === text[part.start - 1]);
  const isListener = part.attribute.startsWith("@") || part.attribute.startsWith("v-on:");
  const isAlone = text.slice(part.start, part.end).trim() === text.slice(at.start, at.end);
  return { quote, event: quote && isListener && isAlone ? "$event" : undefined };
}

/** Later parts lie inside earlier ones. */
export function readParts(text: string, path: string): Part[] {
  const { template, blocks } = readComponent(text, path, new ScriptParser());
  const isVue = extname(path).toLowerCase() === ".vue";
  const styles = blocks.flatMap(({ name, content }): Part[] =>
    name === "style" && content ? [{ ...content, kind: "style" }] : [],
  );
  // A template in another language, such as Pug, may hold an expression anywhere.
  if (blocks.some(({ name, attributes }) => name === "template" && attributes.has("lang"))) return styles;
  const expressions = template.flatMap((extent) => (isVue ? mustachesIn(text, extent) : bracesIn(text, extent)));
  const markup = overwrite(text, expressions);
  return [...styles, ...template.flatMap((extent) => markupIn(markup, extent, isVue)), ...expressions];
}

function mustachesIn(text: string, { start, end }: Extent): Part[] {
  const parts: Part[] = [];
  for (let open = text.indexOf("{{", start); open >= 0 && open < end; ) {
    const close = text.indexOf("}}", open);
    parts.push({ start: open, end: close < 0 ? end : close + "}}".length, kind: "expression" });
    open = close < 0 ? -1 : text.indexOf("{{", close);
  }
  return parts;
}

/** Where a brace in a string upsets the count, the rest is taken for an expression. */
function bracesIn(text: string, { start, end }: Extent): Part[] {
  const parts: Part[] = [];
  for (let offset = start, depth = 0; offset < end; offset++) {
    if (text[offset] === "{" && depth++ === 0) parts.push({ start: offset, end, kind: "expression" });
    else if (text[offset] === "}" && --depth <= 0) {
      const last = parts.at(-1);
      if (last) last.end = offset + 1;
      depth = 0;
    }
  }
  return parts;
}

function markupIn(text: string, extent: Extent, isVue: boolean): Part[] {
  const parts: Part[] = [];
  const add = (kind: Part["kind"], attribute?: string) => (start: number, end: number) =>
    parts.push({ start: extent.start + start, end: extent.start + end, kind, attribute });
  let attribute = "";
  const kindOfValue = (): Part["kind"] => {
    if (isVue && [":", "@", "#", ".", "v-"].some((prefix) => attribute.startsWith(prefix))) return "expression";
    return isVue && attribute === "ref" ? "ref" : "prose";
  };
  const tokenizer = new Tokenizer(
    { decodeEntities: false, recognizeSelfClosing: true },
    {
      ...IGNORING_CALLBACKS,
      onopentagname: add("name"),
      onclosetag: add("name"),
      onattribname(start, end) {
        attribute = text.slice(extent.start + start, extent.start + end);
        // Svelte's `use:action` and `class:active`, and Vue's `:[key]`, name a variable.
        add(
          isVue ? (attribute.includes("[") ? "expression" : "name") : attribute.includes(":") ? "expression" : "name",
        )(start, end);
      },
      onattribdata: (start, end) => add(kindOfValue(), attribute)(start, end),
      ontext: add("prose"),
    },
  );
  tokenizer.write(text.slice(extent.start, extent.end));
  tokenizer.end();
  return parts;
}
