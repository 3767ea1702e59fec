import { sep } from "node:path";
import picomatch from "picomatch";
import type {
  ClientCapabilities,
  DidChangeWatchedFilesRegistrationOptions,
  GlobPattern,
  Registration,
  ServerCapabilities,
  SymbolKind,
  TextDocumentFilter,
} from "vscode-languageserver-protocol";
import { isInside } from "../files/paths.ts";
import type { FileChange } from "../files/tree.ts";
import { fromUri } from "./uri.ts";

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

interface Watcher {
  base: string | undefined;
  isRecursive: boolean;
  matches(change: FileChange): boolean;
}

export function globMatcher(glob: string | string[]): (path: string) => boolean {
  const matches = picomatch(glob, { dot: true });
  return (path) => matches(path.replaceAll(sep, "/"));
}

/** What a server can do, whether it said so at the start or registered it since. */
export class Capabilities {
  declared: ServerCapabilities = {};
  readonly #registrations = new Map<string, Registration & { watchers: Watcher[] }>();

  readonly #languageIdOf: (path: string) => string;

  constructor(languageIdOf: (path: string) => string) {
    this.#languageIdOf = languageIdOf;
  }

  /** The options of a method's provider, for one file if it is given; undefined where there is none. */
  options<Options extends object>(method: Feature, path?: string): Partial<Options> | undefined {
    const registered = [...this.#registrations.values()].find(
      (registration) =>
        registration.method === method &&
        (!path || this.#selects(registration.registerOptions?.documentSelector, path)),
    );
    const options = registered ? (registered.registerOptions ?? {}) : PROVIDERS[method](this.declared);
    return options === true ? {} : (options as Partial<Options>) || undefined;
  }

  supports(method: Feature, path?: string): boolean {
    return this.options(method, path) !== undefined;
  }

  get methods(): string[] {
    return (Object.keys(PROVIDERS) as Feature[]).filter((method) => this.supports(method));
  }

  /** Returns the folders that the registration wants watched in depth. */
  register(registration: Registration): string[] {
    const watchers =
      registration.method === "workspace/didChangeWatchedFiles" ? watchersOf(registration.registerOptions) : [];
    this.#registrations.set(registration.id, { ...registration, watchers });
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

  #selects(selector: (string | TextDocumentFilter)[] | null | undefined, path: string): boolean {
    const fits = (filter: string | TextDocumentFilter) => {
      const { language, scheme, pattern } = typeof filter === "string" ? { language: filter } : filter;
      return (
        (scheme ?? "file") === "file" &&
        (!language || language === this.#languageIdOf(path)) &&
        patternOf(pattern ?? "**").matches(path)
      );
    };
    return selector?.some(fits) ?? true;
  }
}

function patternOf(glob: GlobPattern) {
  const { baseUri, pattern } = typeof glob === "string" ? { baseUri: undefined, pattern: glob } : glob;
  const base = baseUri && fromUri(typeof baseUri === "string" ? baseUri : baseUri.uri);
  const fits = globMatcher(pattern || "**");
  const matches = (path: string) => (base ? isInside(base, path) && fits(path.slice(base.length + 1)) : fits(path));
  return { base, isRecursive: pattern.startsWith("**"), matches };
}

function watchersOf(options: DidChangeWatchedFilesRegistrationOptions | undefined): Watcher[] {
  return (options?.watchers ?? []).map(({ globPattern, kind = 7 }) => {
    const pattern = patternOf(globPattern);
    return { ...pattern, matches: ({ path, type }) => (kind & WATCH_KINDS[type]) !== 0 && pattern.matches(path) };
  });
}
