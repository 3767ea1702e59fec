import type { ToolResult } from "../result.ts";

const CLEAR_LINE = "\r\x1b[2K";
const RED = 31;
const GREEN = 32;
const YELLOW = 33;

/** One line on stderr that each message replaces. Undefined where nobody is watching. */
export function progressLine(): { show(message: string): void; clear(): void } | undefined {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === "dumb") return undefined;
  return {
    show: (message) =>
      stderr.write(CLEAR_LINE + message.replace(/\p{Cc}+/gu, " ").slice(0, (stderr.columns || 80) - 1)),
    clear: () => stderr.write(CLEAR_LINE),
  };
}

/** The result's text, coloured where `stream` is a terminal that wants it. */
export function styled({ content, details }: ToolResult, stream: NodeJS.WriteStream): string {
  const { text } = content[0];
  if (!stream.isTTY || !stream.hasColors()) return text;
  if (details.certainty === "failed") return text.replace(/^.*/, paint(RED));
  const marked = text.replace(/^(OK|Applied)\b/, paint(GREEN)).replace(/^Partial:/, paint(YELLOW));
  if (/^diff --git /m.test(text)) return marked.replace(/^\+.*/gm, paint(GREEN)).replace(/^-.*/gm, paint(RED));
  return marked
    .replace(/(?<=^\s*\S*\d+:\d+:?\s+\[?)error\b/gm, paint(RED))
    .replace(/(?<=^\s*\S*\d+:\d+:?\s+\[?)warning\b/gm, paint(YELLOW));
}

function paint(colour: number): (text: string) => string {
  return (text) => `\x1b[${colour}m${text}\x1b[0m`;
}
