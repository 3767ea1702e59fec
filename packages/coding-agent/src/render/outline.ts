import { inPacedBatches, type Pause } from "#analysis/pacing.ts";
import type { OutlinedFile } from "#analysis/queries/declared.ts";
import type { Export } from "#analysis/queries/names/exports.ts";
import type { Declaration } from "#analysis/syntax/facts.ts";
import { groupBy } from "#lsp-client/collections.ts";
import type { SymbolDetail } from "../result.ts";
import { BUDGET, clip, lengthOf, plural, type Row, wrapped } from "./budget.ts";
import { type AnswerView, type Rendered, shown } from "./view.ts";

export interface FileOutline extends OutlinedFile {
  reexports: Export[];
}

/** The rest of the budget is left for the heading and for notes. */
const ROOM = BUDGET - 400;

export async function renderOutline(file: FileOutline, view: AnswerView): Promise<Rendered> {
  const { path, source, declarations, reexports } = file;
  const shownPath = shown(view, path);
  const detail = (declaration: Declaration): SymbolDetail => {
    const { name, kind, role, at, whole, owner, bases, members } = declaration;
    const start = source.document.positionAt(at.start);
    // Two blocks of one type differ in what they implement.
    const implemented = role === "block" && bases?.[0] ? `${bases[0].name} for ` : "";
    return {
      file: shownPath,
      line: start.line + 1,
      column: start.character + 1,
      name: implemented + name,
      kind,
      endLine: source.document.positionAt(Math.max(at.start, whole.end - 1)).line + 1,
      ...(owner?.length && { container: owner.join(".") }),
      ...(members.length > 0 && { children: members.map(detail) }),
    };
  };
  const symbols = await inPacedBatches(declarations, view.pause, (batch) => batch.map(detail));
  const passedOn = reexportRows(reexports);
  const { rows, isCut } =
    symbols.length > ROOM ? await topLevel(symbols, view.pause) : shallowEnough(symbols, ROOM - lengthOf(passedOn));
  const exports = reexports.map(({ name, through = "" }) => ({ name, from: through }));
  return {
    head: `${symbols.length + reexports.length > 0 ? "Symbols" : "No symbols"} in ${shownPath}`,
    rows: rows.concat(passedOn),
    tail: isCut ? ["Inner levels are left out. To see one, pass its name as query."] : [],
    details: view.isTextOnly ? {} : { symbols, ...(exports.length > 0 && { reexports: exports }) },
  };
}

interface Levels {
  rows: Row[];
  /** Whether inner ones are left out. */
  isCut: boolean;
}

/** For so many symbols that no depth could fit. */
async function topLevel(symbols: SymbolDetail[], pause: Pause): Promise<Levels> {
  const rows = await inPacedBatches(symbols, pause, (batch) => rowsOf(batch, 1, false));
  return { rows, isCut: symbols.some(({ children }) => children) };
}

/** The deepest outline that fits. Its last level is a list of names, or else a count. */
function shallowEnough(symbols: SymbolDetail[], room: number): Levels {
  const depthOf = (all: SymbolDetail[] = []): number =>
    all.reduce((most, { children }) => Math.max(most, 1 + depthOf(children)), 0);
  const deepest = depthOf(symbols);
  let rows = rowsOf(symbols, deepest, true);
  for (let depth = deepest - 1; depth >= 1 && lengthOf(rows) > room; depth--) {
    rows = rowsOf(symbols, depth, true);
    if (lengthOf(rows) <= room) return { rows, isCut: depth + 1 < deepest };
    rows = rowsOf(symbols, depth, false);
    if (lengthOf(rows) <= room || depth === 1) return { rows, isCut: true };
  }
  return { rows, isCut: false };
}

function rowsOf(all: SymbolDetail[], depth: number, namesNext: boolean, indent = ""): Row[] {
  return all.flatMap(({ name, kind, line, endLine, container, children = [] }) => {
    const text = `${indent}${kind} ${container ? `${container}.` : ""}${clip(name)} ${line}${endLine > line ? `-${endLine}` : ""}`;
    if (children.length === 0 || depth > 1) return [{ text }, ...rowsOf(children, depth - 1, namesNext, `${indent}  `)];
    if (!namesNext) return { text: `${text} (${plural(children.length, "member")})` };
    const names = children.map((child) => `${clip(child.name)} ${child.line}`);
    return wrapped(`${text}: `, names);
  });
}

function reexportRows(reexports: Export[]): Row[] {
  const groups = [...groupBy(reexports, ({ through }) => through)];
  const namesOf = (some: Export[]) => [...new Set(some.map(({ name }) => clip(name)))];
  const bySource = groups.flatMap(([through, same]) => wrapped(`${through}: `, namesOf(same)));
  if (reexports.length === 0) return [];
  if (lengthOf(bySource) <= ROOM / 2) return [{ text: "Re-exports, by source:" }, ...bySource];
  // The names matter more than where each comes from, which `definition` tells.
  const names = reexports.map(({ name, through }) => (name === "*" ? `* of ${through}` : clip(name)));
  return wrapped(`Re-exports from ${plural(groups.length, "module")}: `, [...new Set(names)]);
}
