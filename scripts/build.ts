// Builds dist/: small entry points, a folder of bundles behind them, type declarations and licence notices.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { bundles } from "./build/bundles.ts";
import { declarations } from "./build/declarations.ts";
import { notices } from "./build/notices.ts";

const root = resolve(import.meta.dir, "..");
const dist = join(root, "dist");
const source = join(root, "packages/coding-agent/src");

/** Touches only what differs, since a running daemon takes a change of its file for an upgrade. */
function write(name: string, text: string): void {
  const path = join(dist, name);
  if (existsSync(path) && readFileSync(path, "utf8") === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  renameSync(`${path}.${process.pid}`, path);
}

const built = await bundles(source);
const loader = readFileSync(join(import.meta.dir, "build/load.cjs"), "utf8");
// Named by content, so that bytecode never meets another build's source.
const folder = `build-${Bun.hash([loader, ...built.map(({ text }) => text)].join()).toString(36)}`;
const load = (name: string) => `require("./${folder}/load.js")("${name}")`;
const entries = {
  "cli.js": `#!/usr/bin/env node\n${load("cli")};\n`,
  "daemon.js": `${load("daemon")};\n`,
  "index.js": `exports.createLspTool = ${load("index")}.createLspTool;\n`,
  "pi.js": `module.exports = ${load("pi")}.default;\n`,
  "THIRD-PARTY-NOTICES.txt": notices(built.flatMap(({ inputs }) => inputs)),
};

// Node starts a CommonJS program sooner than a module.
write("package.json", '{ "type": "commonjs" }\n');
if (!existsSync(join(dist, folder))) {
  const staged = `.${folder}.${process.pid}`;
  write(join(staged, "load.js"), loader);
  for (const { name, text } of built) write(join(staged, `${name}.js`), text);
  execFileSync("node", [join(dist, staged, "load.js"), ...built.map(({ name }) => name)], { stdio: "inherit" });
  if (existsSync(join(dist, folder))) rmSync(join(dist, staged), { recursive: true });
  else renameSync(join(dist, staged), join(dist, folder));
}
for (const [name, text] of [...Object.entries(entries), ...declarations(root, source)]) write(name, text);
for (const name of readdirSync(dist)) {
  if (name.startsWith("build-") && name !== folder) rmSync(join(dist, name), { recursive: true, force: true });
}
