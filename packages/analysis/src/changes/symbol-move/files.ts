import { CachedByKey } from "#lsp-client/cached.ts";
import { SextantError } from "#lsp-client/errors.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import { documentOf } from "#lsp-client/files/text.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { Revision } from "../../editing/revision.ts";
import { ImportEditor, type OpenFile } from "../../imports/editor.ts";
import { spliced } from "../../imports/layout.ts";
import type { Binding, Splice } from "../../imports/rules.ts";
import type { Extent } from "../../syntax/facts.ts";
import type { Workspace } from "../../workspace.ts";
import type { ModuleRules, TopLevel } from "./rules.ts";

/** The texts of one move as it goes along. */
export class Files {
  readonly workspace: Workspace;
  readonly imports: ImportEditor;
  /** The imports that the move has written, by file. */
  added = new Map<string, Binding[]>();
  #revisions = new Map<string, Revision>();
  readonly #topLevels = new Map<string, { text: string; facts: TopLevel }>();
  /** The search for cycles follows each import again for every module that a program may start with. */
  readonly #loaded = new CachedByKey<string[]>();

  /** `destination` need not exist. */
  constructor(workspace: Workspace, destination: string) {
    this.workspace = workspace;
    const isNew = this.get(destination).original === undefined;
    this.imports = new ImportEditor(workspace, new Map(isNew ? [[destination, ""]] : []));
  }

  get changed(): Revision[] {
    return [...this.#revisions.values()].filter(({ replacements }) => replacements.length > 0);
  }

  get(path: string): Revision {
    const { code, sources } = this.workspace;
    const revision = this.#revisions.get(path) ?? Revision.of(code, path, sources.read(path)?.text);
    this.#revisions.set(path, revision);
    return revision;
  }

  set(revision: Revision): void {
    this.#revisions.set(revision.path, revision);
  }

  /** Runs `edit`, and then takes back all that it did. */
  tentatively<Result>(edit: () => Result): Result {
    const [revisions, added] = [new Map(this.#revisions), new Map(this.added)];
    try {
      return edit();
    } finally {
      [this.#revisions, this.added] = [revisions, added];
    }
  }

  open(path: string): OpenFile {
    const file = this.imports.open(path, this.get(path).text);
    if (!file) throw new SextantError("unsupported", `The imports of ${path} cannot be edited.`);
    return file;
  }

  topLevel(rules: ModuleRules, path: string, text = this.get(path).text): TopLevel {
    const known = this.#topLevels.get(path);
    const facts = known?.text === text ? known.facts : rules.read(text, path, this.workspace.code.grammars);
    this.#topLevels.set(path, { text, facts });
    return facts;
  }

  rewrite(path: string, change: (text: string) => string): void {
    const revision = this.get(path);
    this.set(revision.withText(change(revision.text)));
  }

  splice(path: string, splices: Splice[]): void {
    this.rewrite(path, (text) => spliced(text, splices));
  }

  addImports(path: string, bindings: Binding[]): void {
    this.rewrite(path, (text) => this.imports.add(path, text, bindings));
    this.noteAdded(path, bindings);
  }

  noteAdded(path: string, bindings: Binding[]): void {
    this.added.set(path, [...(this.added.get(path) ?? []), ...bindings]);
  }

  specifierOf(path: string, target: string): string {
    const specifier = this.imports.specifierOf(path, this.get(path).text, target);
    if (specifier === undefined)
      throw new SextantError("refused", `${path} could not import ${target} by that name. Choose another new_name.`);
    return specifier;
  }

  /** The files of the module that a specifier names. */
  targetsOf(path: string, specifier: string | undefined): string[] {
    return specifier === undefined ? [] : this.imports.targetsOf(path, { local: "", specifier });
  }

  /** The files that run for an import. With `imported`, also a submodule of that name. */
  loadedBy(rules: ModuleRules, path: string, specifier: string | undefined, imported?: string): string[] {
    if (specifier === undefined) return [];
    return this.#loaded.get(`${path}\0${specifier}\0${imported}`, undefined, () =>
      this.imports
        .targetsOf(path, { local: "", specifier, imported })
        .map((each) => rules.runsAs?.(each, (other) => !!statIfExists(other)) ?? each),
    );
  }

  /** `at` counts in the disk's text. */
  spanOf(path: string, at: Extent): Span {
    const document = this.workspace.sources.read(path)?.document ?? documentOf("");
    return { path, range: { start: document.positionAt(at.start), end: document.positionAt(at.end) } };
  }
}
