import type { LogMessageParams } from "vscode-languageserver-protocol";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { checkEach, openIfUnknown, pull, whileOpen } from "#analysis/diagnostics/pull.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { Cached } from "#lsp-client/cached.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import { notChecked } from "#lsp-client/protocol/problem.ts";
import { fromUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Checker, Projects } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import { PYTHON_INPUTS, pythonChecker } from "./checks/checker.ts";
import { Guesses } from "./checks/guesses.ts";
import { valueAt } from "./environment/settings.ts";
import { UnnamedMembers } from "./members/unnamed-index.ts";
import { fileRules, type PyrightConfig, packageFoldersOf, readPyrightConfig, SECTIONS } from "./pyright-config.ts";
import { withoutCallee } from "./pyright-definitions.ts";
import { importFoldersOf } from "./pyright-folders.ts";
import { argumentsOf, launchPyright, setsUpPyright } from "./pyright-launch.ts";
import { Leftovers } from "./pyright-leftovers.ts";

type Rules = ReturnType<typeof fileRules> &
  PyrightConfig & {
    /** Whether the project or the user has said how strict it is to be. Its verdict then stands as it is. */
    isSetUp: boolean;
  };

function readRules({ root, config: entry }: Server): Rules {
  const config = readPyrightConfig(root);
  const isTuned = SECTIONS.some((section) =>
    ["typeCheckingMode", "diagnosticSeverityOverrides"].some((key) =>
      valueAt(entry.settings, section, "analysis", key),
    ),
  );
  return { ...fileRules(root, config), ...config, isSetUp: !!config.settings || isTuned };
}

/** The installed package of a file that the log says was read. Nothing else tells of those imported through others. */
function packageIn(message: string): string | undefined {
  const uri = /^\[FG\] +parsing: (file:\S*?\/(?:site|dist)-packages\/[^/\s]+)\//.exec(message)?.[1];
  return uri && fromUri(uri);
}

function checkedIn(message: string): string | undefined {
  const uri = /^\[FG\] +checking: (file:\S*) \(\d+ms\)/.exec(message)?.[1];
  return uri && fromUri(uri);
}

function syncOf(client: Client, code: CodeIndex, { isTracked }: Rules, leftovers: Leftovers): Sync {
  const { service } = client;
  let listedAt = 0;
  let toldAt = client.startedAt;
  return {
    // Until this line it searches only the open files. Its progress ends earlier.
    onNotification(method, params) {
      const message = method === "window/logMessage" ? (params as LogMessageParams).message : "";
      if (/^(Found \d+|No) source files?/.test(message)) listedAt = Date.now();
      const folder = packageIn(message);
      if (folder) service.disk.want([folder]);
      const checked = checkedIn(message);
      if (checked) leftovers.onCheck(checked);
    },
    isReady: () => listedAt > 0 && client.capabilities.supports("textDocument/diagnostic"),
    onUnsavedChange: (paths) => leftovers.onChange(paths),
    // It lists new files some time later, and hears late of files that it does not track. Open ones count at once.
    catchUp(changes) {
      const sources = changes.filter(({ path }) => service.handles(path));
      leftovers.onChange(sources.map(({ path }) => path));
      // Opening does not help for another project's file, which it takes for a library's and rereads seconds later.
      const foreign = sources.map(({ path }) => path).filter((path) => !isInside(service.root, path));
      if (foreign.length > 0 && code.imports.dependents(foreign).some((path) => isInside(service.root, path)))
        return false;
      for (const { path, type } of sources.filter(({ path }) => isInside(service.root, path))) {
        // A file that was removed and made again between two of our looks may have been gone when it listed them.
        const wasMissed = listedAt > toldAt && (statIfExists(path)?.birthtimeMs ?? 0) > toldAt;
        if (type !== "created" && isTracked(path) && !wasMissed) continue;
        if ((type !== "changed" && !isTracked(path)) || !client.documents.hasRoomForPins) return false;
        client.documents.pin(path);
      }
      toldAt = Date.now();
      return true;
    },
  };
}

