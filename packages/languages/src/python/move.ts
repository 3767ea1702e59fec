import { existsSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import type { FileMove } from "#analysis/language.ts";
import type { Replacement } from "#lsp-client/edits/text-edits.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { wordPattern } from "#lsp-client/files/sources.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { Server } from "#lsp-client/servers/server.ts";

const EXTENSION = /\.pyi?$/;
const INERT =
  /#.*|"""(?:\\[\s\S]|[^\\])*?"""|'''(?:\\[\s\S]|[^\\])*?'''|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\[\s\S]|[^'\\\n])*'/g;
const STATEMENT =
  /(?<=^|[:;])(?<lead>[ \t]*)(?:from(?=[\s.])\s*(?<module>[.\p{ID_Continue}]+?)\s*\bimport\b|import\b)(?<names>[ \t]*\([^)]*\)|(?:\\\r?\n|[^\r\n;])*)/dgmu;
const NAME = /(?<name>[.\p{ID_Continue}]+)(?<alias>\s+as\s+\p{ID_Continue}+)?/gu;
const DOTTED = /^\p{ID_Continue}+(\.\p{ID_Continue}+)*$/u;

/** A module is known here by its path without the extension. */
interface Move {
  server: Server;
  from: string;
  to: string;
}

/** pyright offers no edit for a move, and basedpyright none for one to another folder. */
export async function moveModule({ server, call, from, to }: FileMove): Promise<WorkspaceEdit | undefined> {
  const canAsk = async () => (await server.client(call)).capabilities.supports("workspace/willRenameFiles");
  return dirname(from) === dirname(to) && (await canAsk()) ? undefined : moduleMoveEdits(server, from, to);
}

function moduleMoveEdits(server: Server, fromPath: string, toPath: string): WorkspaceEdit {
  const move = { server, from: fromPath.replace(EXTENSION, ""), to: toPath.replace(EXTENSION, "") };
  const sources = server.files;
  const moved = sources.filter((path) => isInside(fromPath, path));
  // A file that stops being a module has no new name to be imported by.
  if (moved.length === 0 || EXTENSION.test(fromPath) !== EXTENSION.test(toPath)) return {};
  const naming = server.sources.mentioning(sources, move.from.slice(move.from.lastIndexOf(sep) + 1));
  const changes: Record<string, TextEdit[]> = {};
  for (const path of new Set([...moved, ...naming])) {
    const source = server.sources.read(path);
    const replacements = source ? rewriteImports(move, path, source.text) : [];
    if (!source || replacements.length === 0) continue;
    changes[toUri(path)] = replacements.map(({ start, end, text }) => ({
      range: { start: source.document.positionAt(start), end: source.document.positionAt(end) },
      newText: text,
    }));
  }
  return { changes };
}

function rewriteImports(move: Move, path: string, text: string): Replacement[] {
  const blank = (part: string) => part.replace(/[^\r\n]/g, " ");
  // The braces of an f-string hold code.
  const code = text.replace(INERT, (inert, offset: number) =>
    /\b(f|fr|rf)$/i.test(text.slice(Math.max(0, offset - 3), offset)) && !inert.startsWith("#")
      ? inert.replace(/(\{[^{}]*\})|[^{]+|\{/g, (part, field) => field ?? blank(part))
      : blank(inert),
  );
  const importer = new Importer(move, path);
  const replacements: Replacement[] = [];
  const usedAs = new Map<string, string>();
  for (const statement of code.matchAll(STATEMENT)) {
    const offset = statement.indices?.groups?.names?.[0] ?? 0;
    const names = [...(statement.groups?.names ?? "").matchAll(NAME)].map(({ 0: whole, index, groups }) => ({
      name: groups?.name ?? "",
      alias: groups?.alias ?? "",
      start: offset + index,
      end: offset + index + whole.length,
    }));
    if (statement.groups?.module) {
      replacements.push(...rewriteFrom(importer, code, statement, names));
      continue;
    }
    for (const { name, alias, start } of names) {
      const renamed = importer.newName(name);
      if (renamed === name) continue;
      replacements.push({ start, end: start + name.length, text: renamed });
      if (!alias) usedAs.set(name, renamed);
    }
  }
  // `import a.b` is used by its whole path. Longer paths go first, so that each use is rewritten once.
  let uses = code.replace(STATEMENT, blank);
  for (const [name, renamed] of [...usedAs].sort(([a], [b]) => b.length - a.length)) {
    uses = uses.replace(wordPattern(name), (use, start: number) => {
      const isModule = uses[start - 1] !== "." && (name.includes(".") || uses[start + name.length] === ".");
      if (isModule) replacements.push({ start, end: start + name.length, text: renamed });
      return blank(use);
    });
  }
  return replacements;
}

/** `from package import module` names a moved module too, which then needs a statement of its own. */
function rewriteFrom(
  importer: Importer,
  code: string,
  statement: RegExpExecArray,
  names: { name: string; alias: string; start: number; end: number }[],
): Replacement[] {
  const { module = "", lead = "" } = statement.groups ?? {};
  const [start = 0, end = 0] = statement.indices?.groups?.module ?? [];
  const renamed = importer.newName(module);
  const rewritten = renamed === module ? [] : [{ start, end, text: renamed }];
  const leaving = names.find(({ name }) => importer.isTheMoved(module, name));
  if (!leaving) return rewritten;

  const target = importer.newName(module.endsWith(".") ? module + leaving.name : `${module}.${leaving.name}`);
  const cut = target.lastIndexOf(".");
  const [parent, name] = [target.slice(0, cut + 1).replace(/(?<!^\.*)\.$/, ""), target.slice(cut + 1)];
  const item = name + (leaving.alias || (name === leaving.name ? "" : ` as ${leaving.name}`));
  if (parent === renamed) return [...rewritten, { start: leaving.start, end: leaving.end, text: item }];
  const own = `${parent ? `from ${parent} ` : ""}import ${item}`;
  const first = statement.index + lead.length;
  if (names.length === 1) return [{ start: first, end: statement.index + statement[0].trimEnd().length, text: own }];
  const index = names.indexOf(leaving);
  const [next, previous] = [names[index + 1], names[index - 1]];
  const removed = next ? { start: leaving.start, end: next.start } : { start: previous?.end ?? 0, end: leaving.end };
  const startsLine = statement.index === 0 || code[statement.index - 1] === "\n";
  return [
    { start: first, end: first, text: own + (startsLine ? `\n${lead}` : "; ") },
    ...rewritten,
    { ...removed, text: "" },
  ];
}

/** Resolves module names as one file does. */
class Importer {
  readonly #move: Move;
  readonly #folder: string;
  readonly #newFolder: string;
  readonly #roots: string[];

  constructor(move: Move, path: string) {
    const { root } = move.server;
    this.#move = move;
    this.#folder = dirname(path);
    this.#newFolder = dirname(this.#moved(path.replace(EXTENSION, "")));
    this.#roots = [...new Set([join(root, "src"), root, rootOf(path), rootOf(move.from)])];
  }

  isTheMoved(module: string, name: string): boolean {
    return this.#resolve(module).some(({ target }) => join(target, name) === this.#move.from);
  }

  /** How the file must spell a module once the move is made. */
  newName(module: string): string {
    const [found] = this.#resolve(module).filter(({ target }) => isModule(target));
    if (!found) return module;
    const target = this.#moved(found.target);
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
