import { dirname, join, relative, resolve, sep } from "node:path";
import glob from "fast-glob";
import { isMap } from "#lsp-client/collections.ts";
import { valuesOfKey } from "#lsp-client/config/data.ts";
import { homeFolder } from "#lsp-client/config/folders.ts";
import type { OwnCode } from "#lsp-client/config/own-code.ts";
import type { Build, Environment, Lookup } from "#lsp-client/config/types.ts";
import { ancestors, canonical, isInside } from "#lsp-client/files/paths.ts";
import { readSource } from "#lsp-client/files/text.ts";
import { MANIFEST, type Manifest, manifestsFrom, packageOf } from "./cargo-manifests.ts";

/** Settings of Cargo's that name no program. An alias cannot replace a built-in command. */
const INERT_SETTINGS = [
  ...["alias", "cargo-new", "doc", "future-incompat-report", "http", "install", "net", "profile", "resolver", "term"],
  ...["build.build-dir", "build.incremental", "build.jobs", "build.target", "build.target-dir"],
];

/** Settings that only a build acts on, or that the environment of `Restriction` overrides. */
const OVERRIDDEN_SETTINGS = [
  ...["env", "patch", "paths", "registries", "registry", "source", "target"],
  ...["build.rustc", "build.rustc-wrapper", "build.rustc-workspace-wrapper", "build.rustflags"],
  ...["build.rustdoc", "build.rustdocflags"],
];

/** Variables in `[env]` that choose no program and no library. Cargo's own reach only what it runs. */
const INERT_VARIABLE = /^(RUST_(LOG\w*|(LIB_)?BACKTRACE|MIN_STACK|TEST_\w+)|\w+_DEPLOYMENT_TARGET|CARGO_(?!HOME$)\w+)$/;
/** Variables that an empty value would not turn off, or that a `Restriction` gives another meaning. */
const UNMASKABLE_VARIABLE = /^(RUSTUP_.*|CARGO_HOME|.*\W.*|)$/i;

/** They can name any program for rust-analyzer to run, and no option of its own turns them off. */
const ANALYZER_FILES = ["rust-project.json", ".rust-project.json", "rust-analyzer.toml", ".rust-analyzer.toml"];

/** How Rust's tools run while a clone's own code may not. */
export interface Restriction {
  reason: string;
  /** Keeps cargo and rustup from the programs that the project names. Undefined where nothing can. */
  env: Record<string, string> | undefined;
}

/** Undefined if the Cargo workspace at `root` has no code of its own for the toolchain to run, or that code may run. */
export function restrictionOf(root: string, rustc: string, lookup: Lookup, ownCode: OwnCode): Restriction | undefined {
  if (ownCode.isTrusted) return undefined;
  const starts = loadedFolders(root, lookup, ownCode);
  const configs = cargoConfigs([root, ...starts], lookup, ownCode);
  const exceeding = (allowed: string[]) =>
    configs.filter((path) => !settingsOf(ownCode.data(path, ".toml"))?.every((key) => allowed.includes(key)));
  const toolchains = ownCode
    .find(root, ["rust-toolchain", "rust-toolchain.toml"])
    .filter((path) => namesPath(path, ownCode));
  const analyzerFiles = ownCode.find(root, ANALYZER_FILES);
  const files = [...packageCode(starts, ownCode), ...exceeding(INERT_SETTINGS), ...toolchains, ...analyzerFiles];
  const reason = ownCode.withheld(files, cargoBuild(root, configs, lookup, ownCode), root);
  if (!reason) return undefined;
  if (analyzerFiles.length > 0 || exceeding([...INERT_SETTINGS, ...OVERRIDDEN_SETTINGS]).length > 0)
    return { reason, env: undefined };
  const variables = configs.flatMap((path) => variablesOf(ownCode.data(path, ".toml")));
  const env = {
    // Cargo leaves a variable that is already set as it is.
    ...Object.fromEntries(variables.map(([name]) => [name, lookup.env[name] ?? ""])),
    RUSTC: lookup.env.RUSTC || rustc,
    RUSTC_WRAPPER: "",
    RUSTC_WORKSPACE_WRAPPER: "",
    RUSTFLAGS: lookup.env.RUSTFLAGS ?? "",
    ...(toolchains.length > 0 && { RUSTUP_TOOLCHAIN: usersToolchain(lookup.env, ownCode) }),
  };
  return { reason, env };
}

/** Cargo looks for a workspace above the root. Without a manifest there, rust-analyzer also looks one folder down. */
function loadedFolders(root: string, { workspaceRoot }: Lookup, ownCode: OwnCode): string[] {
  const above = [...ancestors(root, workspaceRoot)].filter((folder) => ownCode.exists(join(folder, MANIFEST)));
  const mayBeWorkspace = (folder: string) => {
    const manifest = ownCode.data(join(folder, MANIFEST)) as Manifest | undefined;
    return !manifest || !!manifest.workspace;
  };
  const below = above[0] === root ? [] : ownCode.find(root, [MANIFEST]).map(dirname);
  return [
    ...above.filter((folder, index) => index === 0 || mayBeWorkspace(folder)),
    ...below.filter((folder) => dirname(folder) === root),
  ];
}

