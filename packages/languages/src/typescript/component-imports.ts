import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { Findings, Problem } from "#lsp-client/protocol/problem.ts";
import { notChecked } from "#lsp-client/protocol/problem.ts";

const MODULE_NOT_FOUND = "2307";
const WITHOUT_TYPES = "Its imports of Vue components were not checked, as Vue's server did not run.";

/** Without Vue's plugin, TypeScript calls every imported component missing. That holds only where the file is. */
export function withoutFalseComponentErrors({ problems, unchecked }: Findings, code: CodeIndex): Findings {
  const isFalse = ({ code: number, message, path }: Problem) =>
    number === MODULE_NOT_FOUND &&
    message.includes(".vue'") &&
    !!code.links(path)?.imports.some((imported) => {
      const files = message.includes(`'${imported.specifier}'`) && code.resolve(path, imported);
      return Array.isArray(files) && files.length > 0;
    });
  const mistaken = new Set(problems.filter(isFalse));
  const paths = [...new Set([...mistaken].map(({ path }) => path))];
  return {
    problems: problems.filter((problem) => !mistaken.has(problem)),
    unchecked: unchecked.concat(notChecked(paths, "hidden", WITHOUT_TYPES).unchecked),
  };
}
