import { dirname } from "node:path";
import { uniqueBy } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { ancestors, isDependency } from "#lsp-client/files/paths.ts";
import type { Name } from "../../syntax/facts.ts";
import type { Scope } from "../../workspace.ts";
import { type Declared, declaredAt, declaredIn, keyOf } from "../declared.ts";
import { tryDefinitionsAt } from "../mentions.ts";
import { clientFor } from "../navigator.ts";
import { parsedFile } from "../outline.ts";
import { boundIn, exportedBy, isDeclared, type Meaning, type Module } from "./bindings.ts";
import { candidatesIn, filesFor, isCopy } from "./candidates.ts";
import {
  declares,
  endsWith,
  fitting,
  isDefinition,
  moduleNames,
  namesOf,
  preferring,
  toSymbols,
  withHints,
} from "./matching.ts";
import { type Lineage, searchOrder } from "./member-order.ts";
import { parseSegments, type Segment } from "./selector.ts";

const MOST_SEGMENTS = 32;

/** The declarations of one type. A base that could not be found has none. */
interface Ancestor {
  name: string;
  declared: Declared[];
}

/** A namespace can be mixed into a class. */
function canBeBase({ declaration }: Declared): boolean {
  return declaration.role === "type" || declaration.role === "namespace";
}

/** Follows a qualified name as code would: through re-exports, aliases and the types that a type extends. */
export class NamePaths {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  /** What a name leads to that no declaration bears itself. With `path`, it starts from the names of that file. */
  async follow(segments: Segment[], path?: string): Promise<Declared[]> {
    const [first, ...rest] = segments;
    if (!first || segments.length > MOST_SEGMENTS) return [];
    const found = path
      ? await this.#descend(boundIn(this.#scope.workspace, path, first.name), rest)
      : await this.#indirectly(segments);
    return uniqueBy(found.filter(isDeclared), keyOf);
  }

