import { isBuiltin } from "node:module";

/**
 * Libraries that many runs never use. Each is a bundle of its own in dist/lib, read when one of its exports is first
 * used, so the source imports it like any other. They must share no state with another library.
 */
const LAZY_LIBRARIES = [
  "diff",
  "editorconfig",
  "fast-glob",
  "htmlparser2",
  "smol-toml",
  "typebox",
  "typebox/schema",
  "web-tree-sitter",
  "yaml",
  // These are Node's own. commander and vscode-jsonrpc require the first, although a call to a warm daemon starts no process.
  "child_process",
  "v8",
  "zlib",
];

export const fileOfLibrary = (name: string) => `lib/${name.replace("/", "-")}.js`;

/** A module with the exports of a library, which loads it when one is read. Calling it calls the library. */
async function standIn(name: string): Promise<string> {
  const exported = Object.keys(await import(name)).filter((key) => key !== "default");
  return `let library;
    const load = () => (library ??= requireAtRunTime("${isBuiltin(name) ? name : `./${fileOfLibrary(name)}`}"));
    module.exports = (...args) => (load().default ?? load())(...args);
    for (const key of ${JSON.stringify(exported)}) {
      Object.defineProperty(module.exports, key, { get: () => load()[key], enumerable: true });
    }`;
}

/** Puts stand-ins in the place of the lazy libraries, and collects the names of those that need a bundle. */
export function lazyLibraries(imported: Set<string>): Bun.BunPlugin {
  return {
    name: "lazy libraries",
    setup(build) {
      build.onResolve({ filter: /^[^.#/]/ }, ({ path }) => {
        const name = path.replace(/^node:/, "");
        return LAZY_LIBRARIES.includes(name) ? { path: name, namespace: "library" } : undefined;
      });
      build.onLoad({ filter: /./, namespace: "library" }, async ({ path }) => {
        if (!isBuiltin(path)) imported.add(path);
        return { contents: await standIn(path), loader: "js" };
      });
    },
  };
}
