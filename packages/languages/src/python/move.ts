import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import type { FileMove } from "#analysis/language.ts";
import { pathParts } from "#analysis/syntax/nodes.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { editsOf } from "#lsp-client/edits/text-edits.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { type Span, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import { type ModuleNames, rewriteImports } from "./rewrite-imports.ts";

const EXTENSION = /\.pyi?$/;
export const DOTTED = /^\p{ID_Continue}+(\.\p{ID_Continue}+)*$/u;

interface Move {
  root: string;
  from: string;
  to: string;
}

/**
 * pyright 1.1.414 offers no edit for a move. basedpyright 1.40 offers none for a move to another folder or of a folder
 * without `__init__.py`, and its positions in a notebook count from the start of a cell that it does not name.
 */
export async function moveModule(request: FileMove): Promise<WorkspaceEdit> {
  const { server, code, from, to } = request;
  const moved = server.files.filter((path) => isInside(from, path));
  if (moved.length === 0 || !staysModule(from, to)) return {};

  const name = basename(from).replace(EXTENSION, "");
  const notebooks = server.disk.files({ key: ".ipynb", accepts: isNotebook });
  // JSON may escape a name's letters, and an escape such as `\t` before a name joins it to a longer word.
  const naming = /^\w+$/.test(name) ? server.sources.mentioning(notebooks, name, { loosely: true }) : notebooks;
  const importsName = (path: string) =>
    code
      .links(path)
      ?.imports.some(
        ({ specifier, names }) => pathParts(specifier).includes(name) || names.some((each) => each.name === name),
      );
  const modules = server.sources
    .mentioning(server.disk.files({ key: "python modules", accepts: isModuleFile }), name)
    .filter(importsName);
  return toWorkspaceEdit(editsIn(request, [...new Set([...moved, ...modules, ...naming])]));
}

const isModuleFile = (name: string) => EXTENSION.test(name);

/** A file that stops being a module has no new name to be imported by. */
export function staysModule(from: string, to: string): boolean {
  return EXTENSION.test(from) === EXTENSION.test(to);
}

function editsIn({ server, code, from, to }: FileMove, paths: string[]): (Span & TextEdit)[] {
  const move = { root: server.root, from, to };
  return paths.flatMap((path) => {
    // Without links, the file is too large or no text, and reading it would throw.
    const source = (!isNotebook(path) || code.links(path)) && server.sources.read(path);
    if (!source) return [];
    return editsOf(path, source.text, rewriteImports(code.grammars, source.text, path, new Importer(move, path)));
  });
}

/** Resolves module names as one file does. */
export class Importer implements ModuleNames {
  /** A module is known here by its path without the extension. */
  readonly #move: Move;
  readonly #folder: string;
  readonly #newFolder: string;
  readonly #roots: string[];

  constructor({ root, from, to }: Move, path: string) {
    const move = { root, from: from.replace(EXTENSION, ""), to: to.replace(EXTENSION, "") };
    this.#move = move;
    this.#folder = dirname(path);
    this.#newFolder = dirname(this.#moved(path.replace(EXTENSION, "")));
    this.#roots = [...new Set([join(root, "src"), root, rootOf(path), rootOf(move.from)])];
  }

  isTheMoved(module: string, name: string): boolean {
    return this.#resolve(module).some(({ target }) => join(target, name) === this.#move.from);
  }

  /** The path, without an extension, of the module or package that a name leads to. */
  placeOf(module: string): string | undefined {
    return this.#resolve(module).find(({ target }) => isModule(target))?.target;
  }

  /** How the file must spell a module once the move is made. */
  newName(module: string): string {
    const [found] = this.#resolve(module).filter(({ target }) => isModule(target));
    if (!found) return module;
    const moved = this.#moved(found.target);
    const target = moved !== found.target && basename(moved) === "__init__" ? dirname(moved) : moved;
    if (target === found.target && (found.root || this.#newFolder === this.#folder)) return module;
    const root = [found.root, rootOf(this.#move.from), ...this.#roots].find((each) => each && isInside(each, target));
    const common = [...ancestors(this.#newFolder)].find((folder) => isInside(folder, target));
    if (!root || !common) return module;
    // A relative import cannot leave its top-level package.
    const staysRelative = !found.root && common !== root && isInside(root, common);
    const name = relative(staysRelative ? common : root, target).replaceAll(sep, ".");
    const dots = staysRelative ? ".".repeat([...ancestors(this.#newFolder, common)].length) : "";
    return DOTTED.test(name) || (dots && !name) ? dots + name : module;
  }

  #resolve(module: string): { target: string; root?: string }[] {
    const [, dots = "", rest = ""] = /^(\.*)(.*)$/.exec(module) ?? [];
    const parts = rest.split(".");
    if (dots) return [{ target: resolve(this.#folder, "../".repeat(dots.length - 1), ...parts) }];
    return this.#roots.map((root) => ({ target: join(root, ...parts), root }));
  }

  #moved(module: string): string {
    const { from, to } = this.#move;
    return isInside(from, module) ? to + module.slice(from.length) : module;
  }
}

function isModule(target: string): boolean {
  return ["", ".py", ".pyi"].some((extension) => existsSync(target + extension));
}

/** The folder that a module's top-level package is in. */
function rootOf(module: string): string {
  return [...ancestors(dirname(module))].find((folder) => !existsSync(join(folder, "__init__.py"))) ?? dirname(module);
}
