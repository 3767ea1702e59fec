import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { linkModules, places } from "../support/installed.ts";
import { npmPackage, project, testWith } from "../support/project.ts";

const sourcesOf = ({ diagnostics }) => diagnostics.map(({ source }) => source.toLowerCase()).sort();

testWith("ruff")("a linter adds to diagnostics only where the project uses it, and never navigates", async () => {
  const code = 'import os\n\ncount: int = ""\n';
  const { call, write } = await project({
    "a/pyproject.toml": "[tool.ruff.lint]\n",
    "a/m.py": code,
    "b/pyproject.toml": "",
    "b/m.py": code,
  });
  expect((await call({ action: "definition", file: "a/m.py", line: 3, symbol: "count" })).success).toBe(true);
  const { servers } = await call({ action: "status" });
  expect(servers.filter(({ name }) => name === "ruff").map(({ state }) => state)).toEqual(["not started"]);

  const check = (file) => call({ action: "diagnostics", file });
  expect(sourcesOf(await check("a/m.py"))).toEqual(["basedpyright", "ruff"]);
  expect(sourcesOf(await check("b/m.py"))).toEqual(["basedpyright"]);
  write("b/pyproject.toml", "[tool.ruff]\n");
  expect(sourcesOf(await check("b/m.py"))).toEqual(["basedpyright", "ruff"]);
});

const BROKEN = {
  ruff: { "ruff.toml": "line-length = [", "a.py": "" },
  biome: { "biome.json": '{ "linter": 7 }', "a.js": "" },
  "vscode-eslint-language-server": { "eslint.config.mjs": 'import "absent";', "a.js": "" },
};

for (const [program, files] of Object.entries(BROKEN)) {
  const modules = program.includes("eslint") ? ["eslint"] : [];
  testWith(program, ...modules.map(npmPackage))(
    `a broken configuration of ${program} is never a clean answer`,
    async () => {
      const made = await project(files);
      linkModules(made, modules);
      const { certainty, text } = await made.call({ action: "diagnostics", file: Object.keys(files)[1] });
      expect(certainty, text).toBe("partial");
      expect(text).toMatch(/ruff|biome|ESLint/);
    },
  );
}

for (const types of ["projectService", "project"]) {
  const modules = ["eslint", "typescript", "typescript-eslint"];
  testWith("vscode-eslint-language-server", ...modules.map(npmPackage))(
    `an ESLint rule that uses types sees other files as they are now, with ${types}`,
    async () => {
      const saves = (name, keyword = "") => `export ${keyword} function ${name}() {}\n`;
      const made = await project({
        "tsconfig.json": '{ "compilerOptions": { "lib": ["es2020"], "types": [] } }',
        "eslint.config.mjs": `import ts from "typescript-eslint";
          export default [{ ignores: ["made.ts"] }, ts.configs.base, { files: ["*.ts"],
            languageOptions: { parserOptions: { ${types}: true } },
            rules: { "@typescript-eslint/no-floating-promises": "error" } }];`,
        "save.ts": saves("save"),
        "made.ts": saves("send"),
        "main.ts": 'import { save } from "./save";\nimport { send } from "./made";\nsave();\nsend();\n',
      });
      linkModules(made, modules);
      const floating = async (file = "main.ts") => {
        const { certainty, text, diagnostics } = await made.call({ action: "diagnostics", file });
        expect(certainty, text).toBe("complete");
        return places(diagnostics);
      };
      expect(await floating()).toEqual([]);
      made.write("save.ts", saves("save", "async"));
      expect(await floating()).toEqual(["main.ts:3"]);
      made.write("made.ts", saves("send", "async"));
      expect(await floating("*.ts")).toEqual(["main.ts:3", "main.ts:4"]);
      await made.call({ action: "diagnostics", file: "save.ts", text: saves("save") });
      expect(await floating()).toEqual(["main.ts:3", "main.ts:4"]);
    },
  );
}

testWith("biome")(
  "a command-line linter follows its ignores, counts columns in UTF-16 and checks earlier text",
  async () => {
    const { call, tool, write } = await project({
      "biome.json": '{ "files": { "includes": ["**", "!vendor"] } }',
      "-[id] é/a.ts": 'export const a = "😀"; debugger;\n',
      "vendor/b.ts": "debugger;\n",
    });
    expect((await call({ action: "diagnostics", file: "vendor/b.ts" })).text).toStartWith("OK");
    const { diagnostics } = await call({ action: "diagnostics", file: "*" });
    expect(diagnostics).toMatchObject([
      { file: "-[id] é/a.ts", line: 1, column: 24, code: "lint/suspicious/noDebugger" },
    ]);

    const before = 'export const a = "😀"; debugger;\n';
    write("-[id] é/a.ts", `${before}export const b = a.length == 1;\n`);
    const feedback = await tool.feedback({ type: "after", agent: "a", files: [{ path: "-[id] é/a.ts", before }] });
    expect(feedback).toContain("==");
    expect(feedback).not.toContain("debugger statement");
  },
);

// SwiftLint has no build for the test machines, so a script prints its JSON report.
test("SwiftLint's report is read, and its failure is not a clean answer", async () => {
  const made = await project({
    ".swiftlint.yml": "",
    "a.swift": "let a = b as! Int\n",
    "lsp.json": '{ "sourcekit-lsp": { "disabled": true } }',
  });
  const check = (script) => {
    made.write("node_modules/.bin/swiftlint", `#!/bin/sh\n${script}\n`);
    chmodSync(made.path("node_modules/.bin/swiftlint"), 0o755);
    return made.call({ action: "diagnostics", file: "a.swift" });
  };
  const violation = {
    file: made.path("a.swift"),
    line: 1,
    character: 11,
    reason: "Force cast",
    rule_id: "force_cast",
    severity: "Error",
  };
  expect((await check(`echo '${JSON.stringify([violation])}'; exit 2`)).diagnostics).toMatchObject([
    { line: 1, column: 11, severity: "error", code: "force_cast" },
  ]);
  const failed = await check("echo 'no sourcekitd' >&2; exit 1");
  expect(failed.certainty).not.toBe("complete");
  expect(failed.text).toContain("no sourcekitd");
  expect(places(failed.diagnostics)).toEqual([]);
});
