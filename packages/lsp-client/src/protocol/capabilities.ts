import { sep } from "node:path";
import picomatch from "picomatch";
import type {
  ClientCapabilities,
  DiagnosticOptions,
  DidChangeWatchedFilesRegistrationOptions,
  Registration,
  ServerCapabilities,
  SymbolKind,
  TextDocumentFilter,
} from "vscode-languageserver-protocol";
import type { FileChange } from "../files/tree.ts";
import { patternOf } from "./glob.ts";

const dynamic = { dynamicRegistration: true };
const linked = { ...dynamic, linkSupport: true };
const symbolKind = { valueSet: Array.from({ length: 26 }, (_, index) => (index + 1) as SymbolKind) };
const diagnosticParts = { relatedInformation: true, tagSupport: { valueSet: [1, 2] as (1 | 2)[] }, dataSupport: true };

export const CLIENT_CAPABILITIES: ClientCapabilities = {
  // Offered a choice, several servers pick UTF-8.
  general: { positionEncodings: ["utf-16"] },
  window: { workDoneProgress: true },
  workspace: {
    applyEdit: true,
    configuration: true,
    workspaceFolders: true,
    workspaceEdit: {
      documentChanges: true,
      resourceOperations: ["create", "rename", "delete"],
      failureHandling: "transactional",
    },
    didChangeConfiguration: dynamic,
    didChangeWatchedFiles: { ...dynamic, relativePatternSupport: true },
    symbol: { ...dynamic, symbolKind },
    executeCommand: dynamic,
    fileOperations: { ...dynamic, willRename: true, didRename: true },
  },
  textDocument: {
    synchronization: { didSave: true },
    publishDiagnostics: { ...diagnosticParts, versionSupport: true },
    diagnostic: { ...dynamic, ...diagnosticParts },
    hover: { ...dynamic, contentFormat: ["markdown", "plaintext"] },
    definition: linked,
    typeDefinition: linked,
    implementation: linked,
    references: dynamic,
    documentSymbol: { ...dynamic, symbolKind, hierarchicalDocumentSymbolSupport: true },
    callHierarchy: dynamic,
    formatting: dynamic,
    rename: { ...dynamic, prepareSupport: true },
    codeAction: {
      ...dynamic,
      codeActionLiteralSupport: { codeActionKind: { valueSet: ["", "quickfix", "refactor", "source"] } },
      isPreferredSupport: true,
      disabledSupport: true,
      dataSupport: true,
      resolveSupport: { properties: ["edit"] },
    },
  },
};

const PROVIDERS = {
  "textDocument/diagnostic": (it) => it.diagnosticProvider,
  "textDocument/definition": (it) => it.definitionProvider,
  "textDocument/typeDefinition": (it) => it.typeDefinitionProvider,
  "textDocument/implementation": (it) => it.implementationProvider,
  "textDocument/references": (it) => it.referencesProvider,
  "textDocument/hover": (it) => it.hoverProvider,
  "textDocument/documentSymbol": (it) => it.documentSymbolProvider,
  "textDocument/prepareCallHierarchy": (it) => it.callHierarchyProvider,
  "textDocument/rename": (it) => it.renameProvider,
  "textDocument/codeAction": (it) => it.codeActionProvider,
  "textDocument/formatting": (it) => it.documentFormattingProvider,
  "textDocument/didSave": (it) => typeof it.textDocumentSync === "object" && it.textDocumentSync?.save,
  "workspace/symbol": (it) => it.workspaceSymbolProvider,
  "workspace/executeCommand": (it) => it.executeCommandProvider,
  "workspace/willRenameFiles": (it) => it.workspace?.fileOperations?.willRename,
  "workspace/didRenameFiles": (it) => it.workspace?.fileOperations?.didRename,
} satisfies Record<string, (capabilities: ServerCapabilities) => unknown>;

/** The methods that a server may or may not offer. */
export type Feature = keyof typeof PROVIDERS;

const WATCH_KINDS = { created: 1, changed: 2, deleted: 4 };
const ALL_KINDS = 7;

