// Replays the edits between real releases, one file at a time. After each, `*` and feedback are timed against a bare
// client, and the errors must be the compiler's.
// Usage: bun test/bench/replay.ts [--count 60] [--contender floor,library,hook] [project...]
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import ts from "typescript5";
import { packageOf } from "./agreement/python-projects.ts";
import { build, library } from "./contenders.ts";
import { floor } from "./floor.ts";
import { npmPackage } from "./installers.ts";
import { verdict, wrongErrors } from "./judge.ts";
import { cached, EXTENSIONS, install, PROJECTS, repositoryOf } from "./projects.ts";
import { chosen, figure, machine, median, tableHead, tableRow } from "./report.ts";

const fromNpm = (name, releases) => ({
  folder: "src",
  releases: releases.split(" "),
  fetch: async (version) =>
    join(await cached(`replay-${name}-${version}`, (...folders) => npmPackage(name, version, ...folders)), "src"),
});
const fromPypi = (name, releases) => ({
  folder: name,
  releases: releases.split(" "),
  fetch: (version) => packageOf(name, version, name),
});
const rxjs = fromNpm("rxjs", "7.5.0 7.5.1 7.5.2 7.5.3 7.5.4 7.5.5 7.5.6 7.5.7 7.6.0 7.7.0 7.8.0 7.8.1 7.8.2");
const effect = fromNpm("effect", "3.20.0 3.20.1 3.21.0 3.21.1 3.21.2 3.21.3 3.21.4 3.21.5 3.22.0 3.22.3 3.22.6");
const HISTORIES = {
  rxjs,
  "rxjs-ts5": rxjs,
  effect,
  "effect-ts5": effect,
  rich: fromPypi("rich", "13.5.0 13.5.2 13.5.3 13.6.0 13.7.0 13.7.1 13.8.0 13.9.4"),
  django: fromPypi("django", "5.2.1 5.2.2 5.2.3 5.2.4 5.2.5 5.2.6 5.2.7 5.2.8 5.2.20"),
};

/** One release of rxjs changes the comments of over a hundred files. The rest come with their next edit. */
const MOST_COMMENT_EDITS = 25;

const PYTHON_FORMS = `
import ast, sys
tree = ast.parse(sys.stdin.read())
for node in ast.walk(tree):
    if isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)) and ast.get_docstring(node):
        del node.body[0]
print(ast.dump(tree))
for node in ast.walk(tree):
    if getattr(node, "returns", None):
        node.body = []
print(ast.dump(tree))`;

/** A text without its comments, and without the bodies of the functions that declare a return type too. */
const FORMS = {
  typescript(text) {
    const file = ts.createSourceFile("a.ts", text, ts.ScriptTarget.Latest, true);
    const isTypedBody = (node) => node.parent?.body === node && !!node.parent.type;
    const blankOf = (body) => (ts.isBlock(body) ? ts.factory.createBlock([]) : ts.factory.createNull());
    const substituteNode = (_hint, node) => (isTypedBody(node) ? blankOf(node) : node);
    return [{}, { substituteNode }].map((hooks) => ts.createPrinter({ removeComments: true }, hooks).printFile(file));
  },
  python: (input) =>
    execFileSync("python3", ["-c", PYTHON_FORMS], { input, encoding: "utf8", maxBuffer: 1e9 }).split("\n"),
};

/** By the language's own parser, so that the product does not choose its own row. */
function kindOf(language, before, after) {
  const [old, now] = [before, after].map(FORMS[language]);
  return old[0] === now[0] ? "comments" : old[1] === now[1] ? "typed body" : "other";
}

function textsIn(folder, extension) {
  const files = fs.globSync(`**/*${extension}`, { cwd: folder }).sort();
  return new Map(files.map((file) => [file, fs.readFileSync(join(folder, file), "utf8")]));
}

/** The first release's files, and each later difference. Only one with both texts is an edit. */
async function historyOf(name, count) {
  const { folder, releases, fetch } = HISTORIES[name];
  const { language } = PROJECTS[name];
  const first = textsIn(await fetch(releases[0]), EXTENSIONS[language]);
  const steps = [];
  const held = new Map(first);
  let last = first;
  for (const release of releases.slice(1)) {
    const next = textsIn(await fetch(release), EXTENSIONS[language]);
    const order = (file) => (last.has(file) ? (next.has(file) ? 1 : 2) : 0);
    for (const file of [...new Set([...last.keys(), ...next.keys()])].sort((a, b) => order(a) - order(b))) {
      const [before, after] = [held.get(file), next.get(file)];
      const ofComments = steps.filter(({ kind }) => kind === "comments").length;
      if (last.get(file) === after || steps.filter(({ kind }) => kind).length - ofComments === count) continue;
      const kind = before && after && kindOf(language, before, after);
      if (kind === "comments" && ofComments === MOST_COMMENT_EDITS) continue;
      held.set(file, after);
      steps.push({ file: join(folder, file), before, after, kind });
    }
    last = next;
  }
  return { first, steps };
}

