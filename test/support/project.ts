import { onTestFinished } from "bun:test";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export { npmPackage, testWith } from "./needs.ts";

export const repository = resolve(import.meta.dir, "../..");

/** A scratch folder with these files, removed when the test ends. */
export function folder(files = {}, { git = true, typescript5 = false, under = tmpdir() } = {}) {
  const root = realpathSync(mkdtempSync(join(under, "sextant-test-")));
  const closers = [];
  const made = {
    root,
    path: (name) => join(root, name),
    read: (name) => readFileSync(join(root, name), "utf8"),
    remove: (name) => rmSync(join(root, name), { recursive: true }),
    write(name, content) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), content);
    },
    git: (...args) =>
      execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], {
        cwd: root,
        encoding: "utf8",
      }),
    /** Runs before the folder is removed. */
    onClose: (close) => closers.push(close),
  };
  for (const [name, content] of Object.entries(files)) made.write(name, content);
  if (git) made.git("init", "-q", "-b", "main");
  if (typescript5) {
    mkdirSync(made.path("node_modules"), { recursive: true });
    symlinkSync(join(repository, "node_modules/typescript5"), made.path("node_modules/typescript"));
  }
  onTestFinished(async () => {
    for (const close of closers) await close();
    rmSync(root, { recursive: true, force: true, maxRetries: 10 });
  });
  return made;
}

/** A scratch folder with an in-process tool on it. `call` gives the result's details and its `text`. */
export async function project(files = {}, { tool: options = {}, ...layout } = {}) {
  const { createLspTool } = await import("#coding-agent/index.ts");
  const made = folder(files, layout);
  const tool = createLspTool({ cwd: made.root, shared: false, ...options });
  made.onClose(() => tool.close());
  const call = async (params, signal) => {
    const { content, details } = await tool.execute({ timeout: 60, ...params }, signal);
    return { ...details, text: content[0].text };
  };
  return { ...made, tool, call };
}
