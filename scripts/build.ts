// Builds dist/: the bundles, their type declarations and the licence notices of the libraries in them.
import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";

const root = resolve(import.meta.dir, "..");
const dist = join(root, "dist");
const source = join(root, "packages/coding-agent/src");
const ENTRIES = ["cli/main.ts", "daemon/daemon.ts", "index.ts", "hosts/pi.ts"];

type Files = Map<string, string>;

/** The MCP SDK embeds Ajv for checks that Sextant never asks of it. */
const withoutAjv: Bun.BunPlugin = {
  name: "without Ajv",
  setup(build) {
    const contents = 'export { default as process } from "node:process"; export class DefaultJsonSchemaValidator {}';
    build.onLoad({ filter: /@modelcontextprotocol.server.dist.shimsNode\.mjs$/ }, () => ({ contents, loader: "js" }));
  },
};

async function bundles(): Promise<Files> {
  const { outputs, metafile } = await Bun.build({
    entrypoints: ENTRIES.map((entry) => join(source, entry)),
    target: "node",
    // Each lazy import becomes a file of its own, so a call to a warm daemon loads none of the core.
    splitting: true,
    naming: { entry: "[name].js", chunk: "chunk-[hash].js" },
    minify: { whitespace: true, syntax: true },
    metafile: true,
    plugins: [withoutAjv],
  });
  const bundled = Object.values(metafile?.outputs ?? {}).flatMap((output) => Object.keys(output.inputs));
  const files: Files = new Map([["THIRD-PARTY-NOTICES.txt", notices(bundled)]]);
  for (const output of outputs) files.set(basename(output.path).replace(/^main\.js$/, "cli.js"), await output.text());
  return files;
}

function notices(inputs: string[]): string {
  const folders = inputs.flatMap(
    (input) => resolve(input).match(/^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/)?.[0] ?? [],
  );
  const sections = [...new Set(folders)].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|thirdpartynotices)/i.test(file));
    if (texts.length === 0) throw new Error(`${name} is bundled but has no licence file.`);
    return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), "utf8"))].join(
      "\n\n",
    );
  });
  return ["These libraries are bundled in this folder.", ...sections.sort()].join(`\n\n${"-".repeat(80)}\n\n`);
}

/** The declarations that the library's entry point reaches. `npm run check` is what reports type errors. */
function declarations(): Files {
  const emitted = mkdtempSync(join(tmpdir(), "sextant-types-"));
  const files: Files = new Map();
  const keep = (path: string) => {
    const name = join("types", relative(emitted, path));
    if (files.has(name)) return;
    const text = readFileSync(path, "utf8");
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

/** Touches only what differs, since a running daemon takes a change of its file for an upgrade. */
function publish(files: Files): void {
  const isChunk = (name: string) => Number(name.startsWith("chunk-"));
  for (const [name, text] of [...files].sort(([a], [b]) => isChunk(b) - isChunk(a))) {
    const path = join(dist, name);
    if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    renameSync(`${path}.${process.pid}`, path);
  }
  for (const name of readdirSync(dist, { recursive: true, encoding: "utf8" })) {
    if (/\.(js|ts)$/.test(name) && !files.has(name)) rmSync(join(dist, name), { force: true });
  }
}

publish(new Map([...(await bundles()), ...declarations()]));
