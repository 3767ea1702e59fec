export type Environment = Readonly<Record<string, string | undefined>>;

/** One server after every layer is merged. */
export interface ServerConfig {
  name: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  /** Extensions with their dot, exact base names, `#!` and a script's interpreter, or `*`. */
  fileTypes: string[];
  /** Names or globs of entries that mark a project's root. The nearest folder that holds one is the root. */
  rootMarkers: string[];
  /** One id for all of its files, or one for each file type. */
  languageId?: string | Record<string, string>;
  initOptions?: Record<string, unknown>;
  settings?: Record<string, unknown>;
  /** Adds diagnostics, fixes and formatting, and is never asked for navigation. */
  isLinter: boolean;
  disabled: boolean;
  /** Serves documents, data or glue: left out of whole-workspace answers, and not missed when it is absent. */
  secondary: boolean;
  /** Serves only files that have one of its root markers above them. */
  requiresMarker: boolean;
  /** Servers of one group are rivals: for a file, only the first that applies and is installed starts. */
  group?: string;
  /** File types whose symbols this server's files can use, as a `.vue` file uses a `.ts` file's. */
  uses: string[];
  /** Whether a user's or project's layer gave it another command than the default one. */
  customCommand: boolean;
  /** The exact command that installs it, to be shown when it is missing. */
  installHint?: string;
}

/** Something in the configuration that did not take effect: a broken file, an unknown key, a part not trusted. */
export interface ConfigNotice {
  message: string;
  /** The servers whose answers it affects; undefined means all. */
  servers?: string[];
}

export interface Config {
  enabled: boolean;
  idleTimeoutMs: number;
  /** In order of preference. */
  servers: ServerConfig[];
  notices: ConfigNotice[];
  /** Every path whose creation, change or removal would alter the result, the trust record included. */
  sources: string[];
}

/** Where a program is looked for. */
export interface Lookup {
  projectRoot: string;
  workspaceRoot: string;
  env: Environment;
  /** Gives the tracked files at or under a path, in place of asking git each time. */
  listTracked?: (path: string, workspaceRoot: string) => string[];
}

/** `notice` names a nearer program that was passed over for want of trust. */
export type Executable = { status: "found"; path: string; notice?: string } | { status: "missing"; notice?: string };

/** How a user builds a project or installs its dependencies, and so consents to its code. */
export interface Build {
  /** Globs, from a project's folder, of what that leaves behind and no language server writes. */
  evidence: string[];
  /** What the user does, to complete "the user": "runs `cargo build`". */
  action?: string;
  /** For a build whose output lies outside the repository. */
  isDoneElsewhere?(): boolean;
}

/** Which of a project's files a program runs as code. Each glob applies in and below the project, and above it. */
export interface CodeRule extends Build {
  files?: string[];
  /** Data files that are code only when they have one of these keys, at any depth. */
  keys?: Record<string, string[]>;
}
