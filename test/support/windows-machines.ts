// Where the Windows tests run: on this machine if it is Windows, and otherwise on the drive that .ci/install-wine makes.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, dirname, join, relative } from "node:path";
import which from "which";
import { repository } from "./project.ts";

export const IS_WINDOWS = process.platform === "win32";

const prefix = join(process.env.SEXTANT_TEST_WINE ?? join(homedir(), ".cache/sextant-ci/wine"), "prefix");
const drive = join(prefix, "drive_c");
const USER = "Zoë Smith ";

export const WINDOWS_NEEDS = IS_WINDOWS ? [] : ["wine", join(drive, "programs/node.exe")];

/** npm's own script, which Node can run without a shell. */
export function npmScript() {
  const npm = realpathSync(which.sync("npm"));
  return IS_WINDOWS ? join(dirname(npm), "node_modules/npm/bin/npm-cli.js") : npm;
}

function thisMachine() {
  const home = realpathSync.native(mkdtempSync(join(tmpdir(), USER)));
  const app = join(home, "app");
  const programs = [
    join(repository, `node_modules/@biomejs/cli-win32-${process.arch}`),
    join(app, "node_modules/.bin"),
  ];
  const inherited = Object.entries(process.env).filter(([name]) => !/^(XDG_\w+|HOME|PATH)$/i.test(name));
  const env = { ...Object.fromEntries(inherited), PATH: [...programs, process.env.PATH].join(delimiter) };
  return {
    home,
    app,
    windowsPath: (path) => path,
    startNode: (args) => spawn("node", args, { env, stdio: "ignore" }),
    install: (npm, tarball) => npm("install", "--prefix", app, tarball),
    stop() {},
  };
}

function wineMachine() {
  const app = join(drive, "app");
  const env = {
    PATH: process.env.PATH,
    HOME: homedir(),
    LANG: "C.UTF-8",
    WINEPREFIX: prefix,
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: "mscoree,mshtml=",
    WINEPATH: "C:\\programs;C:\\app\\node_modules\\.bin",
  };
  return {
    home: mkdtempSync(join(drive, USER)),
    app,
    // Wine shows the whole Linux file system as the drive Z:.
    windowsPath: (path) => (path.startsWith(drive) ? `C:/${relative(drive, path)}` : `Z:${path}`).replaceAll("/", "\\"),
    startNode: (args) => spawn("wine", ["node", ...args], { cwd: drive, env, stdio: "ignore" }),
    async install(npm, tarball) {
      // The dependencies are there already. npm would fetch again those that lack their Windows commands.
      rmSync(join(app, "node_modules/sextant-lsp"), { recursive: true, force: true });
      if (!existsSync(join(app, "node_modules/.bin/tsc.cmd"))) await npm("rebuild", "--ignore-scripts", "--offline");
      await npm("install", "--no-save", "--offline", tarball);
    },
    // Ends whatever runs on this drive, and nothing else.
    stop: () => spawnSync("wineserver", ["--kill"], { env }),
  };
}

export const windowsMachine = IS_WINDOWS ? thisMachine : wineMachine;
