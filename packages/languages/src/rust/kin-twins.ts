import {
  filesHolding,
  hasSameContainer,
  isSameDeclaration,
  leadsTo,
  namesakesIn,
  toKin,
} from "#analysis/kin/lookups.ts";
import type { Kin, UseSearch } from "#analysis/occurrences/rules.ts";
import { type Declared, holds, isLocal } from "#analysis/queries/declared.ts";
import type { Declaration } from "#analysis/syntax/facts.ts";
import { pathParts } from "#analysis/syntax/nodes.ts";

/** The trait that it is declared in or for. */
function traitOf({ parents }: Declared): string | undefined {
  const parent = parents.at(-1);
  if (parent?.kind === "trait") return parent.name;
  return parent?.role === "block" ? pathParts(parent.bases?.[0]?.name ?? "").at(-1) : undefined;
}

export function attributesBefore({ file }: Declared, { whole, signature }: Declaration): string {
  return file.source.text.slice(whole.start, signature.start);
}

/** What rust-analyzer does not see: the same item, or a trait's other implementations, under another `cfg`. */
export function conditionalKin(search: UseSearch, declared: Declared): Kin[] {
  const rust = search.files.filter((path) => path.endsWith(".rs"));
  const namesakes = namesakesIn(search, rust).filter((each) => !isLocal(each) && !isSameDeclaration(each, declared));
  const trait = traitOf(declared);
  if (trait) {
    const members = [declared, ...namesakes].filter((each) => traitOf(each) === trait);
    const declaring = members.filter(({ parents }) => parents.at(-1)?.kind === "trait");
    // With two traits of one name, only the server can tell whose an implementation is.
    if (declaring.length !== 1) return [];
    return members.slice(1).flatMap((each) => {
      const relation = declaring.includes(each) ? "base" : declaring.includes(declared) ? "override" : "sibling";
      return toKin(relation, [each]);
    });
  }
  const isTwin = (other: Declared) => {
    if (traitOf(other) || !hasSameContainer(other, declared) || !isSameNamespace(other, declared)) return false;
    if (other.file.path === declared.file.path) return isConditional(search, other) && isConditional(search, declared);
    const [own, others] = [standsFor(search, declared), standsFor(search, other)];
    return own.some((place) => others.includes(place));
  };
  return toKin("twin", namesakes.filter(isTwin));
}

/** A type, a macro, a field and a value may share a name. */
function isSameNamespace(a: Declared, b: Declared): boolean {
  const spaceOf = ({ declaration: { kind, role } }: Declared) =>
    kind === "macro" || kind === "field" ? kind : role === "type" || role === "namespace" ? "type" : "value";
  return spaceOf(a) === spaceOf(b);
}

function isConditional({ code }: UseSearch, declared: Declared): boolean {
  const { file, declaration, parents } = declared;
  const isInMacro = code.outline(file.path)?.macros?.some((macro) => holds(macro, declaration.at.start));
  return !!isInMacro || [...parents, declaration].some((each) => attributesBefore(declared, each).includes("cfg"));
}

/**
 * The ways in which a module under a `cfg` offers an item to the file that declares it: by the module's own name or
 * alias, or by a `use` of the item. Two modules that offer it in one way replace each other.
 */
function standsFor(search: UseSearch, { file, declaration, parents }: Declared): string[] {
  const { code } = search;
  const name = (parents[0] ?? declaration).name;
  return filesHolding(search, "mod").flatMap((path) => {
    const text = search.client.service.sources.read(path)?.text ?? "";
    const imports = text.includes("cfg") ? (code.links(path)?.imports ?? []) : [];
    const modules = imports.filter(
      (each) => (each.kind === "mod" || each.kind === "path") && leadsTo(code.resolve(path, each), [file.path]),
    );
    return modules.flatMap(({ alias, specifier }) => {
      const module = alias?.name ?? specifier;
      const conditional = namesakesIn(search, [path], module).some((each) => isConditional(search, each));
      const offered = imports.flatMap((use) => {
        if (use.kind !== "use") return [];
        if (pathParts(use.specifier).at(-1) !== module)
          return use.names.flatMap((each) => (each.name === module && each.alias?.name) || []);
        return (
          use.alias?.name ??
          (use.names.some((each) => each.name === "*" || (each.name === name && !each.alias)) ? "*" : [])
        );
      });
      return conditional ? [module, ...offered].map((way) => `${path}:${way}`) : [];
    });
  });
}
