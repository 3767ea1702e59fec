import { basename, dirname, join, resolve } from "node:path";
import { slashed } from "#analysis/changes/paths/notations.ts";
import type { Outcome, PathFile, PathRules } from "#analysis/changes/paths/rules.ts";
import type { Import } from "#analysis/syntax/facts.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { includeModules } from "./modules.ts";

/** clangd 19 offers no edit for a move. */
export const includePaths: PathRules = {
  fileTypes: [".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ...(includeModules.otherFileTypes ?? [])],
  needsNoServer: true,
  imports: (file) =>
    (file.code.links(file.path)?.imports ?? []).map((include) => ({
      ...include.at,
      follow: () => follow(file, include),
    })),
};

/** An include that is not found beside its file shows a folder of the include path. The new spelling uses no other. */
function follow({ path, newPath, text, move }: PathFile, { specifier, at }: Import): Outcome | undefined {
  const targets = move.before.resolve(path, specifier);
  const target = targets.find((each) => move.moves(each)) ?? targets[0];
  if (!target) return undefined;
  const wanted = move.newPathOf(target);
  const isAngled = text[at.start - 1] === "<";
  const isBeside = !isAngled && resolve(dirname(path), specifier) === target;
  const searched = isBeside ? undefined : move.newPathOf(resolve(target, ...specifier.split("/").map(() => "..")));
  const leadsThere = (spelling: string) => {
    const places = [...(isAngled ? [] : [dirname(newPath)]), ...(searched ? [searched] : [])];
    return places.map((folder) => join(folder, spelling)).find(move.after.isFile) === wanted;
  };
  if (wanted === target && !isBeside) return { text: specifier };
  const onPath = searched && (isAngled || isInside(searched, wanted)) ? [slashed(searched, wanted)] : [];
  const mayBeSystem = isAngled && !specifier.includes("/") && basename(dirname(target)) !== "include";
  return {
    text: [specifier, ...onPath, slashed(dirname(newPath), wanted)].find(leadsThere),
    doubt: targets.length > 1 || mayBeSystem ? "the include path decides which header this is" : undefined,
  };
}
