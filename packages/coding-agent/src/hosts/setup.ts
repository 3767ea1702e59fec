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
import { readSource } from "#lsp-client/files/text.ts";
import { isHost, unknownHost } from "./dialects.ts";
import { type FileEdit, HOST_FILES } from "./host-files.ts";
import { findLauncher } from "./launcher.ts";

export interface SetupOptions {
  dryRun?: boolean;
  remove?: boolean;
  endOfTurn?: boolean;
  user?: boolean;
}

interface Change {
  path: string;
  bom: string;
  before: string;
  after: string;
}

/** Every change is worked out before any is written, so that one bad file stops them all. */
function plan(edits: FileEdit[]): Change[] {
  return [...new Set(edits.map(({ path }) => path))].flatMap((path) => {
    try {
      const source = readSource(path);
      if (!source && existsSync(path)) throw new Error("it is not a file");
      if (source && !source.isUtf8) throw new Error("it is not UTF-8");
      const before = source?.text ?? "";
      const after = edits.filter((edit) => edit.path === path).reduce((text, { edit }) => edit(text), before);
      if (after === before) return [];
      accessSync([...ancestors(path)].find(existsSync) ?? path, constants.W_OK);
      return [{ path, bom: source?.hasBom ? "\uFEFF" : "", before, after }];
    } catch (error) {
      throw new Error(`Nothing was changed. Cannot edit ${path}: ${messageOf(error)}. Fix that and run this again.`);
    }
  });
}

/** Replaces the file in one step, because a running host may be reading it. */
function write({ path, bom, after }: Change): void {
  if (after === "" && !lstatSync(path).isSymbolicLink()) {
    rmSync(path);
    return;
  }
  const target = canonical(path);
  const mode = statSync(target, { throwIfNoEntry: false })?.mode;
  const draft = `${target}.${randomUUID()}`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(draft, bom + (after === "" && /\.jsonc?$/.test(path) ? "{}\n" : after), { mode });
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Adds Sextant's MCP server and hooks to a host's configuration, or takes them out. */
export async function runSetup(host: string, options: SetupOptions): Promise<number> {
  const { dryRun = false, remove = false, endOfTurn = false, user = false } = options;
  try {
    if (!isHost(host)) throw new Error(unknownHost(host));
    const project = user ? undefined : process.cwd();
    const { edits, nextStep } = HOST_FILES[host];
    const changes = plan(edits({ host, launcher: findLauncher(), project, env: process.env, endOfTurn, remove }));
    for (const change of changes) {
      const { before, after } = change;
      const name = project ? relative(project, change.path) : change.path;
      if (dryRun) {
        console.log(createTwoFilesPatch(name, name, before, after, "", "", { headerOptions: FILE_HEADERS_ONLY }));
      } else {
        write(change);
        console.log(`${before === "" ? "Created" : existsSync(change.path) ? "Updated" : "Removed"} ${name}`);
      }
    }
    if (changes.length === 0)
      console.log(`Nothing to do: Sextant is ${remove ? "not" : "already"} set up for ${host}.`);
    else if (dryRun) console.log("Nothing was written. Run this without --dry-run to apply it.");
    else if (!remove) console.log(nextStep);
    return 0;
  } catch (error) {
    console.error(messageOf(error));
    return 2;
  }
}
