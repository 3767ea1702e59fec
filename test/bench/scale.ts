// How Sextant's time and memory grow with the size of the tree and of the answer, on generated TypeScript projects.
// Usage: bun test/bench/scale.ts [--part tree,references,work,stalls,projects]
import { linkSync, mkdirSync, rmSync } from "node:fs";
import { parseArgs } from "node:util";
import { bare } from "./bare.ts";
import { build, cli, library, mcp, timed } from "./contenders.ts";
import { environment } from "./environment.ts";
import { repositoryOf } from "./projects.ts";
import { chosen, figure, machine, median, metOrNot, tableHead, tableRow } from "./report.ts";
import { run } from "./run.ts";

const MOST_MB = 200;
const HOVER = { action: "hover", file: "src/base.ts", line: 1, symbol: "anchor" };
const IMPORT = 'import { anchor } from "./base";\n';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function generated(files) {
  return repositoryOf("scale", "typescript", (copy) => {
    copy.write("tsconfig.json", { compilerOptions: { strict: true, lib: ["es5"], types: [] }, include: ["src"] });
    copy.write("src/base.ts", "export function anchor(value: number): number {\n  return value;\n}\n");
    for (const [index, text] of files.entries()) copy.write(`src/m${index}.ts`, text);
  });
}

/** A call whose details must pass `isRight`: a wrong or incomplete answer ends the benchmark. */
async function checked(tool, params, isRight = (_details) => true) {
  const answer = await tool.call(params);
  if (answer.details.certainty === "complete" && isRight(answer.details)) return answer;
  throw new Error(`Wrong answer to ${JSON.stringify(params)}:\n${answer.text.slice(0, 500)}`);
}

async function medianOf(count, sample) {
  const answers = [];
  for (let index = 0; index < count; index++) answers.push(await sample(index));
  return { ms: median(answers.map(({ ms }) => ms)), peakMb: answers.at(-1).peakMb };
}

/** Sources of a language that no call asks about, 50 to a folder, so that only Sextant's own costs grow. */
function addBulk(copy, count) {
  for (let index = 0; index < count; index++) {
    const folder = `bulk/d${Math.floor(index / 2500)}/d${Math.floor(index / 50)}`;
    if (index % 50 === 0) copy.write(`${folder}/f0.py`, "value = 1\n");
    else linkSync(copy.path(`${folder}/f0.py`), copy.path(`${folder}/f${index % 50}.py`));
  }
}

/** An outline of each loads its parser. */
const OTHER_LANGUAGES = {
  "other/a.ts": "export function one() {}\n",
  "other/a.py": "def one(): ...\n",
  "other/a.go": "package a\n\nfunc One() {}\n",
  "other/a.rs": "fn one() {}\n",
  "other/a.c": "void one(void) {}\n",
  "other/A.java": "class A {}\n",
};

async function inTree(copy, wrapper) {
  const tool = await library(copy, { wrapper });
  try {
    const first = await checked(tool, HOVER);
    for (const file of Object.keys(OTHER_LANGUAGES)) await checked(tool, { action: "symbols", file });
    const warm = await medianOf(wrapper ? 5 : 200, () => checked(tool, HOVER));
    const change = await medianOf(10, (index) => {
      mkdirSync(copy.path(`src/new/d${index}`), { recursive: true });
      copy.write(`src/new/d${index}/broken.ts`, 'import { anchor } from "../../base";\nanchor("text");\n');
      return checked(tool, { action: "diagnostics", file: "src" }, ({ errorCount }) => errorCount === index + 1);
    });
    return { first: first.ms, warm: warm.ms, change: change.ms, peakMb: change.peakMb };
  } finally {
    await tool.close();
    rmSync(copy.path("src/new"), { recursive: true, force: true });
  }
}

