import type { OpenFile } from "../../imports/editor.ts";
import { linesBefore } from "../../imports/layout.ts";
import type { Extent } from "../../syntax/facts.ts";
import { contains } from "../../syntax/nodes.ts";
import type { Importer } from "./importers.ts";
import { isErased } from "./loading.ts";
import type { ModuleMove } from "./move.ts";
import { moduleImport } from "./qualified.ts";

/**
 * Where loading the source does something, an importer that took only the moved names must go on loading it.
 * Returns whether any needed an import for that.
 */
export function keepLoading(move: ModuleMove, importers: Importer[]): boolean {
  const { files, rules, source, destination } = move;
  const loadsAtOnce = (path: string) =>
    importsOf(move, path, source).some(
      (at) => !files.topLevel(rules, path).deferred.some((code) => contains(code, at)),
    );
  const packages = rules.packagesOf?.(source, files.workspace.root) ?? [];
  if (!actsOnLoad(move) || [destination, ...packages].some(loadsAtOnce)) return false;
  const stranded = importers.filter(
    ({ file: { path, text } }) =>
      importsOf(move, path, source, text).length > 0 && importsOf(move, path, source).length === 0,
  );
  for (const { file, named, qualified } of stranded) {
    const now = files.open(file.path);
    const like = named[0] ?? qualified[0]?.binding ?? { local: "", specifier: "" };
    const before = firstToNeedIt(move, now);
    const statement = rules.importForEffect(now, moduleImport(move, now, like, source).binding);
    if (before) files.splice(now.path, [linesBefore(now.text, before, statement)]);
  }
  return stranded.length > 0;
}

/** The import of the destination. The destination itself has none, and takes its first code below the imports. */
function firstToNeedIt(move: ModuleMove, { path, scope, code, text }: OpenFile): Extent | undefined {
  const { statements } = move.files.topLevel(move.rules, path);
  const imports = [...scope.imports, ...scope.otherImports].map(({ statement }) => statement);
  const [at] = importsOf(move, path, move.destination);
  if (at) return [...imports, ...statements].find((each) => contains(each, at));
  const taken = [...imports, ...(code.outline(path, text)?.regions ?? [])];
  return statements.find(({ start }) => !taken.some((each) => each.start === start));
}

/** Whether code that stays changes something outside the module as it loads. */
function actsOnLoad({ files, cargo, source, topLevel }: ModuleMove): boolean {
  const { declared } = files.open(source).scope;
  const own = topLevel.attachments.filter(({ name }) => declared.includes(name));
  return (
    topLevel.registered.some((name) => !cargo.names.includes(name)) ||
    topLevel.acts.some((at) => !cargo.holds(at) && !own.some(({ statement }) => contains(statement, at)))
  );
}

/** Whether a module, as it is now, changes something outside itself as it loads. */
export function actsOutside({ files, rules }: ModuleMove, path: string): boolean {
  const { registered, acts, attachments } = files.topLevel(rules, path);
  const { declared } = files.open(path).scope;
  const own = attachments.filter(({ name }) => declared.includes(name));
  return registered.length > 0 || acts.some((at) => !own.some(({ statement }) => contains(statement, at)));
}

/** Where a file imports a module at run time. */
function importsOf({ files, rules }: ModuleMove, path: string, module: string, text = files.get(path).text): Extent[] {
  const file = files.imports.open(path, text);
  const bindings = [...(file?.scope.imports ?? []), ...(file?.scope.otherImports ?? [])];
  return (files.workspace.code.links(path, text)?.imports ?? []).flatMap(({ at, specifier }) => {
    if (file?.code.classify(path, at.start, text) === "comment") return [];
    const written = bindings.filter(({ statement }) => contains(statement, at));
    const live = written.filter((each) => !file || !isErased(rules, file, each));
    const names = written.length > 0 ? live.map(({ imported }) => imported) : [undefined];
    return names.some((name) => files.loadedBy(rules, path, specifier, name).includes(module)) ? at : [];
  });
}
