import type { CodeAction } from "vscode-languageserver-protocol";
import { CodeActionKind, CodeActionRequest, CodeActionResolveRequest } from "vscode-languageserver-protocol";
import { append } from "#lsp-client/collections.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { applyReplacements, toReplacements } from "#lsp-client/edits/text-edits.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { documentOf } from "#lsp-client/files/text.ts";
import { textEditsOf } from "#lsp-client/protocol/places.ts";
import { Server } from "#lsp-client/servers/server.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { checkOn } from "../diagnostics/check.ts";
import type { Scope } from "../workspace.ts";
import type { Sweep } from "./sweep.ts";

/** Has each of the files' linters make its safe fixes, one after the other. */
export async function fixAll(scope: Scope, sweep: Sweep, paths: string[]): Promise<void> {
  const { workspace, call, router } = scope;
  const byService = new Map<Service, string[]>();
  for (const path of paths.filter((each) => !isNotebook(each))) {
    for (const { service, config, missing } of router.current(call, () => router.checkers(path))) {
      if (config.secondary || !(config.isLinter || service?.parts.checker?.fix)) continue;
      if (service) append(byService, service, path);
      else if (missing) await sweep.attempt([path], () => Promise.reject(new SextantError("unsupported", missing)));
    }
  }
  for (const [service, own] of byService) {
    const work = () =>
      service instanceof Server && !service.parts.checker?.fix
        ? fixOnServer(scope, sweep, service, own)
        : fixByProgram(scope, sweep, service, own);
    await workspace.visit(service, call, () => sweep.attempt(own, work));
  }
}

async function fixByProgram({ call }: Scope, sweep: Sweep, service: Service, paths: string[]): Promise<void> {
  service.use(call);
  const texts = new Map(paths.map((path) => [path, sweep.textOf(path)]));
  for (const [path, text] of (await service.parts.checker?.fix?.(call, texts)) ?? []) sweep.set(path, text);
}

async function fixOnServer(scope: Scope, sweep: Sweep, server: Server, paths: string[]): Promise<void> {
  const { call, workspace } = scope;
  // A linter that fails offers no fixes, just as for a clean file. Only its check tells the two apart.
  const { problems, unchecked } = await checkOn(scope, server, paths, { hints: true });
  const client = await server.client(call);
  if (!(await client.offers(call, "textDocument/codeAction"))) return;
  const withProblems = new Set(problems.map(({ path }) => path));
  for (const path of paths) {
    await sweep.attempt([path], async () => {
      const failure = unchecked.find((each) => each.path === path && each.why === "failed");
      if (failure) throw new SextantError("server", failure.reason);
      const text = sweep.textOf(path);
      if (!withProblems.has(path)) return sweep.set(path, text);
      const ask = async () => {
        const range = { start: { line: 0, character: 0 }, end: documentOf(text).positionAt(text.length) };
        const question = {
          textDocument: { uri: client.documents.open(call, path) },
          range,
          context: { diagnostics: [], only: [CodeActionKind.SourceFixAll] },
        };
        const offered = ((await client.request(call, CodeActionRequest.type, question)) ?? []) as CodeAction[];
        const fixes = offered.filter(({ kind }) => kind?.startsWith(CodeActionKind.SourceFixAll));
        return Promise.all(
          fixes.map((action) => (action.edit ? action : client.request(call, CodeActionResolveRequest.type, action))),
        );
      };
      const isSaved = workspace.sources.read(path)?.text === text;
      const actions = await (isSaved ? ask() : client.withOverlay(call, new Map([[path, text]]), ask));
      const edits = actions.flatMap(({ edit }) => (edit ? textEditsOf(edit) : [])).filter((edit) => edit.path === path);
      sweep.set(path, applyReplacements(text, toReplacements(text, edits)));
      client.documents.release(call);
    });
  }
}
