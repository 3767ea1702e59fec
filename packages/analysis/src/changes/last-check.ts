import type { Disk } from "#lsp-client/files/disk.ts";
import type { Sources } from "#lsp-client/files/sources.ts";
import type { Findings, Problem } from "#lsp-client/protocol/problem.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import type { Revision } from "../editing/revision.ts";
import type { Scope } from "../workspace.ts";
import { checkerOf } from "./showing.ts";

interface State {
  /** The one file in which it differs from the disk as it was. */
  path: string;
  text: string;
  /** What found the errors. A restart begins a new generation. */
  service: Service;
  generation: number;
  errors: Map<string, Problem[]>;
  /** The files that no build takes, and that have no errors for that reason alone. */
  excluded: Set<string>;
}

/** The errors that one edit's check found are the next edit's baseline, if the disk has seen that edit and nothing else. */
export class LastCheck {
  readonly #sources: Sources;
  #state: State | undefined;

  constructor(disk: Disk, sources: Sources) {
    this.#sources = sources;
    disk.subscribe((changes) => {
      if (changes.some(({ path }) => path !== this.#state?.path)) this.#state = undefined;
    });
  }

  /** For one check of an edit to `file`: what is known of the disk, and the way to record what the check finds. */
  begin(scope: Scope, file: Revision) {
    const service = checkerOf(scope, file.path);
    const generation = service?.generation;
    const state = this.#state;
    const isSameChecker = state?.service === service && state?.generation === generation;
    const holds = state && isSameChecker && this.#sources.readIfText(state.path)?.text === state.text;
    const known = holds ? state.errors : new Map<string, Problem[]>();
    const excluded = new Set(holds ? state.excluded : []);
    const { version } = scope.workspace.disk;
    return {
      isExcluded: excluded.has(file.path),
      before: (paths: string[]): Findings | undefined =>
        paths.every((path) => known.has(path))
          ? { problems: paths.flatMap((path) => known.get(path) ?? []), unchecked: [] }
          : undefined,
      /** `paths` are all the files that the edit can affect. */
      record: (paths: string[], { problems, unchecked }: Findings): void => {
        // A hint that counts as an error for this edit alone must not pass for an old error.
        const isWhole =
          unchecked.every(({ why }) => why === "excluded") &&
          scope.call.gaps.size === 0 &&
          !problems.some(({ lacks }) => lacks);
        this.#state = undefined;
        if (!service || service.generation !== generation || !isWhole || version !== scope.workspace.disk.version)
          return;
        if (paths.some((path) => checkerOf(scope, path) !== service)) return;
        // The next edit would not tell that an error in some other file is gone.
        if (problems.some(({ path, severity }) => severity === "error" && !paths.includes(path))) return;
        const errors = new Map(known);
        for (const path of [...paths, ...problems.map((problem) => problem.path)]) errors.set(path, []);
        for (const problem of problems) errors.get(problem.path)?.push(problem);
        for (const path of paths) excluded.delete(path);
        for (const { path } of unchecked) excluded.add(path);
        this.#state = { path: file.path, text: file.text, service, generation, errors, excluded };
      },
    };
  }
}
