// What the benchmarks edit and ask about in each project.

/** For each language: a line that holds one type error, how a comment starts, and a function that nothing uses. */
export const SYNTAX = {
  typescript: {
    error: 'export const planted: number = "text";',
    comment: "//",
    helper: "function spare(): number {\n  return 1;\n}",
  },
  python: { error: 'planted: int = "text"', comment: "#", helper: "def spare() -> int:\n    return 1" },
  go: { error: 'var planted int = "text"', comment: "//", helper: "func spare() int {\n\treturn 1\n}" },
  rust: { error: 'pub const PLANTED: u8 = "text";', comment: "//", helper: "fn spare() -> u8 {\n    1\n}" },
};

/** The parameters for `symbol` on the first line of `file` that holds `text`. */
export function placeIn(copy, [file, text, symbol]) {
  const line =
    copy
      .read(file)
      .split("\n")
      .findIndex((content) => content.includes(text)) + 1;
  if (line === 0) throw new Error(`${file} in ${copy.name} does not hold "${text}".`);
  return { file, line, symbol };
}

// leaf: a file that next to nothing imports.       hub: a widely imported file, and a replacement in it that breaks others.
// declaration, use: a function, and a call of it.  value: a variable whose type the project declares.
// abstract: something that is implemented.         caller: a function that calls others.   movable: a file with importers.
// signature: a new parameter for `declaration`, and the value that its calls pass.
const rxjs = {
  signature: { text: "(value: any, depth: number)", query: "depth=0" },
  leaf: "src/internal/operators/windowToggle.ts",
  hub: ["src/internal/types.ts", "export type Falsy =", "export type Falsey ="],
  declaration: ["src/internal/util/isFunction.ts", "export function isFunction", "isFunction"],
  use: ["src/internal/Subscription.ts", "if (isFunction(", "isFunction"],
  value: ["src/internal/util/executeSchedule.ts", "const scheduleSubscription =", "scheduler"],
  abstract: ["src/internal/types.ts", "export interface SchedulerLike", "SchedulerLike"],
  caller: ["src/internal/util/args.ts", "export function popScheduler", "popScheduler"],
  movable: ["src/internal/util/arrRemove.ts", "src/internal/util/removal.ts"],
};

const effect = {
  isLarge: true,
  signature: { text: "(f: () => A, depth: number)", query: "depth=0" },
  leaf: "src/HashRing.ts",
  hub: ["src/Function.ts", "export const constNull:", "export const constNil:"],
  declaration: ["src/internal/schema/util.ts", "export const memoizeThunk", "memoizeThunk"],
  use: ["src/SchemaAST.ts", ".memoizeThunk(", "memoizeThunk"],
  value: ["src/Cron.ts", 'return stepCron(cron, startFrom, "next")', "cron"],
  abstract: ["src/Scheduler.ts", "export interface Scheduler", "Scheduler"],
  caller: ["src/Cron.ts", "export const next =", "next"],
  movable: ["src/internal/schema/util.ts", "src/internal/schema/tools.ts"],
};

export const SUBJECTS = {
  rxjs,
  pflag: {
    signature: {
      text: "(name string, ftype string, convFunc func(sval string) (interface{}, error), depth int)",
      query: "depth=0",
    },
    leaf: "ipnet.go",
    hub: ["flag.go", "func (f *FlagSet) VarPF(", "func (f *FlagSet) VarFlag("],
    declaration: ["flag.go", "func (f *FlagSet) getFlagType(", "getFlagType"],
    use: ["bool.go", "f.getFlagType(", "getFlagType"],
    value: ["flag.go", "DefValue:  value.String()", "value"],
    abstract: ["flag.go", "type SliceValue interface", "SliceValue"],
    caller: ["flag.go", "func (f *FlagSet) VarPF(", "VarPF"],
    movable: ["count.go", "counter.go"],
  },
  chi: {
    // The judge and the bare client cannot check all of it: the compiler skips a broken package's importers.
    onlyRows: ["start", "uncached broken", "uncached clean", "edit"],
    isLarge: true,
    signature: { text: "(pattern string, depth int)", query: "depth=0" },
    leaf: "middleware/timeout.go",
    hub: ["chi.go", "func NewRouter(", "func NewRoutes("],
    declaration: ["tree.go", "func patNextSegment(", "patNextSegment"],
    use: ["tree.go", "= patNextSegment(", "patNextSegment"],
    value: ["mux.go", "rctx.Reset()", "rctx"],
    abstract: ["chi.go", "type Routes interface", "Routes"],
    caller: ["tree.go", "func patParamKeys(", "patParamKeys"],
    movable: ["chain.go", "links.go"],
  },
  semver: {
    signature: { text: "(req: &VersionReq, ver: &Version, depth: u8)", query: "depth=0" },
    leaf: "src/display.rs",
    // Behind a feature that is off, so no one can check it.
    uncompiled: "src/serde.rs",
    hub: ["src/lib.rs", "pub minor: Option<u64>,", "pub minor: Option<u32>,"],
    declaration: ["src/eval.rs", "fn matches_req(", "matches_req"],
    use: ["src/lib.rs", "eval::matches_req(", "matches_req"],
    value: ["src/eval.rs", "if ver.pre.is_empty()", "ver"],
    abstract: ["src/lib.rs", "pub struct VersionReq", "VersionReq"],
    caller: ["src/eval.rs", "fn matches_impl(", "matches_impl"],
    movable: ["src/eval.rs", "src/matching.rs"],
  },
  rich: {
    signature: { text: "(text: str, _cell_len: Callable[[str], int] = cached_cell_len, depth: int = 0)" },
    // `cell_len` is also the name of a property.
    uniquelyNamed: ["rich/_wrap.py", "def divide_line(", "divide_line"],
    leaf: "rich/prompt.py",
    hub: ["rich/segment.py", "class Segments:", "class Segmented:"],
    declaration: ["rich/cells.py", "def cell_len(", "cell_len"],
    use: ["rich/text.py", "return cell_len(", "cell_len"],
    value: ["rich/highlighter.py", "def highlight(self, text: Text)", "text"],
    abstract: ["rich/highlighter.py", "class Highlighter(", "Highlighter"],
    caller: ["rich/_wrap.py", "def divide_line(", "divide_line"],
    movable: ["rich/_pick.py", "rich/_choose.py"],
  },
  "rxjs-ts5": rxjs,
  effect,
  "effect-ts5": effect,
  django: {
    isLarge: true,
    signature: { text: "(dotted_path, depth=0)" },
    leaf: "django/core/management/commands/sqlflush.py",
    hub: ["django/utils/functional.py", "def partition(", "def partitioned("],
    declaration: ["django/utils/module_loading.py", "def import_string(", "import_string"],
    use: ["django/core/signing.py", "= import_string(", "import_string"],
    value: ["django/core/cache/backends/base.py", "self.key_prefix = ", "self"],
    abstract: ["django/core/cache/backends/base.py", "class BaseCache:", "BaseCache"],
    caller: ["django/utils/module_loading.py", "def import_string(", "import_string"],
    movable: ["django/utils/hashable.py", "django/utils/hashing.py"],
  },
};
