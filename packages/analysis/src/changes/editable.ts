import { isAbsolute } from "node:path";
import { groupBy, uniqueBy } from "#lsp-client/collections.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { isDependency, isInside } from "#lsp-client/files/paths.ts";
import { type Place, startOf } from "#lsp-client/protocol/places.ts";
import { LINE_END } from "../editing/lines.ts";
import { doubtAbout, widened } from "../editing/ranges.ts";
import { Revision } from "../editing/revision.ts";
import { type Declared, declaredAt, declaredIn, holds, keyOf, placeOf } from "../queries/declared.ts";
import { toSymbols } from "../queries/names/matching.ts";
import { related, type Target } from "../queries/navigation.ts";
import { outlinedFile, parsedFile } from "../queries/outline.ts";
import type { Declaration } from "../syntax/facts.ts";
import { allDeclarations } from "../syntax/lookup.ts";
import type { Scope, Workspace } from "../workspace.ts";
import { refusal } from "./verdict.ts";

/** The declarations of one symbol in one file, with ranges that an edit can rely on. */
export interface Editable {
  file: Revision;
  declarations: Declaration[];
  /** The one that the caller pointed at by its line. */
  addressed?: Declaration | undefined;
}

/** What a target stands for, with the file that defines it first. */
export async function declaredFor(scope: Scope, target: Target): Promise<Declared[]> {
  if (target.declared) return target.declared;
  const own = await declaredThere(scope, target);
  if (own.length > 0) return own;
  const spans = (await related(scope, target, "definition")).filter(({ path }) => isAbsolute(path));
  const found = await Promise.all(spans.map((span) => declaredThere(scope, startOf(span))));
  const declared = uniqueBy(found.flat(), keyOf).filter(({ declaration }) => declaration.name === target.name);
  if (declared.length > 0) return declared;
  throw notDeclared(target.name, target);
}

/** The declaration whose name is at a place, or that starts there, and then its overloads. */
async function declaredThere(scope: Scope, { path, position }: Place): Promise<Declared[]> {
  const { workspace } = scope;
  const outlined = await outlinedFile(scope, path);
  if (!outlined) return [];
  const offset = outlined.source.document.offsetAt(position);
  // The server's outline stands in for a file with syntax errors, and may lack what the parser found, such as a macro.
  const candidates = [outlined, parsedFile(workspace, path) ?? outlined];
  const file = candidates.find((each) => declaredAt(each, offset)) ?? outlined;
  const declared =
    declaredIn(file, ({ at }) => holds(at, offset)).at(-1) ??
    declaredIn(file, ({ whole, signature }) => whole.start === offset || signature.start === offset)[0];
  if (!declared) return [];
  const { name, role } = declared.declaration;
  if (role === "block") return [declared];
  const namesakes = declaredIn(file, (each) => each.name === name && each.role !== "block");
  const symbol = toSymbols(workspace, namesakes).find((each) => each.some((one) => keyOf(one) === keyOf(declared)));
  return uniqueBy([declared, ...(symbol ?? [])], keyOf);
}

/** By file, in the order given. Refuses what lies outside the workspace's own code, or has no trustworthy range. */
export function editableOf(workspace: Workspace, declared: Declared[], addressedAt?: Place): Editable[] {
  return [...groupBy(declared, ({ file }) => file.path).values()].map((inFile) => {
    const { path, source, declarations: all } = (inFile[0] as Declared).file;
    refuseForeign(workspace, path);
    const file = Revision.of(workspace.code, path, source.text, widenedAll(workspace, path, source.text, all));
    const declarations = inFile.map((each) => trusted(file, each));
    const isAddressed = (each: Declared) =>
      path === addressedAt?.path && placeOf(each).position.line === addressedAt.position.line;
    return { file, declarations, addressed: declarations[inFile.findIndex(isAddressed)] };
  });
}

export function refuseForeign({ root }: Workspace, path: string): void {
  if (isNotebook(path)) throw refusal(`${path} is a notebook. Edit its cells with a tool that knows notebooks.`);
  if (isDependency(root, path) || !isInside(root, path)) throw refusal(`${path} is not the workspace's own code.`);
}

function widenedAll({ code }: Workspace, path: string, text: string, all: Declaration[]): Declaration[] | undefined {
  if (code.syntaxOf(path)) return undefined;
  const widen = (declarations: Declaration[], parent: Declaration[]): Declaration[] =>
    declarations.map((each) => {
      const near = [...parent, ...declarations].map((one) => ({ ...one, members: [] }));
      return { ...widened(text, each, near), members: widen(each.members, [each]) };
    });
  return widen(all, []);
}

function trusted(file: Revision, declared: Declared): Declaration {
  const { at, name } = declared.declaration;
  const { isClean, declarations } = file.outline;
  const parsed = allDeclarations(declarations).find((each) => each.at.start === at.start && each.name === name);
  if (!parsed && isClean) throw notDeclared(name, placeOf(declared));
  const declaration = parsed ?? declared.declaration;
  const isSound =
    file.hasParser && (isClean || (parsed && !file.faults.some(({ offset }) => holds(parsed.whole, offset))));
  const doubt = isSound ? undefined : doubtAbout(file, declaration);
  if (!doubt) return declaration;
  const source = file.hasParser ? `${file.path} has syntax errors` : "This language has no parser here";
  throw refusal(`${source}, and the range found for ${name} cannot be trusted: ${doubt}. Edit the text directly.`);
}

function notDeclared(name: string, { path, position }: Place): SextantError {
  return new SextantError(
    "input",
    `${name} at ${path}:${position.line + 1} is no declaration of its own, but a local, a parameter or the like. Replace the declaration around it.`,
  );
}

/** What an answer calls a declaration. A block goes by its heading, since its name is that of its type. */
export function titleOf({ file, declaration: { role, name, signature } }: Declared): string {
  return role === "block" ? (file.source.text.slice(signature.start, signature.end).split(LINE_END)[0] ?? name) : name;
}

/** The blocks that a heading such as `impl Display for Version` names. */
export function blocksNamed({ workspace, call }: Scope, heading: string, path: string | undefined): Declared[] {
  const words = (text: string) => text.replace(/\bwhere\b.*/s, "").match(/[\p{ID_Continue}]+/gu) ?? [];
  const wanted = words(heading);
  const last = wanted.at(-1);
  if (wanted.length < 2 || !last) return [];
  call.footprint.words.add(last);
  const paths = workspace.sources.mentioning(path ? [path] : workspace.code.files(), last);
  const blocks = paths.flatMap((each) => {
    const [outline, source] = [workspace.code.outline(each), workspace.sources.read(each)];
    return outline && source ? declaredIn({ ...outline, path: each, source }, ({ role }) => role === "block") : [];
  });
  const written = ({ file, declaration: { signature } }: Declared) =>
    file.source.text.slice(signature.start, signature.end);
  const exact = blocks.filter((each) => `${words(written(each))}` === `${wanted}`);
  const plain = ({ declaration: { name, bases = [] } }: Declared) => [
    ...bases.map((base) => words(base.name).at(-1)),
    name,
  ];
  const given = wanted.slice(1).filter((word) => word !== "for");
  return exact.length > 0
    ? exact
    : blocks.filter((each) => written(each).includes(`${wanted[0]}`) && `${plain(each)}` === `${given}`);
}
