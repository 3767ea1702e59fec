import {
  type Client,
  checkFiles,
  covers,
  documentOf,
  isDependency,
  type Overlay,
  offsetsOfWord,
  type Place,
  type Problem,
  pipelined,
  type Span,
  startOf,
  tryDefinitionsAt,
} from "../../../lsp-client/src/index.ts";
import type { Context } from "../answer.ts";
import { errorsIn } from "./added-errors.ts";
import type { RenameSites } from "./rename-sites.ts";

const RENAMED = "renamed";

export interface Rebinding {
  /** Identifiers that would refer to something else although the code may still compile. */
  captures: Problem[];
  /** Whether a name that was unresolved becomes resolved. */
  repairs: boolean;
}

/** Compares what each occurrence of the new name refers to, before and after. */
export async function findRebinding(
  context: Context,
  client: Client,
  paths: string[],
  newName: string,
  sites: RenameSites,
  overlay: Overlay,
): Promise<Rebinding> {
  const { call, workspace } = context;
  const textOf = (path: string) => overlay.get(path) ?? workspace.sources.read(path)?.text ?? "";
  const places = paths
    .filter((path) => client.server.handles(path))
    .flatMap((path) => {
      const document = documentOf(textOf(path));
      return offsetsOfWord(document.getText(), newName).map(
        (offset): Place => ({ path, position: document.positionAt(offset) }),
      );
    });
  const resolve = (place: Place | undefined) => (place ? tryDefinitionsAt(client, call, place) : Promise.resolve([]));
  const before = await pipelined(places, (place) => resolve(sites.toBefore(place)));
  const after = await client.withOverlay(call, overlay, () => pipelined(places, resolve));

  const keyOf = (place: Place | undefined) =>
    place ? `${place.path}:${place.position.line}:${place.position.character}` : RENAMED;
  const oldKeys = (spans: Span[]) =>
    new Set(spans.map(startOf).map((place) => keyOf(sites.isRenamed(place) ? undefined : place)));
  const isNamesake = (span: Span) =>
    isDependency(workspace.root, span.path) || documentOf(textOf(span.path)).getText(span.range) === newName;
  const describe = (spans: Span[]) => spans.map(({ path, range }) => `${path}:${range.start.line + 1}`)[0] ?? "nothing";
  const suspects: { old: Place | undefined; capture: Problem }[] = [];
  let repairs = false;
  for (const [index, place] of places.entries()) {
    const [was, now, old] = [before[index] ?? [], after[index] ?? [], sites.toBefore(place)];
    const known = oldKeys(was);
    const gained = now.filter((span) =>
      old ? !known.has(keyOf(sites.toBefore(startOf(span)))) : sites.toBefore(startOf(span)) && isNamesake(span),
    );
    if (gained.length === 0) continue;
    const message = old
      ? `${newName} refers to ${describe(was)} now, and would refer to the renamed symbol at ${describe(gained)}`
      : `the renamed symbol would be taken for the ${newName} at ${describe(gained)}`;
    if (old && was.length === 0) repairs = true;
    else
      suspects.push({
        old,
        capture: {
          path: place.path,
          range: { start: place.position, end: place.position },
          severity: "error",
          message,
        },
      });
  }
  if (!suspects.some(({ old }) => old)) return { captures: suspects.map(({ capture }) => capture), repairs };
  // An import of a name that does not exist resolves to itself.
  const broken = errorsIn(
    await checkFiles(call, [...new Set(suspects.map(({ capture }) => capture.path))], { linters: false }),
  );
  const wasBroken = (place: Place | undefined, index: number) =>
    !!place &&
    [place, ...(before[index] ?? []).map(startOf)].some((at) =>
      covers(
        broken.filter(({ message }) => message.includes(newName)),
        at,
      ),
    );
  const captures = suspects.filter(
    ({ old, capture }) =>
      !wasBroken(
        old,
        places.findIndex(({ position }) => position === capture.range.start),
      ),
  );
  return { captures: captures.map(({ capture }) => capture), repairs: repairs || captures.length < suspects.length };
}
