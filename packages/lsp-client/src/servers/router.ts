import { basename, dirname } from "node:path";
import type { Call } from "../call.ts";
import { append } from "../collections.ts";
import { codeRuleOf } from "../config/catalogue.ts";
import { findExecutable } from "../config/executables.ts";
import { handlesFile } from "../config/file-types.ts";
import { loadConfig } from "../config/load.ts";
import { OwnCode } from "../config/own-code.ts";
import { findProjectRoot, matchesMarker } from "../config/roots.ts";
import type { Config, Environment, Lookup, ServerConfig } from "../config/types.ts";
import type { Disk } from "../files/disk.ts";
import { isDependency, isInside } from "../files/paths.ts";
import { signatureOf } from "../files/stamps.ts";
import type { FileChange } from "../files/tree.ts";
import type { Adapters } from "./adapters.ts";
import type { Launch, LaunchRequest, Unavailable } from "./launch.ts";
import { notStarted } from "./launch.ts";
import type { Pool } from "./pool.ts";
import { Server } from "./server.ts";
import type { Service } from "./service.ts";

/** A server that applies to a file, whether or not it is installed. */
export interface Route extends Partial<Unavailable> {
  config: ServerConfig;
  /** The nearest folder with one of its markers, else the workspace. */
  projectRoot: string;
  /** Whether a marker was found. */
  isProject: boolean;
  /** Absent when its program is not installed. */
  service?: Service;
  /** The service, if it is a language server. */
  server?: Server;
  /** What was passed over for want of trust. */
  notices: string[];
}

/** Decides which servers a file goes to, for one caller's environment. It starts none of them. */
export class Router {
  config: Config;
  ownCode: OwnCode;
  /** Every service that it has handed out. */
  readonly services = new Set<Service>();
  readonly #env: Environment;
  readonly #disk: Disk;
  readonly #pool: Pool;
  readonly #adapters: Adapters;
  readonly #taken = new WeakMap<Call, Set<Route>>();
  #configStamp: string;
  /** The file types that are more than one extension. */
  #wholeNames: string[] | undefined;
  readonly #byType = new Map<string, ServerConfig[]>();
  readonly #byFolder = new Map<string, Route[]>();
  readonly #byProject = new Map<string, Route | undefined>();
  readonly #censuses = new Map<string, { listing: string[]; files: Map<Route, string[]> }>();

  constructor(env: Environment, disk: Disk, pool: Pool, adapters: Adapters) {
    this.#env = env;
    this.#disk = disk;
    this.#pool = pool;
    this.#adapters = adapters;
    this.config = loadConfig(disk.root, env);
    this.#configStamp = this.#stampConfig();
    this.ownCode = this.#newOwnCode();
  }

