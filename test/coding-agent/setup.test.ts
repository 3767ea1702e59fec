import { expect, test } from "bun:test";
import { chmodSync, cpSync, existsSync, lstatSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { JsonFile } from "#coding-agent/hosts/json-file.ts";
import { commandLine, guarded } from "#coding-agent/hosts/launcher.ts";
import { parameters } from "#coding-agent/manifest.ts";
import { user } from "../support/hosts/user.ts";
import { repository } from "../support/project.ts";

const SERVERS = `\uFEFF// Équipe 設定
{
\t"mcpServers": {
\t\t"other": { "command": "other" } // keep me
\t\t/* and me */
\t},
}`.replaceAll("\n", "\r\n");
const HOOKS = `{
    "hooks": {
        // formats
        "PostToolUse": [{ "matcher": "Write", "hooks": [{ "type": "command", "command": "other hook claude" }] }],
        "AfterTool": [
            { "hooks": [{ "type": "command", "command": "lint" }] }, // lints
        ]
    },
    "theme": "dark"
}
`;
const TOML = `# mine\r\nmodel = "x" # why\r\n\r\n[mcp_servers.other]\r\ncommand = "other"\r\n# the end\r\n`;

const USERS_FILES = {
  claude: { ".mcp.json": SERVERS, ".claude/settings.json": HOOKS },
  codex: { ".codex/config.toml": TOML, ".codex/hooks.json": HOOKS },
  gemini: { ".gemini/settings.json": HOOKS },
  cursor: {
    ".cursor/mcp.json": SERVERS,
    ".cursor/hooks.json": '{ "version": 1, "hooks": { "stop": [{ "command": "x" }] } }',
  },
  opencode: { "opencode.jsonc": SERVERS },
  copilot: { ".github/mcp.json": SERVERS },
  vscode: { ".vscode/mcp.json": '{ "inputs": [], "servers": { } }' },
  zed: { ".zed/settings.json": "// Folder-specific settings\n{\n}\n" },
  kiro: { ".kiro/settings/mcp.json": SERVERS },
};
const untracked = (project) => project.git("status", "--porcelain", "--untracked-files=all");
const settings = (place, name) => parse(place.read(name).replace(/^\uFEFF/, ""), [], { allowTrailingComma: true });

for (const [host, files] of Object.entries(USERS_FILES)) {
  test(`setup ${host} can be previewed, repeated and removed, and leaves the user's bytes as they were`, () => {
    const { project, sextant } = user(files);
    const texts = () => Object.fromEntries(Object.keys(files).map((name) => [name, project.read(name)]));
    const listed = untracked(project);

    expect(sextant("setup", host, "--dry-run").stdout).toMatch(/^\+.*sextant/m);
    expect([texts(), untracked(project)]).toEqual([files, listed]);

    expect(sextant("setup", host).code).toBe(0);
    const once = texts();
    for (const [name, text] of Object.entries(once)) {
      expect(text).toContain("sextant");
      if (files[name].includes("\r\n")) expect(text).not.toMatch(/[^\r]\n/);
    }
    expect(sextant("setup", host).stdout).toContain("already set up");
    expect(texts()).toEqual(once);

    expect(sextant("setup", host, "--remove").code).toBe(0);
    expect([texts(), untracked(project)]).toEqual([files, listed]);
  });

  test(`setup ${host} --user leaves the project alone, and --remove leaves no file`, () => {
    const { project, home, sextant } = user();
    const created = [...sextant("setup", host, "--user").stdout.matchAll(/^Created (.*)/gm)].map((match) => match[1]);
    expect(created.length).toBeGreaterThan(0);
    for (const path of created) expect(path).toStartWith(home.root);
    expect(untracked(project)).toBe("");
    sextant("setup", host, "--user", "--remove");
    expect(created.filter(existsSync)).toEqual([]);
  });
}

test("--remove gives back a file whose empty parts, spacing or very presence the entries hid, and the folders as they were", () => {
  const originals = {
    ".mcp.json": '{\n  "mcpServers": {\n  }\n}',
    ".claude/settings.json": '\uFEFF{ "hooks": { "Stop": [ ] }, "env": { "KEY": "hunter2" } }\r\n',
    ".gemini/settings.json": "",
    ".cursor/mcp.json": "{}\n",
    ".cursor/hooks.json": '{ "version": 1, "hooks": {} }',
    ".codex/config.toml": 'model = "x"',
  };
  const { project, home, run, sextant } = user(originals);
  const tree = () => run("find", [".", "-path", "./.git", "-prune", "-o", "-print"]).stdout.split("\n").sort();
  const before = tree();
  const hosts = ["claude", "gemini", "cursor", "codex", "copilot", "vscode", "opencode"];
  for (const host of hosts) expect(sextant("setup", host).code).toBe(0);
  sextant("setup", "claude", "--end-of-turn");
  expect(run("grep", ["-r", "hunter2", home.path(".local")]).code).toBe(1);

  sextant("setup", "claude", "--remove");
  expect(settings(project, ".mcp.json").mcpServers.sextant, "Copilot CLI still uses it").toBeDefined();
  for (const host of hosts.slice(1)) expect(sextant("setup", host, "--remove").code).toBe(0);
  expect(Object.fromEntries(Object.keys(originals).map((name) => [name, project.read(name)]))).toEqual(originals);
  expect(tree()).toEqual(before);
});

test("each editor's entry is where its documentation puts it, and setup without a host lists those that it finds", () => {
  const { project, home, sextant } = user();
  expect(sextant("setup")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^No agent host.*\n.*windsurf/) });
  const entry = { command: "sextant", args: ["mcp"] };
  for (const [host, place, file, expected] of [
    ["vscode", project, ".vscode/mcp.json", { servers: { sextant: { type: "stdio", ...entry } } }],
    ["zed", project, ".zed/settings.json", { context_servers: { sextant: { ...entry, env: {} } } }],
    ["kiro", project, ".kiro/settings/mcp.json", { mcpServers: { sextant: entry } }],
    ["windsurf", home, ".codeium/windsurf/mcp_config.json", { mcpServers: { sextant: entry } }],
    ["cline", home, ".cline/data/settings/cline_mcp_settings.json", { mcpServers: { sextant: entry } }],
  ]) {
    sextant("setup", host);
    expect(settings(place, file)).toMatchObject(expected);
  }
  for (const host of ["opencode", "cline", "windsurf", "zed", "kiro"])
    expect(sextant("setup", host, "--end-of-turn")).toMatchObject({ code: 2 });
  home.write(".gemini/settings.json", "{");
  symlinkSync("/bin/false", home.path("bin/codex"));
  const { stdout } = sextant("setup");
  for (const line of [
    /codex .*run: sextant setup codex/,
    /gemini .*run: sextant setup gemini/,
    /zed .*set up for this project/,
    /cline .*set up for all projects/,
    /Not found.*: claude, copilot, opencode, cursor\./,
  ]) {
    expect(stdout).toMatch(line);
  }
});

