import defaults from "../../../../defaults.json" with { type: "json" };
import type { CodeRule, ServerConfig } from "./types.ts";

/** What one layer says of a server. */
export type ServerFields = Partial<Omit<ServerConfig, "name" | "customCommand">>;

export type PackageManager = "npm" | "pip" | "go" | "cargo";

export type Installation =
  /** Goes into Sextant's cache. */
  | { manager: PackageManager; args: string[] }
  /** Belongs to a toolchain, whose own installer this runs. */
  | { toolchain: string[] }
  /** A command for the user to run: the same everywhere, or one for each `process.platform`. */
  | { manual: string | Record<string, string> };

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

export function installCommand(name: string, install: Installation, platform: string = process.platform): string {
  if ("manager" in install) return `sextant install ${name}`;
  if ("toolchain" in install) return install.toolchain.join(" ");
  const { manual } = install;
  return typeof manual === "string" ? manual : (manual[platform] ?? Object.values(manual).join(", or "));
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

export function defaultServers(): ServerConfig[] {
  return Array.from(CATALOGUE, ([name, { language, homepage, install, runs, ...fields }]) => ({
    ...blankServer(name),
    ...fields,
    customCommand: false,
    installHint: installCommand(name, install),
  }));
}
