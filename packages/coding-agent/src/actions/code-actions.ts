import type { CodeAction, Command, Range } from "vscode-languageserver-protocol";
import {
  type Client,
  checkOn,
  EditPlan,
  type Problem,
  pipelined,
  type Server,
  SextantError,
  serversFor,
  uniqueBy,
} from "../../../lsp-client/src/index.ts";
import type { Answer, Context } from "../answer.ts";
import { errorsAddedBy } from "../checks/added-errors.ts";
import { namedFile } from "../target/files.ts";
import { lineAt } from "../target/on-line.ts";
import { resolveTarget } from "../target/target.ts";
import { diskCheck } from "./rename-file.ts";
import { collectingEdits, type Prepared, refusal, write } from "./write.ts";

const KEPT_LISTINGS = 200;
const FIXED_PER_FILE = 20;

interface Offer {
  client: Client;
  action: CodeAction;
  /** What makes it the same action in another listing. */
  identity: string;
}

export function codeActions(context: Context): Promise<Answer> {
  const { params, listings, caller } = context;
  return write(context, async () => {
    const { offers, place } = await offersAt(context);
    const key = `${caller.id}:${place}`;
    if (params.apply && params.query !== undefined)
      return prepare(context, choose(params.query.trim(), offers, listings.get(key)));
    const kind = params.query?.toLowerCase();
    const listed = offers.filter(
      ({ action }) => !kind || action.kind?.toLowerCase().startsWith(kind) || action.title.toLowerCase().includes(kind),
    );
    listings.delete(key);
    listings.set(
      key,
      listed.map((offer) => offer.identity),
    );
    if (listings.size > KEPT_LISTINGS) listings.delete(listings.keys().next().value ?? "");
    const actions = listed.map(({ action }, number) => ({ number, title: action.title, kind: action.kind }));
    return { kind: "code actions", actions, wasAskedToApply: !!params.apply };
  });
}

async function offersAt(context: Context): Promise<{ offers: Offer[]; place: string }> {
  const { call, params, workspace } = context;
  const target = params.symbol === undefined ? undefined : await resolveTarget(context);
  const path = target?.path ?? namedFile(context).path;
  const source = workspace.sources.read(path);
  const line = target?.position.line ?? (params.line === undefined ? undefined : params.line - 1);
  let range: Range = {
    start: { line: 0, character: 0 },
    end: source?.document.positionAt(source.text.length) ?? { line: 0, character: 0 },
  };
  if (target)
    range = {
      start: target.position,
      end: { ...target.position, character: target.position.character + target.name.length },
    };
  else if (line !== undefined && source) {
    const content = lineAt(path, source, line + 1);
    range = { start: { line, character: Math.max(0, content.search(/\S/)) }, end: { line, character: content.length } };
  }
  const ask = async (server: Server): Promise<Offer[]> => {
    const client = await server.client(call);
    if (!client.capabilities.supports("textDocument/codeAction")) return [];
    const textDocument = { uri: client.documents.open(call, path) };
    const { problems, unchecked } = await checkOn(server, call, [path], { hints: true });
    for (const { reason, why } of unchecked)
      if (why === "failed") call.gaps.add(`Fixes for diagnostics may be missing: ${reason}`);
    const isHere = (problem: Problem) =>
      problem.path === path &&
      (line === undefined
        ? problem.severity !== "hint"
        : problem.range.start.line <= line && line <= problem.range.end.line);
    const here = problems.filter(isHere).slice(0, FIXED_PER_FILE);
    const questions = [
      ...here.map(({ original, range, message }) => ({
        range,
        context: { diagnostics: [original ?? { range, message }], only: ["quickfix"] },
      })),
      { range, context: { diagnostics: [], ...(line === undefined && { only: ["source"] }) } },
    ];
    const replies = await pipelined(questions, (question) =>
      client.request<(CodeAction | Command)[] | null>(call, "textDocument/codeAction", { textDocument, ...question }),
    );
    return replies
      .flatMap((reply) => reply ?? [])
      .map(
        (item): CodeAction =>
          typeof item.command === "string" ? { title: item.title, command: item as Command } : (item as CodeAction),
      )
      .filter((action) => !action.disabled)
      .map((action) => ({
        client,
        action,
        identity: JSON.stringify([
          server.name,
          action.kind,
          action.title,
          action.edit,
          line !== undefined && source?.line(line),
        ]),
      }));
  };
  const servers = serversFor(call, path, { linters: true });
  const offers = uniqueBy((await Promise.all(servers.map(ask))).flat(), (offer) => offer.identity);
  if (!servers.some((server) => server.running?.capabilities.supports("textDocument/codeAction"))) {
    throw new SextantError("unsupported", `${servers.map(({ name }) => name).join(" and ")} offers no code actions.`);
  }
  const rank = ({ action }: Offer) => (action.kind?.startsWith("quickfix") ? (action.isPreferred ? 0 : 1) : 2);
  return { offers: offers.sort((a, b) => rank(a) - rank(b)), place: `${path}:${line}` };
}

