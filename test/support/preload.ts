import { afterAll, setDefaultTimeout } from "bun:test";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { hideWhatIsInstalled } from "./needs.ts";

/** The tests written for Windows, and those of the parsers. The rest assume `/`, `sh`, `ps`, signals or symlinks. */
const RUN_ON_WINDOWS = [
  "windows",
  "written",
  "bindings",
  "class-syntax",
  "component-syntax",
  "tree-sitter-syntax",
  "script-outline",
  "script-links",
];
const SKIPPED =
  'import { test } from "bun:test"; test.skip("every test of this file (needs a POSIX system)", () => {});';

Bun.plugin({
  name: "test files",
  setup(build) {
    build.onLoad({ filter: /\.test\.ts$/ }, async ({ path }) => {
      // Bun 1.5 forgets the default timeout after each test file, and bunfig.toml cannot set it.
      setDefaultTimeout(120_000);
      const canRun = process.platform !== "win32" || RUN_ON_WINDOWS.includes(basename(path, ".test.ts"));
      return { contents: !canRun ? SKIPPED : await Bun.file(path).text(), loader: "ts" };
    });
  },
});

hideWhatIsInstalled();

// Tests never touch the user's own configuration, journal or daemons.
const scratch = mkdtempSync(join(tmpdir(), "sx-"));
for (const name of ["CONFIG_HOME", "STATE_HOME", "CACHE_HOME", "RUNTIME_DIR"]) {
  const folder = join(scratch, name.toLowerCase());
  mkdirSync(folder, { mode: 0o700 });
  process.env[`XDG_${name}`] = folder;
}
afterAll(() => rmSync(scratch, { recursive: true, force: true }));
