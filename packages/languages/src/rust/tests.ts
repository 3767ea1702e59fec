import { basename, join } from "node:path";
import type { ChosenTests, Reading, TestRules } from "#analysis/impact/rules.ts";
import { folderWith, MOST_NAMED } from "#analysis/impact/test-paths.ts";
import { partsBelow } from "#analysis/syntax/module-paths.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import { attributeNames } from "./entries.ts";
import { attributesBefore } from "./kin-twins.ts";

const TEST_ATTRIBUTE = /#\[(\w+::)*\w*test\w*[\](]/;
const DOC_TEST = /^\s*\/\/[/!] *```(rust|no_run|should_panic)?\s*$/m;

export function rustTests({ root, sources, code }: Reading): TestRules {
  const textOf = (path: string) => sources.readIfText(path)?.text ?? "";

  /** The options that choose the target which a file is compiled into. Undefined where its place does not tell. */
  function targetOf(crate: string, path: string): string | undefined {
    const [folder, name = "", deeper] = partsBelow(crate, path);
    if (folder === "tests")
      return !deeper || statIfExists(join(crate, folder, name, "main.rs"))
        ? `--test=${basename(name, ".rs")}`
        : undefined;
    if (folder !== "src") return undefined;
    const hasLibrary = statIfExists(join(crate, "src", "lib.rs"));
    if (name === "bin" || name === "main.rs" || !hasLibrary) return "--bins";
    return statIfExists(join(crate, "src", "main.rs")) ? "--lib --bins" : "--lib";
  }

  function wordsFor(crate: string, chosen: ChosenTests[]): string[] {
    // Cargo runs doc tests only where no target is chosen.
    const targets = chosen.map(({ path, names }) =>
      !names && DOC_TEST.test(textOf(path)) ? undefined : targetOf(crate, path),
    );
    const options = targets.includes(undefined) ? [] : [...new Set(targets.join(" ").split(" "))];
    const names = chosen.every(({ names }) => names) ? [...new Set(chosen.flatMap(({ names = [] }) => names))] : [];
    return ["cargo", "test", ...options, ...(names.length > 0 && names.length <= MOST_NAMED ? ["--", ...names] : [])];
  }

  return {
    processWords: "Command::new Command::cargo_bin assert_cmd trycmd snapbox escargot duct rexpect",
    clientWords: "reqwest ureq hyper TcpStream tonic",
    isProgram: (path, text) =>
      text.includes("fn main") && !!code.outline(path)?.declarations.some(({ name }) => name === "main"),
    hasInlineTests: () => true,
    isTestFile: (path) => TEST_ATTRIBUTE.test(textOf(path)) || DOC_TEST.test(textOf(path)),
    isTestCode: (declared) =>
      basename(declared.file.path) === "tests.rs" ||
      [...declared.parents, declared.declaration].some((each) => {
        const attributes = attributesBefore(declared, each);
        return attributes.includes("cfg(test)") || TEST_ATTRIBUTE.test(attributes);
      }),
    testName: (declared) =>
      declared.declaration.role === "callable" &&
      attributeNames(declared, declared.declaration).some((name) => name.includes("test"))
        ? declared.declaration.name
        : undefined,
    commands: (chosen) =>
      [...groupBy(chosen, ({ path }) => folderWith(root, path, ["Cargo.toml"]))].flatMap(([folder, own]) =>
        folder ? { folder, words: wordsFor(folder, own) } : [],
      ),
  };
}
