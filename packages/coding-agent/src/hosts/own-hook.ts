// Tells Sextant's hooks from those of other tools, whichever installation wrote them.
import { readFileSync } from "node:fs";
import { name as PACKAGE } from "../../../../package.json";
import { commandLine, withoutGuard } from "./launcher.ts";

const HOOK = /^(?<program>.+) hook (?<host>\w+)(?<endOfTurn> --end-of-turn)?$/;
const LAST_WORD = /(?:'[^']*'|"[^"]*"|\\'|[^\s'"])+$/;
const QUOTED = /'([^']*)'|"([^"]*)"|\\(')/g;
const COMMAND = /(^|\/)sextant(-lsp)?(@[^/]+|\.cmd)?$/;
const SCRIPT = "/dist/cli.js";

/** Undefined unless the shell line runs Sextant's hook for this host. `launchers` are known to start Sextant. */
export function readOwnHook(
  line: unknown,
  host: string,
  launchers: readonly (readonly string[])[],
): { endOfTurn: boolean } | undefined {
  if (typeof line !== "string") return undefined;
  const bare = withoutGuard(line);
  const { program = "", host: named, endOfTurn } = HOOK.exec(bare)?.groups ?? {};
  if (named !== host) return undefined;
  const isOwn = launchers.some((words) => commandLine(words) === program) || startsSextant(program, bare !== line);
  return isOwn ? { endOfTurn: endOfTurn !== undefined } : undefined;
}

function startsSextant(program: string, isGuarded: boolean): boolean {
  // A line that also runs something else is the user's.
  if (/[;|]|&&/.test(program.replace(QUOTED, ""))) return false;
  const path = (LAST_WORD.exec(program)?.[0] ?? "").replace(QUOTED, "$1$2$3").replaceAll("\\", "/");
  if (!path.endsWith(SCRIPT)) return COMMAND.test(path);
  const folder = path.slice(0, -SCRIPT.length);
  const name = packageIn(folder);
  // An installation that is gone, or is on a teammate's machine, leaves only the form of its command.
  return name === undefined ? isGuarded || COMMAND.test(folder) : name === PACKAGE;
}

function packageIn(folder: string): unknown {
  try {
    return JSON.parse(readFileSync(`${folder}/package.json`, "utf8")).name;
  } catch {
    return undefined;
  }
}
