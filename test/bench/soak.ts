// Many clients, one daemon, with disk edits, cancellations and killed servers all the while. Linux only.
//   bun test/bench/soak.ts [--clients 8] [--calls 20000] [--seed 1] [--calls-per-kill 250]
import { execFileSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { daemonPidIn, descendantsOf, eventually, installCopy, living, processes, run, signal } from "../support/cli.ts";
import { repository } from "../support/project.ts";
import { SoakClient } from "./soak/client.ts";
import { Model } from "./soak/model.ts";

const TSCONFIG = JSON.stringify({ compilerOptions: { strict: true, module: "preserve", lib: ["es5"], types: [] } });
const PROJECTS = [
  { folder: "typescript7", server: "typescript-native", extension: "ts", marker: ["tsconfig.json", TSCONFIG] },
  { folder: "typescript5", server: "typescript-language-server", extension: "ts", marker: ["tsconfig.json", TSCONFIG] },
  { folder: "python", server: "basedpyright", extension: "py", marker: ["pyproject.toml", ""] },
];
const SAMPLES = 10;
const MAX_MEGABYTES = 200;
/** The daemon's heap takes about this many calls to reach its working size. */
const WARM_UP_CALLS = 2000;

function seeded(seed) {
  let draws = 0;
  const below = (limit) => Number(Bun.hash(`${seed}:${draws++}`) % BigInt(limit));
  return { below, pick: (items) => items[below(items.length)] };
}

function createWorkspace(root) {
  for (const { folder, marker } of PROJECTS) {
    mkdirSync(join(root, folder), { recursive: true });
    writeFileSync(join(root, folder, marker[0]), marker[1]);
  }
  mkdirSync(join(root, "typescript5/node_modules"));
  symlinkSync(join(repository, "node_modules/typescript5"), join(root, "typescript5/node_modules/typescript"));
  execFileSync("git", ["init", "-q", "-b", "main"], { cwd: root });
}

function usage(pid) {
  const kilobytes = Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s*(\d+)/)[1]);
  return { megabytes: Math.round(kilobytes / 1024), descriptors: readdirSync(`/proc/${pid}/fd`).length };
}

