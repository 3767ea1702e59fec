import { isAbsolute, relative, sep } from "node:path";
import type { Pause } from "#analysis/pacing.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { withSlashes, withSlashesInPaths } from "#lsp-client/files/spellings.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Details, Point } from "../result.ts";
import type { Listing } from "./budget.ts";

/** Where the reader stands. */
export interface View {
  cwd: string;
  root: string;
}

export interface AnswerView extends View {
  /** Whether the call left no gap. */
  isComplete: boolean;
  /** Whether nobody will read the lists in `details`. */
  isTextOnly: boolean;
  /** Whether the call named a page. A list that would be cut short is then given whole. */
  isPaged: boolean;
  /** For a list that can be very long. */
  pause: Pause;
}

export interface Rendered extends Listing {
  details: Partial<Details>;
}

/** Relative to the caller, unless it lies outside the workspace. */
export function shown({ cwd, root }: View, path: string): string {
  const isBelow = path.length > cwd.length && isInside(cwd, path) && !cwd.endsWith(sep);
  if (isBelow) return withSlashes(path.slice(cwd.length + 1));
  return withSlashes(isAbsolute(path) && isInside(root, path) ? relative(cwd, path) || "." : path);
}

/** The same for the paths inside a message. */
export function shorten({ cwd, root }: View, message: string): string {
  if (!message.includes(sep) && !message.includes("/")) return message;
  const up = relative(cwd, root);
  const near = withSlashesInPaths(message).replaceAll(withSlashes(cwd + sep), "");
  return up ? near.replaceAll(withSlashes(root + sep), withSlashes(up + sep)) : near;
}

export function pointOf(view: View, { path, range }: Span): Point {
  return { file: shown(view, path), line: range.start.line + 1, column: range.start.character + 1 };
}
