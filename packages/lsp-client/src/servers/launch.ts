import { isMap } from "../collections.ts";
import type { OwnCode } from "../config/own-code.ts";
import type { Lookup, ServerConfig } from "../config/types.ts";
import type { Gaps } from "../gaps.ts";

/** How to start a program. Two equal launches of one configuration share a process. */
export interface Launch {
  command: string;
  args: string[];
  root: string;
  env: Record<string, string>;
  initOptions?: Record<string, unknown> | undefined;
  settings?: Record<string, unknown> | undefined;
  /** The programs and settings that the adapter found and that decide the answers. */
  toolchain?: Record<string, string | undefined>;
  /** Programs that the command runs in turn, which need trust as it does. */
  programs?: string[];
  /** Manifests that may lie where the index does not reach, to be looked at before each call. */
  polled?: string[];
  /** What it goes without because the project's own code may not run, and how to allow that. Answers carry it. */
  withheld?: string | undefined;
}

export interface Unavailable {
  /** Why it cannot run, and what to do. */
  missing: string;
  /** Whether it is installed, and only waits for the user to allow the project's own code. */
  isWithheld?: boolean;
  /** Whether the next server of its group takes its files meanwhile, although the project asks for this one. */
  givesWay?: boolean;
}

export interface LaunchRequest {
  config: ServerConfig;
  lookup: Lookup;
  /** Takes what was passed over for want of trust. */
  notices: string[];
  ownCode: OwnCode;
  /** Has the launch worked out again once this file or folder, which may lie anywhere, comes, goes or changes. */
  watch(path: string): void;
  find(command: string): string | undefined;
  /** The launch that the entry alone describes. */
  asConfigured(): Launch | Unavailable;
}

export function notStarted(name: string, withheld: string): Unavailable {
  return { missing: `${name} was not started. ${withheld}`, isWithheld: true };
}

/** Makes an answer partial, if the program went without the project's own code. */
export function reportWithheld({ launch }: { launch: Launch }, { gaps }: { gaps: Gaps }): void {
  if (launch.withheld) gaps.add({ kind: "server", cause: launch.withheld });
}

/** Merges objects in depth; later layers win. */
export function layered(...layers: (Record<string, unknown> | undefined)[]): Record<string, unknown> {
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    const earlier = merged.get(key);
    merged.set(key, isMap(earlier) && isMap(value) ? layered(earlier, value) : value);
  }
  return Object.fromEntries(merged);
}
