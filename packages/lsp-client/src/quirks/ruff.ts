import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestors } from "../files/paths.ts";
import { readSource } from "../files/text.ts";
import type { Quirk } from "./quirk.ts";

function configuresRuff(folder: string): boolean {
  if (["ruff.toml", ".ruff.toml"].some((name) => existsSync(join(folder, name)))) return true;
  return /^\s*\[+\s*tool\.ruff\b/m.test(readSource(join(folder, "pyproject.toml"))?.text ?? "");
}

export const ruff: Quirk = {
  launch({ config, lookup, asConfigured }) {
    // Nearly every Python project has a pyproject.toml, so that alone does not say that it uses ruff.
    const isUsed = [...ancestors(lookup.projectRoot, lookup.workspaceRoot)].some(configuresRuff);
    return isUsed || !config.requiresMarker ? asConfigured() : undefined;
  },
};
