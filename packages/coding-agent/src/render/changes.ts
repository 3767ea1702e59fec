import { basename, dirname, sep } from "node:path";
import { groupBy, listSome } from "#lsp-client/collections.ts";
import type { EditPlan } from "#lsp-client/edits/plan.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { DiagnosticDetail, FileDetail } from "../result.ts";
import { BUDGET, plural, type Row, toRows } from "./budget.ts";
import { diagnosticDetail, diagnosticRow } from "./diagnostics.ts";
import type { Located } from "./locations.ts";
import { locationDetail } from "./locations.ts";
import type { QuotedPossible } from "./possible.ts";
import { possibleDetail, possibleLines } from "./possible.ts";
import { type Rendered, shorten, shown, type View } from "./view.ts";

export interface Change {
  kind: "change";
  /** What it is, to follow "Applied": "rename of a to b". */
  label: string;
  plan: EditPlan;
  /** Set once it is written. */
  id?: string;
  /** Whether another program undid or replaced some of it before the call ended. */
  isOverwritten?: boolean;
  /** Errors that it adds or uncovers, and that did not stop it. */
  problems?: Problem[];
  /** Whether a checker looked for them, so that having none is worth saying. */
  isChecked?: boolean;
  /** Where the text that it places stands afterwards, counted from 0. */
  lines?: { path: string; first: number; last: number };
  /** The possible uses that it leaves, as they stand afterwards. */
  possible?: QuotedPossible[];
  /** Where it leaves the old name, as those lines stand afterwards. */
  leftovers?: Located[];
  /** What to say of the leftovers, where they are not those of a name. */
  leftoverHeading?: string;
  /** What a raw request answered. */
  result?: unknown;
}

export interface Unchanged {
  kind: "unchanged";
  reason: string;
}

export interface Undone {
  id: string;
  label: string;
  files: string[];
  /** The errors that taking it back caused. */
  problems: Problem[];
}

/** The errors that the answer of a write reports as being on the disk now. */
export function errorsLeftBy(answer: unknown): Problem[] {
  const { id, problems = [] } = answer as Partial<Change | Undone>;
  return id ? problems : [];
}

const SHOWN = 8;
const NAMED_FILES = 3;
const PER_ROW = 30;

/** Of a list that is too long to show, the first `sample` lines stand for the rest. */
function some(heading: string, lines: string[]): string[] {
  if (lines.length === 0) return [];
  if (lines.length <= SHOWN) return [heading, ...lines];
  return [heading, ...lines.slice(0, SHOWN), `and ${lines.length - SHOWN} more`];
}

/** Many mentions are counted, since a few taken by chance would not spare the reader a search. */
function mentionLines(heading: string, mentions: { file: string; line: number; text?: string }[]): string[] {
  const lines = [...new Set(mentions.map(({ file, line, text }) => `${file}:${line}: ${text}`))];
  if (lines.length <= SHOWN) return some(heading, lines);
  const files = [...new Set(mentions.map(({ file }) => file))];
  return [
    `${heading} ${lines.length} lines of ${files.length <= NAMED_FILES ? files.join(", ") : `${files.length} files`}`,
  ];
}

/** One change often breaks many places in one way, which is said once. */
function errorLines(view: View, diagnostics: DiagnosticDetail[], verb: string): string[] {
  const alike = groupBy(diagnostics, ({ message, code, related }) => JSON.stringify([message, code, related]));
  const rows = [...alike.values()].map(([first, ...others]) => {
    const places = others.map(({ file, line, column }) => `${file}:${line}:${column}`);
    const repeats = places.length > 0 ? `\n  The same at ${listSome(places, SHOWN)}` : "";
    return diagnosticRow(view, first as DiagnosticDetail).text + repeats;
  });
  return some(`${plural(diagnostics.length, "error")} ${verb}:`, rows);
}

function describe({ file, from, kind, edits }: FileDetail): string {
  return `${from ? `${from} -> ` : ""}${file}${kind === "create" ? " (new)" : kind === "delete" ? " (deleted)" : edits > 0 ? ` (${edits})` : ""}`;
}

/** Of many edited files, each folder is named once, and the edits are counted only in all. */
function fileRows(files: FileDetail[]): Row[] {
  const isGrouped = ({ kind }: FileDetail) => kind === "edit" && files.length > SHOWN;
  const folders = [...groupBy(files.filter(isGrouped), ({ file }) => dirname(file))].flatMap(([folder, own]) => {
    const names = own.map(({ file }) => basename(file));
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
  const possible = (change.possible ?? []).map((use) => possibleDetail(view, use));
  const listed = new Set(possible.map(({ file, line }) => `${file}:${line}`));
  const mentions = leftovers.filter(({ file, line }) => !listed.has(`${file}:${line}`));
  const edits = files.reduce((sum, file) => sum + file.edits, 0);
  const { lines } = change;
  const extent = lines
    ? ` at ${shown(view, lines.path)}:${lines.first + 1}${lines.last > lines.first ? `-${lines.last + 1}` : ""}${files[0]?.kind === "create" ? " (new)" : ""}`
    : `: ${plural(edits, "edit")}, ${plural(files.length, "file")}`;
  const what = shorten(view, change.label) + extent;
  const remarks = [
    ...(change.isChecked && diagnostics.length === 0 ? ["No new errors."] : []),
    ...errorLines(view, diagnostics, id ? "appeared" : "would appear"),
    ...possibleLines(possible, BUDGET / 4, "unchanged possible use"),
    ...mentionLines(change.leftoverHeading ?? "The old name is left in:", mentions),
    ...(result === undefined || result === null ? [] : [`Result: ${JSON.stringify(result).slice(0, 1000)}`]),
  ];
  const details = { applied: !!id, files, diagnostics, possible, leftovers, result };
  if (id)
    return {
      head: `${change.isOverwritten ? "Written, then overwritten:" : "Applied"} ${what}. Undo id: ${id}`,
      rows: lines ? [] : fileRows(files),
      tail: remarks,
      details: { ...details, changeId: id },
    };
  const diff = plan.diff();
  const secrets = plan.secretFiles.map((path) => shown(view, path));
  if (secrets.length > 0) remarks.push(`The diff leaves out ${listSome(secrets)}, which may hold secrets.`);
  // The diff comes last and keeps its final newline, so that the text as it stands is a patch.
  return {
    head: [`Preview of ${what}. Nothing was written.`, ...remarks].join("\n"),
    rows: diff.length > BUDGET ? toRows(diff) : diff.split("\n").map((text) => ({ text })),
    details: { ...details, diff },
  };
}

export function renderUndone({ id, label, files: paths, problems }: Undone, view: View): Rendered {
  const files = paths.map((path) => ({ file: shown(view, path), kind: "edit" as const, edits: 0 }));
  const diagnostics = problems.map((problem) => diagnosticDetail(view, problem));
  return {
    head: `Undid ${id} (${shorten(view, label)}): ${plural(paths.length, "file")} restored.`,
    tail: errorLines(view, diagnostics, "appeared"),
    details: { applied: true, changeId: id, files, diagnostics },
  };
}