  /** Picks up a changed configuration or trust record, and a build that lets the project's own code run. */
  refresh({ force = false } = {}): void {
    if (force || this.#configStamp !== this.#stampConfig()) {
      this.config = loadConfig(this.#disk.root, this.#env);
      this.#configStamp = this.#stampConfig();
      this.#byType.clear();
      this.#wholeNames = undefined;
      this.#forgetRoutes();
    } else if (this.ownCode.isOutdated()) this.#forgetRoutes();
  }

  /** The routes that `pick` gives, after looking again for their missing servers. The call hears their notices. */
  current(call: Call, pick: () => Route[]): Route[] {
    const taken = this.takenBy(call);
    const hasAppeared = (route: Route) =>
      !taken.has(route) && !route.service && !!this.#resolve(route.config, route.projectRoot, route.isProject)?.service;
    let routes = pick();
    if (routes.some(hasAppeared)) {
      this.#forgetRoutes();
      routes = pick();
    }
    for (const route of routes) taken.add(route);
    return routes;
  }

  /** The routes that a call looked at, whose notices its answer carries. */
  takenBy(call: Call): Set<Route> {
    const taken = this.#taken.get(call) ?? new Set<Route>();
    this.#taken.set(call, taken);
    return taken;
  }

  onDiskChanges(changes: FileChange[]): void {
    // A marker can lie in a subfolder, as in build/compile_commands.json.
    const markers = this.config.servers.flatMap((config) => [
      ...config.rootMarkers.map((marker) => basename(marker)),
      ...(this.#adapters.for(config).inputs?.manifests ?? []),
    ]);
    const mayReroute = ({ path, kind }: FileChange) =>
      kind === "unlisted" || isDependency(this.#disk.root, path) || matchesMarker(markers, basename(path));
    if (changes.some((change) => mayReroute(change) || this.ownCode.dependsOn(change))) this.#forgetRoutes();
  }

  /** The servers of a file in order of preference, one of each group of rivals. */
  routes(path: string): Route[] {
    return this.#routesIn(dirname(path), this.#typeOf(basename(path).toLowerCase()), () =>
      this.config.servers.filter((config) => handlesFile(config, path)),
    );
  }

  /** As `routes`, and also the servers for which the file is a project's manifest. */
  checkers(path: string): Route[] {
    const name = basename(path);
    if (!this.#adapters.isCheckedManifest(name)) return this.routes(path);
    const owns = (config: ServerConfig) =>
      matchesMarker(this.#adapters.for(config).inputs?.checkedManifests ?? [], name);
    return [...this.routes(path), ...this.#routesIn(dirname(path), `/${name}`, () => this.config.servers.filter(owns))];
  }

  /** The workspace's files by the route that they take; with `isWanted`, for those servers alone. */
  census(isWanted: (config: ServerConfig) => boolean = () => true): Map<Route, string[]> {
    const configs = this.config.servers.filter((config) => !config.disabled && isWanted(config));
    const fileTypes = [...new Set(configs.flatMap((config) => config.fileTypes))];
    const listing = this.#disk.files({ key: fileTypes.join(), accepts: (name) => handlesFile({ fileTypes }, name) });
    const key = configs.map(({ name }) => name).join();
    const known = this.#censuses.get(key);
    if (known?.listing === listing) return known.files;
    const files = new Map<Route, string[]>();
    for (const path of listing) {
      for (const route of this.routes(path)) if (isWanted(route.config)) append(files, route, path);
    }
    this.#censuses.set(key, { listing, files });
    return files;
  }

  #routesIn(folder: string, type: string, candidates: () => ServerConfig[]): Route[] {
    if (!this.config.enabled) return [];
    const configs = this.#byType.get(type) ?? candidates().filter((config) => !config.disabled);
    this.#byType.set(type, configs);
    if (configs.length === 0) return [];
    const key = `${folder}\0${type}`;
    const routes = this.#byFolder.get(key) ?? this.#choose(folder, configs);
    this.#byFolder.set(key, routes);
    return routes;
  }

  /** Files of one type have the same candidates. */
  #typeOf(name: string): string {
    this.#wholeNames ??= this.config.servers
      .flatMap((config) => config.fileTypes)
      .filter((type) => !/^\.[^.]+$/.test(type))
      .map((type) => type.toLowerCase());
    return this.#wholeNames.some((type) => name.endsWith(type))
      ? `=${name}`
      : name.slice(Math.max(0, name.lastIndexOf(".")));
  }

  #choose(folder: string, configs: ServerConfig[]): Route[] {
    const chosen = new Map<string, Route>();
    // A dependency outside the workspace is read through the workspace's own servers.
    const start = isInside(this.#disk.root, folder) ? folder : this.#disk.root;
    for (const config of configs) {
      const group = config.group ?? `\0${config.name}`;
      if (chosen.get(group)?.service) continue;
      const marked = findProjectRoot(start, config.rootMarkers, this.#disk.root);
      if (config.requiresMarker && !marked) continue;
      const key = `${config.name}\0${marked}`;
      if (!this.#byProject.has(key))
        this.#byProject.set(key, this.#resolve(config, marked ?? this.#disk.root, !!marked));
      const route = this.#byProject.get(key);
      const earlier = chosen.get(group);
      // A rival that the project itself asks for is not replaced by another when it is missing.
      const mayReplace = route?.service && (!earlier?.config.requiresMarker || earlier.givesWay);
      if (!route || (earlier && !mayReplace)) continue;
      if (earlier?.isWithheld) route.notices = [...new Set([...earlier.notices, ...route.notices])];
      chosen.set(group, route);
    }
    return [...chosen.values()];
  }

  #resolve(config: ServerConfig, projectRoot: string, isProject: boolean): Route | undefined {
    const { root: workspaceRoot, listTracked } = this.#disk;
    const lookup: Lookup = { projectRoot, workspaceRoot, listTracked, env: { ...this.#env, ...config.env } };
    const { ownCode } = this;
    const notices: string[] = [];
    const find = (command: string) => {
      const found = findExecutable(command, lookup);
      if (found.notice) notices.push(found.notice);
      return found.status === "found" ? found.path : undefined;
    };
    const asConfigured = (): Launch | Unavailable => {
      const { args, env, initOptions, settings, installHint } = config;
      const command = find(config.command);
      const rule = codeRuleOf(this.#adapters.programOf(config));
      const withheld = rule && ownCode.withheldBy(rule, projectRoot);
      if (command && withheld) return notStarted(config.name, withheld);
      if (command) return { command, args, root: projectRoot, env, initOptions, settings };
      const next = installHint ? `Install it with: ${installHint}` : "Install it, or correct its command in lsp.json.";
      return { missing: `${config.name} is not installed (${config.command} was not found). ${next}` };
    };
    const adapter = this.#adapters.for(config);
    const request: LaunchRequest = { config, lookup, notices, ownCode, find, asConfigured };
    const launch = adapter.launch ? adapter.launch(request) : asConfigured();
    if (!launch) return undefined;
    const route = { config, projectRoot, isProject, notices };
    const withheld = "missing" in launch ? launch.isWithheld && launch.missing : launch.withheld;
    if (withheld) notices.push(withheld);
    if ("missing" in launch) return { ...route, ...launch };
    const service = this.#pool.get(config, adapter, launch, this.#env);
    this.services.add(service);
    return { ...route, service, ...(service instanceof Server && { server: service }) };
  }

  #forgetRoutes(): void {
    this.#byFolder.clear();
    this.#byProject.clear();
    this.#censuses.clear();
    this.ownCode = this.#newOwnCode();
  }

  #newOwnCode(): OwnCode {
    return new OwnCode(this.#disk.root, this.#env, () => this.#disk.files());
  }

  #stampConfig(): string {
    return this.config.sources.map((path) => signatureOf(path)).join();
  }
}
