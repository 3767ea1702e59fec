// Compares `diagnostics` with `since` against the project's own checker at both revisions, in projects that have old errors.
// `bun test/bench/since.ts [--count 10] [--seed 1] [--dist DIR] [project...]`
import { renameSync } from "node:fs";
import { join, relative } from "node:path";
import { GOCACHE } from "./checkers.ts";
import { functionsIn, insert } from "./impact/functions.ts";
import { forEachProject } from "./impact/options.ts";
import { verdictOn } from "./impact/verdicts.ts";
import { restore, writeJson } from "./projects.ts";
import { run } from "./run.ts";

const OLD_ERRORS = 8;
const WRONG = {
  python: (name, { indent }) => `${indent}    ${name}: int = "text"\n`,
  typescript: (name) => `const ${name}: number = "text";\n`,
  go: (name) => `var ${name} int = "text"; _ = ${name}\n`,
  rust: (name) => `let _${name}: u8 = "text";\n`,
};
const PARAMETER = { python: "extra, ", typescript: "extra: number, ", go: "extra int, ", rust: "extra: u8, " };
const COMMENT = { python: "# A note.\n" };

/** Each edits a function's file, and gives the file's new path if it moved. */
const CHANGES = {
  "a wrong line": (copy, chosen) => insert(copy, chosen.file, chosen.body, WRONG[copy.language]("planted", chosen)),
  "a new name": (copy, { file, start, name }) => insert(copy, file, start + name.length, "9"),
  "a new parameter"(copy, { file, start }) {
    const text = copy.read(file);
    const receiver = /^\s*(&?(mut )?self|cls)\b,?/.exec(text.slice(text.indexOf("(", start) + 1))?.[0] ?? "";
    const comma = receiver && !receiver.endsWith(",") ? ", " : "";
    insert(copy, file, text.indexOf("(", start) + 1 + receiver.length, comma + PARAMETER[copy.language]);
  },
  "shifted lines": (copy, { file, body }) =>
    insert(copy, file, body, (COMMENT[copy.language] ?? "// A note.\n").repeat(3)),
  "a moved file"(copy, { file }) {
    const to = file.replace(/(?=[\w-]+\.\w+$)/, "moved");
    renameSync(copy.path(file), copy.path(to));
    return to;
  },
};

async function goErrors({ root }) {
  const options = { cwd: root, env: { ...process.env, GOCACHE } };
  const { stdout } = await run("go", ["run", join(import.meta.dirname, "impact/go-types/main.go")], options);
  // A package is checked with and without its tests.
  return [...new Set(stdout.split("\n").filter(Boolean))]
    .map((line) => JSON.parse(line))
    .map(({ path, line, message }) => ({ file: relative(root, path), line, message }));
}

async function errorsOf(copy) {
  if (copy.language === "go") return verdictOn(copy, "type errors", () => goErrors(copy));
  return (await verdictOn(copy, "errors", copy.check)).filter(({ severity }) => severity === "error");
}

/** How many errors each file has gained. An error is old if its file had one with the same message. */
function gained(before, after, moves) {
  const old = before.map(({ file, message }) => `${moves[file] ?? file} ${message}`);
  return after.filter(({ file, message }) => {
    const index = old.indexOf(`${file} ${message}`);
    if (index >= 0) old.splice(index, 1);
    return index < 0;
  });
}

const tally = (errors) =>
  [...Map.groupBy(errors, ({ file }) => file)]
    .map(([file, own]) => `${file}:${new Set(own.map(({ line }) => line)).size}`)
    .sort()
    .join(" ");

async function measure({ name, copy, tool, random, count }) {
  if (copy.language === "python")
    writeJson(copy.path("pyrightconfig.json"), {
      typeCheckingMode: "standard",
      venvPath: ".",
      venv: ".venv",
      include: ["src", name],
    });
  const spoiled = [];
  for (let index = 0; index < OLD_ERRORS; index++) {
    const chosen = random.pick(functionsIn(copy));
    insert(copy, chosen.file, chosen.body, WRONG[copy.language](`old${index}`, chosen));
    spoiled.push(chosen.file);
  }
  copy.git("add", "-A");
  copy.git("commit", "-qm", "Add old errors");
  const before = await errorsOf(copy);
  const row = { changes: count, oldErrors: before.length, newErrors: 0, agreed: 0, partial: 0 };
  for (let index = 0; index < count; index++) {
    const [title, change] = Object.entries(CHANGES)[index % Object.keys(CHANGES).length];
    const chosen = random.pick(functionsIn(copy, spoiled));
    const moved = change(copy, chosen);
    const { text, details } = await tool.call({ action: "diagnostics", since: "HEAD", query: "types" });
    const expected = gained(before, await errorsOf(copy), moved ? { [chosen.file]: moved } : {});
    const given = details.diagnostics.filter(({ severity }) => severity === "error");
    const agrees = tally(expected) === tally(given);
    row.newErrors += expected.length;
    row.agreed += Number(agrees);
    row.partial += Number(details.certainty !== "complete");
    console.error(
      `${name} ${title} at ${chosen.file}:${chosen.line}: ${agrees ? "agrees" : `DIFFERS from ${tally(expected)}\n${tally(given)}\n${text.slice(0, 900)}`}`,
    );
    for (const gap of details.gaps ?? []) console.error(`    ${gap}`);
    restore(copy);
  }
  return row;
}

const total = await forEachProject({ count: 10, names: ["flask", "sqlparse", "zod", "logrus", "semver"] }, measure);
process.exitCode = total("agreed") < total("changes") ? 1 : 0;
