import type { Node } from "web-tree-sitter";
import type { Declared } from "#analysis/syntax/declarations.ts";
import type { Import, Syntax } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import {
  baseAt,
  captured,
  extentOf,
  type Match,
  nameOf,
  type ParsedFile,
  withCaptures,
} from "#analysis/syntax/nodes.ts";
import { type QueryLanguage, querySyntax } from "#analysis/syntax/query-syntax.ts";
import outlineQuery from "./outline.scm" with { type: "text" };
import { repairGo } from "./repair.ts";
import { sharedSpec } from "./sharing.ts";

const NAMED_TYPES = ["type_identifier", "qualified_type", "generic_type"];

export function goSyntax(grammars: Grammars): Syntax {
  const language: QueryLanguage = {
    grammar: grammars.get("go"),
    outlineQuery,
    imports: (_, { root, text }) => root.descendantsOfType("import_spec").map((spec) => importOf(spec, text)),
    // The other files of its package use its names, which follows from its folder and not from its text.
    isGlobal: false,
    repair: repairGo,
    seams: {},
    sharing: sharedSpec,
    expand,
    accepts: ({ declaration }) => declaration.name !== "_",
    refine,
    isExported: ({ declaration }) => /^\p{Lu}/u.test(declaration.name),
  };
  const syntax = querySyntax(language);
  return {
    ...syntax,
    // A file's header alone ties it to others, whatever the rest holds. A cut inside a comment or a string is not clean.
    links(text, path) {
      const end = text.indexOf("\nfunc ", text.lastIndexOf("import"));
      const ofHeader = end < 0 ? undefined : syntax.links(text.slice(0, end + 1), path);
      return ofHeader?.isClean ? ofHeader : syntax.links(text, path);
    },
  };
}

/** Found without a query, whose compiling would cost the first check more than the parse does. */
function importOf(spec: Node, text: string): Import {
  const { start, end } = extentOf(spec.childForFieldName("path") ?? spec);
  const alias = spec.childForFieldName("name");
  const statement = spec.parent?.type === "import_declaration" ? spec.parent : spec;
  return {
    specifier: text.slice(start + 1, end - 1),
    at: { start: start + 1, end: end - 1 },
    statement: extentOf(statement),
    names: [],
    isReexport: false,
    ...(alias && { alias: nameOf(alias, text) }),
  };
}

function expand(match: Match): Match | Match[] {
  const receiver = captured(match, "_receiver");
  if (receiver) return withCaptures(match, { owner: typeNameIn(receiver) });
  const { name: capture = "", node } = match.captures[0] ?? {};
  if (!node || !(capture.startsWith("value.") || capture.startsWith("type."))) return match;

  const whole = node.type === "field_declaration" ? undefined : ungroupedDeclarationOf(node);
  if (capture.startsWith("type.")) return withCaptures(match, { whole });
  const written = node.childrenForFieldName("name").filter(({ isNamed }) => isNamed);
  // An embedded type is a field of that type's name.
  const names = written.length > 0 ? written : [typeNameIn(node)];
  const initializer = node.childForFieldName("value");
  return names.map((name) => withCaptures(match, { name, whole, initializer }));
}

function typeNameIn(node: Node): Node | undefined {
  return node.descendantsOfType("type_identifier")[0];
}

/** A group ends with its own bracket. */
function ungroupedDeclarationOf(spec: Node): Node | undefined {
  const { parent } = spec;
  return parent?.type.endsWith("_declaration") && parent.endIndex === spec.endIndex ? parent : undefined;
}

function refine({ declaration, node }: Declared, { text }: ParsedFile): void {
  if (declaration.kind !== "struct" && declaration.kind !== "interface") return;
  const type = node.childForFieldName("type");
  const members = (declaration.kind === "struct" ? type?.lastChild : type)?.namedChildren ?? [];
  const bases = members
    .map(embeddedType)
    .flatMap((embedded) => (embedded && NAMED_TYPES.includes(embedded.type) && baseAt(extentOf(embedded), text)) || []);
  if (bases.length > 0) declaration.bases = bases;
}

function embeddedType(member: Node): Node | null {
  if (member.type === "type_elem") return member.childCount === 1 ? member.firstChild : null;
  return member.childForFieldName("name") ? null : member.childForFieldName("type");
}
