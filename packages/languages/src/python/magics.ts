import type { Grammar } from "#analysis/syntax/grammars.ts";

// IPython finds its own syntax line by line before Python sees a cell, so these go by lines too.
const CELL_MAGIC = /^\s*%%(\w+)/;
const RUN_PYTHON = ["time", "timeit", "capture", "prun", "debug"];
const TIMED_STATEMENT = /^([ \t]*)(%time(?:it)?[ \t]+)(?=[^-\s])/gm;
const ESCAPED = /%%?[A-Za-z]|!(?!=)|\?|[\w.*]+\?\??[ \t]*$|(?:pip|conda|cd|ls)[ \t]+[\w~'"]/;
const MAGIC_LINE = new RegExp(String.raw`^([ \t]*)((?=${ESCAPED.source})(?:.*\\\r?\n)*.*)`, "gm");
const ASSIGNED_MAGIC = /^([\w.,() \t]+=[ \t]*)((?=!|%[A-Za-z])(?:.*\\\r?\n)*.*)/gm;

/** A cell's text as Python of the same length. Undefined for a cell in another language, such as `%%bash`. */
export function withoutMagics(cell: string, python: Grammar): string | undefined {
  const cellMagic = CELL_MAGIC.exec(cell)?.[1];
  if (cellMagic && !RUN_PYTHON.includes(cellMagic)) return undefined;
  const asComment = (_: string, lead: string, magic: string) => lead + "0".padEnd(magic.length, "#");
  const replaced = cell
    .replace(TIMED_STATEMENT, (_, lead: string, magic: string) => lead + "0;".padEnd(magic.length))
    .replace(MAGIC_LINE, asComment)
    .replace(ASSIGNED_MAGIC, asComment);
  // A line inside brackets or a string can look like a magic.
  return replaced === cell || python.parse(cell, (root) => root.hasError) ? replaced : cell;
}
