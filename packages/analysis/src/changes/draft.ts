import { isUtf8 } from "node:buffer";
import { extname } from "node:path";
import { statEntry } from "#lsp-client/edits/disk.ts";
import type { PlannedFile } from "#lsp-client/edits/plan.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import { SourceText } from "#lsp-client/files/text.ts";

/** A state of the workspace, as the files in which it differs from the disk. null is a file that is not there. */
export type Draft = ReadonlyMap<string, string | null>;

export const THE_DISK: Draft = new Map();

/** How one file differs between two states. */
export interface Edited {
  /** Where the file was, if it moved. */
  from?: string | undefined;
  before?: string | undefined;
  after?: string | undefined;
}

/** Two states of the workspace that are being compared. */
export interface States {
  before: Draft;
  after: Draft;
  /** Each file of `after` that either draft names. */
  files: ReadonlyMap<string, Edited>;
}

/** The disk's text; null where there is no file that can be read. */
export function textOf(path: string, maxBytes?: number): string | null {
  const bytes = readForSearch(path, maxBytes);
  return bytes ? new SourceText(bytes).text : null;
}

/** A file that is there but is no source, such as an image or a broken link, has the empty text. */
export function textIn(draft: Draft, path: string): string | null {
  const drafted = draft.get(path);
  if (drafted !== undefined) return drafted;
  const stats = statEntry(path);
  if (!stats || stats.isDirectory()) return null;
  const bytes = readForSearch(path);
  return bytes && (isUtf8(bytes) || !bytes.includes(0)) ? new SourceText(bytes).text : "";
}

export function linesOf(text: string): string[] {
  return text.split(/\r?\n/);
}

/** The state that these files would leave. */
export function draftAfter(files: PlannedFile[]): Draft {
  const draft = new Map<string, string | null>();
  for (const { kind, path, from } of files) if (kind === "delete" || from) draft.set(from ?? path, null);
  for (const { kind, path, from, after } of files) {
    if (kind !== "delete") draft.set(path, after ?? textIn(THE_DISK, from ?? path) ?? "");
  }
  return draft;
}

/** The same paths as they are on disk now, to be compared with once they have been written. */
export function snapshotOf(draft: Draft): Draft {
  return new Map([...draft.keys()].map((path) => [path, textIn(THE_DISK, path)]));
}

/** Each moved file's old path, by its new one. */
export function movesOf(files: PlannedFile[]): Map<string, string> {
  return new Map(files.flatMap(({ path, from }) => (from ? [[path, from]] : [])));
}

/** Without `moves`, a new file is traced to the deleted one that it resembles. */
export function statesOf(before: Draft, after: Draft, moves?: ReadonlyMap<string, string>): States {
  const texts = [...new Set([...before.keys(), ...after.keys()])].map((path) => ({
    path,
    old: textIn(before, path),
    now: textIn(after, path),
  }));
  const deleted = new Map(texts.flatMap(({ path, old, now }) => (old && now === null ? [[path, old]] : [])));
  const originOf = moves ? undefined : originFinder(deleted);
  const files = new Map<string, Edited>();
  for (const { path, old, now } of texts) {
    if (now === null) continue;
    const from = moves?.get(path) ?? (old === null ? originOf?.(path, now) : undefined);
    files.set(path, { from, before: (from ? textIn(before, from) : old) ?? undefined, after: now });
  }
  return { before, after, files };
}

function originFinder(deleted: Map<string, string>): (path: string, text: string) => string | undefined {
  const byText = new Map([...deleted].map(([path, text]) => [text, path]));
  const candidates = [...deleted].map(([path, text]) => ({ path, lines: new Set(linesOf(text)) }));
  return (path, text) => {
    const lines = new Set(linesOf(text));
    const isAlike = (old: (typeof candidates)[number]) =>
      extname(old.path) === extname(path) &&
      [...old.lines].filter((line) => lines.has(line)).length * 2 > Math.max(old.lines.size, lines.size);
    return byText.get(text) ?? candidates.find(isAlike)?.path;
  };
}
