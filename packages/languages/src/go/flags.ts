import { join } from "node:path";
import { homeFolder } from "#lsp-client/config/folders.ts";
import type { Environment } from "#lsp-client/config/types.ts";
import { readSource } from "#lsp-client/files/text.ts";

/** Where `go env -w` writes: Go's `os.UserConfigDir`, unless GOENV says otherwise. */
function settingsFile(env: Environment): string {
  if (env.GOENV) return env.GOENV;
  if (process.platform === "win32") return join(env.APPDATA ?? "", "go", "env");
  if (process.platform === "darwin") return join(homeFolder(env), "Library", "Application Support", "go", "env");
  return join(env.XDG_CONFIG_HOME || join(homeFolder(env), ".config"), "go", "env");
}

function storedFlags(env: Environment): string {
  const lines = env.GOENV === "off" ? [] : (readSource(settingsFile(env))?.text.split("\n") ?? []);
  return lines.findLast((line) => line.startsWith("GOFLAGS="))?.slice("GOFLAGS=".length) ?? "";
}

/** With `-mod=mod`, loading a package rewrites go.mod and go.sum. */
export function withoutUpdates(env: Environment): Record<string, string> {
  const flags = (env.GOFLAGS || storedFlags(env)).trim().split(/\s+/);
  const updates = (flag: string) => /^--?mod=mod$/.test(flag);
  return flags.some(updates)
    ? { GOFLAGS: flags.map((flag) => (updates(flag) ? "-mod=readonly" : flag)).join(" ") }
    : {};
}
