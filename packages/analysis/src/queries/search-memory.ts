import { Cached } from "#lsp-client/cached.ts";
import type { Parts } from "#lsp-client/servers/parts.ts";
import type { Service } from "#lsp-client/servers/service.ts";

class Learnt {
  /** The imports that the server was seen to resolve. */
  readonly resolvedImports = new Cached<Set<string>>();
  /** Those of very many strays that import from the projects. */
  readonly connectedStrays = new Cached<string[]>();
}

/** What earlier searches learnt of each server. It is forgotten when that server restarts. */
export class SearchMemory {
  readonly #learnt = new WeakMap<Parts, Learnt>();

  of({ parts }: Service): Learnt {
    const learnt = this.#learnt.get(parts) ?? new Learnt();
    this.#learnt.set(parts, learnt);
    return learnt;
  }
}
