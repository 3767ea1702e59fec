import { append, groupBy, listSome, uniqueBy } from "#lsp-client/collections.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { isBuildOutput, isInside } from "#lsp-client/files/paths.ts";
import { isClosed, offsetsOfWord } from "#lsp-client/files/sources.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { covers, spanKey, startOf } from "#lsp-client/protocol/places.ts";
import { noteClosedFolders } from "../diagnostics/unlisted.ts";
import { type Pause, pacer } from "../pacing.ts";
import type { Declared } from "../queries/declared.ts";
import { wordAt } from "../queries/mentions.ts";
import { declaredAtPlace } from "../queries/outline.ts";
import type { Scope } from "../workspace.ts";
import { aliasesIn } from "./aliases.ts";
import { isDocument, isLockFile } from "./file-kinds.ts";
import { type Inquiry, judgeBySyntax } from "./judge.ts";
import { judgeCells } from "./notebooks.ts";
import { Reach } from "./reach.ts";
import { type Hit, type Open, Resolver } from "./resolve.ts";
import type { Occurrence, Possible, Reason, Verdict } from "./rules.ts";
import type { Subject } from "./subject.ts";
import { CODE_BYTES, filesHolding } from "./subject.ts";
import { occurrencesIn } from "./text.ts";

/** Past this size, or `CODE_BYTES` for code, a file is named in place of its lines, unless the server found uses in it. */
const TEXT_BYTES = 1024 * 1024;
const FILE_START = { line: 0, character: 0 };
const LIKELIEST_FIRST: Reason["kind"][] = [
  "convention",
  "built name",
  "outside build",
  "macro",
  "generated",
  "keyword",
];

/** What the text holds besides the places that the server gave. */
export interface Account {
  /** Uses and declarations that the server left out. */
  missed: Span[];
  /** The likeliest first. */
  possible: Possible[];
  mentions: Span[];
  /** Mentions in lock files and build output, which no change should edit. */
  generated: Span[];
  /** Whether the symbol is a local or a parameter, so that most text outside its scope was passed over. */
  isLocal: boolean;
  /** Whether asking about a file showed the server uses that it had not given. */
  hasOpenedUses: boolean;
}

interface Options {
  isRename?: boolean;
  /** Which of the occurrences that only a server can settle are worth a request. The rest are left out. */
  isSought?(occurrence: Occurrence): boolean;
}

/** Sorts every occurrence of a symbol's name that is not among the server's `hits`. */
export async function accountFor(scope: Scope, subject: Subject, hits: Hit[], options: Options = {}): Promise<Account> {
  const { workspace, call } = scope;
  const { isRename = false, isSought = () => true } = options;
  const reach = new Reach(workspace, subject, hits);
  const inquiry = { workspace, subject, reach, isRename };
  const given = groupBy(hits, ({ path }) => path);
  const kin = subject.kin.map((each) => wordAt(each, subject.name));
  const unlisted = kin.filter((span) => !covers(given.get(span.path) ?? [], startOf(span)));
  const known = groupBy([...hits.filter(({ path }) => !isNotebook(path)), ...unlisted], ({ path }) => path);

  const pause = pacer(call);
  const { occurrences, unread, generated } = await collect(scope, inquiry, known, pause);
  const verdicts = new Map<Occurrence, Verdict>();
  const open: Open[] = [];
  const inCells = new Map<string, Occurrence[]>();
  for (const [index, occurrence] of occurrences.entries()) {
    if (index % 100 === 0) await pause();
    const verdict = judgeBySyntax(inquiry, occurrence);
    const isCell = isNotebook(occurrence.path);
    // A string can be a typed key, which resolves like code.
    const mayBeKey =
      typeof verdict === "object" && verdict.kind === "string" && !isCell && occurrence.kind === "string";
    if (mayBeKey && reach.isKindred(occurrence.path)) open.push({ occurrence, otherwise: verdict });
    else if (verdict) verdicts.set(occurrence, verdict);
    else if (isCell) append(inCells, occurrence.path, occurrence);
    else if (isSought(occurrence)) open.push({ occurrence });
  }
  for (const [path, own] of inCells) {
    const judged = judgeCells(inquiry, own, given.get(path)?.length ?? 0);
    for (const [index, occurrence] of own.entries()) verdicts.set(occurrence, judged[index] as Verdict);
  }
  const distance = ({ path }: Span) => (reach.hasUses(path) ? 0 : reach.imports(path) ? 1 : 2);
  const wasClosed = new Set(
    open.map(({ occurrence }) => occurrence.path).filter((path) => !subject.client.documents.has(path)),
  );
  const unsearched = [...unlisted, ...occurrences.filter(({ kind }) => kind !== "comment")].filter(
    ({ path }) => !given.has(path),
  );
  const outside = await outsideBuild(scope, subject, unsearched);
  if (outside.length > 0 && !isRename)
    call.notes.add(`The name is also in ${listSome(outside)}, which this build leaves out.`);
  for (const [occurrence, verdict] of outside.length > 0 ? verdicts : []) {
    if (verdict === "other" && outside.includes(occurrence.path) && mayBeTwin(inquiry, occurrence))
      verdicts.set(occurrence, { kind: "outside build" });
  }
  const resolver = new Resolver(scope, inquiry, known, outside);
  await resolver.settle(sortedBy(open, ({ occurrence, otherwise }) => distance(occurrence) + (otherwise ? 3 : 0)));

  const account: Account = {
    missed: [...unlisted, ...resolver.standIns],
    possible: [],
    mentions: [],
    generated,
    isLocal: !!reach.locality,
    hasOpenedUses: false,
  };
  for (const occurrence of occurrences) {
    const { path, range } = occurrence;
    const verdict = verdicts.get(occurrence) ?? resolver.verdicts.get(occurrence);
    if (verdict === "confirmed") account.missed.push({ path, range });
    else if (verdict === "mention") account.mentions.push({ path, range });
    else if (typeof verdict === "object") account.possible.push({ path, range, reason: verdict });
    account.hasOpenedUses ||=
      wasClosed.has(path) && !given.has(path) && !occurrence.kind && verdict !== "other" && verdict !== "mention";
  }
  const hidden = [...((await subject.rules.hiddenUses?.()) ?? []), ...subject.inherited];
  const rank = (use: Possible) => {
    const { kind } = use.reason;
    if (LIKELIEST_FIRST.includes(kind)) return LIKELIEST_FIRST.indexOf(kind) - LIKELIEST_FIRST.length;
    return 2 * distance(use) + (kind === "unasked" ? 6 : kind === "string" ? 1 : 0);
  };
  const uniqueHidden = uniqueBy(hidden, spanKey);
  account.possible = sortedBy([...uniqueHidden, ...account.possible, ...unread], rank);
  call.footprint.addFiles(uniqueHidden.map(({ path }) => path));
  return account;
}

