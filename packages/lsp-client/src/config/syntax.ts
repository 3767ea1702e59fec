import { readFileSync, statSync } from "node:fs";
import { extname } from "node:path";
import {
  findNodeAtLocation,
  getNodeValue,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js";
import { parse as toml } from "smol-toml";
import { isMap, isScalar, parseDocument } from "yaml";
import { messageOf } from "../errors.ts";
import { documentOf } from "../files/text.ts";
import { LIMITS, megabytes } from "../limits.ts";

export type KeyPath = readonly string[];

export type ParsedFile = { value: unknown; lineOf(path: KeyPath): number } | { problem: string; line?: number };

type Parsed = { value: unknown; offsetOf(path: KeyPath): number | undefined } | { problem: string; offset: number };

function parseJson(text: string): Parsed {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const words = printParseErrorCode(first.error).replace(/(?<=.)[A-Z]/g, " $&");
    return { problem: `invalid JSON (${words.toLowerCase()})`, offset: first.offset };
  }
  return {
    // The parser's objects have no prototype, which callers would trip over.
    value: tree && JSON.parse(JSON.stringify(getNodeValue(tree))),
    offsetOf: (path) => tree && findNodeAtLocation(tree, [...path])?.parent?.offset,
  };
}

function parseToml(text: string): Parsed {
  return { value: toml(text), offsetOf: () => undefined };
}

function parserFor(format: string): (text: string) => Parsed {
  if (format === ".toml") return parseToml;
  return format === ".json" || format === ".jsonc" ? parseJson : parseYaml;
}

function parseYaml(text: string): Parsed {
  const document = parseDocument(text, { prettyErrors: false, merge: true });
  const [first] = document.errors;
  if (first) return { problem: `invalid YAML (${first.message})`, offset: first.pos[0] };
  return {
    // Through JSON, so that an alias to itself fails here.
    value: JSON.parse(JSON.stringify(document.toJS())),
    offsetOf(path) {
      const parent = document.getIn(path.slice(0, -1), true);
      const keys = isMap(parent) ? parent.items.map((item) => item.key).filter(isScalar) : [];
      return keys.find((key) => String(key.value) === path.at(-1))?.range?.[0];
    },
  };
}

/** Reads a JSON, YAML or TOML file as editors save it: with comments, trailing commas, a BOM or CRLF. */
export function parseFile(path: string, format = extname(path)): ParsedFile {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return { problem: "it is not a regular file" };
    if (stats.size > LIMITS.configBytes) {
      return { problem: `it is over the limit of ${megabytes(LIMITS.configBytes)} for a configuration file` };
    }
    const bytes = readFileSync(path);
    // Windows PowerShell's `>` writes UTF-16.
    const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
    const parsed = parserFor(format)(text);
    const lineAt = (offset: number) => documentOf(text).positionAt(offset).line + 1;
    if ("problem" in parsed) return { problem: parsed.problem, line: lineAt(parsed.offset) };
    return { value: parsed.value, lineOf: (keys) => lineAt(parsed.offsetOf(keys) ?? 0) };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}
