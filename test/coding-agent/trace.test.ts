import { expect, test } from "bun:test";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { cliProject } from "../support/cli.ts";
import { project } from "../support/project.ts";
import { scripted } from "../support/scripted-server.ts";
import { tracedEnv } from "../support/trace.ts";

const FILES = { "tsconfig.json": "{}", "a.ts": "export const one: string = 1;\n" };

test("the trace holds a call, its LSP traffic and its answer, privately and without the environment", async () => {
  const { env, events, path } = tracedEnv({ ...process.env, API_TOKEN: "made-up-value" });
  writeFileSync(path, "", { mode: 0o644 });
  const p = cliProject(FILES);
  await p.sextant(["diagnostics", "a.ts"], { env });
  const all = events();
  expect(all[0]).toMatchObject({ event: "call", root: p.root, input: { action: "diagnostics", file: "a.ts" } });
  const { message } = all.find(
    ({ event, message }) => event === "sent" && message.method === "textDocument/diagnostic",
  );
  const reply = all.find((each) => each.event === "received" && !each.message.method && each.message.id === message.id);
  expect(reply.message.result.items[0].code).toBe(2322);
  expect(all.at(-1)).toMatchObject({ event: "answer", answer: { details: { errorCount: 1 } } });
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readFileSync(path, "utf8")).not.toContain("made-up-value");

  // The daemon is shared, and the next caller asked for no trace.
  await p.sextant(["hover", "a.ts", "--symbol", "one"]);
  expect(events()).toHaveLength(all.length);
});

test("the trace holds what a server printed before it died", async () => {
  const { path, events } = tracedEnv();
  const args = ["-e", "console.error('no licence found'); process.exit(1)"];
  const p = await scripted("plain", undefined, { server: { args }, env: { SEXTANT_LOG: path } });
  await p.call({ action: "diagnostics", file: "a.toy" });
  expect(events()).toContainEqual(
    expect.objectContaining({ event: "stderr", server: "toy", text: "no licence found\n" }),
  );
});

test("an error of Sextant's own keeps its stack in the trace, and no server is blamed", async () => {
  const { env, events, path } = tracedEnv();
  const p = await project(FILES, { tool: { env } });
  const fail = () => undefined.length;
  const { content } = await p.tool.execute({ action: "diagnostics", file: "a.ts" }, undefined, fail);
  expect(content[0].text).toMatch(/bug of its own/);
  expect(content[0].text).toContain(path);
  expect(content[0].text).not.toContain("typescript");
  expect(events().find(({ event }) => event === "error").stack).toMatch(/TypeError.*servers\/client\.ts/s);
});

test("a trace that cannot be written fails no call, and is named", async () => {
  const p = await project(FILES, { tool: { env: { ...process.env, SEXTANT_LOG: "a.ts/trace" } } });
  const answer = await p.call({ action: "diagnostics", file: "a.ts" });
  expect(answer).toMatchObject({ errorCount: 1, notes: [expect.stringContaining("SEXTANT_LOG")] });
  expect(existsSync(p.path("a.ts/trace"))).toBe(false);
});
