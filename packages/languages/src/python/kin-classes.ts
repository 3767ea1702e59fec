import { declarationsIn, declaredBy, filesSpelling, namesakesIn } from "#analysis/kin/lookups.ts";
import type { Kin, UseSearch } from "#analysis/occurrences/rules.ts";
import { type Declared, keyOf } from "#analysis/queries/declared.ts";
import { tryDefinitionsAt } from "#analysis/queries/mentions.ts";
import type { Name } from "#analysis/syntax/facts.ts";
import { pathParts } from "#analysis/syntax/nodes.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { readPythonFacts } from "./kin-facts.ts";

/** These give a class nothing that it could override, and their stubs are large. */
const MARKER_BASES = ["object", "ABC", "Generic", "Protocol", "TypedDict", "NamedTuple"];

export interface Relative {
  member: Declared;
  relation: Kin["relation"];
}

const baseName = ({ name }: Name) => pathParts(name).at(-1) ?? "";
const hasBase = ({ declaration }: Declared, name: string) =>
  !!declaration.bases?.some((base) => baseName(base) === name);

export function classOf({ file, parents }: Declared): Declared | undefined {
  const declaration = parents.at(-1);
  return declaration?.kind === "class" ? { file, declaration, parents: parents.slice(0, -1) } : undefined;
}

function membersOf({ file, declaration, parents }: Declared, name: string): Declared[] {
  const members = declaration.members.filter((member) => member.name === name);
  return members.map((member) => ({ file, declaration: member, parents: [...parents, declaration] }));
}

/**
 * Classes and their bases. The syntax says where a base is named, and the server what that name means.
 * `Product = Base` counts as a class with that one base.
 */
export class Classes {
  readonly #search: UseSearch;
  /** One object for each class, so that they can be compared. */
  readonly #known = new Map<string, Declared>();
  readonly #bases = new Map<Declared, Promise<Declared[]>>();

  constructor(search: UseSearch) {
    this.#search = search;
  }

