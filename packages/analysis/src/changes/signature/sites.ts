import { CachedByKey } from "#lsp-client/cached.ts";
import { groupBy, pipelined, uniqueBy } from "#lsp-client/collections.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import type { SourceText } from "#lsp-client/files/text.ts";
import { covers, type Place, type Span, spanKey, startOf } from "#lsp-client/protocol/places.ts";
import { type Occurrences, occurrences } from "../../occurrences/occurrences.ts";
import type { Possible, Reason } from "../../occurrences/rules.ts";
import { filesHolding, type Subject } from "../../occurrences/subject.ts";
import { before, extentOf, isCalled } from "../../occurrences/text.ts";
import { enclosing } from "../../queries/declared.ts";
import { tryDefinitionsAt, wordAt } from "../../queries/mentions.ts";
import type { Target } from "../../queries/navigation.ts";
import { clientFor } from "../../queries/navigator.ts";
import { declaredAtPlace } from "../../queries/outline.ts";
import type { Extent, Name } from "../../syntax/facts.ts";
import type { Scope } from "../../workspace.ts";
import { refusal } from "../verdict.ts";
import { DOC_TEST, isAtPrompt, isImportInDocTest, isOwnCallInDocTest } from "./doc-tests.ts";
import { type HolderSearch, throughHolder } from "./holders.ts";
import { isSign, spanOf } from "./places.ts";
import type { Callable, CallSite, SignatureRules, Site, Usage } from "./rules.ts";

/** How many closing brackets are tried as the end of a call that the file's parser does not read. */
const BRACKETS_TRIED = 40;

export type Declaring = Site<Extract<Usage, { kind: "declaration" }>>;

export interface Sites {
  name: string;
  rules: SignatureRules;
  /** The declaration whose parameters the request describes. */
  asked: Declaring;
  confirmed: Site[];
  possible: (Site & Possible)[];
  mentions: Site[];
}

/** Every declaration and use of a function, or of a class's constructor. */
export async function sitesOf(scope: Scope, target: Target): Promise<Sites> {
  const { workspace, call } = scope;
  const rules = workspace.languageOfFile(target.path)?.signatures?.(workspace.code.grammars);
  if (!rules) {
    const known = workspace.languages.flatMap(({ name, signatures }) => (signatures ? name : []));
    throw new SextantError("unsupported", `signature works in ${known.join("; ")}. Use replace and references here.`);
  }
  const finder = new Finder(scope, rules);
  const client = await clientFor(scope, target.path, "textDocument/references");
  const isDeclared = ["declaration", "class"].includes(finder.read([wordAt(target, target.name)])[0]?.usage.kind ?? "");
  const [home = wordAt(target, target.name)] = isDeclared ? [] : await tryDefinitionsAt(client, call, target);
  if (isDependency(workspace.root, home.path))
    throw refusal(`${target.name} belongs to a dependency: it is declared in ${home.path}.`);
  const [start] = finder.read([home]);
  const constructs = start?.usage.kind === "declaration" ? start.usage.constructs : undefined;
  if (start && constructs) await finder.addClass({ ...startOf(spanOf(start, constructs.at)), name: constructs.name });
  else if (start?.usage.kind === "class") await finder.addClass({ ...startOf(home), name: target.name });
  else {
    await finder.addFunction(target);
    for (const place of (await rules.relatives?.(client, call, startOf(home))) ?? []) {
      if (isDependency(workspace.root, place.path)) finder.addForeignBase(home, target.name);
      else await finder.addFunction({ ...place, name: target.name });
    }
  }
  const confirmed = await finder.withHolders(!!constructs || start?.usage.kind === "class");
  const asked = askedAmong(scope, confirmed.filter(isDeclaring), home);
  const name = constructs?.name ?? target.name;
  if (!asked && start && isDeclaring(start))
    throw refusal(`The server does not see ${name}, as in code that the present build leaves out. Use replace.`);
  if (!asked) {
    const what = start?.usage.kind === "class" ? "declares no constructor of its own" : "is not a function";
    throw new SextantError("input", `${name} ${what}, so it has no parameters to change. Use replace.`);
  }
  const known = new Set(confirmed.map(spanKey));
  const isNew = (site: Site) => site.usage.kind === "value" || !known.has(spanKey(site));
  const possible = uniqueBy(finder.possible, spanKey).filter(isNew);
  return { name, rules, asked, confirmed, possible, mentions: uniqueBy(finder.mentions, spanKey).filter(isNew) };
}

export const isDeclaring = (site: Site): site is Declaring => site.usage.kind === "declaration";

/** An overload stands for its implementation. A list without names is read from a relative that has them. */
function askedAmong({ workspace }: Scope, declarations: Declaring[], home: Span): Declaring | undefined {
  const own = declarations.find((each) => covers([each], startOf(home))) ?? declarations[0];
  const hasNames = ({ usage }: Declaring) => usage.callable.parameters.every(({ name }) => name !== "");
  if (!own || !hasNames(own)) return declarations.find(hasNames) ?? own;
  const outline = workspace.code.outline(own.path)?.declarations ?? [];
  const parentOf = ({ usage }: Declaring) => enclosing(outline, usage.callable.list.inside.start).at(-2);
  const implementsIt = (each: Declaring) =>
    each.path === own.path && each.usage.callable.hasBody && parentOf(each) === parentOf(own);
  return own.usage.callable.hasBody ? own : (declarations.find(implementsIt) ?? own);
}

