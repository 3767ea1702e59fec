// npm runs this in a clone before it installs or packs it. It needs only Node, and fetches Bun to build with.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// For a global install, npm neither installs the development dependencies nor lets a nested npm be local.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(global|location|prefix|omit|dry_run)$/i.test(name)),
);
const run = (command) => execSync(command, { env, stdio: ["ignore", process.stderr, process.stderr] });

// `npm ci` runs this script again, which then builds.
run(existsSync("node_modules/bun") ? "npm run --silent build" : "npm ci --include=dev --no-audit --no-fund");
