import { resolve } from "node:path";
import { readSource } from "#lsp-client/files/text.ts";

/** Undefined for a module path, which is neither absolute nor starts with a dot. */
export function localFolder(written: string, from: string): string | undefined {
  return /^\.\.?([\\/]|$)|^([A-Za-z]:)?[\\/]/.test(written) ? resolve(from, written) : undefined;
}

/** The directives of a `go.mod` or `go.work` as lists of words, with each line of a block led by the block's verb. */
export function directivesOf(text: string): string[][] {
  const directives: string[][] = [];
  let block: string[] = [];
  for (const line of text.split("\n")) {
    const tokens = line.match(/\/\/.*|"[^"]*"|`[^`]*`|[()]|(?:(?!\/\/)[^\s()])+/g) ?? [];
    const words = tokens.filter((token) => !token.startsWith("//")).map((token) => token.replace(/^["`]|["`]$/g, ""));
    if (words.at(-1) === "(") block = words.slice(0, -1);
    else if (words[0] === ")") block = [];
    else if (words.length > 0) directives.push([...block, ...words]);
  }
  return directives;
}

export function readDirectives(manifest: string): string[][] {
  return directivesOf(readSource(manifest)?.text ?? "");
}
