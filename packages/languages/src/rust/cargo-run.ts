import { join, resolve } from "node:path";
import { type Copied, inShadow, layShadow, outOfShadow } from "#analysis/diagnostics/shadow.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { scratchOf } from "./cargo-inputs.ts";
import type { LockedCargo } from "./cargo-lock.ts";
import { CARGO_LINE, type CargoLine, jsonLines } from "./cargo-output.ts";
import { discard } from "./discard.ts";

const EVERYTHING = ["--workspace", "--all-targets", "--keep-going", "--offline", "--message-format=json"];

/** Keeps a run's writes in its shadow, and sees the shadow before it goes. */
export interface Guard {
  copied: Copied;
  inspect(shadow: string): void;
}

export type View = ReturnType<typeof viewOf>;
export type Compiled = Awaited<ReturnType<typeof compile>>;

export const targetDirOf = (server: Server): string => join(scratchOf(server), "check");

/** Where the checker sees the files, and the way back from the names that it prints. */
export function viewOf(server: Server, overlay: Overlay | undefined, detours: string[] = [], guard?: Guard) {
  const shadow = overlay?.size ? join(scratchOf(server), `shadow-${process.pid}`) : "";
  if (overlay?.size) layShadow(shadow, overlay, [server.root, ...detours], guard?.copied);
  const cwd = inShadow(shadow, server.root);
  const locate = (file: string) => {
    const named = resolve(cwd, file);
    const path = outOfShadow(shadow, named);
    return isInside(server.disk.root, path) && !file.startsWith("<") ? path : undefined;
  };
  const remove = () => {
    if (!shadow) return;
    guard?.inspect(shadow);
    discard([shadow], scratchOf(server));
  };
  return { shadow, shown: [...(overlay?.keys() ?? [])], cwd, locate, remove };
}

/** Goes through every target of the workspace, as the view shows it, and then removes the view. */
export async function compile(server: Server, cargo: LockedCargo, command: "check" | "clippy", view: View) {
  const target = targetDirOf(server);
  const { cwd, locate, remove } = view;
  const env = { CARGO_BUILD_BUILD_DIR: target };
  const finished = await cargo.run([command, ...EVERYTHING, "--target-dir", target], { cwd, env }).finally(remove);
  return { ...finished, lines: jsonLines<CargoLine>(finished.stdout, CARGO_LINE), locate };
}
