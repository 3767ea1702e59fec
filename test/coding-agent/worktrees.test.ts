import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import sextantForPi from "#coding-agent/hosts/pi.ts";
import { createLspTool } from "#coding-agent/index.ts";
import { built, cliProject, ended, living } from "../support/cli.ts";
import { folder } from "../support/project.ts";

const PRICE = "export function price() { return 1; }\n";
const BROKEN_PRICE = "export function price(n: number) { return n; }\n";
const user = (from) => `import { price } from "${from}";\nexport const doubled = price() * 2;\n`;
const SHOP = {
  ".gitignore": ".trees\nnode_modules\n",
  "lib/tsconfig.json": "{}",
  "lib/price.ts": PRICE,
  "app/tsconfig.json": "{}",
  "app/use.ts": user("../lib/price"),
};
const RENAME = { action: "rename", symbol: "price", new_name: "cost" };
const REFERENCES = { action: "references", symbol: "price" };
const filesOf = ({ locations }) => [...new Set(locations.map(({ file }) => file))].sort();

function addRepository(top, name, files) {
  for (const [file, text] of Object.entries(files)) top.write(`${name}/${file}`, text);
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-qm", "first"],
  ])
    top.git("-C", name, ...args);
}

/** `main` with a nested and a sibling worktree, and `other`, which has nothing to do with them. */
function worktrees(top = folder({}, { git: false })) {
  for (const name of ["main", "other"]) addRepository(top, name, SHOP);
  for (const path of [".trees/nested", "../sibling"]) top.git("-C", "main", "worktree", "add", "-q", path);
  return top;
}

function toolIn(top, start) {
  const tool = createLspTool({ cwd: top.path(start) });
  top.onClose(() => tool.close());
  const call = async (params) => {
    const { content, details } = await tool.execute({ timeout: 60, ...params });
    return { ...details, text: content[0].text };
  };
  return { tool, call };
}

