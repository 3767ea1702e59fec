import { DOC_TEST, isAtPrompt } from "#analysis/changes/signature/doc-tests.ts";
import type { Occurrence, Reason, UseSearch } from "#analysis/occurrences/rules.ts";

/** A project that runs its examples names one of these, in its code or in its test runner's settings. */
const RUNNERS = ["doctest", "xdoctest", "doctest_optionflags"];

/** An example in a docstring or a document is code, where the project runs it. */
export function doctestJudge(search: UseSearch, isMember: boolean): (occurrence: Occurrence) => Reason | undefined {
  let runsExamples: boolean | undefined;
  const { sources, disk } = search.client.service;
  const isNamed = (word: string) => sources.mentioning(disk.files({ ownOnly: true }), word).length > 0;
  return ({ source, range, at, kind }) => {
    if (kind === "code" || kind === "comment") return undefined;
    const mayBeIt = !isMember || source.text[at.start - 1] === "." || source.text[at.end] === "=";
    if (!mayBeIt || !isAtPrompt({ source, range })) return undefined;
    runsExamples ??= RUNNERS.some(isNamed);
    return runsExamples ? DOC_TEST : undefined;
  };
}
