import { dirname, join } from "node:path";
import { CachedByKey } from "#lsp-client/cached.ts";
import { canonical, entriesOf } from "#lsp-client/files/paths.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";

const NOT_IMPORTABLE = ["cmd", "internal", "vendor", "testdata"];
const PLAIN_NAME = /^[a-z0-9]+$/;

/** A test for the packages of the standard library that every build can import. It says no where it cannot tell. */
export function sureStandardPackages(go: string): (specifier: string) => boolean {
  const sources = join(dirname(dirname(canonical(go))), "src");
  const known = new CachedByKey<boolean>();
  const isSure = (specifier: string) => {
    if (specifier.split("/").some((part) => !PLAIN_NAME.test(part) || NOT_IMPORTABLE.includes(part))) return false;
    const folder = join(sources, specifier);
    const isInEveryBuild = (name: string) =>
      name.endsWith(".go") &&
      !name.includes("_") &&
      readForSearch(join(folder, name))?.includes("//go:build") === false;
    return entriesOf(folder).some(({ name }) => isInEveryBuild(name));
  };
  return (specifier) => known.get(specifier, undefined, () => isSure(specifier));
}