describe("the library", () => {
  test("renames in a nested or sibling worktree, by file or cwd, and undoes its own changes in order", async () => {
    const top = worktrees();
    const { call } = toolIn(top, "main");
    const renamed = () =>
      ["main", "main/.trees/nested", "sibling"].map((at) => top.read(`${at}/app/use.ts`).includes("cost()"));
    const byFile = await call({ ...RENAME, file: ".trees/nested/lib/price.ts" });
    expect(byFile.files.map(({ file }) => file).sort()).toEqual([
      ".trees/nested/app/use.ts",
      ".trees/nested/lib/price.ts",
    ]);
    await call({ ...RENAME, cwd: null });
    const byCwd = await call({ ...RENAME, cwd: "../sibling/lib", file: "price.ts" });
    expect(byCwd.files.map(({ file }) => file).sort()).toEqual(["../app/use.ts", "price.ts"]);
    expect(renamed()).toEqual([true, true, true]);
    for (const left of [
      [true, true, false],
      [false, true, false],
      [false, false, false],
    ]) {
      expect(await call({ action: "undo" })).toMatchObject({ success: true });
      expect(renamed()).toEqual(left);
    }
    expect((await call({ action: "undo" })).text).toContain("no change to undo");
  });

  test("sees a sibling worktree change, go and come back", async () => {
    const top = worktrees();
    const { call } = toolIn(top, "main");
    const references = () => call({ ...REFERENCES, file: top.path("sibling/lib/price.ts") });
    expect(filesOf(await references())).toEqual(["../sibling/app/use.ts", "../sibling/lib/price.ts"]);
    top.write("sibling/app/new.ts", user("../lib/price"));
    expect(filesOf(await references())).toContain("../sibling/app/new.ts");
    await call({ ...RENAME, cwd: "../sibling" });
    await call({ ...RENAME, symbol: "doubled", file: "app/use.ts", apply: false });
    top.git("-C", "main", "worktree", "remove", "--force", "../sibling");
    expect((await call({ ...REFERENCES, cwd: "../sibling" })).text).toContain("sibling does not exist");
    expect((await call({ action: "undo" })).text).toContain("sibling, which no longer exists");
    top.git("-C", "main", "worktree", "add", "-q", "../sibling", "sibling");
    expect(await references()).toMatchObject({ certainty: "complete", locations: { length: 3 } });
  });

  test("refuses a write and marks a read as partial out of its reach, also in a folder that poses as a worktree", async () => {
    const top = worktrees();
    for (const [file, text] of Object.entries(SHOP)) top.write(`posing/${file}`, text);
    top.write("posing/.git", top.read("sibling/.git"));
    const { call } = toolIn(top, "main");
    for (const place of [
      { file: "../other/lib/price.ts" },
      { cwd: "../other" },
      { cwd: "../posing", file: "lib/price.ts" },
    ]) {
      expect(await call({ ...RENAME, ...place })).toMatchObject({
        applied: false,
        text: expect.stringMatching(/^Not applied: .* can reach/),
      });
      expect(await call({ ...REFERENCES, ...place })).toMatchObject({
        certainty: "partial",
        text: expect.stringMatching(/^Partial: .* can reach/),
      });
    }
    const besideCwd = await call({ ...RENAME, cwd: "../sibling", file: top.path("main/lib/price.ts") });
    expect(besideCwd.text).toContain(`Pass ${top.path("main")} as cwd`);
    for (const at of ["main", "other", "posing", "sibling"]) expect(top.read(`${at}/lib/price.ts`)).toBe(PRICE);
    for (const [cwd, cause] of [
      [7, "cwd must be"],
      ["a\0", "NUL"],
      ["lib/price.ts", "is not a folder"],
    ])
      expect(await call({ action: "status", cwd })).toMatchObject({
        certainty: "failed",
        text: expect.stringContaining(cause),
      });
  });

  test("reaches the repositories below its folder, and their worktrees elsewhere", async () => {
    const top = folder({}, { git: false });
    addRepository(top, "code/shop", SHOP);
    top.git("-C", "code/shop", "worktree", "add", "-q", "../../far");
    const { call } = toolIn(top, "code");
    expect(await call({ ...REFERENCES, cwd: "../far" })).toMatchObject({ certainty: "complete" });
    expect(filesOf(await call({ ...REFERENCES, file: "shop/lib/price.ts" }))).toEqual([
      "shop/app/use.ts",
      "shop/lib/price.ts",
    ]);
  });

  test("reads library code through the project, and writes none of it", async () => {
    const top = worktrees();
    const dependency = (name) => ({ "package.json": JSON.stringify({ name, types: "index.ts" }), "index.ts": PRICE });
    const libraries = ["main/node_modules/cloned", "linked", "env/lib/site-packages/tool", "go/pkg/mod/x@v1.0.0"];
    for (const at of libraries) addRepository(top, at, dependency(at.split("/").at(-1)));
    symlinkSync(top.path("linked"), top.path("main/node_modules/linked"));
    const { call } = toolIn(top, "main");
    for (const at of libraries) {
      const place = { file: top.path(`${at}/index.ts`), line: 1, symbol: "price" };
      expect(await call({ action: "hover", ...place })).toMatchObject({ certainty: "complete" });
      expect(await call({ ...RENAME, ...place })).toMatchObject({ applied: false });
    }
    expect((await call({ action: "status", file: "node_modules/cloned/index.ts" })).text).not.toContain("cloned");
  });

  test("renames in a submodule together with the project that uses it, or not at all", async () => {
    const top = folder({}, { git: false });
    addRepository(top, "origin", {
      "lib/tsconfig.json": "{}",
      "lib/price.ts": PRICE,
      "lib/tax.ts": "export const tax = 1;\n",
    });
    addRepository(top, "main", { "app/tsconfig.json": "{}", "app/use.ts": user("../sub/lib/price") });
    top.git("-C", "main", "-c", "protocol.file.allow=always", "submodule", "add", "-q", top.path("origin"), "sub");
    top.write("main/sub/tools/tsconfig.json", "{}");
    top.write("main/sub/tools/taxed.ts", 'import { tax } from "../lib/tax";\nexport const taxed = tax;\n');
    const { call } = toolIn(top, "main");
    await call({ ...RENAME, file: "sub/lib/tax.ts", symbol: "tax", new_name: "vat" });
    expect(top.read("main/sub/tools/taxed.ts")).toContain("= vat");
    await call({ ...RENAME, file: "sub/lib/price.ts" });
    expect(top.read("main/app/use.ts")).toContain("cost()");
    await call({ action: "undo" });
    for (const [file, symbol] of [
      ["sub/lib/price.ts", "price"],
      ["sub/lib/tax.ts", "vat"],
    ]) {
      expect(await call({ action: "delete", file, symbol })).toMatchObject({ applied: false });
    }

    top.write("main/sub/tools/use.ts", user("../lib/price"));
    expect(await call({ ...RENAME, file: "sub/lib/price.ts" })).toMatchObject({
      applied: false,
      text: expect.stringContaining("sub/tools/use.ts"),
    });
    expect(await call({ ...REFERENCES, file: "sub/lib/price.ts" })).toMatchObject({ certainty: "partial" });
    expect(top.read("main/sub/lib/price.ts")).toBe(PRICE);
  });

  test("keeps four workspaces open, and stops the servers of the one used longest ago", async () => {
    const top = folder({}, { git: false });
    const { call, tool } = toolIn(top, ".");
    const pids = [];
    for (const cwd of ["a", "b", "c", "d", "e"]) {
      addRepository(top, cwd, { "tsconfig.json": "{}", "price.ts": PRICE });
      await call({ action: "hover", cwd, file: "price.ts", line: 1, symbol: "price" });
      pids.push((await call({ action: "status", cwd })).servers.find(({ pid }) => pid).pid);
    }
    await ended(pids[0]);
    expect(living(pids)).toEqual(pids.slice(1));
    await tool.close();
    expect(living(pids)).toEqual([]);
  });
});

