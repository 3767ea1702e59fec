import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { DocumentHighlightRequest, ExecuteCommandRequest } from "vscode-languageserver-protocol";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { checkEach, leavesUnchecked, pull } from "#analysis/diagnostics/pull.ts";
import { versionedPush } from "#analysis/diagnostics/push.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { Cached, CachedByKey } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { isFailure, SextantError } from "#lsp-client/errors.ts";
import type { Findings, Problem } from "#lsp-client/protocol/problem.ts";
import { notChecked, pointAt } from "#lsp-client/protocol/problem.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Checker, CheckRequest, Overlay } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { BrokenImports } from "./broken-imports.ts";
import { constraintsOf } from "./inputs.ts";
import { MissingModules } from "./missing-modules.ts";
import { compileUnder } from "./other-manifests.ts";
import { simplified } from "./simplify.ts";
import { sureStandardPackages } from "./standard-library.ts";
import { lagBehindGo } from "./versions.ts";

type Reporter = (path: string) => Promise<Problem[]>;

const COMPILERS = ["compiler", "syntax"];
const isCompilers = ({ source = "" }: Problem) => COMPILERS.includes(source);

/** As `go vet` does, this gives no advice on code that does not compile. */
function withoutAdvice(problems: Problem[]): Problem[] {
  return problems.some(isCompilers) ? problems.filter(({ severity }) => severity === "error") : problems;
}

export class GoChecker implements Checker {
  readonly drafts = "new and removed files";
  readonly check: Checker["check"];
  readonly #server: Server;
  readonly #code: CodeIndex;
  readonly #missing: MissingModules;
  readonly #isStandard: (specifier: string) => boolean;
  readonly #packages = new CachedByKey<string[]>();
  readonly #results = new Cached<Map<string, Problem[] | Findings>>();
  readonly #asked = new WeakSet<Client>();
  readonly #manifest = new Cached<Promise<Problem[]>>();
  readonly #lag = new Cached<Promise<string | undefined>>();
  #hasNamedLag = false;

