import { CachedByKey } from "#lsp-client/cached.ts";
import { append, groupBy } from "#lsp-client/collections.ts";
import type { SourceText } from "#lsp-client/files/text.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { CodeIndex } from "../index/code-index.ts";
import { longestWord } from "../index/name-index.ts";
import { TOP_LEVEL } from "../occurrences/hierarchy.ts";
import { after, before, hasReceiver, isCalled, isKeyword, type Written } from "../occurrences/text.ts";
import { inPacedBatches, type Pause } from "../pacing.ts";
import { type Declared, holds, type OutlinedFile } from "../queries/declared.ts";
import type { Declaration, Extent, Import, Outline, Region } from "../syntax/facts.ts";
import { regionAt } from "../syntax/lookup.ts";

const WORD = /[\p{ID_Continue}$]+/gu;
const RECEIVERS = /(?:[\p{ID_Continue}$]+(?:\(\))?(?:[?!]?\.|->|::))+$/u;
const BINDS_BEFORE = /\b(?:const|let|var|for|as|mut|lambda)$/;
const BINDS_AFTER = /^(?::=|=[^=])/;
const RECEIVER_CHARS = 80;
const STEP = 1000;
const MEMBER_KINDS = ["method", "property", "getter", "setter"];

/** A declaration as a node of the graph. A file's top-level code is one too. */
export interface Unit extends Declared {
  file: CodeFile;
  parent: Unit | undefined;
}

/** One place where a word is written, other than in a comment, in prose or as the name of a declaration. */
export interface Site {
  file: CodeFile;
  at: Extent;
  word: string;
  /** The declaration whose code it is part of. */
  holder: Unit;
  /** `a` and `b` of `a.b.word`. Empty after any other expression, and undefined for a bare name. */
  receivers: string[] | undefined;
  /** A `label` is a key or a keyword. A `binding` gives a variable or a parameter this name. */
  form: "call" | "value" | "label" | "binding" | "string" | "import";
}

/** How likely a site is to mean a declaration. A server can settle an `open` one, but not a `possible` one. */
export type Certainty = "sure" | "open" | "possible";

export interface Use {
  site: Site;
  certainty: Certainty;
}

/** A parsed file with the places of its words. */
export class CodeFile implements OutlinedFile {
  readonly path: string;
  readonly source: SourceText;
  readonly declarations: Declaration[];
  readonly namespace: string[] | undefined;
  readonly regions: Region[];
  readonly isClean: boolean;
  readonly top: Unit;
  /** In source order, outer ones first. */
  readonly units: Unit[] = [];
  readonly #code: CodeIndex;
  readonly #byName = new Map<string, Unit[]>();
  readonly #offsets = new Map<string, number[]>();
  readonly #bindings = new CachedByKey<Map<Unit, Site[]>>();
  readonly #sites = new Map<string, Site[]>();
  /** Sorted by their start. */
  readonly #holders: { unit: Unit; outer: number }[] = [];
  #imports: Import[] | undefined;

  constructor(code: CodeIndex, path: string, source: SourceText, outline: Outline) {
    this.#code = code;
    this.path = path;
    this.source = source;
    this.declarations = outline.declarations;
    this.namespace = outline.namespace;
    this.regions = outline.regions;
    this.isClean = outline.isClean;
    const [at, whole] = [0, source.text.length].map((end) => ({ start: 0, end })) as [Extent, Extent];
    const top = { name: TOP_LEVEL, kind: "file", at, whole, signature: at, members: [], isExported: false };
    this.top = { file: this, declaration: { ...top, role: "namespace" }, parents: [], parent: undefined };
  }

