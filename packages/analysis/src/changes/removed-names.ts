import { Cached } from "#lsp-client/cached.ts";
import type { CodeIndex } from "../index/code-index.ts";
import { allDeclarations } from "../syntax/lookup.ts";
import { type Draft, textIn } from "./draft.ts";

/** Tells whether a change took away a declaration of some name, or gave it another signature. It parses when first asked. */
export function removedBy(code: CodeIndex, before: Draft, after: Draft): (name: string) => boolean {
  const names = new Cached<Set<string>>();
  const declaredIn = (draft: Draft, path: string) => {
    const text = textIn(draft, path) ?? "";
    const all = allDeclarations(code.outline(path, text)?.declarations);
    const owners = new Map(all.flatMap((owner) => owner.members.map((member) => [member, owner.name])));
    return all.map((declaration) => {
      const { name, role, signature } = declaration;
      const form = role === "callable" ? text.slice(signature.start, signature.end).replace(/\s/g, "") : "";
      return { name, key: `${owners.get(declaration)}.${name} ${form}` };
    });
  };
  const removedFrom = (path: string) => {
    const kept = new Set(declaredIn(after, path).map(({ key }) => key));
    return declaredIn(before, path).flatMap(({ name, key }) => (kept.has(key) ? [] : name));
  };
  return (name) =>
    names.once(() => new Set([...new Set([...before.keys(), ...after.keys()])].flatMap(removedFrom))).has(name);
}
