import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function makeEnvironment(prefix) {
  execFileSync("python3", ["-m", "venv", "--without-pip", prefix]);
  return prefix;
}

export function sitePackagesOf(prefix) {
  const library = readdirSync(join(prefix, "lib")).find((name) => name.startsWith("python"));
  return join(prefix, "lib", library, "site-packages");
}

/** Puts files, by their paths in site-packages, into an environment. */
export function installInto(prefix, files) {
  for (const [name, text] of Object.entries(files)) {
    const path = join(sitePackagesOf(prefix), name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

/** `file:line code` of each error in an answer. */
export function errorsIn({ diagnostics, text }) {
  if (!diagnostics) throw new Error(text);
  return diagnostics
    .filter(({ severity }) => severity === "error")
    .map(({ file, line, code }) => `${file}:${line} ${code}`);
}

/** All that an agent hears of one write, however long a cold server takes. */
export async function feedbackOn({ tool, write }, path, text) {
  const agent = "one";
  await tool.feedback({ type: "before", agent, files: [path] });
  write(path, text);
  const heard = [await tool.feedback({ type: "after", agent, files: [{ path }] })];
  const isUnfinished = heard[0]?.includes("has not finished");
  for (const _ of isUnfinished ? [1, 2, 3, 4] : []) heard.push(await tool.feedback({ type: "turn-end", agent }));
  return heard
    .join("\n")
    .replace(/Sextant has not finished.*/g, "")
    .trim();
}
