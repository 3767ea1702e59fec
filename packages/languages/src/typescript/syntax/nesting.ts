// oxc 0.165 recurses without a limit. 4,000 nested objects or 8,000 `else if` overflow its stack and kill the process,
// so the depth has to be estimated before the parser sees the text. Costs are in units of about 256 bytes of stack.
const STACK = 16_000;
const BRACKET_COST = 16;
const BRANCH_COST = 8;
const OPERATOR_COST = 3;
const ADDITION_COST = 1;

/** Whether brackets or a chain of operators nest more deeply than any written code does. */
export function nestsTooDeeply(text: string): boolean {
  /** The cost at each bracket that is open. */
  const outer: number[] = [];
  let base = 0;
  let cost = 0;
  let mayEndStatement = false;
  let previous = "";
  for (let at = 0; at < text.length && cost <= STACK; at++) {
    const character = text[at] as string;
    if (character >= "a" && character <= "z") {
      if (character === "e" && text.startsWith("else", at)) cost += BRANCH_COST;
      else if (mayEndStatement) cost = base;
      while ((text[at + 1] ?? "") >= "a" && (text[at + 1] ?? "") <= "z") at++;
    } else {
      switch (character) {
        case " ":
        case "\t":
        case "\r":
          continue;
        case "\n":
          mayEndStatement ||= !"+?:=.&|".includes(previous);
          continue;
        case ";":
          mayEndStatement = true;
          continue;
        case ",":
          cost = base;
          break;
        case "(":
        case "[":
        case "{":
          // In `a()()` and `a[0][0]`, each pair holds all before it.
          if (character !== "{" && (previous === ")" || previous === "]")) cost += BRACKET_COST;
          outer.push(base, cost);
          cost += BRACKET_COST;
          base = cost;
          break;
        case ")":
        case "]":
        case "}":
          cost = outer.pop() ?? 0;
          base = outer.pop() ?? 0;
          break;
        case '"':
        case "'":
        case "`":
          at = closingQuote(text, at) ?? at;
          break;
        case "\\":
          at++;
          break;
        case "/":
          if (text[at + 1] === "/" || text[at + 1] === "*") {
            at = lastOfComment(text, at);
            continue;
          }
          // JSX elements that follow one another do not nest.
          if (previous === "<" || text[at + 1] === ">") cost = base;
          break;
        case "?":
        case "=":
          if (previous !== "=" && text[at + 1] !== "=") cost += BRANCH_COST;
          break;
        case ">":
          // An arrow's body may start on the next line.
          if (previous === "=") continue;
          break;
        case ".":
        case "<":
        case "!":
        case "&":
        case "*":
        case "-":
          cost += OPERATOR_COST;
          break;
        case "+":
          cost += ADDITION_COST;
          break;
        case "|":
          // A union of types is flat, and may be long.
          if (previous === "|") cost += ADDITION_COST;
          break;
        default:
          if (mayEndStatement && character !== ":") cost = base;
      }
    }
    mayEndStatement = false;
    previous = character;
  }
  return cost > STACK;
}

/** Only within a line, so that an apostrophe in a pattern or in JSX text hides little. */
function closingQuote(text: string, opening: number): number | undefined {
  for (let at = opening + 1; at < text.length && text[at] !== "\n"; at++) {
    if (text[at] === text[opening]) return at;
    if (text[at] === "\\") at++;
    else if (text[opening] === "`" && text.startsWith("${", at)) return at;
  }
  return undefined;
}

function lastOfComment(text: string, start: number): number {
  const end = text[start + 1] === "/" ? text.indexOf("\n", start) - 1 : text.indexOf("*/", start + 2) + 1;
  return end > start ? end : text.length;
}
