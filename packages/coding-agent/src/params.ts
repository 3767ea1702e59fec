import { closest } from "#lsp-client/closest.ts";
import { isFailure, SextantError } from "#lsp-client/errors.ts";
import { LIMITS, megabytes } from "#lsp-client/limits.ts";
import type { Action } from "./action.ts";
import { completed } from "./loose/example.ts";
import type { LooseCall } from "./loose/spelling.ts";
import { CHARACTER, isCall, meansPreview, parameterNamed, spellingsIn, typeOfParameter } from "./loose/spelling.ts";
import { parameters } from "./manifest.ts";
import { mayWrite } from "./may-write.ts";
import type { Params } from "./schema.ts";

const TIMEOUT = { usual: 20, least: 5, most: 300 };
const TEXT_CHARS = 4096;

const EXPECTED = {
  string: { name: "text", fits: (value: unknown) => typeof value === "string" },
  boolean: { name: "true or false", fits: (value: unknown) => typeof value === "boolean" },
  number: { name: "a number", fits: (value: unknown) => typeof value === "number" && !Number.isNaN(value) },
  integer: {
    name: "a whole number from 1",
    fits: (value: unknown) => Number.isSafeInteger(value) && (value as number) >= 1,
  },
};

export function invalid(message: string): SextantError {
  return new SextantError("input", message);
}

/** The refusal of a call for its form. */
export class MalformedCall extends SextantError {
  /** The nearest call that would be taken. */
  readonly example: LooseCall;

  constructor(message: string, example: LooseCall) {
    super("input", message);
    this.example = example;
  }
}

const ANY_CALL = { action: "diagnostics", file: "*" };
const SAMPLE_VALUES: LooseCall = { line: 12, page: 2, timeout: 60, apply: false, force: false };
/** Names that other tools use. Each could mean something else too, so they are only suggested. */
const OTHER_TOOLS_NAMES = new Map([
  ["uri", "file"],
  ["name", "symbol"],
  ["code", "text"],
  ["content", "text"],
  ["command", "action"],
]);

function unknown(what: string, word: string, known: readonly string[]): { message: string; near?: string } {
  const short = word.slice(0, 100);
  const alike = what === "parameter" ? (parameterNamed(short) ?? OTHER_TOOLS_NAMES.get(short)) : undefined;
  const near = alike ?? closest(short, known);
  const guess = near ? `Did you mean ${near}? ` : "";
  return { near, message: `Unknown ${what} ${JSON.stringify(short)}. ${guess}Use one of: ${known.join(", ")}.` };
}

/** Why a value does not fit its parameter. */
function misfit(key: string, value: unknown): string | undefined {
  const expected = EXPECTED[typeOfParameter(key) as keyof typeof EXPECTED];
  if (expected.fits(value)) return undefined;
  const isShown = typeof value === "number" || (typeof value === "string" && value.length <= 40);
  const given = typeof value === "string" ? JSON.stringify(value) : value;
  return `${key} must be ${expected.name}, not ${isShown ? given : `a value of type ${typeof value}`}.`;
}

/** The call with one value for each parameter, and the first fault of spellings that disagree. */
function withoutConflicts(input: LooseCall): { call: LooseCall; conflict?: string } {
  const call = { ...input };
  let conflict: string | undefined;
  for (const [name, values] of spellingsIn(input)) {
    // Spellings that agree have become the schema's own by now.
    if (!typeOfParameter(name) || (values.size === 1 && values.has(name))) continue;
    // The `cwd` that another spelling disagrees with was taken out on the way here.
    const keys = [...(values.size === 1 ? [name] : []), ...values.keys()].join(" and ");
    conflict ??=
      name === "apply"
        ? `${keys} disagree on whether to write. Send only one of them. A preview writes nothing.`
        : `${keys} are the same parameter, but have different values. Send only one of them.`;
    for (const key of values.keys()) delete call[key];
    call[name] = name === "apply" ? false : [...values.values()][0];
  }
  return { call, conflict };
}

