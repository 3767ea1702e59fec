import { basename, dirname, parse } from "node:path";
import type { TSchema } from "typebox";
import { Check } from "typebox/schema";
import { closest } from "../closest.ts";
import { isMap } from "../collections.ts";
import { CATALOGUE, type ServerFields } from "./catalogue.ts";
import { FILE_KEYS, SERVER_KEYS, type ServerEntry } from "./schema.ts";
import { type KeyPath, parseFile } from "./syntax.ts";
import type { ConfigNotice } from "./types.ts";

export interface LayerEntry {
  name: string;
  fields: ServerFields;
  /** `file:line`. */
  place: string;
}

/** The valid part of one configuration file, and a notice for each other part. */
export interface Layer {
  path: string;
  enabled?: boolean;
  idleTimeoutMs?: number;
  entries: LayerEntry[];
  notices: ConfigNotice[];
}

type Report = (path: KeyPath, problem: string) => void;

function expected(schema: object): string {
  if ("const" in schema) return JSON.stringify(schema.const);
  if ("anyOf" in schema) return (schema.anyOf as object[]).map(expected).join(" or ");
  if ("patternProperties" in schema) return "a map of strings";
  const words: Record<string, string> = { array: "a list of strings", boolean: "true or false", object: "a map" };
  const { type } = schema as { type: string };
  return words[type] ?? `a ${"minLength" in schema ? "non-empty " : ""}${type}`;
}

/** Keeps the keys that are known and of the right type. */
function validKeys(object: object, schemas: Record<string, TSchema>, at: KeyPath, report: Report): object {
  const valid = Object.entries(object).filter(([key, value]) => {
    const schema = Object.hasOwn(schemas, key) ? schemas[key] : undefined;
    if (schema && (value === null || Check(schema, value))) return value !== null;
    const near = closest(key, Object.keys(schemas));
    const unknown = `unknown key "${key}" was ignored.${near ? ` Did you mean "${near}"?` : ""}`;
    report([...at, key], schema ? `"${key}" must be ${expected(schema)}, and was ignored.` : unknown);
    return false;
  });
  return Object.fromEntries(valid);
}

/** `*.ext` and a bare `ext` both mean `.ext`; the bare word may be a base name too. */
function spellFileTypes(types: string[]): string[] {
  return types.flatMap((type) => (/^[a-z0-9]+$/.test(type) ? [`.${type}`, type] : [type.replace(/^\*\./, ".")]));
}

function toFields(entry: ServerEntry, expand: (text: string) => string): ServerFields {
  const { command, args, env, extensionToLanguage, settings, rootMarkers, isLinter, disabled } = entry;
  const fileTypes = entry.fileTypes ?? (extensionToLanguage && Object.keys(extensionToLanguage));
  const fields: ServerFields = {
    command: command && expand(command),
    args: args?.map(expand),
    env: env && Object.fromEntries(Object.entries(env).map(([name, value]) => [name, expand(value)])),
    initOptions: (entry.initOptions ?? entry.initializationOptions) as ServerFields["initOptions"],
    settings: settings as ServerFields["settings"],
    fileTypes: fileTypes && spellFileTypes(fileTypes),
    languageId: entry.languageId ?? extensionToLanguage,
    rootMarkers,
    isLinter,
    disabled,
    secondary: entry.secondary,
    requiresMarker: entry.requiresMarker,
    group: entry.group,
    uses: entry.uses && spellFileTypes(entry.uses),
    installHint: entry.installHint,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

/** Claude Code's files name an entry by its language. Under the default's name it keeps what Sextant knows of it. */
function knownName(name: string, { command, extensionToLanguage }: ServerEntry): string {
  if (!command || !extensionToLanguage) return name;
  return [...CATALOGUE].find(([, entry]) => entry.command === parse(command).name)?.[0] ?? name;
}

export function readLayer(path: string, workspaceRoot: string): Layer {
  const layer: Layer = { path, entries: [], notices: [] };
  const parsed = parseFile(path);
  if ("problem" in parsed) {
    const message = `${path}${parsed.line ? `:${parsed.line}` : ""}: ${parsed.problem}. The whole file was ignored.`;
    return { ...layer, notices: [{ message }] };
  }
  const placeOf = (keys: KeyPath) => `${path}:${parsed.lineOf(keys)}`;
  const reporter =
    (servers?: string[]): Report =>
    (keys, problem) =>
      layer.notices.push({ message: `${placeOf(keys)}: ${problem}`, ...(servers && { servers }) });
  const content = parsed.value ?? {};
  if (!isMap(content)) {
    reporter()([], `${basename(path)} must hold a map of servers. The whole file was ignored.`);
    return layer;
  }

  const { servers = {}, ...top } = content;
  const isServer = ([key, value]: [string, unknown]) => !Object.hasOwn(FILE_KEYS, key) && isMap(value);
  const isSetting = (pair: [string, unknown]) => !isServer(pair) && !CATALOGUE.has(pair[0]);
  const settings = Object.fromEntries(Object.entries(top).filter(isSetting));
  const { enabled, idleTimeoutMs } = validKeys(settings, FILE_KEYS, [], reporter()) as Partial<Layer>;
  if (servers !== null && !isMap(servers)) reporter()(["servers"], `"servers" must be a map, and was ignored.`);
  const listed = [
    ...Object.entries(top).flatMap((pair) => (isSetting(pair) ? [] : [{ keys: [pair[0]], value: pair[1] }])),
    ...Object.entries(isMap(servers) ? servers : {}).map(([key, value]) => ({ keys: ["servers", key], value })),
  ];

  const variables: Record<string, string> = {
    workspaceFolder: workspaceRoot,
    CLAUDE_PROJECT_DIR: workspaceRoot,
    CLAUDE_PLUGIN_ROOT: dirname(path),
  };
  const expand = (text: string) => text.replace(/\$\{(\w+)\}/g, (whole, name) => variables[name] ?? whole);
  for (const { keys, value } of listed) {
    const key = keys.at(-1) as string;
    const affected = [key];
    if (value !== null && !isMap(value)) {
      reporter(affected)(keys, `"${key}" must be a map, such as { "disabled": true }, and was ignored.`);
      continue;
    }
    const entry: ServerEntry = validKeys(value ?? {}, SERVER_KEYS, keys, reporter(affected));
    const known = knownName(key, entry);
    const isTaken = listed.some((other) => other.keys.at(-1) === known) || layer.entries.some((e) => e.name === known);
    affected[0] = isTaken ? key : known;
    layer.entries.push({ name: affected[0], fields: toFields(entry, expand), place: placeOf(keys) });
  }
  return { ...layer, enabled, idleTimeoutMs };
}
