// Renames randomly chosen symbols in real projects, with each language's own checker as the judge.
// `bun test/bench/renames.ts [--count 100] [--seed 1] [--only N,N] [project...]`
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { errorLines } from "./checkers.ts";
import { build, library } from "./contenders.ts";
import { workingCopy } from "./projects.ts";
import { seeded } from "./random.ts";
import { run } from "./run.ts";

const C_LIKE = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\[\s\S]|[^"\\])*"/;
/** `inert` matches comments and strings. `plants` are errors to append to a file, given the old and the new name. */
const LANGUAGES = {
  typescript: {
    inert: new RegExp(`${C_LIKE.source}|'(?:\\\\.|[^'\\\\\n])*'|\`[^\`]*\``, "g"),
    plants: (old, fresh) => [
      `const planted: string = 1;`,
      `${old}.planted.planted;`,
      `${fresh}.planted;`,
      `const planted = ;`,
    ],
  },
  python: {
    inert: /#.*|[a-z]{0,2}(?:"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/g,
    plants: (old, fresh) => [
      `planted: str = 1`,
      `planted: None = [${old}]`,
      `planted: None = [${fresh}]`,
      `planted = = 1`,
    ],
  },
  go: {
    inert: new RegExp(`${C_LIKE.source}|'(?:\\\\.|[^'\\\\])'|\`[^\`]*\``, "g"),
    plants: (old, fresh) => [
      `var _ string = 1`,
      `var _ = ${old}.planted`,
      `var _ = ${fresh}.planted`,
      `var _ = planted()`,
    ],
  },
  rust: {
    inert: new RegExp(`${C_LIKE.source}|'(?:\\\\.|[^'\\\\])'|'\\w+`, "g"),
    plants: (old, fresh) => [
      `const _: u8 = "planted";`,
      `fn _planted() -> u8 { (${old},) }`,
      `fn _planted() -> u8 { (${fresh},) }`,
      `use crate::planted;`,
    ],
  },
};

/** One occurrence of each distinct name in each file. */
function namesIn(copy, file, random) {
  const code = copy.read(file).replace(LANGUAGES[copy.language].inert, (inert) => inert.replace(/[^\n]/g, " "));
  const lines = copy.read(file).split("\n");
  const found = code.split("\n").flatMap((text, index) =>
    [...text.matchAll(/(?<![\w$])[A-Za-z_][\w$]*/g)].map(({ 0: name, index: column }) => {
      const nth =
        lines[index]
          .slice(0, column)
          .split(/[^\w$]+/)
          .filter((word) => word === name).length + 1;
      return { name, place: { file, line: index + 1, symbol: `${name}#${nth}` } };
    }),
  );
  return [...new Map(random.shuffle(found).map((each) => [each.name, each])).values()];
}

/** Random symbols that the project declares, each once. Keywords, modules and dependencies' names are passed over. */
async function* symbolsOf(copy, tool, random) {
  const sources = copy.sources();
  const names = sources.flatMap((file) => namesIn(copy, file, random));
  const seen = new Set();
  while (names.length > 0) {
    const [candidate] = names.splice(random.below(names.length), 1);
    const [declared] = (await tool.call({ action: "definition", ...candidate.place })).details.locations ?? [];
    if (!declared || !sources.includes(declared.file) || seen.has(JSON.stringify(declared))) continue;
    const there = copy
      .read(declared.file)
      .split("\n")
      [declared.line - 1].slice(declared.column - 1);
    if (there.match(/^[\w$]+/)?.[0] !== candidate.name || /^(self|Self|this|super|constructor|_)$/.test(candidate.name))
      continue;
    seen.add(JSON.stringify(declared));
    const { file, line } = candidate.place;
    const near = names.filter(({ place }) => place.file === file && Math.abs(place.line - line) < 10);
    yield { ...candidate, near: near.map(({ name }) => name) };
  }
}

const OVERRIDES = `
import importlib, pkgutil, sys
package, name = sys.argv[1:]
for module in pkgutil.iter_modules([package]):
    try: importlib.import_module(package + "." + module.name)
    except Exception: pass
classes = [c for key, m in list(sys.modules.items()) if key.startswith(package) for c in vars(m).values() if isinstance(c, type)]
own = lambda c: c.__module__.startswith(package)
print(any(own(c) and name in vars(c) and any(not own(b) and name in vars(b) for b in c.__mro__) for c in classes))
`;

class Trial {
  /** `clean` has the errors without the plant, and the number of lines before it. */
  constructor(copy, tool, { name, place }, newName, errors, clean) {
    Object.assign(this, { copy, tool, name, place, newName, errors, clean });
    this.params = { action: "rename", ...place, new_name: newName };
  }

  /** A planted error can hide others from the checker, so it also judges with the plant taken out. */
  async addedErrors() {
    const { copy, clean, place } = this;
    const added = async (known) =>
      (await copy.check().then(errorLines, ({ message }) => [message])).filter((line) => !known.includes(line));
    const withPlant = await added(this.errors);
    if (!clean || withPlant.length > 0 || !existsSync(copy.path(place.file))) return withPlant;
    const text = copy.read(place.file);
    copy.write(place.file, text.split("\n").slice(0, clean.lines).join("\n"));
    return added(clean.errors).finally(() => copy.write(place.file, text));
  }

  /** Whether Python itself calls the name, or a class outside the project has the member that it overrides. */
  async isCalledFromOutside() {
    if (this.copy.language !== "python") return false;
    const args = ["-B", "-c", OVERRIDES, this.copy.name, this.name];
    return (
      /^__.+__$/.test(this.name) ||
      (await run(".venv/bin/python", args, { cwd: this.copy.root })).stdout.includes("True")
    );
  }

  /** Whether the places that held the old name, and no others, are now the references of one symbol. */
  async isStillOneSymbol(references) {
    const [{ file, line, column }] = references;
    const words = this.copy
      .read(file)
      .split("\n")
      [line - 1].slice(0, column - 1)
      .split(/[^\w$]+/);
    const symbol = `${this.newName}#${words.filter((word) => word === this.newName).length + 1}`;
    const { locations = [] } = (await this.tool.call({ action: "references", file, line, symbol })).details;
    const lines = (places) => String([...new Set(places.map((place) => `${place.file}:${place.line}`))].sort());
    return lines(locations) === lines(references) && locations.length === references.length;
  }

  /** Replaces the references by text, for a rename that the server will not make even by force. */
  replaceByText(references) {
    for (const { file, line, column } of references.toSorted((a, b) => b.column - a.column)) {
      const lines = this.copy.read(file).split("\n");
      const [head, tail] = [lines[line - 1].slice(0, column - 1), lines[line - 1].slice(column - 1)];
      if (tail.startsWith(this.name)) lines[line - 1] = head + this.newName + tail.slice(this.name.length);
      this.copy.write(file, lines.join("\n"));
    }
  }

  async run(mayMerge) {
    const { locations: references } = (await this.tool.call({ action: "references", ...this.place })).details;
    const { text, details, ms } = await this.tool.call(this.params);
    const verdict = details.applied
      ? await this.judgeApplied(references, mayMerge)
      : await this.judgeRefused(references, mayMerge, text);
    return { ...verdict, text, ms, isPartial: details.certainty === "partial" };
  }

  async judgeApplied(references, mayMerge) {
    const added = await this.addedErrors();
    const merged = mayMerge && !(await this.isStillOneSymbol(references));
    const undone = await this.tool.call({ action: "undo" });
    if (added.length > 0) return { outcome: "wrong", why: `the checker adds ${added}` };
    if (merged) return { outcome: "wrong", why: "its references changed" };
    if (this.copy.git("status", "--porcelain")) return { outcome: "wrong", why: `undo left changes: ${undone.text}` };
    return { outcome: "applied" };
  }

  async judgeRefused(references, mayMerge, text) {
    if (this.copy.git("status", "--porcelain")) return { outcome: "wrong", why: "a refusal left changes" };
    if (/ by its name| of a dependency/.test(text) && (await this.isCalledFromOutside())) {
      return { outcome: "refused", why: "called from outside" };
    }
    const forced = await this.tool.call({ ...this.params, force: true });
    if (!forced.details.applied) this.replaceByText(references);
    if ((await this.addedErrors()).length > 0) return { outcome: "refused", why: "the checker adds errors" };
    if (mayMerge && !(await this.isStillOneSymbol(references))) return { outcome: "refused", why: "references change" };
    return { outcome: "false refusal" };
  }
}

async function measure(name, { count, seed, only }) {
  const copy = await workingCopy(name);
  const tool = await library(copy);
  const random = seeded(Number(seed));
  const start = copy.git("rev-parse", "HEAD").trim();
  const counts = { applied: 0, partial: 0, refused: 0, "false refusal": 0, wrong: 0 };
  try {
    const baseline = errorLines(await copy.check());
    let index = 0;
    for await (const symbol of symbolsOf(copy, tool, random)) {
      if (++index > Number(count)) break;
      const others = symbol.near.filter((other) => other !== symbol.name);
      const mayMerge = index % 5 === 0 && others.length > 0;
      const newName = mayMerge ? random.pick(others) : symbol.name.replace(/(?=_*$)/, "9");
      const plant = index % 4 === 0 && random.pick(LANGUAGES[copy.language].plants(symbol.name, newName));
      if (only && !only.split(",").includes(String(index))) continue;
      const { file, line } = symbol.place;
      const clean = plant && { errors: baseline, lines: copy.read(file).split("\n").length };
      if (plant) {
        copy.write(file, `${copy.read(file)}\n${plant}\n`);
        copy.git("commit", "-qam", "Plant an error");
      }
      const errors = plant ? errorLines(await copy.check()) : baseline;
      const { outcome, why, text, isPartial } = await new Trial(copy, tool, symbol, newName, errors, clean).run(
        mayMerge,
      );
      counts[outcome]++;
      if (outcome === "applied" && isPartial) counts.partial++;
      const notes = [plant && `planted ${plant}`, isPartial && "partial", why].filter(Boolean).join("; ");
      console.error(`${name} ${index} ${outcome}: ${file}:${line} ${symbol.place.symbol} to ${newName} ${notes}`);
      if (!["applied", "refused"].includes(outcome) || only) console.error(text.replace(/^/gm, "    "));
      copy.git("reset", "-q", "--hard", start);
      copy.git("clean", "-qfd");
    }
  } finally {
    await tool.close();
    copy.remove();
  }
  return counts;
}

const text = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({
  options: { count: text("100"), seed: text("1"), only: text("") },
  allowPositionals: true,
});
await build();
const rows = {};
for (const name of positionals.length > 0 ? positionals : ["rxjs", "rich", "pflag", "semver"])
  rows[name] = await measure(name, values);
console.table(rows);
process.exitCode = Object.values(rows).some((row) => row.wrong + row["false refusal"] > 0) ? 1 : 0;
