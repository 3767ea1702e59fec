// oxc gives a comment as plain text. TypeScript reads directives and JSDoc tags in it, and these patterns find them.
import type { Comment } from "oxc-parser";
import type { Declaration, Extent, Import, Name } from "#analysis/syntax/facts.ts";
import { extentOf } from "./nodes.ts";
import type { Script, ScriptParser } from "./parser.ts";
import { importOf, staticImports } from "./static-imports.ts";

const REFERENCE = /^\/\s*<reference\s/i;
const REFERENCE_TARGET = /\s(?<attribute>path|types|lib)\s*=\s*["'](?<name>[^"']+)/dgi;
const JSX_SOURCE = /@jsxImportSource\s+(?<name>[^\s*]+)/dgi;
const IMPORT_CALL = /\bimport\s*\([\s*]*["'`](?<name>[^"'`\n]+)["'`](?:\s*\)\.(?<member>[\p{ID_Continue}$]+))?/dgu;
const IMPORT_TAG = /@(import\s[^@"']*["'][^"'\n]+["'])/g;
const MARGIN = /(?<=\n)[ \t]*\*/g;
const TYPE_TAG = /@(?:typedef|callback)\s+/g;
const PROPERTY_TAG = /@(?:property|prop)\s+/g;
/** An optional property is written `[name]`. `a.b` is a part of the property `a`. */
const DECLARED_NAME = /^[\s*]*\[?(?<name>[\p{ID_Continue}$]+)(?<isPart>\.|\[\])?/du;

/** The length of `//` or of a block comment's opening, which a comment's `value` leaves out. */
const OPENING = 2;

export function isJsDoc({ type, value }: Comment): boolean {
  return type === "Block" && value.startsWith("*");
}

export function isReference({ type, value }: Comment): boolean {
  return type === "Line" && REFERENCE.test(value);
}

/** Whether a `/// <reference lib>` brings built-in globals to every file of the project. */
export function referencesLibrary({ comments }: Script): boolean {
  return comments.some((comment) => referencesIn(comment).some(({ attribute }) => attribute === "lib"));
}

export function commentImports({ comments, isJavaScript }: Script, parser: ScriptParser): Import[] {
  return comments.flatMap((comment) => {
    if (comment.type === "Line") return referenceImports(comment);
    const runtimes = jsxRuntimes(comment);
    if (!isJavaScript || !isJsDoc(comment)) return runtimes;
    return [...runtimes, ...importCallsIn(comment.value, comment.start + OPENING), ...importTags(comment, parser)];
  });
}

/** Each `import("a")` in a text that is no script, such as JSDoc or a template. The text starts at `offset`. */
export function importCallsIn(text: string, offset: number): Import[] {
  return [...text.matchAll(IMPORT_CALL)].flatMap((match) => {
    const statement = { start: offset + match.index, end: offset + match.index + match[0].length };
    const names = captured(match, "member", offset);
    return captured(match, "name", offset).map((specifier) => importOf(specifier, statement, { names }));
  });
}

/** The types that `@typedef` and `@callback` declare in JavaScript, with their `@property` tags as members. */
export function jsDocTypes({ comments, isJavaScript }: Script): Declaration[] {
  return (isJavaScript ? comments.filter(isJsDoc) : []).flatMap((comment) => {
    const types = declaredByTags(comment, TYPE_TAG, "type");
    const properties = types.length > 0 ? declaredByTags(comment, PROPERTY_TAG, "property") : [];
    for (const property of properties) types.findLast(({ at }) => at.start < property.at.start)?.members.push(property);
    for (const type of types) {
      const end = (type.members.at(-1) ?? type).whole.end;
      type.whole = types.length === 1 ? extentOf(comment) : { start: type.whole.start, end };
    }
    return types;
  });
}

/** What each tag of the form `@tag {Type} name` declares. */
function declaredByTags(comment: Comment, pattern: RegExp, kind: "type" | "property"): Declaration[] {
  const tags = [...comment.value.matchAll(pattern)];
  return tags.flatMap((tag, index): Declaration[] => {
    const afterTag = tag.index + tag[0].length;
    const rest = comment.value.slice(afterTag, tags[index + 1]?.index);
    const typeLength = lengthOfBraces(rest);
    const match = DECLARED_NAME.exec(rest.slice(typeLength));
    const [name] = match ? captured(match, "name", comment.start + OPENING + afterTag + typeLength) : [];
    if (!name || (kind === "property" && match?.groups?.isPart)) return [];
    if (kind === "type" && isImportOf(rest.slice(0, typeLength), name.name)) return [];
    const signature = { start: comment.start + OPENING + tag.index, end: name.at.end };
    const role = kind === "type" ? "type" : "value";
    return [{ ...name, kind, role, whole: signature, signature, members: [], isExported: true }];
  });
}

/** `@typedef {import("./cart.js").Cart} Cart` is how JSDoc imports a type. */
function isImportOf(type: string, name: string): boolean {
  const [imported] = importCallsIn(type, 0);
  if (imported?.names[0]?.name !== name) return false;
  const { start, end } = imported.statement;
  return type.slice(0, start).trim() + type.slice(end).trim() === "{}";
}

function lengthOfBraces(text: string): number {
  let depth = 0;
  for (let index = 0; index < text.length; index++) {
    if (text[index] === "{") depth++;
    else if (depth === 0) return index;
    else if (text[index] === "}") depth--;
  }
  return text.length;
}

function captured(match: RegExpExecArray, group: string, offset: number): Name[] {
  const [name, range] = [match.groups?.[group], match.indices?.groups?.[group]];
  return name && range ? [{ name, at: { start: offset + range[0], end: offset + range[1] } }] : [];
}

function referencesIn(comment: Comment): { attribute: string | undefined; target: Name }[] {
  if (!isReference(comment)) return [];
  return [...comment.value.matchAll(REFERENCE_TARGET)].flatMap((match) => {
    const attribute = match.groups?.attribute?.toLowerCase();
    return captured(match, "name", comment.start + OPENING).map((target) => ({ attribute, target }));
  });
}

/** A `path` is relative even without `./`, so its specifier gets one. */
function referenceImports(comment: Comment): Import[] {
  return referencesIn(comment).flatMap(({ attribute, target }) => {
    if (attribute === "lib") return [];
    const isBare = attribute === "path" && !["./", "../", "/"].some((start) => target.name.startsWith(start));
    return [importOf(isBare ? { ...target, name: `./${target.name}` } : target, comment)];
  });
}

/** Which of the two is imported depends on the project's `jsx` option. */
function jsxRuntimes(comment: Comment): Import[] {
  return [...comment.value.matchAll(JSX_SOURCE)]
    .flatMap((match) => captured(match, "name", comment.start + OPENING))
    .flatMap(({ name, at }) =>
      ["jsx-runtime", "jsx-dev-runtime"].map((runtime) => importOf({ name: `${name}/${runtime}`, at }, comment)),
    );
}

/** Without its `@` and the comment's margin, an `@import` tag is an import statement. */
export function importTags(comment: Comment, parser: ScriptParser): Import[] {
  return [...comment.value.matchAll(IMPORT_TAG)].flatMap(({ 1: statement = "", index }) => {
    const code = statement.replace(MARGIN, (margin) => " ".repeat(margin.length));
    const offset = comment.start + OPENING + index + "@".length;
    const move = ({ start, end }: Extent) => ({ start: start + offset, end: end + offset });
    const moved = ({ name, at }: Name) => ({ name, at: move(at) });
    return staticImports(parser.parse(code, "ts").record).map(({ specifier, at, statement, names, alias }) =>
      importOf({ name: specifier, at: move(at) }, move(statement), {
        names: names.map((name) => ({ ...moved(name), ...(name.alias && { alias: moved(name.alias) }) })),
        alias: alias && moved(alias),
      }),
    );
  });
}
