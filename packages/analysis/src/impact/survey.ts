import { isDependency } from "#lsp-client/files/paths.ts";
import { isLarge } from "../index/code-index.ts";
import { PARSED_BYTES } from "../index/link-table.ts";
import type { Language } from "../language.ts";
import { type Pause, pacer } from "../pacing.ts";
import type { Import } from "../syntax/facts.ts";
import { partsBelow } from "../syntax/module-paths.ts";
import type { Resolution } from "../syntax/modules.ts";
import type { Scope } from "../workspace.ts";
import type { CodeFile, Site, Unit } from "./code-file.ts";
import { CodeFiles } from "./code-files.ts";
import type { EntryRules, TestRules } from "./rules.ts";

const TEST_FOLDERS = ["test", "tests", "__tests__", "__mocks__", "spec", "testdata", "e2e", "test-dts"];

/** For a language without rules of its own. What stands before a signature is an attribute, which may register it. */
const GENERAL_RULES: EntryRules = {
  hasImplicitReceiver: true,
  selves: "this self $this",
  constructors: "initialize __construct init",
  protocols: "__* initialize_* method_missing respond_to_missing?",
  serializesPrivateFields: true,
  isEntryPoint: ({ declaration: { name, whole, signature } }) =>
    name.toLowerCase() === "main" || whole.start < signature.start,
};

/** Computes each key's value once. */
export function memoized<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => {
    if (!values.has(key)) values.set(key, compute(key));
    return values.get(key) as Value;
  };
}

/** One call's reading of the workspace: its parsed files, where their imports lead, and their languages' rules. */
export class Survey {
  readonly scope: Scope;
  readonly files: CodeFiles;
  readonly pause: Pause;
  readonly #sites = new Map<unknown, Map<string, Site[]>>();

  constructor(scope: Scope) {
    this.scope = scope;
    this.pause = pacer(scope.call);
    this.files = scope.workspace.cache(CodeFiles);
    this.files.trim();
  }

  readonly #languageOf = memoized((path: string) => this.scope.workspace.languageOfFile(path));
  // Components and scripts share their rules, and so also what those remember.
  readonly #entryRules = memoized((make: Language["entries"]) => make?.(this.scope.workspace) ?? GENERAL_RULES);
  readonly #testRules = memoized((make: Language["tests"]) => make?.(this.scope.workspace));
  readonly #isOwn = memoized((path: string) => {
    const { root, disk } = this.scope.workspace;
    return !isDependency(root, path) && !disk.isIgnored(path);
  });

  readonly isTestFile = memoized((path: string) => this.#isOwn(path) && !!this.testRulesOf(path)?.isTestFile(path));

  /** Whether all of a file is tests, or there for them. */
  readonly isForTests = memoized((path: string) => {
    const folders = partsBelow(this.scope.workspace.root, path).slice(0, -1);
    const rules = this.testRulesOf(path);
    return (
      folders.some((name) => TEST_FOLDERS.includes(name)) || (!rules?.hasInlineTests?.(path) && this.isTestFile(path))
    );
  });

  /** The files that may import this one. */
  readonly importersOf = memoized((path: string) =>
    this.scope.workspace.code.imports.dependents([path], 1).filter(this.#isOwn),
  );

  file(path: string): CodeFile | undefined {
    return this.#isOwn(path) ? this.files.get(path) : undefined;
  }

  rulesOf(path: string): EntryRules {
    return this.#entryRules(this.#languageOf(path)?.entries);
  }

  testRulesOf(path: string): TestRules | undefined {
    return this.#testRules(this.#languageOf(path)?.tests);
  }

  isTestCode(unit: Unit): boolean {
    return this.isForTests(unit.file.path) || !!this.testRulesOf(unit.file.path)?.isTestCode?.(unit);
  }

  /** The files whose code holds a word, in the language of `home` and those that import from it. */
  holding(word: string, home: string): CodeFile[] {
    const family = this.#familyOf(home);
    this.scope.call.footprint.words.add(word);
    return this.files.holding(word, (path) => this.#familyOf(path) === family && this.#isOwn(path));
  }

  /** Reads the large ones among a word's `holders` ahead, so that `sitesOf` holds up no other call. */
  async prepareSitesOf(word: string, home: string, holders: string[]): Promise<void> {
    for (const path of holders.filter((each) => isLarge(each, PARSED_BYTES))) {
      await this.scope.workspace.code.parseLarge(this.scope.call, [path]);
      if (this.#familyOf(path) !== this.#familyOf(home) || !this.#isOwn(path)) continue;
      await (await this.files.getLarge(path, this.pause))?.prepareSitesOf(word, this.pause);
    }
  }

  sitesOf(word: string, home: string): Site[] {
    const family = this.#familyOf(home);
    const byWord = this.#sites.get(family) ?? new Map<string, Site[]>();
    const sites = byWord.get(word) ?? this.holding(word, home).flatMap((file) => file.sitesOf(word));
    this.#sites.set(family, byWord.set(word, sites));
    return sites;
  }

  resolve(file: CodeFile, imported: Import): Resolution {
    const resolution =
      this.files.resolutions.get(imported) ??
      this.rulesOf(file.path).resolve?.(file.path, imported) ??
      this.scope.workspace.code.resolve(file.path, imported);
    this.files.resolutions.set(imported, resolution);
    return resolution;
  }

  /** The last part of the name by which a file is imported. */
  moduleName({ path, namespace }: CodeFile): string | undefined {
    return (namespace ?? this.#modulePath(path))?.at(-1);
  }

  readonly #modulePath = memoized((path: string) => this.scope.workspace.code.modulePath(path));

  #familyOf(path: string): unknown {
    const language = this.#languageOf(path);
    return language?.modules ?? language;
  }
}
