import type { Findings, Problem } from "#lsp-client/protocol/problem.ts";
import { SEVERITIES } from "#lsp-client/protocol/problem.ts";
import type { DiagnosticDetail } from "../result.ts";
import { BUDGET, clip, lengthOf, plural, type Row } from "./budget.ts";
import { AS_ABOVE, repeatsIn } from "./repeats.ts";
import type { AnswerView } from "./view.ts";
import { pointOf, type Rendered, shorten, shown, type View } from "./view.ts";

export interface Checked extends Findings {
  /** How many files were checked. */
  checked: number;
  /** Set if the problems are only those that a revision did not have, or without one, that the disk has not. */
  since?: { revision?: string; olderCount: number };
}

const START_CHARS = 220;
const END_CHARS = 110;
const RELATED_CHARS = 160;
const RELATED = 3;
/** A list of this length is sure to fit one page. */
const BRIEF_CHARS = BUDGET / 2;

export function diagnosticDetail(view: View, problem: Problem): DiagnosticDetail {
  const { severity, message, code, source, related = [] } = problem;
  return {
    ...pointOf(view, problem),
    severity,
    message,
    ...(code && { code }),
    ...(source && { source }),
    ...(related.length > 0 && { related: related.map((each) => ({ ...pointOf(view, each), message: each.message })) }),
  };
}

/** A compiler that explains a mismatch step by step names the cause last, so the middle goes. */
function abridged(message: string): string {
  if (message.length <= START_CHARS + END_CHARS) return message.trim();
  return `${clip(message, 0, START_CHARS)} ${clip(message, message.length, END_CHARS)}`;
}

export function diagnosticRow(
  view: View,
  { file, line, column, severity, message, code, related = [] }: DiagnosticDetail,
): Row {
  const oneLine = (text: string) => shorten(view, text).replace(/\s*\n\s*/g, " ");
  const others = related
    .slice(0, RELATED)
    .map((each) => `\n  ${each.file}:${each.line}:${each.column} ${clip(oneLine(each.message), 0, RELATED_CHARS)}`);
  return {
    group: file,
    text: `${file}:${line}:${column} ${severity}: ${abridged(oneLine(message))}${code ? ` [${code}]` : ""}${others.join("")}`,
  };
}

/** One change often breaks many calls in one way. That is said once, unless a later page would then begin without it. */
export function diagnosticRows(view: View, diagnostics: DiagnosticDetail[]): Row[] {
  const inFull = () => diagnostics.map((diagnostic) => diagnosticRow(view, diagnostic));
  if (diagnostics.length * AS_ABOVE.length > BRIEF_CHARS) return inFull();
  const repeats = repeatsIn(
    diagnostics.map(({ severity, message, code, related }) => JSON.stringify([severity, message, code, related])),
  );
  const brief = diagnostics.map((diagnostic, index) =>
    diagnosticRow(
      view,
      repeats[index] ? { ...diagnostic, message: AS_ABOVE, code: undefined, related: [] } : diagnostic,
    ),
  );
  return lengthOf(brief) <= BRIEF_CHARS || !repeats.includes(true) ? brief : inFull();
}

export function renderDiagnostics({ problems, unchecked, checked, since }: Checked, view: AnswerView): Rendered {
  const diagnostics = problems.map((problem) => diagnosticDetail(view, problem));
  const counts = SEVERITIES.map((severity) => problems.filter((problem) => problem.severity === severity).length);
  const [errorCount = 0, warningCount = 0] = counts;
  const uncheckedFiles = [...new Set(unchecked.map(({ path }) => shown(view, path)))];
  const details = {
    errorCount,
    warningCount,
    checkedFiles: checked,
    uncheckedFiles,
    diagnostics,
    ...(since && { olderCount: since.olderCount }),
  };
  const [age, period] = since
    ? ["new ", since.revision ? ` since ${clip(since.revision)}` : " with that unsaved text"]
    : ["", ""];
  const older = since?.olderCount ? `; ${plural(since.olderCount, "older problem")} not shown` : "";
  if (problems.length === 0) {
    const scope = `no ${age}problems${period} in ${plural(checked, "file")}${older}`;
    return { head: view.isComplete ? `OK: ${scope}` : checked > 0 ? `Otherwise ${scope}.` : "", details };
  }
  const summary = SEVERITIES.flatMap((severity, index) =>
    counts[index] ? plural(counts[index], age + severity) : [],
  ).join(", ");
  const files = new Set(problems.map(({ path }) => path)).size;
  const head = `${summary}${period} in ${plural(files, "file")}${checked > files ? ` (${checked} checked)` : ""}${older}`;
  return { head, rows: diagnosticRows(view, diagnostics), details };
}
