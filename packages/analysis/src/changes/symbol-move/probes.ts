import type { Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import type { Files } from "./files.ts";
import type { TopLevel } from "./rules.ts";

/** A statement that finds out whether a library has something, with the names that it binds. */
export interface Probe extends Extent {
  names: string[];
}

/** Those whose names nothing else in the module binds, so that a copy gives each the same value. */
export function probesOf({ probes = [], writes }: TopLevel): Probe[] {
  return probes
    .map((probe) => ({ ...probe, names: writes.filter(({ at }) => contains(probe, at)).map(({ name }) => name) }))
    .filter((probe) => writes.every(({ name, at }) => !probe.names.includes(name) || contains(probe, at)));
}

/** The names of a probe that mean something in a file already. */
export function takenIn(files: Files, path: string, { names }: Probe): string[] {
  const { declared, imports, uses } = files.open(path).scope;
  const taken = new Set([...declared, ...imports.map(({ local }) => local), ...uses.map(({ name }) => name)]);
  return names.filter((name) => taken.has(name));
}
