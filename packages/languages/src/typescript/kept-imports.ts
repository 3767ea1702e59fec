import { dirname, join } from "node:path";
import type { WrittenBinding } from "#analysis/imports/rules.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import type { ScriptFile } from "./imports/style.ts";
import { optionsOf } from "./options.ts";

const CONFIGS = ["tsconfig.json", "tsconfig.app.json"];

/** Under `verbatimModuleSyntax`, `import { type A } from "./a"` becomes `import {} from "./a"`. Only `import type` goes. */
export function keepsImport(file: ScriptFile, binding: WrittenBinding): boolean {
  if (file.scope.statements.find(({ start }) => start === binding.statement.start)?.isTypeOnly) return false;
  const folders = [...ancestors(dirname(file.path), file.root)];
  const nearest = folders.find((folder) => file.textOf(join(folder, "tsconfig.json")) !== undefined);
  return (nearest ? CONFIGS.map((name) => optionsOf(file, join(nearest, name))) : []).some(
    ({ verbatimModuleSyntax, preserveValueImports, importsNotUsedAsValues }) =>
      verbatimModuleSyntax || preserveValueImports || (importsNotUsedAsValues ?? "remove") !== "remove",
  );
}