/** Whether it declares a member of a type that is named like the symbol's own, which another build may use in its place. */
function mayBeTwin({ workspace, subject }: Inquiry, occurrence: Occurrence): boolean {
  const ownerOf = (each?: Declared) => each?.declaration.owner?.at(-1) ?? each?.parents.at(-1)?.name;
  const owner = ownerOf(declaredAtPlace(workspace, startOf(occurrence)));
  return owner !== undefined && subject.declared.some((each) => ownerOf(each) === owner);
}

async function outsideBuild({ call }: Scope, { client: { service } }: Subject, spans: Span[]): Promise<string[]> {
  const { projects } = service.parts;
  if (!projects?.outsideBuild) return [];
  const paths = [...new Set(spans.map(({ path }) => path))].filter(
    (path) => service.handles(path) && isInside(service.root, path),
  );
  return paths.length > 0 ? projects.outsideBuild(call, paths.sort()) : [];
}

function sortedBy<Item>(items: Item[], rank: (item: Item) => number): Item[] {
  return items.length < 2 ? items : [...groupBy(items, rank)].sort(([a], [b]) => a - b).flatMap(([, group]) => group);
}

/** Each word that is sought, with the files to look for it in. */
function wordsOf(scope: Scope, { workspace, subject, reach, isRename }: Inquiry, known: Map<string, Hit[]>) {
  const { name, files, rules } = subject;
  const { locality } = reach;
  if (locality && !locality.parameterOf) return new Map([[name, [locality.path]]]);
  const words = new Map([[name, files]]);
  for (const word of rules.spellings?.(name) ?? []) if (!words.has(word)) words.set(word, filesHolding(scope, word));
  const aliases = isRename ? [] : [...known].flatMap(([path, hits]) => aliasesIn(workspace, path, hits));
  for (const [word, same] of groupBy(aliases, (alias) => alias.word)) {
    const paths = same.flatMap(
      ({ path }) => path ?? filesHolding(scope, word).filter((file) => reach.isKindred(file) && reach.imports(file)),
    );
    if (!words.has(word)) words.set(word, [...new Set(paths)]);
  }
  return words;
}

async function collect(scope: Scope, inquiry: Inquiry, known: Map<string, Hit[]>, pause: Pause) {
  const { workspace, reach, subject } = inquiry;
  const { root, sources } = workspace;
  const occurrences: Occurrence[][] = [];
  const generated: Span[][] = [];
  const unread: Possible[] = [];
  const [skipped, closed] = [new Set<string>(), new Set<string>()];
  for (const [word, paths] of wordsOf(scope, inquiry, known)) {
    for (const path of paths) {
      await pause();
      const hasUses = reach.hasUses(path);
      const isCode = hasUses || reach.isKindred(path);
      if (reach.locality && !isCode && !isDocument(path)) continue;
      const isSmall = hasUses || (statIfExists(path)?.size ?? 0) <= (isCode ? CODE_BYTES : TEXT_BYTES);
      const source = isSmall ? sources.readIfText(path) : undefined;
      if (!source) {
        if (isClosed(path)) closed.add(path);
        else if (!isCode && !reach.locality) skipped.add(path);
        else if (isCode && !hasUses)
          unread.push({ ...wordAt({ path, position: FILE_START }, ""), reason: { kind: "unread" } });
      } else if (!hasUses && (isLockFile(path) || isBuildOutput(root, path)) && !(isCode && reach.imports(path))) {
        const places = offsetsOfWord(source.text, word).map((offset) => source.document.positionAt(offset));
        generated.push(places.map((position) => wordAt({ path, position }, word)));
      } else occurrences.push(occurrencesIn(workspace, { path, source }, word, known.get(path) ?? []));
    }
  }
  if (!reach.locality) noteClosedFolders(scope);
  const closedCode = [...closed].filter((path) => reach.isKindred(path));
  if (closedCode.length > 0) {
    const cause = "This user may not read them. Change their permissions.";
    scope.call.gaps.add({ kind: "unsearched", paths: closedCode, cause });
  }
  if (skipped.size > 0)
    scope.call.notes.add(
      `${subject.name} is also in ${listSome([...skipped])}, too large or not UTF-8 to be listed by line.`,
    );
  return { occurrences: occurrences.flat(), unread, generated: generated.flat() };
}
