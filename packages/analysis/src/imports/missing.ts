import { groupBy } from "#lsp-client/collections.ts";
import type { Extent } from "../syntax/facts.ts";
import type { Scope } from "../workspace.ts";
import type { ImportEditor, OpenFile } from "./editor.ts";
import { distinctSources, knownSources } from "./known-sources.ts";
import { originOf } from "./origins.ts";
import type { Binding, NameUse } from "./rules.ts";
import { areDefined, offeredSources } from "./server-sources.ts";

/** A name that nothing provides, and the imports that could. */
export interface Missing {
  use: NameUse;
  sources: Binding[];
}

/** One use of each name in `extent` that the file does not bind and that may need an import. It asks no server. */
export function unboundIn(file: OpenFile, extent: Extent): NameUse[] {
  const { imports, declared, uses, isClean } = file.scope;
  const bound = new Set([...declared, ...imports.map(({ local }) => local)]);
  const unbound = isClean ? uses.filter(({ name, isDoubtful }) => !isDoubtful && !bound.has(name)) : [];
  return [...groupBy(unbound, ({ name, within = "" }) => `${within} ${name}`).values()].flatMap((all) => {
    const inside = all.filter(({ at }) => at.end >= extent.start && at.start <= extent.end);
    const use = inside.find(({ member }) => member) ?? inside[0];
    if (!use || file.rules.sources.isAmbient(file, use) === true) return [];
    return [{ ...use, isType: all.every(({ isType }) => isType) }];
  });
}

/** Finds the sources of those of the names that are indeed unresolved. */
export async function findMissing(
  scope: Scope,
  editor: ImportEditor,
  file: OpenFile,
  unbound: NameUse[],
): Promise<Missing[]> {
  const shown = file.rules.asModule?.(file);
  const module = shown && editor.open(shown.path, shown.text);
  if (module) {
    const byName = new Map(unbound.map((use) => [use.name, use]));
    const uses = unboundIn(module, { start: 0, end: module.text.length }).filter(({ name }) => byName.has(name));
    const missing = await findMissing(scope, editor, module, uses);
    return missing.map((each) => ({ ...each, use: byName.get(each.use.name) ?? each.use }));
  }
  const { sources } = file.rules;
  const doubted = unbound.filter((use) => sources.isAmbient(file, use) === undefined);
  const defined = await areDefined(
    scope,
    file,
    doubted.map(({ at }) => at.start),
  );
  const searches = unbound
    .filter((use) => !defined?.[doubted.indexOf(use)])
    .map((use) => {
      scope.call.throwIfOver("the missing imports to be found");
      return searchFor(editor, file, use);
    });
  const providing = await tryCandidates(scope, editor, file, searches);
  const missing = searches.map(({ use, known, tiers, mayBeVariable }): Missing => {
    const confirmed = tiers.map((tier) => tier.filter((each) => providing?.has(each))).find((tier) => tier.length > 0);
    return { use, sources: confirmed ?? (providing && mayBeVariable ? [] : known) };
  });
  // Some library exports nearly every plain word, so one that is not called is taken for a variable.
  const isPlainWord = ({ name, at }: NameUse) =>
    /^[a-z]+$/.test(name) && !/^[(<:!`]/.test(file.text.slice(at.end, at.end + 1));
  const unknown = missing.filter((each) => each.sources.length === 0 && !isPlainWord(each.use));
  const offers = await offeredSources(
    scope,
    editor,
    file,
    unknown.map(({ use }) => use),
  );
  for (const [index, each] of unknown.entries()) each.sources = publicOffers(file, each.use, offers[index] ?? []);
  return missing.map(({ use, sources: found }) => ({
    use,
    sources: found.map((binding) => forUse(file, binding, use)),
  }));
}

interface Search {
  use: NameUse;
  known: Binding[];
  /** The candidates that are to be tried for the member that is used, the preferred tier first. */
  tiers: Binding[][];
  /** `token` in `token.value` is a variable that is missing, unless the module of that name has the member. */
  mayBeVariable: boolean;
}

function searchFor(editor: ImportEditor, file: OpenFile, use: NameUse): Search {
  const { sources } = file.rules;
  const known = knownSources(editor, file, use);
  if (!use.member) return { use, known, tiers: [], mayBeVariable: false };
  const standard = distinctSources(file, use, sources.wellKnown(file, use));
  const rivals = distinctSources(file, use, [...known, ...standard]).filter((each) => !known.includes(each));
  const mayBeVariable = standard.length > 0 && known.every(({ imported }) => imported === undefined);
  const isSettled = known.length === 1 && rivals.length === 0 && !mayBeVariable;
  const tiers = known.length > 0 ? [known, rivals] : [distinctSources(file, use, sources.conjectures?.(use) ?? [])];
  return { use, known, tiers: isSettled ? [] : tiers, mayBeVariable };
}

/** The candidates under which the server finds the member. Each round tries one for every name. Undefined without a server. */
async function tryCandidates(scope: Scope, editor: ImportEditor, file: OpenFile, searches: Search[]) {
  const providing = new Set<Binding>();
  for (let round = 0; ; round++) {
    const tried = searches.flatMap(({ use, tiers }) => {
      const binding = tiers.flat()[round];
      return binding ? [{ use, binding }] : [];
    });
    if (tried.length === 0) return providing;
    const bindings = tried.map(({ binding }) => ({ ...binding, isTypeOnly: false }));
    const trial = editor.open(file.path, editor.add(file.path, file.text, bindings)) ?? file;
    const offsets = tried.map(({ use: { name, member = "" } }) => {
      const at = trial.scope.uses.find((each) => each.name === name && each.member === member)?.at;
      return trial.text.indexOf(member, at?.end);
    });
    const defined = await areDefined(scope, trial, offsets);
    if (!defined) return undefined;
    for (const [index, { binding }] of tried.entries()) if (defined[index]) providing.add(binding);
  }
}

/** A server offers a package's name from each module that has it. The project's own were judged without it. */
function publicOffers(file: OpenFile, use: NameUse, offers: Binding[]): Binding[] {
  const outside = distinctSources(file, use, offers).filter(
    (binding) => !originOf(file, binding).isOwn && !/(^|[./:])_|\/(dist|internal)\//.test(binding.specifier),
  );
  const liesBelow = (inner: string, outer: string) =>
    inner.startsWith(outer) && /^[./:]/.test(inner.slice(outer.length));
  return outside.filter(({ specifier }) => !outside.some((other) => liesBelow(specifier, other.specifier)));
}

/** An import for types alone needs that no use is at run time. In some languages it is worth it only against a cycle. */
function forUse(file: OpenFile, binding: Binding, { isType, within }: NameUse): Binding {
  const isCyclic = () => {
    const { module, isOwn } = originOf(file, binding);
    return isOwn && file.code.importedFiles(module).includes(file.path);
  };
  const isTypeOnly = isType && (file.rules.sources.marksTypes || binding.isTypeOnly || isCyclic());
  return { ...binding, isTypeOnly, within };
}
