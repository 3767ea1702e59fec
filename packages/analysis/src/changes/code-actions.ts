import { createHash } from "node:crypto";
import type { CodeAction, Range } from "vscode-languageserver-protocol";
import { CodeActionRequest, CodeActionResolveRequest, ExecuteCommandRequest } from "vscode-languageserver-protocol";
import { pipelined, uniqueBy } from "#lsp-client/collections.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { SextantError } from "#lsp-client/errors.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { checkOn } from "../diagnostics/check.ts";
import { serversFor } from "../queries/navigator.ts";
import type { Scope } from "../workspace.ts";
import { collectingEdits, reportNotebooks, stageEdit } from "./server-edits.ts";
import { refusal } from "./verdict.ts";

const MOST_FIXED = 20;

export interface Offer {
  client: Client;
  action: CodeAction;
  /** What makes it the same action in another listing: a digest, a space, and its title. */
  identity: string;
}

/** A symbol, a line, or a whole file. */
export interface Site {
  path: string;
  range: Range;
  line?: number;
  /** The line's text, which an action that comes without its edit was offered for. */
  text?: string;
}

/** What every server of a file offers at a site, quick fixes first. */
export async function offersAt(scope: Scope, site: Site): Promise<Offer[]> {
  const servers = serversFor(scope, site.path, { linters: true });
  const asked = servers.filter((server) => !server.parts.workarounds?.declines?.("textDocument/codeAction", site.path));
  const offers = (await Promise.all(asked.map((server) => offersOf(scope, server, site)))).flat();
  if (!asked.some((server) => server.running?.capabilities.supports("textDocument/codeAction"))) {
    throw new SextantError("unsupported", `${servers.map(({ name }) => name).join(" and ")} offers no code actions.`);
  }
  const rank = ({ action }: Offer) => (action.kind?.startsWith("quickfix") ? (action.isPreferred ? 0 : 1) : 2);
  return uniqueBy(offers, (offer) => offer.identity).sort((a, b) => rank(a) - rank(b));
}

async function offersOf(scope: Scope, server: Server, { path, range, line, text }: Site): Promise<Offer[]> {
  const { call } = scope;
  const client = await server.client(call);
  const textDocument = { uri: client.documents.open(call, path) };
  // Checked first, because some servers register their actions only after they have started.
  const { problems, unchecked } = await checkOn(scope, server, [path], { hints: true });
  if (!(await client.offers(call, "textDocument/codeAction"))) return [];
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

/** Stages an action's edit and those of its command. `destination` is the file that an action which moves code must use. */
export async function planCodeAction(scope: Scope, offer: Offer, destination?: string): Promise<EditPlan> {
  const { call, workspace } = scope;
  const { client, action: offered } = offer;
  const mayResolve =
    !offered.edit &&
    client.capabilities.options<{ resolveProvider: boolean }>("textDocument/codeAction")?.resolveProvider;
  const { edit, command, title } =
    (mayResolve && (await client.request(call, CodeActionResolveRequest.type, offered))) || offered;
  const { workarounds } = workspace.serverOf(client).parts;
  const plan = new EditPlan(workspace.root);
  if (destination) {
    const moving = command && (await workarounds?.moveToFile?.(client, call, command, destination));
    if (!moving) throw refusal(`"${title}" would ignore new_name. Apply it without, then use rename or rename_file.`);
    stageEdit(client, call, plan, moving);
  } else {
    if (edit) stageEdit(client, call, plan, edit);
    // Some commands are meant for an editor, such as starting a rename of what was extracted.
    const commands = client.capabilities.options<{ commands: string[] }>("workspace/executeCommand")?.commands;
    const known = command && (await workarounds?.commandEdit?.(client, call, command));
    if (known) stageEdit(client, call, plan, known);
    else if (command && (commands?.includes(command.command) || !edit)) {
      await collectingEdits(client, call, plan, () =>
        client.request(call, ExecuteCommandRequest.type, { command: command.command, arguments: command.arguments }),
      );
    }
  }
  reportNotebooks(call, plan.skippedNotebooks);
  return plan;
}
