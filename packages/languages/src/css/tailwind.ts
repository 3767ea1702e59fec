import { dirname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import { tableOf } from "#analysis/syntax/module-paths.ts";
import { findProjectRoot } from "#lsp-client/config/roots.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import type { Findings, Problem } from "#lsp-client/protocol/problem.ts";
import type { Service } from "#lsp-client/servers/service.ts";

/** Those of Tailwind 2 to 4. */
const AT_RULES =
  /@(tailwind|apply|config|screen|variants|responsive|theme|source|utility|variant|custom-variant|reference|plugin|slot)$/;

/** Its standalone program and its frameworks' plugins leave no `tailwindcss` in package.json. */
export function usesTailwind({ disk, sources }: Service, path: string): boolean {
  if (!isInside(disk.root, path)) return false;
  const dependsOnIt = (folder: string) => {
    const { dependencies, devDependencies, peerDependencies } = tableOf(
      parse(sources.read(join(folder, "package.json"))?.text ?? ""),
    );
    const names = [dependencies, devDependencies, peerDependencies].flatMap((table) => Object.keys(tableOf(table)));
    return names.some((name) => name.includes("tailwind"));
  };
  return (
    [...ancestors(dirname(path), disk.root)].some(dependsOnIt) ||
    !!findProjectRoot(dirname(path), ["tailwind.config.*"], disk.root) ||
    sources.mentioning([path], "tailwindcss").length > 0
  );
}

/** Without the warnings that a CSS server gives for Tailwind's at-rules, where the project uses it. */
export function allowingTailwind(service: Service, findings: Findings): Findings {
  const isTailwinds = ({ path, code, message }: Problem) =>
    code === "unknownAtRules" && AT_RULES.test(message) && usesTailwind(service, path);
  return { ...findings, problems: findings.problems.filter((problem) => !isTailwinds(problem)) };
}
