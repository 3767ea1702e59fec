import { isFailure } from "#lsp-client/errors.ts";
import type { Name } from "../../syntax/facts.ts";
import type { Scope } from "../../workspace.ts";
import { type Declared, declaredAt, keyOf } from "../declared.ts";
import { tryDefinitionsAt } from "../mentions.ts";
import { clientFor } from "../navigator.ts";
import { parsedFile } from "../outline.ts";
import { isDefinition, toSymbols } from "./matching.ts";
import { type Lineage, searchOrder } from "./member-order.ts";
import type { Segment } from "./selector.ts";

/** How many variables such as `Base = Enum` are followed to a type. */
const MOST_ALIASES = 4;

/** The declarations of one type. A base that could not be found has none. */
export interface Ancestor {
  name: string;
  declared: Declared[];
  /** It is a base of so many types that it was not looked for. */
  isRoot?: boolean;
}

/** What inheritance needs to know of names. */
interface Types {
  typeNamed(place: Declared, written: string): Promise<Declared[]>;
  ownMember(type: Declared[], segment: Segment): Promise<Declared[]>;
  blocksOf(type: Declared[]): Promise<Declared[]>;
}

/** A namespace can be mixed into a class. */
export function canBeBase({ declaration }: Declared): boolean {
  return declaration.role === "type" || declaration.role === "namespace";
}

/** The types that a type extends. The server is asked only for a base that the imports do not lead to. */
export class Inheritance {
  readonly #scope: Scope;
  readonly #types: Types;

  constructor(scope: Scope, types: Types) {
    this.#scope = scope;
    this.#types = types;
  }

  /** A type's own member of that name, or else the one that it inherits. */
  async member(type: Declared[], segment: Segment): Promise<Declared[]> {
    const own = await this.#types.ownMember(type, segment);
    if (own.length > 0) return own;
    const bySyntax = await this.#inherited(type, segment, false);
    if (bySyntax.unknown.length === 0) return bySyntax.found;
    try {
      return (await this.#inherited(type, segment, true)).found;
    } catch (error) {
      if (!isFailure(error, "unsupported")) throw error;
      this.#scope.call.gaps.add({ kind: "unknown bases", names: bySyntax.unknown, cause: error.message });
      return bySyntax.found;
    }
  }

  /** A type's bases and theirs, in the order in which a member is looked for. Those in one inner list have equal rank. */
  async ancestors(type: Declared[], asksServer: boolean, rootTypes: string[] = []): Promise<Ancestor[][]> {
    const lineage = await this.#lineage(type, { asksServer, rootTypes }, new Map());
    return searchOrder(lineage, this.#orderOf(type)).slice(1);
  }

  #orderOf(type: Declared[]) {
    return this.#scope.workspace.code.languageOf(type[0]?.file.path ?? "")?.memberOrder;
  }

  /** The member, and the bases before it that could not be searched. */
  async #inherited(type: Declared[], segment: Segment, asksServer: boolean) {
    const unknown: string[] = [];
    let abstract: Declared[] = [];
    for (const level of await this.ancestors(type, asksServer)) {
      const found: Declared[] = [];
      for (const { name, declared } of level) {
        if (declared.length === 0) unknown.push(name);
        else found.push(...(await this.#types.ownMember(declared, segment)));
      }
      // In that order an interface comes before the superclass, whose method is the one that runs.
      const isAbstract =
        this.#orderOf(type) === "last base first" &&
        found.every((each) => each.declaration.role === "callable" && !isDefinition(each));
      if (found.length > 0 && !isAbstract) return { found, unknown };
      if (abstract.length === 0) abstract = found;
    }
    return { found: abstract, unknown };
  }

  /** A type whose lineage is still being built is in `known` as undefined, so that a cycle of bases ends. */
  async #lineage(
    type: Declared[],
    how: { asksServer: boolean; rootTypes: string[] },
    known: Map<string, Lineage<Ancestor> | undefined>,
  ): Promise<Lineage<Ancestor>> {
    const first = type[0] as Declared;
    known.set(keyOf(first), undefined);
    const bases: Lineage<Ancestor>[] = [];
    for (const part of [...type, ...(await this.#types.blocksOf(type))]) {
      for (const base of part.declaration.bases ?? []) {
        let declared = await this.#types.typeNamed(part, base.name);
        const isRoot = declared.length === 0 && how.rootTypes.includes(base.name.split(/\.|::/).at(-1) ?? "");
        if (declared.length === 0 && how.asksServer && !isRoot) declared = await this.#typeByServer(part, base);
        const key = declared[0] ? keyOf(declared[0]) : base.name;
        if (!known.has(key)) {
          const unknown = { type: { name: base.name, declared, isRoot }, bases: [] };
          known.set(key, declared[0] ? await this.#lineage(declared, how, known) : unknown);
        }
        const lineage = known.get(key);
        if (lineage && !bases.includes(lineage)) bases.push(lineage);
      }
    }
    return { type: { name: first.declaration.name, declared: type }, bases };
  }

  async #typeByServer({ file }: Declared, base: Name, aliasesLeft = MOST_ALIASES): Promise<Declared[]> {
    const { workspace, call } = this.#scope;
    const client = await clientFor(this.#scope, file.path, "textDocument/definition");
    const place = { path: file.path, position: file.source.document.positionAt(base.at.start) };
    const found = (await tryDefinitionsAt(client, call, place)).flatMap(({ path, range }) => {
      workspace.searchMemory.noteHost(path, file.path);
      const home = parsedFile(workspace, path);
      return (home && declaredAt(home, home.source.document.offsetAt(range.start))) ?? [];
    });
    const types = found.filter(canBeBase);
    const [alias] = types.length === 0 && aliasesLeft > 0 ? found : [];
    const aliased = alias?.declaration.bases?.[0];
    if (alias && aliased) return this.#typeByServer(alias, aliased, aliasesLeft - 1);
    // An interface may be declared in parts. Otherwise two are a library's stub and its source.
    if (types.every(({ declaration }) => declaration.kind === "interface")) return types;
    return toSymbols(workspace, types)[0] ?? [];
  }
}
