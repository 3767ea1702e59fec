import { DefinitionRequest, TypeDefinitionRequest } from "vscode-languageserver-protocol";
import type { Node, Tree } from "web-tree-sitter";
import type { Grammar } from "#analysis/syntax/grammars.ts";
import { CachedByKey } from "#lsp-client/cached.ts";
import type { Call } from "#lsp-client/call.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { type Span, toSpans } from "#lsp-client/protocol/places.ts";
import { toUri } from "#lsp-client/protocol/uri.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { textOf } from "../environment/settings.ts";

const KEPT_TREES = 48;

/** A node and the file that it is in. */
export interface Site {
  path: string;
  node: Node;
}

/** Syntax trees of the texts that a server sees, linked by its definitions. Call `trim(0)` when done. */
export class Trees {
  readonly #client: Client;
  readonly #call: Call;
  readonly #grammar: Grammar;
  readonly #trees = new Map<string, Tree>();
  readonly #answers = new CachedByKey<Promise<Span[]>>();

  constructor(client: Client, call: Call, grammar: Grammar) {
    this.#client = client;
    this.#call = call;
    this.#grammar = grammar;
  }

  rootOf(path: string): Node {
    const tree = this.#trees.get(path) ?? this.#grammar.open(this.#client.documents.text(path) ?? textOf(path));
    this.#trees.delete(path);
    this.#trees.set(path, tree);
    return tree.rootNode;
  }

  /** The smallest named node that holds the span. An empty span at a file's start stands for the module. */
  at({ path, range: { start, end } }: Span): Site {
    const root = this.rootOf(path);
    const [from, to] = [start, end].map(({ line, character }) => ({ row: line, column: character }));
    const isModule = end.line === 0 && end.character === 0;
    const node = (from && to && !isModule && root.namedDescendantForPosition(from, to)) || root;
    // A parameter's span takes in its annotation and its default.
    const isParameter = node.parent?.type === "parameters";
    return { path, node: (isParameter && node.descendantsOfType("identifier")[0]) || node };
  }

  /** Where the server says that a name, or its type, is declared. */
  spansOf({ path, node }: Site, relation: "definition" | "typeDefinition" = "definition"): Promise<Span[]> {
    const position = { line: node.startPosition.row, character: node.startPosition.column };
    const type = relation === "definition" ? DefinitionRequest.type : TypeDefinitionRequest.type;
    return this.#answers.get(`${relation} ${node.startIndex} ${path}`, undefined, async () => {
      try {
        // The server has read the file already. Opening it would have it checked anew.
        return toSpans(await this.#client.request(this.#call, type, { textDocument: { uri: toUri(path) }, position }));
      } catch (error) {
        if (isFailure(error, "server")) return [];
        throw error;
      }
    });
  }

  /** Frees all but the most recently used trees. No node of those may be held. */
  trim(kept = KEPT_TREES): void {
    for (const [path, tree] of this.#trees) {
      if (this.#trees.size <= kept) break;
      tree.delete();
      this.#trees.delete(path);
    }
  }
}

export function* enclosing(node: Node): Generator<Node> {
  for (let outer = node.parent; outer; outer = outer.parent) yield outer;
}

export function nearest(node: Node, ...types: string[]): Node | undefined {
  for (const outer of enclosing(node)) if (types.includes(outer.type)) return outer;
  return undefined;
}

export const field = (node: Node | null | undefined, name: string): Node | undefined =>
  node?.childForFieldName(name) ?? undefined;

/** `c` of `a.b.c`, `a.b.c(...)` or `a.b.c[...]`. */
export function lastNameIn(node: Node | undefined): Node | undefined {
  if (node?.type === "identifier") return node;
  return (
    node &&
    lastNameIn(
      field(node, "attribute") ??
        field(node, "function") ??
        (node.type === "subscript" ? field(node, "value") : undefined),
    )
  );
}

/** Whether a function has any annotation. */
export function isAnnotated(definition: Node): boolean {
  const parameters = field(definition, "parameters")?.namedChildren ?? [];
  return !!field(definition, "return_type") || parameters.some((each) => field(each, "type"));
}
