import { basename } from "node:path";
import { checkEach, pull, whileOpen } from "#analysis/diagnostics/pull.ts";
import { notChecked } from "#lsp-client/protocol/problem.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import { layered, type Quirk } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { packageFrom } from "./node-packages.ts";

/** The server reads each of these without a default of its own. */
const SETTINGS = {
  validate: "on",
  run: "onType",
  nodePath: null,
  onIgnoredFiles: "off",
  quiet: false,
  format: false,
  experimental: {},
  problems: { shortenToSingleLine: false },
  rulesCustomizations: [],
  codeActionOnSave: { enable: false, mode: "all" },
  codeAction: { disableRuleComment: { enable: false }, showDocumentation: { enable: false } },
};

const MESSAGE_ERROR = 1;
const STATUS_OK = 1;

function outcomeOf(client: Client): { linted: Set<unknown>; lastError?: string | undefined } {
  return client.server.memo("outcome", client, () => ({ linted: new Set() }));
}

export const eslint: Quirk = {
  manifests: [".eslintignore", "package.json"],

  launch(request) {
    const launch = request.asConfigured();
    if ("missing" in launch) return launch;
    const { root } = launch;
    if (!packageFrom(root, "eslint", request))
      return { missing: `ESLint is not installed in ${root}. Run: npm install` };
    const place = {
      workspaceFolder: { uri: toUri(root), name: basename(root) },
      workingDirectory: { directory: root },
    };
    return { ...launch, settings: layered(SETTINGS, place, launch.settings) };
  },

  track: (client) => ({
    hear(method, params) {
      const outcome = outcomeOf(client);
      const { type, message, uri, state } = (params ?? {}) as {
        type?: number;
        message?: string;
        uri?: string;
        state?: number;
      };
      if (method === "window/logMessage" && type === MESSAGE_ERROR) outcome.lastError = message?.trim().split("\n")[0];
      if (method === "eslint/status" && state === STATUS_OK) outcome.linted.add(uri);
      else if (method === "eslint/status") outcome.linted.delete(uri);
    },
  }),

  /** When ESLint itself fails, the report is empty. Only the status before it tells that from a clean file. */
  diagnose(client, call, paths) {
    const outcome = outcomeOf(client);
    const check = async (path: string) => {
      const problems = await pull(client, call, path);
      if (outcome.linted.has(toUri(path))) return problems;
      const cause = outcome.lastError ? `: ${outcome.lastError}` : ".";
      return notChecked([path], "failed", `ESLint failed${cause} Run \`npx eslint\` for the details.`);
    };
    return checkEach(paths, (path) => whileOpen(client, call, path, paths.length, () => check(path)));
  },
};
