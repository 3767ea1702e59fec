import { createHash, randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { errorLines } from "./checkers.ts";
import { cached, PROJECTS } from "./projects.ts";
import { SYNTAX } from "./subjects.ts";

const unstamped = (text) => text.replace(/^\S+ stamp [\da-f-]{36}\n/m, "");

/** `text` with a last line that no server or build cache has seen. It cannot change what a checker finds. */
export function stamped(copy, text) {
  return `${unstamped(text)}${SYNTAX[copy.language].comment} stamp ${randomUUID()}\n`;
}

/** The errors that the checker finds in a working copy. Verdicts are kept by content, since some take 20 s. */
export async function verdict(copy) {
  const hash = createHash("sha256").update(`${PROJECTS[copy.name].version} ${copy.git("rev-parse", "HEAD^{tree}")}`);
  for (const entry of copy.git("--no-optional-locks", "status", "--porcelain", "-uall").split("\n").filter(Boolean)) {
    const file = entry.slice(3);
    const saved = existsSync(copy.path(file)) ? copy.read(file) : "deleted";
    const text = unstamped(saved);
    const isOnlyStamped = text !== saved && !entry.startsWith("??") && text === copy.git("show", `HEAD:${file}`);
    if (!isOnlyStamped) hash.update(`${file}\0${text}\0`);
  }
  const path = join(await cached("verdicts", () => {}), `${copy.name}-${hash.digest("hex").slice(0, 16)}.json`);
  if (!existsSync(path)) writeFileSync(path, JSON.stringify(await copy.check()));
  return JSON.parse(readFileSync(path, "utf8")).filter(({ severity }) => severity === "error");
}

/** What differs between two sorted lists; undefined if nothing does. */
export function difference(got, expected) {
  const [gotSet, expectedSet] = [new Set(got), new Set(expected)];
  const parts = Object.entries({
    misses: expected.filter((item) => !gotSet.has(item)),
    adds: got.filter((item) => !expectedSet.has(item)),
  }).flatMap(([verb, items]) => (items.length > 0 ? `${verb} ${items.length}, such as ${items[0]}` : []));
  return parts.join("; ") || undefined;
}

/** The errors in printed output, by base name: a position follows its file on the line, or under a heading. */
export function printedErrors(text) {
  const found = [];
  let file: string | undefined;
  for (const row of text.split("\n")) {
    const named = row.match(/^(?:#+ | *[^\w\s]? ?|vet: )(\S+\.(?:ts|py|go|rs))(?=[:( ]|$)(.*)/);
    if (named) file = basename(named[1]);
    const position = (named ? named[2] : row).match(named ? /^[:(](\d+)[:,]\d+(.*)/ : /^ *(\d+):\d+(.*)/);
    // Go's compiler alone does not name the severity.
    const isError = file?.endsWith(".go") ? /^(\W*error|: )/ : /^\W*error/;
    if (position && isError.test(position[2])) found.push({ file, line: position[1], severity: "error" });
  }
  return found;
}

/** Why an answer's errors are not `expected`; undefined if they are. Output that says it was cut need only be true. */
export function wrongErrors({ text, details }, expected) {
  if (details) return difference(errorLines(details.diagnostics ?? []), errorLines(expected));
  const printed = errorLines(printedErrors(text));
  const wanted = errorLines(expected.map((finding) => ({ ...finding, file: basename(finding.file) })));
  const isCut = /elided|too many errors/.test(text);
  return difference(printed, isCut ? wanted.filter((place) => printed.includes(place)) : wanted);
}
