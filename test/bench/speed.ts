// Times Sextant, oh-my-pi, Serena and a bare client in turn, on the same servers and projects, and prints each project's tables when it is done.
// Usage: bun test/bench/speed.ts [--project rxjs,rich] [--row start,edit] [--contender library,mcp,cli,hook,peer,serena]
// With --baseline DIST, each way in is also timed on that other build of Sextant. The two take turns, sample by sample,
// so that a slow spell of the machine falls on both. Actions that the baseline lacks are left out, so both do the same work.
// --patience 5 gives each cell five times the time and samples, for a figure that noise has left in doubt.
import { mkdtempSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { build, cli, library, mcp, PEER, PEER_VERSION, peer, serena, timed } from "./contenders.ts";
import { floor } from "./floor.ts";
import { verdict } from "./judge.ts";
import { PROJECTS, workingCopy } from "./projects.ts";
import { chosen, figure, machine, median, metOrNot, table } from "./report.ts";
import { run } from "./run.ts";
import { SERENA } from "./serena.ts";
import { isScripting, mend, ROWS } from "./speed-rows.ts";
import { SUBJECTS } from "./subjects.ts";

const text = { type: "string" } as const;
const { values } = parseArgs({
  options: { project: text, row: text, contender: text, baseline: text, patience: text },
});
const patience = Number(values.patience ?? 1);

/** A cell stops taking samples once it has spent this long, in ms. */
const budgetOf = ({ isCold, hasChecker }) => patience * (isCold ? 2500 : hasChecker ? 1000 : 300);

/** For these languages the peer's `*` runs a checker that keeps nothing, so it takes as long whatever came before. */
const runsFromScratch = ({ name, copy }, row) => name === "peer" && row.warmsUpAs === "*" && isScripting(copy.language);

function hook(copy, { trial, dist }) {
  const { hook: afterEdit, close } = cli(copy, { dist });
  return { call: ({ file }) => afterEdit(file, trial.before), close };
}

const WAYS_IN = { library, mcp, cli, hook };
const CONTENDERS = { floor, ...WAYS_IN, peer, serena };
/** A row may take this multiple of the baseline's time, plus this many ms. */
const BASELINE_LIMIT = [1.1, 10];

async function sampleOnce(trial, row, sample, truth) {
  const { scope, ...params } = await row.prepare(trial, sample);
  const answer = await trial.tool.call(params, { scope });
  if (trial.name === "peer" && row.peerThen) answer.ms += (await trial.tool.call(row.peerThen)).ms;
  if (!answer.success) return { fault: "failed", reason: answer.text };
  const isPartial = answer.text?.startsWith("Partial:") || answer.details?.certainty === "partial";
  // Cargo cannot check a crate's tests while the crate is broken. Sextant says so, and must still match cargo.
  // The new actions are timed against nothing, so theirs are only marked.
  const mayBePartial = row.isNew || (trial.broken && trial.copy.language === "rust");
  if (isPartial && !mayBePartial) return { fault: "partial", reason: answer.text };
  const isTruth = trial.name === "floor" && !scope;
  const reason = !isTruth && (await row.judge(answer, trial, { ...params, scope }, truth));
  return reason ? { fault: "wrong", reason } : { ...answer, isMarked: row.isNew && isPartial };
}

/** Untimed calls, unless an earlier row has done the same work. */
async function warmUp(trial, row) {
  const work = row.warmsUpAs ?? row.id;
  if (row.isCold || runsFromScratch(trial, row) || trial.warm.has(work)) return;
  trial.warm.add(work);
  for (let count = 0; count < (row.warmUps ?? 1); count++) {
    const { scope, ...params } = await row.prepare(trial, 1);
    await trial.tool.call(params, { scope });
  }
}

/** Gives the median of a row's samples, and pauses before each. One wrong answer leaves the cell without a time. */
async function* sampling(trial, row, truth) {
  if (!trial.tool && !row.isCold) await trial.restart();
  await warmUp(trial, row);
  const times = [];
  let last = {};
  // One slow first sample must not be the whole figure of a row that is meant to be quick.
  const hasTime = (spent) => spent < budgetOf(row) * (row.samples >= 10 && times.length < 3 ? 3 : 1);
  // Breaking and mending can cost differently, so a quick cell takes as many of one as of the other.
  const isUneven = () => times.length % 2 === 1 && last.ms < 1000;
  for (
    let spent = 0;
    times.length < row.samples * patience && (hasTime(spent) || isUneven()) && !last.fault;
    spent += last.ms
  ) {
    yield;
    trial.copy.goplsCache = row.emptiesCache ? mkdtempSync(join(trial.copy.scratch, "gopls-")) : undefined;
    const startMs = row.isCold ? await trial.restart() : 0;
    last = await sampleOnce(trial, row, times.length, truth);
    if (row.countsStart) last.ms += startMs;
    times.push(last.ms);
    // A server that has just started goes on working, and would slow the other build's start.
    if (row.isCold && values.baseline && trial.name in WAYS_IN) await trial.stop();
  }
  const { broken } = trial;
  mend(trial);
  // The peer goes on believing the text that it last read, until it is asked about that very file.
  if (broken && trial.name === "peer" && row.warmsUpAs !== "*")
    await trial.tool.call({ action: "diagnostics", file: broken });
  return { ...last, ms: last.fault ? undefined : median(times) };
}

/** A cell for each trial. They take their samples in turns. */
async function measure(trials, row, truth) {
  const turns = trials.map((trial) => ({ samples: sampling(trial, row, truth), cell: undefined }));
  // Who goes first changes every other round, since the samples alternate between breaking and mending.
  for (let round = 0; turns.some(({ cell }) => !cell); round++)
    for (const turn of round % 4 < 2 ? turns : turns.toReversed()) turn.cell ??= (await turn.samples.next()).value;
  return turns.map(({ cell }) => cell);
}

async function trialOf(name, project, dist) {
  const copy = await workingCopy(project);
  const column = dist ? `${name} before` : name;
  const trial = { name, column, copy, subject: SUBJECTS[project], warm: new Set(), baseline: await verdict(copy) };
  trial.stop = async () => {
    await trial.tool?.close();
    trial.tool = undefined;
  };
  trial.restart = async () => {
    await trial.stop();
    const { tool, ms } = await timed(async () => ({ tool: await CONTENDERS[name](copy, { trial, dist }) }));
    trial.tool = tool;
    return ms;
  };
  return trial;
}

async function runContender(name, project, cells) {
  const trials = [];
  let slowCheck: object | undefined;
  try {
    if (values.baseline && name in WAYS_IN) trials.push(await trialOf(name, project, resolve(values.baseline)));
    trials.push(await trialOf(name, project));
    for (const [row, rowCells] of cells) {
      const truth = rowCells.floor;
      if (!row.contenders.includes(name) || (truth?.fault === "failed" && !row.hasChecker)) continue;
      const isFromScratch = runsFromScratch(trials[0], row);
      const measured = isFromScratch && slowCheck ? [slowCheck] : await measure(trials, row, truth?.details);
      if (isFromScratch && measured[0].ms > 3000) slowCheck = { ...measured[0], isReused: true };
      for (const [index, cell] of measured.entries()) {
        const { column } = trials[index];
        rowCells[column] = cell;
        console.error(
          `${Math.round(process.uptime())} s: ${project}, ${column}, ${row.id}: ${cell.fault ?? `${figure(cell.ms)} ms`}`,
        );
      }
    }
  } finally {
    for (const { tool, copy } of trials) {
      await tool?.close();
      copy.remove();
    }
  }
}

const timeOf = (cell) =>
  cell && (cell.fault ?? `${figure(cell.ms)}${cell.isReused ? " †" : cell.isMarked ? " ‡" : ""}`);

function againstPeer(row, language, times) {
  if (!times.library || !times.peer) return "";
  const ratio = times.peer / times.library;
  const target = row.peerTarget?.(language, times);
  return `${figure(ratio)}x${target === undefined ? "" : `, ${target ? `${target}x` : "under 10 ms"} ${metOrNot(ratio >= target)}`}`;
}

function against(ms, floorMs, target) {
  if (!ms || !floorMs) return "";
  const limit = target && floorMs * target[0] + target[1];
  const gap = floorMs < 20 ? `${ms < floorMs ? "" : "+"}${figure(ms - floorMs)} ms` : `${(ms / floorMs).toFixed(2)}x`;
  return limit ? `${gap}, ${figure(limit)} ms ${metOrNot(ms <= limit)}` : gap;
}

function tables(project, cells, emptyNodeMs) {
  const { language, version } = PROJECTS[project];
  const rows = [...cells].map(([row, cell]) => {
    const times = Object.fromEntries(Object.entries(cell).map(([name, { ms }]) => [name, ms]));
    return { row, cell, times };
  });
  const contenders = rows.map(({ row, cell, times }) => [
    row.title,
    ...[cell.library, cell.peer, cell.floor].map(timeOf),
    againstPeer(row, language, times),
    against(times.library, times.floor, row.floorTarget),
  ]);
  const withSerena = rows.flatMap(({ row, cell, times }) => {
    const ratio = times.serena / (times.mcp ?? times.library);
    const verdict = ratio
      ? `${figure(ratio)}x${row.serenaTarget ? `, ${row.serenaTarget}x ${metOrNot(ratio >= row.serenaTarget)}` : ""}`
      : "";
    return cell.serena ? [[row.title, ...[cell.library, cell.mcp, cell.serena].map(timeOf), verdict]] : [];
  });
  const interfaces = rows.flatMap(({ row, cell, times }) => {
    const asProcess = row.floorTarget && [1, 2 * emptyNodeMs];
    const viaMcp = [timeOf(cell.mcp), against(times.mcp, times.floor, row.floorTarget)];
    const via = (name) => [timeOf(cell[name]), against(times[name], times.floor, asProcess)];
    return [
      ...(cell.mcp || cell.cli ? [[row.title, ...viaMcp, ...via("cli")]] : []),
      ...(cell.hook ? [["The hook after an edit", "", "", ...via("hook")]] : []),
    ];
  });
  const sinceBaseline = rows.flatMap(({ row, cell, times }) =>
    Object.keys(WAYS_IN)
      .filter((name) => cell[`${name} before`])
      .map((name) => {
        const comparison = against(times[name], times[`${name} before`], BASELINE_LIMIT);
        return [row.title, name, timeOf(cell[`${name} before`]), timeOf(cell[name]), comparison];
      }),
  );
  const faults = rows.flatMap(({ row, cell }) =>
    Object.entries(cell)
      .filter(([, { fault }]) => fault)
      .map(([name, { fault, reason }]) => `- ${row.id}, ${name}, ${fault}: ${reason.split("\n")[0].slice(0, 200)}\n`),
  );
  return [
    `## ${version}\n`,
    table(["Work", "Sextant", PEER, "Floor", `Against ${PEER}`, "Against the floor"], contenders),
    withSerena.length > 0 && table(["Work", "Library", "MCP", SERENA, "Against Serena"], withSerena),
    interfaces.length > 0 && table(["Work", "MCP", "Against the floor", "CLI", "Against the floor"], interfaces),
    sinceBaseline.length > 0 && table(["Work", "Way in", "Baseline", "Now", "Against the baseline"], sinceBaseline),
    faults.join(""),
  ]
    .filter(Boolean)
    .join("\n");
}

async function emptyNode() {
  const times = [];
  while (times.length < 15) times.push((await timed(() => run("node", ["-e", ""]))).ms);
  return median(times);
}

const projects = chosen(values.project, Object.keys(SUBJECTS));
const rowIds = chosen(
  values.row,
  ROWS.map(({ id }) => id),
);
const names = ["floor", ...chosen(values.contender, Object.keys(CONTENDERS))];

await build();
const emptyNodeMs = await emptyNode();
console.log(`# Speed\n\nMedians in ms. ${await machine()}, ${PEER} ${PEER_VERSION}.`);
console.log("† The time of the row above: here the peer runs the whole checker anew, whatever has changed.");
console.log("‡ The answer was partial.");
console.log(
  `An empty Node process takes ${figure(emptyNodeMs)} ms; the CLI and the hook may add twice that to the floor.\n`,
);

for (const project of projects) {
  // The default run keeps the large projects to the main rows and the library.
  const isBrief = SUBJECTS[project].isLarge && !values.row && !values.contender;
  const rows = ROWS.filter(
    ({ id, isExtra, isNew, appliesTo }) =>
      rowIds.includes(id) &&
      SUBJECTS[project].onlyRows?.includes(id) !== false &&
      !(isBrief && isExtra) &&
      !(values.baseline && isNew) &&
      appliesTo?.(PROJECTS[project].language) !== false,
  );
  const cells = new Map(rows.map((row) => [row, {}]));
  for (const name of Object.keys(CONTENDERS)) {
    if (!names.includes(name) || (isBrief && ["mcp", "cli", "hook"].includes(name))) continue;
    // Serena is set up with TypeScript 5.9 and pyright.
    if (name === "serena" && !(project.endsWith("-ts5") || PROJECTS[project].language === "python")) continue;
    await runContender(name, project, cells).catch((error) => {
      console.log(`${project}: ${name} stopped early. ${error.message}\n`);
      process.exitCode = 1;
    });
  }
  console.log(tables(project, cells, emptyNodeMs));
}
