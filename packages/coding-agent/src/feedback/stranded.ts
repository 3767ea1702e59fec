import { mayAlterDeclarations } from "#analysis/impact/altered.ts";
import { type Stranded, strandedUses } from "#analysis/impact/stranded.ts";
import type { Scope, Workspace } from "#analysis/workspace.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { quoter } from "../quote.ts";
import type { Writes } from "./writes.ts";

export interface QuotedStranded extends Stranded {
  uses: (Span & { line: string })[];
}

export const lineKey = ({ path, range }: Span): string => `${path}:${range.start.line}`;

/** The earlier texts of the written files that may have lost a declaration, or changed its parameters. */
export function alteredTexts(workspace: Workspace, writes: Writes): Map<string, string> {
  const earlier = new Map<string, string>();
  for (const [path, { before, after }] of writes) {
    if (before && mayAlterDeclarations(workspace, path, before, after ?? "")) earlier.set(path, before);
  }
  return earlier;
}

/** The uses that the writes left behind and that no checker reports. `reported` holds the `lineKey` of each problem. */
export async function strandedBy(
  scope: Scope,
  earlier: Map<string, string>,
  reported: Set<string>,
): Promise<QuotedStranded[]> {
  const { workspace } = scope;
  if (earlier.size === 0) return [];
  const stranded = await strandedUses(scope, earlier, (span) => reported.has(lineKey(span)));
  return stranded.map(({ uses, ...rest }) => ({
    ...rest,
    uses: uniqueBy(uses, lineKey).map(({ path, range }) => ({
      path,
      range,
      line: quoter(workspace.sources, path)(range.start.line),
    })),
  }));
}
