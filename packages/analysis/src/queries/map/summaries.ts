import { isFailure } from "#lsp-client/errors.ts";
import type { Sources } from "#lsp-client/files/sources.ts";
import type { CodeIndex } from "../../index/code-index.ts";
import type { Declaration, Import } from "../../syntax/facts.ts";
import { briefSignature, type OutlinedFile } from "../declared.ts";
import { splitName } from "../names/selector.ts";

/** A larger file is generated, and parsing it would stall the map. */
const PARSED_CHARACTERS = 1024 * 1024;
const MEMBER = /(?:\.|::)([\p{ID_Continue}$]+)/uy;

/** An import, and for each name that it binds, the words that follow that name after `.` or `::`. */
export interface Imported {
  statement: Import;
  qualified: [qualifier: string, members: string[]][];
}

/** A top-level declaration as a map lists it. */
export interface Offered {
  name: string;
  /** All that importers may call it. */
  names: string[];
  kind: string;
  signature: string;
  line: number;
  endLine: number;
  column: number;
}

export function textOf(sources: Sources, path: string): string | undefined {
  try {
    const text = sources.read(path)?.text;
    return text !== undefined && text.length <= PARSED_CHARACTERS ? text : undefined;
  } catch (error) {
    if (isFailure(error, "limit", "input")) return undefined;
    throw error;
  }
}

/** A copy, since slices of the text would keep all of it alive. */
export function importsIn(code: CodeIndex, path: string, text: string): Imported[] {
  const parts = code.languageOf(path)?.importingParts?.(text) ?? text;
  const imports = (code.links(path, parts)?.imports ?? []).map((statement) => {
    const { names, alias, specifier } = statement;
    const taken = names.map((each) => (each.alias ?? each).name);
    // A package's name may come before its version, as in `ledger/v2`.
    const bound = names.length > 0 ? taken : alias ? [alias.name] : splitName(specifier).slice(-2);
    const qualified = bound.map((name): [string, string[]] => [name, membersAfter(text, name)]);
    return { statement, qualified: qualified.filter(([, members]) => members.length > 0) };
  });
  return structuredClone(imports);
}

/** A search of the text, which is close enough for a ranking. */
function membersAfter(text: string, qualifier: string): string[] {
  const members = new Set<string>();
  const pattern = new RegExp(MEMBER);
  for (let at = text.indexOf(qualifier); qualifier && at >= 0; at = text.indexOf(qualifier, at + qualifier.length)) {
    pattern.lastIndex = at + qualifier.length;
    const member = pattern.exec(text)?.[1];
    if (member && !/\w/.test(text.charAt(at - 1))) members.add(member);
  }
  return [...members];
}

/** A file's exported declarations, each name once. Failing those, its exported methods, or its functions and types. */
export function offeredBy(file: OutlinedFile): Offered[] {
  const inNamespaces = (all: Declaration[]): Declaration[] =>
    all.flatMap((each) => (each.role === "namespace" && each.members.length > 0 ? inNamespaces(each.members) : each));
  const declarations = inNamespaces(file.declarations).filter(({ role }) => role !== "block");
  const hiddenTypes = new Set(
    declarations.flatMap(({ role, isExported, name }) => (role === "type" && !isExported ? name : [])),
  );
  const isOnHiddenType = ({ owner }: Declaration) => hiddenTypes.has(owner?.at(-1) ?? "");
  const exported = declarations.filter(
    (each) => each.isExported && !each.name.startsWith("__") && !isOnHiddenType(each),
  );
  const choices = [
    exported.filter(({ owner }) => !owner),
    exported,
    declarations.filter((each) => each.role !== "value" && !isOnHiddenType(each)),
  ];
  const chosen = choices.find((choice) => choice.length > 0) ?? [];
  const offered = new Map<string, Offered>();
  for (const declaration of chosen) {
    const { name, kind, at, whole, exportedAs = [] } = declaration;
    if (offered.has(name)) continue;
    const start = file.source.document.positionAt(at.start);
    offered.set(name, {
      name,
      names: [name, ...exportedAs],
      kind,
      signature: briefSignature(file, declaration),
      line: start.line + 1,
      endLine: file.source.document.positionAt(Math.max(at.start, whole.end - 1)).line + 1,
      column: start.character + 1,
    });
  }
  return structuredClone([...offered.values()]);
}
