import { basename, dirname } from "node:path";
import { groupBy } from "#lsp-client/collections.ts";
import { handlesFile } from "#lsp-client/config/file-types.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { applyReplacements, type Replacement } from "#lsp-client/edits/text-edits.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { ancestors, canonical, isBuildOutput } from "#lsp-client/files/paths.ts";
import type { SourceText } from "#lsp-client/files/text.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { noteClosedFolders } from "../../diagnostics/unlisted.ts";
import { isDocument, isGenerated, isLockFile } from "../../occurrences/file-kinds.ts";
import type { Possible, Reason } from "../../occurrences/rules.ts";
import type { Extent } from "../../syntax/facts.ts";
import { contains, outerFirst } from "../../syntax/nodes.ts";
import type { Scope, Workspace } from "../../workspace.ts";
import { lostBy, mayLeadTo } from "./computed.ts";
import { isInData, ownNamePatterns } from "./expected-output.ts";
import { textAt } from "./notations.ts";
import type { MovedPart, Relocation } from "./relocation.ts";
import type { PathFile, PathRules, Renamed, WrittenPath } from "./rules.ts";
import {
  bareNameAt,
  firstNameOf,
  isQuoted,
  namedSpellings,
  ownSpellings,
  type Spelling,
  spellingAt,
  tokenAround,
  wordsIn,
} from "./spellings.ts";
import { Stretches } from "./stretches.ts";

export type Edit = Span & { newText: string };

/** A place that is changed only if the caller says so. Without `newText`, there is nothing that could be written. */
export type Unsure = Span & { newText?: string | undefined };

export interface FoundPaths {
  edits: Edit[];
  /** The places whose spelling after the move is known, changed or not. A server's edit there is not needed. */
  settled: Span[];
  possible: (Possible & Unsure)[];
  mentions: Unsure[];
  /** The files with an import that holds the name and leads nowhere that is known. Their server may know more. */
  unfollowed: string[];
}

export function pathRulesOf({ languages }: Workspace, path: string): PathRules | undefined {
  return languages.flatMap(({ paths = [] }) => paths).find((rules) => handlesFile(rules, path));
}

/** Finds each spelling of the moved paths in the workspace's own files, and the moved files' own relative paths. */
export class PathSearch {
  readonly #scope: Scope;
  readonly #move: Relocation;
  readonly #rules: PathRules[];
  readonly #words: string[];
  readonly #names: Renamed[];
  readonly #found: FoundPaths = { edits: [], settled: [], possible: [], mentions: [], unfollowed: [] };
  readonly #namesakes = new Map<string, string[]>();

