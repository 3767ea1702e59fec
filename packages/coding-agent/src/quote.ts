import { isAbsolute } from "node:path";
import { SextantError } from "#lsp-client/errors.ts";
import { isSecret } from "#lsp-client/files/secrets.ts";
import type { Sources } from "#lsp-client/files/sources.ts";

const WITHHELD = "(not shown: this file holds secrets)";

/** Gives a file's lines by their 0-based index, for an answer to quote. Those of a `.env` file or a key are withheld. */
export function quoter(sources: Sources, path: string): (line: number) => string {
  if (!isAbsolute(path)) return () => "";
  if (isSecret(path)) return () => WITHHELD;
  const source = sources.readIfText(path);
  return (line) => source?.line(line) ?? "";
}

/** For an answer that would be nothing but this file's text. */
export function refuseToQuote(path: string): void {
  if (isAbsolute(path) && isSecret(path))
    throw new SextantError(
      "refused",
      `${path} holds secrets, so its text is not shown. Use references to see where a name in it is used.`,
    );
}
