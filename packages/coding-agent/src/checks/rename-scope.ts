import type { TextEdit } from "vscode-languageserver-protocol";
import type { OutlineSymbol } from "#analysis/queries/symbols.ts";
import { outlineOf } from "#analysis/queries/symbols.ts";
import { isFailure } from "#lsp-client/errors.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { contains } from "#lsp-client/protocol/places.ts";
import type { Context } from "../action.ts";
import { lineOfClosing } from "../actions/located.ts";
import { enclosing, hasBody, isCallable, kindName } from "../target/outline.ts";
import { checkerOf, MOST_UNSAVED, nearest } from "./added-errors.ts";

const SIGNATURE_LINES = 100;
const WILDCARD = /\b(export|import)\s+(type\s+)?\*(?!\s*as\b)/;
const TYPES = ["class", "interface", "struct", "object"];
const MEMBERS = ["method", "property", "field"];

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
  /** The files that hold the old name, those nearest to the symbol first. */
  withOld: string[];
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

export async function scopeOf(context: Context, rename: Rename): Promise<RenameScope> {
  const { workspace } = context;
  const { edited, oldName, newName } = rename;
  const reach = await reachOf(context, rename);
  const files = reach === "local" ? edited : workspace.disk.files();
  const servers = [...new Set(edited.flatMap((path) => checkerOf(context, path) ?? []))];
  const dependents = reach === "local" ? [] : workspace.dependents(context.router, edited);
  const related = new Set([...edited, ...dependents]);
  const isSource = (path: string) => related.has(path) || servers.some((server) => server.handles(path));
  const withOld = workspace.sources.mentioning(files, oldName);
  const withNew = workspace.sources.mentioning(files.filter(isSource), newName);

  const naming = [...new Set([...edited, ...withOld, ...withNew])].filter((path) => related.has(path));
  // A command-line checker goes through the whole project whatever is asked.
  const isFree = servers.every(({ parts }) => parts.checker?.checksEverything);
  const others = isFree ? dependents : reach === "member" ? nearest(context, dependents, naming) : [];
  // Two names that clash in a module's `export *` are spelt by neither that module nor, perhaps, its importers.
  const rivals = new Set(workspace.code.imports.dependents(withNew));
  const gathering = dependents.filter(
    (path) => rivals.has(path) && WILDCARD.test(workspace.sources.read(path)?.text ?? ""),
  );
  // Looking for a clash with unrelated files takes unsaved text, which is not worth it for very many.
  const isVast = edited.length > MOST_UNSAVED && reach !== "member";
  const holdsOld = new Set(withOld);
  return {
    checked: [...new Set([...naming, ...gathering, ...others])],
    withOld:
      reach === "parameter"
        ? edited
        : [...new Set([...edited, ...dependents.filter((path) => holdsOld.has(path)), ...withOld])],
    withNew: isVast ? withNew.filter((path) => related.has(path)) : withNew,
  };
}

async function reachOf(context: Context, { declaration, edits, edited, oldName, newName }: Rename): Promise<Reach> {
  const { workspace } = context;
  const source = declaration && workspace.sources.read(declaration.path);
  if (!declaration || !source) return "member";
  const outline = await outlineOf(context, declaration.path).catch((error) =>
    isFailure(error, "unsupported", "server") ? [] : Promise.reject(error),
  );
  const { start } = declaration.range;
  const around = enclosing(outline, start);
  const isItself = (symbol: OutlineSymbol) => symbol.name.includes(oldName) && contains(symbol.selection, start);
  const own = around.findLast(isItself);
  const outer = around.filter((symbol) => !isItself(symbol));
  const parent = outer.at(-1);
  const body = outer.findLast(isCallable);

  const isOwnMember = !!own && MEMBERS.includes(kindName(own.kind));
  const isInType = !!parent && TYPES.includes(kindName(parent.kind)) && !hasBody(parent);
  const isAccessed = ({ path, range, newText }: Span & TextEdit) =>
    newText.startsWith(`${newName}:`) ||
    /(?<!\.)\.$|->$|["']$/.test(
      workspace.sources.read(path)?.line(range.start.line).slice(0, range.start.character) ?? "",
    );
  // A top-level name is reached through a dot too, but that of its module.
  if (isOwnMember || isInType || ((parent || !own) && edits.some(isAccessed))) {
    return /^(#|_(?!_.*__$))/.test(oldName) ? "named" : "member";
  }
  if (!body || edited.length > 1) return "named";
  const isParameter = start.line <= lineOfClosing(source, body.selection.start.line, /[()]/g, SIGNATURE_LINES);
  return isParameter && kindName(body.kind) === "method" ? "parameter" : "local";
}
