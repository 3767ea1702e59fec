import { declarationsIn, namesakesIn, toKin } from "#analysis/kin/lookups.ts";
import type { Kin, Occurrence, UseSearch, Verdict } from "#analysis/occurrences/rules.ts";
import type { Declared } from "#analysis/queries/declared.ts";
import { readScriptFacts } from "./kin-facts.ts";
import { modulesOf } from "./kin-modules.ts";

/** How many modules a constructor is followed through. */
const DEEPEST = 4;

interface Type {
  path: string;
  name: string;
}

const isSame = (a: Type, b: Type) => a.path === b.path && a.name === b.name;

/** Whether it is a member of a constructor function: `Queue.prototype.push = ...`, or `this.size = 0` in `Queue`. */
export function isPrototypeMember({ file, declaration, parents }: Declared): boolean {
  if (parents.at(-1)?.role === "callable") return declaration.kind === "property";
  return !!declaration.owner && file.source.text.includes(`${declaration.owner.at(-1)}.prototype`);
}

/** TypeScript 7.1 no longer knows constructor functions, and 5.9 does not know what they inherit. */
export class Prototypes {
  readonly #search: UseSearch;
  #family: Type[] = [];
  #others: Type[] = [];

  constructor(search: UseSearch) {
    this.#search = search;
  }

  /** The member that is read at an offset, where the syntax shows whose instance it is read from. */
  memberReadAt(path: string, offset: number): Declared | undefined {
    const lineage = this.#lineageAt(path, offset);
    const members = lineage.length > 0 ? this.#members() : [];
    return lineage.flatMap((type) => members.filter((each) => isSame(each.type, type)))[0]?.member;
  }

  kinOf(declared: Declared): Kin[] {
    const start = this.#ownerOf(declared);
    const members = this.#members();
    const own = this.#lineageOf(start);
    const roots = own.filter((type) => members.some((each) => isSame(each.type, type)));
    const relatives = members.filter(({ lineage }) => lineage.some((type) => roots.some((root) => isSame(root, type))));
    this.#family = [start, ...relatives.map(({ type }) => type)];
    this.#others = members.filter((each) => !relatives.includes(each)).map(({ type }) => type);
    return relatives.flatMap(({ member, type, lineage }) => {
      if (isSame(type, start)) return toKin("twin", [member]);
      if (own.some((each) => isSame(each, type))) return toKin("base", [member]);
      return toKin(lineage.some((each) => isSame(each, start)) ? "override" : "sibling", [member]);
    });
  }

  /** Settles a member that is read from `this`, from a prototype, or from what `new` gave. */
  judge({ path, at, kind }: Occurrence): Verdict | undefined {
    const lineage = kind === "code" && this.#family.length > 0 ? this.#lineageAt(path, at.start) : [];
    const inheritsFrom = (types: Type[]) => lineage.some((type) => types.some((each) => isSame(each, type)));
    if (inheritsFrom(this.#family)) return "confirmed";
    return inheritsFrom(this.#others) ? "other" : undefined;
  }

  #members(): { member: Declared; type: Type; lineage: Type[] }[] {
    const scripts = this.#search.files.filter((path) => this.#search.client.service.handles(path));
    return namesakesIn(this.#search, scripts)
      .filter((each) => isPrototypeMember(each) || each.parents.at(-1)?.kind === "class")
      .map((member) => ({ member, type: this.#ownerOf(member), lineage: this.#lineageOf(this.#ownerOf(member)) }));
  }

  #lineageAt(path: string, offset: number): Type[] {
    const { client, code } = this.#search;
    const name = client.service.handles(path) && code.derived(path, readScriptFacts)?.receivers.get(offset);
    return name ? this.#lineageOf(this.#resolve({ path, name })) : [];
  }

  #ownerOf({ file, declaration, parents }: Declared): Type {
    return this.#resolve({ path: file.path, name: declaration.owner?.at(-1) ?? parents.at(-1)?.name ?? "" });
  }

  #lineageOf(start: Type): Type[] {
    const lineage = [start];
    for (const { path, name } of lineage) {
      const pairs = this.#search.code.derived(path, readScriptFacts)?.inheritance ?? [];
      const parents = pairs
        .filter(([child]) => child === name)
        .map(([, parent]) => this.#resolve({ path, name: parent }));
      lineage.push(...parents.filter((parent) => !lineage.some((each) => isSame(each, parent))));
    }
    return lineage;
  }

  /** Follows a file's name for a constructor to the file that declares it. */
  #resolve({ path, name }: Type, depth = 0): Type {
    const { code } = this.#search;
    const [declared] = declarationsIn(
      this.#search,
      path,
      (each) => !each.owner && each.role !== "value" && (each.name === name || !!each.exportedAs?.includes(name)),
    );
    if (declared) return { path, name: declared.declaration.name };
    for (const imported of depth < DEEPEST ? (code.links(path)?.imports ?? []) : []) {
      const taken = imported.names.find((each) => (each.alias ?? each).name === name || each.name === "*");
      // `new lib.Queue()` names it as a member of the whole module.
      const exported = imported.alias?.name === name ? "default" : taken?.name === "*" || !taken ? name : taken.name;
      const modules = taken || imported.alias ? modulesOf(code, path, imported) : [];
      const module = modules.find((each) => !each.endsWith(".d.ts"));
      const found = module && this.#resolve({ path: module, name: exported }, depth + 1);
      if (found && found.path !== "") return found;
    }
    return { path: depth === 0 ? path : "", name };
  }
}
