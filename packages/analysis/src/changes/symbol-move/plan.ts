import { basename } from "node:path";
import { listSome } from "#lsp-client/collections.ts";
import type { EditPlan } from "#lsp-client/edits/plan.ts";
import { isFailure, SextantError } from "#lsp-client/errors.ts";
import { type Span, startOf } from "#lsp-client/protocol/places.ts";
import { planOf } from "../../editing/revision.ts";
import { type Occurrences, occurrences } from "../../occurrences/occurrences.ts";
import type { Possible } from "../../occurrences/rules.ts";
import type { Target } from "../../queries/navigation.ts";
import type { Declaration } from "../../syntax/facts.ts";
import type { Scope } from "../../workspace.ts";
import { mayShiftColumns, realigned } from "../columns.ts";
import { refuseObstacles } from "../obstacles.ts";
import { refusal } from "../verdict.ts";
import { Cargo, placed } from "./cargo.ts";
import { carryOut } from "./carry-out.ts";
import { Cycles } from "./cycles.ts";
import { type Decisions, decide } from "./decisions.ts";
import { keepLoading } from "./effects.ts";
import { Files } from "./files.ts";
import { foundationsOf, MOST_ALONG, ownHelpersOf, unsharedHelpersOf } from "./helpers.ts";
import type { ModuleMove } from "./move.ts";
import { freeNamesOf } from "./needs.ts";
import { importsLeadingBack, type Raising, raisingsFor } from "./raising.ts";
import { importsInFunctions } from "./remedies.ts";
import type { ModuleRules, TopLevel } from "./rules.ts";
import { storedObjectsNote } from "./stored-objects.ts";
import type { Respellable } from "./strings.ts";

export interface SymbolMoveRequest {
  /** Declarations of one file. */
  targets: Target[];
  destination: string;
  isForced: boolean;
}

/** A move before the caller has said which unconfirmed places it takes along. */
export interface FoundMove {
  label: string;
  source: string;
  confirmed: Span[];
  /** The files in which it could cause an error, besides those that it edits. */
  users: string[];
  possible: Respellable<Possible>[];
  mentions: Respellable[];
  /** Whether every module would still load, if need be with its imports written otherwise. */
  canLoad(): boolean;
  /** Call it once. */
  plan(taken: Respellable[]): EditPlan;
}

