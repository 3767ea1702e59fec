// Without a compilation database clangd guesses each file's include folders, macros and standard.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import { type Findings, notChecked, type Problem } from "#lsp-client/protocol/problem.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { BUILD_FILES, DATABASE } from "./database.ts";

/** What the compiler says of code whose declarations it has not seen. */
const OF_UNDECLARED =
  /^(undeclared_|unknown_type|no_(member|template)|.*incomplete|ovl_no_viable|expected|missing_type_specifier|pp_(hash_error|expr_bad_token)|fatal_too_many_errors|function_marked_override|mem_init_not|member_(decl|def)_does_not|-Wimplicit-|-Wint-conversion|implicit_function_decl)/;
const SETS_STANDARD = /_STANDARD\b|\bc(xx|pp)?_std|-std=/;

const CURES: Record<string, string> = {
  "CMakeLists.txt": "Run `cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON`.",
  "meson.build": "Run `meson setup build`.",
};

function foldersAbove({ disk }: Server, folder: string): string[] {
  return isInside(disk.root, folder) ? [...ancestors(folder, disk.root)] : [];
}

function filesAbove(server: Server, folder: string, names: string[]): string[] {
  return foldersAbove(server, folder)
    .flatMap((above) => names.map((name) => join(above, name)))
    .filter(existsSync);
}

function isGuessed(server: Server, folder: string): boolean {
  return !server.launch.toolchain?.database && filesAbove(server, folder, ["compile_flags.txt"]).length === 0;
}

function reasonFor(buildFile = ""): string {
  const cure =
    CURES[basename(buildFile)] ?? "Generate one, as by `bear -- make`, or list the flags in compile_flags.txt.";
  return `There is no ${DATABASE}, so include folders and macros are unknown. ${cure}`;
}

/** For a project that has a build. */
export function lackOfDatabase(server: Server): string | undefined {
  const buildFile = isGuessed(server, server.root) && filesAbove(server, server.root, BUILD_FILES).at(-1);
  return buildFile ? reasonFor(buildFile) : undefined;
}

/** Puts the one cause in place of the errors that the project's own flags may cure. */
export function explainGuesses(server: Server, findings: Findings): Findings {
  if (server.launch.toolchain?.database) return findings;
  const buildFilesOf = (path: string) => filesAbove(server, dirname(path), BUILD_FILES);
  const buildOf = (path: string) =>
    buildFilesOf(path)
      .map((file) => server.sources.read(file)?.text)
      .join("\n");
  const isSymptom = ({ path, code = "", message }: Problem) => {
    if (!isGuessed(server, dirname(path))) return false;
    const [name = "", scope] = Array.from(message.matchAll(/'([^']+)'/g), ([, quoted]) => quoted);
    const isElsewhere = () => server.disk.files().some((file) => basename(file) === basename(name));
    if (code.startsWith("pp_file_not_found")) return buildFilesOf(path).length > 0 || isElsewhere();
    if (code === "pp_hash_error") return buildFilesOf(path).length > 0;
    if (!OF_UNDECLARED.test(code) || !name) return false;
    const build = buildOf(path);
    const isDefined = [name, `D${name}`].some((word) => /^[A-Z_]/.test(name) && hasWord(build, word));
    return isDefined || ((scope === "std" || ["concept", "consteval"].includes(name)) && SETS_STANDARD.test(build));
  };
  const symptoms = new Set(findings.problems.filter((problem) => problem.severity === "error" && isSymptom(problem)));
  const affected = new Set([...symptoms].map(({ path }) => path));
  const follows = (problem: Problem) =>
    symptoms.has(problem) ||
    (affected.has(problem.path) && OF_UNDECLARED.test(problem.code ?? "") && !isOwnSyntax(problem));
  const unchecked = [...affected].flatMap(
    (path) => notChecked([path], "environment", reasonFor(buildFilesOf(path).at(-1))).unchecked,
  );
  return {
    problems: findings.problems.filter((problem) => !follows(problem)),
    unchecked: [...findings.unchecked, ...unchecked],
  };
}

/** No missing macro explains a semicolon that is lacking after a `return`. */
function isOwnSyntax({ code }: Problem): boolean {
  return code === "expected_semi_after_stmt";
}
