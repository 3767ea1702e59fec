import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { addressOf } from "#coding-agent/daemon/address.ts";
import { createLspTool } from "#coding-agent/index.ts";
import { version } from "../../package.json";
import {
  built,
  cliProject,
  daemonPidIn,
  descendantsOf,
  ended,
  eventually,
  installCopy,
  living,
  processes,
  run,
  whileFrozen,
} from "../support/cli.ts";
import { AT_TOTAL, SHOP, TOTAL } from "../support/example.ts";
import { folder, testWith } from "../support/project.ts";

const REFERENCES = { action: "references", ...TOTAL, timeout: 60 };
const RENAME = { action: "rename", ...TOTAL, new_name: "subtotal", timeout: 60 };
const withEnv = (more) => ({ env: { ...process.env, ...more } });

/** A project whose daemon and server are running, and a library client of that daemon. */
async function warm(files = SHOP, options = {}) {
  const project = cliProject(files, options);
  expect((await project.sextant(["references", ...AT_TOTAL])).code).toBe(0);
  const tool = createLspTool({ cwd: project.root, shared: true });
  project.onClose(() => tool.close());
  const call = async (params, signal) => {
    const { content, details } = await tool.execute(params, signal);
    return { ...details, text: content[0].text };
  };
  const currentPid = async () => daemonPidIn((await call({ action: "status" })).text);
  /** Resolves once the daemon has the call: one connection keeps its requests in order, and a write takes two. */
  const begin = async (params, signal) => {
    const result = call(params, signal);
    await currentPid();
    await currentPid();
    return { result };
  };
  return { ...project, call, begin, currentPid, pid: await currentPid() };
}

/** A second installation, at another version. */
function installation(otherVersion) {
  const made = folder({}, { git: false });
  const install = (newVersion) => {
    installCopy(made.root);
    for (const name of new Bun.Glob("dist/*.js").scanSync(made.root)) {
      made.write(name, made.read(name).replaceAll(`"${version}"`, `"${newVersion}"`));
    }
  };
  install(otherVersion);
  return { program: made.path("dist/cli.js"), install };
}

test("ten clients that start at once share one daemon, also over a dead daemon's socket", async () => {
  const project = cliProject(SHOP);
  for (const round of ["fresh", "stale"]) {
    expect(existsSync(addressOf(project.root, process.env).socket)).toBe(round === "stale");
    const pids = await Promise.all(Array.from({ length: 10 }, () => project.daemonPid()));
    expect(pids).toEqual(Array(10).fill(pids[0]));
    const daemons = () => processes().filter(({ command }) => command.includes(`daemon.js ${project.root}`));
    await eventually(() => daemons().length === 1);
    expect(daemons()[0].pid).toBe(pids[0]);
    process.kill(pids[0], "SIGKILL");
    await ended(pids[0]);
  }
});

