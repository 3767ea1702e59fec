import { expect } from "bun:test";
import { execFileSync } from "node:child_process";
import { check, errorLines } from "../bench/checkers.ts";
import { snapshot } from "./edits.ts";
import { folder, project, testWith } from "./project.ts";

const TSCONFIG = JSON.stringify({
  compilerOptions: { strict: true, noEmit: true, target: "es2022", module: "preserve", types: [] },
});

export const LANGUAGES = {
  "TypeScript 7": { judge: "typescript", files: { "tsconfig.json": TSCONFIG } },
  "TypeScript 5.9": { judge: "typescript", files: { "tsconfig.json": TSCONFIG }, typescript5: true },
  Python: { judge: "python", files: { "pyrightconfig.json": '{ "typeCheckingMode": "standard" }' } },
  Go: { judge: "go", needs: ["go", "gopls"], files: { "go.mod": "module example.test/m\n\ngo 1.21\n" } },
  Rust: {
    judge: "rust",
    needs: ["cargo", "rust-analyzer"],
    files: {
      "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
      "Cargo.lock": 'version = 4\n\n[[package]]\nname = "m"\nversion = "0.1.0"\n',
    },
  },
  C: { judge: "c", needs: ["cc", "clangd"], files: {} },
};

export const TYPESCRIPTS = ["TypeScript 7", "TypeScript 5.9"];

export const testIn = (language, ...more) => testWith(...(LANGUAGES[language].needs ?? []), ...more);

/** In a fixture, «old» is an occurrence that a rename replaces, and «old→text» one that it turns into `text`. */
const MARK = /«(.*?)(?:→(.*?))?»/g;
const unmarked = (text) => (typeof text === "string" ? text.replace(MARK, "$1") : text);

/** What the toolchains themselves leave in a project. */
const GENERATED = /^(\.cache\/|Cargo\.lock)/;

/** A project in one language, with checks that leave it as they found it, so that one server serves many cases. */
export async function refactoring(language, fixture, options = {}) {
  const { judge, files, typescript5 } = LANGUAGES[language];
  const texts = Object.fromEntries(Object.entries(fixture).map(([name, text]) => [name, unmarked(text)]));
  const p = await project({ ...files, ...texts }, { typescript5, ...options });
  if (language === "C") {
    const units = Object.keys(fixture).filter((name) => name.endsWith(".c"));
    const commands = units.map((file) => ({ directory: p.root, file, arguments: ["cc", "-c", file] }));
    p.write("compile_commands.json", JSON.stringify(commands));
  }
  const build = folder({}, { git: false }).root;
  const tree = (root = p.root) =>
    Object.fromEntries(Object.entries(snapshot(root)).filter(([name]) => !GENERATED.test(name)));
  const errors = async () => errorLines(await check(judge, p.root, build));

  /** The parameters for `symbol` on the first line of `file` that holds `context`. */
  function at(file, symbol, context = symbol.replace(/#\d+$/, "")) {
    const line =
      p
        .read(file)
        .split("\n")
        .findIndex((text) => text.includes(context)) + 1;
    expect(line).toBeGreaterThan(0);
    return { file, line, symbol };
  }

  /** Applies a change, lets `inspect` see the result, and undoes it. */
  async function applies(params, inspect = () => {}) {
    const before = tree();
    const result = await p.call(params);
    expect(result.text, JSON.stringify(params)).toStartWith("Applied");
    expect(result).toMatchObject({ success: true, applied: true, text: expect.stringContaining(result.changeId) });
    await inspect(result);
    expect(await p.call({ action: "undo" })).toMatchObject({ success: true, applied: true });
    expect(tree()).toEqual(before);
    return result;
  }

  async function refuses(params, ...evidence) {
    const before = tree();
    const result = await p.call(params);
    expect(result.text, JSON.stringify(params)).toStartWith("Not applied:");
    for (const part of evidence) expect(result.text).toMatch(part);
    expect(result).toMatchObject({ success: false, applied: false, certainty: "failed" });
    expect(tree()).toEqual(before);
    return result;
  }

  /** Checks that a preview writes nothing, and that git makes of it what the change itself makes. */
  async function previews(params) {
    const before = tree();
    const preview = await p.call({ ...params, apply: false });
    expect(preview).toMatchObject({ success: true, applied: false });
    expect(tree()).toEqual(before);
    const copy = folder({}, { git: false }).root;
    execFileSync("cp", ["-a", `${p.root}/.`, copy]);
    execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: copy, input: preview.text });
    const filesOf = (root) =>
      Object.entries(tree(root))
        .filter(([name]) => !name.endsWith("/"))
        .sort();
    await applies({ ...params, apply: true }, () => expect(filesOf(copy)).toEqual(filesOf(p.root)));
  }

  /** Renames `name` from each of its marks in turn. Each must change all of those marks and nothing else. */
  async function renamesFromEveryMark(name, newName) {
    const renamed = (text) => text.replace(MARK, (_, old, result) => (old === name ? (result ?? newName) : old));
    const expected = Object.fromEntries(Object.entries(fixture).map(([file, text]) => [file, renamed(text)]));
    const results = [];
    for (const [file, text] of Object.entries(fixture)) {
      for (const { index, 1: old } of text.matchAll(MARK)) {
        if (old !== name) continue;
        const lines = unmarked(text.slice(0, index)).split("\n");
        const nth = lines.at(-1).split(new RegExp(`(?<![\\p{L}\\d_])${name}(?![\\p{L}\\d_])`, "u")).length;
        const params = { action: "rename", file, line: lines.length, symbol: `${name}#${nth}`, new_name: newName };
        const compare = () => {
          const actual = Object.fromEntries(Object.keys(fixture).map((each) => [each, p.read(each)]));
          expect(actual, JSON.stringify(params)).toEqual(expected);
        };
        results.push({ ...(await applies(params, compare)), params });
      }
    }
    expect(results.length).toBeGreaterThan(0);
    return results;
  }

  const rename = (place, new_name, more) => ({ action: "rename", ...place, new_name, ...more });
  const move = (file, new_name, more) => ({ action: "rename_file", file, new_name, ...more });
  return { ...p, tree, errors, at, rename, move, applies, refuses, previews, renamesFromEveryMark };
}