  async #indirectly(segments: Segment[]): Promise<Meaning[]> {
    const last = segments.at(-1) as Segment;
    if (segments.length === 1) return this.#aliased(last.name);
    const outer = segments.slice(0, -1);
    const declared = await this.#declared(outer);
    const inTypes = await this.#descend(declared, [last]);
    if (inTypes.length > 0) return inTypes;
    const inModules = await this.#descend(this.#modules(outer, last), [last]);
    if (inModules.length > 0 || declared.length > 0) return inModules;
    return this.#descend(await this.#indirectly(outer), [last]);
  }

  async #declared(segments: Segment[]): Promise<Declared[]> {
    const { workspace } = this.#scope;
    const { declared } = await candidatesIn(this.#scope, filesFor(this.#scope, segments), segments.at(-1) as Segment);
    return preferring(fitting(workspace, declared, segments), ({ file }) => !isCopy(workspace, file.path));
  }

  /** What the workspace's files export under a name that is not its own. */
  #aliased(name: string): Meaning[] {
    const { workspace } = this.#scope;
    const { code, root } = workspace;
    const files = code.names.holding(name);
    return files
      .filter((path) => !isCopy(workspace, path))
      .flatMap((path) => exportedBy(workspace, { files: [path] }, name))
      .filter((each) => !isDeclared(each) || !isDependency(root, each.file.path));
  }

  /** The modules whose name ends so. One that its path does not name, such as a crate's root, lies above its members. */
  #modules(segments: Segment[], member: Segment): Module[] {
    const { workspace } = this.#scope;
    const { name } = segments.at(-1) as Segment;
    const withMember = workspace.code.names.holding(member.name);
    const above = new Set(withMember.flatMap((path) => [...ancestors(dirname(path), workspace.root)]));
    const named = workspace.code
      .files()
      .filter((path) => path.includes(name, workspace.root.length) || above.has(dirname(path)))
      .filter((path) => moduleNames(workspace, { path }).some((names) => endsWith(names, segments)));
    const isWhole = (path: string) =>
      moduleNames(workspace, { path }).some((names) => names.length === segments.length && endsWith(names, segments));
    return preferring(
      preferring(named, (path) => !isCopy(workspace, path)),
      isWhole,
    ).map((path) => ({ files: [path] }));
  }

  async #descend(start: Meaning[], segments: Segment[], { inherited = true } = {}): Promise<Meaning[]> {
    let holders = start;
    for (const segment of segments) {
      const members: Meaning[] = [];
      const symbols = toSymbols(this.#scope.workspace, uniqueBy(holders.filter(isDeclared), keyOf));
      for (const symbol of symbols)
        members.push(...(await (inherited ? this.#member(symbol, segment) : this.#ownMember(symbol, segment))));
      for (const holder of holders) {
        if (isDeclared(holder)) continue;
        const exported = exportedBy(this.#scope.workspace, holder, segment.name);
        members.push(
          ...(exported.length > 0
            ? exported
            : await this.#descend(this.#standingFor(holder), [segment], { inherited })),
        );
      }
      holders = members;
    }
    return holders;
  }

  /** A module that is imported whole may stand for one thing: its default export, or the type that it is named after. */
  #standingFor(module: Module): Declared[] {
    const { workspace } = this.#scope;
    const own = module.files[0] && workspace.code.modulePath(module.files[0])?.at(-1);
    const byDefault = exportedBy(workspace, module, "default").filter(isDeclared);
    if (byDefault.length > 0 || !own) return byDefault;
    return exportedBy(workspace, module, own)
      .filter(isDeclared)
      .filter(({ declaration }) => declaration.role === "type");
  }

  /** The server is asked only where a base that the imports do not lead to could hold the member. */
  async #member(type: Declared[], segment: Segment): Promise<Declared[]> {
    const own = await this.#ownMember(type, segment);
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

  /** The member, and the bases before it that could not be searched. */
  async #inherited(type: Declared[], segment: Segment, asksServer: boolean) {
    const order = this.#scope.workspace.code.languageOf(type[0]?.file.path ?? "")?.memberOrder;
    const unknown: string[] = [];
    let abstract: Declared[] = [];
    for (const level of searchOrder(await this.#lineage(type, asksServer, new Map()), order).slice(1)) {
      const found: Declared[] = [];
      for (const { name, declared } of level) {
        if (declared.length === 0) unknown.push(name);
        else found.push(...(await this.#ownMember(declared, segment)));
      }
      // In that order an interface comes before the superclass, whose method is the one that runs.
      const isAbstract =
        order === "last base first" &&
        found.every((each) => each.declaration.role === "callable" && !isDefinition(each));
      if (found.length > 0 && !isAbstract) return { found, unknown };
      if (abstract.length === 0) abstract = found;
    }
    return { found: abstract, unknown };
  }

  /** A type whose lineage is still being built is in `known` as undefined, so that a cycle of bases ends. */
  async #lineage(
    type: Declared[],
    asksServer: boolean,
    known: Map<string, Lineage<Ancestor> | undefined>,
  ): Promise<Lineage<Ancestor>> {
    const first = type[0] as Declared;
    known.set(keyOf(first), undefined);
    const bases: Lineage<Ancestor>[] = [];
    for (const part of [...type, ...(await this.#blocksOf(type))]) {
      for (const base of part.declaration.bases ?? []) {
        let declared = await this.#typeNamed(part, base.name);
        if (declared.length === 0 && asksServer) declared = await this.#typeByServer(part, base);
        const key = declared[0] ? keyOf(declared[0]) : base.name;
        if (!known.has(key)) {
          known.set(
            key,
            declared[0]
              ? await this.#lineage(declared, asksServer, known)
              : { type: { name: base.name, declared }, bases: [] },
          );
        }
        const lineage = known.get(key);
        if (lineage && !bases.includes(lineage)) bases.push(lineage);
      }
    }
    return { type: { name: first.declaration.name, declared: type }, bases };
  }

  /** In the type's own body, or else declared for it elsewhere: in a block, or with an owner. */
  async #ownMember(type: Declared[], segment: Segment): Promise<Declared[]> {
    const inside = type.flatMap(({ file, parents, declaration }) =>
      declaration.members
        .filter((member) => declares(member, segment))
        .map((member) => ({ file, declaration: member, parents: [...parents, declaration] })),
    );
    const { name, role } = (type[0] as Declared).declaration;
    if (role !== "type") return withHints(inside, [segment]);
    const paths = filesFor(this.#scope, [{ name, written: name }, segment]);
    const outside: Declared[] = [];
    for (const member of (await candidatesIn(this.#scope, paths, segment)).declared) {
      const { parents, declaration } = member;
      const isApart = declaration.owner !== undefined || parents.at(-1)?.role === "block";
      if (isApart && namesOf(member).at(-2) === name && (await this.#means(member, name, type))) outside.push(member);
    }
    return withHints([...inside, ...outside], [segment]);
  }

  async #blocksOf(type: Declared[]): Promise<Declared[]> {
    const { workspace, call } = this.#scope;
    const { names } = workspace.code;
    const { name } = (type[0] as Declared).declaration;
    const blocks = (await names.namesIn(call, names.holding(name)))
      .filter((file) => file.blocks.includes(name))
      .flatMap(({ path }) => parsedFile(workspace, path) ?? [])
      .flatMap((file) => declaredIn(file, (each) => each.role === "block" && each.name === name));
    const own: Declared[] = [];
    for (const block of blocks) if (await this.#means(block, name, type)) own.push(block);
    return own;
  }

  /** Whether a type's name, written at `place`, may mean `type`. */
  async #means(place: Declared, name: string, type: Declared[]): Promise<boolean> {
    const { code } = this.#scope.workspace;
    if (code.languageOf(place.file.path) !== code.languageOf(type[0]?.file.path ?? "")) return false;
    const meant = (await this.#typeNamed(place, name)).map(keyOf);
    return meant.length === 0 || type.some((each) => meant.includes(keyOf(each)));
  }

  /** The type that a path means where `place` is declared. */
  async #typeNamed(place: Declared, written: string): Promise<Declared[]> {
    const { workspace } = this.#scope;
    const segments = parseSegments(written);
    const [first, ...rest] = segments;
    if (!first) return [];
    const { file, parents } = place;
    // `class Error(Error)` extends the one that was there before.
    const isOther = (each: Meaning) => !isDeclared(each) || keyOf(each) !== keyOf(place);
    const nested = parents.flatMap(({ members }, depth) =>
      members
        .filter((member) => member.role !== "callable" && declares(member, first))
        .map((declaration) => ({ file, declaration, parents: parents.slice(0, depth + 1) })),
    );
    const innermost = nested.filter(isOther).at(-1);
    const start = innermost ? [innermost] : boundIn(workspace, file.path, first.name, place.declaration);
    const found = (await this.#descend(start, rest, { inherited: false })).flatMap((each) =>
      isDeclared(each) ? each : this.#standingFor(each),
    );
    // A value, such as the result of a function that makes classes, has members that only the server knows.
    const types = found.filter(canBeBase);
    if (types.length > 0 || (start.length > 0 && rest.length === 0)) return types;
    return this.#unimported(place, segments);
  }

  /** A type that needs no import of its own: one named in full, one in the same package, or a global one. */
  async #unimported(place: Declared, segments: Segment[]): Promise<Declared[]> {
    const { workspace } = this.#scope;
    const { code } = workspace;
    const { path, namespace } = place.file;
    const isInPackage = ({ file }: Declared) =>
      namespace !== undefined && `${file.namespace}` === `${namespace}` && dirname(file.path) === dirname(path);
    const reachable = (await this.#declared(segments)).filter(
      (each) =>
        canBeBase(each) &&
        keyOf(each) !== keyOf(place) &&
        code.languageOf(each.file.path) === code.languageOf(path) &&
        (segments.length > 1 || isInPackage(each) || code.links(each.file.path)?.isGlobal),
    );
    const [only, ...others] = toSymbols(workspace, preferring(reachable, isInPackage));
    return only && others.length === 0 ? only : [];
  }

  async #typeByServer({ file }: Declared, base: Name): Promise<Declared[]> {
    const { workspace, call } = this.#scope;
    const client = await clientFor(this.#scope, file.path, "textDocument/definition");
    const place = { path: file.path, position: file.source.document.positionAt(base.at.start) };
    const found = (await tryDefinitionsAt(client, call, place)).flatMap(({ path, range }) => {
      const home = parsedFile(workspace, path);
      return (home && declaredAt(home, home.source.document.offsetAt(range.start))) ?? [];
    });
    const types = found.filter(canBeBase);
    // A library's stub and its source may both be given.
    return toSymbols(workspace, types)[0] ?? [];
  }
}
