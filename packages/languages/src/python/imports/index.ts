import type { ImportRules } from "#analysis/imports/rules.ts";
import { withNotebooks } from "./notebooks.ts";
import { type ModuleScope, readModule } from "./read.ts";
import { pythonSources } from "./sources.ts";
import { isPassedOn, respell, specifierOf } from "./specifiers.ts";
import { addImport, prerequisites, removeImport, repointImport } from "./write.ts";

export const pythonImports: ImportRules<ModuleScope> = withNotebooks({
  read: readModule,
  add: addImport,
  remove: removeImport,
  repoint: repointImport,
  specifierOf,
  respell,
  isStillNeeded: isPassedOn,
  prerequisites,
  sources: pythonSources,
});
