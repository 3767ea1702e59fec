import { uniqueBy } from "#lsp-client/collections.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Scope } from "../workspace.ts";
import { evidenceOf, FORCE, refusal } from "./verdict.ts";

/** A place that a change cannot take along safely. */
export interface Obstacle extends Span {
  why: string;
  /** The next step, where it is not to change the place. */
  advice?: string | undefined;
}

/** A forced change goes ahead, and says which places it has left. */
export function refuseObstacles({ call }: Scope, label: string, obstacles: Obstacle[], isForced: boolean): void {
  if (obstacles.length === 0) return;
  const distinct = uniqueBy(obstacles, ({ path, range, why }) => `${path}:${range.start.line} ${why}`);
  const evidence = evidenceOf(distinct.map(({ path, range, why }) => ({ path, range, message: why })));
  const steps = [...new Set(distinct.map(({ advice }) => advice ?? "Change those places first."))].join(" ");
  if (!isForced) throw refusal(`The ${label} is not safe:\n${evidence}\n${steps} ${FORCE}`);
  call.effects.add(`These places were left as they are:\n${evidence}`);
}
