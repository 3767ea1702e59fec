import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";

const TIMEOUT_SECONDS = 60;
const DISTURBED = /SIGKILL|stopped|kept changing/i;
const MOVED = /is not on line|there is no line|does not exist/;

const places = (items = []) => items.map(({ file, line }) => `${file}:${line}`).sort();
const errorsOf = ({ diagnostics = [] }, model) =>
  places(diagnostics.filter(({ file, severity }) => severity === "error" && file in model.files));
const errorsIn = (file, model) => model.errors.filter((place) => place.startsWith(`${file}:`));

/** Each gives the parameters, and how to read the answer and the model so that the two must be equal. */
const READS = {
  file: (model, random) => {
    const file = random.pick(Object.keys(model.files).filter((path) => model.files[path]));
    return [{ action: "diagnostics", file }, errorsOf, (state) => errorsIn(file, state)];
  },
  glob: (model) => [{ action: "diagnostics", file: model.glob }, errorsOf, (state) => state.errors],
  all: () => [{ action: "diagnostics", file: "*" }, errorsOf, (state) => state.errors],
  references: (model) => [
    { action: "references", ...model.declaration },
    ({ locations }) => places(locations),
    (state) => state.references,
  ],
  definition: (model) => [
    { action: "definition", symbol: model.name },
    ({ locations }) => places(locations),
    (state) => places([state.declaration]),
  ],
  hover: (model) => [{ action: "hover", ...model.declaration }, ({ text }) => text.includes(model.name), () => true],
  preview: (model) => [
    { action: "rename", ...model.declaration, new_name: "previewed", apply: false },
    ({ text }) => text.match(/^\+.*previewed/gm)?.length,
    (state) => state.references.length,
  ],
};

const MIX = { file: 25, glob: 15, all: 2, references: 25, definition: 10, hover: 10, preview: 4, rename: 6, undo: 3 };
const KINDS = Object.entries(MIX).flatMap(([kind, weight]) => Array(weight).fill(kind));

/** One agent. It alone edits its files, in projects that all the others are editing too. */
export class SoakClient {
  #renames = 0;
  /** The last rename, for as long as its files are as it left them. */
  #undoable;

  constructor({ root, tool, models, random, tally }) {
    Object.assign(this, { root, tool, models, random, tally });
    for (const model of models) this.#save(model);
  }

  async step() {
    const kind = this.random.pick(KINDS);
    if (kind === "undo" && this.#undoable) return this.#undo();
    const slot = this.random.below(this.models.length);
    if (this.random.below(3) === 0) this.#edit(slot);
    return kind === "rename" || kind === "undo" ? this.#rename(slot) : this.#read(slot, kind);
  }

  async #read(slot, kind) {
    const before = this.models[slot];
    const [params, found, expected] = READS[kind](before, this.random);
    const pending = this.#call(params);
    if (this.random.below(10) === 0) {
      await Bun.sleep(this.random.below(5));
      this.#edit(slot, { isAtomic: true });
    }
    const answer = await pending;
    // An edit made during the call may or may not be in the answer.
    const states = [before, this.models[slot]];
    if (
      answer.certainty === "complete" &&
      !states.some((state) => isDeepStrictEqual(found(answer, state), expected(state)))
    ) {
      this.tally.wrong.push({ params, expected: states.map(expected), answer: answer.text });
    }
    this.#checkFailure(params, answer, { wasEdited: before !== this.models[slot] });
    this.#checkFiles(slot, params, answer);
  }

  async #rename(slot) {
    const before = this.models[slot];
    const name = `${before.folder}_${before.owner}_${++this.#renames}`;
    const params = { action: "rename", ...before.declaration, new_name: name };
    const answer = await this.#call(params);
    if (answer.applied) {
      this.models[slot] = before.with({ name });
      this.#undoable = { slot, before };
      this.tally.renames++;
    }
    this.#checkFailure(params, answer);
    this.#checkFiles(slot, params, answer);
  }

  async #undo() {
    const { slot, before } = this.#undoable;
    const params = { action: "undo" };
    const answer = await this.#call(params);
    if (answer.applied) {
      this.models[slot] = before;
      this.#undoable = undefined;
      this.tally.undos++;
    }
    this.#checkFailure(params, answer);
    this.#checkFiles(slot, params, answer);
  }

  async #call(params) {
    const { tally } = this;
    const signal = this.random.below(20) === 0 ? AbortSignal.timeout(this.random.below(20)) : undefined;
    const start = performance.now();
    const { content, details } = await this.tool.execute({ ...params, timeout: TIMEOUT_SECONDS }, signal);
    const answer = { ...details, text: content[0].text };
    const ms = performance.now() - start;
    tally.durations.push(ms);
    if (ms > TIMEOUT_SECONDS * 1000) tally.hangs.push({ params, answer: answer.text });
    const isCancelled = signal?.aborted && answer.certainty !== "complete";
    tally.outcomes[isCancelled ? "cancelled" : answer.certainty]++;
    if (!isCancelled && answer.certainty !== "complete") {
      const reason = `${params.action}: ${answer.text.split("\n")[0].replace(/\d+/g, "N").slice(0, 140)}`;
      tally.reasons[reason] = (tally.reasons[reason] ?? 0) + 1;
      // What an agent does when told that a server crashed too often.
      if (answer.text.includes("`reload`")) await this.tool.execute({ action: "reload", file: params.file });
    }
    return { ...answer, isCancelled };
  }

  #edit(slot, options) {
    const before = this.models[slot];
    this.models[slot] = before.edited(this.random);
    this.#save(this.models[slot], before.files, options);
    if (this.#undoable?.slot === slot) this.#undoable = undefined;
    this.tally.edits++;
  }

  #save(model, saved = {}, { isAtomic = this.random.below(2) === 0 } = {}) {
    for (const [file, text] of Object.entries(model.files)) {
      const path = join(this.root, file);
      if (text === saved[file]) continue;
      if (text === undefined) rmSync(path, { force: true });
      else if (isAtomic) {
        writeFileSync(`${path}.tmp`, text);
        renameSync(`${path}.tmp`, path);
      } else writeFileSync(path, text);
    }
  }

  /** Every call is a valid one, so only the run's own disturbances may fail it. */
  #checkFailure(params, { certainty, text, isCancelled }, { wasEdited = false } = {}) {
    if (certainty !== "failed" || isCancelled || DISTURBED.test(text) || (wasEdited && MOVED.test(text))) return;
    this.tally.unexplained.push({ params, answer: text });
  }

  #checkFiles(slot, params, answer) {
    const model = this.models[slot];
    const read = (file) =>
      existsSync(join(this.root, file)) ? readFileSync(join(this.root, file), "utf8") : undefined;
    const damaged = Object.entries(model.files).filter(([file, text]) => read(file) !== text);
    if (damaged.length === 0) return;
    const files = damaged.map(([file, expected]) => ({ file, expected, found: read(file) }));
    this.tally.damaged.push({ params, answer: answer.text, files });
    this.#save(model);
  }
}
