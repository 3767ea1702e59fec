import { isDependency } from "#lsp-client/files/paths.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import { enclosing, holds } from "../queries/declared.ts";
import type { Declaration, Import, Name } from "../syntax/facts.ts";
import { regionAt } from "../syntax/lookup.ts";
import type { Workspace } from "../workspace.ts";
import type { Locality, Reach } from "./reach.ts";
import type { Occurrence, Verdict } from "./rules.ts";
import { judgeString, judgeText } from "./strings.ts";
import type { Subject } from "./subject.ts";
import { hasReceiver, isKeyword } from "./text.ts";

/** What every step of one search works from. */
export interface Inquiry {
  workspace: Workspace;
  subject: Subject;
  reach: Reach;
  /** Whether only what must be spelt like the symbol counts, so that an alias of the same name does not. */
  isRename: boolean;
}

/** What the syntax alone says of an occurrence. Undefined if only the server can tell. */
export function judgeBySyntax(inquiry: Inquiry, occurrence: Occurrence): Verdict | undefined {
  const { workspace, subject, reach } = inquiry;
  const { path, kind, at } = occurrence;
  const own = subject.rules.judge?.(occurrence);
  if (own) return own;
  if (kind === "string" && workspace.code.links(path)?.imports.some((each) => holds(each.at, at.start))) return "other";
  if (reach.locality) return judgeLocal(reach.locality, occurrence);
  if (kind === "comment") return "mention";
  if (kind === "string") {
    const region = regionAt(workspace.code.outline(path)?.regions ?? [], at.start);
    return judgeString(occurrence, region ?? at, reach);
  }
  if (reach.isKindred(path)) return judgeCode(inquiry, occurrence);
  const isField = reach.isMember && subject.declared.every(({ declaration }) => declaration.role === "value");
  return kind === "code" ? "mention" : judgeText(occurrence, reach, isField);
}

function judgeLocal({ path, parameterOf, ...extent }: Locality, occurrence: Occurrence): Verdict | undefined {
  const { kind, at } = occurrence;
  if (occurrence.path !== path || !holds(extent, at.start)) {
    if (!parameterOf) return "other";
    if (kind !== "code") return isBeside(parameterOf.names, occurrence) ? "mention" : "other";
    return isKeyword(occurrence) && isPassedTo(parameterOf.names, occurrence) ? undefined : "other";
  }
  if (kind === "code") return hasReceiver(occurrence) || (isKeyword(occurrence) && !parameterOf) ? "other" : undefined;
  // A decorator can pass a parameter by its name, as pytest's `parametrize` does.
  const isInDecorator = parameterOf && at.start < parameterOf.callable.signature.start;
  return kind === "string" && isInDecorator && !isInProse(occurrence) ? { kind: "string" } : "mention";
}

/** Whether a space alone parts it from another word, as in an option's help. */
function isInProse({ source: { text }, at }: Occurrence): boolean {
  return /\p{L} $/u.test(text.slice(at.start - 2, at.start)) || /^ \p{L}/u.test(text.slice(at.end, at.end + 2));
}

/** Text is about a parameter if its line also names the function. */
function isBeside(names: string[], { source, range }: Occurrence): boolean {
  return names.some((name) => hasWord(source.line(range.start.line), name));
}

/** Whether a keyword stands in a call that spells one of these names, as `f(a=1)` and `partial(f, a=1)` do. */
function isPassedTo(names: string[], { source: { text }, at, regions = [] }: Occurrence): boolean {
  let start = at.start;
  for (let depth = 1; depth > 0 && start > 0; ) {
    start--;
    if (!regionAt(regions, start)) depth += Number(text[start] === ")") - Number(text[start] === "(");
  }
  const call = text.slice(text.lastIndexOf("\n", start) + 1, at.start);
  return names.some((name) => hasWord(call, name));
}

function judgeCode({ workspace, subject, reach, isRename }: Inquiry, occurrence: Occurrence): Verdict | undefined {
  const { path, at } = occurrence;
  const { code } = workspace;
  const outline = code.outline(path);
  if (!outline || subject.rules.mayFit?.(occurrence)) return undefined;
  const around = enclosing(outline.declarations, at.start, code.stretches);
  const innermost = around.at(-1);
  // A shorthand such as `{ name }` declares a key and uses a variable in one word.
  const isShorthand = innermost?.whole.start === at.start && innermost.whole.end === at.end;
  if (innermost && innermost.role !== "block" && holds(innermost.at, at.start) && !isShorthand) return "other";
  if (hasReceiver(occurrence) && reach.isOnlyBare) return "other";
  if (hasReceiver(occurrence)) return reach.mayUse(path) || reach.isModuleAValue() ? undefined : "other";
  if (!reach.mayUse(path)) return "other";

  const isInOwnType = subject.declared.some(
    ({ file, parents }) => file.path === path && around.includes(parents.at(-1) as Declaration),
  );
  if (subject.rules.needsReceiver && !isInOwnType && !isKeyword(occurrence)) return "other";
  const binding = bindingOf(workspace, occurrence);
  if (!binding) return undefined;
  const isOwn = subject.declarations.some((span) => !isDependency(workspace.root, span.path));
  const isForeign = isOwn && code.resolve(path, binding.from) === "external" && !reach.imports(path);
  return isForeign || (isRename && binding.isAlias) ? "other" : undefined;
}

/** The import that gives a file the occurrence's name, and whether the file chose that name itself. */
export function bindingOf(
  { code }: Workspace,
  { path, word, at }: Occurrence,
): { from: Import; isAlias: boolean } | undefined {
  const imports = code.links(path)?.imports ?? [];
  const isWord = (name: Name | undefined) => name?.name === word;
  const naming = imports.find(({ names }) => names.some((name) => isWord(name) && holds(name.at, at.start)));
  if (naming) return { from: naming, isAlias: false };
  for (const from of imports) {
    const taken = from.names.find((name) => isWord(name.alias ?? name));
    if (taken || isWord(from.alias)) return { from, isAlias: !isWord(taken) };
  }
  return undefined;
}
