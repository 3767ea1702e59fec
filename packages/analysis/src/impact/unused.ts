import { extname } from "node:path";
import { append, groupBy } from "#lsp-client/collections.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { usesOf } from "../occurrences/occurrences.ts";
import type { Possible } from "../occurrences/rules.ts";
import { filesHolding, subjectOf } from "../occurrences/subject.ts";
import { extentOf } from "../occurrences/text.ts";
import { holds, placeOf } from "../queries/declared.ts";
import { clientFor } from "../queries/navigator.ts";
import { regionAt } from "../syntax/lookup.ts";
import type { Scope } from "../workspace.ts";
import type { CodeFile, Use } from "./code-file.ts";
import { isMember, nameOf, outwards, type Unit, wordOf } from "./code-file.ts";
import { Confirmer, withServers } from "./confirm.ts";
import { Removable } from "./removable.ts";
import { Survey } from "./survey.ts";
import { UseGraph } from "./use-graph.ts";

/** How many declarations that only seem used are put to a server, and from how many files at most each may seem so. */
const [MOST_DOUBTED, DOUBTED_FILES] = [150, 6];
/** Of the time that the call has left at each point. */
const [DOUBTS_SHARE, CONFIRMATION_SHARE] = [1 / 3, 0.85];
const PROGRESS_STEP = 100;
const PAGES = [".html", ".htm", ".mdx", ".sh", ".s"];

export interface UnusedDeclaration extends Span {
  /** With its type: `Cart.total`. */
  qualifiedName: string;
  name: string;
  kind: string;
  endLine: number;
}

export interface Unused {
  dead: UnusedDeclaration[];
  /** Values that nothing uses, and that a call makes. */
  withEffects: UnusedDeclaration[];
  testOnly: UnusedDeclaration[];
  /** Offered to the outside, and used by nothing here but tests. */
  publicOnly: (UnusedDeclaration & { isTested: boolean })[];
  files: number;
}

/** What keeps a declaration alive: another in the files that were asked about, or else any code or any test. */
type User = Unit | "code" | "tests";
type Life = "code" | "tests";

/** The text and the syntax rule out most declarations. Only what they leave is put to `occurrences`. */
export async function unusedIn(scope: Scope, paths: string[]): Promise<Unused> {
  const search = new UnusedSearch(new UseGraph(new Survey(scope)));
  const files = await search.read(paths);
  await search.settleDoubts();
  await search.confirm();
  return { ...search.result(), files };
}

class UnusedSearch {
  readonly #graph: UseGraph;
  readonly #removable: Removable;
  /** The declarations that are judged, each with the uses that the syntax finds. */
  readonly #uses = new Map<Unit, Use[]>();
  /** The users that only `occurrences` found, for those that it was asked about. */
  readonly #confirmed = new Map<Unit, User[]>();

  constructor(graph: UseGraph) {
    this.#graph = graph;
    this.#removable = new Removable(graph);
  }

