import { groupBy } from "#lsp-client/collections.ts";
import type { Replacement } from "#lsp-client/edits/text-edits.ts";
import { toReplacements } from "#lsp-client/edits/text-edits.ts";
import { documentOf, lineOf } from "#lsp-client/files/text.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import type { Workspace } from "../workspace.ts";

type Document = ReturnType<typeof documentOf>;

interface EditedFile {
  before: Document;
  after: Document;
  replacements: Replacement[];
  oldStarts: number[];
  newStarts: number[];
}

/** Relates positions before and after a rename's edits. */
export class RenameSites {
  readonly #files = new Map<string, EditedFile>();

  constructor(workspace: Workspace, edits: (Span & { newText: string })[], overlay: Overlay) {
    for (const [path, own] of groupBy(edits, (edit) => edit.path)) {
      const [before, after] = [workspace.sources.read(path), overlay.get(path)];
      if (!before || after === undefined) continue;
      const replacements = toReplacements(before.text, own);
      let growth = 0;
      const newStarts = replacements.map(({ start, end, text }) => {
        const newStart = start + growth;
        growth += text.length - (end - start);
        return newStart;
      });
      const oldStarts = replacements.map(({ start }) => start);
      this.#files.set(path, { before: before.document, after: documentOf(after), replacements, oldStarts, newStarts });
    }
  }

  /** Whether a place in the old text is one that the rename rewrites. */
  isRenamed({ path, position }: Place): boolean {
    const file = this.#files.get(path);
    if (!file) return false;
    const offset = file.before.offsetAt(position);
    const replacement = file.replacements[lastAtOrBefore(file.oldStarts, offset)];
    return !!replacement && offset < Math.max(replacement.end, replacement.start + 1);
  }

  /** Where a place in the new text was; undefined if the rename wrote it. */
  toBefore(place: Place): Place | undefined {
    const { origin, isWritten } = this.#trace(place);
    return isWritten ? undefined : origin;
  }

  /** The same, with the start of the old name for a place that the rename wrote. */
  originOf(place: Place): Place {
    return this.#trace(place).origin;
  }

  /** Where a place of the old text comes to be, and its new line. Undefined in a file that is not edited. */
  toAfter({ path, position }: Place): { position: Place["position"]; line: string } | undefined {
    const file = this.#files.get(path);
    if (!file) return undefined;
    const offset = file.before.offsetAt(position);
    const index = lastAtOrBefore(file.oldStarts, offset);
    const { end = 0, text = "" } = file.replacements[index] ?? {};
    const moved = file.after.positionAt((file.newStarts[index] ?? 0) + (offset < end ? 0 : text.length + offset - end));
    return { position: moved, line: lineOf(file.after, moved.line) };
  }

  /** One place of the new text where the rename wrote just the new name. */
  sample(newName: string, isWanted: (path: string) => boolean): Place | undefined {
    for (const [path, { after, replacements, newStarts }] of this.#files) {
      const offset = newStarts[replacements.findLastIndex(({ text }) => text === newName)];
      if (offset !== undefined && isWanted(path)) return { path, position: after.positionAt(offset) };
    }
    return undefined;
  }

  #trace({ path, position }: Place): { origin: Place; isWritten: boolean } {
    const file = this.#files.get(path);
    if (!file) return { origin: { path, position }, isWritten: false };
    const offset = file.after.offsetAt(position);
    const index = lastAtOrBefore(file.newStarts, offset);
    const { start = 0, end = 0, text = "" } = file.replacements[index] ?? {};
    const past = offset - (file.newStarts[index] ?? 0) - text.length;
    return { origin: { path, position: file.before.positionAt(past < 0 ? start : end + past) }, isWritten: past < 0 };
  }
}

/** The index of the last of the sorted numbers that is at most `limit`, or -1. */
function lastAtOrBefore(sorted: number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? 0) <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
