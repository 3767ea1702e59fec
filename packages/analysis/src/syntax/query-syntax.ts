/**
 * Makes a `Syntax` of a tree-sitter grammar and two queries. `languages/src/python` is a small example.
 *
 * In the outline query, one match is one declaration:
 *
 *   @ROLE.KIND     The declaring node, as in `@callable.method` or `@type.type_alias`. An underscore in KIND is a space.
 *   @name          Its name. Where two patterns match one name, the later gives the role and kind, and parts add up.
 *   @whole         Other nodes that belong to it: a wrapper, the statement of a declarator, a closing `;`.
 *   @body          Its body, which ends the signature. Several captures span one body.
 *   @initializer   Its value, which ends the signature.
 *   @owner         The type that it is declared outside of: a path such as `a::B`, or one capture for each part.
 *   (#set! hoisted)  It is a member of the nearest type around it, unless that type already has the name: `self.x = 1`.
 *                  Of several, the earliest pattern's first is kept. `(#set! hoisted file)` lifts it to the top level.
 *
 * A declaration's members are those inside its declaring node that follow its name or lie in its body. Inside a
 * callable, values are dropped. These captures may stand in patterns of their own:
 *
 *   @base          A path that the nearest type or block around it extends. Generic arguments are cut off.
 *   @attribute     An attribute, annotation or decorator. Leading ones are in `whole`, and not in `signature`.
 *   @local         Code whose values are not declarations, such as a lambda or an initializer block.
 *   @package       The path of the package that the whole file is in.
 *   @macro         A macro call that stands where a declaration may.
 *   @comment       A comment. `@comment.free` is never the doc of what follows, like `#!` or `//!`.
 *   @string        A string or character literal. `@string.prose` is a docstring.
 *   @code          Code inside a string. It may hold strings in its turn.
 *
 * In the links query, matches with the same specifier make one import:
 *
 *   @import        The statement.
 *   @specifier     The module. Quotes or angle brackets around it are cut off.
 *   @imported      A name taken from the module.
 *   @alias         The new name of `@imported`, or without one, of the module.
 *   (#set! reexport)
 *
 * Captures that start with `_` are free for predicates.
 */

import type { Node } from "web-tree-sitter";
import { type DeclarationHooks, declarationsOf } from "./declarations.ts";
import { matchesIn, type Part, type Seams } from "./edited-part.ts";
import type { Declaration, Extent, Import, Links, Name, Outline, Sharing, Syntax, SyntaxFault } from "./facts.ts";
import { faultsIn } from "./faults.ts";
import type { Grammar } from "./grammars.ts";
import { settleHoisted } from "./hoisting.ts";
import { captured, endOfBinding, extentOf, type Match, nameOf, type ParsedFile, pathParts } from "./nodes.ts";
import { regionsOf } from "./regions.ts";
import { Rereading, type Splice } from "./rereading.ts";
import { nodeOfName, sharedDeclarator } from "./sharing.ts";

export interface QueryLanguage extends DeclarationHooks {
  grammar: Grammar;
  outlineQuery: string;
  /** Without one, and without `imports`, a file has no imports. */
  linksQuery?: string;
  /** Whether a file's names can be used without importing it. */
  isGlobal: boolean;
  /** Replaces a match of the outline query by none or several, for names that lie at any depth. */
  expand?(match: Match): Match | Match[];
  /** Gives all the file's imports, where the query's are not enough. */
  imports?(found: Import[], file: ParsedFile): Import[];
  /** How the file uses others without an import. */
  implicitLinks?(file: ParsedFile): Pick<Links, "namespace" | "qualifiedTypes">;
  /** Replaces valid code that the grammar rejects. All offsets must stay as they are. Tried only after an error. */
  repair?(file: ParsedFile): string;
  /** The syntax errors that the grammar lets pass. */
  overlookedFaults?(file: ParsedFile): SyntaxFault[];
  /** With these, only the edited part of a file is read again. Its outline must have no macros and no package after its first node. */
  seams?: Seams;
  /** Where declarations share a statement in other ways than as a list of declarators. `name` is the node of its name. */
  sharing?(name: Node, declaration: Declaration): Sharing | undefined;
}

const OUTLINES = new Rereading(joinOutlines);
const IMPORTS = new Rereading<Import[]>((earlier, fresh, splice) => splice(earlier, fresh));

export function querySyntax(language: QueryLanguage): Syntax {
  return {
    links: (text, path) => parseFile(language, text, path, (file) => linksOf(language, file)),
    outline: (text, path) => parseFile(language, text, path, (file) => outlineOf(language, file)),
    endOfBinding: (text, path, offset) => parseFile(language, text, path, ({ root }) => endOfBinding(root, offset)),
    faults: (text, path) =>
      parseFile(language, text, path, (file) =>
        file.root.hasError ? faultsIn(file.root, text) : (language.overlookedFaults?.(file) ?? []),
      ),
    sharing(text, path, declaration, hasPartners) {
      const read = language.sharing ?? (hasPartners ? sharedDeclarator : undefined);
      return read && parseFile(language, text, path, ({ root }) => read(nodeOfName(root, declaration), declaration));
    },
  };
}

