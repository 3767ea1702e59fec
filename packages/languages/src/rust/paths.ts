import { dirname, join } from "node:path";
import {
  fixedFolder,
  foldersAbove,
  followPath,
  ownFolder,
  pathOrGlob,
  slashed,
  textAt,
} from "#analysis/changes/paths/notations.ts";
import type { Relocation } from "#analysis/changes/paths/relocation.ts";
import type { Base, PathFile, PathRules, WrittenPath } from "#analysis/changes/paths/rules.ts";
import { wordsIn } from "#analysis/changes/paths/spellings.ts";
import { ancestors } from "#lsp-client/files/paths.ts";
import { tomlStrings } from "../toml-strings.ts";
import { moduleMoveOf, restOfModule } from "./move.ts";
import { rewriteModulePaths } from "./move-paths.ts";

const PATH_KEYS = [
  "path",
  "build",
  "readme",
  "license-file",
  "workspace",
  "members",
  "default-members",
  "include",
  "exclude",
];

const AUTOMATIC_TARGET =
  /^(?:(build|src\/main|src\/lib)|(src\/bin|tests|examples|benches)\/(?:[^/]+|[^/]+\/main))\.rs$/;

export const rustPaths: PathRules = {
  fileTypes: [".rs"],
  usesGrammar: true,
  companions: restOfModule,
  imports: (file) => [...namedFiles(file), ...renamedInPlace(file), ...inDocumentation(file)],
  anchors: [],
  paths: fromManifestFolder,
  convention: lostTarget,
  names(move, code) {
    const module = moduleMoveOf(code, move.from, move.to);
    if (!module) return [];
    return ["crate", module.crate].map((top) => ({
      from: [top, ...module.from].join("::"),
      to: [top, ...module.to].join("::"),
    }));
  },
};

export const cargoPaths: PathRules = {
  fileTypes: ["Cargo.toml"],
  paths: (file) =>
    tomlStrings(file.text)
      .filter(({ keys }) => PATH_KEYS.includes(keys.at(-1) ?? ""))
      .map(({ start, end }) => pathOrGlob(file, { start, end })),
};

/** `include_str!` and its like, and `#[path]`. */
function namedFiles(file: PathFile): WrittenPath[] {
  if (!file.text.includes("include") && !file.text.includes("path")) return [];
  return (file.code.links(file.path)?.imports ?? [])
    .filter(({ kind, within }) => kind === "include" || (kind === "path" && !within))
    .map(({ at, specifier }) => ({ ...at, follow: () => followPath(file, specifier, [ownFolder(file)]) }));
}

/** rust-analyzer 1.96 renames a module only in the code that the present `cfg` takes in. */
function renamedInPlace(file: PathFile): WrittenPath[] {
  const { code, move, path, text } = file;
  const module = moduleMoveOf(code, move.from, move.to);
  if (!module?.isInPlace || !text.includes(module.from.at(-1) ?? "")) return [];
  return rewriteModulePaths(code, path, text, module).map(({ text, ...at }) => ({ ...at, follow: () => ({ text }) }));
}

/** The examples in doc comments are compiled as tests, and name the module by way of its crate. */
function inDocumentation({ code, move, path, text }: PathFile): WrittenPath[] {
  const module = moduleMoveOf(code, move.from, move.to);
  if (!module) return [];
  const outcome = { text: [module.crate, ...module.to].join("::") };
  return wordsIn(text, [module.crate, ...module.from].join("::"))
    .filter(({ start }) => text[start - 1] !== ":" && code.classify(path, start) === "comment")
    .map((at) => ({ ...at, follow: () => outcome }));
}

/** Cargo finds the targets that its manifest does not list by their places. */
function lostTarget(path: string, move: Relocation): string | undefined {
  const top = [...ancestors(dirname(path), move.root)].find((folder) => move.before.isFile(join(folder, "Cargo.toml")));
  if (!top || move.moves(top)) return undefined;
  const kindOf = (file: string) => AUTOMATIC_TARGET.exec(slashed(top, file))?.slice(1).find(Boolean);
  const isListed = move.holding(slashed(top, path)).includes(join(top, "Cargo.toml"));
  const isLost = kindOf(path) && kindOf(path) !== kindOf(move.newPathOf(path)) && !isListed;
  return isLost ? "cargo builds it because of its place" : undefined;
}

/** `concat!(env!("CARGO_MANIFEST_DIR"), "/data/a.txt")`. */
function fromManifestFolder(file: PathFile): WrittenPath[] {
  const { text, path, code, move } = file;
  const top = foldersAbove(file).find((folder) => move.before.isFile(join(folder, "Cargo.toml"))) ?? dirname(path);
  const base: Base = fixedFolder(file, top);
  const strings = text.includes("CARGO_MANIFEST_DIR") ? (code.outline(path)?.regions ?? []) : [];
  return strings.flatMap(({ start, end }, index) => {
    const previous = strings[index - 1];
    const at = { start: start + 1, end: end - 1 };
    const isAfterFolder =
      previous && text.slice(previous.start, at.start + 1).replace(/\s/g, "") === '"CARGO_MANIFEST_DIR"),"/';
    return isAfterFolder ? { ...at, follow: () => followPath(file, textAt(file, at), [base]) } : [];
  });
}
