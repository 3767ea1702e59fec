import { extname } from "node:path";
import { Tokenizer } from "htmlparser2";
import type { Occurrence, UseRules, UseSearch, Verdict } from "#analysis/occurrences/rules.ts";
import { before, hasReceiver } from "#analysis/occurrences/text.ts";
import { holds, isLocal } from "#analysis/queries/declared.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import { overwrite } from "#analysis/syntax/nodes.ts";
import { ScriptParser } from "../typescript/syntax/parser.ts";
import { IGNORING_CALLBACKS } from "./markup.ts";
import { isComponent, readComponent } from "./syntax.ts";

/** What a part of a component outside its scripts is. */
interface Part extends Extent {
  kind: "expression" | "name" | "prose" | "ref" | "style";
}

/** The rules for a symbol's occurrences in the markup and the styles of components. */
export function componentUses(search: UseSearch): Pick<UseRules, "spellings" | "judge" | "judgeResolved"> {
  const { client, code, name } = search;
  const partAt = ({ path, at, kind }: Occurrence) =>
    kind === "code" && isComponent(path)
      ? code.derived(path, readParts)?.findLast((part) => holds(part, at.start))
      : undefined;
  const hasVue = () => client.service.disk.files({ key: "vue", accepts: (base) => base.endsWith(".vue") }).length > 0;
  const mayBeInTag = () => kebabCase(name) !== name.toLowerCase() && !search.declared.some(isLocal) && hasVue();
  return {
    spellings: (each) => (mayBeInTag() ? [kebabCase(each)] : []),
    judge(occurrence): Verdict | undefined {
      const kind = partAt(occurrence)?.kind;
      if (occurrence.word !== name && occurrence.word === kebabCase(name)) {
        return kind === "name" && occurrence.path.endsWith(".vue") && isWholeName(occurrence) ? undefined : "other";
      }
      if (kind === "prose") return "mention";
      if (kind === "ref") return { kind: "template", detail: "a template ref" };
      if (kind === "name") return isWholeName(occurrence) ? undefined : "other";
      return kind === "style" && !before(occurrence).endsWith("v-bind(") ? "other" : undefined;
    },
    judgeResolved(occurrence, definitions) {
      const kind = definitions.length === 0 ? partAt(occurrence)?.kind : undefined;
      if (kind === "expression" || kind === "style") return { kind: "template" };
      // An attribute can only be a prop, and a tag only a component.
      const isProp =
        search.declared.some(({ declaration }) => declaration.kind === "property") || search.declared.length === 0;
      const isTag = ["<", "</"].some((opener) => before(occurrence).endsWith(opener)) || hasReceiver(occurrence);
      return kind === "name" ? (isProp === isTag ? "other" : { kind: "template" }) : undefined;
    },
  };
}

export function kebabCase(name: string): string {
  const hyphenated = (letter: string, index: number) =>
    index > 0 && letter !== letter.toLowerCase() ? `-${letter}` : letter;
  return [...name].map(hyphenated).join("").toLowerCase();
}

/** `tone` is a word of `data-tone`, but not that attribute's name. */
function isWholeName({ source: { text }, at }: Occurrence): boolean {
  return text[at.start - 1] !== "-" && text[at.end] !== "-";
}

/** Later parts lie inside earlier ones. */
function readParts(text: string, path: string): Part[] {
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
  const add = (kind: Part["kind"]) => (start: number, end: number) =>
    parts.push({ start: extent.start + start, end: extent.start + end, kind });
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
      onattribdata: (start, end) => add(kindOfValue())(start, end),
      ontext: add("prose"),
    },
  );
  tokenizer.write(text.slice(extent.start, extent.end));
  tokenizer.end();
  return parts;
}
