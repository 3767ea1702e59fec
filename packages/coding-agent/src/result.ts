/** Lines and columns count from 1, and files are relative to the caller's folder. */
export interface Point {
  file: string;
  line: number;
  column: number;
}

export interface LocationDetail extends Point {
  /** The source line, trimmed. */
  text: string;
  /** The function that makes the call, or the one that is called. */
  name?: string;
  /** In a chain of calls, one that nothing confirms. */
  isPossible?: boolean;
}

/** A declaration that depends on a change, at the place where it does. */
export interface DependentDetail extends Point {
  /** Empty in a file that has no parser. */
  name: string;
  /** 1 for a direct use. */
  distance: number;
  /** The declaration that it uses, one step nearer to the change. */
  on?: string;
  isPossible?: boolean;
  isOverride?: boolean;
}

export interface TestDetail {
  file: string;
  reach: "calls" | "may call" | "process" | "imports";
  /** The tests that call it or may, where single ones can be named. */
  tests?: string[];
}

/** A place that may use a symbol or a file, and that nothing confirms. */
export interface PossibleDetail extends LocationDetail {
  /** The sort of reason, such as `unresolved`, `string` or `convention`. */
  kind: string;
  reason: string;
}

export interface DiagnosticDetail extends Point {
  severity: "error" | "warning" | "info" | "hint";
  message: string;
  code?: string;
  source?: string;
  related?: (Point & { message: string })[];
}

export interface SymbolDetail extends Point {
  name: string;
  kind: string;
  endLine: number;
  container?: string;
  /** In a map. */
  signature?: string;
  children?: SymbolDetail[];
  /** For an unused one: what `delete` takes as `symbol`. */
  selector?: string;
}

/** It has a place unless a server listed it. */
export interface MemberDetail extends Partial<Point> {
  name: string;
  kind: string;
  /** One for each overload. */
  signatures: string[];
  /** The supertype that it comes from. */
  from?: string;
}

export interface FileDetail {
  file: string;
  kind: "edit" | "create" | "delete" | "move";
  from?: string;
  edits: number;
}

export interface ServerDetail {
  name: string;
  root: string;
  state: "not installed" | "not started" | "loading" | "ready" | "failed";
  reason?: string;
  pid?: number;
  methods?: string[];
  capabilities?: object;
}

export interface CodeActionDetail {
  number: number;
  title: string;
  kind?: string;
  /** The line of the problem that it fixes. */
  line?: number;
  /** Why it cannot be applied here. */
  disabled?: string;
}

/** The whole answer as data, whatever the text had room for. */
export interface Details {
  action: string;
  success: boolean;
  certainty: "complete" | "partial" | "failed";
  /** What could not be established. */
  gaps: string[];
  notes?: string[];
  /** Why it failed. */
  error?: string;
  /** For an action that can write: whether it did. */
  applied?: boolean;
  changeId?: string;
  errorCount?: number;
  warningCount?: number;
  /** With `since`: the errors and warnings that the revision had already. */
  olderCount?: number;
  checkedFiles?: number;
  uncheckedFiles?: string[];
  /** For a write, the errors that it adds or uncovers. */
  diagnostics?: DiagnosticDetail[];
  locations?: LocationDetail[];
  /** The likeliest first. After a change, those that it left. */
  possible?: PossibleDetail[];
  /** Where comments, documents and prose hold the name. */
  mentions?: Point[];
  /** Where a change left the old name. */
  leftovers?: LocationDetail[];
  symbols?: SymbolDetail[];
  /** What an outlined file passes on, with the specifier that each comes from. */
  reexports?: { name: string; from: string }[];
  members?: MemberDetail[];
  /** Nearest first. */
  supertypes?: string[];
  /** What `unused` lists apart from the dead `symbols`. */
  withEffects?: SymbolDetail[];
  testOnly?: SymbolDetail[];
  publicExports?: SymbolDetail[];
  /** Nearest first. */
  dependents?: DependentDetail[];
  /** Every test file that a change can fail, those that call it first. */
  tests?: TestDetail[];
  /** Shell commands that run all of `tests`, and those of them that are likeliest to call the change. */
  commands?: string[];
  callingCommands?: string[];
  files?: FileDetail[];
  diff?: string;
  hover?: string;
  source?: { file: string; line: number; endLine: number; text: string }[];
  codeActions?: CodeActionDetail[];
  servers?: ServerDetail[];
  result?: unknown;
}

export interface ToolResult {
  content: [{ type: "text"; text: string }];
  details: Details;
}

export function failure(action: string, message: string): ToolResult {
  return {
    content: [{ type: "text", text: message }],
    details: { action, success: false, certainty: "failed", gaps: [], error: message },
  };
}
