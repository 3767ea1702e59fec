import { groupBy } from "#lsp-client/collections.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { covers, type Span } from "#lsp-client/protocol/places.ts";
import { locate } from "../queries/ask.ts";
import type { Target } from "../queries/navigation.ts";
import { clientFor } from "../queries/navigator.ts";
import { askEverywhere, type Question } from "../queries/reach.ts";
import type { Scope } from "../workspace.ts";
import type { Account } from "./account.ts";
import { accountFor } from "./account.ts";
import { aliasesIn } from "./aliases.ts";
import { distantMentions } from "./distant.ts";
import type { Occurrence, Possible } from "./rules.ts";
import { type Subject, subjectOf } from "./subject.ts";

/** Every occurrence of a symbol's name that is not another symbol's. What is out of reach is in the call's gaps. */
export interface Occurrences {
  subject: Subject;
  /** It and what must share its name, with their declarations. */
  confirmed: Span[];
  /** The likeliest first. */
  possible: Possible[];
  /** In comments, documents and prose. */
  mentions: Span[];
  /** Whether it is a local variable or a parameter. */
  isLocal: boolean;
}

/** Answers "what uses this?". The text finds the candidates, the syntax says what each is, and the server what it means. */
export async function occurrences(scope: Scope, target: Target): Promise<Occurrences> {
  const client = await clientFor(scope, target.path, "textDocument/references");
  const found = await usesOf(scope, await subjectOf(scope, client, target));
  if (!found.isLocal) return found;
  const { subject, confirmed, possible, mentions } = found;
  const distant = distantMentions(scope, subject, [...confirmed, ...possible, ...mentions]);
  return { ...found, mentions: [...mentions, ...distant] };
}

export async function usesOf(scope: Scope, subject: Subject): Promise<Occurrences> {
  const { call } = scope;
  const question: Question<Span[]> = {
    ask: (client, at) => locate(client, call, "references", at),
    spansOf: (spans) => spans,
  };
  const search = async () => {
    const given = (await askOfSubject(scope, subject, question)).flat();
    const hits = (await subject.rules.trueReferences?.(given)) ?? given;
    return { hits, account: await accountFor(scope, subject, hits) };
  };
  const first = await search();
  // Some servers search only the files that are open, as those that were asked about now are.
  const { hits, account } = first.account.hasOpenedUses ? await search() : first;
  // An import that the server missed can give the symbol a further name.
  const givesAlias = ([path, spans]: [string, Span[]]) => aliasesIn(scope.workspace, path, spans).length > 0;
  if (![...groupBy(account.missed, ({ path }) => path)].some(givesAlias)) return toOccurrences(subject, hits, account);
  const known = [...hits, ...account.missed.filter(({ path }) => !isNotebook(path))];
  return toOccurrences(subject, known, await accountFor(scope, subject, known));
}

/** For a narrower question than references: accounts for the text besides the places that a server has `given` to it. */
export async function besides(
  scope: Scope,
  subject: Subject,
  given: Span[],
  isSought: (occurrence: Occurrence) => boolean,
): Promise<Occurrences> {
  return toOccurrences(subject, [], await accountFor(scope, subject, given, { isSought }));
}

function toOccurrences(
  subject: Subject,
  hits: Span[],
  { missed, possible, mentions, generated, isLocal }: Account,
): Occurrences {
  const confirmed = [...hits.filter(({ path }) => !isNotebook(path)), ...missed];
  return { subject, confirmed, possible, mentions: [...mentions, ...generated], isLocal };
}

/** Asks about a symbol, and about each of its kin that the server takes for another. The first reply is the symbol's. */
export async function askOfSubject<Reply>(scope: Scope, subject: Subject, question: Question<Reply>): Promise<Reply[]> {
  const { client, name, at } = subject;
  return withKin(scope, subject, question, await askEverywhere(scope, client, { ...at, name }, question));
}

/** The `given` replies, and those about the kin that they do not cover. */
export async function withKin<Reply>(
  scope: Scope,
  { client, name, kin, definitions }: Subject,
  question: Question<Reply>,
  given: Reply[],
): Promise<Reply[]> {
  const replies = [...given];
  // The kin can include the symbol's own declaration, which a reply about calls does not list.
  const spans = [...replies.flatMap(question.spansOf), ...(definitions.length === 1 ? definitions : [])];
  for (const relative of kin) {
    if (covers(spans, relative) || !client.service.handles(relative.path) || isNotebook(relative.path)) continue;
    // A server may decline a declaration that is outside its build. The text still finds that one's uses.
    const more = await askEverywhere(scope, client, { ...relative, name }, question).catch((error) =>
      isFailure(error, "refused", "server") ? [] : Promise.reject(error),
    );
    replies.push(...more);
    for (const span of more.flatMap(question.spansOf)) spans.push(span);
  }
  return replies;
}
