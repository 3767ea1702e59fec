import { deferred } from "#lsp-client/collections.ts";
import { type Findings, mergeFindings } from "#lsp-client/protocol/problem.ts";
import { Server } from "#lsp-client/servers/server.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import type { Scope } from "../workspace.ts";
import { type CheckingOptions, check } from "./assess.ts";
import { THE_DISK } from "./draft.ts";
import { removedBy } from "./removed-names.ts";

/** Asking a second server while the first is held could leave two calls waiting for each other. */
function soleCheckerOf({ router }: Scope, path: string): Service | undefined {
  const [first, ...others] = router.checkers(path).filter(({ service, config }) => service && !config.isLinter);
  return others.length === 0 ? first?.service : undefined;
}

/**
 * The check of one file's new text, begun before Sextant has parsed that text or knows which other files it affects.
 * Until `finish`, the server holds the text and answers no other call.
 */
export class HeadStart {
  readonly text: string;
  readonly #scope: Scope;
  readonly #server: Server;
  readonly #begun: Set<string>;
  readonly #check: (paths: string[], options: CheckingOptions) => Promise<Findings>;
  readonly #rest = deferred<string[]>();
  readonly #findings: Promise<Findings[]>;

  /** Undefined unless two checks in a row cost the file's checker no more than one. */
  static of(scope: Scope, path: string, text: string): HeadStart | undefined {
    const server = soleCheckerOf(scope, path);
    const { checksEverything, followsImports } = server?.parts.checker ?? {};
    const isQuick = server instanceof Server && (checksEverything || (followsImports && server.running?.isReady));
    return isQuick ? new HeadStart(scope, server, path, text) : undefined;
  }

  private constructor(scope: Scope, server: Server, path: string, text: string) {
    const { call, workspace, router } = scope;
    const overlay = new Map([[path, text]]);
    const shared = { isRemoved: removedBy(workspace.code, THE_DISK, overlay), followsGenerators: true };
    const isBuild = server.parts.checker?.checksEverything;
    this.text = text;
    this.#scope = scope;
    this.#server = server;
    // A global file affects all of its project, so no import needs to be followed.
    const reached = () => workspace.dependents(router, [path], workspace.code.imports.isGlobal(path) ? 0 : undefined);
    this.#begun = new Set([path, ...(isBuild ? reached().filter(this.#isOwn) : [])]);
    this.#check = (paths, options) => check(scope, paths, { ...options, ...shared }, overlay);
    const inTwoParts = async () => [
      await this.#check([...this.#begun], {}),
      await this.#check(await this.#rest.promise, {}),
    ];
    // Were the text taken back between the parts, the server would forget what it had worked out.
    const holding = async () => (await server.client(call)).withOverlay(call, overlay, inTwoParts, { linger: true });
    this.#findings = isBuild ? inTwoParts() : holding();
    // Its failure is for `finish` to throw.
    void Promise.allSettled([this.#findings]);
  }

  /** The findings of `paths` under the new text. Call it at most once, and before `drop`. */
  async finish(paths: string[], options: CheckingOptions): Promise<Findings> {
    this.#rest.resolve(paths.filter((path) => this.#isOwn(path) && !this.#begun.has(path)));
    const own = await this.#findings;
    const foreign = paths.filter((path) => !this.#isOwn(path));
    const { problems, unchecked } = mergeFindings([...own, await this.#check(foreign, options)]);
    const wanted = new Set(paths);
    return { problems, unchecked: unchecked.filter(({ path }) => wanted.has(path) || !this.#begun.has(path)) };
  }

  /** Settles once the server is free for other texts. */
  async drop(): Promise<void> {
    this.#rest.resolve([]);
    await Promise.allSettled([this.#findings]);
  }

  readonly #isOwn = (path: string) => soleCheckerOf(this.#scope, path) === this.#server;
}
