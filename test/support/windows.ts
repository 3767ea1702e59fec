// Sextant as npm installs it on Windows, for a user with an empty home folder.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { built } from "./cli.ts";
import { folder, repository, testWith } from "./project.ts";
import { npmScript, WINDOWS_NEEDS, windowsMachine } from "./windows-machines.ts";

export const testOnWindows = testWith(...WINDOWS_NEEDS);

/** Starts the program that acts for the tests on Windows, and has it install the packed build. */
export async function startWindows() {
  const { home, app, windowsPath, startNode, install, stop } = windowsMachine();
  mkdirSync(app, { recursive: true });
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const script = windowsPath(join(import.meta.dir, "windows-agent.mjs"));
  const agent = startNode([script, `${listener.address().port}`, windowsPath(home), windowsPath(app)]);
  built();
  const pack = [npmScript(), "pack", "--silent", "--ignore-scripts", "--pack-destination", home];
  const tarball = execFileSync("node", pack, { cwd: repository, encoding: "utf8" }).trim();
  const exited = once(agent, "exit");
  const ended = exited.then(([code]) => Promise.reject(new Error(`Node for Windows ended with code ${code}.`)));
  const [socket] = await Promise.race([once(listener, "connection"), ended]);
  listener.close();

  const replies = createInterface(socket)[Symbol.asyncIterator]();
  const ask = async (name, request) => {
    socket.write(`${JSON.stringify({ name, ...request })}\n`);
    const { value, error } = JSON.parse((await Promise.race([replies.next(), ended])).value);
    if (error) throw new Error(error);
    return value;
  };
  const close = async () => {
    socket.destroy();
    stop();
    // Windows does not delete a file that a program has loaded.
    await exited;
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  };

  const npm = async (...words) => {
    const args = [windowsPath(npmScript()), ...words, "--no-audit", "--no-fund", "--no-update-notifier"];
    const { code, stderr } = await ask("run", { command: "node", args, cwd: windowsPath(app) });
    if (code === 0) return;
    await close();
    throw new Error(`npm ${words[0]} failed on Windows:\n${stderr}`);
  };
  await install(npm, windowsPath(join(home, tarball)));
  const packages = windowsPath(join(app, "node_modules")).replaceAll("\\", "/");
  const cli = `${packages}/sextant-lsp/dist/cli.js`;

  const project = (files) => {
    const made = folder(files, { git: false, under: home });
    const cwd = windowsPath(made.root);
    const run = (command, options) => ask("run", { command, cwd, ...options });
    const node = (args, options) => run("node", { args, ...options });
    const call = (params, from = cwd) => ask("call", { cwd: from, params: { timeout: 120, ...params } });
    return { ...made, cwd, run, node, call, sextant: (args, options) => node([cli, ...args], options) };
  };
  return { app, packages, project, close, cli, living: (pids) => ask("living", { pids }) };
}
