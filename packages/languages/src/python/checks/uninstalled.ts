import { leavesUnchecked } from "#analysis/diagnostics/pull.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { holds } from "#analysis/queries/declared.ts";
import { Cached } from "#lsp-client/cached.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { documentOf } from "#lsp-client/files/text.ts";
import { failedWith, mergeFindings, type Problem } from "#lsp-client/protocol/problem.ts";
import type { Checker } from "#lsp-client/servers/parts.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import type { Dependency } from "../environment/declared.ts";
import { importedModules } from "../environment/imported-modules.ts";
import type { MissingDependencies } from "../environment/missing.ts";

/** A checker's codes for what a missing package causes. */
export interface ImportRules {
  unresolved: string[];
  /** What it says of code that uses a module of which it knows nothing. */
  following?: RegExp;
}

/** Puts one cause, with its cure, in place of the errors that come from declared dependencies that are not installed. */
export function withOneCause(
  service: Service,
  code: CodeIndex,
  missing: MissingDependencies,
  rules: ImportRules,
  check: Checker["check"],
): Checker["check"] {
  const isUnresolved = ({ code = "" }: Problem) => rules.unresolved.includes(code);
  const follows = ({ code = "" }: Problem) => !!rules.following?.test(code);
  return async (call, paths, request) => {
    const found = await check(call, paths, request);
    // ty goes on to list every folder that it searched.
    const shortened = (each: Problem) =>
      isUnresolved(each) ? { ...each, message: each.message.split("\n\n")[0] ?? "" } : each;
    const findings = { ...found, problems: found.problems.map(shortened) };
    const suspects = findings.problems.filter(
      (each) => each.severity !== "hint" && (isUnresolved(each) || follows(each)),
    );
    if (suspects.length === 0) return findings;
    const providerOf = await missing.providers(call).catch((error) => {
      if (leavesUnchecked(error)) return error;
      throw error;
    });
    // Past the deadline, what was found in the other files still stands.
    if (typeof providerOf !== "function") {
      const open = new Set(suspects.map(({ path }) => path));
      const problems = findings.problems.filter(({ path }) => !open.has(path));
      return mergeFindings([{ ...findings, problems }, failedWith([...open], providerOf)]);
    }
    const explained = new Set<Problem>();
    const lackingBy = new Map<string, Dependency[]>();
    const inProject = new Cached<Promise<string[]>>();
    const projectModules = () => inProject.once(() => importedModules(call, service, code));
    for (const [path, problems] of groupBy(suspects, ({ path }) => path)) {
      const text = request.overlay?.get(path) ?? service.sources.read(path)?.text ?? "";
      const document = documentOf(text);
      const written = code.links(path, text)?.imports ?? [];
      const imports = written.flatMap((imported) => {
        const dependency = providerOf(imported.specifier.split(".")[0] ?? "", path, text);
        const isLibrary = dependency && code.resolve(path, imported) === "external";
        return isLibrary && dependency.need !== "conditional" ? [{ ...imported, dependency }] : [];
      });
      for (const problem of problems) {
        const offset = document.offsetAt(problem.range.start);
        const around = imports.filter(({ statement }) => statement.start <= offset && offset < statement.end);
        // In `import a, b` the message says which of the two it is.
        const named = around.filter(({ specifier }) => problem.message.includes(specifier.split(".")[0] ?? ""));
        const causes = isUnresolved(problem) ? named : imports;
        if (causes.length === 0) continue;
        explained.add(problem);
        lackingBy.set(path, [...(lackingBy.get(path) ?? []), ...causes.map(({ dependency }) => dependency)]);
      }
      // A package's name need not tell its modules. The error stays, since the import may as well be mistyped.
      const open = problems.filter((problem) => isUnresolved(problem) && !explained.has(problem));
      const unresolved = written.flatMap((imported) => {
        const { statement, specifier } = imported;
        const module = specifier.split(".")[0] ?? "";
        const isAbout = ({ range, message }: Problem) =>
          holds(statement, document.offsetAt(range.start)) && message.includes(module);
        const isUnknown = module && open.some(isAbout) && !providerOf(module, path, text);
        return isUnknown && code.resolve(path, imported) === "external" ? module : [];
      });
      const unaccounted =
        unresolved.length > 0 ? await missing.unaccounted(call, { path, text, unresolved }, projectModules) : [];
      if (unaccounted.length > 0) lackingBy.set(path, [...(lackingBy.get(path) ?? []), ...unaccounted]);
    }
    if (lackingBy.size === 0) return findings;
    const lacking = [...lackingBy.values()].flat();
    const isRequired = lacking.some(({ need }) => need === "required");
    const reason = (isRequired && (await missing.problem(call))) || missing.describe(lacking);
    return {
      problems: findings.problems.filter((problem) => !explained.has(problem)),
      unchecked: [
        ...findings.unchecked,
        ...[...lackingBy.keys()].map((path) => ({ path, why: "environment" as const, reason })),
      ],
    };
  };
}
