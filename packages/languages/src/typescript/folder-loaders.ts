import type { Reading } from "#analysis/impact/rules.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";

const LISTING = ["readdirSync", "readdir", "globSync", "glob"];
/** These list and load a folder for their caller. */
const AUTOLOADERS = ["@fastify/autoload", "fastify-autoload", "require-all", "require-dir", "require-directory"];
const PATTERN_LOADERS = ["import.meta.glob", "require.context"];
const LOADERS = ["require", "import"];

/** The scripts that list a folder and import what they find, so that no string names it. */
export function folderLoaders(reading: Reading): string[] {
  const { code, sources } = reading;
  const importsComputedName = (path: string) => {
    const text = sources.readIfText(path)?.text ?? "";
    return LOADERS.some((word) =>
      offsetsOfWord(text, word).some((at) => {
        const [bracket, first = ""] = text.slice(at + word.length, at + word.length + 2);
        return bracket === "(" && !`"'`.includes(first) && code.classify(path, at) === "code";
      }),
    );
  };
  return [...holding(reading, LISTING).filter(importsComputedName), ...holding(reading, AUTOLOADERS)];
}

/** Whether any script may load a module whose name it does not spell in full. */
export function loadsUnnamed(reading: Reading): boolean {
  const { code, sources } = reading;
  const hasUnreadImport = (path: string) => {
    const text = sources.readIfText(path)?.text ?? "";
    const ends = LOADERS.flatMap((word) => offsetsOfWord(text, word).map((at) => at + word.length));
    const isRead = (bracket: number) => code.links(path)?.imports.some(({ at }) => at.start === bracket + '("'.length);
    return ends.some((end) => text[end] === "(" && !isRead(end) && code.classify(path, end) === "code");
  };
  return (
    holding(reading, [...AUTOLOADERS, ...PATTERN_LOADERS]).length > 0 || holding(reading, LOADERS).some(hasUnreadImport)
  );
}

function holding({ code, sources }: Reading, words: string[]): string[] {
  return [...new Set(words.flatMap((word) => sources.mentioning(code.files(), word)))].filter(
    (path) => code.languageOf(path)?.modules?.importsAnyType,
  );
}
