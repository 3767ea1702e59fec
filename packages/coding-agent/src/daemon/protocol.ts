import type { Socket } from "node:net";
import {
  createMessageConnection,
  type MessageConnection,
  NotificationType,
  NotificationType0,
  RequestType,
  RequestType0,
  SocketMessageReader,
  SocketMessageWriter,
} from "vscode-jsonrpc/node";
import type { ToolResult } from "../result.ts";
import type { Caller, CallOptions, FeedbackEvent } from "../types.ts";

/** Where one workspace's calls run: in the caller's own process, or in the daemon. */
export interface Backend {
  execute(params: unknown, caller: Caller, options: CallOptions): Promise<ToolResult>;
  feedback(event: FeedbackEvent, caller: Caller): Promise<string | undefined>;
  close(): Promise<void>;
}

// A daemon also serves clients of older versions, so these messages may gain fields but never change.
export const Hello = new RequestType0<{ version: string; pid: number }, void>("hello");
export const Prove = new RequestType<{ challenge: string }, string, void>("prove");
export const Execute = new RequestType<
  { params: unknown; caller: Caller; progress?: number } & Pick<CallOptions, "isTextOnly">,
  ToolResult,
  void
>("execute");
export const Feedback = new RequestType<{ event: FeedbackEvent; caller: Caller }, string | null, void>("feedback");
export const Progress = new NotificationType<{ progress: number; message: string }>("progress");
/** Answered once the address is free. The daemon then finishes its calls, stops its servers and exits. */
export const Retire = new RequestType0<null, void>("retire");
/** The daemon's last message. */
export const Goodbye = new NotificationType0("goodbye");

/** The error code of a daemon that is on its way out. It began nothing, so even a write may be sent again. */
export const RETIRED = 1;

/** What a starting daemon prints once some daemon holds its address. Anything else is why it failed. */
export const READY = "ready";

export function messagesOver(socket: Socket): MessageConnection {
  const reader = new SocketMessageReader(socket);
  // Its timer would repeat for ever after a peer died in mid-message.
  reader.partialMessageTimeout = 0;
  return createMessageConnection(reader, new SocketMessageWriter(socket));
}

export function actionOf(params: unknown): string {
  const action = (params as { action?: unknown } | null | undefined)?.action;
  return typeof action === "string" ? action : "";
}