  /** Finds its units and words, in short steps. All must be taken before anything else is asked of it. */
  *indexing(): Generator<void> {
    for (let start = 0; start < this.declarations.length; start += STEP) {
      this.#addUnits(this.declarations.slice(start, start + STEP), undefined);
      yield;
    }
    this.#findHolders();
    let count = 0;
    for (const { start, end } of this.#partsWithNames()) {
      for (const { 0: word, index } of this.source.text.slice(start, end).matchAll(WORD)) {
        append(this.#offsets, word, start + index);
        if (++count % STEP === 0) yield;
      }
    }
  }

  get imports(): Import[] {
    this.#imports ??= this.#code.links(this.path, this.source.text)?.imports ?? [];
    return this.#imports;
  }

  get words(): Iterable<string> {
    return this.#offsets.keys();
  }

  /** The declarations that have this name, or are exported under it. */
  named(name: string): Unit[] {
    return this.#byName.get(name) ?? [];
  }

  sitesOf(word: string): Site[] {
    return this.#sites.get(word) ?? this.#keepSites(word, this.#sitesAmong(this.#offsets.get(word) ?? [], word));
  }

  /** Does the work of `sitesOf` ahead, with pauses. */
  async prepareSitesOf(word: string, pause: Pause): Promise<void> {
    if (this.#sites.has(word)) return;
    const sites = await inPacedBatches(this.#offsets.get(word) ?? [], pause, (batch) => this.#sitesAmong(batch, word));
    if (!this.#sites.has(word)) this.#keepSites(word, sites);
  }

  /** The sites that give a variable or a parameter this name, by the declaration that holds them. */
  bindingsOf(word: string): Map<Unit, Site[]> {
    const isBinding = ({ form }: Site) => form === "binding";
    return this.#bindings.get(word, undefined, () =>
      groupBy(this.sitesOf(word).filter(isBinding), ({ holder }) => holder),
    );
  }

  /** Cheaper than `sitesOf`, since what a string is needs no look at the file's imports. */
  stringSitesOf(word: string): Site[] {
    const offsets = this.#offsets.get(word)?.filter((offset) => regionAt(this.regions, offset)) ?? [];
    return offsets.map((start) => this.siteAt({ start, end: start + word.length }));
  }

  siteAt(at: Extent): Site {
    const { text } = this.source;
    // The mark of a private name stands between it and its receiver.
    const written = this.written(text[at.start - 1] === "#" ? { ...at, start: at.start - 1 } : at);
    const holder = this.holderAt(at.start);
    // The words are read without their roles, which would take a second parse.
    const followsOtherArrow = () =>
      before(written).endsWith("->") && !this.#code.languageOf(this.path)?.selectsWithArrow;
    const receivers = hasReceiver(written) && !followsOtherArrow() ? receiversOf(written) : undefined;
    const form = this.#formOf(written, holder, receivers !== undefined);
    return { file: this, at, word: text.slice(at.start, at.end), holder, receivers, form };
  }

  written(at: Extent): Written {
    return { source: this.source, at, regions: this.regions };
  }

  spanOf({ start, end }: Extent): Span {
    const { document } = this.source;
    return { path: this.path, range: { start: document.positionAt(start), end: document.positionAt(end) } };
  }

  holderAt(offset: number): Unit {
    let [low, high] = [0, this.#holders.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#holders[middle]?.unit.declaration.whole.start ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    for (let holder = this.#holders[low - 1]; holder; holder = this.#holders[holder.outer]) {
      if (holds(holder.unit.declaration.whole, offset)) return holder.unit;
    }
    return this.top;
  }

  #sitesAmong(offsets: number[], word: string): Site[] {
    const declared = [word, `#${word}`].flatMap((name) => this.named(name));
    // A shorthand such as `{ name }` declares a key and uses a variable in one word.
    const isShorthand = ({ declaration: { at, whole }, parent }: Unit) =>
      whole.start === at.start && at.end === whole.end && parent?.declaration.role !== "type";
    const names = declared.filter((unit) => !isShorthand(unit)).map(({ declaration }) => declaration.at);
    return offsets
      .filter((offset) => !names.some((at) => holds(at, offset)))
      .map((start) => this.siteAt({ start, end: start + word.length }));
  }

  #keepSites(word: string, sites: Site[]): Site[] {
    if (this.#offsets.has(word)) this.#sites.set(word, sites);
    return sites;
  }

  #formOf(written: Written, holder: Unit, isMember: boolean): Site["form"] {
    const { start } = written.at;
    if (regionAt(this.regions, start)) return "string";
    const isNamed = ({ names, alias, at }: Import) =>
      holds(at, start) ||
      (alias && holds(alias.at, start)) ||
      names.some((name) => (name.name !== "*" && holds(name.at, start)) || (name.alias && holds(name.alias.at, start)));
    // In `require("a").b()` the name is both taken and called.
    if (isCalled(written)) return "call";
    if (this.imports.some((each) => holds(each.statement, start) && isNamed(each))) return "import";
    if (isMember) return "value";
    const [lead, rest] = [before(written).slice(-8), after(written)];
    const isListed = "(,{*".includes(lead.at(-1) ?? " ");
    const { role, signature } = holder.declaration;
    if (isListed && role === "callable" && holds(signature, start) && !/^[.\]>[<]/.test(rest)) return "binding";
    if (isKeyword(written) || (isListed && /^:[^:=]/.test(rest))) return "label";
    return BINDS_BEFORE.test(lead) || BINDS_AFTER.test(rest) ? "binding" : "value";
  }

  #addUnits(declarations: Declaration[], parent: Unit | undefined): void {
    const parents = parent ? [...parent.parents, parent.declaration] : [];
    for (const declaration of declarations) {
      const unit = { file: this, declaration, parents, parent };
      this.units.push(unit);
      for (const name of new Set([declaration.name, ...(declaration.exportedAs ?? [])]))
        if (declaration.role !== "block") append(this.#byName, name, unit);
      if (declaration.members.length > 0) this.#addUnits(declaration.members, unit);
    }
  }

  /** The code that gives a field its value belongs to the function or the type around it. */
  #findHolders(): void {
    const isHolder = (unit: Unit) =>
      unit.declaration.role === "value" ? isTopLevel(unit) : unit.declaration.role !== "namespace";
    const sorted = this.units.filter(isHolder).sort((a, b) => a.declaration.whole.start - b.declaration.whole.start);
    for (const unit of sorted) {
      let outer = this.#holders.length - 1;
      for (let last = this.#holders[outer]; last; last = this.#holders[outer]) {
        if (holds(last.unit.declaration.whole, unit.declaration.whole.start)) break;
        outer = last.outer;
      }
      this.#holders.push({ unit, outer });
    }
  }

