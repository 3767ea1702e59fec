import { loadConfig } from "#lsp-client/config/load.ts";
import type { Environment } from "#lsp-client/config/types.ts";

const REREAD_MS = 60_000;

/** Gives the configured idle time. It is read on first use, which keeps it off the way of the first call. */
export function idleLimit(root: string, env: Environment): () => number {
  let limit = 0;
  let readAt = Number.NEGATIVE_INFINITY;
  return () => {
    if (performance.now() - readAt > REREAD_MS) {
      limit = loadConfig(root, env).idleTimeoutMs;
      readAt = performance.now();
    }
    return limit;
  };
}
