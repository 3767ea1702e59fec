import type { Environment } from "#lsp-client/config/types.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { Dialect } from "./dialects.ts";
import { JsonFile } from "./json-file.ts";
import { commandLine, guarded } from "./launcher.ts";
import { readOwnHook } from "./own-hook.ts";

export interface Setup {
  host: string;
  launcher: readonly string[];
  /** What the host's `sextant` server is started with so far. The hooks that came with it start the same way. */
  earlierLaunchers?: readonly (readonly string[])[];
  /** The project to set up; without one, every project of the user. */
  project: string | undefined;
  env: Environment;
  endOfTurn: boolean;
  remove: boolean;
}

/** One change to one of a host's files. The empty text stands for no file, in and out. */
export interface FileEdit {
  path: string;
  edit(text: string): string;
  /** The `sextant` server's entry, if this edit is about it. */
  serverIn?(text: string): Record<string, unknown> | undefined;
  /** Sextant's hooks, if this edit is about them. */
  hooksIn?(text: string): { endOfTurn: boolean }[];
}

export const SERVER = "sextant";
/** Past the hook's own deadline, so that the host never has to kill it. */
export const HOOK_SECONDS = 15;

export function jsonEdit(path: string, change: (file: JsonFile) => void): FileEdit {
  return {
    path,
    edit(text) {
      const file = new JsonFile(text);
      const untouched = file.text;
      change(file);
      if (file.text === untouched) return text;
      return file.text.trim() === "{}" ? "" : file.text;
    },
  };
}

export function serverCommand({ launcher }: Setup) {
  const [command, ...args] = [...launcher, "mcp"];
  return { command, args };
}

export function hookCommand({ launcher, host, endOfTurn }: Setup): string[] {
  return [...launcher, "hook", host, ...(endOfTurn ? ["--end-of-turn"] : [])];
}

interface ServerEntry {
  group?: string;
  entry?: object;
  /** Keys that are the user's to change afterwards. */
  initial?: object;
}

/** Sets the entry's own keys one by one, so that those the user added to it stay. */
export function server(setup: Setup, path: string, options: ServerEntry = {}): FileEdit {
  const { group = "mcpServers", entry = serverCommand(setup), initial } = options;
  const edit = jsonEdit(path, (file) => {
    if (setup.remove) return file.remove([group, SERVER]);
    const isNew = file.get([group, SERVER]) === undefined;
    for (const [key, value] of Object.entries({ ...entry, ...(isNew && initial) }))
      file.set([group, SERVER, key], value);
  });
  return { ...edit, serverIn: (text) => Object(new JsonFile(text).get([group, SERVER])) };
}

/** The setup, with the launchers that the host's files name before it changes them. */
export function withEarlierLaunchers(setup: Setup, editsOf: (setup: Setup) => FileEdit[]): Setup {
  // A removal leaves out a server's entry that another host shares.
  const earlierLaunchers = editsOf({ ...setup, remove: false }).flatMap(({ path, serverIn }) => {
    try {
      const { command, args } = serverIn?.(readSource(path)?.text ?? "") ?? {};
      return Array.isArray(args) && args.at(-1) === "mcp" ? [[command, ...args.slice(0, -1)].map(String)] : [];
    } catch {
      // The edit will say what is wrong with the file.
      return [];
    }
  });
  return { ...setup, earlierLaunchers };
}

/** Where Sextant's handlers are among an event's entries, last first so that they can be removed in order. */
function ownHooks(file: JsonFile, event: string, { host, launcher, earlierLaunchers = [] }: Setup) {
  const members = (path: (string | number)[]) => {
    const list = file.get(path);
    return Array.isArray(list) ? list.map((_, index) => [...path, index]) : [];
  };
  return members(["hooks", event])
    .flatMap((entry) => {
      const grouped = members([...entry, "hooks"]);
      const matcher = file.get([...entry, "matcher"]);
      return [entry, ...grouped].flatMap((handler) => {
        const command = file.get([...handler, "command"]);
        const own = readOwnHook(command, host, [launcher, ...earlierLaunchers]);
        return own ? [{ ...own, command, matcher, place: grouped.length > 1 ? handler : entry }] : [];
      });
    })
    .reverse();
}

type HookEntry = (matcher: string | undefined, command: string) => object;

function editHooks(file: JsonFile, setup: Setup, { events, writeTools, shellTools }: Dialect, entry: HookEntry) {
  const command = guarded(commandLine(hookCommand(setup)));
  for (const [event, moment] of Object.entries(events)) {
    const onTool = moment === "before" || moment === "after";
    const matcher = onTool ? [...writeTools, ...shellTools].join("|") : undefined;
    const own = ownHooks(file, event, setup);
    const kept = setup.remove ? undefined : own.find((hook) => hook.command === command && hook.matcher === matcher);
    if (!setup.remove && !kept) file.push(["hooks", event], entry(matcher, command));
    for (const hook of own) if (hook !== kept) file.remove(hook.place);
  }
}

function hooksEdit(setup: Setup, path: string, { events }: Dialect, change: (file: JsonFile) => void): FileEdit {
  const hooksIn = (text: string) => Object.keys(events).flatMap((event) => ownHooks(new JsonFile(text), event, setup));
  return { ...jsonEdit(path, change), hooksIn };
}

/** Claude Code's layout, in which each event has groups of handlers. `handler` holds their further keys. */
export function groupedHooks(setup: Setup, path: string, dialect: Dialect, handler: object = {}): FileEdit {
  const entry: HookEntry = (matcher, command) => ({
    matcher,
    hooks: [{ type: "command", command, timeout: HOOK_SECONDS, ...handler }],
  });
  return hooksEdit(setup, path, dialect, (file) => editHooks(file, setup, dialect, entry));
}

/** The layout in which each event lists its handlers, and the file gives its version. */
export function listedHooks(setup: Setup, path: string, dialect: Dialect, handler: object): FileEdit {
  return hooksEdit(setup, path, dialect, (file) => {
    const hadHooks = file.get(["hooks"]) !== undefined;
    if (!setup.remove && file.get(["version"]) === undefined) file.set(["version"], 1);
    editHooks(file, setup, dialect, (matcher, command) => ({ matcher, command, ...handler }));
    if (hadHooks && Object.keys(file.get([]) as object).join() === "version") file.remove(["version"]);
  });
}

/** Whether a file holds something that an edit which removes Sextant would take out. */
export function holdsSextant(removal: FileEdit): boolean {
  try {
    const text = readSource(removal.path)?.text ?? "";
    return removal.edit(text) !== text;
  } catch {
    // The host cannot read a file that does not parse either.
    return false;
  }
}
