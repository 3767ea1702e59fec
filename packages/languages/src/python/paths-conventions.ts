import { basename, dirname, join } from "node:path";
import type { Relocation } from "#analysis/changes/paths/relocation.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";

const CONFTEST = "conftest.py";
/** What Django imports from each installed app, by its first name there. */
const APP_PARTS = ["models", "admin", "apps", "migrations", "templatetags", "management"];

/** What pytest, Django or Python itself finds by its place, and would not find after the move. */
export function lostConvention(path: string, move: Relocation): string | undefined {
  const [name, newPath] = [basename(path), move.newPathOf(path)];
  const keepsPlace = (folder: string) => newPath === join(move.newPathOf(folder), path.slice(folder.length));
  if (name === CONFTEST && !keepsPlace(dirname(path))) return "pytest gives its fixtures to the tests in its folder";
  if (name === "__main__.py" && !keepsPlace(dirname(path))) return "python -m runs it for its package";

  const folders = [...ancestors(dirname(path), move.root)].filter((folder) => !move.moves(folder));
  const isTest = name.startsWith("test_") || name.endsWith("_test.py");
  const left =
    isTest && folders.find((folder) => !isInside(folder, newPath) && move.before.isFile(join(folder, CONFTEST)));
  if (left) return `it would lose the fixtures of ${basename(left)}/${CONFTEST}`;

  const isApp = (folder: string) => ["apps.py", "migrations"].some((part) => move.before.has(join(folder, part)));
  const app = folders.find(isApp);
  const partOf = (file: string) =>
    app && isInside(app, file) ? file.slice(app.length + 1).split(/[\\/.]/)[0] : undefined;
  const part = partOf(path) ?? "";
  // The modules of a `models` or `admin` package are imported by its `__init__`, under any name.
  const isImported = ["models", "admin"].includes(part) && partOf(newPath) === part;
  const isFound = APP_PARTS.includes(part) && !isImported && move.holding("django").length > 0;
  return isFound ? `Django looks for ${part} in each app` : undefined;
}
