import { spliced } from "#analysis/imports/layout.ts";
import type { Binding, ImportRules, Splice, WrittenBinding } from "#analysis/imports/rules.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { contains } from "#analysis/syntax/nodes.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { type Cell, GIVEN_BY_IPYTHON, moduleOf, Notebook } from "../notebook.ts";
import { type ModuleScope, readModule } from "./read.ts";
import type { ModuleFile } from "./specifiers.ts";

/** Its imports and uses have their offsets in the JSON. `module` has the same ones, with those in the notebook's code. */
interface NotebookScope extends ModuleScope {
  notebook: Notebook;
  module: ModuleScope;
}

const isOfNotebook = (scope: ModuleScope): scope is NotebookScope => "notebook" in scope;

/** Extends the rules for modules to notebooks, where each edit is made to one cell as if that were a module. */
export function withNotebooks(rules: ImportRules<ModuleScope>): ImportRules<ModuleScope> {
  return {
    ...rules,
    read: (text, path, grammars) => (isNotebook(path) ? readNotebook : rules.read)(text, path, grammars),
    asModule: ({ path, scope }) =>
      isOfNotebook(scope) ? { path: moduleOf(path), text: scope.notebook.code } : undefined,
    add(file, binding) {
      const { scope } = file;
      if (!isOfNotebook(scope)) return rules.add(file, binding);
      return inCell(file, scope, cellFor(scope, binding), (cell) => rules.add(cell, binding));
    },
    remove: (file, binding) => atBinding(file, binding, rules.remove) ?? [],
    repoint: (file, binding, specifier) =>
      atBinding(file, binding, (inner, own) => rules.repoint?.(inner, own, specifier)),
  };
}

function readNotebook(json: string, path: string, grammars: Grammars): NotebookScope | undefined {
  const notebook = new Notebook(json, grammars.get("python"));
  if (!notebook.isValid) return undefined;
  const module = readModule(notebook.code, moduleOf(path), grammars);
  const inFile = (each: WrittenBinding) => ({
    ...each,
    at: notebook.inFile(each.at),
    statement: notebook.inFile(each.statement),
  });
  return {
    ...module,
    notebook,
    module,
    imports: module.imports.map(inFile),
    otherImports: module.otherImports.map(inFile),
    uses: module.uses.map((use) => ({
      ...use,
      at: notebook.inFile(use.at),
      isDoubtful: !!use.isDoubtful || GIVEN_BY_IPYTHON.test(use.name),
    })),
  };
}

/** Cells run in order, so it is one up to the name's first use: that with the module's imports, or with any. */
function cellFor({ notebook: { cells }, module }: NotebookScope, { local, specifier }: Binding): Cell | undefined {
  const firstUse = module.uses.find(({ name }) => name === local)?.at.start ?? Number.POSITIVE_INFINITY;
  const early = cells.filter(({ start }) => start <= firstUse);
  const holding = (imports: WrittenBinding[]) => early.find((cell) => imports.some(({ at }) => contains(cell, at)));
  const ofModule = module.imports.filter((each) => each.specifier === specifier);
  return holding(ofModule) ?? holding(module.imports) ?? early.find(({ text }) => !hasCellMagic(text)) ?? early.at(-1);
}

function atBinding(
  file: ModuleFile,
  binding: WrittenBinding,
  edit: (file: ModuleFile, binding: WrittenBinding) => Splice[] | undefined,
): Splice[] | undefined {
  const { scope } = file;
  if (!isOfNotebook(scope)) return edit(file, binding);
  const all = ({ imports, otherImports }: ModuleScope) => [...imports, ...otherImports];
  const { at } = all(scope.module)[all(scope).indexOf(binding)] as WrittenBinding;
  const cell = scope.notebook.cells.find((each) => contains(each, at));
  const splices = inCell(file, scope, cell, (inner, start) => {
    const own = all(inner.scope).find((each) => start + each.at.start === at.start);
    return (own && edit(inner, own)) ?? [];
  });
  return splices.length > 0 ? splices : undefined;
}

const hasCellMagic = (text: string) => text.trimStart().startsWith("%%");

/** `edit` is given the cell as a module, and where that starts in the notebook's code. */
function inCell(
  file: ModuleFile,
  { notebook }: NotebookScope,
  cell: Cell | undefined,
  edit: (file: ModuleFile, start: number) => Splice[],
): Splice[] {
  if (!cell) return [];
  // A cell magic has to stay on the first line.
  const magic = hasCellMagic(cell.text) ? (/^\s*.*\r?\n?/.exec(cell.text)?.[0] ?? "") : "";
  const start = cell.start + magic.length;
  const text = `${notebook.code.slice(start, cell.end)}\n`;
  const inner: ModuleFile = { ...file, text, scope: readModule(text, moduleOf(file.path), file.code.grammars) };
  const splices = edit(inner, start);
  const edited = spliced(`${cell.text.slice(magic.length)}\n`, splices).replace(/\r?\n$/, "");
  return splices.length > 0 ? [notebook.cellInFile(cell, magic + edited)] : [];
}
