import { isFailure, SextantError } from "#lsp-client/errors.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import { documentOf, lineOf } from "#lsp-client/files/text.ts";
import type { Problem } from "#lsp-client/protocol/problem.ts";
import { Server } from "#lsp-client/servers/server.ts";
import { isBalanced } from "../editing/ranges.ts";
import { planOf, type Revision } from "../editing/revision.ts";
import type { Placed } from "../editing/slot.ts";
import { declarationsIn } from "../editing/slot.ts";
import type { Declaration, SyntaxFault } from "../syntax/facts.ts";
import type { Scope } from "../workspace.ts";
import { nearest } from "./assess.ts";
import { checkChange, type Intent } from "./check-change.ts";
import type { HeadStart } from "./head-start.ts";
import { LastCheck } from "./last-check.ts";
import { checkerOf } from "./showing.ts";
import { evidenceOf, FORCE, refusal } from "./verdict.ts";

/** How servers word a syntax error, for those whose adapter does not say. */
const SYNTAX_WORDS = /syntax|^(un)?expected\b(?! \d)|^expected_|^miss-|parse error|^missing ['"`]/i;

/** Guesses at the names that come from an import. A wrong one only costs time. */
const CALLED_OR_DOTTED = /(?<![.\w])[a-z_]\w*(?=[.(])/gi;
const ANY_IMPORTABLE = /(?<![.\w])[A-Z]\w*|\w+(?=[(!]|::)/g;

/** Refuses text that breaks the syntax of its file, or pulls the code after it into another declaration. */
export function refuseBrokenSyntax(before: Revision, { file, at }: Placed, text: string): void {
  if (!file.hasParser || file.layout.isParserUnsure) {
    const isSuspect = !file.hasParser ? declarationsOf(before).size > 0 : !file.outline.isClean;
    if (isSuspect && !isBalanced(text) && isBalanced(before.text)) {
      throw refusal(`The brackets in text do not match. ${FORCE}`);
    }
    if (!file.hasParser || !file.outline.isClean) return;
  }
  const inText = file.faults.filter(({ offset }) => at.start <= offset && offset <= at.end);
  const isWorse = !file.outline.isClean && before.outline.isClean;
  if (isWorse || (file.faults.length > 0 && (file.faults.length > before.faults.length || inText.length > 0))) {
    const isOld = inText.every(({ message }) => before.faults.some((old) => old.message === message));
    if (isWorse || !isOld || file.faults.length > before.faults.length) {
      throw refusal(`text does not parse there. ${describe(inText[0] ?? file.faults[0], { file, at })}`);
    }
  }
  const scopes = declarationsOf(file);
  for (const [start, { scope, name }] of before.outline.isClean ? declarationsOf(before) : []) {
    const now =
      file.replacements.every(({ start: from, end }) => start < from || start >= end) &&
      scopes.get(file.offsetOf(start));
    if (now && now.scope !== scope) {
      throw refusal(`text would move ${name}, which follows it, to another scope. Check its indentation and brackets.`);
    }
  }
}

function declarationsOf({ outline }: Revision): Map<number, { name: string; scope: string }> {
  const found = new Map<number, { name: string; scope: string }>();
  const visit = (declarations: Declaration[], scope: string) => {
    for (const { at, name, members } of declarations) {
      found.set(at.start, { name, scope });
      visit(members, `${scope}.${name}`);
    }
  };
  visit(outline.declarations, "");
  return found;
}

function describe(fault: SyntaxFault | undefined, { file, at }: Placed): string {
  if (!fault) return "";
  const message = fault.message.replace(/\.$/, "");
  if (fault.offset > at.end) return `${message}, after its end. A bracket or a separator may be missing.`;
  if (fault.offset < at.start) return `${message}, around it. A bracket may be missing.`;
  const document = documentOf(file.text.slice(at.start, at.end));
  const { line } = document.positionAt(fault.offset - at.start);
  return `${message}, on its line ${line + 1}: ${lineOf(document, line).trim().slice(0, 200)}`;
}

/** Refuses a text that is only a body, which would take the declaration away unnoticed. */
export function requireDeclaration(placed: Placed, { name }: Declaration): void {
  const { file, at } = placed;
  if (!file.hasParser || !file.outline.isClean || declarationsIn(placed).length > 0) return;
  if (file.text.slice(at.start, file.codeBefore(at.end)).includes(name)) return;
  throw new SextantError("input", `text declares nothing. Give the whole declaration of ${name}, or use delete.`);
}

/** Stages a file's new text and finds what that breaks, in its dependents too. Only a syntax error refuses it. */
export async function checkPlaced(scope: Scope, intent: Intent, file: Revision, begun?: HeadStart) {
  const { workspace, router } = scope;
  const plan = planOf(workspace.root, [file]);
  const edits = new Map([[file.path, { before: file.original, after: file.text }]]);
  const paths = nearest(scope, workspace.affected(router, edits));
  const isSyntaxError = (problem: Problem) => {
    const checker = checkerOf(scope, problem.path)?.parts.checker;
    const isSo = checker?.isSyntaxError ?? checker?.hidesCode;
    if (isSo) return isSo.call(checker, problem);
    return [problem.source, problem.code, problem.message].some((words) => SYNTAX_WORDS.test(words ?? ""));
  };
  // A link may give the file other paths, which the server has not been shown.
  const headStart = begun?.text === file.text && plan.texts.size === 1 ? begun : undefined;
  if (!headStart) await begun?.drop();
  const { before, record, isExcluded } = workspace.cache(LastCheck).begin(scope, file);
  const hasBaseline = !isExcluded && before([file.path, ...paths]) !== undefined;
  let leftOut: string | undefined;
  const checked = await checkChange(scope, intent, {
    files: plan.files,
    texts: plan.texts,
    paths,
    headStart,
    prefersDisk: checkerOf(scope, file.path)?.parts.checker?.prefersDiskFor?.(file.path, hasBaseline),
    known: { before },
    judge({ added, findings }) {
      if (findings && !intent.isPreview) record([file.path, ...paths], findings);
      leftOut = findings?.unchecked.find(({ path, why }) => path === file.path && why === "excluded")?.reason;
      const broken = added.filter((problem) => plan.texts.has(problem.path) && isSyntaxError(problem));
      if (broken.length === 0 || intent.isForced) return added;
      throw refusal(`text would add syntax errors:\n${evidenceOf(broken)}\n${FORCE}`);
    },
  });
  return { plan, ...checked, leftOut, isChecked: !leftOut && checkerOf(scope, file.path) !== undefined };
}

/** Whether a check is worth starting before the imports are settled, since they will probably stay. */
export function mayCheckEarly(scope: Scope, before: Revision, { file, at }: Placed): boolean {
  const checker = checkerOf(scope, file.path);
  const isBuild = checker?.parts.checker?.checksEverything;
  if (!(checker instanceof Server) || !(isBuild || checker.running) || !file.outline.isClean) return false;
  const given = file.text.slice(at.start, at.end);
  const areIn = (text: string, names: string[] | null) => [...new Set(names)].every((name) => hasWord(text, name));
  if (!isBuild) return areIn(before.text, given.match(CALLED_OR_DOTTED));
  // A build that has to be repeated costs far more than starting it early gains.
  const replaced = file.replacements.map(({ start, end }) => before.text.slice(start, end)).join(" ");
  return areIn(before.text, given.match(ANY_IMPORTABLE)) && areIn(given, replaced.match(ANY_IMPORTABLE));
}

/** What `place` gives without any parse, if that is worth a check. It is nearly always the final text. */
export function guessText(scope: Scope, before: Revision, place: (file: Revision) => Placed): string | undefined {
  let guess: Placed;
  try {
    guess = place(before.withoutParsing());
  } catch (error) {
    if (isFailure(error, "refused", "input")) return undefined;
    throw error;
  }
  const { file, at } = guess;
  const isLikely = before.hasParser && file.isChanged && isBalanced(file.text.slice(at.start, at.end));
  return isLikely && mayCheckEarly(scope, before, guess) ? file.text : undefined;
}
