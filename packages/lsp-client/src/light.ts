// What the daemon's thin client needs. Every CLI call and hook loads this, so it imports no library.
export { cacheFolder, configFolder, folderKey, homeFolder, stateFolder } from "./config/folders.ts";
export { findWorkspaceRoot } from "./config/roots.ts";
export type { Environment } from "./config/types.ts";
export { codeOf, messageOf } from "./errors.ts";
