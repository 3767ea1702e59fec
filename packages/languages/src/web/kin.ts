import type { Occurrence, UseRules, UseSearch, Verdict } from "#analysis/occurrences/rules.ts";
import { before, hasReceiver } from "#analysis/occurrences/text.ts";
import { holds, isLocal } from "#analysis/queries/declared.ts";
import { readParts } from "./parts.ts";
import { isComponent } from "./syntax.ts";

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
