import { nearest } from "#analysis/changes/assess.ts";
import { checkChange } from "#analysis/changes/check-change.ts";
import { fixAll } from "#analysis/changes/fix-all.ts";
import { Sweep } from "#analysis/changes/sweep.ts";
import { refusal } from "#analysis/changes/verdict.ts";
import { addMissingImports, describeChoice, listImports } from "#analysis/imports/complete.ts";
import { ImportEditor } from "#analysis/imports/editor.ts";
import type { Missing } from "#analysis/imports/missing.ts";
import type { Binding } from "#analysis/imports/rules.ts";
import { listSome } from "#lsp-client/collections.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { documentOf } from "#lsp-client/files/text.ts";
import type { Context } from "../action.ts";
import type { SweepName } from "../may-write.ts";
import { plural } from "../render/budget.ts";
import type { Unchanged } from "../render/changes.ts";
import { namedFile } from "../target/files.ts";
import { lineAt } from "../target/on-line.ts";
import { sweptTexts } from "../target/swept-files.ts";
import { intentOf, type Prepared } from "./write.ts";

const SHOWN = 12;

/** `add-imports` or `fix-all`, over a file, a folder or a glob. */
export async function prepareSweep(context: Context, name: SweepName): Promise<Prepared | Unchanged> {
  const { workspace, router, params } = context;
  const many = await sweptTexts(context);
  const takesLine = name === "add-imports" && !many;
  const ignored = (["symbol", "new_name", "line"] as const).find(
    (key) => params[key] !== undefined && !(key === "line" && takesLine),
  );
  if (ignored) throw refusal(`${name} goes over whole files, and would ignore ${ignored}. Leave it out.`);
  const before = many ?? new Map([namedFile(context)].map(({ path, source }) => [path, source.text]));
  const sweep = new Sweep(context, before);
  await (name === "fix-all"
    ? fixAll(context, sweep, [...before.keys()])
    : addImports(context, sweep, [...before.keys()]));
  const plan = sweep.plan(
    name === "fix-all"
      ? `No linter with safe fixes is set up for ${params.file}. Without query, code_actions lists a file's other fixes.`
      : `add-imports knows no language in ${params.file}. With line, code_actions lists the imports that a server offers.`,
  );
  const outcome = name === "fix-all" ? "no safe fix to make" : "no import to add";
  if (plan.isEmpty) return { kind: "unchanged", reason: `There is ${outcome} in ${plural(sweep.size, "file")}.` };
  const { files, texts } = plan;
  const paths = nearest(context, workspace.affected(router, new Map(files.map((file) => [file.path, file]))));
  const checked = await checkChange(context, { ...intentOf(context), isForced: true }, { files, texts, paths });
  return { kind: "change", label: name, plan, ...checked };
}

async function addImports(context: Context, sweep: Sweep, paths: string[]): Promise<void> {
  const { workspace, call, params } = context;
  await workspace.prepareFor(paths);
  const editor = new ImportEditor(workspace);
  const added: Binding[] = [];
  const [choices, unknown]: [string[], string[]] = [[], []];
  const supported = paths.filter((path) => workspace.languageOfFile(path)?.imports);
  await sweep.eachByServer(supported, async (path) => {
    const text = sweep.textOf(path);
    const scope = editor.scopeOf(path, text);
    if (!scope) return;
    if (!scope.isClean)
      throw new SextantError("unsupported", "Its syntax errors hide which names it needs. Mend those first.");
    const found = await addMissingImports(
      context,
      editor,
      path,
      text,
      params.line === undefined ? undefined : extentOfLine(context, params.line),
    );
    const placeOf = ({ use }: Missing) => `${path}:${documentOf(text).positionAt(use.at.start).line + 1}`;
    sweep.set(path, found.text);
    added.push(...found.added);
    choices.push(...found.ambiguous.map((missing) => `${placeOf(missing)} ${describeChoice(missing)}`));
    unknown.push(...found.unknown.map((missing) => `${missing.use.name} (${placeOf(missing)})`));
  });
  if (choices.length > 0) {
    const more = choices.length > SHOWN ? [`and ${choices.length - SHOWN} more`] : [];
    call.notes.add(["Not imported, since several sources fit:", ...choices.slice(0, SHOWN), ...more].join("\n"));
  }
  if (unknown.length > 0) call.notes.add(`No source was found for ${listSome(unknown, SHOWN)}.`);
  if (added.length > 0) call.effects.add(`Imports added: ${listImports(added)}.`);
}

function extentOfLine(context: Context, line: number) {
  const { path, source } = namedFile(context);
  const { length } = lineAt(path, source, line);
  const start = source.document.offsetAt({ line: line - 1, character: 0 });
  return { start, end: start + length };
}
