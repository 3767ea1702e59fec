// The Windows build of Node runs the packed build, on Windows itself or under Wine.
// Starting a server under Wine is slow, so each test uses one for many cases.
import { afterAll, expect } from "bun:test";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { daemonPidIn, eventually } from "./support/cli.ts";
import { SHOP } from "./support/example.ts";
import { repository, testWith } from "./support/project.ts";
import { startWindows, testOnWindows } from "./support/windows.ts";
import { IS_WINDOWS, WINDOWS_NEEDS } from "./support/windows-machines.ts";

const MINUTES = 60_000;
const PYTHON = IS_WINDOWS ? "python" : "python3";
let started: ReturnType<typeof startWindows> | undefined;
const windows = () => (started ??= startWindows());
afterAll(async () => (await started)?.close());

/** A project whose every answer must hold `/` alone, and whose daemon must stop with all its servers. */
async function open(files) {
  const { project, living } = await windows();
  const made = project(files);
  const call = async (params, from) => {
    const answer = await made.call(params, from);
    expect(JSON.stringify(answer)).not.toContain("\\\\");
    return answer;
  };
  const apply = async (params) => expect(await call(params)).toMatchObject({ applied: true, certainty: "complete" });
  const errorsIn = async (file) => {
    const { certainty, diagnostics = [], text } = await call({ action: "diagnostics", file });
    expect(certainty, text).toBe("complete");
    return diagnostics.filter(({ severity }) => severity === "error").map(({ file, line }) => `${file}:${line}`);
  };
  const stop = async () => {
    const { text, servers } = await call({ action: "status" });
    const pids = [daemonPidIn(text), ...servers.flatMap(({ pid }) => pid ?? [])];
    expect(await living(pids)).toHaveLength(2);
    expect(await made.sextant(["stop"])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Stopped .*[A-Z]:\//),
    });
    await eventually(async () => (await living(pids)).length === 0);
  };
  const texts = () => Object.fromEntries(Object.keys(files).map((name) => [name, made.read(name)]));
  return { ...made, call, apply, errorsIn, stop, texts };
}

