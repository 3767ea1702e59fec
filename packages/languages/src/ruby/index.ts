import type { Language } from "#analysis/language.ts";
import { rubySyntax } from "./syntax.ts";

export const ruby: Language = {
  name: "Ruby",
  fileTypes: [".rb", ".rake", ".gemspec", ".ru", "Gemfile", "Rakefile"],
  syntax: rubySyntax,
  distinctKinds: ["singleton method"],
  memberOrder: "last base first",
};
