import { diffArrays } from "diff";

const DIFF_DEADLINE_MS = 200;

/** A run of a text's lines, and the lines that replace it. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

export interface Merged {
  lines: string[];
  /** Whether both sides changed the same lines differently. `ours` has won there. */
  hasConflict: boolean;
}

/** `base` with the changes that lead from it to `ours` and those that lead to `theirs`. */
export function mergeLines(base: string[], ours: string[], theirs: string[]): Merged {
  const own = hunksOf(base, ours);
  const ownKeys = new Set(own.map((hunk) => JSON.stringify(hunk)));
  const others = hunksOf(base, theirs).filter((hunk) => !ownKeys.has(JSON.stringify(hunk)));
  const apart = others.filter(({ start, end }) => !own.some((hunk) => hunk.start < end && start < hunk.end));
  const parts: string[][] = [];
  let reached = 0;
  for (const { start, end, lines } of [...own, ...apart].sort((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(base.slice(reached, start), lines);
    reached = end;
  }
  return { lines: [...parts, base.slice(reached)].flat(), hasConflict: apart.length < others.length };
}

/** The same for files, keeping every byte. Undefined where the two sides conflict. */
export function mergeBytes(base: Buffer, ours: Buffer, theirs: Buffer): Buffer | undefined {
  const linesOf = (bytes: Buffer) => bytes.toString("latin1").split(/(?<=\n)/);
  const { lines, hasConflict } = mergeLines(linesOf(base), linesOf(ours), linesOf(theirs));
  return hasConflict ? undefined : Buffer.from(lines.join(""), "latin1");
}

function hunksOf(from: string[], to: string[]): Hunk[] {
  const parts = diffArrays(from, to, { timeout: DIFF_DEADLINE_MS });
  if (!parts) return [{ start: 0, end: from.length, lines: to }];
  const hunks: Hunk[] = [];
  let line = 0;
  for (const { added, removed, value } of parts) {
    const start = line;
    if (!added) line += value.length;
    if (!added && !removed) continue;
    const last = hunks.at(-1);
    if (last?.end !== start) hunks.push({ start, end: line, lines: added ? value : [] });
    else Object.assign(last, { end: line, lines: added ? last.lines.concat(value) : last.lines });
  }
  return hunks.flatMap(splitByLine);
}

/** Lines that are replaced one for one are separate changes, so a neighbouring edit does not hide an equal one. */
function splitByLine(hunk: Hunk): Hunk[] {
  if (hunk.lines.length !== hunk.end - hunk.start) return [hunk];
  return hunk.lines.map((line, index) => ({ start: hunk.start + index, end: hunk.start + index + 1, lines: [line] }));
}
