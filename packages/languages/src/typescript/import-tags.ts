// Reads and writes JSDoc's `@import` tags.

import type { CommentImport } from "#analysis/changes/symbol-move/rules.ts";
import { lineEnd, lineStart, nextLineStart } from "#analysis/editing/lines.ts";
import { linesAfter, removeStatement } from "#analysis/imports/layout.ts";
import type { Binding, Splice } from "#analysis/imports/rules.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import { contains } from "#analysis/syntax/nodes.ts";
import { scriptOf } from "../web/syntax.ts";
import { namesInDocs } from "./comment-types.ts";
import { paddingOf, quoteOf, type ScriptFile } from "./imports/style.ts";
import { firstImport } from "./imports/write.ts";
import { importTags, isJsDoc } from "./syntax/comment-tags.ts";
import { ScriptParser } from "./syntax/parser.ts";

export function readImportTags(file: ScriptFile): CommentImport[] {
  const { text, path, scope } = file;
  if (!scope.isJavaScript || !text.includes("@import")) return [];
  const names = namesInDocs(file);
  const parser = new ScriptParser();
  return scriptOf(text, path)
    .comments.filter(isJsDoc)
    .flatMap((comment) => importTags(comment, parser))
    .flatMap(({ specifier, statement, names: taken, alias }) =>
      [
        ...(alias ? [{ local: alias.name }] : []),
        ...taken.map(({ name, alias }) => ({ local: alias?.name ?? name, imported: name })),
      ].map((binding) => ({
        ...binding,
        specifier,
        statement: { start: statement.start - "@".length, end: statement.end },
        uses: names.flatMap(({ name, at }) => (name === binding.local ? at : [])),
      })),
    );
}

/** Joins a tag for the same module, or writes a new one below the imports at the file's head. */
export function addImportTag(file: ScriptFile, binding: Binding): Splice[] {
  const { text, scope } = file;
  if (!scope.isJavaScript) return [];
  const tags = readImportTags(file);
  const joined = tags.find(({ specifier }) => specifier === binding.specifier);
  const all = [...(joined ? sharing(tags, joined) : []), binding];
  if (joined && all.every(({ imported }) => imported)) return [{ ...joined.statement, text: tagFor(file, all) }];
  const line = `/** ${tagFor(file, [binding])} */`;
  const { body } = scriptOf(text, file.path).tree();
  const isImport = (node: Extent) => scope.statements.some((each) => contains(node, each));
  const code = body.find((each) => !isImport(each) && !("directive" in each && each.directive));
  const head = [
    ...scope.statements,
    ...tags.map((tag) => commentOf(file, tag)).filter((at) => holdsOnlyImports(file, at)),
  ];
  const last = head.filter(({ end }) => !code || end <= code.start).sort((a, b) => b.end - a.end)[0];
  return [last ? linesAfter(text, last, line) : firstImport(file, line)];
}

/** The tag goes with its last name, and the comment with its last tag. */
export function removeImportTag(file: ScriptFile, imported: CommentImport): Splice[] {
  const { text } = file;
  const { statement, local } = imported;
  const others = sharing(readImportTags(file), imported).filter((each) => each.local !== local);
  if (others.length > 0) return [{ ...statement, text: tagFor(file, others) }];
  const comment = commentOf(file, imported);
  if (isBareWithout(text, comment, [statement])) return [removeStatement(text, comment)];
  const lines = { start: lineStart(text, statement.start), end: nextLineStart(text, statement.end) };
  const isAlone =
    contains(comment, lines) && isBareWithout(text, { ...lines, end: lineEnd(text, statement.end) }, [statement]);
  return [{ ...(isAlone ? lines : statement), text: "" }];
}

function sharing(tags: CommentImport[], { statement }: CommentImport): CommentImport[] {
  return tags.filter((each) => each.statement.start === statement.start);
}

function commentOf({ text, path }: ScriptFile, { statement }: CommentImport): Extent {
  return scriptOf(text, path).comments.find((each) => contains(each, statement)) ?? statement;
}

function holdsOnlyImports(file: ScriptFile, comment: Extent): boolean {
  return isBareWithout(
    file.text,
    comment,
    readImportTags(file).map(({ statement }) => statement),
  );
}

/** Whether only a comment's marks would be left of this stretch. */
function isBareWithout(text: string, { start, end }: Extent, parts: Extent[]): boolean {
  const isInPart = (offset: number) => parts.some((part) => part.start <= offset && offset < part.end);
  return text
    .slice(start, end)
    .split("")
    .every((character, index) => "/*; \t\r\n".includes(character) || isInPart(start + index));
}

function tagFor(file: ScriptFile, bindings: Binding[]): string {
  const [padding, quote] = [paddingOf(file), quoteOf(file)];
  const main = bindings.find(({ imported }) => imported === "default");
  const whole = bindings.find(({ imported }) => !imported);
  const items = bindings
    .filter((each) => each !== main && each !== whole)
    .map(({ local, imported }) => (local === imported ? local : `${imported} as ${local}`));
  const clauses = [
    main?.local,
    whole && `* as ${whole.local}`,
    items.length > 0 && `{${padding}${items.join(", ")}${padding}}`,
  ];
  return `@import ${clauses.filter(Boolean).join(", ")} from ${quote}${bindings[0]?.specifier}${quote}`;
}
