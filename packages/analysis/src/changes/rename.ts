import { uniqueBy } from "#lsp-client/collections.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { Boundary } from "#lsp-client/edits/boundary.ts";
import type { EditPlan } from "#lsp-client/edits/plan.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { canonical, isDependency } from "#lsp-client/files/paths.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import { covers, type Place, type Span, spanKey, startOf, textEditsOf } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Account } from "../occurrences/account.ts";
import { accountFor } from "../occurrences/account.ts";
import { isGenerated } from "../occurrences/file-kinds.ts";
import { withKin } from "../occurrences/occurrences.ts";
import type { Possible } from "../occurrences/rules.ts";
import type { Subject } from "../occurrences/subject.ts";
import { subjectOf } from "../occurrences/subject.ts";
import { placeOf } from "../queries/declared.ts";
import type { Target } from "../queries/navigation.ts";
import { clientFor } from "../queries/navigator.ts";
import type { Question } from "../queries/reach.ts";
import { askEverywhere } from "../queries/reach.ts";
import { renameFromDeclaration, renameReferences } from "../queries/rename.ts";
import type { Scope, Workspace } from "../workspace.ts";
import { type Edit, type Reply, refuseMisplaced, splitByUse, stageLists, stageReplies } from "./rename-edits.ts";
import { FORCE, refusal } from "./verdict.ts";

