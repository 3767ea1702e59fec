// Four tasks that start from a function's name alone. Each contender has one or more plans for a task, and its cheapest right one counts.
// A plan may use what a shrewd agent would guess: the declaration's shape, the exact lines to read, which hits are the real ones.
import { basename } from "node:path";
import { errorLines } from "./checkers.ts";
import { printedErrors, verdict } from "./judge.ts";

/** `declares` finds the declaration, and `breaks` turns its line into one that callers no longer fit. */
export const FUNCTIONS = [
  {
    project: "rxjs",
    name: "arrRemove",
    declares: "function arrRemove",
    breaks: ["item: T)", "item: T, from: number)"],
  },
  {
    project: "rxjs",
    name: "Subscription.remove",
    declares: "^  remove\\(",
    breaks: ["void>)", "void>, quietly: boolean)"],
  },
  { project: "rich", name: "set_cell_size", declares: "def set_cell_size", breaks: ["int)", "int, pad: str)"] },
  {
    project: "pflag",
    name: "FlagSet.VisitAll",
    declares: "FlagSet\\) VisitAll",
    breaks: ["(*Flag))", "(*Flag), sorted bool)"],
  },
  {
    project: "semver",
    name: "matches_exact",
    declares: "fn matches_exact",
    breaks: ["&Version)", "&Version, _pre: bool)"],
  },
];

const SHELL = {
  typescript: { type: "ts", checker: "npx tsc" },
  python: { type: "py", checker: "pyright" },
  go: { type: "go", checker: "go test -vet=off -gcflags=-e -run '^$'" },
  rust: { type: "rust", checker: "cargo check -q --all-targets --message-format short" },
};

const rg = ({ copy }, rest) => `rg -t${SHELL[copy.language].type} ${rest}`;
const checkerOf = ({ copy }) => SHELL[copy.language].checker;
const unique = (items) => [...new Set(items)];

/** The peer needs a line for each position, which is cheapest to find with ripgrep. */
async function positionFor(task) {
  await task.sh(rg(task, `-n '${task.declares}'`));
  return task.place;
}

const diagnoseAll = ({ lsp }) => lsp({ action: "diagnostics", file: "*" });
async function diagnoseEach({ lsp, references }) {
  for (const file of unique(references.map((place) => place.file))) await lsp({ action: "diagnostics", file });
}

/** The checker's whole output, or only what it did not print before: each is `[command before, command after]`. */
const CHECKS = [
  (task) => [undefined, checkerOf(task)],
  (task) => [`${checkerOf(task)} >../old 2>&1`, `${checkerOf(task)} 2>&1 | grep -vxFf ../old`],
];

/** Looks at the hits, then replaces wholesale in the files where all are real and line by line in the others. */
async function renameWithSed(task, [before, after]) {
  const { copy, word, references } = task;
  const hits = await task.sh([before, rg(task, `-nw --heading ${word}`)].filter(Boolean).join("; "));
  const namesAFile = hits.includes(`/${word}`);
  const substitution = namesAFile ? `s/\\([^/]\\)\\b${word}\\b/\\1${word}2/g` : `s/\\b${word}\\b/${word}2/g`;
  const inCode = new RegExp(`^(?!\\s*(//|/?\\*|#)).*\\b${word}\\b`);
  const linesOf = (file) => unique(references.filter((place) => place.file === file).map(({ line }) => line));
  const hasOthers = (file) =>
    copy
      .read(file)
      .split("\n")
      .filter((text) => inCode.test(text)).length > linesOf(file).length;
  const { true: mixed = [], false: pure } = Object.groupBy(unique(references.map(({ file }) => file)), hasOthers);
  const commands = copy.sources().some(hasOthers)
    ? [
        ...(pure ? [`sed -i '${substitution}' ${pure.join(" ")}`] : []),
        ...mixed.map(
          (file) =>
            `sed -i '${linesOf(file)
              .map((line) => line + substitution)
              .join(";")}' ${file}`,
        ),
      ]
    : [`sed -i '${substitution}' $(${rg(task, `-lw ${word}`)})`];
  await task.sh([...commands, after].join("; "));
}

