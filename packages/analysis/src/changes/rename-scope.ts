import type { TextEdit } from "vscode-languageserver-protocol";
import { isFailure } from "#lsp-client/errors.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { enclosing, holds } from "../queries/declared.ts";
import { outlinedByServer } from "../queries/outline.ts";
import type { Declaration } from "../syntax/facts.ts";
import type { Scope } from "../workspace.ts";
import { nearest } from "./assess.ts";
import { checkerOf, MOST_UNSAVED } from "./showing.ts";

/** How far a rename's effects can go. */
type Reach =
  /** Only its own file can name it. */
  | "local"
  /** A method's parameter, which an override in another file may have to name alike. */
  | "parameter"
  /** Files that spell its old or new name. */
  | "named"
  /** Any importer, since a type may fit an interface by its members' names alone. */
  | "member";

export interface RenameScope {
  /** The files to check for new errors and captures. */
  checked: string[];
  /** The source files that already hold the new name. */
  withNew: string[];
}

interface Rename {
  oldName: string;
  newName: string;
  declaration: Span | undefined;
  edits: (Span & TextEdit)[];
  edited: string[];
}

export async function scopeOf(scope: Scope, rename: Rename): Promise<RenameScope> {
  const { workspace } = scope;
  const { edited, oldName, newName } = rename;
  const reach = await reachOf(scope, rename);
  const files = reach === "local" ? edited : workspace.disk.files();
  const servers = [...new Set(edited.flatMap((path) => checkerOf(scope, path) ?? []))];
  const dependents = reach === "local" ? [] : workspace.dependents(scope.router, edited);
  const related = new Set([...edited, ...dependents]);
  const isSource = (path: string) => related.has(path) || servers.some((server) => server.handles(path));
  const withOld = workspace.sources.mentioning(files, oldName);
  const withNew = workspace.sources.mentioning(files.filter(isSource), newName);

  const naming = [...new Set([...edited, ...withOld, ...withNew])].filter((path) => related.has(path));
  // A command-line checker goes through the whole project whatever is asked.
  const isFree = servers.every(({ parts }) => parts.checker?.checksEverything);
  const others = isFree ? dependents : reach === "member" ? nearest(scope, dependents, naming) : [];
  // Two names that clash in a module's `export *` are spelt by neither that module nor, perhaps, its importers.
  const rivals = new Set(workspace.code.imports.dependents(withNew));
  const takesAll = (path: string) =>
    workspace.code.links(path)?.imports.some(({ names }) => names.some(({ name, alias }) => name === "*" && !alias));
  const gathering = dependents.filter((path) => rivals.has(path) && takesAll(path));
  // Looking for a clash with unrelated files takes unsaved text, which is not worth it for very many.
  const isVast = edited.length > MOST_UNSAVED && reach !== "member";
  return {
    checked: [...new Set([...naming, ...gathering, ...others])],
    withNew: isVast ? withNew.filter((path) => related.has(path)) : withNew,
  };
}

async function reachOf(scope: Scope, { declaration, edits, edited, oldName, newName }: Rename): Promise<Reach> {
  const { sources, code } = scope.workspace;
  const fromServer = (path: string) =>
    outlinedByServer(scope, path).catch((error) =>
      isFailure(error, "unsupported", "server") ? undefined : Promise.reject(error),
    );
  const outline = declaration && (code.outline(declaration.path) ?? (await fromServer(declaration.path)));
  const offset = declaration && sources.read(declaration.path)?.document.offsetAt(declaration.range.start);
  if (!outline || offset === undefined) return "member";
  const around = enclosing(outline.declarations, offset);
  const own = around.findLast(({ at }) => holds(at, offset));
  const outer = around.filter((each) => each !== own);
  const parent = outer.at(-1);
  const callable = outer.findLast(({ role }) => role === "callable");

  const isMember = own ? isMemberOf(own, parent) : isType(parent) || edits.some((edit) => isKey(scope, edit, newName));
  if (isMember) return isPrivate(oldName) ? "named" : "member";
  if (!callable || edited.length > 1) return "named";
  const isMethod = isMemberOf(callable, outer[outer.indexOf(callable) - 1]);
  return isMethod && holds(callable.signature, offset) ? "parameter" : "local";
}

function isType(declaration: Declaration | undefined): boolean {
  return declaration?.role === "type" || declaration?.role === "block";
}

function isMemberOf({ owner }: Declaration, parent: Declaration | undefined): boolean {
  return !!owner || isType(parent) || parent?.role === "value";
}

function isPrivate(name: string): boolean {
  return name.startsWith("#") || (name.startsWith("_") && !(name.startsWith("__") && name.endsWith("__")));
}

/** Outlines leave out the keys of a literal in a function, which give themselves away by how they are used. */
function isKey({ workspace }: Scope, { path, range, newText }: Span & TextEdit, newName: string): boolean {
  const source = workspace.sources.read(path);
  if (!source) return false;
  const offset = source.document.offsetAt(range.start);
  const follows = (token: string) => source.text.endsWith(token, offset);
  const isAccess = (follows(".") && !follows("..")) || follows("->");
  return isAccess || newText.startsWith(`${newName}:`) || workspace.code.classify(path, offset) === "string";
}
