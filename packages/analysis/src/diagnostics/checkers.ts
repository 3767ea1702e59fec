import type { Call } from "#lsp-client/call.ts";
import { groupBy } from "#lsp-client/collections.ts";
import type { Problem, Unchecked } from "#lsp-client/protocol/problem.ts";
import { type Findings, mergeFindings } from "#lsp-client/protocol/problem.ts";
import type { Checker, CheckRequest } from "#lsp-client/servers/parts.ts";
import { Server } from "#lsp-client/servers/server.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import type { CodeIndex } from "../index/code-index.ts";
import { KeptResults } from "./kept.ts";
import { Legibility } from "./legibility.ts";
import { byTheProtocol } from "./on-server.ts";

type Ask = (paths: string[]) => Promise<Findings>;

/** What is remembered of one service. It outlasts the service's process, but not a restart. */
interface Memory {
  generation: number;
  byFile?: KeptResults;
  legibility?: Legibility;
  /** The last check, for a checker whose results cannot be kept file by file. */
  last?: { question: string; touchedAt: number; findings: Findings };
  /** The results that each report has had so far, by file. */
  reports: WeakMap<Call, Map<string, { attempt: number; problems: Problem[] }>>;
}

/** Each service's way of checking files, and the results that still hold. */
export class Checkers {
  /** When the last finished look at the disk began, by `performance.now`. */
  syncedAt = 0;
  readonly #code: CodeIndex;
  readonly #defaults = new WeakMap<Service, Checker>();
  readonly #memories = new WeakMap<Service, Memory>();

  constructor(code: CodeIndex) {
    this.#code = code;
  }

  /** The files that cannot be read, or are in an encoding that no server is sent. */
  illegible(service: Service, paths: string[]): Unchecked[] {
    const memory = this.#memoryOf(service);
    memory.legibility ??= new Legibility(service);
    return memory.legibility.illegible(paths);
  }

  async check(service: Service, call: Call, paths: string[], request: CheckRequest): Promise<Findings> {
    const { isReport } = request;
    const checker = this.#checkerOf(service);
    const ask: Ask = (files) => checker.check(call, files, request);
    const mayKeep = !request.overlay?.size && !request.hints;
    const askUnlessKept: Ask = (files) => {
      if (!mayKeep) return ask(files);
      if (!checker.followsImports) return this.#unlessSuspended(service, call, files, request, ask);
      const memory = this.#memoryOf(service);
      // One file is asked about afresh, unless a kept result can spare the start of a server.
      const maySpareStart = !!memory.byFile && service.state.pid === undefined;
      if (paths.length === 1 && !request.isWholeProject && !maySpareStart) return ask(files);
      memory.byFile ??= new KeptResults(service, this.#code, () => this.syncedAt);
      return memory.byFile.check(files, ask);
    };
    if (isReport && checker.followsImports) return this.#report(service, call, paths, askUnlessKept);

    const { footprint } = call;
    if (isReport) footprint.addFiles(paths);
    else for (const path of paths) footprint.bystanders.add(path);
    const findings = await askUnlessKept(paths);
    footprint.addFiles(findings.problems.filter(({ severity }) => severity === "error").map(({ path }) => path));
    return findings;
  }

  /** Asks only for the files that this call has no undisturbed result for, so that it ends however many others write. */
  async #report(service: Service, call: Call, paths: string[], ask: Ask): Promise<Findings> {
    const { reports } = this.#memoryOf(service);
    const { footprint } = call;
    const results = new Map(
      [...(reports.get(call) ?? [])].filter(([path, { attempt }]) => footprint.held(attempt, path)),
    );
    reports.set(call, results);
    const settled = paths.flatMap((path) => results.get(path)?.problems ?? []);
    const open = paths.filter((path) => !results.has(path));
    footprint.addFiles(open);
    const findings = open.length > 0 ? await ask(open) : mergeFindings([]);
    const byPath = groupBy(findings.problems, ({ path }) => path);
    for (const path of open) results.set(path, { attempt: footprint.attempt, problems: byPath.get(path) ?? [] });
    for (const { path } of findings.unchecked) results.delete(path);
    return { ...findings, problems: settled.concat(findings.problems) };
  }

  /** Gives the last findings again, where nothing near the project has changed and asking would start its server. */
  async #unlessSuspended(service: Service, call: Call, paths: string[], request: CheckRequest, ask: Ask) {
    if (!(service instanceof Server)) return ask(paths);
    const memory = this.#memoryOf(service);
    const { touchedAt } = service;
    const question = [!!request.isWholeProject, !!request.isReport, ...paths].join("\0");
    if (!service.running && memory.last?.question === question && memory.last.touchedAt === touchedAt)
      return memory.last.findings;
    const remarks = call.gaps.size + call.notes.size;
    const findings = await ask(paths);
    const isWhole =
      remarks === call.gaps.size + call.notes.size &&
      findings.unchecked.every(({ why }) => why === "excluded") &&
      paths.every((path) => service.disk.isIndexed(path));
    if (isWhole && service.running) memory.last = { question, touchedAt, findings };
    return findings;
  }

  #memoryOf(service: Service): Memory {
    const known = this.#memories.get(service);
    const { generation } = service;
    const memory = known?.generation === generation ? known : { generation, reports: new WeakMap() };
    this.#memories.set(service, memory);
    return memory;
  }

  #checkerOf(service: Service): Checker {
    const known = service.parts.checker ?? this.#defaults.get(service);
    if (known) return known;
    if (!(service instanceof Server)) throw new Error(`The adapter of ${service.name} has no checker.`);
    const checker = byTheProtocol(service);
    this.#defaults.set(service, checker);
    return checker;
  }
}
