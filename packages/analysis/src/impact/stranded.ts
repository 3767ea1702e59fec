import { groupBy } from "#lsp-client/collections.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Parameter } from "../changes/signature/rules.ts";
import { affixesOf } from "../kin/built-names.ts";
import { matchesAny } from "../kin/conventions.ts";
import { judgeText } from "../occurrences/strings.ts";
import { filesHolding } from "../occurrences/subject.ts";
import { occurrencesIn } from "../occurrences/text.ts";
import { isLocal, signatureOf } from "../queries/declared.ts";
import type { Scope } from "../workspace.ts";
import { survives } from "./altered.ts";
import type { Use } from "./code-file.ts";
import { type CodeFile, isMember, isTopLevel, nameOf, outwards, type Site, type Unit } from "./code-file.ts";
import { Confirmer } from "./confirm.ts";
import { Survey } from "./survey.ts";
import { UseGraph } from "./use-graph.ts";

/** A write that alters more declarations than this is a rewrite, of which the first tell enough. */
const MOST_DECLARATIONS = 20;
const MOST_ASKED = 60;
/** The members of the types that every language has built in. */
const COMMON_MEMBERS =
  "add append clear close copy count delete extend filter find format get has index insert items join keys length map name pop push read remove replace set size sort split start stop type update value values write";
/** What stands on a line whose string names a member. */
const LOOKUP = /attr|patch|spy|mock|stub|method|invoke/i;

/** The uses of one declaration that a write left behind. */
export interface Stranded {
  name: string;
  change: "removed" | "parameters";
  uses: Span[];
}

/** `earlier` are the written files' texts before the write. Lines that `isReported` takes are the checker's to name. */
export async function strandedUses(
  scope: Scope,
  earlier: Map<string, string>,
  isReported: (span: Span) => boolean,
): Promise<Stranded[]> {
  const graph = new UseGraph(new Survey(scope));
  const { survey, meanings } = graph;
  const altered = [...earlier].flatMap(([path, text]) =>
    alteredIn(graph, survey.files.withText(path, text), survey.file(path)),
  );
  for (const { old, now } of altered) if (!now) meanings.keepRemoved(old);
  const search = new StrandedSearch(graph, earlier, isReported);
  const stranded: Stranded[] = [];
  for (const { old, now } of altered.slice(0, MOST_DECLARATIONS)) {
    await survey.pause();
    const uses = now ? await search.ofReshaped(old, now) : await search.ofRemoved(old);
    if (uses.length > 0) stranded.push({ name: nameOf(old), change: now ? "parameters" : "removed", uses });
  }
  return stranded;
}

/** The declarations that are gone, and the functions whose signature differs. A type's members go with it. */
function alteredIn(
  { survey }: UseGraph,
  old: CodeFile | undefined,
  now: CodeFile | undefined,
): { old: Unit; now?: Unit }[] {
  if (!old?.isClean || now?.isClean === false) return [];
  const present = groupBy(now?.units ?? [], nameOf);
  return [...groupBy(old.units, nameOf)].flatMap(([name, units]) => {
    const unit = units.at(-1) as Unit;
    const { role } = unit.declaration;
    const isNamedOutside =
      !isLocal(unit) && role !== "block" && (isTopLevel(unit) || unit.parent?.declaration.role !== "value");
    if (!isNamedOutside || survey.rulesOf(old.path).isNested?.([...outwards(unit)].at(-1) as Unit)) return [];
    const successor = present.get(name)?.at(-1);
    if (!successor) return !unit.parent || present.has(nameOf(unit.parent)) ? { old: unit } : [];
    const differs = signatureOf(old, unit.declaration) !== signatureOf(successor.file, successor.declaration);
    return role === "callable" && differs ? { old: unit, now: successor } : [];
  });
}

class StrandedSearch {
  readonly #graph: UseGraph;
  readonly #confirmer: Confirmer;
  readonly #earlier: Map<string, string>;
  readonly #isReported: (span: Span) => boolean;

