import { dirname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import { tableOf } from "#analysis/syntax/module-paths.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import { isPath } from "./modules-keys.ts";

interface Files {
  root: string;
  textOf(path: string): string | undefined;
}

/** The compiler's options in a configuration, with those that it inherits. */
export function optionsOf(file: Files, config: string, heirs: string[] = []): Record<string, unknown> {
  const settings = tableOf(parse(heirs.includes(config) ? "" : (file.textOf(config) ?? "")));
  const inherited = [settings.extends].flat().map((name) => {
    if (typeof name !== "string") return {};
    const folder = dirname(config);
    const roots = isPath(name) ? [folder] : [...ancestors(folder, file.root)].map((each) => join(each, "node_modules"));
    const base = roots
      .flatMap((root) => [join(root, name.replace(/(\.json)?$/, ".json")), join(root, name, "tsconfig.json")])
      .find((path) => file.textOf(path) !== undefined);
    return base ? optionsOf(file, base, [...heirs, config]) : {};
  });
  return Object.assign({}, ...inherited, tableOf(settings.compilerOptions));
}
