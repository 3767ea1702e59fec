import type { Scope } from "#analysis/workspace.ts";
import type { Writes } from "./may-write.ts";
import type { AnswerView, Rendered } from "./render/view.ts";
import type { Params } from "./schema.ts";
import type { Caller } from "./types.ts";

export interface Context extends Scope {
  caller: Caller;
  params: Params;
  /** The code actions last listed at each place, so that a number keeps its meaning. */
  listings: Map<string, string[]>;
}

/** All that there is to know about one action. To add one, write its file in actions/ and list it in actions.ts. */
export interface Action<Answer = unknown> {
  name: string;
  /** One line for the CLI's help. */
  summary: string;
  /** Arguments that follow `sextant <name>`. */
  examples: string[];
  /** The parameters that it reads, besides `cwd`, `page` and `timeout`. A write refuses any other. */
  takes: (keyof Params)[];
  /** Which of its calls may change files. Absent for an action that only reads. */
  writes?: Writes;
  /** An action that does not write is run again when files change under it, unless this is set. */
  runsOnce?: boolean;
  /** Finds the answer, as data. */
  run(context: Context): Promise<Answer>;
  /** Puts it into words for a model, and into `details` for a program. */
  render(answer: Answer, view: AnswerView): Rendered | Promise<Rendered>;
}

/** The arguments that address a symbol in the examples. */
export const EXAMPLE_PLACE = "src/cart.ts --line 12 --symbol total";
