import { join, resolve, sep } from "node:path";
import { homeFolder } from "#lsp-client/config/folders.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { nativePath } from "#lsp-client/files/spellings.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";

/** A longer command is mostly the text of a file that it writes, and names its folder at the start. */
const READ_CHARS = 4000;
/** A run of quoted and plain pieces, in any of the usual shells. `=` ends one, as in `--cwd=../shop`. */
const WORD = /(?:"[^"\n]*"|'[^'\n]*'|\\ |[^\s"'`;&|<>()=])+/g;
const CHANGES_FOLDER = /^(cd|pushd|set-location)$/i;
const TAKES_FOLDER = /^(-C|--(cwd|directory|prefix))$/;
/** `$a`, `${a}`, `${a:-b}`, PowerShell's `$env:a` and cmd's `%a%`. */
const VARIABLE = /\$(?:env:)?(\w+)|\$\{(\w+)[^}]*\}|%(\w+)%/gi;
const SUBSTITUTION = /\$\(([^()]*)\)/g;
const PRINTS_OWN_FOLDER = /^\s*(pwd|git rev-parse --show-toplevel)\s*$/;
/** Stands for text that only running the command would tell. */
const UNKNOWN = "\0";

/**
 * Each word of a shell command as the path that it would name, following `cd` and variables. Nothing is run. A path
 * with a part that cannot be known stands for each of the `worktrees` that it may lead into.
 */
export function pathsInCommand(command: string, cwd: string, env: Environment, worktrees: string[]): string[] {
  const text = withoutSubstitutions(command.slice(0, READ_CHARS));
  const variables = new Map(Object.entries({ ...env, HOME: homeFolder(env), PWD: "." }));
  const paths = new Set<string>();
  let folder = cwd;
  let previous = "";
  for (const { 0: spelled, index } of text.matchAll(WORD)) {
    const word = nativePath(expanded(spelled, variables));
    if (text.slice(0, index).trimEnd().endsWith("=")) variables.set(previous, word);
    const isFolder = CHANGES_FOLDER.test(previous) || TAKES_FOLDER.test(previous);
    const isKnown = !word.includes(UNKNOWN);
    // A `cd` in a subshell does not last, so both folders stay possible.
    for (const base of [cwd, folder]) {
      const named = isKnown ? [resolve(base, word)] : worktrees.filter((top) => mayLeadInto(top, base, word, isFolder));
      for (const path of named) paths.add(path);
    }
    if (isKnown && CHANGES_FOLDER.test(previous)) folder = resolve(folder, word);
    // PowerShell assigns with `$name = value`.
    previous = spelled.replace(/^\$(env:)?/i, "");
  }
  return [...paths];
}

/** The commands inside `$(...)` go to the end, where their own words are read. */
function withoutSubstitutions(command: string): string {
  const inner = [...command.matchAll(SUBSTITUTION)].map((match) => match[1]);
  const outer = command.replace(SUBSTITUTION, (_, source) => (PRINTS_OWN_FOLDER.test(source) ? "." : UNKNOWN));
  return [outer, ...inner].join("\n");
}

function expanded(spelled: string, variables: Map<string, string | undefined>): string {
  const lookUp = (_: string, plain?: string, braced?: string, inCmd?: string) =>
    variables.get(plain ?? braced ?? inCmd ?? "") ?? UNKNOWN;
  const withValues = spelled.startsWith("'") ? spelled : spelled.replace(VARIABLE, lookUp);
  return withValues.replace(/["']|\\(?= )/g, "").replace(/^~(?=$|[\\/])/, () => variables.get("HOME") ?? "~");
}

/** Goes by the word's known start. Without one, the word must be a folder to work in, or end in a path that is there. */
function mayLeadInto(worktree: string, base: string, word: string, isFolder: boolean): boolean {
  const [start = "", ...rest] = word.split(UNKNOWN);
  if (start) return /[\\/]/.test(start) && (worktree + sep).startsWith(resolve(base, `${start}_`).slice(0, -1));
  const ending = rest.at(-1) ?? "";
  return isFolder || (/^[\\/]./.test(ending) && !!statIfExists(join(worktree, ending)));
}
