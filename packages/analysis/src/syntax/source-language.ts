import type { Syntax } from "./facts.ts";
import type { Grammars } from "./grammars.ts";

/** The part of a language that reads its files. It needs no server. */
export interface SourceLanguage {
  name: string;
  /** Extensions with their dot, or exact base names. */
  fileTypes: string[];
  syntax(grammars: Grammars): Syntax;
}
