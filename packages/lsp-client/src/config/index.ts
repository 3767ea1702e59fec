export { findExecutable, untrustedReason } from "./executables.ts";
export { handlesFile, languageIdOf } from "./file-types.ts";
export * from "./folders.ts";
export { loadConfig } from "./load.ts";
export { findProjectRoot, findWorkspaceRoot } from "./roots.ts";
export { VIRTUAL_ENVIRONMENTS } from "./tracked.ts";
export type * from "./types.ts";