export async function findMove(scope: Scope, request: SymbolMoveRequest): Promise<FoundMove> {
  const { targets, destination, isForced } = request;
  const { workspace, call } = scope;
  const source = targets[0]?.path ?? "";
  const rules = workspace.languageOfFile(source)?.moves;
  if (!rules) {
    const known = workspace.languages.flatMap(({ name, moves }) => (moves ? name : []));
    throw new SextantError("unsupported", `move works in ${known.join("; ")}. Use insert and delete here.`);
  }
  if (targets.some(({ path }) => path !== source))
    throw new SextantError("input", "The symbols of one move must be declared in one file.");
  if (source === destination) throw refusal(`It is in ${source} already.`);
  if (workspace.languageOfFile(destination)?.moves !== rules)
    throw new SextantError(
      "input",
      `new_name must be a file of the same language, and ${basename(destination)} is none.`,
    );
  call.footprint.addFiles([source, destination]);

  const files = new Files(workspace, destination);
  const [from, to] = [files.get(source), files.get(destination)];
  const faulty = [from, to].find(({ original, outline }) => original !== undefined && !outline.isClean);
  if (faulty) throw refusal(`${faulty.path} has a syntax error. Mend that first.`);
  const topLevel = rules.modules && files.topLevel(rules.modules, source);
  const offsets = targets.map(({ position }) => workspace.sources.read(source)?.document.offsetAt(position) ?? 0);
  const cargo = new Cargo(from, offsets, rules, topLevel);
  const objection = rules.objection(from, to, cargo.pieces);
  if (objection) throw refusal(objection);
  const label = `move of ${cargo.names.join(", ")} to ${destination}`;
  if (to.text.trim() === "") {
    const lineBreak = from.text.includes("\r\n") ? "\r\n" : "\n";
    files.set(to.edit([{ start: 0, end: to.text.length, text: rules.headerFor(from).replaceAll("\n", lineBreak) }]));
  }
  const finish = () => {
    // An empty file shows no line ends of its own.
    if (to.text === "" && from.text.includes("\r\n"))
      files.rewrite(destination, (text) => text.replace(/\r?\n/g, "\r\n"));
    const broken = files.changed.find(
      (each) =>
        each.hasParser &&
        !each.outline.isClean &&
        (each.original === undefined || workspace.code.outline(each.path)?.isClean),
    );
    if (broken)
      throw refusal(`The ${label} would leave a syntax error in ${broken.path}: ${broken.faults[0]?.message}`);
    return planOf(workspace.root, files.changed);
  };
  if (!rules.modules || !topLevel) {
    withinPackage(files, cargo, destination);
    for (const file of mayShiftColumns(from, cargo.declarations) ? files.changed : [])
      files.set(await realigned(scope, file));
    return { label, source, confirmed: [], users: [], possible: [], mentions: [], canLoad: () => true, plan: finish };
  }

  const found: Occurrences[] = [];
  for (const name of cargo.names) {
    const { at } = cargo.declarations.find((each) => each.name === name) ?? {};
    if (at) found.push(await occurrences(scope, { ...startOf(files.spanOf(source, at)), name }));
  }
  const exported = exportsOf(rules.modules, cargo, topLevel, files.topLevel(rules.modules, destination));
  const move: ModuleMove = {
    scope,
    files,
    rules: rules.modules,
    cargo,
    source,
    destination,
    topLevel,
    exported,
    obstacles: [],
  };
  const decisions = await decide(move, found);
  refuseObstacles(scope, label, move.obstacles, isForced);
  const larger = await withHelpers(move, decisions, request);
  if (larger) return larger;
  const confirmed = found.flatMap((each) => each.confirmed);
  const plan = (taken: Respellable[]) => {
    const raising = raisingFor(move, decisions);
    carryOut(move, { ...decisions, raising }, taken);
    if (raising) call.effects.add(raisingNote(move, raising));
    new Cycles(move).settle(label, isForced);
    // Only now is it known which imports run at once.
    if (keepLoading(move, decisions.importers)) new Cycles(move).settle(label, isForced);
    if (decisions.isForwarded) call.effects.add(`${source} still offers it, for users that may take it from there.`);
    if (decisions.needs.exports.length > 0) call.effects.add(newExportsNote(move, decisions.needs.exports));
    if (decisions.wholeExport)
      call.effects.add(
        `${destination} now exports ${decisions.wholeExport.name} by name, and no longer as a whole. Code outside the workspace that requires this file must follow.`,
      );
    if (decisions.strings.some(({ widensFilter }) => widensFilter))
      call.effects.add("The filters of warnings that name the old module now name the new one too.");
    if (decisions.needs.names.some(({ name }) => name === "__name__"))
      call.effects.add("__name__ in the moved code is now the new module's name.");
    const stored = storedObjectsNote(move, confirmed);
    if (stored) call.effects.add(stored);
    return finish();
  };
  // A new export can clash with another in a file that takes everything.
  const takesAll = (path: string) => workspace.code.links(path)?.imports.some(({ names }) => names[0]?.name === "*");
  const gathering = workspace.code.imports.dependents([source, destination]).filter(takesAll);
  const users = [...confirmed.map(({ path }) => path), ...gathering];
  const canLoad = () => afterMove(move, decisions, (cycles) => cycles.canSettle());
  const { possible, mentions } = decisions;
  return { label, source, confirmed, users, possible, mentions, canLoad, plan };
}

/** Asks about the loading of modules as the move would leave them. */
function afterMove<Result>(move: ModuleMove, decisions: Decisions, ask: (cycles: Cycles) => Result): Result {
  return move.files.tentatively(() => {
    carryOut(move, decisions, []);
    return ask(new Cycles(move));
  });
}

/** Code among the imports is the last resort, and only for a project that has imports below the head already. */
function raisingFor(move: ModuleMove, decisions: Decisions): Raising | undefined {
  if (importsLeadingBack(move).length === 0) return undefined;
  const failure = afterMove(move, decisions, (cycles) => (cycles.canSettle() ? undefined : cycles.firstFailure()));
  if (!failure || !importsInFunctions(move)) return undefined;
  return raisingsFor(move, failure).find(
    (raising) => !afterMove(move, { ...decisions, raising }, (cycles) => cycles.firstFailure()),
  );
}

function raisingNote({ destination }: ModuleMove, { above, opener }: Raising): string {
  const order = opener ? `, and ${opener.path} loads that file first` : "";
  return `To avoid an import cycle, it stands above the import of ${above} in ${destination}${order}.`;
}

