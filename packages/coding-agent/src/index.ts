export type { Details, ToolResult } from "./result.ts";
export type { LspParams } from "./schema.ts";
export { createLspTool, type LspTool, type LspToolOptions } from "./tool.ts";
export type { FeedbackEvent, WrittenFile } from "./types.ts";