/** The seed fixes each client's choices; how their calls interleave is up to the machine. */
export async function soak({ clients = 8, calls = 20_000, seed = 1, callsPerKill = 250, onSample = () => {} } = {}) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "sextant-soak-")));
  const root = join(scratch, "workspace");
  const env = { ...process.env, XDG_STATE_HOME: join(scratch, "state"), XDG_CONFIG_HOME: join(scratch, "config") };
  createWorkspace(root);
  // A copy, since the daemon would take a new build during the run for an upgrade.
  const dist = installCopy(join(scratch, "sextant"));
  const sextant = async (command) => (await run("node", [join(dist, "cli.js"), command], { cwd: root, env })).stdout;
  const { createLspTool } = await import(join(dist, "index.js"));
  const tally = {
    outcomes: { complete: 0, partial: 0, failed: 0, cancelled: 0 },
    ...{ edits: 0, renames: 0, undos: 0, kills: 0 },
    ...{ reasons: {}, durations: [], samples: [], wrong: [], unexplained: [], hangs: [], damaged: [] },
  };
  const agents = Array.from({ length: clients }, (_, owner) => {
    const models = PROJECTS.map((project) => new Model({ ...project, owner }));
    const tool = createLspTool({ cwd: root, env, shared: true });
    return new SoakClient({ root, tool, models, random: seeded(`${seed}:${owner}`), tally });
  });

  // Started through the CLI, so that it runs on Node.
  const daemon = daemonPidIn(await sextant("status"));
  const seen = new Set([daemon]);
  const chaos = seeded(`${seed}:chaos`);
  const start = performance.now();
  let begun = 0;
  function beforeCall() {
    if (++begun % Math.floor(calls / SAMPLES) === 0) {
      tally.samples.push({ calls: begun, ...usage(daemon) });
      onSample(tally.samples.at(-1), tally);
    }
    if (chaos.below(callsPerKill) !== 0) return;
    const all = processes();
    const family = descendantsOf(daemon, all);
    for (const pid of family) seen.add(pid);
    const servers = all.filter(({ pid, command }) => family.includes(pid) && /--stdio|tsserver\.js/.test(command));
    if (servers.length === 0) return;
    signal(chaos.pick(servers).pid, "SIGKILL");
    tally.kills++;
  }

  try {
    await Promise.all(
      agents.map(async (agent) => {
        while (begun < calls) {
          beforeCall();
          await agent.step();
        }
      }),
    );
    const seconds = Math.round((performance.now() - start) / 1000);
    const status = await sextant("status");
    const sameDaemon = daemonPidIn(status) === daemon;
    const unused = PROJECTS.map(({ server }) => server).filter((server) => !status.includes(`${server} (`));
    for (const pid of descendantsOf(daemon)) seen.add(pid);
    await sextant("stop");
    await eventually(() => living([...seen]).length === 0, 10).catch(() => {});
    const { durations, ...counts } = tally;
    durations.sort((a, b) => a - b);
    const at = (share) => Math.round(durations[Math.floor((durations.length - 1) * share)]);
    const ms = { median: at(0.5), p99: at(0.99), max: at(1) };
    return { seconds, ms, ...counts, sameDaemon, unused, left: living([...seen]) };
  } finally {
    await Promise.all(agents.map(({ tool }) => tool.close()));
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** What a run got wrong, in words. Growth is measured from the middle of the run, when all is warm. */
export function faultsOf({ wrong, unexplained, hangs, damaged, left, sameDaemon, unused, samples, outcomes, reasons }) {
  const [middle, last] = [samples[SAMPLES / 2 - 1], samples.at(-1)];
  const isMostlyComplete = outcomes.complete > 2 * (outcomes.partial + outcomes.failed);
  const hasGrown = middle.calls >= WARM_UP_CALLS && last.megabytes > middle.megabytes * 1.15;
  const isTooLarge = samples.some(({ megabytes }) => megabytes > MAX_MEGABYTES);
  return [
    ...wrong.map((fault) => `wrong but marked complete: ${JSON.stringify(fault)}`),
    ...unexplained.map((fault) => `failed for no reason: ${JSON.stringify(fault)}`),
    ...Object.entries(reasons).flatMap(([reason, count]) =>
      reason.includes("kept changing") ? `${count} times ${reason}` : [],
    ),
    ...hangs.map((fault) => `no answer in time: ${JSON.stringify(fault)}`),
    ...damaged.map((fault) => `damaged: ${JSON.stringify(fault)}`),
    ...left.map((pid) => `process ${pid} was left running`),
    ...unused.map((server) => `${server} took no part`),
    ...(sameDaemon ? [] : ["the daemon did not last"]),
    ...(isMostlyComplete ? [] : [`too few complete answers: ${JSON.stringify(outcomes)}`]),
    ...(hasGrown || isTooLarge ? [`memory grew: ${JSON.stringify(samples)}`] : []),
    // Servers that happen to be down at the first sample account for a few.
    ...(last.descriptors > middle.descriptors + 16 ? [`descriptors grew: ${JSON.stringify(samples)}`] : []),
  ];
}

if (import.meta.main) {
  const flags = { clients: "clients", calls: "calls", seed: "seed", "calls-per-kill": "callsPerKill" };
  const { values } = parseArgs({
    options: Object.fromEntries(Object.keys(flags).map((flag) => [flag, { type: "string" }])),
  });
  const options = Object.fromEntries(Object.entries(values).map(([flag, value]) => [flags[flag], Number(value)]));
  const onSample = (sample, { outcomes, wrong }) =>
    console.error(JSON.stringify({ ...sample, ...outcomes, wrong: wrong.length }));
  const report = await soak({ ...options, onSample });
  const faults = faultsOf(report);
  const counts = Object.fromEntries(
    ["wrong", "unexplained", "hangs", "damaged", "left"].map((name) => [name, report[name].length]),
  );
  console.log(JSON.stringify({ ...report, ...counts, faults }, undefined, 2));
  process.exitCode = faults.length === 0 ? 0 : 1;
}
