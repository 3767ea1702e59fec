import type { Span } from "#lsp-client/protocol/places.ts";
import type { Workspace } from "../workspace.ts";
import { extentOf, mayBeAliased } from "./text.ts";

export interface Alias {
  word: string;
  /** The one file that knows it. Undefined for an alias that is exported. */
  path: string | undefined;
}

/** The other names that imports and exports give a symbol at these places of one file. */
export function aliasesIn({ code, sources }: Workspace, path: string, hits: Span[]): Alias[] {
  const source = sources.readIfText(path);
  if (!source) return [];
  // Most files give none, and this spares parsing them.
  const renamed = hits.map((hit) => extentOf(source, hit)).filter((at) => mayBeAliased({ source, at }));
  if (renamed.length === 0) return [];
  const starts = new Set(renamed.map(({ start }) => start));
  return (code.links(path)?.imports ?? []).flatMap(({ names, isReexport }) =>
    names.flatMap(({ name, at, alias }) =>
      alias && alias.name !== name && alias.name !== "default" && starts.has(at.start)
        ? { word: alias.name, path: isReexport ? undefined : path }
        : [],
    ),
  );
}
