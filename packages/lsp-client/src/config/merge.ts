import { closest } from "../closest.ts";
import { isMap } from "../collections.ts";
import type { ServerFields } from "./catalogue.ts";
import { blankServer, CATALOGUE } from "./catalogue.ts";
import { defaultServers } from "./default-servers.ts";
import type { System } from "./install-hint.ts";
import type { LayerEntry } from "./layer.ts";
import type { ConfigNotice, ServerConfig } from "./types.ts";

/** Maps merge key by key; anything else is replaced. */
function mergeOptions(base: unknown, override: unknown): unknown {
  if (!isMap(base) || !isMap(override)) return override;
  const merged = Object.entries(override).map(([key, value]) => [key, mergeOptions(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

function mergeServer(base: ServerConfig, fields: ServerFields): ServerConfig {
  const merged = mergeOptions(base, fields) as ServerConfig;
  const customCommand = merged.command !== CATALOGUE.get(base.name)?.command;
  // The default's install command would not provide another program.
  if (merged.command !== base.command && !fields.installHint) delete merged.installHint;
  return { ...merged, customCommand };
}

function incomplete({ name, place }: LayerEntry, lacks: string): ConfigNotice {
  const near = closest(name, [...CATALOGUE.keys(), "servers"]);
  const hint = near ? ` Did you mean "${near}"?` : "";
  return { message: `${place}: "${name}" is not a default server and has no "${lacks}", so it was ignored.${hint}` };
}

/** The servers that are not linters and take a file type of `server`'s. */
export function rivalsOf(server: ServerFields, servers: ServerConfig[]): ServerConfig[] {
  if (server.isLinter) return [];
  return servers.filter((other) => !other.isLinter && other.fileTypes.some((type) => server.fileTypes?.includes(type)));
}

/** A server of the user's own takes its file types from the defaults: everywhere, or where its marker is. */
function displaceDefaults(own: ServerConfig, defaults: ServerConfig[]): void {
  if (own.disabled || own.group) return;
  const rivals = rivalsOf(own, defaults);
  if (own.requiresMarker) {
    own.group = rivals.find((rival) => rival.group)?.group ?? own.name;
    for (const rival of rivals) rival.group ??= own.group;
  } else {
    for (const rival of rivals) rival.fileTypes = rival.fileTypes.filter((type) => !own.fileTypes.includes(type));
  }
}

/** Applies the layers, earliest first. A server that a layer names moves ahead of all that it does not. */
export function mergeServers(
  layers: LayerEntry[][],
  system?: System,
): { servers: ServerConfig[]; notices: ConfigNotice[] } {
  let servers = defaultServers(system);
  const named = new Map<string, LayerEntry>();
  for (const entries of layers) {
    const merged = new Map<string, ServerConfig>();
    for (const entry of entries) {
      const { name, fields } = entry;
      const base = merged.get(name) ?? servers.find((server) => server.name === name) ?? blankServer(name);
      merged.set(name, mergeServer(base, fields));
      named.set(name, entry);
    }
    servers = [...merged.values(), ...servers.filter((server) => !merged.has(server.name))];
  }
  const notices: ConfigNotice[] = [];
  servers = servers.filter((server) => {
    const entry = named.get(server.name);
    const lacks = !server.command ? "command" : server.fileTypes.length === 0 ? "fileTypes" : undefined;
    if (!entry || !lacks || CATALOGUE.has(server.name)) return true;
    if (!server.disabled || closest(server.name, CATALOGUE.keys())) notices.push(incomplete(entry, lacks));
    return false;
  });
  const unnamed = servers.filter((server) => !named.has(server.name));
  for (const server of servers) {
    if (!CATALOGUE.has(server.name)) displaceDefaults(server, unnamed);
  }
  return { servers: keepSpecialistsFirst(servers), notices };
}

/** Tuning the usual server of a group must not hand it the projects of one that needs a marker, such as Deno's. */
function keepSpecialistsFirst(servers: ServerConfig[]): ServerConfig[] {
  const ordered: ServerConfig[] = [];
  for (const server of servers) {
    const isSpecialist = server.requiresMarker && server.group !== undefined;
    const general = ordered.findIndex((other) => other.group === server.group && !other.requiresMarker);
    ordered.splice(isSpecialist && general >= 0 ? general : ordered.length, 0, server);
  }
  return ordered;
}
