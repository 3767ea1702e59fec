// The samples are what version 0.1.0 left on disk, with placeholders for the paths that differ from run to run.
import { expect, test } from "bun:test";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import samples from "../fixtures/stored-by-0.1.0.json";
import { built, run } from "../support/cli.ts";
import { folder } from "../support/project.ts";

/** A workspace, with its state and configuration folders, as a sample has them. */
function restored(sample) {
  const top = folder({}, { git: false });
  const workspace = top.path("workspace");
  const values = { workspace, cli: built(), key: createHash("sha256").update(workspace).digest("hex").slice(0, 16) };
  const fill = (text) => text.replace(/\{\{(workspace|cli|key)\}\}/g, (_, name) => values[name]);
  mkdirSync(workspace);
  for (const [name, text] of Object.entries(samples[sample])) top.write(fill(name), fill(text));
  top.git("-C", workspace, "init", "-q");
  top.git("-C", workspace, "add", ".");
  const env = {
    ...process.env,
    XDG_STATE_HOME: top.path("state"),
    XDG_CONFIG_HOME: top.path("config"),
    SEXTANT_DAEMON: "0",
  };
  return {
    top,
    read: (name) => top.read(`workspace/${name}`),
    async hook(event) {
      const input = JSON.stringify({
        session_id: "a",
        hook_event_name: event,
        tool_name: "Edit",
        tool_input: { file_path: "a.txt" },
      });
      return (await run("node", [values.cli, "hook", "claude"], { cwd: workspace, env, input })).stdout;
    },
    async sextant(...args) {
      const { stdout, stderr } = await run("node", [values.cli, ...args], { cwd: workspace, env });
      return stdout + stderr;
    },
  };
}

test("a rename and a move in a stored journal can be undone", async () => {
  const { sextant, read } = restored("committed");
  expect(await sextant("undo")).toContain("Undid c65625c");
  expect(await sextant("undo", "--query", "c5c05f0")).toContain("Undid c5c05f0");
  expect(read("core.ts")).toBe("\uFEFFexport const total = 1; // é\r\n");
  expect(read("use.ts")).toBe('import { total } from "./core";\nexport const twice = total * 2;\n');
});

test("a stored change that was half written is taken back", async () => {
  const { sextant, read } = restored("half written");
  expect(await sextant("status")).toContain("was taken back");
  expect([read("a.txt"), read("b.txt")]).toEqual(["old a\n", "old b\n"]);
});

test("a hook takes a half-written change back only when the agent hears of it", async () => {
  const { hook, read } = restored("half written");
  expect([await hook("PreToolUse"), read("a.txt")]).toEqual(["", "fresh a\n"]);
  expect([await hook("PostToolUse"), read("a.txt")]).toEqual([expect.stringContaining("was taken back"), "old a\n"]);
});

test("a stored change that was written in full stays, and can be undone", async () => {
  const { sextant, read } = restored("written in full");
  expect(await sextant("status")).toContain("Undo id: cd82ccb");
  expect([read("a.txt"), read("b.txt")]).toEqual(["fresh a\n", "fresh b\n"]);
  await sextant("undo");
  expect([read("a.txt"), read("b.txt")]).toEqual(["old a\n", "old b\n"]);
});

test("a stored trust record still lets the project's server run", async () => {
  const { sextant, top } = restored("trust");
  expect(await sextant("diagnostics", "a.notes")).toStartWith("OK");
  top.remove("state/sextant/trust");
  expect(await sextant("diagnostics", "a.notes")).toContain("sextant trust");
});

test("stored configurations still apply, with no complaint", async () => {
  const { sextant } = restored("configuration");
  for (const file of ["a.go", "a.c"]) expect(await sextant("diagnostics", file)).toContain("No language server");
  expect(await sextant("status")).not.toMatch(/lsp\.(json|yaml)/);
});

test.each(["claude", "codex", "gemini", "cursor", "opencode"])(
  "stored settings of %s are known as ours",
  async (host) => {
    const { sextant, top } = restored(host);
    expect(await sextant("setup", host)).toContain("already set up");
    await sextant("setup", host, "--remove");
    expect(Object.keys(samples[host]).filter((name) => existsSync(top.path(name)))).toEqual([]);
  },
);
