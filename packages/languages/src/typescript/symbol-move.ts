import { basename } from "node:path";
import type { Node } from "oxc-parser";
import { slashed } from "#analysis/changes/paths/notations.ts";
import type { ExportEntry, ModuleRules, MoveRules } from "#analysis/changes/symbol-move/rules.ts";
import { refusal } from "#analysis/changes/verdict.ts";
import { startsLine } from "#analysis/editing/lines.ts";
import { insertAt, insertItem, linesBefore } from "#analysis/imports/layout.ts";
import type { Binding, ImportingFile, Splice } from "#analysis/imports/rules.ts";
import type { Name } from "#analysis/syntax/facts.ts";
import { contains } from "#analysis/syntax/nodes.ts";
import { isMap } from "#lsp-client/collections.ts";
import { isComponent, scriptOf } from "../web/syntax.ts";
import { commentTypeUses } from "./comment-types.ts";
import { exportAssignment } from "./export-entries.ts";
import { loadsUnnamed } from "./folder-loaders.ts";
import { addImportTag, readImportTags, removeImportTag } from "./import-tags.ts";
import { packageOf, paddingOf, quoteOf, type ScriptFile, semicolonOf, usesRequire } from "./imports/style.ts";
import { usesIn } from "./imports/uses.ts";
import { statementFor } from "./imports/write.ts";
import { keepsImport } from "./kept-imports.ts";
import { stemOf } from "./modules-keys.ts";
import { assignmentChain, extentOf, isFunction, walk } from "./syntax/nodes.ts";
import { dialectOf } from "./syntax/parser.ts";
import { readTopLevel } from "./top-level.ts";

const COMMON_JS = ["require", "module", "exports"];
const ENTRY_FIELDS = ["main", "module", "exports", "types"];
const OUTER_FOLDER = /^(\.\/)?((src|dist|lib|build|out)\/)?/;

const scriptModuleRules: ModuleRules = {
  read: readTopLevel,
  offersEverything: false,
  erasesTypes: true,
  constructors: ["constructor"],
  keepsImport: (file, binding) => keepsImport(file as ScriptFile, binding),
  usesReceiver,
  commentTypes: {
    usesIn: (file) => commentTypeUses(file as ScriptFile),
    through(file, specifier, name) {
      const quote = quoteOf(file as ScriptFile);
      return `import(${quote}${specifier}${quote}).${name}`;
    },
  },
  commentImports: {
    read: (file) => readImportTags(file as ScriptFile),
    add: (file, binding) => addImportTag(file as ScriptFile, binding),
    remove: (file, imported) => removeImportTag(file as ScriptFile, imported),
  },
  addExport: (file, entry) =>
    (usesRequire(file as ScriptFile) ? addToModuleExports : addExport)(file as ScriptFile, entry),
  // Without an import or an export, its other names would be global.
  mend(file, before) {
    const wasModule = !isComponent(file.path) && scriptOf(before, file.path).record.hasModuleSyntax;
    const isModule = (file as ScriptFile).scope.hasModuleSyntax;
    return wasModule && !isModule ? [atEnd(file, `export {}${semicolonOf(file as ScriptFile)}`)] : [];
  },
  reexportKind: (file) => (usesRequire(file as ScriptFile) ? undefined : "reexport"),
  moduleOf: ({ specifier, imported }, parts) => (imported === undefined && parts.length === 0 ? specifier : undefined),
  importLike({ kind, isTypeOnly }, specifier, alias) {
    const words = basename(stemOf(specifier))
      .split(/[^\p{L}\p{N}_$]+/u)
      .filter(Boolean);
    const name = words
      .map((word, index) => (index === 0 ? word : word.charAt(0).toUpperCase() + word.slice(1)))
      .join("");
    const local = alias ?? (/^\D/.test(name) ? name : `_${name}`);
    return { binding: { local, specifier, kind, isTypeOnly }, qualifier: local };
  },
  importForEffect(file, { specifier }) {
    const script = file as ScriptFile;
    const quoted = quoteOf(script) + specifier + quoteOf(script);
    return (usesRequire(script) ? `require(${quoted})` : `import ${quoted}`) + semicolonOf(script);
  },
  runsAs(path, exists) {
    const script = path.replace(/\.d\.([cm]?)ts$/, ".$1js");
    return script !== path && exists(script) ? script : path;
  },
  defer: (file, binding) =>
    usesRequire(file as ScriptFile) ? requireInFunctions(file as ScriptFile, binding) : undefined,
  isPublic: (file) => isEntryPoint(file as ScriptFile),
  loadsUnnamed,
  wholeExport: {
    variableOf: (file) => soleExportOf(file as ScriptFile),
    asMember(file, key, local) {
      const padding = paddingOf(file as ScriptFile);
      return `{${padding}${key === local ? key : `${key}: ${local}`}${padding}}`;
    },
  },
};

