import { basename } from "node:path";
import type { LogMessageParams } from "vscode-languageserver-protocol";
import { MessageType } from "vscode-languageserver-protocol";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { checkOpened, pull } from "#analysis/diagnostics/pull.ts";
import { notChecked } from "#lsp-client/protocol/problem.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import { isIgnoredNotice, TypedFiles } from "./eslint-types.ts";
import { packageFrom } from "./node-packages.ts";

/** The server reads each of these without a default of its own. */
const SETTINGS = {
  validate: "on",
  run: "onType",
  nodePath: null,
  // Only this warning tells a file that ESLint ignores from a clean one.
  onIgnoredFiles: "warn",
  quiet: false,
  format: false,
  experimental: {},
  problems: { shortenToSingleLine: false },
  rulesCustomizations: [],
  codeActionOnSave: { enable: false, mode: "all" },
  codeAction: { disableRuleComment: { enable: false }, showDocumentation: { enable: false } },
};

const TYPED_PARSERS = ["typescript-eslint", "@typescript-eslint/parser", "eslint-config-next"];
const STATUS_OK = 1;

export const eslint: ServerAdapter = {
  programs: ["vscode-eslint-language-server"],
  inputs: { manifests: [".eslintignore", "package.json"] },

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
    const parser = TYPED_PARSERS.find((name) => packageFrom(root, name, request));
    // Where CI is set, typescript-eslint expects a single run, and never reads a file again.
    const env = { ...launch.env, TSESTREE_SINGLE_RUN: "false" };
    return { ...launch, env, settings: layered(SETTINGS, place, launch.settings), toolchain: { parser } };
  },

  attach(server) {
    const linted = new Set<string>();
    let lastError: string | undefined;
    const onNotification = (method: string, params: unknown) => {
      if (method === "window/logMessage") {
        const { type, message } = params as LogMessageParams;
        if (type === MessageType.Error) lastError = message.trim().split("\n")[0];
      } else if (method === "eslint/status") {
        const { uri, state } = params as { uri: string; state: number };
        if (state === STATUS_OK) linted.add(uri);
        else linted.delete(uri);
      }
    };
    const typed = server.launch.toolchain?.parser ? new TypedFiles(server) : undefined;
    // When ESLint itself fails, the report is empty. Only the status before it tells that from a clean file.
    const check = onServer(server, async (client, call, paths) => {
      await typed?.refresh(client, call, paths);
      return checkOpened(client, call, paths, async (path) => {
        const problems = await pull(client, call, path);
        if (linted.has(toUri(path))) return problems.filter((problem) => !isIgnoredNotice(problem));
        const cause = lastError ? `: ${lastError}` : ".";
        return notChecked([path], "failed", `ESLint failed${cause} Run \`npx eslint\` for the details.`);
      });
    });
    return { checker: { check }, sync: () => ({ onNotification, ...typed?.sync }) };
  },
};
