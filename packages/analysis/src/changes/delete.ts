import { CachedByKey } from "#lsp-client/cached.ts";
import { groupBy, uniqueBy } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { covers, type Span, spanKey, startOf } from "#lsp-client/protocol/places.ts";
import { cut } from "../editing/cut.ts";
import { Revision } from "../editing/revision.ts";
import { withDoc } from "../editing/surroundings.ts";
import { ImportEditor } from "../imports/editor.ts";
import type { WrittenBinding } from "../imports/rules.ts";
import { isLockFile } from "../occurrences/file-kinds.ts";
import { type Occurrences, occurrences } from "../occurrences/occurrences.ts";
import type { Possible } from "../occurrences/rules.ts";
import { type Declared, declaredIn, holds, keyOf, placeOf } from "../queries/declared.ts";
import { wordAt } from "../queries/mentions.ts";
import { declaredAtPlace, parsedFile } from "../queries/outline.ts";
import type { Extent } from "../syntax/facts.ts";
import { contains } from "../syntax/nodes.ts";
import type { Scope, Workspace } from "../workspace.ts";
import { realigned } from "./columns.ts";
import { entryAt, exportAt, namelessUses, stillModule, withoutEntries } from "./delete-exports.ts";
import { type Editable, editableOf } from "./editable.ts";

/** What goes when some symbols are deleted, and what would still name them. */
export interface Deletion {
  /** Each file with all that goes from it. */
  files: Revision[];
  /** The files that name any of them. */
  users: string[];
  uses: Span[];
  possible: Possible[];
  mentions: Span[];
  /** The possible uses that were to be taken along, and that are more than an entry. */
  stuck: Possible[];
}

/** Picks the unconfirmed places that go too. */
export type Taking = (places: Pick<Deletion, "possible" | "mentions">) => Span[];

/** What goes from one file besides declarations. */
interface Entries {
  /** The offsets of names in lists, as of exports. */
  listed: Set<number>;
  imports: WrittenBinding[];
}

/** `symbols` has the declarations of each symbol. A use inside any of them does not count. */
export async function planDeletion(scope: Scope, symbols: Declared[][], taking: Taking): Promise<Deletion> {
  const { workspace } = scope;
  const searches: Occurrences[] = [];
  const declared = symbols.flat();
  // A range that cannot be trusted refuses the change before any server is asked.
  editableOf(workspace, declared);
  for (const [first, ...twins] of symbols as [Declared, ...Declared[]][]) {
    const { name, role } = first.declaration;
    if (role === "block") continue;
    const found = await occurrences(scope, { ...placeOf(first), name, twins: twins.map(placeOf) }).catch((error) => {
      if (!isFailure(error, "unsupported")) throw error;
      scope.call.gaps.add({ kind: "unassessed", paths: [first.file.path], cause: error.message });
    });
    if (!found) continue;
    searches.push(found);
    declared.push(...twinsElsewhere(workspace, found, [first, ...twins]), ...outsideMembers(workspace, found, first));
  }
  const editables = new Map(editableOf(workspace, uniqueBy(declared, keyOf)).map((each) => [each.file.path, each]));
  const offsetOf = ({ path, range }: Span) => workspace.sources.readIfText(path)?.document.offsetAt(range.start) ?? -1;
  const removed = new Map([...editables].map(([path, each]) => [path, extentsOf(each)]));
  const stays = (span: Span) => !removed.get(span.path)?.some((extent) => holds(extent, offsetOf(span)));

  const imports = new ImportEditor(workspace);
  const entries = new Map<string, Entries>();
  const revisions = new CachedByKey<Revision>();
  const revisionOf = (path: string) =>
    editables.get(path)?.file ??
    revisions.get(path, 0, () => Revision.of(workspace.code, path, workspace.sources.readIfText(path)?.text));
  const takeEntry = (span: Span, isAskedFor = false) => {
    const { path } = span;
    const [file, offset] = [revisionOf(path), offsetOf(span)];
    const { text } = file;
    const isListed = (isAskedFor ? entryAt(file, offset) : exportAt(file, offset)) !== undefined;
    const names = isListed ? undefined : imports.scopeOf(path, text);
    const binding = names && [...names.imports, ...names.otherImports].find(({ at }) => holds(at, offset));
    if (!isListed && !binding) return false;
    const own = entries.get(path) ?? { listed: new Set(), imports: [] };
    entries.set(path, own);
    if (binding) own.imports.push(binding);
    else own.listed.add(offset);
    return true;
  };
  // An override is a declaration of its own, and no use.
  const used = searches.flatMap(({ confirmed, subject }) =>
    confirmed.filter(
      (span) =>
        stays(span) &&
        !takeEntry(span) &&
        !covers(
          subject.declarations.filter((each) => isRelative(workspace, each, subject.kin)),
          startOf(span),
        ),
    ),
  );
  const possible = searches
    .flatMap(({ possible, subject }) => [...possible, ...subject.inherited])
    .filter((use) => stays(use) || use.reason.kind === "convention");

  const mentions = searches.flatMap((search) =>
    search.mentions.filter((span) => stays(span) && !isLockFile(span.path)),
  );
  const asked = new Set(taking({ possible, mentions }));
  const taken = new Set([...asked].filter((span) => takeEntry(span, true)));
  const isLeft = (span: Span) => !taken.has(span);

  const trimmedFiles = [...new Set([...editables.keys(), ...entries.keys()])].map((path) => {
    const file = revisionOf(path);
    const { listed = [], imports: bindings = [] } = entries.get(path) ?? {};
    const trimmed = withoutEntries(cut(file, editables.get(path)?.declarations ?? []), [...listed]);
    const text = imports.remove(path, trimmed.text, bindings);
    return stillModule(workspace, trimmed.withText(imports.removeUnused(path, file.text, text).text));
  });
  const files: Revision[] = [];
  for (const file of trimmedFiles) files.push(await realigned(scope, file));
  return {
    files,
    users: [...new Set(searches.flatMap(({ confirmed }) => confirmed.map(({ path }) => path)))],
    uses: uniqueBy(used, spanKey),
    possible: uniqueBy(
      [...possible.filter(isLeft), ...namelessUses(workspace, declared, files), ...implicitCalls(workspace, declared)],
      spanKey,
    ),
    mentions: mentions.filter(isLeft),
    stuck: possible.filter((use) => asked.has(use) && isLeft(use)),
  };
}