export const scriptMoves: MoveRules = {
  objection(from, to) {
    if (isComponent(to.path)) return "A component takes no declarations from outside. Choose a script file.";
    if ((dialectOf(from.path) === "dts") !== (dialectOf(to.path) === "dts"))
      return "A declaration file holds no code. Choose a file of the same kind.";
    const script = scriptOf(from.text, from.path);
    const isModule =
      script.isEmbedded ||
      script.record.hasModuleSyntax ||
      /\.[cm].s$/.test(from.path) ||
      usesIn(script.tree()).uses.some(({ name }) => COMMON_JS.includes(name));
    return isModule
      ? undefined
      : `${from.path} is no module, so its names are global and no import follows them. Use insert and delete.`;
  },
  headerFor({ text, path }) {
    const directives = scriptOf(text, path)
      .tree()
      .body.filter((each) => "directive" in each && each.directive);
    return directives.map(({ start, end }) => `${text.slice(start, end)}\n`).join("");
  },
  keywordOf({ text, path }, statement, entry) {
    const found = scriptOf(text, path)
      .tree()
      .body.find((each) => contains(each, statement));
    const declaration = found?.type === "ExportNamedDeclaration" ? found.declaration : found;
    if (declaration?.type !== "VariableDeclaration") return undefined;
    const isDeclarator = declaration.declarations.some(
      ({ id, start }) => id.type === "Identifier" && start === entry.start,
    );
    return isDeclarator ? `${declaration.kind} ` : undefined;
  },
  modules: scriptModuleRules,
};

/** Whether the package's manifest offers the file, or what is built from it, to those who install it. */
function isEntryPoint(file: ScriptFile): boolean {
  const owner = packageOf(file);
  if (!owner || owner.manifest.private) return false;
  const bare = (path: string) => stemOf(path).replace(OUTER_FOLDER, "");
  const own = bare(slashed(owner.folder, file.path));
  return ENTRY_FIELDS.flatMap((field) => pathsIn(owner.manifest[field])).some((path) => bare(path) === own);
}

/** Whether a pattern among the manifest's `exports`, such as `./lib/*.js`, offers the file. */
function isOfferedByPattern(file: ScriptFile): boolean {
  const owner = packageOf(file);
  if (!owner || owner.manifest.private) return false;
  const own = `./${slashed(owner.folder, file.path)}`;
  return pathsIn(owner.manifest.exports).some((pattern) => {
    const [start = "", end] = pattern.split("*");
    return end !== undefined && own.startsWith(start) && own.endsWith(end);
  });
}

function pathsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return isMap(value) || Array.isArray(value) ? Object.values(value).flatMap(pathsIn) : [];
}

function usesReceiver({ code, path, text }: ImportingFile, name: string): boolean {
  const own = code.outline(path, text)?.declarations.filter((each) => each.name === name && !each.owner) ?? [];
  let isUsed = false;
  walk(scriptOf(text, path).tree(), (node) => {
    isUsed ||= node.type === "ThisExpression" && own.some(({ whole }) => contains(whole, node));
    return node.type !== "ClassBody";
  });
  return isUsed;
}

function atEnd({ text }: ImportingFile, statement: string, gap = true): Splice {
  const end = text.trimEnd().length;
  return { start: end, end: text.length, text: `${end === 0 ? "" : gap ? "\n\n" : "\n"}${statement}\n` };
}

/** On the declaration itself, unless the file lists its exports. */
function addExport(file: ScriptFile, { local, exported }: ExportEntry): Splice[] {
  const { text, path, code } = file;
  const { statements, exports, definedFrom } = readTopLevel(text, path);
  const own = code.outline(path, text)?.declarations.filter(({ name, owner }) => name === local && !owner) ?? [];
  const others = code.outline(path, text)?.declarations.filter(({ name }) => name !== local) ?? [];
  const starts = own.map(({ whole, signature }) => {
    const isStatement = statements.some(({ start, end }) => start === whole.start && end === whole.end);
    const isShared = others.some((other) => other.whole.start === whole.start);
    return isStatement && !isShared ? signature.start : undefined;
  });
  const list = scriptOf(text, path)
    .tree()
    .body.findLast(
      (each) =>
        each.type === "ExportNamedDeclaration" &&
        !each.source &&
        each.specifiers.length > 0 &&
        each.exportKind !== "type",
    );
  const isMarked = exports.some((each) => each.local === local && each.unmark);
  const prefersList = list && !exports.some(({ unmark }) => unmark);
  const canMark = starts.length > 0 && starts.every((start) => start !== undefined) && !isMarked;
  if (canMark && exported === local && !prefersList) return starts.map((start) => insertAt(start, "export "));
  const end = semicolonOf(file);
  if (exported === "default") {
    const isInline = canMark && own.every(({ kind }) => kind === "function" || kind === "class");
    return isInline
      ? starts.map((start) => insertAt(start, "export default "))
      : [atEnd(file, `export default ${local}${end}`)];
  }
  const item = `${definedFrom.has(local) || own.length === 0 ? "" : "type "}${local === exported ? local : `${local} as ${exported}`}`;
  if (list?.type === "ExportNamedDeclaration")
    return insertItem(text, list.specifiers.map(extentOf), list.specifiers.length, item);
  return [atEnd(file, `export {${paddingOf(file)}${item}${paddingOf(file)}}${end}`)];
}

