// A serializer such as pickle stores an object's class as a module and a name, and older data keeps the old module.

import { listSome } from "#lsp-client/collections.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { MOST_ALONG } from "./helpers.ts";
import type { ModuleMove } from "./move.ts";

/** A note if a user of a moved class may store its objects. Ask once the edits are made. */
export function storedObjectsNote({ files, rules, cargo, source }: ModuleMove, uses: Span[]): string | undefined {
  const { serializers } = rules;
  if (!serializers) return undefined;
  const { imports } = files.open(source).scope;
  const isOffered = (name: string) => imports.some(({ local, isTypeOnly }) => local === name && !isTypeOnly);
  const lost = cargo.declarations.flatMap(({ kind, name }) => (kind === "class" && !isOffered(name) ? name : []));
  const { code, sources } = files.workspace;
  for (const { path, range } of lost.length > 0 ? uses : []) {
    if (!lost.includes(sources.readIfText(path)?.document.getText(range) ?? "")) continue;
    const serializer = code.links(path)?.imports.find(({ specifier }) => serializers.includes(specifier));
    if (serializer)
      return `${path} imports ${serializer.specifier}. Objects of ${listSome([...new Set(lost)], MOST_ALONG)} that were stored before the move name the old module. To keep them loading, import the class in ${source}.`;
  }
  return undefined;
}
