import { basename, dirname, join } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import type { Command, Reading, TestRules } from "#analysis/impact/rules.ts";
import { memoized } from "#analysis/impact/survey.ts";
import { argumentFor, coveringPaths, fitsCommand, folderWith } from "#analysis/impact/test-paths.ts";
import { partsBelow, stringsIn, tableOf } from "#analysis/syntax/module-paths.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { BuiltFrom } from "./built-from.ts";
import { folderLoaders } from "./folder-loaders.ts";
import { readScriptFacts } from "./kin-facts.ts";
import { stemOf } from "./modules-keys.ts";

const TEST_NAME = /(^|[._-])(test|spec)\.[cm]?[jt]sx?$|^test-.*\.[cm]?[jt]s$/;
const TEST_FOLDERS = ["test", "tests", "__tests__", "spec"];
/** Every test below one of these loads it first. */
const SETUP_NAME = /^((vitest|vite|jest|playwright)\.(config|workspace|setup)\b|\.mocharc\.)/;
const CONFIG_TYPES = ["ts", "mts", "cts", "js", "mjs", "cjs", "json"];

interface Runner {
  /** What its test files import. */
  module: string;
  /** Its package, and its name in a script. */
  name: string;
  words: string[];
  /** The options of the project's own test script that a run of fewer files needs too. */
  options?: string[];
  /** The start of its configuration file's name. */
  config?: string;
  /** What its tests call without an import. */
  global?: string;
  takesFolders?: boolean;
  /** What has it read its arguments as paths, and not as patterns. */
  beforePaths?: string[];
}

const RUNNERS: Runner[] = [
  {
    module: "vitest",
    name: "vitest",
    words: ["npx", "vitest", "run"],
    options: ["--config", "-c"],
    config: "vitest.config",
    takesFolders: true,
  },
  {
    module: "@jest/globals",
    name: "jest",
    words: ["npx", "jest"],
    options: ["--config", "-c"],
    config: "jest.config",
    beforePaths: ["--runTestsByPath"],
  },
  {
    module: "node:test",
    name: "node --test",
    words: ["node", "--test"],
    options: ["--import", "--require", "-r", "--loader", "--conditions"],
  },
  { module: "bun:test", name: "bun test", words: ["bun", "test"], takesFolders: true },
  { module: "@std/testing/bdd", name: "deno test", words: ["deno", "test"], takesFolders: true, global: "Deno.test" },
  { module: "mocha", name: "mocha", words: ["npx", "mocha"], options: ["--require", "-r", "--ui", "-u"] },
  { module: "ava", name: "ava", words: ["npx", "ava"] },
  { module: "tap", name: "tap", words: ["npx", "tap"] },
  {
    module: "@playwright/test",
    name: "playwright",
    words: ["npx", "playwright", "test"],
    config: "playwright.config",
    takesFolders: true,
  },
];

