// Picks symbols from a project's text, so that the choice does not depend on what Sextant's parsers find.
// Some servers give a keyword a definition, such as the function that a `return` leaves.
const KEYWORD =
  /^(self|Self|this|super|constructor|_|if|match|fn|for|while|loop|return|break|continue|async|unsafe|func)$/;
const C_LIKE = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\[\s\S]|[^"\\])*"/;
const SCRIPT = new RegExp(`${C_LIKE.source}|'(?:\\\\.|[^'\\\\\n])*'|\`[^\`]*\``, "g");
/** Comments and strings. */
export const INERT = {
  typescript: SCRIPT,
  python: /#.*|[a-z]{0,2}(?:"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/g,
  go: new RegExp(`${C_LIKE.source}|'(?:\\\\.|[^'\\\\])'|\`[^\`]*\``, "g"),
  rust: new RegExp(`${C_LIKE.source}|'(?:\\\\.|[^'\\\\])'|'\\w+`, "g"),
};

/** One occurrence of each distinct name in each file. */
function namesIn(copy, file, random) {
  const code = copy.read(file).replace(INERT[copy.language], (inert) => inert.replace(/[^\n]/g, " "));
  const lines = copy.read(file).split("\n");
  const found = code.split("\n").flatMap((text, index) =>
    [...text.matchAll(/(?<![\w$])[A-Za-z_][\w$]*/g)].map(({ 0: name, index: column }) => {
      const nth =
        lines[index]
          .slice(0, column)
          .split(/[^\w$]+/)
          .filter((word) => word === name).length + 1;
      return { name, place: { file, line: index + 1, symbol: `${name}#${nth}` } };
    }),
  );
  return [...new Map(random.shuffle(found).map((each) => [each.name, each])).values()];
}

/** Random symbols that the project declares, each once. Keywords, modules and dependencies' names are passed over. */
export async function* symbolsOf(copy, tool, random) {
  const sources = copy.sources();
  const names = sources.flatMap((file) => namesIn(copy, file, random));
  const seen = new Set();
  while (names.length > 0) {
    const [candidate] = names.splice(random.below(names.length), 1);
    const [declared] = (await tool.call({ action: "definition", ...candidate.place })).details.locations ?? [];
    if (!declared || !sources.includes(declared.file) || seen.has(JSON.stringify(declared))) continue;
    const there = copy
      .read(declared.file)
      .split("\n")
      [declared.line - 1].slice(declared.column - 1);
    if (
      there.match(/^[\w$]+/)?.[0] !== candidate.name ||
      KEYWORD.test(candidate.name) ||
      /^package /.test(copy.read(declared.file).split("\n")[declared.line - 1])
    )
      continue;
    seen.add(JSON.stringify(declared));
    const { file, line } = candidate.place;
    const near = names.filter(({ place }) => place.file === file && Math.abs(place.line - line) < 10);
    yield { ...candidate, near: near.map(({ name }) => name) };
  }
}
