import { isFailure } from "#lsp-client/errors.ts";
import type { Place } from "#lsp-client/protocol/places.ts";
import type { Declaration } from "../syntax/facts.ts";
import type { Scope, Workspace } from "../workspace.ts";
import type { Declared } from "./declared.ts";
import { declaredAt, holds, type OutlinedFile } from "./declared.ts";
import { toDeclarations } from "./server-outline.ts";
import { outlineOf } from "./symbols.ts";

/** What the parser makes of a file, with or without syntax errors. Undefined where there is no parser. */
export function parsedFile(
  { code, sources }: Workspace,
  path: string,
): (OutlinedFile & { isClean: boolean }) | undefined {
  const outline = code.outline(path);
  const source = outline && sources.read(path);
  if (!outline || !source) return undefined;
  const { declarations, regions, namespace, isClean } = outline;
  return { path, source, declarations, regions, namespace, isClean };
}

/**
 * A file's declarations. Its server is asked only if the file has no parser, or has syntax errors. If that server
 * fails, what the parser recovered is given with a gap. Undefined for a file that is not there.
 */
export async function outlinedFile(scope: Scope, path: string): Promise<OutlinedFile | undefined> {
  await scope.workspace.code.parseLarge(scope.call, [path]);
  const parsed = parsedFile(scope.workspace, path);
  scope.call.footprint.addFiles([path]);
  if (parsed?.isClean) return parsed;
  try {
    return await outlinedByServer(scope, path);
  } catch (error) {
    if (!parsed || !isFailure(error, "unsupported", "server")) throw error;
    scope.call.gaps.add({ kind: "unparsed", paths: [path], cause: error.message });
    return parsed;
  }
}

/** The server's outline, which may hold locals and parameters. Imports are left out where a parser finds them. */
export async function outlinedByServer(scope: Scope, path: string): Promise<OutlinedFile | undefined> {
  const { workspace } = scope;
  const source = workspace.sources.read(path);
  if (!source) return undefined;
  const symbols = await outlineOf(scope, path);
  const parsed = parsedFile(workspace, path);
  const imported = (workspace.code.links(path)?.imports ?? []).flatMap(({ names, alias }) => [
    ...names.flatMap((name) => [name, name.alias ?? []].flat()),
    ...(alias ? [alias] : []),
  ]);
  const refine = (declarations: Declaration[]): Declaration[] =>
    declarations.flatMap((declaration) => {
      const { start } = declaration.at;
      // The parser knows a declaration's own kind and its comment, where it found one.
      const known = parsed && declaredAt(parsed, start)?.declaration;
      if (!known && imported.some(({ at }) => holds(at, start))) return [];
      const members = refine(declaration.members);
      if (!known) return { ...declaration, members };
      const whole = { start: Math.min(known.whole.start, declaration.whole.start), end: declaration.whole.end };
      const { kind, role, doc, bases, isExported } = known;
      return parsed.isClean
        ? { ...known, owner: declaration.owner, members }
        : { ...declaration, kind, role, doc, bases, isExported, whole, members };
    });
  return { path, source, declarations: refine(toDeclarations(symbols, source)), namespace: parsed?.namespace };
}

/** The declaration whose name is at a place, as the parser has it. */
export function declaredAtPlace(workspace: Workspace, { path, position }: Place): Declared | undefined {
  const file = parsedFile(workspace, path);
  return file && declaredAt(file, file.source.document.offsetAt(position));
}
