// Finds whether anything but an import leads to a module: a manifest, a mock, a worker's URL, a computed name.

import { basename, dirname, extname, join } from "node:path";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { filesHolding } from "../../occurrences/subject.ts";
import { holds } from "../../queries/declared.ts";
import type { Import } from "../../syntax/facts.ts";
import { PathSearch, pathRulesOf } from "../paths/find.ts";
import { Relocation } from "../paths/relocation.ts";
import type { ModuleMove } from "./move.ts";

/** The imports of a module, by file. Undefined if the workspace may reach it in another way too. */
export async function soleWaysInto(move: ModuleMove, module: string): Promise<Map<string, Import[]> | undefined> {
  const { files, rules } = move;
  const { workspace } = files;
  const { code } = workspace;
  const dependents = code.imports.dependents([module], 1);
  if (rules.loadsUnnamed?.(workspace) || dependents.some((path) => !code.links(path)?.isClean)) return undefined;
  if (endsSomePath(move, module)) return undefined;
  const leadsHere = (path: string, link: Import) => [code.resolve(path, link)].flat().includes(module);
  const imports = new Map(
    dependents
      .map((path) => [path, code.links(path)?.imports.filter((link) => leadsHere(path, link)) ?? []] as const)
      .filter(([, links]) => links.length > 0),
  );
  const startOf = ({ path, range }: Span) => workspace.sources.readIfText(path)?.document.offsetAt(range.start) ?? 0;
  const isImport = (span: Span) => !!imports.get(span.path)?.some(({ at }) => holds(at, startOf(span)));
  const isInString = (span: Span) => code.classify(span.path, startOf(span)) === "string";

  // Whatever names the file would have to follow if it went elsewhere.
  const moved = { from: module, to: join(dirname(module), "sextant-elsewhere", `elsewhere${extname(module)}`) };
  if (pathRulesOf(workspace, module)?.companions?.(moved, code).length) return undefined;
  const plan = new EditPlan(workspace.root);
  plan.move(moved.from, moved.to);
  const search = new PathSearch(move.scope, new Relocation(workspace, [moved], plan.files));
  const { edits, possible, mentions, unfollowed } = await search.run(dependents, []);
  const isNamed = edits.some((edit) => edit.path !== module && !isImport(edit)) || mentions.some(isInString);
  return isNamed || possible.length > 0 || unfollowed.length > 0 ? undefined : imports;
}

/** A stub's `"./list"` counts from the module under test, so only its last part can tell what it means. */
function endsSomePath({ scope }: ModuleMove, module: string): boolean {
  const { code, sources } = scope.workspace;
  const stem = basename(module, extname(module));
  return filesHolding(scope, stem).some((path) => {
    const text = sources.readIfText(path)?.text ?? "";
    const isLastPart = (at: number) => text[at - 1] === "/" && text[at + stem.length] !== "/";
    const isImport = (at: number) => code.links(path)?.imports.some((link) => holds(link.at, at));
    const isScript = code.languageOf(path)?.modules === code.languageOf(module)?.modules;
    return (
      isScript &&
      offsetsOfWord(text, stem).some((at) => isLastPart(at) && code.classify(path, at) === "string" && !isImport(at))
    );
  });
}
