import { basename, dirname } from "node:path";
import type { Call } from "#lsp-client/call.ts";
import { groupBy, listSome } from "#lsp-client/collections.ts";
import { ancestors, isDependency } from "#lsp-client/files/paths.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import type { Layout, Project } from "./projects.ts";

export const DECLARATION = /\.d\.[cm]?ts$/;

/** The folders of the workspace's packages. */
export function packageFolders(server: Server): Set<string> {
  const manifests = server.disk.files({ key: "package.json", accepts: (name) => name === "package.json" });
  return server.memo("packages", manifests, () => new Set(manifests.map(dirname)));
}

export function packageOf(server: Server, path: string): string | undefined {
  const folders = packageFolders(server);
  return [...ancestors(dirname(path), server.disk.root)].find((folder) => folders.has(folder));
}

const stemOf = (path: string) => basename(path).replace(/(\.d)?\.\w+$/, "");

/** The sources that a built declaration file stands for: all of its package's, since it may be a bundle. */
export function sourcesOf(server: Server, path: string): string[] {
  const folder = DECLARATION.test(path) && !isDependency(server.disk.root, path) && packageOf(server, path);
  if (!folder) return [];
  const byPackage = server.memo("sources by package", server.files, () => {
    const sources = server.files.filter((file) => /\.[cm]?tsx?$/.test(file) && !DECLARATION.test(file));
    return groupBy(sources, (file) => packageOf(server, file));
  });
  const sources = byPackage.get(folder) ?? [];
  return server.disk.isIgnored(path) || sources.some((file) => stemOf(file) === stemOf(path)) ? sources : [];
}

/** The files of the projects that use a declaration's package without its source: built, or not resolved at all. */
export function usersWithoutSource(
  server: Server,
  call: Call,
  { projects, owners }: Layout,
  declaration: string,
  name: string,
): string[] {
  const [folder, home] = [packageOf(server, declaration), owners.get(declaration)];
  if (!folder || isDependency(server.disk.root, declaration)) return [];
  const consumers = new Set(server.graph.consumers(folder).map((path) => owners.get(path)));
  const refersToHome = (project: Project) => {
    const chain = new Set([project.config]);
    for (const config of chain)
      for (const next of projects.find((other) => other.config === config)?.references ?? []) chain.add(next);
    return !!home && chain.has(home.config);
  };
  const lacksSource = (project: Project) => {
    const held =
      server
        .memo(`held ${project.config}`, project, () => groupBy(project.files, (path) => packageOf(server, path)))
        .get(folder) ?? [];
    return held.length === 0 ? consumers.has(project) : held.some((path) => sourcesOf(server, path).length > 0);
  };
  const blind = projects.filter((project) => project !== home && lacksSource(project) && !refersToHome(project));
  const users = blind.flatMap((project) => [...project.files].filter((path) => owners.get(path) === project));
  // Its users need not hold the name at all.
  const exported = /\bexport\s+default\s+(?:async\s+|abstract\s+)?(?:function[\s*]+|class\s+)?([\w$]+)/.exec(
    server.sources.read(declaration)?.text ?? "",
  );
  if (users.length > 0 && exported?.[1] === name) {
    call.gaps.add(
      `${listSome(blind.map(({ config }) => config))} may import this default export from the built package, under any name. Link the packages by project references or paths.`,
    );
  }
  // What an unresolved import would have passed on is lost to its importers too.
  return [...users, ...server.graph.dependents(users).filter((path) => owners.has(path) && owners.get(path) !== home)];
}
