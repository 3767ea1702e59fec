import { cpus, totalmem } from "node:os";
import { run } from "./run.ts";

export const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

export const figure = (value) => value.toLocaleString("en-US", { maximumFractionDigits: value < 20 ? 1 : 0 });

export const metOrNot = (isMet) => (isMet ? "met" : "**not met**");

export const tableRow = (cells) => `| ${cells.map((cell) => cell ?? "").join(" | ")} |`;

export const tableHead = (titles) => `${tableRow(titles)}\n|${"---|".repeat(titles.length)}`;

export const table = (titles, rows) => `${[tableHead(titles), ...rows.map(tableRow)].join("\n")}\n`;

export async function machine() {
  const { stdout } = await run("node", ["--version"]);
  const hardware = `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`;
  return `${hardware}, ${process.platform}; Node ${stdout.trim()}, Bun ${process.versions.bun}`;
}

/** The chosen names in the order of `known`, or all of them; an unknown one is an error. */
export function chosen(list, known) {
  const names = list?.split(",") ?? known;
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`"${unknown}" is not one of: ${known.join(", ")}.`);
  return known.filter((name) => names.includes(name));
}
