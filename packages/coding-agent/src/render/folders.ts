import { extname, join, sep } from "node:path";
import type { MappedFile } from "#analysis/queries/map/map.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { clip } from "./budget.ts";
import { shown, type View } from "./view.ts";

const LEAST_IN_RUN = 5;
/** How many files a line names, as far as the room lasts. */
const NAME_COUNTS = [4, 8, 16, 32, 60];
/** A file of this weight has users, and is not hidden in a pattern of words. */
const NOTABLE_WEIGHT = 3;
const LEAST_FOLDER_NAMES = 24;
const NAME_CHARS = 80;

interface Folder {
  /** Below the folder that holds it. A folder that holds only another is joined with it. */
  name: string;
  path: string;
  files: { name: string; path: string; weight: number }[];
  folders: Folder[];
  count: number;
  weight: number;
  /** The weight of its weightiest file. */
  heaviest: number;
}

/** A folder's contents, with the runs of similar folders and files set apart. */
interface Sorted {
  runs: Folder[][];
  single: Folder[];
  patterns: string[];
  rest: Folder["files"];
}

interface Space {
  room: number;
  /** The files that the map names anyway. */
  listed: Set<string>;
}

/** One line for each of the weightiest folders, with what it holds, in at most `room` characters. */
export function folderLines(view: View, top: string, files: MappedFile[], { room, listed }: Space): string[] {
  const start = top.length + (top.endsWith(sep) ? 0 : 1);
  const root = treeOf("", top, files, start);
  const chosen = new Map<Folder, string>();
  let left = room;
  const sorted = new Map<Folder, Sorted>();
  const choose = (folder: Folder, most: number): Folder[] => {
    const contents = sorted.get(folder) ?? sortedOut(folder);
    sorted.set(folder, contents);
    const { entries, inner } = entriesOf(contents, most, listed);
    const line = clip(`${shown(view, folder.path)}/: ${entries.join(", ")}`, 0, room - 2);
    const growth = line.length - (chosen.get(folder)?.length ?? -1);
    if (growth > left) return [];
    chosen.set(folder, line);
    left -= growth;
    return inner;
  };
  // Tests, examples and documents are opened only where there is nothing else.
  const isWorthALine = ({ heaviest }: Folder) => heaviest >= Math.min(1, root.heaviest);
  const [waiting, opened]: [Folder[], Folder[]] = [[root], []];
  for (let folder = waiting.pop(); folder; folder = waiting.pop()) {
    opened.push(folder);
    // The folders come before any file's name, and one that holds only files is already in its parent's line.
    if (folder.folders.length > 0) waiting.push(...choose(folder, 0).filter(isWorthALine));
    waiting.sort((a, b) => a.weight - b.weight);
  }
  for (const most of NAME_COUNTS) for (const folder of opened) choose(folder, most);
  return [...chosen].sort(([a], [b]) => (a.path + sep < b.path + sep ? -1 : 1)).map(([, line]) => line);
}

/** `start` is where the part of each path below this folder begins. */
function treeOf(name: string, path: string, files: MappedFile[], start: number): Folder {
  const groups = groupBy(files, (file) => file.path.slice(start, Math.max(start, file.path.indexOf(sep, start))));
  const own = (groups.get("") ?? []).map((file) => ({ ...file, name: file.path.slice(start) }));
  const folders = [...groups]
    .filter(([part]) => part)
    .map(([part, inner]) => treeOf(part, join(path, part), inner, start + part.length + 1));
  const [only] = folders;
  if (name && only && folders.length === 1 && own.length === 0) return { ...only, name: `${name}/${only.name}` };
  const weight = files.reduce((sum, file) => sum + file.weight, 0);
  const heaviest = files.reduce((most, file) => Math.max(most, file.weight), 0);
  return { name, path, files: own, folders, count: files.length, weight, heaviest };
}

function sortedOut({ folders, files }: Folder): Sorted {
  const layoutOf = (folder: Folder) => [...folder.files, ...folder.folders].map(({ name }) => name).join("/");
  const alike = [...groupBy(folders, (folder) => layoutOf(folder).replace(/\d+/g, "")).values()];
  return {
    runs: alike.filter((same) => same.length >= LEAST_IN_RUN),
    single: alike.filter((same) => same.length < LEAST_IN_RUN).flat(),
    // A hidden file is a tool's setting, unless it is source code.
    ...runsOf(files.filter(({ name, weight }) => weight > 0 || !name.startsWith("."))),
  };
}

/** What a folder's line says, and the subfolders that it names one by one. */
function entriesOf(
  { runs, single, patterns, rest }: Sorted,
  most: number,
  listed: Set<string>,
): { entries: string[]; inner: Folder[] } {
  const inner = weightiest(single, Math.max(most, LEAST_FOLDER_NAMES));
  const named = weightiest(rest.length > most ? rest.filter(({ path }) => !listed.has(path)) : rest, most);
  const entries = [
    ...inner.map(({ name, count }) => `${clip(name, 0, NAME_CHARS)}/ ${count}`),
    ...runs.map(runOfFolders),
    ...(single.length > inner.length ? [`+${single.length - inner.length} folders`] : []),
    ...named.map(({ name }) => clip(name, 0, NAME_CHARS)),
    ...patterns,
    ...(rest.length > named.length ? [`+${rest.length - named.length}`] : []),
  ];
  return { entries, inner: [...inner, ...runs.flatMap((same) => same.slice(0, 1))] };
}

function runOfFolders(same: Folder[]): string {
  const names = same.map(({ name }) => clip(name, 0, NAME_CHARS));
  if (names.length > LEAST_FOLDER_NAMES) return `${names[0]}/ … ${names.at(-1)}/ (${names.length} alike)`;
  return `{${names}}/ alike`;
}

function weightiest<Item extends { name: string; weight: number }>(items: Item[], most: number): Item[] {
  const chosen = items.toSorted((a, b) => b.weight - a.weight).slice(0, most);
  return chosen.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Files whose names differ in one part are said as a pattern with their number: `*_test.go ×12`. */
function runsOf(files: Folder["files"]): { patterns: string[]; rest: Folder["files"] } {
  const patternsOf = ({ name, weight }: Folder["files"][number]) => {
    const extension = extname(name);
    const words = name.slice(0, name.length - extension.length).split(/(?=[._-])/);
    return [
      ...(weight === 0 && extension ? [`*${extension}`] : []),
      ...(/\d/.test(name) ? [name.replace(/\d+/g, "*"), name.replace(/\d[^.]*/, "*")] : []),
      ...(words.length > 1 && weight < NOTABLE_WEIGHT
        ? [`*${words.at(-1)}${extension}`, `${words[0]}${words[1]?.[0]}*${extension}`]
        : []),
    ];
  };
  const counts = new Map<string, number>();
  for (const pattern of files.flatMap((file) => [...new Set(patternsOf(file))]))
    counts.set(pattern, (counts.get(pattern) ?? 0) + 1);
  const commonest = (file: Folder["files"][number]) =>
    patternsOf(file).sort((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0))[0];
  const groups = [...groupBy(files, commonest)];
  // A shared extension says less than a shared word, so it takes more files.
  const isRun = ([pattern, same]: (typeof groups)[number]) =>
    pattern !== undefined && same.length >= (pattern === `*${extname(pattern)}` ? 2 * LEAST_IN_RUN : LEAST_IN_RUN);
  return {
    patterns: groups.filter(isRun).map(([pattern, same]) => `${pattern} ×${same.length}`),
    rest: groups.filter((group) => !isRun(group)).flatMap(([, same]) => same),
  };
}
