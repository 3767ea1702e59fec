// Models spell calls loosely. What can mean only one thing is put right here, and the rest is left for params.ts to refuse.
import { parameters } from "../manifest.ts";

/** A call's parameters before they are checked. */
export type LooseCall = Record<string, unknown>;

/** A column, counted from 1. The schema does not offer it, since models count columns badly. */
export const CHARACTER = "character";

const TYPES: Record<string, { type: string }> = { ...parameters.properties, [CHARACTER]: { type: "integer" } };

/** The names that other tools use, such as Claude Code's own LSP tool, by their letters. */
const OTHER_PARAMETERS = new Map([
  ["operation", "action"],
  ["filepath", "file"],
  ["path", "file"],
  ["column", CHARACTER],
]);
const OTHER_ACTIONS = new Map([
  ["gotodefinition", "definition"],
  ["gototypedefinition", "type_definition"],
  ["gotoimplementation", "implementation"],
  ["findreferences", "references"],
  ["documentsymbol", "symbols"],
  ["workspacesymbol", "symbols"],
  ["preparecallhierarchy", "definition"],
  ["incomingcalls", "callers"],
  ["outgoingcalls", "callees"],
]);

const BOOLEANS = new Map([
  ["true", true],
  ["false", false],
  ["1", true],
  ["0", false],
]);

function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[-_\s]/g, "");
}

function named(given: string, known: readonly string[], others: ReadonlyMap<string, string>): string | undefined {
  if (known.includes(given)) return given;
  const letters = lettersOf(given);
  return known.find((name) => lettersOf(name) === letters) ?? others.get(letters);
}

/** The action that `renameFile`, `rename-file`, `code_action` or `findReferences` means. */
export function actionNamed(given: string): string | undefined {
  const inOtherNumber = /s$/i.test(given) ? given.slice(0, -1) : `${given}s`;
  const known = parameters.properties.action.enum;
  return named(given, known, OTHER_ACTIONS) ?? named(inOtherNumber, known, OTHER_ACTIONS);
}

/** The parameter that `newName` or `filePath` means. */
export function parameterNamed(given: string): string | undefined {
  return named(given, Object.keys(TYPES), OTHER_PARAMETERS);
}

/** Whether a name is that of a switch which other tools have for `apply: false`. */
export function meansPreview(name: string): boolean {
  return ["dryrun", "preview", "noapply"].includes(lettersOf(name));
}

export function typeOfParameter(name: string): string | undefined {
  return Object.hasOwn(TYPES, name) ? TYPES[name]?.type : undefined;
}

export function booleanOf(value: string | number): boolean | undefined {
  return BOOLEANS.get(`${value}`.trim().toLowerCase());
}

export function isCall(input: unknown): input is LooseCall {
  return typeof input === "object" && input !== null && !Array.isArray(input);
}

/** The value in the parameter's own type. Undefined where it stands for none. */
function typed(name: string, value: unknown): unknown {
  if (value === null || value === undefined || value === "") return undefined;
  const type = typeOfParameter(name);
  if (type === "string") return asText(name, value);
  if (!type || (typeof value !== "string" && typeof value !== "number")) return value;
  if (value === "null") return undefined;
  if (type === "boolean") return booleanOf(value) ?? value;
  const number = typeof value === "string" && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value;
  return type === "integer" && number === 0 ? undefined : number;
}

function asText(name: string, value: unknown): unknown {
  // A code action is chosen by its number.
  if (name === "query" && typeof value === "number") return `${value}`;
  if (name === "payload" && typeof value === "object") return JSON.stringify(value);
  const isList = Array.isArray(value) && value.every((item) => typeof item === "string");
  return isList && (name === "also" || name === "symbol") ? value.join(", ") || undefined : value;
}

function entryOf(key: string, given: unknown): [name: string, value: unknown] {
  const isPreview = meansPreview(key) ? typed("apply", given) : "no switch";
  // An action that does not write by default is not made to by a switch that is off.
  if (typeof isPreview !== "string") return ["apply", isPreview ? false : undefined];
  const name = parameterNamed(key) ?? key;
  const value = typed(name, given);
  return [name, name === "action" && typeof value === "string" ? (actionNamed(value) ?? value) : value];
}

/** The values that a call gives each parameter, by the keys that it spells them with. The schema's own comes first. */
export function spellingsIn(input: LooseCall): Map<string, Map<string, unknown>> {
  const spellings = new Map<string, Map<string, unknown>>();
  const isExact = (key: string) => Number(typeOfParameter(key) !== undefined);
  for (const key of Object.keys(input).sort((a, b) => isExact(b) - isExact(a))) {
    const [name, value] = entryOf(key, input[key]);
    if (value !== undefined) spellings.set(name, (spellings.get(name) ?? new Map()).set(key, value));
  }
  return spellings;
}

/** The call with the schema's own names and types, and without absent values. It does not look at the disk. */
export function respelled(input: LooseCall): LooseCall {
  const call = new Map<string, unknown>();
  const spellings = spellingsIn(input);
  for (const [name, values] of spellings) {
    const [value, ...others] = new Set(values.values());
    if (others.length === 0) call.set(name, value);
    // Spellings that disagree stay as they were sent, so that they are refused however often the call is read.
    else for (const [key, read] of values) call.set(key, meansPreview(key) ? input[key] : read);
  }
  const checksAll = call.get("action") === "diagnostics" && !spellings.has("file") && !spellings.has("text");
  if (checksAll || searchesWorkspace(input)) call.set("file", "*");
  return Object.fromEntries(call);
}

/** Claude Code's `workspaceSymbol` comes with a file, which only says where to search. */
function searchesWorkspace({ action, operation }: LooseCall): boolean {
  const given = action ?? operation;
  return typeof given === "string" && /^workspacesymbols?$/.test(lettersOf(given));
}

/** The file that a call names in any spelling, which `respelled` may have replaced. */
export function givenFile(input: LooseCall): string | undefined {
  const files = Object.keys(input).flatMap((key) => (parameterNamed(key) === "file" ? [input[key]] : []));
  return files.find((file): file is string => typeof file === "string" && file !== "");
}
