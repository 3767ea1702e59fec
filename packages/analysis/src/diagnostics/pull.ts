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

export function canPull(client: Client, path: string): boolean {
  return client.capabilities.supports("textDocument/diagnostic", path);
}

/** Asks each of the file's providers, since each may report other problems. */
export function pull(client: Client, call: Call, path: string): Promise<Problem[]> {
  const pullFrom = (identifier: string | undefined) =>
    client.request(call, DocumentDiagnosticRequest.type, { textDocument: { uri: toUri(path) }, identifier });
  const identifiers = () => {
    const providers = client.capabilities.providers<DiagnosticOptions>("textDocument/diagnostic", path);
    return providers.length > 0 ? [...new Set(providers.map(({ identifier }) => identifier))] : [undefined];
  };
  const ask = async () => {
    const first = identifiers();
    const reports = await Promise.all(first.map(pullFrom));
    const registeredSince = identifiers().filter((identifier) => !first.includes(identifier));
    reports.push(...(await Promise.all(registeredSince.map(pullFrom))));
    // No earlier result was named, so `unchanged` can only mean that the provider does not know the file.
    const lists = reports.flatMap((report) =>
      report && report.kind !== "unchanged" && Array.isArray(report.items) ? [report.items] : [],
    );
    if (lists.length === 0) {
      throw new SextantError(
        "server",
        `${client.name} gave no diagnostics report. Its project may leave the file out.`,
      );
    }
    return lists.flat().map((item) => toProblem(path, item));
  };
  return withoutBomSkew(client, call, ask, (problems) => problems);
}

/** Checks files a batch at a time, with the whole batch open first: servers cancel their work at each open and close. */
export async function inBatches(
  client: Client,
  call: Call,
  paths: string[],
  check: (batch: string[]) => Promise<Findings>,
): Promise<Findings> {
  const { documents } = client;
  const found: Findings[] = [];
  for (let start = 0; start < paths.length; start += OPEN_DOCUMENTS) {
    const batch = paths.slice(start, start + OPEN_DOCUMENTS);
    const passing = paths.length > OPEN_DOCUMENTS / 2 ? batch.filter((path) => !documents.has(path)) : [];
    const unopened = await checkEach(batch, async (path) => {
      documents.open(call, path);
      return [];
    });
    const opened = batch.filter((path) => !unopened.unchecked.some((file) => file.path === path));
    try {
      found.push(unopened, await check(opened));
    } catch (error) {
      if (!leavesUnchecked(error)) throw error;
      return mergeFindings([
        ...found,
        unopened,
        failedWith([...opened, ...paths.slice(start + OPEN_DOCUMENTS)], error),
      ]);
    } finally {
      for (const path of passing) documents.closeIfUnused(path, call);
    }
  }
  return mergeFindings(found);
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
  return inBatches(client, call, paths, (batch) => checkEach(batch, (path) => pull(client, call, path)));
}
