import type { Obstacle } from "../obstacles.ts";
import { isPositional, keepsCalls, type Reshaping } from "./parameters.ts";
import type { Argument, Parameter } from "./rules.ts";

/** One argument of a rewritten call: an old one, or new text. */
export interface Passed {
  source: Argument | string;
  keyword?: string | undefined;
}

export type Rewrite =
  | { kind: "rewritten"; passed: Passed[]; dropped: Argument[] }
  | { kind: "unchanged" }
  /** The call does not fit the old parameters, so it is another function's or is wrong already. */
  | { kind: "misfit" }
  | Unsafe;

export type Unsafe = Pick<Obstacle, "why" | "advice"> & { kind: "unsafe" };

export interface CallContext {
  /** The language's argument that stands for none. */
  omitted: string | undefined;
  /** Whether an override takes arguments besides those of the list that changes. */
  hasFurther: boolean;
  /** The parameters that the function around the call has too, and hands on. */
  handedOn: Set<string>;
}

interface Binding {
  bound: Map<Parameter, Argument>;
  /** Positional arguments past the named parameters. */
  surplus: Argument[];
  /** Keywords that name no parameter, and their spreads. */
  named: Argument[];
}

export const unsafe = (why: string, advice?: string): Unsafe => ({ kind: "unsafe", why, advice });
const lacks = ({ name }: Parameter) =>
  unsafe(`it needs a value for ${name}`, `Give what the calls pass in query, as ${name}=….`);

/** The arguments that mean with the new parameters what `given` meant with the old. */
export function rewriteArguments(change: Reshaping, given: Argument[], context: CallContext): Rewrite {
  const { old, next, origins } = change;
  const slots = old.filter(isPositional).length;
  const isOpaque = ({ spread }: Argument, index: number) =>
    (spread === "positions" && index < slots) || (spread === "results" && slots > 1);
  if (given.some(isOpaque))
    return keepsCalls(change) ? { kind: "unchanged" } : unsafe("a spread hides which parameters its values go to");

  const binding = bind(old, given);
  if (!fits(old, binding, context)) return { kind: "misfit" };
  const kept = new Set(origins.values());
  const loses = (kind: Parameter["kind"]) => has(old, kind) && !has(next, kind);
  const hasKeywordSpread = binding.named.some(({ spread }) => spread);
  const mayBeInSpread = (each: Parameter) =>
    hasKeywordSpread && each.passing !== "position" && !binding.bound.has(each);
  const lost = old.find((each) => each.kind !== "rest" && !kept.has(each) && mayBeInSpread(each));
  if (lost) return unsafe(`a spread may pass ${lost.name}`);

  const sources = new Map<Parameter, Passed>();
  for (const parameter of next.filter(({ kind }) => kind === "plain")) {
    const origin = origins.get(parameter);
    const argument = origin ? binding.bound.get(origin) : binding.named.find((each) => each.keyword === parameter.name);
    if (origin && mayBeInSpread(origin)) {
      if (parameter.passing === "position") return unsafe(`a spread may pass ${parameter.name} by keyword`);
      continue;
    }
    const source = argument ?? valueFor(change, parameter, context);
    if (source !== undefined) sources.set(parameter, { source, keyword: argument?.keyword });
    else if (!parameter.isOptional && !(origin && !origin.isOptional)) return lacks(parameter);
  }
  const used = new Set([...sources.values()].map(({ source }) => source));
  const surplus = loses("rest") ? [] : binding.surplus;
  const named = loses("keywords") ? [] : binding.named.filter((each) => !used.has(each));
  const passed = arrange(next, sources, { surplus, named }, context.omitted);
  return Array.isArray(passed) ? judged(given, passed) : passed;
}

const has = (parameters: Parameter[], kind: Parameter["kind"]) => parameters.some((each) => each.kind === kind);

function bind(parameters: Parameter[], given: Argument[]): Binding {
  const binding: Binding = { bound: new Map(), surplus: [], named: [] };
  const slots = parameters.filter(isPositional);
  for (const argument of given) {
    const { keyword, spread } = argument;
    const isNamed = keyword !== undefined || spread === "keywords";
    const parameter = isNamed
      ? parameters.find(({ kind, name, passing }) => kind === "plain" && passing !== "position" && name === keyword)
      : slots.shift();
    if (parameter) binding.bound.set(parameter, argument);
    else (isNamed ? binding.named : binding.surplus).push(argument);
  }
  return binding;
}

