import { basename, dirname, sep } from "node:path";
import { groupBy } from "#lsp-client/collections.ts";
import type { EditPlan } from "#lsp-client/edits/plan.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { FileDetail } from "../result.ts";
import { BUDGET, plural, type Row, toRows } from "./budget.ts";
import { diagnosticDetail, diagnosticRow } from "./diagnostics.ts";
import type { Located } from "./locations.ts";
import { locationDetail } from "./locations.ts";
import { type Rendered, shorten, shown, type View } from "./view.ts";

export interface Change {
  kind: "change";
  /** What it is, to follow "Applied": "rename of a to b". */
  label: string;
  plan: EditPlan;
  /** Set once it is written. */
  id?: string;
  /** Errors that it adds or uncovers, and that did not stop it. */
  problems?: Problem[];
  leftovers?: Located[];
  /** What a raw request answered. */
  result?: unknown;
}

export interface Unchanged {
  kind: "unchanged";
  reason: string;
}

const SHOWN = 8;
const PER_ROW = 30;

function some(heading: string, lines: string[]): string[] {
  if (lines.length === 0) return [];
  return [heading, ...lines.slice(0, SHOWN), ...(lines.length > SHOWN ? [`and ${lines.length - SHOWN} more`] : [])];
}

function describe({ file, from, kind, edits }: FileDetail): string {
  return `${from ? `${from} -> ` : ""}${file}${kind === "create" ? " (new)" : kind === "delete" ? " (deleted)" : edits > 0 ? ` (${edits})` : ""}`;
}

/** Of many edited files, each folder is named once. */
function fileRows(files: FileDetail[]): Row[] {
  const isGrouped = ({ kind }: FileDetail) => kind === "edit" && files.length > SHOWN;
  const folders = [...groupBy(files.filter(isGrouped), ({ file }) => dirname(file))].flatMap(([folder, own]) => {
    const names = own.map((each) => describe({ ...each, file: basename(each.file) }));
    const rows = Array.from({ length: Math.ceil(names.length / PER_ROW) }, (_, row) =>
      names.slice(row * PER_ROW, (row + 1) * PER_ROW),
    );
    return rows.map((row) => `${folder}${sep} ${row.join(", ")}`);
  });
  return [...files.filter((file) => !isGrouped(file)).map(describe), ...folders].map((text) => ({ text }));
}

export function renderChange(change: Change | Unchanged, view: View): Rendered {
  if (change.kind === "unchanged")
    return { head: `No change: ${shorten(view, change.reason)}`, details: { applied: false } };
  const { plan, id, result } = change;
  const files = plan.files.map(({ path, from, kind, edits }) => ({
    file: shown(view, path),
    kind,
    edits,
    ...(from && { from: shown(view, from) }),
  }));
  const diagnostics = (change.problems ?? []).map((problem) => diagnosticDetail(view, problem));
  const leftovers = (change.leftovers ?? []).map((located) => locationDetail(view, located));
  const edits = files.reduce((sum, file) => sum + file.edits, 0);
  const what = `${shorten(view, change.label)}: ${plural(edits, "edit")}, ${plural(files.length, "file")}`;
  const remarks = [
    ...some(
      `${plural(diagnostics.length, "error")} ${id ? "appeared" : "would appear"}:`,
      diagnostics.map((each) => diagnosticRow(view, each).text),
    ),
    ...some("The old name is left in:", [
      ...new Set(leftovers.map(({ file, line, text }) => `${file}:${line}: ${text}`)),
    ]),
    ...(result === undefined || result === null ? [] : [`Result: ${JSON.stringify(result).slice(0, 1000)}`]),
  ];
  const details = { applied: !!id, files, diagnostics, leftovers, result };
  if (id)
    return {
      head: `Applied ${what}. Undo id: ${id}`,
      rows: fileRows(files),
      tail: remarks,
      details: { ...details, changeId: id },
    };
  const diff = plan.diff();
  // The diff comes last and keeps its final newline, so that the text as it stands is a patch.
  return {
    head: [`Preview of ${what}. Nothing was written.`, ...remarks].join("\n"),
    rows: diff.length > BUDGET ? toRows(diff) : diff.split("\n").map((text) => ({ text })),
    details: { ...details, diff },
  };
}
