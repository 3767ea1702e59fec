import { groupBy } from "#lsp-client/collections.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { editsOf, replacementsBetween } from "#lsp-client/edits/text-edits.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { type Span, toWorkspaceEdit } from "#lsp-client/protocol/places.ts";
import { completeImports } from "../../imports/complete.ts";
import { ImportEditor } from "../../imports/editor.ts";
import type { Possible } from "../../occurrences/rules.ts";
import { enclosing, holds } from "../../queries/declared.ts";
import type { Target } from "../../queries/navigation.ts";
import type { Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import type { Scope } from "../../workspace.ts";
import { type Obstacle, refuseObstacles } from "../obstacles.ts";
import { type Rewrite, rewriteArguments, type Unsafe, unsafe } from "./arguments.ts";
import { layOut } from "./lists.ts";
import {
  isPositional,
  keepsCalls,
  parametersFor,
  passesOn,
  type Reshaping,
  reshapingOf,
  type SignatureRequest,
  unmovedCount,
  withoutReceiver,
} from "./parameters.ts";
import { spanOf } from "./places.ts";
import type { CallSite, Item, List, Site, ValueSite } from "./rules.ts";
import { type Declaring, isDeclaring, type Sites, sitesOf } from "./sites.ts";
import { callOfHandler, fittedInto } from "./templates.ts";

/** A list to write anew. `textOf` gives a part of the old text with the lists inside it already rewritten. */
interface ListEdit {
  kind: "edit";
  site: Site;
  list: List;
  items(textOf: (extent: Extent) => string): Item[];
  dropped: Extent[];
}

export async function findSignature(scope: Scope, target: Target, request: SignatureRequest): Promise<SignatureChange> {
  const sites = await sitesOf(scope, target);
  const { rules, asked } = sites;
  // The list may come with the function's name, as in `def total(items)`.
  const [lead = ""] = request.text.split("(", 1);
  const text =
    lead.trim().split(/\s+/).at(-1) === target.name && lead !== request.text
      ? request.text.slice(lead.length)
      : request.text;
  return new SignatureChange(scope, sites, reshapingOf(rules, asked.path, asked.usage.callable, { ...request, text }));
}

/** A new signature, before the caller has said which unconfirmed places it takes along. */
export class SignatureChange {
  readonly label: string;
  readonly confirmed: Site[];
  /** Only those that the change would affect, if they are uses. */
  readonly possible: (Site & Possible)[];
  readonly mentions: Site[];
  readonly #scope: Scope;
  readonly #sites: Sites;
  readonly #change: Reshaping;
  readonly #declarations: Declaring[];

  constructor(scope: Scope, sites: Sites, change: Reshaping) {
    this.#scope = scope;
    this.#sites = sites;
    this.#change = change;
    this.#declarations = sites.confirmed.filter(isDeclaring);
    this.label = `new signature of ${sites.name}`;
    this.confirmed = sites.confirmed;
    this.possible = sites.possible.filter((site) => this.#outcomeAt(site) !== undefined);
    this.mentions = sites.mentions.filter((site) => this.canRewrite(site));
  }

  /** Where the function's own comments and docstrings name a parameter that is dropped. */
  get outdatedDocs(): Span[] {
    const { old, origins } = this.#change;
    const kept = new Set(origins.values());
    const dropped = old.flatMap((parameter) => (kept.has(parameter) ? [] : parameter.binds));
    return this.#declarations.flatMap((site) => {
      const { declarations = [], regions = [] } = this.#scope.workspace.code.outline(site.path) ?? {};
      const { whole, list } = site.usage.callable;
      const start = enclosing(declarations, list.inside.start).at(-1)?.doc?.start ?? whole.start;
      const docs = regions.filter(
        (each) => (each.kind === "comment" || each.isProse) && contains({ start, end: whole.end }, each),
      );
      return docs.flatMap((doc) =>
        dropped.flatMap((name) =>
          offsetsOfWord(site.source.text.slice(doc.start, doc.end), name).map((at) =>
            spanOf(site, { start: doc.start + at, end: doc.start + at + name.length }),
          ),
        ),
      );
    });
  }

  /** Whether it may change which types have a fitting member. */
  get changesTypes(): boolean {
    const { asked } = this.#sites;
    const { origins } = this.#change;
    const outline = this.#scope.workspace.code.outline(asked.path)?.declarations ?? [];
    const [own, parent] = enclosing(outline, asked.usage.callable.list.inside.start).toReversed();
    const isMember = !!own?.owner || (!!parent && parent.role !== "callable");
    return isMember && (!keepsCalls(this.#change) || [...origins].some(([now, old]) => now.type !== old.type));
  }

  canRewrite(site: Site): boolean {
    return this.#outcomeAt(site)?.kind === "edit";
  }

  /** Refuses, unless it is forced, if a confirmed place cannot follow. */
  plan(taken: Site[], isForced: boolean): EditPlan {
    const edits: ListEdit[] = [];
    const obstacles: Obstacle[] = [];
    for (const site of [...this.confirmed, ...taken]) {
      const outcome = this.#outcomeAt(site);
      if (outcome?.kind === "unsafe") obstacles.push({ ...site, ...outcome });
      else if (outcome) edits.push(outcome);
    }
    for (const site of this.#declarations) obstacles.push(...this.#obstaclesInBody(site, edits));
    refuseObstacles(this.#scope, this.label, obstacles, isForced);
    const plan = new EditPlan(this.#scope.workspace.root);
    plan.add(toWorkspaceEdit([...groupBy(edits, ({ site }) => site.path).values()].flatMap(toTextEdits)));
    return plan;
  }

  /** The edit that a place needs, or why none is safe. Undefined if it can stay as it is. */
  #outcomeAt(site: Site): ListEdit | Unsafe | undefined {
    const { usage } = site;
    if (usage.kind === "value" || usage.kind === "handler") {
      if (this.#sparesUnseenCalls() || (usage.kind === "value" && this.#sparesCallsBehind(usage))) return undefined;
      const call = usage.kind === "handler" && callOfHandler(site, usage, this.#change);
      return call ? this.#outcomeOfCall(site, call) : unsafe("it is used as a value, so its calls cannot be seen");
    }
    if (usage.kind === "declaration") {
      const items = this.#sites.rules.write(parametersFor(this.#change, usage.callable), usage.callable);
      return { kind: "edit", site, list: usage.callable.list, items: () => items, dropped: [] };
    }
    return usage.kind === "call" ? this.#outcomeOfCall(site, usage) : undefined;
  }

  #outcomeOfCall(site: Site, usage: CallSite): ListEdit | Unsafe | undefined {
    const { takesInstance } = this.#sites.asked.usage.callable;
    const skipped = usage.arguments.slice(0, usage.skipped ?? Number(takesInstance && usage.throughType === true));
    const rewrite = this.#rewrite(site, usage, skipped.some(({ spread }) => spread) ? 0 : skipped.length);
    if (rewrite.kind === "unsafe") return rewrite;
    // Without brackets, a handler would take the event for a parameter that it did not have.
    if (rewrite.kind !== "rewritten" && site.usage.kind !== "handler") return undefined;
    const { passed: own, dropped } =
      rewrite.kind === "rewritten" ? rewrite : { passed: usage.arguments.map((source) => ({ source })), dropped: [] };
    const passed = fittedInto(usage.quote, [...skipped.map((source) => ({ source })), ...own]);
    if (!passed) return unsafe(`a new argument holds a ${usage.quote}, which would end the attribute`);
    const items: ListEdit["items"] = (textOf) =>
      passed.map(({ source, keyword }) => {
        const lead = keyword === undefined ? "" : `${keyword}=`;
        if (typeof source === "string") return { text: lead + source };
        if (source.implied) return { text: source.implied };
        return { text: keyword === source.keyword ? textOf(source) : lead + textOf(source.value), from: source.start };
      });
    return { kind: "edit", site, list: usage.list, items, dropped };
  }

  #rewrite(site: Site, call: CallSite, skipped: number): Rewrite {
    const change = this.#change;
    const around = this.#declarations.find(
      ({ path, usage }) => path === site.path && holds(usage.callable.whole, call.list.inside.start),
    )?.usage.callable;
    const isHandedOn = around && passesOn(change, around) && call.arguments.some(({ spread }) => spread);
    if (isHandedOn) return { kind: "unchanged" };
    const callsBase =
      around && (call.isSuper || call.throughType === true) && around !== this.#sites.asked.usage.callable;
    const own = around && (callsBase || call.isSuper) ? parametersFor(change, around) : [];
    const hasFurther = this.#declarations.some(
      ({ usage }) => withoutReceiver(usage.callable.parameters).length > change.old.length,
    );
    const context = { omitted: this.#sites.rules.omitted, hasFurther, handedOn: new Set(own.map(({ name }) => name)) };
    return rewriteArguments(change, call.arguments.slice(skipped), context);
  }

  /** Where surplus arguments are ignored, as by `list.map(f)`, a parameter may go from the end but none may be added. */
  #sparesUnseenCalls(): boolean {
    const change = this.#change;
    if (this.#sites.rules.omitted === undefined) return keepsCalls(change);
    const hasRest = change.next.some(({ kind }) => kind === "rest");
    const isPrefix = unmovedCount(change) === change.next.filter(isPositional).length;
    const losesDefault = change.next.some((each) => !each.value && change.origins.get(each)?.value);
    return isPrefix && !losesDefault && change.values.size === 0 && (!hasRest || keepsCalls(change));
  }

  /** A new optional parameter gets nothing from calls that stop before it. */
  #sparesCallsBehind({ calls }: ValueSite): boolean {
    const slots = this.#change.old.filter(isPositional).length;
    const stopsInTime = ({ arguments: given, skipped = 0 }: CallSite) =>
      given.length - skipped <= slots && !given.some(({ spread }) => spread);
    return keepsCalls(this.#change) && !!calls?.every(stopsInTime);
  }

  /** Not every checker reports a parameter that is gone, and one may hide a variable of the same name. */
  #obstaclesInBody(site: Declaring, edits: ListEdit[]): Obstacle[] {
    const { callable } = site.usage;
    const kept = new Set(parametersFor(this.#change, callable).flatMap(({ binds }) => binds));
    const had = new Set(callable.parameters.flatMap(({ binds }) => binds));
    const isSameNames = kept.size === had.size && [...kept].every((name) => had.has(name));
    const { free, topLevel } = isSameNames ? { free: [], topLevel: [] } : freeNamesIn(this.#scope, site);
    const dropped = edits.flatMap((edit) => (edit.site.path === site.path ? edit.dropped : []));
    const isDropped = (at: Extent) =>
      contains(callable.list.inside, at) || dropped.some((argument) => contains(argument, at));
    const orphans = (callable.reads ?? free).filter(
      ({ name, at }) => had.has(name) && !kept.has(name) && !isDropped(at),
    );
    // Calls that pass the outer name itself make a parameter of it, and change nothing.
    const isHiding = (name: string) => !had.has(name) && kept.has(name) && !this.#passesOuter(name);
    const hidden = free.filter(({ name, at }) => isHiding(name) && topLevel.includes(name) && !isDropped(at));
    const obstacleAt = (at: Extent, why: string, advice?: string): Obstacle => ({ ...spanOf(site, at), why, advice });
    const mayBeRenamed = [...kept].some((name) => !had.has(name));
    const onDropped = mayBeRenamed ? "To give a parameter another name, use rename." : undefined;
    const { readsByPosition } = callable;
    return [
      ...orphans.map(({ name, at }) => obstacleAt(at, `${name} is dropped, and still used here`, onDropped)),
      ...hidden.map(({ name, at }) =>
        obstacleAt(
          at,
          `the new parameter would hide the ${name} that is used here`,
          `Choose another name, or let the calls pass ${name}=${name} with query.`,
        ),
      ),
      ...(readsByPosition && !keepsCalls(this.#change)
        ? [obstacleAt(readsByPosition, "it reads its arguments by position")]
        : []),
    ];
  }

  #passesOuter(name: string): boolean {
    const { values, next } = this.#change;
    return (values.get(name) ?? next.find((each) => each.name === name)?.value?.text) === name;
  }
}

/** The names that a function's body would take from its file if it had no parameters, and those that the file has. */
function freeNamesIn({ workspace }: Scope, { path, source: { text }, usage }: Declaring) {
  const { list, whole, reads } = usage.callable;
  const { start, end } = list.inside;
  const bare = reads ? text : text.slice(0, start) + " ".repeat(end - start) + text.slice(end);
  const { uses = [], declared = [], imports = [] } = new ImportEditor(workspace).scopeOf(path, bare) ?? {};
  return {
    free: uses.filter(({ at, isDoubtful, isType }) => at.start >= end && contains(whole, at) && !isDoubtful && !isType),
    topLevel: [...declared, ...imports.map(({ local }) => local)],
  };
}

/** One edit for each outermost list, since a call may be an argument of another. */
function toTextEdits(edits: ListEdit[]): (Span & { newText: string })[] {
  const done: (Extent & { text: string; site: Site })[] = [];
  const innerFirst = edits.toSorted((a, b) => a.list.inside.end - b.list.inside.end);
  for (const { site, list, items } of innerFirst) {
    const { text } = site.source;
    if (done.at(-1)?.start === list.inside.start) continue;
    const inner = done.splice(done.findLastIndex(({ start }) => start < list.inside.start) + 1);
    const textOf = (extent: Extent) => {
      const own = inner.filter((each) => contains(extent, each));
      const parts = own.map((each, index) => text.slice(own[index - 1]?.end ?? extent.start, each.start) + each.text);
      return parts.join("") + text.slice(own.at(-1)?.end ?? extent.start, extent.end);
    };
    const written = items(textOf);
    const isSame = (item: Item, index: number) => list.items[index] && item.text === textOf(list.items[index]);
    if (written.length === list.items.length && written.every(isSame)) done.push(...inner);
    else done.push({ ...list.inside, text: layOut(text, list, written), site });
  }
  return done.map((edit) => ({ ...spanOf(edit.site, edit), newText: edit.text }));
}

/** Imports what the new types and values need, and removes the imports that only dropped ones used. */
export async function completeImportsIn(scope: Scope, plan: EditPlan): Promise<void> {
  for (const { path, before = "", after = "" } of plan.files) {
    const { text } = await completeImports(scope, path, before, after);
    if (text !== after) plan.add(toWorkspaceEdit(editsOf(path, after, replacementsBetween(after, text))));
  }
}
