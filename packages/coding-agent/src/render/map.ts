import { basename, dirname } from "node:path";
import type { CodeMap, KeyFile } from "#analysis/queries/map/map.ts";
import { listSome } from "#lsp-client/collections.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import type { SymbolDetail } from "../result.ts";
import { BUDGET, clip, plural } from "./budget.ts";
import { folderLines } from "./folders.ts";
import { firstThatFit } from "./paths.ts";
import { fitSignature } from "./signatures.ts";
import { type Rendered, shown, type View } from "./view.ts";

/** The rest of the budget is left for gaps and notes, so that a map is never paged. */
const MOST_ROOM = BUDGET - 600;
const LEAST_ROOM = 2000;
/** A map grows with the square root of the number of source files, and fills the page at about a thousand. */
const ROOM_PER_ROOT = 170;
const FOLDERS_SHARE = 0.3;
/** How much of the key files' room goes to those that get signatures. The next ones only name their declarations. */
const SIGNED_SHARE = 0.75;
const LONG_FOLDER_CHARS = 20;
const SIGNATURE_CHARS = 120;

interface Depth {
  /** How many of a file's declarations get their signature. */
  signatures: number;
  /** How many more are named. */
  names: number;
}

/** The first of these at which all key files fit is taken. */
const WHOLE: Depth[] = [
  { signatures: 40, names: 40 },
  { signatures: 8, names: 16 },
  { signatures: 3, names: 8 },
];
const NAMES_ONLY: Depth = { signatures: 0, names: 2 };

export function renderMap({ folder, files, keyFiles }: CodeMap, view: View): Rendered {
  const sources = files.filter(({ weight }) => weight > 0).length;
  const room = Math.min(MOST_ROOM, Math.max(LEAST_ROOM, Math.round(ROOM_PER_ROOT * Math.sqrt(sources))));
  const home = longSharedFolder(view, keyFiles);
  const entries = entriesOf(home ? { ...view, cwd: home } : view, keyFiles, room * (1 - FOLDERS_SHARE));
  const title = `Most used first (by how many files)${home ? `, in ${shown(view, home)}/` : ""}:`;
  const listed = new Set(keyFiles.slice(0, entries.length).map(({ path }) => path));
  const foldersRoom = Math.round(Math.max(room * FOLDERS_SHARE, room - entries.join("\n").length));
  const lines = [
    ...folderLines(view, folder, files, { room: foldersRoom, listed }),
    ...(entries.length > 0 ? [title, ...entries] : []),
  ];
  const symbols = keyFiles.flatMap(({ path, declarations }) =>
    declarations.map(
      ({ name, kind, signature, line, column, endLine }): SymbolDetail => ({
        file: shown(view, path),
        line,
        column,
        name,
        kind,
        endLine,
        signature,
      }),
    ),
  );
  return { head: plural(files.length, "file"), rows: lines.map((text) => ({ text })), details: { symbols } };
}

/** The folder of all key files, if it is worth naming only once, as that of a Java package is. */
function longSharedFolder(view: View, keyFiles: KeyFile[]): string | undefined {
  const [first, second] = keyFiles;
  if (!first || !second) return undefined;
  const shared = [...ancestors(dirname(first.path))].find((folder) =>
    keyFiles.every(({ path }) => isInside(folder, path)),
  );
  return shared && shown(view, shared).length >= LONG_FOLDER_CHARS ? shared : undefined;
}

function entriesOf(view: View, keyFiles: KeyFile[], room: number): string[] {
  for (const depth of WHOLE) {
    const entries = keyFiles.map((file) => entryOf(view, file, depth));
    if (entries.join("\n").length <= room) return entries;
  }
  const signed = firstThatFit(
    keyFiles.map((file) => entryOf(view, file, depthByUse(file))),
    room * SIGNED_SHARE,
  );
  const named = keyFiles.slice(signed.length).map((file) => entryOf(view, file, NAMES_ONLY));
  return firstThatFit([...signed, ...named], room);
}

/** Signatures for the declarations that have a third of the users of the first, and names for the others in use. */
function depthByUse({ declarations }: KeyFile): Depth {
  const most = declarations[0]?.users ?? 0;
  const signatures = Math.min(3, declarations.filter(({ users }) => users * 3 >= most).length);
  const used = declarations.filter(({ users }) => users > 0 || most === 0).length;
  return { signatures, names: Math.min(5, used - signatures) };
}

function entryOf(view: View, file: KeyFile, { signatures, names }: Depth): string {
  const { path, users, declarations, passesOn, alike } = file;
  const nameOf = (other: string) => (dirname(other) === dirname(path) ? basename(other) : shown(view, other));
  const remarks = [
    ...(passesOn > 0 ? [`re-exports from ${plural(passesOn, "file")}`] : []),
    ...(alike.length > 0 ? [`likewise ${listSome(alike.map(nameOf), 5)}`] : []),
  ];
  const named = declarations.slice(signatures, signatures + names).map(({ name }) => clip(name, 0, 60));
  const unnamed = declarations.length - signatures - names;
  const rest = [...named, ...(unnamed > 0 ? [`+${unnamed}`] : [])].join(", ");
  const heading = [`${shown(view, path)} (${users})`, remarks.join("; ")].filter(Boolean).join(" ");
  const signed = declarations.slice(0, signatures).map((each) => `\n ${fitSignature(each, SIGNATURE_CHARS)}`);
  if (signed.length === 0) return declarations[0] ? `${heading}: ${declarations[0].kind} ${rest}` : heading;
  return heading + signed.join("") + (named.length > 0 ? `\n ${rest}` : "");
}
