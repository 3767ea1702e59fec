import { isAbsolute } from "node:path";
import type { FeedbackEvent, WrittenFile } from "../types.ts";
import type { Dialect } from "./dialects.ts";

export interface HookCall {
  /** The host's name for the event. */
  name: string;
  cwd: string | undefined;
  event: FeedbackEvent;
}

const PATCH_HEADER = /^\*\*\* (?:Add File|Update File|Delete File|Move to): (.*\S)/gm;

function fields(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

/** The first of the values that can be a path or a name. */
function firstName(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "" && !value.includes("\0"));
}

function writtenPaths(input: Record<string, unknown>): string[] {
  const path = firstName(input.file_path, input.filePath, input.path);
  if (path) return [path];
  const patch = firstName(input.command, input.patchText) ?? "";
  return [...patch.matchAll(PATCH_HEADER)].flatMap((match) => match[1] ?? []);
}

/** A missing earlier text alone does not mark a new file: each host has a flag for that. */
function earlierText(response: Record<string, unknown>): WrittenFile["before"] {
  const display = fields(response.returnDisplay);
  if (response.type === "create" || display.isNewFile === true) return null;
  const text = response.originalFile ?? display.originalContent;
  return typeof text === "string" ? text : undefined;
}

/** Each host has its own name for the folder. */
function shellCommand(input: Record<string, unknown>) {
  const cwd = firstName(input.workdir, input.dir_path, input.working_directory, input.cwd);
  return { command: firstName(input.command), cwd };
}

function toEvent(dialect: Dialect, name: string, input: Record<string, unknown>, defer: boolean) {
  const agent = [firstName(input.conversation_id, input.session_id), firstName(input.agent_id)].join("/");
  const moment = Object.hasOwn(dialect.events, name) ? dialect.events[name] : undefined;
  if (moment === undefined) return undefined;
  if (moment === "start") return { type: "before", agent } as const;
  if (moment === "turn-end") {
    // An agent is sent back to work once a turn, and never after the user stopped it.
    const resumed = input.stop_hook_active === true || (typeof input.loop_count === "number" && input.loop_count > 0);
    return resumed || input.status === "aborted" ? undefined : ({ type: "turn-end", agent } as const);
  }
  const tool = firstName(input.tool_name) ?? "";
  if (!dialect.writeTools.includes(tool) && !dialect.shellTools.includes(tool)) return undefined;
  const paths = dialect.writeTools.includes(tool) ? writtenPaths(fields(input.tool_input)) : [];
  // A write whose files cannot be told from its input is watched like a command.
  const files = paths.length > 0 ? paths : undefined;
  const shell = files ? undefined : shellCommand(fields(input.tool_input));
  if (moment === "before") return { type: "before", agent, files, ...shell } as const;
  const before = paths.length === 1 ? earlierText(fields(input.tool_response)) : undefined;
  return { type: "after", agent, files: files?.map((path) => ({ path, before })), defer, ...shell } as const;
}

/** What a host's hook input asks for; undefined for an event that is none of Sextant's business. */
export function readHookInput(dialect: Dialect, json: unknown, defer: boolean): HookCall | undefined {
  const input = fields(json);
  const name = firstName(input.hook_event_name) ?? "";
  const event = toEvent(dialect, name, input, defer);
  const cwd = firstName(input.cwd, fields(input.workspace_roots)[0]);
  return event && { name, cwd: cwd && isAbsolute(cwd) ? cwd : undefined, event };
}