interface Watcher {
  base: string | undefined;
  isRecursive: boolean;
  matches(change: FileChange): boolean;
}

/** For the globs of users and of projects. Those of servers follow the protocol: see glob.ts. */
export function globMatcher(glob: string | string[]): (path: string) => boolean {
  const matches = picomatch(glob, { dot: true });
  return (path) => matches(path.replaceAll(sep, "/"));
}

/** What a server can do, whether it said so at the start or registered it since. */
export class Capabilities {
  declared: ServerCapabilities = {};
  readonly #registrations = new Map<string, Registration & { watchers: Watcher[]; selects(path: string): boolean }>();

  readonly #root: string;
  readonly #languageIdOf: (path: string) => string;

  constructor(root: string, languageIdOf: (path: string) => string) {
    this.#root = root;
    this.#languageIdOf = languageIdOf;
  }

  /** The options of each of a method's providers, for one file if it is given. */
  providers<Options extends object>(method: Feature, path?: string): Partial<Options>[] {
    const registered = [...this.#registrations.values()]
      .filter((registration) => registration.method === method && (!path || registration.selects(path)))
      .map(({ registerOptions }) => registerOptions ?? {});
    const declared = PROVIDERS[method](this.declared);
    return declared ? [...registered, declared === true ? {} : declared] : registered;
  }

  /** Those of the first provider; undefined where there is none. */
  options<Options extends object>(method: Feature, path?: string): Partial<Options> | undefined {
    return this.providers<Options>(method, path)[0];
  }

  supports(method: Feature, path?: string): boolean {
    return this.options(method, path) !== undefined;
  }

  /** Whether it has said that a file's diagnostics depend on no other file. */
  get checksFilesAlone(): boolean {
    const providers = this.providers<DiagnosticOptions>("textDocument/diagnostic");
    return providers.length > 0 && providers.every(({ interFileDependencies }) => interFileDependencies === false);
  }

  get methods(): string[] {
    return (Object.keys(PROVIDERS) as Feature[]).filter((method) => this.supports(method));
  }

  /** Returns the folders that the registration wants watched in depth. */
  register(registration: Registration): string[] {
    const watchers =
      registration.method === "workspace/didChangeWatchedFiles"
        ? watchersOf(registration.registerOptions, this.#root)
        : [];
    const selects = this.#selectorOf(registration.registerOptions?.documentSelector);
    this.#registrations.set(registration.id, { ...registration, watchers, selects });
    return watchers.flatMap(({ base, isRecursive }) => (base && isRecursive ? [base] : []));
  }

  unregister(id: string): void {
    this.#registrations.delete(id);
  }

  watches(change: FileChange): boolean {
    for (const { watchers } of this.#registrations.values())
      if (watchers.some((watcher) => watcher.matches(change))) return true;
    return false;
  }

  #selectorOf(selector: (string | TextDocumentFilter)[] | null | undefined): (path: string) => boolean {
    const filters = selector?.map((filter) => {
      const { language, scheme, pattern } = typeof filter === "string" ? { language: filter } : filter;
      const { matches } = patternOf(pattern ?? "**", this.#root);
      return (path: string) =>
        ["file", "*"].includes(scheme ?? "*") &&
        [this.#languageIdOf(path), "*"].includes(language || "*") &&
        matches(path);
    });
    return (path) => filters?.some((fits) => fits(path)) ?? true;
  }
}

function watchersOf(options: DidChangeWatchedFilesRegistrationOptions | undefined, root: string): Watcher[] {
  return (options?.watchers ?? []).map(({ globPattern, kind }) => {
    const pattern = patternOf(globPattern, root);
    return {
      ...pattern,
      matches: ({ path, type }) => ((kind ?? ALL_KINDS) & WATCH_KINDS[type]) !== 0 && pattern.matches(path),
    };
  });
}

/** A method's name without the prefix that most of them share. */
export function shortName(method: string): string {
  return method.replace(/^textDocument\//, "");
}
