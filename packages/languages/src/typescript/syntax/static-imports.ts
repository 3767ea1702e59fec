import type { EcmaScriptModule, StaticExportEntry, StaticImport, StaticImportEntry, ValueSpan } from "oxc-parser";
import type { Extent, Import, ImportedName, Name } from "#analysis/syntax/facts.ts";
import { extentOf, insideQuotes } from "./nodes.ts";

/** What is taken from a module: some of its names, or all of it under an alias. */
export type Taken = Pick<Import, "names" | "alias">;

export function importOf(specifier: Name, statement: Extent, taken: Partial<Taken> = {}, isReexport = false): Import {
  return {
    specifier: specifier.name,
    at: specifier.at,
    statement: extentOf(statement),
    names: taken.names ?? [],
    ...(taken.alias && { alias: taken.alias }),
    isReexport,
  };
}

export function aliased(imported: Name, local: Name | undefined): ImportedName {
  const name = { name: imported.name, at: imported.at };
  return local && local.name !== imported.name ? { ...name, alias: local } : name;
}

/** The top-level `import` and `export from` statements. An import that is exported again is listed for that too. */
export function staticImports({ staticImports: statements, staticExports }: EcmaScriptModule): Import[] {
  const imports = statements.map((statement) =>
    importOf(specifierOf(statement.moduleRequest), statement, merged(statement.entries.map(takenByImport))),
  );
  const bindings = new Map<string | number | null, [StaticImport, StaticImportEntry]>();
  for (const statement of statements) {
    for (const entry of statement.entries) {
      bindings.set(entry.localName.value, [statement, entry]);
      bindings.set(entry.importName.start ?? entry.localName.start, [statement, entry]);
    }
  }
  for (const statement of staticExports) {
    const direct: Taken[] = [];
    for (const entry of statement.entries) {
      // Where oxc has traced an export to its import, it gives the import's place and no local name.
      const [origin, binding] = bindings.get(entry.localName.name ?? entry.importName.start) ?? [];
      if (origin && binding) {
        const taken = takenAs(importedBy(binding), exportedBy(entry));
        imports.push(importOf(specifierOf(origin.moduleRequest), origin, taken, true));
      } else if (entry.moduleRequest) direct.push(takenByExport(entry));
    }
    const request = statement.entries[0]?.moduleRequest;
    if (request && direct.length > 0) imports.push(importOf(specifierOf(request), statement, merged(direct), true));
  }
  return imports;
}

export function merged(parts: Taken[]): Taken {
  return { names: parts.flatMap(({ names }) => names), alias: parts.find(({ alias }) => alias)?.alias };
}

/** Without `imported`, the whole module is taken. */
export function takenAs(imported: Name | undefined, local: Name | undefined): Taken {
  return imported ? { names: [aliased(imported, local)] } : { names: [], alias: local };
}

function specifierOf(request: ValueSpan): Name {
  return { name: request.value, at: insideQuotes(request) };
}

function recordedName({ name, start, end }: Record<"start" | "end", number | null> & { name: string | null }) {
  return start === null || end === null ? undefined : { name: name ?? "default", at: { start, end } };
}

function importedBy({ importName, localName }: StaticImportEntry): Name | undefined {
  const kind: string = importName.kind;
  return kind === "Default" ? { name: "default", at: extentOf(localName) } : recordedName(importName);
}

function exportedBy({ exportName }: StaticExportEntry): Name | undefined {
  return recordedName(exportName);
}

function takenByImport(entry: StaticImportEntry): Taken {
  return takenAs(importedBy(entry), { name: entry.localName.value, at: extentOf(entry.localName) });
}

function takenByExport(entry: StaticExportEntry): Taken {
  const exported = exportedBy(entry);
  return exported ? takenAs(recordedName(entry.importName), exported) : { names: [{ name: "*", at: extentOf(entry) }] };
}