/** A bare string finds a module's function only by way of code that imports the module, which its own file must lead to. */
function isOutOfReach({ rules, code, declarations }: Subject, site: Site & Possible): boolean {
  const { path, source, reason } = site;
  const homes = declarations.map((each) => each.path);
  if (reason.kind !== "string" || !rules.needsImport || homes.includes(path) || !code.tracesImports(path)) return false;
  const isBare = `"'\``.includes(source.text.charAt(extentOf(source, site).start - 1));
  const isSameLanguage = homes.every((home) => code.languageOf(home) === code.languageOf(path));
  // What nothing imports is loaded by its name, as a plugin or a handler is.
  const dependents = isBare && isSameLanguage ? code.imports.dependents(homes) : [];
  return dependents.length > 0 && !dependents.includes(path);
}

class Finder {
  readonly confirmed: Site[] = [];
  readonly possible: Sites["possible"] = [];
  readonly mentions: Site[] = [];
  readonly #scope: Scope;
  readonly #rules: SignatureRules;
  readonly #classes = new Set<string>();
  readonly #looksUp = new CachedByKey<boolean>();

  constructor(scope: Scope, rules: SignatureRules) {
    this.#scope = scope;
    this.#rules = rules;
  }

  async addFunction(target: Target): Promise<void> {
    const found = await occurrences(this.#scope, target);
    const sites = this.#add(found, target.name);
    const declarations = sites.filter(isDeclaring);
    if (declarations.some(({ usage }) => usage.callable.takesInstance)) await this.#settleReceivers(found, sites);
    for (const site of declarations) await this.#addDecorators(found, site);
  }

  /** A constructor is called by the name of its class, and of each subclass that has none of its own. */
  async addClass(target: Target, isInherited = false): Promise<void> {
    const home = wordAt(target, target.name);
    const [site] = this.read([home]);
    if (site?.usage.kind !== "class" || this.#classes.has(spanKey(home))) return;
    this.#classes.add(spanKey(home));
    const { constructors, ownCalls, superCalls } = site.usage;
    const addAt = (usage: Usage, { inside }: Callable["list"]) =>
      this.confirmed.push({ ...site, ...spanOf(site, inside), usage });
    for (const usage of isInherited ? superCalls : []) addAt(usage, usage.list);
    if (isInherited === constructors.length > 0) return;
    for (const callable of constructors) addAt({ kind: "declaration", callable }, callable.list);
    for (const usage of ownCalls) addAt(usage, usage.list);

    for (const each of this.#add(await occurrences(this.#scope, target), target.name)) {
      const { usage } = each;
      if (usage.kind === "class" && !isInherited) await this.addClass({ ...startOf(each), name: target.name });
      if (usage.kind !== "base") continue;
      const subclass = { ...startOf(spanOf(each, usage.subclass.at)), name: usage.subclass.name };
      if (usage.isFirst) await this.addClass(subclass, true);
      else this.#suspect(each, { kind: "convention", detail: `${subclass.name} may inherit the constructor` });
    }
  }

  /** The confirmed places, with the calls by the other names that they give the function or the class. */
  async withHolders(isClass: boolean): Promise<Site[]> {
    const direct = uniqueBy(this.confirmed, spanKey);
    // Whether a call by another name passes the instance depends on how the method got there.
    const takesInstance = direct.filter(isDeclaring).some(({ usage }) => usage.callable.takesInstance);
    const search: HolderSearch = {
      scope: this.#scope,
      read: (spans) => this.read(spans),
      isFollowed: ({ kind }) => isClass || (!takesInstance && kind !== "attribute"),
    };
    const sites: Site[] = [];
    for (const site of direct) sites.push(...(await throughHolder(search, site)));
    // `cls.Form(a)` takes the class from a type, and still passes no instance.
    for (const { usage } of sites) if (isClass && usage.kind === "call") usage.skipped ??= 0;
    return uniqueBy(sites, spanKey);
  }

  addForeignBase(home: Span, name: string): void {
    for (const site of this.read([home]))
      this.#suspect(site, { kind: "convention", detail: `it implements ${name} of a dependency` });
  }

  /** What the code does at each of these places. */
  read<Found extends Span>(spans: Found[]): (Found & Site)[] {
    const { workspace } = this.#scope;
    return [...groupBy(spans, ({ path }) => path)].flatMap(([path, own]) => {
      const source = workspace.sources.readIfText(path);
      if (!source) return [];
      const extents = own.map(({ range }) => ({
        start: source.document.offsetAt(range.start),
        end: source.document.offsetAt(range.end),
      }));
      const isParsed = workspace.languageOfFile(path)?.signatures && !isNotebook(path);
      const starts = extents.map(({ start }) => start);
      const usages = isParsed ? this.#rules.usagesAt(source.text, path, starts) : [];
      return own.map((span, index) => {
        const usage = usages[index] ?? this.#outsideCode(path, source, extents[index] as Extent);
        return { ...span, source, usage };
      });
    });
  }

  #add({ subject, confirmed, possible, mentions }: Occurrences, name: string): Site[] {
    const { root } = this.#scope.workspace;
    const byOwner = groupBy(confirmed, ({ path }) => isDependency(root, path));
    const sites = this.read(byOwner.get(false) ?? []);
    const [own] = sites.filter(isDeclaring);
    if (own && this.read(byOwner.get(true) ?? []).some(isDeclaring)) this.addForeignBase(own, name);
    const rules = this.#rules;
    const isPlainText = ({ path, reason }: Possible) =>
      reason.kind === "string" && subject.client.service.handles(path) && !this.#mayLookUp(path);
    const unconfirmed = this.read(possible).filter((site) => !isOutOfReach(subject, site) && !isPlainText(site));
    for (const site of this.read(mentions)) {
      const isCall = isCalled({ source: site.source, at: extentOf(site.source, site) });
      if (isCall && isAtPrompt(site)) unconfirmed.push({ ...site, reason: DOC_TEST });
      else if (site.usage.kind === "call") this.mentions.push(site);
    }
    for (const site of unconfirmed) {
      const isDocTest = site.reason.detail === DOC_TEST.detail;
      if (isDocTest && isImportInDocTest(rules, site, subject.at.path)) continue;
      if (isDocTest && isOwnCallInDocTest(subject, site)) sites.push(site);
      else
        this.possible.push(isSign(site) || site.usage.kind === "text" ? { ...site, usage: { kind: "value" } } : site);
    }
    this.confirmed.push(...sites);
    return sites;
  }

  /** Whether any code in this file's language may call a function by a name in a string. */
  #mayLookUp(path: string): boolean {
    const { code } = this.#scope.workspace;
    const language = code.languageOf(path);
    const holdsSign = (word: string) =>
      filesHolding(this.#scope, word).some((file) => code.languageOf(file) === language);
    return this.#looksUp.get(
      language?.name ?? "",
      undefined,
      () => this.#rules.signsOfLookups?.some(holdsSign) ?? true,
    );
  }

