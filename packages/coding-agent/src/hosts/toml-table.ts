import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";

type Table = Record<string, unknown>;
/** A table two levels down, as in `[mcp_servers.sextant]`. Both names are bare keys. */
export type TableName = readonly [string, string];

/** The table, and everything else in the file. */
function read(text: string, [group, name]: TableName): { table: Table | undefined; rest: Table } {
  const { [group]: members, ...others } = parse(text);
  const { [name]: table, ...siblings } = (members ?? {}) as Record<string, Table>;
  return { table, rest: { others, siblings } };
}

function readOrExplain(text: string, name: TableName): ReturnType<typeof read> {
  try {
    return read(text, name);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new Error(`line ${error.line} is not valid TOML (${error.message.split("\n")[0]})`);
  }
}

/** The table's header, or a subtable's, with its lines up to the last that is neither blank nor a comment. */
function sectionPattern([group, name]: TableName): RegExp {
  const key = (word: string) => `[ \\t]*["']?${word}["']?[ \\t]*`;
  const header = `^[ \\t]*\\[${key(group)}\\.${key(name)}[.\\]].*`;
  const entry = String.raw`(?:\r?\n[ \t]*(?:#.*)?)*\r?\n[ \t]*[^\s#[].*`;
  return new RegExp(String.raw`(?:^\r?\n)?${header}(?:${entry})*(?:\r?\n)?`, "gm");
}

/** TOML libraries drop comments, so the edits are made on the text, and the parser confirms what they did. */
function confirmed(before: string, after: string, name: TableName, table: Table | undefined): string {
  try {
    const result = read(after, name);
    const sameTable = isDeepStrictEqual(result.table && { ...result.table }, table);
    if (sameTable && isDeepStrictEqual(result.rest, read(before, name).rest)) return after;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
  }
  throw new Error(`${name.join(".")} cannot be edited safely where it is written inline or with dotted keys`);
}

/** Adds the table with `required` and `initial`. In one that exists, only `required` is brought up to date. */
export function setTable(text: string, name: TableName, required: Table, initial: Table): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = (table: Table) => stringify(table).trimEnd().replaceAll("\n", eol);
  const { table } = readOrExplain(text, name);
  if (!table) {
    const added = { ...required, ...initial };
    const gap = text === "" ? "" : text.endsWith("\n") ? eol : eol + eol;
    return confirmed(text, `${text}${gap}[${name.join(".")}]${eol}${lines(added)}${eol}`, name, added);
  }
  let edited = text;
  for (const [key, value] of Object.entries(required)) {
    if (isDeepStrictEqual(table[key], value)) continue;
    const entry = new RegExp(String.raw`^${key}[ \t]*=[ \t]*(?:\[[^\]]*\]|"(?:[^"\\]|\\.)*"|'[^']*')`, "m");
    edited = edited.replace(sectionPattern(name), (section) => section.replace(entry, () => lines({ [key]: value })));
  }
  return confirmed(text, edited, name, { ...table, ...required });
}

export function getTable(text: string, name: TableName): Table | undefined {
  return readOrExplain(text, name).table;
}

export function removeTable(text: string, name: TableName): string {
  if (!readOrExplain(text, name).table) return text;
  return confirmed(text, text.replace(sectionPattern(name), ""), name, undefined);
}
