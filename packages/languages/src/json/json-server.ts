import type { Diagnose } from "#analysis/diagnostics/on-server.ts";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { pullOpened } from "#analysis/diagnostics/pull.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import { offlineUntilTrusted, withoutRefusals } from "./remote-schemas.ts";

/** Files whose readers take comments and trailing commas, whatever their extension says. */
const LENIENT =
  /(\.jsonc|[\\/](\.vscode[\\/][^\\/]+|[jt]sconfig[^\\/]*|deno|\.?lsp|\.eslintrc|\.?devcontainer|turbo)\.json)$/;
const TRAILING_COMMA = "519";
const COMMENT = "521";

const diagnose: Diagnose = async (client, call, paths) => {
  const { problems, unchecked } = await pullOpened(client, call, paths);
  const holds = ({ path, code }: Problem) => !((code === TRAILING_COMMA || code === COMMENT) && LENIENT.test(path));
  return { problems: problems.filter(holds), unchecked };
};

export const jsonLanguageServer: ServerAdapter = {
  programs: ["vscode-json-language-server", "vscode-json-languageserver"],
  launch: offlineUntilTrusted(({ initOptions }) => ({
    initOptions: layered({ handledSchemaProtocols: ["file"] }, initOptions),
  })),
  attach: (server) => ({ checker: { check: withoutRefusals(onServer(server, diagnose)) } }),
};
