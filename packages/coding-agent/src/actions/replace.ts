import { type Editable, editableOf, titleOf } from "#analysis/changes/editable.ts";
import { apartFromImports } from "#analysis/changes/given-code.ts";
import { requireDeclaration } from "#analysis/changes/placed-text.ts";
import { replaceSymbol } from "#analysis/editing/overloads.ts";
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
  const placed = replaceSymbol(file, declarations, code.text, addressed);
  const { name } = declaration;
  if (placed.file.isChanged) {
    if (!context.params.force) requireDeclaration(placed, declaration);
    const kept = declared.length - placed.replaced.length;
    const given = declarationsIn(placed).length;
    if (kept > 0) context.call.effects.add(`Left as before: ${plural(kept, "other declaration")} of ${name}.`);
    if (given > 0 && placed.replaced.length > given)
      context.call.effects.add(`text took the place of all ${placed.replaced.length} declarations of ${name}.`);
  }
  return preparePlaced(context, { label: `replacement of ${titleOf(declared[0])}`, before: file, placed, code });
}
