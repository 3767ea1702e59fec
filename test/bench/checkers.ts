// The judges: each language's own checker, read by code that shares nothing with the product.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { run } from "./run.ts";

export const repository = resolve(import.meta.dirname, "../..");

/** Go's build cache follows XDG_CACHE_HOME, which runs here replace; a cold one costs many seconds. */
export const GOCACHE = process.env.GOCACHE ?? join(homedir(), ".cache/go-build");

/** `file` is relative to the project's root; `line` and `column` count from 1. */
export interface Finding {
  file: string;
  line: number;
  column: number;
  severity: "error" | "warning";
  code?: string;
  message: string;
}

/** The project's own TypeScript, else the one that Sextant comes with. */
export function typescriptOf(root) {
  const own = join(root, "node_modules/typescript");
  return existsSync(own) ? own : join(repository, "node_modules/typescript");
}

function findingsIn(output, pattern, root) {
  return [...output.matchAll(pattern)].map(({ groups }) => ({
    file: relative(root, resolve(root, groups.file)),
    line: Number(groups.line),
    column: Number(groups.column ?? 1),
    severity: groups.severity ?? "error",
    code: groups.code,
    message: groups.message,
  }));
}

/** A checker that failed and named no error has not judged anything. */
function explained(findings, { code, stdout, stderr }) {
  if (code === 0 || findings.some((finding) => finding.severity === "error")) return findings;
  throw new Error(`The checker exited with ${code} and named no error:\n${stderr}${stdout}`);
}

async function typescript(root) {
  const args = [join(typescriptOf(root), "bin/tsc"), "--noEmit", "--pretty", "false"];
  const result = await run("node", args, { cwd: root, accept: [0, 1, 2] });
  const pattern = /^(?<file>\S.*?)\((?<line>\d+),(?<column>\d+)\): error TS(?<code>\d+): (?<message>.*)$/gm;
  return explained(findingsIn(result.stdout, pattern, root), result);
}

async function python(root) {
  const args = [join(repository, "node_modules/basedpyright/index.js"), "--outputjson"];
  const { stdout } = await run("node", args, { cwd: root, accept: [0, 1] });
  return JSON.parse(stdout)
    .generalDiagnostics.filter(({ severity }) => severity !== "information")
    .map(({ file, range, severity, rule, message }) => ({
      file: relative(root, file),
      line: range.start.line + 1,
      column: range.start.character + 1,
      severity,
      code: rule,
      message,
    }));
}

/** Compiles every package and its tests without linking; `-e` lifts the compiler's limit of ten errors. */
async function go(root) {
  const args = ["list", "-export", "-test", "-gcflags=-e", "./..."];
  const result = await run("go", args, { cwd: root, env: { ...process.env, GOCACHE }, accept: [0, 1] });
  const pattern = /^(?<file>\S+\.go):(?<line>\d+):(?:(?<column>\d+):)? (?<message>.*)$/gm;
  return explained(findingsIn(result.stderr, pattern, root), result);
}

async function rust(root, scratch) {
  const args = ["check", "--offline", "--workspace", "--all-targets", "--keep-going", "--message-format=json"];
  const result = await run("cargo", [...args, "--target-dir", scratch], { cwd: root, accept: [0, 101] });
  const findings = [];
  for (const line of result.stdout.split("\n").filter(Boolean)) {
    const { message } = JSON.parse(line);
    let span = message?.spans.find((candidate) => candidate.is_primary);
    if (!span || !["error", "warning"].includes(message.level)) continue;
    while (span.expansion && !existsSync(resolve(root, span.file_name))) span = span.expansion.span;
    findings.push({
      file: relative(root, resolve(root, span.file_name)),
      line: span.line_start,
      column: span.column_start,
      severity: message.level,
      code: message.code?.code,
      message: message.message,
    });
  }
  return explained(findings, result);
}

async function c(root) {
  const pattern = /^(?<file>[^:\n]+):(?<line>\d+):(?<column>\d+): (?:fatal )?(?<severity>error): (?<message>.*)$/gm;
  const findings = [];
  for (const entry of JSON.parse(readFileSync(join(root, "compile_commands.json"), "utf8"))) {
    const [compiler, ...args] = entry.arguments;
    const result = await run(compiler, [...args, "-fsyntax-only"], { cwd: entry.directory, accept: [0, 1] });
    findings.push(...explained(findingsIn(result.stderr, pattern, root), result));
  }
  return findings;
}

const CHECKERS = { typescript, python, go, rust, c };

/** Every error and warning, once. `scratch` is a folder outside the project for build output. */
export async function check(language, root, scratch): Promise<Finding[]> {
  const findings = await CHECKERS[language](root, scratch);
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}

/** The sorted `file:line` of each line with an error. Servers and checkers word messages differently. */
export function errorLines(findings): string[] {
  const errors = findings.filter(({ severity }) => severity === "error");
  return [...new Set<string>(errors.map(({ file, line }) => `${file}:${line}`))].sort();
}
