import { basename, extname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import type { Node } from "oxc-parser";
import type { EntryRules, Reading } from "#analysis/impact/rules.ts";
import { memoized } from "#analysis/impact/survey.ts";
import { folderWith } from "#analysis/impact/test-paths.ts";
import { holds } from "#analysis/queries/declared.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import { tableOf } from "#analysis/syntax/module-paths.ts";
import { isComponent, scriptOf } from "../web/syntax.ts";
import { BuiltFrom } from "./built-from.ts";
import { SCRIPT_CONVENTIONS } from "./conventions.ts";
import { assignmentChain, extentOf, isFunction, pathIn, pathInExports, unwrapped, walk } from "./syntax/nodes.ts";
import { dialectOf } from "./syntax/parser.ts";

/** A tool reads all that such a file exports. */
const TOOL_FILE = /^\.|\.(stories|config|conf)\.|^(gulp|Grunt)file\./;
const TYPE_TEST = /\.(tst|test-d)\.tsx?$/;
const CONFIGURATIONS = ["tsconfig.json", "jsconfig.json"];

export function scriptEntries(reading: Reading): EntryRules {
  const { root, code, sources } = reading;
  const builds = new BuiltFrom(reading);
  const layoutOf = memoized(
    (path: string) => code.derived(path, readLayout) ?? { exportEntries: [], statements: [], wrappers: [] },
  );
  const textOf = (path: string) => sources.readIfText(path)?.text ?? "";

  return {
    needsImports: true,
    selves: "this super",
    constructors: "constructor",
    erasesTypes: true,
    privateNames: "#*",
    conventions: SCRIPT_CONVENTIONS,
    protocols: "toJSON toString valueOf then next return throw",
    plainBases: "*Error",
    isEntryPoint({ file: { path, source }, declaration: { name, whole, at, signature, isExported }, parents }) {
      const lead = source.text.slice(whole.start, at.start);
      const isAmbient =
        dialectOf(path) === "dts" ||
        TYPE_TEST.test(path) ||
        [signature, ...parents.map((each) => each.signature)].some(({ start, end }) =>
          /^(export )?declare /.test(source.text.slice(start, end)),
        );
      // A component's exports are its props, and a serverless platform calls `handler`.
      const isReadByTool =
        parents.length === 0 &&
        isExported &&
        (isComponent(path) ? lead.startsWith("export") : TOOL_FILE.test(basename(path)) || name === "handler");
      return isAmbient || isReadByTool || lead.includes("@") || lead.includes("override ");
    },
    isExportEntry: (path, offset) => layoutOf(path).exportEntries.some((entry) => holds(entry, offset)),
    isModuleValue(path, { names, alias, at, statement, isReexport }) {
      if (names.length > 0 || alias || isReexport) return false;
      // One that is a statement by itself is there for its effects.
      const [lead, rest] = [textOf(path).slice(statement.start, at.start), textOf(path).slice(at.end, statement.end)];
      return lead.includes("(") && !(/^(await )?(require|import)\(.$/.test(lead) && /^.\);?$/.test(rest));
    },
    offers: () => builds.packages.flatMap((folder) => builds.entriesOf(folder)).map((path) => ({ path })),
    isPublic: () => false,
    resolve: (path, imported) => builds.resolve(path, imported),
    isNested({ file, declaration: { isExported, owner, at } }) {
      const { statements, wrappers } = layoutOf(file.path);
      return (isExported || owner ? wrappers : statements).some((each) => holds(each, at.start));
    },
    isUnchecked(path) {
      const text = textOf(path);
      if (text.includes("@ts-nocheck")) return true;
      if (![".js", ".mjs", ".cjs", ".jsx"].includes(extname(path)) || text.includes("@ts-check")) return false;
      const folder = folderWith(root, path, CONFIGURATIONS);
      return (
        !folder ||
        !CONFIGURATIONS.some((name) => tableOf(tableOf(parse(textOf(join(folder, name)))).compilerOptions).checkJs)
      );
    },
  };
}

interface Layout {
  /** Where it exports names that it declares or imports elsewhere. */
  exportEntries: Extent[];
  /** Its top-level statements that declare nothing. */
  statements: Extent[];
  /** The functions that are given a `module` or `exports` of their own, as a bundle's parts are. */
  wrappers: Extent[];
}

function readLayout(text: string, path: string): Layout {
  const { body } = scriptOf(text, path).tree();
  const namesIn = (written: Node): Node[] => {
    const value = unwrapped(written);
    if (value.type === "Identifier") return [value];
    const properties = value.type === "ObjectExpression" ? value.properties : [];
    return properties.filter((each) => each.type === "Property" && each.value.type === "Identifier");
  };
  const entries = body.flatMap((statement): Node[] => {
    if (statement.type === "ExportNamedDeclaration") return statement.specifiers;
    if (statement.type === "ExportDefaultDeclaration")
      return statement.declaration.type === "Identifier" ? [statement.declaration] : [];
    if (statement.type === "TSExportAssignment")
      return statement.expression.type === "Identifier" ? [statement.expression] : [];
    if (statement.type !== "ExpressionStatement") return [];
    const { targets, value } = assignmentChain(statement.expression);
    const depths = targets.map((target) => pathInExports(pathIn(target))?.length);
    if (depths.includes(0)) return namesIn(value);
    return depths.includes(1) && value.type === "Identifier" ? [statement] : [];
  });
  const statements = body.filter(({ type }) => type.endsWith("Statement") || type === "ExportDefaultDeclaration");
  const wrappers: Extent[] = [];
  const isModule = (parameter: Node) =>
    parameter.type === "Identifier" && ["module", "exports"].includes(parameter.name);
  for (const statement of statements) {
    walk(statement, (node) => {
      const isWrapper = isFunction(node) && node.params.some(isModule);
      if (isWrapper) wrappers.push(extentOf(node));
      return !isWrapper;
    });
  }
  return { exportEntries: entries.map(extentOf), statements: statements.map(extentOf), wrappers };
}
