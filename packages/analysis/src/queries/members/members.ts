import { uniqueBy } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { covers, type Place, type Span, startOf } from "#lsp-client/protocol/places.ts";
import { originalUri } from "#lsp-client/servers/library-copies.ts";
import type { Scope } from "../../workspace.ts";
import { locate } from "../ask.ts";
import { briefSignature, type Declared, declaredIn, holds, membersIn, placeOf } from "../declared.ts";
import { exportedBy, isDeclared, type Module } from "../names/bindings.ts";
import { exportsOf } from "../names/exports.ts";
import { type Cursor, related, type Target } from "../navigation.ts";
import { clientFor } from "../navigator.ts";
import { declaredAtPlace } from "../outline.ts";
import { declaredAtSpans } from "../source.ts";
import { completedAt } from "./completed.ts";
import { isInternal, type Member, type Members, memberOf } from "./member.ts";
import { membersOfType, unnamedMembersOf } from "./of-type.ts";

const USES_TRIED = 3;

/** The members of a type, a value or a library's module. Declared types are read by the parsers, the rest by a server. */
export async function membersOf(scope: Scope, target: Target): Promise<Members> {
  const { workspace } = scope;
  const here = target.library ? undefined : declaredAtPlace(workspace, target);
  const known = target.declared ?? (here && [here]);
  const spans = known ? [] : (target.library?.spans ?? (await related(scope, target, "definition")));
  const declared = known ?? (target.library ? [] : await declaredAtSpans(scope, spans));
  const types = declared.filter((each) => holdsMembers(each, target));
  const [first] = [...types, ...declared];
  const rules = workspace.languageOfFile((first?.file ?? target).path)?.reading;
  if (first && types.length > 0 && !rules?.isComputed?.(first)) return membersOfType(scope, types);

  const place = first ? placeOf(first) : spans[0] && startOf(spans[0]);
  const isLibrary = !!target.library || isDependency(workspace.root, place?.path ?? target.path);
  const heading = first ? briefSignature(first.file, first.declaration) : target.name;
  const isUse = !known && !target.library && !covers(spans, target);
  const supertypes =
    types[0]?.declaration.kind === "interface" ? (types[0].declaration.bases ?? []).map(({ name }) => name) : [];
  const inProbe = types.length === 0 ? target.library?.members : undefined;
  if (inProbe) {
    const members: Member[] = [];
    for (const cursor of inProbe) members.push(...(await completedAt(scope, cursor, { isLibrary })));
    return { heading, place, supertypes, members: uniqueBy(members, ({ name }) => name) };
  }
  for await (const cursor of types.length > 0 ? beside(scope, first) : cursorsFor(scope, target, first, isUse)) {
    const members = await completedAt(scope, cursor, { isLibrary });
    if (members.length > 0)
      return { heading, place, supertypes, members: [...unnamedMembersOf(workspace, types), ...members] };
  }
  if (types.length > 0) return membersOfType(scope, types);
  // No place was found at which the value can be written, as for a field that nothing uses.
  const hasPlace = place && first?.declaration.role !== "callable" && !(target.library && !first);
  const typeSpans = hasPlace ? await related(scope, target, "typeDefinition").catch(noneIfRefused) : [];
  const valueTypes = await declaredAtSpans(scope, typeSpans);
  const [type] = valueTypes.filter(({ declaration }) => declaration.role === "type");
  if (!type) return { heading, place, supertypes: [], members: [] };
  scope.call.notes.add(
    `These are the members of ${type.declaration.name}, which the type of ${target.name} is or holds.`,
  );
  return membersOfType(
    scope,
    valueTypes.filter(({ declaration }) => declaration.role === "type" && declaration.name === type.declaration.name),
  );
}

/** Some servers answer with an error for what has no type. */
function noneIfRefused(error: unknown): Span[] {
  if (isFailure(error, "server", "unsupported")) return [];
  throw error;
}

/** A type, a namespace with a body, or a function that is a constructor. */
function holdsMembers({ file, declaration }: Declared, { library }: Target): boolean {
  const { name, role, members } = declaration;
  if (role === "namespace") return members.length > 0 && !library;
  if (role !== "callable") return role === "type";
  const hasMethods = declaredIn(file, ({ owner }) => owner?.at(-1) === name).length > 0;
  return hasMethods || members.some((member) => member.role === "value" && member.kind === "property" && !library);
}

