import type { Language } from "#analysis/language.ts";
import { surfaceWithoutBodies } from "#analysis/syntax/surface.ts";
import { javaEntries } from "./entries.ts";
import { javaImports } from "./imports/index.ts";
import { jdtls } from "./jdtls.ts";
import { javaUses } from "./kin.ts";
import { javaModules } from "./modules.ts";
import { javaPaths, moveToPackage } from "./move.ts";
import { javaReading } from "./reading.ts";
import { javaRoles } from "./roles.ts";
import { javaSyntax } from "./syntax.ts";
import { javaTests } from "./tests.ts";

export const java: Language = {
  name: "Java",
  fileTypes: [".java"],
  syntax: javaSyntax,
  dotMeansUse: true,
  surface: () => (text, _path, outline) => surfaceWithoutBodies(text, outline()),
  layout: {
    indent: "    ",
    packageClause: "package %;",
    firstPackage: (modulePath) => modulePath.slice(0, -1).join("."),
  },
  modules: javaModules,
  sharesNamesInFolder: true,
  hasDistinctOverloads: true,
  imports: javaImports,
  editorOnlyActions: /^java\.action\.\w+Prompt$/,
  adapters: (code) => [jdtls(code)],
  refactor: { moveFile: moveToPackage },
  paths: [javaPaths],
  roles: javaRoles,
  uses: javaUses,
  reading: javaReading,
  entries: javaEntries,
  tests: javaTests,
};
