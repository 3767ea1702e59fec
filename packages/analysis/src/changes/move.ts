import { basename, extname } from "node:path";
import { DidRenameFilesNotification, WillRenameFilesRequest } from "vscode-languageserver-protocol";
import { groupBy, listSome } from "#lsp-client/collections.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { comparePositions, type Span, textEditsOf, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { ImportEditor } from "../imports/editor.ts";
import { isGenerated } from "../occurrences/file-kinds.ts";
import type { Reason } from "../occurrences/rules.ts";
import { withoutBomSkew } from "../queries/ask.ts";
import { loadAll, openStrays } from "../queries/strays.ts";
import type { Scope } from "../workspace.ts";
import { type Checked, checkChange, type Intent } from "./check-change.ts";
import { type Edit, type FoundPaths, PathSearch, pathRulesOf, type Unsure } from "./paths/find.ts";
import type { Moved } from "./paths/relocation.ts";
import { Relocation } from "./paths/relocation.ts";
import { reportNotebooks, stageEdit } from "./server-edits.ts";
import { judgeErrors, type Renaming } from "./verdict.ts";

const IN_GENERATED_CODE: Reason = { kind: "path", detail: "in generated code, so change what it is made from too" };

export interface PlannedMove extends Moved {
  label: string;
  plan: EditPlan;
  /** The moved files and those that import them, where they are now. */
  related: string[];
  /** Tells the servers, once it is written. */
  afterwards(): void;
}

/** Picks those of the unconfirmed places that the move takes along. It throws to refuse the move. */
export type Choose = (
  label: string,
  found: Pick<FoundPaths, "possible" | "mentions"> & { confirmed: Span[] },
) => Unsure[];

/** Stages the move of a file or folder with the edits to its references. What may be missing is in the call's gaps. */
export async function planMove(scope: Scope, move: Moved, choose: Choose): Promise<PlannedMove> {
  const { workspace, router } = scope;
  const { from, to } = move;
  const rules = workspace.languages.flatMap(({ paths = [] }) => paths);
  const companions = rules.flatMap((each) => each.companions?.(move, workspace.code) ?? []);
  const along = companions.length > 0 ? ` (with ${listSome(companions.map((part) => part.from))})` : "";
  const label = `move of ${from}${along} to ${to}`;
  const stageMoves = (plan: EditPlan) => {
    // The file can go into a folder that moves with it.
    for (const part of [...companions, move]) plan.move(part.from, part.to);
  };
  const bare = new EditPlan(workspace.root);
  stageMoves(bare);
  const relocation = new Relocation(workspace, [move, ...companions], bare.files);
  const moved = relocation.files;
  for (const path of moved) scope.call.footprint.leaving.add(path);
  const isUnnoticed = pathRulesOf(workspace, from)?.isUnnoticed?.(move);
  const related = isUnnoticed ? moved : [...moved, ...workspace.dependents(router, moved, 1)];
  const { edits, ...unsure } = await findEdits(scope, relocation, related);
  const taken = choose(label, { ...unsure, confirmed: edits }).flatMap(({ path, range, newText }) =>
    newText === undefined ? [] : { path, range, newText },
  );
  const plan = new EditPlan(workspace.root);
  plan.add(toWorkspaceEdit([...edits, ...taken]));
  stageMoves(plan);
  const told = serversOf(scope, related);
  const afterwards = () => {
    for (const { running } of told) {
      for (const path of moved) running?.documents.refresh(path);
      if (running?.capabilities.supports("workspace/didRenameFiles")) {
        running.notify(DidRenameFilesNotification.type, renameParams(relocation.parts));
      }
    }
  };
  return { ...move, label, plan, related, afterwards };
}

