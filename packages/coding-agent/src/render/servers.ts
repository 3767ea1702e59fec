import { shortName } from "#lsp-client/protocol/capabilities.ts";
import type { ServerDetail } from "../result.ts";
import { toRows } from "./budget.ts";
import { type Rendered, shorten, shown, type View } from "./view.ts";

export interface Servers {
  heading: string;
  servers: ServerDetail[];
}

export function renderServers({ servers: all, heading }: Servers, view: View): Rendered {
  const servers = all.map((server) => ({ ...server, root: shown(view, server.root) }));
  const lines = servers.map(({ name, root, state, reason, methods }) => {
    const supports = methods ? `\n  ${methods.map(shortName).join(", ")}` : "";
    const repeated = `${name} is ${state} `;
    const cause = reason?.startsWith(repeated) ? ` ${reason.slice(repeated.length)}` : reason ? `. ${reason}` : "";
    return `${name} (${root}): ${state}${shorten(view, cause)}${supports}`;
  });
  return {
    head: heading,
    rows: toRows(lines.join("\n") || "No file here has a language server."),
    details: { servers },
  };
}
