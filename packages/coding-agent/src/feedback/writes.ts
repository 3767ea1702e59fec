import { extname } from "node:path";
import { mergeLines } from "#lsp-client/edits/merge.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import { SourceText } from "#lsp-client/files/text.ts";
import type { Edited } from "../checks/problems.ts";

/** A file's text: null where there is no file, undefined where it is not known. */
export type Text = string | null | undefined;

/** What an agent did to each file. */
export type Writes = ReadonlyMap<string, { before: Text; after: string | null }>;

export function textOf(path: string, maxBytes?: number): string | null {
  const bytes = readForSearch(path, maxBytes);
  return bytes ? new SourceText(bytes).text : null;
}

const linesOf = (text: string) => text.split(/\r?\n/);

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

function isAlike(lines: Set<string>, others: Set<string>): boolean {
  return [...lines].filter((line) => others.has(line)).length * 2 > Math.max(lines.size, others.size);
}

/** Each file that is there now, with a new one traced to the deleted file that it resembles. */
export function editedFiles(writes: Writes): Map<string, Edited> {
  const deleted = new Map(
    [...writes].flatMap(([path, { before, after }]) => (before && after === null ? [[path, before]] : [])),
  );
  const byText = new Map([...deleted].map(([path, text]) => [text, path]));
  const candidates = [...deleted].map(([path, text]) => ({ path, lines: new Set(linesOf(text)) }));
  const originOf = (path: string, text: string) => {
    const lines = new Set(linesOf(text));
    return (
      byText.get(text) ??
      candidates.find((old) => extname(old.path) === extname(path) && isAlike(old.lines, lines))?.path
    );
  };
  const files = new Map<string, Edited>();
  for (const [path, { before, after }] of writes) {
    if (after === null) continue;
    const from = before === null ? originOf(path, after) : undefined;
    files.set(path, { from, before: (from ? deleted.get(from) : before) ?? undefined, after });
  }
  return files;
}
