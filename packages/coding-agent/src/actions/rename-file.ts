import { basename, extname } from "node:path";
import type { TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import {
  checkFiles,
  comparePositions,
  EditPlan,
  groupBy,
  loadAll,
  look,
  openStrays,
  type Server,
  type Span,
  textEditsOf,
  toUri,
  withoutBomSkew,
} from "../../../lsp-client/src/index.ts";
import type { Answer, Change, Context } from "../answer.ts";
import { editedFiles, errorsIn, evidenceOf, noteUnchecked } from "../checks/added-errors.ts";
import { type Comparison, introducedProblems } from "../checks/problems.ts";
import { required } from "../params.ts";
import { absolutePath, missingFile } from "../target/files.ts";
import { type Prepared, refusal, write } from "./write.ts";

type Edit = Span & TextEdit;

export function renameFile(context: Context): Promise<Answer> {
  const { call, params, workspace } = context;
  const from = absolutePath(context, required(params, "file", "the file or folder to move"));
  const to = absolutePath(context, required(params, "new_name", "its new path"));
  return write(context, async () => {
    if (!look(from)) throw missingFile(context, from);
    const bare = new EditPlan(workspace.root);
    bare.move(from, to);
    const moved = bare.files.map((file) => file.from ?? file.path);
    const importers = workspace.dependents(call, moved, 1);
    const routes = [...moved, ...importers]
      .flatMap((path) => call.router.routes(path))
      .filter(({ config }) => !config.isLinter);
    for (const { missing, config } of new Set(routes))
      if (missing && !config.secondary) call.gaps.add(`References to it cannot be rewritten: ${missing}`);
    const servers = [...new Set(routes.flatMap(({ server }) => (server && !server.quirk.hasNoServer ? server : [])))];
    const replies = await Promise.all(
      servers.map((server) => editsFrom(context, server, from, to, [...moved, ...importers])),
    );
    if (call.gaps.size > 0 && !params.force)
      throw refusal(`Some references may be missed. ${[...call.gaps].join(" ")} Pass force: true to move it anyway.`);

    const plan = new EditPlan(workspace.root);
    const byFile = groupBy(merge(context, servers, replies), (edit) => edit.path);
    plan.add({ changes: Object.fromEntries([...byFile].map(([path, edits]) => [toUri(path), edits])) });
    plan.move(from, to);
    const change: Prepared = { kind: "change", label: `move of ${from} to ${to}`, plan, problems: [] };
    const stem = (path: string) => basename(path, extname(path));
    const afterwards = () => {
      for (const { running } of servers) {
        for (const path of moved) running?.documents.refresh(path);
        if (running?.capabilities.supports("workspace/didRenameFiles"))
          running.notify("workspace/didRenameFiles", renameParams(from, to));
      }
    };
    return { ...change, verify: await diskCheck(context, change, { from: stem(from), to: stem(to) }), afterwards };
  });
}

function renameParams(from: string, to: string) {
  return { files: [{ oldUri: toUri(from), newUri: toUri(to) }] };
}

async function editsFrom(
  { call }: Context,
  server: Server,
  from: string,
  to: string,
  related: string[],
): Promise<Edit[]> {
  server.use(call);
  if (server.quirk.moveEdits) return textEditsOf(await server.quirk.moveEdits(server, call, from, to));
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
  const ask = async () =>
    textEditsOf(await client.request<WorkspaceEdit | null>(call, "workspace/willRenameFiles", renameParams(from, to)));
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

/** For a change that moves files: checks now, and returns the check to run once it is written. */
export async function diskCheck(
  context: Context,
  change: Change,
  renamed: Comparison["renamed"],
): Promise<(() => Promise<void>) | undefined> {
  const { call, params, workspace } = context;
  if (params.apply === false) {
    call.notes.add("A move is checked for new errors when it is applied.");
    return undefined;
  }
  const { files } = change.plan;
  const old = files.filter(({ kind }) => kind !== "create").map((file) => file.from ?? file.path);
  const importers = workspace.dependents(call, old, 1);
  const check = (paths: string[]) =>
    checkFiles(
      call,
      paths.filter((path) => call.router.checkers(path).some((route) => route.server && !route.config.secondary)),
      { linters: false },
    );
  const before = await check([...old, ...importers]);
  return async () => {
    const after = await workspace.settled(call, () =>
      check([...files.filter(({ kind }) => kind !== "delete").map(({ path }) => path), ...importers]),
    );
    call.throwIfOver("the move to be checked");
    const added = introducedProblems(errorsIn(before), errorsIn(after), { files: editedFiles(change.plan), renamed });
    if (added.length > 0 && !params.force)
      throw refusal(`It would leave references broken:\n${evidenceOf(added)}\nPass force: true to apply it anyway.`);
    noteUnchecked(context, after);
    change.problems?.push(...added);
  };
}
