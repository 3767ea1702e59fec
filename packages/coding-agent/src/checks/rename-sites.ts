import {
  documentOf,
  groupBy,
  type Overlay,
  type Place,
  type Replacement,
  type Span,
  toReplacements,
  type Workspace,
} from "../../../lsp-client/src/index.ts";

type Document = ReturnType<typeof documentOf>;

/** Relates positions before and after a rename's edits. */
export class RenameSites {
  readonly #files = new Map<string, { before: Document; after: Document; replacements: Replacement[] }>();

  constructor(workspace: Workspace, edits: (Span & { newText: string })[], overlay: Overlay) {
    for (const [path, own] of groupBy(edits, (edit) => edit.path)) {
      const [before, after] = [workspace.sources.read(path), overlay.get(path)];
      if (before && after !== undefined)
        this.#files.set(path, {
          before: before.document,
          after: documentOf(after),
          replacements: toReplacements(before.text, own),
        });
    }
  }

  /** Whether a place in the old text is one that the rename rewrites. */
  isRenamed({ path, position }: Place): boolean {
    const file = this.#files.get(path);
    const offset = file?.before.offsetAt(position) ?? 0;
    return !!file?.replacements.some(({ start, end }) => start <= offset && offset < Math.max(end, start + 1));
  }

  /** Where a place in the new text was; undefined if the rename wrote it. */
  toBefore({ path, position }: Place): Place | undefined {
    const file = this.#files.get(path);
    if (!file) return { path, position };
    const offset = file.after.offsetAt(position);
    let growth = 0;
    for (const { start, end, text } of file.replacements) {
      if (offset < start + growth) break;
      if (offset < start + growth + text.length) return undefined;
      growth += text.length - (end - start);
    }
    return { path, position: file.before.positionAt(offset - growth) };
  }
}