  #partsWithNames(): Extent[] {
    const { text } = this.source;
    const parts: Extent[] = [];
    const add = (start: number, end: number) => parts.push({ start, end });
    let done = 0;
    for (const { start, end, kind } of this.regions) {
      add(done, start);
      const string = kind === "string" ? text.slice(start, end) : " ";
      // Prose names nothing, but a template or a list of types does.
      if (!/\s/.test(string) || (!string.includes("\n") && /[{[|]/.test(string))) add(start, end);
      done = end;
    }
    add(done, text.length);
    return parts;
  }
}

function receiversOf(written: Written): string[] {
  const lead = before(written).slice(-RECEIVER_CHARS);
  const chain = RECEIVERS.exec(lead);
  const continues = chain && /[.)\]]/.test(lead.charAt(chain.index - 1)) && !lead.endsWith("...", chain.index);
  return chain && !continues ? chain[0].split(/[?!]?\.|->|::/).slice(0, -1) : [];
}

export function isTopLevel({ declaration, parents }: Declared): boolean {
  // An object that no declaration holds, such as an argument, has its methods listed at the top.
  const isOfUnnamedObject = MEMBER_KINDS.includes(declaration.kind) && !declaration.isExported;
  return !declaration.owner && !isOfUnnamedObject && parents.every(({ role }) => role === "namespace");
}

/** Whether it is reached through a type or an object. */
export function isMember(unit: Declared): boolean {
  const { declaration, parents } = unit;
  const isWrittenAsMember = MEMBER_KINDS.includes(declaration.kind);
  return !isTopLevel(unit) && (!!declaration.owner || isWrittenAsMember || parents.at(-1)?.role !== "callable");
}

/** Whether a site is in the signature of a function, where naming a type runs none of its code. */
export function isAnnotation({ holder: { declaration }, at, form, file }: Site): boolean {
  const isInSignature = declaration.role === "callable" && holds(declaration.signature, at.start);
  return isInSignature && form !== "call" && !before(file.written(at)).endsWith("=");
}

export function wordOf({ declaration }: Declared): string {
  return longestWord(declaration.name);
}

/** With the types and functions around it: `Cart.total`. */
export function nameOf({ declaration, parents }: Declared): string {
  return [...parents, declaration].flatMap(({ owner = [], name }) => [...owner, name]).join(".");
}

/** The unit itself, then each one around it. */
export function* outwards(unit: Unit): Generator<Unit> {
  for (let each: Unit | undefined = unit; each; each = each.parent) yield each;
}

/** Where the functions around some code give a variable or a parameter this name. */
export function bindingsAround(file: CodeFile, word: string, holder: Unit): Site[] {
  const around = [...outwards(holder)];
  const bindings = file.bindingsOf(word);
  return around.toReversed().flatMap((unit) => bindings.get(unit) ?? []);
}
