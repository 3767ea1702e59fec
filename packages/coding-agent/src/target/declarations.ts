import { blocksNamed, declaredFor } from "#analysis/changes/editable.ts";
import { type Declared, placeOf } from "#analysis/queries/declared.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Place } from "#lsp-client/protocol/places.ts";
import type { Context } from "../action.ts";
import { invalid } from "../params.ts";
import { absolutePath } from "./files.ts";
import { resolveTarget } from "./target.ts";

export interface Addressed {
  declared: [Declared, ...Declared[]];
  /** Set where the call gave a line. */
  at?: Place | undefined;
}

/** The declarations that a call means to edit. `selector` may start with a file, as in `src/cart.ts:Cart.total`. */
export async function resolveDeclarations(
  given: Context,
  selector = given.params.symbol,
  { wantsTopLevel = false } = {},
): Promise<Addressed> {
  const [, prefix, rest] = /^(.+?):{1,2}([^:].*)$/s.exec(selector ?? "") ?? [];
  const hasFile = prefix !== undefined && statIfExists(absolutePath(given, prefix))?.isFile();
  const params = { ...given.params, symbol: selector, ...(hasFile && { file: prefix, symbol: rest }) };
  const context = { ...given, params };
  await context.workspace.prepareFor([params.file ?? ""]);
  const block = blockNamed(context);
  if (block) return { declared: [block] };
  const target = await resolveTarget(context, { wantsTopLevel });
  const declared = (await declaredFor(context, target)) as Addressed["declared"];
  return { declared, at: params.line === undefined ? undefined : target };
}

/** A block has no name but its heading, such as `impl Display for Version`. */
function blockNamed(context: Context): Declared | undefined {
  const { file, line, symbol = "" } = context.params;
  if (line !== undefined || !/^\w+[\s<]/.test(symbol)) return undefined;
  const path = file === undefined ? undefined : absolutePath(context, file);
  const blocks = blocksNamed(context, symbol, path && statIfExists(path)?.isFile() ? path : undefined);
  if (blocks.length < 2) return blocks[0];
  const places = blocks.map(placeOf).map(({ path, position }) => `  file: "${path}", line: ${position.line + 1}`);
  throw invalid([`${symbol} names ${blocks.length} blocks. Choose one:`, ...places].join("\n"));
}