function fits(parameters: Parameter[], { bound, surplus, named }: Binding, context: CallContext): boolean {
  if (context.omitted !== undefined) return true;
  const isMissing = (each: Parameter) => each.kind === "plain" && !each.isOptional && !bound.has(each);
  if (parameters.some(isMissing) && !named.some(({ spread }) => spread)) return false;
  const takes = (kind: Parameter["kind"], extra: Argument[]) =>
    context.hasFurther || has(parameters, kind) || extra.every(({ spread }) => spread);
  return takes("rest", surplus) && takes("keywords", named);
}

/** What a call passes for a parameter that it had no argument for. A default that goes away is written out. */
function valueFor({ origins, values }: Reshaping, parameter: Parameter, context: CallContext): string | undefined {
  const origin = origins.get(parameter);
  if (!origin && context.handedOn.has(parameter.name)) return parameter.name;
  const value = values.get(parameter.name);
  if (value !== undefined || parameter.isOptional || !origin?.isOptional) return value;
  if (!origin.value) return context.omitted;
  return origin.value.isConstant ? origin.value.text : undefined;
}

/** Positions first, for as long as none is skipped. Then keywords, in the order that the call had them. */
function arrange(
  parameters: Parameter[],
  sources: Map<Parameter, Passed>,
  { surplus, named }: Omit<Binding, "bound">,
  omitted: string | undefined,
): Passed[] | Unsafe {
  const slots = parameters.filter(isPositional);
  const prefersPosition = (parameter: Parameter) => {
    const { source, keyword } = sources.get(parameter) ?? {};
    return source !== undefined && keyword === undefined;
  };
  const lastForced = slots.findLastIndex((each) => each.passing === "position" && sources.has(each));
  const firstBreak = slots.findIndex((each) => !prefersPosition(each));
  const unbroken = slots.slice(0, firstBreak < 0 ? slots.length : firstBreak);
  // A new optional argument at the end reads better with its name.
  const lastPlain = unbroken.findLastIndex((each) => !each.isOptional || typeof sources.get(each)?.source !== "string");
  const count = surplus.length > 0 ? slots.length : Math.max(lastForced, lastPlain) + 1;

  const positional: Passed[] = [];
  for (const parameter of slots.slice(0, count)) {
    const { value } = parameter;
    const source = sources.get(parameter)?.source ?? omitted ?? (value?.isConstant ? value.text : undefined);
    if (source === undefined) return lacks(parameter);
    positional.push({ source });
  }
  const byPosition = new Set(slots.slice(0, count));
  const keywords: Passed[] = [
    ...[...sources].flatMap(([each, { source }]) => (byPosition.has(each) ? [] : { source, keyword: each.name })),
    ...named.map((source) => ({ source, keyword: source.keyword })),
  ];
  const end = named.find(({ spread }) => spread)?.start ?? Number.MAX_SAFE_INTEGER;
  const rank = ({ source }: Passed) => (typeof source === "string" ? end - 1 : source.start);
  return [...positional, ...surplus.map((source) => ({ source })), ...keywords.sort((a, b) => rank(a) - rank(b))];
}

/** Refuses to lose a side effect, or to change what it comes before. */
function judged(given: Argument[], passed: Passed[]): Rewrite {
  const isSame = ({ source, keyword }: Passed, index: number) =>
    source === given[index] && keyword === given[index]?.keyword;
  if (passed.length === given.length && passed.every(isSame)) return { kind: "unchanged" };
  const order = passed.flatMap(({ source }) => (typeof source === "string" ? [] : source));
  const dropped = given.filter((argument) => !order.includes(argument));
  if (dropped.some(({ effect }) => effect === "acts")) return unsafe("an argument with side effects would be dropped");
  const sensitive = order.filter(({ effect }) => effect !== "none");
  const crosses = (argument: Argument, index: number) =>
    sensitive.slice(index + 1).some((later) => later.start < argument.start && [later, argument].some(acts));
  if (sensitive.some(crosses)) return unsafe("an argument with side effects would be reordered");
  return { kind: "rewritten", passed, dropped };
}

const acts = ({ effect }: Argument) => effect === "acts";
