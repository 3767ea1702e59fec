// Python projects as their authors published them, each beside a .venv with its dependencies and its checker.
import * as fs from "node:fs";
import { join } from "node:path";
import { cached } from "../projects.ts";
import { run } from "../run.ts";

const CHECKERS = { mypy: "mypy==2.5.0", pyright: "pyright==1.1.414", ty: "ty==1.5.0", pyrefly: "pyrefly==1.5.3" };

/**
 * `source` is the folder of the importable package. `releases` are earlier ones, oldest first, whose steps are the
 * changes. A project without `checker` has none installed.
 */
export const PYTHON_PROJECTS = {
  click: { version: "8.1.7", source: "src/click", checker: "mypy" },
  httpx: {
    version: "0.28.1",
    source: "httpx",
    checker: "mypy",
    also: ["pytest", "trio", "uvicorn", "rich", "click", "h2", "trustme", "chardet"],
  },
  flask: { version: "3.1.0", source: "src/flask", checker: "pyright", also: ["pytest", "asgiref", "python-dotenv"] },
  platformdirs: { version: "4.16.0", source: "src/platformdirs", checker: "ty", also: ["pytest", "pytest-mock"] },
  requests: {
    version: "2.32.3",
    source: "src/requests",
    also: ["pytest", "pytest-httpbin", "trustme", "PySocks", "setuptools"],
  },
  paramiko: {
    version: "3.5.0",
    source: "paramiko",
    also: ["pytest", "pytest-relaxed", "invoke", "pyasn1", "icecream", "setuptools"],
  },
  "django-oscar": { version: "3.2.5", source: "src/oscar", also: ["setuptools", "sorl-thumbnail", "easy-thumbnails"] },
};

async function uv(args, options = {}) {
  const tools = await cached("python-uv", (root) =>
    run("python3", ["-m", "pip", "install", "--target", root, "uv==0.14.0"]),
  );
  return run(join(tools, "bin/uv"), args, options);
}

export function installPython(name) {
  const { version, checker, also = [] } = PYTHON_PROJECTS[name];
  return cached(`python-${name}-${version}`, async (root, downloads) => {
    await run("python3", [
      "-m",
      "pip",
      "download",
      "--no-deps",
      "--no-binary",
      name,
      "-d",
      downloads,
      `${name}==${version}`,
    ]);
    await run("tar", ["-xf", join(downloads, fs.readdirSync(downloads)[0]), "--strip-components=1", "-C", root]);
    await uv(["venv", "--relocatable", "--no-project", "--python", "python3", ".venv"], { cwd: root });
    const pip = (...args) => uv(["pip", ...args, "--no-config", "--python", ".venv"], { cwd: root });
    await pip("install", `${name}==${version}`, ...also, ...(checker ? [CHECKERS[checker]] : []));
    await pip("uninstall", name);
  });
}
