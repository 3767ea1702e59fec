/** opencode has plugins in place of hook commands. This one hands its tool events to `command`. */
export function opencodePlugin(command: readonly string[], tools: readonly string[]): string {
  return `${PLUGIN_HEADER}
import { execFile } from "node:child_process";

const [program, ...args] = ${JSON.stringify(command)};
const tools = ${JSON.stringify(tools)};

export const Sextant = async ({ directory }) => {
  const ask = (hook_event_name, { tool, sessionID }, tool_input) =>
    new Promise((resolve) => {
      if (!tools.includes(tool)) return resolve(undefined);
      const { stdin } = execFile(program, args, (error, reply) =>
        resolve(error || !reply ? undefined : JSON.parse(reply).hookSpecificOutput.additionalContext),
      );
      stdin.on("error", () => resolve(undefined));
      stdin.end(JSON.stringify({ hook_event_name, session_id: sessionID, cwd: directory, tool_name: tool, tool_input }));
    });
  return {
    "tool.execute.before": (call, { args }) => ask("tool.execute.before", call, args),
    "tool.execute.after": async (call, result) => {
      const feedback = await ask("tool.execute.after", call, call.args);
      if (feedback) result.output += "\\n\\n" + feedback;
    },
  };
};
`;
}

export const PLUGIN_HEADER = "// Written by `sextant setup opencode`, which overwrites it.";
