import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { OpenFile } from "../../imports/editor.ts";
import type { Binding, NameUse, Splice, WrittenBinding } from "../../imports/rules.ts";
import type { Extent, Name } from "../../syntax/facts.ts";
import { regionAt } from "../../syntax/lookup.ts";
import type { ModuleMove } from "./move.ts";
import type { DottedPath } from "./rules.ts";

/** A name that code reaches through its module: `cart.total`, `shop.cart.total`. */
export interface Qualified extends Pick<DottedPath, "replaces"> {
  binding: WrittenBinding;
  qualifier: Extent;
  modules: string[];
  /** Undefined where the module itself is the value. */
  member: Name | undefined;
}

/** Each use of a module of the workspace through an import of it. */
export function qualifiedIn({ files, rules }: ModuleMove, { path, text, scope }: OpenFile): Qualified[] {
  const free = new Map(scope.uses.map((use) => [use.at.start, use]));
  const written = files.topLevel(rules, path, text).paths;
  const heads = new Set(written.map(({ parts }) => parts[0]?.at.start));
  // A module that `__all__` lists is still reached by its name. One in a template may be put to any use.
  const isBare = ({ at, isDoubtful }: NameUse) => !heads.has(at.start) && !(isDoubtful && rules.offersEverything);
  const bare = scope.uses.filter(isBare).map((use): DottedPath => ({ parts: [use] }));
  const resolved = new Map<string | undefined, string[]>();
  const modulesOf = (binding: WrittenBinding, parts: Name[]) => {
    const specifier = rules.moduleOf(
      binding,
      parts.map(({ name }) => name),
    );
    if (!resolved.has(specifier)) resolved.set(specifier, files.targetsOf(path, specifier));
    return resolved.get(specifier) ?? [];
  };
  return [...written, ...bare].flatMap(({ parts: [head, ...rest], replaces }) => {
    const bindings = head && free.has(head.at.start) ? scope.imports : scope.otherImports;
    const binding = bindings.find(({ local, kind }) => local === head?.name && kind !== "reexport");
    if (!head || !binding) return [];
    for (let length = rest.length; length >= 0; length--) {
      const modules = modulesOf(binding, rest.slice(0, length));
      if (modules.length === 0) continue;
      const qualifier = { start: head.at.start, end: (rest[length - 1] ?? head).at.end };
      return {
        binding,
        qualifier,
        modules,
        member: rest[length],
        replaces: length === rest.length - 1 ? replaces : undefined,
      };
    }
    return [];
  });
}

/** Calls an imported name by its own again, in the file that now declares it. */
export function renamed(move: ModuleMove, { path, text }: OpenFile, uses: Name[], name: string): Splice[] {
  const { shorthands } = move.files.topLevel(move.rules, path, text);
  return uses.map((use) => ({
    ...use.at,
    text: shorthands.has(use.at.start) && use.name !== name ? `${use.name}: ${name}` : name,
  }));
}

/** The import by which a file holds a module as a whole, under a name that means nothing else there or in the `arriving` code. */
export function moduleImport(
  { files, rules }: ModuleMove,
  file: OpenFile,
  like: Binding,
  module: string,
  arriving = "",
) {
  const own = file.scope.imports.find((each) => files.targetsOf(file.path, rules.moduleOf(each, []))[0] === module);
  if (own) return { binding: { ...own, isTypeOnly: own.isTypeOnly && like.isTypeOnly }, qualifier: own.local };
  const specifier = files.specifierOf(file.path, module);
  const { code } = files.workspace;
  const isFreeIn = (text: string, name: string) => {
    const offsets = offsetsOfWord(text, name).filter((offset) => text[offset - 1] !== ".");
    return offsets.every((offset) => regionAt(code.outline(file.path, text)?.regions ?? [], offset));
  };
  const isFree = (name: string) => isFreeIn(file.text, name) && isFreeIn(arriving, name);
  const plain = rules.importLike(like, specifier);
  const { local } = plain.binding;
  if (isFree(local) || (local === like.local && plain.qualifier !== local)) return plain;
  let number = 2;
  while (!isFree(`${local}${number}`)) number++;
  return rules.importLike(like, specifier, `${local}${number}`);
}
