import { basename, dirname, join, sep } from "node:path";
import picomatch from "picomatch";
import type { Command, Reading, TestRules } from "#analysis/impact/rules.ts";
import { memoized } from "#analysis/impact/survey.ts";
import { argumentFor, coveringPaths, folderWith } from "#analysis/impact/test-paths.ts";
import { matchesAny } from "#analysis/kin/conventions.ts";
import type { Declaration } from "#analysis/syntax/facts.ts";
import { partsBelow } from "#analysis/syntax/module-paths.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { statIfExists } from "#lsp-client/files/stamps.ts";
import { TEST_FILES } from "./kin-fixtures.ts";
import { collectedIn } from "./pytest-settings.ts";
import { entryPointReaders, packageWalkers } from "./run-time-imports.ts";

const PYTEST_SETTINGS = ["pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini"];
const DJANGO_RUNNERS = ["manage.py", "runtests.py"];
const PROJECT_FILES = [...PYTEST_SETTINGS, ...DJANGO_RUNNERS, "setup.py"];
/** Django loads these of each installed app by their names. */
const APP_MODULES = "models admin apps urls migrations templatetags management *settings*";
const INTERPRETERS = [".venv/bin/python", "venv/bin/python", ".venv/Scripts/python.exe", "venv/Scripts/python.exe"];
const RUN_BY_NAME =
  "test* setup_method teardown_method setup_class teardown_class setup_module teardown_module setup_function teardown_function";

const isRun = ({ name, role }: Declaration) => role === "callable" && matchesAny(RUN_BY_NAME, name);

