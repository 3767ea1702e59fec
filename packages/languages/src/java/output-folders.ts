import { rmdirSync } from "node:fs";
import { join } from "node:path";
import fastGlob from "fast-glob";
import { entriesOf } from "#lsp-client/files/paths.ts";

/** What an import creates in a module's build folder, whatever that is called. Each comes before its parent. */
const OUTPUTS = [
  "classes",
  "test-classes",
  "generated-sources/annotations",
  "generated-sources",
  "generated-test-sources/test-annotations",
  "generated-test-sources",
];

/**
 * m2e 2.7 creates each module's output folders when it imports a Maven build, and no setting turns that off. Call this
 * before the import; the function that it returns removes those that are new and still empty.
 */
export function noteOutputFolders(modules: string[]): () => void {
  const buildFolders = () =>
    modules.flatMap((module) =>
      entriesOf(module).flatMap((entry) => (entry.isDirectory() ? join(module, entry.name) : [])),
    );
  const outputsIn = (cwd: string) => {
    const found = fastGlob.sync(OUTPUTS, { cwd, onlyDirectories: true, suppressErrors: true });
    return OUTPUTS.filter((name) => found.includes(name)).map((name) => join(cwd, name));
  };
  const earlier = new Set(buildFolders().flatMap((folder) => [folder, ...outputsIn(folder)]));
  return () => {
    for (const folder of buildFolders()) {
      const created = outputsIn(folder).filter((output) => !earlier.has(output));
      if (created.length > 0 && !earlier.has(folder)) created.push(folder);
      for (const path of created) removeIfEmpty(path);
    }
  };
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // A build of the user's has filled it or removed it meanwhile.
  }
}
