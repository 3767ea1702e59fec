import { listSome } from "#lsp-client/collections.ts";
import { clip, plural } from "../render/budget.ts";
import { firstThatFit } from "../render/paths.ts";
import { AS_ABOVE, repeatsIn } from "../render/repeats.ts";
import { pointOf, shorten, type View } from "../render/view.ts";
import type { Finding } from "./check.ts";
import type { QuotedStranded } from "./stranded.ts";

const BUDGET = 1500;
const MESSAGE_CHARS = 240;
const LINE_CHARS = 120;
const NOTE_CHARS = 300;
const FOOTER_CHARS = 80;

export const UNFINISHED = "Sextant has not finished checking this change. The rest comes with the next feedback.";

function counted(findings: Finding[]): string {
  const counts = ["error", "warning"].flatMap((severity) => {
    const count = findings.filter(({ problem }) => problem.severity === severity).length;
    return count > 0 ? [plural(count, severity)] : [];
  });
  return counts.join(" and ");
}

function headOf(findings: Finding[]): string {
  const sure = counted(findings.filter(({ mayBeOlder }) => !mayBeOlder));
  const unsure = counted(findings.filter(({ mayBeOlder }) => mayBeOlder));
  if (!unsure) return `Your change introduced ${sure}:`;
  const doubt = `${unsure} that may be older than your change:`;
  return sure ? `Your change introduced ${sure}. Marked "?" are ${doubt}` : `Found ${doubt}`;
}

function rowOf(view: View, { problem, line }: Finding, isRepeat: boolean): string {
  const at = pointOf(view, problem);
  const message = clip(shorten(view, problem.message).replace(/\s*\n\s*/g, " "), 0, MESSAGE_CHARS);
  // A line of closing brackets tells nothing.
  const source = /[\p{L}\p{N}]/u.test(line) ? clip(line, problem.range.start.character, LINE_CHARS) : "";
  const code = problem.code ? ` [${clip(problem.code, 0, 60)}]` : "";
  return `${at.file}:${at.line}:${at.column} ${problem.severity}: ${isRepeat ? AS_ABOVE : message + code}${source && `\n    ${source}`}`;
}

/** One declaration after another, until they have taken half of a report. */
export function strandedLines(view: View, stranded: QuotedStranded[]): string[] {
  const all = stranded.flatMap(({ name, change, uses }) => {
    const what = change === "removed" ? `${name} is gone` : `${name} has other parameters now`;
    const head = `${clip(what)}, and ${plural(uses.length, "use")} that the checker cannot see may remain:`;
    return uses.map((use, index) => {
      const { file, line } = pointOf(view, use);
      return `${index === 0 ? `${head}\n` : ""}${file}:${line}: ${clip(use.line, use.range.start.character, LINE_CHARS)}`;
    });
  });
  const lines = firstThatFit(all, BUDGET / 2);
  return lines.length < all.length ? [...lines, `and ${all.length - lines.length} more such lines`] : lines;
}

export function couldNotCheck(view: View, reason: string): string {
  return `Sextant could not check all of this change: ${clip(shorten(view, reason), 0, NOTE_CHARS)}`;
}

export function mixedWithGit(view: View, paths: string[]): string {
  const cause = `Git has mixed other changes with your edit to ${listSome(paths)}, so that edit was not checked.`;
  return `${couldNotCheck(view, cause)} Call lsp diagnostics to check it.`;
}

/** Errors first, within the budget; undefined when there is nothing to say. */
export function report(view: View, findings: Finding[], notes: string[]): string | undefined {
  if (findings.length === 0) return notes.join("\n") || undefined;
  const rank = ({ problem, mayBeOlder }: Finding) => (problem.severity === "error" ? 0 : 2) + Number(mayBeOlder);
  const sorted = findings.toSorted((a, b) => rank(a) - rank(b));
  const isMixed = findings.some(({ mayBeOlder }) => !mayBeOlder);
  const lines = [headOf(findings)];
  let room = BUDGET - FOOTER_CHARS - [...lines, ...notes].join("\n").length;
  const repeats = repeatsIn(sorted.map(({ problem }) => `${problem.severity} ${problem.code} ${problem.message}`));
  for (const [index, finding] of sorted.entries()) {
    const row = (isMixed && finding.mayBeOlder ? "? " : "") + rowOf(view, finding, !!repeats[index]);
    room -= row.length + 1;
    if (room < 0) break;
    lines.push(row);
  }
  const rest = sorted.slice(lines.length - 1);
  const files = new Set(rest.map(({ problem }) => problem.path)).size;
  if (rest.length > 0) lines.push(`${rest.length} more in ${plural(files, "file")}: call lsp diagnostics for them.`);
  return [...lines, ...notes].join("\n");
}
