export type { LspParams } from "./manifest.ts";
export type { Details, ToolResult } from "./result.ts";
export { createLspTool, type LspTool, type LspToolOptions } from "./tool.ts";
export type { FeedbackEvent, WrittenFile } from "./types.ts";
