import { basename, dirname, join } from "node:path";
import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Node } from "web-tree-sitter";
import type { PathRules } from "#analysis/changes/paths/rules.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { FileMove } from "#analysis/language.ts";
import { partsBelow } from "#analysis/syntax/module-paths.ts";
import { editsOf, type Replacement } from "#lsp-client/edits/text-edits.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { toWorkspaceEdit } from "#lsp-client/protocol/places.ts";

const PACKAGE_NAME = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;

/** A top-level type, with its package and its name before and after a move. */
interface Type {
  path: string;
  name: string;
  newName: string;
  package: string;
  newPackage: string;
}

const qualified = (...parts: string[]) => parts.filter(Boolean).join(".");

/** Class names in XML, service files and `Class.forName` are left to the text search. */
export const javaPaths: PathRules = {
  fileTypes: [".java"],
  names: (move, code) => {
    const types = move.files.flatMap((path) => typeAt(code, path, move.newPathOf(path)));
    const names = types.map(
      (type) => [qualified(type.package, type.name), qualified(type.newPackage, type.newName)] as const,
    );
    return [...new Map(names)].map(([from, to]) => ({ from, to }));
  },
};

function typeAt(code: CodeIndex, path: string, newPath: string): Type[] {
  const outline = path.endsWith(".java") && newPath.endsWith(".java") ? code.outline(path) : undefined;
  if (!outline) return [];
  const old = outline.namespace ?? [];
  const root = join(dirname(path), ...old.map(() => ".."));
  // In another source root, the package starts after the folder that is named like this one.
  const folders = partsBelow(root, dirname(newPath));
  const now = folders[0] === ".." ? folders.slice(folders.lastIndexOf(basename(root)) + 1) : folders;
  const isKnown = join(root, ...old) === dirname(path) && now.every((part) => PACKAGE_NAME.test(part));
  const [name, newName] = [basename(path, ".java"), basename(newPath, ".java")];
  return [{ path, name, newName, package: old.join("."), newPackage: (isKnown ? now : old).join(".") }];
}

/** jdtls 1.57 offers no edit for a move into a folder that does not exist yet. A rename in place is left to it. */
export async function moveToPackage({ server, code, from, to }: FileMove): Promise<WorkspaceEdit | undefined> {
  const newPathOf = (path: string) => (isInside(from, path) ? to + path.slice(from.length) : path);
  const typesOf = (paths: string[]) => paths.flatMap((path) => typeAt(code, path, newPathOf(path)));
  const moved = typesOf(server.files.filter((path) => isInside(from, path))).filter(
    (type) => type.package !== type.newPackage,
  );
  if (moved.length === 0) return undefined;

  const packages = new Set(moved.map((type) => type.package));
  const folders = new Set(moved.map(({ path }) => basename(dirname(path))));
  const peers = typesOf(server.files.filter((path) => folders.has(basename(dirname(path))))).filter((type) =>
    packages.has(type.package),
  );
  const emptied = new Map(moved.map((type) => [type.package, type.newPackage]));
  for (const type of peers) if (type.package === type.newPackage) emptied.delete(type.package);
  const words = [...moved.map(({ name }) => name), ...emptied.keys()].filter(Boolean);
  const users = new Set([
    ...moved.map(({ path }) => path),
    ...words.flatMap((word) => server.sources.mentioning(server.files, word)),
  ]);
  return toWorkspaceEdit(
    typesOf([...users]).flatMap((user) => {
      const text = server.sources.readIfText(user.path)?.text ?? "";
      const replacements = code.grammars.get("java").parse(text, (root) => rewrite(root, user, peers, emptied));
      return editsOf(user.path, text, replacements);
    }),
  );
}

const replacing = (node: Node, text: string): Replacement => ({ start: node.startIndex, end: node.endIndex, text });
const nameIn = (statement: Node) => statement.namedChildren.find(({ type }) => type.endsWith("identifier"));

/** `types` are those of the packages that the move takes from. `emptied` gives the new name of each that moves whole. */
function rewrite(root: Node, user: Type, types: Type[], emptied: Map<string, string>): Replacement[] {
  const declaration = root.children.find(({ type }) => type === "package_declaration");
  const imports = root.children.filter(({ type }) => type === "import_declaration");
  const wildcards = imports.filter((node) => node.namedChildren.some(({ type }) => type === "asterisk"));
  const opened = wildcards.flatMap((node) => nameIn(node) ?? []);
  const imported = new Set(imports.filter((node) => !wildcards.includes(node)).map((node) => nameIn(node)?.text));
  const replacements = opened.flatMap((node) =>
    emptied.has(node.text) ? replacing(node, emptied.get(node.text) ?? "") : [],
  );

  const byFullName = new Map(types.map((type) => [qualified(type.package, type.name), type]));
  const isTaken = (name: string) => [...imported].some((full) => full?.endsWith(`.${name}`) && !byFullName.has(full));
  const isSeen = (type: Type) =>
    type.package === user.package ||
    imported.has(qualified(type.package, type.name)) ||
    opened.some(({ text }) => text === type.package);
  const seen = new Map(types.filter((type) => isSeen(type) && !isTaken(type.name)).map((type) => [type.name, type]));
  const used = new Set<Type>();
  for (const node of root.descendantsOfType(["identifier", "type_identifier"])) {
    const isMember = node.previousSibling?.type === ".";
    const type = isMember ? byFullName.get(qualifiedAt(node)) : seen.get(node.text);
    if (!type) continue;
    const start = isMember ? (node.parent?.startIndex ?? node.startIndex) : node.startIndex;
    const text = isMember ? qualified(type.newPackage, type.newName) : type.newName;
    if (type.name !== type.newName || (isMember && type.package !== type.newPackage))
      replacements.push({ start, end: node.endIndex, text });
    if (!isMember) used.add(type);
  }

  const openedAfter = opened.map(({ text }) => emptied.get(text) ?? text);
  const added = [...used]
    .filter(({ newPackage }) => newPackage !== user.newPackage && !openedAfter.includes(newPackage))
    .filter((type) => type.newPackage && !imported.has(qualified(type.package, type.name)))
    .map((type) => `import ${type.newPackage}.${type.newName};`)
    .sort();
  const last = imports.at(-1) ?? declaration;
  const opening = declaration || !user.newPackage ? "" : `package ${user.newPackage};\n\n`;
  const packageName = declaration && nameIn(declaration);
  if (packageName && user.package !== user.newPackage) {
    replacements.push(user.newPackage ? replacing(packageName, user.newPackage) : replacing(declaration, ""));
  }
  const top = opening + (last || added.length === 0 ? "" : `${added.join("\n")}\n\n`);
  if (top) replacements.push({ start: 0, end: 0, text: top });
  if (last && added.length > 0) {
    const gap = last === declaration ? "\n\n" : "\n";
    replacements.push({ start: last.endIndex, end: last.endIndex, text: gap + added.join("\n") });
  }
  return replacements;
}

/** The dotted name that ends in this identifier. */
function qualifiedAt(name: Node): string {
  const isLast = name.parent?.lastChild?.id === name.id;
  return isLast && name.parent ? name.parent.text.replace(/\s/g, "") : "";
}
