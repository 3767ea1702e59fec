// Builds dist/: bundles with their source maps, type declarations and licence notices.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { bundles } from "./build/bundles.ts";
import { declarations } from "./build/declarations.ts";
import { notices } from "./build/notices.ts";
import { writeManifest } from "./manifest.ts";

const root = resolve(import.meta.dir, "..");
const dist = join(root, "dist");
const source = join(root, "packages/coding-agent/src");

/** Replaces a file in one step, and only if it differs, since running programs read dist/. */
function write(name: string, content: Buffer | string): void {
  const path = join(dist, name);
  if (existsSync(path) && readFileSync(path).equals(Buffer.from(content))) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, content, { mode: name === "cli.js" ? 0o755 : 0o644 });
  renameSync(`${path}.${process.pid}`, path);
}

writeManifest();
const built = await bundles(source);
const code = new Map(built.flatMap(({ files }) => [...files]));
const files = new Map<string, Buffer | string>([
  ["package.json", '{ "type": "commonjs" }\n'],
  ...code,
  ["cli.js", `#!/usr/bin/env node\nrequire("./command-line.js");\n`],
  // Node lets `import` take from CommonJS only the names that are assigned as plainly as this.
  ["index.js", 'exports.createLspTool = require("./core.js").createLspTool;\n'],
  ["pi.js", 'module.exports = require("./pi-extension.js").default;\n'],
  ["THIRD-PARTY-NOTICES.txt", notices(built.flatMap(({ inputs }) => inputs))],
  ...declarations(root, source),
  // A daemon retires when this file changes. So it changes with any of the code, and is written after all of it.
  ["daemon.js", `// Build ${Bun.hash(Buffer.concat([...code.values()]))}\nrequire("./daemon-main.js");\n`],
]);

for (const [name, content] of files) write(name, content);
for (const name of readdirSync(dist, { recursive: true, encoding: "utf8" })) {
  const isBeingWritten = /\.\d+$/.test(name);
  if (!files.has(name) && !isBeingWritten && statSync(join(dist, name)).isFile()) rmSync(join(dist, name));
}
