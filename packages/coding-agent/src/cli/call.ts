import { isUtf8 } from "node:buffer";
import { SextantError } from "#lsp-client/errors.ts";
import { utf16Of } from "#lsp-client/files/text.ts";
import { LIMITS } from "#lsp-client/limits.ts";
import { Connection } from "../connect.ts";
import type { LspParams } from "../manifest.ts";
import type { Details } from "../result.ts";
import { progressLine, styled } from "./terminal.ts";

export interface CallFlags extends Omit<LspParams, "action" | "file" | "new_name"> {
  newName?: string;
  json?: boolean;
  readOnly?: boolean;
  daemon: boolean;
}

/** Runs one action, prints its result and gives the exit code. */
export async function runCall(action: string, file: string | undefined, flags: CallFlags): Promise<number> {
  const { json, readOnly, daemon, newName, cwd, ...rest } = flags;
  if (rest.text === "-") rest.text = await standardInput();
  const connection = new Connection({
    cwd: cwd ?? ".",
    env: process.env,
    shared: daemon,
    readOnly,
    reachesAnywhere: true,
  });
  // The first signal cancels, so that a write finishes or rolls back. A second one ends the process.
  const abort = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => abort.abort());
  const progress = progressLine();
  const params = { action, file, new_name: newName, ...rest };
  const result = await connection.execute(params, {
    signal: abort.signal,
    onProgress: progress?.show,
    isTextOnly: !json,
  });
  progress?.clear();
  const stream = result.details.certainty === "failed" && !json ? process.stderr : process.stdout;
  const text = json ? JSON.stringify(result, undefined, 2) : styled(result, stream);
  stream.write(text.endsWith("\n") ? text : `${text}\n`);
  await connection.close();
  return exitCode(result.details);
}

/** Stops once it is over the limit, for which the call is then refused. */
async function standardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LIMITS.parameterBytes) return Buffer.concat(chunks).toString();
  }
  const bytes = Buffer.concat(chunks);
  const encoding = utf16Of(bytes);
  if (!encoding && !isUtf8(bytes)) throw new SextantError("input", "Standard input is not UTF-8. Convert it first.");
  return new TextDecoder(encoding).decode(bytes);
}

function exitCode({ action, certainty, errorCount }: Details): number {
  if (certainty === "failed") return 2;
  if (certainty === "partial") return 3;
  return action === "diagnostics" && errorCount ? 1 : 0;
}
