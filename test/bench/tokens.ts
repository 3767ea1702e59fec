// What answers cost a model, in o200k tokens: 20 reference queries against oh-my-pi, and 20 tasks against it and against a shell.
// Usage: bun test/bench/tokens.ts [--part references,tasks] [--project rxjs,rich] [--only text] [--contender sextant,shell] [--show]
// --only picks tasks by their title, --contender who does them, and --show prints every call.
import { randomUUID } from "node:crypto";
import { basename, delimiter } from "node:path";
import { parseArgs } from "node:util";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { createLspTool } from "#coding-agent/index.ts";
import { eventually } from "../support/cli.ts";
import { bare, placesOf } from "./bare.ts";
import { PEER, peer } from "./contenders.ts";
import { environment } from "./environment.ts";
import { difference, verdict } from "./judge.ts";
import { workingCopy } from "./projects.ts";
import { chosen, figure, metOrNot, table } from "./report.ts";
import { run } from "./run.ts";
import { placeIn } from "./subjects.ts";
import { FUNCTIONS, TASKS } from "./token-tasks.ts";

/** Five declarations in each project, from a few references to very many. */
const QUERIES = {
  rxjs: [
    ["src/internal/util/isPromise.ts", "function isPromise", "isPromise"],
    ["src/internal/util/args.ts", "function popScheduler", "popScheduler"],
    ["src/internal/util/executeSchedule.ts", "function executeSchedule", "executeSchedule"],
    ["src/internal/util/isFunction.ts", "function isFunction", "isFunction"],
    ["src/internal/Observable.ts", "export class Observable", "Observable"],
  ],
  rich: [
    ["rich/_ratio.py", "def ratio_reduce", "ratio_reduce"],
    ["rich/cells.py", "def set_cell_size", "set_cell_size"],
    ["rich/_loop.py", "def loop_last", "loop_last"],
    ["rich/cells.py", "def cell_len", "cell_len"],
    ["rich/segment.py", "class Segment(", "Segment"],
  ],
  pflag: [
    ["flag.go", "func wrapN", "wrapN"],
    ["flag.go", "FlagSet) VarPF", "VarPF"],
    ["flag.go", "FlagSet) Lookup", "Lookup"],
    ["flag.go", "FlagSet) getFlagType", "getFlagType"],
    ["flag.go", "FlagSet) VarP(", "VarP"],
  ],
  semver: [
    ["src/eval.rs", "fn matches_req", "matches_req"],
    ["src/parse.rs", "fn numeric_identifier", "numeric_identifier"],
    ["src/lib.rs", "pub struct Comparator", "Comparator"],
    ["src/error.rs", "enum Position", "Position"],
    ["src/lib.rs", "pub struct Version {", "Version"],
  ],
};

const [text, flag] = [{ type: "string" }, { type: "boolean" }] as const;
const { values } = parseArgs({ options: { part: text, project: text, only: text, contender: text, show: flag } });
const parts = chosen(values.part, ["references", "tasks"]);
const contenders = chosen(values.contender, ["sextant", "peer", "shell"]);
const hasPeer = parts.includes("references") || contenders.includes("peer");
const wantedTasks = Object.entries(TASKS).filter(([title]) => title.includes(values.only ?? ""));

function sextant(copy) {
  const tool = createLspTool({ cwd: copy.root, env: environment(copy), shared: false });
  async function call(params) {
    const { content, details } = await tool.execute({ timeout: 120, ...params });
    return { text: content[0].text, details };
  }
  return { ...tool, call };
}

/** The `file:line` of each location that a model can read off Sextant's text. */
function printedLines(output) {
  let file: string | undefined;
  return output.split("\n").flatMap((row) => {
    file = row.match(/^(\S+\.\w+)\b/)?.[1] ?? file;
    const numbers = row.match(/^ *((?:\d+(?::\d+)?(?:, ?)?)+)/)?.[1].split(",") ?? [];
    return numbers.map((number) => `${basename(file ?? "")}:${Number.parseInt(number, 10)}`);
  });
}

async function referenceRow({ copy, server, tools }, query) {
  const place = placeIn(copy, query);
  const truth = await server.locations("references", place);
  const ours = await tools.sextant.call({ action: "references", ...place });
  const theirs = await tools.peer.call({ action: "references", ...place });
  if (values.show) console.error(ours.text);
  const printed = new Set(printedLines(ours.text));
  return {
    title: `${copy.name} \`${place.symbol}\``,
    count: truth.length,
    shown: truth.filter(({ file, line }) => printed.has(`${basename(file)}:${line}`)).length,
    fault:
      difference(placesOf(ours.details.locations ?? []), placesOf(truth)) ??
      (theirs.text.startsWith(`Found ${truth.length} `) ? undefined : `${PEER} says ${theirs.text.split("\n")[0]}`),
    characters: ours.text.length,
    ours: countTokens(ours.text),
    theirs: countTokens(theirs.text),
  };
}

/** The peer finds nothing while its server loads, and is to be compared at its best. */
async function untilLoaded(tool, place) {
  await eventually(async () => (await tool.call({ action: "references", ...place })).text.startsWith("Found"), 240);
}

const flatten = (symbols) => symbols.flatMap((symbol) => [symbol, ...flatten(symbol.children ?? [])]);

