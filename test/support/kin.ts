import { expect } from "bun:test";
import { spawnSync } from "node:child_process";
import { refactoring } from "./refactoring.ts";

/**
 * A project whose judge is what its own `commands` print. Each rename must leave that as it was.
 */
export async function judgedProject(language, fixture, commands, prepare = () => {}) {
  const p = await refactoring(language, fixture);
  prepare(p);
  const run = () =>
    commands.map(([program, ...args]) => {
      const env = { ...process.env, PYTHONDONTWRITEBYTECODE: "1" };
      const { status, stdout, stderr } = spawnSync(program, args, { cwd: p.root, env, encoding: "utf8" });
      expect(status, stdout + stderr).toBe(0);
      return stdout;
    });
  const original = run();
  const stillRuns = () => expect(run()).toEqual(original);
  const placesOf = (result) =>
    (result.possible ?? []).map(({ file, line }) => p.read(file).split("\n")[line - 1].trim());

  return {
    ...p,
    stillRuns,
    /** One call renames all the marks of the name and nothing else, from each mark. The program then runs as before. */
    async landsWhole(name, newName) {
      const [{ params }] = await p.renamesFromEveryMark(name, newName);
      await p.applies(params, stillRuns);
    },
    /** The lines that hold up a rename. */
    async possibleUses(place, newName) {
      return placesOf(await p.refuses(p.rename(place, newName)));
    },
  };
}
