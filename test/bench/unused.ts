// Plants dead functions, deletes all that `unused` calls dead, and runs the project's own checks. knip and vulture see the same code.
// `bun test/bench/unused.ts [--count 6] [--seed 1] [--dist DIR] [project...]`
import { join } from "node:path";
import { functionsIn } from "./impact/functions.ts";
import { forEachProject } from "./impact/options.ts";
import { verdictOn } from "./impact/verdicts.ts";
import { cached, npmInstall } from "./projects.ts";
import { failureOf } from "./refactorings/judge.ts";
import { run } from "./run.ts";

/** Up to half of those in scripts are exported, since knip looks at nothing else. If the package then offers one, it must be listed as public. */
const DEAD = {
  python: (name, calls) => `\n\ndef ${name}():\n    return ${calls ? `${name}()` : 1}\n`,
  typescript(name, calls, file, isExported) {
    const declaration = `function ${name}() {\n  ${calls ? `${name}();` : "return 1;"}\n}\n`;
    if (!isExported) return `\n${declaration}`;
    return file.endsWith(".ts") ? `\nexport ${declaration}` : `\n${declaration}module.exports.${name} = ${name};\n`;
  },
  go: (name, calls) => `\nfunc ${name}() int {\n\treturn ${calls ? `${name}()` : 1}\n}\n`,
  rust: (name, calls) => `\nfn ${name}() -> u8 {\n    ${calls ? `${name}()` : 1}\n}\n`,
};

/** Every third has the name of a live function in another file, where the language allows that. */
function plant(copy, random, count) {
  const functions = functionsIn(copy).filter(({ file }) => !file.endsWith(".vue"));
  return Array.from({ length: count }, (_, index) => {
    const { file } = random.pick(functions);
    const isFree = ({ name }) =>
      !copy.read(file).includes(name) && (copy.language !== "python" || /^_[a-z]/.test(name));
    const namesake = index % 3 === 2 && copy.language !== "go" && random.pick(functions.filter(isFree))?.name;
    const name = namesake || `${copy.language === "python" ? "_" : ""}planted${index}`;
    // Two exports of one name would not compile behind `export *`.
    const isAmbiguous = namesake && file.endsWith(".ts");
    copy.write(
      file,
      copy.read(file) + DEAD[copy.language](name, index % 3 === 1, file, index % 2 === 0 && !isAmbiguous),
    );
    return `${file}:${name}`;
  });
}

const lenient = (copy) => ({ cwd: copy.root, accept: { includes: () => true } });

/** Each gives `file:name` of the declarations that it reports, or a whole `file`, with its default settings. */
const PEERS = {
  async python(copy) {
    const home = await cached("vulture-2.14", (root) =>
      run("python3", ["-m", "pip", "install", "--target", root, "vulture==2.14"]),
    );
    const options = { ...lenient(copy), env: { ...process.env, PYTHONPATH: home } };
    const { stdout } = await run("python3", ["-m", "vulture", ...copy.sources()], options);
    return [...stdout.matchAll(/^(\S+?):\d+: unused (?:function|method|class|property) '(\w+)'/gm)].map(
      ([, file, name]) => `${file}:${name}`,
    );
  },
  async typescript(copy) {
    const home = await cached("knip-5.61.3", (root) =>
      npmInstall(root, ["knip@5.61.3", "typescript@5.9.3", "@types/node@20.19.43"]),
    );
    const args = [
      join(home, "node_modules/knip/bin/knip.js"),
      "--reporter",
      "json",
      "--include",
      "files,exports,types",
    ];
    const { stdout, stderr } = await run("node", args, lenient(copy));
    if (!stdout.startsWith("{")) throw new Error(`knip failed: ${stderr}${stdout}`);
    const { files, issues } = JSON.parse(stdout);
    const names = issues.flatMap(({ file, exports = [], types = [] }) =>
      [...exports, ...types].map(({ name }) => `${file}:${name}`),
    );
    return [...files, ...names];
  },
};

async function measure({ name, project, copy, tool, random, count }) {
  const planted = plant(copy, random, count);
  const peers = await verdictOn(copy, String(PEERS[copy.language]), () => PEERS[copy.language]?.(copy));
  const { text, details } = await tool.call({ action: "unused", file: "*" });
  const dead = details.symbols.map((symbol) => `${symbol.file}:${symbol.name}`);
  const deleted = await tool.call({
    action: "delete",
    symbol: details.symbols.map(({ selector }) => selector).join(","),
  });
  const failure = deleted.details.applied
    ? await verdictOn(copy, "failure", () => failureOf(copy, project))
    : deleted.text;
  const offered = details.publicExports.map((symbol) => `${symbol.file}:${symbol.name}`);
  const missed = planted.filter((each) => !dead.includes(each) && !offered.includes(each));
  const isReported = (each) => peers.includes(each) || peers.includes(each.split(":")[0]);
  console.error(
    `${name}\n${[text, failure ?? "", ...missed.map((each) => `missed ${each}`)].join("\n").trim().replace(/^/gm, "    ")}`,
  );
  return {
    planted: planted.length,
    found: planted.length - missed.length,
    asPublic: planted.filter((each) => offered.includes(each)).length,
    others: dead.filter((each) => !planted.includes(each)).length,
    broken: failure ? 1 : 0,
    ...(peers && {
      peerFound: planted.filter(isReported).length,
      peerOthers: peers.filter((each) => !planted.includes(each)).length,
      peerAgrees: dead.filter((each) => !planted.includes(each) && isReported(each)).length,
    }),
  };
}

const total = await forEachProject({ count: 6 }, measure);
process.exitCode = total("broken") > 0 || total("found") < total("planted") ? 1 : 0;
