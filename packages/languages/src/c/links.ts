import type { Import, Links } from "#analysis/syntax/facts.ts";
import { type Directive, INCLUDES, type Token, tokensOf } from "./tokens.ts";

/** Every `#include`, under any condition. Syntax errors elsewhere cannot hide one, so they leave the result clean. */
export function includesOf(text: string): Links {
  const { code, directives, isComplete } = tokensOf(text);
  const imports = directives.filter(({ name }) => INCLUDES.includes(name)).map(importOf);
  const hasSplitName = ({ start, name }: Directive) => text[text.indexOf(name, start) + name.length] === "\\";
  return {
    imports: imports.filter((found) => found !== undefined),
    isGlobal: false,
    isClean: isComplete && !imports.includes(undefined) && !directives.some(hasSplitName) && !usesModules(code),
  };
}

/** Undefined where a macro names the file. */
function importOf({ start, end, operands: [header] }: Directive): Import | undefined {
  if (header?.kind !== "string" || header.text.includes("\n")) return undefined;
  return {
    specifier: header.text.slice(1, -1),
    at: { start: header.start + 1, end: header.end - 1 },
    statement: { start, end },
    names: [],
    isReexport: true,
  };
}

/** Only the build knows which file holds a C++20 module. */
function usesModules(code: Token[]): boolean {
  return code.some(({ text, line }, index) => {
    if (text !== "import" && text !== "module") return false;
    const [previous, next] = [code[index - 1], code[index + 1]];
    const startsLine = previous?.line !== line || previous.text === "export";
    return startsLine && next?.line === line && (next.kind !== "punctuation" || "<:".includes(next.text));
  });
}
