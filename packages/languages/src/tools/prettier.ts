import { basename, dirname, extname } from "node:path";
import { isMap } from "#lsp-client/collections.ts";
import { hasKey, valuesOfKey } from "#lsp-client/config/data.ts";
import type { OwnCode, Withheld } from "#lsp-client/config/own-code.ts";
import { NODE_INSTALL } from "../typescript/node-packages.ts";

const DATA_TYPES = ["", ".json", ".json5", ".yaml", ".yml", ".toml"];
const MANIFESTS = ["package.json", "package.yaml"];

export const PRETTIER_FILES = [
  ...DATA_TYPES.map((extension) => `.prettierrc${extension}`),
  ...["js", "cjs", "mjs", "ts", "cts", "mts"].flatMap((type) => [`.prettierrc.${type}`, `prettier.config.${type}`]),
];

/** What a file is to Prettier. One that does not parse here may do so there. */
function kindOf(path: string, ownCode: OwnCode): "code" | "data" | "none" {
  const type = extname(path);
  const data = DATA_TYPES.includes(type) ? ownCode.data(path, type === ".json5" ? ".json" : type) : undefined;
  if (data === undefined) return "code";
  const config = MANIFESTS.includes(basename(path)) && isMap(data) ? data.prettier : data;
  if (!config) return "none";
  // A string names a shared configuration. Prettier 2 also loads a parser that is given by its path.
  const loadsParser = valuesOfKey(config, "parser").some((name) => !/^[\w-]+$/.test(String(name)));
  return typeof config === "string" || loadsParser || hasKey(config, ["plugins", "pluginSearchDirs"]) ? "code" : "data";
}

function withheldAmong(configs: string[], folder: string, ownCode: OwnCode): Withheld | undefined {
  const code = configs.filter((path) => kindOf(path, ownCode) === "code");
  return code.length > 0 ? ownCode.withheld(code, NODE_INSTALL, folder) : undefined;
}

/** What Prettier would run, and may not, to format a file in `folder`. It reads the nearest configuration alone. */
export function withheldPrettierAt(folder: string, ownCode: OwnCode): Withheld | undefined {
  const configs = ownCode
    .above(folder, [...MANIFESTS, ...PRETTIER_FILES])
    .filter((path) => kindOf(path, ownCode) !== "none");
  const nearest = configs.filter((path) => dirname(path) === dirname(configs[0] ?? ""));
  return withheldAmong(nearest, folder, ownCode);
}

/** What Prettier would run, and may not, for any file of the project in `folder`. */
export function withheldPrettierUnder(folder: string, ownCode: OwnCode): Withheld | undefined {
  return withheldAmong(ownCode.find(folder, [...MANIFESTS, ...PRETTIER_FILES]), folder, ownCode);
}