/** The places at which a value's members may be completed, the cheapest first. */
async function* cursorsFor(
  scope: Scope,
  target: Target,
  declared: Declared | undefined,
  isUse: boolean,
): AsyncGenerator<Cursor> {
  const { workspace, call } = scope;
  if (isUse) yield* afterName(scope, target, target.name);
  yield* beside(scope, declared);
  if (declared?.declaration.role === "callable" || (target.library && !declared)) return;
  const client = await clientFor(scope, target.path, "textDocument/references");
  const references = await locate(client, call, "references", target);
  const isFollowed = ({ path, range }: Span) =>
    workspace.sources.read(path)?.line(range.end.line)[range.end.character] === ".";
  const uses = references.filter(
    (span) => !isDependency(workspace.root, span.path) && (isFollowed(span) || !covers([span], target)),
  );
  for (const use of uses.sort((a, b) => Number(isFollowed(b)) - Number(isFollowed(a))).slice(0, USES_TRIED))
    yield* afterName(scope, startOf(use), target.name);
}

function afterName({ workspace }: Scope, { path, position }: Place, name: string): Cursor[] {
  const source = workspace.sources.read(path);
  if (!source) return [];
  const start = source.text.indexOf(
    name,
    source.document.offsetAt({ ...position, character: Math.max(0, position.character - name.length + 1) }),
  );
  const isInImport = workspace.code.links(path)?.imports.some(({ statement }) => holds(statement, start));
  if (start < 0 || isInImport) return [];
  const end = start + name.length;
  const separator = ["?.", "::", "->", "."].find((mark) => source.text.startsWith(mark, end));
  const text = separator ? source.text : `${source.text.slice(0, end)}.${source.text.slice(end)}`;
  return [{ host: path, path, text, offset: end + (separator?.length ?? 1) }];
}

/** In code that the language puts after the declaration. */
function beside({ workspace }: Scope, declared: Declared | undefined): Cursor[] {
  if (!declared || originalUri(workspace.root, declared.file.path)) return [];
  const { path, source } = declared.file;
  const snippet = workspace.languageOfFile(path)?.reading?.membersSnippet?.(declared);
  if (!snippet) return [];
  const at = snippet.after?.whole.end ?? source.text.length;
  const before = `${source.text.slice(0, at)}\n${snippet.code[0]}`;
  return [{ host: path, path, text: `${before}${snippet.code[1]}\n${source.text.slice(at)}`, offset: before.length }];
}

/** What a module of the workspace exports, through its re-exports too. No server is asked. */
export function membersOfModule({ workspace, call }: Scope, module: Module, heading: string): Members {
  const members = exportsOf(workspace, module).flatMap(({ name, meaning, through }): Member | [] => {
    if (!meaning || !isDeclared(meaning)) {
      const what = meaning?.files.length ? `module ${name}` : `${name} from ${through}`;
      return { name, kind: meaning?.files.length ? "module" : "re-export", signatures: [what] };
    }
    if (isInternal(workspace, meaning) || /^__.+__$/.test(name)) return [];
    const { file, declaration } = meaning;
    const overloads = file.declarations.filter(
      (each) => each.name === declaration.name && each.kind === declaration.kind && !each.owner,
    );
    const member = memberOf(
      workspace,
      overloads.map((each) => ({ file, declaration: each, parents: [] })),
    );
    const alias = name === member.name ? "" : `${name}: `;
    return { ...member, name, signatures: member.signatures.map((signature) => alias + signature) };
  });
  // What `export =` or `module.exports` gives is the module, to those who import it.
  const contents = exportedBy(workspace, module, "default")
    .filter(isDeclared)
    .filter(({ declaration }) => declaration.role === "namespace" || declaration.role === "value")
    .flatMap(membersIn)
    .filter(({ declaration }) => declaration.isExported)
    .map((each) => memberOf(workspace, [each]));
  call.footprint.addFiles([...module.files, ...members.flatMap(({ place }) => place?.path ?? [])]);
  const place = { path: module.files[0] ?? "", position: { line: 0, character: 0 } };
  return { heading, place, supertypes: [], members: uniqueBy([...members, ...contents], ({ name }) => name) };
}
