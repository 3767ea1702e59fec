import { basename, dirname, extname, join } from "node:path";
import type { EntryRules, Injection, Offer, Reading } from "#analysis/impact/rules.ts";
import { memoized } from "#analysis/impact/survey.ts";
import { folderWith } from "#analysis/impact/test-paths.ts";
import { matchesAny } from "#analysis/kin/conventions.ts";
import { type Declared, holds } from "#analysis/queries/declared.ts";
import { offsetsOfWord } from "#lsp-client/files/sources.ts";
import { PYTHON_CONVENTIONS } from "./conventions.ts";
import { readPythonFacts } from "./kin-facts.ts";
import { TEST_FILES } from "./kin-fixtures.ts";

/** Any other decorator may register what it decorates. */
const PLAIN_DECORATORS =
  "staticmethod classmethod *property setter getter deleter overload final cache lru_cache wraps *contextmanager dataclass total_ordering unique runtime_checkable deprecated no_type_check";
const PLAIN_BASES =
  "object ABC Generic Protocol NamedTuple TypedDict *Enum *Flag *Exception *Error *Warning str int float tuple";
const PROTOCOLS =
  "__*__ read readable readinto readline readlines write writable writelines flush close aclose seek seekable tell fileno isatty keys send throw find_spec create_module exec_module";
/** Tools read every name of these files. */
const SETTINGS_FILES =
  "conf.py *settings*.py *config.py *.conf.py noxfile.py fabfile.py dodo.py setup.py formats.py *.pyi *.ipynb";
const DOCUMENTS = [".md", ".rst", ".txt"];

export function pythonEntries(reading: Reading): EntryRules {
  const { code, sources, disk, root } = reading;
  const factsOf = memoized((path: string) => code.derived(path, readPythonFacts));
  const holdsText = (path: string, text: string) => !!sources.readIfText(path)?.text.includes(text);
  const decoratorsOf = ({ file, declaration: { whole, signature } }: Declared) =>
    file.source.text.slice(whole.start, signature.start);
  const listedIn = (path: string) =>
    holdsText(path, "__all__") ? (factsOf(path)?.strings.filter(({ role }) => role === "__all__") ?? []) : [];

  /** What a package's `__init__` imports and has no use for itself. */
  const passedOnBy = memoized((path: string) => {
    const text = sources.readIfText(path)?.text ?? "";
    const own = code.links(path)?.imports.filter((imported) => Array.isArray(code.resolve(path, imported))) ?? [];
    return own
      .flatMap(({ names }) => names.map(({ name, alias }) => alias?.name ?? name))
      .filter((name) => name === "*" || (!name.startsWith("_") && !isUsedIn(path, text, name)));
  });
  const isUsedIn = (path: string, text: string, name: string) =>
    offsetsOfWord(text, name).some(
      (offset) =>
        code.classify(path, offset) === "code" &&
        !code.links(path)?.imports.some(({ statement }) => holds(statement, offset)),
    );

  /** A distribution whose top package chooses no names offers each that has no underscore. */
  const offersAll = memoized((path: string) => {
    const module = code.modulePath(path) ?? [];
    const project = folderWith(root, path, ["pyproject.toml", "setup.py"]);
    const isBuilt =
      project &&
      (sources.readIfText(join(project, "setup.py")) || holdsText(join(project, "pyproject.toml"), "[build-system]"));
    const top = join(dirname(path), "../".repeat(Math.max(0, module.length - (isInit(path) ? 1 : 2))), "__init__.py");
    const isOpen =
      !module.some((part) => part.startsWith("_")) && !!sources.readIfText(top) && listedIn(path).length === 0;
    return { isBuilt: !!isBuilt && isOpen, isChosen: listedIn(top).length + passedOnBy(top).length > 0 };
  });
  const documents = () => disk.files({ key: "documents", accepts: (name) => DOCUMENTS.includes(extname(name)) });

  return {
    needsImports: true,
    selves: "self cls super()",
    constructors: "__init__ __new__ __post_init__",
    privateNames: "_*",
    conventions: PYTHON_CONVENTIONS,
    protocols: PROTOCOLS,
    plainBases: PLAIN_BASES,
    isEntryPoint(declared) {
      const { file, declaration, parents } = declared;
      if (
        matchesAny("__*__", declaration.name) ||
        (parents.length === 0 && matchesAny(SETTINGS_FILES, basename(file.path)))
      )
        return true;
      if (declaration.role === "value" && basename(dirname(file.path)) === "settings") return true;
      return decoratorNames(decoratorsOf(declared)).some((name) => !matchesAny(PLAIN_DECORATORS, name));
    },
    registersSubtypes({ file, declaration }) {
      const header = file.source.text.slice(declaration.signature.start, declaration.signature.end);
      const hasMetaclass = header.includes("metaclass") && !header.includes("ABCMeta");
      const isAsked = sources.mentioning(code.files(), `${declaration.name}.__subclasses__`).length > 0;
      return hasMetaclass || isAsked || declaration.members.some(({ name }) => name === "__init_subclass__");
    },
    isExportEntry: (path, offset) => listedIn(path).some(({ at }) => holds(at, offset)),
    offers: () =>
      code
        .files()
        .filter((path) => path.endsWith(".py"))
        .flatMap((path): Offer | Offer[] => {
          const isPrivate = !!code.modulePath(path)?.some((part) => part.startsWith("_"));
          const listed = isPrivate ? [] : listedIn(path).map(({ name }) => name);
          if (listed.length > 0 || !isInit(path) || isPrivate) return listed.length > 0 ? { path, names: listed } : [];
          const passed = passedOnBy(path);
          const own =
            code.outline(path)?.declarations.flatMap(({ name, isExported }) => (isExported ? name : [])) ?? [];
          return passed.includes("*") ? { path } : { path, names: [...own, ...passed] };
        }),
    isPublic({ file, declaration, parents }) {
      if (!declaration.isExported || parents.length > 0) return false;
      const { isBuilt, isChosen } = offersAll(file.path);
      return isBuilt && (!isChosen || sources.mentioning(documents(), declaration.name).length > 0);
    },
    injection(declared): Injection | undefined {
      const decorators = decoratorsOf(declared);
      if (!decoratorNames(decorators).some((name) => matchesAny("fixture *_fixture", name))) return undefined;
      const { path } = declared.file;
      const { whole, signature, name } = declared.declaration;
      const decorated = { start: whole.start, end: signature.start };
      const given = factsOf(path)?.strings.find(({ role, at }) => role === "fixture" && holds(decorated, at.start));
      // Any other module is a plugin, or is imported by a conftest.
      const within =
        basename(path) === "conftest.py" ? dirname(path) : matchesAny(TEST_FILES, basename(path)) ? path : root;
      return {
        name: given?.name ?? name,
        within,
        isAutomatic: decorators.replaceAll(" ", "").includes("autouse=True"),
      };
    },
  };
}

const isInit = (path: string) => basename(path) === "__init__.py";

/** The last name of each, given the text that the outline has between a declaration's start and its signature. */
function decoratorNames(decorators: string): string[] {
  const lines = decorators.split("\n").map((line) => line.trim());
  return lines.flatMap((line) =>
    line.startsWith("@") ? (line.slice(1).split(/[( #]/)[0]?.split(".").at(-1) ?? "") : [],
  );
}
