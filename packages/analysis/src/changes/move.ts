import { basename, extname } from "node:path";
import { DidRenameFilesNotification, type TextEdit, WillRenameFilesRequest } from "vscode-languageserver-protocol";
import { groupBy } from "#lsp-client/collections.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { comparePositions, type Span, textEditsOf, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { withoutBomSkew } from "../queries/ask.ts";
import { loadAll, openStrays } from "../queries/strays.ts";
import type { Scope } from "../workspace.ts";
import { type Checked, checkChange, type Intent } from "./check-change.ts";
import { reportNotebooks, stageEdit } from "./server-edits.ts";
import { judgeErrors, type Renaming } from "./verdict.ts";

type Edit = Span & TextEdit;

interface Move {
  from: string;
  to: string;
}

export interface PlannedMove extends Move {
  label: string;
  plan: EditPlan;
  /** The moved files and those that import them, where they are now. */
  related: string[];
  /** Tells the servers, once it is written. */
  afterwards(): void;
}

/** Stages the move of a file or folder with the edits to its references. What may be missing is in the call's gaps. */
export async function planMove(scope: Scope, move: Move): Promise<PlannedMove> {
  const { workspace, router } = scope;
  const { from, to } = move;
  const bare = new EditPlan(workspace.root);
  bare.move(from, to);
  const moved = bare.files.map((file) => file.from ?? file.path);
  for (const path of moved) scope.call.footprint.leaving.add(path);
  const related = [...moved, ...workspace.dependents(router, moved, 1)];
  const servers = serversOf(scope, related);
  const replies = await Promise.all(servers.map((server) => editsFrom(scope, server, move, related)));
  const plan = new EditPlan(workspace.root);
  plan.add(toWorkspaceEdit(merge(scope, servers, replies)));
  plan.move(from, to);
  const afterwards = () => {
    for (const { running } of servers) {
      for (const path of moved) running?.documents.refresh(path);
      if (running?.capabilities.supports("workspace/didRenameFiles")) {
        running.notify(DidRenameFilesNotification.type, renameParams(move));
      }
    }
  };
  return { ...move, label: `move of ${from} to ${to}`, plan, related, afterwards };
}

/** Refuses a move that adds errors. */
export async function checkMove(
  scope: Scope,
  intent: Intent,
  move: PlannedMove,
): Promise<Checked & { mayMend: boolean }> {
  const { label, plan, related } = move;
  const { files, texts } = plan;
  const destinations = files.filter(({ from }) => from).map(({ path }) => path);
  // Files that already name the destination are mended by the move, or now get this module in place of another.
  const awaiting = scope.workspace.code.imports.dependents(destinations, 1);
  const renaming = { ...renamingOf(move), label, isForced: intent.isForced };
  const checked = await checkChange(scope, intent, {
    files,
    texts,
    paths: [...related, ...awaiting],
    renamed: renaming,
    alsoBefore: awaiting,
    isMoveOnly: true,
    judge: (errors) => judgeErrors(scope, errors, renaming),
  });
  return { ...checked, mayMend: awaiting.length > 0 };
}

/** Primary servers first. One that is missing is a gap. */
function serversOf({ call, router }: Scope, paths: string[]): Server[] {
  const routes = [...new Set(paths.flatMap((path) => router.routes(path)))].filter(({ config }) => !config.isLinter);
  for (const { missing, config } of routes) {
    if (missing && !config.secondary) call.gaps.add({ kind: "unrewritten", cause: missing });
  }
  const servers = new Set(routes.flatMap(({ server }) => server ?? []));
  return [...servers].sort((a, b) => Number(!!a.config.secondary) - Number(!!b.config.secondary));
}

function renamingOf({ plan, from, to }: PlannedMove): Omit<Renaming, "label" | "isForced"> {
  const stem = (path: string) => basename(path, extname(path));
  const files = new Map(plan.files.map((file) => [file.path, file]));
  return {
    from: stem(from),
    to: stem(to),
    wrote({ path, position }) {
      const { before, after } = files.get(path) ?? {};
      return !!before && !before.includes(after?.split("\n")[position.line] ?? "");
    },
    became: (old, now) =>
      old.path === (files.get(now.path)?.from ?? now.path) && comparePositions(old.position, now.position) === 0,
  };
}

function renameParams({ from, to }: Move) {
  return { files: [{ oldUri: toUri(from), newUri: toUri(to) }] };
}

/** With positions in the files as they are on disk. */
async function editsFrom({ call, workspace }: Scope, server: Server, move: Move, related: string[]): Promise<Edit[]> {
  server.use(call);
  const own = await workspace.languageOf(server)?.refactor?.moveFile?.({ call, server, code: workspace.code, ...move });
  if (own !== undefined) return textEditsOf(own);
  const client = await server.client(call);
  if (!(await client.offers(call, "workspace/willRenameFiles"))) return [];
  const handled = related.filter((path) => server.handles(path));
  if (handled[0]) client.documents.open(call, handled[0]);
  const strays = new Set(await loadAll(client, call));
  await openStrays(
    client,
    call,
    handled.filter((path) => strays.has(path)),
  );
  const ask = () => client.request(call, WillRenameFilesRequest.type, renameParams(move));
  const reply = await withoutBomSkew(client, call, ask, textEditsOf);
  const plan = new EditPlan(workspace.root);
  stageEdit(client, call, plan, {
    ...reply,
    documentChanges: reply?.documentChanges?.filter((each) => !("kind" in each)),
  });
  reportNotebooks(call, plan.skippedNotebooks);
  return plan.textEdits;
}

/** Earlier servers win where edits overlap. */
function merge({ call }: Scope, servers: Server[], replies: Edit[][]): Edit[] {
  const merged: Edit[] = [];
  for (const [index, edits] of replies.entries()) {
    const earlier = groupBy(merged, (edit) => edit.path);
    for (const edit of edits) {
      const rival = earlier
        .get(edit.path)
        ?.find(
          ({ range }) =>
            comparePositions(range.start, edit.range.end) <= 0 && comparePositions(edit.range.start, range.end) <= 0,
        );
      if (!rival) merged.push(edit);
      else if (rival.newText !== edit.newText)
        call.notes.add(
          `An edit from ${servers[index]?.name} at ${edit.path}:${edit.range.start.line + 1} overlapped the primary server's and was left out.`,
        );
    }
  }
  return merged;
}
