import { basename } from "node:path";
import { nextLineStart } from "#analysis/editing/lines.ts";
import {
  byCodePoint,
  firstAnswer,
  firstLines,
  hasBlankLine,
  linesAfter,
  linesBefore,
  removeStatement,
  sortedIndex,
  wordsOf,
} from "#analysis/imports/layout.ts";
import type { Binding, ImportingFile, ImportRules, NameUse, Splice } from "#analysis/imports/rules.ts";
import { type JavaScope, readJava } from "./read.ts";

type JavaFile = ImportingFile<JavaScope>;

/** The commonest of `java.lang`. They spare a question to the server, which knows the rest. */
const IMPLICIT = wordsOf(`
  Object String StringBuilder CharSequence Character Boolean Byte Short Integer Long Float Double Number Void Math System
  Class Enum Iterable Comparable Runnable Thread Cloneable AutoCloseable Throwable Error Exception RuntimeException
  IllegalArgumentException IllegalStateException NullPointerException NumberFormatException UnsupportedOperationException
  IndexOutOfBoundsException InterruptedException AssertionError Override Deprecated SuppressWarnings SafeVarargs
  FunctionalInterface var`);

/** The commonest classes of the platform, which a server would offer beside their namesakes in `java.awt` and the like. */
const PLATFORM = {
  "java.io": `BufferedReader ByteArrayInputStream ByteArrayOutputStream Closeable File IOException InputStream OutputStream
    PrintWriter Reader Serializable StringReader StringWriter UncheckedIOException Writer`,
  "java.math": "BigDecimal BigInteger RoundingMode",
  "java.net": "URI URL",
  "java.nio.charset": "Charset StandardCharsets",
  "java.nio.file": "Files Path Paths",
  "java.time": "Clock Duration Instant LocalDate LocalDateTime ZoneId ZonedDateTime",
  "java.util": `ArrayDeque ArrayList Arrays Collection Collections Comparator Deque EnumMap EnumSet HashMap HashSet Iterator
    LinkedHashMap LinkedHashSet LinkedList List Locale Map NoSuchElementException Objects Optional Properties Queue Random
    Set StringJoiner TreeMap TreeSet UUID`,
  "java.util.concurrent": "Callable CompletableFuture ConcurrentHashMap ExecutorService Executors Future TimeUnit",
  "java.util.concurrent.atomic": "AtomicBoolean AtomicInteger AtomicLong AtomicReference",
  "java.util.function": "BiConsumer BiFunction Consumer Function Predicate Supplier UnaryOperator",
  "java.util.regex": "Matcher Pattern",
  "java.util.stream": "Collectors IntStream Stream",
};

const fullName = ({ specifier, imported }: Binding) => `${specifier}.${imported}`;
const describe = (binding: Binding) => `import ${binding.kind ? "static " : ""}${fullName(binding)};`;

export const javaImports: ImportRules<JavaScope> = {
  read: readJava,
  add: (file, binding) => [place(file, binding)],
  remove: ({ text }, { statement }) => [removeStatement(text, statement)],
  specifierOf,
  sources: {
    isAmbient,
    isGuess,
    declaredInProject: (file, { name }) =>
      filesDeclaring(file, name)
        .filter((path) => file.code.outline(path)?.declarations.some((each) => each.name === name && each.isExported))
        .flatMap((path) => specifierOf(file, path) ?? [])
        .map((specifier) => ({ local: name, imported: name, specifier })),
    wellKnown: (_, { name }) =>
      Object.entries(PLATFORM).flatMap(([specifier, names]) =>
        wordsOf(names).has(name) ? [{ local: name, imported: name, specifier }] : [],
      ),
    manifests: ["pom.xml", "build.gradle", "build.gradle.kts"],
    describe,
  },
};

function specifierOf({ code, scope }: JavaFile, target: string): string | undefined {
  const name = code.outline(target)?.namespace?.join(".");
  return name === scope.packageDeclaration?.name ? undefined : name;
}

function filesDeclaring({ code }: JavaFile, type: string): string[] {
  return code.files().filter((path) => basename(path) === `${type}.java`);
}

/** Any other name may be inherited. */
function isAmbient(file: JavaFile, { name }: NameUse): true | undefined {
  return (
    IMPLICIT.has(name) || filesDeclaring(file, name).some((path) => specifierOf(file, path) === undefined) || undefined
  );
}

/** jdtls 1.57 answers `new Missing<>()` with any class of that name. A top-level class cannot be inherited. */
function isGuess({ code, scope, textOf }: JavaFile, name: string, definedIn: string): boolean {
  if (basename(definedIn) !== `${name}.java`) return false;
  const home = code.outline(definedIn, textOf(definedIn))?.namespace?.join(".");
  const opened = scope.statements.flatMap(({ local, specifier }) => (local === "*" ? specifier : []));
  return home !== undefined && !["java.lang", scope.packageDeclaration?.name, ...opened].includes(home);
}

/** Projects order their groups in many ways, so an import joins the run of lines whose names are most like its own. */
function place(file: JavaFile, binding: Binding): Splice {
  const { text, scope } = file;
  const line = describe(binding);
  const peers = scope.statements.filter(({ kind }) => kind === binding.kind);
  const [first, last] = [scope.statements[0], scope.statements.at(-1)];
  if (!first || !last)
    return firstLines(text, scope.packageDeclaration ? nextLineStart(text, scope.packageDeclaration.end) : 0, line);
  if (peers.length === 0) {
    const showsStaticFirst = ({ scope: { statements } }: JavaFile) =>
      new Set(statements.map(({ kind }) => kind)).size > 1 ? !!statements[0]?.kind : undefined;
    const isStaticFirst = firstAnswer(file.models(), showsStaticFirst) ?? true;
    return isStaticFirst === !!binding.kind
      ? linesBefore(text, first.statement, line, true)
      : linesAfter(text, last.statement, line, true);
  }
  const parts = fullName(binding).split(".");
  const likeness = (other: Binding) =>
    fullName(other)
      .split(".")
      .findIndex((part, index) => part !== parts[index]);
  const nearest = peers.reduce((best, each) => (likeness(each) >= likeness(best) ? each : best));
  const anchor = likeness(nearest) === 0 && parts[0]?.startsWith("java") ? (peers[0] ?? nearest) : nearest;
  const run = peers.filter(
    ({ at }) => !hasBlankLine(text, Math.min(at.start, anchor.at.start), Math.max(at.start, anchor.at.start)),
  );
  const previous = run[sortedIndex(run.map(fullName), fullName(binding), [byCodePoint]) - 1];
  const showsGroups = ({ text: other, scope: { imports } }: JavaFile) => {
    const border = imports.findIndex(
      (each, index) =>
        index > 0 &&
        !each.kind &&
        !imports[index - 1]?.kind &&
        each.specifier.startsWith("java") !== imports[index - 1]?.specifier.startsWith("java"),
    );
    return border < 0
      ? undefined
      : hasBlankLine(other, imports[border - 1]?.at.end ?? 0, imports[border]?.at.start ?? 0);
  };
  const startsGroup =
    !binding.kind &&
    run.every(({ specifier }) => specifier.startsWith("java") !== binding.specifier.startsWith("java")) &&
    !!firstAnswer(file.models(), showsGroups);
  return previous
    ? linesAfter(text, previous.statement, line, startsGroup)
    : linesBefore(text, (run[0] ?? anchor).statement, line, startsGroup);
}