/** What is true of a function, from ripgrep and the bare client. */
async function factsOf({ copy, server }, { name, declares, breaks }) {
  const word = name.split(".").at(-1);
  const [file, line] = (await run("rg", ["-n", declares, "."], { cwd: copy.root })).stdout.slice(2).split(":");
  const place = { file, line: Number(line), symbol: word };
  const outline = flatten(await server.ask("textDocument/documentSymbol", { file }));
  const { range } = outline.find(({ selectionRange }) => selectionRange.start.line === place.line - 1);
  const lines = copy.read(file).split("\n");
  const references = await server.locations("references", place);
  const body = lines.slice(place.line - 1, range.end.line + 1);
  const broken = lines.with(place.line - 1, body[0].replace(...breaks)).join("\n");
  return { copy, name, word, declares, place, range, references, body, broken, baseline: await verdict(copy) };
}

/** Runs one plan, counting what the model writes and reads, then puts the project back. */
async function attempt(plan, isRight, facts, tool) {
  const { copy, place, broken } = facts;
  const cost = { calls: 0, tokens: 0, output: "" };
  function record(request, reply) {
    // The temporary folder's long path is no contender's doing.
    const output = reply.replaceAll(`${copy.root}/`, "");
    if (values.show) console.error(`> ${request ?? "(hook)"}\n${output}\n`);
    cost.calls += request ? 1 : 0;
    cost.tokens += countTokens(request ?? "") + countTokens(output);
    cost.output += `${output}\n`;
    return output;
  }
  const task = {
    ...facts,
    lsp: async (params) => record(JSON.stringify(params), (await tool.call(params)).text),
    async sh(command) {
      const base = environment(copy);
      const env = { ...base, PATH: base.PATH + delimiter + process.env.PATH, npm_config_update_notifier: "false" };
      const script = `exec 2>&1 </dev/null; ${command}; true`;
      return record(JSON.stringify({ command }), (await run("sh", ["-c", script], { cwd: copy.root, env })).stdout);
    },
    breakIt() {
      copy.write(place.file, broken);
      return task;
    },
    async feedback(write) {
      const files = [{ path: place.file, before: copy.read(place.file) }];
      const agent = randomUUID();
      await tool.feedback({ type: "before", agent, files: [place.file] });
      write();
      record(undefined, (await tool.feedback({ type: "after", agent, files })) ?? "");
    },
  };
  await plan(task);
  const right = await isRight(cost.output, facts);
  const changed = copy.git("diff", "--name-only").split("\n").filter(Boolean);
  copy.git("restore", ".");
  return { ...cost, right, changed };
}

async function taskRow(title, { isRight, ...plans }, facts, tools) {
  const best = {};
  for (const contender of contenders) {
    const attempts = [];
    for (const plan of plans[contender]) {
      attempts.push(await attempt(plan, isRight, facts, tools[contender]));
      // Free of charge: the peer does not notice that files were put back until it is asked about each.
      if (contender !== "peer") continue;
      for (const file of attempts.at(-1).changed) await tools.peer.call({ action: "diagnostics", file });
    }
    best[contender] = attempts.toSorted((a, b) => b.right - a.right || a.tokens - b.tokens)[0];
  }
  return { title: `${title}: ${facts.copy.name} \`${facts.name}\``, ...best };
}

const references = [];
const tasks = [];
for (const project of chosen(values.project, Object.keys(QUERIES))) {
  const copy = await workingCopy(project);
  const server = await bare(copy, environment(copy));
  const tools = { sextant: sextant(copy), ...(hasPeer && { peer: await peer(copy) }) };
  try {
    if (hasPeer) await untilLoaded(tools.peer, placeIn(copy, QUERIES[project][0]));
    for (const query of parts.includes("references") ? QUERIES[project] : []) {
      references.push(await referenceRow({ copy, server, tools }, query));
    }
    for (const subject of FUNCTIONS.filter((each) => parts.includes("tasks") && each.project === project)) {
      const facts = await factsOf({ copy, server }, subject);
      for (const [title, task] of wantedTasks) tasks.push(await taskRow(title, task, facts, tools));
    }
  } finally {
    await Promise.all([server, ...Object.values(tools)].map((each) => each.close()));
    copy.remove();
  }
}

const sum = (rows, pick) => rows.reduce((total, row) => total + pick(row), 0);
const share = (ours, theirs) => `${Math.round((100 * ours) / theirs)}%, ${metOrNot(2 * ours <= theirs)}`;

if (references.length > 0) {
  const totals = Object.fromEntries(
    ["count", "shown", "characters", "ours", "theirs"].map((key) => [key, sum(references, (row) => row[key])]),
  );
  const rows = [...references, { title: "All", ...totals }].map(({ title, fault, ours, theirs, ...row }) => [
    title,
    ...[row.count, row.shown, row.characters, ours, theirs].map(figure),
    fault ?? share(ours, theirs),
  ]);
  const titles = ["Query", "References", "Lines shown", "Characters", "Sextant's tokens", `${PEER}'s`, "At most half"];
  console.log(table(titles, rows));
}

if (tasks.length > 0) {
  const cell = ({ calls, tokens, right }) => `${calls} / ${figure(tokens)}${right ? "" : " (misses part)"}`;
  const totalOf = (name) => ({
    calls: sum(tasks, (row) => row[name].calls),
    tokens: sum(tasks, (row) => row[name].tokens),
    right: true,
  });
  const totals = { title: "All", ...Object.fromEntries(contenders.map((name) => [name, totalOf(name)])) };
  const titles = { sextant: "Sextant", peer: PEER, shell: "ripgrep, sed and the checker" };
  const rows = [...tasks, totals].map((row) => {
    const [cheapest] = contenders.filter((name) => row[name].right).sort((a, b) => row[a].tokens - row[b].tokens);
    return [row.title, ...contenders.map((name) => cell(row[name])), titles[cheapest]];
  });
  console.log(table(["Task (calls / tokens)", ...contenders.map((name) => titles[name]), "Fewest tokens"], rows));
}
