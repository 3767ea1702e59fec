// Judges one rename, with the language's own checker wherever that can tell.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { errorLines } from "./checkers.ts";
import { restore } from "./projects.ts";
import { run } from "./run.ts";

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

/** The lines with errors, or the checker's complaint if it could not get that far. */
const errorsOf = (copy) => copy.check().then(errorLines, ({ message }) => [message]);
const addedTo = async (known, copy) => (await errorsOf(copy)).filter((line) => !known.includes(line));

export class Trial {
  /** `plant` is a line with an error, appended to the symbol's file. `baseline` has the errors without it. */
  constructor(copy, tool, baseline, { name, place, newName, mayMerge, plant, kind }) {
    Object.assign(this, { copy, tool, baseline, name, place, newName, mayMerge, plant, kind });
    this.params = { action: "rename", ...place, new_name: newName, also: "none" };
    this.length = copy.read(place.file).split("\n").length;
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
    // Asked at the same line as before, since a file that several crates hold has other references in each.
    const isHere = ({ file, line }) => file === this.place.file && line === this.place.line;
    const { file, line, column } = references.find(isHere) ?? references[0];
    const words = this.copy
      .read(file)
      .split("\n")
      [line - 1].slice(0, column - 1)
      .split(/[^\w$]+/);
    const symbol = `${this.newName}#${words.filter((word) => word === this.newName).length + 1}`;
    const { locations = [] } = (await this.tool.call({ action: "references", file, line, symbol })).details;
    const lines = (places) => String([...new Set(places.map((place) => `${place.file}:${place.line}`))].sort());
    // In `{ old }` a key and a variable share a word and their references. The rename parts them, as `{ new: old }`.
    const isParted = (place) =>
      this.copy.read(place.file).split("\n")[place.line - 1].includes(`${this.newName}: ${this.name}`);
    if (references.some(isParted))
      return locations.every((place) => lines([place, ...references]) === lines(references));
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

  /** Sets `outcome`. For "applied" the checker has yet to see `patch`: see `judgeApplied`. */
  async run() {
    const { copy, tool, place } = this;
    if (this.plant) copy.write(place.file, `${copy.read(place.file)}\n${this.plant}\n`);
    copy.git("commit", "-qam", "Plant an error", "--allow-empty");
    const references = async () => (await tool.call({ action: "references", ...place })).details.locations;
    const before = this.mayMerge && (await references());
    const { text, details } = await tool.call(this.params);
    Object.assign(this, { text, isPartial: details.certainty === "partial" });
    const isDirty = () => copy.git("status", "--porcelain") !== "";
    if (details.applied) {
      // rust-analyzer's references miss a raw identifier inside a macro, so there the checker judges alone.
      const isRaw = existsSync(copy.path(place.file)) && copy.read(place.file).includes(`r#${this.newName}`);
      const isMerged = before && !isRaw && !(await this.isStillOneSymbol(before));
      this.keepPatch();
      await tool.call({ action: "undo" });
      this.why = (isMerged && "its references changed") || (isDirty() && "undo left changes");
      this.outcome = this.why ? "wrong" : "applied";
    } else if (isDirty()) {
      Object.assign(this, { outcome: "wrong", why: "a refusal left changes" });
    } else {
      this.why = await this.reasonToRefuse(before || (await references()));
      this.outcome = this.why ? "refused" : "false refusal";
    }
  }

  /** The change as a patch on the project without the plant, and the plant as the rename left it. */
  keepPatch() {
    const { copy, place } = this;
    const text = this.plant && existsSync(copy.path(place.file)) ? copy.read(place.file) : undefined;
    this.renamedPlant = text?.split("\n")[this.length] ?? this.plant;
    if (text) copy.write(place.file, text.split("\n").slice(0, this.length).join("\n"));
    copy.git("add", "-A");
    this.patch = copy.git("diff", "--cached", "-U1", "HEAD~");
    copy.git("reset", "-q");
    if (text) copy.write(place.file, text);
  }

  /** Makes the rename after all, to see what is wrong with it. */
  async reasonToRefuse(references) {
    if (/ by its name| of a dependency/.test(this.text) && (await this.isCalledFromOutside()))
      return "called from outside";
    const forced = await this.tool.call({ ...this.params, force: true });
    if (!forced.details.applied) this.replaceByText(references);
    const isMerged = this.mayMerge && !(await this.isStillOneSymbol(references));
    this.keepPatch();
    this.copy.git("reset", "-q", "--hard", "HEAD~");
    if ((await addedErrors(this.copy, this.baseline, [this])).length > 0) return "the checker adds errors";
    return isMerged && "its references change";
  }
}

function applyPatch(copy, { patch }) {
  execFileSync("git", ["apply", "--whitespace=nowarn", "--allow-empty"], {
    cwd: copy.root,
    input: patch,
    stdio: "pipe",
  });
}

/** A plant can hide errors from the checker, so renames are judged both without the plants and with them. */
async function addedErrors(copy, baseline, trials) {
  const planted = trials.filter(({ plant }) => plant);
  const append = (key) => {
    for (const { place, [key]: line } of planted) {
      if (existsSync(copy.path(place.file))) copy.write(place.file, `${copy.read(place.file)}\n${line}\n`);
    }
  };
  restore(copy);
  for (const trial of trials) applyPatch(copy, trial);
  const added = await addedTo(baseline, copy);
  if (added.length > 0 || planted.length === 0) return added;
  append("renamedPlant");
  const after = await errorsOf(copy);
  restore(copy);
  append("plant");
  const before = await errorsOf(copy);
  return after.filter((line) => !before.includes(line));
}

/**
 * The checker is slow, so it sees together the renames that have no name or line in common and the same kind of plant.
 * If it finds anything new, it sees each of them alone.
 */
export async function judgeApplied(copy, baseline, trials) {
  for (let waiting = trials; waiting.length > 0; ) {
    const batch = [];
    const names = new Set();
    restore(copy);
    for (const trial of waiting.filter(({ kind }) => kind === waiting[0].kind)) {
      const own = [trial.name, trial.newName, ...(trial.plant ? [trial.place.file] : [])];
      if (own.some((name) => names.has(name))) continue;
      try {
        applyPatch(copy, trial);
      } catch (error) {
        if (batch.length === 0) throw error;
        continue;
      }
      batch.push(trial);
      for (const name of own) names.add(name);
    }
    const together = await addedErrors(copy, baseline, batch);
    for (const trial of together.length > 0 ? batch : []) {
      const added = batch.length === 1 ? together : await addedErrors(copy, baseline, [trial]);
      if (added.length > 0) Object.assign(trial, { outcome: "wrong", why: `the checker adds ${added}` });
    }
    waiting = waiting.filter((trial) => !batch.includes(trial));
  }
}