test("only its owner can reach the socket, and a folder that others can reach is not used", async () => {
  const runtime = folder({}, { git: false });
  const options = withEnv({ XDG_RUNTIME_DIR: runtime.root });
  const project = cliProject(SHOP);
  await project.daemonPid(options);
  const { socket } = addressOf(project.root, options.env);
  expect(socket).toStartWith(runtime.root);
  expect([socket, dirname(socket)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  await project.sextant(["stop"], options);

  chmodSync(dirname(socket), 0o755);
  expect((await project.json(["status"], options)).text).toMatch(/in-process, because .* only you can reach/);
  expect((await project.json(["references", ...AT_TOTAL], options)).locations).toHaveLength(5);
});

test("a new file gets its own caller's umask, and a confined caller shares no daemon with a free one", async () => {
  const project = cliProject(SHOP);
  const free = await project.daemonPid();
  const under = (...prefix) => {
    const sextant = (...args) => run(prefix[0], [...prefix.slice(1), "node", built(), ...args], { cwd: project.root });
    project.onClose(() => sextant("stop"));
    return sextant;
  };
  await under("sh", "-c", 'umask 077; exec "$@"', "sh")("insert", "src/key.ts", "--text", "export const key = 1;");
  expect(statSync(project.path("src/key.ts")).mode & 0o777).toBe(0o600);
  if (process.platform !== "linux" || readFileSync("/proc/self/status", "utf8").includes("NoNewPrivs:\t1")) return;
  const confined = daemonPidIn((await under("setpriv", "--no-new-privs")("status")).stdout);
  expect([typeof confined, confined === free]).toEqual(["number", false]);
});

test("--no-daemon and SEXTANT_DAEMON=0 start none", async () => {
  const project = cliProject(SHOP);
  expect((await project.json(["status", "--no-daemon"])).text).toContain("in-process");
  expect((await project.json(["status"], withEnv({ SEXTANT_DAEMON: "0" }))).text).toContain("in-process");
  expect((await project.sextant(["stop"])).stdout).toStartWith("No daemon");
});

test("a subfolder shares the daemon with its own paths, and a nested worktree has its own", async () => {
  const project = await warm();
  const inSource = { cwd: project.path("src") };
  expect(await project.daemonPid(inSource)).toBe(project.pid);
  expect((await project.json(["diagnostics", "."], inSource)).diagnostics).toMatchObject([{ file: "receipt.ts" }]);

  project.git("add", ".");
  project.git("commit", "-qm", "first");
  project.git("worktree", "add", "-q", "nested");
  const nested = { cwd: project.path("nested") };
  expect(await project.daemonPid(nested)).not.toBe(project.pid);
  await project.json(["rename", ...AT_TOTAL, "--new-name", "subtotal"], nested);
  await project.sextant(["stop"], nested);
  expect(project.read("nested/src/checkout.ts")).toContain("subtotal");
  expect(project.read("src/checkout.ts")).toBe(SHOP["src/checkout.ts"]);
});

test("a host that passes only HOME and PATH finds the same daemon and server, unless its configuration is elsewhere", async () => {
  const home = folder({}, { git: false });
  const project = cliProject(SHOP);
  const bare = { env: { HOME: home.root, PATH: process.env.PATH } };
  const shell = { env: { ...bare.env, TMPDIR: home.root, XDG_CONFIG_HOME: home.path(".config"), SHLVL: "2" } };
  const elsewhere = { env: { ...bare.env, XDG_CONFIG_HOME: home.path("other") } };
  try {
    const seen = [];
    for (const options of [shell, bare]) {
      await project.json(["references", ...AT_TOTAL], options);
      const { text, servers } = await project.json(["status"], options);
      seen.push({ daemon: daemonPidIn(text), servers: servers.flatMap(({ pid }) => pid ?? []) });
    }
    expect(seen[0].servers).toHaveLength(1);
    expect(seen[1]).toEqual(seen[0]);
    expect(await project.daemonPid(elsewhere)).not.toBe(seen[0].daemon);
  } finally {
    for (const options of [bare, elsewhere]) await project.sextant(["stop"], options);
  }
});

testWith("python3")("each caller gets its own virtual environment, and none of the first one's variables", async () => {
  const venv = folder({}, { git: false });
  execFileSync("python3", ["-m", "venv", "--without-pip", venv.root]);
  const script = "import site; print(site.getsitepackages()[0][len(__import__('sys').prefix):])";
  const packages = execFileSync(venv.path("bin/python"), ["-c", script], { encoding: "utf8" }).trim();
  venv.write(join(packages, "only_here/__init__.py"), "value = 1\n");
  const project = cliProject({ "pyproject.toml": "", "a.py": "from only_here import value\n" });
  const first = withEnv({ VIRTUAL_ENV: venv.root, PATH: `${venv.path("bin")}:${process.env.PATH}`, FIRST_ONLY: "1" });
  const errors = async (options) => (await project.json(["diagnostics", "a.py"], options)).errorCount;

  expect(await errors(first)).toBe(0);
  const daemon = await project.daemonPid();
  const ofFirst = descendantsOf(daemon);
  expect(await errors()).toBe(1);
  expect(await errors(first)).toBe(0);
  const ofSecond = descendantsOf(daemon).filter((pid) => !ofFirst.includes(pid));
  expect(ofSecond).not.toBeEmpty();
  for (const pid of [daemon, ...ofSecond]) {
    expect(execFileSync("ps", ["eww", "-p", String(pid)], { encoding: "utf8" })).not.toContain("FIRST_ONLY");
  }
});

test("when the daemon dies in mid-call, a read is asked again, a write is not, and no server survives", async () => {
  const project = await warm();
  const servers = descendantsOf(project.pid);
  const [read, write] = await whileFrozen(project.pid, async () => {
    const calls = [await project.begin(REFERENCES), await project.begin(RENAME)];
    process.kill(project.pid, "SIGKILL");
    return calls;
  });
  expect(await read.result).toMatchObject({ certainty: "complete", locations: { length: 5 } });
  expect(await write.result).toMatchObject({ certainty: "partial", text: expect.stringContaining("not repeated") });
  expect(project.read("src/cart.ts")).toBe(SHOP["src/cart.ts"]);
  await ended(...servers);
});

test("a write after the daemon died between calls is simply applied", async () => {
  const project = await warm();
  process.kill(project.pid, "SIGKILL");
  expect(await project.call(RENAME)).toMatchObject({ applied: true });
});

test("it serves a project by the same server and the same trust as a call without it", async () => {
  const project = cliProject(SHOP, { typescript5: true });
  for (const flags of [[], ["--no-daemon"]]) {
    const { text, servers } = await project.json(["status", "src/cart.ts", ...flags]);
    expect(servers.map(({ name }) => name)).toContain("typescript-language-server");
    expect(text).not.toContain("trust");
  }
});

test("no server of any kind outlives SIGKILL", async () => {
  const project = await warm({ ...SHOP, "a.py": "x = 1\n" }, { typescript5: true });
  await project.call({ action: "diagnostics", file: "a.py", timeout: 60 });
  const servers = descendantsOf(project.pid);
  const commands = processes().flatMap(({ pid, command }) => (servers.includes(pid) ? command : []));
  for (const program of ["tsserver.js", "basedpyright"]) expect(commands.join()).toContain(program);
  process.kill(project.pid, "SIGKILL");
  await ended(...servers);
});

test("stop lets a call finish while a successor serves, and returns when the servers are gone", async () => {
  const project = await warm();
  const servers = descendantsOf(project.pid);
  const [call, stop] = await whileFrozen(project.pid, async () => {
    const begun = [await project.begin(REFERENCES), { result: project.sextant(["stop"]) }];
    await eventually(async () => (await project.currentPid()) !== project.pid);
    expect(living([project.pid])).toHaveLength(1);
    return begun;
  });
  expect(await call.result).toMatchObject({ certainty: "complete", locations: { length: 5 } });
  expect(await stop.result).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Stopped/) });
  await ended(project.pid, ...servers);
});