  async read(paths: string[]): Promise<number> {
    const { survey } = this.#graph;
    const { call } = survey.scope;
    const unparsed: string[] = [];
    const files: CodeFile[] = [];
    for (const [index, path] of paths.entries()) {
      if (index % PROGRESS_STEP === 0) call.progress(`Reading file ${index + 1} of ${paths.length}`);
      await survey.pause();
      const file = survey.file(path);
      if (file && this.#removable.isJudged(file)) files.push(file);
      else if (!file?.isClean) unparsed.push(path);
    }
    call.footprint.addFiles(paths);
    if (unparsed.length > 0)
      call.gaps.add({
        kind: "unchecked",
        paths: unparsed,
        cause: "Only files that parse without errors can be judged.",
      });
    for (const [index, file] of files.entries()) {
      if (index % PROGRESS_STEP === 0) call.progress(`Finding uses for file ${index + 1} of ${files.length}`);
      for (const unit of file.units) {
        await survey.pause();
        if (this.#removable.symbolOf(unit) === unit) this.#uses.set(unit, this.#usesFromOutside(unit));
      }
    }
    return files.length;
  }

  /** Asks about those that only a namesake's uses may keep alive, the cheapest first. */
  async settleDoubts(): Promise<void> {
    const { call } = this.#graph.survey.scope;
    const confirmer = new Confirmer(this.#graph, DOUBTS_SHARE);
    const filesOf = (unit: Unit) => new Set(this.#uses.get(unit)?.map(({ site }) => site.file)).size;
    const hasNamesake = (unit: Unit) => !isMember(unit) || this.#graph.namesakesOf(unit).length > 0;
    const doubted = [...this.#uses]
      .filter(
        ([unit, uses]) =>
          uses.length > 0 && uses.every(({ certainty }) => certainty === "open") && !this.#removable.isPublic(unit),
      )
      .map(([unit]) => ({ unit, cost: filesOf(unit) + (hasNamesake(unit) ? 0 : DOUBTED_FILES * 100) }))
      .sort((a, b) => a.cost - b.cost);
    const isFew = doubted.length <= MOST_DOUBTED;
    const asked = doubted.filter(({ cost }) => isFew || cost <= DOUBTED_FILES).slice(0, MOST_DOUBTED);
    const left = new Set(doubted.map(({ unit }) => unit).filter(hasNamesake));
    for (const [index, { unit }] of asked.entries()) {
      if (index % 10 === 0) call.progress(`Telling namesakes apart: ${index + 1} of ${asked.length}`);
      const uses = await this.#withoutOthers(confirmer, unit);
      if (confirmer.obstacle) break;
      this.#uses.set(unit, uses);
      left.delete(unit);
    }
    if (left.size > 0)
      call.notes.add(
        `${left.size} declarations count as used because a namesake is. ${confirmer.obstacle ?? "Pass a smaller folder to have them told apart."}`,
      );
  }

  /** File by file, until one holds a use that keeps it alive. */
  async #withoutOthers(confirmer: Confirmer, unit: Unit): Promise<Use[]> {
    const type = this.#graph.meanings.typeOf(unit);
    const isNear = ([file]: [CodeFile, Use[]]) =>
      file === unit.file || (!!type && file.sitesOf(wordOf(type)).length > 0);
    const groups = [...groupBy(this.#uses.get(unit) ?? [], ({ site }) => site.file)];
    const kept: Use[] = [];
    for (const [, uses] of groups.sort((a, b) => Number(isNear(b)) - Number(isNear(a)))) {
      const isAlive = kept.some(({ site }) => !this.#graph.survey.isTestCode(site.holder));
      kept.push(...(isAlive ? uses : await confirmer.settle(unit, uses)));
    }
    return kept;
  }

  /** A use that only `occurrences` finds can bring others back to life, so this goes on until nothing changes. */
  async confirm(): Promise<void> {
    const { scope } = this.#graph.survey;
    const waiting = () => {
      const lives = this.#lives();
      const open = this.#listed(lives).filter((unit) => !this.#confirmed.has(unit) && !this.#removable.isPublic(unit));
      const rank = (unit: Unit) => (lives.has(unit) ? 2 : Number(this.#uses.get(unit)?.length !== 0));
      const first = Math.min(...new Set(open.map(rank)));
      return open.filter((unit) => rank(unit) === first);
    };
    const deadline = performance.now() + scope.call.remainingMs * CONFIRMATION_SHARE;
    const unconfirmed = new Map<string, Unit[]>();
    for (let batch = waiting(); batch.length > 0; batch = waiting()) {
      for (const units of groupBy(batch, ({ file }) => scope.workspace.languageOfFile(file.path)).values()) {
        const outcome = await withServers(scope, Math.max(1, deadline - performance.now()), async (part) => {
          for (const [index, unit] of units.entries()) {
            if (index % 10 === 0) scope.call.progress(`Confirming ${index + 1} of ${units.length}`);
            part.call.throwIfOver("the rest to be confirmed");
            this.#confirmed.set(unit, await this.#hiddenUsers(part, unit));
            await this.#graph.survey.pause();
          }
        });
        // The syntax has followed the imports that a server cannot.
        const gaps =
          "part" in outcome ? [...outcome.part.call.gaps].filter(({ kind }) => kind !== "unresolved import") : [];
        for (const gap of gaps) scope.call.gaps.add(gap);
        const rest = units.filter((unit) => !this.#confirmed.has(unit));
        for (const unit of rest) this.#confirmed.set(unit, ["code"]);
        const cause =
          performance.now() < deadline && "cause" in outcome
            ? outcome.cause
            : "Time ran out. Pass a longer timeout, or a folder.";
        for (const unit of rest) append(unconfirmed, cause, unit);
      }
    }
    for (const [cause, units] of unconfirmed)
      scope.call.gaps.add({ kind: "unconfirmed unused", names: units.map(nameOf), cause });
  }

  result(): Omit<Unused, "files"> {
    const lives = this.#lives();
    const groupOf = (unit: Unit) => {
      if (this.#removable.isPublic(unit)) return "publicOnly";
      if (lives.has(unit)) return "testOnly";
      return this.#removable.runsCode(unit) ? "withEffects" : "dead";
    };
    const groups = groupBy(this.#listed(lives), groupOf);
    const listOf = (name: ReturnType<typeof groupOf>) => (groups.get(name) ?? []).map(describe);
    return {
      dead: listOf("dead"),
      withEffects: listOf("withEffects"),
      testOnly: listOf("testOnly"),
      publicOnly: (groups.get("publicOnly") ?? []).map((unit) => ({ ...describe(unit), isTested: lives.has(unit) })),
    };
  }

  /** What is not used by live code. A member goes with its type, unless that is public and it is not. */
  #listed(lives: Map<Unit, Life>): Unit[] {
    const isIdle = (unit: Unit) =>
      this.#uses.has(unit) &&
      (!lives.has(unit) || (lives.get(unit) === "tests" && !this.#graph.survey.isTestCode(unit)));
    return [...this.#uses.keys()].filter((unit) => {
      const type = isMember(unit) ? this.#graph.meanings.typeOf(unit) : undefined;
      const isAlike = type && isIdle(type) && this.#removable.isPublic(type) === this.#removable.isPublic(unit);
      return (
        isIdle(unit) &&
        !(isAlike && unit.parent === type && (!lives.has(type) || lives.has(unit) || this.#removable.isPublic(type)))
      );
    });
  }

  /** Who needs each declaration in the end. One that is absent is dead. */
  #lives(): Map<Unit, Life> {
    const needs = new Map<User, Unit[]>();
    for (const [unit, uses] of this.#uses) {
      const users = new Set([
        ...uses.map(({ site }) => this.#userOf(site.holder)),
        ...(this.#confirmed.get(unit) ?? []),
      ]);
      for (const user of users) append(needs, user, unit);
    }
    const lives = new Map<Unit, Life>();
    const spread = (life: Life, roots: User[]) => {
      const queue = [...roots];
      for (const user of queue) {
        for (const unit of needs.get(user) ?? []) {
          if (lives.has(unit)) continue;
          lives.set(unit, life);
          queue.push(unit);
        }
      }
    };
    // What stays although nothing here uses it still needs what it uses.
    const staying = groupBy(
      [...this.#uses.keys()].filter((unit) => this.#removable.isPublic(unit) || this.#removable.runsCode(unit)),
      (unit) => this.#graph.survey.isTestCode(unit),
    );
    spread("code", ["code", ...(staying.get(false) ?? [])]);
    spread("tests", ["tests", ...(staying.get(true) ?? [])]);
    return lives;
  }

  #userOf(holder: Unit): User {
    const symbol = this.#removable.symbolOf(holder);
    if (symbol && this.#uses.has(symbol)) return symbol;
    return this.#graph.survey.isTestCode(holder) ? "tests" : "code";
  }

  #usesFromOutside(unit: Unit): Use[] {
    const twins = unit.file.named(unit.declaration.name).filter((other) => this.#removable.symbolOf(other) === unit);
    return twins.flatMap(this.#graph.usesOf).filter(({ site }) => !this.#isPartOf(unit, site.holder));
  }

  #isPartOf(symbol: Unit, holder: Unit): boolean {
    return [...outwards(holder)].some((each) => this.#removable.symbolOf(each) === symbol);
  }

  async #hiddenUsers(part: Scope, unit: Unit): Promise<User[]> {
    const { survey } = this.#graph;
    const { name } = unit.declaration;
    const client = await clientFor(part, unit.file.path, "textDocument/references");
    const subject = await subjectOf(part, client, { ...placeOf(unit), name });
    const isSpelledOnce =
      subject.files.length === 1 &&
      offsetsOfWord(unit.file.source.text, name).length === 1 &&
      !subject.rules.spellings?.(name).some((word) => word !== name && filesHolding(part, word).length > 0);
    if (isSpelledOnce)
      return subject.inherited.length > 0 || (await subject.rules.hiddenUses?.())?.length ? ["code"] : [];

    const { confirmed, possible, mentions } = await usesOf(part, subject);
    // A page, a shell script or code in a string may call it in a way that no rule knows.
    const isScripted = (span: Span) => {
      const file = survey.file(span.path);
      if (!file) return PAGES.includes(extname(span.path));
      const { start, end } = extentOf(file.source, span);
      const { text } = file.source;
      const isCode = text[end] === "(" || text[start - 1] === ":";
      return isCode && regionAt(file.regions, start)?.kind === "string";
    };
    return [...confirmed, ...possible, ...mentions.filter(isScripted)].flatMap((span): User | User[] => {
      const file = survey.file(span.path);
      if (!file) return survey.isForTests(span.path) ? "tests" : "code";
      const site = file.siteAt(extentOf(file.source, span));
      const isConvention = "reason" in span && (span as Possible).reason.kind === "convention";
      if (this.#isPartOf(unit, site.holder)) return isConvention ? "code" : [];
      // `delete` takes imports and export entries along.
      const isImport = site.form === "import" || this.#graph.isExportEntry(site);
      if (isImport && !("reason" in span)) return [];
      const isOwnDoc = unit.declaration.doc && file === unit.file && holds(unit.declaration.doc, site.at.start);
      const user = this.#userOf(site.holder);
      // A guess in a test is too little to say that tests use it, and too much to call it dead.
      return isOwnDoc ? [] : user === "tests" && "reason" in span && this.#uses.get(unit)?.length === 0 ? "code" : user;
    });
  }
}

function describe(unit: Unit): UnusedDeclaration {
  const { file, declaration } = unit;
  const { name, kind, at, whole } = declaration;
  const endLine = file.spanOf(whole).range.end.line + 1;
  return { ...file.spanOf(at), qualifiedName: nameOf(unit), name, kind, endLine };
}
