import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import which from "which";
import { GOCACHE, repository } from "./checkers.ts";

/** The same servers for every contender and no others, and none of the user's configuration or state. */
export function environment(copy) {
  const folder = (name) => {
    mkdirSync(join(copy.scratch, name), { recursive: true, mode: 0o700 });
    return join(copy.scratch, name);
  };
  const found = (name) => which.sync(name, { nothrow: true });
  const programs = {
    "typescript-language-server": join(repository, "node_modules/typescript-language-server/lib/cli.mjs"),
    "basedpyright-langserver": join(repository, "node_modules/basedpyright/langserver.index.js"),
    pyright: join(repository, "node_modules/basedpyright/index.js"),
    ...Object.fromEntries(
      ["gopls", "rust-analyzer", "clangd", ...(copy.servers ?? [])].map((name) => [name, found(name)]),
    ),
  };
  const bin = folder("bin");
  for (const [name, path] of Object.entries(programs)) {
    if (path && !existsSync(join(bin, name))) symlinkSync(path, join(bin, name));
  }
  const toolchains = ["node", "go", "cargo", "git", "cc"].map(found).filter(Boolean).map(dirname);
  return {
    ...process.env,
    PATH: [bin, ...new Set(toolchains)].join(delimiter),
    GOCACHE,
    GOPLSCACHE: copy.goplsCache ?? `${GOCACHE}-gopls`,
    TMPDIR: folder("tmp"),
    XDG_CONFIG_HOME: folder("config"),
    XDG_STATE_HOME: folder("state"),
    XDG_CACHE_HOME: folder("cache"),
    XDG_RUNTIME_DIR: folder("run"),
  };
}
