import { basename, dirname, extname, join } from "node:path";
import { followPath, isDotted, isGlob, loadingGlob, ownFolder, textAt } from "#analysis/changes/paths/notations.ts";
import type { Relocation } from "#analysis/changes/paths/relocation.ts";
import type { PathFile, PathRules, WrittenPath } from "#analysis/changes/paths/rules.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import { lostPrivateName } from "./move-file.ts";
import { computedPaths } from "./paths-computed.ts";

const EMBED = "//go:embed ";

const PLATFORMS = new Set(
  `aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows zos
  386 amd64 arm arm64 loong64 mips mipsle mips64 mips64le ppc64 ppc64le riscv64 s390x wasm`.split(/\s+/),
);

export const goPaths: PathRules = {
  fileTypes: [".go"],
  usesGrammar: true,
  patternWords: ["go:embed"],
  computed: {
    words: ["filepath.Join", "path.Join", "ReadFile", "Open"],
    read: ({ code, text }) => code.grammars.get("go").parse(text, computedPaths),
  },
  anchors: [EMBED],
  isUnnoticed: ({ from, to }) => buildOf(from) === buildOf(to),
  convention: (path, move, code) => changedPlatform(path, move) ?? lostPrivateName(code, path, move),
  paths: (file) =>
    (file.text.includes(EMBED) ? (file.code.outline(file.path)?.regions ?? []) : [])
      .filter(({ kind, start }) => kind === "comment" && file.text.startsWith(EMBED, start))
      .flatMap(({ start, end }) => wordsOf(file, { start: start + EMBED.length, end }))
      .map((at) => embedded(file, at)),
};

/** The folders of `use` and `replace`. */
export const goManifestPaths: PathRules = {
  fileTypes: ["go.mod", "go.work"],
  paths: (file) =>
    wordsOf(file, { start: 0, end: file.text.length })
      .filter((at) => isDotted(textAt(file, at)))
      .map((at) => ({ ...at, follow: () => followPath(file, textAt(file, at), [ownFolder(file)]) })),
};

function platformOf(file: string): string {
  const parts = basename(file, ".go")
    .replace(/_test$/, "")
    .split("_")
    .slice(1)
    .slice(-2);
  return PLATFORMS.has(parts.at(-1) ?? "") ? parts.filter((part) => PLATFORMS.has(part)).join("/") : "";
}

/** All that the go command reads from a file's path. */
function buildOf(file: string): string {
  const isSkipped = "._".includes(basename(file).charAt(0));
  return JSON.stringify([dirname(file), extname(file), platformOf(file), file.endsWith("_test.go"), isSkipped]);
}

/** The check sees one platform, and so not what the move does to the others. */
function changedPlatform(path: string, move: Relocation): string | undefined {
  const newPath = move.newPathOf(path);
  const [old, now] = [platformOf(path), platformOf(newPath)];
  if (old !== now) return `it is built for ${old || "every platform"}, and would be for ${now || "every platform"}`;
  const leavesPackage = !move.isFolder && dirname(path) !== dirname(newPath);
  return old && leavesPackage ? `its package may need it on ${old}` : undefined;
}

/** A directive's words, without their quotes and an embedded folder's `all:`. */
function wordsOf(file: PathFile, at: Extent): Extent[] {
  return [...textAt(file, at).matchAll(/(["`])?(all:)?((?<=["`](?:all:)?)[^"`\n]*|[^\s"`]+)["`]?/g)].map((match) => {
    const [, quote = "", all = "", word = ""] = match;
    const start = at.start + match.index + quote.length + all.length;
    return { start, end: start + word.length };
  });
}

/** An embedded file has to lie in the package's folder, and code reads it from an `embed.FS` by the same path. */
function embedded(file: PathFile, at: Extent): WrittenPath {
  const { move } = file;
  const [written, base] = [textAt(file, at), ownFolder(file)];
  const isFile = move.before.isFile(join(base.before, written));
  const glob = isFile ? undefined : loadingGlob(file, at, [base], isGlob(written) ? written : `${written}/**`);
  const place = glob && isGlob(written) ? glob : at;
  const follow = () => {
    const outcome = glob ? glob.follow() : followPath(file, written, [base]);
    const text = place === at ? outcome?.text?.replace(/\/$/, "") : outcome?.text;
    return outcome && { ...outcome, text: text?.startsWith("..") || text?.includes(" ") ? undefined : text };
  };
  return { start: place.start, end: place.end, isPattern: true, follow };
}
