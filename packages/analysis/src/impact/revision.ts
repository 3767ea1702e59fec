import { basename, dirname, join } from "node:path";
import { groupBy } from "#lsp-client/collections.ts";
import { askGit, runGit } from "#lsp-client/config/git.ts";
import { repositoryOf } from "#lsp-client/config/repository.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { isCache, isNeverSource, isPythonEnvironment } from "#lsp-client/files/folder-rules.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { SourceText } from "#lsp-client/files/text.ts";
import { LIMITS } from "#lsp-client/limits.ts";
import { type Draft, statesOf, THE_DISK, textIn } from "../changes/draft.ts";
import type { Scope } from "../workspace.ts";
import { memoized } from "./survey.ts";

/** The modes of plain files in git. The others are links and submodules, and 000000 is no file. */
const FILE_MODES = ["100644", "100755"];
const NO_FILE = "000000";

/** How the disk differs from a git revision. */
export interface Difference {
  /** The revision, as the files in which it differs from the disk. A file that is no text has the empty one. */
  before: Draft;
  /** Each moved file's old path, by its new one. */
  moves: Map<string, string>;
}

/** Reads git's objects and its index, and writes to neither. Untracked files count as new, unless an environment or a cache holds them. */
export async function differenceSince(scope: Scope, revision: string): Promise<Difference> {
  const { workspace, call } = scope;
  const { root } = workspace;
  const tree = await treeOf(scope, revision);
  const [changes, untracked] = await Promise.all([
    git(scope, ["diff-index", "-z", "--raw", "--find-renames", "--ignore-submodules", tree, "--"]),
    git(scope, ["ls-files", "-z", "--others", "--exclude-standard"]),
  ]);
  const before = new Map<string, string | null>();
  const moves = new Map<string, string>();
  const blobs = new Map<string, string>();
  const isMadeByTools = memoized(
    (folder: string): boolean =>
      folder !== root &&
      (isNeverSource(basename(folder)) ||
        isPythonEnvironment(folder) ||
        isCache(folder) ||
        isMadeByTools(dirname(folder))),
  );
  for (const name of untracked.split("\0")) {
    const path = join(root, name);
    // A name that ends in a slash is another repository.
    if (name && !name.endsWith("/") && !isMadeByTools(dirname(path))) before.set(path, null);
  }
  const fields = changes.split("\0");
  for (let index = 0; index < fields.length - 1; ) {
    const [oldMode = "", , blob = "", , status = ""] = (fields[index++] as string).slice(1).split(" ");
    const path = join(root, fields[index++] as string);
    if (FILE_MODES.includes(oldMode)) blobs.set(path, blob);
    else if (oldMode === NO_FILE) before.set(path, null);
    if (!status.startsWith("R")) continue;
    const destination = join(root, fields[index++] as string);
    before.set(destination, null);
    moves.set(destination, path);
  }
  for (const [path, text] of textsOf(scope, blobs)) before.set(path, text);
  for (const [path, text] of before) {
    // Git goes by time stamps here, and checks files out with other line ends than it stores.
    const isSame = text !== "" && withPlainLineEnds(text) === withPlainLineEnds(textIn(THE_DISK, path));
    if (isSame || isDependency(root, path)) before.delete(path);
  }
  call.footprint.addFiles(before.keys());
  return { before, moves: new Map([...untrackedMoves(before), ...moves]) };
}

const withPlainLineEnds = (text: string | null) => text?.replaceAll("\r\n", "\n");

async function treeOf(scope: Scope, revision: string): Promise<string> {
  const { workspace, call } = scope;
  if (!repositoryOf(workspace.root))
    throw new SextantError("input", "This folder is in no git repository, so it has no revision to compare with.");
  const resolve = async (name: string) => {
    const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{tree}`];
    return (await call.wait(askGit(workspace.root, args, { env: call.env }), "git"))?.trim();
  };
  const tree = revision.startsWith("-") ? undefined : await resolve(revision);
  if (tree && /^[0-9a-f]+$/.test(tree)) return tree;
  // Before the first commit, everything is new.
  const empty = revision === "HEAD" && runGit(workspace.root, ["hash-object", "-t", "tree", "--stdin"]);
  if (empty) return empty.toString().trim();
  throw new SextantError(
    "input",
    `Git knows no revision ${JSON.stringify(revision.slice(0, 100))}. Pass one branch, tag or commit as since, such as HEAD or origin/main. A shallow clone may have to fetch it first.`,
  );
}

async function git({ workspace, call }: Scope, args: string[]): Promise<string> {
  const output = await call.wait(askGit(workspace.root, args, { env: call.env, timeoutMs: call.timeoutMs }), "git");
  if (output === undefined) throw gitFailed(args);
  return output;
}

function gitFailed([command]: string[]): SextantError {
  return new SextantError("server", `git ${command} failed, so the changes are not known. Run git status to see why.`);
}

/** The text of each file's blob. The sizes come first, so that a large asset is never read. */
function textsOf({ workspace, call }: Scope, blobs: Map<string, string>): Map<string, string> {
  const read = (option: string, ids: string[]) => {
    const args = ["cat-file", `${option}=%(objectsize)`];
    const input = ids.map((id) => `${id}\n`).join("");
    const output = ids.length > 0 ? runGit(workspace.root, args, { env: call.env, input }) : Buffer.alloc(0);
    if (!output) throw gitFailed(args);
    return output;
  };
  const sizes = read("--batch-check", [...blobs.values()])
    .toString()
    .split("\n")
    .map(Number);
  if (sizes.some(Number.isNaN)) throw gitFailed(["cat-file"]);
  const small = [...blobs].filter((_, index) => (sizes[index] as number) <= LIMITS.sourceBytes);
  const texts = new Map([...blobs.keys()].map((path) => [path, ""]));
  let rest = read(
    "--batch",
    small.map(([, id]) => id),
  );
  for (const [path] of small) {
    const start = rest.indexOf("\n") + 1;
    const end = start + Number(rest.subarray(0, start).toString());
    const bytes = rest.subarray(start, end);
    if (!bytes.includes(0)) texts.set(path, new SourceText(bytes).text);
    rest = rest.subarray(end + 1);
  }
  return texts;
}

/** Git sees no move to an untracked path. A new file is traced to the deleted one that it resembles, or that has its name. */
function untrackedMoves(before: Draft): Map<string, string> {
  const { files } = statesOf(before, THE_DISK);
  const taken = new Set([...files.values()].map(({ from }) => from));
  const deleted = groupBy(
    [...before.keys()].filter((path) => !files.has(path) && !taken.has(path)),
    (path) => basename(path),
  );
  const moves = new Map<string, string>();
  for (const [path, edited] of files) {
    const namesakes = edited.before === undefined ? (deleted.get(basename(path)) ?? []) : [];
    const from = edited.from ?? (namesakes.length === 1 ? namesakes.pop() : undefined);
    if (from) moves.set(path, from);
  }
  return moves;
}
