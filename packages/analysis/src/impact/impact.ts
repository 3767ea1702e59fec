import { dirname, extname } from "node:path";
import { groupBy, listSome } from "#lsp-client/collections.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Occurrences } from "../occurrences/occurrences.ts";
import { occurrences } from "../occurrences/occurrences.ts";
import { filesHolding } from "../occurrences/subject.ts";
import { extentOf } from "../occurrences/text.ts";
import { holds } from "../queries/declared.ts";
import type { Target } from "../queries/navigation.ts";
import type { Scope } from "../workspace.ts";
import { changedUnits } from "./changed-units.ts";
import { type CodeFile, isMember, nameOf, type Unit } from "./code-file.ts";
import { Confirmer, isAbstract, withServers } from "./confirm.ts";
import { type Dependent, DependentSearch, type Step } from "./dependents.ts";
import { importsOf } from "./importers.ts";
import type { Loaders } from "./loaders.ts";
import { isTestData, loadersOf, loads, stringsNaming } from "./loaders.ts";
import { type Outsiders, outsidersOf } from "./processes.ts";
import type { Difference } from "./revision.ts";
import { Survey } from "./survey.ts";
import { type Selection, selectTests, testFilesNear } from "./tests.ts";
import { UseGraph } from "./use-graph.ts";

/** Of the call's time, how much servers may take. Without them, more of the answer is marked as possible. */
const SERVERS_SHARE = 1 / 2;
/** A name in more files than this would keep a server busy for seconds. */
const MOST_HOLDERS = 40;
const PROSE = [".md", ".mdx", ".rst", ".txt", ".adoc", ".po", ".mo", ".snap", ".log", ".lock", ""];

/** A declaration, or a place in a file that has no parser. */
export interface Affected extends Span {
  name: string;
  distance: number;
  isSure: boolean;
  /** What it depends on, one step nearer to the change. */
  on?: string | undefined;
  isOverride?: boolean;
}

export interface Impact extends Selection {
  changed: (Span & { name: string; isRemoved: boolean })[];
  changedFiles: string[];
  /** Outside the tests, nearest first. */
  dependents: Affected[];
}

interface Start {
  paths: string[];
  units: Unit[];
  steps?: Step[];
  /** Uses in files that have no parser. */
  elsewhere?: Affected[];
}

/** The declaration whose name is at a target. */
export function unitAt(survey: Survey, { path, position }: Target): Unit | undefined {
  const file = survey.file(path);
  const offset = file?.source.document.offsetAt(position) ?? 0;
  return file?.units.find(({ declaration }) => declaration.role !== "block" && holds(declaration.at, offset));
}

export async function impactOfSymbol(scope: Scope, target: Target): Promise<Impact> {
  const holders = filesHolding(scope, target.name);
  const graph = new UseGraph(new Survey(scope));
  await scope.workspace.sources.prepareForSearches(graph.survey.pause);
  await graph.survey.prepareSitesOf(target.name, target.path, holders);
  const unit = unitAt(graph.survey, target);
  const start: Start = { paths: [target.path], units: unit ? [unit] : [] };
  if (!unit) return follow(graph, withOccurrences(graph, start, await occurrences(scope, target)));

  // Only `occurrences` sees templates, settings, auto-imports and the types that fit an interface without naming it.
  const isUnparsed = (path: string) => !scope.workspace.code.languageOf(path) && !PROSE.includes(extname(path));
  const isHidden = isMember(unit) ? isAbstract(unit) : graph.usesOf(unit).length === 0;
  const isWorthAsking = holders.length > 1 && holders.length <= MOST_HOLDERS && (isHidden || holders.some(isUnparsed));
  if (!isWorthAsking) return follow(graph, start);
  const asked = await withServers(scope, scope.call.remainingMs * SERVERS_SHARE, (part) => occurrences(part, target));
  if ("cause" in asked)
    scope.call.gaps.add({
      kind: "unsearched",
      paths: holders.filter((path) => path !== target.path),
      cause: asked.cause,
    });
  return follow(graph, "value" in asked ? withOccurrences(graph, start, asked.value, unit) : start);
}

