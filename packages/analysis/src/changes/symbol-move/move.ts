import type { Declaration, Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import type { Scope } from "../../workspace.ts";
import type { Obstacle } from "../obstacles.ts";
import type { Cargo } from "./cargo.ts";
import type { Files } from "./files.ts";
import type { ModuleRules, TopLevel } from "./rules.ts";

/** What the steps of a move between modules share. */
export interface ModuleMove {
  scope: Scope;
  files: Files;
  rules: ModuleRules;
  cargo: Cargo;
  source: string;
  destination: string;
  /** Of the source as it is on the disk. */
  topLevel: TopLevel;
  /** The name in the destination's exports, by each name that importers take from the source. */
  exported: Map<string, { local: string; as: string }>;
  obstacles: Obstacle[];
}

/** Whether this place of the source runs as the module loads. */
export function runsAtLoad({ topLevel }: ModuleMove, at: Extent): boolean {
  return !topLevel.deferred.some((code) => contains(code, at));
}

export function declarationsOf({ cargo }: ModuleMove, name: string): Declaration[] {
  return cargo.from.outline.declarations.filter((each) => each.name === name && !each.owner);
}
