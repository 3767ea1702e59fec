import type { Diagnostic, Range } from "vscode-languageserver-protocol";
import type { SextantError } from "../errors.ts";
import { fromUri } from "./uri.ts";

export type Severity = "error" | "warning" | "info" | "hint";

export const SEVERITIES: readonly Severity[] = ["error", "warning", "info", "hint"];

/** A diagnostic from any server or checker. */
export interface Problem {
  path: string;
  range: Range;
  severity: Severity;
  message: string;
  code?: string | undefined;
  source?: string | undefined;
  related?: { path: string; range: Range; message: string }[] | undefined;
  /** On a hint: the name that was not found, and that may exist at run time. Its removal makes the hint an error. */
  lacks?: string;
  /** As the server sent it, to be handed back when asking for fixes. */
  original?: Diagnostic;
}

export interface Unchecked {
  path: string;
  /**
   * `excluded`: its project leaves it out. `unserved`: no server takes such files. `missing`: its server is not
   * installed. `hidden`: errors elsewhere kept the checker from it. `failed`: the server gave no answer.
   * `environment`: the project lacks something, such as its dependencies. The errors that follow from that are left out.
   */
  why: "excluded" | "unserved" | "missing" | "hidden" | "failed" | "environment";
  /** The cause and the next step, the same for all files that share them. */
  reason: string;
  /** For `failed`: whether only time was lacking. */
  isLate?: boolean;
  /** Whether it is a linter that did not check it, which says nothing of the compiler's verdict. */
  isLinters?: boolean;
}

/** A file that is asked for and is in neither list is clean. */
export interface Findings {
  problems: Problem[];
  unchecked: Unchecked[];
}

export function mergeFindings(all: Findings[]): Findings {
  return {
    problems: all.flatMap((findings) => findings.problems),
    unchecked: all.flatMap((findings) => findings.unchecked),
  };
}

export function notChecked(paths: string[], why: Unchecked["why"], reason: string): Findings {
  return { problems: [], unchecked: paths.map((path) => ({ path, why, reason })) };
}

export function failedWith(paths: string[], { kind, message }: SextantError): Findings {
  const isLate = kind === "timeout" || kind === "loading";
  return { problems: [], unchecked: paths.map((path) => ({ path, why: "failed", reason: message, isLate })) };
}

/** The range of a 1-based line and column, as checkers print them. */
export function pointAt(line: number | string = 1, column: number | string = 1): Range {
  const position = { line: Math.max(0, Number(line) - 1 || 0), character: Math.max(0, Number(column) - 1 || 0) };
  return { start: position, end: position };
}

export function toProblem(path: string, original: Diagnostic): Problem {
  const { range, severity = 1, message, code, source, relatedInformation } = original;
  return {
    path,
    range,
    severity: SEVERITIES[severity - 1] ?? "error",
    message: typeof message === "string" ? message : message.value,
    code: code?.toString(),
    source,
    related: relatedInformation?.flatMap(({ location, message }) => {
      const path = fromUri(location.uri);
      return path ? [{ path, range: location.range, message }] : [];
    }),
    original,
  };
}
