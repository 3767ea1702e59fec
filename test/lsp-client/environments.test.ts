import { expect, test } from "bun:test";
import { cliProject } from "../support/cli.ts";
import { folder, project, testWith } from "../support/project.ts";
import { tracedEnv } from "../support/trace.ts";

const withEnv = (more) => ({ env: { ...process.env, ...more } });

testWith("cargo")("each caller's own variables decide its answer, in any order and without a reload", async () => {
  const p = cliProject({
    "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": 'pub const URL: &str = env!("SHOP_URL");\n',
  });
  const errors = async (options) => (await p.json(["diagnostics", "*", "--timeout", "60"], options)).errorCount;
  for (let round = 0; round < 2; round++) {
    expect(await errors()).toBe(1);
    expect(await errors(withEnv({ SHOP_URL: "here" }))).toBe(0);
  }
});

test("callers that differ only in what a server does not read share it", async () => {
  const p = cliProject({ "tsconfig.json": "{}", "a.ts": "export {};\n" });
  const pidFor = async (more) => {
    await p.json(["diagnostics", "a.ts"], withEnv(more));
    const { servers } = await p.json(["status", "a.ts"], withEnv(more));
    return servers.find(({ name }) => name === "typescript-native").pid;
  };
  const first = await pidFor({ SHOP_URL: "here", CLAUDE_PROJECT_DIR: p.root });
  expect(first).toBeNumber();
  expect(await pidFor({ SHLVL: "7" })).toBe(first);
  expect(await pidFor({ NODE_OPTIONS: "--no-deprecation" })).not.toBe(first);
});

testWith("pyright-langserver")("an entry of any name gets the adapter of the program that it runs", async () => {
  for (const [command, ...args] of [["pyright-langserver"], ["env", "pyright-langserver"]]) {
    const python = { command, args: [...args, "--stdio"], fileTypes: [".py"], rootMarkers: ["pyproject.toml"] };
    const home = folder({ "sextant/lsp.json": JSON.stringify({ servers: { python } }) }, { git: false });
    const users = Array.from({ length: 30 }, (_, index) => [`use${index}.py`, "import base\nprint(base.price())\n"]);
    const files = { "pyproject.toml": "", "base.py": "def price():\n    return 1\n", ...Object.fromEntries(users) };
    const { env, events } = tracedEnv({ ...process.env, XDG_CONFIG_HOME: home.root });
    const p = await project(files, { tool: { env } });
    expect((await p.call({ action: "references", file: "base.py", line: 1, symbol: "price" })).locations).toHaveLength(
      31,
    );
    const order = events().flatMap(({ message }) =>
      /^Found \d+ source/.test(message?.params?.message)
        ? "listed"
        : message?.method === "textDocument/references"
          ? "asked"
          : [],
    );
    expect(order[0]).toBe("listed");
  }
});
