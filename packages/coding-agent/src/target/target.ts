import type { Target } from "#analysis/queries/navigation.ts";
import type { Scope } from "#analysis/workspace.ts";
import { isSecret } from "#lsp-client/files/secrets.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Context } from "../action.ts";
import { invalid, MalformedCall } from "../params.ts";
import { quoter } from "../quote.ts";
import { targetNamed } from "./by-name.ts";
import { absolutePath, namedFile, optionalFile } from "./files.ts";
import { columnOn, nameAt, parseSelector, withoutSigils } from "./on-line.ts";
import { symbolNear } from "./suggested.ts";

/** These would act on whatever starts the line, which is seldom what was meant. */
const NEED_SYMBOL = ["definition", "references", "rename"];

/** The place that `file`, `line` and `symbol` name. With `followsImports`, a name that `file` imports means its declaration. */
export async function resolveTarget(
  context: Context,
  { followsImports = false, wantsMembers = false, wantsTopLevel = false } = {},
): Promise<Target> {
  const { action, line, symbol } = context.params;
  if (line === undefined) {
    if (symbol === undefined)
      throw invalid(
        `${action} needs symbol: a name such as "tally" or "Context.invoke". Add file and line to narrow it.`,
      );
    if (parseSelector(symbol).nth !== undefined)
      throw invalid(`${symbol} picks a match on one line, so it needs file and line.`);
    const { file = "*" } = context.params;
    const folder =
      file !== "*" && statIfExists(absolutePath(context, file))?.isDirectory()
        ? absolutePath(context, file)
        : undefined;
    const path = folder ? undefined : optionalFile(context);
    return targetNamed(context, symbol.trim(), { path, folder, followsImports, wantsMembers, wantsTopLevel });
  }
  const { path, source } = namedFile(context);
  const quote = quoter(context.workspace.sources, path);
  const sigil = sigilOf(context, path);
  const character = columnOn(path, source, line, symbol, quote, sigil);
  const content = withoutSigils(source.line(line - 1), sigil);
  if (symbol === undefined && (NEED_SYMBOL.includes(action) || isSecret(path))) {
    const quoted = quote(line - 1).trim();
    const message = `${action} needs symbol with line: the name to act on.\n  ${line}: ${quoted.slice(0, 200)}`;
    const near = isSecret(path) ? undefined : symbolNear(context.workspace.code, path, source, line);
    throw near ? new MalformedCall(message, { ...context.params, ...near }) : invalid(message);
  }
  const position = { line: line - 1, character };
  // A quoted key, such as "note:drop", is one name.
  const { text } = parseSelector(symbol ?? "");
  const isKey = ['"', "'"].some((mark) => content.startsWith(mark + text + mark, character - 1));
  return { path, position, name: text && isKey ? text : nameAt(content, character) };
}

/** A file that Sextant has no parser for is known by its server. */
function sigilOf({ workspace, router }: Scope, path: string): string | undefined {
  if (workspace.languageOfFile(path)) return workspace.languageOfFile(path)?.sigil;
  const server = router.routes(path).find((route) => route.server)?.server;
  return server && workspace.languageOf(server)?.sigil;
}
