import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { PROJECT_MANIFESTS } from "#lsp-client/config/project-manifests.ts";
import { fileOfLibrary, lazyLibraries } from "./libraries.ts";

/** Each bundle's modules. A lazy import of one of them loads that bundle, so a call to a warm daemon loads no core. */
const BUNDLES: Record<string, string[]> = {
  "command-line": ["cli/main.ts"],
  "daemon-main": ["daemon/daemon.ts"],
  "pi-extension": ["hosts/pi.ts"],
  parser: ["parser.ts"],
  mcp: ["cli/mcp.ts"],
  setup: ["hosts/setup.ts"],
  // The library works in-process by default, so it comes with the core.
  core: ["index.ts", "session.ts", "daemon/idle.ts", "cli/doctor.ts", "cli/install.ts", "cli/trust.ts"],
};

export interface Bundle {
  /** By their names in dist/: the script, its source map and the files that it imports as paths. */
  files: Map<string, Buffer>;
  /** The files that went into it. */
  inputs: string[];
}

/** The MCP SDK embeds Ajv for checks that Sextant never asks of it. */
const withoutAjv: Bun.BunPlugin = {
  name: "without Ajv",
  setup(build) {
    const contents = 'export { default as process } from "node:process"; export class DefaultJsonSchemaValidator {}';
    build.onLoad({ filter: /@modelcontextprotocol.server.dist.shimsNode\.mjs$/ }, () => ({ contents, loader: "js" }));
  },
};

/** Node reads JSON several times faster than the same data as code. */
const dataAsJson: Bun.BunPlugin = {
  name: "data as JSON",
  setup(build) {
    build.onLoad({ filter: /defaults\.json$/ }, ({ path }) => {
      const json = JSON.stringify(JSON.parse(readFileSync(path, "utf8")));
      return { contents: `export default JSON.parse(${JSON.stringify(json)});`, loader: "js" };
    });
  },
};

/** A call to a warm daemon needs only this list, and would otherwise load the whole catalogue of servers for it. */
const manifestsAsData: Bun.BunPlugin = {
  name: "manifests as data",
  setup(build) {
    const contents = `export const PROJECT_MANIFESTS = ${JSON.stringify(PROJECT_MANIFESTS)};`;
    build.onLoad({ filter: /config.project-manifests\.ts$/ }, () => ({ contents, loader: "js" }));
  },
};

function lazyBundles(source: string, own: string): Bun.BunPlugin {
  const bundleOf = (path: string) =>
    Object.keys(BUNDLES).find((name) => BUNDLES[name]?.some((module) => join(source, module) === path));
  return {
    name: "lazy bundles",
    setup(build) {
      build.onResolve({ filter: /^\./ }, ({ kind, importer, path }) => {
        const name = kind === "dynamic-import" && bundleOf(resolve(dirname(importer), path));
        return name && name !== own ? { path: name, namespace: "bundle" } : undefined;
      });
      // A plain `import()` would start Node's module loader, which takes longer than the bundle does.
      build.onLoad({ filter: /./, namespace: "bundle" }, ({ path }) => ({
        contents: `module.exports = requireAtRunTime("./${path}.js");`,
        loader: "js",
      }));
    },
  };
}

/** Bun would write in the paths of the machine that builds, and would bundle whatever a plain `require` names. */
const PRELUDE =
  "const bundleFile = __filename, bundleFolder = __dirname, requireAtRunTime = require, " +
  'bundleUrl = require("node:url").pathToFileURL(__filename).href;';

/** A stack needs only files and lines, and the sources' text is most of a map. */
function withoutSources(map: object): string {
  return JSON.stringify({ ...map, sourceRoot: "../", sourcesContent: undefined });
}

/** CommonJS, which Node starts sooner than a module. */
async function bundle(file: string, config: Bun.BuildConfig): Promise<Bundle> {
  const { outputs, metafile } = await Bun.build({
    target: "node",
    format: "cjs",
    naming: { entry: file, asset: "[name].[ext]" },
    banner: PRELUDE,
    define: { "import.meta.url": "bundleUrl", __dirname: "bundleFolder", __filename: "bundleFile" },
    minify: true,
    metafile: true,
    ...config,
  });
  const files = new Map<string, Buffer>();
  for (const output of outputs) {
    const content = output.kind === "sourcemap" ? withoutSources(await output.json()) : await output.arrayBuffer();
    files.set(join(output.path), Buffer.from(content));
  }
  return { files, inputs: Object.values(metafile?.outputs ?? {}).flatMap((output) => Object.keys(output.inputs)) };
}

async function libraryBundle(name: string): Promise<Bundle> {
  const built = await bundle(fileOfLibrary(name), { entrypoints: [require.resolve(name)] });
  // A library that is compiled to WebAssembly reads that file from beside its script.
  for (const folder of new Set(built.inputs.map((input) => dirname(input)))) {
    const binaries = readdirSync(folder).filter((file) => file.endsWith(".wasm"));
    for (const file of binaries) built.files.set(join("lib", file), readFileSync(join(folder, file)));
  }
  return built;
}

export async function bundles(source: string): Promise<Bundle[]> {
  const libraries = new Set<string>();
  const own = Object.entries(BUNDLES).map(([name, modules]) => {
    const union = join(source, "bundle.ts");
    return bundle(`${name}.js`, {
      entrypoints: [modules.length > 1 ? union : join(source, ...modules)],
      files: { [union]: modules.map((module) => `export * from ${JSON.stringify(join(source, module))};`).join("\n") },
      sourcemap: "linked",
      plugins: [withoutAjv, dataAsJson, manifestsAsData, lazyBundles(source, name), lazyLibraries(libraries)],
    });
  });
  const built = await Promise.all(own);
  return [...built, ...(await Promise.all([...libraries].sort().map(libraryBundle)))];
}