/** A language's own edits come first, then those of the path search. Servers are asked for what is left. */
async function findEdits(scope: Scope, relocation: Relocation, related: string[]) {
  const { workspace, call } = scope;
  const { code } = workspace;
  const { from, to, files } = relocation;
  const isEditable = ({ path }: Span) => relocation.moves(path) || !relocation.isIgnored(path);
  const needingServer = related.filter((path) => !pathRulesOf(workspace, path)?.needsNoServer);
  const own: Edit[] = [];
  const finished = new Set<Server>();
  for (const server of serversOf(scope, needingServer)) {
    server.use(call);
    const request = { call, server, code, imports: new ImportEditor(workspace), from, to };
    const edit = await workspace.languageOf(server)?.refactor?.moveFile?.(request);
    if (edit === undefined) continue;
    // The servers of two nested projects can give the same edits.
    own.push(...apartFrom(own, textEditsOf(edit).filter(isEditable)));
    finished.add(server);
  }
  relocation.addRewrites(own);
  const places = [...files, ...files.map((path) => relocation.newPathOf(path))];
  const found = await new PathSearch(scope, relocation).run(code.imports.dependents(places, 1), own);

  const unfinished = [...needingServer, ...found.unfollowed];
  reportMissingServers(scope, needingServer);
  const servers = serversOf(scope, unfinished).filter((server) => !finished.has(server));
  const replies = await Promise.all(servers.map((server) => editsFrom(scope, server, relocation.parts, related)));
  const theirs = apartFrom([...own, ...found.settled], merge(scope, servers, replies)).filter(isEditable);
  const edits = groupBy([...own, ...found.edits, ...theirs], ({ path }) => isRegenerated(scope, relocation, path));
  const generated = (edits.get(true) ?? []).map((edit) => ({ ...edit, reason: IN_GENERATED_CODE }));
  return {
    edits: edits.get(false) ?? [],
    possible: [...generated, ...apartFrom(theirs, found.possible)],
    mentions: apartFrom(theirs, found.mentions),
  };
}

function isRegenerated({ workspace: { code, sources } }: Scope, relocation: Relocation, path: string): boolean {
  return !relocation.moves(path) && isGenerated(code, path, sources.readIfText(path)?.text ?? "");
}

function touches(one: Span, other: Span): boolean {
  return (
    comparePositions(one.range.start, other.range.end) <= 0 && comparePositions(other.range.start, one.range.end) <= 0
  );
}

function apartFrom<Place extends Span>(taken: Span[], places: Place[]): Place[] {
  const byPath = groupBy(taken, ({ path }) => path);
  return places.filter((place) => !byPath.get(place.path)?.some((other) => touches(place, other)));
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
  const isUnnoticed = pathRulesOf(scope.workspace, move.from)?.isUnnoticed?.(move);
  const awaiting = isUnnoticed ? [] : scope.workspace.code.imports.dependents(destinations, 1);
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

function routesOf({ router }: Scope, paths: string[]) {
  return [...new Set(paths.flatMap((path) => router.routes(path)))].filter(({ config }) => !config.isLinter);
}

function reportMissingServers(scope: Scope, paths: string[]): void {
  for (const { missing, config } of routesOf(scope, paths)) {
    if (missing && !config.secondary) scope.call.gaps.add({ kind: "unrewritten", cause: missing });
  }
}

/** Primary servers first. */
function serversOf(scope: Scope, paths: string[]): Server[] {
  const servers = new Set(routesOf(scope, paths).flatMap(({ server }) => server ?? []));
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

function renameParams(parts: Moved[]) {
  return { files: parts.map(({ from, to }) => ({ oldUri: toUri(from), newUri: toUri(to) })) };
}

/** With positions in the files as they are on disk. */
async function editsFrom(
  { call, workspace }: Scope,
  server: Server,
  parts: Moved[],
  related: string[],
): Promise<Edit[]> {
  server.use(call);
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
  const ask = () => client.request(call, WillRenameFilesRequest.type, renameParams(parts));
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
      const rival = earlier.get(edit.path)?.find((other) => touches(edit, other));
      if (!rival) merged.push(edit);
      else if (rival.newText !== edit.newText)
        call.notes.add(
          `An edit from ${servers[index]?.name} at ${edit.path}:${edit.range.start.line + 1} overlapped the primary server's and was left out.`,
        );
    }
  }
  return merged;
}
