import { dirname, isAbsolute, join, resolve } from "node:path";
import { hasKey, valuesOfKey } from "#lsp-client/config/data.ts";
import type { OwnCode, Withheld } from "#lsp-client/config/own-code.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { NODE_INSTALL } from "../typescript/node-packages.ts";

interface Tsconfig {
  extends?: unknown;
  references?: unknown;
}

const stringsIn = (value: unknown) =>
  [value].flat().flatMap((item) => (typeof item === "string" ? item.replaceAll("\\", "/") : []));
const isPath = (name: string) => /^\.\.?(\/|$)/.test(name) || isAbsolute(name);

/**
 * The plugins in `vueCompilerOptions` that may not run. One tsserver loads every project of the workspace, so this
 * looks at each tsconfig, and at all that those extend or refer to.
 */
export function withheldVuePlugins(workspaceRoot: string, ownCode: OwnCode): Withheld | undefined {
  const found = ownCode.find(workspaceRoot, ["tsconfig.json", "jsconfig.json"]);
  const configs = new Set(found.filter((path) => !isDependency(workspaceRoot, path)));
  for (const path of configs) {
    const folder = dirname(path);
    const config = ownCode.data(path, ".json") as Tsconfig | undefined;
    const bases = stringsIn(config?.extends);
    const named = [...bases.filter(isPath), ...stringsIn(valuesOfKey(config?.references, "path"))];
    for (const name of named.map((name) => resolve(folder, name))) {
      for (const file of [name, `${name}.json`, join(name, "tsconfig.json")])
        if (ownCode.exists(file)) configs.add(file);
    }
    const packages = bases.filter((name) => !isPath(name));
    const mayLoadPlugins =
      !config ||
      hasKey(valuesOfKey(config, "vueCompilerOptions"), ["plugins", "hooks"]) ||
      packages.some((name) => leadsIntoOwnPackage(name, folder, ownCode));
    const withheld = mayLoadPlugins
      ? ownCode.withheld([path], NODE_INSTALL, folder)
      : packages.length > 0 && ownCode.withheldPackages([path]);
    if (withheld) return withheld;
  }
  return undefined;
}

/** Through `imports`, or `exports` under its own name, a package can make any of its files a base. */
function leadsIntoOwnPackage(name: string, folder: string, ownCode: OwnCode): boolean {
  const isOwnName = (manifest: string) => {
    const own = ownCode.data(manifest) as { name?: unknown; exports?: unknown } | undefined;
    return !own || (!!own.exports && `${name}/`.startsWith(`${own.name}/`));
  };
  return name.startsWith("#") || ownCode.above(folder, ["package.json"]).slice(0, 1).some(isOwnName);
}