test("SIGTERM cancels its calls, frees the address and ends even a stuck server", async () => {
  const project = await warm();
  const servers = descendantsOf(project.pid);
  await whileFrozen(project.pid, async () => {
    const { result } = await project.begin(RENAME);
    process.kill(project.pid);
    expect(await result).toMatchObject({ certainty: "failed", applied: false });
    await ended(project.pid, ...servers);
  });
  expect(existsSync(addressOf(project.root, process.env).socket)).toBe(false);
});

test("an aborted read and an aborted write return while the server is stuck", async () => {
  const project = await warm();
  await whileFrozen(project.pid, async () => {
    for (const params of [REFERENCES, RENAME]) {
      const abort = new AbortController();
      const { result } = await project.begin(params, abort.signal);
      abort.abort();
      expect(await result).toMatchObject({ certainty: "failed", text: expect.stringMatching(/cancelled/i) });
    }
  });
});

test("a value that JSON cannot carry is refused, not dropped", async () => {
  const project = await warm();
  const circular = {};
  circular.self = circular;
  for (const line of [Number.NaN, 8n, circular]) {
    expect(await project.call({ ...RENAME, line })).toMatchObject({ certainty: "failed" });
  }
  expect(await project.currentPid()).toBe(project.pid);
});

test("a client that leaves cancels its write", async () => {
  const project = await warm();
  await whileFrozen(project.pid, async () => {
    const tool = createLspTool({ cwd: project.root, shared: true });
    const rename = tool.execute(RENAME);
    for (const _ of [1, 2]) await tool.execute({ action: "status" });
    await tool.close();
    await rename;
    await project.currentPid();
  });
  await project.sextant(["stop"]);
  expect(project.read("src/cart.ts")).toBe(SHOP["src/cart.ts"]);
});

test("it exits when idle, but not during a call", async () => {
  const project = await warm({ ...SHOP, "lsp.json": '{ "idleTimeoutMs": 1500 }' });
  const servers = descendantsOf(project.pid);
  const { result } = await whileFrozen(project.pid, async () => {
    const call = await project.begin(REFERENCES);
    await Bun.sleep(3000);
    expect(await project.currentPid()).toBe(project.pid);
    expect(living(servers)).toEqual(servers);
    return call;
  });
  expect(await result).toMatchObject({ certainty: "complete" });
  await ended(project.pid, ...servers);
  expect(existsSync(addressOf(project.root, process.env).socket)).toBe(false);
});

test("it leaves with its workspace, and a new folder at the same path gets a new one", async () => {
  const project = await warm();
  rmSync(project.root, { recursive: true });
  mkdirSync(project.root);
  for (const [name, text] of Object.entries(SHOP)) project.write(name, text);
  expect(await project.call(REFERENCES)).toMatchObject({ certainty: "complete", locations: { length: 5 } });
  const second = await project.currentPid();
  expect(second).not.toBe(project.pid);

  const family = [project.pid, second, ...descendantsOf(second)];
  rmSync(project.root, { recursive: true });
  await ended(...family);
  expect(await project.call(REFERENCES)).toMatchObject({ text: expect.stringContaining(project.root) });
});

test("a newer Sextant replaces the daemon, an older one uses it, and so does a change in place", async () => {
  const older = installation("0.0.9");
  const project = cliProject(SHOP);
  const pidFor = async (program) => daemonPidIn((await run("node", [program, "status"], { cwd: project.root })).stdout);
  const first = await pidFor(older.program);
  const second = await pidFor(built());
  expect(second).not.toBe(first);
  await ended(first);
  expect(await pidFor(older.program)).toBe(second);

  await project.sextant(["stop"]);
  const third = await pidFor(older.program);
  older.install("0.0.8");
  expect(await pidFor(older.program)).not.toBeOneOf([third, undefined]);
  await ended(third);
});

test("a daemon that cannot start leaves the call to its client, and its log says why", async () => {
  const { program } = installation(version);
  rmSync(join(dirname(program), "daemon.js"));
  const project = cliProject(SHOP, { program });
  const { log } = addressOf(project.root, process.env);
  expect((await project.json(["status"])).text).toContain(`could not start: it ended before it was ready (see ${log})`);
  expect(readFileSync(log, "utf8")).toContain("daemon.js");
});
