import type { Reading } from "#analysis/impact/rules.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";

const LISTING = ["readdirSync", "readdir", "globSync", "glob"];
/** These list and load a folder for their caller. */
const AUTOLOADERS = ["@fastify/autoload", "fastify-autoload", "require-all", "require-dir", "require-directory"];

/** The scripts that list a folder and import what they find, so that no string names it. */
export function folderLoaders({ code, sources }: Reading): string[] {
  const holding = (words: string[]) =>
    [...new Set(words.flatMap((word) => sources.mentioning(code.files(), word)))].filter(
      (path) => code.languageOf(path)?.modules?.importsAnyType,
    );
  const importsComputedName = (path: string) => {
    const text = sources.readIfText(path)?.text ?? "";
    return ["require", "import"].some((word) =>
      offsetsOfWord(text, word).some((at) => {
        const [bracket, first = ""] = text.slice(at + word.length, at + word.length + 2);
        return bracket === "(" && !`"'`.includes(first) && code.classify(path, at) === "code";
      }),
    );
  };
  return [...holding(LISTING).filter(importsComputedName), ...holding(AUTOLOADERS)];
}
