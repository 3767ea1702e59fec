// Each limit of the contract, in the built CLI under a cap on memory and time: past one, the work must not begin.
import { expect, test } from "bun:test";
import { closeSync, existsSync, linkSync, mkdirSync, openSync, truncateSync } from "node:fs";
import { built, run } from "../support/cli.ts";
import { scripted } from "../support/scripted-server.ts";

const MB = 2 ** 20;

async function capped(p, ...args) {
  const command = ["--max-old-space-size=128", built(), ...args, "--no-daemon"];
  const { code, stdout, stderr } = await run("node", command, { cwd: p.root, env: p.env, timeout: 30_000 });
  return { code, text: stdout + stderr };
}

const refusal = (limit) => ({ code: 2, text: expect.stringContaining(limit) });

/** Hard links, which are many times quicker to make than files. */
function fill(p, name, count) {
  for (let index = 0; index < count; index++) {
    const folder = p.path(`${name}/${Math.floor(index / 1000)}`);
    if (index % 1000 > 0) linkSync(`${folder}/0.toy`, `${folder}/${index}.toy`);
    else {
      mkdirSync(folder, { recursive: true });
      closeSync(openSync(`${folder}/0.toy`, "w"));
    }
  }
}

test("a source file over 32 MB", async () => {
  const p = await scripted("plain");
  for (const size of [32 * MB + 1, 3000 * MB]) {
    truncateSync(p.path("a.toy"), size);
    expect(await capped(p, "diagnostics", "a.toy")).toEqual(refusal("32 MB"));
  }
  expect(await capped(p, "hover", "a.toy", "--line=1")).toEqual(refusal("32 MB"));
});

test("a glob of over 50,000 files", async () => {
  const p = await scripted("plain", {});
  fill(p, "many", 50_001);
  expect(await capped(p, "diagnostics", "**/*.toy")).toEqual(refusal("50,000"));
  expect(p.pids()).toEqual([]);
});

test("a moved folder of over 10,000 files", async () => {
  const p = await scripted("plain", {});
  fill(p, "many", 10_001);
  expect(await capped(p, "rename_file", "many", "--new-name=moved")).toEqual(refusal("10,000"));
  expect(existsSync(p.path("moved"))).toBe(false);
});

// A command line cannot carry this much.
test("a payload over 1 MB, counted in bytes", async () => {
  const p = await scripted("plain");
  const payload = JSON.stringify({ text: "é".repeat(MB / 2) });
  const answer = await p.call({ action: "request", file: "a.toy", query: "textDocument/hover", payload });
  expect(answer).toMatchObject({ certainty: "failed", text: expect.stringContaining("1 MB") });
  expect(p.received("textDocument/hover")).toEqual([]);
});

test("a configuration file over 1 MB", async () => {
  const p = await scripted("plain", { "lsp.json": "{}" });
  truncateSync(p.path("lsp.json"), 3000 * MB);
  expect((await capped(p, "status")).text).toMatch(/lsp\.json.*1 MB/);
});

test("a server's message over 256 MB, from its header alone", async () => {
  const p = await scripted("huge-message");
  expect(await capped(p, "hover", "a.toy", "--line=1")).toEqual(refusal("256 MB"));
});