  #suspect(site: Site, reason: Reason): void {
    this.possible.push({ ...site, usage: { kind: "value" }, reason });
  }

  /** In a template, a macro or a comment, a call ends at the first bracket at which it parses. */
  #outsideCode(path: string, source: SourceText, at: Extent): Usage {
    const { text } = source;
    const { quote, event } = this.#rules.attributeAt?.(text, path, at) ?? {};
    if (event) return { kind: "handler", event, quote };
    if (isNotebook(path) || !isCalled({ source, at })) {
      const kind = this.#scope.workspace.code.classify(path, at.start);
      return { kind: kind === "string" || kind === "comment" ? "text" : "value" };
    }
    let end = at.end;
    for (let tried = 0; tried < BRACKETS_TRIED; tried++) {
      end = text.indexOf(")", end) + 1;
      if (end === 0) break;
      const call = this.#rules.parseCall(text.slice(at.start, end));
      if (call) return { ...shifted(call, at.start), quote, throughType: before({ source, at }).endsWith("::") };
    }
    return { kind: "value" };
  }

  /** `Cart.total(cart)` and `cart.total()` differ only in what the name before the dot is. */
  async #settleReceivers({ subject }: Occurrences, sites: Site[]): Promise<void> {
    const { workspace, call } = this.#scope;
    const isType = (place: Place) => declaredAtPlace(workspace, place)?.declaration.role === "type";
    await pipelined([...sites, ...this.possible], async ({ path, source, usage }) => {
      if (usage.kind !== "call" || typeof usage.throughType !== "number") return;
      const position = source.document.positionAt(usage.throughType);
      const definitions = await tryDefinitionsAt(subject.client, call, { path, position });
      usage.throughType = definitions.map(startOf).some(isType);
    });
  }

  async #addDecorators({ subject }: Occurrences, site: Declaring): Promise<void> {
    const { workspace, call } = this.#scope;
    const isTransparent = async ({ at }: Name) => {
      const [definition] = await tryDefinitionsAt(subject.client, call, startOf(spanOf(site, at)));
      const source = definition && workspace.sources.readIfText(definition.path);
      return !!source && !!this.#rules.isTransparent?.(source.text, source.document.offsetAt(definition.range.start));
    };
    for (const decorator of site.usage.callable.decorators ?? []) {
      if (await isTransparent(decorator)) continue;
      const reason: Reason = { kind: "convention", detail: `@${decorator.name} may call it with its own arguments` };
      this.#suspect({ ...site, ...spanOf(site, decorator.at) }, reason);
    }
  }
}

export function shifted(call: CallSite, by: number): CallSite {
  const shift = ({ start, end }: Extent) => ({ start: start + by, end: end + by });
  const { inside, items, comments } = call.list;
  return {
    ...call,
    list: { ...call.list, inside: shift(inside), items: items.map(shift), comments: comments.map(shift) },
    arguments: call.arguments.map((each) => ({ ...each, ...shift(each), value: shift(each.value) })),
  };
}
