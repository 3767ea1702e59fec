import { Workspace } from "#analysis/workspace.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { isFailure, messageOf, SextantError } from "#lsp-client/errors.ts";
import { canonical } from "#lsp-client/files/paths.ts";
import { look } from "#lsp-client/files/stamps.ts";
import { callees, callers } from "./actions/calls.ts";
import { codeActions } from "./actions/code-actions.ts";
import { diagnostics } from "./actions/diagnostics.ts";
import { format } from "./actions/format.ts";
import { definition, hover, implementation, references, typeDefinition } from "./actions/navigation.ts";
import { rename } from "./actions/rename.ts";
import { renameFile } from "./actions/rename-file.ts";
import { request } from "./actions/request.ts";
import { capabilities, reload, status } from "./actions/servers.ts";
import { source } from "./actions/source.ts";
import { symbols } from "./actions/symbols.ts";
import { undo } from "./actions/undo.ts";
import type { Action } from "./actions.ts";
import type { Answer, Context } from "./answer.ts";
import { Feedback } from "./feedback/feedback.ts";
import { invalid, parseParams, timeoutMsOf } from "./params.ts";
import { renderAnswer, renderFailure } from "./render/result.ts";
import { mayWrite, type ToolResult } from "./result.ts";
import type { Caller, CallOptions, FeedbackEvent } from "./types.ts";

type Handler = (context: Context) => Promise<Answer>;

/** An action that only reads is asked again whenever the disk moves under it. The others see to that themselves. */
function reading(handler: Handler): Handler {
  return (context) => context.workspace.settled(context.call, () => handler(context));
}

const HANDLERS: Record<Action, Handler> = {
  diagnostics: reading(diagnostics),
  definition: reading(definition),
  type_definition: reading(typeDefinition),
  implementation: reading(implementation),
  references: reading(references),
  hover: reading(hover),
  symbols: reading(symbols),
  source: reading(source),
  callers: reading(callers),
  callees: reading(callees),
  capabilities: reading(capabilities),
  rename,
  rename_file: renameFile,
  code_actions: codeActions,
  format,
  undo,
  status,
  reload,
  request,
};

/** A workspace's tool calls and feedback, in-process or inside the daemon. */
export class Session {
  readonly #workspace: Workspace;
  readonly #feedback: Feedback;
  readonly #listings = new Map<string, string[]>();

  constructor(workspaceRoot: string, env: Environment) {
    this.#workspace = new Workspace(workspaceRoot, env);
    this.#feedback = new Feedback(this.#workspace);
  }

  /** Never rejects. */
  async execute(input: unknown, given: Caller, options: CallOptions = {}): Promise<ToolResult> {
    const caller = { ...given, cwd: canonical(given.cwd) };
    const view = { cwd: caller.cwd, root: this.#workspace.root };
    let context: Context | undefined;
    try {
      const params = parseParams(input);
      if (caller.readOnly && mayWrite(params)) {
        throw new SextantError(
          "refused",
          "The tool is read-only. A rename, a move or a format can still be previewed with apply: false.",
        );
      }
      if (!look(caller.cwd)?.isDirectory()) throw invalid(`The folder ${caller.cwd} does not exist.`);
      const timeoutMs = timeoutMsOf(params, caller.maxTimeout);
      return await this.#workspace.begin({ ...caller, ...options, timeoutMs }, async (call) => {
        context = { workspace: this.#workspace, call, caller, params, listings: this.#listings };
        return renderAnswer(await HANDLERS[params.action](context), context, view);
      });
    } catch (error) {
      const isExplained = error instanceof SextantError;
      const servers = [...(context?.call.servers ?? [])].map(({ name }) => name).join(" and ");
      const message = isExplained
        ? error.message
        : error instanceof TypeError && servers
          ? `The reply from ${servers} cannot be read (${error.message}). Use reload, or check the server's version.`
          : `The call failed: ${messageOf(error)}`;
      return renderFailure(input, message, { isLoading: isFailure(error, "loading"), call: context?.call }, view);
    }
  }

  feedback(event: FeedbackEvent, caller: Caller): Promise<string | undefined> {
    return this.#feedback.handle(event, { ...caller, cwd: canonical(caller.cwd) });
  }

  async close(): Promise<void> {
    await Promise.all([this.#feedback.close(), this.#workspace.close()]);
  }
}
