import type { ACTIONS } from "../actions.ts";

type Help = [summary: string, ...examples: string[]];

const AT = "src/cart.ts --line 12 --symbol total";

export const ACTION_HELP: Record<(typeof ACTIONS)[number], Help> = {
  diagnostics: ["Errors and warnings of a file, folder, glob or '*'", "src/cart.ts", "'src/**/*.ts'", "'*'"],
  definition: ["Where a symbol is defined", AT, "--symbol Cart.total"],
  type_definition: ["Where a symbol's type is defined", AT],
  implementation: ["What implements an interface or method", "--symbol Discount"],
  references: ["Every use of a symbol", "--symbol Cart.total", AT, "src/cart.ts --line 12 --symbol 'total#2'"],
  hover: ["A symbol's type and documentation", AT],
  symbols: ["A file's outline, or a search of the workspace", "src/cart.ts", "'*' --query total"],
  rename: ["Rename a symbol everywhere, checked", `${AT} --new-name sum`, "--symbol total --new-name sum --no-apply"],
  rename_file: ["Move a file or folder and rewrite its imports", "src/cart.ts --new-name src/shop/cart.ts"],
  code_actions: ["List or apply fixes", "src/cart.ts --line 12", "src/cart.ts --line 12 --query 0 --apply"],
  status: ["Each server's state, and why", ""],
  capabilities: ["What a file's server, or every server, supports", "src/cart.ts"],
  reload: ["Restart a file's server, or all with a fresh configuration", "src/cart.ts", ""],
  request: ["Send a raw LSP request", "src/cart.ts --query textDocument/foldingRange"],
  callers: ["What calls a function", "--symbol Cart.total"],
  callees: ["What a function calls", "--symbol Cart.total"],
  source: ["A symbol's whole definition", "--symbol Cart.total"],
  format: ["Format a file", "src/cart.ts", "src/cart.ts --no-apply"],
  undo: ["Take back the last change, or the one whose id is in --query", ""],
};

export function examplesOf(action: string, examples: string[]): string {
  return `\nExamples:\n${examples.map((example) => `  sextant ${action} ${example}`.trimEnd()).join("\n")}`;
}

export const OVERVIEW = `
Examples:
  sextant diagnostics '*'
  sextant references --symbol Cart.total
  sextant rename ${AT} --new-name sum --no-apply
  sextant setup claude

Exit codes: 0 complete, 1 diagnostics hold an error, 2 failed with nothing changed, 3 partial.
Run "sextant <command> --help" for its options.`;
