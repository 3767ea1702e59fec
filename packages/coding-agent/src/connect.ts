import { resolve } from "node:path";
import { findWorkspaceRoot } from "#lsp-client/config/roots.ts";
import { messageOf } from "#lsp-client/errors.ts";
import { DaemonClient } from "./daemon/client.ts";
import { actionOf, type Backend } from "./daemon/protocol.ts";
import { failure, type ToolResult } from "./result.ts";
import type { Caller, CallOptions, FeedbackEvent } from "./types.ts";

export interface ConnectOptions extends Omit<Caller, "runtime"> {
  /** `SEXTANT_DAEMON=0` in `env` overrides it. */
  shared: boolean;
}

/** One caller's way to its workspace. No method rejects. */
export interface Connection {
  execute(params: unknown, options?: CallOptions): Promise<ToolResult>;
  feedback(event: FeedbackEvent): Promise<string | undefined>;
  close(): Promise<void>;
}

/** Sends calls to the workspace's daemon, or runs them here. Only the latter loads the core. */
export function connect({ shared, ...options }: ConnectOptions): Connection {
  const caller: Caller = { ...options, cwd: resolve(options.cwd) };
  let backend: Backend | undefined;
  let closed = false;

  function open(): Backend {
    if (closed) throw new Error("This tool was closed. Create a new one.");
    if (backend) return backend;
    const root = findWorkspaceRoot(caller.cwd, caller.env);
    const here = (runtime: string) => inProcess(root, caller, runtime);
    const withoutDaemon = (reason: string) => here(`in-process, because the daemon could not start: ${reason}`);
    const usesDaemon = shared && caller.env.SEXTANT_DAEMON !== "0";
    backend = usesDaemon ? new DaemonClient(root, caller, withoutDaemon) : here("in-process");
    return backend;
  }

  return {
    async execute(params, callOptions = {}) {
      try {
        return await open().execute(params, callOptions);
      } catch (error) {
        return failure(actionOf(params), messageOf(error));
      }
    },
    async feedback(event) {
      try {
        return await open().feedback(event);
      } catch (error) {
        return event?.type === "after" ? `Sextant could not check this write: ${messageOf(error)}` : undefined;
      }
    },
    async close() {
      closed = true;
      await backend?.close();
    },
  };
}

function inProcess(root: string, original: Caller, runtime: string): Backend {
  const caller = { ...original, runtime };
  const session = import("./session.ts").then(({ Session }) => new Session(root, caller.env));
  return {
    execute: async (params, options) => (await session).execute(params, caller, options),
    feedback: async (event) => (await session).feedback(event, caller),
    close: async () => (await session.catch(() => undefined))?.close(),
  };
}