  constructor(scope: Scope, move: Relocation) {
    const { workspace } = scope;
    this.#scope = scope;
    this.#move = move;
    this.#rules = workspace.languages.flatMap(({ paths = [] }) => paths);
    const others = move.isFolder ? [] : (this.#rulesOf(move.from)?.wordsFor?.(move.from) ?? []);
    this.#words = [...new Set([...move.parts.map(({ from }) => firstNameOf(from)), ...others])];
    this.#names = this.#rules
      .filter((rules) => rules.names && move.files.some((path) => handlesFile(rules, path)))
      .flatMap((rules) => rules.names?.(move, workspace.code) ?? [])
      .filter(({ from, to }) => from !== to);
  }

  /** `importers` are read even if they do not hold the name. The places of `done` are rewritten already. */
  async run(importers: string[], done: Edit[]): Promise<FoundPaths> {
    const { workspace, call } = this.#scope;
    const move = this.#move;
    noteClosedFolders(this.#scope);
    const withPatterns = new Set<string>();
    for (const rules of this.#rules) {
      for (const word of rules.patternWords ?? []) {
        for (const path of move.holding(word)) if (handlesFile(rules, path)) withPatterns.add(path);
      }
    }
    for (const word of this.#words) call.footprint.words.add(word);
    const holders = this.#words.flatMap((word) => move.holding(word));
    const paths = [...new Set([...move.files, ...importers, ...holders, ...withPatterns])]
      .filter((path) => path === move.from || !move.isIgnored(path))
      .sort();
    if (paths.some((path) => this.#rulesOf(path)?.usesGrammar)) await workspace.code.grammars.ready();

    const doneByPath = groupBy(done, ({ path }) => path);
    // Manifests come first, since an alias that follows the move spares its users any change.
    const byKind = groupBy(paths, (path) => workspace.code.tracesImports(path));
    for (const path of [...(byKind.get(false) ?? []), ...(byKind.get(true) ?? [])]) {
      call.throwIfOver("the paths to be found");
      const source = this.#read(path);
      if (source) this.#search(path, source, doneByPath.get(path) ?? [], withPatterns.has(path));
    }
    await this.#searchComputed();
    for (const path of move.files.filter((each) => !move.isIgnored(each))) {
      const detail = this.#rulesOf(path)?.convention?.(path, move, workspace.code);
      const start = { line: 0, character: 0 };
      if (detail)
        this.#found.possible.push({ path, range: { start, end: start }, reason: { kind: "convention", detail } });
    }
    return this.#found;
  }

  /** A path that is put together at run time need not hold the moved name, so other files are read for those. */
  async #searchComputed(): Promise<void> {
    const { workspace, call } = this.#scope;
    const move = this.#move;
    const { edits, possible } = this.#found;
    for (const rules of this.#rules) {
      const holders = new Set(rules.computed?.words.flatMap((word) => move.holding(word)));
      for (const path of [...holders].filter((each) => handlesFile(rules, each) && !move.isIgnored(each)).sort()) {
        call.throwIfOver("the paths to be found");
        const source = this.#read(path);
        if (!source || !mayLeadTo(move, path, source.text, rules.computed?.anchors)) continue;
        if (rules.usesGrammar) await workspace.code.grammars.ready();
        const { text, document } = source;
        const file: PathFile = { path, newPath: move.newPathOf(path), text, code: workspace.code, move };
        const isRewritten = edits.some((edit) => edit.path === path);
        for (const { at, detail } of rules.computed
          ?.read(file)
          .flatMap((each) => lostBy(file, each, isRewritten) ?? []) ?? []) {
          const range = { start: document.positionAt(at.start), end: document.positionAt(at.end) };
          const isListed = possible.some((each) => each.path === path && each.range.start.line === range.start.line);
          if (!isListed) possible.push({ path, range, reason: { kind: "lost path", detail } });
        }
      }
    }
  }

  #search(path: string, { text, document }: SourceText, done: Edit[], hasPatterns: boolean): void {
    const { code, root } = this.#scope.workspace;
    const move = this.#move;
    const file: PathFile = { path, newPath: move.newPathOf(path), text, code, move };
    const rules = this.#isUnrelated(path, text) ? undefined : this.#rulesOf(path);
    const spanOf = ({ start, end }: Extent): Span => ({
      path,
      range: { start: document.positionAt(start), end: document.positionAt(end) },
    });
    const explained = new Stretches(text.length);
    for (const { range } of done)
      explained.add({ start: document.offsetAt(range.start), end: document.offsetAt(range.end) });

    const replacements: Replacement[] = [];
    const isOutput = !move.moves(path) && isGenerated(code, path, text);
    const settle = (written: WrittenPath) => {
      const outcome = explained.overlaps(written) ? undefined : written.follow();
      if (!outcome) return;
      const old = textAt(file, written);
      const newText = outcome.text !== undefined && fits(outcome.text, old) ? outcome.text : undefined;
      explained.add(written);
      this.#found.settled.push(spanOf(written));
      if (newText === old) return;
      if (newText !== undefined && !outcome.doubt) {
        replacements.push({ start: written.start, end: written.end, text: newText });
        return;
      }
      const kind = newText === undefined ? "lost path" : "path";
      const reason: Reason = { kind, ...(outcome.doubt && { detail: outcome.doubt }) };
      this.#found.possible.push({ ...spanOf(written), newText, reason });
    };

    const imports = rules?.imports?.(file) ?? [];
    for (const written of imports) settle(written);
    const words = this.#words.flatMap((word) => wordsIn(text, word)).filter((word) => !explained.overlaps(word));
    if (words.some((word) => text[word.start - 1] === "/" && imports.some((written) => contains(written, word))))
      this.#found.unfollowed.push(path);
    const isCode = code.tracesImports(path);
    const inPaths = isCode ? words.filter((word) => mayBePath(text, word)) : words;
    const isUprooted = dirname(path) !== dirname(file.newPath);
    const hasOwnPaths = isUprooted && (rules?.anchors?.some((anchor) => text.includes(anchor)) ?? true);
    if (hasOwnPaths || hasPatterns || inPaths.length > 0) {
      const named = new Stretches(text.length, inPaths);
      for (const written of rules?.paths?.(file) ?? []) {
        if (isUprooted || written.isPattern || named.overlaps(written)) settle(written);
      }
    }
    for (const { text: newText, ...at } of replacements) this.#found.edits.push({ ...spanOf(at), newText });
    if (!isCode && replacements.length > 0) move.edit(path, applyReplacements(text, replacements.sort(outerFirst)));

    const isProse = isDocument(path) || isLockFile(path) || isOutput || isBuildOutput(root, path);
    for (const spelling of this.#spellingsIn(file, inPaths)) {
      if (explained.overlaps(spelling) || spelling.newText === textAt(file, spelling)) continue;
      explained.add(spelling);
      const token = tokenAround(text, spelling);
      const kind = code.classify(path, spelling.start);
      const isDelimited = isQuoted(text, token) || ["(", "}"].includes(text.charAt(token.start - 1));
      // `config.json` is also how code reads a member, and `utils` is also a word.
      if (kind === "code" && !isQuoted(text, token)) continue;
      const isExpected = this.#mayBeExpected(file, spelling, textAt(file, token));
      const isWord = !isExpected && spelling.isWeak && (isProse || kind);
      if (isWord && !isDelimited && !textAt(file, token).includes("/")) continue;
      const place = { ...spanOf(spelling), newText: spelling.newText };
      const isInText =
        kind === "comment" || (kind === "string" ? isInSentence(text, token) : isAfterCommentMark(text, token));
      if (!isExpected && (spelling.isWeak || spelling.isProse || isProse || isInText)) this.#found.mentions.push(place);
      else
        this.#found.possible.push({ ...place, reason: { kind: place.newText === undefined ? "lost path" : "path" } });
    }
  }

  #spellingsIn(file: PathFile, words: Extent[]): Spelling[] {
    const namesakes = (moved: MovedPart) => this.#namesakesOf(moved);
    const asPath = (word: Extent) => this.#move.parts.flatMap((part) => spellingAt(file, word, part, namesakes) ?? []);
    return [
      ...words.flatMap((word) => asPath(word)[0] ?? bareNameAt(file, word, namesakes) ?? []),
      ...(words.length > 0 ? this.#names.flatMap((renamed) => namedSpellings(file, renamed)) : []),
      ...ownSpellings(file),
      ...(file.path === file.newPath ? [] : ownNamePatterns(file).filter(() => this.#isTest(file.path))),
    ].sort(outerFirst);
  }

  /** Whether a test may compare it with the program's output. A bare `utils` counts only as the test's own module. */
  #mayBeExpected(file: PathFile, spelling: Spelling, token: string): boolean {
    const isOwnName = file.path !== file.newPath && (token.includes(".") || this.#names.length > 0);
    const isSource = file.code.tracesImports(this.#move.from);
    return isSource && (!spelling.isWeak || isOwnName) && isInData(file, spelling) && this.#isTest(file.path);
  }

  #isTest(path: string): boolean {
    const { workspace } = this.#scope;
    return !!workspace.languageOfFile(path)?.tests?.(workspace).isTestFile(path);
  }

  #namesakesOf({ from, isFolder }: MovedPart): string[] {
    const { disk, root } = this.#scope.workspace;
    const name = basename(from);
    const namesakes =
      this.#namesakes.get(from) ??
      disk
        .files({ ownOnly: true })
        .filter((path) => path.includes(name))
        .flatMap((path) => (isFolder ? [...ancestors(dirname(path), root)] : path))
        .filter((path) => path !== from && basename(path) === name);
    this.#namesakes.set(from, namesakes);
    return namesakes;
  }

  /** Code of another language reaches a moved source only by its whole name, or by a glob. */
  #isUnrelated(path: string, text: string): boolean {
    const { code } = this.#scope.workspace;
    const [own, moved] = [path, this.#move.from].map((each) => code.languageOf(each)?.modules);
    const isForeign = !!own && !!moved && own !== moved && !this.#move.isFolder;
    const words = [basename(this.#move.from), ...(this.#rulesOf(path)?.patternWords ?? [])];
    return isForeign && !words.some((word) => text.includes(word));
  }

  #rulesOf(path: string): PathRules | undefined {
    return this.#rules.find((rules) => handlesFile(rules, path));
  }

  /** A link's text is searched under its target's path. */
  #read(path: string): SourceText | undefined {
    const { workspace, call } = this.#scope;
    try {
      const source = canonical(path) === path ? workspace.sources.read(path) : undefined;
      return source?.bytes.includes(0) ? undefined : source;
    } catch (error) {
      if (!isFailure(error, "limit", "input")) throw error;
      if (this.#rulesOf(path) && !isNotebook(path)) call.notes.add(`${error.message} The paths in it were not read.`);
      return undefined;
    }
  }
}

/** In code, a word is part of a path or a dotted name only if it is quoted or joined to more. */
function mayBePath(text: string, word: Extent): boolean {
  const token = tokenAround(text, word);
  return token.end - token.start > word.end - word.start || isQuoted(text, token) || text[token.end] === ":";
}

/** A new quote or backslash would need an escape that depends on the language. */
function fits(text: string, old: string): boolean {
  return [..."\"'`\\\n"].every((character) => !text.includes(character) || old.includes(character));
}

/** Prose has words on both sides of a path, or several before it. A command such as `node a.js` has not. */
function isInSentence(text: string, { start, end }: Extent): boolean {
  const [before, after] = [text.slice(Math.max(0, start - 60), start), text.slice(end, end + 30)];
  return /\p{L}+ \p{L}+:? [`']*$/u.test(before) || /^[`']*[.,:]? \p{L}+ \p{L}/u.test(after) || /``$/.test(before);
}

/** For a format that has no parser here. */
function isAfterCommentMark(text: string, { start }: Extent): boolean {
  const lead = text.slice(Math.max(0, start - 200), start);
  return /(^|\n)\s*(#\s|\/\/|\/\*|\*\s|<!--|--\s)[^\n]*$/.test(lead);
}
