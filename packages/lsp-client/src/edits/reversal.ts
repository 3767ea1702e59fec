import { isInside } from "../files/paths.ts";
import { SourceText } from "../files/text.ts";
import type { Entry } from "./disk.ts";
import type { PlannedFile } from "./plan.ts";
import type { ChangeRecord } from "./record.ts";
import type { Move } from "./steps.ts";

/** The files that taking a record back would change, as a plan lists its own. */
export function reversalOf({ steps, outcome }: ChangeRecord): PlannedFile[] {
  const moves: Move[] = [];
  const originOf = (path: string) =>
    moves.reduceRight((at, { from, to }) => (isInside(to, at) ? from + at.slice(to.length) : at), path);
  const edited = new Map<string, Entry>();
  const created = new Set<string>();
  const deleted: { path: string; entry: Entry }[] = [];
  for (const step of steps) {
    if ("from" in step) moves.push(step);
    else if (step.before && step.after) edited.set(step.path, step.before);
    else if (step.after) created.add(originOf(step.path));
    else if (step.before?.kind === "file") deleted.push({ path: originOf(step.path), entry: step.before });
  }
  const textOf = (entry: Entry | undefined) => entry && new SourceText(entry.bytes).text;
  const present = outcome.filter(({ digests }) => digests.length > 0);
  return [
    ...present.map(({ path }): PlannedFile => {
      const origin = originOf(path);
      if (created.has(origin)) return { path, kind: "delete", edits: 0 };
      const after = textOf(edited.get(origin));
      return origin === path
        ? { path, kind: "edit", after, edits: 0 }
        : { path: origin, from: path, kind: "move", after, edits: 0 };
    }),
    ...deleted.map(
      ({ path, entry }): PlannedFile => ({ path, kind: "create", after: textOf(edited.get(path) ?? entry), edits: 0 }),
    ),
  ];
}
