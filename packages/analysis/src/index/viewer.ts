import { offsetsOfWord, type Sources, wordFrom } from "#lsp-client/files/sources.ts";
import type { Extent, Import } from "../syntax/facts.ts";
import { regionAt } from "../syntax/lookup.ts";
import { outerFirst, pathParts } from "../syntax/nodes.ts";
import { followsDot, type Shadow, type Surface, type SurfacePart } from "../syntax/surface.ts";
import type { AlteredMembers } from "./altered-members.ts";
import type { CodeIndex } from "./code-index.ts";
import { PARSED_BYTES } from "./link-table.ts";

/** The names that mean something else after an edit. */
class Altered {
  readonly names = new Set<string>();
  /** The names that stand for modules which hold an altered name. A use of another of their members sees nothing. */
  readonly modules = new Map<string, Set<Viewer>>();
  size = 0;

  /** Without `module`, every use of the name sees the change. */
  add(name: string, module?: Viewer): void {
    const known = module ? this.modules.get(name)?.has(module) : this.names.has(name);
    if (known) return;
    this.size++;
    if (module) this.modules.set(name, new Set(this.modules.get(name)).add(module));
    else this.names.add(name);
  }
}

interface Mention {
  offset: number;
  /** The word after its dot. */
  member: string | undefined;
}

/** A surface with its stretches sorted, so that the one around an offset is quick to find. */
interface Parsed {
  surface: Surface | undefined;
  shown: (Extent & { part: SurfacePart })[];
  prose: Extent[];
  shadows: Shadow[];
}

/** One file, and which of its top-level names an edit in it or elsewhere may have altered. */
export class Viewer {
  readonly path: string;
  readonly #code: CodeIndex;
  readonly #text: string;
  readonly #passesOnImports: boolean;
  readonly #own = new Altered();
  readonly #offered = new Altered();
  readonly #members: AlteredMembers | undefined;
  /** Whether it can hold a value of a class with an altered member. */
  #seesMembers = false;
  readonly #spellings = new Map<string, number[]>();
  #isAllAltered = false;
  /** Whether one of its imports takes an altered name, which may be gone. */
  #importsAltered = false;
  readonly #mentions = new Map<string, Mention[]>();
  /** For each module that it takes from: the imports that lead there, and the module's progress when last followed. */
  readonly #followed = new Map<Viewer, { imports: Import[]; progress: number }>();
  #parsed: Parsed | undefined;
  #imports: Import[] | undefined;
  #modulePath: string[] | undefined;

  constructor(code: CodeIndex, path: string, text: string, members?: AlteredMembers) {
    this.path = path;
    this.#members = members;
    this.#code = code;
    this.#text = text;
    this.#passesOnImports = code.passesOnImports(path);
  }

  /** A file as it is on disk, in which these of its top-level names count as altered. */
  static onDisk({ code, sources }: { code: CodeIndex; sources: Sources }, path: string, names: string[] = []): Viewer {
    const viewer = new Viewer(code, path, sources.readIfText(path)?.text ?? "");
    viewer.alter({ names, shown: [] });
    return viewer;
  }

  /** Rises with all that is found to be altered. */
  get progress(): number {
    return this.#own.size + this.#offered.size + Number(this.#isAllAltered) + Number(this.#importsAltered);
  }

  get offersAltered(): boolean {
    return this.#isAllAltered || this.#offered.size > 0;
  }

