import { DocumentSymbolRequest } from "vscode-languageserver-protocol";
import { byTheProtocol, type Diagnose, onServer } from "#analysis/diagnostics/on-server.ts";
import { checkOpened, pull } from "#analysis/diagnostics/pull.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import type { Checker } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { isOffline, NOT_APPLIED, offlineUntilTrusted } from "./remote-schemas.ts";

const LONGEST_PAUSE_MS = 500;

/** These servers pass over a schema that they may not load without a word. `marks` are the texts that name one. */
function notingSchemas(server: Server, marks: string[], check: Checker["check"]): Checker["check"] {
  const namesSchema = (path: string) => marks.some((mark) => server.sources.readIfText(path)?.text.includes(mark));
  return (call, paths, request) => {
    if (isOffline(server) && paths.some(namesSchema)) call.notes.add(NOT_APPLIED);
    return check(call, paths, request);
  };
}

export const taplo: ServerAdapter = {
  programs: ["taplo"],
  traits: { followsProgress: true },
  // It has no setting for remote schemas alone.
  launch: offlineUntilTrusted(({ settings }) => ({
    settings: layered({ evenBetterToml: { schema: { enabled: false } } }, settings),
  })),
  attach: (server) => ({
    checker: { check: notingSchemas(server, ["#:schema", '"$schema"'], byTheProtocol(server).check) },
  }),
};

/**
 * tombi 1.11 opens a file in the background. Until it has, the file has no problems, and its outline is null.
 * It sends no sign of having done so to a client that pulls diagnostics, which leaves only asking again.
 */
const onceOpened: Diagnose = (client, call, paths) =>
  checkOpened(client, call, paths, async (path) => {
    for (let pause = 5; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const outline = await client.request(call, DocumentSymbolRequest.type, { textDocument: { uri: toUri(path) } });
      const problems = await pull(client, call, path);
      if (outline || problems.length > 0) return problems;
      await client.untilOrAfter(call, () => false, pause);
    }
  });

export const tombi: ServerAdapter = {
  programs: ["tombi"],
  traits: { followsProgress: true },
  launch: offlineUntilTrusted(({ env }) => ({ env: { TOMBI_OFFLINE: "true", ...env } })),
  attach: (server) => ({ checker: { check: notingSchemas(server, ["#:schema http"], onServer(server, onceOpened)) } }),
};