  /** The class and all that it inherits from. */
  async lineageOf(start: Declared): Promise<Declared[]> {
    const lineage = new Set([this.#intern(start)]);
    for (const each of lineage) {
      const bases = this.#bases.get(each) ?? this.#basesOf(each);
      this.#bases.set(each, bases);
      for (const base of await bases) lineage.add(base);
    }
    return [...lineage];
  }

  /** The names in its lineage, with those of bases that are not installed. */
  async namesOf(start: Declared): Promise<string[]> {
    const lineage = await this.lineageOf(start);
    return lineage.flatMap(({ declaration: { name, bases = [] } }) => [name, ...bases.map(baseName)]);
  }

  /** The members that it overrides, that override it, and that a Protocol ties to it. `files` hold its name. */
  async relativesOf(member: Declared, files: string[]): Promise<Relative[]> {
    const { name } = member.declaration;
    const owner = classOf(member);
    // A constructor need not match its base's, and another name with two underscores is private to its class.
    const isPrivate = name.startsWith("__") && !name.endsWith("__");
    if (!owner || isPrivate || ["__init__", "__new__"].includes(name)) return [];

    const start = this.#intern(owner);
    const declaring = files.filter((path) => this.#mayDeclare(path, name));
    const owners = namesakesIn(this.#search, declaring, name).flatMap((each) => classOf(each) ?? []);
    const candidates = [...new Set([start, ...owners.map((each) => this.#intern(each))])];
    const protocols = candidates.filter((each) => hasBase(each, "Protocol"));
    const chainOf = async (each: Declared) => {
      const lineage = await this.lineageOf(each);
      const fitting = protocols.filter((protocol) => this.#fits(lineage, protocol));
      return [...new Set([...lineage, ...fitting])].filter((one) => membersOf(one, name).length > 0);
    };

    // Each chain lists the classes in which one class looks for the name, the nearest first.
    const chains = await pipelined(candidates, chainOf);
    const family = new Set([start]);
    for (const relative of family) {
      if (isDependency(this.#search.client.service.disk.root, relative.file.path)) continue;
      chains.push(...(await pipelined(this.#mixersOf(relative), chainOf)));
      for (const each of chains.filter((chain) => chain.includes(relative)).flat()) family.add(each);
    }
    const comesBefore = (a: Declared, b: Declared) =>
      chains.some((chain) => chain.includes(a) && chain.indexOf(a) < chain.indexOf(b));
    family.delete(start);
    return [...family].flatMap((each) => {
      const relation = comesBefore(start, each) ? "base" : comesBefore(each, start) ? "override" : "sibling";
      return membersOf(each, name).map((relative): Relative => ({ member: relative, relation }));
    });
  }

  /** Spares the parse of a file that only calls or reads the name. */
  #mayDeclare(path: string, name: string): boolean {
    const text = this.#search.client.service.sources.read(path)?.text ?? "";
    return offsetsOfWord(text, name).some(
      (offset) => text[offset - 1] !== "." || !"(.)[".includes(text.charAt(offset + name.length)),
    );
  }

  /** The classes that join this one with another base. They need not hold the member's name. */
  #mixersOf({ declaration: { name } }: Declared): Declared[] {
    const { sources } = this.#search.client.service;
    const mayListBases = (path: string) => {
      const source = sources.read(path);
      return offsetsOfWord(source?.text ?? "", name).some((offset) => {
        const line = source?.line(source.document.positionAt(offset).line).trim() ?? "";
        return line.startsWith("class ") ? line.includes(",") : !line.includes("=") && !line.startsWith("from ");
      });
    };
    const found = filesSpelling(this.#search, name)
      .filter(mayListBases)
      .flatMap((path) => declarationsIn(this.#search, path, ({ bases = [] }) => bases.length > 1))
      .filter((each) => hasBase(each, name));
    this.#search.call.footprint.addFiles(found.map(({ file }) => file.path));
    return found;
  }

  /** Whether a class has each of a Protocol's members, and its methods take the arguments that they must. */
  #fits(lineage: Declared[], protocol: Declared): boolean {
    return protocol.declaration.members.every(({ name }) => {
      const [wanted] = membersOf(protocol, name);
      const [found] = lineage.flatMap((each) => membersOf(each, name));
      if (!found) return name === "__slots__";
      const [asked, taken] = [wanted && this.#arityOf(wanted), this.#arityOf(found)];
      return !asked || !taken || (taken.least <= asked.most && asked.least <= taken.most);
    });
  }

  /** Undefined for what is no plain method. */
  #arityOf({ file, declaration }: Declared): { least: number; most: number } | undefined {
    const { functions = [] } = this.#search.code.derived(file.path, readPythonFacts) ?? {};
    const method = functions.find(({ at }) => at.start === declaration.at.start);
    if (!method || method.decorators.some((name) => name !== "abstractmethod" && name !== "override")) return undefined;
    const { parameters } = method;
    const most = parameters.some(({ isRest }) => isRest) ? Number.POSITIVE_INFINITY : parameters.length;
    return { least: parameters.filter(({ isOptional }) => !isOptional).length, most };
  }

  async #basesOf({ file, declaration: { bases = [] } }: Declared): Promise<Declared[]> {
    const { client, call } = this.#search;
    const named = bases.filter((base) => !MARKER_BASES.includes(baseName(base)));
    const spans = await pipelined(named, ({ at }) =>
      tryDefinitionsAt(client, call, { path: file.path, position: file.source.document.positionAt(at.start) }),
    );
    return spans
      .flat()
      .flatMap((span) => declaredBy(this.#search, span) ?? [])
      .map((base) => this.#intern(base));
  }

  #intern(declared: Declared): Declared {
    const known = this.#known.get(keyOf(declared)) ?? declared;
    this.#known.set(keyOf(declared), known);
    return known;
  }
}
