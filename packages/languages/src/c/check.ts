import { checkEach, whileOpen } from "#analysis/diagnostics/pull.ts";
import { versionedPush } from "#analysis/diagnostics/push.ts";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { Call } from "#lsp-client/call.ts";
import { uniqueBy } from "#lsp-client/collections.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { type Findings, mergeFindings, notChecked, type Problem } from "#lsp-client/protocol/problem.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { CheckRequest, Overlay } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Database } from "./database.ts";
import { DATABASE, HEADER } from "./database.ts";
import { WholeParser } from "./whole-parser.ts";

// Each open file is a whole compilation in memory.
export const AT_ONCE = 4;
/** How many of a named header's includers are parsed for its sake. */
const INCLUDERS = 8;
// The compiler says nothing of includes, and knows its own flags although clang may not.
// Under -pedantic, clangd 19 takes the empty preamble of a whole parse for an empty file.
const NOT_THE_COMPILERS =
  /^((unused|missing)-includes|drv_(unknown_argument|unsupported_opt)\w*|-W(empty-translation-unit|unknown-warning-option|ignored-optimization-argument|unused-command-line-argument))$/;
const FROM_HEADER = /^In (included file|template): /;

const isError = ({ severity }: Problem) => severity === "error";
const keyOf = ({ path, range: { start }, code }: Problem) => `${path}:${start.line}:${start.character}:${code}`;

/** clangd puts a header's error on the line that includes or instantiates it. This is the error where it lies. */
function atOrigin(problem: Problem): Problem | undefined {
  const { path, range, severity, message, code, source, related = [] } = problem;
  const origin = FROM_HEADER.test(message) && related.find((note) => /^error occurred here/i.test(note.message));
  if (!origin) return undefined;
  return {
    path: origin.path,
    range: origin.range,
    severity,
    message: message.replace(FROM_HEADER, "").replace(/^./, (first) => first.toUpperCase()),
    code,
    source,
    related: [{ path, range, message: "Required from here" }],
  };
}

/** Two reports of one error can differ in their wording. */
function together(first: Problem[], second: Problem[]): Problem[] {
  const said = new Set(first.map(keyOf));
  return first.concat(second.filter((problem) => !said.has(keyOf(problem))));
}

function asTheCompiler(problems: Problem[]): Problem[] {
  return problems.map((problem) =>
    NOT_THE_COMPILERS.test(problem.code ?? "") ? { ...problem, severity: "hint" } : problem,
  );
}

/** Whole parses by source file, until it or anything that it may include changes. */
export class KeptParses {
  results = new Map<string, Problem[]>();

  constructor(server: Server, code: CodeIndex) {
    server.onChanges((changes) => {
      const paths = changes.map(({ path }) => path);
      const isTraceable = changes.every(({ path, type }) => type === "changed" && !HEADER.test(path));
      // A new map, so that a parse under way is not kept.
      this.results = new Map(isTraceable ? this.results : []);
      if (this.results.size > 0)
        for (const path of [...paths, ...code.imports.dependents(paths)]) this.results.delete(path);
    });
  }
}

/** What lasts from one check to the next. */
export interface ClangProject {
  server: Server;
  code: CodeIndex;
  database: Database;
  parses: KeptParses;
}

/** Sources are parsed whole. A header is judged by the sources that include it, since it may not stand alone. */
export class ClangCheck {
  readonly #project: ClangProject;
  readonly #server: Server;
  readonly #client: Client;
  readonly #call: Call;
  readonly #overlay: Overlay;

  constructor(project: ClangProject, client: Client, call: Call, overlay: Overlay) {
    this.#project = project;
    this.#server = project.server;
    this.#client = client;
    this.#call = call;
    this.#overlay = overlay;
  }