/** Adds the occurrences as first steps. With `unit`, only those that the syntax does not show. */
function withOccurrences(graph: UseGraph, start: Start, found: Occurrences, unit?: Unit): Start {
  const { survey } = graph;
  const { root, disk } = survey.scope.workspace;
  const { declarations, name } = found.subject;
  const homes = unit ? [] : declarations.filter(({ path }) => !isDependency(root, path));
  const more: Required<Start> = { paths: [...start.paths], units: [...start.units], steps: [], elsewhere: [] };
  for (const span of homes) {
    const file = survey.file(span.path);
    const offset = file ? extentOf(file.source, span).start : 0;
    const declared = file?.units.find(({ declaration }) => holds(declaration.at, offset));
    more.paths.push(span.path);
    if (file) more.units.push(declared ?? file.holderAt(offset));
  }
  for (const span of [...found.confirmed, ...found.possible]) {
    const isSure = !("reason" in span);
    const file = survey.file(span.path);
    if (isDependency(root, span.path) || disk.isIgnored(span.path)) continue;
    if (!file) {
      more.elsewhere.push({ path: span.path, range: span.range, name: "", distance: 1, isSure });
      continue;
    }
    const site = file.siteAt(extentOf(file.source, span));
    const kin = file.named(name).find(({ declaration }) => holds(declaration.at, site.at.start));
    const isJudged = !!unit && isMember(unit) && !isAbstract(unit) && site.word === name;
    if (isJudged || site.form === "import" || graph.isExportEntry(site)) continue;
    if (kin && !isMember(kin)) continue;
    more.steps.push({ unit: kin ?? site.holder, offset: site.at.start, isSure, relation: kin ? "override" : "use" });
    // A use that needs no import, such as an auto-import, is a way to load the symbol too.
    if (isSure && !kin) more.paths.push(span.path);
  }
  return more;
}

export function impactOfFiles(scope: Scope, paths: string[]): Promise<Impact> {
  const graph = new UseGraph(new Survey(scope));
  const files = paths.flatMap((path) => graph.survey.file(path) ?? []);
  const units = files.flatMap((file) => [file.top, ...file.units]);
  return follow(graph, { paths, units, steps: paths.flatMap((path) => stepsToFile(graph, path)) });
}

export async function impactOfChanges(scope: Scope, { before, moves }: Difference): Promise<Impact> {
  const graph = new UseGraph(new Survey(scope));
  const { survey, meanings } = graph;
  const start: Required<Start> = { paths: [...before.keys()], units: [], steps: [], elsewhere: [] };
  const moved = new Set(moves.values());
  for (const path of before.keys()) {
    await survey.pause();
    const from = moves.get(path) ?? path;
    const text = before.get(from);
    const old = text && !moved.has(path) ? survey.files.withText(path, text) : undefined;
    const now = survey.file(path);
    for (const unit of changedUnits(meanings, old, now)) start.units.push(unit);
  }
  for (const unit of start.units) if (unit.file !== survey.file(unit.file.path)) meanings.keepRemoved(unit);
  start.steps = start.paths.flatMap((path) => (survey.file(path) ? [] : stepsToFile(graph, path)));
  return follow(graph, start);
}

/** The code that imports a file, or names it in a string. */
function stepsToFile(graph: UseGraph, path: string): Step[] {
  const { survey, meanings } = graph;
  const stepAt = (file: CodeFile, offset: number, isSure: boolean): Step => ({
    unit: file.holderAt(offset),
    offset,
    isSure,
    relation: "use",
  });
  const imported = importsOf(survey, path).flatMap(({ file, imported }) => {
    const locals = [...meanings.bindingsOf(file)].filter(([, all]) => all.some((each) => each.imported === imported));
    const sites = locals
      .flatMap(([name]) => file.sitesOf(name))
      .filter(({ form, receivers }) => form !== "import" && !receivers);
    // Code that uses a declaration is found through that. A file that is gone or holds data has none.
    if (sites.length > 0 && survey.file(path)) return [];
    return sites.length > 0
      ? sites.map(({ at }) => stepAt(file, at.start, true))
      : stepAt(file, imported.at.start, !survey.isForTests(file.path));
  });
  const named = stringsNaming(survey, path, (other) => !survey.scope.workspace.disk.isIgnored(other));
  return [...imported, ...named.map(({ file, at }) => stepAt(file, at.start, false))];
}

