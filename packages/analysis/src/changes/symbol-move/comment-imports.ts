// An import that a comment makes, such as JSDoc's `@import`, belongs in each file whose comments use its name.

import type { Binding } from "../../imports/rules.ts";
import type { ModuleMove } from "./move.ts";
import type { CommentImport } from "./rules.ts";

/** Those of the source that the move concerns. Ask before the edits are made. */
export function commentImportsOf(move: ModuleMove): CommentImport[] {
  const { files, rules, cargo, source, destination, obstacles } = move;
  const all = rules.commentImports?.read(files.open(source)) ?? [];
  for (const imported of all) {
    const use = imported.uses.find((at) => cargo.holds(at));
    if (use && meaningIn(move, destination, imported) === "other")
      obstacles.push({ ...files.spanOf(source, use), why: `${destination} has another ${imported.local}` });
  }
  return all.filter(({ statement, uses }) => [statement, ...uses].some((at) => cargo.holds(at)));
}

/** Gives both files the imports that their comments now need, and drops those that have lost their uses. */
export function carryCommentImports(move: ModuleMove, imports: CommentImport[]): void {
  const { files, rules, cargo, source, destination } = move;
  const { commentImports } = rules;
  if (!commentImports) return;
  for (const path of [source, destination]) {
    for (const imported of imports) {
      const file = files.open(path);
      const { local, uses } = imported;
      const present = commentImports.read(file).find((each) => each.local === local);
      if (!uses.some((at) => cargo.holds(at) === (path === destination))) {
        const isLeftOver = uses.length > 0 && (path === source || cargo.holds(imported.statement));
        if (isLeftOver && present?.uses.length === 0) files.splice(path, commentImports.remove(file, present));
      } else if (!meaningIn(move, path, imported)) {
        const specifier = file.rules.respell?.(file, imported.specifier, source) ?? imported.specifier;
        files.splice(path, commentImports.add(file, path === source ? imported : { ...imported, specifier }));
      }
    }
  }
}

/** What a file already means by the name that the source imports. */
function meaningIn({ files, rules, source }: ModuleMove, path: string, wanted: Binding): "same" | "other" | undefined {
  const file = files.open(path);
  const moduleOf = (from: string, { specifier }: Binding) => files.targetsOf(from, specifier)[0] ?? specifier;
  const imports = [...file.scope.imports, ...(rules.commentImports?.read(file) ?? [])];
  const own = imports.find(({ local }) => local === wanted.local);
  if (own)
    return own.imported === wanted.imported && moduleOf(path, own) === moduleOf(source, wanted) ? "same" : "other";
  const declared = files.get(path).outline.declarations.find(({ name }) => name === wanted.local);
  if (!declared) return undefined;
  const isExportedSo = [declared.name, ...(declared.exportedAs ?? [])].includes(wanted.imported ?? "");
  return moduleOf(source, wanted) === path && isExportedSo ? "same" : "other";
}
