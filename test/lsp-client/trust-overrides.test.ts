import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { untrustedReason } from "#lsp-client/config/executables.ts";
import { loadConfig } from "#lsp-client/config/load.ts";
import { reviewTrust } from "#lsp-client/config/trust.ts";
import { revokeTrust } from "#lsp-client/config/trust-record.ts";
import { folder, repository } from "../support/project.ts";

function configured(user, own) {
  const made = folder({ "lsp.json": JSON.stringify(own) });
  const env = { ...process.env, XDG_CONFIG_HOME: folder({ "sextant/lsp.json": JSON.stringify(user) }).root };
  return { ...made, load: () => loadConfig(made.root, env), trust: () => reviewTrust(made.root, env).grant() };
}

const isOn = (config, server) => !config.servers.find(({ name }) => name === server).disabled;

test("a project turns on a server that the user turned off only once it is trusted to", () => {
  const made = configured({ gopls: { disabled: true }, zls: { disabled: true } }, { gopls: { disabled: false } });
  expect(isOn(made.load(), "gopls")).toBe(false);
  expect(made.load().notices).toEqual([
    { message: expect.stringMatching(/"gopls" in .*lsp.json:1.*sextant trust/), servers: ["gopls"] },
  ]);
  made.trust();
  expect(isOn(made.load(), "gopls")).toBe(true);

  made.write("lsp.json", JSON.stringify({ gopls: { disabled: false }, zls: { disabled: false } }));
  expect([isOn(made.load(), "gopls"), isOn(made.load(), "zls")]).toEqual([true, false]);
});

test("a project undoes the user's `enabled: false` only once it is trusted to", () => {
  const made = configured({ enabled: false }, { enabled: true });
  expect(made.load()).toMatchObject({
    enabled: false,
    notices: [{ message: expect.stringContaining("sextant trust") }],
  });
  made.trust();
  expect(made.load()).toMatchObject({ enabled: true, notices: [] });
});

test("a project needs no trust to turn on what the user has not turned off", () => {
  const made = configured({}, { enabled: true, "emmet-language-server": { disabled: false } });
  expect(made.load()).toMatchObject({ enabled: true, notices: [] });
  expect(isOn(made.load(), "emmet-language-server")).toBe(true);
});

test("a worktree has its repository's trust, for the content that was trusted", () => {
  const made = folder();
  cpSync(join(repository, "examples/custom-server"), made.root, { recursive: true });
  made.git("add", ".");
  made.git("commit", "-qm", "Start");
  const other = folder({}, { git: false });
  made.git("worktree", "add", "-q", other.path("tree"));
  const hasServer = () => loadConfig(other.path("tree"), process.env).servers.some(({ name }) => name === "todo");
  expect(hasServer()).toBe(false);
  reviewTrust(made.root, process.env).grant();
  expect(hasServer()).toBe(true);

  other.write("tree/server.mjs", "");
  expect(hasServer()).toBe(false);
  other.write("tree/server.mjs", made.read("server.mjs"));
  revokeTrust(other.path("tree"), process.env);
  expect(hasServer()).toBe(false);
});

test.each([
  ["node_modules/tool/main.js", "node_modules/plugin/index.js", true],
  ["app/node_modules/tool/main.js", "node_modules/plugin/index.js", true],
  [".venv/bin/python", ".venv/lib/python3.12/site-packages/start.pth", true],
  ["node_modules/tool/main.js", "node_modules/@types/old/index.d.ts", false],
  ["node_modules/tool/main.js", "fixtures/node_modules/plugin/index.js", false],
])("the installed %s beside the tracked %s needs trust: %p", (installed, tracked, needsTrust) => {
  const made = folder({ [installed]: "", [tracked]: "", ".venv/pyvenv.cfg": "" });
  made.git("add", tracked);
  const lookup = { workspaceRoot: made.root, env: process.env };
  expect(untrustedReason(made.path(installed), lookup) !== undefined).toBe(needsTrust);
  reviewTrust(made.root, process.env).grant();
  expect(untrustedReason(made.path(installed), lookup)).toBeUndefined();
});
