// Runs on the Windows build of Node, and does what a test asks. Node under Wine cannot use a Unix
// pipe, so it connects to the test's port on loopback. Each line is one request, and gets one line back.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const [port, home, app] = process.argv.slice(2);
process.env.USERPROFILE = home;
const tools = new Map();

const requests = {
  /** Runs a program, or a line for cmd.exe, with pipes as a host would. */
  run({ command, args, input = "", cwd, env }) {
    const child = spawn(command, args ?? [], { cwd, env: { ...process.env, ...env }, shell: !args });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (data) => (output[name] += data));
    child.stdin.on("error", () => {}).end(input);
    return new Promise((resolve, reject) =>
      child.on("error", reject).on("close", (code) => resolve({ code, ...output })),
    );
  },

  /** A call through the installed library to the daemon, which spares starting a process for each. */
  async call({ cwd, params }) {
    const { createLspTool } = createRequire(`${app}/`)("sextant-lsp");
    if (!tools.has(cwd)) tools.set(cwd, createLspTool({ cwd, shared: true }));
    const { content, details } = await tools.get(cwd).execute(params);
    return { ...details, text: content[0].text };
  },

  /** Those of these processes that still run. */
  living({ pids }) {
    return pids.filter((pid) => {
      try {
        return process.kill(pid, 0);
      } catch {
        return false;
      }
    });
  },
};

const socket = connect(Number(port), "127.0.0.1");
for await (const line of createInterface(socket)) {
  const { name, ...request } = JSON.parse(line);
  const reply = await Promise.resolve(request)
    .then(requests[name])
    .then(
      (value) => ({ value }),
      (error) => ({ error: error.stack }),
    );
  socket.write(`${JSON.stringify(reply)}\n`);
}
process.exit();
