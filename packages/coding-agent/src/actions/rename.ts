import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Mention } from "#analysis/queries/mentions.ts";
import { tryDefinitionsAt } from "#analysis/queries/mentions.ts";
import { clientFor } from "#analysis/queries/navigator.ts";
import { askEverywhere } from "#analysis/queries/reach.ts";
import { renameFromDeclaration, renameReferences } from "#analysis/queries/rename.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { Boundary } from "#lsp-client/edits/boundary.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { canonical } from "#lsp-client/files/paths.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { covers, spanKey, textEditsOf, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Context } from "../action.ts";
import { type Action, EXAMPLE_PLACE } from "../action.ts";
import { checkRename } from "../checks/rename.ts";
import { required } from "../params.ts";
import type { Change } from "../render/changes.ts";
import { renderChange } from "../render/changes.ts";
import { describeGaps } from "../render/gaps.ts";
import { resolveTarget } from "../target/target.ts";
import { FORCE, type Prepared, refusal, write } from "./write.ts";

// With the sigils and suffixes of some languages. What this lets through, the check for new errors catches.
const NAME = /^(r#|[#'@]+)?[\p{ID_Start}_$][\p{ID_Continue}$]*[?!']?$/u;

export const rename: Action<Change> = {
  name: "rename",
  summary: "Rename a symbol everywhere, checked",
  examples: [`${EXAMPLE_PLACE} --new-name sum`, "--symbol total --new-name sum --no-apply"],
  takes: ["file", "line", "symbol", "new_name", "apply", "force"],
  writes: "by default",
  run,
  render: renderChange,
};

function run(context: Context): Promise<Change> {
  const newName = required(context.params, "new_name", "the symbol's new name");
  return write(context, () => prepare(context, newName));
}

async function prepare(context: Context, newName: string): Promise<Prepared> {
  const { call, params, workspace } = context;
  const target = await resolveTarget(context);
  const oldName = target.name;
  if (oldName === newName) throw refusal(`It is called ${newName} already.`);
  const client = await clientFor(context, target.path, "textDocument/rename");
  // Formats such as CSS and Markdown have names that are not identifiers.
  if (!params.force && !client.service.config.secondary && !NAME.test(newName)) {
    throw refusal(`${JSON.stringify(newName)} is not a valid name. Choose an identifier. ${FORCE}`);
  }
  const declarations = client.capabilities.supports("textDocument/definition")
    ? await tryDefinitionsAt(client, call, target)
    : [];
  refuseDependency(context, declarations, oldName);

  const edit = await askAll(context, client, target, newName);
  if (call.gaps.size > 0 && !params.force) {
    throw refusal(`Some uses may be missed. ${describeGaps(call.gaps)} ${FORCE}`);
  }
  const plan = new EditPlan(workspace.root);
  plan.add(edit);
  if (plan.isEmpty) {
    throw refusal(
      `${client.name} found nothing to rename at ${oldName}. Check that it is a symbol of this project, and that ${newName} is a valid name.`,
    );
  }
  const edits = textEditsOf(edit);
  refuseMisplaced(context, edits, oldName);
  // For an alias the server names what it stands for, which keeps its name.
  const own = declarations.filter(({ path, range }) => covers(edits, { path, position: range.start }));
  const change: Change = { kind: "change", label: `rename of ${oldName} to ${newName}`, plan };
  return checkRename(context, change, { client, oldName, newName, declarations: own, edits });
}

function refuseDependency({ workspace }: Context, declarations: Span[], name: string): void {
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

async function askAll(context: Context, client: Client, target: Mention, newName: string): Promise<WorkspaceEdit> {
  const { call, params } = context;
  const ask = async (asked: Client, at: Place) => {
    const { workspace } = context;
    const request = { call, client: asked, code: workspace.code, at, oldName: target.name, newName };
    try {
      return await (workspace.languageOf(asked.service)?.refactor?.rename ?? renameFromDeclaration)(request);
    } catch (error) {
      if (!isFailure(error, "server")) throw error;
      if (!params.force) throw refusal(`${error.message}\nPass force: true to replace its references anyway.`);
      call.notes.add(`Its references were replaced, because ${error.message}`);
      return renameReferences(request);
    }
  };
  const replies = await askEverywhere(context, client, target, { ask, spansOf: textEditsOf });
  if (replies.length === 1) return replies[0] ?? {};
  const { documentChanges = [] } = toWorkspaceEdit(uniqueBy(replies.flatMap(textEditsOf), spanKey));
  const operations = replies[0]?.documentChanges?.filter((change) => "kind" in change) ?? [];
  return { documentChanges: [...documentChanges, ...operations] };
}

/** The last defence against positions that were worked out on other text than the disk's. */
function refuseMisplaced({ workspace }: Context, edits: Span[], oldName: string): void {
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
