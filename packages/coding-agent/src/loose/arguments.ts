import { actionNamed, booleanOf, meansPreview, parameterNamed, typeOfParameter } from "./spelling.ts";

export function flagOf(parameter: string): string {
  return `--${parameter.replaceAll("_", "-")}`;
}

/** A command line with its action and options as the CLI declares them: `--newName` is `--new-name`, and so on. */
export function normalArguments(given: readonly string[]): string[] {
  const [first = "", ...rest] = given;
  const action = actionNamed(first);
  if (!action) return [...given];
  const words = [action];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") return [...words, word, ...rest];
    const [, key = "", inline] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const name = parameterNamed(key);
    if (meansPreview(key) && inline === undefined) words.push("--no-apply");
    else if (!name || name === "action") words.push(word);
    else if (typeOfParameter(name) !== "boolean") {
      words.push(flagOf(name), ...(inline === undefined ? rest.splice(0, 1) : [inline]));
    } else {
      const value = inline ?? (/^(true|false)$/i.test(rest[0] ?? "") ? rest.shift() : undefined);
      words.push(...switchFor(name, value));
    }
  }
  return words;
}

function switchFor(name: string, value: string | undefined): string[] {
  const isOn = value === undefined || booleanOf(value);
  if (isOn === undefined) return [`${flagOf(name)}=${value}`];
  if (isOn) return [flagOf(name)];
  // Only `apply` can be on by default.
  return name === "apply" ? ["--no-apply"] : [];
}
