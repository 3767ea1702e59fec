import { existsSync } from "node:fs";
import type { Diagnose } from "#analysis/diagnostics/on-server.ts";
import { onServer } from "#analysis/diagnostics/on-server.ts";
import { checkEach, openIfUnknown, whileOpen } from "#analysis/diagnostics/pull.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { Call } from "#lsp-client/call.ts";
import { groupBy, listSome } from "#lsp-client/collections.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { mergeFindings } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Checker } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { withoutFalseComponentErrors } from "./component-imports.ts";
import type { Layouts } from "./layouts.ts";
import { keepLoaded } from "./layouts.ts";

/** Gets one file's diagnostics from the running server. */
export type AskFile = (client: Client, call: Call, path: string, hints: boolean) => Promise<Problem[]>;

// Something was expected or left open. The parser skips text to recover.
const SYNTAX_ERROR = /^(100[2359]|1010|1109|1110|1128|113[1-8]|1160|1161|1434)$/;

export function typescriptChecker(
  server: Server,
  code: CodeIndex,
  layouts: Layouts,
  askFile: AskFile,
): Required<Omit<Checker, "checksEverything" | "drafts" | "environmentProblem">> {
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

  return {
    check: onServer(server, async (...args) => withoutFalseComponentErrors(await diagnose(...args), code)),
    followsImports: true,
    hidesCode: (problem) => SYNTAX_ERROR.test(problem.code ?? ""),

    async manifestProblems(call, paths) {
      const { projects, owners } = await layouts.of(call, layouts.configsOf(paths));
      const leftOut = paths.filter((path) => {
        const config = !owners.has(path) && server.handles(path) && existsSync(path) && layouts.nearestConfig(path);
        return config && !layouts.hasOutdatedFiles(config);
      });
      if (leftOut.length > 0)
        call.notes.add(
          `No tsconfig.json includes ${listSome(leftOut)}, so the project's paths, types and options do not apply there.`,
        );
      return projects.flatMap((project) => project.problems);
    },
  };
}
