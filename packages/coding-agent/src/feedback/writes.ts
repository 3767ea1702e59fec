import { type Draft, linesOf, textOf } from "#analysis/changes/draft.ts";
import { mergeLines } from "#lsp-client/edits/merge.ts";

/** A file's text: null where there is no file, undefined where it is not known. */
export type Text = string | null | undefined;

/** What an agent did to each file. */
export type Writes = ReadonlyMap<string, { before: Text; after: string | null }>;

/** Hosts and git hand back a file's text with other line ends. */
export function isSameText(one: Text, other: Text): boolean {
  return one === other || (!!one && !!other && one.replaceAll("\r\n", "\n") === other.replaceAll("\r\n", "\n"));
}

/** The text `now` without the write from `before` to `after`: what others changed since is kept, where it is apart. */
function takenBack(before: Text, after: Text, now: Text): Text {
  if (typeof before !== "string" || typeof after !== "string" || typeof now !== "string") return before;
  if (isSameText(after, now)) return before;
  return mergeLines(linesOf(after), linesOf(before), linesOf(now)).lines.join("\n");
}

/** Two sets of writes as one. */
export function combined(first: Writes, second: Writes): Writes {
  const all = new Map(first);
  for (const [path, write] of second) {
    const earlier = first.get(path);
    all.set(path, earlier ? { ...write, before: takenBack(earlier.before, earlier.after, write.before) } : write);
  }
  return all;
}

/** The writes as they stand against the disk, without those that came to nothing. */
export function onDisk(writes: Writes): Writes {
  const entries = [...writes].map(([path, { before, after }]) => {
    const now = textOf(path);
    return [path, { before: takenBack(before, after, now), after: now }] as const;
  });
  return new Map(entries.filter(([, { before, after }]) => !isSameText(before, after)));
}

/** The workspace without these writes, as far as their earlier texts are known. */
export function draftWithout(writes: Writes): Draft {
  return new Map([...writes].flatMap(([path, { before }]) => (before === undefined ? [] : [[path, before]])));
}
