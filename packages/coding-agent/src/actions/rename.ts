import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import {
  askEverywhere,
  askRename,
  Boundary,
  type Client,
  canonical,
  clientFor,
  EditPlan,
  groupBy,
  isFailure,
  type Mention,
  outlineOf,
  type Problem,
  type Span,
  spanKey,
  textEditsOf,
  toUri,
  tryDefinitionsAt,
  uniqueBy,
  wordPattern,
} from "../../../lsp-client/src/index.ts";
import type { Answer, Context } from "../answer.ts";
import { errorsAddedBy, evidenceOf } from "../checks/added-errors.ts";
import { findRebinding } from "../checks/bindings.ts";
import { findLeftovers } from "../checks/leftovers.ts";
import { RenameSites } from "../checks/rename-sites.ts";
import { required } from "../params.ts";
import { enclosing, isCallable } from "../target/outline.ts";
import { resolveTarget } from "../target/target.ts";
import { diskCheck } from "./rename-file.ts";
import { overlayOf, type Prepared, refusal, write } from "./write.ts";

// With the sigils and suffixes of some languages. What this lets through, the check for new errors catches.
const NAME = /^(r#|[#'@]+)?[\p{ID_Start}_$][\p{ID_Continue}$]*[?!']?$/u;
const FORCE = "Pass force: true to apply it anyway.";

export function rename(context: Context): Promise<Answer> {
  const newName = required(context.params, "new_name", "the symbol's new name");
  return write(context, () => prepare(context, newName));
}

async function prepare(context: Context, newName: string): Promise<Prepared> {
  const { call, params, workspace } = context;
  const target = await resolveTarget(context);
  const oldName = target.name;
  if (oldName === newName) throw refusal(`It is called ${newName} already.`);
  const client = await clientFor(call, target.path, "textDocument/rename");
  if (!params.force && !client.server.config.secondary && !NAME.test(newName))
    throw refusal(`${JSON.stringify(newName)} is not a valid name. Choose an identifier.`);
  const declarations = client.capabilities.supports("textDocument/definition")
    ? await tryDefinitionsAt(client, call, target)
    : [];
  refuseDependency(context, declarations, oldName);

  const edit = await askAll(context, client, target, newName);
  if (call.gaps.size > 0 && !params.force)
    throw refusal(`Some uses may be missed. ${[...call.gaps].join(" ")} ${FORCE}`);
  const plan = new EditPlan(workspace.root);
  plan.add(edit);
  if (plan.isEmpty)
    throw refusal(
      `${client.name} found nothing to rename at ${oldName}. Check that it is a symbol of this project, and that ${newName} is a valid name.`,
    );
  const edits = textEditsOf(edit);
  refuseMisplaced(context, edits, oldName);
  const change: Prepared = { kind: "change", label: `rename of ${oldName} to ${newName}`, plan, problems: [] };
  const renamed = { from: oldName, to: newName };
  // Renaming a module moves its file, which unsaved text cannot show.
  if (plan.files.some(({ kind }) => kind !== "edit"))
    return { ...change, verify: await diskCheck(context, change, renamed) };

  const overlay = overlayOf(plan);
  const sites = new RenameSites(workspace, edits, overlay);
  const edited = [...overlay.keys()];
  const scope = edited.length === 1 && (await isLocal(context, declarations)) ? edited : workspace.disk.files();
  const withOld = workspace.sources.mentioning(scope, oldName);
  const withNew = workspace.sources.mentioning(
    scope.filter((path) => client.server.handles(path)),
    newName,
  );
  const others = [...withOld, ...withNew].filter((path) => !overlay.has(path) && client.server.handles(path));
  const dependents = new Set(others.length > 0 ? workspace.dependents(call, edited) : []);
  const paths = [...new Set([...edited, ...others.filter((path) => dependents.has(path))])];

  const leftovers = await findLeftovers(
    context,
    client,
    [...new Set([...edited, ...paths, ...withOld])],
    oldName,
    sites,
    declarations,
  );
  const { added, before, after = [] } = await errorsAddedBy(context, plan, paths, renamed);
  const canResolve = client.capabilities.supports("textDocument/definition");
  if (withNew.length > 0 && !canResolve)
    call.gaps.add(`${client.name} cannot say what names refer to, so a clash with another ${newName} was not checked.`);
  const { captures = [], repairs = false } =
    withNew.length > 0 && canResolve ? await findRebinding(context, client, paths, newName, sites, overlay) : {};

  const isRepair = repairs || after.length - added.length < before.length;
  const isCaused = ({ path, range, message }: Problem) =>
    !sites.toBefore({ path, position: range.start }) || wordPattern(oldName).test(message);
  const blocking = isRepair ? added.filter(isCaused) : added;
  if (!params.force && blocking.length > 0)
    throw refusal(`Renaming ${oldName} to ${newName} would add errors:\n${evidenceOf(blocking)}\n${FORCE}`);
  if (!params.force && captures.length > 0)
    throw refusal(
      `Renaming ${oldName} to ${newName} would change what names refer to:\n${evidenceOf(captures)}\n${FORCE}`,
    );
  if (captures.length > 0) call.notes.add(`Names now refer to other symbols:\n${evidenceOf(captures)}`);
  return { ...change, problems: added, leftovers };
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

async function askAll({ call }: Context, client: Client, target: Mention, newName: string): Promise<WorkspaceEdit> {
  const replies = await askEverywhere(client, call, target, {
    ask: (asked, at) =>
      asked.server.quirk.rename?.(asked, call, at, target.name, newName) ?? askRename(asked, call, at, newName),
    spansOf: textEditsOf,
  }).catch((error) => Promise.reject(isFailure(error, "server") ? refusal(error.message) : error));
  if (replies.length === 1) return replies[0] ?? {};
  const byFile = groupBy(uniqueBy(replies.flatMap(textEditsOf), spanKey), (edit) => edit.path);
  const operations = replies[0]?.documentChanges?.filter((change) => "kind" in change) ?? [];
  const edits = [...byFile].map(([path, edits]) => ({ textDocument: { uri: toUri(path), version: null }, edits }));
  return { documentChanges: [...edits, ...operations] };
}

/** The last defence against positions that were worked out on other text than the disk's. */
function refuseMisplaced({ workspace }: Context, edits: Span[], oldName: string): void {
  const bare = oldName.replace(/^\W+/, "");
  for (const [path, own] of groupBy(edits, (edit) => edit.path)) {
    const source = workspace.sources.reread(path);
    const misplaced = own.find(({ range }) => {
      const replaced = source?.document.getText(range) ?? "";
      return (
        source &&
        replaced !== "" &&
        range.end.line === range.start.line &&
        !replaced.includes(bare) &&
        !bare.includes(replaced.replace(/^\W+/, "") || "\0")
      );
    });
    if (misplaced && !source?.line(misplaced.range.start.line).includes(bare)) {
      throw refusal(
        `The server would edit ${path}:${misplaced.range.start.line + 1}, where there is no ${oldName}. Use reload, then try again.`,
      );
    }
  }
}

async function isLocal({ call }: Context, [declaration]: Span[]): Promise<boolean> {
  if (!declaration) return false;
  const outline = await outlineOf(call, declaration.path).catch((error) =>
    isFailure(error, "unsupported") ? [] : Promise.reject(error),
  );
  const { start } = declaration.range;
  const isMember = (kind: number) => [6, 7, 8].includes(kind);
  const around = enclosing(outline, start);
  const inner = around.at(-1);
  return (
    !(inner && isMember(inner.kind) && inner.selection.start.line === start.line) &&
    around.some((symbol) => isCallable(symbol) && symbol.kind !== 9 && symbol.selection.start.line !== start.line)
  );
}
