import { setImmediate } from "node:timers/promises";
import type { Call } from "#lsp-client/call.ts";

/** Another call takes about ten turns of the event loop, and waits this long in each. */
const SLICE_MS = 3;
const BATCH = 250;

/** Await it between steps of long work. It lets other calls run now and then, and ends the work at the deadline. */
export type Pause = () => Promise<void>;

export function pacer(call: Call): Pause {
  let started = performance.now();
  return async () => {
    if (performance.now() - started < SLICE_MS) return;
    await setImmediate();
    call.throwIfOver("the workspace's files to be read");
    started = performance.now();
  };
}

/** Gives `map` a long list in parts, with a pause between them, and joins its results. */
export async function inPacedBatches<In, Out>(values: In[], pause: Pause, map: (batch: In[]) => Out[]): Promise<Out[]> {
  const results: Out[] = [];
  for (let start = 0; start < values.length; start += BATCH) {
    if (start > 0) await pause();
    for (const result of map(values.slice(start, start + BATCH))) results.push(result);
  }
  return results;
}
