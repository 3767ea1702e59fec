import { describe, expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { watched } from "../support/agents.ts";
import { cliProject } from "../support/cli.ts";
import { clone, MARKING_PROGRAM } from "../support/clone.ts";
import { folder, project, testWith } from "../support/project.ts";
import { errorsIn, installInto, makeEnvironment } from "../support/python.ts";

const MAIN = "import leaf\n\nsize: str = leaf.size\n";
const LEAF = {
  "leaf/__init__.py": "size: int = 1\n",
  "leaf/py.typed": "",
  "leaf-1.0.dist-info/METADATA": "Name: leaf\n",
};
const PROJECT = '[project]\nname = "My_Shop"\nversion = "1"\ndependencies = ["leaf>=1"]\n';

/** The tools say themselves where they put the environment. conda and pyenv are given their documented layouts. */
const MANAGERS = {
  Poetry: {
    needs: ["poetry"],
    files: { "pyproject.toml": `${PROJECT}[tool.poetry]\n` },
    env: { POETRY_VIRTUALENVS_OPTIONS_NO_PIP: "true" },
    create: (run) => run("poetry", "run", "python", "-c", "import sys; print(sys.prefix)"),
  },
  Pipenv: {
    needs: ["pipenv"],
    files: { Pipfile: '[packages]\nleaf = "*"\n' },
    env: { VIRTUALENV_NO_SEED: "1" },
    create: (run) => run("pipenv", "run", "python", "-c", "import sys; print(sys.prefix)"),
  },
  Hatch: {
    needs: ["hatch"],
    files: { "pyproject.toml": PROJECT },
    create: (run) => makeEnvironment(run("hatch", "env", "find")),
  },
  PDM: {
    needs: ["pdm"],
    files: { "pyproject.toml": `${PROJECT}[tool.pdm]\ndistribution = false\n` },
    env: { PDM_VENV_IN_PROJECT: "false", PDM_CHECK_UPDATE: "false" },
    create: (run) => /Virtualenv (\S+) is created/.exec(run("pdm", "venv", "create").replace(/\n/g, ""))[1],
  },
  uv: {
    files: { "pyproject.toml": PROJECT },
    env: { UV_PROJECT_ENVIRONMENT: "~/shop" },
    create: (_, home) => makeEnvironment(join(home, "shop")),
  },
  conda: {
    files: { "environment.yml": "name: shop\ndependencies:\n  - conda-forge::leaf=1\n" },
    create: (_, home) => makeEnvironment(join(home, "miniforge3/envs/shop")),
  },
  pyenv: {
    files: { ".python-version": "3.11\n", "requirements.txt": "leaf==1.0 # pinned\n" },
    create: (_, home) => makeEnvironment(join(home, ".pyenv/versions/3.11.10")),
  },
};

/** The interpreter itself, since a version manager's shim would go by the test's HOME. */
const pythonFolder = () =>
  dirname(execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim());

describe.each(Object.entries(MANAGERS))("%s", (_, { needs = [], files, env: own = {}, create }) => {
  testWith(...needs)(
    "its environment is missed by name, and is found when it appears outside the project",
    async () => {
      const { root: home } = folder({}, { git: false });
      const variables = Object.entries(own).map(([name, value]) => [name, value.replace("~", home)]);
      const env = {
        HOME: home,
        PATH: `${pythonFolder()}:${process.env.PATH}`,
        COLUMNS: "500",
        ...Object.fromEntries(variables),
      };
      const made = await project({ ...files, "main.py": MAIN }, { tool: { env } });
      const all = () => made.call({ action: "diagnostics", file: "*" });
      expect(await all()).toMatchObject({
        certainty: "partial",
        errorCount: 0,
        text: expect.stringMatching(/not installed.*leaf/),
      });
      const run = (program, ...args) =>
        execFileSync(program, args, { cwd: made.root, env, encoding: "utf8", stdio: "pipe" }).trim();
      const prefix = create(run, home);
      expect(prefix).toStartWith(home);
      installInto(prefix, LEAF);
      expect(errorsIn(await all())).toEqual(["main.py:3 reportAssignmentType"]);
    },
  );
});

describe.each([
  ["basedpyright", [], "", "reportMissingImports"],
  ["mypy", ["mypy"], "[tool.mypy]\nstrict = true\n", "import-not-found"],
  ["ty", ["ty"], "[tool.ty]\n", "import-not-found"],
  ["pyrefly", ["pyrefly"], "[tool.pyrefly]\n", "missing-import"],
])("with %s", (_, needs, settings, code) => {
  testWith(...needs)(
    "dependencies that are not installed are one cause, and a mistyped import is an error",
    async () => {
      const made = await project({
        "pyproject.toml": `[project]\nname = "shop"\nversion = "1"\ndependencies = ["leaf", "PyYAML", "django-cors-headers"]\n${settings}`,
        "uv.lock": "version = 1\n",
        "a.py":
          "import corsheaders\nimport yaml\nfrom leaf import route\nimport laef\n\n\n@route\ndef home() -> None: ...\n",
        ".gitignore": ".venv\n",
      });
      makeEnvironment(made.path(".venv"));
      const answer = await made.call({ action: "diagnostics", file: "*" });
      expect(answer.diagnostics).toMatchObject([{ line: 4, code }]);
      expect(answer.text).toMatch(/^Partial: .*django-cors-headers, leaf, pyyaml\. Run `uv sync`/);
    },
  );

  testWith(...needs)("a missing package that no import is named after may explain an unresolved one", async () => {
    const manifest = (names) => `[project]\nname = "shop"\nversion = "1"\ndependencies = [${names}]\n${settings}`;
    const made = await project({
      "pyproject.toml": manifest('"panda3d", "pythonnet"'),
      "a.py": "import clr\nimport direct\n",
      "b.py": "import leaf\n",
      "own/__init__.py": "",
      "own/c.py": "import own.absent\nimport os.absent\nfrom .gone import part\n",
      ".gitignore": ".venv\n",
    });
    makeEnvironment(made.path(".venv"));
    const check = (file) => made.call({ action: "diagnostics", file });
    expect(await check("a.py")).toMatchObject({
      certainty: "partial",
      errorCount: 2,
      text: expect.stringMatching(/not installed.*panda3d, pythonnet\. Run `pip install -e \.`/),
    });
    expect((await check("own/c.py")).text).not.toContain("not installed");
    made.write("pyproject.toml", manifest('"leaf"'));
    expect((await check("a.py")).text).not.toContain("not installed");
  });
});

test("a package that is missing and never imported does not hide what a write breaks", async () => {
  const { agent, path } = await watched({
    "pyproject.toml": PROJECT,
    "a.py": "import helper\n",
    "helper.py": "",
    ".gitignore": ".venv\n",
  });
  makeEnvironment(path(".venv"));
  const report = await agent.write("a.py", "import hepler\n");
  expect(report).toMatch(/^Your change introduced 1 error:\na\.py:1:.*not installed.*leaf/s);
});

test("doctor names the dependencies that are not installed, whichever file it tries", async () => {
  const made = cliProject({
    "setup.py": 'needs = ["leaf>=1", "colorama; os_name == \'nt\'"]\nprint(dict(install_requires=needs))\n',
  });
  const { code, stdout } = await made.sextant(["doctor"]);
  expect(stdout).toMatch(/basedpyright .* partial.*not installed .*: leaf\. Run `pip install -e \.`/s);
  expect(code).toBe(1);
});

test("a clone cannot name an interpreter, its own or one elsewhere", async () => {
  const made = await clone({
    "tools/bin/python": MARKING_PROGRAM,
    ".pdm-python": "tools/bin/python\n",
    ".python-version": "../../../../..ROOT/tools\n",
    "environment.yml": "prefix: tools\n",
    "main.py": MAIN,
  });
  const elsewhere = await clone({ "bin/python": MARKING_PROGRAM });
  made.commit({ "hatch.toml": `[envs.default]\npath = "${elsewhere.root}"\n` });
  expect(errorsIn(await made.call({ action: "diagnostics", file: "main.py" }))).toEqual([
    "main.py:1 reportMissingImports",
  ]);
  expect([made.hasRun(), elsewhere.hasRun()]).toEqual([false, false]);
});
