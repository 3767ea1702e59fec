import type { Call } from "#lsp-client/call.ts";
import type { Findings } from "#lsp-client/protocol/problem.ts";
import type { Checker, CheckRequest } from "#lsp-client/servers/parts.ts";
import { Server } from "#lsp-client/servers/server.ts";
import type { Service } from "#lsp-client/servers/service.ts";
import type { CodeIndex } from "../index/code-index.ts";
import { KeptResults } from "./kept.ts";
import { byTheProtocol } from "./on-server.ts";

/** Each service's way of checking files, and the results that still hold. */
export class Checkers {
  readonly #code: CodeIndex;
  readonly #defaults = new WeakMap<Service, Checker>();
  readonly #kept = new WeakMap<Checker, KeptResults>();

  constructor(code: CodeIndex) {
    this.#code = code;
  }

  check(service: Service, call: Call, paths: string[], request: CheckRequest): Promise<Findings> {
    const checker = this.#checkerOf(service);
    const ask = (files: string[]) => checker.check(call, files, request);
    if (!checker.followsImports || request.overlay?.size || request.hints || paths.length === 1) return ask(paths);
    const kept = this.#kept.get(checker) ?? new KeptResults(service, this.#code);
    this.#kept.set(checker, kept);
    return kept.check(paths, ask);
  }

  #checkerOf(service: Service): Checker {
    const known = service.parts.checker ?? this.#defaults.get(service);
    if (known) return known;
    if (!(service instanceof Server)) throw new Error(`The adapter of ${service.name} has no checker.`);
    const checker = byTheProtocol(service);
    this.#defaults.set(service, checker);
    return checker;
  }
}
