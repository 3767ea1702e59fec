import { THE_DISK } from "#analysis/changes/draft.ts";
import { removedBy } from "#analysis/changes/removed-names.ts";
import type { CheckOptions } from "#analysis/diagnostics/check.ts";
import { checkFiles } from "#analysis/diagnostics/check.ts";
import { checkProjects } from "#analysis/diagnostics/projects.ts";
import { noteUnlisted } from "#analysis/diagnostics/unlisted.ts";
import { changedOutsideBuild, mayHideNewProblems, newProblems } from "#analysis/impact/new-problems.ts";
import { type Difference, differenceSince } from "#analysis/impact/revision.ts";
import { groupBy, listSome } from "#lsp-client/collections.ts";
import { SextantError } from "#lsp-client/errors.ts";
import type { Findings, Unchecked } from "#lsp-client/protocol/problem.ts";
import type { Action, Context } from "../action.ts";
import { required } from "../params.ts";
import type { Checked } from "../render/diagnostics.ts";
import { renderDiagnostics } from "../render/diagnostics.ts";
import { absolutePath, matchingFiles, namedFile } from "../target/files.ts";
import { tryText } from "./try-text.ts";

export const diagnostics: Action<Checked> = {
  name: "diagnostics",
  summary: "Errors and warnings of a file, folder, glob or '*'",
  examples: ["src/cart.ts", "'src/**/*.ts'", "'*'", "--since main", "src/cart.ts --text 'export const a = 1;'"],
  takes: ["file", "query", "since", "text"],
  run,
  render: renderDiagnostics,
};

async function run(context: Context): Promise<Checked> {
  const { params, workspace } = context;
  const { since, query, text } = params;
  if (text !== undefined) return tryText(context, text);
  const linters = query !== "types";
  const options = { hints: query === "all", linters, isReport: true };
  if (since === undefined) return check(context, required(params, "file", 'a path, a folder, a glob or "*"'), options);

  const difference = await differenceSince(context, since);
  const isRemoved = removedBy(workspace.code, difference.before, THE_DISK);
  const checked = await check(context, params.file ?? "*", { ...options, isRemoved }, difference);
  const { added, olderCount } = await newProblems(context, difference, checked.problems, { linters });
  return { ...checked, problems: added, since: { revision: since, olderCount } };
}

/** Picks the unchecked files that make an answer partial. */
type Mattering = (unchecked: Unchecked[]) => Unchecked[];

async function check(context: Context, file: string, options: CheckOptions, difference?: Difference): Promise<Checked> {
  const { call } = context;
  const mattering: Mattering | undefined =
    difference && ((unchecked) => mayHideNewProblems(context, difference, unchecked));
  if (file === "*") {
    const { paths, hasProject, ...findings } = await checkProjects(context, options);
    if (!hasProject && findings.problems.length + findings.unchecked.length === 0)
      throw new SextantError("unsupported", "No known project is here. Name a file to have it checked on its own.");
    const passedOver = difference ? changedOutsideBuild(context, difference, paths) : [];
    if (passedOver.length > 0)
      call.notes.add(`Changed, but left out of this build and so not checked: ${listSome(passedOver)}.`);
    return answer(context, paths, findings, mattering);
  }
  const matches = await matchingFiles(context, file);
  if (!matches) {
    const { path } = namedFile(context);
    const findings = await checkFiles(context, [path], options);
    const [lack] = findings.unchecked;
    const hasNoServer =
      lack &&
      ["unserved", "missing"].includes(lack.why) &&
      !context.router.checkers(path).some((route) => route.service);
    if (hasNoServer) throw new SextantError("unsupported", `${path} was not checked. ${lack.reason}`);
    return answer(context, [path], findings, mattering);
  }
  // A folder holds images and documents too. Only when there is nothing else do they count as asked for.
  const isCode = (path: string) =>
    context.router.checkers(path).some(({ service, config }) => service || !(config.secondary || config.isLinter));
  const paths = matches.filter(isCode);
  const findings = await checkFiles(context, paths.length > 0 ? paths : matches.slice(0, 1), options);
  if (paths.length === 0)
    throw new SextantError("unsupported", `Nothing in ${file} was checked. ${findings.unchecked[0]?.reason ?? ""}`);
  noteUnlisted(context, [absolutePath(context, file.split("**")[0] ?? file)], paths);
  if (paths.length < matches.length && /\.\w+\}?$/.test(file))
    call.gaps.add({ kind: "unserved", paths: matches.filter((path) => !isCode(path)) });
  return answer(context, paths, findings, mattering);
}

function answer(context: Context, paths: string[], findings: Findings, mattering: Mattering = (all) => all): Checked {
  const { call } = context;
  const failures = findings.unchecked.filter(({ why, isLate }) => why === "failed" && !isLate);
  const servers = new Set(
    paths
      .flatMap((path) => (failures.length > 0 ? context.router.checkers(path) : []))
      .flatMap(({ service }) => service ?? []),
  );
  // With nothing established and nothing still to come, there is no answer at all.
  if (findings.problems.length === 0 && servers.size === 1 && failures.length >= paths.length) {
    throw new SextantError("server", `Nothing was checked. ${failures[0]?.reason}`);
  }
  const hasCompiler = (path: string) =>
    context.router.checkers(path).some(({ service, config }) => service && !config.isLinter);
  const kindOf = ({ path, why, isLinters }: Unchecked) =>
    isLinters && hasCompiler(path) ? "unlinted" : why === "environment" ? "checked in part" : "unchecked";
  for (const [kind, ofKind] of groupBy(mattering(findings.unchecked), kindOf)) {
    for (const [cause, files] of groupBy(ofKind, ({ reason }) => reason))
      call.gaps.add({ kind, paths: [...new Set(files.map(({ path }) => path))], cause });
  }
  const unchecked = new Set(findings.unchecked.filter((each) => kindOf(each) !== "unlinted").map(({ path }) => path));
  return { checked: paths.filter((path) => !unchecked.has(path)).length, ...findings };
}
