import { basename, dirname } from "node:path";
import { wordsOf } from "#analysis/imports/layout.ts";
import { originOf } from "#analysis/imports/origins.ts";
import type { Binding, ImportRules, NameUse, WrittenBinding } from "#analysis/imports/rules.ts";
import { isInside } from "#lsp-client/files/paths.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import { type RustScope, readRust } from "./read.ts";
import { addImport, describe, type RustFile, removeImport } from "./write.ts";

const PRELUDE = wordsOf(`
  std core alloc Self bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize
  Option Some None Result Ok Err Vec String Box ToString ToOwned Clone Copy Send Sync Sized Unpin Drop drop Fn FnMut FnOnce
  Default Eq PartialEq Ord PartialOrd AsRef AsMut From Into TryFrom TryInto Iterator IntoIterator FromIterator Extend
  DoubleEndedIterator ExactSizeIterator assert assert_eq assert_ne cfg concat dbg debug_assert debug_assert_eq env eprint
  eprintln format format_args include_bytes include_str matches panic print println stringify todo unimplemented
  unreachable vec write writeln`);
/** Their derive macros are in the prelude, and the traits are not. */
const DERIVED = ["Debug", "Hash"];

/** The commonest modules and types of the standard library. None of them is a trait. */
const STANDARD = {
  std: "cmp env fmt fs io iter mem process ptr thread",
  "std::borrow": "Cow",
  "std::cell": "Cell RefCell",
  "std::collections": "BTreeMap BTreeSet BinaryHeap HashMap HashSet VecDeque",
  "std::ffi": "OsStr OsString",
  "std::fmt": "Formatter",
  "std::fs": "File OpenOptions",
  "std::io": "BufReader BufWriter",
  "std::marker": "PhantomData",
  "std::path": "Path PathBuf",
  "std::rc": "Rc",
  "std::sync": "Arc LazyLock Mutex OnceLock RwLock",
  "std::time": "Duration Instant SystemTime",
};
const STANDARD_TRAITS = {
  "std::fmt": "Debug Display",
  "std::hash": "Hash Hasher",
  "std::io": "BufRead",
  "std::ops": "Deref DerefMut",
  "std::str": "FromStr",
};

export const rustImports: ImportRules<RustScope> = {
  read: readRust,
  add: addImport,
  remove: removeImport,
  specifierOf,
  respell,
  isStillNeeded: (file, binding, lostUses) => mayBeTrait(file, binding, lostUses) || isUsedBySubmodule(file, binding),
  sources: {
    isAmbient,
    declaredInProject,
    wellKnown,
    canonical: (specifier) => specifier.replace(/^(core|alloc)\b/, "std"),
    manifests: ["Cargo.toml"],
    describe,
  },
};

function modulesOffering(table: Record<string, string>, name: string): string[] {
  return Object.entries(table).flatMap(([module, names]) => (wordsOf(names).has(name) ? [module] : []));
}

/** A crate without `std` takes these from `core` or `alloc`, as its server knows. */
function wellKnown(file: RustFile, { name }: NameUse): Binding[] {
  const [root] = [file.resolve("crate")].filter(Array.isArray).flat();
  if (root && file.textOf(root)?.includes("no_std")) return [];
  const modules = [STANDARD, STANDARD_TRAITS].flatMap((table) => modulesOffering(table, name));
  return modules.map((specifier) => ({ local: name, imported: name, specifier }));
}

/** Macros may declare any other name. */
function isAmbient(file: RustFile, { name, member, at }: NameUse): true | undefined {
  // `env!` and `vec!` are in the prelude, and the modules of those names are not.
  const isModule = member !== undefined && ["env", "vec"].includes(name);
  const isDerived =
    DERIVED.includes(name) && file.text.slice(file.text.lastIndexOf("\n", at.start) + 1, at.start).includes("derive(");
  return (PRELUDE.has(name) && !isModule) || isDerived || undefined;
}

function spell(file: RustFile, [crate = "", ...parts]: string[], isSameTarget: boolean): string {
  return [isSameTarget && file.code.modulePath(file.path)?.[0] === crate ? "crate" : crate, ...parts].join("::");
}

/** A binary and the library of one package share a name, and are two crates. */
function isInSameCrate(file: RustFile, other: string): boolean {
  const rootOf = (path: string) => `${file.resolve("crate", path)}`;
  return rootOf(file.path) === rootOf(other);
}

function specifierOf(file: RustFile, target: string): string | undefined {
  const parts = file.code.modulePath(target);
  return parts && spell(file, parts, isInSameCrate(file, target));
}

function respell(file: RustFile, specifier: string, from: string): string {
  const [first = "", ...rest] = specifier.split("::");
  const own = [...(file.code.modulePath(from) ?? [])];
  const isChild = file.open(from)?.scope.declared.includes(first);
  const parts =
    first === "crate"
      ? own.slice(0, 1)
      : first === "self"
        ? own
        : first === "super"
          ? own.slice(0, -1)
          : isChild
            ? [...own, first]
            : undefined;
  if (!parts) return specifier;
  for (const part of rest) {
    if (part === "super") parts.pop();
    else parts.push(part);
  }
  return spell(file, parts, isInSameCrate(file, from));
}

function declaredInProject(file: RustFile, { name }: NameUse): Binding[] {
  const { code } = file;
  return code.names.holding(name).flatMap((path) => {
    const isOffered =
      path.endsWith(".rs") &&
      code
        .outline(path)
        ?.declarations.some(
          (each) => each.name === name && each.isExported && each.role !== "block" && each.kind !== "macro",
        );
    // Another crate's modules may be private, which its server knows.
    const specifier = isOffered && isInSameCrate(file, path) ? specifierOf(file, path) : undefined;
    return specifier ? [{ local: name, imported: name, specifier }] : [];
  });
}

/** A trait's methods can be called without its name. */
function mayBeTrait(file: RustFile, binding: WrittenBinding, lostUses: NameUse[]): boolean {
  const { imported = "" } = binding;
  if (!/^[A-Z].*[a-z]/.test(imported) || lostUses.some(({ isType }) => isType)) return false;
  const { module, name, isOwn } = originOf(file, binding);
  if (!isOwn) return modulesOffering(STANDARD, imported).length === 0;
  return !file.code
    .outline(module)
    ?.declarations.some((each) => each.name === name && each.role !== "block" && each.kind !== "trait");
}

/** A module's private imports can be taken by the modules below it. */
function isUsedBySubmodule(file: RustFile, { local }: WrittenBinding): boolean {
  const { path, code } = file;
  const folder = ["mod.rs", "lib.rs", "main.rs"].includes(basename(path))
    ? dirname(path)
    : path.slice(0, -".rs".length);
  const takesIt = (other: RustFile) =>
    other.scope.imports.some((each) => each.imported === local && `${other.resolve(each.specifier)}` === path) ||
    (other.scope.hasWildcard && !other.scope.imports.some((each) => each.local === local)) ||
    ["super", "crate"].some((start) => hasWord(other.text, `${start}::${local}`));
  return code.names.holding(local).some((other) => {
    const below = other !== path && isInside(folder, other) ? file.open(other) : undefined;
    return !!below && takesIt(below);
  });
}
