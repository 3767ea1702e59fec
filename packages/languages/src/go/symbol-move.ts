import { basename, dirname } from "node:path";
import type { MoveRules } from "#analysis/changes/symbol-move/rules.ts";
import type { Revision } from "#analysis/editing/revision.ts";
import { wordsOf } from "#analysis/imports/layout.ts";
import type { Extent } from "#analysis/syntax/facts.ts";
import { hasWord } from "#lsp-client/files/sources.ts";

/** The endings of a file's name that tie it to a system or an architecture, as in go/build 1.24. */
const PLATFORMS = wordsOf(`aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9
  solaris wasip1 windows zos 386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32
  mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm`);

export const goMoves: MoveRules = {
  objection(from, to, moved) {
    const isNew = to.text.trim() === "";
    if (dirname(from.path) !== dirname(to.path) || (!isNew && packageOf(from) !== packageOf(to)))
      return `In Go, move works within one package, and ${to.path} is in another. Use insert and delete.`;
    const isSameBuild = endingOf(from.path) === endingOf(to.path) && (isNew || constraintOf(from) === constraintOf(to));
    if (!isSameBuild)
      return `${to.path} is not built under the same conditions as ${from.path}. Choose a file with the same build constraint, and the same ending such as _test or _linux.`;
    const usesC = from.text.includes('import "C"') && holdsWord(from, moved, "C");
    return usesC ? "It uses cgo, whose declarations belong to its file." : undefined;
  },
  headerFor: (from) => `${constraintOf(from) && `${constraintOf(from)}\n\n`}package ${packageOf(from)}\n`,
  keywordOf(from, statement, entry) {
    const [keyword] = from.text.slice(statement.start, entry.start).split(/[\s(]/);
    // A constant of a group may take its value from its position.
    const isCounted =
      keyword === "const" &&
      (holdsWord(from, [entry], "iota") || !from.text.slice(entry.start, entry.end).includes("="));
    return isCounted ? undefined : `${keyword} `;
  },
};

const packageOf = ({ outline }: Revision) => outline.namespace?.at(-1);

function holdsWord({ text }: Revision, extents: Extent[], word: string): boolean {
  return extents.some(({ start, end }) => hasWord(text.slice(start, end), word));
}

function constraintOf(file: Revision): string {
  const heading = file.outline.regions.filter(({ end }) => end <= file.codeAfter(0));
  const comments = heading.map(({ start, end }) => file.text.slice(start, end));
  return comments.filter((comment) => comment.startsWith("//go:build") || comment.startsWith("// +build")).join("\n");
}

function endingOf(path: string): string {
  const name = basename(path, ".go");
  const parts = name.split("_").slice(1);
  const test = parts.at(-1) === "test" ? parts.splice(-1) : [];
  const platform = parts.slice(parts.findLastIndex((part) => !PLATFORMS.has(part)) + 1);
  // The go command skips a file whose name starts so.
  return ["_.".includes(name.charAt(0)), ...platform, ...test].join();
}
