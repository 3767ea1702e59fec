import type { Declaration, Import } from "../../syntax/facts.ts";
import type { Workspace } from "../../workspace.ts";
import type { Declared } from "../declared.ts";
import { parsedFile } from "../outline.ts";
import { splitName } from "./selector.ts";

/** A module is one file, or the files of a package. One that cannot be read has none. */
export interface Module {
  files: string[];
}

/** What a name can stand for. */
export type Meaning = Declared | Module;

export function isDeclared(meaning: Meaning): meaning is Declared {
  return "declaration" in meaning;
}

/** What a name means at the top of a file, following imports to the declaration. `except` is passed over. */
export function boundIn(workspace: Workspace, path: string, name: string, except?: Declaration): Meaning[] {
  const own = topLevel(workspace, path).filter(
    ({ declaration }) => declaration.name === name && declaration.at.start !== except?.at.start,
  );
  return own.length > 0 ? own : imported(workspace, path, name, new Set(), { isFromOutside: false });
}

/** What a name means to those who import a module. `seen` ends cycles of re-exports. */
export function exportedBy(workspace: Workspace, { files }: Module, name: string, seen = new Set<string>()): Meaning[] {
  const unseen = files.filter((path) => !seen.has(`${path}:${name}`));
  for (const path of unseen) seen.add(`${path}:${name}`);
  const declared = unseen.flatMap((path) => topLevel(workspace, path));
  const exported = declared.filter(
    ({ declaration }) =>
      (declaration.name === name && declaration.isExported) || declaration.exportedAs?.includes(name),
  );
  if (exported.length > 0) return exported;
  for (const path of unseen) {
    const passedOn = imported(workspace, path, name, seen, { isFromOutside: true });
    if (passedOn.length > 0) return passedOn;
  }
  return declared.filter(({ declaration }) => declaration.name === name);
}

function topLevel(workspace: Workspace, path: string): Declared[] {
  const file = parsedFile(workspace, path);
  if (!file) return [];
  return file.declarations
    .filter(({ role, owner }) => role !== "block" && !owner)
    .map((declaration) => ({ file, declaration, parents: [] }));
}

function imported(
  workspace: Workspace,
  path: string,
  name: string,
  seen: Set<string>,
  { isFromOutside }: { isFromOutside: boolean },
): Meaning[] {
  const { code } = workspace;
  const moduleOf = (statement: Import): Module => {
    const files = code.resolve(path, statement);
    return { files: Array.isArray(files) ? files : [] };
  };
  const imports = (code.links(path)?.imports ?? []).filter(({ isReexport }) => isReexport || !isFromOutside);
  const wildcards: Module[] = [];
  const named: Meaning[] = [];
  for (const statement of imports) {
    const { names, alias, specifier } = statement;
    if (names.length === 0 && (alias?.name ?? splitName(specifier).at(-1)) === name) named.push(moduleOf(statement));
    for (const taken of names) {
      if (taken.name === "*" && !taken.alias) wildcards.push(moduleOf(statement));
      if ((taken.alias ?? taken).name !== name) continue;
      const module = moduleOf({ ...statement, names: [taken] });
      // The name may be that of a module inside the package.
      const inner = module.files.filter((file) => code.modulePath(file)?.at(-1) === taken.name);
      const outer = module.files.filter((file) => !inner.includes(file));
      const found =
        taken.name === "*"
          ? [module]
          : exportedBy(workspace, outer.length > 0 ? { files: outer } : module, taken.name, seen);
      named.push(...(found.length > 0 ? found : [{ files: inner }]));
    }
  }
  if (named.length > 0) return named;
  return wildcards.flatMap((module) => exportedBy(workspace, module, name, seen));
}
