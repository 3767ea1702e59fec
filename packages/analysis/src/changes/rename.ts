import type { TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import { Boundary } from "#lsp-client/edits/boundary.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { joinEdits } from "#lsp-client/edits/text-edits.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { canonical } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { covers, type Place, type Span, textEditsOf, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { type Mention, tryDefinitionsAt } from "../queries/mentions.ts";
import { clientFor } from "../queries/navigator.ts";
import { askEverywhere } from "../queries/reach.ts";
import { renameFromDeclaration, renameReferences } from "../queries/rename.ts";
import type { Scope } from "../workspace.ts";
import { reportNotebooks, stageEdit } from "./server-edits.ts";
import { FORCE, refusal } from "./verdict.ts";

// With the sigils and suffixes of some languages. What this lets through, the check for new errors catches.
const NAME = /^(r#|[#'@]+)?[\p{ID_Start}_$][\p{ID_Continue}$]*[?!']?$/u;

type Edit = Span & TextEdit;

export interface RenameRequest {
  /** `twins` are further declarations that must keep one name with it, such as its overloads. */
  target: Mention & { twins?: Place[] };
  newName: string;
  isForced: boolean;
}

export interface PlannedRename {
  label: string;
  plan: EditPlan;
  client: Client;
  oldName: string;
  newName: string;
  /** The symbol's declarations that are renamed. */
  declarations: Span[];
  edits: Edit[];
}

interface Reply {
  client: Client;
  edit: WorkspaceEdit;
}

/** Asks every server that may know a use, and stages their edits. What may be missing is in the call's gaps. */
export async function planRename(scope: Scope, request: RenameRequest): Promise<PlannedRename> {
  const { target, newName, isForced } = request;
  const oldName = target.name;
  if (oldName === newName) throw refusal(`It is called ${newName} already.`);
  const client = await clientFor(scope, target.path, "textDocument/rename");
  // Formats such as CSS and Markdown have names that are not identifiers.
  if (!isForced && !client.service.config.secondary && !NAME.test(newName)) {
    throw refusal(`${JSON.stringify(newName)} is not a valid name. Choose an identifier. ${FORCE}`);
  }
  const found = client.capabilities.supports("textDocument/definition")
    ? await tryDefinitionsAt(client, scope.call, target)
    : [];
  refuseDependency(scope, found, oldName);

  scope.call.footprint.words.add(newName);
  const replies = await askAll(scope, client, target, request);
  for (const twin of target.twins ?? []) {
    const isCovered = replies.some(({ edit }) => covers(textEditsOf(edit), twin));
    if (isCovered || !client.service.handles(twin.path)) continue;
    // A twin that the server cannot rename, as one outside the build, is named among the leftovers.
    const more = askAll(scope, client, { ...twin, name: oldName }, { ...request, isForced: false });
    replies.push(...(await more.catch((error) => (isFailure(error, "refused") ? [] : Promise.reject(error)))));
  }
  const plan = stageAll(scope, replies, request);
  if (plan.isEmpty && scope.call.gaps.size === 0) {
    throw refusal(
      `${client.name} found nothing to rename at ${oldName}. Check that it is a symbol of this project, and that ${newName} is a valid name.`,
    );
  }
  const edits = plan.textEdits;
  refuseMisplaced(scope, edits, oldName);
  // For an alias the server names what it stands for, which keeps its name.
  const declarations = found.filter(({ path, range }) => covers(edits, { path, position: range.start }));
  return { label: `rename of ${oldName} to ${newName}`, plan, client, oldName, newName, declarations, edits };
}

function refuseDependency({ workspace }: Scope, declarations: Span[], name: string): void {
  const boundary = new Boundary(workspace.root);
  const obstacles = declarations.map(({ path }) => boundary.obstacle(canonical(path)));
  const [first] = declarations;
  // An alias of a dependency's symbol is the project's own.
  if (first && obstacles.every(Boolean) && workspace.sources.read(first.path)?.document.getText(first.range) === name) {
    throw refusal(
      `${name} belongs to a dependency: it is declared in ${first.path}, which is ${obstacles[0]}. Import it under an alias instead.`,
    );
  }
}

function askAll(scope: Scope, first: Client, target: Mention, { newName, isForced }: RenameRequest): Promise<Reply[]> {
  const { call, workspace } = scope;
  const ask = async (client: Client, at: Place): Promise<Reply> => {
    const request = { call, client, code: workspace.code, at, oldName: target.name, newName };
    try {
      const rename = workspace.languageOf(client.service)?.refactor?.rename ?? renameFromDeclaration;
      return { client, edit: (await rename(request)) ?? {} };
    } catch (error) {
      if (!isFailure(error, "server")) throw error;
      if (!isForced) throw refusal(`${error.message}\nPass force: true to replace its references anyway.`);
      call.notes.add(`Its references were replaced, because ${error.message}`);
      return { client, edit: await renameReferences(request) };
    }
  };
  return askEverywhere(scope, first, target, { ask, spansOf: ({ edit }) => textEditsOf(edit) });
}

/** An edit that several servers ask for lands once. Files are created, moved and deleted as the first server says. */
function stageAll(scope: Scope, replies: Reply[], request: RenameRequest): EditPlan {
  const { workspace, call } = scope;
  const plans = replies.map(({ client, edit }) => {
    const plan = new EditPlan(workspace.root);
    stageEdit(client, call, plan, edit);
    for (const path of plan.skippedNotebooks) {
      const asked = textEditsOf(edit).filter((each) => each.path === path);
      const edits = editsInNotebook(scope, path, asked, request);
      if (edits) plan.add(toWorkspaceEdit(edits));
      else reportNotebooks(call, [path]);
    }
    return plan;
  });
  if (plans.length === 1 && plans[0]) return plans[0];
  // Servers may word one site's edit differently. The first one's holds.
  const keyOf = ({ path, range }: Edit) => `${path}:${range.start.line}:${range.start.character}`;
  const edits = joinEdits(
    plans.map(({ textEdits }) => textEdits),
    keyOf,
  );
  const plan = new EditPlan(workspace.root);
  plan.add(toWorkspaceEdit(edits));
  plan.add({ documentChanges: replies[0]?.edit.documentChanges?.filter((change) => "kind" in change) });
  return plan;
}

/**
 * A server's positions in a notebook do not say which cell they are in. But if it renames as many places as the code
 * cells spell the name, it renames those.
 */
function editsInNotebook(
  { workspace }: Scope,
  path: string,
  asked: Edit[],
  request: RenameRequest,
): Edit[] | undefined {
  const { target, newName } = request;
  const source = workspace.sources.read(path);
  if (!source || asked.length === 0 || asked.some(({ newText }) => newText !== newName)) return undefined;
  // In JSON, the letter of an escape such as \n would pass for the start of the name after it.
  const unescaped = source.text.replace(/\\./g, "  ");
  const offsets = offsetsOfWord(unescaped, target.name).filter((at) => workspace.code.classify(path, at) === "code");
  const { document } = source;
  const rangeAt = (at: number) => ({
    start: document.positionAt(at),
    end: document.positionAt(at + target.name.length),
  });
  return offsets.length === asked.length
    ? offsets.map((at) => ({ path, range: rangeAt(at), newText: newName }))
    : undefined;
}

/** The last defence against positions that were worked out on other text than the disk's. */
function refuseMisplaced({ workspace }: Scope, edits: Span[], oldName: string): void {
  const bare = oldName.replace(/^\W+/, "");
  const misplaced = edits.find(({ path, range: { start, end } }) => {
    const isWithinLine = start.line === end.line && start.character < end.character;
    return isWithinLine && workspace.sources.read(path)?.line(start.line).includes(bare) === false;
  });
  if (!misplaced) return;
  throw refusal(
    `The server would edit ${misplaced.path}:${misplaced.range.start.line + 1}, where there is no ${oldName}. Use reload, then try again.`,
  );
}
