import { groupBy } from "../collections.ts";
import { hasImportSyntax } from "../files/import-syntax.ts";
import type { Server } from "../servers/server.ts";
import type { Findings, Problem } from "./problem.ts";

/** Results of earlier checks, for as long as neither the file nor anything that it imports has changed. */
export class KeptResults {
  readonly #server: Server;
  readonly #results = new Map<string, Problem[]>();
  readonly #changed = new Set<string>();
  #reachVersion = -1;

  constructor(server: Server) {
    this.#server = server;
    server.onChanges((changes) => {
      for (const { path, type } of changes) {
        if (type === "changed" && hasImportSyntax(path) && !server.disk.hasLinkedFolders) this.#changed.add(path);
        else this.#results.clear();
      }
    });
  }

  async check(paths: string[], ask: (paths: string[]) => Promise<Findings>): Promise<Findings> {
    this.#dropAffected();
    const kept = paths.flatMap((path) => this.#results.get(path) ?? []);
    const open = paths.filter((path) => !this.#results.has(path));
    if (open.length === 0) return { problems: kept, unchecked: [] };
    const { changedAt, imports, disk } = this.#server;
    const findings = await ask(open);
    if (changedAt === this.#server.changedAt) {
      this.#dropAffected();
      this.#reachVersion = imports.reachVersion;
      const problems = groupBy(findings.problems, (problem) => problem.path);
      for (const path of open) if (disk.isIndexed(path)) this.#results.set(path, problems.get(path) ?? []);
      for (const { path } of findings.unchecked) this.#results.delete(path);
    }
    return { problems: kept.concat(findings.problems), unchecked: findings.unchecked };
  }

  #dropAffected(): void {
    const { imports } = this.#server;
    if (this.#changed.size > 0 && this.#results.size > 0) {
      if (imports.reachVersion !== this.#reachVersion) this.#results.clear();
      else for (const path of [...this.#changed, ...imports.dependents(this.#changed)]) this.#results.delete(path);
    }
    this.#changed.clear();
  }
}
