import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Grammar } from "#analysis/syntax/grammars.ts";
import { Cached, CachedByKey } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { listSome } from "#lsp-client/collections.ts";
import { ancestors, entriesOf, isInside } from "#lsp-client/files/paths.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import { DECLARING_FILES, type Dependency, declaredIn, declaredInScript } from "./declared.ts";
import { distributionOf } from "./managers.ts";
import { mayProvide } from "./module-names.ts";
import { searchPathOf } from "./search-path.ts";

interface Installed {
  folders: string[];
  distributions: Set<string>;
}

/** A namespace such as `google` is shared by many packages, and has no `__init__`. */
function isThere(module: string, { folders }: Installed): boolean {
  const names = [join(module, "__init__.py"), `${module}.py`];
  return folders.some((folder) => names.some((name) => existsSync(join(folder, name))));
}

/** The dependencies that a project declares and its interpreter lacks. Nothing is read until an import fails. */
export class MissingDependencies {
  readonly #service: Service;
  readonly #grammar: Grammar;
  readonly #otherFolders: () => string[];
  readonly #path = new Cached<Promise<string[]>>();
  readonly #declared = new CachedByKey<Dependency[]>();
  #manifestsVersion = 0;

  /** `otherFolders` are those where the checker's own configuration has it look for packages. */
  constructor(service: Service, grammar: Grammar, otherFolders: () => string[] = () => []) {
    this.#service = service;
    this.#grammar = grammar;
    this.#otherFolders = otherFolders;
    service.onChanges((changes) => {
      if (changes.some(({ path }) => DECLARING_FILES.test(path))) this.#manifestsVersion++;
    });
  }

  /** Gives the missing dependency, if any, that would provide a top-level module to a file with some text. */
  async providers(call: Call): Promise<(module: string, path: string, text: string) => Dependency | undefined> {
    const installed = await this.#installed(call);
    return (module, path, text) => {
      const lacking = [...declaredInScript(path, text), ...this.#lacking(dirname(path), installed)];
      const found = lacking.find(({ name }) => mayProvide(name, module));
      return found && !isThere(module, installed) ? found : undefined;
    };
  }

  /** The required dependencies that may hold a file's `unresolved` modules, as their names fit nothing that is `imported`. */
  async unaccounted(
    call: Call,
    { path, text, unresolved }: { path: string; text: string; unresolved: string[] },
    imported: () => Promise<string[]>,
  ): Promise<Dependency[]> {
    const installed = await this.#installed(call);
    if (unresolved.every((module) => isThere(module, installed))) return [];
    const lacking = [...declaredInScript(path, text), ...this.#declaredAround(dirname(path))].filter(
      ({ name, need }) => need === "required" && !installed.distributions.has(name),
    );
    const modules = lacking.length > 0 ? await imported() : [];
    return lacking.filter(({ name }) => !modules.some((module) => mayProvide(name, module)));
  }

  /** What `doctor` says, and what answers say where a required dependency is among those that were missed. */
  async problem(call: Call): Promise<string | undefined> {
    const required = (folder: string) => this.#declaredAround(folder).filter(({ need }) => need === "required");
    if (required(this.#service.root).length === 0) return undefined;
    const lacking = this.#lacking(this.#service.root, await this.#installed(call));
    const names = lacking.filter(({ need }) => need === "required");
    return names.length > 0 ? this.describe(names) : undefined;
  }

  describe(lacking: Dependency[]): string {
    const [first] = lacking;
    const names = listSome([...new Set(lacking.map(({ name }) => name))].sort());
    const python = this.#python;
    const where = python ? `in ${python}` : "and no Python was found";
    const extras = lacking.some(({ need }) => need === "required") ? "" : ", with the extras or groups that name them";
    return (
      `Dependencies that ${first?.path} declares are not installed ${where}: ${names}. ` +
      `Run \`${first?.command}\`${extras}, or activate the environment that has them.`
    );
  }

  get #python(): string | undefined {
    return this.#service.launch.toolchain?.python;
  }

  #lacking(folder: string, { distributions }: Installed): Dependency[] {
    return this.#declaredAround(folder).filter(({ name }) => !distributions.has(name));
  }

  #declaredAround(start: string): Dependency[] {
    const { disk, root } = this.#service;
    return [...ancestors(isInside(disk.root, start) ? start : root, disk.root)].flatMap((folder) =>
      this.#declared.get(folder, this.#manifestsVersion, () => declaredIn(folder, this.#grammar)),
    );
  }

  async #installed(call: Call): Promise<Installed> {
    const path = await call.wait(
      this.#path.once(() => searchPathOf(this.#service)),
      "Python",
    );
    const folders = [...path, ...this.#otherFolders()];
    const records = folders.flatMap(entriesOf).filter(({ name }) => /\.(dist-info|egg-info|egg-link)$/.test(name));
    const names = records.map(({ name }) => distributionOf(name));
    return { folders, distributions: new Set(names) };
  }
}
