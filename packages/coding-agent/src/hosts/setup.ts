import { randomUUID } from "node:crypto";
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, relative } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { messageOf } from "#lsp-client/errors.ts";
import { ancestors, canonical } from "#lsp-client/files/paths.ts";
import { withSlashes } from "#lsp-client/files/spellings.ts";
import { readSource } from "#lsp-client/files/text.ts";
import { DIALECTS, isHost, unknownHost } from "./dialects.ts";
import { type FileEdit, type Setup, withEarlierLaunchers } from "./file-edits.ts";
import { HOST_FILES, type HostFiles } from "./host-files.ts";
import { describeHosts } from "./host-list.ts";
import { findLauncher } from "./launcher.ts";
import { Originals } from "./originals.ts";

export interface SetupOptions {
  dryRun?: boolean;
  remove?: boolean;
  endOfTurn?: boolean;
  user?: boolean;
}

interface Change {
  path: string;
  bom: string;
  /** Undefined where there is no file. */
  before: string | undefined;
  after: string | undefined;
  /** What taking Sextant out of `after` would leave. */
  stripped: string;
  /** Whether the file held something of Sextant's. */
  hadSextant: boolean;
}

const ONLY_HERE =
  "These entries name this installation by its path, which teammates lack. Do not commit them, or use --user instead.";

function applied(edits: FileEdit[], path: string, text: string): string {
  return edits.filter((edit) => edit.path === path).reduce((edited, { edit }) => edit(edited), text);
}

/** Every change is worked out before any is written, so that one bad file stops them all. */
function plan({ edits }: HostFiles, setup: Setup, originals: Originals): Change[] {
  const [wanted, removals] = [edits(setup), edits({ ...setup, remove: true })];
  return [...new Set(wanted.map(({ path }) => path))].flatMap((path) => {
    try {
      const source = readSource(path);
      if (!source && existsSync(path)) throw new Error("it is not a file");
      if (source && !source.isUtf8) throw new Error("it is not UTF-8");
      const text = source?.text ?? "";
      const edited = applied(wanted, path, text);
      if (edited === text) return [];
      accessSync([...ancestors(path)].find(existsSync) ?? path, constants.W_OK);
      const after = setup.remove ? (originals.textOf(path, edited) ?? (edited || undefined)) : edited;
      const stripped = applied(removals, path, edited);
      const hadSextant = applied(removals, path, text) !== text;
      return [{ path, bom: source?.hasBom ? "\uFEFF" : "", before: source?.text, after, stripped, hadSextant }];
    } catch (error) {
      throw new Error(`Nothing was changed. Cannot edit ${path}: ${messageOf(error)}. Fix that and run this again.`);
    }
  });
}

/** Replaces the file in one step, because a running host may be reading it. */
function write({ path, bom, after }: Change): void {
  if (after === undefined && !lstatSync(path).isSymbolicLink()) {
    rmSync(path);
    return;
  }
  const target = canonical(path);
  const mode = statSync(target, { throwIfNoEntry: false })?.mode;
  const draft = `${target}.${randomUUID()}`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(draft, bom + (after ?? (/\.jsonc?$/.test(path) ? "{}\n" : "")), { mode });
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

function commit(changes: Change[], { remove }: Setup, originals: Originals): void {
  for (const { path, before, stripped, hadSextant } of changes) {
    if (!remove && !hadSextant) originals.keep(path, before, stripped);
  }
  for (const change of changes) write(change);
  if (remove) for (const { path } of changes) originals.release(path);
}

function hostNamed(name: string, { endOfTurn }: SetupOptions): HostFiles {
  const files = Object.hasOwn(HOST_FILES, name) ? HOST_FILES[name] : undefined;
  if (!files) throw new Error(unknownHost(name, HOST_FILES));
  if (endOfTurn && !(isHost(name) && Object.values<string>(DIALECTS[name].events).includes("turn-end")))
    throw new Error(`${files.title} has no end-of-turn hook that Sextant can use. Run this without --end-of-turn.`);
  return files;
}

/** What to say if the changes make hooks that were there report at another time. */
function switchOfMode({ edits }: HostFiles, setup: Setup, changes: Change[]): string | undefined {
  const textOf = (path: string) => changes.find((change) => change.path === path)?.before ?? "";
  const hooks = edits(setup).flatMap(({ path, hooksIn }) => hooksIn?.(textOf(path)) ?? []);
  if (setup.remove || hooks.every(({ endOfTurn }) => endOfTurn === setup.endOfTurn)) return undefined;
  return setup.endOfTurn
    ? "This switches feedback from after each write to the end of the turn."
    : "This switches feedback from the end of the turn to after each write. To keep it at the end, run this with --end-of-turn.";
}

function setUp(host: string, options: SetupOptions): void {
  const { dryRun = false, remove = false, endOfTurn = false, user = false } = options;
  const files = hostNamed(host, options);
  const project = user || files.isUserOnly ? undefined : process.cwd();
  const asked = { host, launcher: findLauncher(), project, env: process.env, endOfTurn, remove };
  const setup = withEarlierLaunchers(asked, files.edits);
  const originals = new Originals(process.env);
  const changes = plan(files, setup, originals);
  if (files.isUserOnly && !user) console.log(`${files.title} has no settings for one project, so this is for all.`);
  if (!dryRun) commit(changes, setup, originals);
  for (const change of changes) {
    const { before, after } = change;
    const name = withSlashes(project ? relative(project, change.path) : change.path);
    if (dryRun) {
      const headerOptions = FILE_HEADERS_ONLY;
      console.log(createTwoFilesPatch(name, name, before ?? "", after ?? "", "", "", { headerOptions }));
    } else {
      console.log(`${before === undefined ? "Created" : existsSync(change.path) ? "Updated" : "Removed"} ${name}`);
    }
  }
  const switched = switchOfMode(files, setup, changes);
  if (switched) console.log(switched);
  if (changes.length === 0) console.log(`Nothing to do: Sextant is ${remove ? "not" : "already"} set up for ${host}.`);
  else if (dryRun) console.log("Nothing was written. Run this without --dry-run to apply it.");
  else if (!remove) {
    const isUpdate = changes.every(({ hadSextant }) => hadSextant);
    if (isUpdate) console.log(`Sextant was already set up for ${host}. Its entries are now up to date.`);
    if (project && setup.launcher.length > 1) console.log(ONLY_HERE);
    console.log(files.nextStep);
  }
}

/** Adds Sextant's MCP server and hooks to a host's configuration, or takes them out. Without a host, lists them. */
export async function runSetup(host: string | undefined, options: SetupOptions): Promise<number> {
  try {
    if (host !== undefined) setUp(host, options);
    else if (options.remove) throw new Error("Name the host to take Sextant out of. To list them, run: sextant setup");
    else console.log(describeHosts(process.cwd(), process.env));
    return 0;
  } catch (error) {
    console.error(messageOf(error));
    return 2;
  }
}
