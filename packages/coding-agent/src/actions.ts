export const ACTIONS = [
  "diagnostics",
  "definition",
  "type_definition",
  "implementation",
  "references",
  "hover",
  "symbols",
  "source",
  "callers",
  "callees",
  "rename",
  "rename_file",
  "code_actions",
  "format",
  "undo",
  "status",
  "capabilities",
  "reload",
  "request",
] as const;

export type Action = (typeof ACTIONS)[number];
