import { groupBy } from "#lsp-client/collections.ts";
import type { PlannedFile } from "#lsp-client/edits/plan.ts";
import { staleError } from "#lsp-client/edits/transaction.ts";
import { canonical } from "#lsp-client/files/paths.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { Scope } from "../workspace.ts";
import { type Assessment, type AssessOptions, assess, check, pathsToCheck } from "./assess.ts";
import type { Draft } from "./draft.ts";
import { draftAfter, movesOf, snapshotOf, statesOf, THE_DISK, textIn } from "./draft.ts";
import type { HeadStart } from "./head-start.ts";
import { compareImports } from "./imports.ts";
import { checkerOf, Showing } from "./showing.ts";
import { DiskWatch } from "./watch.ts";

/** The share of the call's time for each of the two states, where the change does not wait for its check. */
const OPTIONAL_SHARE = 0.3;

/** What the caller asked of a write. */
export interface Intent {
  isPreview: boolean;
  /** Whether it lands whatever the check finds, so that running out of time must not stop it. */
  isForced: boolean;
  timeoutMs: number;
}

export interface ChangeCheck extends Pick<AssessOptions, "renamed" | "alsoBefore" | "isMoveOnly" | "known"> {
  files: PlannedFile[];
  /** The new texts under the other paths that links give those files. */
  texts?: ReadonlyMap<string, string>;
  /** The other files that it may affect. */
  paths: string[];
  headStart?: HeadStart | undefined;
  /** Has it written first and checked on disk, for a change that is seldom refused. */
  prefersDisk?: boolean | undefined;
  /** Throws to refuse the change. Otherwise returns the errors to report. */
  judge?(errors: Pick<Assessment, "added" | "resolved"> & Partial<Assessment>): Problem[];
}

export interface Checked {
  /** Errors that the change adds or uncovers, and that do not stop it. */
  problems: Problem[];
  /** Where only the disk can show the change to a checker: the rest of the check, to run once it is written. */
  verify?: () => Promise<Problem[]>;
}

/** Checks a change before it is written, as far as its checkers can be shown it. */
export async function checkChange(scope: Scope, intent: Intent, change: ChangeCheck): Promise<Checked> {
  const { files, texts = [], judge = ({ added }) => added, renamed, alsoBefore, headStart } = change;
  const after: Draft = new Map([...texts, ...draftAfter(files)]);
  const moves = movesOf(files);
  const patience = { ms: intent.timeoutMs * OPTIONAL_SHARE, isForAll: intent.isForced };
  const options = { paths: change.paths, moves, renamed, alsoBefore, patience, known: change.known };
  const unsaved = { ...options, finishCheck: headStart?.finish.bind(headStart) };
  const conclude = (assessment: Assessment) => {
    for (const gap of assessment.gaps) scope.call.gaps.add(gap);
    return judge(assessment);
  };
  if (intent.isPreview) {
    return { problems: conclude(await assess(scope, THE_DISK, after, { ...unsaved, isMoveOnly: change.isMoveOnly })) };
  }

  const states = statesOf(THE_DISK, after, moves);
  const paths = pathsToCheck(scope, states, change.paths);
  if (files.some(({ kind }) => kind === "move" || kind === "delete")) {
    const { broken } = compareImports(scope.workspace.code, states, paths);
    // A file that already names the destination may come with errors of its own, which only its checker can excuse.
    if (!alsoBefore?.length) judge({ added: broken, resolved: [] });
  }
  const showing = new Showing(scope, after);
  if (!change.prefersDisk && showing.misled(paths).size === 0) {
    const assessment = await assess(scope, THE_DISK, after, unsaved);
    // An error that stand-ins for new or deleted files may have caused is no reason to refuse. The disk decides.
    if (assessment.added.length === 0 || showing.isExactFor(paths)) return { problems: conclude(assessment) };
  }
  await headStart?.drop();
  const earlier = paths.map((path) => moves.get(path) ?? path).filter((path) => textIn(THE_DISK, path) !== null);
  const isKnown = change.prefersDisk && change.known?.before?.(earlier) !== undefined;
  const assessOnDisk = await beginOnDisk(scope, after, isKnown ? undefined : earlier, options);
  return { problems: [], verify: () => assessOnDisk(conclude) };
}

/**
 * Checks `paths` on the disk now, or relies on what `options` knows of it. Returns the second half, which leaves out
 * whatever other writers do in between.
 */
async function beginOnDisk(scope: Scope, planned: Draft, paths: string[] | undefined, options: AssessOptions) {
  const { workspace, call, router } = scope;
  const watch = new DiskWatch(workspace, call);
  const before = snapshotOf(planned);
  const findings = paths && (await check(scope, paths, { ...options, followsGenerators: true }));
  const known = findings ? { before: () => findings } : options.known;
  const differing = () => new Map([...planned].filter(([path, text]) => textIn(THE_DISK, path) !== text));
  const isOverwritten = (draft: Draft) =>
    [...draft.keys()].some((path) => [null, before.get(path)].includes(textIn(THE_DISK, path)));

  return async (conclude: (assessment: Assessment) => Problem[]): Promise<Problem[]> => {
    const { masks, assessment } = await workspace.settled(call, async () => {
      // A file that someone has edited since is shown as the change left it.
      const masks = differing();
      if (isOverwritten(masks)) return { masks };
      return {
        masks,
        assessment: await assess(scope, before, masks, { ...options, known }),
      };
    });
    await workspace.sync();
    const edited = differing();
    // The journal reports a change that was overwritten. The errors of what is left say nothing about it.
    if (!assessment || isOverwritten(edited)) return [];
    const foreign = [...watch.changed]
      .filter((path) => (planned.has(path) ? edited.has(path) && !masks.has(path) : !planned.has(canonical(path))))
      .filter((path) => assessment.added.length > 0 && checkerOf(scope, path));
    const affected = new Set([...foreign, ...workspace.dependents(router, foreign)]);
    const byBlame = groupBy(assessment.added, ({ path }) => (affected.has(path) ? "either" : "own"));
    const problems = conclude({ ...assessment, added: byBlame.get("own") ?? [] });
    // Made again from the disk as it now is, the change has those errors on both sides.
    if (byBlame.has("either")) throw staleError(foreign[0] ?? workspace.root);
    return problems;
  };
}
