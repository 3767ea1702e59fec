import { hoverOf } from "#analysis/queries/navigation.ts";
import type { Context } from "../action.ts";
import { type Action, EXAMPLE_PLACE } from "../action.ts";
import { refuseToQuote } from "../quote.ts";
import { toRows } from "../render/budget.ts";
import type { Rendered } from "../render/view.ts";
import { resolveTarget } from "../target/target.ts";

interface HoverText {
  subject: string;
  /** Markdown. */
  text: string;
}

export const hover: Action<HoverText> = {
  name: "hover",
  summary: "A symbol's type and documentation",
  examples: [EXAMPLE_PLACE],
  takes: ["file", "line", "symbol"],
  run,
  render,
};

async function run(context: Context): Promise<HoverText> {
  const target = await resolveTarget(context);
  const { text, paths } = await hoverOf(context, target);
  for (const path of paths) refuseToQuote(path);
  return { subject: target.name, text };
}

const ENTITIES: Record<string, string> = { nbsp: " ", lt: "<", gt: ">", amp: "&", quot: '"' };

/** Keeps code as it is, and takes the markup out of the prose. */
function render({ subject, text }: HoverText): Rendered {
  const plain = (prose: string) =>
    prose
      .replace(/^\s*(-{3,}|_{3,})\s*$|^\[[^\]]* on pkg\.go\.dev\]\(.*\)$|^#{1,6} /gm, "")
      .replace(/!?\[([^\]]*)\]\((?:[^()\s]|\([^()]*\))*\)/g, "$1")
      .replace(/\*\*([^*\n]+)\*\*|\*(@\w+)\*/g, "$1$2")
      .replace(/\\([\\`*_{}[\]()#+\-.!<>|~])/g, "$1")
      .replace(/&(nbsp|lt|gt|amp|quot);/g, (_, name: string) => ENTITIES[name] ?? "");
  const parts = text.split(/^ {0,3}```.*$/m).map((part, index) => (index % 2 === 1 ? part : plain(part)));
  const hover = parts
    .join("")
    .replace(/[ \t]+$/gm, "")
    .replace(/\n{2,}/g, "\n")
    .trim();
  return {
    head: hover ? "" : `No hover information for ${subject}.`,
    rows: hover ? toRows(hover) : [],
    details: { hover },
  };
}
