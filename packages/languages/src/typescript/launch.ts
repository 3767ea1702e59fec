import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import { untrustedReason } from "#lsp-client/config/executables.ts";
import { ancestors, canonical } from "#lsp-client/files/paths.ts";
import { readSource } from "#lsp-client/files/text.ts";
import type { Launch, LaunchRequest, Unavailable } from "#lsp-client/servers/launch.ts";
import { layered } from "#lsp-client/servers/launch.ts";
import { typescriptBehindLoader, withheldLoader } from "./plug-and-play.ts";

interface Installation {
  folder: string;
  version: string;
  /** The native program of version 7 and later, or the script of older ones. */
  compiler: string;
  isNative: boolean;
  /** The script of Yarn's Plug'n'Play that it runs under. */
  loader?: string;
}

/** The folder of a package that comes with Sextant. */
export function bundled(name: string): string {
  return dirname(createRequire(import.meta.url).resolve(`${name}/package.json`));
}

/** Servers written for Node run on it where there is one, also when Sextant runs on Bun. */
export function nodeProgram({ find }: LaunchRequest): string {
  return (process.versions.bun && find("node")) || process.execPath;
}

function installationAt(link: string): Installation | undefined {
  const folder = canonical(link);
  const { name, version } = parse(readSource(join(folder, "package.json"))?.text ?? "") ?? {};
  if (typeof version !== "string") return undefined;
  if (Number.parseInt(version, 10) < 7)
    return { folder, version, compiler: join(folder, "lib", "tsc.js"), isNative: false };
  // The `tsc` script only starts this program, at the price of a Node process.
  const platformPackage = `@typescript/${String(name).split("/").at(-1)}-${process.platform}-${process.arch}`;
  const program = join("node_modules", platformPackage, "lib", process.platform === "win32" ? "tsc.exe" : "tsc");
  const compiler = [...ancestors(folder)].map((above) => join(above, program)).find(existsSync);
  return compiler ? { folder, version, compiler, isNative: true } : undefined;
}

/** The project's own TypeScript, found as Node would find it; else the bundled one. */
export function typescriptOf(request: LaunchRequest): Installation | undefined {
  const { lookup, notices } = request;
  const behindLoader = typescriptBehindLoader(request);
  const standIn = behindLoader && installationAt(behindLoader.folder);
  if (standIn) return { ...standIn, loader: behindLoader.loader };
  for (const folder of ancestors(lookup.projectRoot)) {
    const installation = installationAt(join(folder, "node_modules", "typescript"));
    if (!installation) continue;
    const reason =
      untrustedReason(join(folder, "node_modules", "typescript", "package.json"), lookup) ??
      untrustedReason(installation.compiler, lookup);
    if (!reason) return installation;
    notices.push(reason);
  }
  return installationAt(bundled("typescript"));
}

const NO_TYPESCRIPT = {
  missing: "TypeScript has no program for this platform. Reinstall Sextant with its optional dependencies.",
};

// Type acquisition downloads packages. Style checks are errors to the compiler, and so here.
const PREFERENCES = { disableAutomaticTypeAcquisition: true, reportStyleChecksAsWarnings: false };

/** One server takes the whole workspace, so that it can search all of its projects. */
function launchOf(
  request: LaunchRequest,
  typescript: Installation,
  own: Omit<Launch, "root" | "env">,
): Launch | Unavailable {
  const { config, lookup } = request;
  const custom = config.customCommand ? request.asConfigured() : undefined;
  if (custom && "missing" in custom) return custom;
  const { compiler, version, isNative, loader } = typescript;
  return {
    command: custom?.command ?? own.command,
    args: custom?.args ?? [...own.args, ...config.args],
    root: lookup.workspaceRoot,
    env: config.env,
    initOptions: layered(config.initOptions, own.initOptions),
    settings: layered(own.settings, config.settings),
    toolchain: {
      compiler,
      version,
      node: isNative ? undefined : nodeProgram(request),
      loader,
      loaderWithheld: withheldLoader(request),
    },
    programs: [compiler],
  };
}

export function launchNative(request: LaunchRequest): Launch | Unavailable | undefined {
  const typescript = typescriptOf(request);
  if (!typescript) return NO_TYPESCRIPT;
  if (!typescript.isNative && !request.config.customCommand) return undefined;
  return launchOf(request, typescript, {
    command: typescript.compiler,
    args: [],
    // Warnings and worse: below that it logs pages for each request.
    initOptions: { logVerbosity: 4, disablePushDiagnostics: true },
    settings: {
      "js/ts": { ...PREFERENCES, tsserver: { automaticTypeAcquisition: { enabled: false } } },
      typescript: PREFERENCES,
    },
  });
}

/** Under Plug'n'Play, the crash that file events cause can be prevented only from 5.5, whose tsserver is a library. */
export function takesFileEvents({
  version = "",
  loader,
}: {
  version?: string | undefined;
  loader?: string | undefined;
}): boolean {
  const [major = 0, minor = 0, patch = 0] = version.split(".").map((part) => Number.parseInt(part, 10));
  return major * 10_000 + minor * 100 + patch >= (loader ? 50_500 : 50_404);
}

export function launchWrapper(request: LaunchRequest): Launch | Unavailable | undefined {
  const typescript = typescriptOf(request);
  if (!typescript) return NO_TYPESCRIPT;
  if (typescript.isNative && !request.config.customCommand) {
    return {
      missing:
        "typescript-language-server needs TypeScript 6 or older in the project. Install one, or enable typescript-native.",
    };
  }
  const tsserver = {
    ...(!typescript.isNative && { path: join(typescript.folder, "lib", "tsserver.js") }),
    // The syntax server answers from the open file alone while the project loads.
    useSyntaxServer: "never",
    // Its own watchers are up to a second late.
    useClientFileWatcher: takesFileEvents(typescript),
  };
  return launchOf(request, typescript, {
    command: nodeProgram(request),
    args: [join(bundled("typescript-language-server"), "lib", "cli.mjs")],
    initOptions: {
      disableAutomaticTypingAcquisition: true,
      tsserver,
      preferences: { includePackageJsonAutoImports: "auto" },
    },
  });
}
