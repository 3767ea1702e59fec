import { expect } from "bun:test";
import { project } from "./project.ts";

/** A project with agents on it. Each step gives the feedback that the agent heard. */
export async function watched(files, layout) {
  const made = await project(files, layout);
  const { feedback } = made.tool;
  // On a busy machine a cold server may take longer than one event waits, and the rest comes later.
  const whole = async (agent, first) => {
    if (!first?.includes("has not finished")) return first;
    const texts = [first.replace(/\n?Sextant has not finished.*/, "")];
    for (const _ of [1, 2, 3, 4]) texts.push(await feedback({ type: "turn-end", agent }));
    return texts.filter(Boolean).join("\n") || undefined;
  };
  const agentCalled = (agent, options = {}) => ({
    async write(path, text) {
      await feedback({ type: "before", agent, files: [path] });
      made.write(path, text);
      return whole(agent, await feedback({ type: "after", agent, files: [{ path }], ...options }));
    },
    async run(command) {
      await feedback({ type: "before", agent });
      await command();
      return whole(agent, await feedback({ type: "after", agent, ...options }));
    },
    endTurn: () => feedback({ type: "turn-end", agent }),
  });
  const commit = () => {
    made.git("add", ".");
    made.git("commit", "-qm", "All");
  };
  return { ...made, feedback, agentCalled, agent: agentCalled("one"), commit };
}

/** `file:line` of each problem that is reported as introduced. */
export function places(text) {
  if (text === undefined) return [];
  expect(text).toStartWith("Your change introduced");
  expect(text).not.toMatch(/may be older|could not check/);
  return [...new Set(text.match(/^[\w./]+:\d+/gm))];
}
