import { existsSync, readFileSync } from "node:fs";
import { SourceMap, type SourceMapping } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * An error's stack, with places in Sextant's bundles turned into places in its source. Node's own support would parse
 * the source maps at every start, and would change the stacks of a program that uses Sextant as a library.
 */
export function stackOf(error: unknown): string {
  if (!(error instanceof Error) || !error.stack) return String(error);
  const folder = dirname(fileURLToPath(import.meta.url));
  const maps = new Map<string, SourceMap>();

  function inSource(frame: string): string {
    const start = frame.indexOf(folder);
    const [, file, line, column] = (start >= 0 && frame.slice(start).match(/^(.+):(\d+):(\d+)\)?$/)) || [];
    if (!file || !existsSync(`${file}.map`)) return frame;
    const map = maps.get(file) ?? new SourceMap(JSON.parse(readFileSync(`${file}.map`, "utf8")));
    maps.set(file, map);
    const entry: Partial<SourceMapping> = map.findEntry(Number(line) - 1, Number(column) - 1);
    const { originalSource, originalLine = 0, originalColumn = 0 } = entry;
    if (!originalSource) return frame;
    return frame.replace(`${file}:${line}:${column}`, `${originalSource}:${originalLine + 1}:${originalColumn + 1}`);
  }

  return error.stack.split("\n").map(inSource).join("\n");
}