/** Build scripts, and the manifests of macro crates, of packages with unstable features, and those that do not parse. */
function packageCode(starts: string[], ownCode: OwnCode): string[] {
  // A new member changes no manifest, only what a pattern in one matches.
  ownCode.watch([MANIFEST]);
  const manifests = manifestsFrom(starts, (folder) => ownCode.data(join(folder, MANIFEST)) as Manifest | undefined);
  return [...manifests].flatMap(([folder, manifest]) => {
    const path = join(folder, MANIFEST);
    if (!manifest) return ownCode.exists(path) ? [path] : [];
    const { buildScript, isMacro } = packageOf(manifest, folder, (script) => ownCode.exists(script)) ?? {};
    return [...(buildScript ? [buildScript] : []), ...(isMacro || manifest["cargo-features"] ? [path] : [])];
  });
}

function configsIn(cargoFolder: string): string[] {
  return ["config.toml", "config"].map((name) => join(cargoFolder, name));
}

function cargoConfigs(folders: string[], { workspaceRoot }: Lookup, ownCode: OwnCode): string[] {
  const above = new Set(folders.flatMap((folder) => [...ancestors(folder, workspaceRoot)]));
  return [...above].flatMap((folder) => configsIn(join(folder, ".cargo"))).filter((path) => ownCode.exists(path));
}

/** Undefined for a file that does not parse. */
function settingsOf(config: unknown): string[] | undefined {
  if (!isMap(config)) return undefined;
  const { build = {}, env: _, ...others } = config;
  const isImposed = ([name, value]: [string, unknown]) =>
    UNMASKABLE_VARIABLE.test(name) || (isMap(value) && !!value.force);
  return [
    ...Object.keys(others),
    ...Object.keys(build ?? {}).map((key) => `build.${key}`),
    ...variablesOf(config).map((variable) => (isImposed(variable) ? "imposed env" : "env")),
  ];
}

/** The entries of `[env]` that could make a tool load other code, as `LD_PRELOAD` does. */
function variablesOf(config: unknown): [name: string, value: unknown][] {
  const table = isMap(config) && isMap(config.env) ? config.env : {};
  return Object.entries(table).filter(([name]) => !INERT_VARIABLE.test(name));
}

/** The older form of the file is one line, with a toolchain's name or its path. */
function namesPath(toolchainFile: string, ownCode: OwnCode): boolean {
  const data = ownCode.data(toolchainFile, ".toml");
  const names = data ? valuesOfKey(data, "channel") : [readSource(toolchainFile)?.text ?? "/"];
  const isName = (name: unknown) => /^\w[\w.-]*$/.test(String(name).trim());
  return valuesOfKey(data, "path").length > 0 || !names.every(isName);
}

function usersToolchain(env: Environment, ownCode: OwnCode): string {
  const settings = ownCode.data(join(env.RUSTUP_HOME || join(homeFolder(env), ".rustup"), "settings.toml"));
  return env.RUSTUP_TOOLCHAIN || String(valuesOfKey(settings, "default_toolchain")[0] ?? "stable");
}

function cargoBuild(root: string, configs: string[], { env, workspaceRoot }: Lookup, ownCode: OwnCode): Build {
  const usersConfigs = configsIn(env.CARGO_HOME || join(homeFolder(env), ".cargo"));
  const configured = [...configs, ...usersConfigs].flatMap((path) =>
    valuesOfKey(ownCode.data(path, ".toml"), "target-dir").map((name) => resolve(path, "..", "..", String(name))),
  );
  const variables = [env.CARGO_TARGET_DIR, env.CARGO_BUILD_TARGET_DIR].flatMap((name) =>
    name ? resolve(root, name) : [],
  );
  const targets = [...variables, ...configured];
  const own = targets.filter((target) => isInside(root, target)).map((target) => relative(root, target));
  return {
    action: "runs `cargo build`",
    evidence: [
      "target/CACHEDIR.TAG",
      ...["target", ...own.filter(Boolean).map((name) => glob.convertPathToPattern(name))].flatMap((target) => [
        `${target}/*/.cargo-lock`,
        `${target}/*/*/.cargo-lock`,
      ]),
    ],
    isDoneElsewhere: () =>
      targets.some((target) => !isInside(workspaceRoot, canonical(target)) && wasBuiltFrom(target, root)),
  };
}

/** A target folder may serve many projects. Beside each thing that it builds, Cargo lists its sources by full path. */
function wasBuiltFrom(target: string, root: string): boolean {
  const lists = glob.sync(["{debug,release}/*.d", "*/{debug,release}/*.d"], {
    cwd: target,
    absolute: true,
    suppressErrors: true,
  });
  const sourceInRoot = ` ${join(root, sep).replaceAll(" ", "\\ ")}`;
  return lists.some((list) => readSource(list)?.text.includes(sourceInRoot));
}
