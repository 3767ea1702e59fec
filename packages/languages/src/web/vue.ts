// Vue 3's server checks templates and styles alone. Types, navigation and renames come from tsserver with Vue's plugin,
// which must also take the project's scripts: plain TypeScript cannot resolve an import of a component.

import { dirname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import { NotificationType } from "vscode-languageserver-protocol";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { pullOpened } from "#analysis/diagnostics/pull.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { valuesOfKey } from "#lsp-client/config/data.ts";
import { findProjectRoot } from "#lsp-client/config/roots.ts";
import type { ServerConfig } from "#lsp-client/config/types.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Launch, LaunchRequest, Unavailable } from "#lsp-client/servers/launch.ts";
import { layered, reportWithheld } from "#lsp-client/servers/launch.ts";
import type { Sync } from "#lsp-client/servers/sync.ts";
import { allowingTailwind } from "../css/tailwind.ts";
import { launchWrapper } from "../typescript/launch.ts";
import { needsTypescript, packageBehind, packageFrom, typescriptLibrary } from "../typescript/node-packages.ts";
import { NO_INPUTS } from "../typescript/projects.ts";
import { typescriptLanguageServer } from "../typescript/servers.ts";
import { withheldVuePlugins } from "./vue-plugins.ts";

const SERVER = "@vue/language-server";
const PLUGIN = "@vue/typescript-plugin";
const TSSERVER_RESPONSE = new NotificationType<[id: number, body: null]>("tsserver/response");

const isComponent = (path: string) => path.endsWith(".vue");

function usesVue({ lookup: { projectRoot, workspaceRoot } }: LaunchRequest): boolean {
  const manifest = [...ancestors(projectRoot, workspaceRoot)]
    .map((above) => readSource(join(above, "package.json")))
    .find(Boolean);
  const content = parse(manifest?.text ?? "");
  if (["vue", "nuxt"].some((name) => valuesOfKey(content, name).length > 0)) return true;
  return ["", "src"]
    .map((name) => join(projectRoot, name))
    .some((folder) => findProjectRoot(folder, ["*.vue"], folder));
}

/** The compiler has no plugin, so it neither counts components as inputs nor finds them. */
function holdsWithPlugin({ code, message }: Problem): boolean {
  return code !== NO_INPUTS && !message.includes(".vue'");
}

/** Where the plugin is, and a TypeScript that can load it; undefined unless this is a Vue project that has both. */
function pluginOf(request: LaunchRequest): { server: string; library: string } | undefined {
  const program = usesVue(request) && request.find(request.config.command);
  const server = program && packageBehind(program, SERVER, request);
  const library = server && packageFrom(server, PLUGIN, request) && typescriptLibrary(server, request);
  return server && library ? { server, library } : undefined;
}

function withheldTypes({ lookup, ownCode }: LaunchRequest): string | undefined {
  const withheld = withheldVuePlugins(lookup.workspaceRoot, ownCode);
  return withheld && `Components have no types, and imports of them are not resolved. ${withheld}`;
}

function launchWithPlugin(request: LaunchRequest): Launch | Unavailable | undefined {
  const found = pluginOf(request);
  if (!found) return undefined;
  const missing = withheldTypes(request);
  if (missing) return { missing, isWithheld: true, givesWay: true };
  const initOptions = layered(request.config.initOptions, {
    plugins: [{ name: PLUGIN, location: found.server, languages: ["vue"] }],
  });
  const config = { ...request.config, customCommand: false, initOptions };
  return launchWrapper({ ...request, config, lookup: { ...request.lookup, projectRoot: dirname(found.library) } });
}

const takesScripts = ({ fileTypes }: ServerConfig) => fileTypes.includes(".ts");

export function vueTypescript(code: CodeIndex): ServerAdapter {
  const wrapper = typescriptLanguageServer(code);
  return {
    ...wrapper,
    programs: ["vue-language-server"],
    fits: takesScripts,
    launch: launchWithPlugin,
    attach(server) {
      const { checker, projects, sync, workarounds, effectOf } = wrapper.attach(server);
      return {
        sync,
        effectOf,
        workarounds: {
          ...workarounds,
          declines: (method, path) => isComponent(path) && /documentSymbol|formatting/.test(method),
        },
        checker: {
          ...checker,
          manifestProblems: async (call, paths, request) =>
            (await checker.manifestProblems(call, paths, request)).filter(holdsWithPlugin),
        },
        projects: {
          hiddenUsers: projects.hiddenUsers,
          load: (call) => projects.load(call),
          sourcesOf: (path) => projects.sourcesOf(path),
          async files(call, routed, isOwn) {
            const { paths, problems } = await projects.files(call, routed, isOwn);
            const components = routed.filter((path) => isComponent(path) && !server.disk.isIgnored(path));
            return {
              paths: [...new Set([...paths, ...components])],
              problems: async () => (await problems?.())?.filter(holdsWithPlugin) ?? [],
            };
          },
        },
      };
    },
  };
}

export const vueLanguageServer: ServerAdapter = {
  programs: ["vue-language-server"],
  fits: (config) => !takesScripts(config),

  launch(request) {
    const launch = request.asConfigured();
    const server = "missing" in launch ? undefined : packageBehind(launch.command, SERVER, request);
    if (!server || "missing" in launch) return launch;
    const library = typescriptLibrary(server, request);
    if (!library) return needsTypescript(request);
    const plugin = pluginOf(request)?.server;
    const withheld = plugin && withheldTypes(request);
    return {
      ...launch,
      args: [...launch.args, `--tsdk=${library}`],
      toolchain: { ...launch.toolchain, plugin },
      withheld,
    };
  },

  attach(server) {
    const check = onServer(server, (client, call, paths) => {
      reportWithheld(server, call);
      if (!server.launch.toolchain?.plugin) {
        const cause = `Types in components were not checked. That needs "vue" in package.json, and ${SERVER} 3 from npm.`;
        call.gaps.add({ kind: "server", cause });
      }
      // It answers a pull although it does not offer one.
      return pullOpened(client, call, paths);
    });
    const sync = (client: Client): Sync => ({
      // It waits for an answer. What it asks serves completion, and the options of a project's template compiler.
      onNotification(method, params) {
        if (method === "tsserver/request") client.notify(TSSERVER_RESPONSE, [(params as [[number]])[0][0], null]);
      },
    });
    return { checker: { check: async (...question) => allowingTailwind(server, await check(...question)) }, sync };
  },
};