async function daemonMb(copy) {
  const tool = cli(copy);
  try {
    await tool.call(HOVER);
    const [, pid] = (await tool.call({ action: "status" })).text.match(/shared daemon \(pid (\d+)\)/);
    return Number((await run("ps", ["-o", "rss=", "-p", pid])).stdout) / 1024;
  } finally {
    await tool.close();
  }
}

// The limit is that of a user namespace made for this one process; the system's own is left alone.
const FEW_WATCHES = ["unshare", "-Ur", "sh", "-c", 'echo 20 >/proc/sys/user/max_inotify_watches && exec "$@"', "sh"];

async function trees() {
  const copy = generated(times(92, (index) => `${IMPORT}export const v${index} = anchor(${index});\n`));
  for (const [file, text] of Object.entries(OTHER_LANGUAGES)) copy.write(file, text);
  const titles = ["Tree", "First call, ms", "Warm hover, ms", "Seeing a new nested file, ms", "Peak MB"];
  console.log(tableHead([...titles, "Warm call within 1 ms of the small tree's", `Under ${MOST_MB} MB`]));
  let small: Awaited<ReturnType<typeof inTree>> | undefined;
  async function row(title, wrapper?) {
    const result = await inTree(copy, wrapper);
    const same = small && !wrapper ? metOrNot(result.warm < small.warm + 1) : "";
    console.log(tableRow([title, ...Object.values(result).map(figure), same, metOrNot(result.peakMb < MOST_MB)]));
    small ??= result;
  }
  try {
    await row("100 files");
    addBulk(copy, 99_900);
    await row("100,000 files");
    const daemon = await daemonMb(copy);
    const canLimit = await run(FEW_WATCHES[0], [...FEW_WATCHES.slice(1), "true"]).catch(() => false);
    if (canLimit) await row("100,000 files, out of kernel watches", FEW_WATCHES);
    else console.log(tableRow(["100,000 files, out of kernel watches", "not run: needs user namespaces"]));
    copy.write(".gitignore", "bulk/\n");
    await row("100 files and 99,900 ignored ones");
    console.log(`\nThe daemon holds ${figure(daemon)} MB at 100,000 files: ${metOrNot(daemon < MOST_MB)}.\n`);
  } finally {
    copy.remove();
  }
}

/** Each sample asks about a name for the first time, so that no earlier search can answer it. */
async function referencesIn(copy, names) {
  const [tool, server] = [await library(copy), await bare(copy, environment(copy))];
  const placeOf = (index) => ({ file: "src/m0.ts", line: index + 1, symbol: names[index] });
  const isWhole = ({ locations }) => locations.length === 3;
  const ask = (index) => checked(tool, { action: "references", ...placeOf(index) }, isWhole);
  const askFloor = (index) => timed(() => server.locations("references", placeOf(index)));
  try {
    for (const sample of [ask, askFloor]) await sample(0);
    const warm = (sample) => medianOf(names.length - 1, (index) => sample(index + 1));
    return [(await warm(ask)).ms, (await warm(askFloor)).ms];
  } finally {
    await Promise.all([tool.close(), server.close()]);
  }
}

async function references() {
  const names = times(42, (index) => `mooringLine${index}`);
  const declared = names.map((name) => `export function ${name}() {}\n`).join("");
  const users = times(97, (index) => names[index]).map((name) =>
    name ? `import { ${name} } from "./m0";\n${name}();\n` : IMPORT,
  );
  const copy = generated([declared, ...users]);
  console.log(tableHead(["Tree", "Warm `references`, ms", "Floor, ms", "Within twice the floor + 10 ms"]));
  async function row(title) {
    const [ms, floor] = await referencesIn(copy, names);
    console.log(tableRow([title, figure(ms), figure(floor), metOrNot(ms <= 2 * floor + 10)]));
  }
  try {
    await row("100 files");
    addBulk(copy, 99_900);
    await row("100,000 files");
    console.log();
  } finally {
    copy.remove();
  }
}

const NAMES = ["anchor", "mooring"];
// Functions, since the compiler's own time is quadratic in a module's top-level calls.
const line = (index) => `export function f${index}() { return anchor(${index}); } // ${"padding ".repeat(22)}\n`;