/** Checks a call that loose/call.ts has read. `column` is where on `line` it points, counted from 1. */
export function parseCall(
  input: unknown,
  actions: readonly Action[],
): { action: Action; params: Params; column?: number } {
  if (!isCall(input)) throw new MalformedCall("The parameters must be an object.", ANY_CALL);
  // What is wrong is put right in `call` as far as it can be, for the example.
  const call: LooseCall = {};
  const { call: given, conflict } = withoutConflicts(input);
  const faults: string[] = [];
  let unusable: string | undefined;
  for (const [key, value] of Object.entries(given)) {
    if (value === null || value === undefined || value === "") continue;
    if (!typeOfParameter(key)) {
      const { message, near } = unknown("parameter", key, Object.keys(parameters.properties));
      faults.push(message);
      if (near && !misfit(near, value)) call[near] ??= value;
      if (meansPreview(key)) call.apply = false;
      continue;
    }
    const fault = misfit(key, value);
    if (fault) faults.push(fault);
    else if (typeof value === "string") checkText(key, value);
    if (fault) unusable ??= key;
    call[key] = fault ? SAMPLE_VALUES[key] : value;
  }
  const names = actions.map(({ name }) => name);
  if (!call.action) faults.push(`action is missing. Use one of: ${names.join(", ")}.`);
  else if (!names.includes(`${call.action}`)) {
    const { message, near } = unknown("action", `${call.action}`, names);
    faults.push(message);
    call.action = near;
  }
  const action = actions.find(({ name }) => name === call.action);
  const { [CHARACTER]: column, ...params } = call;
  if (!action) throw new MalformedCall(faults[0] ?? "", ANY_CALL);
  if (faults[0]) throw new MalformedCall(faults[0], completed(action, params, unusable));
  refuseIgnored(action, params as Params);
  // The example had to choose a value, so it must not write.
  const preview = action.takes.includes("apply") && { apply: false };
  if (conflict) throw new MalformedCall(conflict, completed(action, { ...params, ...preview }));
  return { action, params: params as Params, column: action.takes.includes("symbol") ? (column as number) : undefined };
}

/** A write that dropped a parameter would make another change than the one asked for. So would its preview. */
function refuseIgnored(action: Action, params: Params): void {
  const { name, takes, writes } = action;
  const isWrite = mayWrite(writes, params);
  if (!isWrite && writes !== "by default") return;
  const refusal = (message: string, dropped: string[]) => {
    const kept = Object.entries(params).filter(([key]) => !dropped.includes(key));
    return new MalformedCall(message, completed(action, Object.fromEntries(kept)));
  };
  if (isWrite && params.apply !== false && (params.page ?? 1) > 1) {
    const preview = writes === "by default" ? ", or pass apply: false to page through a preview" : "";
    throw refusal(`${name} would make its change again to show page ${params.page}. Leave page out${preview}.`, [
      "page",
    ]);
  }
  const ignored = (Object.keys(params) as (keyof Params)[]).filter(
    (key) => !takes.includes(key) && !isHarmless(key, params[key]),
  );
  if (ignored.includes("apply")) throw refusal(`${name} has no preview. To go ahead, leave apply out.`, ignored);
  if (ignored.length === 0) return;
  throw refusal(
    `${name} would ignore ${ignored.join(" and ")}. It takes ${takes.join(", ")}. To go ahead without ${ignored.length === 1 ? "it, leave it" : "them, leave them"} out.`,
    ignored,
  );
}

/** A call that would be taken in place of one that failed for its form. Such a failure may also come from the action. */
export function exampleFor(error: unknown, parsed?: { action: Action; params: Params }): LooseCall | undefined {
  if (error instanceof MalformedCall) return error.example;
  if (!parsed || !isFailure(error, "input")) return undefined;
  const [name, verb, missing = ""] = error.message.split(/[\s:.,]+/, 3);
  const isMissing = name === parsed.action.name && verb === "needs" && typeOfParameter(missing);
  return isMissing ? completed(parsed.action, parsed.params, missing) : undefined;
}

/** Whether a write that does not read this parameter still does what it asks. Some models send every default. */
function isHarmless(key: keyof Params, value: unknown): boolean {
  if (key === "apply") return value === true;
  if (key === "also") return value === "none";
  if (key === "file") return value === "*";
  // Where no check can be overridden, `force` changes nothing: the write is made or refused as without it.
  return ["action", "cwd", "timeout", "page", "force"].includes(key);
}

function checkText(key: string, value: string): void {
  // Some servers never answer a request that holds one.
  if (/\p{Surrogate}/u.test(value))
    throw invalid(`${key} holds half of a Unicode character. Send the whole character.`);
  if (key === "payload" || key === "text") {
    if (Buffer.byteLength(value) > LIMITS.parameterBytes)
      throw new SextantError("limit", `${key} is over the limit of ${megabytes(LIMITS.parameterBytes)}.`);
  } else if (value.length > TEXT_CHARS)
    throw new SextantError("limit", `${key} is over the limit of ${TEXT_CHARS} characters.`);
  else if (value.includes("\0")) throw invalid(`${key} holds a NUL character. Remove it.`);
}

export function timeoutMsOf({ timeout = TIMEOUT.usual }: Params, maxTimeout = TIMEOUT.most): number {
  return 1000 * Math.min(Math.max(timeout, TIMEOUT.least), TIMEOUT.most, maxTimeout);
}

export function required<Key extends keyof Params>(
  params: Params,
  key: Key,
  meaning: string,
): NonNullable<Params[Key]> {
  const value = params[key];
  if (value === undefined) throw invalid(`${params.action} needs ${key}: ${meaning}.`);
  return value as NonNullable<Params[Key]>;
}
