// npm runs this in a clone before it installs or packs it. It needs only Node, and fetches Bun to build with.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const { env } = process;
const isGlobal = env.npm_config_global === "true" || env.npm_config_location === "global";

/**
 * To prepare a git URL, npm runs `npm install` in a temporary clone. Under `--global` that inner npm installs no
 * dependencies. It puts a link to the clone where the package is about to be unpacked, and so the install vanishes
 * with the clone. Taking the link away is safe only while nothing else is being unpacked there: npm unpacks a
 * package that has `bundleDependencies` before its dependencies, which is why package.json names one.
 */
function removeLinkToClone() {
  const installed = join(execSync("npm root --global", { encoding: "utf8" }).trim(), env.npm_package_name);
  if (!existsSync(installed) || realpathSync(installed) !== realpathSync(".")) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

function build() {
  const isInherited = (name) => /^npm_config_(global|location|prefix|omit|dry_run|allow_scripts)$/i.test(name);
  const local = Object.fromEntries(Object.entries(env).filter(([name]) => !isInherited(name)));
  // `npm ci` runs this script again, which then builds.
  const command = existsSync("node_modules/bun")
    ? "npm run --silent build"
    : "npm ci --include=dev --no-audit --no-fund";
  execSync(command, { env: local, stdio: ["ignore", process.stderr, process.stderr] });
}

if (isGlobal && env._PACOTE_NO_PREPARE_) removeLinkToClone();
else build();
