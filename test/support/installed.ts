import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { installedPackage } from "./needs.ts";

/** Gives a scratch project these npm packages, which the test must name with `testWith(npmPackage(name))`. */
export function linkModules(made, names, into = ".") {
  mkdirSync(made.path(join(into, "node_modules")), { recursive: true });
  for (const name of names) {
    const installed = realpathSync(installedPackage(name));
    symlinkSync(installed, made.path(join(into, "node_modules", name)));
  }
}

/** `file:line` of each location or diagnostic, sorted. */
export const places = (found = []) => found.map(({ file, line }) => `${file}:${line}`).sort();
