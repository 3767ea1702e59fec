// Runs the built CLI on a copy of examples/shop: finds its error, follows references and previews a rename.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "shop-"));
cpSync(new URL("shop", import.meta.url), cwd, { recursive: true });

function sextant(expectedCode, ...args) {
  console.log(`\n$ sextant ${args.join(" ")}`);
  const { status } = spawnSync(process.execPath, [cli, ...args], { cwd, stdio: "inherit" });
  if (status !== expectedCode) process.exitCode = 1;
}

sextant(1, "diagnostics", "src");
sextant(0, "references", "--symbol", "total");
sextant(0, "rename", "--symbol", "total", "--new-name", "subtotal", "--no-apply");
sextant(0, "stop");
rmSync(cwd, { recursive: true });