/** The members of an enum that count on from one of these, as they have no value of their own. */
export function renumberedBy(deleted: Declared[]): string[] {
  const gone = new Set(deleted.map(({ declaration }) => declaration));
  const names = deleted.flatMap(({ parents, declaration }) => {
    const { kind, members = [] } = parents.at(-1) ?? {};
    const later = kind === "enum" ? members.slice(members.indexOf(declaration) + 1) : [];
    const firstWithValue = later.findIndex(({ at, whole }) => at.end < whole.end);
    return later.slice(0, firstWithValue < 0 ? undefined : firstWithValue).filter((each) => !gone.has(each));
  });
  return [...new Set(names)].map(({ name }) => name);
}

/** What runs without being named. A default may take its place, so that no checker misses it. */
function implicitCalls({ code }: Workspace, declared: Declared[]): Possible[] {
  const callerOf = ({ file, parents, declaration: { kind, name, at, signature } }: Declared) => {
    if (declared.some(({ declaration }) => parents.includes(declaration))) return undefined;
    const { role, bases: [trait] = [] } = parents.at(-1) ?? {};
    if (role === "block" && trait) return `it implements ${trait.name}`;
    const hasParameters = !/^\s*\(\s*\)/.test(file.source.text.slice(at.end, signature.end));
    const isChosenByCall = hasParameters && code.languageOf(file.path)?.hasDistinctOverloads;
    const isImplicit = name.startsWith("~") || (kind === "constructor" && !isChosenByCall);
    return isImplicit ? "it runs for every instance of its class" : undefined;
  };
  return declared.flatMap((each) => {
    const detail = callerOf(each);
    return detail ? { ...wordAt(placeOf(each), each.declaration.name), reason: { kind: "convention", detail } } : [];
  });
}

function isRelative(workspace: Workspace, span: Span, kin: Occurrences["subject"]["kin"]): boolean {
  return kin.some((each) => covers([span], each)) && declaredAtPlace(workspace, startOf(span)) !== undefined;
}

/** The same symbol in a stub, a header or another platform's file. */
function twinsElsewhere(workspace: Workspace, { subject }: Occurrences, own: Declared[]): Declared[] {
  const isOverload = ({ file, declaration }: Declared) =>
    workspace.code.languageOf(file.path)?.hasDistinctOverloads &&
    declaration.body &&
    own.some((each) => each.file.path === file.path && each.declaration.body);
  return subject.kin
    .flatMap((each) => (each.relation === "twin" && declaredAtPlace(workspace, each)) || [])
    .filter((each) => !isOverload(each));
}

/** What is declared for a type outside its body: Go's methods, Rust's `impl` blocks, a prototype's members. */
function outsideMembers(workspace: Workspace, { confirmed }: Occurrences, { declaration }: Declared): Declared[] {
  return [...groupBy(confirmed, ({ path }) => path)].flatMap(([path, spans]) => {
    const file = parsedFile(workspace, path);
    if (!file) return [];
    const offsets = spans.map(({ range }) => file.source.document.offsetAt(range.start));
    return declaredIn(file, ({ role, owner, at, signature }) => {
      const head = role === "block" ? at : owner?.includes(declaration.name) && { ...signature, end: at.start };
      return !!head && offsets.some((offset) => holds(head, offset));
    });
  });
}

/** Of a statement that declares others too, only its own part goes. */
function extentsOf({ file, declarations }: Editable): Extent[] {
  return declarations.flatMap((each) => {
    const entries = file.sharing(each)?.entries;
    const isOwn = !entries || entries.some((entry) => contains(entry, each.whole));
    return [...(entries ?? []), isOwn ? withDoc(file, each) : each.at];
  });
}
