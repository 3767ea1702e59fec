import { parse, TomlError } from "smol-toml";
import type { Extent } from "#analysis/syntax/facts.ts";
import { stringsIn } from "#analysis/syntax/module-paths.ts";

const MARK = "\uE000";

export interface TomlString extends Extent {
  /** The keys that lead to it, without the positions in arrays. */
  keys: string[];
}

/**
 * Where each string value is written. smol-toml gives no positions, so each quoted copy of a value is marked with its
 * offset, and a second parse shows which of them are values, and of which keys.
 */
export function tomlStrings(text: string): TomlString[] {
  const values = new Set(stringsIn(parsed(text)));
  let marked = "";
  let done = 0;
  for (const { 0: quote, index } of text.matchAll(/["']/g)) {
    const end = text.indexOf(quote, index + 1);
    if (index < done || end <= index + 1 || !values.has(text.slice(index + 1, end))) continue;
    marked += `${text.slice(done, end)}${MARK}${index + 1}${quote}`;
    done = end + 1;
  }
  return markedIn(parsed(marked + text.slice(done)), []);
}

function markedIn(value: unknown, keys: string[]): TomlString[] {
  if (typeof value === "string") {
    const [written = "", offset, ...more] = value.split(MARK);
    return offset && more.length === 0 && Number(offset) > 0
      ? [{ start: Number(offset), end: Number(offset) + written.length, keys }]
      : [];
  }
  if (Array.isArray(value)) return value.flatMap((item) => markedIn(item, keys));
  const entries = value && typeof value === "object" ? Object.entries(value) : [];
  return entries.flatMap(([key, member]) => markedIn(member, [...keys, key.split(MARK)[0] ?? key]));
}

function parsed(text: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}
