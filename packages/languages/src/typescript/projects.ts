import { basename, dirname } from "node:path";
import type { CodeIndex } from "#analysis/index/code-index.ts";
import { Cached, CachedByKey } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { isBuildOutput, isInside } from "#lsp-client/files/paths.ts";
import { lacksExtension } from "#lsp-client/files/shebang.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { pointAt } from "#lsp-client/protocol/problem.ts";
import type { HiddenUsers, ProjectFiles, Projects } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { compileProject, isAboutOutputs, type Project, settingsOf } from "./compiler.ts";
import type { Layout, Layouts } from "./layouts.ts";
import { keepLoaded } from "./layouts.ts";
import { MissingPackages } from "./missing-packages.ts";
import { PackageErrors } from "./package-errors.ts";
import { DECLARATION, Packages } from "./packages.ts";

// "No inputs were found in config file."
export const NO_INPUTS = "18003";

/** The scripts that Yarn keeps in a project. */
const OF_YARN = /[\\/](\.yarn[\\/]|\.pnp\.[^\\/]+$)/;

/** The projects of a server that is built on TypeScript's project system. */
export class TypeScriptProjects implements Projects {
  readonly #server: Server;
  readonly #layouts: Layouts;
  readonly #packages: Packages;
  readonly #missing: MissingPackages;
  readonly #packageErrors: PackageErrors;
  readonly #inScope = new Cached<{ configs: string[]; loose: string[] }>();
  readonly #toCompile = new Cached<Project[]>();
  readonly #compiled = new CachedByKey<Promise<Problem[]>>();
  /** As of the last question about the whole workspace. */
  #searched: { layout: Layout; files: string[]; strays: string[] } | undefined;

  readonly hiddenUsers: HiddenUsers = {
    arePossible: () => !!this.#searched && this.#packages.folders.size > 1,
    of: (call, declaringFile, name) =>
      this.#searched ? this.#packages.usersWithoutSource(call, this.#searched.layout, declaringFile, name) : [],
  };

  constructor(server: Server, code: CodeIndex, layouts: Layouts) {
    this.#server = server;
    this.#layouts = layouts;
    this.#packages = new Packages(server, code);
    this.#missing = new MissingPackages(server, code);
    this.#packageErrors = new PackageErrors(server, code);
  }

  sourcesOf(path: string): string[] {
    return this.#packages.sourcesOf(path);
  }

  async files(call: Call, routed: string[], isOwn: (manifest: string) => boolean): Promise<ProjectFiles> {
    const { disk } = this.#server;
    const { configs, loose } = this.#inScope.get(`${call.cwd}:${disk.layoutVersion}`, () => {
      const accepts = (name: string) => /^[jt]sconfig\.json$/.test(name);
      const manifests = disk.filesUnder(call.cwd, { key: "tsconfig.json", accepts }).filter(isOwn);
      return { configs: this.#layouts.configsOf([...routed, ...manifests]), loose: this.#unconfigured(routed) };
    });
    this.#startLoading(call, routed);
    const layout = await this.#layouts.of(call, configs, { exact: true });
    const toCompile = this.#toCompile.get(layout, () =>
      layout.projects.filter((project) => this.#needsCompiler(project, layout)),
    );
    const beyondServer = (project: Project) => {
      if (toCompile.includes(project)) return this.#onlyOfCompiler(call, project, layout);
      // While some packages are missing, errors in the others mean nothing.
      if (project.packageFiles.length === 0 || this.#missing.concerns(project.config)) return [];
      // One that owns no file is only a base for others.
      const isOwner = [...project.files].some((path) => layout.owners.get(path) === project);
      return isOwner ? this.#packageErrors.of(call, project) : [];
    };
    const scripts = routed.filter((path) => lacksExtension(basename(path)) && !disk.isIgnored(path));
    return {
      paths: [...layout.owners.keys(), ...new Set([...loose, ...scripts]), ...configs],
      problems: async () => (await Promise.all(layout.projects.map(beyondServer))).flat(),
    };
  }

  /** The compiler's errors in a project. One in a file that is checked under another configuration names this one. */
  async #onlyOfCompiler(call: Call, project: Project, { owners }: Layout): Promise<Problem[]> {
    const all = (await this.#compile(call, project.config)).filter(
      (problem) => !isAboutOutputs(problem) && owners.get(problem.path) !== project,
    );
    const paths = [...new Set(all.map(({ path }) => path))];
    const { problems } = this.#missing.explain({ problems: all, unchecked: [] }, paths, () => project.problems);
    const related = [{ path: project.config, range: pointAt(), message: "The error arises under this configuration" }];
    return problems.map((problem) => (problem.path === project.config ? problem : { ...problem, related }));
  }

  async load(call: Call): Promise<string[]> {
    const layout = await this.#layouts.of(call, this.#layouts.allConfigs);
    keepLoaded(await this.#server.client(call), call, layout);
    const broken = layout.projects
      .filter((project) => project.files.size === 0 && project.problems.some(({ code }) => code !== NO_INPUTS))
      .map(({ config }) => config);
    if (broken.length > 0)
      call.gaps.add({ kind: "setup", paths: broken, cause: "It is broken. Run diagnostics on it." });
    const { files } = this.#server;
    if (this.#searched?.layout !== layout || this.#searched.files !== files)
      this.#searched = { layout, files, strays: files.filter((path) => !layout.owners.has(path)) };
    return this.#searched.strays;
  }

  /** The server loads while the compiler lists. If it fails, the check that follows meets the failure again. */
  #startLoading(call: Call, routed: string[]): void {
    const server = this.#server;
    const isMember = (path: string) => this.#layouts.nearestConfig(path) && !isBuildOutput(server.disk.root, path);
    const first = !server.running && routed.find(isMember);
    if (!first) return;
    void Promise.allSettled([server.client(call).then((client) => client.documents.open(call, first))]);
  }

  #compile(call: Call, config: string): Promise<Problem[]> {
    const server = this.#server;
    const problems = this.#compiled.get(config, server.changedAt, () => compileProject(server, call, config));
    return call.wait(problems, `the TypeScript compiler to check ${config}`);
  }

  /** Files under no configuration, in packages that have none. A stray script among a site's assets is no project. */
  #unconfigured(routed: string[]): string[] {
    const configs = this.#layouts.allConfigs;
    return routed.filter((path) => {
      if (this.#layouts.nearestConfig(path) || isBuildOutput(this.#server.disk.root, path) || OF_YARN.test(path))
        return false;
      const folder = this.#packages.folderOf(path);
      return folder ? !configs.some((config) => isInside(folder, config)) : configs.length === 0 && /tsx?$/.test(path);
    });
  }

  /** Whether a project holds files that the server would check under other options, or none. */
  #needsCompiler(project: Project, { owners }: Layout): boolean {
    const { include, files } = settingsOf(this.#server, project.config);
    // With neither, a configuration above other projects is their base, and holds their files by accident.
    const isBase = (path: string) => !include && !files && isInside(dirname(project.config), path);
    return [...project.files].some((path) => {
      const owner = owners.get(path);
      return (
        owner !== project && !DECLARATION.test(path) && (!owner || (project.references.length === 0 && !isBase(path)))
      );
    });
  }
}
