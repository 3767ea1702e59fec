import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

/** Runs a program to its end. An exit code outside `accept` is an error that shows what it printed. */
export async function run(command, args, { accept = [0], input = "", ...options } = {}) {
  const child = spawn(command, args, options);
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (!accept.includes(code)) throw new Error(`${command} ${args.join(" ")} exited with ${code}:\n${stderr}${stdout}`);
  return { stdout, stderr, code };
}
