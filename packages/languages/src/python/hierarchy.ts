import type { SymbolRename } from "#analysis/language.ts";
import { tryDefinitionsAt } from "#analysis/queries/mentions.ts";
import type { Name } from "#analysis/syntax/facts.ts";
import { allDeclarations } from "#analysis/syntax/lookup.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { comparePositions, type Place, type Span } from "#lsp-client/protocol/places.ts";

/** A class, or a name that stands for one: `Product = Base` counts as a class with that one base. */
export interface Class extends Place {
  name: string;
  bases: Place[];
  /** Where it declares the name that is being renamed. */
  member: Place | undefined;
}

/** Classes and their bases. The syntax says where a base is named, and the server what that name means. */
export class Hierarchy {
  readonly #rename: SymbolRename;
  readonly #classes = new Map<string, Class[]>();
  readonly #bases = new Map<Class, Promise<Class[]>>();

  constructor(rename: SymbolRename) {
    this.#rename = rename;
  }

  classesIn(path: string): Class[] {
    const classes = this.#classes.get(path) ?? this.#read(path);
    this.#classes.set(path, classes);
    return classes;
  }

  /** The class and all that it inherits from. */
  async lineageOf(start: Class): Promise<Class[]> {
    const lineage = new Set([start]);
    for (const each of lineage) {
      const bases = this.#bases.get(each) ?? this.#basesOf(each);
      this.#bases.set(each, bases);
      for (const base of await bases) lineage.add(base);
    }
    return [...lineage];
  }

  #read(path: string): Class[] {
    const { client, code, oldName } = this.#rename;
    const outline = code.outline(path);
    const document = outline && client.service.sources.read(path)?.document;
    if (!document) return [];
    const placeOf = ({ at }: Name): Place => ({ path, position: document.positionAt(at.start) });
    return allDeclarations(outline.declarations).flatMap((declaration) => {
      const { name, kind, bases, members } = declaration;
      if (kind !== "class" && !bases) return [];
      const member = members.find((each) => each.name === oldName);
      return { ...placeOf(declaration), name, bases: bases?.map(placeOf) ?? [], member: member && placeOf(member) };
    });
  }

  async #basesOf({ bases }: Class): Promise<Class[]> {
    const { client, call } = this.#rename;
    const declarations = await pipelined(bases, (place) => tryDefinitionsAt(client, call, place));
    return declarations.flat().flatMap((span) => this.#classesAt(span));
  }

  #classesAt({ path, range }: Span): Class[] {
    return this.classesIn(path).filter(({ position }) => comparePositions(position, range.start) === 0);
  }
}
