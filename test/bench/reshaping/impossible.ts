// Tells the trials that no edit of the project could satisfy. It asks the code and the interpreter, never Sextant.
import { execFileSync } from "node:child_process";

/** Prints `file class.method` for each method that a base class from outside the project has too. */
const OVERRIDES = `
import importlib, importlib.util, inspect, sys
if importlib.util.find_spec("django"):
    import django, django.conf
    django.conf.settings.configure()
    django.setup()
for file in sys.argv[1:]:
    name = file.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    is_foreign = lambda base: base.__module__.split(".")[0] != name.split(".")[0]
    for _, own in inspect.getmembers(importlib.import_module(name), inspect.isclass):
        for method in vars(own).keys() - {"__init__"} if own.__module__ == name else ():
            if any(method in vars(base) for base in own.__mro__ if is_foreign(base)):
                print(file, f"{own.__name__}.{method}")
`;

function overridesInPython(copy, { file, name, parent }) {
  if (!parent) return false;
  const env = { ...process.env, PYTHONPATH: copy.path("src"), PYTHONDONTWRITEBYTECODE: "1" };
  const found = execFileSync(".venv/bin/python", ["-c", OVERRIDES, file], { cwd: copy.root, env, encoding: "utf8" });
  return found.split("\n").includes(`${file} ${parent}.${name}`);
}

function implementsInRust(copy, { file, line }) {
  const above = copy.read(file).split("\n").slice(0, line).join("\n");
  const [, indent] = /^( *).*$/.exec(above.split("\n").at(-1));
  const heading = above.match(new RegExp(`^${indent.slice(4)}(impl|trait|fn|pub|mod)\\b.*`, "gm"))?.at(-1) ?? "";
  const trait = indent && /(\w+)(<.*>)? for /.exec(heading)?.[1];
  return !!trait && !copy.sources().some((each) => new RegExp(`\\btrait ${trait}\\b`).test(copy.read(each)));
}

/** Whether a library declares this method, and so goes on calling it with the old arguments. */
export function isFixedByLibrary(copy, declaration) {
  return { python: overridesInPython, rust: implementsInRust }[copy.language]?.(copy, declaration) ?? false;
}

/** The ending of a Go file's name that ties it to one system. */
export const platformOf = (copy, file) =>
  copy.language === "go" ? (/_(windows|solaris|js)(?=\.go$)/.exec(file)?.[0] ?? "") : "";
