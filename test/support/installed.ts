import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";

/** Gives a scratch project these npm packages, from those that .ci/install-servers installed. */
export function linkModules(made, names, into = ".") {
  mkdirSync(made.path(join(into, "node_modules")), { recursive: true });
  for (const name of names) {
    const installed = realpathSync(join(process.env.SEXTANT_TEST_MODULES, name));
    symlinkSync(installed, made.path(join(into, "node_modules", name)));
  }
}

/** `file:line` of each location or diagnostic, sorted. */
export const places = (found = []) => found.map(({ file, line }) => `${file}:${line}`).sort();
