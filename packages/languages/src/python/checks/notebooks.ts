import type { Range } from "vscode-languageserver-protocol";
import type { Grammar } from "#analysis/syntax/grammars.ts";
import { isNotebook } from "#lsp-client/edits/author.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import { documentOf } from "#lsp-client/files/text.ts";
import { mergeFindings, notChecked, type Problem } from "#lsp-client/protocol/problem.ts";
import type { Checker } from "#lsp-client/servers/parts.ts";
import { textOf } from "../environment/settings.ts";
import { GIVEN_BY_IPYTHON, moduleOf, Notebook } from "../notebook.ts";

/** Magics that define names which the code does not show. */
const DEFINES_NAMES = /%(run|load|pylab|store|capture)\b/;
const UNDEFINED_NAME = ["reportUndefinedVariable", "unresolved-reference", "unknown-name"];
/** A cell shows its last expression, and a later cell may define a name anew. */
const USUAL_IN_CELLS = ["reportUnusedExpression", "reportUnusedCallResult", "reportRedeclaration"];

/** A notebook with its code as a module, and the way back for what is found in that. */
class ShownNotebook {
  readonly notebook: Notebook;
  readonly #path: string;
  readonly #json;
  readonly #code;

  constructor(path: string, json: string, python: Grammar) {
    this.#path = path;
    this.notebook = new Notebook(json, python);
    this.#json = documentOf(json);
    this.#code = documentOf(this.notebook.code);
  }

  /** Nothing for what is wrong only in a module. */
  inFile({ original: _, ...problem }: Problem): Problem[] {
    if (this.#isAllowed(problem)) return [];
    const related = problem.related?.map((each) =>
      each.path === problem.path ? { ...each, path: this.#path, range: this.#rangeInFile(each.range) } : each,
    );
    return [{ ...problem, path: this.#path, range: this.#rangeInFile(problem.range), related }];
  }

  #isAllowed({ code = "", range, message }: Problem): boolean {
    if (UNDEFINED_NAME.includes(code))
      return GIVEN_BY_IPYTHON.test(this.#code.getText(range)) || DEFINES_NAMES.test(this.#json.getText());
    // IPython runs each cell as a coroutine.
    return USUAL_IN_CELLS.includes(code) || /(await|async).*(outside|only within|inside an async)/i.test(message);
  }

  #rangeInFile(range: Range): Range {
    const inCode = { start: this.#code.offsetAt(range.start), end: this.#code.offsetAt(range.end) };
    const { start, end } = this.notebook.inFile(inCode);
    return { start: this.#json.positionAt(start), end: this.#json.positionAt(end) };
  }
}

/** Checks each notebook's code cells as one unsaved module. Positions are those in the notebook's JSON. */
export function withNotebooks(python: Grammar, check: Checker["check"]): Checker["check"] {
  return async (call, paths, request) => {
    if (!paths.some(isNotebook)) return check(call, paths, request);
    const others = paths.filter((path) => !isNotebook(path));
    const found = others.length > 0 ? [await check(call, others, request)] : [];
    for (const path of paths.filter(isNotebook)) {
      const json = request.overlay?.get(path) ?? textOf(path);
      const shown = new ShownNotebook(path, json, python);
      if (!shown.notebook.isValid || (!json && statIfExists(path)?.size)) {
        found.push(notChecked([path], "hidden", "It cannot be read as a Jupyter notebook of format 4."));
      } else if (shown.notebook.code) {
        const overlay = new Map([...(request.overlay ?? []), [moduleOf(path), shown.notebook.code]]);
        const { problems, unchecked } = await check(call, [moduleOf(path)], { ...request, overlay });
        found.push({
          problems: problems.flatMap((each) => (each.path === moduleOf(path) ? shown.inFile(each) : [])),
          unchecked: unchecked.map((each) => ({ ...each, path })),
        });
      }
    }
    return mergeFindings(found);
  };
}
