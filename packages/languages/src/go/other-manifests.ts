import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { type Problem, pointAt } from "#lsp-client/protocol/problem.ts";
import { NO_FILE, type Overlay } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";

/** The compiler's errors in the packages of `paths` under an overlay. Undefined if it could not compile them all. */
export async function compileUnder(server: Server, paths: string[], overlay: Overlay): Promise<Problem[] | undefined> {
  const scratch = mkdtempSync(join(tmpdir(), "sextant-go-"));
  try {
    const standIns = [...overlay].map(([path, text], index) => {
      const standIn = text === NO_FILE ? "" : join(scratch, `${index}`);
      if (standIn) writeFileSync(standIn, text);
      return [path, standIn] as const;
    });
    const list = join(scratch, "overlay.json");
    writeFileSync(list, JSON.stringify({ Replace: Object.fromEntries(standIns) }));
    const folders = [...new Set(paths.map((path) => dirname(path)))];
    // `-export` compiles without linking, and the compiler's `-e` lifts its limit of ten errors.
    const args = ["list", "-export", "-test", "-gcflags=-e", "-overlay", list, ...folders];
    const { code, stderr } = await server.run(server.launch.toolchain?.go ?? "go", args);
    const originals = new Map(standIns.map(([path, standIn]) => [standIn, path]));
    const errors = Array.from(
      stderr.matchAll(/^(\S.*?):(\d+):(\d+): (.*)/gm),
      ([, file = "", line, column, message = ""]): Problem => {
        const path = resolve(server.root, file);
        return { path: originals.get(path) ?? path, range: pointAt(line, column), severity: "error", message };
      },
    );
    // The compiler heads each package's errors with `#`. Other errors, and a broken dependency, keep it from a package.
    const isWhole = stderr.startsWith("#") && errors.every(({ path }) => folders.includes(dirname(path)));
    return code === 0 || isWhole ? errors : undefined;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
