// Objects fit each other by their keys' names, so a namesake that the server takes for another symbol can still be meant.

import type { Node } from "oxc-parser";
import type { Occurrence, Reason, UseRules, UseSearch } from "#analysis/occurrences/rules.ts";
import { holds } from "#analysis/queries/declared.ts";
import { tryDefinitionsAt } from "#analysis/queries/mentions.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import { isDependency } from "#lsp-client/files/paths.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import { covers, type Span, startOf } from "#lsp-client/protocol/places.ts";
import { scriptOf } from "../web/syntax.ts";
import { extentOf, isFunction, nameIn, walk } from "./syntax/nodes.ts";

interface Key {
  /** Whether it is in an object literal, and not in a type or a class. */
  isLiteral: boolean;
  isShorthand: boolean;
  isOptional: boolean;
  /** Its type as written, without `| undefined`. */
  type: string | undefined;
  /** The innermost function around it, or else its top-level statement. */
  scope: Extent;
  /** The top-level variable whose value holds it. */
  variable: string | undefined;
}

type PlacedKey = Key & { path: string; start: number };

const IN_LITERAL: Reason = { kind: "shape", detail: "no type ties this object to it" };
const OPTIONAL: Reason = { kind: "shape", detail: "it is optional, so a value that keeps the old key still compiles" };

export function shapeUses(search: UseSearch): Pick<UseRules, "kin" | "mayFit" | "judgeResolved" | "respell"> {
  const { code, client, name } = search;
  const { sources } = client.service;
  const keyAt = ({ path, range }: Span): PlacedKey | undefined => {
    const start = sources.readIfText(path)?.document.offsetAt(range.start) ?? -1;
    const key = client.service.handles(path) ? code.derived(path, readKeys)?.get(start) : undefined;
    return key && { ...key, path, start };
  };
  /** A schema and the data that it is given, say: one is in the other's function, or that function names it. */
  const sees = (one: PlacedKey, other: PlacedKey) => {
    if (one.path === other.path && holds(one.scope, other.start)) return true;
    const text = sources.readIfText(one.path)?.text.slice(one.scope.start, one.scope.end) ?? "";
    return !!other.variable && hasWord(text, other.variable);
  };
  let own: PlacedKey[] | undefined;
  let users: Set<string> | undefined;
  const reasonFor = (occurrence: Occurrence): Reason | undefined => {
    own ??= search.declarations.flatMap((span) => keyAt(span) ?? []).filter((key) => key.isLiteral || key.isOptional);
    const other = own.length > 0 && occurrence.word === name ? keyAt(occurrence) : undefined;
    if (!other) return undefined;
    if (other.isLiteral && own.some((key) => key.isLiteral && (sees(key, other) || sees(other, key))))
      return IN_LITERAL;
    const optional = own.filter((key) => key.isOptional);
    if (!other.isLiteral)
      return optional.some(({ path, type }) => path === other.path && type === other.type) ? OPTIONAL : undefined;
    const homes = optional.map(({ path }) => path);
    users ??= new Set([...homes, ...code.imports.dependents(homes)]);
    return users.has(other.path) ? OPTIONAL : undefined;
  };
  return {
    // An outline lists the key of a literal as a declaration, also where it only fills a type's property.
    async kin() {
      const [first] = search.declarations;
      const key = first && search.declared[0]?.parents.at(-1)?.role === "value" ? keyAt(first) : undefined;
      const definitions = first && key?.isLiteral ? await tryDefinitionsAt(client, search.call, startOf(first)) : [];
      const inProject = definitions.filter((span) => !isDependency(client.service.disk.root, span.path));
      return inProject
        .filter((span) => keyAt(span)?.isLiteral === false)
        .map((span) => ({ ...startOf(span), relation: "base" }));
    },
    mayFit: (occurrence) => !!reasonFor(occurrence),
    judgeResolved(occurrence, definitions) {
      const reason = reasonFor(occurrence);
      // A key whose literal has a type leads to that type's property.
      const isTyped = (span: Span) => !covers([span], startOf(occurrence)) && keyAt(span)?.isLiteral === false;
      return reason && !definitions.some(isTyped) ? reason : undefined;
    },
    respell: (span, newName) => (own?.length && keyAt(span)?.isShorthand ? `${newName}: ${name}` : undefined),
  };
}

/** By where each name starts. */
function readKeys(text: string, path: string): Map<number, Key> {
  const keys = new Map<number, Key>();
  walk(scriptOf(text, path).tree(), (node, ancestors) => {
    const isLiteral = node.type === "Property" && ancestors.at(-1)?.type === "ObjectExpression";
    const isTyped = node.type === "TSPropertySignature" || node.type === "PropertyDefinition";
    const written = (isLiteral || isTyped) && "key" in node && nameIn(node.key, node.computed);
    if (!written) return true;
    const inner = ancestors.findLast(isFunction);
    const declarator = inner ? undefined : ancestors.find(({ type }) => type === "VariableDeclarator");
    keys.set(written.at.start, {
      isLiteral,
      isShorthand: node.type === "Property" && node.shorthand,
      isOptional: isTyped && !!node.optional,
      type: isTyped ? typeOf(node.typeAnnotation?.typeAnnotation, text) : undefined,
      scope: extentOf(inner ?? ancestors[1] ?? node),
      variable: declarator?.type === "VariableDeclarator" ? nameIn(declarator.id)?.name : undefined,
    });
    return true;
  });
  return keys;
}

function typeOf(type: Node | undefined, text: string): string | undefined {
  const parts = type?.type === "TSUnionType" ? type.types : type && [type];
  const defined = parts?.filter((part) => part.type !== "TSUndefinedKeyword");
  return defined?.map(({ start, end }) => text.slice(start, end)).join("|");
}
