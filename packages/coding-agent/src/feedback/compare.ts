import { type Call, checkFiles, type Findings, type Problem } from "../../../lsp-client/src/index.ts";
import { introducedProblems } from "../checks/problems.ts";
import type { LastResult } from "./last-result.ts";
import { editedFiles, type Writes } from "./writes.ts";

export interface Comparison {
  introduced: Problem[];
  /** The files whose earlier problems could not be established. */
  doubtful: Set<string>;
}

/**
 * Which of the problems `now` would be gone without `writes`. The baseline is the disk as it is, with the written files
 * put back as unsaved text, so old problems and other agents' are on both sides.
 */
export async function compare(call: Call, writes: Writes, now: Problem[], last?: LastResult): Promise<Comparison> {
  const files = editedFiles(writes);
  const earlierPath = (path: string) => files.get(path)?.from ?? path;
  const paths = [...new Set(now.map(({ path }) => earlierPath(path)))].filter(
    (path) => writes.get(path)?.before !== null,
  );
  // Unsaved text cannot take a file away, so a new one is emptied.
  const overlay = new Map(
    [...writes].flatMap(([path, { before }]) => (before === undefined ? [] : [[path, before ?? ""]])),
  );
  const baseline: Findings = last?.before(writes, paths) ?? (await checkFiles(call, paths, { overlay }));
  const unknown = new Set(
    baseline.unchecked.filter(({ why }) => why === "failed" || why === "hidden").map(({ path }) => path),
  );
  return {
    introduced: introducedProblems(baseline.problems, now, { files }),
    doubtful: new Set(now.map(({ path }) => path).filter((path) => unknown.has(earlierPath(path)))),
  };
}
