import type { Language } from "#analysis/language.ts";
import { asProjectChecker, PYREFLY, TY } from "./checks/project-servers.ts";
import { pythonEntries } from "./entries.ts";
import { pythonImports } from "./imports/index.ts";
import { pythonUses } from "./kin.ts";
import { mayUseAnyMember } from "./members/uses.ts";
import { pythonModules } from "./modules.ts";
import { moveModule } from "./move.ts";
import { mypy } from "./mypy/mypy.ts";
import { pythonPaths } from "./paths.ts";
import { pyprojectPaths } from "./paths-manifests.ts";
import { pyrefly } from "./pyrefly.ts";
import { basedpyright, pyright } from "./pyright.ts";
import { importingParts, pythonReading } from "./reading.ts";
import { renameInOpenFilesToo } from "./rename.ts";
import { isReserved } from "./reserved.ts";
import { pythonRoles } from "./roles.ts";
import { ruff } from "./ruff.ts";
import { pythonSignatures } from "./signature.ts";
import { editedPythonSurface, pythonSurface } from "./surface.ts";
import { pythonMoves } from "./symbol-move.ts";
import { pythonSyntax } from "./syntax.ts";
import { pythonTests } from "./tests.ts";
import { ty } from "./ty.ts";

export const python: Language = {
  name: "Python",
  fileTypes: [".py", ".pyi", ".ipynb", "#!python", "#!uv"],
  syntax: pythonSyntax,
  dotMeansUse: true,
  layout: { indent: "    ", topLevelGap: 2, emptyBlock: "pass", needsLoneComma: true, hasDocsBelow: true },
  surface: pythonSurface,
  editedSurface: editedPythonSurface,
  mayUseAnyMember,
  modules: pythonModules,
  reading: pythonReading,
  importingParts,
  imports: pythonImports,
  adapters: (code) => [
    basedpyright(code),
    mypy(code),
    pyright(code),
    asProjectChecker(ty, code, TY),
    asProjectChecker(pyrefly, code, PYREFLY),
    ruff,
  ],
  paths: [pythonPaths, pyprojectPaths],
  refactor: { isReserved, rename: renameInOpenFilesToo, moveFile: moveModule },
  moves: pythonMoves,
  signatures: pythonSignatures,
  roles: pythonRoles,
  uses: pythonUses,
  entries: pythonEntries,
  tests: pythonTests,
};
