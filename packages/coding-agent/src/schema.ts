import { ACTIONS, type Action } from "./actions.ts";

/** `null` means absent. */
export interface LspParams {
  action: Action;
  file?: string | null;
  line?: number | null;
  symbol?: string | null;
  query?: string | null;
  new_name?: string | null;
  apply?: boolean | null;
  force?: boolean | null;
  page?: number | null;
  timeout?: number | null;
  payload?: string | null;
}

/** One flat object with a plain `enum`, which every model's API accepts. */
export const parameters = {
  type: "object",
  properties: {
    action: { type: "string", enum: [...ACTIONS] },
    file: { type: "string", description: "Path; for diagnostics also a folder, glob or *" },
    line: { type: "integer", description: "From 1" },
    symbol: { type: "string" },
    query: { type: "string" },
    new_name: { type: "string", description: "New name or path" },
    apply: { type: "boolean" },
    force: { type: "boolean", description: "Override a rename's checks" },
    page: { type: "integer", description: "Of a long answer" },
    timeout: { type: "number", description: "Seconds, default 20" },
    payload: { type: "string", description: "JSON params for request" },
  },
  required: ["action"] as ["action"],
} as const satisfies { properties: Record<keyof LspParams, object> } & Record<string, unknown>;
