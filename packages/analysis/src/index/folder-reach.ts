import { dirname } from "node:path";
import { hasWord, offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { SurfacePart } from "../syntax/surface.ts";
import type { CodeIndex } from "./code-index.ts";

/**
 * For a language whose files share their names with their folder, with no import to follow: the files that can see
 * these changed parts of `path`. `isWhole` is false if the change may go further, through another declaration.
 */
export function reachInFolder(code: CodeIndex, textOf: (path: string) => string, path: string, parts: SurfacePart[]) {
  const dependents = code.imports.dependents([path], 1);
  const siblings = dependents.filter((file) => dirname(file) === dirname(path));
  const names = [...new Set(parts.flatMap((part) => part.names))];
  const passesOn = (file: string, name: string) => {
    const text = textOf(file);
    const uses = offsetsOfWord(text, name).filter((offset) => code.classify(file, offset, text) !== "comment");
    const holdsUse = ({ shown }: SurfacePart) =>
      shown.some(({ start, end }) => uses.some((at) => start <= at && at < end));
    const isOther = (part: SurfacePart) => part.names === "all" || !part.names.includes(name);
    return code.surface(file, text)?.parts.some((part) => isOther(part) && holdsUse(part)) ?? true;
  };
  if (parts.some((part) => part.names === "all")) return { viewers: siblings, isWhole: false };
  const users = dependents.filter((file) => names.some((name) => hasWord(textOf(file), name)));
  if ([path, ...users].some((file) => names.some((name) => passesOn(file, name))))
    return { viewers: siblings, isWhole: false };
  const seesAll = (file: string) => code.surface(file, textOf(file))?.seesWholeFolder ?? true;
  return { viewers: [...users, ...siblings.filter(seesAll)], isWhole: true };
}
