import {
  type Client,
  covers,
  look,
  mentionsIn,
  type Place,
  pipelined,
  type Span,
  startOf,
  tryDefinitionsAt,
} from "../../../lsp-client/src/index.ts";
import { withLines } from "../actions/located.ts";
import type { Context, Located } from "../answer.ts";
import type { RenameSites } from "./rename-sites.ts";

const ASKED_FILES = 40;
const ASKED_PLACES = 400;
const TEXT_BYTES = 1024 * 1024;

/** Where the old name stays and may mean this symbol: whatever the server does not resolve to another. */
export async function findLeftovers(
  context: Context,
  client: Client,
  paths: string[],
  oldName: string,
  sites: RenameSites,
  declarations: Span[],
): Promise<Located[]> {
  const { call, workspace } = context;
  const isText = (path: string) =>
    (look(path)?.size ?? 0) <= TEXT_BYTES && !workspace.sources.read(path)?.text.includes("\0");
  const places = paths
    .filter(
      (path) =>
        !workspace.disk.isIgnored(path) && !/(^|[\\/.-])lock\b/.test(path.slice(workspace.root.length)) && isText(path),
    )
    .flatMap((path) => mentionsIn(client, path, oldName))
    .filter((place) => !sites.isRenamed(place));
  const inCode = places.filter(({ path }) => client.server.handles(path));
  const files = new Set([...new Set(inCode.map(({ path }) => path))].slice(0, ASKED_FILES));
  const asked = inCode.filter(({ path }) => files.has(path)).slice(0, ASKED_PLACES);
  if (asked.length < inCode.length)
    call.notes.add(`${inCode.length - asked.length} further uses of the word ${oldName} were not looked at.`);
  const mayMeanIt = async (place: Place) => {
    const definitions = await tryDefinitionsAt(client, call, place);
    return definitions.length === 0 || definitions.every((span) => covers(declarations, startOf(span))) ? [place] : [];
  };
  const left = [
    ...(await pipelined(asked, mayMeanIt)).flat(),
    ...places.filter(({ path }) => !client.server.handles(path)),
  ];
  return withLines(
    context,
    left.map(({ path, position }) => ({ path, range: { start: position, end: position } })),
  );
}
