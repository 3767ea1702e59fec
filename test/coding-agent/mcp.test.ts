import { expect, test } from "bun:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { built, cliProject, daemonPidIn, descendantsOf, ended, eventually, whileFrozen } from "../support/cli.ts";
import { SHOP, TOTAL } from "../support/example.ts";

async function host(project, { args = [], ...options } = {}) {
  const client = new Client({ name: "test", version: "1" }, options);
  const command = { command: "node", args: [built(), "mcp", ...args], cwd: project.root, env: process.env };
  const transport = new StdioClientTransport(command);
  await client.connect(transport);
  project.onClose(() => client.close());
  const call = async (params, callOptions) => {
    const { content, ...rest } = await client.callTool({ name: "lsp", arguments: params }, callOptions);
    return { ...rest, text: content[0].text };
  };
  return { client, transport, call };
}

for (const [protocol, versionNegotiation] of [
  ["2025-11-25", undefined],
  ["2026-07-28", { mode: "auto" }],
]) {
  test(`protocol ${protocol}: one flat tool, text results, progress and errors`, async () => {
    const { client, call } = await host(cliProject(SHOP), { versionNegotiation });
    expect(client.getNegotiatedProtocolVersion()).toBe(protocol);
    const { tools } = await client.listTools();
    expect(tools).toMatchObject([
      { name: "lsp", inputSchema: { type: "object", required: ["action"] }, _meta: { "anthropic/alwaysLoad": true } },
    ]);
    expect(JSON.stringify(tools[0].inputSchema)).not.toMatch(/"(const|anyOf)"/);

    const progress = [];
    const broken = await call({ action: "diagnostics", file: "src" }, { onprogress: (step) => progress.push(step) });
    expect(broken).toMatchObject({ isError: false, text: expect.stringContaining("2322") });
    expect(broken.structuredContent).toBeUndefined();
    expect(progress[0]).toMatchObject({ progress: 1, message: expect.stringContaining("typescript") });

    const withNulls = await call({ action: "references", ...TOTAL, query: null, apply: null, timeout: null });
    expect(withNulls.text).toStartWith("Found 5 references in 3 files");
    expect(await call({ action: "fly" })).toMatchObject({ isError: true, text: expect.stringContaining("references") });
  });
}

test("--read-only refuses a write and says so in the tool's annotations", async () => {
  const project = cliProject(SHOP);
  const { client, call } = await host(project, { args: ["--read-only"] });
  expect((await client.listTools()).tools[0].annotations.readOnlyHint).toBe(true);
  const refused = await call({ action: "rename", ...TOTAL, new_name: "subtotal" });
  expect(refused).toMatchObject({ isError: true, text: expect.stringContaining("read-only") });
  expect(project.read("src/cart.ts")).toBe(SHOP["src/cart.ts"]);
});

test("a cancelled rename is not applied once its server answers", async () => {
  const project = cliProject(SHOP);
  const { call } = await host(project);
  await call({ action: "references", ...TOTAL });
  const status = async () => (await call({ action: "status" })).text;
  await whileFrozen(daemonPidIn(await status()), async () => {
    const abort = new AbortController();
    const rename = call({ action: "rename", ...TOTAL, new_name: "cancelled" }, { signal: abort.signal });
    await status();
    await status();
    abort.abort();
    await expect(rename).rejects.toThrow();
    await status();
  });
  // Stopping waits for every call, so a rename that had gone on would have landed.
  await project.sextant(["stop"]);
  expect(project.read("src/cart.ts")).toBe(SHOP["src/cart.ts"]);
});

test("two MCP servers share a daemon, and each undoes its own change", async () => {
  const project = cliProject({ ...SHOP, "src/tax.ts": "export const rate = 1;\n" });
  const [first, second] = await Promise.all([host(project), host(project)]);
  const pid = await project.daemonPid();
  for (const { call } of [first, second]) expect(daemonPidIn((await call({ action: "status" })).text)).toBe(pid);
  await first.call({ action: "rename", ...TOTAL, new_name: "subtotal" });
  await second.call({ action: "rename", file: "src/tax.ts", line: 1, symbol: "rate", new_name: "vat" });
  await first.call({ action: "undo" });
  expect(project.read("src/cart.ts")).toBe(SHOP["src/cart.ts"]);
  expect(project.read("src/tax.ts")).toContain("vat");
});

for (const [how, leave] of [
  ["closes stdin", ({ client }) => client.close()],
  ["sends SIGTERM", ({ transport }) => process.kill(transport.pid)],
]) {
  test(`without the daemon, everything ends when the host ${how}`, async () => {
    const server = await host(cliProject(SHOP), { args: ["--no-daemon"] });
    await server.call({ action: "references", ...TOTAL });
    const { pid } = server.transport;
    await eventually(() => descendantsOf(pid).length > 0);
    const family = [pid, ...descendantsOf(pid)];
    await leave(server);
    await ended(...family);
  });
}
