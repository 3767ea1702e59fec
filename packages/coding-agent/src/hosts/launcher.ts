import { realpathSync } from "node:fs";
import { sep } from "node:path";
import which from "which";

/** The words that start this installation of Sextant from a host. */
export function findLauncher(): string[] {
  const script = realpathSync(process.argv[1] ?? "");
  // npx and npm scripts put a node_modules/.bin on PATH, which the host will not have.
  const isGlobal = which
    .sync("sextant", { all: true, nothrow: true })
    ?.filter((path) => !path.split(sep).includes("node_modules"))
    .slice(0, 1)
    .some((path) => realpathSync(path) === script);
  return isGlobal ? ["sextant"] : [process.versions.bun ? process.execPath : "node", script];
}

/** Hosts take a hook as a line for the shell. */
export function commandLine(words: readonly string[]): string {
  const quoted = (word: string) => (process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`);
  return words.map((word) => (/^[\w./@:-]+$/.test(word) ? word : quoted(word))).join(" ");
}
