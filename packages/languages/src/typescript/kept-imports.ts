import { dirname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import type { WrittenBinding } from "#analysis/imports/rules.ts";
import { tableOf } from "#analysis/syntax/module-paths.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import type { ScriptFile } from "./imports/style.ts";
import { isPath } from "./modules-keys.ts";

const CONFIGS = ["tsconfig.json", "tsconfig.app.json"];

/** Under `verbatimModuleSyntax`, `import { type A } from "./a"` becomes `import {} from "./a"`. Only `import type` goes. */
export function keepsImport(file: ScriptFile, binding: WrittenBinding): boolean {
  if (file.scope.statements.find(({ start }) => start === binding.statement.start)?.isTypeOnly) return false;
  const folders = [...ancestors(dirname(file.path), file.root)];
  const nearest = folders.find((folder) => file.textOf(join(folder, "tsconfig.json")) !== undefined);
  return (nearest ? CONFIGS.map((name) => optionsOf(file, join(nearest, name), [])) : []).some(
    ({ verbatimModuleSyntax, preserveValueImports, importsNotUsedAsValues }) =>
      verbatimModuleSyntax || preserveValueImports || (importsNotUsedAsValues ?? "remove") !== "remove",
  );
}

/** The compiler's options in a configuration, with those that it inherits. */
function optionsOf(file: ScriptFile, config: string, heirs: string[]): Record<string, unknown> {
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
