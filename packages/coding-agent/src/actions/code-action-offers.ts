import { createHash } from "node:crypto";
import type { CodeAction, Range } from "vscode-languageserver-protocol";
import { CodeActionRequest } from "vscode-languageserver-protocol";
import { checkOn } from "#analysis/diagnostics/check.ts";
import { serversFor } from "#analysis/queries/navigator.ts";
import { pipelined, uniqueBy } from "#lsp-client/collections.ts";
import { SextantError } from "#lsp-client/errors.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Context } from "../action.ts";
import { namedFile } from "../target/files.ts";
import { lineAt } from "../target/on-line.ts";
import { resolveTarget } from "../target/target.ts";

const MOST_FIXED = 20;

export interface Offer {
  client: Client;
  action: CodeAction;
  /** What makes it the same action in another listing: a digest, a space, and its title. */
  identity: string;
}

/** A symbol, a line, or a whole file. */
interface Site {
  path: string;
  range: Range;
  line?: number;
  /** The line's text, which an action that comes without its edit was offered for. */
  text?: string;
}

/** What every server of a file offers at the place that the call names, quick fixes first. */
export async function offersAt(context: Context): Promise<{ offers: Offer[]; place: string }> {
  const site = await siteOf(context);
  const servers = serversFor(context, site.path, { linters: true });
  const asked = servers.filter((server) => !server.parts.workarounds?.declines?.("textDocument/codeAction", site.path));
  const offers = (await Promise.all(asked.map((server) => offersOf(context, server, site)))).flat();
  if (!asked.some((server) => server.running?.capabilities.supports("textDocument/codeAction"))) {
    throw new SextantError("unsupported", `${servers.map(({ name }) => name).join(" and ")} offers no code actions.`);
  }
  const rank = ({ action }: Offer) => (action.kind?.startsWith("quickfix") ? (action.isPreferred ? 0 : 1) : 2);
  return {
    offers: uniqueBy(offers, (offer) => offer.identity).sort((a, b) => rank(a) - rank(b)),
    place: `${site.path}:${site.line}`,
  };
}

async function siteOf(context: Context): Promise<Site> {
  const { params, workspace } = context;
  if (params.symbol !== undefined) {
    const { path, position, name } = await resolveTarget(context);
    const range = { start: position, end: { ...position, character: position.character + name.length } };
    return { path, range, line: position.line, text: workspace.sources.read(path)?.line(position.line) };
  }
  const { path, source } = namedFile(context);
  if (params.line === undefined) {
    return { path, range: { start: { line: 0, character: 0 }, end: source.document.positionAt(source.text.length) } };
  }
  const [line, text] = [params.line - 1, lineAt(path, source, params.line)];
  const start = { line, character: Math.max(0, text.search(/\S/)) };
  return { path, range: { start, end: { line, character: text.length } }, line, text };
}

async function offersOf(context: Context, server: Server, { path, range, line, text }: Site): Promise<Offer[]> {
  const { call } = context;
  const client = await server.client(call);
  const textDocument = { uri: client.documents.open(call, path) };
  // Checked first, because some servers register their actions only after they have started.
  const { problems, unchecked } = await checkOn(context, server, [path], { hints: true });
  if (!client.capabilities.supports("textDocument/codeAction")) return [];
  for (const { reason, why } of unchecked) {
    if (why === "failed") call.gaps.add({ kind: "fixes missing", cause: reason });
  }
  const isHere = ({ range: { start, end }, severity }: Problem) =>
    line === undefined ? severity !== "hint" : start.line <= line && line <= end.line;
  const here = problems.filter((problem) => problem.path === path && isHere(problem));
  if (here.length > MOST_FIXED) {
    call.notes.add(`Fixes are listed for the first ${MOST_FIXED} of ${here.length} diagnostics. Pass line for others.`);
  }
  const questions = [
    ...here.slice(0, MOST_FIXED).map(({ original, range, message }) => ({
      range,
      context: { diagnostics: [original ?? { range, message }], only: ["quickfix"] },
    })),
    { range, context: { diagnostics: [], ...(line === undefined && { only: ["source"] }) } },
  ];
  const replies = await pipelined(questions, (question) =>
    client.request(call, CodeActionRequest.type, { textDocument, ...question }),
  );
  return replies
    .flatMap((reply) => reply ?? [])
    .map((item) => (typeof item.command === "string" ? { title: item.title, command: item } : item) as CodeAction)
    .filter((action) => !action.disabled)
    .map((action) => {
      // Without the documents' versions, which rise although the text stays.
      const traits = JSON.stringify([server.name, action.kind, action.edit, text], (key, value) =>
        key === "version" ? undefined : value,
      );
      return { client, action, identity: `${createHash("sha256").update(traits).digest("base64")} ${action.title}` };
    });
}
