import { basename, dirname, sep } from "node:path";
import { groupBy } from "#lsp-client/collections.ts";
import type { Answer } from "../answer.ts";
import type { FileDetail } from "../result.ts";
import { BUDGET, plural, type Row, toRows } from "./budget.ts";
import { diagnosticDetail, diagnosticRow } from "./diagnostics.ts";
import { locationDetail } from "./locations.ts";
import { type Rendered, shorten, shown, type View } from "./view.ts";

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

export function renderChange(change: Extract<Answer, { kind: "change" }>, view: View): Rendered {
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

export function renderUndo({ id, label, paths }: Extract<Answer, { kind: "undone" }>, view: View): Rendered {
  const files = paths.map((path) => ({ file: shown(view, path), kind: "edit" as const, edits: 0 }));
  const head = `Undid ${id} (${shorten(view, label)}): ${plural(paths.length, "file")} restored.`;
  return { head, details: { applied: true, changeId: id, files } };
}

export function renderCodeActions({ actions, wasAskedToApply }: Extract<Answer, { kind: "code actions" }>): Rendered {
  const lead = wasAskedToApply ? "Nothing was applied, since query is missing. " : "";
  const head =
    actions.length === 0
      ? "No code actions here."
      : `${plural(actions.length, "code action")}. To apply one, pass apply: true and its number as query.`;
  const rows = actions.map(({ number, title, kind }) => ({
    text: `${number}: ${title.slice(0, 300)}${kind ? ` [${kind}]` : ""}`,
  }));
  return { head: lead + head, rows, details: { applied: false, codeActions: actions } };
}
