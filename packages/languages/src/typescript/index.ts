import type { Language } from "#analysis/language.ts";
import { deno } from "./deno.ts";
import { scriptEntries } from "./entries.ts";
import { eslint } from "./eslint.ts";
import { scriptImports } from "./imports/index.ts";
import { scriptUses } from "./kin.ts";
import { scriptModules } from "./modules.ts";
import { scriptPaths } from "./paths.ts";
import { manifestPaths } from "./paths-manifests.ts";
import { scriptReading } from "./reading.ts";
import { renameThroughExports } from "./rename.ts";
import { isReserved } from "./reserved.ts";
import { scriptRoles } from "./roles.ts";
import { typescriptLanguageServer, typescriptNative } from "./servers.ts";
import { scriptSignatures } from "./signature.ts";
import { scriptMoves } from "./symbol-move.ts";
import { scriptSurface, scriptSyntax } from "./syntax.ts";
import { scriptTests } from "./tests.ts";

export const typescript: Language = {
  name: "TypeScript",
  fileTypes: [".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".jsx"],
  syntax: scriptSyntax,
  dotMeansUse: true,
  layout: { closesEmptyBraces: true, emptyExport: "export {};" },
  surface: scriptSurface,
  hasOwnParser: true,
  modules: scriptModules,
  imports: scriptImports,
  adapters: (code) => [typescriptNative(code), typescriptLanguageServer(code), deno, eslint],
  refactor: { isReserved, rename: renameThroughExports },
  plainName: (qualified) => qualified.replaceAll(".prototype.", "."),
  moves: scriptMoves,
  signatures: scriptSignatures,
  hasOneBodyPerFunction: true,
  paths: [scriptPaths, manifestPaths],
  roles: scriptRoles,
  uses: scriptUses,
  reading: scriptReading,
  entries: scriptEntries,
  tests: scriptTests,
};
