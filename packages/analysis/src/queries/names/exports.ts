import { uniqueBy } from "#lsp-client/collections.ts";
import type { Declaration, Import } from "../../syntax/facts.ts";
import type { Workspace } from "../../workspace.ts";
import { holds } from "../declared.ts";
import { parsedFile } from "../outline.ts";
import { exportedBy, isDeclared, type Meaning, type Module } from "./bindings.ts";

/** One name that a module offers. */
export interface Export {
  name: string;
  /** Undefined where the import that it comes through cannot be followed. A name of `*` stands for all of such an import. */
  meaning: Meaning | undefined;
  /** The specifier of the import that it comes through. */
  through?: string;
}

/** All that a module exports, its own declarations first. */
export function exportsOf(workspace: Workspace, { files }: Module, seen = new Set<string>()): Export[] {
  const unseen = files.filter((path) => !seen.has(path));
  for (const path of unseen) seen.add(path);
  const own = unseen.flatMap((path) => {
    const file = parsedFile(workspace, path);
    return (
      (file?.declarations ?? [])
        .filter(({ isExported, role, owner }) => isExported && role !== "block" && !owner)
        // A namespace with a string for its name adds to another module.
        .filter(
          ({ role, at }) =>
            role !== "namespace" || !/["']/.test(file?.source.text.slice(at.start - 1, at.start + 1) ?? ""),
        )
        .flatMap((declaration) => {
          const { name, exportedAs = [], hidesOwnName } = declaration;
          const meaning = file && { file, declaration, parents: [] };
          return [...(hidesOwnName ? [] : [name]), ...exportedAs].map((each) => ({ name: each, meaning }));
        })
    );
  });
  const passedOn = unseen.flatMap((path) => reexportsOf(workspace, path, seen));
  return uniqueBy<Export>([...own, ...passedOn], ({ name, through }) => (name === "*" ? `* ${through}` : name));
}

/** Where every import can be imported in turn, only some are there for that. One inside a function or a class is not. */
export function isMeantForOthers(
  workspace: Workspace,
  path: string,
  imported: Import,
  isFromWorkspace: boolean,
): boolean {
  const rule = workspace.languageOfFile(path)?.reading?.isMeantForOthers;
  if (!rule) return true;
  const isAround = ({ role, whole }: Declaration) =>
    (role === "callable" || role === "type") && holds(whole, imported.statement.start);
  return rule(imported, path, isFromWorkspace) && !workspace.code.outline(path)?.declarations.some(isAround);
}

/** The names that a file takes from other modules in order to offer them. */
export function reexportsOf(workspace: Workspace, path: string, seen = new Set([path])): Export[] {
  const { code } = workspace;
  const rules = workspace.languageOfFile(path)?.reading;
  return (code.links(path)?.imports ?? []).flatMap((statement) => {
    if (!statement.isReexport || statement.within?.length) return [];
    const resolution = code.resolve(path, statement);
    const module = { files: Array.isArray(resolution) ? resolution : [] };
    const through = statement.specifier;
    if (!isMeantForOthers(workspace, path, statement, module.files.length > 0)) return [];
    if (statement.names.length === 0) return { name: statement.alias?.name ?? "*", meaning: undefined, through };
    return statement.names.flatMap(({ name, alias }): Export | Export[] => {
      if (name !== "*") {
        const meanings = exportedBy(workspace, module, name);
        return { name: alias?.name ?? name, meaning: meanings.find(isDeclared) ?? meanings[0], through };
      }
      if (alias) return { name: alias.name, meaning: module, through };
      if (module.files.length === 0) return { name, meaning: undefined, through };
      const source = parsedFile(workspace, module.files[0] as string);
      const listed = source && rules?.wildcardNames?.(source);
      return exportsOf(workspace, module, seen)
        .filter((inner) => listed?.includes(inner.name) ?? inner.name !== "default")
        .map((inner) => ({ ...inner, through }));
    });
  });
}
