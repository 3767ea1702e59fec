import type { Problem } from "../diagnostics/problem.ts";
import { pullOpened } from "../diagnostics/pull.ts";
import type { Quirk } from "./quirk.ts";

/** Files whose readers take comments and trailing commas, whatever their extension says. */
const LENIENT =
  /(\.jsonc|[\\/](\.vscode[\\/][^\\/]+|[jt]sconfig[^\\/]*|deno|\.?lsp|\.eslintrc|\.?devcontainer|turbo)\.json)$/;
const TRAILING_COMMA = "519";
const COMMENT = "521";

export const json: Quirk = {
  async diagnose(client, call, paths) {
    const { problems, unchecked } = await pullOpened(client, call, paths);
    const holds = ({ path, code }: Problem) => !((code === TRAILING_COMMA || code === COMMENT) && LENIENT.test(path));
    return { problems: problems.filter(holds), unchecked };
  },
};
