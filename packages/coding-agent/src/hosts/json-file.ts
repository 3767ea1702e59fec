import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js";

const end = (node: Node) => node.offset + node.length;

/**
 * A user's JSON file, comments allowed, edited so that every other byte stays. jsonc-parser's own `modify` reformats
 * the neighbouring lines, and drops the comments beside a member that it removes.
 */
export class JsonFile {
  text: string;
  readonly #eol: string;
  readonly #step: string;

  constructor(text: string) {
    this.#eol = text.includes("\r\n") ? "\r\n" : "\n";
    this.#step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors[0]) {
      const line = text.slice(0, errors[0].offset).split("\n").length;
      throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
    }
    this.text = root ? text : `${text}${/[^\n]$/.test(text) ? this.#eol : ""}{}${this.#eol}`;
  }

  get(path: JSONPath): unknown {
    const node = this.#node(path);
    return node && getNodeValue(node);
  }

  /** Sets a property, and creates the objects above it. */
  set(path: JSONPath, value: unknown): void {
    const node = this.#node(path);
    if (node) {
      if (JSON.stringify(getNodeValue(node)) === JSON.stringify(value)) return;
      this.#splice(node.offset, end(node), JSON.stringify(value));
      return;
    }
    const above = path.slice(0, -1);
    const key = String(path.at(-1));
    if (this.#node(above)) this.#insert(this.#container(above, "object"), `${JSON.stringify(key)}: `, value);
    else this.set(above, { [key]: value });
  }

  push(path: JSONPath, value: unknown): void {
    if (this.#node(path)) this.#insert(this.#container(path, "array"), "", value);
    else this.set(path, [value]);
  }

  /** Removes a member, and then each container that this leaves with nothing in it, not even a comment. */
  remove(path: JSONPath): void {
    const node = this.#node(path);
    const member = node?.parent?.type === "property" ? node.parent : node;
    const container = member?.parent;
    if (!member || !container?.children) return;
    const previous = container.children[container.children.indexOf(member) - 1];
    const commaAfter = this.#commaAfter(member);
    const commaBefore = previous && this.#commaAfter(previous);
    if (commaAfter !== undefined) this.#splice(commaAfter, commaAfter + 1, "");
    // The line break before the member may be all that ends a comment.
    const endsLine = /^\r?\n/.test(this.text.slice(end(member)));
    const start = this.#endOfContent(member.offset);
    const keepsBreak = !endsLine && this.text.slice(start, member.offset).includes("\n");
    this.#splice(keepsBreak ? member.offset : start, end(member), "");
    if (commaAfter === undefined && commaBefore !== undefined) this.#splice(commaBefore, commaBefore + 1, "");

    const above = path.slice(0, -1);
    const left = this.#container(above, container.type);
    if (this.text.slice(left.offset + 1, end(left) - 1).trim() !== "") return;
    this.#splice(left.offset + 1, end(left) - 1, "");
    this.remove(above);
  }

  #node(path: JSONPath): Node | undefined {
    const root = parseTree(this.text, [], { allowTrailingComma: true });
    return root && findNodeAtLocation(root, path);
  }

  #container(path: JSONPath, type: Node["type"]): Node {
    const node = this.#node(path);
    if (node?.type !== type) throw new Error(`${path.join(".") || "its top level"} is not an ${type}`);
    return node;
  }

  #insert(container: Node, label: string, value: unknown): void {
    const last = container.children?.at(-1);
    const close = end(container) - 1;
    const at = this.#endOfContent(close);
    const oneLine = !this.text.slice(container.offset, close).includes("\n");
    const outer = this.#eol + this.#indentAt(container.offset);
    const inner = last && !oneLine ? this.#eol + this.#indentAt(last.offset) : outer + this.#step;
    const member =
      last && oneLine
        ? ` ${label}${JSON.stringify(value)}`
        : inner + label + JSON.stringify(value, null, this.#step).replaceAll("\n", inner);
    const trailingComma = last !== undefined && this.#commaAfter(last) !== undefined;
    this.#splice(at, at, member + (trailingComma ? "," : "") + (!last && oneLine ? outer : ""));
    if (last && !trailingComma) this.#splice(end(last), end(last), ",");
  }

  #commaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.text, true);
    scanner.setPosition(end(node));
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  }

  #endOfContent(offset: number): number {
    return this.text.slice(0, offset).trimEnd().length;
  }

  #indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
  }

  #splice(from: number, to: number, text: string): void {
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
  }
}
