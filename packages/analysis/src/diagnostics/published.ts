import type { PublishDiagnosticsParams } from "vscode-languageserver-protocol";
import { type Problem, toProblem } from "#lsp-client/protocol/problem.ts";
import { faultIn } from "#lsp-client/protocol/replies.ts";
import { fromUri } from "#lsp-client/protocol/uri.ts";

/** The last push for each file, open or not, from a server that pushes only what has changed. */
export class Published {
  readonly #problems = new Map<string, Problem[]>();

  onNotification(method: string, params: unknown): void {
    if (method !== "textDocument/publishDiagnostics" || faultIn(method, params)) return;
    const { uri, diagnostics } = params as PublishDiagnosticsParams;
    const path = fromUri(uri) ?? uri;
    this.#problems.set(
      path,
      diagnostics.map((diagnostic) => toProblem(path, diagnostic)),
    );
  }

  has(path: string): boolean {
    return this.#problems.has(path);
  }

  of(path: string): Problem[] {
    return this.#problems.get(path) ?? [];
  }

  delete(path: string): void {
    this.#problems.delete(path);
  }

  get all(): Problem[] {
    return [...this.#problems.values()].flat();
  }
}
