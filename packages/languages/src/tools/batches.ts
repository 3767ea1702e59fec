import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inShadow, layShadow } from "#analysis/diagnostics/shadow.ts";
import { canonical } from "#lsp-client/files/paths.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";

/** cmd.exe, which runs npm's shims, takes 8,191 characters; other systems at least 256 KB. */
const BATCH_CHARS = process.platform === "win32" ? 6000 : 100_000;

export function batches(paths: string[]): string[][] {
  const all: string[][] = [];
  let room = 0;
  for (const path of paths) {
    if (room <= path.length) {
      all.push([]);
      room = BATCH_CHARS;
    }
    all.at(-1)?.push(path);
    room -= path.length + 1;
  }
  return all;
}

/** Lets a program that rewrites files in place work on copies of them, and returns the texts that it leaves. */
export async function rewriteCopies(
  texts: Overlay,
  folder: string,
  run: (paths: string[], cwd: string) => Promise<void>,
): Promise<Overlay> {
  const shadow = canonical(mkdtempSync(join(tmpdir(), "sextant-fix-")));
  try {
    layShadow(shadow, texts, [folder]);
    const paths = [...texts.keys()];
    for (const batch of batches(paths.map((path) => inShadow(shadow, path))))
      await run(batch, inShadow(shadow, folder));
    return new Map(paths.map((path) => [path, readFileSync(inShadow(shadow, path), "utf8")]));
  } finally {
    rmSync(shadow, { recursive: true, force: true });
  }
}
