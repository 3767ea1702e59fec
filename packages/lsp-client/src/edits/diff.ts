import { readlinkSync } from "node:fs";
import { relative, sep } from "node:path";
import { formatPatch, type StructuredPatchHunk, structuredPatch } from "diff";
import type { Difference } from "./stage.ts";
import type { Node } from "./staged-tree.ts";

/** The least that `git apply` takes without a flag. */
const CONTEXT_LINES = 1;
/** Finding the shortest diff is quadratic in the lines that differ. Past this many, the whole text is replaced. */
const MOST_DIFFERING_LINES = 2000;

export function unifiedDiff(root: string, differences: Difference[]): string {
  const name = (path: string) => relative(root, path).split(sep).join("/");
  return differences
    .map(({ kind, path, node }) => {
      const isCreate = kind === "create";
      const isDelete = kind === "delete";
      const isBinary = isDelete && node.content?.source.isUtf8 === false;
      // Decoded here with the BOM, which git takes for part of the first line.
      const before = isDelete && node.kind === "link" ? readlinkSync(path) : node.content?.source.bytes.toString();
      const after = isDelete ? "" : node.content?.bytes.toString();
      return formatPatch({
        isGit: true,
        isCreate,
        isDelete,
        isBinary,
        isRename: kind === "move",
        oldMode: isDelete ? gitModeOf(node) : undefined,
        oldFileName: isCreate ? "/dev/null" : `a/${name(node.origin ?? path)}`,
        newFileName: isDelete ? "/dev/null" : `b/${name(path)}`,
        oldHeader: undefined,
        newHeader: undefined,
        hunks: isBinary ? [] : hunksOf(before ?? "", after ?? ""),
      });
    })
    .join("");
}

function hunksOf(before: string, after: string): StructuredPatchHunk[] {
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_DIFFERING_LINES };
  const shortest = structuredPatch("", "", before, after, undefined, undefined, options);
  if (shortest) return shortest.hunks;
  const removed = marked("-", before);
  const added = marked("+", after);
  const lines = [...removed.lines, ...added.lines];
  return [{ oldStart: 1, oldLines: removed.count, newStart: 1, newLines: added.count, lines }];
}

function marked(mark: string, text: string): { count: number; lines: string[] } {
  const lines = text.split("\n").map((line) => mark + line);
  if (lines.at(-1) === mark) return { count: lines.length - 1, lines: lines.slice(0, -1) };
  return { count: lines.length, lines: [...lines, "\\ No newline at end of file"] };
}

function gitModeOf({ kind, mode = 0 }: Node): string {
  if (kind === "link") return "120000";
  return mode & 0o100 ? "100755" : "100644";
}
