import { basename, dirname, extname, join } from "node:path";
import type { Node } from "web-tree-sitter";
import { field, itemsOf } from "#analysis/changes/signature/trees.ts";
import type { ModuleRules, MoveRules } from "#analysis/changes/symbol-move/rules.ts";
import { indentAt, lineEnd, lineStart, startsLine } from "#analysis/editing/lines.ts";
import { insertAt, insertItem, linesAfter } from "#analysis/imports/layout.ts";
import type { Binding, ImportingFile, Splice } from "#analysis/imports/rules.ts";
import { extentOf } from "#analysis/syntax/nodes.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import { enclosing } from "./checks/trees.ts";
import { statementFor } from "./imports/write.ts";
import { withoutEmptyElse } from "./probes.ts";
import { listOfExports, readTopLevel, valueOfAll } from "./top-level.ts";

const isPackage = (path: string) => basename(path).startsWith("__init__.");
const joined = (specifier: string, parts: string[]) =>
  parts.length === 0 ? specifier : specifier + (specifier.endsWith(".") ? "" : ".") + parts.join(".");

const pythonModuleRules: ModuleRules = {
  read: readTopLevel,
  offersEverything: true,
  erasesTypes: false,
  constructors: ["__new__", "__init__", "__post_init__"],
  addExport,
  mend: ({ text, code }, before) =>
    code.grammars.get("python").parse(text, (root) => {
      const value = valueOfAll(root);
      const [name] = value?.type === "parenthesized_expression" ? itemsOf(value) : [value];
      // Without its comma, a tuple of one name is a string.
      return [...(name?.type === "string" ? [insertAt(name.endIndex, ",")] : []), ...withoutEmptyElse(root, before)];
    }),
  reexportKind: () => undefined,
  moduleOf({ local, specifier, imported }, parts) {
    if (imported) return joined(specifier, [imported, ...parts]);
    // `import a.b` binds `a`.
    return joined(specifier.split(".")[0] === local ? local : specifier, parts);
  },
  importLike({ imported, local, specifier: old, isTypeOnly }, specifier, alias) {
    const dot = specifier.lastIndexOf(".");
    const name = specifier.slice(dot + 1);
    const isPlain = !specifier.startsWith(".") && (dot < 0 || (!imported && !alias && old.split(".")[0] === local));
    if (isPlain)
      return {
        binding: { local: alias ?? specifier.split(".")[0] ?? name, specifier, isTypeOnly },
        qualifier: alias ?? specifier,
      };
    const parent = /^\.+$/.test(specifier.slice(0, dot + 1)) ? specifier.slice(0, dot + 1) : specifier.slice(0, dot);
    return {
      binding: { local: alias ?? name, specifier: parent, imported: name, isTypeOnly },
      qualifier: alias ?? name,
    };
  },
  importForEffect: (_file, binding) => `${statementFor(binding)}  # noqa: F401`,
  isPublic: ({ path }, name) => isPackage(path) && (!name.startsWith("_") || name.endsWith("__")),
  pragmasOf: ({ scope }) => scope.imports.filter(({ specifier }) => specifier === "__future__"),
  // A folder without an `__init__` may lie between two that have one.
  packagesOf: (path, root) =>
    [...ancestors(dirname(path), root)].map((folder) => join(folder, "__init__.py")).reverse(),
  dottedNameOf: ({ code, path }) => code.modulePath(path)?.join("."),
  serializers: ["pickle", "shelve", "dill", "joblib", "cloudpickle"],
  defer,
  // Linters report an import below other code, and their fix would bring the cycle back.
  asLateImports: (statements) =>
    statements
      .split("\n")
      .map((line) => (/^(from|import) /.test(line) ? `${line}  # noqa: E402` : line))
      .join("\n"),
};

export const pythonMoves: MoveRules = {
  objection: (from, to) =>
    extname(from.path) === ".ipynb" || extname(to.path) !== (extname(from.path) || ".py")
      ? "move works between two modules, or between two stubs. Use insert and delete here."
      : undefined,
  headerFor: () => "",
  keywordOf: () => undefined,
  modules: pythonModuleRules,
};

/** A module without `__all__` offers the name as it is. A new one gets the list if the old one had it. */
function addExport(file: ImportingFile, { exported }: { exported: string }, from?: ImportingFile): Splice[] {
  const { text, code, scope } = file;
  const entry = from && readTopLevel(from.text, from.path, code.grammars).exports[0]?.entry;
  const quote = (entry && from?.text[entry.start]) || '"';
  const item = quote + exported + quote;
  return code.grammars.get("python").parse(text, (root) => {
    const list = listOfExports(root);
    const items = itemsOf(list).map(extentOf);
    if (list && items.length > 0) return insertItem(text, items, items.length, item);
    if (list) return [insertAt(list.startIndex + 1, list.type === "tuple" ? `${item},` : item)];
    if (file.textOf(file.path) !== "") return [];
    const last = scope.imports.at(-1)?.statement;
    const statement = root.namedChildren.findLast(({ startIndex }) => last && startIndex <= last.start);
    return [
      statement
        ? linesAfter(text, extentOf(statement), `__all__ = [${item}]`, true)
        : insertAt(0, `__all__ = [${item}]\n\n\n`),
    ];
  });
}

function defer({ text, code, scope }: ImportingFile, binding: Binding): Splice[] | undefined {
  return code.grammars.get("python").parse(text, (root) => {
    const bodies = new Map<number, Node>();
    for (const { at } of scope.uses.filter(({ name, isType }) => name === binding.local && !isType)) {
      const leaf = root.descendantForIndex(at.start, at.end) ?? root;
      const body = [...enclosing(leaf)].findLast(
        ({ type, parent }) => type === "block" && parent?.type === "function_definition",
      );
      if (!body || !startsLine(text, body.startIndex) || leaf.parent?.type === "global_statement") return undefined;
      bodies.set(body.startIndex, body);
    }
    return [...bodies.values()].map((body) => {
      const [first] = itemsOf(body);
      const isDocstring = first?.type === "expression_statement" && first.firstChild?.type === "string";
      const line = indentAt(text, body.startIndex) + statementFor(binding);
      const next = itemsOf(body)[Number(isDocstring)];
      const last = field(next, "module_name")?.text === binding.specifier ? itemsOf(next).at(-1) : undefined;
      if (last && binding.imported === binding.local) return insertAt(last.endIndex, `, ${binding.local}`);
      const gap = field(next, "module_name") ? "" : "\n";
      if (isDocstring) return insertAt(lineEnd(text, first.endIndex), `\n${line}${gap}`);
      return insertAt(lineStart(text, body.startIndex), `${line}\n${gap}`);
    });
  });
}