/** The file through which a new export of the source would reach users that never asked for it. */
function publisherOf({ files, rules, source }: ModuleMove, names: string[]): string | undefined {
  if (names.some((name) => rules.isPublic(files.open(source), name))) return source;
  const { code } = files.workspace;
  const passesAllOn = (path: string) =>
    code
      .links(path)
      ?.imports.some(
        ({ isReexport, names: [first], specifier }) =>
          isReexport && first?.name === "*" && files.targetsOf(path, specifier)[0] === source,
      );
  return names.length > 0 ? code.imports.dependents([source], 1).find(passesAllOn) : undefined;
}

function newExportsNote(move: ModuleMove, names: string[]): string {
  const publisher = publisherOf(move, names);
  const reach = !publisher
    ? ""
    : publisher === move.source
      ? ", to the package's users too"
      : `, and so does ${publisher}`;
  return `For the moved code, ${move.source} now exports ${listSome(names, MOST_ALONG)}${reach}.`;
}

/** The move with private declarations that its code needs, where leaving them would publish them or make a cycle that fails. */
async function withHelpers(move: ModuleMove, decisions: Decisions, request: SymbolMoveRequest) {
  const { effects } = move.scope.call;
  const namesOf = (helpers: Declaration[]) => [...new Set(helpers.map(({ name }) => name))].join(", ");
  const own = ownHelpersOf(move);
  if (own.length > 0 && afterMove(move, decisions, (cycles) => cycles.firstFailure())) {
    const found = await findWith(move, request, own);
    if (found) effects.add(`To avoid an import cycle, the helpers that only it uses go along: ${namesOf(own)}.`);
    return found;
  }
  const unshared = publisherOf(move, decisions.needs.exports) ? unsharedHelpersOf(move) : [];
  const discreet = unshared.length > 0 ? await findWith(move, request, unshared) : undefined;
  if (discreet?.canLoad()) {
    effects.add(`To keep them private, the helpers that only it uses go along: ${namesOf(unshared)}.`);
    return discreet;
  }
  if (own.length > 0) return undefined;
  // Other code uses these too, so they leave only if no way of importing them works.
  const foundations = foundationsOf(move);
  if (foundations.length === 0 || afterMove(move, decisions, (cycles) => cycles.canSettle())) return undefined;
  const found = await findWith(move, request, foundations);
  if (!found?.canLoad()) return undefined;
  effects.add(`To avoid an import cycle, what it needs as it loads goes along: ${namesOf(foundations)}.`);
  return found;
}

async function findWith({ files, scope, source }: ModuleMove, request: SymbolMoveRequest, helpers: Declaration[]) {
  const more = helpers.map(({ name, at }) => ({ ...startOf(files.spanOf(source, at)), name }));
  try {
    return await findMove(scope, { ...request, targets: [...request.targets, ...more] });
  } catch (error) {
    if (isFailure(error, "refused")) return undefined;
    throw error;
  }
}

/** The files of a package share their names, so only the imports of other packages follow. */
function withinPackage(files: Files, cargo: Cargo, destination: string): void {
  const { path, text } = cargo.from;
  const needed = freeNamesOf(files, cargo).flatMap(({ bindings }) => bindings);
  const present = files.open(destination).scope.imports;
  const clash = needed.find((each) =>
    present.some(({ local, specifier }) => local === each.local && specifier !== each.specifier),
  );
  if (clash) throw refusal(`${destination} imports another package as ${clash.local}. Choose another file.`);
  files.set(placed(files.get(destination), cargo.textWith([]), undefined));
  files.addImports(destination, needed);
  files.set(cargo.cutFrom(cargo.from, []));
  files.rewrite(path, (after) => files.imports.removeUnused(path, text, after).text);
}

/** An export keeps its name, unless the destination has another of that name, as it may have a default one. */
function exportsOf(rules: ModuleRules, cargo: Cargo, from: TopLevel, to: TopLevel): ModuleMove["exported"] {
  if (rules.offersEverything) return new Map(cargo.names.map((name) => [name, { local: name, as: name }]));
  const isTaken = (name: string) =>
    to.exports.some(({ local, exported }) => exported === name && !cargo.names.includes(local));
  const own = from.exports.filter(({ local, exported }) => cargo.names.includes(local) && exported !== "");
  return new Map(own.map(({ local, exported }) => [exported, { local, as: isTaken(exported) ? local : exported }]));
}
