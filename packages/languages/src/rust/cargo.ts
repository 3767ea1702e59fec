import { existsSync, mkdirSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import glob from "fast-glob";
import { checkEach } from "#analysis/diagnostics/pull.ts";
import { layShadow } from "#analysis/diagnostics/shadow.ts";
import type { Call } from "#lsp-client/call.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { look, TICK_MS } from "#lsp-client/files/stamps.ts";
import { readSource } from "#lsp-client/files/text.ts";
import { type Findings, mergeFindings, notChecked, type Problem, pointAt } from "#lsp-client/protocol/problem.ts";
import type { Overlay } from "#lsp-client/servers/documents.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { compiledInputs, dropFingerprints, inTarget, localPackages, scratchOf } from "./cargo-inputs.ts";
import { type CargoLine, dependenciesIn, jsonLines, type RustMessage, toRustProblem } from "./cargo-output.ts";

// After a syntax error, a missing module or an unresolved import, rustc does not check types.
export const STOPS_EARLY = [undefined, "E0432", "E0583", "E0584", "E0758", "E0761", "E0765", "E0766"];

interface Verdict {
  problems: Problem[];
  /** The files that the compiler went through to the end. */
  checked: Set<string>;
  /** What stopped the compiler, and the roots of the crates that it did not finish; without `crates`, of all. */
  obstacle?: { reason: string; crates?: string[] };
}

/** rust-analyzer's own diagnostics miss unresolved types, trait bounds, moves, borrows and lifetimes. */
export async function checkRust(
  server: Server,
  call: Call,
  paths: string[],
  overlay: Overlay | undefined,
): Promise<Findings> {
  if (!existsSync(join(server.root, "Cargo.toml")))
    return checkEach(paths, (path) => checkLoose(server, call, path, overlay), 1);
  call.progress("Running cargo check");
  const run = () => inTurn(server, (state) => cargoCheck(server, state, overlay));
  const { problems, checked, obstacle } = await call.wait(
    overlay?.size ? run() : server.memo("verdict", server.disk.version, run),
    "cargo check",
    "loading",
  );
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

/** The files that these crates may compile, going by the names of modules. It can give too many. */
function modulesOf(server: Server, crates: string[], overlay: Overlay | undefined): Set<string> {
  const nameOf = (path: string) => (basename(path) === "mod.rs" ? basename(dirname(path)) : basename(path, ".rs"));
  const byName = groupBy(new Set([...server.files, ...(overlay?.keys() ?? [])]), nameOf);
  const found = new Set(crates);
  for (const file of found) {
    const text = overlay?.get(file) ?? server.sources.read(file)?.text ?? "";
    for (const [, module, path = ""] of text.matchAll(/\bmod\s+(?:r#)?(\p{ID_Continue}+)\s*;|"([^"\n]+\.rs)"/gu)) {
      for (const named of byName.get(module ?? nameOf(path)) ?? [])
        if (!module || isInside(dirname(file), named)) found.add(named);
    }
  }
  return found;
}

interface State {
  queue: Promise<unknown>;
  /** Cargo goes by modification times. False once a change may have slipped past them. */
  timesHold: boolean;
  lastRunAt: number;
}

function inTurn<T>(server: Server, work: (state: State) => Promise<T>): Promise<T> {
  const state = server.memo("cargo", 0, () => {
    const state: State = { queue: Promise.resolve(), timesHold: false, lastRunAt: 0 };
    server.onChanges((changes) => {
      if (changes.some(({ path, type }) => type !== "changed" || (look(path)?.mtimeMs ?? 0) <= state.lastRunAt))
        state.timesHold = false;
    });
    return state;
  });
  const result = state.queue.then(() => work(state));
  state.queue = result.catch(String);
  return result;
}

/** Where the checker sees the files, and the way back from the names that it prints. */
function viewOf(server: Server, overlay: Overlay | undefined) {
  const shadow = overlay?.size ? join(scratchOf(server), `shadow-${process.pid}`) : "";
  if (overlay?.size) layShadow(shadow, overlay, server.root);
  const cwd = join(shadow, server.root);
  const locate = (file: string) => {
    const named = resolve(cwd, file);
    const path = shadow && isInside(shadow, named) ? named.slice(shadow.length) : named;
    return isInside(server.disk.root, path) && !file.startsWith("<") ? path : undefined;
  };
  return { shadow, cwd, locate, remove: () => shadow && rmSync(shadow, { recursive: true, force: true }) };
}

async function cargoCheck(server: Server, state: State, overlay: Overlay | undefined): Promise<Verdict> {
  const { cargo = "cargo" } = server.launch.toolchain ?? {};
  const target = join(scratchOf(server), "check");
  const packages = localPackages(server);
  const targets = await server.memo("targets", server.layoutChangedAt, () => targetsOf(server, cargo));
  if (!Array.isArray(targets))
    return { problems: [targets], checked: new Set(), obstacle: { reason: `${targets.path} is broken.` } };
  if (!state.timesHold || overlay?.size) dropFingerprints(target, packages);
  state.timesHold = !overlay?.size;
  const startedAt = Date.now();
  const { cwd, locate, remove } = viewOf(server, overlay);
  const args = [
    "check",
    "--workspace",
    "--all-targets",
    "--keep-going",
    "--offline",
    "--message-format=json",
    "--target-dir",
    target,
  ];
  const { stdout, stderr, code, ending } = await server.run(cargo, args, { cwd }).finally(remove);
  state.lastRunAt = Date.now();

  const lines = jsonLines<CargoLine>(stdout);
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
    const advice = /offline/.test(stderr) ? " Sextant downloads nothing: run `cargo fetch`." : "";
    throw new SextantError("server", `cargo check failed ${ending}${advice}`);
  }

  const built = own.flatMap(({ filenames = [] }) => filenames.slice(0, 1));
  const lists = built.flatMap((file) =>
    basename(dirname(file)) === "deps" || basename(dirname(file)) === "examples"
      ? [
          join(
            dirname(file),
            basename(file)
              .replace(/^lib|\.\w+$/g, "")
              .concat(".d"),
          ),
        ]
      : glob.sync("*.d", { cwd: dirname(file), absolute: true }),
  );
  // A crate that fails leaves no artifact, only its list.
  if (firstError)
    lists.push(
      ...inTarget(target, "{deps,examples,build/*}/*.d").filter(
        (list) => (look(list)?.mtimeMs ?? 0) >= startedAt - TICK_MS,
      ),
    );
  const crates = [...new Set(lists)].map((list) =>
    dependenciesIn(readSource(list)?.text ?? "").flatMap((file) => locate(file) ?? []),
  );
  for (const file of crates.flat()) compiledInputs(server).add(file);
  const finished = crates.filter((files) => !files.some((file) => stopped.has(file)));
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

interface Target {
  src_path: string;
  kind: string[];
  test: boolean;
}

/** The targets of the workspace's packages, or what is wrong with its manifests. */
async function targetsOf(server: Server, cargo: string): Promise<Target[] | Problem> {
  const { stdout, stderr, code, ending } = await server.run(cargo, [
    "metadata",
    "--no-deps",
    "--offline",
    "--format-version",
    "1",
  ]);
  const [metadata] = jsonLines<{ packages?: { targets?: Target[] }[] }>(stdout);
  if (code === 0 && metadata?.packages) return metadata.packages.flatMap(({ targets = [] }) => targets);
  const located = /--> (.+):(\d+):(\d+)/.exec(stderr) ?? [...stderr.matchAll(/`([^`]*Cargo\.toml)`/g)].at(-1);
  if (code !== 101 || !stderr.includes("error")) throw new SextantError("server", `cargo metadata failed ${ending}`);
  const message =
    stderr
      .split(/\n\s*-->/)[0]
      ?.replace(/^error: /, "")
      .replace(/\s*\n\s*/g, " ")
      .trim() ?? "";
  return {
    path: resolve(server.root, located?.[1] ?? "Cargo.toml"),
    range: pointAt(located?.[2], located?.[3]),
    severity: "error",
    message,
    source: "cargo",
  };
}

function checkLoose(server: Server, call: Call, path: string, overlay: Overlay | undefined): Promise<Problem[]> {
  const check = async () => {
    const { shadow, cwd, locate, remove } = viewOf(server, overlay);
    const kind = /\bfn\s+main\s*\(/.test(overlay?.get(path) ?? server.sources.read(path)?.text ?? "") ? "bin" : "lib";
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
      .run(server.launch.toolchain?.rustc ?? "rustc", [...args, join(shadow, path)], { cwd })
      .finally(remove);
    const problems = jsonLines<RustMessage>(stderr).flatMap((message) => toRustProblem(message, path, locate) ?? []);
    if (code !== 0 && !problems.some(({ severity }) => severity === "error"))
      throw new SextantError("server", `rustc failed ${ending}`);
    return problems;
  };
  return call.wait(inTurn(server, check), "rustc");
}
