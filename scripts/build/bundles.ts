import { isBuiltin } from "node:module";
import { dirname, join, resolve } from "node:path";

/** Each bundle's modules. A lazy import of one of them loads that bundle, so a call to a warm daemon loads no core. */
const BUNDLES: Record<string, string[]> = {
  cli: ["cli/main.ts"],
  daemon: ["daemon/daemon.ts"],
  index: ["index.ts"],
  pi: ["hosts/pi.ts"],
  mcp: ["cli/mcp.ts"],
  core: ["session.ts", "daemon/idle.ts", "cli/doctor.ts", "cli/install.ts", "cli/trust.ts", "hosts/setup.ts"],
};

export interface Bundle {
  name: string;
  text: string;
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

function lazyBundles(source: string, own: string): Bun.BunPlugin {
  const bundleOf = (path: string) =>
    Object.keys(BUNDLES).find((name) => BUNDLES[name]?.some((module) => join(source, module) === path));
  return {
    name: "lazy bundles",
    setup(build) {
      build.onResolve({ filter: /./ }, ({ kind, importer, path }) => {
        if (kind !== "dynamic-import") return undefined;
        if (isBuiltin(path)) throw new Error(`${importer} must import ${path} statically: a bundle has no import().`);
        const name = bundleOf(resolve(dirname(importer), path));
        return name && name !== own ? { path: name, namespace: "bundle" } : undefined;
      });
      build.onLoad({ filter: /./, namespace: "bundle" }, ({ path }) => ({
        contents: `module.exports = loadBundle("${path}");`,
        loader: "js",
      }));
    },
  };
}

/** CommonJS, for load.cjs to run. It supplies `loadBundle` and `moduleUrl`. */
export function bundles(source: string): Promise<Bundle[]> {
  const built = Object.entries(BUNDLES).map(async ([name, modules]) => {
    const union = join(source, "bundle.ts");
    const { outputs, metafile } = await Bun.build({
      entrypoints: [modules.length > 1 ? union : join(source, ...modules)],
      files: { [union]: modules.map((module) => `export * from ${JSON.stringify(join(source, module))};`).join("\n") },
      target: "node",
      format: "cjs",
      define: { "import.meta.url": "moduleUrl" },
      minify: { whitespace: true, syntax: true },
      metafile: true,
      plugins: [withoutAjv, lazyBundles(source, name)],
    });
    const inputs = Object.values(metafile?.outputs ?? {}).flatMap((output) => Object.keys(output.inputs));
    return { name, text: (await outputs[0]?.text()) ?? "", inputs };
  });
  return Promise.all(built);
}
