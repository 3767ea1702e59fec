import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { folder, project } from "./project.ts";

/**
 * A project whose `.toy` files go to the scripted server in this scenario, and whose `.fine` files go to a healthy one.
 * They are set in a user's configuration of their own, which needs no trust.
 */
export async function scripted(
  scenario,
  files = { "a.toy": "one\ntwo BAD\n" },
  { server = {}, tool = {}, env: variables = {} } = {},
) {
  const home = folder({}, { git: false });
  const entry = (name, extension) => {
    mkdirSync(home.path(extension));
    const args = [join(import.meta.dir, "scripted-server.mjs"), name, home.path(extension)];
    return { command: "node", args, fileTypes: [`.${extension}`], rootMarkers: [] };
  };
  const servers = { toy: { ...entry(scenario, "toy"), ...server }, fine: entry("plain", "fine") };
  home.write("sextant/lsp.json", JSON.stringify({ servers }));
  const env = { ...process.env, XDG_CONFIG_HOME: home.root, ...variables };
  const made = await project(files, { tool: { env, ...tool } });

  /** What the server has received and noted so far. A line that is still being written is left out. */
  const log = () =>
    existsSync(home.path("toy/log.jsonl"))
      ? home
          .read("toy/log.jsonl")
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : [];
  return {
    ...made,
    env,
    home,
    log,
    received: (method) => log().filter((entry) => entry.method === method),
    pids: () => log().flatMap(({ started, pid }) => (started ? pid : [])),
    uri: (name) => pathToFileURL(made.path(name)).href,
    /** From now on the server answers each of these methods with its value. */
    reply: (replies) => home.write("toy/replies.json", JSON.stringify(replies)),
  };
}

export const range = (line, start, end) => ({ start: { line, character: start }, end: { line, character: end } });