function cliWorktrees() {
  const top = worktrees(cliProject({}, { git: false }));
  const inMain = { cwd: top.path("main") };
  for (const cwd of ["main", "other"]) top.onClose(() => top.sextant(["stop", "--cwd", cwd, "--worktrees"]));
  return { ...top, inMain };
}

test("the CLI goes anywhere, undoes there, and stops every worktree's daemon on request", async () => {
  const { json, sextant, read, inMain } = cliWorktrees();
  const rename = ["--symbol", "price", "--new-name", "cost", "--timeout", "60"];
  await json(["rename", ...rename], inMain);
  await json(["rename", "../other/lib/price.ts", ...rename], inMain);
  expect(read("other/app/use.ts")).toContain("cost()");
  await json(["undo"], inMain);
  expect([read("other/lib/price.ts"), read("main/lib/price.ts").includes("cost")]).toEqual([PRICE, true]);
  const { changeId, files, text } = await json(["rename", "--cwd", "../sibling/lib", ...rename], inMain);
  expect(text).toStartWith("Applied");
  expect(files.map(({ file }) => file)).toContain("price.ts");
  await json(["undo", "--query", changeId], inMain);
  expect(read("sibling/lib/price.ts")).toBe(PRICE);
  expect((await sextant(["stop", "--worktrees"], inMain)).stdout.match(/Stopped/g)).toHaveLength(2);
});

