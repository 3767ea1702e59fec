import { linesBefore } from "../../imports/layout.ts";
import { contains } from "../../syntax/nodes.ts";
import type { Importer } from "./importers.ts";
import { isErased } from "./loading.ts";
import type { ModuleMove } from "./move.ts";
import { moduleImport } from "./qualified.ts";

/** Where loading the source does something, an importer that took only the moved names must go on loading it. */
export function keepLoading(move: ModuleMove, importers: Importer[]): void {
  const { files, rules, source, destination } = move;
  const packages = rules.packagesOf?.(source, files.workspace.root) ?? [];
  if (!actsOnLoad(move) || [destination, ...packages].some((path) => loads(move, path, source))) return;
  for (const { file, named, qualified } of importers) {
    const { path } = file;
    const [old] = [...named, ...qualified.map(({ binding }) => binding)];
    if (!old || !loads(move, path, source, file.text) || loads(move, path, source)) continue;
    const now = files.open(path);
    const all = [...now.scope.imports, ...now.scope.otherImports].filter(({ isTypeOnly }) => !isTypeOnly);
    const next = all.find((each) => files.loadedBy(rules, path, each.specifier, each.imported).includes(destination));
    const statement = rules.importForEffect(now, moduleImport(move, now, old, source).binding);
    const before = (next ?? all[0])?.statement ?? files.topLevel(rules, path).statements.at(-1);
    if (before) files.splice(path, [linesBefore(now.text, before, statement)]);
  }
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

/** Whether a file has an import of a module that is there at run time. */
function loads({ files, rules }: ModuleMove, path: string, module: string, text = files.get(path).text): boolean {
  const scope = files.imports.open(path, text)?.scope;
  const bindings = [...(scope?.imports ?? []), ...(scope?.otherImports ?? [])];
  return (files.workspace.code.links(path, text)?.imports ?? []).some(({ at, specifier }) => {
    const written = bindings.filter(({ statement }) => contains(statement, at));
    const live = written.filter((each) => !isErased(rules, scope?.uses ?? [], each));
    const names = written.length > 0 ? live.map(({ imported }) => imported) : [undefined];
    return names.some((name) => files.loadedBy(rules, path, specifier, name).includes(module));
  });
}
