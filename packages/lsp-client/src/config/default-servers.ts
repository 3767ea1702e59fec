import { blankServer, CATALOGUE } from "./catalogue.ts";
import { installCommand, type System } from "./install-hint.ts";
import type { ServerConfig } from "./types.ts";

/** With no `system` they have no hints on how to install them. */
export function defaultServers(system?: System): ServerConfig[] {
  return Array.from(CATALOGUE, ([name, { language, homepage, install, runs, ...fields }]) => ({
    ...blankServer(name),
    ...fields,
    customCommand: false,
    ...(system && { installHint: installCommand(name, install, system) ?? `the instructions at ${homepage}` }),
  }));
}