export const TASKS = {
  "Show me that function": {
    sextant: [({ lsp, name }) => lsp({ action: "source", symbol: name })],
    peer: [
      async ({ lsp, sh, word, place, range }) => {
        await lsp({ action: "symbols", file: "*", query: word });
        await sh(`sed -n ${place.line},${range.end.line + 1}p ${place.file}`);
      },
    ],
    shell: [
      (task) => {
        const indent = task.body[0].match(/^ */)[0];
        const end = task.copy.language === "python" ? "\\n\\n\\n" : `^${indent}\\}`;
        return task.sh(rg(task, `-nU --heading '(?s)${task.declares}.*?${end}'`));
      },
    ],
    isRight: (output, { body }) => body.every((line) => output.includes(line.trim())),
  },

  "Who calls this": {
    sextant: ["callers", "references"].map(
      (action) =>
        ({ lsp, name }) =>
          lsp({ action, symbol: name }),
    ),
    peer: [async (task) => task.lsp({ action: "references", ...(await positionFor(task)) })],
    shell: [(task) => task.sh(rg(task, `-n --heading '\\b${task.word}\\('`))],
    isRight: (output, { copy, references, word, place }) =>
      references
        .filter(({ file, line }) => file !== place.file || line !== place.line)
        .map(({ file, line }) => copy.read(file).split("\n")[line - 1].trim())
        .every((text) => !text.includes(`${word}(`) || output.includes(text)),
  },

  "What did I break": {
    sextant: [
      // With the hook in place the answer comes with the write, and costs no call.
      (task) => task.feedback(task.breakIt),
      (task) => diagnoseAll(task.breakIt()),
      // As the shell's plan that compares the checker's output before and after.
      (task) => task.breakIt().lsp({ action: "diagnostics", since: "HEAD" }),
      async (task) => {
        const files = await task.breakIt().sh(rg(task, `-lw ${task.word}`));
        await task.lsp({ action: "diagnostics", file: `{${files.trim().split("\n")}}` });
      },
    ],
    peer: [
      (task) => diagnoseAll(task.breakIt()),
      async (task) => {
        await task.breakIt().sh(rg(task, `-lw ${task.word}`));
        await task.lsp({ action: "diagnostics", file: task.place.file });
        await diagnoseEach({ ...task, references: task.references.filter(({ file }) => file !== task.place.file) });
      },
    ],
    shell: CHECKS.map((commands) => async (task) => {
      const [before, after] = commands(task);
      if (before) await task.sh(before);
      await task.breakIt().sh(after);
    }),
    // Counted by file: a server and a compiler can put one error on different lines of a long call.
    async isRight(output, { copy, baseline }) {
      const named = (findings) => errorLines(findings.map((finding) => ({ ...finding, file: basename(finding.file) })));
      const newIn = (findings) =>
        named(findings).flatMap((place) => (named(baseline).includes(place) ? [] : place.split(":")[0]));
      const added = newIn(await verdict(copy));
      return added.length > 0 && `${added}` === `${newIn(printedErrors(output))}`;
    },
  },

  "Rename it, and make sure that nothing broke": {
    // Where a possible use is listed, the first plan renames nothing. The second grants the guess that the shell gets.
    sextant: [undefined, "none"].map(
      (also) =>
        ({ lsp, name, word }) =>
          lsp({ action: "rename", symbol: name, new_name: `${word}2`, also }),
    ),
    peer: [diagnoseAll, diagnoseEach].map((diagnose) => async (task) => {
      await task.lsp({ action: "rename", ...(await positionFor(task)), new_name: `${task.word}2` });
      await diagnose(task);
    }),
    shell: CHECKS.map((commands) => (task) => renameWithSed(task, commands(task))),
    isRight: async (_output, { copy, baseline, references, word }) =>
      references.every(({ file, line }) => copy.read(file).split("\n")[line - 1].includes(`${word}2`)) &&
      `${errorLines(await verdict(copy))}` === `${errorLines(baseline)}`,
  },
};
