import { join, resolve } from "node:path";
import { entriesOf } from "#lsp-client/files/paths.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { bundled } from "../typescript/launch.ts";
import { textsIn, valueAt } from "./environment/settings.ts";
import { type PyrightConfig, packageFoldersOf, SECTIONS } from "./pyright-config.ts";

/** Where pyright looks for top-level modules and stubs, beside the interpreter's path. */
export function importFoldersOf({ root, config: entry }: Service, config: PyrightConfig): string[] {
  const { settings } = config;
  const environments: unknown[] = Array.isArray(settings?.executionEnvironments) ? settings.executionEnvironments : [];
  const places = [
    settings,
    ...environments,
    ...SECTIONS.map((section) => valueAt(entry.settings, section, "analysis")),
  ];
  const listed = (...keys: string[]) =>
    textsIn(places.flatMap((place) => keys.flatMap((key) => valueAt(place, key)))).map((path) => resolve(root, path));
  const typesheds = [
    join(bundled("basedpyright"), "dist", "typeshed-fallback"),
    ...listed("typeshedPath", "typeshedPaths"),
  ];
  return [...packageFoldersOf(config), ...listed("extraPaths", "stubPath"), ...typesheds.flatMap(foldersOfTypeshed)];
}

function foldersOfTypeshed(typeshed: string): string[] {
  const stubs = join(typeshed, "stubs");
  return [join(typeshed, "stdlib"), ...entriesOf(stubs).map(({ name }) => join(stubs, name))];
}
