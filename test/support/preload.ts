import { afterAll, setDefaultTimeout } from "bun:test";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { hideWhatIsInstalled } from "./needs.ts";

// Bun 1.5 forgets the default timeout after each test file, and bunfig.toml cannot set it.
Bun.plugin({
  name: "default timeout",
  setup(build) {
    build.onLoad({ filter: /\.test\.ts$/ }, async ({ path }) => {
      setDefaultTimeout(120_000);
      return { contents: await Bun.file(path).text(), loader: "ts" };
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
