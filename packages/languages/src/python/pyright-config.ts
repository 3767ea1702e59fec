import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { type ParseError, parse as parseJsonc, printParseErrorCode } from "jsonc-parser/lib/esm/main.js";
import { parse as parseToml, TomlError } from "smol-toml";
import type { Lookup } from "#lsp-client/config/types.ts";
import { workspaceCache } from "#lsp-client/config/workspace-cache.ts";
import { readSource } from "#lsp-client/files/text.ts";
import { globMatcher } from "#lsp-client/protocol/capabilities.ts";
import { type Problem, pointAt } from "#lsp-client/protocol/problem.ts";
import { sitePackagesOf } from "./environment/find.ts";

type Settings = Record<string, unknown>;

export interface PyrightConfig {
  /** With what it extends merged in, and every path absolute. Undefined where the project has none. */
  settings?: Settings;
  /** Whether it is written for basedpyright, whose own defaults then hold. */
  isBased?: boolean;
  /** Whether the server would refuse the file for its BOM. */
  hasBom?: boolean;
  problem?: Problem;
}

const PATH_KEYS = [
  "include",
  "exclude",
  "ignore",
  "strict",
  "extraPaths",
  "stubPath",
  "venvPath",
  "typeshedPath",
  "baselineFile",
  "root",
];
const ALWAYS_EXCLUDED = ["**/node_modules", "**/__pycache__", "**/.*"];

/** The sections of the editor's settings that it reads. */
export const SECTIONS = ["python", "basedpyright"];

export function readPyrightConfig(root: string): PyrightConfig {
  const json = join(root, "pyrightconfig.json");
  return readFile(existsSync(json) ? json : join(root, "pyproject.toml"), []);
}

function readFile(path: string, seen: string[]): PyrightConfig {
  const source = seen.includes(path) ? undefined : readSource(path);
  if (!source) return {};
  const broken = (message: string, line: number, column: number): PyrightConfig => ({
    problem: { path, range: pointAt(line, column), severity: "error", message, source: "pyright" },
  });
  let own: Settings | undefined;
  let isBased = false;
  if (path.endsWith(".toml")) {
    try {
      const tool = parseToml(source.text).tool as Record<string, Settings> | undefined;
      own = tool?.basedpyright ?? tool?.pyright;
      isBased = !!tool?.basedpyright;
    } catch (error) {
      if (error instanceof TomlError) return broken(error.message.split("\n")[0] ?? "", error.line, error.column);
      throw error;
    }
  } else {
    const errors: ParseError[] = [];
    own = parseJsonc(source.text, errors, { allowTrailingComma: true });
    const at = errors[0] && source.document.positionAt(errors[0].offset);
    if (errors[0] && at)
      return broken(`Invalid JSON: ${printParseErrorCode(errors[0].error)}`, at.line + 1, at.character + 1);
  }
  if (!own || typeof own !== "object") return {};
  const { extends: base, ...settings } = absolute(own, dirname(path));
  const inherited = typeof base === "string" ? readFile(resolve(dirname(path), base), [...seen, path]) : {};
  return { ...inherited, settings: { ...inherited.settings, ...settings }, isBased, hasBom: source.hasBom };
}

function absolute(settings: Settings, folder: string): Settings {
  const fix = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(fix) : typeof value === "string" ? resolve(folder, value) : value;
  return Object.fromEntries(
    Object.entries(settings).map(([key, value]) => {
      if (key === "executionEnvironments" && Array.isArray(value))
        return [key, value.map((environment) => absolute(environment ?? {}, folder))];
      return [key, PATH_KEYS.includes(key) ? fix(value) : value];
    }),
  );
}

function listAt(settings: Settings | undefined, key: string): string[] {
  const list = settings?.[key];
  return Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];
}

function specsOf(root: string, settings: Settings | undefined) {
  const include = listAt(settings, "include");
  return {
    include: include.length > 0 ? include : [root],
    exclude: [...listAt(settings, "exclude"), ...ALWAYS_EXCLUDED.map((spec) => join(root, spec))],
  };
}

/** A spec names a file or a folder, and has only `*`, `**` and `?` for wildcards. */
function matcherOf(specs: string[]): (path: string) => boolean {
  const globs = specs.map((spec) => spec.replaceAll(sep, "/").replace(/[()[\]{}!+@|]/g, "\\$&"));
  return globs.length > 0 ? globMatcher(globs.flatMap((glob) => [glob, `${glob}/**`])) : () => false;
}

export function fileRules(root: string, { settings }: PyrightConfig) {
  const { include, exclude } = specsOf(root, settings);
  const [isIncluded, isExcluded] = [matcherOf(include), matcherOf(exclude)];
  const isInProject = (path: string) => isIncluded(path) && !isExcluded(path);
  const named = new Set(include);
  return {
    isInProject,
    /** Whether it lists the file. It lists a script without an extension only if `include` names it. */
    isTracked: (path: string) => (/\.pyi?$/.test(path) || named.has(path)) && isInProject(path),
    isIgnored: matcherOf(listAt(settings, "ignore")),
  };
}

/** Where the configuration has it look for packages, beside the interpreter's path. */
export function packageFoldersOf({ settings }: PyrightConfig): string[] {
  const { venvPath, venv } = settings ?? {};
  const prefix = typeof venvPath === "string" && typeof venv === "string" ? join(venvPath, venv) : undefined;
  return [...sitePackagesOf(prefix), ...listAt(settings, "extraPaths")];
}

/**
 * Given any configuration file, basedpyright drops the editor's settings and checks far more strictly than pyright.
 * Such a project gets a copy of its configuration, outside the project, that names pyright's strictness.
 */
export function standardConfigFile(root: string, config: PyrightConfig, lookup: Lookup): string | undefined {
  const { settings, isBased, hasBom } = config;
  if (!settings || ((isBased || settings.typeCheckingMode) && !hasBom)) return undefined;
  const source = join(root, "src");
  const environments = Array.isArray(settings.executionEnvironments) ? settings.executionEnvironments : [];
  const text = JSON.stringify({
    typeCheckingMode: isBased ? "recommended" : "standard",
    ...(existsSync(join(root, "typings")) && { stubPath: join(root, "typings") }),
    ...(existsSync(source) && !existsSync(join(source, "__init__.py")) && { extraPaths: [source] }),
    ...settings,
    ...specsOf(root, settings),
    executionEnvironments: [...environments, { root }],
  });
  const path = join(
    workspaceCache(lookup),
    "pyright",
    createHash("sha256").update(text).digest("hex").slice(0, 16),
    "pyrightconfig.json",
  );
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, text);
    renameSync(`${path}.${process.pid}`, path);
  }
  return path;
}
