import { extname } from "node:path";
import { lineEnd, nextLineStart } from "#analysis/editing/lines.ts";
import type { FileScope, NameUse } from "#analysis/imports/rules.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { isComponent, readComponent } from "../../web/syntax.ts";
import { dialectOf, type Script, ScriptParser } from "../syntax/parser.ts";
import { Trivia } from "../syntax/trivia.ts";
import { type Statement, statementsOf } from "./statements.ts";
import { usesIn } from "./uses.ts";

const WORD = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;
const KEBAB_WORD = /[a-z][a-z\d]*(?:-[a-z\d]+)*/g;
/** Comments that are about the whole file, also when code follows at once. */
const FILE_COMMENT =
  /@(ts-(no)?check|license|file|flow|jsx|(jest|vitest)-environment)|copyright|spdx-|eslint-(disable(?!-)|env)|^!/i;

export interface ScriptScope extends FileScope {
  statements: Statement[];
  /** The script that takes new imports. A component may have none. */
  block: Extent | undefined;
  /** The start of the line below the script's directives and heading comments. */
  headEnd: number;
  /** Where its first statement that is no import starts. */
  codeStart: number;
  /** The names that its `export` statements give to its own declarations. */
  exported: string[];
  isJavaScript: boolean;
  hasModuleSyntax: boolean;
  /** Undefined where no statement shows it. */
  hasSemicolons: boolean | undefined;
}

export function readScript(text: string, path: string, grammars: Grammars): ScriptScope {
  const parser = ScriptParser.of(grammars);
  const component = isComponent(path) ? readComponent(text, path, parser) : undefined;
  const script = component?.script ?? parser.parse(text, dialectOf(path));
  const block = component ? scriptBlockOf(text, path, component) : { start: 0, end: text.length };
  const statements = statementsOf(script);
  const isBinding = ({ isTopLevel, form }: Statement) => isTopLevel && form !== "reexport";
  const imports = statements.filter(isBinding).flatMap(({ bindings }) => bindings);
  const { uses, declared } = usesIn(script.tree());
  const markup = component
    ? [
        ...component.template,
        ...component.blocks.map(({ name, content, openingTag }) => (name === "style" && content) || openingTag),
      ]
    : [];
  const implied = [...impliedUses(script, uses), ...markup.flatMap((extent) => wordsIn(text, extent))];
  const imported = new Set(imports.map(({ local }) => local));
  const body = script
    .tree()
    .body.filter(({ type, start }) => type !== "EmptyStatement" && start >= (block?.start ?? 0));
  const code = body.filter((node) => !("directive" in node && node.directive));
  const directive = body[body.length - code.length - 1];
  const simple = body.find(
    (node) =>
      /^(Import|Variable|Expression)/.test(node.type) ||
      ("declaration" in node && node.declaration?.type === "VariableDeclaration"),
  );
  return {
    imports,
    otherImports: statements.filter((each) => !isBinding(each)).flatMap(({ bindings }) => bindings),
    declared: declared.filter((name) => !imported.has(name)),
    uses: [...uses, ...implied].sort((one, other) => one.at.start - other.at.start),
    hasWildcard: false,
    isClean: component?.isClean ?? script.isClean,
    statements,
    block,
    headEnd: headEndOf(
      script,
      directive ? nextLineStart(text, directive.end) : (block?.start ?? 0),
      code[0]?.start ?? block?.end ?? 0,
    ),
    codeStart: code.find(({ start }) => !statements.some((each) => each.start === start))?.start ?? text.length,
    exported: script.record.staticExports.flatMap(({ entries }) =>
      entries.flatMap(({ moduleRequest, exportName }) => (moduleRequest ? [] : (exportName.name ?? "default"))),
    ),
    isJavaScript: script.isJavaScript,
    hasModuleSyntax: script.record.hasModuleSyntax,
    hasSemicolons: simple && text[simple.end - 1] === ";",
  };
}

