import { extname } from "node:path";
import { pathOrGlob, textAt } from "#analysis/changes/paths/notations.ts";
import type { PathFile, PathRules, WrittenPath } from "#analysis/changes/paths/rules.ts";
import { type TomlString, tomlStrings } from "../toml-strings.ts";
import { followDotted } from "./paths.ts";

const MODULE_KEYS = new Set([
  ...["scripts", "gui-scripts", "entry-points", "plugins", "attr", "py-modules", "packages", "module", "module-name"],
  ...["DJANGO_SETTINGS_MODULE", "django_settings_module", "known-first-party", "known_first_party", "source_pkgs"],
]);
const PATH_KEYS = new Set([
  ...["testpaths", "pythonpath", "where", "from", "include", "exclude", "extend-exclude", "only-include", "src"],
  ...["source", "files", "file", "path", "paths", "mypy_path", "extraPaths", "package-dir", "members", "omit"],
]);
const PROSE_KEYS = new Set([
  "description",
  "keywords",
  "dependencies",
  "optional-dependencies",
  "dependency-groups",
  "urls",
]);

export const pyprojectPaths: PathRules = {
  fileTypes: ["pyproject.toml"],
  paths: (file) => tomlStrings(file.text).flatMap((value) => pathIn(file, value)),
};

function pathIn(file: PathFile, value: TomlString): WrittenPath[] {
  const { start, end, keys } = value;
  const written = textAt(file, value);
  if (keys.some((key) => PROSE_KEYS.has(key)) || keys.join(".") === "project.name" || written.startsWith("/"))
    return [];
  const isPathKey = keys.slice(-2).some((key) => PATH_KEYS.has(key));
  const isModuleKey = !isPathKey && keys.some((key) => MODULE_KEYS.has(key));
  const path = pathOrGlob(file, value);
  const isPath = isPathKey || written.includes("/") || (!isModuleKey && extname(written) !== "");
  // The module's name may be followed by `.*`, as in `include = ["app.*"]`.
  const name = written.replace(/\.?\*$/, "");
  const isPackagePattern = keys.includes("find") && keys.at(-1) !== "where";
  const module = {
    start,
    end: end - (written.length - name.length),
    follow: () => followDotted(file, name, isModuleKey || isPackagePattern),
  };
  return isPath && !isPackagePattern ? [path, module] : [module];
}
