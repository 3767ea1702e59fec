import type { Language } from "#analysis/language.ts";
import { csharpSyntax } from "./syntax.ts";

export const csharp: Language = {
  name: "C#",
  fileTypes: [".cs", ".csx"],
  syntax: csharpSyntax,
};