function choose(query: string, offers: Offer[], listing = offers.map((offer) => offer.identity)): Offer {
  const list = (shown: Offer[]) => shown.map(({ action }) => `\n  ${action.title}`).join("");
  if (/^\d+$/.test(query)) {
    if (Number(query) >= listing.length)
      throw refusal(`There is no action ${query}: ${listing.length} were listed here, numbered from 0.`);
    const offer = offers.find(({ identity }) => identity === listing[Number(query)]);
    if (!offer) throw refusal(`Action ${query} of the last listing is no longer on offer. List them again.`);
    return offer;
  }
  const fitting = offers.filter(({ action }) => action.title.toLowerCase().includes(query.toLowerCase()));
  const exact = fitting.filter(({ action }) => action.title.toLowerCase() === query.toLowerCase());
  const [only, ...others] = exact.length > 0 ? exact : fitting;
  if (!only) throw refusal(`No action's title holds ${JSON.stringify(query)}. On offer:${list(offers) || " none."}`);
  if (others.length > 0)
    throw refusal(
      `${JSON.stringify(query)} fits several actions. Use more of one title, or list them and use its number:${list(fitting)}`,
    );
  return only;
}

async function prepare(context: Context, { client, action: offered }: Offer): Promise<Prepared> {
  const { call, workspace } = context;
  const mayResolve =
    !offered.edit &&
    client.capabilities.options<{ resolveProvider: boolean }>("textDocument/codeAction")?.resolveProvider;
  const action =
    (mayResolve && (await client.request<CodeAction | null>(call, "codeAction/resolve", offered))) || offered;
  const plan = new EditPlan(workspace.root);
  if (action.edit) plan.add(action.edit);
  const { command } = action;
  // Some commands are meant for an editor, such as starting a rename of what was extracted.
  const commands = client.capabilities.options<{ commands: string[] }>("workspace/executeCommand")?.commands;
  if (command && (commands?.includes(command.command) || !action.edit)) {
    await collectingEdits(client, call, plan, () =>
      client.request(call, "workspace/executeCommand", { command: command.command, arguments: command.arguments }),
    );
  }
  if (plan.isEmpty) return { kind: "unchanged", reason: `"${action.title}" changes no file.` };
  const change: Prepared = { kind: "change", label: `"${action.title}"`, plan, problems: [] };
  if (plan.files.some(({ kind }) => kind !== "edit")) {
    return {
      ...change,
      verify: await diskCheck({ ...context, params: { ...context.params, force: true } }, change, undefined),
    };
  }
  const edited = plan.files.map(({ path }) => path);
  return {
    ...change,
    problems: (await errorsAddedBy(context, plan, [...edited, ...workspace.dependents(call, edited, 1)])).added,
  };
}
