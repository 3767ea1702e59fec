import { groupBy, uniqueBy } from "#lsp-client/collections.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import type { LocationDetail } from "../result.ts";
import { BUDGET, clip, lengthOf, plural, type Row } from "./budget.ts";
import type { QuotedPossible } from "./possible.ts";
import { possibleDetail, possibleLines } from "./possible.ts";
import { pointOf, type Rendered, type View } from "./view.ts";

/** A location with its source, read while the disk was known to be still. */
export interface Located extends Span {
  line: string;
  /** The declaration up to its body, where it runs over several lines. */
  signature?: string;
  name?: string;
}

export interface Locations {
  /** What each one is: "reference". */
  noun: string;
  /** The name that was asked about. */
  subject: string;
  locations: Located[];
  /** For a search: what else holds the name and is not another symbol. */
  unconfirmed?: { possible: QuotedPossible[]; mentions: Span[] };
}

const SIGNATURE_CHARS = 500;
const NUMBERS_IN_ROW = 100;
const MANY_FILES = 4;

export function locationDetail(view: View, located: Located): LocationDetail {
  const { line, range, name } = located;
  return { ...pointOf(view, located), text: clip(line, range.start.character), ...(name && { name }) };
}

/** Identical lines of a file are said once, with all their numbers. */
function rowsOf(locations: LocationDetail[], label: (name: string) => string): Row[] {
  const rows: Row[] = [];
  // Each use on a long line has its own clipped text, and the first stands for all.
  const onLines = [...groupBy(locations, ({ file, line }) => `${file}\0${line}`).values()];
  const locationsByLine = onLines.flatMap((same) => same.map((each) => ({ ...each, text: same[0]?.text ?? "" })));
  for (const same of groupBy(locationsByLine, ({ file, text, name }) => `${file}\0${name}\0${text}`).values()) {
    const { file, text, name } = same[0] as LocationDetail;
    const lines = [...groupBy(same, ({ line }) => line)];
    for (let start = 0; start < lines.length; start += NUMBERS_IN_ROW) {
      const part = lines.slice(start, start + NUMBERS_IN_ROW);
      rows.push({
        group: file,
        count: part.reduce((sum, [, uses]) => sum + uses.length, 0),
        text: `${part.map(([line]) => line)}${name ? label(name) : ""}: ${text}`,
      });
    }
  }
  return rows;
}

/** Calls in many files: each folder is named once, and each line of code once in its folder. */
function callRows(calls: LocationDetail[]): Row[] {
  const folderOf = ({ file }: LocationDetail) => file.slice(0, file.lastIndexOf("/") + 1);
  const onLines = uniqueBy(calls, ({ file, line }) => `${file}\0${line}`);
  return [...groupBy(onLines, folderOf)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([folder, own]) => {
      const isHeading = folder !== "" && own.length > 1;
      const placeOf = ({ file, line, name }: LocationDetail) =>
        `${isHeading ? file.slice(folder.length) : file}:${line} ${name}`;
      const rows = [...groupBy(own, ({ text }) => text)].map(
        ([text, same]) => `${same.map(placeOf).join(", ")}: ${text}`,
      );
      return isHeading ? [folder, ...rows.map((row) => ` ${row}`)] : rows;
    })
    .map((text) => ({ text }));
}

export function renderLocations(answer: Locations, view: View): Rendered {
  const rendered = renderConfirmed(answer, view);
  if (!answer.unconfirmed) return rendered;
  const possible = answer.unconfirmed.possible.map((use) => possibleDetail(view, use));
  const mentions = answer.unconfirmed.mentions.map((span) => pointOf(view, span));
  const isUnsure = answer.locations.length === 0 && possible.length > 0;
  const counted = `${plural(mentions.length, "mention")} in comments or text`;
  return {
    ...rendered,
    head: isUnsure ? `Found ${plural(0, `confirmed ${answer.noun}`)} for ${answer.subject}` : rendered.head,
    tail: [...possibleLines(possible, BUDGET / 3), ...(mentions.length > 0 ? [counted] : [])],
    details: { ...rendered.details, possible, mentions },
  };
}

function renderConfirmed({ noun, subject, locations: found }: Locations, view: View): Rendered {
  const locations = found.map((located) => locationDetail(view, located));
  const details = { locations };
  if (found.length === 0) return { head: `No ${noun}s found for ${subject}.`, details };
  if (noun.endsWith("definition")) {
    const rows = found.map((located, index) => {
      const { file, line, column } = locations[index] as LocationDetail;
      return {
        text: `${file}:${line}:${column}: ${clip(located.signature ?? located.line, located.range.start.character, SIGNATURE_CHARS)}`,
      };
    });
    return { head: found.length > 1 ? `Found ${plural(found.length, noun)}` : "", rows, details };
  }
  const files = new Set(locations.map(({ file }) => file)).size;
  const rows = rowsOf(locations, (name) => (noun === "call" ? ` in ${name}` : ` to ${name}`));
  const head = `Found ${plural(found.length, noun)} in ${plural(files, "file")}`;
  // Pages are cut and counted by file, so only what fits one is regrouped.
  const brief = noun === "call" && files >= MANY_FILES ? callRows(locations) : undefined;
  if (brief && lengthOf(brief) < BUDGET / 2) return { head, rows: brief, details };
  return { head, rows, headings: true, details };
}
