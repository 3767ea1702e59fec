import { basename, dirname, extname, resolve } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";

/**
 * What a file may import, read from its text without a parser. It errs only towards naming too much.
 * A key is an absolute path without its extension, `*name` for any module of that name, or `=specifier` as written.
 */
export interface Imports {
  keys: string[];
  /** Whether it can declare names that others use without importing it. */
  isGlobal: boolean;
  /** Specifiers that a manifest maps to files, each with the folder that holds those files. */
  aliases?: [specifier: string, folder: string][];
  /** Whether a manifest lets a relative import lead to another folder, or to a file with a suffix. */
  bendsPaths?: boolean;
}

const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;
const MANIFEST = /^(package|[jt]sconfig.*)\.json$/;
const EXTENSION = /(\.d)?\.\w+$/;

/** Languages whose files import each other. */
export type Family = "script" | "python" | "c" | "go";

const READERS = { script: readScript, python: readPython, c: readIncludes, go: readGo };

export function familyOf(path: string): Family | undefined {
  if (SCRIPT.test(path) || (path.endsWith(".json") && MANIFEST.test(basename(path)))) return "script";
  if (/\.pyi?$/.test(path)) return "python";
  if (/\.(c|h|cc|hh|[chit]pp|[cht]xx|tcc|inc|inl|def|mm?|cuh?)$/.test(path)) return "c";
  return path.endsWith(".go") ? "go" : undefined;
}

export function hasImportSyntax(path: string): boolean {
  return familyOf(path) !== undefined;
}

export function readImports(family: Family, path: string, text: string): Imports {
  return (path.endsWith(".json") ? readManifest : READERS[family])(text, path);
}

export function isScriptModule(text: string): boolean {
  // Comments and templates are matched only to be passed over.
  for (const [, statement] of text.matchAll(/\/\/.*|\/\*[\s\S]*?\*\/|`[^`]*`|^[ \t]*(import[\s{*"']|export[\s{*])/gm)) {
    if (statement) return true;
  }
  return false;
}

/** The import statements at the start of a line, in a script or in Python. */
export function importStatements(text: string): RegExpExecArray[] {
  const script = /(?:import|export)\s[^;"'=()]*?\bfrom\s*["'][^"'\n]*["']/;
  const python = /(?:from[ \t]+[.\w]+[ \t]+import\s*(?:\([^)]*\)|.*)|import[ \t]+[\w., ]+$)/;
  return [...text.matchAll(new RegExp(`^[ \\t]*(?:${script.source}|${python.source})`, "gm"))];
}

/** The keys under which other files would import this one. */
export function keysOf(path: string): string[] {
  const bare = path.replace(EXTENSION, "");
  const keys = [bare, `*${basename(bare)}`, `*${basename(bare).split(".")[0]}`];
  const standsForFolder = path.endsWith(".go") || ["index", "__init__"].includes(basename(bare));
  return standsForFolder ? [...keys, dirname(path), `*${basename(dirname(path))}`] : keys;
}

function captures(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), (match) => match[1] ?? "");
}

function keysOfSpecifier(specifier: string, from: string): string[] {
  const isRelative = /^\.\.?(\/|$)|^\//.test(specifier);
  const key = isRelative ? resolve(dirname(from), specifier) : `*${basename(specifier)}`;
  // `./user.service` may be whole, or `./user.js` may stand for `./user.ts`.
  return [key, key.replace(EXTENSION, ""), ...(isRelative ? [] : [`=${specifier}`])];
}

function readScript(text: string, path: string): Imports {
  const specifiers = captures(
    text,
    /\b(?:from|import|require|module|types ?=)(?:\s|\(|\/\*[^*]*\*\/)*["'`]([^"'`\n]+)["'`]/g,
  );
  const referenced = captures(text, /<reference\s+path\s*=\s*["']([^"'\n]+)/g).map((file) => `./${file}`);
  const isModule = /\.[cm][jt]s$|\.(vue|svelte|astro)$/.test(path) || isScriptModule(text);
  return {
    keys: [...specifiers, ...referenced].flatMap((specifier) => keysOfSpecifier(specifier, path)),
    isGlobal:
      !isModule || /\.d\.[cm]?ts$/.test(path) || /\bdeclare\s+(global|module)\b|\bexport\s+as\s+namespace\b/.test(text),
  };
}

function readPython(text: string, path: string): Imports {
  const statements = captures(
    text,
    /(?:^|[:;])[ \t]*((?:from\b[^\n]*?)?\bimport\b(?:\s*\([^)]*\)|(?:\\\r?\n|[^\n])*))/gm,
  );
  const words = statements.flatMap((statement) => statement.match(/[\p{ID_Continue}]+/gu) ?? []);
  // `from . import x` reads the package's __init__ without naming it.
  const packages = statements.map((statement) => /^from\s*(\.+)/.exec(statement)?.[1]?.length ?? 0).filter(Boolean);
  return {
    keys: [...words.map((word) => `*${word}`), ...packages.map((dots) => resolve(path, "../".repeat(dots)))],
    isGlobal: /builtins/.test(basename(path)),
  };
}

function readIncludes(text: string): Imports {
  const headers = captures(text, /^[ \t]*#[ \t]*(?:include|import)\w*[ \t]*["<]([^">\n]+)/gm);
  return {
    keys: headers.flatMap((header) => [`*${basename(header, extname(header))}`, `=${header}`]),
    isGlobal: false,
  };
}

function readGo(text: string, path: string): Imports {
  const blocks = captures(text, /^import\s*(\([^)]*\)|[^\n]*)/gm).join("\n");
  const packages = captures(blocks, /["`]([^"`\n]+)["`]/g);
  return { keys: [dirname(path), ...packages.flatMap((name) => [`*${basename(name)}`, `=${name}`])], isGlobal: false };
}

function readManifest(text: string, path: string): Imports {
  const manifest = parse(text) ?? {};
  const mapped = Object.entries({ ...manifest.compilerOptions?.paths, ...manifest.imports });
  // Where both sides end in the wildcard, the module keeps its name and needs no alias.
  const renaming = mapped.filter(([from, to]) => !from.endsWith("/*") || /[^/]\*|\*\//.test(JSON.stringify(to)));
  const aliases = renaming.map(([from]): [string, string] => [from.replace(/\/?\*.*/, ""), ""]);
  if (typeof manifest.name === "string") aliases.push([manifest.name, dirname(path)]);
  // A package's folder can be imported by its path too, and leads to its entry point.
  if (basename(path) === "package.json") aliases.push([dirname(path), dirname(path)]);
  const { extends: bases, include, files, compilerOptions, main, types, exports } = manifest;
  const named = JSON.stringify([
    bases,
    include,
    files,
    compilerOptions?.types,
    compilerOptions?.typeRoots,
    mapped,
    main,
    types,
    exports,
  ]);
  const folders = captures(named, /"([^"]+)"/g).flatMap((value) => value.split("/"));
  // A manifest's own entry points matter only to other packages, which name the package.
  return {
    keys: basename(path) === "package.json" ? [] : folders.map((name) => `=${name}`),
    isGlobal: true,
    aliases,
    bendsPaths: !!(compilerOptions?.rootDirs || compilerOptions?.moduleSuffixes),
  };
}
