import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import glob from "fast-glob";
import { Cached, CachedByKey } from "#lsp-client/cached.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { FileChange } from "#lsp-client/files/tree.ts";
import type { Effect } from "#lsp-client/servers/parts.ts";
import type { Server } from "#lsp-client/servers/server.ts";
import { type LocalPackage, MANIFEST, manifestIn, manifestsFrom, packageOf } from "./cargo-manifests.ts";
import { discard } from "./discard.ts";

export function cargoOf(server: Server): string {
  return server.launch.toolchain?.cargo ?? "cargo";
}

export function scratchOf(server: Server): string {
  return server.launch.toolchain?.scratch ?? "";
}

/** The entries of a target folder that match, for the host and for any other platform. */
export function inTarget(target: string, pattern: string): string[] {
  if (!existsSync(target)) return [];
  return glob.sync([`debug/${pattern}`, `*/debug/${pattern}`], { cwd: target, onlyFiles: false, absolute: true });
}

/** Cargo's first layout names a package's folder `name-hash`. Its second, from 1.99, has `name/hash/purpose`. */
function packageNameOf(folder: string): string {
  const isOfSecondLayout = ["fingerprint", "run"].includes(basename(folder));
  return isOfSecondLayout ? basename(dirname(dirname(folder))) : basename(folder).replace(/-\w+$/, "");
}

/** Has cargo build these packages again, whatever the times of their files say. */
export function dropFingerprints(target: string, packages: LocalPackage[]): void {
  const names = new Set(packages.map(({ name }) => name));
  if (names.size === 0) return;
  const folders = inTarget(target, "{.fingerprint/*,build/*/*/fingerprint}");
  discard(
    folders.filter((folder) => names.has(packageNameOf(folder))),
    target,
  );
}

/** Has these packages' build scripts run again, with an empty `OUT_DIR`. */
export function dropOutputs(target: string, packages: LocalPackage[]): void {
  const names = new Set(packages.map(({ name }) => name));
  const isTheirs = (out: string) =>
    names.has(packageNameOf(dirname(out))) || names.has(basename(resolve(out, "../..")));
  discard(inTarget(target, "{build/*/out,build/*/*/out}").filter(isTheirs), target);
  dropFingerprints(target, packages);
}

/** The workspace's packages and all that they take by path, whose folders are watched from here on. */
function findLocalPackages(server: Server): LocalPackage[] {
  const { root, disk } = server;
  const own = disk.filesUnder(root).filter((path) => basename(path) === MANIFEST);
  const isVendored = (folder: string) => existsSync(join(folder, ".cargo-checksum.json"));
  const starts = [root, ...own.map(dirname).filter((folder) => !isVendored(folder))];
  return [...manifestsFrom(starts, manifestIn)].flatMap(([folder, manifest]) => {
    const path = join(folder, MANIFEST);
    if (folder === root || existsSync(path)) disk.adopt(folder, { always: true });
    else if (!isInside(disk.root, folder)) disk.poll(path);
    return (manifest && packageOf(manifest, folder, existsSync)) ?? [];
  });
}

/** What a Cargo workspace's build reads. */
export class CargoInputs {
  /** The files that the last check compiled, those of `include!` and `include_str!` too. */
  readonly compiled = new Set<string>();
  readonly #server: Server;
  readonly #packages = new Cached<LocalPackage[]>();
  readonly #scriptOutputs = new Cached<string[]>();
  readonly #declared = new CachedByKey<string[]>();

  constructor(server: Server) {
    this.#server = server;
  }

  get packages(): LocalPackage[] {
    return this.#packages.once(() => findLocalPackages(this.#server));
  }

  /** The packages with code that runs during a build, and may read any file. */
  get generators(): LocalPackage[] {
    return this.packages.filter(({ buildScript, isMacro }) => buildScript || isMacro);
  }

  /** rust-analyzer runs build scripts and builds macros only when it starts, and cargo goes by modification times. */
  effectOf({ path, kind }: FileChange, mayBeOutput: (isDeclared: boolean) => boolean): Effect | undefined {
    const server = this.#server;
    if (server.lastUsedAt === 0 && !server.isHeld) return undefined;
    if (/[\\/]\.cargo[\\/]config(\.toml)?$/.test(path)) return "restart";
    const isCode = server.handles(path);
    // What its own build scripts write at each start must not start it again.
    if (isInside(scratchOf(server), path)) return isCode || kind === "unlisted" ? "update" : undefined;
    const isBuiltFrom = (local: LocalPackage) => {
      if (server.running && (path === local.buildScript || (local.isMacro && isCode && isInside(local.folder, path))))
        return true;
      if (!local.buildScript) return false;
      const inputs = this.#declaredBy(local);
      if (mayBeOutput(inputs.includes(path))) return false;
      if (inputs.includes(path)) return !isCode || !!server.running;
      // A script that names nothing depends on its whole package.
      const folders = inputs.length > 0 ? inputs : server.disk.isIgnored(path) ? [] : [local.folder];
      return !isCode && folders.some((folder) => isInside(folder, path));
    };
    if (kind === "file" && this.packages.some(isBuiltFrom)) return "restart";
    return !isCode && this.compiled.has(path) ? "update" : undefined;
  }

  /** The paths that a package's build script named in `rerun-if-changed` when it last ran. */
  #declaredBy({ name, folder }: LocalPackage): string[] {
    const { version } = this.#server.disk;
    const outputs = this.#scriptOutputs.get(version, () =>
      ["check", "analyzer"].flatMap((target) =>
        inTarget(join(scratchOf(this.#server), target), "{build/*/output,build/*/*/run/stdout}"),
      ),
    );
    return this.#declared.get(folder, version, () =>
      outputs
        .filter((output) => packageNameOf(dirname(output)) === name)
        .flatMap((output) => readSource(output)?.text.match(/(?<=^cargo::?rerun-if-changed=).+/gm) ?? [])
        .map((path) => resolve(folder, path)),
    );
  }
}