test("the hook reports each write from its own workspace, at once or at the turn's end", async () => {
  const top = cliWorktrees();
  const hook = async (name, event, ...flags) => {
    const input = JSON.stringify({ session_id: top.root, cwd: top.path("main"), hook_event_name: name, ...event });
    return (await top.sextant(["hook", "codex", ...flags], { input })).stdout;
  };
  const files = [".trees/nested/lib/price.ts", "../sibling/lib/price.ts"];
  // Warm servers answer within the hook's deadline on a busy machine too.
  for (const file of files) await top.json(["references", file, "--symbol", "price", "--timeout", "60"], top.inMain);
  const patch = {
    tool_name: "apply_patch",
    tool_input: { command: files.map((file) => `*** Update File: ${file}`).join("\n") },
  };
  const write = async (text, ...flags) => {
    await hook("PreToolUse", patch);
    for (const file of files) top.write(`main/${file}`, text);
    return hook("PostToolUse", patch, ...flags);
  };
  const heard = await write(BROKEN_PRICE);
  for (const file of [".trees/nested/app/use.ts:2", "../sibling/app/use.ts:2"]) expect(heard).toContain(file);
  expect(await write(PRICE)).toBe("");
  expect(await write(BROKEN_PRICE, "--end-of-turn")).toBe("");
  const atEnd = await hook("Stop", { cwd: top.path("other") });
  for (const file of ["../main/.trees/nested/app/use.ts:2", "../sibling/app/use.ts:2"]) expect(atEnd).toContain(file);
});

test("the hook watches a command in the worktrees that it names or starts in, and in no unrelated project", async () => {
  const top = cliWorktrees();
  for (const cwd of [".trees/nested", "../sibling"])
    await top.json(["references", "--cwd", cwd, "--symbol", "price", "--timeout", "60"], top.inMain);
  const env = { ...process.env, TASK: top.path("sibling") };
  const run = async (tool_input, tree) => {
    const hook = async (hook_event_name) => {
      const event = { session_id: top.root, cwd: top.path("main"), hook_event_name, tool_name: "Bash", tool_input };
      return (await top.sextant(["hook", "claude"], { input: JSON.stringify(event), env })).stdout;
    };
    top.write(`${tree}/lib/price.ts`, PRICE);
    await hook("PreToolUse");
    top.write(`${tree}/lib/price.ts`, BROKEN_PRICE);
    return hook("PostToolUse");
  };
  expect(await run({ command: "cd .. && cd 'sibling'; make" }, "sibling")).toContain("../sibling/app/use.ts:2");
  expect(await run({ command: "make", workdir: ".trees/nested" }, "main/.trees/nested")).toContain("nested/app/use.ts");
  expect(await run({ command: "sed -i s/a/b/ ../other/lib/price.ts" }, "other")).toBe("");
  for (const command of [
    'make -C "$TASK"',
    "up=..; sed -i s/a/b/ $up/sibling/lib/price.ts",
    "for tree in sibling; do make -C ../$tree; done",
    'sed -i s/a/b/ "$(cat where)/lib/price.ts"',
  ])
    expect(await run({ command }, "sibling"), command).toContain("../sibling/app/use.ts:2");
  // Somebody else's change there is not blamed on a command that stays at home.
  const atHome = 'cd "$(git rev-parse --show-toplevel)"; for f in *; do cp $f lib/$f.bak; echo $f $(date); done';
  expect(await run({ command: atHome }, "sibling")).toBe("");
});

test("pi's extension answers for another worktree, and hears what a write or a command broke there", async () => {
  const top = cliWorktrees();
  const handlers = {};
  const tools = [];
  const registerTool = (tool) => tools.push(tool);
  sextantForPi({ on: (name, handle) => (handlers[name] = handle), registerTool, registerFlag() {}, getFlag() {} });
  process.env.SEXTANT_DAEMON = "0";
  top.onClose(() => delete process.env.SEXTANT_DAEMON);
  handlers.session_start({}, { cwd: top.path("main") });
  top.onClose(handlers.session_shutdown);
  const { details } = await tools[0].execute("1", { ...REFERENCES, cwd: "../sibling", timeout: 60 });
  expect(filesOf(details)).toEqual(["app/use.ts", "lib/price.ts"]);
  for (const event of [
    { toolName: "edit", input: { path: "../sibling/lib/price.ts" } },
    { toolName: "bash", input: { command: `make --directory=${top.path("sibling")}` } },
  ]) {
    const write = async (text) => {
      await handlers.tool_call(event);
      top.write("sibling/lib/price.ts", text);
      return (await handlers.tool_result({ ...event, content: [] }))?.content[0].text;
    };
    expect(await write(BROKEN_PRICE)).toContain("../sibling/app/use.ts:2");
    expect(await write(PRICE)).toBeUndefined();
  }
});

