import type { Possible, Reason } from "#analysis/occurrences/rules.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { SextantError } from "#lsp-client/errors.ts";
import type { PossibleDetail } from "../result.ts";
import { clip, plural } from "./budget.ts";
import { pointOf, type View } from "./view.ts";

export type QuotedPossible = Possible & { line: string };

const REASONS: Record<Reason["kind"], string> = {
  unresolved: "unknown to the server",
  "outside build": "outside the present build",
  keyword: "a keyword that may be passed on",
  template: "in a template",
  macro: "in a macro",
  string: "a string that names it",
  shape: "a key that may be matched by name",
  "built name": "a name is built at run time",
  convention: "found by its name",
  generated: "generated code",
  path: "a path that may be affected",
  "lost path": "a path that cannot follow the move",
  value: "used as a value, so it may be called elsewhere",
  unasked: "not resolved",
  unread: "this file holds the name and cannot be read",
};

export function possibleDetail(view: View, possible: QuotedPossible): PossibleDetail {
  const { kind, detail } = possible.reason;
  const reason = detail ? `${REASONS[kind]}: ${detail}` : REASONS[kind];
  return { ...pointOf(view, possible), text: clip(possible.line, possible.range.start.character), kind, reason };
}

/** A heading, as many lines as fit in `room` characters, and a count of the rest. */
export function possibleLines(possible: PossibleDetail[], room: number, heading = "possible use"): string[] {
  if (possible.length === 0) return [];
  const all = uniqueBy(possible, ({ file, line }) => `${file}:${line}`);
  const lines: string[] = [];
  let used = 0;
  for (const { file, line, text, reason } of all) {
    const row = `${file}:${line}: ${text ? `${text}  ` : ""}(${reason})`;
    used += row.length + 1;
    if (used > room && lines.length > 0) break;
    lines.push(row);
  }
  const rest = all.slice(lines.length);
  const files = plural(new Set(rest.map(({ file }) => file)).size, "file");
  const more = rest.length > 0 ? [`and ${plural(rest.length, "more line")} in ${files}; details.possible has all`] : [];
  return [`${plural(possible.length, heading)}:`, ...lines, ...more];
}

/** Stops a change until the caller has said which possible uses it takes along. */
export class PossibleUsesRemain extends SextantError {
  readonly possible: QuotedPossible[];
  readonly nextStep: string;

  constructor(label: string, possible: QuotedPossible[], nextStep: string) {
    super("refused", `The ${label} may miss uses that could not be confirmed.`);
    this.possible = possible;
    this.nextStep = nextStep;
  }
}
