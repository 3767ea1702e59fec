import { basename, dirname, join } from "node:path";
import type { Node } from "web-tree-sitter";
import { textAt } from "#analysis/changes/paths/notations.ts";
import type { Relocation } from "#analysis/changes/paths/relocation.ts";
import type { Outcome, PathFile, PathRules, Renamed, WrittenPath } from "#analysis/changes/paths/rules.ts";
import { firstNameOf } from "#analysis/changes/paths/spellings.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { matchesAny } from "#analysis/kin/conventions.ts";
import { holds } from "#analysis/queries/declared.ts";
import type { Extent, Import } from "#analysis/syntax/facts.ts";
import { partsBelow } from "#analysis/syntax/module-paths.ts";
import { extentOf, type ParsedFile } from "#analysis/syntax/nodes.ts";
import { parseFile } from "#analysis/syntax/query-syntax.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { TEST_FILES } from "./kin-fixtures.ts";
import { DOTTED, Importer, rootOf, staysModule, stubMoves } from "./move.ts";
import { anchoredPaths, literalIn } from "./paths-anchors.ts";
import { computedPaths } from "./paths-computed.ts";
import { lostConvention } from "./paths-conventions.ts";
import { Scopes } from "./scopes.ts";
import { pythonQueries } from "./syntax.ts";

/** The functions whose first argument names a module, or something in one, by the last part of their own name. */
const IMPORTING_CALLS = new Set([
  ...["patch", "multiple", "setattr", "delattr", "importorskip", "import_module", "__import__", "find_spec"],
  ...["run_module", "resolve_name", "import_string", "include", "from_object", "register_assert_rewrite"],
]);
const MODULE_SETTINGS = new Set(["INSTALLED_APPS", "ROOT_URLCONF", "pytest_plugins", "DJANGO_SETTINGS_MODULE"]);

export const pythonPaths: PathRules = {
  fileTypes: [".py", ".pyi"],
  usesGrammar: true,
  anchors: ["__file__"],
  paths(file) {
    if (!mayHavePaths(file)) return [];
    const language = pythonQueries(file.code.grammars);
    return parseFile(language, file.text, file.path, (parsed) => [
      ...anchoredPaths(file, parsed.root),
      ...(staysModule(file.move.from, file.move.to)
        ? [...inStrings(file, parsed.root), ...asAttributes(file, parsed)]
        : []),
    ]);
  },
  computed: {
    words: ["__file__", "path.join", "Path", "open"],
    anchors: ["__file__"],
    read: (file) => file.code.grammars.get("python").parse(file.text, (root) => computedPaths(file, root)),
  },
  companions: stubMoves,
  names: dottedNames,
  convention: lostConvention,
};

const nameOfMoved = ({ from }: Relocation) => basename(from).replace(/\.pyi?$/, "");

/** Most files hold the name only in imports, which `moveModule` rewrites, or as a variable. They need no second parse. */
function mayHavePaths({ path, newPath, text, code, move }: PathFile): boolean {
  const isAnchored = text.includes("__file__");
  if (isAnchored && path !== newPath) return true;
  const imports = code.links(path)?.imports ?? [];
  const aliases = imports.flatMap(({ names, alias }) => [alias, ...names.map((each) => each.alias)]);
  const qualifiers = [basename(dirname(move.from)), ...aliases.flatMap((alias) => alias?.name ?? []), '"', "'", "."];
  const leads = ['"', "'", ...(isAnchored ? ["/"] : []), ...qualifiers.map((qualifier) => `${qualifier}.`)];
  const isInImport = (offset: number) => imports.some(({ statement }) => holds(statement, offset));
  return offsetsOfWord(text, firstNameOf(move.from)).some(
    (offset) => leads.some((lead) => text.endsWith(lead, offset)) && !isInImport(offset),
  );
}

