import type { CodeAction } from "vscode-languageserver-protocol";
import { CodeActionResolveRequest, ExecuteCommandRequest } from "vscode-languageserver-protocol";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import type { Action, Context } from "../action.ts";
import { checkUnsaved, nearest, needsDisk } from "../checks/added-errors.ts";
import { verifyOnDisk } from "../checks/verdict.ts";
import { plural } from "../render/budget.ts";
import type { Change, Unchanged } from "../render/changes.ts";
import { renderChange } from "../render/changes.ts";
import type { Rendered } from "../render/view.ts";
import type { CodeActionDetail } from "../result.ts";
import { type Offer, offersAt } from "./code-action-offers.ts";
import { collectingEdits, type Prepared, refusal, write } from "./write.ts";

const KEPT_LISTINGS = 200;

interface Listing {
  kind: "listing";
  actions: CodeActionDetail[];
  wasAskedToApply: boolean;
}

export const codeActions: Action<Change | Unchanged | Listing> = {
  name: "code_actions",
  summary: "List or apply fixes",
  examples: ["src/cart.ts --line 12", "src/cart.ts --line 12 --query 0 --apply"],
  takes: ["file", "line", "symbol", "query", "apply"],
  writes: "when chosen",
  run,
  render: (answer, view) => (answer.kind === "listing" ? renderListing(answer) : renderChange(answer, view)),
};

function run(context: Context): Promise<Change | Unchanged | Listing> {
  const { params, listings, caller } = context;
  return write<Unchanged | Listing>(context, async () => {
    const { offers, place } = await offersAt(context);
    const key = `${caller.id}:${place}`;
    const remember = (listing: string[]) => {
      listings.delete(key);
      listings.set(key, listing);
      if (listings.size > KEPT_LISTINGS) listings.delete(listings.keys().next().value ?? "");
    };
    const query = params.query?.trim();
    if (!params.apply || !query) {
      const listed = offers.filter(({ action }) => !query || isOfKind(action, query.toLowerCase()));
      remember(listed.map(({ identity }) => identity));
      const actions = listed.map(({ action }, number) => ({ number, title: action.title, kind: action.kind }));
      return { kind: "listing", actions, wasAskedToApply: !!params.apply };
    }

    const identities = offers.map(({ identity }) => identity);
    if (/^\d+$/.test(query)) return prepare(context, numbered(Number(query), offers, listings.get(key) ?? identities));
    const fitting = titled(query.toLowerCase(), offers);
    if (fitting.length === 1 && fitting[0]) return prepare(context, fitting[0]);
    // Numbers that were given out keep their meaning, and new offers get new ones.
    const listing = [...new Set([...(listings.get(key) ?? []), ...identities])];
    remember(listing);
    const shown = fitting.length > 0 ? fitting : offers;
    const lines = shown.map(({ identity, action }) => `\n${listing.indexOf(identity)}: ${action.title}`).join("");
    const fault = fitting.length > 0 ? "fits several actions" : "is in no action's title";
    throw refusal(
      `${JSON.stringify(query)} ${fault}. ${lines ? `Pass a number as query:${lines}` : "None is on offer."}`,
    );
  });
}

function isOfKind({ kind, title }: CodeAction, query: string): boolean {
  return !!kind?.toLowerCase().startsWith(query) || title.toLowerCase().includes(query);
}

function numbered(number: number, offers: Offer[], listing: string[]): Offer {
  const listed = listing[number];
  if (!listed) throw refusal(`There is no action ${number}: ${listing.length} were listed here, numbered from 0.`);
  const offer = offers.find(({ identity }) => identity === listed);
  if (offer) return offer;
  const title = listed.slice(listed.indexOf(" ") + 1);
  throw refusal(`Action ${number} of the last listing (${title}) is no longer on offer. List them again.`);
}

/** A whole title wins over the longer ones that hold it. */
function titled(query: string, offers: Offer[]): Offer[] {
  const fitting = offers.filter(({ action }) => action.title.toLowerCase().includes(query));
  const exact = fitting.filter(({ action }) => action.title.toLowerCase() === query);
  return exact.length > 0 ? exact : fitting;
}

async function prepare(context: Context, { client, action: offered }: Offer): Promise<Prepared | Unchanged> {
  const { call, workspace } = context;
  const mayResolve =
    !offered.edit &&
    client.capabilities.options<{ resolveProvider: boolean }>("textDocument/codeAction")?.resolveProvider;
  const action = (mayResolve && (await client.request(call, CodeActionResolveRequest.type, offered))) || offered;
  const plan = new EditPlan(workspace.root);
  if (action.edit) plan.add(action.edit);
  const { command } = action;
  // Some commands are meant for an editor, such as starting a rename of what was extracted.
  const commands = client.capabilities.options<{ commands: string[] }>("workspace/executeCommand")?.commands;
  const known = command && (await workspace.serverOf(client).parts.workarounds?.commandEdit?.(client, call, command));
  if (known) plan.add(known);
  else if (command && (commands?.includes(command.command) || !action.edit)) {
    await collectingEdits(client, call, plan, () =>
      client.request(call, ExecuteCommandRequest.type, { command: command.command, arguments: command.arguments }),
    );
  }
  if (plan.isEmpty) return { kind: "unchanged", reason: `"${action.title}" changes no file.` };

  const change: Prepared = { kind: "change", label: `"${action.title}"`, plan, problems: [] };
  const edited = plan.files.map(({ path, from }) => from ?? path);
  const paths = [...edited, ...nearest(context, workspace.dependents(context.router, edited))];
  const request = { plan, paths, isOptional: true };
  if (!needsDisk(context, request)) return { ...change, problems: (await checkUnsaved(context, request)).added };
  return { ...change, verify: await verifyOnDisk(context, change, request, ({ added }) => added) };
}

function renderListing({ actions, wasAskedToApply }: Listing): Rendered {
  const lead = wasAskedToApply ? "Nothing was applied, since query is missing. " : "";
  const head =
    actions.length === 0
      ? "No code actions here."
      : `${plural(actions.length, "code action")}. To apply one, pass apply: true and its number as query.`;
  const rows = actions.map(({ number, title, kind }) => ({
    text: `${number}: ${title.slice(0, 300)}${kind ? ` [${kind}]` : ""}`,
  }));
  return { head: lead + head, rows, details: { applied: false, codeActions: actions } };
}