test("a committed hook passes in silence for a teammate who has no Sextant", () => {
  const { project, home, run, sextant } = user();
  const files = {
    claude: ".claude/settings.json",
    codex: ".codex/hooks.json",
    gemini: ".gemini/settings.json",
    cursor: ".cursor/hooks.json",
    copilot: ".github/hooks/sextant-copilot.json",
    vscode: ".github/hooks/sextant-vscode.json",
  };
  for (const host of Object.keys(files)) sextant("setup", host);
  home.remove("bin/sextant");
  for (const file of Object.values(files)) {
    const handlers = Object.values(settings(project, file).hooks).flatMap(([entry]) => entry.hooks ?? entry);
    expect(handlers.length).toBeGreaterThan(2);
    for (const command of new Set(handlers.map(({ command }) => command))) {
      for (const shell of ["sh", "bash"]) {
        expect(run(shell, ["-c", command], { input: "{}" })).toEqual({ code: 0, stdout: "", stderr: "" });
      }
    }
  }
});

test("changing the mode replaces Sextant's hooks and keeps a handler that shares their group", () => {
  const { project, sextant } = user();
  sextant("setup", "claude");
  const edited = settings(project, ".claude/settings.json");
  edited.hooks.Stop[0].hooks.push({ type: "command", command: "notify" });
  project.write(".claude/settings.json", JSON.stringify(edited));
  sextant("setup", "claude", "--end-of-turn");
  const commands = settings(project, ".claude/settings.json").hooks.Stop.flatMap(({ hooks }) => hooks);
  expect(commands.map(({ command }) => command)).toEqual(["notify", guarded("sextant hook claude --end-of-turn")]);
});

test.each(["claude", "gemini", "cursor"])("setup %s says when it switches the time of feedback", (host) => {
  const { sextant } = user();
  const said = (...flags) => sextant("setup", host, ...flags).stdout;
  expect(said("--end-of-turn")).not.toContain("switches");
  expect(said("--end-of-turn")).not.toContain("switches");
  for (const flags of [["--dry-run"], []])
    expect(said(...flags)).toMatch(/switches feedback from the end of the turn.*with --end-of-turn/);
  expect(said("--end-of-turn")).toContain("switches feedback from after each write");
  expect(said("--remove")).not.toContain("switches");
});

const commandsIn = (project, file) =>
  Object.values(settings(project, file).hooks)
    .flat()
    .flatMap((entry) => entry.hooks ?? entry)
    .map(({ command }) => command);

