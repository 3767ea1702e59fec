import type { Call } from "#lsp-client/call.ts";
import type { SourceText } from "#lsp-client/files/text.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Extent, Name } from "../../syntax/facts.ts";

/** What stands between a pair of brackets. */
export interface List {
  inside: Extent;
  items: Extent[];
  comments: Extent[];
  /** Whether it has no brackets of its own, as in `x => x` and `new Cart`. */
  isBare?: boolean;
}

export interface Parameter extends Extent {
  kind: "plain" | "receiver" | "rest" | "keywords";
  passing: "position" | "keyword" | "either";
  /** For a pattern, its text. Empty if it has only a type. */
  name: string;
  /** The variables that it declares. */
  binds: string[];
  /** Its modifiers and attributes, with the space after them. */
  prefix: string;
  type?: string | undefined;
  /** Its default. */
  value?: { text: string; isConstant: boolean } | undefined;
  isOptional: boolean;
  /** As it is written. Undefined once any part has changed. */
  text?: string | undefined;
  /** Whether it is written without its type because the next one has it too, as in Go's `a, b int`. */
  sharesType?: boolean;
}

/** One declaration of a function: its definition, an overload, a stub or an interface's member. */
export interface Callable {
  list: List;
  parameters: Parameter[];
  whole: Extent;
  hasBody: boolean;
  /** Whether a call through its type passes the instance first. */
  takesInstance: boolean;
  /** Where its code reads its own parameters. Absent where functions do not nest, so that the file's free names show it. */
  reads?: Name[];
  /** Where it reads its arguments by position, as through JavaScript's `arguments`. */
  readsByPosition?: Extent | undefined;
  /** The decorators that may call it with arguments of their own. */
  decorators?: Name[];
}

/** Whether the value is the same whenever it is computed, depends on what ran before, or may change something. */
export type Effect = "none" | "reads" | "acts";

export interface Argument extends Extent {
  value: Extent;
  effect: Effect;
  keyword?: string | undefined;
  /** `results` is a call that may give several values, as the only argument in Go. */
  spread?: "positions" | "keywords" | "results" | undefined;
  /** Its text, if the code passes it without spelling it. */
  implied?: string;
}

export interface CallSite {
  kind: "call";
  list: List;
  arguments: Argument[];
  /** How many arguments come before those of the parameters, as the first of `f.call(this, a)` does. */
  skipped?: number;
  /** Whether the method is taken from its type, or the offset of the name before the dot, which decides that. */
  throughType?: boolean | number | undefined;
  /** Whether it calls what the function around it overrides. */
  isSuper?: boolean;
  /** The quote that would end the markup's attribute in which it stands. */
  quote?: string | undefined;
}

/** A variable that is bound once, an attribute of a class, or a key of an object that code returns or exports. */
export interface Holder extends Name {
  kind: "variable" | "attribute" | "key";
}

export interface ValueSite {
  kind: "value";
  /** The name that it is given here. */
  holder?: Holder | undefined;
  /** Every call in the workspace that may reach it by way of this place. Absent if they cannot all be seen. */
  calls?: CallSite[];
  isUnpacked?: boolean;
}

/** The attribute of a template in which a name stands. */
export interface Attribute {
  quote: string | undefined;
  /** Set if the name alone handles an event: how a call in its place would pass that event on. */
  event?: string | undefined;
}

export interface ClassSite {
  kind: "class";
  constructors: Callable[];
  /** Where it makes an instance without its name: `cls(a)`, `new this(a)`. */
  ownCalls: CallSite[];
  /** Where it runs its base's constructor. */
  superCalls: CallSite[];
}

/** What the code does with a name at one place. */
export type Usage =
  | CallSite
  | ClassSite
  | { kind: "declaration"; callable: Callable; constructs?: Name | undefined }
  /** `isFirst` is false if another base may supply the constructor. */
  | { kind: "base"; subclass: Name; isFirst: boolean }
  /** An import, an export, a type or a test, which no arguments concern. `isUnpacked` marks a key in a pattern. */
  | { kind: "name"; isUnpacked?: boolean }
  /** A template's handler of an event, which stands for a call. */
  | ({ kind: "handler"; event: string } & Attribute)
  /** A string or a comment, of which the parser can say no more. */
  | { kind: "text" }
  | ValueSite;

/** A place that names the function, with what the code does there. */
export interface Site<Kind extends Usage = Usage> extends Span {
  source: SourceText;
  usage: Kind;
}

/** An item of a rewritten list. It takes along the comments of the old item that starts at `from`. */
export interface Item {
  text: string;
  from?: number | undefined;
}

/** How one language declares and calls functions. */
export interface SignatureRules {
  /** Undefined for an offset outside the code that the parser reads, as in a template, a macro or a comment. */
  usagesAt(text: string, path: string, offsets: number[]): (Usage | undefined)[];
  /** `text` has its brackets. Undefined if it is no parameter list. */
  parseParameters(text: string, path: string, old: Parameter[]): Parameter[] | undefined;
  /** Undefined unless the whole of `text` is one call. */
  parseCall(text: string): CallSite | undefined;
  write(parameters: Parameter[], callable: Callable): Item[];
  attributeAt?(text: string, path: string, at: Extent): Attribute | undefined;
  /** The argument that stands for none. A language that has one also lets a call pass too few or too many. */
  omitted?: string;
  /** Where a string can pick a function only by way of a library: words of which code that uses one holds at least one. */
  signsOfLookups?: string[];
  /** What starts a line of a doc test, up to its code. */
  docTestMark?: RegExp;
  /** Whether the decorator that is declared at this offset passes every call on as it came. */
  isTransparent?(text: string, offset: number): boolean;
  /** The declarations that must keep the same parameters, where the server's references leave them out. */
  relatives?(client: Client, call: Call, at: Place): Promise<Place[]>;
}
