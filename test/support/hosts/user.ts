import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import which from "which";
import { built } from "../cli.ts";
import { folder } from "../project.ts";

/** A user with an empty home folder, `sextant` on PATH and a project, and nothing of the test's own environment. */
export function user(files = {}) {
  const cli = built();
  const project = folder(files);
  const home = folder({}, { git: false });
  mkdirSync(home.path("bin"));
  symlinkSync(cli, home.path("bin/sextant"));
  symlinkSync(which.sync("node"), home.path("bin/node"));
  const env = {
    HOME: home.root,
    PATH: `${home.path("bin")}:/usr/bin:/bin:/usr/sbin:/sbin`,
    XDG_RUNTIME_DIR: home.root,
  };
  const run = (command, args, options = {}) => {
    const { status, stdout, stderr } = spawnSync(command, args, {
      cwd: project.root,
      env,
      encoding: "utf8",
      ...options,
    });
    return { code: status, stdout, stderr };
  };
  return { cli, project, home, env, run, sextant: (...args) => run(cli, args) };
}
