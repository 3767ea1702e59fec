import type { TextEdit } from "vscode-languageserver-protocol";
import { staleError } from "./transaction.ts";

/** An open document's text, and the version under which that text was first sent. */
export interface Shown {
  text: string;
  firstVersion: number;
}

/** The server that worked out an edit, as far as the texts that it had before it. */
export interface Author {
  /** Undefined for a file that the server reads from the disk. */
  shown(path: string): Shown | undefined;
  /** Sends the server the file as it is on disk, so that it can be asked again. False if it takes no such file. */
  show(path: string): boolean;
}

export function isNotebook(path: string): boolean {
  return path.toLowerCase().endsWith(".ipynb");
}

/** Throws "stale" unless the positions of `edits` count in the text that they are about to be applied to. */
export function requireSameText(
  author: Author,
  file: { path: string; text: string; hasBom: boolean },
  version: number | null,
  edits: TextEdit[],
): void {
  const shown = author.shown(file.path);
  // Versions start at 1. Servers send 0, as well as null, for a file that they read from the disk.
  const isOutdated = shown && (shown.text !== file.text || (!!version && version < shown.firstVersion));
  // Some servers count the BOM of a file that they read themselves. One that they are sent has none.
  const mayCountBom = !shown && file.hasBom && edits.some((edit) => edit?.range?.start?.line === 0);
  if ((isOutdated || mayCountBom) && author.show(file.path)) throw staleError(file.path);
}
