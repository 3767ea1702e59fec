// How long the map and `members` take, through the built library on Node. A first map is set against parsing the same files.
// Usage: bun test/bench/reading-speed.ts [--project django,rxjs] [--only map,members]
// It exits with 1 if a map misses its target.
import { parseArgs } from "node:util";
import { repository } from "./checkers.ts";
import { build, library } from "./contenders.ts";
import { stamped } from "./judge.ts";
import { EXTENSIONS, workingCopy } from "./projects.ts";
import { chosen, figure, machine, median, metOrNot, table } from "./report.ts";
import { run } from "./run.ts";
import { SUBJECTS } from "./subjects.ts";

const WARM_SAMPLES = 21;
const COLD_SAMPLES = 3;
const WARM_MAP_MS = 50;

/** The file that a map must name, and for each kind of `members` a symbol with a member that it must list. */
const ASKED = {
  rxjs: {
    hub: "src/internal/types.ts",
    type: ["BehaviorSubject", "subscribe"],
    value: ["asyncScheduler", "schedule"],
    library: ["WeakMap", "delete"],
  },
  effect: {
    hub: "src/Function.ts",
    type: ["MixedScheduler", "scheduleTask"],
    value: ["Scheduler.defaultScheduler", "scheduleTask"],
    library: ["node:path", "basename"],
  },
  django: {
    hub: "django/core/exceptions.py",
    type: ["django.db.models.fields.EmailField", "get_prep_value"],
    value: ["django.apps.registry.apps", "get_model"],
    library: ["sqlparse.sql.Statement", "get_type"],
  },
  pflag: {
    hub: "flag.go",
    type: ["FlagSet", "BoolVar"],
    value: ["CommandLine", "BoolVar"],
    library: ["strings.Builder", "WriteString"],
  },
  semver: {
    hub: "src/lib.rs",
    type: ["Version", "parse"],
    value: ["VersionReq.comparators", "push"],
    library: ["std::time::Duration", "as_secs"],
  },
};

/** Reads and parses the files in a new process, with the parser alone: no query runs, and for scripts no outline is made. */
const PARSING = `
  const { readFileSync } = require("node:fs");
  const [grammar, ...files] = process.argv.slice(1);
  async function parser() {
    if (grammar === "typescript") return (text, file) => require("oxc-parser").parseSync(file, text).program;
    const { Language, Parser } = require("web-tree-sitter");
    await Parser.init();
    const language = await Language.load(require.resolve("@vscode/tree-sitter-wasm/wasm/tree-sitter-" + grammar + ".wasm"));
    const made = new Parser().setLanguage(language);
    return (text) => made.parse(text).delete();
  }
  const start = performance.now();
  parser().then((parse) => {
    for (const file of files) parse(readFileSync(file, "utf8"), file);
    console.log(performance.now() - start);
  });`;

async function parsingMs(copy) {
  const files = copy.git("ls-files", "-z", `*${EXTENSIONS[copy.language]}`).split("\0").filter(Boolean).map(copy.path);
  return Number((await run("node", ["--eval", PARSING, copy.language, ...files], { cwd: repository })).stdout);
}

async function timeOf(tool, params, expected) {
  const { ms, text, details } = await tool.call(params);
  if (details.certainty !== "complete" || !text.includes(expected))
    throw new Error(`${JSON.stringify(params)} lacks ${expected}:\n${text}`);
  return ms;
}

async function medianOf(count, sample) {
  const times = [];
  for (let index = 0; index < count; index++) times.push(await sample());
  return median(times);
}

async function withTool(copy, work) {
  const tool = await library(copy);
  try {
    return await work(tool);
  } finally {
    await tool.close();
  }
}

async function mapRow(copy) {
  const map = (tool) => timeOf(tool, { action: "symbols", file: "*" }, ASKED[copy.name].hub);
  const [parsing, first] = [[], []];
  for (let sample = 0; sample < COLD_SAMPLES; sample++) {
    parsing.push(await parsingMs(copy));
    first.push(await withTool(copy, map));
  }
  const { leaf } = SUBJECTS[copy.name];
  const [warm, edited] = await withTool(copy, async (tool) => {
    await map(tool);
    const afterEdit = () => {
      copy.write(leaf, stamped(copy, copy.read(leaf)));
      return map(tool);
    };
    return [await medianOf(WARM_SAMPLES, () => map(tool)), await medianOf(WARM_SAMPLES, afterEdit)];
  });
  const ratio = median(first) / median(parsing);
  if (warm >= WARM_MAP_MS || (copy.name === "django" && ratio >= 2)) process.exitCode = 1;
  const times = [median(parsing), median(first)].map(figure);
  const verdict = copy.name === "django" ? `, ${metOrNot(ratio < 2)}` : "";
  return [
    copy.name,
    ...times,
    `${ratio.toFixed(2)}×${verdict}`,
    `${figure(warm)}, ${metOrNot(warm < WARM_MAP_MS)}`,
    figure(edited),
  ];
}

function membersRow(copy) {
  return withTool(copy, async (tool) => {
    const cells = [];
    for (const kind of ["type", "value", "library"]) {
      const [symbol, member] = ASKED[copy.name][kind];
      const ask = () => timeOf(tool, { action: "members", symbol }, member);
      cells.push(`${figure(await ask())} / ${figure(await medianOf(WARM_SAMPLES, ask))}`);
    }
    return [copy.name, ...cells];
  });
}

const PARTS = {
  map: {
    row: mapRow,
    titles: ["Map, in ms", "Parsing alone", "First map", "Against parsing", "Warm", "After an edit"],
  },
  members: { row: membersRow, titles: ["`members`, first / warm, in ms", "A type", "A value", "A library's"] },
};

const { values } = parseArgs({ options: { project: { type: "string" }, only: { type: "string" } } });
const parts = chosen(values.only, Object.keys(PARTS));
const rows = Object.fromEntries(parts.map((part) => [part, []]));
await build();
for (const project of chosen(values.project, Object.keys(ASKED))) {
  const copy = await workingCopy(project);
  try {
    for (const part of parts) rows[part].push(await PARTS[part].row(copy));
  } finally {
    copy.remove();
  }
}
console.log(`${await machine()}\n`);
for (const part of parts) console.log(table(PARTS[part].titles, rows[part]));
