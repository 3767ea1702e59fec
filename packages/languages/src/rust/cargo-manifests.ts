import { join, resolve } from "node:path";
import glob from "fast-glob";
import { parse } from "smol-toml";
import { valuesOfKey } from "#lsp-client/config/data.ts";
import { ancestors, canonical, isInside } from "#lsp-client/files/paths.ts";
import { readSource } from "#lsp-client/files/text.ts";

export const MANIFEST = "Cargo.toml";

interface PackageTable {
  name?: string;
  build?: unknown;
  workspace?: unknown;
}

export interface Manifest {
  package?: PackageTable;
  /** The old name of `package`. */
  project?: PackageTable;
  lib?: Record<string, unknown>;
  workspace?: { members?: unknown; exclude?: unknown };
  "cargo-features"?: unknown;
}

/** A package whose source is a folder, as against a registry. */
export interface LocalPackage {
  name: string;
  folder: string;
  buildScript: string | undefined;
  isMacro: boolean;
}

/** Undefined if the folder has none, or it does not parse. Cargo itself reports what is wrong with it. */
export function manifestIn(folder: string): Manifest | undefined {
  const source = readSource(join(folder, MANIFEST));
  try {
    return source && parse(source.text);
  } catch {
    return undefined;
  }
}

const stringsIn = (value: unknown) => [value].flat(2).filter((item) => typeof item === "string");

/** The Cargo workspace that a crate belongs to, else the crate. */
export function cargoRootOf(crate: string, workspaceRoot: string): string {
  for (const folder of ancestors(crate, workspaceRoot)) {
    const workspace = manifestIn(folder)?.workspace;
    if (!workspace) continue;
    return stringsIn(workspace.exclude).some((path) => isInside(resolve(folder, path), crate)) ? crate : folder;
  }
  return crate;
}

/** The folders that a manifest names: its members, its workspace, and dependencies and patches by path. */
function foldersNamedBy(manifest: Manifest, folder: string): string[] {
  const members = stringsIn(manifest.workspace?.members).flatMap((member) =>
    glob.isDynamicPattern(member)
      ? [member, ...glob.sync(member, { cwd: folder, onlyDirectories: true, dot: true, suppressErrors: true })]
      : [member],
  );
  const paths = stringsIn([valuesOfKey(manifest, "path"), (manifest.package ?? manifest.project)?.workspace]);
  return [...members, ...paths].map((path) => resolve(folder, path));
}

/** These folders and all that their manifests lead to, each with its manifest. */
export function manifestsFrom(
  starts: string[],
  read: (folder: string) => Manifest | undefined,
): Map<string, Manifest | undefined> {
  const manifests = new Map<string, Manifest | undefined>();
  // Cargo resolves `..` by name, so a folder is followed as it is spelled.
  const folders = new Set(starts);
  for (const folder of folders) {
    const manifest = read(folder);
    const isNew = !manifests.has(canonical(folder));
    manifests.set(canonical(folder), manifest);
    if (!manifest) continue;
    for (const named of foldersNamedBy(manifest, folder))
      if (isNew || !manifests.has(canonical(named))) folders.add(named);
  }
  return manifests;
}

/** Undefined for the manifest of a workspace alone. */
export function packageOf(
  manifest: Manifest,
  folder: string,
  exists: (path: string) => boolean,
): LocalPackage | undefined {
  const { name, build } = manifest.package ?? manifest.project ?? {};
  if (!name) return undefined;
  const [named] = stringsIn(build);
  const script = resolve(folder, named ?? "build.rs");
  const { lib = {} } = manifest;
  const types = stringsIn([lib["crate-type"], lib.crate_type]);
  return {
    name,
    folder,
    buildScript: build || (build !== false && exists(script)) ? script : undefined,
    isMacro: !!(lib["proc-macro"] || lib.proc_macro) || types.includes("proc-macro"),
  };
}
