import type { Language } from "#analysis/language.ts";
import { intelephense } from "./intelephense.ts";
import { phpSyntax } from "./syntax.ts";

export const php: Language = {
  name: "PHP",
  fileTypes: [".php", ".phtml"],
  selectsWithArrow: true,
  syntax: phpSyntax,
  layout: { indent: "    " },
  adapters: () => [intelephense],
  // `Post::$title` is the property, whose signature has the `$`, and not a method of that name.
  plainName: (qualified) => qualified.replace(/(?<=::|\.)\$(\w+)$/, "$1($&)"),
  distinctKinds: ["property", "constant"],
  memberOrder: "last base first",
};