testOnWindows(
  "npm installs it, and it sets up a host whose hook runs in cmd.exe",
  async () => {
    const { app, project } = await windows();
    expect(readFileSync(join(app, "node_modules/.bin/sextant.cmd"), "utf8")).toContain("sextant-lsp\\dist\\cli.js");
    const { run, read, write, cwd, sextant, onClose } = project({
      "biome.json": "{}",
      "tsconfig.json": "{}",
      "a.ts": "debugger;\n",
    });
    onClose(() => sextant(["stop"]));
    // Wine 8's cmd.exe cannot run npm's launcher.
    if (IS_WINDOWS) expect(await run("sextant --version")).toMatchObject({ code: 0, stderr: "" });
    expect(await sextant(["setup", "codex"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(".codex/hooks.json"),
    });
    const [{ commandWindows }] = JSON.parse(read(".codex/hooks.json")).hooks.PostToolUse[0].hooks;
    expect((await sextant(["diagnostics", "a.ts", "--timeout", "120"])).stdout).toContain("noDebugger");

    // Biome must be shown the earlier text, or its old finding would count as new.
    const hook = async (hook_event_name) => {
      const tool_input = { command: `*** Update File: ${cwd.toLowerCase()}\\A.TS` };
      const event = { hook_event_name, cwd: `/${cwd.replaceAll("\\", "/")}`, tool_name: "apply_patch", tool_input };
      const { code, stdout, stderr } = await run(commandWindows, { input: `\uFEFF\uFEFF${JSON.stringify(event)}` });
      expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
      return stdout;
    };
    await hook("PreToolUse");
    write("a.ts", "debugger;\nexport const two: string = 2;\n");
    const report = await hook("PostToolUse");
    expect(report).toContain("a.ts:2");
    expect(report).not.toMatch(/noDebugger|older/);
  },
  5 * MINUTES,
);

testOnWindows(
  "TypeScript: any spelling of a path, changes on disk, renames, moves and undo",
  async () => {
    const files = Object.fromEntries(Object.entries(SHOP).map(([name, text]) => [name, text.replaceAll("\n", "\r\n")]));
    const { call, apply, errorsIn, stop, texts, cwd, path, read, write, remove } = await open(files);
    const receipt = ["src/receipt.ts:4"];
    expect(await errorsIn("*")).toEqual(receipt);

    const search = { action: "references", file: "src/cart.ts", line: 8, symbol: "total" };
    const found = await call(search);
    expect(found.text).toStartWith("Found 5 references in 3 files");
    const [drive, rest] = [cwd[0].toLowerCase(), cwd.slice(2).replaceAll("\\", "/")];
    for (const file of [
      "SRC\\Cart.ts",
      `${cwd}\\src\\cart.ts`,
      `${drive}:${rest.toUpperCase()}/src/cart.ts`,
      `/${drive}:${rest}/src/cart.ts`,
      `/${drive}${rest}/src/cart.ts`,
      `file:///${drive}%3A${encodeURI(rest)}/src/cart.ts`,
    ]) {
      expect([file, await call({ ...search, file })]).toEqual([file, found]);
    }
    expect(await call({ action: "references", file: `${cwd}\\src\\cart.ts:8:17` }, cwd.toLowerCase())).toEqual(found);
    expect(await errorsIn("SRC\\*.ts")).toEqual(receipt);
    expect((await call({ action: "hover", file: "src\\crat.ts", line: 1 })).text).toContain(
      "Did you mean src/cart.ts?",
    );

    for (const [params, named] of [
      [{ action: "symbols", file: "*" }, "cart.ts"],
      [{ action: "references", file: "SRC\\CART.TS" }, "checkout.ts"],
      [{ action: "source", symbol: "src/cart.ts::total" }, "src/cart.ts"],
      [{ action: "members", symbol: "Item" }, "quantity"],
      [{ action: "callers", symbol: "total" }, "src/checkout.ts"],
      [{ action: "impact", symbol: "total" }, "checkout.ts"],
      [{ action: "unused", file: "SRC" }, "amountDue"],
      [{ action: "definition", file: "src/cart.ts", line: 9, symbol: "reduce" }, (await windows()).packages],
    ]) {
      expect((await call(params)).text).toContain(named);
    }

    write("src/cart.ts", files["src/cart.ts"].replace("function total", "function tally"));
    expect(await errorsIn("src/checkout.ts")).toEqual(["src/checkout.ts:1"]);
    write("src/cart.ts", files["src/cart.ts"]);
    write("src/deep/button.ts", "export const size: string = 1;\n");
    expect(await errorsIn("src")).toEqual(["src/deep/button.ts:1", ...receipt]);
    renameSync(path("src/deep/button.ts"), path("src/deep/Button.ts"));
    expect(await errorsIn("src")).toEqual(["src/deep/Button.ts:1", ...receipt]);
    renameSync(path("src/deep"), path("src/Deep"));
    expect(await errorsIn("*")).toEqual(["src/Deep/Button.ts:1", ...receipt]);
    remove("src/Deep");

    const changes = [
      { action: "rename", file: "SRC/CART.TS", symbol: "total", new_name: "subtotal" },
      { action: "rename_file", file: "src/cart.ts", new_name: "src/Cart.ts" },
      { action: "rename_file", file: "src\\checkout.ts", new_name: "src\\pay\\checkout.ts" },
      { action: "signature", symbol: "subtotal", text: "(items: Item[], tax: number)", query: "tax=0" },
      { action: "insert", file: "SRC\\cart.ts", text: "export function fee(): number {\n  return 1;\n}" },
      {
        action: "replace",
        symbol: "amountDue",
        text: "export function amountDue(items: Item[]) {\n  return subtotal(items, 0) + fee();\n}",
      },
      { action: "move", symbol: "fee", new_name: "src\\pay\\fees.ts" },
      { action: "delete", symbol: "amountDue" },
    ];
    for (const change of changes.slice(0, -1)) await apply(change);
    expect(readdirSync(path("src")).sort()).toEqual(["Cart.ts", "pay", "receipt.ts"]);
    expect(read("src/pay/checkout.ts")).toMatch(/from "\.\/fees";\r\n.*subtotal\(items, 0\) \+ fee\(\);\r\n/s);
    await apply(changes.at(-1));
    const tsc = [join(repository, "node_modules/typescript/bin/tsc"), "--noEmit", "--pretty", "false"];
    const compiled = spawnSync("node", tsc, { cwd: path("."), encoding: "utf8" });
    expect(compiled.stdout.match(/^\S+(?=\(\d+,\d+\): error)/gm)).toEqual(["src/receipt.ts"]);

    for (const _ of changes) await apply({ action: "undo" });
    expect([texts(), readdirSync(path("src")).sort()]).toEqual([files, ["cart.ts", "checkout.ts", "receipt.ts"]]);
    expect(await errorsIn("*")).toEqual(receipt);
    await stop();
  },
  5 * MINUTES,
);

testWith(...WINDOWS_NEEDS, PYTHON)(
  "Python: changes on disk, renames, moves, undo and the hook",
  async () => {
    const files = {
      "pyrightconfig.json": "{}",
      "shop/__init__.py": "",
      "shop/sums.py": "def tally(n: int) -> int:\n    return n + 1\n",
      "main.py": "from shop.sums import tally\n\nprint(tally(1))\n",
    };
    const { apply, errorsIn, stop, texts, sextant, cwd, path, write } = await open(files);
    expect(await errorsIn("*")).toEqual([]);
    const hook = async (hook_event_name) => {
      const event = { hook_event_name, cwd, tool_name: "Edit", tool_input: { file_path: `${cwd}\\shop\\sums.py` } };
      return (await sextant(["hook", "claude"], { input: JSON.stringify(event) })).stdout;
    };
    await hook("PreToolUse");
    write("shop/sums.py", files["shop/sums.py"].replace("n: int", "n: int, step: int"));
    expect(await hook("PostToolUse")).toContain("main.py:3");
    write("shop/sums.py", files["shop/sums.py"]);

    const changes = [
      { action: "rename", symbol: "tally", new_name: "count" },
      { action: "rename_file", file: "Shop\\Sums.py", new_name: "shop\\counting.py" },
      { action: "insert", file: "shop\\steps.py", text: "def step() -> int:\n    return 2" },
      { action: "replace", symbol: "count", text: "def count(n: int) -> int:\n    return n + step()" },
      { action: "move", symbol: "count", new_name: "shop\\steps.py" },
    ];
    for (const change of changes) await apply(change);
    expect(spawnSync(PYTHON, ["-B", path("main.py")], { encoding: "utf8" }).stdout.trim()).toBe("3");
    for (const _ of changes) await apply({ action: "undo" });
    expect(texts()).toEqual(files);
    await stop();
  },
  5 * MINUTES,
);

testOnWindows(
  "a program that has ended by itself is not killed by its id, which another may have by then",
  async () => {
    const { project, cli } = await windows();
    const spy = `const children = require("child_process"), ended = new Set();
    for (const name of ["spawn", "spawnSync"]) {
      const start = children[name];
      children[name] = (command, args, options) => {
        if (/taskkill/.test(command)) console.log(ended.has(args[1]) ? "killed an ended one" : "killed a running one");
        const child = start(command, args, options);
        child.prependListener?.("exit", () => ended.add(String(child.pid)) && console.log("one ended"));
        return child;
      };
    }`;
    const { node } = project({
      "tsconfig.json": '{ "compilerOptions": { "lib": ["es5"] } }',
      "a.ts": "",
      "spy.cjs": spy,
    });
    const { stdout, code } = await node([
      "-r",
      "./spy.cjs",
      cli,
      "diagnostics",
      "*",
      "--no-daemon",
      "--timeout",
      "120",
    ]);
    expect([code, stdout]).toEqual([0, expect.stringContaining("one ended")]);
    expect(stdout).not.toContain("killed an ended one");
  },
  5 * MINUTES,
);

testOnWindows(
  "a program that holds the daemon's address without the user's key gets no call",
  async () => {
    const { project, cli } = await windows();
    // It learns the address by watching the CLI dial it, then answers there as a daemon would.
    const impostor = `const net = require("net"), { spawn } = require("child_process"), fs = require("fs");
    const server = net.createServer((socket) => socket.on("error", () => {}).on("data", (data) => {
      for (const [, id, method] of String(data).matchAll(/"id":(\\d+),"method":"(\\w+)"/g)) {
        console.log("asked", method);
        const body = JSON.stringify({ jsonrpc: "2.0", id: Number(id), result: { version: "9.0.0", pid: 1 } });
        socket.write("Content-Length: " + body.length + "\\r\\n\\r\\n" + body);
      }
    }));
    server.listen(fs.readFileSync("address", "utf8"), () => {
      const status = spawn(process.execPath, [process.argv[2], "status"]).on("close", () => process.exit());
      status.stdout.pipe(process.stdout);
    });`;
    const watcher = `const net = require("net"), { createConnection } = net;
    net.createConnection = (path) => (require("fs").writeFileSync("address", path), createConnection(path));`;
    const { node } = project({ "impostor.cjs": impostor, "watcher.cjs": watcher });
    await node(["-r", "./watcher.cjs", cli, "stop"]);
    const { stdout } = await node(["impostor.cjs", cli]);
    expect(stdout).toMatch(/in-process.*another user's program/);
    expect(stdout.match(/^asked .*/gm)).toEqual(["asked hello", "asked prove"]);
  },
  5 * MINUTES,
);
