// Where each host keeps its settings, and what Sextant adds to them.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { configFolder, homeFolder } from "#lsp-client/config/folders.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { DIALECTS } from "./dialects.ts";
import {
  type FileEdit,
  groupedHooks,
  HOOK_SECONDS,
  holdsSextant,
  hookCommand,
  listedHooks,
  SERVER,
  type Setup,
  server,
  serverCommand,
} from "./file-edits.ts";
import { commandLine } from "./launcher.ts";
import { opencodePlugin, PLUGIN_HEADER } from "./opencode-plugin.ts";
import { getTable, removeTable, setTable } from "./toml-table.ts";

export interface HostFiles {
  title: string;
  /** The commands that start it. */
  programs: string[];
  /** The folders that it makes for its user, by which an editor with no command on PATH is found. */
  folders(env: Environment): string[];
  edits(setup: Setup): FileEdit[];
  /** Set where it reads no MCP settings from a project. */
  isUserOnly?: boolean;
  nextStep: string;
}

/** A call may ask for 300 s, and hosts would give up on it sooner. */
const CALL_SECONDS = 310;
/** Codex gives a server HOME and PATH alone. These decide which daemon and which toolchains are found. */
const CODEX_VARIABLES = [
  ...["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "SEXTANT_DAEMON", "SEXTANT_SCAN"],
  ...["VIRTUAL_ENV", "CONDA_PREFIX"],
  ...["PYTHONPATH", "GOPATH", "GOROOT", "GOFLAGS", "CARGO_HOME", "RUSTUP_HOME", "RUST_SRC_PATH", "JAVA_HOME"],
];

const configHome = (env: Environment) => dirname(configFolder(env));
const inHome = (env: Environment, ...names: string[]) => join(homeFolder(env), ...names);
const roamingData = (env: Environment) => env.APPDATA || inHome(env, "AppData", "Roaming");
const copilotHome = (env: Environment) => env.COPILOT_HOME || inHome(env, ".copilot");
const clineHome = (env: Environment) => env.CLINE_DIR || inHome(env, ".cline");

function vscodeUser(env: Environment): string {
  if (process.platform === "darwin") return inHome(env, "Library", "Application Support", "Code", "User");
  return join(process.platform === "win32" ? roamingData(env) : configHome(env), "Code", "User");
}

function zedUser(env: Environment): string {
  if (process.platform === "win32") return join(roamingData(env), "Zed");
  return process.platform === "darwin" ? inHome(env, ".config", "zed") : join(configHome(env), "zed");
}

function clineExtension(env: Environment): string {
  return join(vscodeUser(env), "globalStorage", "saoudrizwan.claude-dev");
}

function claudeHooks(setup: Setup): FileEdit {
  const { project, env } = setup;
  const folder = project ? join(project, ".claude") : env.CLAUDE_CONFIG_DIR || inHome(env, ".claude");
  return groupedHooks(setup, join(folder, "settings.json"), DIALECTS.claude);
}

function copilotHooks(setup: Setup): FileEdit {
  const folder = setup.project ? join(setup.project, ".github") : copilotHome(setup.env);
  const handler = { type: "command", timeoutSec: HOOK_SECONDS };
  return listedHooks(setup, join(folder, "hooks", "sextant-copilot.json"), DIALECTS.copilot, handler);
}

/** Claude Code and Copilot CLI read the same file, so its entry stays for as long as the other one is set up. */
function sharedServer(setup: Setup, project: string, othersHooks: FileEdit): FileEdit[] {
  return setup.remove && holdsSextant(othersHooks) ? [] : [server(setup, join(project, ".mcp.json"))];
}

function claude(setup: Setup): FileEdit[] {
  const { project, env } = setup;
  const servers = project
    ? sharedServer(setup, project, copilotHooks({ ...setup, host: "copilot" }))
    : [server(setup, join(env.CLAUDE_CONFIG_DIR || homeFolder(env), ".claude.json"))];
  return [...servers, claudeHooks(setup)];
}

function copilot(setup: Setup): FileEdit[] {
  const { project, env } = setup;
  const initial = { tools: ["*"], timeout: CALL_SECONDS * 1000 };
  if (!project) return [server(setup, join(copilotHome(env), "mcp-config.json"), { initial }), copilotHooks(setup)];
  // Copilot CLI 1.0 ignores this file once there is an .mcp.json, so making one would hide the project's servers.
  const own = join(project, ".github", "mcp.json");
  const hasOwn = existsSync(own);
  const hasShared = existsSync(join(project, ".mcp.json"));
  return [
    ...(hasOwn && (setup.remove || !hasShared) ? [server(setup, own, { initial })] : []),
    ...(hasOwn && !hasShared ? [] : sharedServer(setup, project, claudeHooks({ ...setup, host: "claude" }))),
    copilotHooks(setup),
  ];
}

function vscode(setup: Setup): FileEdit[] {
  const { project, env } = setup;
  const servers = join(project ? join(project, ".vscode") : vscodeUser(env), "mcp.json");
  const hooks = join(project ? join(project, ".github") : inHome(env, ".copilot"), "hooks", "sextant-vscode.json");
  return [
    server(setup, servers, { group: "servers", entry: { type: "stdio", ...serverCommand(setup) } }),
    listedHooks(setup, hooks, DIALECTS.vscode, { type: "command", timeout: HOOK_SECONDS }),
  ];
}

function codex(setup: Setup): FileEdit[] {
  const { project, env } = setup;
  const folder = project ? join(project, ".codex") : env.CODEX_HOME || join(homeFolder(env), ".codex");
  const table = ["mcp_servers", SERVER] as const;
  const initial = {
    env_vars: CODEX_VARIABLES,
    tool_timeout_sec: CALL_SECONDS,
    // Otherwise the model sees the tool only after it has searched for it.
    omit_tools_from: ["deferred"],
  };
  const edit = (text: string) =>
    setup.remove ? removeTable(text, table) : setTable(text, table, serverCommand(setup), initial);
  // On Windows it may run a hook with cmd.exe, which cannot read the guard. There a failed hook is only a warning.
  const commandWindows = commandLine(hookCommand(setup));
  return [
    { path: join(folder, "config.toml"), edit, serverIn: (text) => getTable(text, table) },
    groupedHooks(setup, join(folder, "hooks.json"), DIALECTS.codex, { commandWindows }),
  ];
}

function gemini(setup: Setup): FileEdit[] {
  const path = join(setup.project ?? (setup.env.GEMINI_CLI_HOME || homeFolder(setup.env)), ".gemini", "settings.json");
  return [server(setup, path), groupedHooks(setup, path, DIALECTS.gemini, { timeout: HOOK_SECONDS * 1000 })];
}

function cursor(setup: Setup): FileEdit[] {
  const folder = join(setup.project ?? homeFolder(setup.env), ".cursor");
  const hooks = listedHooks(setup, join(folder, "hooks.json"), DIALECTS.cursor, { timeout: HOOK_SECONDS });
  return [server(setup, join(folder, "mcp.json")), hooks];
}

function opencode(setup: Setup): FileEdit[] {
  const folder = setup.project ?? join(configHome(setup.env), "opencode");
  const config = join(folder, existsSync(join(folder, "opencode.jsonc")) ? "opencode.jsonc" : "opencode.json");
  const { writeTools, shellTools } = DIALECTS.opencode;
  const edit = (text: string) => {
    if (text !== "" && !text.startsWith(PLUGIN_HEADER)) throw new Error("it is not a file that Sextant wrote");
    return setup.remove ? "" : opencodePlugin(hookCommand(setup), [...writeTools, ...shellTools]);
  };
  return [
    server(setup, config, { group: "mcp", entry: { type: "local", command: [...setup.launcher, "mcp"] } }),
    { path: join(folder, setup.project ? ".opencode" : "", "plugins", "sextant.js"), edit },
  ];
}

function cline(setup: Setup): FileEdit[] {
  const { env } = setup;
  const settingsIn = (folder: string) => join(folder, "settings", "cline_mcp_settings.json");
  const shared = env.CLINE_MCP_SETTINGS_PATH || settingsIn(env.CLINE_DATA_DIR || join(clineHome(env), "data"));
  // Older versions of the VS Code extension keep a file of their own.
  const paths = [shared, ...[settingsIn(clineExtension(env))].filter(existsSync)];
  return paths.map((path) => server(setup, path, { initial: { timeout: CALL_SECONDS } }));
}

function zed(setup: Setup): FileEdit[] {
  const folder = setup.project ? join(setup.project, ".zed") : zedUser(setup.env);
  return [server(setup, join(folder, "settings.json"), { group: "context_servers", initial: { env: {} } })];
}

export const HOST_FILES: Record<string, HostFiles> = {
  claude: {
    title: "Claude Code",
    programs: ["claude"],
    folders: (env) => [env.CLAUDE_CONFIG_DIR || inHome(env, ".claude")],
    edits: claude,
    nextStep: "Start Claude Code again, and approve the sextant server if it asks.",
  },
  codex: {
    title: "Codex",
    programs: ["codex"],
    folders: (env) => [env.CODEX_HOME || inHome(env, ".codex")],
    edits: codex,
    nextStep: "Start Codex again, trust the project, and approve the hooks with /hooks.",
  },
  copilot: {
    title: "Copilot CLI",
    programs: ["copilot"],
    folders: (env) => [copilotHome(env)],
    edits: copilot,
    nextStep: "Start Copilot CLI again, and trust the folder if it asks.",
  },
  gemini: {
    title: "Gemini CLI",
    programs: ["gemini"],
    folders: (env) => [join(env.GEMINI_CLI_HOME || homeFolder(env), ".gemini")],
    edits: gemini,
    nextStep: "Start Gemini CLI again, and trust the folder if it asks.",
  },
  opencode: {
    title: "opencode",
    programs: ["opencode"],
    folders: (env) => [join(configHome(env), "opencode")],
    edits: opencode,
    nextStep: "Start opencode again.",
  },
  cursor: {
    title: "Cursor",
    programs: ["cursor", "cursor-agent"],
    folders: (env) => [inHome(env, ".cursor")],
    edits: cursor,
    nextStep: "Start Cursor again, and enable the sextant server in its MCP settings.",
  },
  vscode: {
    title: "VS Code",
    programs: ["code"],
    folders: (env) => [vscodeUser(env)],
    edits: vscode,
    nextStep: "Open a new chat in VS Code, and trust the sextant server if it asks.",
  },
  windsurf: {
    title: "Windsurf",
    programs: ["windsurf"],
    folders: (env) => [inHome(env, ".codeium", "windsurf")],
    edits: (setup) => [server(setup, inHome(setup.env, ".codeium", "windsurf", "mcp_config.json"))],
    isUserOnly: true,
    nextStep: "Start Windsurf again.",
  },
  cline: {
    title: "Cline",
    programs: ["cline"],
    folders: (env) => [clineHome(env), clineExtension(env)],
    edits: cline,
    isUserOnly: true,
    nextStep: "Start a new task in Cline.",
  },
  zed: {
    title: "Zed",
    programs: ["zed", "zeditor"],
    folders: (env) => [zedUser(env)],
    edits: zed,
    nextStep: "Open Zed's agent panel, and trust the project if it asks.",
  },
  kiro: {
    title: "Kiro",
    programs: ["kiro", "kiro-cli"],
    folders: (env) => [inHome(env, ".kiro")],
    edits: (setup) => [server(setup, join(setup.project ?? homeFolder(setup.env), ".kiro", "settings", "mcp.json"))],
    nextStep: "Start Kiro again, and make sure that MCP is enabled in its settings.",
  },
};
