import { mergeFindings, notChecked } from "#lsp-client/protocol/problem.ts";
import type { Checker } from "#lsp-client/servers/parts.ts";
import type { Service } from "#lsp-client/servers/service.ts";

/** PEP 263 defines the coding line by this pattern. It counts on the first two lines. */
const CODING_LINE = /^(?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)/;
const CODE_PAGES: Record<string, string> = { cp932: "shift_jis", cp936: "gbk", cp949: "euc-kr", cp950: "big5" };

/** Undefined where the coding line is missing or wrong, or names an encoding that Node lacks. */
function decode(bytes: Buffer): string | undefined {
  const name = CODING_LINE.exec(bytes.toString("latin1", 0, 1000))?.[1]?.toLowerCase() ?? "utf-8";
  // Python takes `latin-1`, `latin_1` and `latin1` alike.
  const spellings = [CODE_PAGES[name] ?? name, name.replaceAll("_", "-"), name.replace(/[-_]/g, "")];
  for (const label of spellings) {
    try {
      return new TextDecoder(label, { fatal: true }).decode(bytes);
    } catch {
      // The label is unknown, or the bytes are not in that encoding.
    }
  }
  return undefined;
}

/** Servers read every file as UTF-8. One that is not, and has problems, is checked again as Python would decode it. */
export function withLegacyEncodings(service: Service, check: Checker["check"]): Checker["check"] {
  return async (call, paths, request) => {
    const findings = await check(call, paths, request);
    const texts = new Map<string, string | undefined>();
    for (const path of new Set(findings.problems.map(({ path }) => path))) {
      const source = service.handles(path) && !request.overlay?.has(path) && service.sources.read(path);
      if (source && !source.isUtf8) texts.set(path, decode(source.bytes));
    }
    if (texts.size === 0) return findings;
    const decoded = new Map([...texts].flatMap(([path, text]) => (text === undefined ? [] : [[path, text] as const])));
    const overlay = new Map([...(request.overlay ?? []), ...decoded]);
    const reason = "It is not UTF-8, and has no coding line that Sextant can follow. Save it as UTF-8.";
    return mergeFindings([
      { ...findings, problems: findings.problems.filter(({ path }) => !texts.has(path)) },
      notChecked(
        [...texts.keys()].filter((path) => !decoded.has(path)),
        "hidden",
        reason,
      ),
      ...(decoded.size > 0 ? [await check(call, [...decoded.keys()], { ...request, overlay })] : []),
    ]);
  };
}
