import { groupBy } from "#lsp-client/collections.ts";
import type { Extent } from "../syntax/facts.ts";
import { bindingsAround, type CodeFile, isTopLevel, nameOf, type Site, type Unit } from "./code-file.ts";
import type { Meanings } from "./meanings.ts";

/** A unit's own code, without its comments, its blank lines and the units in it. */
function codeOf(file: CodeFile, units: Unit[]): string {
  const { text } = file.source;
  const textOf = ({ declaration }: Unit) => {
    const { whole } = declaration;
    const inner = declaration === file.top.declaration ? file.declarations : declaration.members;
    const holes: Extent[] = [
      ...inner
        .filter((each) => declaration === file.top.declaration || each.role !== "value")
        .map((each) => each.whole),
      ...file.regions.filter(({ kind, start }) => kind === "comment" && start >= whole.start && start < whole.end),
    ];
    let [own, done] = ["", whole.start];
    for (const { start, end } of holes.sort((a, b) => a.start - b.start)) {
      own += text.slice(done, Math.max(done, start));
      done = Math.max(done, end);
    }
    return own + text.slice(done, whole.end);
  };
  return units.map(textOf).join("\n").replace(/\s*\n/g, "\n").trim();
}

/** What differs between two texts of a file. A declaration that is gone is given as it was in `old`. */
export function changedUnits(meanings: Meanings, old: CodeFile | undefined, now: CodeFile | undefined): Unit[] {
  const byName = (file?: CodeFile) => groupBy(file ? [file.top, ...file.units] : [], nameOf);
  const [before, after] = [byName(old), byName(now)];
  const changed = [...after].flatMap(([name, units]) => {
    const earlier = before.get(name);
    return old && now && earlier && codeOf(old, earlier) === codeOf(now, units) ? [] : (units[0] as Unit);
  });
  const removed = [...before].flatMap(([name, [unit]]) => (after.has(name) || !unit ? [] : unit));
  const all = new Set([...changed, ...removed, ...(old && now ? rebound(meanings, old, now) : [])]);
  // What lies in a function that is new or gone needs no mention of its own.
  const isNested = (unit: Unit) =>
    !isTopLevel(unit) && unit.parent?.declaration.role === "callable" && all.has(unit.parent);
  return [...all].filter((unit) => !isNested(unit));
}

/** The units that use a name which an import now takes from elsewhere. */
function rebound(meanings: Meanings, old: CodeFile, now: CodeFile): Unit[] {
  const sourceOf = (file: CodeFile, local: string) =>
    meanings
      .bindingsOf(file)
      .get(local)
      ?.map(({ imported, name }) => `${imported.specifier} ${name}`)
      .join();
  // Once the import is gone, a variable of that name is no trace of it.
  const isVariable = ({ word, holder }: Site) => !sourceOf(now, word) && bindingsAround(now, word, holder).length > 0;
  return [...meanings.bindingsOf(old).keys()]
    .filter((local) => sourceOf(old, local) !== sourceOf(now, local))
    .flatMap((local) => now.sitesOf(local).filter(({ form, receivers }) => form !== "import" && !receivers))
    .filter((site) => !isVariable(site))
    .map(({ holder }) => holder);
}