/** Each makes its files for a size of 1 or 10, and takes one judged sample. */
const WORK = {
  "1,000 and 10,000 references": {
    files: (size) => times(50 * size, () => IMPORT + times(19, (index) => `anchor(${index});\n`).join("")),
    sample: (tool, size) =>
      checked(tool, { ...HOVER, action: "references" }, ({ locations }) => locations.length === 1000 * size + 1),
  },
  "A checked rename across 200 and 2,000 files": {
    files: (size) => times(200 * size, () => `${IMPORT}anchor(1);\n`),
    sample(tool, size, index, copy) {
      const [symbol, new_name] = index % 2 ? NAMES.toReversed() : NAMES;
      const isRenamed = () => copy.git("grep", "-lw", new_name).trim().split("\n").length === 200 * size + 1;
      return checked(tool, { ...HOVER, action: "rename", symbol, new_name }, isRenamed);
    },
  },
  "2,000 and 20,000 diagnostics": {
    files: (size) => times(100 * size, () => IMPORT + 'anchor("text");\n'.repeat(20)),
    sample(tool, size, index, copy) {
      copy.write("src/base.ts", `export function anchor(_value: ${index}): void {}\n`);
      return checked(tool, { action: "diagnostics", file: "*" }, ({ errorCount }) => errorCount === 2000 * size);
    },
  },
  "An edit to a file of 1 and 10 MB": {
    files: (size) => [IMPORT + times(4400 * size, line).join("")],
    sample(tool, _size, index, copy) {
      copy.write("src/m0.ts", `${copy.read("src/m0.ts")}anchor("text");\n`);
      return checked(tool, { action: "diagnostics", file: "src/m0.ts" }, ({ errorCount }) => errorCount === index + 1);
    },
  },
};

async function atSize({ files, sample }, size) {
  const copy = generated(files(size));
  const tool = await library(copy);
  try {
    await sample(tool, size, 0, copy);
    return await medianOf(3, (index) => sample(tool, size, index + 1, copy));
  } finally {
    await tool.close();
    copy.remove();
  }
}

async function work() {
  console.log(tableHead(["Work", "ms", "At 10x, ms", "Time grows", "Peak MB", "At 10x, MB", "Memory grows"]));
  const growth = (from, to) => `${figure(to / from)}x, ${metOrNot(to <= 10 * from)}`;
  for (const [title, kind] of Object.entries(WORK)) {
    const [usual, large] = [await atSize(kind, 1), await atSize(kind, 10)];
    const cells = ["ms", "peakMb"].flatMap((key) => [
      figure(usual[key]),
      figure(large[key]),
      growth(usual[key], large[key]),
    ]);
    console.log(tableRow([title, ...cells]));
  }
}

const pythonLine = (index) =>
  `def f${index}(value):\n    return anchor(value) + ${index}  # ${"padding ".repeat(22)}\n`;
const minified = (count) => times(count, (index) => `function f${index}(e){return anchor(e,{a:[${index}]})}`).join("");
const HEAVY_FILES = {
  "lib/huge.ts": () => times(44_000, line).join(""),
  "lib/huge.py": () => times(44_000, pythonLine).join(""),
  "lib/large.py": () => times(8000, pythonLine).join(""),
  "lib/bundle.js": () => minified(40_000),
  "lib/bundle.min.js": () => minified(200_000),
};
const heavyCalls = (file) => [
  { ...HOVER, action: "references" },
  { action: "symbols", file: "*" },
  { action: "source", symbol: "f7" },
  { action: "symbols", file },
  { ...HOVER, action: "impact" },
];