  constructor(graph: UseGraph, earlier: Map<string, string>, isReported: (span: Span) => boolean) {
    this.#graph = graph;
    this.#confirmer = new Confirmer(graph, 1 / 2);
    this.#earlier = earlier;
    this.#isReported = isReported;
  }

  async ofRemoved(unit: Unit): Promise<Span[]> {
    const { survey } = this.#graph;
    const { name } = unit.declaration;
    const rules = survey.rulesOf(unit.file.path);
    const namesakes = survey.holding(name, unit.file.path).flatMap((file) => file.named(name));
    const rivals = namesakes.filter((other) =>
      rules.injection?.(unit) ? rules.injection(other) : isMember(other) === isMember(unit),
    );
    const now = survey.file(unit.file.path);
    const isStillOffered = !isMember(unit) && !!now && this.#graph.meanings.bindingsOf(now).has(name);
    if (isStillOffered || this.#graph.isConstructor(unit) || (rules.injection?.(unit) && rivals.length > 0)) return [];

    const isSure = ({ certainty }: Use) => certainty === "sure";
    // Where another member has the name, only a server can say that a use has lost its meaning.
    const mayMeanIt = (use: Use) =>
      (isSure(use) && !isMember(unit)) ||
      ((rivals.length === 0 || !isMember(unit)) && (isSure(use) || this.#isLikely(unit, use.site)));
    // A checker reports a lost top-level name once, at its import.
    const isSeen = ({ site: { file, form } }: Use) =>
      form !== "string" &&
      !isMember(unit) &&
      !rules.injection?.(unit) &&
      (!survey.rulesOf(file.path).isUnchecked?.(file.path) ||
        file.imports.some(({ at }) => this.#isReported(file.spanOf(at))));
    const uses = this.#graph
      .namedUsesOf(unit)
      .filter((use) => mayMeanIt(use) && !isSeen(use) && !this.#isReported(spanOf(use.site)));
    // A member may still be inherited from a library.
    const doubted = uses.map((use): Use => (isSure(use) && isMember(unit) ? { ...use, certainty: "open" } : use));
    const left = await this.#unresolved(unit, doubted);
    return [
      ...left.map(({ site }) => spanOf(site)),
      ...(rivals.length === 0 || !isMember(unit) ? this.#inText(unit, rivals.length > 0) : []),
    ];
  }

  async ofReshaped(old: Unit, now: Unit): Promise<Span[]> {
    const { survey } = this.#graph;
    const [before, after] = [old, now].map((unit) => this.#parametersOf(unit));
    if (!before || !after) return [];
    const hasRivals =
      isMember(now) &&
      this.#graph
        .namesakesOf(now)
        .some((other) => !this.#graph.overrides(other, now) && !this.#graph.overrides(now, other));
    const isUnchecked = ({ file }: Site) => !!survey.rulesOf(file.path).isUnchecked?.(file.path);
    const breaks = (site: Site) =>
      !this.#isReported(spanOf(site)) && !this.#isWritten(site) && this.#breaks(site, before, after);
    const uses = this.#graph
      .namedUsesOf(now)
      .filter(({ site, certainty }) =>
        certainty === "sure" ? isUnchecked(site) : !hasRivals && this.#isLikely(now, site),
      )
      .filter(({ site }) => breaks(site));
    const settled = await this.#unresolved(now, uses);
    return settled
      .filter(({ site, certainty }) => certainty !== "sure" || isUnchecked(site))
      .map(({ site }) => spanOf(site));
  }

  /** Without those that a server resolves to something else, or that it could not be asked about. */
  async #unresolved(unit: Unit, uses: Use[]): Promise<Use[]> {
    return (await this.#confirmer.settle(unit, uses.slice(0, MOST_ASKED))).filter(
      ({ certainty }) => certainty !== "open",
    );
  }

  /** A plain word such as `get` is everywhere, so a guess at it needs more to go on than one at `get_total`. */
  #isLikely(unit: Unit, { file, at, word, form, receivers }: Site): boolean {
    const { survey } = this.#graph;
    const { name } = unit.declaration;
    const { text } = file.source;
    const isCompound = affixesOf(name).prefixes.length > 0;
    if (form !== "string") {
      if (word !== name) return false;
      const type = unit.parent?.declaration.name ?? unit.declaration.owner?.at(-1);
      const namesType = file.path === unit.file.path || (!!type && file.sitesOf(type).length > 0);
      return !isMember(unit) || namesType || !matchesAny(COMMON_MEMBERS, name);
    }
    // A string that only starts the name builds it.
    if (word !== name) return true;
    const isPath = !!receivers || text[at.start - 1] === ":";
    const qualifiers = [survey.moduleName(unit.file), unit.parent?.declaration.name];
    if (isPath) return text[at.start - 1] === ":" || qualifiers.includes(receivers?.at(-1));
    const line = file.source.line(file.spanOf(at).range.start.line);
    const isWhole = /^["'`]{2}$/.test(text.charAt(at.start - 1) + text.charAt(at.end));
    const isKey = text[at.start - 2] === "[" || text[at.end + 1] === ":";
    return isWhole && (LOOKUP.test(line) || (isCompound && !isKey && isMember(unit)));
  }

  /** In templates and settings. Where a namesake remains, only a path with the old module counts. */
  #inText(unit: Unit, hasRivals: boolean): Span[] {
    const { survey } = this.#graph;
    const { workspace } = survey.scope;
    const { name } = unit.declaration;
    const qualifiers = [survey.moduleName(unit.file), unit.parent?.declaration.name];
    const reach = {
      isMember: isMember(unit),
      locality: undefined,
      isQualifier: (word: string) => qualifiers.includes(word),
    };
    return filesHolding(survey.scope, name).flatMap((path) => {
      const source = workspace.code.languageOf(path) ? undefined : workspace.sources.readIfText(path);
      return (source ? occurrencesIn(workspace, { path, source }, name, []) : []).filter((occurrence) => {
        const verdict = judgeText(occurrence, reach, false);
        const isQualified = ".:".includes(occurrence.source.text.charAt(occurrence.at.start - 1));
        return typeof verdict === "object" && (isQualified || (!hasRivals && affixesOf(name).prefixes.length > 0));
      });
    });
  }

  #usageAt(file: CodeFile, offset: number) {
    const { workspace } = this.#graph.survey.scope;
    const rules = workspace.languageOfFile(file.path)?.signatures?.(workspace.code.grammars);
    return rules?.usagesAt(file.source.text, file.path, [offset])[0];
  }

  #parametersOf({ file, declaration }: Unit): Parameter[] | undefined {
    const usage = this.#usageAt(file, declaration.at.start);
    return usage?.kind === "declaration" ? usage.callable.parameters : undefined;
  }

  #breaks(site: Site, before: Parameter[], after: Parameter[]): boolean {
    const usage = site.form === "call" ? this.#usageAt(site.file, site.at.start) : undefined;
    const given = usage?.kind === "call" ? usage.arguments.slice(usage.skipped ?? 0) : undefined;
    if (given && !given.some(({ spread }) => spread)) {
      const keywords = given.flatMap(({ keyword }) => keyword ?? []);
      return !survives(before, after, given.length - keywords.length, keywords);
    }
    // The arguments are not known, so it is enough that a call with the required ones would break.
    const required = before.filter(({ kind, isOptional }) => kind === "plain" && !isOptional).length;
    return site.form !== "value" && !survives(before, after, required, []);
  }

  /** Whether the write itself made this line, so that it was meant for the new parameters. */
  #isWritten({ file, at }: Site): boolean {
    const line = file.source.line(file.spanOf(at).range.start.line);
    return this.#earlier.get(file.path)?.includes(line.trim()) === false;
  }
}

const spanOf = ({ file, at }: Site): Span => file.spanOf(at);
