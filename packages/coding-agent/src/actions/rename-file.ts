import { basename, extname } from "node:path";
import type { TextEdit } from "vscode-languageserver-protocol";
import { DidRenameFilesNotification, WillRenameFilesRequest } from "vscode-languageserver-protocol";
import { withoutBomSkew } from "#analysis/queries/ask.ts";
import { loadAll, openStrays } from "#analysis/queries/strays.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { comparePositions, textEditsOf, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Action, Context } from "../action.ts";
import { judgeErrors, type Renaming, verifyOnDisk } from "../checks/verdict.ts";
import { required } from "../params.ts";
import type { Change } from "../render/changes.ts";
import { renderChange } from "../render/changes.ts";
import { describeGaps } from "../render/gaps.ts";
import { absolutePath, missingFile } from "../target/files.ts";
import { FORCE, type Prepared, refusal, write } from "./write.ts";

type Edit = Span & TextEdit;

export const renameFile: Action<Change> = {
  name: "rename_file",
  summary: "Move a file or folder and rewrite its imports",
  examples: ["src/cart.ts --new-name src/shop/cart.ts"],
  takes: ["file", "new_name", "apply", "force"],
  writes: "by default",
  run,
  render: renderChange,
};

function run(context: Context): Promise<Change> {
  const from = absolutePath(context, required(context.params, "file", "the file or folder to move"));
  const to = absolutePath(context, required(context.params, "new_name", "its new path"));
  return write(context, () => prepare(context, from, to));
}

async function prepare(context: Context, from: string, to: string): Promise<Prepared> {
  const { call, params, workspace } = context;
  if (!statIfExists(from)) throw missingFile(context, from);
  const bare = new EditPlan(workspace.root);
  bare.move(from, to);
  const moved = bare.files.map((file) => file.from ?? file.path);
  for (const path of moved) call.footprint.leaving.add(path);
  const importers = workspace.dependents(context.router, moved, 1);
  const related = [...moved, ...importers];
  const servers = serversOf(context, related);
  const replies = await Promise.all(servers.map((server) => editsFrom(context, server, from, to, related)));
  if (call.gaps.size > 0 && !params.force) {
    throw refusal(`Some references may be missed. ${describeGaps(call.gaps)} ${FORCE}`);
  }

  const plan = new EditPlan(workspace.root);
  const edits = merge(context, servers, replies);
  plan.add(toWorkspaceEdit(edits));
  plan.move(from, to);
  const change: Prepared = { kind: "change", label: `move of ${from} to ${to}`, plan, problems: [] };
  // Files that already name the destination are mended by the move, or now get this module in place of another.
  const awaiting = workspace.code.imports.dependents(
    bare.files.map(({ path }) => path),
    1,
  );
  const renaming = renamingOf(plan, from, to);
  const paths = [...related, ...awaiting, ...edits.map(({ path }) => path)];
  const request = { plan, paths, renamed: renaming, isOptional: params.force };
  const verify = await verifyOnDisk(context, change, request, (errors) =>
    judgeErrors(context, change.label, errors, renaming),
  );
  const afterwards = () => {
    for (const { running } of servers) {
      for (const path of moved) running?.documents.refresh(path);
      if (running?.capabilities.supports("workspace/didRenameFiles")) {
        running.notify(DidRenameFilesNotification.type, renameParams(from, to));
      }
    }
  };
  return { ...change, verify, afterwards };
}

/** Primary servers first. One that is missing is a gap. */
function serversOf(context: Context, paths: string[]): Server[] {
  const { call } = context;
  const routes = [...new Set(paths.flatMap((path) => context.router.routes(path)))].filter(
    ({ config }) => !config.isLinter,
  );
  for (const { missing, config } of routes) {
    if (missing && !config.secondary) call.gaps.add({ kind: "unrewritten", cause: missing });
  }
  const servers = new Set(routes.flatMap(({ server }) => server ?? []));
  return [...servers].sort((a, b) => Number(!!a.config.secondary) - Number(!!b.config.secondary));
}

function renamingOf(plan: EditPlan, from: string, to: string): Renaming {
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

function renameParams(from: string, to: string) {
  return { files: [{ oldUri: toUri(from), newUri: toUri(to) }] };
}

async function editsFrom(
  { call, workspace }: Context,
  server: Server,
  from: string,
  to: string,
  related: string[],
): Promise<Edit[]> {
  server.use(call);
  const known = await workspace
    .languageOf(server)
    ?.refactor?.moveFile?.({ call, server, code: workspace.code, from, to });
  if (known !== undefined) return textEditsOf(known);
  const client = await server.client(call);
  if (!client.capabilities.supports("workspace/willRenameFiles")) return [];
  const own = related.filter((path) => server.handles(path));
  if (own[0]) client.documents.open(call, own[0]);
  const strays = new Set(await loadAll(client, call));
  await openStrays(
    client,
    call,
    own.filter((path) => strays.has(path)),
  );
  const ask = async () => textEditsOf(await client.request(call, WillRenameFilesRequest.type, renameParams(from, to)));
  return withoutBomSkew(client, call, ask, (edits) => edits);
}

/** Earlier servers win where edits overlap. */
function merge({ call }: Context, servers: Server[], replies: Edit[][]): Edit[] {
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