/** Parses the text, or its repair if only that is free of errors. */
export function parseFile<T>(
  { grammar, repair }: Pick<QueryLanguage, "grammar" | "repair">,
  text: string,
  path: string,
  read: (file: ParsedFile) => T,
): T {
  return grammar.parse(text, (root) => {
    const file = { root, text, parsedText: text, path };
    const repaired = root.hasError && repair ? repair(file) : text;
    if (repaired === text) return read(file);
    return grammar.parse(repaired, (second) =>
      read(second.hasError ? file : { ...file, root: second, parsedText: repaired, unrepaired: root }),
    );
  });
}

export function outlineOf(language: QueryLanguage, file: ParsedFile): Outline {
  const outline = OUTLINES.of(language, file, (part) => outlineOfPart(language, file, part));
  return { ...outline, declarations: settleHoisted(outline.declarations) };
}

function joinOutlines(earlier: Outline, fresh: Outline, splice: Splice, { holder }: Part): Outline {
  const nameStart = holder?.childForFieldName("name")?.startIndex;
  const edited = fresh.declarations.find(({ at }) => at.start === nameStart);
  const declarations = splice(earlier.declarations, fresh.declarations).map((each) =>
    edited && each.at.start === nameStart
      ? {
          ...each,
          whole: { ...each.whole, end: edited.whole.end },
          body: edited.body,
          members: splice(each.members, edited.members),
        }
      : each,
  );
  return { ...earlier, declarations, regions: splice(earlier.regions, fresh.regions) };
}

function outlineOfPart(language: QueryLanguage, file: ParsedFile, part: Part): Outline {
  const found = matchesIn(part, language.grammar.query(language.outlineQuery));
  const matches = language.expand ? found.flatMap(language.expand) : found;
  const macros = matches.flatMap((match) => captured(match, "macro") ?? []).map(extentOf);
  const packagePath = matches.map((match) => captured(match, "package")).find(Boolean);
  return {
    declarations: declarationsOf(matches, file, language),
    ...(packagePath && { namespace: pathParts(nameOf(packagePath, file.text).name) }),
    ...(macros.length > 0 && { macros }),
    regions: regionsOf([...matches, ...overwrittenIn(language, file)], file.text),
    isClean: !file.root.hasError,
  };
}

/** The strings and comments that a repair has blanked. */
function overwrittenIn(
  { grammar, outlineQuery }: QueryLanguage,
  { unrepaired, text, parsedText }: ParsedFile,
): Match[] {
  const matches = unrepaired ? grammar.query(outlineQuery).matches(unrepaired) : [];
  return matches.filter(({ captures }) =>
    captures.every(({ node }) => text[node.startIndex] !== parsedText[node.startIndex]),
  );
}

function linksOf(language: QueryLanguage, file: ParsedFile): Links {
  const query = language.linksQuery && language.grammar.query(language.linksQuery);
  const found = query
    ? IMPORTS.of(language, file, ({ nodes }) => importsOf(matchesIn({ nodes }, query), file.text))
    : [];
  return {
    imports: language.imports?.(found, file) ?? found,
    ...language.implicitLinks?.(file),
    isGlobal: language.isGlobal,
    isClean: !file.root.hasError,
  };
}

function importsOf(matches: Match[], text: string): Import[] {
  const imports = new Map<number, Import>();
  for (const match of matches) {
    const statement = captured(match, "import");
    const specifier = captured(match, "specifier");
    if (!statement || !specifier) continue;
    const { name, at } = unquoted(extentOf(specifier), text);
    const found = imports.get(at.start) ?? {
      specifier: name,
      at,
      statement: extentOf(statement),
      names: [],
      isReexport: false,
    };
    imports.set(at.start, found);
    const imported = captured(match, "imported");
    const aliasNode = captured(match, "alias");
    const alias = aliasNode && { alias: nameOf(aliasNode, text) };
    if (imported) found.names.push({ ...nameOf(imported, text), ...alias });
    else Object.assign(found, alias);
    if (match.setProperties && "reexport" in match.setProperties) found.isReexport = true;
  }
  for (const { names } of imports.values()) names.sort((a, b) => a.at.start - b.at.start);
  return [...imports.values()].sort((a, b) => a.at.start - b.at.start);
}

function unquoted({ start, end }: Extent, text: string): Name {
  const at =
    "\"'`<".includes(text.charAt(start)) && end - start > 1 ? { start: start + 1, end: end - 1 } : { start, end };
  return { name: text.slice(at.start, at.end), at };
}
