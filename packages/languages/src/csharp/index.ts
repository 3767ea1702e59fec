import type { Language } from "#analysis/language.ts";
import { roslyn } from "./roslyn.ts";
import { csharpSyntax } from "./syntax.ts";

export const csharp: Language = {
  name: "C#",
  fileTypes: [".cs", ".csx"],
  selectsWithArrow: true,
  syntax: csharpSyntax,
  layout: { indent: "    " },
  hasDistinctOverloads: true,
  adapters: () => [roslyn],
};
