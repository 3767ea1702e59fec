import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { configFolder, homeFolder } from "#lsp-client/config/folders.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { DIALECTS, type Dialect, type Host } from "./dialects.ts";
import { JsonFile } from "./json-file.ts";
import { commandLine } from "./launcher.ts";
import { opencodePlugin, PLUGIN_HEADER } from "./opencode-plugin.ts";
import { removeTable, setTable } from "./toml-table.ts";

export interface Setup {
  host: Host;
  launcher: readonly string[];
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
}

const SERVER = "sextant";
/** Past the hook's own deadline, so that the host never has to kill it. */
const HOOK_SECONDS = 15;
/** Codex gives a server HOME and PATH alone. These decide which daemon and which toolchains are found. */
const CODEX_VARIABLES = [
  ...["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "SEXTANT_DAEMON"],
  ...["VIRTUAL_ENV", "CONDA_PREFIX"],
  ...["PYTHONPATH", "GOPATH", "GOROOT", "GOFLAGS", "CARGO_HOME", "RUSTUP_HOME", "RUST_SRC_PATH", "JAVA_HOME"],
];

function jsonEdit(path: string, change: (file: JsonFile) => void): FileEdit {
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

function serverCommand({ launcher }: Setup) {
  const [command, ...args] = [...launcher, "mcp"];
  return { command, args };
}

function hookCommand({ launcher, host, endOfTurn }: Setup): string[] {
  return [...launcher, "hook", host, ...(endOfTurn ? ["--end-of-turn"] : [])];
}

/** Sets the entry's own keys one by one, so that those the user added to it stay. */
function server(setup: Setup, path: string, group = "mcpServers", entry: object = serverCommand(setup)): FileEdit {
  return jsonEdit(path, (file) => {
    if (setup.remove) file.remove([group, SERVER]);
    else for (const [key, value] of Object.entries(entry)) file.set([group, SERVER, key], value);
  });
}

function isOwnHook(command: unknown, { host, launcher }: Setup): boolean {
  if (typeof command !== "string") return false;
  const [, program, named] = /^(.+) hook (\w+)(?: --end-of-turn)?$/.exec(command) ?? [];
  return named === host && (program === commandLine(launcher) || /\bsextant(-lsp)?(\W*$|[\\/])/.test(program ?? ""));
}

/** Where Sextant's handlers are among an event's entries, last first so that they can be removed in order. */
function ownHooks(file: JsonFile, event: string, setup: Setup) {
  const members = (path: (string | number)[]) => {
    const list = file.get(path);
    return Array.isArray(list) ? list.map((_, index) => [...path, index]) : [];
  };
  return members(["hooks", event])
    .flatMap((entry) => {
      const grouped = members([...entry, "hooks"]);
      const isOwn = (handler: typeof entry) => isOwnHook(file.get([...handler, "command"]), setup);
      return [entry, ...grouped].filter(isOwn).map((handler) => ({
        command: file.get([...handler, "command"]),
        matcher: file.get([...entry, "matcher"]),
        place: grouped.length > 1 ? handler : entry,
      }));
    })
    .reverse();
}

function editHooks(file: JsonFile, setup: Setup, entry: (matcher: string | undefined, command: string) => object) {
  const { events, writeTools, shellTools }: Dialect = DIALECTS[setup.host];
  const command = commandLine(hookCommand(setup));
  for (const [event, moment] of Object.entries(events)) {
    const onTool = moment === "before" || moment === "after";
    const matcher = onTool ? [...writeTools, ...shellTools].join("|") : undefined;
    const own = ownHooks(file, event, setup);
    const kept = setup.remove ? undefined : own.find((hook) => hook.command === command && hook.matcher === matcher);
    if (!setup.remove && !kept) file.push(["hooks", event], entry(matcher, command));
    for (const hook of own) if (hook !== kept) file.remove(hook.place);
  }
}

function groupedHooks(setup: Setup, path: string, timeout = HOOK_SECONDS): FileEdit {
  return jsonEdit(path, (file) =>
    editHooks(file, setup, (matcher, command) => ({ matcher, hooks: [{ type: "command", command, timeout }] })),
  );
}

function claude(setup: Setup): FileEdit[] {
  const { project, env } = setup;
  const servers = project ? join(project, ".mcp.json") : join(env.CLAUDE_CONFIG_DIR || homeFolder(env), ".claude.json");
  const folder = project ? join(project, ".claude") : env.CLAUDE_CONFIG_DIR || join(homeFolder(env), ".claude");
  return [server(setup, servers), groupedHooks(setup, join(folder, "settings.json"))];
}

function codex(setup: Setup): FileEdit[] {
  const { project, env } = setup;
  const folder = project ? join(project, ".codex") : env.CODEX_HOME || join(homeFolder(env), ".codex");
  const table = ["mcp_servers", SERVER] as const;
  const initial = {
    env_vars: CODEX_VARIABLES,
    // A call may ask for 300 s, and Codex would give up on it sooner.
    tool_timeout_sec: 310,
    // Otherwise the model sees the tool only after it has searched for it.
    omit_tools_from: ["deferred"],
  };
  const edit = (text: string) =>
    setup.remove ? removeTable(text, table) : setTable(text, table, serverCommand(setup), initial);
  return [{ path: join(folder, "config.toml"), edit }, groupedHooks(setup, join(folder, "hooks.json"))];
}

function gemini(setup: Setup): FileEdit[] {
  const path = join(setup.project ?? (setup.env.GEMINI_CLI_HOME || homeFolder(setup.env)), ".gemini", "settings.json");
  return [server(setup, path), groupedHooks(setup, path, HOOK_SECONDS * 1000)];
}

function cursor(setup: Setup): FileEdit[] {
  const folder = join(setup.project ?? homeFolder(setup.env), ".cursor");
  const hooks = jsonEdit(join(folder, "hooks.json"), (file) => {
    const hadHooks = file.get(["hooks"]) !== undefined;
    if (!setup.remove && file.get(["version"]) === undefined) file.set(["version"], 1);
    editHooks(file, setup, (matcher, command) => ({ matcher, command, timeout: HOOK_SECONDS }));
    if (hadHooks && Object.keys(file.get([]) as object).join() === "version") file.remove(["version"]);
  });
  return [server(setup, join(folder, "mcp.json")), hooks];
}

function opencode(setup: Setup): FileEdit[] {
  if (setup.endOfTurn) throw new Error("opencode has no end-of-turn hook. Run this without --end-of-turn.");
  const folder = setup.project ?? join(dirname(configFolder(setup.env)), "opencode");
  const config = join(folder, existsSync(join(folder, "opencode.jsonc")) ? "opencode.jsonc" : "opencode.json");
  const { writeTools, shellTools } = DIALECTS.opencode;
  const edit = (text: string) => {
    if (text !== "" && !text.startsWith(PLUGIN_HEADER)) throw new Error("it is not a file that Sextant wrote");
    return setup.remove ? "" : opencodePlugin(hookCommand(setup), [...writeTools, ...shellTools]);
  };
  return [
    server(setup, config, "mcp", { type: "local", command: [...setup.launcher, "mcp"] }),
    { path: join(folder, setup.project ? ".opencode" : "", "plugins", "sextant.js"), edit },
  ];
}

export const HOST_FILES: Record<Host, { edits(setup: Setup): FileEdit[]; nextStep: string }> = {
  claude: { edits: claude, nextStep: "Start Claude Code again, and approve the sextant server if it asks." },
  codex: { edits: codex, nextStep: "Start Codex again, trust the project, and approve the hooks with /hooks." },
  gemini: { edits: gemini, nextStep: "Start Gemini CLI again, and trust the folder if it asks." },
  cursor: { edits: cursor, nextStep: "Start Cursor again, and enable the sextant server in its MCP settings." },
  opencode: { edits: opencode, nextStep: "Start opencode again." },
};