test("the hooks of another installation are replaced and removed, whatever its folder is called", () => {
  const { cli, project, home, run, sextant } = user();
  const copy = home.path("Zoë's tools/dist/cli.js");
  cpSync(dirname(cli), dirname(copy), { recursive: true });
  cpSync(join(repository, "package.json"), home.path("Zoë's tools/package.json"));
  const file = ".claude/settings.json";
  const setUpByCopy = () => {
    expect(run("node", [copy, "setup", "claude"]).code).toBe(0);
    expect(commandsIn(project, file)).toEqual(Array(6).fill(guarded(commandLine(["node", copy, "hook", "claude"]))));
  };

  setUpByCopy();
  sextant("setup", "claude");
  expect(commandsIn(project, file)).toEqual(Array(6).fill(guarded("sextant hook claude")));

  // Only its package.json tells whose these are.
  setUpByCopy();
  project.remove(".mcp.json");
  project.write(file, project.read(file).replaceAll(guarded(""), ""));
  sextant("setup", "claude", "--remove");
  expect(untracked(project)).toBe("");

  // And here only the form of the command.
  setUpByCopy();
  project.remove(".mcp.json");
  home.remove("Zoë's tools/package.json");
  sextant("setup", "claude", "--remove");
  expect(untracked(project)).toBe("");
});

test.each([
  ["claude", ".mcp.json", ".claude/settings.json", "Stop"],
  ["codex", ".codex/config.toml", ".codex/hooks.json", "Stop"],
  ["cursor", ".cursor/mcp.json", ".cursor/hooks.json", "stop"],
])("setup %s upgrades the hooks of a deleted 0.1.0, and leaves those of other tools", (host, servers, file, event) => {
  const { project, home, sextant } = user();
  home.write("sextant/package.json", '{ "name": "other" }');
  const old = home.path("gone/dist/cli.js");
  const others = [
    guarded(`other hook ${host}`),
    guarded(`node ${home.path("sextant/dist/cli.js")} hook ${host}`),
    `node ${home.path("absent/dist/cli.js")} hook ${host}`,
    `${home.path("sextant/bin/other")} hook ${host}`,
    `not-sextant hook ${host}`,
    `lint && sextant hook ${host}`,
  ];
  const handlers = [`node ${old} hook ${host}`, ...others].map((command) => ({ command }));
  project.write(file, JSON.stringify({ hooks: { [event]: host === "cursor" ? handlers : [{ hooks: handlers }] } }));
  const entry = { sextant: { command: "node", args: [old, "mcp"] } };
  project.write(servers, host === "codex" ? toToml({ mcp_servers: entry }) : JSON.stringify({ mcpServers: entry }));

  expect(sextant("setup").stdout).toMatch(new RegExp(`${host} .*set up for this project`));
  sextant("setup", host);
  expect(new Set(commandsIn(project, file))).toEqual(new Set([...others, guarded(`sextant hook ${host}`)]));
  sextant("setup", host, "--remove");
  expect(commandsIn(project, file)).toEqual(others);
});

test("an entry that exists gets the new command and keeps what the user added", () => {
  const toml = `[mcp_servers.sextant]\ncommand = "node" # old\nargs = [\n  "/old/cli.js",\n  "mcp",\n]\n\n[mcp_servers.sextant.env]\nA = "b"\n`;
  const rest = `\n# about the profile\n[profile]\nname = "x"\n`;
  const { project, sextant } = user({
    ".codex/config.toml": toml + rest,
    ".mcp.json": '{ "mcpServers": { "sextant": { "command": "old", "env": { "A": "b" } } } }',
  });
  const entry = { command: "sextant", args: ["mcp"], env: { A: "b" } };
  sextant("setup", "claude");
  expect(settings(project, ".mcp.json").mcpServers.sextant).toEqual(entry);
  sextant("setup", "codex");
  expect(parseToml(project.read(".codex/config.toml")).mcp_servers.sextant).toEqual(entry);
  expect(project.read(".codex/config.toml")).toContain("# old");
  sextant("setup", "codex", "--remove");
  expect(project.read(".codex/config.toml")).toBe(rest);
});

test.each([
  ["claude", ".claude/settings.json", '{\n  "a": 1\n  "b": 2\n}', "line 3 is not valid JSON"],
  ["claude", ".claude/settings.json", '{ "hooks": [] }', "hooks is not an object"],
  ["claude", ".claude/settings.json", '{ "hooks": { "Stop": "x" } }', "hooks.Stop is not an array"],
  ["gemini", ".gemini/settings.json", "[]", "its top level is not an object"],
  ["cursor", ".cursor/hooks.json", Buffer.from('{ "caf\xe9": 1 }', "latin1"), "not UTF-8"],
  ["codex", ".codex/config.toml", "a = 1\nb = ", "line 2 is not valid TOML"],
  ["codex", ".codex/config.toml", 'mcp_servers = { other = { command = "x" } }', "cannot be edited safely"],
  ["opencode", ".opencode/plugins/sextant.js", "// mine", "not a file that Sextant wrote"],
])("setup %s changes nothing when it cannot edit %s (%#)", (host, name, content, cause) => {
  const { project, sextant } = user({ [name]: content });
  const { code, stderr } = sextant("setup", host);
  expect(code).toBe(2);
  expect(stderr).toContain(name);
  expect(stderr).toContain(cause);
  expect([untracked(project), project.read(name)]).toEqual([`?? ${name}\n`, content.toString()]);
});

