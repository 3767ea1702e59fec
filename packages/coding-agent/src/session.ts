import { extname } from "node:path";
import { serveParseJob } from "#analysis/index/parser-thread.ts";
import { hasSyntax } from "#analysis/language.ts";
import { Workspace } from "#analysis/workspace.ts";
import { LANGUAGES } from "#languages/index.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { canonical } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import { version } from "../../../package.json";
import type { Action, Context } from "./action.ts";
import { refuseIfReadOnly } from "./actions/write.ts";
import { ACTIONS } from "./actions.ts";
import { Feedback } from "./feedback/feedback.ts";
import { spellCall } from "./loose/example.ts";
import { withSymbolOnLine } from "./loose/on-line.ts";
import { mayWrite, writesOf } from "./may-write.ts";
import { exampleFor, invalid, parseCall, timeoutMsOf } from "./params.ts";
import { errorsLeftBy } from "./render/changes.ts";
import { PossibleUsesRemain } from "./render/possible.ts";
import { renderAnswer, renderFailure, renderPossibleUses } from "./render/result.ts";
import type { ToolResult } from "./result.ts";
import { absolutePath } from "./target/files.ts";
import type { Caller, CallOptions, FeedbackEvent } from "./types.ts";

const PARSER = new URL(`parser${extname(import.meta.url)}`, import.meta.url);

export const serveParser = (): Promise<void> => serveParseJob(LANGUAGES.filter(hasSyntax));

/** A read is run again whenever the disk moves under it. A write repeats only its preparation, in `write`. */
function run(action: Action, context: Context): Promise<unknown> {
  if (action.writes || action.runsOnce) return action.run(context);
  return context.workspace.settled(context.call, () => action.run(context), { subject: subjectOf(context) });
}

function subjectOf(context: Context): { path: string | undefined } | undefined {
  const { file, symbol } = context.params;
  const path = file ? absolutePath(context, file) : undefined;
  return (path ? context.workspace.disk.isIndexed(path) : symbol) ? { path } : undefined;
}

/** A workspace's tool calls and feedback, in-process or inside the daemon. */
export class Session {
  readonly #workspace: Workspace;
  readonly #feedback: Feedback;
  readonly #listings = new Map<string, string[]>();

  constructor(workspaceRoot: string, env: Environment) {
    this.#workspace = new Workspace(workspaceRoot, env, LANGUAGES, PARSER);
    this.#feedback = new Feedback(this.#workspace);
  }

  /** Never rejects. */
  execute(input: unknown, caller: Caller, options: CallOptions = {}): Promise<ToolResult> {
    return this.#traced("call", input, caller, () => this.#execute(input, caller, options));
  }

  async #execute(input: unknown, given: Caller, options: CallOptions): Promise<ToolResult> {
    const caller = { ...given, cwd: canonical(given.cwd) };
    const view = { cwd: caller.cwd, root: this.#workspace.root };
    let context: Context | undefined;
    let parsed: ReturnType<typeof parseCall> | undefined;
    try {
      parsed = parseCall(input, ACTIONS);
      const { action, params, column } = parsed;
      // The write path refuses too. This spares the work, and keeps commands from servers, which could write by themselves.
      if (mayWrite(action.writes, params)) refuseIfReadOnly(caller);
      if (!statIfExists(caller.cwd)?.isDirectory()) throw invalid(`The folder ${caller.cwd} does not exist.`);
      const timeoutMs = timeoutMsOf(params, caller.maxTimeout);
      return await this.#workspace.begin({ ...caller, ...options, timeoutMs }, async (scope) => {
        context = { ...scope, caller, params, listings: this.#listings };
        const recover = async () => {
          for (const note of await this.#workspace.journal.recover()) scope.call.notes.add(note);
        };
        await recover();
        await this.#workspace.prepareFor([params.file ?? "", params.new_name ?? ""]);
        context.params = withSymbolOnLine(context, column);
        // A write may find another process's interrupted change while it waits for its turn.
        const answer = await run(action, context).finally(() => action.writes && recover());
        if (action.writes) this.#feedback.noteAnswered(errorsLeftBy(answer));
        return renderAnswer(action, answer, context, view, options);
      });
    } catch (error) {
      if (error instanceof PossibleUsesRemain && context) return renderPossibleUses(context.params.action, error, view);
      const example = exampleFor(error, parsed);
      // Only the CLI has no id.
      const advice = example ? `\nFor example: ${spellCall(example, caller.id === undefined)}` : "";
      const message = this.#workspace.trace.explain(error) + advice;
      const cause = { isLoading: isFailure(error, "loading"), scope: context, writes: writesOf(ACTIONS, input) };
      return renderFailure(input, message, cause, view);
    }
  }

  feedback(event: FeedbackEvent, caller: Caller): Promise<string | undefined> {
    const handle = () => this.#feedback.handle(event, { ...caller, cwd: canonical(caller.cwd) });
    return this.#traced("feedback", event, caller, handle);
  }

  /** The caller's environment is left out of the trace, since it may hold secrets. */
  async #traced<T>(kind: string, input: unknown, { cwd, env }: Caller, work: () => Promise<T>): Promise<T> {
    const { trace, root } = this.#workspace;
    const tracing = trace.open(cwd, env);
    try {
      trace.write(kind, { version, root, cwd, input });
      const answer = await work();
      trace.write("answer", { answer });
      return answer;
    } finally {
      tracing.close();
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#feedback.close(), this.#workspace.close()]);
  }
}
