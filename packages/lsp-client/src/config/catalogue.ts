import defaults from "../../../../defaults.json" with { type: "json" };
import type { Installation } from "./install-hint.ts";
import type { CodeRule, ServerConfig } from "./types.ts";

/** What one layer says of a server. */
export type ServerFields = Partial<Omit<ServerConfig, "name" | "customCommand">>;

export interface CatalogueEntry extends ServerFields {
  command: string;
  fileTypes: string[];
  rootMarkers: string[];
  language: string;
  homepage: string;
  install: Installation;
  /** The project's own code that the program runs. It is not started while that is withheld. */
  runs?: CodeRule;
}

/** The servers that need no configuration, in order of preference. */
export const CATALOGUE: ReadonlyMap<string, CatalogueEntry> = new Map(
  Object.entries(defaults as Record<string, CatalogueEntry>),
);

/** What a program runs of a project, whatever the entry that starts it is called. No configuration can alter this. */
export function codeRuleOf(program: string): CodeRule | undefined {
  return [...CATALOGUE.values()].find(({ command }) => command === program)?.runs;
}

export function blankServer(name: string): ServerConfig {
  return {
    name,
    command: "",
    args: [],
    env: {},
    fileTypes: [],
    rootMarkers: [],
    isLinter: false,
    disabled: false,
    secondary: false,
    requiresMarker: false,
    uses: [],
    customCommand: true,
  };
}
