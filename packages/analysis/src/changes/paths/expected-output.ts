// A file's name shows in what a program prints: in tracebacks, log lines and the names of its types. A test that
// compares such output breaks when the file is renamed, although the name stands amid other words.
import { basename, extname } from "node:path";
import type { Extent } from "../../syntax/facts.ts";
import { regionAt } from "../../syntax/lookup.ts";
import type { PathFile } from "./rules.ts";
import { type Spelling, wordsIn } from "./spellings.ts";

/** What a regular expression can have between a file's stem and its extension, as in `debug?\.py`. */
const BEFORE_EXTENSION = /^[?\\]*\./;

/** Whether it lies in a string that is data, as a docstring is not. */
export function isInData({ code, path }: PathFile, { start }: Extent): boolean {
  const region = regionAt(code.outline(path)?.regions ?? [], start);
  return region?.kind === "string" && !region.isProse;
}

/** The patterns in a moved file that match its own name by the end, as `.*debug\.py` does `test_debug.py`. */
export function ownNamePatterns(file: PathFile): Spelling[] {
  const { path, newPath, text } = file;
  const [stem, newStem] = [basename(path, extname(path)), basename(newPath, extname(newPath))];
  const endings = [...stem.matchAll(/^|(?<=[_.-])/g)].map(({ index }) => stem.slice(index));
  const isPattern = ({ start, end }: Extent) => {
    const rest = text.slice(end, end + 20);
    const hasExtension = rest.replace(BEFORE_EXTENSION, ".").startsWith(extname(path));
    return hasExtension && (["*", "+"].includes(text.charAt(start - 1)) || !rest.startsWith("."));
  };
  return endings
    .filter((ending) => !newStem.endsWith(ending))
    .flatMap((ending) => wordsIn(text, ending))
    .filter((at) => isPattern(at) && isInData(file, at))
    .map((at) => ({ ...at, newText: newStem, isWeak: false }));
}
