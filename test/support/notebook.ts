/** A notebook as Jupyter saves it. A cell is its code, or `{ markdown }`. */
export function notebookOf(...cells) {
  const lines = (text) => text.split(/(?<=\n)/);
  const stored = cells.map((cell, index) =>
    cell.markdown
      ? { cell_type: "markdown", id: `c${index}`, metadata: {}, source: lines(cell.markdown) }
      : { cell_type: "code", execution_count: null, id: `c${index}`, metadata: {}, outputs: [], source: lines(cell) },
  );
  const metadata = { language_info: { name: "python" } };
  return `${JSON.stringify({ cells: stored, metadata, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`;
}

export const cellsOf = (json) => JSON.parse(json).cells.map(({ source }) => [source].flat().join(""));
