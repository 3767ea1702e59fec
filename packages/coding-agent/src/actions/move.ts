import { checkStrictly } from "#analysis/changes/strict-check.ts";
import { findMove } from "#analysis/changes/symbol-move/plan.ts";
import { placeOf } from "#analysis/queries/declared.ts";
import { splitSelectors } from "#analysis/queries/names/selector.ts";
import type { Target } from "#analysis/queries/navigation.ts";
import { canonical } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Action, Context } from "../action.ts";
import { invalid, required } from "../params.ts";
import { type Change, renderChange } from "../render/changes.ts";
import { resolveDeclarations } from "../target/declarations.ts";
import { absolutePath } from "../target/files.ts";
import { settlePossible } from "./also.ts";
import { quotedAfter } from "./located.ts";
import { intentOf, type Prepared, refuseIfIncomplete, write } from "./write.ts";

export const move: Action<Change> = {
  name: "move",
  summary: "Move a top-level declaration to another file, with its imports and importers",
  examples: [
    "--symbol total --new-name src/pricing.ts",
    "src/cart.ts --symbol total,Item --new-name src/pricing.ts --no-apply",
  ],
  takes: ["file", "line", "symbol", "new_name", "also", "apply", "force"],
  writes: "by default",
  run,
  render: renderChange,
};

function run(context: Context): Promise<Change> {
  const symbols = splitSelectors(
    required(context.params, "symbol", "the declaration to move. For a file, use rename_file"),
  );
  const destination = canonical(
    absolutePath(context, required(context.params, "new_name", "the file that it goes to")),
  );
  if (statIfExists(destination)?.isDirectory())
    throw invalid(`${destination} is a folder. Give new_name as a file in it.`);
  return write(context, () => prepare(context, symbols, destination));
}

async function prepare(context: Context, symbols: string[], destination: string): Promise<Prepared> {
  const intent = intentOf(context);
  await context.workspace.code.prepare([destination]);
  const targets: Target[] = [];
  for (const symbol of symbols) {
    // The first symbol settles the file for the others.
    const params = { ...context.params, symbol, ...(targets[0] && { file: targets[0].path, line: undefined }) };
    const [first] = (await resolveDeclarations({ ...context, params }, symbol, { wantsTopLevel: true })).declared;
    targets.push({ ...placeOf(first), name: first.declaration.name });
  }
  const found = await findMove(context, { targets, destination, isForced: intent.isForced });
  refuseIfIncomplete(context, "uses");
  const { label, source, users } = found;
  const taken = settlePossible(context, label, found).taken.filter(({ edit }) => edit);
  const plan = found.plan(taken);
  const checked = await checkStrictly(context, intent, {
    label,
    plan,
    users,
    origin: source,
  });
  const left = <Place extends (typeof taken)[number]>(places: Place[]) =>
    quotedAfter(
      context,
      plan,
      places.filter((place) => !taken.includes(place)),
    );
  return {
    kind: "change",
    label,
    plan,
    ...checked,
    leftoverHeading: "Its old place is still named in:",
    possible: left(found.possible),
    leftovers: left(found.mentions),
  };
}
