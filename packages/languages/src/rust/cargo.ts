import { existsSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { checkEach, leavesUnchecked, pullOpened } from "#analysis/diagnostics/pull.ts";
import { inShadow } from "#analysis/diagnostics/shadow.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { Cached } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { listSome } from "#lsp-client/collections.ts";
import { isFailure, SextantError } from "#lsp-client/errors.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import { type Findings, mergeFindings, notChecked, type Problem } from "#lsp-client/protocol/problem.ts";
import { reportWithheld } from "#lsp-client/servers/launch.ts";
import type { Checker, CheckRequest, Overlay } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { type CompiledCrate, cratesOf } from "./cargo-crates.ts";
import { Detours } from "./cargo-detours.ts";
import { Fingerprints } from "./cargo-fingerprints.ts";
import type { CargoInputs } from "./cargo-inputs.ts";
import { dropFingerprints, scratchOf } from "./cargo-inputs.ts";
import { LockedCargo } from "./cargo-lock.ts";
import { jsonLines, RUST_MESSAGE, type RustMessage, toRustProblem } from "./cargo-output.ts";
import { type Compiled, compile, type Guard, targetDirOf, viewOf } from "./cargo-run.ts";
import type { Target } from "./cargo-targets.ts";
import { targetsOf } from "./cargo-targets.ts";
import { Turns } from "./cargo-turns.ts";
import type { BuildWrites } from "./cargo-writes.ts";
import { clippyFixes } from "./clippy.ts";

// After a syntax error, a missing module or an unresolved import, rustc does not check types.
const STOPS_EARLY = [undefined, "E0432", "E0583", "E0584", "E0758", "E0761", "E0765", "E0766"];

// Of rust-analyzer's own errors, those that code missing from a build script or a macro does not cause.
const SURE_WITHOUT_BUILDING: Problem["code"][] = ["syntax-error", "E0107", "E0308"];

interface Verdict {
  problems: Problem[];
  /** The files that the compiler went through to the end. */
  checked: Set<string>;
  /** What stopped the compiler, and the roots of the crates that it did not finish; without `crates`, of all. */
  obstacle?: { reason: string; crates?: string[] };
  /** Why the compiler could not start, with the cure. */
  lack?: string;
}

const BORROW_ERROR = /^E0(373|38[1-4]|499|50[0-9]|510|515|521|59[4-7]|71[236])$/;

/** rust-analyzer's own diagnostics miss unresolved types, trait bounds, moves, borrows and lifetimes. */
export class CargoChecker implements Checker {
  readonly checksEverything = true;
  readonly drafts = "whole tree";
  readonly #server: Server;
  readonly #inputs: CargoInputs;
  readonly #code: CodeIndex;
  readonly #cargo: LockedCargo;
  readonly #verdict = new Cached<Promise<Verdict>>();
  readonly #targets = new Cached<Promise<Target[] | Problem>>();
  readonly #turns: Turns;
  readonly #fingerprints: Fingerprints;
  readonly #writes: BuildWrites;
  readonly #detours = new Detours();
  /** How often crates were missing. Fetching them changes nothing in the workspace, so such a verdict is not kept. */
  #lacks = 0;
  /** The files that the compiler last went through on disk, or found errors in. */
  #judged: { version: number; paths: Set<string> } | undefined;

  constructor(server: Server, inputs: CargoInputs, writes: BuildWrites, code: CodeIndex) {
    this.#code = code;
    this.#cargo = new LockedCargo(server);
    this.#turns = new Turns(scratchOf(server));
    this.#server = server;
    this.#inputs = inputs;
    this.#fingerprints = new Fingerprints(server, inputs);
    this.#writes = writes;
  }

  hidesCode({ code }: Problem): boolean {
    return STOPS_EARLY.includes(code);
  }

  /** A function's borrows are checked once its types are right, and most lints run once the whole crate is. */
  waitsFor(problem: Problem, error: Problem): boolean {
    if (problem.severity === "warning") return true;
    return problem.path === error.path && BORROW_ERROR.test(problem.code ?? "") && !BORROW_ERROR.test(error.code ?? "");
  }

  /** Errors of macros and attributes have no code either. The parser finds the other syntax errors. */
  isSyntaxError({ code, message }: Problem): boolean {
    return code === undefined && /^(expected|unexpected|mismatched closing|unknown start)/.test(message);
  }

  prefersDiskFor(path: string, hasBaseline: boolean): boolean {
    return hasBaseline || (this.#judged?.version === this.#server.disk.version && this.#judged.paths.has(path));
  }

  async check(call: Call, paths: string[], request: CheckRequest): Promise<Findings> {
    const { overlay } = request;
    const server = this.#server;
    if (!existsSync(join(server.root, "Cargo.toml"))) {
      const checkOne = (path: string) =>
        call.wait(
          this.#turns.take(() => checkLoose(server, this.#code, path, overlay)),
          "rustc",
        );
      return checkEach(paths, checkOne, 1);
    }
    if (server.launch.withheld) return this.#checkWithoutBuilding(call, paths, request);
    call.progress("Running cargo check");
    const run = () => this.#inTurn(call, overlay, (guard) => this.#run(overlay, guard));
    const { version } = server.disk;
    const running = overlay?.size ? run() : this.#verdict.get(`${version}:${this.#lacks}`, run);
    const verdict = await call.wait(running, "cargo check", "loading");
    if (verdict.lack) return this.#checkWithoutCrates(call, paths, request, verdict.lack);
    if (!overlay?.size)
      this.#judged = { version, paths: new Set([...verdict.checked, ...verdict.problems.map(({ path }) => path)]) };
    if (request.isReport && !request.isWholeProject) noteErrorsElsewhere(call, verdict.problems, paths);
    const mayReachAll = request.followsGenerators && this.#inputs.generators.length > 0;
    const further = mayReachAll ? verdict.problems.filter(({ severity }) => severity === "error") : [];
    return findingsFor(server, [...new Set([...paths, ...further.map(({ path }) => path)])], verdict, overlay);
  }

  async fix(call: Call, texts: Overlay): Promise<Overlay> {
    const server = this.#server;
    if (server.launch.withheld) throw new SextantError("unsupported", server.launch.withheld);
    call.progress("Running cargo clippy");
    const lint = (overlay: Overlay) => {
      const running = this.#inTurn(call, overlay, (guard) => {
        this.#fingerprints.distrust();
        dropFingerprints(targetDirOf(server), this.#inputs.packages);
        return compile(server, this.#cargo, "clippy", viewOf(server, overlay, this.#detours.to(overlay), guard));
      });
      return call.wait(running, "cargo clippy", "loading");
    };
    return clippyFixes(texts, (path) => server.sources.read(path)?.text, lint);
  }

  async #checkWithoutCrates(call: Call, paths: string[], request: CheckRequest, lack: string): Promise<Findings> {
    this.#lacks++;
    // Most errors are missed, so a change does not count as checked.
    if (!request.isReport) call.gaps.add({ kind: "server", cause: lack });
    const { problems = [] } = await this.#analyse(call, paths, request).catch((error) =>
      leavesUnchecked(error) || isFailure(error, "crashed") ? mergeFindings([]) : Promise.reject(error),
    );
    const sources = paths.filter((path) => this.#server.handles(path));
    return { ...notChecked(sources.length > 0 ? sources : paths, "environment", lack), problems };
  }

  async #analyse(call: Call, paths: string[], request: CheckRequest): Promise<Findings> {
    const { problems, unchecked } = await onServer(this.#server, pullOpened)(call, paths, request);
    return { problems: problems.filter(({ code }) => SURE_WITHOUT_BUILDING.includes(code)), unchecked };
  }

  async #checkWithoutBuilding(call: Call, paths: string[], request: CheckRequest): Promise<Findings> {
    const server = this.#server;
    const targets = await call.wait(this.#listTargets(), "cargo metadata");
    if (!Array.isArray(targets)) return findingsFor(server, paths, brokenManifest(targets), undefined);
    reportWithheld(server, call);
    return this.#analyse(call, paths, request);
  }

  #listTargets(): Promise<Target[] | Problem> {
    return this.#targets.get(this.#server.layoutChangedAt, () => targetsOf(this.#server));
  }

  #inTurn<T>(call: Call, overlay: Overlay | undefined, work: (guard?: Guard) => Promise<T>): Promise<T> {
    return this.#turns.take((wasUsedByOther) => {
      // The other may have checked unsaved texts, whose results cargo would take for the disk's.
      if (wasUsedByOther) this.#fingerprints.distrust();
      if (!overlay?.size) return this.#writes.onDisk(work);
      return this.#writes.inShadow(call, overlay, work, () => this.#run(undefined));
    });
  }

  async #run(overlay: Overlay | undefined, guard?: Guard): Promise<Verdict> {
    const server = this.#server;
    const listing = this.#listTargets();
    const detours = this.#detours.to(overlay);
    const view = viewOf(server, overlay, detours, guard);
    this.#fingerprints.beforeRun(view);
    const startedAt = Date.now();
    const compiling = compile(server, this.#cargo, "check", view);
    // The turn lasts until both have ended, even if one fails.
    await Promise.allSettled([listing, compiling]);
    this.#fingerprints.afterRun();
    const targets = await listing;
    if (!Array.isArray(targets)) return brokenManifest(targets);
    const compiled = await compiling;
    const crates = cratesOf(compiled, view, targetDirOf(server), startedAt);
    this.#detours.learn(compiled, crates);
    // Some crate has left the shadow, and read the disk's text.
    if (this.#detours.to(overlay).length > detours.length) return this.#run(overlay, guard);
    const verdict = verdictOf(this.#inputs, targets, compiled, crates);
    if (!verdict.lack) this.#fingerprints.record(view, crates);
    return verdict;
  }
}

function noteErrorsElsewhere(call: Call, problems: Problem[], paths: string[]): void {
  const asked = new Set(paths);
  const elsewhere = problems.filter(({ path, severity }) => severity === "error" && !asked.has(path));
  const places = [...new Set(elsewhere.map(({ path, range }) => `${path}:${range.start.line + 1}`))].sort();
  if (places.length > 0) call.notes.add(`cargo check fails, with errors elsewhere: ${listSome(places)}.`);
}

function brokenManifest(problem: Problem): Verdict {
  return { problems: [problem], checked: new Set(), obstacle: { reason: `${problem.path} is broken.` } };
}

function findingsFor(server: Server, paths: string[], verdict: Verdict, overlay: Overlay | undefined): Findings {
  const { problems, checked, obstacle } = verdict;
  const wanted = new Set(paths);
  const own = problems.filter(({ path }) => wanted.has(path) || !server.handles(path));
  const broken = new Set(own.filter(({ severity }) => severity === "error").map(({ path }) => path));
  const rest = paths.filter((path) => !checked.has(path) && !broken.has(path) && server.handles(path));
  const reached = obstacle?.crates && rest.length > 0 ? modulesOf(server, obstacle.crates, overlay) : undefined;
  const isHidden = (path: string) => !!obstacle && (reached?.has(path) ?? true);
  return mergeFindings([
    { problems: own, unchecked: [] },
    notChecked(rest.filter(isHidden), "hidden", obstacle?.reason ?? ""),
    notChecked(
      rest.filter((path) => !isHidden(path)),
      "excluded",
      "No crate compiles it: no `mod` names it, or its cfg or feature is off.",
    ),
  ]);
}

/**
 * The files that these crates may compile: each whose name is written in one that they may compile. It gives too many,
 * and needs no parser, whose first use would take a core from cargo.
 */
function modulesOf(server: Server, crates: string[], overlay: Overlay | undefined): Set<string> {
  const nameOf = (path: string) => (basename(path) === "mod.rs" ? basename(dirname(path)) : basename(path, ".rs"));
  const unreached = new Set([...server.files, ...(overlay?.keys() ?? [])]);
  const found = new Set(crates);
  for (const file of found) {
    const text = overlay?.get(file) ?? server.sources.read(file)?.text ?? "";
    // A `#[path]` or an `include!` can name a file anywhere, and a `mod` only one below.
    const namesFile = text.includes('.rs"');
    for (const path of namesFile || hasWord(text, "mod") ? unreached : []) {
      if (!(namesFile || isInside(dirname(file), path)) || !hasWord(text, nameOf(path))) continue;
      found.add(path);
      unreached.delete(path);
    }
  }
  return found;
}

function verdictOf(
  inputs: CargoInputs,
  targets: Target[],
  { lines, locate, stderr, code, ending }: Compiled,
  crates: CompiledCrate[],
): Verdict {
  const own = lines.filter((line) => line.target && locate(line.target.src_path));
  const stopped = new Set<string>();
  const problems = own.flatMap(({ message, target }) => {
    const crateRoot = locate(target?.src_path ?? "") ?? "";
    const problem = message && toRustProblem(message, crateRoot, locate);
    if (problem?.severity === "error" && STOPS_EARLY.includes(problem.code)) stopped.add(crateRoot);
    return problem ? [problem] : [];
  });
  const firstError = problems.find(({ severity }) => severity === "error");
  if (!firstError && (code !== 0 || !lines.some((line) => line.reason === "build-finished"))) {
    const complaint = /offline/.test(stderr) && /^error: (.{1,160})/m.exec(stderr)?.[1];
    if (!complaint) throw new SextantError("server", `cargo check failed ${ending}`);
    const lack = `The project's dependencies are not downloaded (cargo: ${complaint}). Run \`cargo fetch\`.`;
    return { problems: [], checked: new Set(), lack };
  }

  const lists = crates.map(({ files }) => files);
  for (const file of lists.flat()) inputs.compiled.add(file);
  const finished = lists.filter((files) => !files.some((file) => stopped.has(file)));
  const checked = new Set(finished.flat());
  if (!firstError) return { problems, checked };
  const first =
    problems.find((problem) => problem.severity === "error" && STOPS_EARLY.includes(problem.code)) ?? firstError;
  const reason = `cargo check did not get that far, because of the error at ${first.path}:${first.range.start.line + 1}. Fix that first.`;
  // A library or a program is compiled twice, once with its tests.
  const isFinished = ({ src_path, kind, test }: Target) =>
    finished.filter(([root]) => root === src_path).length >= (test && !kind.includes("test") ? 2 : 1);
  const unfinished = targets.filter((target) => !isFinished(target)).map(({ src_path }) => src_path);
  return { problems, checked, obstacle: { reason, crates: [...stopped, ...unfinished] } };
}

async function checkLoose(
  server: Server,
  index: CodeIndex,
  path: string,
  overlay: Overlay | undefined,
): Promise<Problem[]> {
  const { shadow, cwd, locate, remove } = viewOf(server, overlay);
  const declarations = index.outline(path, overlay?.get(path))?.declarations ?? [];
  const kind = declarations.some(({ name, role }) => name === "main" && role === "callable") ? "bin" : "lib";
  mkdirSync(scratchOf(server), { recursive: true });
  const args = [
    "--edition=2021",
    `--crate-type=${kind}`,
    "--crate-name=loose",
    "--emit=metadata",
    "--error-format=json",
    "--out-dir",
    scratchOf(server),
  ];
  const { code, stderr, ending } = await server
    .run(server.launch.toolchain?.rustc ?? "rustc", [...args, inShadow(shadow, path)], { cwd })
    .finally(remove);
  const problems = jsonLines<RustMessage>(stderr, RUST_MESSAGE).flatMap(
    (message) => toRustProblem(message, path, locate) ?? [],
  );
  if (code !== 0 && !problems.some(({ severity }) => severity === "error"))
    throw new SextantError("server", `rustc failed ${ending}`);
  return problems;
}
