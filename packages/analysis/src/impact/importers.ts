import { basename, dirname, extname } from "node:path";
import { SextantError } from "#lsp-client/errors.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { targetsOf } from "../changes/showing.ts";
import type { Possible } from "../occurrences/rules.ts";
import type { Import } from "../syntax/facts.ts";
import type { Scope } from "../workspace.ts";
import type { CodeFile } from "./code-file.ts";
import { stringsNaming } from "./loaders.ts";
import { Survey } from "./survey.ts";

/** The imports that lead to a file, or would if it were there. */
export function importsOf(survey: Survey, path: string): { file: CodeFile; imported: Import }[] {
  const { code } = survey.scope.workspace;
  const resolveIfThere = statIfExists(path) ? undefined : code.resolveIn(new Map([[path, ""]]));
  const resolve = (file: CodeFile, imported: Import) =>
    resolveIfThere?.(file.path, imported) ?? survey.resolve(file, imported);
  return survey.importersOf(path).flatMap((importer) => {
    const file = survey.file(importer);
    const leading = file?.imports.filter((imported) => targetsOf(resolve(file, imported)).includes(path)) ?? [];
    return leading.map((imported) => ({ file: file as CodeFile, imported }));
  });
}

/** The imports of a file, and the strings and unresolved imports that may mean it. */
export function importersOf(scope: Scope, path: string): { confirmed: Span[]; possible: Possible[] } {
  const { workspace, call } = scope;
  const survey = new Survey(scope);
  call.footprint.leaving.add(path);
  const language = workspace.code.languageOf(path);
  if (language && !workspace.code.tracesImports(path))
    throw new SextantError(
      "unsupported",
      `Sextant does not follow the imports of ${language.name}. Pass symbol to find the uses of one declaration.`,
    );
  const found = importsOf(survey, path);
  const home = survey.file(path);
  const isLeading = new Set(found.map(({ imported }) => imported));
  const name = (home && survey.moduleName(home)) ?? basename(path, extname(path));
  const lost = survey.importersOf(path).flatMap((importer) => {
    const file = survey.file(importer);
    const mayMeanIt = (imported: Import) =>
      !isLeading.has(imported) &&
      survey.resolve(file as CodeFile, imported) === "unknown" &&
      hasWord(imported.specifier, name);
    return (
      file?.imports
        .filter(mayMeanIt)
        .map(({ at }): Possible => ({ ...file.spanOf(at), reason: { kind: "unresolved" } })) ?? []
    );
  });
  const strings = stringsNaming(survey, path, (other) => !workspace.disk.isIgnored(other));
  const hasNeighbours = home?.namespace && survey.importersOf(path).some((other) => dirname(other) === dirname(path));
  if (hasNeighbours)
    call.notes.add("The other files of its package can use it without an import. impact shows which do.");
  return {
    confirmed: found.map(({ file, imported }) => file.spanOf(imported.at)),
    possible: [
      ...lost,
      ...strings.map(({ file, at }): Possible => ({ ...file.spanOf(at), reason: { kind: "string" } })),
    ],
  };
}