function dottedNames(move: Relocation, code: CodeIndex): Renamed[] {
  const from = code.modulePath(move.isFolder ? join(move.from, "__init__.py") : move.from)?.join(".");
  if (!from || !staysModule(move.from, move.to)) return [];
  const names = [{ from, to: new Importer(move, move.from).newName(from) }];
  // pytest names a test's module from the nearest folder that is no package.
  const underPytest = (path: string) => partsBelow(rootOf(path), path.replace(/\.py$/, "")).join(".");
  const hasOtherName = matchesAny(TEST_FILES, basename(move.from)) && underPytest(move.from) !== from;
  return hasOtherName ? [...names, { from: underPytest(move.from), to: underPytest(move.to) }] : names;
}

/** Whether a module or package has something of this name. One that imports `*` may have anything. */
function mayOffer({ move, code }: PathFile, place: string, name: string): boolean {
  const files = [`${place}.py`, `${place}.pyi`, join(place, "__init__.py")].filter(move.before.isFile);
  const importsAll = (path: string) => code.links(path)?.imports.some(({ names }) => names[0]?.name === "*");
  return files.some((path) => move.holding(name).includes(path) || importsAll(path));
}

/**
 * A string such as `app.models.User` or `app.cli:main`. `isExpected` says that its place takes a module's name.
 * Elsewhere it is sure only if it goes on to something that the module has.
 */
export function followDotted(file: PathFile, written: string, isExpected: boolean): Outcome | undefined {
  const [dotted = "", attribute] = written.split(":");
  const parts = dotted.split(".");
  if (!DOTTED.test(dotted) || !parts.includes(nameOfMoved(file.move))) return undefined;
  const importer = new Importer(file.move, file.path);
  for (let length = parts.length; length > 0; length--) {
    const module = parts.slice(0, length).join(".");
    const place = importer.placeOf(module);
    if (!place) continue;
    const text = importer.newName(module) + written.slice(module.length);
    const member = parts[length] ?? attribute?.match(/^\s*(\p{ID_Continue}+)/u)?.[1];
    const isFileName = parts.length === length + 1 && ["py", "pyi"].includes(member ?? "");
    if (isFileName || (text === written && !isExpected)) return undefined;
    if (isExpected) return { text };
    // `config.name` is most often a key or a file's name, even if there is such a module.
    if (length === 1 && attribute === undefined) return undefined;
    if (member && mayOffer(file, place, member)) return { text };
    return length > 1 ? { text, doubt: "a string that may name the module" } : undefined;
  }
  return undefined;
}

function inStrings(file: PathFile, root: Node): WrittenPath[] {
  return root.descendantsOfType("string").flatMap((string) => {
    const at = literalIn(string) ?? (string.child(1)?.type === "string_content" && headOf(file, string));
    if (!at) return [];
    const written = textAt(file, at);
    if (!written.includes(nameOfMoved(file.move))) return [];
    if (written === nameOfMoved(file.move) && isInAll(file, string)) return { ...at, follow: () => followInAll(file) };
    const isExpected = takesModule(string, basename(file.path));
    const isRelative = isExpected && /^\.+\p{ID_Start}/u.test(written);
    const follow = () => (isRelative ? followRelative(file, written) : followDotted(file, written, isExpected));
    return { ...at, follow };
  });
}

function isInAll({ path, move }: PathFile, string: Node): boolean {
  const isOwnPackage = path === join(dirname(move.from), "__init__.py");
  return isOwnPackage && string.parent?.parent?.childForFieldName("left")?.text === "__all__";
}

/** `from package import *` imports the submodules that `__all__` lists, and gives them those names. */
function followInAll(file: PathFile): Outcome {
  const { from, to } = file.move;
  const name = nameOfMoved(file.move);
  if (bindsItself(file, name)) return { text: name };
  const text = dirname(from) === dirname(to) ? basename(to).replace(/\.pyi?$/, "") : undefined;
  return { text, doubt: "import * offers the module under this name" };
}

/** The `app.plugins` of `f"app.plugins.{name}"`. */
function headOf(file: PathFile, string: Node): Extent | undefined {
  const at = extentOf(string.child(1) as Node);
  return /[.:]$/.test(textAt(file, at)) ? { start: at.start, end: at.end - 1 } : undefined;
}

