import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { DocumentSymbolRequest } from "vscode-languageserver-protocol";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { EarlyRequest, Sync } from "#lsp-client/servers/sync.ts";

/** Version 0.3.17 parses in the background and answers from what it has. Only an outline waits for the file's parse. */
const PARSED = DocumentSymbolRequest.type;

/** A file with a syntax error never gets its outline. */
const LONGEST_PARSE_MS = 8000;
const UNPARSED = "R's server has not parsed it. Fix its syntax errors, or call again if it has none.";

export const rLanguageServer: ServerAdapter = {
  programs: ["R"],
  traits: { followsProgress: true, leavesTemporaryFiles: true },
  attach: (server) => ({ sync: (client) => syncOf(server, client) }),
};

function syncOf(server: Server, client: Client): Sync {
  // It reads a package's sources by itself, and any other file only while that is open.
  const isPackage = existsSync(join(server.root, "DESCRIPTION"));
  const sources = () => (isPackage ? server.files.filter((path) => dirname(path) === join(server.root, "R")) : []);
  /** The texts whose outline has been asked for and has not come. Each is waited for once. */
  const unparsed = new Map<string, string | undefined>();
  const textOf = (path: string) => client.documents.text(path) ?? server.sources.readIfText(path)?.text;
  /** Its requests belong to no call, so an outline that comes after its call has ended still counts. */
  let send: EarlyRequest | undefined;

  async function parse(path: string): Promise<void> {
    const text = textOf(path);
    unparsed.set(path, text);
    await send?.(PARSED, { textDocument: { uri: toUri(path) } });
    if (unparsed.get(path) === text) unparsed.delete(path);
  }

  function awaitParses(paths: string[]): Promise<unknown> {
    const parses = paths.filter((path) => !unparsed.has(path) || unparsed.get(path) !== textOf(path)).map(parse);
    return Promise.race([Promise.allSettled(parses), setTimeout(LONGEST_PARSE_MS, undefined, { ref: false })]);
  }

  return {
    load(sendEarly) {
      send = sendEarly;
      return awaitParses(sources());
    },
    async settleIndex(call) {
      const wanted = [...new Set([...sources(), ...client.documents.paths])];
      await call.wait(awaitParses(wanted), client.name, "loading");
      const paths = wanted.filter((path) => unparsed.has(path));
      if (paths.length > 0) call.gaps.add({ kind: "unsearched", paths, cause: UNPARSED });
    },
  };
}
