import type { Reason } from "../../occurrences/rules.ts";
import type { Subject } from "../../occurrences/subject.ts";
import { extentOf } from "../../occurrences/text.ts";
import type { SignatureRules, Site } from "./rules.ts";

export const DOC_TEST: Reason = { kind: "outside build", detail: "a doc test" };

/** Whether text holds it in an example of Python's kind, which a rename only lists. */
export function isAtPrompt({ source, range }: Pick<Site, "source" | "range">): boolean {
  return [">>> ", "... "].some((prompt) => source.line(range.start.line).trimStart().startsWith(prompt));
}

/** Whether a doc test only imports the name there. */
export function isImportInDocTest(rules: SignatureRules, { source, range }: Site, home: string): boolean {
  const line = source.line(range.start.line);
  const { length } = rules.docTestMark?.exec(line)?.[0] ?? "";
  return rules.usagesAt(line.slice(length), home, [range.start.character - length])[0]?.kind === "name";
}

/**
 * No server reads a doc test. Its call is the function's if it is written with the name of the function's type or
 * module, or by the bare name in the function's own file.
 */
export function isOwnCallInDocTest({ declared, code, name }: Subject, site: Site): boolean {
  const { start, end } = extentOf(site.source, site);
  const { text } = site.source;
  if (site.usage.kind !== "call" || text.slice(start, end) !== name) return false;
  const lead = site.source.line(site.range.start.line).slice(0, site.range.start.character);
  const qualifier = /([\p{ID_Continue}]*)(?:\.|::)$/u.exec(lead)?.[1];
  return declared.some(({ file, parents }) => {
    const owner = parents.at(-1);
    if (qualifier === undefined) return !owner && file.path === site.path;
    return qualifier === (owner ? owner.name : code.modulePath(file.path)?.at(-1));
  });
}
