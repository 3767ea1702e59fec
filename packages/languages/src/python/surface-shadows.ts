import type { Node } from "web-tree-sitter";
import { extentOf } from "#analysis/syntax/nodes.ts";
import type { Shadow } from "#analysis/syntax/surface.ts";
import { definitionIn, nameDefinedBy, parameterNamesOf, statementsOf, textIn } from "./surface-bodies.ts";

const REBINDERS = ["global_statement", "import_statement", "import_from_statement"];

/** Whether a body has a statement that can give a parameter's name another meaning. */
function mayRebind(body: Node, text: string): boolean {
  const code = textIn(text, body);
  return (code.includes("global") || code.includes("import")) && body.descendantsOfType(REBINDERS).length > 0;
}

/** Where a word is a parameter, or the name that a class gives to a member, and so is none of the module's names. */
export function shadowsIn(statements: Node[], text: string): Shadow[] {
  const itself = (name: Node): Shadow => ({ ...extentOf(name), names: [textIn(text, name)] });
  return statements.map(definitionIn).flatMap((definition) => {
    if (definition.type === "class_definition") {
      const members = statementsOf(definition);
      return [...members.flatMap((member) => nameDefinedBy(member) ?? []).map(itself), ...shadowsIn(members, text)];
    }
    const body = definition.type === "function_definition" && definition.childForFieldName("body");
    if (!body || mayRebind(body, text)) return [];
    const parameters = parameterNamesOf(definition).map(itself);
    return [...parameters, { ...extentOf(body), names: parameters.flatMap(({ names }) => names) }];
  });
}
