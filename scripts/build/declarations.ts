import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";

/** The declarations that the library's entry point reaches. `npm run check` is what reports type errors. */
export function declarations(root: string, source: string): Map<string, string> {
  const emitted = mkdtempSync(join(tmpdir(), "sextant-types-"));
  const files = new Map<string, string>();
  const keep = (path: string) => {
    const name = join("types", relative(emitted, path));
    if (files.has(name)) return;
    // `#package/` leads to the sources, which are not shipped.
    const toRelative = (_: string, folder: string) =>
      `"${relative(dirname(path), join(emitted, "packages", folder, "src")).replaceAll(sep, "/")}/`;
    const text = readFileSync(path, "utf8").replace(/"#([\w-]+)\//g, toRelative);
    files.set(name, text);
    for (const [, module] of text.matchAll(/"(\.\.?\/[^"]+)\.ts"/g)) keep(resolve(dirname(path), `${module}.d.ts`));
  };
  try {
    const options = ["--noEmit", "false", "--noCheck", "--declaration", "--emitDeclarationOnly", "--rootDir", root];
    execFileSync("node", ["node_modules/typescript/bin/tsc", ...options, "--outDir", emitted], {
      cwd: root,
      stdio: "inherit",
    });
    keep(join(emitted, relative(root, source), "index.d.ts"));
    return files;
  } finally {
    rmSync(emitted, { recursive: true });
  }
}
