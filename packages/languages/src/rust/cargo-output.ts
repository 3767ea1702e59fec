import type { TextEdit } from "vscode-languageserver-protocol";
import { uniqueBy } from "#lsp-client/collections.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { type Span, spanKey } from "#lsp-client/protocol/places.ts";
import { type Problem, pointAt, type Severity } from "#lsp-client/protocol/problem.ts";
import { list, object, optional, type Shape, text } from "#lsp-client/protocol/shapes.ts";

interface RustSpan {
  file_name: string;
  line_start: number;
  line_end: number;
  column_start: number;
  column_end: number;
  is_primary: boolean;
  label: string | null;
  text: { text: string }[];
  expansion: { span: RustSpan } | null;
  suggested_replacement?: string | null;
  suggestion_applicability?: string | null;
}

export interface RustMessage {
  message: string;
  level: string;
  code: { code: string } | null;
  spans: RustSpan[];
  children: RustMessage[];
}

export interface CargoLine {
  reason: string;
  package_id?: string;
  manifest_path?: string;
  target?: { name: string; src_path: string };
  message?: RustMessage;
  filenames?: string[];
  fresh?: boolean;
}

const rustSpan: Shape = object({
  file_name: text,
  label: optional(text),
  suggested_replacement: optional(text),
  text: list(object({ text })),
  expansion: optional(object({ span: (value) => rustSpan(value) })),
});

export const RUST_MESSAGE: Shape = object({
  message: text,
  level: text,
  code: optional(object({ code: text })),
  spans: list(rustSpan),
  children: list((value) => RUST_MESSAGE(value)),
});

export const CARGO_LINE = object({
  manifest_path: optional(text),
  target: optional(object({ src_path: text })),
  message: optional(RUST_MESSAGE),
  filenames: optional(list(text)),
});

export const CARGO_METADATA = object({
  packages: optional(list(object({ targets: optional(list(object({ src_path: text, kind: list(text) }))) }))),
});

function parseLine(line: string): unknown[] {
  try {
    return line.startsWith("{") ? [JSON.parse(line)] : [];
  } catch {
    // Build scripts and macros can print lines of their own in between.
    return [];
  }
}

export function jsonLines<Line>(output: string, shape: Shape): Line[] {
  const lines = output.split("\n").flatMap(parseLine);
  const fault = list(shape)(lines);
  if (fault) throw new SextantError("malformed", `The output of cargo cannot be read (${fault}). Check its version.`);
  return lines as Line[];
}

function rangeOf(span: RustSpan): Problem["range"] {
  // rustc counts characters, the protocol UTF-16 units.
  const column = (line: string | undefined, characters: number) =>
    line === undefined ? characters : [...line].slice(0, characters - 1).join("").length + 1;
  return {
    start: pointAt(span.line_start, column(span.text[0]?.text, span.column_start)).start,
    end: pointAt(span.line_end, column(span.text.at(-1)?.text, span.column_end)).end,
  };
}

/** `locate` gives the path of a file that rustc names, or undefined for one outside the workspace. */
export function toRustProblem(
  message: RustMessage,
  crateRoot: string,
  locate: (file: string) => string | undefined,
): Problem | undefined {
  const severity: Severity | undefined = message.level.startsWith("error")
    ? "error"
    : message.level === "warning"
      ? "warning"
      : undefined;
  const primary = message.spans.find((span) => span.is_primary);
  if (!severity || (!primary && (severity === "warning" || message.message.startsWith("aborting due to"))))
    return undefined;
  let span = primary;
  // An error inside another crate's macro belongs where the macro is used.
  while (span && !locate(span.file_name)) span = span.expansion?.span;
  const advice = message.children
    .filter((child) => child.level === "help" && severity === "error")
    .map((child) => `\nhelp: ${child.message}`);
  return {
    path: (span && locate(span.file_name)) ?? crateRoot,
    range: span ? rangeOf(span) : pointAt(),
    severity,
    message: `${message.message}${primary?.label ? `: ${primary.label}` : ""}${advice[0] ?? ""}`,
    code: message.code?.code,
    source: "rustc",
    related: message.spans.flatMap((other) => {
      const path = !other.is_primary && other.label && locate(other.file_name);
      return path ? [{ path, range: rangeOf(other), message: other.label ?? "" }] : [];
    }),
  };
}

/** The first of a message's suggestions that the compiler vouches for, as edits. */
export function safeFixOf(message: RustMessage, locate: (file: string) => string | undefined): (Span & TextEdit)[] {
  const isSafe = (span: RustSpan) =>
    span.suggestion_applicability === "MachineApplicable" && typeof span.suggested_replacement === "string";
  const spans = message.children.find(({ spans }) => spans.length > 0 && spans.every(isSafe))?.spans ?? [];
  const edits = spans.map((span) => ({
    path: locate(span.file_name) ?? "",
    range: rangeOf(span),
    newText: span.suggested_replacement ?? "",
  }));
  // Several texts for one place are alternatives.
  return uniqueBy(edits, spanKey).length === edits.length ? edits : [];
}

/** The files in a Makefile-style dependency list. */
export function dependenciesIn(text: string): string[] {
  return text
    .split(/\r?\n/)
    .filter((line) => line.endsWith(":") && !line.startsWith("#"))
    .map((line) => line.slice(0, -1).replaceAll("\\ ", " "));
}
