import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ShowMessageParams } from "vscode-languageserver-protocol";
import { ancestors } from "#lsp-client/files/paths.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { Quirk } from "#lsp-client/servers/adapter.ts";

export function configuresRuff(folder: string): boolean {
  if (["ruff.toml", ".ruff.toml"].some((name) => existsSync(join(folder, name)))) return true;
  return /^\s*\[+\s*tool\.ruff\b/m.test(readSource(join(folder, "pyproject.toml"))?.text ?? "");
}

export const ruff: Quirk = {
  launch({ config, lookup, asConfigured }) {
    // Nearly every Python project has a pyproject.toml, so that alone does not say that it uses ruff.
    const isUsed = [...ancestors(lookup.projectRoot, lookup.workspaceRoot)].some(configuresRuff);
    return isUsed || !config.requiresMarker ? asConfigured() : undefined;
  },

  track: (client) => ({
    // With a configuration that it cannot read, it shows a message and goes on with the default rules.
    hear(method, params) {
      const { type, message } =
        method === "window/showMessage" ? (params as ShowMessageParams) : { type: 0, message: "" };
      if (type === 1 && /settings/.test(message))
        client.crash(`its configuration is broken; \`ruff check\` shows where`);
    },
  }),
};
