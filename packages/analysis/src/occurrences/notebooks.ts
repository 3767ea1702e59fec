import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { enclosing, holds } from "../queries/declared.ts";
import type { Declaration } from "../syntax/facts.ts";
import type { Workspace } from "../workspace.ts";
import { bindingOf, type Inquiry } from "./judge.ts";
import type { Occurrence, Verdict } from "./rules.ts";
import { before, hasReceiver, isKeyword } from "./text.ts";

/**
 * Judges the code of one notebook. A server's positions there do not say which cell they are in. But if it gave as
 * many places as the cells spell the name, it gave those. Otherwise the notebook's imports decide.
 */
export function judgeCells(inquiry: Inquiry, occurrences: Occurrence[], placesGiven: number): Verdict[] {
  return occurrences.map((each) => (occurrences.length === placesGiven ? "confirmed" : judgeCell(inquiry, each)));
}

function judgeCell({ workspace, subject, reach }: Inquiry, occurrence: Occurrence): Verdict {
  const { code } = workspace;
  const { path, word, at } = occurrence;
  const unresolved = { kind: "unresolved", detail: "in a notebook" } as const;
  if (reach.isMember || reach.locality) return unresolved;
  if (isKeyword(occurrence) || isParameter(workspace, occurrence)) return "other";
  if (hasReceiver(occurrence)) {
    const homes = subject.declarations.flatMap((span) => code.modulePath(span.path)?.at(-1) ?? []);
    const lead = before(occurrence);
    const isOnModule = homes.some((home) => offsetsOfWord(lead, home).includes(lead.length - home.length - 1));
    return isOnModule && reach.imports(path) ? "confirmed" : unresolved;
  }
  const binding = bindingOf(workspace, occurrence);
  const sources = binding ? code.resolve(path, binding.from) : "unknown";
  if (!binding || sources === "unknown") return unresolved;
  if (sources === "external" || binding.isAlias) return "other";
  const isDeclaredToo = code.outline(path)?.declarations.some(({ name }) => name === word);
  if (isDeclaredToo && !holds(binding.from.statement, at.start)) return unresolved;
  return sources.some((source) => reach.hasUses(source)) ? "confirmed" : unresolved;
}

/** Whether a function around the occurrence has a parameter of its name. */
function isParameter({ code }: Workspace, occurrence: Occurrence): boolean {
  const { path, source, word, at } = occurrence;
  const declares = ({ role, signature }: Declaration) =>
    role === "callable" &&
    offsetsOfWord(source.text.slice(signature.start, signature.end), word).some((offset) => {
      const start = signature.start + offset;
      return ["(", ",", "*"].includes(before({ source, at: { start, end: start } }).at(-1) ?? "");
    });
  return !hasReceiver(occurrence) && enclosing(code.outline(path)?.declarations ?? [], at.start).some(declares);
}
