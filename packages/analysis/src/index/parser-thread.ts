// A parse cannot be interrupted, and that of a huge file takes seconds. In a thread it holds up no other call, and its
// memory is given back when the thread ends.
import { nextMessage } from "#lsp-client/threads.ts";
import type { Links, Outline } from "../syntax/facts.ts";
import { Grammars } from "../syntax/grammars.ts";
import type { SourceLanguage } from "../syntax/source-language.ts";

/** Declarations and regions are handed over this many at a time, since receiving them takes the main thread's time too. */
const BATCH = 500;

type Batch = Pick<Outline, "declarations" | "regions">;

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
      const { declarations, regions } = await nextMessage<Batch>(own);
      if (declarations.length + regions.length === 0) return parsed;
      parsed.outline.declarations.push(...declarations);
      parsed.outline.regions.push(...regions);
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
  const { declarations, regions, ...outline } = syntax.outline(text, path);
  let sent = 0;
  parentPort?.on("message", () => {
    const [from, to] = [sent, sent + BATCH];
    sent = to;
    parentPort.postMessage({
      declarations: declarations.slice(from, to),
      regions: regions.slice(from, to),
    } satisfies Batch);
  });
  parentPort?.postMessage({ outline: { ...outline, declarations: [], regions: [] }, links: syntax.links(text, path) });
}
