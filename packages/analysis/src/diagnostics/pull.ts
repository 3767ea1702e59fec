import type { DiagnosticOptions } from "vscode-languageserver-protocol";
import { DocumentDiagnosticRequest } from "vscode-languageserver-protocol";
import type { Call } from "#lsp-client/call.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { isFailure, SextantError } from "#lsp-client/errors.ts";
import { type Findings, failedWith, mergeFindings, type Problem, toProblem } from "#lsp-client/protocol/problem.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { OPEN_DOCUMENTS } from "#lsp-client/servers/documents.ts";
import { withoutBomSkew } from "../queries/ask.ts";

/** A failure that leaves files unchecked, as against one that ends or repeats the whole attempt. */
export function leavesUnchecked(error: unknown): error is SextantError {
  return isFailure(error, "timeout", "loading", "server", "malformed", "unsupported", "input", "limit");
}

/** Asks for many files at once. One file's failure costs only that file. */
export async function checkEach(
  paths: string[],
  ask: (path: string) => Promise<Problem[] | Findings>,
  width?: number,
): Promise<Findings> {
  const checkOne = async (path: string): Promise<Findings> => {
    try {
      const answer = await ask(path);
      return Array.isArray(answer) ? { problems: answer, unchecked: [] } : answer;
    } catch (error) {
      if (leavesUnchecked(error)) return failedWith([path], error);
      throw error;
    }
  };
  return mergeFindings(await pipelined(paths, checkOne, width));
}

/** Opens a file for `work`. Of very many files, each is closed again at once. */
export async function whileOpen<T>(
  client: Client,
  call: Call,
  path: string,
  fileCount: number,
  work: () => Promise<T>,
): Promise<T> {
  const isPassing = fileCount > OPEN_DOCUMENTS / 2 && !client.documents.has(path);
  client.documents.open(call, path);
  try {
    return await work();
  } finally {
    if (isPassing) client.documents.closeIfUnused(path, call);
  }
}

/** Asks about a file unopened, and again opened if the server turns out not to hold it. */
export function openIfUnknown(
  client: Client,
  call: Call,
  path: string,
  fileCount: number,
  ask: () => Promise<Problem[]>,
): Promise<Problem[]> {
  return ask().catch((error) =>
    isFailure(error, "server") ? whileOpen(client, call, path, fileCount, ask) : Promise.reject(error),
  );
}

export function pull(client: Client, call: Call, path: string): Promise<Problem[]> {
  const ask = async () => {
    const identifier = client.capabilities.options<DiagnosticOptions>("textDocument/diagnostic")?.identifier;
    const params = { textDocument: { uri: toUri(path) }, identifier };
    const report = await client.request(call, DocumentDiagnosticRequest.type, params);
    // No earlier result was named, so `unchanged` can only mean that the file is unknown.
    if (!report || report.kind === "unchanged" || !Array.isArray(report.items)) {
      throw new SextantError(
        "server",
        `${client.name} gave no diagnostics report. Its project may leave the file out.`,
      );
    }
    return report.items.map((item) => toProblem(path, item));
  };
  return withoutBomSkew(client, call, ask, (problems) => problems);
}

/** Asks for each file while it is open. */
export function checkOpened(
  client: Client,
  call: Call,
  paths: string[],
  ask: (path: string) => Promise<Problem[] | Findings>,
  width?: number,
): Promise<Findings> {
  return checkEach(paths, (path) => whileOpen(client, call, path, paths.length, () => ask(path)), width);
}

/** For a server of which nothing more is known: some answer "clean" for a file that is not open. */
export function pullOpened(client: Client, call: Call, paths: string[]): Promise<Findings> {
  return checkOpened(client, call, paths, (path) => pull(client, call, path));
}
