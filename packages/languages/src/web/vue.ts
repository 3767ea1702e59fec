// Vue 3's server checks templates and styles alone. Types, navigation and renames come from tsserver with Vue's plugin,
// which must also take the project's scripts: plain TypeScript cannot resolve an import of a component.
import { dirname, join } from "node:path";
import { pullOpened } from "#analysis/diagnostics/pull.ts";
import { findProjectRoot } from "#lsp-client/config/roots.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { type LaunchRequest, layered, type Quirk } from "#lsp-client/servers/adapter.ts";
import { launchWrapper } from "../typescript/launch.ts";
import { needsTypescript, packageBehind, packageFrom, typescriptLibrary } from "../typescript/node-packages.ts";
import { typescriptLanguageServer } from "../typescript/servers.ts";

const SERVER = "@vue/language-server";
const PLUGIN = "@vue/typescript-plugin";
const NO_INPUTS = "18003";

const isComponent = (path: string) => path.endsWith(".vue");

function usesVue({ lookup: { projectRoot, workspaceRoot } }: LaunchRequest): boolean {
  const manifest = [...ancestors(projectRoot, workspaceRoot)]
    .map((above) => readSource(join(above, "package.json")))
    .find(Boolean);
  if (/"(vue|nuxt)"\s*:/.test(manifest?.text ?? "")) return true;
  return ["", "src"]
    .map((name) => join(projectRoot, name))
    .some((folder) => findProjectRoot(folder, ["*.vue"], folder));
}

/** The compiler has no plugin, so it neither counts components as inputs nor finds them. */
function holdsWithPlugin({ code, message }: Problem): boolean {
  return code !== NO_INPUTS && !message.includes(".vue'");
}

export const vueTypescript: Quirk = {
  ...typescriptLanguageServer,
  declines: (method, path) => isComponent(path) && /documentSymbol|formatting/.test(method),

  launch(request) {
    const program = usesVue(request) && request.find(request.config.command);
    const server = program && packageBehind(program, SERVER, request);
    const plugin = server && packageFrom(server, PLUGIN, request);
    const library = plugin && typescriptLibrary(server, request);
    if (!library) return undefined;
    const initOptions = layered(request.config.initOptions, {
      plugins: [{ name: PLUGIN, location: server, languages: ["vue"] }],
    });
    const config = { ...request.config, customCommand: false, initOptions };
    return launchWrapper({ ...request, config, lookup: { ...request.lookup, projectRoot: dirname(library) } });
  },

  async manifestProblems(server, call, paths) {
    return ((await typescriptLanguageServer.manifestProblems?.(server, call, paths)) ?? []).filter(holdsWithPlugin);
  },

  async projectFiles(server, call, routed) {
    const { paths = [], problems = [] } = (await typescriptLanguageServer.projectFiles?.(server, call, routed)) ?? {};
    const components = routed.filter((path) => isComponent(path) && !server.disk.isIgnored(path));
    return { paths: [...new Set([...paths, ...components])], problems: problems.filter(holdsWithPlugin) };
  },
};

export const vueLanguageServer: Quirk = {
  launch(request) {
    const launch = request.asConfigured();
    const server = "missing" in launch ? undefined : packageBehind(launch.command, SERVER, request);
    if (!server || "missing" in launch) return launch;
    const library = typescriptLibrary(server, request);
    return library ? { ...launch, args: [...launch.args, `--tsdk=${library}`] } : needsTypescript(request);
  },

  track: (client) => ({
    // It waits for an answer. What it asks serves completion, and the options of a project's template compiler.
    hear(method, params) {
      if (method === "tsserver/request") client.notify("tsserver/response", [(params as [[number]])[0][0], null]);
    },
  }),

  diagnose(client, call, paths) {
    const isTyped = (path: string) => call.router.routes(path).some(({ server }) => server?.quirk === vueTypescript);
    if (!paths.every(isTyped)) {
      call.gaps.add(
        `Types in components were not checked. That needs "vue" in package.json, and ${SERVER} 3 from npm.`,
      );
    }
    // It answers a pull although it does not offer one.
    return pullOpened(client, call, paths);
  },
};