  /** Whether files that do not import it may see something altered in it. */
  get reachesAll(): boolean {
    if (this.#parsed?.surface?.isUsedUnnamed) return true;
    if (!this.offersAltered || !this.#code.imports.isGlobal(this.path)) return false;
    // Of a module that adds global declarations, only those count. A file that is global by its name counts whole.
    return this.#isAllAltered || !this.#code.links(this.path, this.#text)?.isGlobal;
  }

  /** Rises with all that decides what it sees. */
  get inputs(): number {
    const held = [...this.#own.modules.values()].flatMap((modules) => [...modules]);
    return held.reduce((sum, module) => sum + module.progress, this.progress + this.#alteredMembers().length);
  }

  /** From now on, its uses of altered members count. */
  seeMembers(): void {
    this.#seesMembers = true;
  }

  alter({ names, members, isPrivate }: SurfacePart): void {
    if (members && this.#members?.add(members)) return;
    if (names === "all") this.#isAllAltered = true;
    else for (const name of names) this.#add(name, !isPrivate);
  }

  /** Follows this file's imports of a module that offers altered names. */
  takeFrom(module: Viewer, known?: Import[]): void {
    const last = this.#followed.get(module);
    if (last?.progress === module.progress) return;
    const imports =
      known ?? last?.imports ?? this.#code.imports.of(this.path).leadingTo(module.path, this.path, this.#all());
    this.#followed.set(module, { imports, progress: module.progress });
    // The graph knows of a tie that no import shows.
    if (imports.length === 0) this.#isAllAltered = true;
    for (const imported of imports) this.#take(imported, module);
    if (this.#passesOnImports) this.#takeAsSubmodule(module);
  }

  /** Whether it names a module that it imports without choosing a member, as by passing it to a function. */
  usesAsWhole(module: Viewer, mayLeadThere: (imported: Import) => boolean = () => true): boolean {
    if (module.path === this.path) return false;
    const imports = this.#code.imports
      .of(this.path)
      .leadingTo(module.path, this.path, this.#all())
      .filter(mayLeadThere);
    if (imports.length > 0) this.takeFrom(module, imports);
    const mentions = [...this.#own.modules.keys()].flatMap((name) => this.#mentionsOf(name));
    const isCode = (offset: number) => this.#code.classify(this.path, offset, this.#text) === "code";
    return mentions.some(({ offset, member }) => !member && !this.#isInImport(offset) && isCode(offset));
  }

  /** Whether any of its names may be altered, as after an import that cannot be followed. */
  get isAllAltered(): boolean {
    return this.#isAllAltered;
  }

  /** Whether its text holds a use of something altered. That needs no tree, so the use may be in a comment. */
  maySee(): boolean {
    if (this.#isAllAltered || this.#importsAltered) return true;
    return this.#uses().some((offset) => !this.#isInImport(offset)) || this.#maySeeMembers();
  }

  /** Alters each name whose surface uses something altered. Returns whether any of the file's code does. */
  spread(): boolean {
    if (this.#isAllAltered) return true;
    const { surface, shown, prose, shadows } = this.#parse();
    const isOwn = (offset: number) => !regionAt(shadows, offset)?.names.includes(wordFrom(this.#text, offset) ?? "");
    const usesInCode = () =>
      [...this.#uses().filter(isOwn), ...this.#memberUses()].filter((offset) => !regionAt(prose, offset));
    if (!surface) this.#isAllAltered = true;
    for (let inputs = -1; inputs < this.inputs && !this.#isAllAltered; ) {
      inputs = this.inputs;
      for (const offset of usesInCode()) {
        const part = regionAt(shown, offset)?.part;
        if (part) this.alter(part);
      }
    }
    const isOutsideImports = (offset: number) => !regionAt(surface?.plainImports ?? [], offset);
    return this.#isAllAltered || this.#importsAltered || usesInCode().some(isOutsideImports) || this.#inheritsAltered();
  }

  #alteredMembers(): string[] {
    return this.#seesMembers ? [...(this.#members?.names ?? [])] : [];
  }

  #maySeeMembers(): boolean {
    const members = this.#alteredMembers();
    if (members.some((member) => this.#spellingsOf(member).length > 0)) return true;
    return members.length > 0 && !!this.#code.languageOf(this.path)?.mayUseAnyMember?.(this.#text);
  }

  /** The offsets at which its code may take an altered member. */
  #memberUses(): number[] {
    const members = this.#alteredMembers();
    if (members.length === 0) return [];
    const { withoutDot = [], ofAny = [] } = this.#parse().surface?.memberUses ?? {};
    const isMember = (offset: number) =>
      followsDot(this.#text, offset) || withoutDot.some(({ start, end }) => start <= offset && offset < end);
    return [...ofAny, ...members.flatMap((member) => this.#spellingsOf(member).filter(isMember))];
  }

  /** Whether one of its classes may be checked against an altered member of a base. */
  #inheritsAltered(): boolean {
    return this.#alteredMembers().length > 0 && !!this.#parse().surface?.memberUses?.mergesBases;
  }

  #spellingsOf(member: string): number[] {
    const offsets = this.#spellings.get(member) ?? offsetsOfWord(this.#text, member);
    this.#spellings.set(member, offsets);
    return offsets;
  }

  #take(imported: Import, module: Viewer): void {
    const { names, modules } = module.#offered;
    const bind = (name: string, standsFor?: Viewer) => {
      const isWhole = !standsFor || standsFor.#isAllAltered;
      this.#add(name, imported.isReexport || this.#passesOnImports, isWhole ? undefined : standsFor);
      this.#importsAltered ||= isWhole;
    };
    const bindModules = (name: string, local: string) => {
      for (const inner of modules.get(name) ?? []) bind(local, inner);
    };
    if (imported.isInline) this.#isAllAltered = true;
    if (imported.names.length === 0 || imported.alias)
      bind(imported.alias?.name ?? pathParts(imported.specifier)[0] ?? "", module);
    // An augmentation of a module has its names in scope, and merges with them.
    const isAugmenting = !this.#passesOnImports && imported.names.length === 0 && !imported.alias;
    this.#isAllAltered ||= isAugmenting && module.#isAllAltered;
    this.#importsAltered ||= isAugmenting;
    if (isAugmenting) for (const each of names) this.#add(each, false);
    for (const { name, alias } of imported.names) {
      const local = alias?.name ?? name;
      if (name === "*") {
        this.#isAllAltered ||= module.#isAllAltered;
        for (const each of names) bind(each);
        for (const each of modules.keys()) bindModules(each, each);
      } else if (module.#isAllAltered || names.has(name)) bind(local);
      // A module without a default export can stand for it.
      else if (name === "default") bind(local, module);
      bindModules(name, local);
    }
  }

  /** A module is a member of its package. So the package leads to it, and so does any name for a package above it. */
  #takeAsSubmodule(module: Viewer): void {
    const place = module.#place();
    const standsFor = module.#isAllAltered ? undefined : module;
    const own = this.#place();
    const child = own.every((part, index) => place[index] === part) && place[own.length];
    if (child) this.#add(child, true, standsFor);
    for (const { names, alias, specifier } of this.#all()) {
      const whole = alias ? [{ name: pathParts(specifier).at(-1) ?? "", alias }] : [];
      for (const each of [...names, ...whole]) {
        if (place.includes(each.name)) this.#add(each.alias?.name ?? each.name, true, standsFor);
      }
    }
  }

  /** Whether this word, after the name of the module or of a package above it, may lead to something altered. */
  #leadsOn(member: string): boolean {
    const { names, modules } = this.#offered;
    const isOnTheWay = this.#passesOnImports && this.#place().includes(member);
    return this.#isAllAltered || names.has(member) || modules.has(member) || isOnTheWay;
  }

  /** The offsets at which an altered name is written, or a module that holds one is used for it or as a whole. */
  #uses(): number[] {
    const ofNames = [...this.#own.names].flatMap((name) => this.#mentionsOf(name));
    const ofModules = [...this.#own.modules].flatMap(([name, modules]) =>
      this.#mentionsOf(name).filter(({ member }) => !member || [...modules].some((module) => module.#leadsOn(member))),
    );
    return [...ofNames, ...ofModules].map(({ offset }) => offset);
  }

  #mentionsOf(name: string): Mention[] {
    const text = this.#text;
    const mentionAt = (offset: number): Mention => {
      const end = offset + name.length;
      return { offset, member: text[end] === "." ? wordFrom(text, end + 1) : undefined };
    };
    // After one dot it is a member of something else. Three dots spread it.
    const isOwn = (offset: number) => text[offset - 1] !== "." || text[offset - 2] === ".";
    const mentions = this.#mentions.get(name) ?? offsetsOfWord(text, name).filter(isOwn).map(mentionAt);
    this.#mentions.set(name, mentions);
    return mentions;
  }

  #isInImport(offset: number): boolean {
    return !!this.#imports?.some(({ statement }) => statement.start <= offset && offset < statement.end);
  }

  #add(name: string, isOffered: boolean, module?: Viewer): void {
    this.#own.add(name, module);
    if (isOffered) this.#offered.add(name, module);
  }

  /** Its imports. One that is huge or does not parse has none that can be followed. */
  #all(): Import[] {
    if (!this.#imports) {
      const links = this.#text.length <= PARSED_BYTES ? this.#code.links(this.path, this.#text) : undefined;
      this.#imports = links?.isClean ? links.imports : [];
    }
    return this.#imports;
  }

  #parse(): Parsed {
    if (!this.#parsed) {
      const surface = this.#code.surface(this.path, this.#text);
      const shown = surface?.parts.flatMap((part) => part.shown.map((extent) => ({ ...extent, part }))) ?? [];
      this.#parsed = {
        surface,
        shown: shown.sort(outerFirst),
        prose: surface?.prose.toSorted(outerFirst) ?? [],
        shadows: surface?.shadows?.toSorted(outerFirst) ?? [],
      };
    }
    return this.#parsed;
  }

  #place(): string[] {
    this.#modulePath ??= this.#code.modulePath(this.path) ?? [];
    return this.#modulePath;
  }
}