  /** In a check of the whole project, a header's errors are the header's and not each includer's. */
  async check(paths: string[], { isWholeProject }: CheckRequest): Promise<Findings> {
    const sources = new Set(paths.filter((path) => !HEADER.test(path)));
    const headers = new Map(paths.filter((path) => HEADER.test(path)).map((path) => [path, this.#includers(path)]));
    const needed = [...headers.values()].flatMap((includers) => includers.slice(0, INCLUDERS));
    const checkOpen = (files: string[]) => checkEach(files, (path) => this.#checkOpen(path, files.length), AT_ONCE);
    // The running server has the fixes for a file only once it has reported on it.
    const single = paths.length === 1 ? [...sources] : [];
    const [parsed, withFixes] = await Promise.all([
      this.#parseWhole([...new Set([...sources, ...needed])], this.#overlay),
      checkOpen(single),
    ]);
    // A missing header ends a whole parse, while the running server goes on past it.
    const cutShort = new Set(parsed.problems.flatMap(({ path, code }) => (code === "pp_file_not_found" ? path : [])));
    const open = single.length > 0 ? withFixes : await checkOpen([...cutShort].filter((path) => sources.has(path)));
    const inHeaders = parsed.problems.flatMap((problem) => atOrigin(problem) ?? []);
    if (isWholeProject) {
      this.#noteBorrowedFlags(parsed.problems);
      for (const { path } of inHeaders) {
        const isOurs = HEADER.test(path) && isInside(this.#server.disk.root, path);
        if (isOurs && !headers.has(path)) headers.set(path, []);
      }
    }
    const own = together(open.problems, parsed.problems).filter(
      (problem) => sources.has(problem.path) && !headers.has(atOrigin(problem)?.path ?? ""),
    );
    const judge = async (header: string): Promise<Findings | Problem[]> => {
      const alone = this.#server.handles(header) ? await this.#checkOpen(header, headers.size) : [];
      const confirmed = uniqueBy(
        inHeaders.filter(({ path }) => path === header),
        keyOf,
      );
      if (confirmed.length === 0) return this.#unconfirmed(header, alone, headers.get(header) ?? [], parsed);
      // Only the first error of each #include is reported. If the header alone starts with it too, the rest are real.
      const lines = new Set(confirmed.map(({ range }) => range.start.line));
      const [first] = alone.filter(isError).map(({ range }) => range.start.line);
      const isAlike = first === undefined || lines.has(first);

      return isAlike ? together(alone, confirmed) : confirmed;
    };
    const unchecked = parsed.unchecked.filter(({ path }) => sources.has(path));
    return mergeFindings([{ problems: own, unchecked }, await checkEach([...headers.keys()], judge, AT_ONCE)]);
  }

  /** The verdict on a header in which no includer showed an error. */
  async #unconfirmed(header: string, alone: Problem[], all: string[], parsed: Findings): Promise<Findings | Problem[]> {
    const includers = all.slice(0, INCLUDERS);
    const failure = parsed.unchecked.find(({ path }) => includers.includes(path));
    if (failure) return { problems: [], unchecked: [{ ...failure, path: header }] };
    if (all.length > includers.length)
      this.#call.notes.add(`A header is checked within ${INCLUDERS} of the files that include it. "*" checks all.`);
    if (!alone.some(isError) || includers.length === 0) return alone;
    const errors = parsed.problems.filter((problem) => includers.includes(problem.path) && isError(problem));
    const masked = errors.filter(({ code, message }) => FROM_HEADER.test(message) || code === "pp_file_not_found");
    const clear = includers.filter((path) => !masked.some((error) => error.path === path));
    if (masked[0] && clear.length === 0) {
      const { path, range } = atOrigin(masked[0]) ?? masked[0];
      return notChecked(
        [header],
        "hidden",
        `The error at ${path}:${range.start.line + 1} may hide its own. Fix that first.`,
      );
    }
    // An #include may be switched off, or mean another header of the same name.
    const probe = await this.#parseWhole(clear, new Map([...this.#overlay, [header, "#error\n"]]));
    if (probe.problems.some((problem) => atOrigin(problem)?.path === header)) return [];
    return probe.unchecked[0] ? { problems: [], unchecked: [{ ...probe.unchecked[0], path: header }] } : alone;
  }

  #includers(header: string): string[] {
    const server = this.#server;
    const compiled = this.#project.database.compiledFiles;
    const isSource = (path: string) =>
      compiled.size > 0 ? compiled.has(path) : server.handles(path) && isInside(server.root, path);
    return this.#project.code.imports.dependents([header]).filter((path) => !HEADER.test(path) && isSource(path));
  }

  async #parseWhole(paths: string[], overlay: Overlay): Promise<Findings> {
    const kept = overlay.size > 0 ? new Map<string, Problem[]>() : this.#project.parses.results;
    const parser = new WholeParser(this.#server, overlay);
    const parse = async (path: string) => {
      const problems = kept.get(path) ?? asTheCompiler(await parser.parse(this.#call, path));
      if (this.#server.disk.isIndexed(path)) kept.set(path, problems);
      return problems;
    };
    return checkEach(paths, parse, AT_ONCE).finally(() => parser.close());
  }

  async #checkOpen(path: string, of: number): Promise<Problem[]> {
    const push = () => versionedPush(this.#client, this.#call, path);
    return asTheCompiler(await whileOpen(this.#client, this.#call, path, of, push));
  }

  #noteBorrowedFlags(problems: Problem[]): void {
    const compiled = this.#project.database.compiledFiles;
    const unlisted = new Set(problems.filter(isError).flatMap(({ path }) => (compiled.has(path) ? [] : [path])));
    if (compiled.size === 0 || unlisted.size === 0) return;
    const cause = `${DATABASE} does not list it, so the errors there come from a neighbour's flags. Generate it again.`;
    this.#call.gaps.add({ kind: "setup", paths: [...unlisted], cause });
  }
}
