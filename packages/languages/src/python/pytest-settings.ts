import { join } from "node:path";
import { isMap } from "#lsp-client/collections.ts";
import { dataOf, iniOf, textsIn, valueAt } from "./environment/settings.ts";

/** The names that a project tells pytest to collect, as patterns. Empty where it keeps the default. */
export interface Collected {
  files: string[];
  functions: string[];
}

/** pytest reads only the first file that has settings for it. */
export function collectedIn(folder: string): Collected {
  const pyproject = valueAt(dataOf(join(folder, "pyproject.toml")), "tool", "pytest");
  const settings = [
    iniOf(join(folder, "pytest.ini")).pytest,
    valueAt(pyproject, "ini_options") ?? pyproject,
    iniOf(join(folder, "tox.ini")).pytest,
    iniOf(join(folder, "setup.cfg"))["tool:pytest"],
  ].find(isMap);
  const listOf = (key: string) => {
    const value = valueAt(settings, key);
    return (typeof value === "string" ? value.split(/\s+/) : textsIn(value)).filter(Boolean);
  };
  return { files: listOf("python_files"), functions: listOf("python_functions") };
}
