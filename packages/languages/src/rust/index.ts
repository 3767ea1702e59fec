import type { Language } from "#analysis/language.ts";
import { rustEntries } from "./entries.ts";
import { rustImports } from "./imports/index.ts";
import { rustUses } from "./kin.ts";
import { rustModules } from "./modules.ts";
import { moveUnderModule } from "./move.ts";
import { plainName } from "./names.ts";
import { cargoPaths, rustPaths } from "./paths.ts";
import { rustReading } from "./reading.ts";
import { renameOrAlias } from "./rename.ts";
import { rustRoles } from "./roles.ts";
import { rustAnalyzer } from "./rust-analyzer.ts";
import { rustSignatures } from "./signature.ts";
import { rustSyntax } from "./syntax.ts";
import { rustTests } from "./tests.ts";

export const rust: Language = {
  name: "Rust",
  fileTypes: [".rs"],
  syntax: rustSyntax,
  dotMeansUse: true,
  layout: { indent: "    ", closesEmptyBraces: true },
  plainName,
  distinctKinds: ["macro", "module"],
  modules: rustModules,
  imports: rustImports,
  adapters: (code) => [rustAnalyzer(code)],
  refactor: { rename: renameOrAlias, moveFile: moveUnderModule },
  paths: [rustPaths, cargoPaths],
  signatures: rustSignatures,
  roles: rustRoles,
  uses: rustUses,
  reading: rustReading,
  entries: rustEntries,
  tests: rustTests,
};
