import { basename } from "node:path";
import type { Diagnose } from "#analysis/diagnostics/on-server.ts";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { pullOpened } from "#analysis/diagnostics/pull.ts";
import { isMap } from "#lsp-client/collections.ts";
import type { OwnCode } from "#lsp-client/config/own-code.ts";
import { mergeFindings, notChecked } from "#lsp-client/protocol/problem.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { layered, notStarted } from "#lsp-client/servers/launch.ts";
import { pinChanges } from "#lsp-client/servers/pinning.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import type { ProgressReport } from "#lsp-client/servers/work.ts";

/** By default it answers searches while it indexes, and indexes only 2,000 files. */
const WHOLE_INDEX = { "--indexing-mode": "lazy-blocking", "--workspace-indexing-limit": "1000000" };
/** The settings that name a program for it to run, which it also takes with underscores. */
const RUNS_A_PROGRAM = /^(python.interpreter(.path)?|fallback.python.interpreter.name|build.system)$/;
const RECHECK = "the recheck after a file event";
const NO_DRAFTS =
  "pyrefly checks a file only against what its imports hold on disk. Call diagnostics once the change is written.";
const OWN_ENVIRONMENT = { evidence: ["{.venv,venv,.env,env}/pyvenv.cfg"], action: "creates its `.venv`" };

/** For pyrefly 1.5. It answers pulls, although it does not say so. */
export const pyrefly: ServerAdapter = {
  programs: ["pyrefly"],
  inputs: { manifests: ["pyrefly.toml"], packageFolders: ["site-packages"] },
  traits: { followsProgress: true, pullsSettings: true, noSaves: true },

  launch({ config, ownCode, asConfigured }) {
    const launch = asConfigured();
    if ("missing" in launch) return launch;
    const withheld = ownCode.withheld(filesThatRunCode(ownCode, launch.root), OWN_ENVIRONMENT, launch.root);
    if (withheld) return notStarted(config.name, withheld);
    const options = Object.entries(WHOLE_INDEX).filter(([name]) => !launch.args.some((arg) => arg.startsWith(name)));
    // Without this it shows no type errors in a project that has no configuration for it.
    const own = { pyrefly: { displayTypeErrors: "force-on" } };
    return {
      ...launch,
      args: [...launch.args, ...options.flat()],
      // It asks an interpreter for its paths, which must not import the project's modules in place of its own.
      env: { ...launch.env, PYTHONSAFEPATH: "1" },
      initOptions: layered(own, launch.initOptions),
      settings: layered({ python: own }, launch.settings),
    };
  },

  attach: (server) => ({ sync, checker: { check: onServer(server, diagnose) } }),
};

/** Imports always lead to the file on disk, never to an open document. */
const diagnose: Diagnose = async (client, call, paths, { overlay }) => {
  const isAlone = (path: string) => !overlay?.size || (overlay.size === 1 && overlay.has(path));
  const others = notChecked(
    paths.filter((path) => !isAlone(path)),
    "hidden",
    NO_DRAFTS,
  );
  return mergeFindings([await pullOpened(client, call, paths.filter(isAlone)), others]);
};

/** A file event takes effect in the background: it reports that work, and then pushes for the open files. */
function sync(client: Client): Sync {
  let hasSettings = false;
  let recheck: "awaited" | "ended" | undefined;
  return {
    settings() {
      hasSettings = true;
      return client.service.launch.settings;
    },
    // It indexes nothing until it has been told its settings.
    isReady: () => hasSettings,
    catchUp(changes) {
      // A version that reports no such work lets the wait lapse, and is restarted from then on.
      if (recheck && client.work.isIdle) return false;
      recheck = "awaited";
      client.work.announce(RECHECK);
      // It never adds a new file to its index, unless that is open.
      return pinChanges(client, changes);
    },
    onNotification(method, params) {
      const { value } = (params ?? {}) as { value?: ProgressReport };
      if (recheck && method === "$/progress" && value?.kind === "end") recheck = "ended";
      if (recheck !== "ended" || method !== "textDocument/publishDiagnostics") return;
      recheck = undefined;
      client.work.report(RECHECK, { kind: "end" });
    },
  };
}

/** Configurations that name a program, and environments whose interpreter it would find by itself. */
function filesThatRunCode(ownCode: OwnCode, root: string): string[] {
  const namesProgram = (path: string) => {
    const data = ownCode.data(path);
    const tools = isMap(data) && isMap(data.tool) ? data.tool : {};
    const settings = basename(path) === "pyproject.toml" ? tools.pyrefly : data;
    return data === undefined || (isMap(settings) && Object.keys(settings).some((key) => RUNS_A_PROGRAM.test(key)));
  };
  const configurations = ownCode.find(root, ["pyrefly.toml", ".pyrefly.toml", "pyproject.toml"]);
  return [...configurations.filter(namesProgram), ...ownCode.find(root, ["pyvenv.cfg"])];
}
