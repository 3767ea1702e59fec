// A parse cannot be interrupted, and that of a huge file takes seconds. In a thread it holds up no other call, and its
// memory is given back when the thread ends.
import { nextMessage } from "#lsp-client/threads.ts";
import type { Links, Outline } from "../syntax/facts.ts";
import { Grammars } from "../syntax/grammars.ts";
import type { SourceLanguage } from "../syntax/source-language.ts";

/** The declarations are handed over this many at a time, since receiving them takes the main thread's time too. */
const BATCH = 2000;

export interface ParseJob {
  language: string;
  path: string;
  text: string;
}

export interface Parsed {
  outline: Outline;
  links: Links;
}

/** `program` must call `serveParseJob`. Undefined if the thread fails, which leaves the parse to whoever needs it. */
export async function parseInThread(program: URL, job: ParseJob): Promise<Parsed | undefined> {
  const { Worker } = await import("node:worker_threads");
  let thread: InstanceType<typeof Worker> | undefined;
  try {
    const own = new Worker(program, { workerData: job, execArgv: [] });
    thread = own;
    own.unref();
    const parsed = await nextMessage<Parsed>(own);
    for (;;) {
      own.postMessage("next");
      const batch = await nextMessage<Outline["declarations"]>(own);
      if (batch.length === 0) return parsed;
      parsed.outline.declarations.push(...batch);
    }
  } catch {
    return undefined;
  } finally {
    void thread?.terminate();
  }
}

/** The thread's side. */
export async function serveParseJob(languages: SourceLanguage[]): Promise<void> {
  const { parentPort, workerData } = await import("node:worker_threads");
  const { language, path, text }: ParseJob = workerData;
  const grammars = new Grammars();
  await grammars.ready();
  const syntax = languages.find(({ name }) => name === language)?.syntax(grammars);
  if (!syntax) throw new Error(`There is no parser for ${language}.`);
  const { declarations, ...outline } = syntax.outline(text, path);
  parentPort?.on("message", () => parentPort.postMessage(declarations.splice(0, BATCH)));
  parentPort?.postMessage({ outline: { ...outline, declarations: [] }, links: syntax.links(text, path) });
}
