import { existsSync } from "node:fs";
import { basename } from "node:path";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser/lib/esm/main.js";
import type { Diagnose } from "#analysis/diagnostics/on-server.ts";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { checkEach, openIfUnknown, whileOpen } from "#analysis/diagnostics/pull.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { Call } from "#lsp-client/call.ts";
import { groupBy, listSome } from "#lsp-client/collections.ts";
import { lacksExtension } from "#lsp-client/files/shebang.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { mergeFindings, pointAt } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Checker } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { withoutFalseComponentErrors } from "./component-imports.ts";
import { IndirectPackages } from "./indirect-packages.ts";
import type { Layouts } from "./layouts.ts";
import { keepLoaded } from "./layouts.ts";
import { MissingPackages } from "./missing-packages.ts";
import { errorsUnder } from "./other-manifests.ts";

/** Gets one file's diagnostics from the running server. */
export type AskFile = (client: Client, call: Call, path: string, hints: boolean) => Promise<Problem[]>;

// Something was expected or left open. The parser skips text to recover.
const SYNTAX_ERROR = /^(100[2359]|1010|1109|1110|1128|113[1-8]|1160|1161|1434)$/;

export function typescriptChecker(
  server: Server,
  code: CodeIndex,
  layouts: Layouts,
  askFile: AskFile,
): Required<
  Omit<
    Checker,
    | "checksEverything"
    | "drafts"
    | "fix"
    | "isSyntaxError"
    | "prefersDiskFor"
    | "unnamedUseTest"
    | "waitsFor"
    | "errorsStopBuild"
  >
> {
  const missing = new MissingPackages(server, code);
  const indirect = new IndirectPackages(server, code);
  const diagnose: Diagnose = async (client, call, paths, { hints = false }) => {
    const { documents } = client;
    const layout = paths.length > 1 ? await layouts.of(call, layouts.configsOf(paths)) : undefined;
    const isMember = (path: string) => !!layout?.owners.has(path);
    const isGlobal = (path: string) => code.links(path, documents.text(path))?.isGlobal ?? true;
    const ask = (path: string) => askFile(client, call, path, hints);
    const askOpened = (path: string) =>
      whileOpen(client, call, path, paths.length, () => {
        // Open files outside any project share one global scope, where their declarations would clash.
        const others = documents.paths.filter((other) => other !== path && !isMember(other));
        if (others.length > 0 && isGlobal(path)) {
          for (const other of others.filter(isGlobal)) documents.closeIfUnused(other, call);
        }
        return ask(path);
      });
    if (!layout) return checkEach(paths, askOpened);

    keepLoaded(client, call, layout);
    const askMember = (path: string) => openIfUnknown(client, call, path, paths.length, () => ask(path));
    const strays = groupBy(
      paths.filter((path) => !isMember(path)),
      isGlobal,
    );
    return mergeFindings([
      await checkEach(paths.filter(isMember), askMember),
      await checkEach(strays.get(false) ?? [], askOpened),
      await checkEach(strays.get(true) ?? [], askOpened, 1),
    ]);
  };

  const check = onServer(server, async (...args) => withoutFalseComponentErrors(await diagnose(...args), code));

  /** Files that no configuration holds, although one lies above them. */
  async function leftOut(call: Call, strays: string[]): Promise<string[]> {
    const isComponent = (path: string) => path.endsWith(".vue");
    const suspects = strays.filter((path) => {
      const config = !isComponent(path) && existsSync(path) && layouts.nearestConfig(path);
      return config && !layouts.hasOutdatedFiles(config) && !lacksExtension(basename(path));
    });
    if (suspects.length === 0) return [];
    // A configuration further up may include it, and the compiler lists neither components nor what only they import.
    const { projects } = await layouts.of(call, layouts.configsAbove(suspects));
    const takesComponents = server.config.fileTypes.includes(".vue");
    return suspects.filter(
      (path) =>
        !projects.some(({ config, files }) => files.has(path) || layouts.hasOutdatedFiles(config)) &&
        !(takesComponents && code.imports.dependents([path]).some(isComponent)),
    );
  }

  return {
    async check(call, paths, request) {
      const findings = await check(call, paths, request);
      const sources = paths.filter((path) => server.handles(path));
      if (!sources.some((path) => missing.concerns(path))) return findings;
      const { projects, owners } = await layouts.of(call, layouts.configsOf(sources));
      const nearest = (path: string) => projects.find(({ config }) => config === layouts.nearestConfig(path));
      return missing.explain(findings, sources, (path) => (owners.get(path) ?? nearest(path))?.problems ?? []);
    },
    environmentProblem: async () => missing.problem,
    errorsUnder: (call, paths, overlay) => errorsUnder({ server, code, layouts }, call, paths, overlay),
    followsImports: true,
    hidesCode: (problem) => SYNTAX_ERROR.test(problem.code ?? ""),

    async manifestProblems(call, paths, request) {
      const { projects, owners } = await layouts.of(call, layouts.configsOf(paths));
      const strays = paths.filter((path) => !owners.has(path) && server.handles(path));
      indirect.followFrom(strays);
      const problems = projects.flatMap((project) => project.problems);
      const own = problems.filter((problem) => !missing.isNotFound(problem));
      // Without its base, a configuration may include other files than it will.
      const outside = own.length < problems.length || !request?.isReport ? [] : await leftOut(call, strays);
      if (outside.length > 0)
        call.notes.add(
          `No tsconfig.json includes ${listSome(outside)}, so the project's paths, types and options do not apply there.`,
        );
      return [...own, ...paths.flatMap((path) => syntaxErrorsOfPackage(server, path))];
    },
  };
}

function syntaxErrorsOfPackage({ sources }: Server, path: string): Problem[] {
  const source = basename(path) === "package.json" ? sources.read(path) : undefined;
  const errors: ParseError[] = [];
  if (source) parse(source.text, errors, { disallowComments: true });
  return errors.slice(0, 1).map(({ error, offset }) => {
    const start = source?.document.positionAt(offset) ?? pointAt().start;
    return {
      path,
      range: { start, end: start },
      severity: "error",
      message: `Not JSON: ${printParseErrorCode(error)}`,
    };
  });
}
