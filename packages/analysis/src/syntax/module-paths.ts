import { relative, sep } from "node:path";

/** The names on the way from `folder` to `path`. */
export function partsBelow(folder: string, path: string): string[] {
  return relative(folder, path).split(sep).filter(Boolean);
}

/** Every ending of a path, shortest first and joined by `/`: `c`, `b/c`, `a/b/c`. */
export function endingsOf(path: string): string[] {
  const parts = path.split(sep).filter(Boolean);
  const endings: string[] = [];
  for (const part of parts.reverse()) endings.push(endings.length > 0 ? `${part}/${endings.at(-1)}` : part);
  return endings;
}

/** What a relative path ends in wherever it starts: `../a/./b` gives `a/b`. */
export function endingOf(written: string): string {
  const parts: string[] = [];
  for (const part of written.split(/[\\/]/)) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/** Sorts files by how much of their folder they share with `from`, most first. */
export function nearestFirst(paths: string[], from: string): string[] {
  const stepsUp = (path: string) => partsBelow(from, path).filter((part) => part === "..").length;
  return paths.toSorted((one, other) => stepsUp(one) - stepsUp(other));
}

/** The strings in a value of unknown shape, such as a field of a manifest. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [];
}

/** A value of unknown shape as a table. Anything else is an empty one. */
export function tableOf(value: unknown): Record<string, unknown> {
  return value && typeof value === "object" ? (value as Record<string, unknown>) : {};
}

/** Computes from a listing once for as long as the listing is the same array. */
export function perListing<T>(list: () => string[], compute: (paths: string[]) => T): () => T {
  let last: { paths: string[]; value: T } | undefined;
  return () => {
    const paths = list();
    if (last?.paths !== paths) last = { paths, value: compute(paths) };
    return last.value;
  };
}
