import { once } from "node:events";
import type { Worker } from "node:worker_threads";

/** Rejects if the thread fails or ends first. */
export async function nextMessage<Message>(thread: Worker): Promise<Message> {
  if (thread.threadId < 0) throw new Error("The thread has ended.");
  const ended = new AbortController();
  const abort = () => ended.abort();
  thread.once("exit", abort);
  try {
    const [message] = await once(thread, "message", { signal: ended.signal });
    return message;
  } finally {
    thread.off("exit", abort);
  }
}
