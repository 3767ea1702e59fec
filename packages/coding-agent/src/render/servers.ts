import type { Answer } from "../answer.ts";
import { toRows } from "./budget.ts";
import { type Rendered, shorten, shown, type View } from "./view.ts";

export function renderServers({ servers: all, heading }: Extract<Answer, { kind: "servers" }>, view: View): Rendered {
  const servers = all.map((server) => ({ ...server, root: shown(view, server.root) }));
  const lines = servers.map(({ name, root, state, reason, methods }) => {
    const supports = methods ? `\n  ${methods.map((method) => method.replace("textDocument/", "")).join(", ")}` : "";
    return `${name} (${root}): ${state}${reason ? `. ${shorten(view, reason)}` : ""}${supports}`;
  });
  return {
    head: heading,
    rows: toRows(lines.join("\n") || "No file here has a language server."),
    details: { servers },
  };
}

export function renderReply({ server, method, result }: Extract<Answer, { kind: "reply" }>): Rendered {
  const json = JSON.stringify(result ?? null);
  return {
    head: `${server} answered ${method}:`,
    rows: (json.match(/.{1,2000}/gsu) ?? []).map((text) => ({ text })),
    details: { result },
  };
}