// With the sigils and suffixes of some languages. What this lets through, the check for new errors catches.
const NAME = /^(r#|[#'@]+)?[\p{ID_Start}_$][\p{ID_Continue}$]*[?!']?$/u;

// A quoted key can be any text that needs no escape.
const KEY = /^[^"'`\\\p{Cc}]+$/u;

export interface RenameRequest {
  target: Target;
  newName: string;
  isForced: boolean;
}

/** A rename before the caller has said which unconfirmed places it takes along. */
export interface FoundRename extends Pick<Account, "possible" | "mentions"> {
  label: string;
  subject: Subject;
  newName: string;
  replies: Reply[];
  /** The servers' edits alone. */
  plan: EditPlan;
  /** Those, with one edit for each use, and the edits of the uses that the servers left out. */
  confirmed: Edit[];
  isServersAlone: boolean;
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

/** Asks every server that may know a use, and accounts for the rest of the text. What may be missing is in the call's gaps. */
export async function findRename(scope: Scope, request: RenameRequest): Promise<FoundRename> {
  const { target, newName, isForced } = request;
  if (target.name === newName) throw refusal(`It is called ${newName} already.`);
  const client = await clientFor(scope, target.path, "textDocument/rename");
  // Formats such as CSS and Markdown have names that are not identifiers.
  const isValid = isForced || client.service.config.secondary || NAME.test(newName);
  const invalidName = () => refusal(`${JSON.stringify(newName)} is not a valid name. Choose an identifier. ${FORCE}`);
  if (!isValid && !(KEY.test(newName) && isInString(scope, target))) throw invalidName();
  const subject = await subjectOf(scope, client, target, newName);
  refuseDependency(scope, subject.definitions, target.name);

  scope.call.footprint.words.add(newName);
  const first = await gather(scope, subject, request);
  // Some servers rename only in the files that are open, as those that were asked about now are.
  const found = first.hasOpenedUses ? await gather(scope, subject, request) : first;
  if (!isValid && !found.confirmed.every((edit) => isInString(scope, startOf(edit)))) throw invalidName();
  return found;
}

/** Stages the confirmed edits together with the places that were taken along. */
export function planRename({ workspace }: Scope, found: FoundRename, taken: Span[]): PlannedRename {
  const { label, subject, newName, replies, confirmed } = found;
  const more = taken.flatMap(({ path, range }) => {
    const newText = subject.rules.respell?.({ path, range }, newName);
    return newText ? { path, range, newText } : respell(workspace, subject, newName, { path, range });
  });
  const isAsGiven = found.isServersAlone && more.length === 0;
  const plan = isAsGiven ? found.plan : stageLists(workspace, [confirmed, more], replies);
  const { client, name: oldName, declarations } = subject;
  return { label, plan, client, oldName, newName, declarations, edits: plan.textEdits };
}

async function gather(
  scope: Scope,
  asked: Subject,
  request: RenameRequest,
): Promise<FoundRename & { hasOpenedUses: boolean }> {
  const { workspace, call } = scope;
  const { client, name } = asked;
  const { newName } = request;
  const own = await askEverywhere(scope, client, request.target, renaming(scope, request));
  const foreign = own.flatMap(({ edit }) => textEditsOf(edit)).find(({ path }) => isDependency(workspace.root, path));
  if (foreign)
    throw refusal(
      `${name} implements something that a dependency declares, so its name is fixed: ${client.name} would also edit ${foreign.path}.`,
    );
  const subject = asRenamed(
    asked,
    own.flatMap(({ edit }) => textEditsOf(edit)),
  );
  const replies = await withKin(scope, subject, renaming(scope, { ...request, isForced: false }), own);
  const plan = stageReplies(scope, replies);
  const inCells = replies.flatMap(({ edit }) => textEditsOf(edit)).filter(({ path }) => isNotebook(path));
  if (plan.isEmpty && inCells.length === 0 && call.gaps.size === 0) {
    throw refusal(
      `${client.name} found nothing to rename at ${name}. Check that it is a symbol of this project, and that ${newName} is a valid name.`,
    );
  }
  const edits = plan.textEdits.flatMap((edit) => splitByUse(workspace, edit, name, newName));
  refuseMisplaced(workspace, client, edits, name);
  const keepsName = ({ newText }: Edit) => newText !== newName && hasWord(newText, name);
  const hits = [...edits, ...inCells].map((edit) => ({ ...edit, keepsName: keepsName(edit) }));
  const { missed, possible, mentions, hasOpenedUses } = await accountFor(scope, subject, hits, { isRename: true });
  return {
    label: `rename of ${name} to ${newName}`,
    subject,
    newName,
    replies,
    plan,
    confirmed: [...edits, ...uniqueBy(missed, spanKey).flatMap((span) => respell(workspace, subject, newName, span))],
    isServersAlone: missed.length === 0,
    possible: [...generatedOrigin(workspace, subject), ...possible],
    mentions,
    hasOpenedUses,
  };
}

/** At an alias, or at the variable in `const { key } = value`, the definition is another symbol, which keeps its name. */
function asRenamed(subject: Subject, edits: Span[]): Subject {
  if (edits.length === 0) return subject;
  const isEdited = (span: Span) => covers(edits, startOf(span));
  const isKin = (span: Span) => subject.kin.some((relative) => covers([span], relative));
  const declarations = subject.declarations.filter((span) => isEdited(span) || isKin(span));
  const declared = subject.declared.filter((each) => covers(declarations, placeOf(each)));
  if (declarations.some(isEdited) || subject.declarations.length === 0) return { ...subject, declarations, declared };
  return { ...subject, declarations: [], declared: [], kin: [], inherited: [], rules: {} };
}

/** The edit that writes the new name as the old one is spelt at `span`. None if the name is not there. */
function respell({ sources }: Workspace, { name, rules }: Subject, newName: string, { path, range }: Span): Edit[] {
  const word = sources.read(path)?.document.getText(range) ?? "";
  const newText = word === name ? newName : rules.spellings?.(newName)[rules.spellings(name).indexOf(word)];
  return newText === undefined ? [] : [{ path, range, newText }];
}

/** A symbol that only generated code declares gets its old name back when that code is generated again. */
function generatedOrigin({ code, sources }: Workspace, { declarations }: Subject): Possible[] {
  const isOutput = ({ path }: Span) => isGenerated(code, path, sources.readIfText(path)?.text ?? "");
  const [first] = declarations;
  const reason = { kind: "generated", detail: "rename it in what this file is generated from" } as const;
  return first && declarations.every(isOutput) ? [{ ...first, reason }] : [];
}

function isInString({ workspace: { code, sources } }: Scope, { path, position }: Place): boolean {
  return code.classify(path, sources.read(path)?.document.offsetAt(position) ?? 0) === "string";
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

function renaming(scope: Scope, { target, newName, isForced }: RenameRequest): Question<Reply> {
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
  return { ask, spansOf: ({ edit }) => textEditsOf(edit) };
}
