import { dirname, resolve } from "node:path";
import { endingOf } from "#analysis/syntax/module-paths.ts";

const EXTENSION = /(?:\.d)?\.[cm]?[jt]sx?$/;

/** A path or specifier without a script's extension, since `./a`, `./a.js`, `a.ts` and `a.d.ts` all meet. */
export function stemOf(path: string): string {
  // `a.d.css.ts` declares `a.css`.
  return path.replace(/\.d(\.\w+)\.ts$/, "$1").replace(EXTENSION, "");
}

export function isPath(specifier: string): boolean {
  return /^\.\.?([\\/]|$)|^([A-Za-z]:)?[\\/]/.test(specifier);
}

/** Without a bundler's `?raw`. */
export function withoutQuery(specifier: string): string {
  return specifier.replace(/\?.*/s, "");
}

export function packageNameOf(specifier: string): string {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}

export const specifierKey = (specifier: string) => `=/${stemOf(specifier)}`;
export const packageKey = (name: string) => `package:/${name}`;
export const endingKey = (ending: string) => `*/${ending}`;

/**
 * A relative import has the path that it leads to. Any other has its text, its package, and the endings of the paths
 * that it could lead to if its first part stands for a folder. Those cover `baseUrl` and a bundler's aliases.
 */
export function keysOfSpecifier(written: string, from: string): string[] {
  const specifier = withoutQuery(written);
  if (specifier.startsWith("node:")) return [];
  const parts = endingOf(stemOf(specifier)).split("/");
  if (isPath(specifier)) {
    const place = resolve(dirname(from), specifier);
    // A bundler takes `/src/a` from the project's root.
    return [stemOf(place), ...(specifier.startsWith("/") ? [endingKey(parts.join("/"))] : [])];
  }
  const skipped = [0, 1, ...(specifier.startsWith("@") && !specifier.startsWith("@/") ? [2] : [])];
  return [
    specifierKey(specifier),
    packageKey(packageNameOf(specifier)),
    ...skipped.filter((count) => count < parts.length).map((count) => endingKey(parts.slice(count).join("/"))),
  ];
}
