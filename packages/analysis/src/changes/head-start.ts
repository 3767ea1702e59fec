import { deferred } from "#lsp-client/collections.ts";
import { type Findings, mergeFindings } from "#lsp-client/protocol/problem.ts";
import { Server } from "#lsp-client/servers/server.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { tidy } from "../diagnostics/check.ts";
import type { Scope } from "../workspace.ts";
import { type CheckingOptions, check } from "./assess.ts";
import { THE_DISK } from "./draft.ts";
import { removedBy } from "./removed-names.ts";
import { Showing } from "./showing.ts";

/** Asking a second server while the first is held could leave two calls waiting for each other. */
function soleCheckerOf({ router }: Scope, path: string): Service | undefined {
  const [first, ...others] = router.checkers(path).filter(({ service, config }) => service && !config.isLinter);
  return others.length === 0 ? first?.service : undefined;
}

/**
 * The check of one file's new text, begun before Sextant has parsed that text or knows which other files it affects.
 * Until `finish` or `drop`, the server holds the text and answers no other call.
 */
export class HeadStart {
  readonly text: string;
  readonly #scope: Scope;
  readonly #server: Server;
  readonly #path: string;
  readonly #check: (paths: string[], patience?: CheckingOptions["patience"]) => Promise<Findings>;
  readonly #rest = deferred<string[]>();
  readonly #findings: Promise<Findings[]>;

  /** Only for a running server that checks file by file. A build that was begun in vain costs more than this gains. */
  static of(scope: Scope, path: string, guess: () => string | undefined): HeadStart | undefined {
    const server = soleCheckerOf(scope, path);
    const isQuick = server instanceof Server && server.running?.isReady && server.parts.checker?.followsImports;
    if (!isQuick) return undefined;
    const text = guess();
    return text === undefined ? undefined : new HeadStart(scope, server, path, text);
  }

  private constructor(scope: Scope, server: Server, path: string, text: string) {
    const { call, workspace } = scope;
    const draft = new Map([[path, text]]);
    const { overlay } = new Showing(scope, draft);
    const isRemoved = removedBy(workspace.code, THE_DISK, draft);
    this.text = text;
    this.#scope = scope;
    this.#server = server;
    this.#path = path;
    this.#check = (paths, patience) => check(scope, paths, { isRemoved, patience, followsGenerators: true }, overlay);
    const inTwoParts = async () => [await this.#check([path]), await this.#check(await this.#rest.promise)];
    // Were the text taken back between the parts, the server would forget what it had worked out.
    this.#findings = server
      .client(call)
      .then((client) => client.withOverlay(call, overlay, inTwoParts, { linger: true }));
    // Its failure is for `finish` to throw.
    void Promise.allSettled([this.#findings]);
  }

  /** The findings of `paths` under the new text. `patience` is for other checkers. Call it at most once, before `drop`. */
  async finish(paths: string[], patience: CheckingOptions["patience"]): Promise<Findings> {
    const isOwn = (path: string) => soleCheckerOf(this.#scope, path) === this.#server;
    this.#rest.resolve(paths.filter((path) => isOwn(path) && path !== this.#path));
    const own = await this.#findings;
    const foreign = paths.filter((path) => !isOwn(path));
    return tidy(this.#scope, mergeFindings([...own, await this.#check(foreign, patience)]), {});
  }

  /** Settles once the server is free for other texts. */
  async drop(): Promise<void> {
    this.#rest.resolve([]);
    await Promise.allSettled([this.#findings]);
  }
}
