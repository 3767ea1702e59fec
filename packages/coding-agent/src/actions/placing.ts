import { mayShiftColumns, realigned } from "#analysis/changes/columns.ts";
import type { GivenCode } from "#analysis/changes/given-code.ts";
import type { HeadStart } from "#analysis/changes/head-start.ts";
import { checkPlaced, mayCheckEarly, refuseBrokenSyntax } from "#analysis/changes/placed-text.ts";
import { lineBreaksIn } from "#analysis/editing/lines.ts";
import type { Revision } from "#analysis/editing/revision.ts";
import { lineReplacements, offsetAfter } from "#analysis/editing/revision.ts";
import { declarationsIn, type Placed } from "#analysis/editing/slot.ts";
import { familyOf } from "#analysis/editing/surroundings.ts";
import { completeImports } from "#analysis/imports/complete.ts";
import { ImportEditor } from "#analysis/imports/editor.ts";
import { contains } from "#analysis/syntax/nodes.ts";
import type { Context } from "../action.ts";
import { invalid, required } from "../params.ts";
import type { Unchanged } from "../render/changes.ts";
import { intentOf, type Prepared } from "./write.ts";

interface Placement {
  label: string;
  before: Revision;
  /** Undefined for a text that holds nothing but imports. */
  placed?: Placed;
  code: GivenCode;
  headStart?: HeadStart | undefined;
}

export function textGiven({ params }: Context, meaning: string): string {
  const text = required(params, "text", meaning).replace(/^\uFEFF/, "");
  if (text.trim() === "") throw invalid(`${params.action} needs text: ${meaning}. It is blank.`);
  if (text.includes("\0")) throw invalid("text holds a NUL character. Remove it.");
  return text;
}

/** What `replace` and `insert` do once the text has its place. */
export async function preparePlaced(
  context: Context,
  { label, before, code, headStart, ...placement }: Placement,
): Promise<Prepared | Unchanged> {
  const { placed = { file: before, at: { start: 0, end: 0 } } } = placement;
  const { path } = before;
  const editor = new ImportEditor(context.workspace);
  const given = placed.file.withText(editor.add(path, placed.file.text, code.imports));
  if (!given.isChanged) return { kind: "unchanged", reason: `${path} already holds that text.` };
  const intent = intentOf(context);
  if (!intent.isForced) refuseBrokenSyntax(before, placed, code.text);
  const mayMisalign = mayShiftColumns(placed.file, declarationsIn(placed));
  const early =
    !mayMisalign && mayCheckEarly(context, before, placed) ? checkPlaced(context, intent, given, headStart) : undefined;
  const settled = Promise.allSettled([early]);
  try {
    // The server works on the text while it is read here.
    if (early) await new Promise(setImmediate);
    editor.open(path, given.text);
    // The import graph wants these at the next call, when there is no wait to hide the parse in.
    if (early && !headStart && !intent.isPreview) context.workspace.code.links(path, given.text);
  } finally {
    await settled;
  }
  await headStart?.drop();
  noteNamesakes(context, before, placed);
  const { text } = await completeImports(context, path, before.text, given.text, editor);
  const completed = given.withText(text);
  const file = mayMisalign ? await realigned(context, completed) : completed;
  const checked = await ((file === given && early) || checkPlaced(context, intent, file));
  if (!checked.isChecked && file.hasParser)
    context.call.effects.add(`${checked.leftOut ?? "No checker takes this file."} Only its syntax was checked.`);
  if (!placement.placed) return { kind: "change", label, ...checked };
  const start = offsetAfter(lineReplacements(placed.file.text, completed.text), placed.at.start);
  const first = lineBreaksIn(completed.text, 0, start);
  const last = first + lineBreaksIn(placed.file.text, placed.at.start, placed.at.end);
  return { kind: "change", label, lines: { path, first, last }, ...checked };
}

/** In a dynamic language, no checker minds that a second declaration of a name silently wins. */
function noteNamesakes({ call }: Context, before: Revision, placed: Placed): void {
  const { file, at } = placed;
  if (file.code.languageOf(file.path)?.hasDistinctOverloads) return;
  const count = (revision: Revision, name: string) => revision.text.split(name).length;
  for (const declaration of declarationsIn(placed)) {
    const { name, kind, role, body, owner, whole, signature } = declaration;
    if (role !== "callable" || !body || whole.start < signature.start || count(file, name) <= count(before, name))
      continue;
    const other = familyOf(file, declaration).siblings.find(
      (each) =>
        each.name === name &&
        each.kind === kind &&
        `${each.owner}` === `${owner}` &&
        each.body &&
        each.whole.start === each.signature.start &&
        !contains(at, each.at),
    );
    if (other) call.effects.add(`${name} is also declared on line ${lineBreaksIn(file.text, 0, other.at.start) + 1}.`);
  }
}