export function pythonTests(reading: Reading): TestRules {
  const { root, sources, code } = reading;
  const textOf = (path: string) => sources.readIfText(path)?.text ?? "";
  const projectOf = (path: string) => folderWith(root, path, PROJECT_FILES) ?? root;

  function commandIn(folder: string, chosen: string[], all: string[]): Command {
    const home = folderWith(root, join(folder, "tests"), INTERPRETERS);
    const own = home && INTERPRETERS.map((name) => join(home, name)).find((path) => statIfExists(path));
    const python = own ? argumentFor(folder, own) : process.platform === "win32" ? "python" : "python3";
    const paths = coveringPaths(folder, chosen, all);
    const runner = DJANGO_RUNNERS.find((name) => textOf(join(folder, name)).includes("django"));
    const hasPytest = PYTEST_SETTINGS.some((name) => /^\[(tool[.:])?pytest/m.test(textOf(join(folder, name))));
    if (!runner || hasPytest) return { folder, words: [python, "-m", "pytest", ...paths] };
    const labels = paths.filter((path) => path !== ".").map((path) => path.replace(/\.py$/, "").replaceAll("/", "."));
    return { folder, words: [python, runner, ...(runner === "manage.py" ? ["test"] : []), ...labels] };
  }

  const settingsIn = memoized((folder: string) =>
    [...PYTEST_SETTINGS, "setup.py"].map((name) => textOf(join(folder, name))).join("\n"),
  );
  const projectAround = memoized((folder: string) => projectOf(join(folder, "__init__.py")));
  const settingsOf = (path: string) => settingsIn(projectAround(dirname(path)));
  /** Whether the project's settings name a module as an entry point or as a plugin. */
  const isEntry = (path: string) => {
    const name = code.modulePath(path)?.join(".");
    return (
      !!name &&
      [`"${name}"`, `'${name}'`, `= ${name}\n`, `${name}:`, `-p ${name}`].some((form) =>
        settingsOf(path).includes(form),
      )
    );
  };
  const isNamedTest = (path: string) => matchesAny(`${TEST_FILES} *_tests.py`, basename(path));
  const collected = memoized((folder: string) => {
    const { files, functions } = settingsIn(folder).includes("python_f")
      ? collectedIn(folder)
      : { files: [], functions: [] };
    // A file's pattern may match at any depth, and a function's is a glob or a prefix.
    const hasFile = picomatch(
      files.map((pattern) => `**/${pattern}`),
      { dot: true },
    );
    const hasFunction = picomatch(functions.flatMap((pattern) => [pattern, `${pattern}*`]));
    return {
      hasFile: (path: string) => hasFile(partsBelow(folder, path).join("/")),
      hasFunction: (name: string) => name.startsWith("test") || hasFunction(name),
    };
  });
  const collectedAround = (path: string) => collected(projectAround(dirname(path)));
  const isTestIn = (path: string, { role, name }: Declaration) =>
    role === "callable" && collectedAround(path).hasFunction(name);
  const holdsTest = (path: string, declaration: Declaration): boolean =>
    declaration.role === "type"
      ? declaration.members.some((member) => holdsTest(path, member))
      : isTestIn(path, declaration);
  /** The settings may take in every module, so such a file can hold other code too. */
  const isConfiguredTest = (path: string) =>
    collectedAround(path).hasFile(path) && !!code.outline(path)?.declarations.some((each) => holdsTest(path, each));
  let walkers: ReturnType<typeof packageWalkers> | undefined;

  return {
    processWords:
      "subprocess os.system os.popen create_subprocess_exec create_subprocess_shell pexpect pytester testdir script_runner runpy selenium playwright",
    clientWords: "requests httpx aiohttp urllib3 urlopen http.client socket websockets grpc",
    isProgram: (path, text) =>
      text.includes("__main__") ||
      basename(path) === "__main__.py" ||
      settingsOf(path).includes(`${code.modulePath(path)?.join(".")}:`),
    isTestFile: (path) =>
      isNamedTest(path)
        ? textOf(path).includes("test") || !!code.outline(path)?.declarations.some((each) => holdsTest(path, each))
        : isConfiguredTest(path) || (settingsOf(path).includes("--doctest-modules") && textOf(path).includes(">>> ")),
    isTestCode: ({ file: { path }, declaration, parents }) =>
      collectedAround(path).hasFile(path) && [...parents, declaration].some((each) => isTestIn(path, each)),
    hasInlineTests: (path) => !isNamedTest(path),
    unseenLoadersOf(path) {
      walkers ??= packageWalkers(reading, projectOf);
      const walking = walkers.flatMap(({ importer, folder }) => (isInside(folder, path) ? importer : []));
      return isEntry(path) ? [...walking, ...entryPointReaders(reading)] : walking;
    },
    testName({ file, declaration, parents }) {
      const isFound =
        isTestIn(file.path, declaration) &&
        parents.every(({ role }) => role === "type") &&
        (matchesAny(TEST_FILES, basename(file.path)) || collectedAround(file.path).hasFile(file.path));
      return isFound ? [...parents, declaration].map(({ name }) => name).join("::") : undefined;
    },
    isSharedTest({ declaration, parents }) {
      if (parents.some(({ role }) => role !== "type")) return false;
      const { name, role, members } = declaration;
      return role === "type" ? name.startsWith("Test") && members.some(isRun) : isRun(declaration);
    },
    setsUp(path) {
      const name = basename(path);
      if (["conftest.py", "__init__.py", ...DJANGO_RUNNERS].includes(name)) return dirname(path);
      if (/pytest11|-p /.test(settingsOf(path)) && textOf(path).includes("pytest") && isEntry(path))
        return projectOf(path);
      const parts = code.modulePath(path) ?? path.split(sep);
      const isAppModule = parts.some((part) => matchesAny(APP_MODULES, part));
      return isAppModule && /django|INSTALLED_APPS/.test(textOf(path)) ? projectOf(path) : undefined;
    },
    commands: (chosen, all) =>
      [
        ...groupBy(
          chosen.map(({ path }) => path),
          projectOf,
        ),
      ].map(([folder, own]) =>
        commandIn(
          folder,
          own,
          all.filter((path) => isInside(folder, path)),
        ),
      ),
  };
}