export function scriptTests(reading: Reading): TestRules {
  const { root, code, sources } = reading;
  let unseen: { importer: string; folder: string }[] | undefined;
  const textOf = (path: string) => sources.readIfText(path)?.text ?? "";
  const manifestIn = memoized((folder: string) => tableOf(parse(textOf(join(folder, "package.json")))));
  const scriptsIn = (folder: string) => {
    const scripts = tableOf(manifestIn(folder).scripts);
    return stringsIn([scripts.test, scripts]);
  };
  const isUsedIn = (folder: string, { name }: Runner) => {
    const { dependencies, devDependencies } = manifestIn(folder);
    const runs = (script: string) => name.split(" ").every((word) => script.split(/\s+/).includes(word));
    return scriptsIn(folder).some(runs) || name in tableOf(devDependencies) || name in tableOf(dependencies);
  };

  /** The runner that a file imports, or else the nearest that its packages use, with the folder to run it in. */
  const runOf = memoized((path: string) => {
    const folders = [...ancestors(dirname(path), root)];
    const isImported = ({ module }: Runner) =>
      ["'", '"'].some((quote) => textOf(path).includes(quote + module + quote)) &&
      code.links(path)?.imports.some(({ specifier }) => specifier === module);
    const runner =
      RUNNERS.find(isImported) ??
      RUNNERS.find(({ global }) => global && textOf(path).includes(global)) ??
      folders.flatMap((folder) => RUNNERS.filter((each) => isUsedIn(folder, each)))[0];
    if (!runner) return undefined;
    const configured =
      runner.config &&
      folderWith(
        root,
        path,
        CONFIG_TYPES.map((type) => `${runner.config}.${type}`),
      );
    const folder =
      configured ||
      (folders.find((each) => isUsedIn(each, runner)) ?? folderWith(root, path, ["package.json"]) ?? root);
    return { runner, folder };
  });

  function optionsOf({ name, options = [] }: Runner, folder: string): string[] {
    const commands = scriptsIn(folder).flatMap((script) => script.split(/&&|\|\||;/));
    const words =
      commands
        .map((command) => command.trim().split(/\s+/))
        .find((each) => name.split(" ").every((word) => each.includes(word))) ?? [];
    return words.flatMap((word, index) => {
      if (options.includes(word)) return [word, words[index + 1] ?? ""];
      const isNodes = name.startsWith("node") && word.startsWith("--experimental-") && !word.includes("coverage");
      return isNodes || options.includes(word.split("=")[0] ?? "") ? word : [];
    });
  }

  function commandOf(runner: Runner, folder: string, chosen: string[], all: string[]): Command {
    const peers = all.filter((path) => isInside(folder, path));
    const paths = runner.takesFolders
      ? coveringPaths(folder, chosen, peers)
      : chosen.map((path) => argumentFor(folder, path));
    // A filter matches any part of a path, so a folder's needs its slash.
    const filters = paths
      .map((path) => (chosen.includes(join(folder, path)) ? path : `${path}/`))
      .filter((path) => path !== "./");
    const isWhole = filters.length === 0 || !fitsCommand(filters);
    return {
      folder,
      words: [
        ...runner.words,
        ...optionsOf(runner, folder),
        ...(isWhole ? [] : [...(runner.beforePaths ?? []), ...filters]),
      ],
    };
  }

  /** The names of the files that a folder's package runs. A build keeps the name, but not the folder or the extension. */
  const programsIn = memoized((folder: string): string[] => {
    const { bin, scripts } = manifestIn(folder);
    const files = stringsIn([bin, scripts]).flatMap((command) => command.split(/\s+/));
    const own = files.filter((word) => /\.[cm]?[jt]sx?$/.test(word)).map((word) => basename(stemOf(word)));
    return own.length > 0 || folder === root || dirname(folder) === folder ? own : programsIn(dirname(folder));
  });

  return {
    processWords:
      "child_process execa zx cross-spawn nano-spawn tinyexec shelljs node-pty Bun.spawn Bun.spawnSync Bun.$ Deno.Command playwright puppeteer cy.visit selenium-webdriver webdriverio",
    clientWords: "fetch axios undici supertest superagent got ky WebSocket node:http node:net",
    isProgram: (path) => programsIn(dirname(path)).includes(basename(stemOf(path))),
    isTestFile(path) {
      const isNamed = TEST_NAME.test(basename(path));
      const folders = partsBelow(root, dirname(path));
      if (isNamed && !basename(path).startsWith("test")) return true;
      if (!isNamed && !folders.some((name) => TEST_FOLDERS.includes(name))) return false;
      if (/\.(d|tst|test-d|bench)\.[cm]?tsx?$/.test(path) || folders.includes("fixtures")) return false;
      const isImported = () => code.imports.dependents([path], 1).length > 0;
      const hasTitles = !!code.derived(path, readScriptFacts)?.testTitles.length;
      return hasTitles
        ? !isImported() || !/export|module\.exports/.test(textOf(path))
        : textOf(path).includes("assert") && !isImported();
    },
    setsUp(path) {
      // A mock stands in for a module, or for a package, in any test around it.
      if (partsBelow(root, path).includes("__mocks__")) return folderWith(root, path, ["package.json"]) ?? root;
      return SETUP_NAME.test(basename(path)) ? dirname(path) : undefined;
    },
    unseenLoadersOf(path) {
      // A test looks at the code beside its folder, and other code at what lies below it.
      const folderOf = (importer: string) =>
        TEST_NAME.test(basename(importer)) || partsBelow(root, importer).some((name) => TEST_FOLDERS.includes(name))
          ? (folderWith(root, importer, ["package.json"]) ?? root)
          : dirname(importer);
      unseen ??= [
        ...new BuiltFrom(reading).importersOfBuilds(),
        ...folderLoaders(reading).map((importer) => ({ importer, folder: folderOf(importer) })),
      ];
      return unseen.flatMap(({ importer, folder }) => (isInside(folder, path) ? importer : []));
    },
    commands: (chosen, all) =>
      [
        ...groupBy(
          chosen.map(({ path }) => path),
          (path) => `${runOf(path)?.runner.name} ${runOf(path)?.folder}`,
        ).values(),
      ].flatMap((own) => {
        const run = runOf(own[0] as string);
        return run ? commandOf(run.runner, run.folder, own, all) : [];
      }),
  };
}
