import type { Language } from "#analysis/language.ts";
import { goEntries } from "./entries.ts";
import { gopls } from "./gopls.ts";
import { goImports } from "./imports/index.ts";
import { goUses } from "./kin.ts";
import { goModules } from "./modules.ts";
import { packageMoveEdits } from "./move.ts";
import { goManifestPaths, goPaths } from "./paths.ts";
import { goReading } from "./reading.ts";
import { renameByUses } from "./rename.ts";
import { goRoles } from "./roles.ts";
import { goSignatures } from "./signature.ts";
import { goSurface } from "./surface.ts";
import { goMoves } from "./symbol-move.ts";
import { goSyntax } from "./syntax.ts";
import { goTests } from "./tests.ts";

export const go: Language = {
  name: "Go",
  fileTypes: [".go"],
  syntax: goSyntax,
  dotMeansUse: true,
  surface: goSurface,
  layout: {
    indent: "\t",
    packageClause: "package %",
    firstPackage: (modulePath, declared) =>
      declared.includes("main") ? "main" : modulePath.at(-1)?.replace(/[^\p{L}\d_]/gu, ""),
    closesEmptyBraces: true,
    alignsColumns: true,
    statementKeywords: ["func", "type", "var", "const"],
  },
  modules: goModules,
  sharesNamesInFolder: true,
  imports: goImports,
  editorOnlyActions: /^(source\.(assembly|doc|freesymbols|splitPackage|test|toggleCompilerOptDetails)|gopls\.doc\..*)$/,
  adapters: (code) => [gopls(code)],
  refactor: { rename: renameByUses, moveFile: packageMoveEdits },
  // gopls and stack traces write a method as `(*Set[T]).Add`.
  plainName: (qualified) => qualified.replace(/(?<=^|\.)\(\*?([^()[\]]+)(\[.*\])?\)(?=\.)/, "$1"),
  memberOrder: "shallowest",
  paths: [goPaths, goManifestPaths],
  moves: goMoves,
  signatures: goSignatures,
  roles: goRoles,
  uses: goUses,
  reading: goReading,
  entries: goEntries,
  tests: goTests,
};
