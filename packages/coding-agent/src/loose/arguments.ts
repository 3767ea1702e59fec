import { actionNamed, booleanOf, type LooseCall, meansPreview, parameterNamed, typeOfParameter } from "./spelling.ts";

export function flagOf(parameter: string): string {
  return `--${parameter.replaceAll("_", "-")}`;
}

/** One of the tool's parameters on a command line. */
interface Given {
  name: string;
  /** As it was typed. */
  flag: string;
  value: unknown;
  /** As the CLI declares it. */
  words: string[];
}

export interface NormalArguments {
  /** With the action and the options as the CLI declares them: `--newName` is `--new-name`, and so on. */
  words: string[];
  /** The options that disagree with another spelling of themselves, by their flags. The tool refuses them. */
  conflicting: LooseCall;
}

export function normalArguments(typed: readonly string[]): NormalArguments {
  const [first = "", ...rest] = typed;
  const action = actionNamed(first);
  if (!action) return { words: [...typed], conflicting: {} };
  const parts: (string | Given)[] = [action];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") parts.push(word, ...rest.splice(0));
    else parts.push(takeOption(word, rest) ?? word);
  }
  const options = parts.filter((part) => typeof part !== "string");
  const disagree = (a: Given, b: Given) => a.name === b.name && a.flag !== b.flag && `${a.words}` !== `${b.words}`;
  const conflicting = options.filter((option) => options.some((other) => disagree(option, other)));
  return {
    words: parts.flatMap((part) => (typeof part === "string" ? part : conflicting.includes(part) ? [] : part.words)),
    conflicting: Object.fromEntries(conflicting.map(({ flag, value }) => [flag, value])),
  };
}

/** Takes the option's value from `rest`, where that has it. */
function takeOption(word: string, rest: string[]): Given | undefined {
  const [, key = "", inline] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
  const flag = `--${key}`;
  if (meansPreview(key) && inline === undefined) return { name: "apply", flag, value: true, words: ["--no-apply"] };
  const name = parameterNamed(key);
  if (!name || name === "action") return undefined;
  if (typeOfParameter(name) !== "boolean") {
    const value = inline ?? rest.shift();
    return value === undefined ? undefined : { name, flag, value, words: [flagOf(name), value] };
  }
  const value = inline ?? (/^(true|false)$/i.test(rest[0] ?? "") ? rest.shift() : undefined);
  const words = switchFor(name, value);
  if (words[0] === "--no-apply") return { name, flag: words[0], value: true, words };
  return { name, flag, value: value ?? true, words };
}

function switchFor(name: string, value: string | undefined): string[] {
  const isOn = value === undefined || booleanOf(value);
  if (isOn === undefined) return [`${flagOf(name)}=${value}`];
  if (isOn) return [flagOf(name)];
  // Only `apply` can be on by default.
  return name === "apply" ? ["--no-apply"] : [];
}
