import type { Context } from "../action.ts";
import { invalid } from "../params.ts";
import { declarationOf, type Target } from "./by-name.ts";
import { namedFile } from "./files.ts";
import { columnOn, nameAt, parseSelector } from "./on-line.ts";

/** These would act on whatever starts the line, which is seldom what was meant. */
const NEED_SYMBOL = ["definition", "references", "rename"];

/** The place that `file`, `line` and `symbol` name. */
export async function resolveTarget(context: Context): Promise<Target> {
  const { action, file, line, symbol } = context.params;
  const hasFile = file !== undefined && file !== "*";
  if (line === undefined) {
    if (symbol === undefined)
      throw invalid(
        `${action} needs symbol: a name such as "tally" or "Context.invoke". Add file and line to narrow it.`,
      );
    if (parseSelector(symbol).nth !== undefined)
      throw invalid(`${symbol} picks a match on one line, so it needs file and line.`);
    return declarationOf(context, symbol.trim(), hasFile ? namedFile(context).path : undefined);
  }
  const { path, source } = namedFile(context);
  const character = columnOn(path, source, line, symbol);
  const content = source.line(line - 1);
  if (symbol === undefined && NEED_SYMBOL.includes(action)) {
    throw invalid(`${action} needs symbol with line: the name to act on.\n  ${line}: ${content.trim().slice(0, 200)}`);
  }
  return { path, position: { line: line - 1, character }, name: nameAt(content, character) };
}
