import { closeSync, constants, openSync, readSync } from "node:fs";
import { basename, isAbsolute } from "node:path";

/** Linux reads no more of the line. */
const LINE_BYTES = 256;

/** Whether only a file's first line can tell its language. */
export const lacksExtension = (baseName: string): boolean => !baseName.includes(".");

/** The file type of a script without an extension: `#!python` for `#!/usr/bin/env python3.12`. */
export function shebangType(path: string): string | undefined {
  const line = isAbsolute(path) && lacksExtension(basename(path)) ? firstLine(path) : "";
  if (!line.startsWith("#!")) return undefined;
  const words = line.slice(2).trim().split(/\s+/);
  const program = words.map((word) => basename(word)).find((word) => word !== "env" && !/^-|=/.test(word));
  return program && `#!${program.replace(/[\d.]+$/, "")}`;
}

function firstLine(path: string): string {
  let file: number | undefined;
  try {
    // Opening a named pipe would otherwise wait for a writer.
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const start = Buffer.allocUnsafe(LINE_BYTES);
    return start.toString("latin1", 0, readSync(file, start, 0, LINE_BYTES, 0)).split("\n")[0] ?? "";
  } catch {
    return "";
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
