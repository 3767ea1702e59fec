import { type Editable, editableOf, titleOf } from "#analysis/changes/editable.ts";
import { apartFromImports } from "#analysis/changes/given-code.ts";
import { HeadStart } from "#analysis/changes/head-start.ts";
import { guessText, requireDeclaration } from "#analysis/changes/placed-text.ts";
import { type Replaced, replaceSymbol } from "#analysis/editing/overloads.ts";
import type { Revision } from "#analysis/editing/revision.ts";
import { declarationsIn } from "#analysis/editing/slot.ts";
import type { Action, Context } from "../action.ts";
import { plural } from "../render/budget.ts";
import { type Change, renderChange, type Unchanged } from "../render/changes.ts";
import { resolveDeclarations } from "../target/declarations.ts";
import { preparePlaced, textGiven } from "./placing.ts";
import { type Prepared, write } from "./write.ts";

export const replace: Action<Change | Unchanged> = {
  name: "replace",
  summary: "Replace a whole declaration, and report what that breaks",
  examples: ["--symbol LIMIT --text 'const LIMIT = 20;'", "src/cart.ts --symbol Cart.total --text - --no-apply"],
  takes: ["file", "line", "symbol", "text", "apply", "force"],
  writes: "by default",
  run,
  render: renderChange,
};

function run(context: Context): Promise<Change | Unchanged> {
  const text = textGiven(context, "the whole new declaration");
  return write<Unchanged>(context, () => prepare(context, text));
}

async function prepare(context: Context, text: string): Promise<Prepared | Unchanged> {
  const { declared, at } = await resolveDeclarations(context);
  const [{ file: home, declaration }] = declared;
  const inFile = declared.filter(({ file }) => file.path === home.path);
  const [{ file, declarations, addressed }] = editableOf(context.workspace, inFile, at) as [Editable];
  const code = apartFromImports(context.workspace, file, text);
  const place = (into: Revision) => replaceSymbol(into, declarations, code.text, addressed);
  // A forced change is checked by a call of its own, which would wait for this one to let go of the server.
  const mayGuess = !context.params.force && code.imports.length === 0 && declarations.length === 1;
  const headStart = mayGuess ? HeadStart.of(context, file.path, () => guessText(context, file, place)) : undefined;
  try {
    // The server is sent the text before it is parsed here.
    if (headStart) await new Promise(setImmediate);
    const placed = place(file);
    if (placed.file.isChanged) {
      if (!context.params.force) requireDeclaration(placed, declaration);
      noteOthers(context, declaration.name, declared.length, placed);
    }
    const label = `replacement of ${titleOf(declared[0])}`;
    return await preparePlaced(context, { label, before: file, placed, code, headStart });
  } finally {
    await headStart?.drop();
  }
}

/** Says what became of a name's other declarations. */
function noteOthers({ call }: Context, name: string, count: number, placed: Replaced): void {
  const kept = count - placed.replaced.length;
  const given = declarationsIn(placed).length;
  if (kept > 0) call.effects.add(`Left as before: ${plural(kept, "other declaration")} of ${name}.`);
  if (given > 0 && placed.replaced.length > given)
    call.effects.add(`text took the place of all ${placed.replaced.length} declarations of ${name}.`);
}
