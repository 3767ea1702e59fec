import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import type { Scope } from "#analysis/workspace.ts";
import { findExecutable } from "#lsp-client/config/executables.ts";
import type { OwnCode, Withheld } from "#lsp-client/config/own-code.ts";
import { parseFile } from "#lsp-client/config/syntax.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import { readSource } from "#lsp-client/files/text.ts";
import { runProgram } from "#lsp-client/servers/process.ts";
import { configuresRuff } from "../python/ruff.ts";
import { PRETTIER_FILES, withheldPrettierAt } from "./prettier.ts";

/** A program that formats its standard input. */
interface Formatter {
  command: string;
  files: RegExp;
  isConfiguredIn(folder: string): boolean;
  args(path: string): string[];
  /** The project's code that it would run for a file in `folder`, and may not. */
  withheld?(folder: string, ownCode: OwnCode): Withheld | undefined;
}

const textIn = (folder: string, name: string) => readSource(join(folder, name))?.text;
const jsonIn = (folder: string, name: string) => parse(textIn(folder, name) ?? "");

/** A project that has two of these for one language commonly uses the later one only as a linter. */
const FORMATTERS: Formatter[] = [
  {
    command: "prettier",
    files: /\.([cm]?[jt]sx?|jsonc?|json5|css|scss|less|html|vue|mdx?|ya?ml|graphql|gql)$/,
    isConfiguredIn(folder) {
      const manifest = jsonIn(folder, "package.json");
      const isNamed = !!(manifest?.prettier ?? manifest?.devDependencies?.prettier);
      return isNamed || PRETTIER_FILES.some((name) => existsSync(join(folder, name)));
    },
    args: (path) => ["--stdin-filepath", path],
    withheld: withheldPrettierAt,
  },
  {
    command: "biome",
    files: /\.([cm]?[jt]sx?|jsonc?|css|graphql|gql)$/,
    isConfiguredIn(folder) {
      const config = jsonIn(folder, "biome.json") ?? jsonIn(folder, "biome.jsonc");
      return !!config && config.formatter?.enabled !== false;
    },
    args: (path) => ["format", `--stdin-file-path=${path}`],
  },
  {
    command: "black",
    files: /\.pyi?$/,
    isConfiguredIn(folder) {
      const project = parseFile(join(folder, "pyproject.toml"));
      return "value" in project && !!(project.value as { tool?: { black?: unknown } }).tool?.black;
    },
    args: (path) => ["--quiet", "--stdin-filename", path, "-"],
  },
  {
    command: "ruff",
    files: /\.pyi?$/,
    isConfiguredIn: configuresRuff,
    args: (path) => ["format", "--no-cache", "--stdin-filename", path],
  },
];

/**
 * The text as the project's own formatter leaves it; undefined if the project sets up none for this file.
 * With `anyInstalled`, for a language whose server does not format, the first that is installed serves.
 */
export async function formatWithOwnTool(
  { call, router, workspace: { root: workspaceRoot } }: Scope,
  path: string,
  text: string,
  { anyInstalled = false } = {},
): Promise<string | undefined> {
  const able = FORMATTERS.filter(({ files }) => files.test(path));
  const lookup = { projectRoot: dirname(path), workspaceRoot, env: call.env };
  const run = async ({ command, args, withheld }: Formatter, program: string, cwd: string) => {
    const reason = withheld?.(dirname(path), router.ownCode);
    if (reason) throw new SextantError("unsupported", `${command} was not run. ${reason}`);
    const finished = runProgram({ command: program, args: args(path), cwd, env: call.env }, call.signal, text);
    const { code, stdout, ending } = await call.wait(finished, command);
    // One that prints nothing must not empty the file.
    if (code === 0 && (stdout || !text.trim())) return stdout;
    throw new SextantError("server", `${command} could not format ${path} ${ending}`);
  };

  for (const folder of ancestors(dirname(path), workspaceRoot)) {
    const formatter = able.find(({ isConfiguredIn }) => isConfiguredIn(folder));
    if (!formatter) continue;
    const found = findExecutable(formatter.command, lookup);
    if (found.status === "found") return run(formatter, found.path, folder);
    const advice = found.notice ?? "Install the project's dependencies.";
    throw new SextantError(
      "unsupported",
      `${folder} is formatted by ${formatter.command}, which was not found. ${advice}`,
    );
  }
  if (!anyInstalled || able.length === 0) return undefined;
  for (const formatter of able) {
    const found = findExecutable(formatter.command, lookup);
    if (found.status === "found") return run(formatter, found.path, dirname(path));
  }
  const names = able.map(({ command }) => command).join(" or ");
  throw new SextantError("unsupported", `No formatter for ${path} is installed. Install ${names}.`);
}
