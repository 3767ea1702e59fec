import type { CodeIndex } from "#analysis/index/code-index.ts";
import type { Declaration } from "#analysis/syntax/facts.ts";
import type { SourceText } from "#lsp-client/files/text.ts";

const WORD = /[\p{ID_Start}_$][\p{ID_Continue}$]*/gu;

function withMembers(declarations: Declaration[]): Declaration[] {
  return declarations.flatMap((each) => [each, ...withMembers(each.members)]);
}

/** A name for the example of a call that gave only a line, counted from 1. It is on that line if the line has one. */
export function symbolNear(
  code: CodeIndex,
  path: string,
  source: SourceText,
  line: number,
): { line: number; symbol: string } | undefined {
  const declared = withMembers(code.outline(path)?.declarations ?? []).map(({ name, at }) => ({
    line: source.document.positionAt(at.start).line + 1,
    symbol: name,
  }));
  const here = declared.find((each) => each.line === line);
  if (here) return here;

  const content = source.line(line - 1);
  const start = source.document.offsetAt({ line: line - 1, character: 0 });
  const words = [...content.matchAll(WORD)].filter(
    ({ index }) => (code.classify(path, start + index) ?? "code") === "code",
  );
  const imported = (code.links(path)?.imports ?? []).flatMap(({ names, alias }) => [
    ...names,
    ...(alias ? [alias] : []),
  ]);
  const known = new Set([...declared.map(({ symbol }) => symbol), ...imported.map(({ name }) => name)]);
  // Any other word may be a keyword, though a long one seldom is.
  const word =
    words.find(([name]) => known.has(name)) ??
    words.find(({ index }) => content[index - 1] === ".") ??
    (declared.length === 0 ? words.toSorted(([a], [b]) => b.length - a.length)[0] : undefined);
  if (word) return { line, symbol: word[0] };
  return declared.toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line))[0];
}
