import { isNotebook } from "#lsp-client/edits/author.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import { cutExtent } from "../editing/cut.ts";
import { listedString, namingLine } from "../editing/entries.ts";
import { append } from "../editing/insert.ts";
import type { Revision } from "../editing/revision.ts";
import { isDocument } from "../occurrences/file-kinds.ts";
import type { Possible } from "../occurrences/rules.ts";
import type { Declared } from "../queries/declared.ts";
import type { Extent, Import } from "../syntax/facts.ts";
import type { Workspace } from "../workspace.ts";
import { targetsOf } from "./showing.ts";

export function exportAt({ code, path, text }: Revision, offset: number): Extent | undefined {
  return code.syntaxOf(path)?.exportEntry?.(text, path, offset);
}

/** What lists the name at an offset, and can go without changing anything else. */
export function entryAt(file: Revision, offset: number): Extent | undefined {
  if (isNotebook(file.path)) return undefined;
  return isDocument(file.path) ? namingLine(file, offset) : (exportAt(file, offset) ?? listedString(file, offset));
}

/** `offsets` are those of the names, in the original text. */
export function withoutEntries(file: Revision, offsets: number[]): Revision {
  let current = file;
  for (const offset of offsets.sort((a, b) => b - a)) {
    // `export { a as b }` and `exports.a = a` hold two of the names.
    const isGone = current.replacements.some(({ start, end }) => start <= offset && offset < end);
    const entry = isGone ? undefined : entryAt(current, current.offsetOf(offset));
    if (entry) current = isDocument(file.path) ? current.edit([{ ...entry, text: "" }]) : cutExtent(current, entry);
  }
  return current;
}

/** A default export needs no name to be used, as in `require("./start")()`. */
export function namelessUses({ code, sources }: Workspace, declared: Declared[], files: Revision[]): Possible[] {
  const defaults = declared.filter(
    ({ parents, declaration: { name, exportedAs = [] } }) =>
      parents.length === 0 && [name, ...exportedAs].includes("default"),
  );
  const homes = new Set(defaults.map(({ file }) => file.path));
  const reason = { kind: "unresolved", detail: "it may take the default export" } as const;
  return (homes.size > 0 ? code.imports.dependents([...homes], 1) : []).flatMap((path) => {
    const source = sources.readIfText(path);
    const after = files.find((file) => file.path === path)?.text;
    const kept = new Set(code.links(path, after)?.imports.map(({ specifier }) => specifier));
    const takesIt = (each: Import) => {
      const [target] = targetsOf(code.resolve(path, each));
      if (!target || !homes.has(target) || !kept.has(each.specifier)) return false;
      if (each.names.some(({ name }) => name === "default")) return after === undefined;
      const hasOthers = files
        .find((file) => file.path === target)
        ?.outline.declarations.some(({ isExported }) => isExported);
      const isWhole = each.names.every(({ name, alias }) => name === "*" && alias);
      return isWhole && (!hasOthers || hasWord(source?.text ?? "", "default"));
    };
    const taking = code.links(path)?.imports.filter(takesIt) ?? [];
    return taking.flatMap(({ at }) => {
      const [start, end] = [at.start, at.end].map((offset) => source?.document.positionAt(offset));
      return start && end ? { path, range: { start, end }, reason } : [];
    });
  });
}

/** Without an export, a file's other names would be global, and `export *` could not name it. */
export function stillModule({ code }: Workspace, file: Revision): Revision {
  const { path, original = "", layout } = file;
  const [keyword = ""] = layout.emptyExport?.split("{") ?? [];
  const wasModule = layout.emptyExport && original.includes(keyword) && !code.links(path, original)?.isGlobal;
  if (!wasModule || !code.links(path, file.text)?.isGlobal) return file;
  const takesAll = (importer: string) =>
    code
      .links(importer)
      ?.imports.some(
        (each) => !each.names.some(({ name }) => name !== "*") && `${code.resolve(importer, each)}` === path,
      );
  const isNeeded = file.codeAfter(0) < file.text.length || code.imports.dependents([path], 1).some(takesAll);
  return isNeeded ? append(file, layout.emptyExport as string).file : file;
}
