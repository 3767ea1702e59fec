import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { entriesOf } from "../files/paths.ts";
import { cacheFolder, folderKey } from "./folders.ts";
import type { Lookup } from "./types.ts";

/** The file in each cache that names its workspace. */
const OWNER = "workspace";

/** The folder for what servers and checkers keep about one workspace. It is removed once that workspace is gone. */
export function workspaceCache({ workspaceRoot, env }: Pick<Lookup, "workspaceRoot" | "env">): string {
  const folder = join(cacheFolder(env), "workspaces", folderKey(workspaceRoot));
  if (!existsSync(join(folder, OWNER))) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, OWNER), workspaceRoot);
  }
  return folder;
}

/** Never rejects: a cache that cannot be removed now is tried again the next time. */
export async function removeOrphanedCaches(env: Lookup["env"]): Promise<void> {
  const parent = join(cacheFolder(env), "workspaces");
  const removeIfOrphaned = async (folder: string) => {
    const root = await readFile(join(folder, OWNER), "utf8");
    // It is empty for a moment while another process writes it.
    if (!root || existsSync(root)) return;
    // The owner's name goes last, so that a removal which is cut short is taken up again.
    for (const { name } of entriesOf(folder)) if (name !== OWNER) await rm(join(folder, name), { recursive: true });
    await rm(folder, { recursive: true });
  };
  await Promise.allSettled(entriesOf(parent).map(({ name }) => removeIfOrphaned(join(parent, name))));
}
