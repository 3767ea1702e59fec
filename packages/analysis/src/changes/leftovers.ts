import { groupBy, pipelined } from "#lsp-client/collections.ts";
import { isBuildOutput } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import type { Place, Span } from "#lsp-client/protocol/places.ts";
import { covers, startOf } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { mentionsIn, tryDefinitionsAt } from "../queries/mentions.ts";
import type { Scope } from "../workspace.ts";
import type { RenameSites } from "./rename-sites.ts";

const ASKED_FILES = 40;
const ASKED_PLACES = 400;
const TEXT_BYTES = 1024 * 1024;
const LOCK_FILE = /[\\/.-]lock(\.\w+)?$|go\.sum$/;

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
export async function findLeftovers(scope: Scope, paths: string[], rename: Rename): Promise<Span[]> {
  const { call, workspace } = scope;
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
  const isInComment = ({ path, position }: Place) =>
    workspace.code.classify(path, workspace.sources.read(path)?.document.offsetAt(position) ?? 0) === "comment";
  const isCode = (place: Place) =>
    client.service.handles(place.path) &&
    client.capabilities.supports("textDocument/definition") &&
    !isInComment(place);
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
  return left.map(({ path, position }) => ({ path, range: { start: position, end: position } }));
}
