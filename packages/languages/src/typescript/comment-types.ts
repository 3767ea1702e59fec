import type { Extent, Name } from "#analysis/syntax/facts.ts";
import { contains } from "#analysis/syntax/nodes.ts";
import { scriptOf } from "../web/syntax.ts";
import type { ScriptFile } from "./imports/style.ts";
import { isJsDoc, jsDocTypes } from "./syntax/comment-tags.ts";

/** `@typedef {import("./cart").Cart} Cart`, which the module offers like a type of its own. */
const IMPORTED_TYPE = /(?<=@typedef\s*\{\s*import\([^)]*\)\.[\w$]+\s*\}\s*)[\w$]+/g;
/** These take no `import()` in their braces. */
const TYPED_TAG = /@(?!extends|augments|implements|see)\w+\s*\{(?!@)/g;
const ANY_TYPED_TAG = /@(?!import\b)\w+\s*\{(?!@)/g;
const NAMING_TAG = /(?<=@(?:extends|augments|implements|link|linkcode|linkplain)\s+)[\w$]+/g;
/** A string, a brace, or a name that is no member and no key. */
const TOKEN = /"[^"\n]*"|'[^'\n]*'|[{}]|(?<![\w$]|[^.]\.)[\w$]+(?![\w$]|\??:)/g;

/** Where JSDoc names a type that a `@typedef` or a `@callback` at the file's top level declares. */
export function commentTypeUses({ text, path, scope }: ScriptFile): (Name & { declared: Extent })[] {
  if (!scope.isJavaScript) return [];
  const script = scriptOf(text, path);
  const docs = script.comments.filter(({ value }) => value.startsWith("*"));
  const imported = docs.flatMap(({ start, end }) =>
    [...text.slice(start, end).matchAll(IMPORTED_TYPE)].map((match) => nameAt(match, start)),
  );
  const { body } = script.tree();
  const types = [...jsDocTypes(script), ...imported].filter(({ at }) => !body.some((each) => contains(each, at)));
  return docs
    .flatMap((doc) => namesInTypes(text, doc, TYPED_TAG))
    .flatMap((use) => {
      const declared = types.find(({ name }) => name === use.name)?.at;
      return declared ? { ...use, declared } : [];
    });
}

/** The names that JSDoc uses as types, or links to. */
export function namesInDocs({ text, path }: ScriptFile): Name[] {
  return scriptOf(text, path)
    .comments.filter(isJsDoc)
    .flatMap((doc) => [
      ...namesInTypes(text, doc, ANY_TYPED_TAG),
      ...[...text.slice(doc.start, doc.end).matchAll(NAMING_TAG)].map((match) => nameAt(match, doc.start)),
    ]);
}

function namesInTypes(text: string, { start, end }: Extent, tags: RegExp): Name[] {
  const doc = text.slice(start, end);
  return [...doc.matchAll(tags)]
    .map(({ index, 0: tag }) => index + tag.length)
    .flatMap((offset) => namesInType(doc.slice(offset), start + offset));
}

/** `rest` starts inside the type's braces. */
function namesInType(rest: string, offset: number): Name[] {
  const names: Name[] = [];
  let depth = 1;
  for (const match of rest.matchAll(TOKEN)) {
    if (match[0] === "{") depth++;
    else if (match[0] !== "}") names.push(nameAt(match, offset));
    else if (--depth === 0) break;
  }
  return names;
}

function nameAt({ index, 0: name }: RegExpExecArray, offset: number): Name {
  return { name, at: { start: offset + index, end: offset + index + name.length } };
}
