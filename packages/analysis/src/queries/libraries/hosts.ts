import { join } from "node:path";
import { groupBy } from "#lsp-client/collections.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { longestWord } from "../../index/name-index.ts";
import type { Import } from "../../syntax/facts.ts";
import { nearestFirst } from "../../syntax/module-paths.ts";
import type { Scope, Workspace } from "../../workspace.ts";
import { isCopy } from "../names/candidates.ts";
import { splitName } from "../names/selector.ts";

const READ_FILES = 60;
const MOST_PROJECTS = 4;

/** A full name, and a file of a project that may depend on its library. */
export interface Reading {
  name: string;
  host: string;
}

/** What a name stands for in the files that import its first part from a library: `Map.bind` for `werkzeug.routing.Map.bind`. */
export function asImported({ workspace }: Scope, name: string, path?: string): Reading[] {
  const { code } = workspace;
  const [first = ""] = name.split(/\.|::/);
  const holders =
    path && code.languageOf(path) ? [path] : code.names.holding(first).filter((file) => !isCopy(workspace, file));
  const readings = holders.slice(0, READ_FILES).flatMap((host) =>
    (code.links(host)?.imports ?? []).flatMap((statement) => {
      const full = fullNameOf(statement, first);
      return full && !Array.isArray(code.resolve(host, statement))
        ? { name: full + name.slice(first.length), host }
        : [];
    }),
  );
  const commonest = [...groupBy(readings, (each) => each.name).values()].sort((a, b) => b.length - a.length);
  return commonest.flatMap(
    (same) => same.find(({ host }) => canHost(workspace, host)) ?? withOtherHost(workspace, same),
  );
}

function fullNameOf({ specifier, names, alias }: Import, local: string): string | undefined {
  if (names.length === 0) return (alias?.name ?? splitName(specifier).at(-1)) === local ? specifier : undefined;
  const taken = names.find((each) => (each.alias ?? each).name === local);
  return taken && (taken.name === "*" ? specifier : [specifier, taken.name].filter(Boolean).join("."));
}

/** A component cannot hold a probe, but the nearest script of its project can. */
function withOtherHost(workspace: Workspace, [reading]: Reading[]): Reading[] {
  if (!reading) return [];
  const { code } = workspace;
  const modules = code.languageOf(reading.host)?.modules;
  const files = code.files().filter((path) => code.languageOf(path)?.modules === modules && canHost(workspace, path));
  return nearestFirst(files, reading.host)
    .slice(0, 1)
    .map((host) => ({ ...reading, host }));
}

function canHost(workspace: Workspace, path: string): boolean {
  const language = workspace.languageOfFile(path);
  return !!language?.reading?.probes && language.fileTypes.some((type) => path.endsWith(type));
}

/** A file or two of each project that may have the library. Those that name it come first, then those near the caller. */
export function hostsFor(
  { workspace, router, call }: Scope,
  name: string,
  path: string | undefined,
  triesAny: boolean,
): string[] {
  if (path && triesAny && canHost(workspace, path)) return [path];
  const { code, sources } = workspace;
  const word = longestWord(name.replace(/^node:/, "").split(/\.(?!.*\/)|::/)[0] ?? "");
  const isImporter = (file: string) =>
    code.links(file)?.imports.some((each) => each.specifier.includes(word) && !Array.isArray(code.resolve(file, each)));
  const importers = new Set(code.names.holding(word).slice(0, READ_FILES).filter(isImporter));
  const isUsable = (file: string) => canHost(workspace, file) && !isCopy(workspace, file);
  const projects = [...router.census(({ isLinter, secondary }) => !isLinter && !secondary)].flatMap(([route, all]) => {
    const files = all.filter(isUsable);
    const importer = files.find((file) => importers.has(file));
    // A file in the fullest folder is likelier to be part of the build than a script at the top.
    const [fullest = []] = [...groupBy(files, (file) => join(file, "..")).values()].sort((a, b) => b.length - a.length);
    // The importer may be outside the build, where nothing resolves, so another file is tried after it.
    const hosts = [importer ? [importer] : [], fullest.slice(0, READ_FILES)].flatMap(
      (some) => some.find((file) => code.links(file)?.isClean) ?? [],
    );
    const [host] = hosts;
    const manifests = route.config.rootMarkers.map((marker) => join(route.projectRoot, marker));
    const isNamed = !!importer || manifests.some((manifest) => sources.readIfText(manifest)?.text.includes(word));
    const near = path ?? call.cwd;
    const isNear = isInside(route.projectRoot, near) ? route.projectRoot.length : 0;
    return host ? { host, hosts, rank: [Number(isNamed), isNear, files.length] } : [];
  });
  projects.sort((a, b) => b.rank.map((value, index) => value - (a.rank[index] ?? 0)).find(Boolean) ?? 0);
  const byLanguage = groupBy(projects, ({ host }) => code.languageOf(host));
  // Each project has its own server to start, so beyond a language's first only those that name the library are tried.
  const worthTrying = projects.filter(
    (project) => project.rank[0] || (triesAny && byLanguage.get(code.languageOf(project.host))?.[0] === project),
  );
  const tried = [...groupBy(worthTrying, ({ host }) => code.languageOf(host)).values()].flatMap((same) =>
    same.slice(0, MOST_PROJECTS),
  );
  return [...new Set(worthTrying.filter((project) => tried.includes(project)).flatMap(({ hosts }) => hosts))];
}
