/** The number of single-character edits that turn one word into the other. */
function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replace = (row[j] as number) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(replace, (row[j + 1] as number) + 1, (next[j] as number) + 1));
    }
    row = next;
  }
  return row[b.length] as number;
}

/** The option that `word` is most likely a misspelling of, if any is near. */
export function closest(word: string, options: Iterable<string>): string | undefined {
  let best: string | undefined;
  let limit = Math.max(2, Math.floor(word.length / 3));
  for (const option of options) {
    if (Math.abs(option.length - word.length) > limit) continue;
    const edits = distance(word.toLowerCase(), option.toLowerCase());
    if (edits > limit) continue;
    best = option;
    limit = edits - 1;
  }
  return best;
}
