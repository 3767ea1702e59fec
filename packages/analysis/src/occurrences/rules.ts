import type { Call } from "#lsp-client/call.ts";
import type { SourceText } from "#lsp-client/files/text.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { CodeIndex } from "../index/code-index.ts";
import type { Declared } from "../queries/declared.ts";
import type { Extent, Region, TextKind } from "../syntax/facts.ts";
import type { Roles } from "./roles.ts";

/** Why a place may be a use. `detail` is a few words that name the convention, the build tag or the like. */
export interface Reason {
  kind:
    | "unresolved"
    | "outside build"
    | "keyword"
    | "template"
    | "macro"
    | "string"
    | "shape"
    | "built name"
    | "convention"
    | "generated"
    | "path"
    | "lost path"
    | "value"
    | "unasked"
    | "unread";
  detail?: string;
  /** Whether it relies only on the symbol's name, wherever that is declared. */
  isByNameAlone?: boolean;
}

export interface Possible extends Span {
  reason: Reason;
}

/** One whole-word occurrence of a name in a file. */
export interface Occurrence extends Span {
  source: SourceText;
  at: Extent;
  /** The name, or one of its other spellings. */
  word: string;
  /** Undefined in a file that has no parser. */
  kind: TextKind | undefined;
  /** The file's strings and comments. */
  regions?: Region[] | undefined;
  /** Reads the parts that the file's names play. */
  roles?: (() => Roles | null | undefined) | undefined;
}

/** What an occurrence is. A `Reason` makes it a possible use. */
export type Verdict = "confirmed" | "other" | "mention" | Reason;

/** A declaration that must have the same name as the symbol. */
export interface Kin extends Place {
  /**
   * A `twin` is the same symbol declared again: an overload, a stub, another platform's version. A call of a `base`
   * can run the symbol. An `override` overrides or implements it. A `sibling` only shares a base with it.
   */
  relation: "twin" | "base" | "override" | "sibling";
}

/** One search for the uses of a symbol. */
export interface UseSearch {
  call: Call;
  /** The symbol's server. */
  client: Client;
  code: CodeIndex;
  name: string;
  /** Set in a rename. */
  newName?: string;
  /** The place that was asked about, which may be a use. */
  at: Place;
  /** Where the symbol is declared under this name. Its kin are added once `kin` has answered. */
  declarations: Span[];
  /** Those of `declarations` that an outline lists. A parameter or a local variable has none. */
  declared: Declared[];
  /** The workspace's own files that hold the name. */
  files: string[];
}

/** What only a language knows about the uses of one symbol. */
export interface UseRules {
  /** All its kin, however distant. The server is asked for the uses of each that it has not given already. */
  kin?(): Promise<Kin[]>;
  /** Those of the server's references that are no guess. The rest are judged like any other occurrence. */
  trueReferences?(hits: Span[]): Promise<Span[]>;
  /** Other ways to write a name, such as kebab case. A rename pairs those of the old and the new name by position. */
  spellings?(name: string): string[];
  /**
   * Settles an occurrence that the server did not give as a use, from the syntax alone. It sees strings, comments and
   * files of any type. Undefined leaves it to the general rules and to the server's `definition`.
   */
  judge?(occurrence: Occurrence): Verdict | undefined;
  /**
   * Settles an occurrence by the server's definitions, where they are empty or not the symbol's. This is for one that
   * only stands in for the real declaration, such as a `**kwargs` parameter or a generated auto-import.
   */
  judgeResolved?(occurrence: Occurrence, definitions: Span[]): Verdict | undefined | Promise<Verdict | undefined>;
  /** Whether an occurrence that declares a namesake can still be meant, so that `judgeResolved` has to see it. */
  mayFit?(occurrence: Occurrence): boolean;
  /** What a place that is taken along becomes, where that is more than the new name. */
  respell?(span: Span, newName: string): string | undefined;
  /** Possible uses that need not hold the name: a line that builds it, or the declaration that a framework looks for. */
  hiddenUses?(): Promise<Possible[]>;
  /** Whether code can use it only from its own file, or by way of imports. False for a member or a global. */
  needsImport?: boolean;
  /** Whether its module keeps it to itself, so that it is a member of no object unless code puts it into one. */
  isUnexported?: boolean;
  /** Whether code outside its type's body can use it only after `.`, `->` or `::`, as a method in most languages. */
  needsReceiver?: boolean;
}