async function startOf(name, first) {
  const [source, { folder }] = [await install(name), HISTORIES[name]];
  return repositoryOf(name, PROJECTS[name].language, (copy) => {
    fs.cpSync(source, copy.root, {
      recursive: true,
      verbatimSymlinks: true,
      filter: (path) => path !== join(source, folder),
    });
    for (const [file, text] of first) copy.write(join(folder, file), text);
  });
}

const sourcesOf = (copy) =>
  fs.globSync(`${HISTORIES[copy.name].folder}/**/*${EXTENSIONS[copy.language]}`, { cwd: copy.root });
const EVERYTHING = { action: "diagnostics", file: "*" };

/** Each gives the times of one edit, and may give the errors that it saw. */
const CONTENDERS = {
  floor: {
    start: floor,
    warmUp: (tool, copy) => tool.call(EVERYTHING, { scope: sourcesOf(copy) }),
    async time(tool, copy, { file }) {
      tool.edited(file);
      const alone = await tool.call(EVERYTHING, { scope: [file] });
      const rest = await tool.call(EVERYTHING, { scope: sourcesOf(copy).filter((other) => other !== file) });
      return { times: { alone: alone.ms, floor: alone.ms + rest.ms } };
    },
  },
  library: {
    start: library,
    warmUp: (tool) => tool.call(EVERYTHING),
    async time(tool) {
      const answer = await tool.call(EVERYTHING);
      return { times: { library: answer.ms }, answer };
    },
  },
  hook: {
    start: library,
    warmUp: (tool) => tool.call(EVERYTHING),
    async time(tool, _copy, { file, before }) {
      const first = await tool.call({ feedback: { type: "after", agent: "replay", files: [{ path: file, before }] } });
      // The turn's end waits for what the first report left running.
      const last = await tool.call({ feedback: { type: "turn-end", agent: "replay" } });
      return { times: { hook: first.ms + last.ms } };
    },
  },
};

async function replay(name, { first, steps }, contender) {
  const { start, warmUp, time } = CONTENDERS[contender];
  const copy = await startOf(name, first);
  let tool = await start(copy);
  try {
    let isWarm = false;
    for (const step of steps) {
      if (step.kind && !isWarm) await warmUp(tool, copy);
      isWarm = !!step.kind;
      if (step.after === undefined) fs.rmSync(copy.path(step.file));
      else copy.write(step.file, step.after);
      // The bare client knows only of edits.
      if (!step.kind && contender === "floor") tool = await Promise.resolve(tool.close()).then(() => start(copy));
      if (!step.kind) continue;
      const { times, answer } = await time(tool, copy, step);
      Object.assign(step, times);
      if (answer)
        step.fault = answer.details.certainty === "complete" ? wrongErrors(answer, await verdict(copy)) : answer.text;
      console.error(name, step.file, step.kind, JSON.stringify(times), (answer && step.fault) || "");
    }
  } finally {
    await tool.close();
    copy.remove();
  }
}

function summary(values, { isSpeedUp }) {
  const sorted = values.filter(Number.isFinite).sort((a, b) => (isSpeedUp ? b - a : a - b));
  const ninetieth = sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * 0.9))];
  return sorted.length > 0 ? `${median(sorted).toFixed(2)} / ${ninetieth.toFixed(2)}` : "";
}

const { values, positionals } = parseArgs({
  options: { count: { type: "string", default: "60" }, contender: { type: "string" } },
  allowPositionals: true,
});
await build();
console.log(`${await machine()}. Ratios are the median / the 90th percentile.`);
console.log(
  "For a typed body or comments: the time, as a share of twice the file's own check + 10 ms. The target is 1 or less.",
);
console.log("For other edits: how many times faster than the floor. The target is 5 or more at the median.");
console.log(
  "`Room` is the floor over the file's own check, which nothing can beat. `Missed` counts the edits that had",
);
console.log("room for 5x and were not even twice as fast as the floor.\n");
console.log(
  tableHead(["Project", "Edit", "Count", "Floor, ms", "`*`, ms", "`*`", "Feedback", "Room", "Missed", "Wrong"]),
);
for (const name of positionals.length > 0 ? positionals : ["rxjs", "rxjs-ts5", "effect", "rich"]) {
  const history = await historyOf(name, Number(values.count));
  for (const contender of chosen(values.contender, Object.keys(CONTENDERS))) await replay(name, history, contender);
  for (const kind of ["comments", "typed body", "other"]) {
    const edits = history.steps.filter((step) => step.kind === kind);
    const isSpeedUp = kind === "other";
    const ratios = (way) =>
      summary(
        edits.map((edit) => (isSpeedUp ? edit.floor / edit[way] : edit[way] / (2 * edit.alone + 10))),
        { isSpeedUp },
      );
    const times = ["floor", "library"].map((way) => figure(median(edits.map((edit) => edit[way]))));
    const wrong = edits.filter(({ fault }) => fault).length;
    const room = summary(
      edits.map((edit) => edit.floor / edit.alone),
      { isSpeedUp: true },
    );
    const missed = edits.filter((edit) => edit.floor >= 5 * edit.alone && edit.floor < 2 * edit.library).length;
    if (edits.length > 0)
      console.log(
        tableRow([name, kind, edits.length, ...times, ratios("library"), ratios("hook"), room, missed, wrong]),
      );
    if (wrong > 0) process.exitCode = 1;
  }
}