async function follow(graph: UseGraph, { paths, units, steps = [], elsewhere = [] }: Start): Promise<Impact> {
  const { survey } = graph;
  const { workspace, call } = survey.scope;
  call.progress("Following imports");
  const loaders = await loadersOf(survey, [...new Set([...paths, ...elsewhere.map(({ path }) => path)])]);
  const isInReach = (path: string) =>
    loaders.files.has(path) ||
    !workspace.code.tracesImports(path) ||
    (survey.isForTests(path) && loads(survey, loaders, path));
  const tests = testFilesNear(survey, loaders).filter((path) => loads(survey, loaders, path));
  call.progress("Following uses");
  const search = new DependentSearch(graph, new Confirmer(graph, SERVERS_SHARE), isInReach, tests);
  await search.run(units, steps);
  const found = [...search.found.values()];

  // A guess that rests on another only helps to order the tests.
  const isListed = ({ unit, distance, relation, guesses, isSure }: Dependent) =>
    distance > 0 &&
    guesses <= 1 &&
    (relation !== "holder" || (isSure && unit !== unit.file.top)) &&
    !survey.isTestCode(unit);
  const dependents = found.filter(isListed).map(({ unit, offset, distance, isSure, on, relation }) => ({
    ...unit.file.spanOf({ start: offset, end: offset }),
    name: nameOf(unit),
    distance,
    isSure,
    on: on && nameOf(on.unit),
    isOverride: relation === "override",
  }));
  const byDistance = groupBy([...dependents, ...elsewhere], ({ distance, isSure }) => distance * 2 + Number(!isSure));
  const outsiders = await outsidersOf(survey, loaders);
  reportBlindSpots(survey, paths, loaders, outsiders);
  return {
    changed: units.map((unit) => ({
      ...unit.file.spanOf(unit.declaration.at),
      name: nameOf(unit),
      isRemoved: unit.file !== survey.file(unit.file.path),
    })),
    changedFiles: paths,
    dependents: [...byDistance].sort(([a], [b]) => a - b).flatMap(([, level]) => level),
    ...selectTests(survey, loaders, outsiders, found),
  };
}

/** Code whose tests Sextant cannot tell, and data that nothing is seen to load. */
function reportBlindSpots(survey: Survey, paths: string[], { files, folders }: Loaders, { unknown }: Outsiders): void {
  const { workspace, router, call } = survey.scope;
  const isCode = (path: string) =>
    !!workspace.code.languageOf(path) ||
    router.routes(path).some(({ config }) => !config.secondary && !config.isLinter);
  const others = groupBy(
    paths.filter((path) => !survey.testRulesOf(path) && !PROSE.includes(extname(path))),
    isCode,
  );
  const code = others.get(true);
  if (code) call.gaps.add({ kind: "tests unknown", paths: code });
  const isLoaded = (path: string) =>
    isTestData(survey, path) ||
    folders.some(({ folder }) => folder === dirname(path)) ||
    survey.importersOf(path).length > 0 ||
    stringsNaming(survey, path, (other) => files.has(other)).length > 0;
  const data = others.get(false)?.filter((path) => !isLoaded(path)) ?? [];
  if (data.length > 0)
    call.notes.add(`No code names ${listSome(data)}, so a test that reads such a file is not listed.`);
  if (unknown.length > 0)
    call.notes.add(`${listSome(unknown)} may test it through a program. Their runner is not known, so run them too.`);
}
