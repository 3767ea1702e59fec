import { basename } from "node:path";
import { handlesFile } from "#lsp-client/config/file-types.ts";
import type { Disk } from "#lsp-client/files/disk.ts";
import { readForSearch } from "#lsp-client/files/sources.ts";
import type { Outline } from "../syntax/facts.ts";
import type { ModuleSystem, Modules } from "../syntax/modules.ts";
import type { SourceLanguage } from "../syntax/source-language.ts";

export function textOf(path: string): string | undefined {
  const bytes = readForSearch(path);
  return bytes && new TextDecoder().decode(bytes);
}

/** The files of the languages that import each other, and their module system under the present manifests. */
export class Family {
  readonly system: ModuleSystem;
  /** Rises when a manifest changes. */
  manifestsVersion = 0;
  readonly #disk: Disk;
  readonly #name: string;
  readonly #fileTypes: string[];
  readonly #outline: (path: string) => Outline | undefined;
  readonly #manifestsRead = new Set<string>();
  #opened: { modules: Modules; manifests: string[] } | undefined;

  constructor(
    disk: Disk,
    system: ModuleSystem,
    languages: SourceLanguage[],
    outline: (path: string) => Outline | undefined,
  ) {
    this.system = system;
    this.#disk = disk;
    this.#name = languages.map(({ name }) => name).join("+");
    this.#fileTypes = [...languages.flatMap(({ fileTypes }) => fileTypes), ...(system.otherFileTypes ?? [])];
    this.#outline = outline;
    disk.subscribe((changes) => {
      const isOutdated = changes.some(
        ({ path, kind }) => kind === "unlisted" || this.#manifestsRead.has(path) || system.isManifest?.(basename(path)),
      );
      if (!isOutdated) return;
      this.#opened = undefined;
      this.manifestsVersion++;
    });
  }

  has(path: string): boolean {
    return handlesFile({ fileTypes: this.#fileTypes }, path);
  }

  files(): string[] {
    return this.#disk.files({ key: `family ${this.#name}`, accepts: (name) => this.has(name), ignored: true });
  }

  get modules(): Modules {
    // An ignored folder that is indexed late brings its manifests without any event.
    const { isManifest } = this.system;
    const manifests =
      isManifest && this.#disk.files({ key: `manifests ${this.#name}`, accepts: isManifest, ignored: true });
    if (!this.#opened || (manifests && manifests !== this.#opened.manifests)) {
      this.#opened = { modules: this.#open(manifests ?? []), manifests: manifests ?? [] };
    }
    return this.#opened.modules;
  }

  #open(manifests: string[]): Modules {
    const disk = this.#disk;
    this.#manifestsRead.clear();
    return this.system.open({
      root: disk.root,
      get layoutVersion() {
        return disk.layoutVersion;
      },
      manifests,
      readManifest: (path) => {
        this.#manifestsRead.add(path);
        return textOf(path);
      },
      files: () => this.files(),
      text: textOf,
      outline: this.#outline,
    });
  }
}
