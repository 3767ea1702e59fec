// What no parser can tell: names in other languages, in files with syntax errors, in macros, and inside functions.

import { pipelined, uniqueBy } from "#lsp-client/collections.ts";
import { handlesFile } from "#lsp-client/config/file-types.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { Declaration } from "../../syntax/facts.ts";
import { visitEach } from "../../visit.ts";
import type { Scope } from "../../workspace.ts";
import { type Declared, declaredAt, declaredIn, enclosing, keyOf, type OutlinedFile } from "../declared.ts";
import { tryDefinitionsAt } from "../mentions.ts";
import { clientFor } from "../navigator.ts";
import { outlinedByServer, parsedFile } from "../outline.ts";
import { kindName, plainName } from "../server-outline.ts";
import { byServer, searchOnServers } from "../symbols.ts";

const MOST_OUTLINES = 50;
const MOST_MENTIONS = 200;

/** The files that hold `text`, in the languages that have a server and no parser. */
export function unparsedFiles(scope: Scope, text: string, { loosely = false } = {}): string[] {
  const { code, sources, disk } = scope.workspace;
  const served = scope.router.config.servers.flatMap(({ isLinter, secondary, disabled, fileTypes }) =>
    isLinter || secondary || disabled ? [] : fileTypes,
  );
  const fileTypes = [...new Set(served)].filter((type) => !code.languageOf(type));
  const files = disk.files({
    key: `unparsed:${fileTypes}`,
    accepts: (name) => handlesFile({ fileTypes }, name) && !code.languageOf(name),
  });
  return sources.mentioning(files, text, { loosely });
}

/**
 * The servers' outlines of files that hold `text`. Of very many files, a search of the workspace picks those that
 * declare it. A file that its server does not outline is left out, with a gap.
 */
export async function serverOutlines(
  scope: Scope,
  paths: string[],
  text: string,
  { exact }: { exact: boolean },
): Promise<OutlinedFile[]> {
  const { call } = scope;
  let asked = paths;
  if (paths.length > MOST_OUTLINES) {
    const { symbols, unsearched } = await searchOnServers(scope, text, paths, { exact });
    const declaring = new Set([...symbols.map(({ path }) => path), ...unsearched]);
    asked = paths.filter((path) => declaring.has(path));
  }
  const files = await visitEach(scope, byServer(scope, asked), (server, own) =>
    pipelined(own, (path) =>
      outlinedByServer(scope, path).catch((error) => {
        if (!isFailure(error, "loading", "timeout", "server", "unsupported", "input", "limit")) throw error;
        call.gaps.add({ kind: "symbols unsearched", where: server.name, cause: error.message });
        return undefined;
      }),
    ),
  );
  return files.flat().filter((file) => file !== undefined);
}

/** The symbols that the servers of `paths` know and no search of the text finds: what macros make, and what ignored folders hold. */
export async function unwrittenSymbols(
  scope: Scope,
  paths: string[],
  text: string,
  { exact }: { exact: boolean },
): Promise<Declared[]> {
  const { symbols } = await searchOnServers(scope, text, paths, { exact });
  const found = symbols.flatMap((symbol) => {
    const { name, owner } = plainName(symbol.name);
    const generated = scope.workspace.disk.isIgnored(symbol.path) && parsedFile(scope.workspace, symbol.path);
    if (generated) return declaredIn(generated, (each) => each.name === name && each.role !== "block");
    const containers = owner.length > 0 || !symbol.container ? owner : [plainName(symbol.container).name];
    return unwrittenAt(scope, symbol, { name, kind: kindName(symbol.kind), owner: containers }) ?? [];
  });
  return uniqueBy(found, keyOf);
}

/**
 * Asks for the definition of each use of a name, and keeps those inside macros, where a field is in no server's list
 * of symbols. Its container is the word before it that the selector names.
 */
export async function definedInMacros(
  scope: Scope,
  paths: string[],
  name: string,
  container: string | undefined,
): Promise<Declared[]> {
  const { workspace, call } = scope;
  const found: Declared[] = [];
  for (const path of paths) {
    const source = workspace.sources.read(path);
    const client = await clientFor(scope, path, "textDocument/definition");
    for (const { start, end } of workspace.code.outline(path)?.macros ?? []) {
      const text = source?.text.slice(start, end) ?? "";
      const [after] = container ? offsetsOfWord(text, container) : [0];
      if (!source || after === undefined) continue;
      for (const offset of offsetsOfWord(text, name)
        .filter((each) => each >= after)
        .slice(0, MOST_MENTIONS)) {
        const position = source.document.positionAt(start + offset);
        const own = (await tryDefinitionsAt(client, call, { path, position })).find(
          (span) => span.path === path && source.document.offsetAt(span.range.start) === start + offset,
        );
        const declared = own && unwrittenAt(scope, own, { name, kind: "symbol", owner: container ? [container] : [] });
        if (declared) found.push(declared);
      }
    }
  }
  return uniqueBy(found, keyOf);
}

/** Undefined where the parser has a declaration at that place, or where it is an import or outside any macro. */
function unwrittenAt(
  { workspace }: Scope,
  { path, range }: Span,
  facts: Required<Pick<Declaration, "name" | "kind" | "owner">>,
): Declared | undefined {
  const file = isDependency(workspace.root, path) ? undefined : parsedFile(workspace, path);
  if (!file) return undefined;
  const { document, text } = file.source;
  const from = document.offsetAt(range.start);
  const whole = workspace.code.outline(path)?.macros?.find(({ start, end }) => start <= from && from < end);
  if (!whole) return undefined;
  const start = from + (offsetsOfWord(text.slice(from, whole.end), facts.name)[0] ?? 0);
  if (declaredAt(file, start)) return undefined;
  const at = { start, end: start + facts.name.length };
  const parents = enclosing(file.declarations, start);
  const owner = facts.owner.filter((name) => !parents.some((parent) => parent.name === name));
  const declaration: Declaration = {
    ...facts,
    owner,
    at,
    role: "value",
    whole,
    signature: at,
    members: [],
    isExported: false,
  };
  return { file, declaration, parents };
}