describe("an MCP server started in the home folder", () => {
  async function host(home, roots, versionNegotiation) {
    const capabilities = roots ? { roots: { listChanged: true } } : {};
    const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation });
    const list = () => ({ roots: roots.map((name) => ({ uri: pathToFileURL(home.path(name)).href })) });
    if (roots) client.setRequestHandler("roots/list", list);
    const env = { ...process.env, HOME: home.root };
    await client.connect(
      new StdioClientTransport({ command: "node", args: [built(), "mcp", "--no-daemon"], cwd: home.root, env }),
    );
    home.onClose(() => client.close());
    const call = async (params) =>
      (await client.callTool({ name: "lsp", arguments: { timeout: 60, ...params } })).content[0].text;
    return { client, call };
  }
  const broken = (name) => ({
    "tsconfig.json": "{}",
    [`${name}.ts`]: "export const one: string = 1;\n",
    "both.ts": PRICE,
  });
  const ALL = { action: "diagnostics", file: "*" };

  for (const [protocol, negotiation] of [
    ["2025-11-25", undefined],
    ["2026-07-28", { mode: "auto" }],
  ]) {
    test(`follows the client's roots in protocol ${protocol}`, async () => {
      const top = folder({}, { git: false });
      const home = { ...top, root: top.path("home"), path: (name) => top.path(`home/${name}`) };
      addRepository(top, "home/my shop", broken("shop"));
      addRepository(top, "blog", broken("blog"));
      const roots = ["my shop"];
      const { client, call } = await host(home, roots, negotiation);
      const change = async (...names) => {
        roots.splice(0, roots.length, ...names);
        if (!negotiation) await client.sendRootsListChanged();
      };
      expect(client.getNegotiatedProtocolVersion()).toBe(protocol);
      expect(await call(ALL)).toMatch(/^1 error.*\nshop\.ts:1/);
      expect(await call({ ...RENAME, cwd: top.path("blog") })).toStartWith("Not applied:");
      await change("../blog");
      expect(await call(ALL)).toMatch(/^1 error.*\nblog\.ts:1/);
      await change("../blog", "my shop");
      expect(await call(ALL)).toContain("For another of the client's roots");
      expect(await call({ ...ALL, file: "shop.ts" })).toMatch(/^shop\.ts:1/m);
      expect(await call({ ...RENAME, file: "both.ts" })).toContain("Pass one as cwd");
    });
  }

  test("says what to pass when there are no roots, and then answers", async () => {
    const home = folder({ "loose.ts": "export const two: string = 2;\n" }, { git: false });
    addRepository(home, "shop", broken("shop"));
    const { call } = await host(home);
    for (const params of [ALL, REFERENCES, { ...ALL, file: "loose.ts" }, { ...ALL, cwd: home.root }])
      expect(await call(params)).toContain("Pass the absolute path of your project's folder as cwd");
    expect(await call({ ...ALL, cwd: home.path("shop") })).toMatch(/^1 error.*\nshop\.ts:1/);
    expect(await call({ ...RENAME, file: home.path("shop/both.ts") })).toStartWith("Applied");
    await call({ action: "undo" });
    expect(home.read("shop/both.ts")).toBe(PRICE);
  });
});