test("an unknown host is refused with the known ones", () => {
  expect(user().sextant("setup", "constructor")).toMatchObject({ code: 2, stderr: expect.stringContaining("gemini") });
});

test("a linked settings file stays a link and keeps its mode", () => {
  const { project, home, sextant } = user();
  home.write("dotfiles/gemini.json", "{}\n");
  chmodSync(home.path("dotfiles/gemini.json"), 0o600);
  mkdirSync(project.path(".gemini"));
  symlinkSync(home.path("dotfiles/gemini.json"), project.path(".gemini/settings.json"));
  sextant("setup", "gemini");
  expect(settings(home, "dotfiles/gemini.json").mcpServers.sextant.command).toBe("sextant");
  expect(statSync(home.path("dotfiles/gemini.json")).mode & 0o777).toBe(0o600);
  sextant("setup", "gemini", "--remove");
  expect(lstatSync(project.path(".gemini/settings.json")).isSymbolicLink()).toBe(true);
  expect(home.read("dotfiles/gemini.json")).toBe("{}\n");
});

test("without sextant on PATH, the host is given this installation's path", () => {
  const { cli, project, home, run, sextant } = user();
  home.remove("bin/sextant");
  expect(sextant("setup", "claude").stdout).toContain("Do not commit");
  expect(settings(project, ".mcp.json").mcpServers.sextant).toEqual({ command: "node", args: [cli, "mcp"] });
  const { command } = settings(project, ".claude/settings.json").hooks.Stop[0].hooks[0];
  expect(run("sh", ["-c", command], { input: "{}" })).toEqual({ code: 0, stdout: "", stderr: "" });
  sextant("setup", "claude", "--remove");
  expect(untracked(project)).toBe("");

  const odd = "/Zoë's $HOME/a b;`c`";
  expect(run("sh", ["-c", commandLine(["echo", odd])]).stdout).toBe(`${odd}\n`);
});

test("the Claude Code plugin holds what setup writes", async () => {
  const { project, sextant } = user();
  sextant("setup", "claude");
  const plugin = (name) => Bun.file(join(repository, "plugins/claude-code", name)).json();
  expect(await plugin(".mcp.json")).toEqual(settings(project, ".mcp.json"));
  expect(await plugin("hooks/hooks.json")).toEqual(settings(project, ".claude/settings.json"));
});

test("the Claude Code plugin's skill names only actions that exist", async () => {
  const skill = await Bun.file(join(repository, "plugins/claude-code/skills/code/SKILL.md")).text();
  const taught = [...skill.matchAll(/^\|[^|]+\| `(\w+)`/gm)].map((match) => match[1]);
  expect(taught).toContain("signature");
  expect(parameters.properties.action.enum).toEqual(expect.arrayContaining(taught));
});

test("adding or removing a member keeps the others and every comment, in any layout", () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " /* a, b */ ", " // c }\n", "\n// d\n  ");
  const layout = fc.record({ members: fc.array(fc.tuple(gap, gap), { maxLength: 4 }), comma: fc.boolean(), last: gap });
  const comments = (text) => text.match(/\/\*.*?\*\/|\/\/.*/g);
  const value = (text) => {
    const errors = [];
    const parsed = parse(text, errors, { allowTrailingComma: true });
    expect(errors).toEqual([]);
    return parsed;
  };
  const check = ({ members, comma, last }, index) => {
    const body = members.map(([before, after], at) => `${before}"k${at}": ${at}${after}`).join(",");
    const text = `{${body}${comma && body ? "," : ""}${last}}`;
    const added = new JsonFile(text);
    added.set(["new", "deep"], [1]);
    expect([value(added.text), comments(added.text)]).toEqual([{ ...value(text), new: { deep: [1] } }, comments(text)]);
    const removed = new JsonFile(text);
    removed.remove([`k${index}`]);
    const { [`k${index}`]: _, ...rest } = value(text);
    expect([value(removed.text), comments(removed.text)]).toEqual([rest, comments(text)]);
  };
  fc.assert(fc.property(layout, fc.nat(3), check), { seed: 5, numRuns: 1000 });
});
