import { dirname } from "node:path";
import { inPacedBatches, pacer } from "#analysis/pacing.ts";
import { withoutLocals } from "#analysis/queries/declared.ts";
import { type CodeMap, mapOf } from "#analysis/queries/map/map.ts";
import { reexportsOf } from "#analysis/queries/names/exports.ts";
import { outlinedFile } from "#analysis/queries/outline.ts";
import { searchSymbols } from "#analysis/queries/search-symbols.ts";
import type { Declaration } from "#analysis/syntax/facts.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import type { Action, Context } from "../action.ts";
import { invalid } from "../params.ts";
import { renderMap } from "../render/map.ts";
import { type FileOutline, renderOutline } from "../render/outline.ts";
import { type Matches, renderSymbols } from "../render/symbols.ts";
import { filesIn, missingFile, namedFile } from "../target/files.ts";

type Answer = FileOutline | Matches | CodeMap;

export const symbols: Action<Answer> = {
  name: "symbols",
  summary: "A file's outline, a folder's map, or a search of the workspace",
  examples: ["src/cart.ts", "src", "'*' --query total"],
  takes: ["file", "query"],
  run,
  render(answer, view) {
    if ("keyFiles" in answer) return renderMap(answer, view);
    return "path" in answer ? renderOutline(answer, view) : renderSymbols(answer, view);
  },
};

async function run(context: Context): Promise<Answer> {
  const { params, workspace } = context;
  const { file = "*" } = params;
  const query = params.query?.trim();
  const paths = file === "*" ? workspace.disk.files() : await filesIn(context, file);
  if (!paths) return outline(context, query?.toLowerCase());
  if (query) {
    const [found, wanted] = [await searchSymbols(context, query), new Set(file === "*" ? [] : paths)];
    return { query, symbols: found.filter(({ path }) => file === "*" || wanted.has(path)) };
  }
  const [first, last] = [paths[0], paths.at(-1)];
  if (!first || !last) throw invalid("The workspace holds no files. Pass the project's folder as cwd.");
  // The list is sorted, so what its ends share, all share.
  const folder = [...ancestors(dirname(first))].find((above) => isInside(above, last)) ?? workspace.root;
  return mapOf(context, folder, paths);
}

async function outline(context: Context, query: string | undefined): Promise<FileOutline> {
  const { path } = namedFile(context);
  const file = await outlinedFile(context, path);
  if (!file) throw missingFile(context, path);
  const declarations = await inPacedBatches(file.declarations, pacer(context.call), withoutLocals);
  const reexports = reexportsOf(context.workspace, path);
  if (!query) return { ...file, declarations, reexports };
  return {
    ...file,
    declarations: matching(declarations, query),
    reexports: reexports.filter(({ name }) => name.toLowerCase().includes(query)),
  };
}

function matching(declarations: Declaration[], query: string): Declaration[] {
  return declarations.flatMap((declaration) => {
    if (declaration.name.toLowerCase().includes(query)) return declaration;
    const members = matching(declaration.members, query);
    return members.length > 0 ? { ...declaration, members } : [];
  });
}
