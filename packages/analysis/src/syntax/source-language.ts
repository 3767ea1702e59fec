import type { Syntax } from "./facts.ts";
import type { Grammars } from "./grammars.ts";
import type { ModuleSystem } from "./modules.ts";

/** The part of a language that reads its files. It needs no server. */
export interface SourceLanguage {
  name: string;
  /** Extensions with their dot, or exact base names. */
  fileTypes: string[];
  syntax(grammars: Grammars): Syntax;
  /** Without it, any file of the language may depend on any other. */
  modules?: ModuleSystem;
}
