import { sep } from "node:path";
import type {
  Command,
  ExecuteCommandParams,
  LogMessageParams,
  Range,
  WorkspaceEdit,
} from "vscode-languageserver-protocol";
import { DiagnosticSeverity, ExecuteCommandRequest } from "vscode-languageserver-protocol";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { Call } from "#lsp-client/call.ts";
import { SextantError } from "#lsp-client/errors.ts";
import type { FileChange } from "#lsp-client/files/tree.ts";
import { type Problem, pointAt, toProblem } from "#lsp-client/protocol/problem.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import { takesFileEvents } from "./launch.ts";

export interface TextSpan {
  start: { line: number; offset: number };
  end: { line: number; offset: number };
}

interface TsserverDiagnostic extends TextSpan {
  text: string;
  code: number;
  category: string;
  relatedInformation?: { message: string; span?: TextSpan & { file: string } }[];
}

const SEVERITY: Record<string, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  message: DiagnosticSeverity.Information,
  suggestion: DiagnosticSeverity.Hint,
};

export function rangeOf({ start, end }: TextSpan): Range {
  return {
    start: { line: start.line - 1, character: start.offset - 1 },
    end: { line: end.line - 1, character: end.offset - 1 },
  };
}

/** The wrapper's command that passes a request on to tsserver. */
export function tsserverCommand(command: string, args: unknown): ExecuteCommandParams {
  return { command: "typescript.tsserverRequest", arguments: [command, args] };
}

export async function askTsserver<Body>(client: Client, call: Call, command: string, args: object): Promise<Body> {
  const reply: { body?: Body } | null = await client.request(
    call,
    ExecuteCommandRequest.type,
    tsserverCommand(command, args),
  );
  if (!reply?.body) throw new SextantError("server", `tsserver gave no answer to ${command}. Use reload.`);
  return reply.body;
}

/** The wrapper's own pushes have no version, and none comes when a clean file stays clean. */
export async function tsserverDiagnostics(
  client: Client,
  call: Call,
  path: string,
  hints: boolean,
): Promise<Problem[]> {
  const file = client.documents.has(path) ? toUri(path) : path;
  const kinds = ["syntactic", "semantic", ...(hints ? ["suggestion"] : [])];
  const replies = await Promise.all(
    kinds.map((kind) => askTsserver<TsserverDiagnostic[]>(client, call, `${kind}DiagnosticsSync`, { file })),
  );
  return replies.flat().map((diagnostic) =>
    toProblem(path, {
      range: rangeOf(diagnostic),
      severity: SEVERITY[diagnostic.category] ?? DiagnosticSeverity.Error,
      message: diagnostic.text,
      code: diagnostic.code,
      source: "ts",
      relatedInformation: (diagnostic.relatedInformation ?? []).flatMap(({ message, span }) =>
        span ? [{ message, location: { uri: toUri(span.file), range: rangeOf(span) } }] : [],
      ),
    }),
  );
}

export function syncWrapper(client: Client, code: CodeIndex): Sync {
  const takesEvents = takesFileEvents(client.service.launch.toolchain ?? {});
  return {
    // The wrapper outlives its tsserver, and then answers everything with nothing.
    onNotification(method, params) {
      const message = method === "window/logMessage" ? (params as LogMessageParams).message : "";
      if (/\[tsserver\] Exited/.test(message)) client.crash(`its tsserver ended: ${message.replace(/^.*\] /, "")}`);
    },
    catchUp(all) {
      const changes = all.filter(({ path }) => client.service.handles(path));
      // It does not watch for a missing module that near the file system's root, as in /app/src.
      const isShallow = ({ path }: FileChange) =>
        path.replace(/([\\/]node_modules)[\\/].*/, "$1").split(sep).length <= 4;
      const isUnwatched = (change: FileChange) =>
        change.type === "created" &&
        [change, ...client.service.disk.throughPackageLinks([change])].some(isShallow) &&
        code.imports.dependents([change.path], 1).length > 0;
      if (takesEvents) return !changes.some(isUnwatched);
      // Before 5.4.4 only an open document is sure to be current.
      for (const { path, type } of changes) if (type === "changed") client.documents.pin(path);
      return changes.every(({ type }) => type === "changed") && client.documents.hasRoomForPins;
    },
  };
}

interface Refactoring {
  edits?: { fileName: string; textChanges: (TextSpan & { newText: string })[] }[];
  notApplicableReason?: string;
}

/** Asked to apply a refactoring, the wrapper creates its new files on disk itself, and they stay if it is refused. */
export async function refactoringEdit(
  client: Client,
  call: Call,
  command: Command,
): Promise<WorkspaceEdit | undefined> {
  if (command.command !== "_typescript.applyRefactoring") return undefined;
  const params = tsserverCommand("getEditsForRefactor", command.arguments?.[0]);
  const reply: { body?: Refactoring } | null = await client.request(call, ExecuteCommandRequest.type, params);
  const { edits = [], notApplicableReason } = reply?.body ?? {};
  if (notApplicableReason) throw new SextantError("refused", notApplicableReason);
  return {
    documentChanges: edits.flatMap(({ fileName, textChanges }) => [
      { kind: "create" as const, uri: toUri(fileName), options: { ignoreIfExists: true } },
      {
        textDocument: { uri: toUri(fileName), version: null },
        // A new file's text is placed at line 0, although lines count from 1.
        edits: textChanges.map((change) => ({
          range: change.start.line > 0 ? rangeOf(change) : pointAt(),
          newText: change.newText,
        })),
      },
    ]),
  };
}

/** "Move to a new file" chooses the file's name. From TypeScript 5.2, "Move to file" takes one. */
export async function moveToFile(
  client: Client,
  call: Call,
  command: Command,
  targetFile: string,
): Promise<WorkspaceEdit | undefined> {
  const [request] = command.arguments ?? [];
  if (request?.refactor !== "Move to a new file") return undefined;
  const named = {
    ...request,
    refactor: "Move to file",
    action: "Move to file",
    interactiveRefactorArguments: { targetFile },
  };
  const edit = await refactoringEdit(client, call, { ...command, arguments: [named] });
  return edit?.documentChanges?.length ? edit : undefined;
}