function followRelative(file: PathFile, written: string): Outcome {
  const text = new Importer(file.move, file.path).newName(written);
  return { text, doubt: "a name that counts from the package in the next argument" };
}

function takesModule(string: Node, fileName: string): boolean {
  const holder = ["list", "tuple"].includes(string.parent?.type ?? "") ? string.parent?.parent : string.parent;
  if (holder?.type === "keyword_argument") return MODULE_SETTINGS.has(holder.childForFieldName("name")?.text ?? "");
  if (holder?.type === "assignment" || holder?.type === "augmented_assignment") {
    const left = holder.childForFieldName("left");
    // The name of a Django `AppConfig` is its package's.
    if (fileName === "apps.py" && left?.text === "name") return true;
    return MODULE_SETTINGS.has(left?.childForFieldName("subscript")?.child(1)?.text ?? left?.text ?? "");
  }
  if (string.parent?.type !== "argument_list") return false;
  const callee = string.parent.parent?.childForFieldName("function");
  const isFirst = string.parent.firstNamedChild?.id === string.id;
  if (!isFirst) return MODULE_SETTINGS.has(string.previousNamedSibling?.child(1)?.text ?? "");
  return IMPORTING_CALLS.has((callee?.childForFieldName("attribute") ?? callee)?.text ?? "");
}

/** The module that an import puts in each variable. */
function boundBy({ specifier, names, alias }: Import): [variable: string, module: string][] {
  const head = specifier.split(".")[0] ?? "";
  if (names.length === 0) return [alias ? [alias.name, specifier] : [head, head]];
  const prefix = specifier.endsWith(".") ? specifier : `${specifier}.`;
  return names.map(({ name, alias }) => [alias?.name ?? name, prefix + name]);
}

/** After `import app`, code reaches `app.models` if any file has imported it. */
function asAttributes(file: PathFile, parsed: ParsedFile): WrittenPath[] {
  const { move, code, path, text } = file;
  const name = nameOfMoved(move);
  if (!offsetsOfWord(text, name).some((offset) => text[offset - 1] === ".")) return [];
  const importer = new Importer(move, path);
  const imports = code.links(path)?.imports ?? [];
  const packages = new Map(
    imports.flatMap(boundBy).flatMap(([variable, module]) => {
      const place = importer.placeOf(module);
      return place && isInside(place, dirname(move.from)) ? [[variable, place] as const] : [];
    }),
  );
  if (packages.size === 0 || bindsItself(file, name)) return [];
  const scopes = new Scopes(parsed, pythonQueries(code.grammars).grammar, new Set(packages.keys()));
  const holders = new Set(imports.map(({ statement }) => scopes.at(statement.start)));
  return [...packages].flatMap(([variable, place]) =>
    scopes.usesOf(variable).flatMap(({ parts: [head, ...rest] }) => {
      const holder = scopes.holderOf(variable, head.at.start);
      const way = rest.slice(0, rest.findIndex((part) => part.name === name) + 1);
      const [first, last] = [way[0], way.at(-1)];
      const reached = join(place, ...way.map((part) => part.name));
      if (!holder || !holders.has(holder) || !first || !last || reached !== join(dirname(move.from), name)) return [];
      const spelled = partsBelow(place, move.to.replace(/([\\/]__init__)?\.pyi?$/, "")).join(".");
      const outcome = DOTTED.test(spelled)
        ? { text: spelled }
        : { text: undefined, doubt: `the module leaves the package in ${variable}, and needs an import here` };
      return { start: first.at.start, end: last.at.end, follow: () => outcome };
    }),
  );
}

/** Whether the moved module's package still has the old name afterwards, as by `from . import parts as models`. */
function bindsItself({ move, code }: PathFile, name: string): boolean {
  const init = join(dirname(move.from), "__init__.py");
  if (code.outline(init)?.declarations.some((declaration) => declaration.name === name)) return true;
  const importsName = (text?: string) =>
    !!code.links(init, text)?.imports.some((imported) => boundBy(imported).some(([each]) => each === name));
  return importsName() && importsName(move.rewritten(init));
}
