// A JSON, YAML or TOML file can name its schema by any URL. Hooks check files unasked, so no server fetches one until
// the user has trusted the workspace.
import { NotificationType } from "vscode-jsonrpc";
import { byTheProtocol } from "#analysis/diagnostics/on-server.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Launch, LaunchRequest, Unavailable } from "#lsp-client/servers/launch.ts";
import type { Checker } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";

/** Has the server ask its client for a URL's content. Sextant answers that it does not handle that request. */
const ASK_CLIENT = new NotificationType<object>("yaml/registerContentRequest");
const REFUSED = "Unhandled method vscode/content";
export const NOT_APPLIED =
  "The file's schema was not applied, since that can take a download. To allow it, the user runs `sextant trust --yes`.";

export const isOffline = ({ launch }: Server): boolean => launch.toolchain?.network === "off";

/** `offline` gives what the launch needs to stay off the network. */
export function offlineUntilTrusted(offline: (launch: Launch) => Partial<Launch>) {
  return ({ asConfigured, ownCode }: LaunchRequest): Launch | Unavailable => {
    const launch = asConfigured();
    if ("missing" in launch || ownCode.isTrusted) return launch;
    return { ...launch, ...offline(launch), toolchain: { network: "off" } };
  };
}

/** A server reports a schema that it was not given as a fault of the file. */
export function withoutRefusals(check: Checker["check"]): Checker["check"] {
  const isRefusal = ({ message }: Problem) => message.includes(REFUSED);
  return async (call, paths, request) => {
    const { problems, unchecked } = await check(call, paths, request);
    if (problems.some(isRefusal)) call.notes.add(NOT_APPLIED);
    return { problems: problems.filter((problem) => !isRefusal(problem)), unchecked };
  };
}

export const yamlLanguageServer: ServerAdapter = {
  programs: ["yaml-language-server"],
  traits: { followsProgress: true },
  launch: offlineUntilTrusted(() => ({})),
  attach: (server) => ({
    checker: { check: withoutRefusals(byTheProtocol(server).check) },
    sync: (client) => ({
      async load() {
        if (isOffline(server)) client.notify(ASK_CLIENT, {});
      },
    }),
  }),
};
