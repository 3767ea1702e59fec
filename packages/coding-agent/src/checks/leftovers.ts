import { mentionsIn, tryDefinitionsAt } from "#analysis/queries/mentions.ts";
import { groupBy, pipelined } from "#lsp-client/collections.ts";
import { isBuildOutput } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { covers, startOf } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Context } from "../action.ts";
import { withLines } from "../actions/located.ts";
import type { Located } from "../render/locations.ts";
import type { RenameSites } from "./rename-sites.ts";

const ASKED_FILES = 40;
const ASKED_PLACES = 400;
const TEXT_BYTES = 1024 * 1024;
const LOCK_FILE = /[\\/.-]lock(\.\w+)?$|go\.sum$/;
const COMMENT_LINE = /^\s*(\/\/|\/\*|\* |# )/;

interface Rename {
  client: Client;
  oldName: string;
  sites: RenameSites;
  declarations: Span[];
}

/**
 * Where the old name stays in `paths` and may mean this symbol: whatever the server does not resolve to another.
 * Code and strings come first, then what is written like code in comments and docs, then plain words.
 */
export async function findLeftovers(context: Context, paths: string[], rename: Rename): Promise<Located[]> {
  const { call, workspace } = context;
  const { client, oldName, sites, declarations } = rename;
  const isText = (path: string) =>
    (statIfExists(path)?.size ?? 0) <= TEXT_BYTES && !workspace.sources.read(path)?.text.includes("\0");
  const places = paths
    .filter(
      (path) =>
        !workspace.disk.isIgnored(path) &&
        !LOCK_FILE.test(path) &&
        !isBuildOutput(workspace.root, path) &&
        isText(path),
    )
    .flatMap((path) => mentionsIn(client, path, oldName))
    .filter((place) => !sites.isRenamed(place));
  const lineAt = ({ path, position }: Place) => workspace.sources.read(path)?.line(position.line) ?? "";
  const isCode = (place: Place) =>
    client.service.handles(place.path) &&
    client.capabilities.supports("textDocument/definition") &&
    !COMMENT_LINE.test(lineAt(place));
  const inCode = new Set(places.filter(isCode));
  const files = new Set([...new Set([...inCode].map(({ path }) => path))].slice(0, ASKED_FILES));
  const asked = [...inCode].filter(({ path }) => files.has(path)).slice(0, ASKED_PLACES);
  if (asked.length < inCode.size) {
    call.notes.add(`${inCode.size - asked.length} further uses of the word ${oldName} were not looked at.`);
  }
  const mayMeanIt = async (place: Place) => {
    const definitions = await tryDefinitionsAt(client, call, place);
    return definitions.every((span) => covers(declarations, startOf(span))) ? [place] : [];
  };
  const looksLikeCode = (place: Place) => {
    const [line, start] = [lineAt(place), place.position.character];
    return /[`'".:[]/.test(line[start - 1] ?? "") || /[`"(]/.test(line[start + oldName.length] ?? "");
  };
  const inProse = groupBy(
    places.filter((place) => !inCode.has(place)),
    looksLikeCode,
  );
  const left = [await pipelined(asked, mayMeanIt), inProse.get(true) ?? [], inProse.get(false) ?? []].flat(2);
  const spans = left.map(({ path, position }, rank) => ({ path, range: { start: position, end: position }, rank }));
  return withLines(context, spans).sort((a, b) => a.rank - b.rank);
}