/** Astro's front matter, or the script whose names the template sees. */
function scriptBlockOf(text: string, path: string, { blocks, script }: ReturnType<typeof readComponent>) {
  if (extname(path) === ".astro") {
    const start = text.indexOf("---") + "---".length;
    const isFrontMatter = start > 2 && script.text.slice(start, start + 1) === text.slice(start, start + 1);
    return isFrontMatter ? { start: nextLineStart(text, start), end: text.indexOf("\n---", start) + 1 } : undefined;
  }
  const scripts = blocks.filter(({ name, attributes }) => name === "script" && !attributes.has("src"));
  const content = (
    scripts.find(({ attributes }) => attributes.has("setup")) ??
    scripts.find(({ attributes }) => !attributes.has("context") && !attributes.has("module")) ??
    scripts[0]
  )?.content;
  const isLineEmpty = content && text.slice(content.start, lineEnd(text, content.start)).trim() === "";
  return isLineEmpty ? { start: nextLineStart(text, content.start), end: content.end } : content;
}

/** The comments right above the first statement are that statement's, unless they are about the file. */
function headEndOf(script: Script, from: number, firstStatement: number): number {
  const doc = new Trivia(script).docBefore(firstStatement);
  const last = script.comments.findLast(
    ({ start, end, value }) =>
      start >= from && end <= firstStatement && (!doc || end <= doc.start || FILE_COMMENT.test(value)),
  );
  const end = last?.end ?? script.tree().hashbang?.end;
  return Math.min(firstStatement, Math.max(from, end === undefined ? 0 : nextLineStart(script.text, end)));
}

/** The names that JSX, JSDoc types and Svelte's `$store` may use without an identifier of their own. */
function impliedUses({ text, comments, isJavaScript, isEmbedded, dialect }: Script, uses: NameUse[]): NameUse[] {
  const doubtful = (name: string, at: Extent): NameUse => ({ name, at, isType: false, isDoubtful: true });
  const pragmas = comments.flatMap(({ value }) =>
    [...value.matchAll(/@jsx(?:Frag)?\s+(\w+)/g)].map(([, name = ""]) => name),
  );
  // Every element ends in one of these. A match in a string only keeps an import.
  const tags = dialect === "jsx" || dialect === "tsx" ? [...text.matchAll(/<\/|\/>/g)] : [];
  const inJsDoc = comments
    .filter(({ value }) => isJavaScript && value.startsWith("*"))
    .flatMap(({ start, end }) =>
      [...text.slice(start, end).matchAll(/@\w+\s*\{.*\}/g)].map((tag) => ({
        start: start + tag.index + tag[0].indexOf("{"),
        end: start + tag.index + tag[0].length,
      })),
    )
    .flatMap((extent) => wordsIn(text, extent, false));
  return [
    ...tags.flatMap(({ index }) =>
      ["React", "h", ...pragmas].map((name) => doubtful(name, { start: index, end: index + 2 })),
    ),
    ...inJsDoc,
    ...uses.flatMap(({ name, at }) => (isEmbedded && name.startsWith("$") ? [doubtful(name.slice(1), at)] : [])),
  ];
}

/** In a template, `my-button` may stand for `MyButton`, `v-focus` for `vFocus`, and `$count` for `count`. */
function wordsIn(text: string, { start, end }: Extent, isTemplate = true): NameUse[] {
  const part = text.slice(start, end);
  const usesAt = ({ index, 0: word }: RegExpExecArray, names: string[]): NameUse[] =>
    [...new Set(names)].map((name) => ({
      name,
      at: { start: start + index, end: start + index + word.length },
      isType: false,
      // A tag with a capital is surely a component.
      isDoubtful: !(isTemplate && part[index - 1] === "<" && /^[A-Z]/.test(word) && !/\w/.test(part[index - 2] ?? "")),
    }));
  return [
    ...[...part.matchAll(WORD)].flatMap((word) => usesAt(word, [word[0], word[0].replace(/^\$/, "")])),
    ...(isTemplate ? [...part.matchAll(KEBAB_WORD)] : []).flatMap((word) => {
      const camel = word[0].replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
      const isTag = part[word.index - 1] === "<";
      return usesAt(word, [
        ...(camel === word[0] ? [] : [camel]),
        ...(isTag ? [camel.charAt(0).toUpperCase() + camel.slice(1)] : []),
      ]);
    }),
  ];
}
