import type { Node } from "oxc-parser";
import { assignmentChain, bindingsIn, definedProperty, isRequireCall, pathIn, pathInExports, walk } from "./nodes.ts";
import type { Script } from "./parser.ts";

/** Whether oxc's module record alone shows that it is a module. */
export function isRecordedModule({ record, isEmbedded }: Script): boolean {
  return isEmbedded || record.staticImports.length + record.staticExports.length + record.importMetas.length > 0;
}

/**
 * Whether its top-level names are its own under every `moduleDetection` option. The rules are those of
 * `isFileProbablyExternalModule` and `setCommonJsModuleIndicator` in TypeScript 5.9.
 */
export function isModule(script: Script): boolean {
  return (
    isRecordedModule(script) || script.tree().body.some(marksModule) || (script.isJavaScript && isCommonJs(script))
  );
}

/** Whether a module declares names for files that do not import it. */
export function addsGlobals(script: Script): boolean {
  const { body } = script.tree();
  const isAugmentation = (node: Node) =>
    node.type === "TSNamespaceExportDeclaration" ||
    (node.type === "TSModuleDeclaration" && (node.global || node.id.type === "Literal"));
  return body.some(isAugmentation) || (script.isJavaScript && assignsToGlobal(script));
}

function marksModule(node: Node): boolean {
  switch (node.type) {
    case "ImportDeclaration":
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
    case "ExportAllDeclaration":
    case "TSExportAssignment":
      return true;
    default:
      return node.type === "TSImportEqualsDeclaration" && node.moduleReference.type === "TSExternalModuleReference";
  }
}

function isCommonJs(script: Script): boolean {
  let isFound = false;
  walk(script.tree(), (node) => {
    const target =
      node.type === "AssignmentExpression" && node.operator === "=" ? pathIn(node.left) : definedProperty(node);
    isFound ||= isRequireCall(node) || (target.length > 1 && pathInExports(target) !== undefined);
    return !isFound;
  });
  return isFound;
}

/** In JavaScript, a top-level `App.start = ...` declares `App` for all files, unless the file has an `App` itself. */
function assignsToGlobal(script: Script): boolean {
  const { body } = script.tree();
  const own = new Set(["module", "exports", "this", ...body.flatMap(namesBoundBy)]);
  return body
    .flatMap((node) => (node.type === "ExpressionStatement" ? assignmentChain(node.expression).targets : []))
    .map(pathIn)
    .some(([root, member]) => root && member && !own.has(root.name));
}

function namesBoundBy(node: Node | null): string[] {
  switch (node?.type) {
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
      return namesBoundBy(node.declaration);
    case "ImportDeclaration":
      return node.specifiers.map(({ local }) => local.name);
    case "VariableDeclaration":
      return node.declarations.flatMap(({ id }) => bindingsIn(id)).map(({ name }) => name.name);
    case "FunctionDeclaration":
    case "ClassDeclaration":
      return node.id ? [node.id.name] : [];
    default:
      return [];
  }
}
