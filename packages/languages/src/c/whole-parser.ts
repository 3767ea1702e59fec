import type { Diagnostic, PublishDiagnosticsParams, Range } from "vscode-languageserver-protocol";
import { DidCloseTextDocumentNotification, DidOpenTextDocumentNotification } from "vscode-languageserver-protocol";
import type { Call } from "#lsp-client/call.ts";
import { languageIdOf } from "#lsp-client/config/file-types.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { type Problem, toProblem } from "#lsp-client/protocol/problem.ts";
import { fromUri, toUri } from "#lsp-client/protocol/uri.ts";
import { Client } from "#lsp-client/servers/client.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { HEADER } from "./database.ts";

// clangd precompiles a file's leading #includes without their function bodies. An empty directive ends that part at once.
const PREFIX = "#\n#line 1\n";
const PREFIX_LINES = 2;

function withoutPrefix({ start, end }: Range): Range {
  const moved = ({ line, character }: Range["start"]) => ({ line: Math.max(0, line - PREFIX_LINES), character });
  return { start: moved(start), end: moved(end) };
}

/**
 * Parses source files as a compiler does, with the bodies of inline functions and templates in their headers.
 * It has a clangd of its own, started on first use, so that the altered texts never reach the index.
 */
export class WholeParser {
  readonly #server: Server;
  readonly #overlay: Overlay;
  readonly #pushes = new Map<string | undefined, Diagnostic[]>();
  #client: Client | undefined;
  #started: Promise<Client> | undefined;

  constructor(server: Server, overlay: Overlay) {
    this.#server = server;
    this.#overlay = overlay;
  }

  /** Each file is parsed at most once. */
  async parse(call: Call, path: string): Promise<Problem[]> {
    call.throwIfOver(this.#server.name);
    const text = this.#overlay.get(path) ?? this.#server.sources.read(path)?.text;
    if (text === undefined) throw new SextantError("stale", `${path} no longer exists.`);
    this.#started ??= this.#start(call);
    const client = await this.#started;
    this.#open(client, path, PREFIX + text);
    await client.until(call, () => this.#pushes.has(path), `${client.name} to parse the headers of its files`);
    client.notify(DidCloseTextDocumentNotification.type, { textDocument: { uri: toUri(path) } });
    return (this.#pushes.get(path) ?? []).map((diagnostic) =>
      toProblem(path, {
        ...diagnostic,
        range: withoutPrefix(diagnostic.range),
        relatedInformation: (diagnostic.relatedInformation ?? []).map(({ location: { uri, range }, message }) => ({
          location: { uri, range: fromUri(uri) === path ? withoutPrefix(range) : range },
          message,
        })),
      }),
    );
  }

  async close(): Promise<void> {
    await this.#client?.stop({ gracefully: false });
  }

  async #start(call: Call): Promise<Client> {
    const { launch } = this.#server;
    const onNotification = (method: string, params: unknown) => {
      if (method !== "textDocument/publishDiagnostics") return;
      const { uri, version, diagnostics } = params as PublishDiagnosticsParams;
      // Closing pushes an empty list, without a version.
      if (version === 1) this.#pushes.set(fromUri(uri), diagnostics);
    };
    const args = [...launch.args.filter((arg) => !/^--?background-index(=|$)/.test(arg)), "--background-index=false"];
    const client = new Client(this.#server, {
      args,
      traits: { leavesTemporaryFiles: true },
      sync: () => ({ onNotification }),
    });
    this.#client = client;
    await client.until(call, () => client.isReady, client.name);
    for (const [path, text] of this.#overlay) if (HEADER.test(path)) this.#open(client, path, text);
    return client;
  }

  #open(client: Client, path: string, text: string): void {
    const languageId = languageIdOf(this.#server.config, path);
    client.notify(DidOpenTextDocumentNotification.type, {
      textDocument: { uri: toUri(path), languageId, version: 1, text },
    });
  }
}
