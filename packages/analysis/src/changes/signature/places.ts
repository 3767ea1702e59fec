import type { Span } from "#lsp-client/protocol/places.ts";
import type { Possible } from "../../occurrences/rules.ts";
import type { Extent } from "../../syntax/facts.ts";
import type { Site } from "./rules.ts";

export function spanOf({ path, source: { document } }: Pick<Site, "path" | "source">, { start, end }: Extent): Span {
  return { path, range: { start: document.positionAt(start), end: document.positionAt(end) } };
}

/** Whether it stands for calls that are written elsewhere, or under no name. */
export const isSign = ({ reason }: Possible) => reason.kind === "convention" || reason.kind === "built name";
