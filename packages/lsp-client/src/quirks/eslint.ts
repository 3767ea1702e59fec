import { basename } from "node:path";
import { toUri } from "../files/uri.ts";
import { packageFrom } from "./node-packages.ts";
import { layered, type Quirk } from "./quirk.ts";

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
};
