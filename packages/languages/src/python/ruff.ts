import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ShowMessageParams } from "vscode-languageserver-protocol";
import { MessageType } from "vscode-languageserver-protocol";
import { ancestors } from "#lsp-client/files/paths.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";

export function configuresRuff(folder: string): boolean {
  if (["ruff.toml", ".ruff.toml"].some((name) => existsSync(join(folder, name)))) return true;
  return /^\s*\[+\s*tool\.ruff\b/m.test(readSource(join(folder, "pyproject.toml"))?.text ?? "");
}

export const ruff: ServerAdapter = {
  programs: ["ruff"],
  attach: () => ({ sync }),

  launch({ config, lookup, asConfigured }) {
    // Nearly every Python project has a pyproject.toml, so that alone does not say that it uses ruff.
    const isUsed = [...ancestors(lookup.projectRoot, lookup.workspaceRoot)].some(configuresRuff);
    return isUsed || !config.requiresMarker ? asConfigured() : undefined;
  },
};

/** With a configuration that it cannot read, it shows a message and goes on with the default rules. */
function sync(client: Client): Sync {
  return {
    onNotification(method, params) {
      if (method !== "window/showMessage") return;
      const { type, message } = params as ShowMessageParams;
      if (type === MessageType.Error && /settings/.test(message))
        client.crash("its configuration is broken; `ruff check` shows where");
    },
  };
}
