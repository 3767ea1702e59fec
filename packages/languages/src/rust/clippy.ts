import type { TextEdit } from "vscode-languageserver-protocol";
import { applyReplacements, type Replacement, toReplacements } from "#lsp-client/edits/text-edits.ts";
import { SextantError } from "#lsp-client/errors.ts";
import type { Overlay } from "#lsp-client/servers/parts.ts";
import { type RustMessage, safeFixOf } from "./cargo-output.ts";
import type { Compiled } from "./cargo-run.ts";

/** One fix can uncover or overlap another. `cargo fix` stops after as many. */
const MOST_ROUNDS = 4;

/** A lint that the project denies is an error too, and has a name where the compiler's own errors have a number. */
const stopsBuild = ({ level, code, spans }: RustMessage) =>
  level === "error" && spans.length > 0 && (!code || /^E\d+$/.test(code.code));

/** What one build finds unused, a build with other features or for another system may need. */
const mayBeNeeded = ({ code }: RustMessage, text: string) =>
  !!code?.code.startsWith("unused_") && text.replaceAll("cfg(test)", "").includes("cfg(");

/** The texts after the fixes that rustc and Clippy vouch for. Every round of fixes is compiled before it is kept. */
export async function clippyFixes(
  given: Overlay,
  savedText: (path: string) => string | undefined,
  lint: (overlay: Overlay) => Promise<Compiled>,
): Promise<Overlay> {
  const lintOf = async (texts: Overlay) => {
    const compiled = await lint(new Map([...texts].filter(([path, text]) => text !== savedText(path))));
    const messages = compiled.lines.flatMap(({ message }) => message ?? []);
    if (compiled.code !== 0 && !messages.some(({ level }) => level === "error")) throw failureOf(compiled);
    return { messages, locate: compiled.locate, error: messages.find(stopsBuild) };
  };
  let [texts, found] = [given, await lintOf(given)];
  if (found.error) {
    const [{ file_name, line_start } = {}] = found.error.spans;
    throw new SextantError("unsupported", `Clippy needs code that compiles. Mend ${file_name}:${line_start} first.`);
  }
  const withheld = new Set<string | undefined>();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const { messages, locate } = found;
    const fixes = messages.map((message) => ({ message, edits: safeFixOf(message, locate) }));
    const fixed = ([path, text]: [string, string]): [string, string] => {
      const own = fixes.filter(({ edits }) => edits.length > 0 && edits.every((edit) => edit.path === path));
      const safe = own.filter(({ message }) => !withheld.has(message.code?.code) && !mayBeNeeded(message, text));
      return [
        path,
        withFixes(
          text,
          safe.map(({ edits }) => edits),
        ),
      ];
    };
    const next = new Map([...texts].map(fixed));
    if ([...next].every(([path, text]) => text === texts.get(path))) break;
    const tried = await lintOf(next);
    if (!tried.error) [texts, found] = [next, tried];
    // An import that a library does not use, its tests may.
    else if (!withheld.has("unused_imports")) withheld.add("unused_imports");
    else if (texts !== given) break;
    else throw new SextantError("server", `Clippy's fixes would not compile: ${tried.error.message}.`);
  }
  return texts;
}

/** Makes each fix whole or not at all. One that repeats an earlier fix, or touches its text, is left out. */
function withFixes(text: string, fixes: TextEdit[][]): string {
  const taken: Replacement[] = [];
  for (const fix of fixes) {
    const own = toReplacements(text, fix);
    if (!own.some(({ start, end }) => taken.some((other) => start <= other.end && other.start <= end)))
      taken.push(...own);
  }
  taken.sort((a, b) => a.start - b.start || a.end - b.end);
  return applyReplacements(text, taken);
}

function failureOf({ stderr, ending }: Compiled): SextantError {
  return /no such (sub)?command|is not installed/.test(stderr)
    ? new SextantError("unsupported", "Clippy is not installed. Run `rustup component add clippy`.")
    : new SextantError("server", `cargo clippy failed ${ending}`);
}
