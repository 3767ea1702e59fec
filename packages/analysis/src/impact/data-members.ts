// A field or an enum's member can be used without its name: serialized, counted, or made from outside data.

import { wordFrom } from "#lsp-client/files/sources.ts";
import { matchesAny } from "../kin/conventions.ts";
import { after, before } from "../occurrences/text.ts";
import { isAnnotation, type Site, type Unit } from "./code-file.ts";
import type { UseGraph } from "./use-graph.ts";

/** Whether nothing but its name can use this field or member of an enum. */
export function isUsedOnlyByName(graph: UseGraph, member: Unit): boolean {
  const { file, declaration, parent: type } = member;
  if (type?.declaration.role !== "type" || file.holderAt(declaration.at.start) !== type) return false;
  const rules = graph.survey.rulesOf(file.path);
  const { kind, whole, signature, bases = [] } = type.declaration;
  const isDecorated = whole.start < signature.start;
  if (isDecorated || graph.hasForeignBase(type)) return false;
  if (kind === "enum" || bases.some(({ name }) => name.endsWith("Enum")))
    return (
      !declaration.name.startsWith("_") &&
      !numbersOthers(member) &&
      graph.usesOf(type).every(({ site }) => namesNoOther(graph, type, site))
    );
  const modifiers = file.source.text.slice(declaration.whole.start, declaration.at.start).split(/\s+/);
  const isPrivate =
    (!!rules.privateNames && matchesAny(rules.privateNames, declaration.name)) || modifiers.includes("private");
  const isRecord = bases.some(({ name }) => /(Tuple|Dict|Protocol)$/.test(name));
  return kind === "class" && isPrivate && !isRecord && (!rules.serializesPrivateFields || modifiers.includes("static"));
}

/** Whether the member after it takes its value from its place. */
function numbersOthers({ file, declaration, parents }: Unit): boolean {
  const members = parents.at(-1)?.members.filter(({ role }) => role === "value") ?? [];
  const next = members[members.indexOf(declaration) + 1];
  const value = next && file.source.text.slice(next.at.end, next.whole.end);
  return value !== undefined && (!/^\s*[=(]/.test(value) || value.includes("auto("));
}

/** Whether a use of an enum can give only a member that is named: `Color.Red`, or a type that no framework reads. */
function namesNoOther({ survey }: UseGraph, type: Unit, site: Site): boolean {
  const { file, at, holder } = site;
  const [lead, rest] = [before(file.written(at)), after(file.written(at))];
  const separator = /^(\.|::)/.exec(rest)?.[0];
  const taken = separator && wordFrom(rest, separator.length);
  if (separator) return type.declaration.members.some(({ name, role }) => name === taken && role === "value");
  const rules = survey.rulesOf(file.path);
  if (isAnnotation(site)) return !rules.isEntryPoint?.(holder);
  return !!rules.erasesTypes && holder.declaration.role === "type" && lead.endsWith(":");
}