function addToModuleExports(file: ScriptFile, { local, exported }: ExportEntry): Splice[] {
  const { text, path } = file;
  const assignments = scriptOf(text, path)
    .tree()
    .body.flatMap((statement) => {
      const found = exportAssignment(statement);
      return found ? { ...found, statement } : [];
    });
  const item = local === exported ? local : `${exported}: ${local}`;
  const [padding, end] = [paddingOf(file), semicolonOf(file)];
  const whole = assignments.findLast((each) => each.path.length === 0);
  if (whole?.value.type === "ObjectExpression") {
    const items = whole.value.properties.map(extentOf);
    if (items.length > 0) return insertItem(text, items, items.length, item);
    return [{ ...extentOf(whole.value), text: `{${padding}${item}${padding}}` }];
  }
  // A further property would become part of an array or a table, and show up wherever that is gone through.
  if (whole && !isFunctionOrClass(file, whole.value))
    throw refusal(`${path} exports one value as a whole, so it cannot export ${exported} too. Choose another file.`);
  const last = assignments.at(-1);
  if (!last) return [atEnd(file, `module.exports = {${padding}${item}${padding}}${end}`)];
  const holder = whole || text.startsWith("module", last.statement.start) ? "module.exports" : "exports";
  return [atEnd(file, `${holder}.${exported} = ${local}${end}`, last.statement.end < text.trimEnd().length)];
}

/** The `list` of `module.exports = list`, if the file touches its exports nowhere else. */
function soleExportOf(file: ScriptFile): Name | undefined {
  const { text, path, scope } = file;
  const touches = scope.uses.filter(({ name, isDoubtful }) => !isDoubtful && ["module", "exports"].includes(name));
  // An index file is a package's entry point even where no manifest says so.
  if (touches.length !== 1 || basename(stemOf(path)) === "index" || !usesRequire(file)) return undefined;
  if (isOfferedByPattern(file)) return undefined;
  const assignments = scriptOf(text, path).tree().body.map(exportAssignment);
  const value = assignments.find((each) => each?.path.length === 0)?.value;
  return value?.type === "Identifier" && !isFunctionOrClass(file, value)
    ? { name: value.name, at: extentOf(value) }
    : undefined;
}

function requireInFunctions(file: ScriptFile, binding: Binding): Splice[] | undefined {
  const { text, path, scope } = file;
  const firstStatements = new Set<Node>();
  const pending = new Set(scope.uses.filter(({ name }) => name === binding.local).map(({ at }) => at));
  walk(scriptOf(text, path).tree(), (node) => {
    const body = isFunction(node) && node.body?.type === "BlockStatement" ? node.body : undefined;
    const first = body?.body.find((each) => !("directive" in each && each.directive));
    if (!body || !first) return true;
    for (const at of pending) if (contains(body, at) && pending.delete(at)) firstStatements.add(first);
    return false;
  });
  if (pending.size > 0 || [...firstStatements].some(({ start }) => !startsLine(text, start))) return undefined;
  const line = statementFor(file, { ...binding, form: "require" });
  return [...firstStatements].flatMap((first) => {
    const items = scope.statements.find(
      ({ start, specifier }) => start === first.start && specifier === binding.specifier,
    )?.list?.items;
    return items && binding.imported === binding.local
      ? insertItem(text, items, items.length, binding.local)
      : linesBefore(text, first, line);
  });
}

function isFunctionOrClass({ code, path, text }: ScriptFile, written: Node): boolean {
  const { value } = assignmentChain(written);
  if (value.type !== "Identifier") return isFunction(value) || value.type === "ClassExpression";
  return !!code.outline(path, text)?.declarations.some(({ name, role }) => name === value.name && role !== "value");
}