  constructor(server: Server, code: CodeIndex) {
    this.#server = server;
    this.#code = code;
    this.#missing = new MissingModules(server);
    this.#isStandard = sureStandardPackages(server.launch.toolchain?.go ?? "");
    const check = onServer(server, (client, call, paths, request) =>
      client.shared(call, () => this.#diagnose(client, call, paths, request)),
    );
    this.check = async (call, paths, request) => {
      await this.#missing.restartIfDownloaded(call);
      const successor = server.parts.checker;
      if (successor && successor !== this) return successor.check(call, paths, request);
      return this.#missing.explain(call, await check(call, paths, request));
    };
  }

  environmentProblem(call: Call): Promise<string | undefined> {
    return this.#missing.problem(call);
  }

  errorsUnder(call: Call, paths: string[], overlay: Overlay): Promise<Problem[] | undefined> {
    return call.wait(compileUnder(this.#server, paths, overlay), "the Go compiler");
  }

  fix(call: Call, texts: Overlay): Promise<Overlay> {
    return simplified(this.#server, call, texts);
  }

  hidesCode({ source }: Problem): boolean {
    return source === "syntax";
  }

  async manifestProblems(call: Call): Promise<Problem[]> {
    const manifest = ["go.work", "go.mod"].map((name) => join(this.#server.root, name)).find(existsSync);
    if (!manifest) return [];
    return call.wait(
      this.#manifest.once(() => checkManifest(this.#server, manifest)),
      "go list",
    );
  }

  async #diagnose(client: Client, call: Call, paths: string[], request: CheckRequest): Promise<Findings> {
    const server = this.#server;
    const { documents } = client;
    const pulled = new CachedByKey<Promise<Problem[]>>();
    // Until the disk or an unsaved text changes, gopls would say the same again.
    const kept = this.#results.get(`${server.changedAt}:${documents.revision}`, () => new Map());
    const reported = (path: string) => pulled.get(path, call, () => pull(client, call, path));
    const ofSibling = async (path: string) => {
      const known = kept.get(path);
      return Array.isArray(known) ? known : reported(path);
    };
    const byPulls = this.#withBrokenImports(client, reported, ofSibling);
    const isPlainReport = request.isReport && !request.hints;
    const isFirst = isPlainReport && paths.length === 1 && !request.overlay?.size && !this.#asked.has(client);
    this.#asked.add(client);
    const check = async (path: string) => {
      try {
        return await (isFirst ? this.#firstVerdict(client, call, path, byPulls) : byPulls(path));
      } catch (error) {
        if (!isFailure(error, "server") || !error.message.includes("no package metadata")) throw error;
        if (constraintsOf(server, this.#code, path) === undefined || (await this.manifestProblems(call)).length > 0)
          throw new SextantError(
            "server",
            "gopls could not load its package. Check go.mod, and run `go mod download`.",
          );
        const reason = "Its name or build tags leave it out of this build. Set gopls's buildFlags to check it.";
        return notChecked([path], "excluded", reason);
      }
    };
    const loading = paths.filter((path) => !kept.has(path)).length > 1 && loadPackages(client, call);
    const checkUnlessKept = async (path: string) => {
      // Opening gives a loose file, or one for another system, a build of its own.
      if (paths.length === 1) documents.open(call, path);
      if (paths.length === 1 || !server.disk.isIndexed(path)) return check(path);
      const result = kept.get(path) ?? (await check(path));
      kept.set(path, result);
      return result;
    };
    const checking = checkEach(paths, async (path) => {
      const result = await checkUnlessKept(path);
      return isPlainReport && Array.isArray(result) ? withoutAdvice(result) : result;
    });
    const askLag = () => this.#lag.once(() => lagBehindGo(server, client));
    const lagging = isPlainReport && !this.#hasNamedLag && call.wait(askLag(), "go env");
    const [, findings, lag] = await Promise.all([loading, checking, lagging]);
    if (lag && !findings.problems.some(isCompilers)) {
      this.#hasNamedLag = true;
      call.notes.add(lag);
    }
    return findings;
  }

  /**
   * A first pull waits for the analysis of every dependency, which takes seconds while gopls's cache is empty. The
   * compiler's errors are pushed before that, and are then the whole report.
   */
  #firstVerdict(client: Client, call: Call, path: string, byPulls: Reporter): Promise<Problem[]> {
    const byPushes = this.#withBrokenImports(client, (file) => versionedPush(client, call, file));
    const pushed = byPushes(path).catch(() => []);
    // Any request that needs the package's types keeps the analysis from competing with the type check.
    const place = { textDocument: { uri: toUri(path) }, position: { line: 0, character: 0 } };
    const pull = () => byPulls(path);
    const pulled = client.request(call, DocumentHighlightRequest.type, place).then(pull, pull);
    return Promise.race([pulled, pushed.then((problems) => (problems.some(isCompilers) ? problems : pulled))]);
  }

  #withBrokenImports(client: Client, reported: Reporter, ofSibling = reported): Reporter {
    const brokenImports = new BrokenImports(client, this.#code, ofSibling, this.#isStandard);
    return async (path) => {
      // The request goes out first, so that gopls works while the imports are parsed.
      const inherited = new Promise(setImmediate).then(() => brokenImports.inheritedBy(path, this.#packageOf(path)));
      return (await Promise.all([reported(path), inherited])).flat();
    };
  }

  #packageOf(path: string): string[] {
    const { disk } = this.#server;
    const folder = dirname(path);
    return this.#packages.get(folder, disk.layoutVersion, () =>
      disk.filesUnder(folder).filter((file) => dirname(file) === folder && file.endsWith(".go")),
    );
  }
}

/**
 * After an import changes, gopls 0.20 runs `go list` anew for each file that it is asked about, all at once. This
 * command has it load every outdated package in one run, and checks none. Later requests queue behind it.
 */
async function loadPackages(client: Client, call: Call): Promise<void> {
  // Without a token, gopls would first wait for the client to make one.
  const listNone = { command: "gopls.packages", arguments: [{ Files: [] }], workDoneToken: randomUUID() };
  await client.request(call, ExecuteCommandRequest.type, listNone).catch((error) => {
    if (!leavesUnchecked(error)) throw error;
  });
}

async function checkManifest(server: Server, manifest: string): Promise<Problem[]> {
  const { code, stderr, ending } = await server.run(server.launch.toolchain?.go ?? "go", ["list", "-m"]);
  if (code === 0) return [];
  if (code !== 1 || !stderr.trim()) throw new SextantError("server", `go list failed ${ending}`);
  const located = [...stderr.matchAll(/^\s*(.*?go\.(?:mod|work)):(\d+)(?::(\d+))?: (.*)/gm)];
  const lines = located.length > 0 ? located : [["", manifest, "1", "1", stderr.trim()]];
  return lines.map(([, file = "", line, column, message = ""]) => ({
    path: resolve(server.root, file),
    range: pointAt(line, column),
    severity: "error",
    message,
    source: "go",
  }));
}
