import { existsSync } from "node:fs";
import which from "which";
import type { Environment } from "#lsp-client/config/types.ts";
import { holdsSextant, withEarlierLaunchers } from "./file-edits.ts";
import { HOST_FILES, type HostFiles } from "./host-files.ts";
import { findLauncher } from "./launcher.ts";

/** Where Sextant is set up for a host, in words. Empty if nowhere. */
function placesOf(host: string, { edits, isUserOnly }: HostFiles, folder: string, env: Environment): string[] {
  const launcher = findLauncher();
  const isSetUp = (project: string | undefined) => {
    const removals = edits(
      withEarlierLaunchers({ host, launcher, project, env, endOfTurn: false, remove: true }, edits),
    );
    // The last file is the host's own. Another host may have written to the first.
    return removals.slice(-1).some(holdsSextant);
  };
  return [...(!isUserOnly && isSetUp(folder) ? ["this project"] : []), ...(isSetUp(undefined) ? ["all projects"] : [])];
}

/** The hosts on this machine, with whether each is set up. It runs none of them. */
export function describeHosts(folder: string, env: Environment): string {
  const rows: string[] = [];
  const others: string[] = [];
  for (const [host, files] of Object.entries(HOST_FILES)) {
    const places = placesOf(host, files, folder, env);
    const isFound =
      files.programs.some((program) => which.sync(program, { nothrow: true })) || files.folders(env).some(existsSync);
    const state = places.length > 0 ? `set up for ${places.join(" and ")}` : `run: sextant setup ${host}`;
    if (isFound || places.length > 0) rows.push(`  ${host.padEnd(10)}${files.title.padEnd(13)}${state}`);
    else others.push(host);
  }
  return [
    rows.length > 0 ? "Agent hosts found:" : "No agent host was found on this machine.",
    ...rows,
    ...(others.length > 0 ? [`Not found, but can be set up: ${others.join(", ")}.`] : []),
  ].join("\n");
}
