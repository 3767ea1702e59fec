import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Position } from "vscode-languageserver-protocol";
import { inShadow, layShadow, outOfShadow } from "#analysis/diagnostics/shadow.ts";
import type { Call } from "#lsp-client/call.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { canonical } from "#lsp-client/files/paths.ts";
import { documentOf, lineOf } from "#lsp-client/files/text.ts";
import type { Problem, Severity } from "#lsp-client/protocol/problem.ts";
import type { CommandLineAdapter } from "#lsp-client/servers/adapter.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import type { Finished } from "#lsp-client/servers/process.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { batches, rewriteCopies } from "./batches.ts";

/** Counted from 1, the column in code points. */
export interface Point {
  line?: number | null | undefined;
  column?: number | null | undefined;
}

export interface Finding {
  /** Absolute, or relative to where the linter ran. */
  path: string;
  start: Point;
  end: Point;
  severity: Severity;
  message: string;
  code: string | undefined;
}

export interface CommandLineLinter {
  program: string;
  /** The arguments before the files' paths. */
  args: string[];
  /** Those that make it write its safe fixes to the files. */
  fixArgs?: string[];
  /** Undefined when the linter did not check the files. */
  read(finished: Finished): Finding[] | undefined;
}

/** The JSON that a linter printed, or undefined. */
export function reportOf<Report>({ stdout }: Finished): Report | undefined {
  try {
    return JSON.parse(stdout);
  } catch {
    return undefined;
  }
}

function toProblem(service: Service, { start, end, ...finding }: Finding, overlay: Overlay | undefined): Problem {
  const unsaved = overlay?.get(finding.path);
  const document = unsaved === undefined ? service.sources.read(finding.path)?.document : documentOf(unsaved);
  const positionOf = (point: Point): Position => {
    const line = Math.max(0, (point.line ?? 1) - 1);
    const before = [...(document ? lineOf(document, line) : "")].slice(0, Math.max(0, (point.column ?? 1) - 1));
    return { line, character: before.join("").length };
  };
  return { ...finding, range: { start: positionOf(start), end: positionOf(end) }, source: service.name };
}

/** Arguments that start with a subcommand were written for running it another way. */
function optionsOf({ launch: { args } }: Service): string[] {
  return args[0]?.startsWith("-") ? args : [];
}

function fix(linter: CommandLineLinter, service: Service, call: Call, texts: Overlay): Promise<Overlay> {
  return rewriteCopies(texts, service.root, async (paths, cwd) => {
    const args = [...(linter.fixArgs ?? []), ...optionsOf(service), ...paths];
    const finished = await call.wait(service.run(service.launch.command, args, { cwd }), service.name);
    if (!linter.read(finished)) throw new SextantError("server", `${service.name} failed ${finished.ending}`);
  });
}

/** `view` is the folder under which the linter sees the file system; empty for the real one. */
async function lint(linter: CommandLineLinter, service: Service, call: Call, paths: string[], view: string) {
  const [{ command }, options] = [service.launch, optionsOf(service)];
  const cwd = inShadow(view, service.root);
  const findings: Finding[][] = [];
  for (const batch of batches(paths.map((path) => inShadow(view, path)))) {
    const finished = await call.wait(
      service.run(command, [...linter.args, ...options, ...batch], { cwd }),
      service.name,
    );
    const read = linter.read(finished);
    if (!read) throw new SextantError("server", `${service.name} failed ${finished.ending}`);
    findings.push(read);
  }
  return findings.flat().map((finding) => {
    const path = resolve(cwd, finding.path);
    return { ...finding, path: outOfShadow(view, path) };
  });
}

export function commandLineLinter(linter: CommandLineLinter): CommandLineAdapter {
  const check = async (service: Service, call: Call, paths: string[], overlay: Overlay | undefined) => {
    const view = overlay?.size ? canonical(mkdtempSync(join(tmpdir(), "sextant-lint-"))) : "";
    try {
      if (view && overlay) layShadow(view, overlay, [service.root]);
      const findings = await lint(linter, service, call, paths, view);
      return { problems: findings.map((finding) => toProblem(service, finding, overlay)), unchecked: [] };
    } finally {
      if (view) rmSync(view, { recursive: true, force: true });
    }
  };
  return {
    programs: [linter.program],
    isCommandLine: true,
    attach: (service) => ({
      checker: {
        check: (call, paths, { overlay }) => check(service, call, paths, overlay),
        ...(linter.fixArgs && { fix: (call: Call, texts: Overlay) => fix(linter, service, call, texts) }),
      },
    }),
  };
}
