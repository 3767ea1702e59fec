import type { FSWatcher, Stats } from "node:fs";
import { sep } from "node:path";
import type { IgnoreRules } from "./ignore-rules.ts";
import type { Stamp } from "./stamps.ts";

/** `ignored` is by git or as another repository; `packages` holds installed packages, and `installed` lies in one. */
export type Zone = "source" | "ignored" | "packages" | "installed";

export interface Folder {
  path: string;
  zone: Zone;
  inode: number;
  /** The patterns in force here, its own `.gitignore` included. */
  rules: IgnoreRules | undefined;
  /** Set where git ignores the folder but tracks files in it. Only those are the workspace's own. */
  isExcluded?: boolean;
  /** The names of the files here that git ignores, once that has been asked. */
  ignoredFiles?: Set<string> | undefined;
  files: Map<string, Stamp>;
  folders: Map<string, Folder>;
  /** False for a folder that is known by name only. */
  entered: boolean;
  /** For a symlink, the folder that it leads to. */
  target?: string;
  watcher?: FSWatcher | undefined;
}

export function newFolder(path: string, zone: Zone, stats: Stats, rules: IgnoreRules | undefined): Folder {
  return { path, zone, inode: stats.ino, rules, files: new Map(), folders: new Map(), entered: false };
}

/** Whether git ignores a file of this name in `folder`. It need not exist. */
export function isIgnoredFile(folder: Folder, name: string, tracked: ReadonlySet<string>): boolean {
  if (folder.zone !== "source") return true;
  const isIgnored = (file: string) => {
    const path = folder.path + sep + file;
    return (!!folder.isExcluded || !!folder.rules?.ignores(path, false)) && !tracked.has(path);
  };
  if (!folder.rules) return false;
  if (!folder.files.has(name)) return isIgnored(name);
  folder.ignoredFiles ??= new Set([...folder.files.keys()].filter(isIgnored));
  return folder.ignoredFiles.has(name);
}
