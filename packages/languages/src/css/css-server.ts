import { byTheProtocol } from "#analysis/diagnostics/on-server.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";
import type { Checker, Overlay } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { allowingTailwind, usesTailwind } from "./tailwind.ts";

const AFTER_IMPORT = /(?<=^\s*@import\s.*["')]\s+)((source|prefix|theme)\([^()]*\)|important\b|reference\b)/g;
const ARGUMENTS = /(?<=\b(theme|screen))\([^()]*\)/g;

/** Blanks the calls of Tailwind's functions on the lines where the server's parser stumbled, keeping every position. */
function withoutCalls(server: Server, errors: Problem[], shown: Overlay): Overlay {
  const overlay = new Map(shown);
  const blank = (call: string) => " ".repeat(call.length);
  for (const { path, range } of errors) {
    const lines = (overlay.get(path) ?? server.sources.read(path)?.text ?? "").split("\n");
    const line = lines[range.start.line] ?? "";
    const blanked = line.replace(AFTER_IMPORT, blank).replace(ARGUMENTS, blank);
    if (blanked !== line && usesTailwind(server, path))
      overlay.set(path, lines.with(range.start.line, blanked).join("\n"));
  }
  return overlay;
}

function checkerOf(server: Server): Checker {
  const plain = byTheProtocol(server);
  const check: Checker["check"] = async (call, paths, request) => {
    const findings = await plain.check(call, paths, request);
    const shown = request.overlay ?? new Map<string, string>();
    const errors = findings.problems.filter(({ severity }) => severity === "error");
    const overlay = withoutCalls(server, errors, shown);
    const isSame = [...overlay].every(([path, text]) => shown.get(path) === text);
    return isSame ? allowingTailwind(server, findings) : check(call, paths, { ...request, overlay });
  };
  return { ...plain, check };
}

export const cssLanguageServer: ServerAdapter = {
  programs: ["vscode-css-language-server", "vscode-css-languageserver"],
  inputs: { alsoReads: /[\\/]tailwind\.config\.\w+$/ },
  attach: (server) => ({ checker: checkerOf(server) }),
};
