import type { OutlinedFile } from "#analysis/queries/declared.ts";
import { withoutLocals } from "#analysis/queries/declared.ts";
import { outlinedFile } from "#analysis/queries/outline.ts";
import { searchSymbols } from "#analysis/queries/search-symbols.ts";
import type { Declaration } from "#analysis/syntax/facts.ts";
import type { Action, Context } from "../action.ts";
import { required } from "../params.ts";
import { type Matches, renderOutline, renderSymbols } from "../render/symbols.ts";
import { missingFile, optionalFile } from "../target/files.ts";

export const symbols: Action<OutlinedFile | Matches> = {
  name: "symbols",
  summary: "A file's outline, or a search of the workspace",
  examples: ["src/cart.ts", "'*' --query total"],
  takes: ["file", "query"],
  run,
  render: (answer, view) => ("path" in answer ? renderOutline(answer, view) : renderSymbols(answer, view)),
};

async function run(context: Context): Promise<OutlinedFile | Matches> {
  const { params } = context;
  const path = optionalFile(context);
  if (!path) {
    const query = required(
      params,
      "query",
      "part of a name to search the workspace for. For one file's outline, pass file",
    ).trim();
    return { query, symbols: await searchSymbols(context, query) };
  }
  const file = await outlinedFile(context, path);
  if (!file) throw missingFile(context, path);
  const declarations = withoutLocals(file.declarations);
  return { ...file, declarations: params.query ? matching(declarations, params.query.toLowerCase()) : declarations };
}

function matching(declarations: Declaration[], query: string): Declaration[] {
  return declarations.flatMap((declaration) => {
    if (declaration.name.toLowerCase().includes(query)) return declaration;
    const members = matching(declaration.members, query);
    return members.length > 0 ? { ...declaration, members } : [];
  });
}
