import { existsSync } from "node:fs";
import { delimiter, dirname, join, relative, sep } from "node:path";
import { byTheProtocol } from "#analysis/diagnostics/on-server.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { Cached } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { globMatcher } from "#lsp-client/protocol/capabilities.ts";
import { mergeFindings, notChecked } from "#lsp-client/protocol/problem.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Launch, LaunchRequest, Unavailable } from "#lsp-client/servers/launch.ts";
import type { Checker } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { findEnvironment, governingFolders, installedProgram } from "../environment/find.ts";
import { dataOf, textsIn, valueAt } from "../environment/settings.ts";
import { PYTHON_INPUTS, pythonChecker } from "./checker.ts";
import type { ImportRules } from "./uninstalled.ts";

/** A language server that a project can choose as its checker, in `NAME.toml` or under `[tool.NAME]`. */
interface ProjectServer extends ImportRules {
  name: string;
  /** Which files its `check` command takes. */
  covers(server: Server, call: Call): Promise<(path: string) => boolean>;
}

const LEFT_OUT_BY_TY =
  ".bzr .direnv .eggs .git .git-rewrite .hg .mypy_cache .nox .pants.d .pytype .ruff_cache .svn .tox .venv __pypackages__ _build buck-out dist node_modules venv";

export const TY: ProjectServer = {
  name: "ty",
  unresolved: ["import-not-found", "unresolved-import"],
  async covers({ root, disk }) {
    const settings = dataOf(join(root, "ty.toml")) ?? valueAt(dataOf(join(root, "pyproject.toml")), "tool", "ty");
    // Each pattern starts at the root, and takes in all below a folder that it matches.
    const matcherOf = (pattern: string) => {
      const glob = pattern.replace(/^!?(\.?\/)?|\/$/g, "");
      return glob === "." || glob === "" ? () => true : globMatcher([glob, `${glob}/**`]);
    };
    const include = textsIn(valueAt(settings, "src", "include") ?? ["."]).map(matcherOf);
    const exclude = [
      ...LEFT_OUT_BY_TY.split(" ").map((name) => `**/${name}`),
      ...textsIn(valueAt(settings, "src", "exclude")),
    ].map((pattern) => ({ matches: matcherOf(pattern), isNegated: pattern.startsWith("!") }));
    const takesIgnored = valueAt(settings, "src", "respect-ignore-files") === false;
    return (path) => {
      const name = relative(root, path).replaceAll(sep, "/");
      const isExcluded = exclude.findLast(({ matches }) => matches(name))?.isNegated === false;
      const isIgnored = !takesIgnored && existsSync(path) && disk.isIgnored(path);
      return /\.(pyi?|ipynb)$/.test(name) && include.some((matches) => matches(name)) && !isExcluded && !isIgnored;
    };
  },
};

export const PYREFLY: ProjectServer = {
  name: "pyrefly",
  unresolved: ["missing-import", "missing-source-for-stubs"],
  async covers(server, call) {
    const run = server.run(server.launch.command, ["dump-config", "--max-files", "all"]);
    const { code, stdout, ending } = await call.wait(run, server.name);
    if (code !== 0) throw new SextantError("server", `pyrefly could not list the project's files ${ending}`);
    const listed = new Set(stdout.split("\n").map((line) => line.trim()));
    // A file that is only drafted is taken to be like those that it will lie among.
    return (path) => listed.has(path) || !existsSync(path);
  },
};

function configuredFolder({ lookup, ownCode }: LaunchRequest, name: string): string | undefined {
  return governingFolders(lookup).find(
    (folder) =>
      ownCode.exists(join(folder, `${name}.toml`)) ||
      valueAt(ownCode.data(join(folder, "pyproject.toml")), "tool", name),
  );
}

/** The project's own copy of the program where it has one, as if the project's environment were activated. */
function inEnvironment(request: LaunchRequest, name: string): Launch | Unavailable {
  const { config, lookup } = request;
  const configured = configuredFolder(request, name);
  const root = configured ?? lookup.projectRoot;
  const environment = findEnvironment(request, root);
  const { python, prefix } = environment;
  const command = config.customCommand ? undefined : installedProgram(environment, name);
  const { args, env, initOptions, settings } = config;
  const launch = command ? { command, args, env, initOptions, settings } : request.asConfigured();
  if ("missing" in launch) return launch;
  const activated = prefix &&
    python && {
      ...(existsSync(join(prefix, "pyvenv.cfg")) && { VIRTUAL_ENV: prefix }),
      ...(existsSync(join(prefix, "conda-meta")) && { CONDA_PREFIX: prefix }),
      PATH: [dirname(python), lookup.env.PATH].join(delimiter),
    };
  return { ...launch, root, env: { ...activated, ...env }, toolchain: { python, prefix, configured } };
}

/** Makes a server's adapter one that a project can choose as its checker. */
export function asProjectChecker(adapter: ServerAdapter, code: CodeIndex, kind: ProjectServer): ServerAdapter {
  return {
    ...adapter,
    inputs: { ...adapter.inputs, ...PYTHON_INPUTS },
    isSetUp: (request) => !!configuredFolder(request, kind.name),
    launch: (request) => adapter.launch?.({ ...request, asConfigured: () => inEnvironment(request, kind.name) }),
    attach(server) {
      const parts = adapter.attach?.(server) ?? {};
      const checker = pythonChecker(server, code, parts.checker ?? byTheProtocol(server), kind);
      if (!server.launch.toolchain?.configured) return { ...parts, checker };
      const known = new Cached<Promise<(path: string) => boolean>>();
      const covered = (call: Call) => known.get(server.layoutChangedAt, () => kind.covers(server, call));
      const check: Checker["check"] = async (call, paths, request) => {
        const isCovered = await covered(call);
        const reason = `The project's ${kind.name} configuration leaves it out.`;
        const leftOut = notChecked(
          paths.filter((path) => !isCovered(path)),
          "excluded",
          reason,
        );
        return mergeFindings([await checker.check(call, paths.filter(isCovered), request), leftOut]);
      };
      return {
        ...parts,
        checker: { ...checker, check },
        projects: { ...parts.projects, files: async (call, routed) => ({ paths: routed.filter(await covered(call)) }) },
      };
    },
  };
}