/** The longest that a hover waits while another call meets a heavy file. Both go through one daemon. */
async function stalls() {
  const titles = ["`references`", "The map", "`source` by name", "Its outline", "`impact`"];
  console.log(
    `\nEach cell is the call's time / the slowest hover meanwhile, in ms.\n\n${tableHead(["File", "MB", ...titles])}`,
  );
  for (const [file, textOf] of Object.entries(HEAVY_FILES)) {
    const copy = generated([`${IMPORT}anchor(1);\n`]);
    const tool = await mcp(copy);
    try {
      await tool.call(HOVER);
      copy.write(file, textOf());
      const cells = [];
      for (const params of heavyCalls(file)) {
        let [answer, slowest] = [undefined, 0];
        void tool.call(params).then((done) => (answer = done));
        while (!answer) slowest = Math.max(slowest, (await tool.call(HOVER)).ms);
        cells.push(`${figure(answer.ms)} / ${figure(slowest)}`);
      }
      console.log(tableRow([file, figure(copy.read(file).length / 1e6), ...cells]));
    } finally {
      await tool.close();
      copy.remove();
    }
  }
}

const PROJECT_COUNT = 50;
const PROJECTS_MB = 1024;

/** The resident memory of a process and all that it started, and the ids of the language servers among them. */
async function familyOf(pid) {
  const { stdout } = await run("ps", ["-A", "-ww", "-o", "pid=,ppid=,rss=,args="]);
  const all = stdout.split("\n").map((row) => row.trim().split(/\s+/));
  const family = all.filter(([id]) => id === pid);
  for (const [id] of family) family.push(...all.filter(([, parent]) => parent === id));
  return {
    megabytes: family.reduce((sum, [, , kilobytes]) => sum + kilobytes / 1024, 0),
    servers: family.filter((row) => row.includes("--stdio")).map(([id]) => id),
  };
}

async function projects() {
  const copy = repositoryOf("projects", "python", (made) => {
    for (let index = 0; index < PROJECT_COUNT; index++) {
      made.write(`p${index}/pyproject.toml`, `[project]\nname = "p${index}"\n`);
      made.write(
        `p${index}/shop.py`,
        "import json\n\n\ndef total(text: str) -> int:\n    return len(json.loads(text))\n",
      );
      made.write(`p${index}/main.py`, "from shop import total\n\nwrong: str = total('[]')\n");
    }
  });
  const tool = cli(copy);
  try {
    const [, daemon] = (await tool.call({ action: "status" })).text.match(/shared daemon \(pid (\d+)\)/);
    const seen = new Set();
    const titles = [
      "Time, ms",
      "Servers started",
      "Most at once",
      "Peak MB, with the daemon",
      `Under ${PROJECTS_MB} MB`,
    ];
    console.log(`\n${tableHead([`\`*\` over ${PROJECT_COUNT} Python projects`, ...titles])}`);
    for (const title of ["First", "Unchanged"]) {
      const earlier = seen.size;
      let [answer, peakMb, atOnce] = [undefined, 0, 0];
      const pending = tool.call({ action: "diagnostics", file: "*", timeout: 300 }).then((done) => (answer = done));
      while (!answer) {
        const { megabytes, servers } = await familyOf(daemon);
        for (const id of servers) seen.add(id);
        [peakMb, atOnce] = [Math.max(peakMb, megabytes), Math.max(atOnce, servers.length)];
        await Promise.race([pending, Bun.sleep(100)]);
      }
      if (!answer.text.startsWith(`${PROJECT_COUNT} errors in ${PROJECT_COUNT} files`)) throw new Error(answer.text);
      const cells = [figure(answer.ms), seen.size - earlier, atOnce, figure(peakMb), metOrNot(peakMb < PROJECTS_MB)];
      console.log(tableRow([title, ...cells]));
    }
  } finally {
    await tool.close();
    copy.remove();
  }
}

const PARTS = { tree: trees, references, work, stalls, projects };
const { values } = parseArgs({ options: { part: { type: "string" } } });
await build();
console.log(`# Scale\n\n${await machine()}. Times include the server's; memory is Sextant's own process.\n`);
for (const part of chosen(values.part, Object.keys(PARTS))) await PARTS[part]();
