import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { assess } from "#analysis/changes/assess.ts";
import { Workspace } from "#analysis/workspace.ts";
import { LANGUAGES } from "#languages/index.ts";
import { places } from "../support/installed.ts";
import { folder, project } from "../support/project.ts";
import { scripted } from "../support/scripted-server.ts";
import { tracedEnv } from "../support/trace.ts";

/** The most servers that ran at once, and how many were started. */
function serverCounts(events) {
  let [running, peak, started] = [0, 0, 0];
  for (const { event } of events) {
    if (event === "start") [started, running] = [started + 1, running + 1];
    if (event === "end") running--;
    peak = Math.max(peak, running);
  }
  return { peak, started };
}

const pythonProjects = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      [`p${index}/pyproject.toml`, ""],
      [`p${index}/app${index}.py`, `def main() -> int:\n    return ${index === 2 ? '"two"' : index}\n\n\nmain()\n`],
    ]).flat(),
  );

test("many projects are checked by a few servers at a time, and only a changed one is checked again", async () => {
  const { env, events } = tracedEnv();
  const p = await project(pythonProjects(7), { tool: { env } });
  const check = async () => {
    const { certainty, checkedFiles, diagnostics } = await p.call({ action: "diagnostics", file: "*", timeout: 120 });
    expect({ certainty, checkedFiles }).toEqual({ certainty: "complete", checkedFiles: 7 });
    return places(diagnostics);
  };
  expect(await check()).toEqual(["p2/app2.py:2"]);
  expect(serverCounts(events())).toEqual({ peak: 4, started: 7 });

  expect(await check()).toEqual(["p2/app2.py:2"]);
  expect(serverCounts(events()).started).toBe(7);

  const { servers } = await p.call({ action: "status" });
  const { root } = servers.find(({ root, state }) => state === "not started" && /^p[^2]/.test(root));
  p.write(`${root}/added.py`, "import os\n\nwrong: str = os.getpid()\n");
  const { diagnostics } = await p.call({ action: "diagnostics", file: "*" });
  expect(places(diagnostics)).toEqual([`${root}/added.py:3`, "p2/app2.py:2"].sort());
  expect(serverCounts(events())).toEqual({ peak: 4, started: 8 });
});

test("a change in many projects is assessed by a few servers at a time", async () => {
  const { env, events } = tracedEnv();
  const made = folder(pythonProjects(6));
  const workspace = new Workspace(made.root, env, LANGUAGES);
  made.onClose(() => workspace.close());
  const paths = Array.from({ length: 6 }, (_, index) => made.path(`p${index}/app${index}.py`));
  const after = new Map(paths.map((path) => [path, "def main() -> int:\n    return 1\n"]));
  const { added, gaps } = await workspace.run({ cwd: made.root, env, timeoutMs: 110_000 }, (scope) =>
    assess(scope, new Map(), after),
  );
  expect({ added, gaps }).toEqual({ added: [], gaps: [] });
  expect(serverCounts(events())).toEqual({ peak: 4, started: 6 });
});

test("a server without an adapter keeps to the bound too, and its results last until its project changes", async () => {
  const files = Array.from({ length: 10 }, (_, index) => [
    [`p${index}/toy.cfg`, ""],
    [`p${index}/a.toy`, "fine\n"],
  ]);
  const p = await scripted("plain", Object.fromEntries(files.flat()), { server: { rootMarkers: ["toy.cfg"] } });
  const check = () => p.call({ action: "diagnostics", file: "*" });
  expect(await check()).toMatchObject({ certainty: "complete", checkedFiles: 10, errorCount: 0 });
  const { servers } = await p.call({ action: "status" });
  expect(servers.filter(({ name, state }) => name === "toy" && state === "ready")).toHaveLength(4);
  await check();
  expect(p.pids()).toHaveLength(10);

  const { root } = servers.find(({ name, state }) => name === "toy" && state === "not started");
  p.write(`${root}/a.toy`, "BAD\n");
  expect(places((await check()).diagnostics)).toEqual([`${root}/a.toy:1`]);
});

test("a search starts no server for a project that cannot use the symbol", async () => {
  const { env, events } = tracedEnv();
  const p = await project(pythonProjects(3), { tool: { env } });
  for (const call of [{ action: "references" }, { action: "rename", new_name: "run", apply: false }]) {
    expect(await p.call({ ...call, file: "p0/app0.py", symbol: "main" })).toMatchObject({ certainty: "complete" });
  }
  expect(serverCounts(events()).started).toBe(1);
});

test("a workspace's cache is removed once the workspace is gone", async () => {
  const cache = folder({}, { git: false });
  const env = { ...process.env, XDG_CACHE_HOME: cache.root };
  const caches = () =>
    readdirSync(cache.path("sextant/workspaces")).map((name) => cache.path(`sextant/workspaces/${name}`));
  const FILES = { "pyrightconfig.json": "{}", "a.py": "" };
  const [gone, kept] = [await project(FILES, { tool: { env } }), await project(FILES, { tool: { env } })];
  for (const p of [gone, kept]) {
    expect((await p.call({ action: "diagnostics", file: "*" })).text).toStartWith("OK");
    await p.tool.close();
  }
  expect(caches().map((path) => existsSync(join(path, "pyright")))).toEqual([true, true]);

  rmSync(gone.root, { recursive: true });
  const other = await project({}, { tool: { env } });
  await other.call({ action: "status" });
  await other.tool.close();
  expect(caches().map((path) => readFileSync(join(path, "workspace"), "utf8"))).toEqual([kept.root]);
});
