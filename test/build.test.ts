import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { built, cliProject, run } from "./support/cli.ts";
import { folder, repository } from "./support/project.ts";

/** The files of dist/ that a run of the CLI loads. */
async function loadedBy(project, args, input) {
  const spy = folder({ "spy.cjs": 'process.on("exit", () => console.error(Object.keys(require.cache).join("\\n")));' });
  const { stderr } = await run("node", ["-r", spy.path("spy.cjs"), built(), ...args], { cwd: project.root, input });
  const files = stderr.split("\n").filter((path) => path.startsWith(dirname(built())));
  return files.map((path) => basename(path)).sort();
}

test("a call or a hook on a warm daemon loads no core, and the core loads a library only to use it", async () => {
  const project = cliProject({ "notes.txt": "" });
  await project.daemonPid();
  const event = { hook_event_name: "PostToolUse", tool_name: "Write", tool_input: { file_path: "notes.txt" } };
  const input = JSON.stringify({ ...event, cwd: project.root, session_id: "one" });
  expect(await loadedBy(project, ["status"])).toEqual(["cli.js", "command-line.js"]);
  expect(await loadedBy(project, ["hook", "claude"], input)).toEqual(["cli.js", "command-line.js"]);

  const inProcess = () => loadedBy(project, ["status", "--no-daemon"]);
  expect(await inProcess()).toContain("core.js");
  expect(await inProcess()).not.toContainAnyValues(["yaml.js", "fast-glob.js", "editorconfig.js"]);
  project.write("lsp.yaml", "servers:\n  gopls:\n    disabled: true\n");
  expect(await inProcess()).toContain("yaml.js");
});

test("the library and the extension can be imported and required", async () => {
  const [index, pi] = ["index.js", "pi.js"].map((name) => JSON.stringify(built(name)));
  const script = `Promise.all([import(${index}), import(${pi})]).then(([{ createLspTool }, extension]) => {
    const all = [createLspTool, extension.default, require(${index}).createLspTool, require(${pi})];
    console.log(all.map((value) => typeof value).join());
  })`;
  expect((await run("node", ["-e", script])).stdout).toBe("function,function,function,function\n");
});

test("the source maps lead a stack back to the line that threw", async () => {
  const script = `require(${JSON.stringify(built("index.js"))}).createLspTool({})`;
  const { stderr } = await run("node", ["--enable-source-maps", "-e", script]);
  const [, file, line] = stderr.match(/^ +at .*(packages\/\S+\.ts):(\d+)/m);
  expect(readFileSync(join(repository, file), "utf8").split("\n")[line - 1]).toContain("throw new TypeError");
});

test("the bundles hold no path of the machine that built them", () => {
  const dist = dirname(built());
  const scripts = [...new Bun.Glob("**/*.js").scanSync(dist)];
  expect(scripts).toContain("core.js");
  const texts = scripts.map((name) => [name, readFileSync(join(dist, name), "utf8")]);
  expect(texts.filter(([, text]) => text.includes(`${repository}/`)).map(([name]) => name)).toEqual([]);
});
