import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Call } from "#lsp-client/call.ts";
import type { Place } from "#lsp-client/protocol/places.ts";
import type { Adapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { PathRules } from "./changes/paths/rules.ts";
import type { SignatureRules } from "./changes/signature/rules.ts";
import type { MoveRules } from "./changes/symbol-move/rules.ts";
import type { EntryRules, Reading, TestRules } from "./impact/rules.ts";
import type { Binding, ImportRules } from "./imports/rules.ts";
import type { CodeIndex, FactsReader } from "./index/code-index.ts";
import type { Roles } from "./occurrences/roles.ts";
import type { UseRules, UseSearch } from "./occurrences/rules.ts";
import type { ReadingRules } from "./queries/reading-rules.ts";
import type { Grammars } from "./syntax/grammars.ts";
import type { SourceLanguage } from "./syntax/source-language.ts";

export interface SymbolRename {
  call: Call;
  client: Client;
  code: CodeIndex;
  at: Place;
  oldName: string;
  newName: string;
}

export interface FileMove {
  call: Call;
  server: Server;
  code: CodeIndex;
  /** The part of `ImportEditor` that a move needs. */
  imports: {
    add(path: string, text: string, bindings: Binding[]): string;
    removeUnused(path: string, before: string, after: string): { text: string };
  };
  from: string;
  to: string;
}

/** Where a language's servers do only part of a refactoring. */
export interface Refactorings {
  rename?(request: SymbolRename): Promise<WorkspaceEdit | null>;
  /** Whether a name means something to the language itself. Without it, every rename is shown to the checker. */
  isReserved?(name: string): boolean;
  /** The edits for a move, in place of `workspace/willRenameFiles`. Undefined leaves it to the server. */
  moveFile?(request: FileMove): Promise<WorkspaceEdit | null | undefined>;
}

/** All that Sextant knows of one language. One without `syntax` relies on its server's outline. */
export interface Language extends Partial<SourceLanguage> {
  name: string;
  fileTypes: string[];
  /** A character that stands before a name and is no part of it, as `$` in Bash. */
  sigil?: string;
  /** For those of its servers and linters that need more than the protocol. */
  adapters?(code: CodeIndex): Adapter[];
  refactor?: Refactorings;
  /** How a declaration goes to another file. */
  moves?: MoveRules;
  /** How it declares and calls functions, for a change of their parameters. */
  signatures?(grammars: Grammars): SignatureRules;
  reading?: ReadingRules;
  imports?: ImportRules;
  /** Matches the kind or the command of a code action that only shows something in an editor. */
  editorOnlyActions?: RegExp;
  /** How its files, and its manifests, write the paths that a move has to follow. */
  paths?: PathRules[];
  /** Which names are members, keywords and callees. Without it, or where it gives null, the tokens around each decide. */
  roles?: FactsReader<Roles | null>;
  /** Called once for each search for a symbol that is declared in this language. */
  uses?(search: UseSearch): UseRules;
  /** What uses its declarations without naming them, and which of them a package offers. */
  entries?(reading: Reading): EntryRules;
  tests?(reading: Reading): TestRules;
}

export function hasSyntax(language: Language): language is Language & SourceLanguage {
  return language.syntax !== undefined;
}
