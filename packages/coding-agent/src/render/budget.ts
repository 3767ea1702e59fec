/** How many characters of text an answer may take. */
export const BUDGET = 6000;
const LINE_CHARS = 160;
const FOOTER_CHARS = 120;

export interface Row {
  text: string;
  /** The file that it belongs to. */
  group?: string;
  /** How many items it stands for. */
  count?: number;
}

export interface Listing {
  head: string;
  rows?: Row[];
  /** Whether each run of rows is preceded by its group's name. */
  headings?: boolean;
  tail?: string[];
}

export const andMore = (count: number): string => `and ${count} more; page: 1 lists all`;

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Trims a line, and keeps the part around `column` of a very long one. */
export function clip(line: string, column = 0, most = LINE_CHARS): string {
  const trimmed = line.trim();
  if (trimmed.length <= most) return trimmed;
  const start = Math.max(
    0,
    Math.min(column - (line.length - line.trimStart().length) - Math.floor(most / 3), trimmed.length - most),
  );
  const part = trimmed.slice(start, start + most).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
  return `${start > 0 ? "…" : ""}${part}${start + most < trimmed.length ? "…" : ""}`;
}

export function toRows(text: string): Row[] {
  return text.split("\n").map((line) => ({ text: line.length > BUDGET / 3 ? `${line.slice(0, BUDGET / 3)}…` : line }));
}

export function lengthOf(rows: Row[]): number {
  return rows.reduce((length, { text }) => length + text.length + 1, 0);
}

/** A list on one line, or on several where one would be too long to page. */
export function wrapped(lead: string, items: string[]): Row[] {
  const rows = [{ text: lead }];
  for (const [index, item] of items.entries()) {
    const last = rows.at(-1) as Row;
    if (last.text.length > BUDGET / 6) rows.push({ text: `  ${item}` });
    else last.text += index > 0 ? `, ${item}` : item;
  }
  return rows;
}

function linesOf(rows: Row[], headings: boolean): string[] {
  return rows.flatMap(({ text, group }, index) =>
    headings && group && group !== rows[index - 1]?.group ? [group, text] : [text],
  );
}

/** Every remaining file with its count, each folder named once; undefined if that takes more than `room`. */
function indexOf(rows: Row[], room: number): string | undefined {
  const folders = new Map<string, Map<string, number>>();
  for (const { group, count = 1 } of rows) {
    if (!group) continue;
    const cut = Math.max(group.lastIndexOf("/"), group.lastIndexOf("\\")) + 1;
    const files = folders.get(group.slice(0, cut)) ?? new Map<string, number>();
    folders.set(group.slice(0, cut), files.set(group.slice(cut), (files.get(group.slice(cut)) ?? 0) + count));
  }
  const lines = [...folders].map(
    ([folder, files]) => `${folder || "./"} ${[...files].map(([name, count]) => `${name} (${count})`).join(", ")}`,
  );
  const text = ["Not shown:", ...lines].join("\n");
  return lines.length > 0 && text.length <= room ? text : undefined;
}

/** One page of a listing. The head holds the whole counts, and the first page names the files on later ones. */
export function fit(
  { head, rows = [], headings = false, tail = [] }: Listing,
  page: number | undefined,
  budget = BUDGET,
): string {
  const room = Math.max(budget / 4, budget - head.length - tail.join("\n").length);
  const endOfPage = (start: number, size: number) => {
    let [end, used] = [start, 0];
    for (; end < rows.length; end++) {
      const { text, group = "" } = rows[end] as Row;
      used += text.length + 1 + (headings && (end === start || group !== rows[end - 1]?.group) ? group.length + 1 : 0);
      if (used > size && end > start) break;
    }
    return end;
  };
  const join = (...parts: (string | undefined)[]) =>
    parts.filter((part, index) => part !== undefined && (index > 0 || part)).join("\n");
  if (endOfPage(0, room) === rows.length && (page ?? 1) === 1) return join(head, ...linesOf(rows, headings), ...tail);

  const size = room - FOOTER_CHARS;
  const least = endOfPage(0, size / 4);
  const longestIndex = indexOf(rows.slice(least), (size * 3) / 4);
  const starts = [0, endOfPage(0, size - (longestIndex?.length ?? 0))];
  while ((starts.at(-1) as number) < rows.length) starts.push(endOfPage(starts.at(-1) as number, size));
  const [pages, wanted] = [starts.length - 1, page ?? 1];
  if (wanted > pages) return join(head, `There is no page ${wanted}: the last is ${pages}.`);
  const shown = rows.slice(starts[wanted - 1], starts[wanted]);
  const index = wanted === 1 && longestIndex ? indexOf(rows.slice(starts[1]), room) : undefined;
  const next =
    page === undefined
      ? "The rest is in details, and in --json."
      : wanted < pages
        ? `For the next, repeat the call with page: ${wanted + 1}.`
        : "";
  return join(
    head,
    ...linesOf(shown, headings),
    index,
    ...tail,
    `${page === undefined ? "" : `Page ${wanted} of ${pages}. `}${next}`.trim(),
  );
}