function checkerOf(
  server: Server,
  code: CodeIndex,
  rules: () => Rules,
  leftoversOf: (client: Client) => Leftovers,
): Checker {
  const check = onServer(server, async (client, call, paths) => {
    const { isTracked, isIgnored, isSetUp } = rules();
    const guesses = isSetUp ? undefined : new Guesses(client, call, code.grammars.get("python"));
    const leftovers = leftoversOf(client);
    const checkOne = async (path: string) => {
      if (isIgnored(path))
        return notChecked([path], "excluded", `The project's pyright configuration lists it under "ignore".`);
      const ask = async () => {
        const problems = await pull(client, call, path);
        return guesses ? guesses.asHints(problems) : problems;
      };
      const open = paths.length === 1 || !isTracked(path) ? whileOpen : openIfUnknown;
      return leftovers.observe(path, open(client, call, path, paths.length, ask));
    };
    return leftovers.without(call, paths, (some) => checkEach(some, checkOne)).finally(() => guesses?.close());
  });
  const unnamed = new UnnamedMembers(server, code.grammars.get("python"), () => importFoldersOf(server, rules()));
  const own: Checker = {
    check,
    followsImports: true,
    unnamedUseTest: (fileCount) => unnamed.test(fileCount),
    // Only syntax errors have no rule.
    hidesCode: ({ code }) => !code,
    async manifestProblems() {
      const { problem } = rules();
      return problem ? [problem] : [];
    },
  };
  return pythonChecker(server, code, own, {
    unresolved: ["reportMissingImports", "reportMissingModuleSource"],
    namesItsPackages: true,
    following: /^report(Unknown|Untyped)/,
    packageFolders: () => packageFoldersOf(rules()),
  });
}

function projectsOf(server: Server, rules: () => Rules): Projects {
  const strays = new Cached<string[]>();
  return {
    // An import that needs pytest's pythonpath, or a sibling that is not installed, resolves to nothing.
    importsMayFail: true,
    async files(_, routed) {
      const { isTracked, isInProject, isIgnored, settings, isBased } = rules();
      // A project that sets it up gets the files that it would check itself. Of the two, only basedpyright takes notebooks.
      const isExtra = (path: string) =>
        (!settings || (isBased && isNotebook(path))) && isInProject(path) && !server.disk.isIgnored(path);
      return { paths: routed.filter((path) => (isTracked(path) || isExtra(path)) && !isIgnored(path)) };
    },
    async load() {
      const { root, files } = server;
      return strays.get(files, () => files.filter((path) => isInside(root, path) && !rules().isTracked(path)));
    },
  };
}

function adapter(code: CodeIndex, program: string, isBased: boolean): ServerAdapter {
  return {
    programs: [program],
    launch: (request) => launchPyright(request, isBased),
    ...(!isBased && { isSetUp: setsUpPyright }),
    inputs: {
      ...PYTHON_INPUTS,
      manifests: ["pyrightconfig*.json", "py.typed"],
      checkedManifests: ["pyrightconfig.json"],
      variables: /^(PYTHON(PATH|HOME|USERBASE|NOUSERSITE|SAFEPATH|PLATLIBDIR)|NODE_OPTIONS)$/,
    },
    traits: {
      pullsSettings: true,
      leavesTemporaryFiles: true,
      // In 1.1.414 one of these, cancelled before it began, makes every later one fail. The next one cancels it instead.
      neverCancel: ["textDocument/references", "textDocument/implementation", "workspace/executeCommand"],
    },
    attach(server) {
      const read = new Cached<Rules>();
      const rules = () => read.once(() => readRules(server));
      const leftovers = new WeakMap<Client, Leftovers>();
      const leftoversOf = (client: Client) => {
        const own = leftovers.get(client) ?? new Leftovers(client, code);
        leftovers.set(client, own);
        return own;
      };
      return {
        args: () => argumentsOf(server),
        sync: (client) => ({
          ...syncOf(client, code, rules(), leftoversOf(client)),
          ...(isBased && { trueDefinitions: (call, at, found) => withoutCallee(client, call, at, found) }),
        }),
        checker: checkerOf(server, code, rules, leftoversOf),
        projects: projectsOf(server, rules),
      };
    },
  };
}

export const basedpyright = (code: CodeIndex) => adapter(code, "basedpyright-langserver", true);
export const pyright = (code: CodeIndex) => adapter(code, "pyright-langserver", false);
