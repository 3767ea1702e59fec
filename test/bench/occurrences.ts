// For random symbols of real projects: is every line that `git grep -w` finds confirmed, possible, a mention, or another symbol?
// `bun test/bench/occurrences.ts [--count 50] [--seed 1] [project...]`
// A line that the answer leaves out is judged by a second server process, through a bare client that shares no code with Sextant.
// "Uncounted text" is a comment, a string or a document that the answer passed over, as it does outside a local's function.
import { parseArgs } from "node:util";
import { bare } from "./bare.ts";
import { build, library } from "./contenders.ts";
import { environment } from "./environment.ts";
import { workingCopy } from "./projects.ts";
import { seeded } from "./random.ts";
import { INERT, symbolsOf } from "./random-symbols.ts";

const lineKey = ({ file, line }) => `${file}:${line}`;

function grep(copy, name) {
  const rows = copy.git("grep", "-nwzIF", "--untracked", "-e", name).split("\n").filter(Boolean);
  return rows.map((row) => row.split("\0")).map(([file, line, text]) => ({ file, line: Number(line), text }));
}

/** What the server makes of a line that the answer left out: "other", "unresolved" or "missed". */
async function judge(server, { file, line, text }, name, confirmed) {
  if (!server.isOpen(file)) await server.send(file);
  const verdicts = [];
  for (const { index: character } of text.matchAll(new RegExp(`\\b${name.replaceAll("$", "\\$")}\\b`, "g"))) {
    const params = { textDocument: { uri: server.uriOf(file) }, position: { line: line - 1, character } };
    const reply = await server.request("textDocument/definition", params).catch(() => null);
    const places = [reply ?? []].flat().map(({ uri, range: { start } }) => {
      return `${server.fileOf(uri)}:${start.line + 1}:${start.character + 1}`;
    });
    verdicts.push(
      places.length === 0 ? "unresolved" : places.some((place) => confirmed.has(place)) ? "missed" : "other",
    );
  }
  return ["missed", "unresolved"].find((verdict) => verdicts.includes(verdict)) ?? "other";
}

async function measure(name, { count, seed }) {
  const copy = await workingCopy(name);
  const [tool, server] = await Promise.all([library(copy), bare(copy, environment(copy))]);
  const sources = new Set(copy.sources());
  const row = { symbols: 0, "with possible": 0, partial: 0, lines: 0, confirmed: 0, possible: 0, mention: 0 };
  Object.assign(row, { other: 0, "uncounted text": 0, unresolved: 0, missed: 0 });
  const blanked = new Map();
  /** The line with its comments and strings blanked. */
  function codeOn({ file, line }) {
    if (!sources.has(file)) return "";
    const blank = (inert) => inert.replace(/[^\n]/g, " ");
    if (!blanked.has(file)) blanked.set(file, copy.read(file).replace(INERT[copy.language], blank).split("\n"));
    return blanked.get(file)[line - 1];
  }
  try {
    for await (const symbol of symbolsOf(copy, tool, seeded(Number(seed)))) {
      if (row.symbols === Number(count)) break;
      const { details } = await tool.call({ action: "references", ...symbol.place, timeout: 300 });
      if (!details.success) throw new Error(`${symbol.name}: ${details.error}`);
      const { locations, possible, mentions } = details;
      row.symbols++;
      row["with possible"] += Number(possible.length > 0);
      row.partial += Number(details.certainty === "partial");
      const classes = Object.entries({ confirmed: locations, possible, mention: mentions }).map(
        ([label, places]) => [label, new Set(places.map(lineKey))] as const,
      );
      const confirmed = new Set(locations.map(({ file, line, column }) => `${file}:${line}:${column}`));
      for (const hit of grep(copy, symbol.name)) {
        const [listed] = classes.find(([, lines]) => lines.has(lineKey(hit))) ?? [];
        const code = listed ? "" : codeOn(hit);
        const isText = !new RegExp(`\\b${symbol.name}\\b`).test(code);
        const verdict =
          listed ?? (isText ? "uncounted text" : await judge(server, { ...hit, text: code }, symbol.name, confirmed));
        row.lines++;
        row[verdict]++;
        if (verdict === "missed" || verdict === "unresolved")
          console.error(
            `${name} ${verdict}: ${symbol.name} (${lineKey(symbol.place)}) at ${lineKey(hit)}: ${hit.text.trim().slice(0, 100)}`,
          );
      }
    }
  } finally {
    await Promise.all([tool.close(), server.close()]);
    copy.remove();
  }
  return row;
}

const text = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({ options: { count: text("50"), seed: text("1") }, allowPositionals: true });
await build();
const rows = {};
for (const name of positionals.length > 0 ? positionals : ["rxjs", "rich", "pflag", "semver"])
  rows[name] = await measure(name, values);
console.table(rows);
process.exitCode = Object.values(rows).some(({ missed, unresolved }) => missed + unresolved > 0) ? 1 : 0;
