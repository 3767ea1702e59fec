import { groupBy } from "#lsp-client/collections.ts";
import { plural } from "./budget.ts";
import { type Locations, renderLocations } from "./locations.ts";
import { byFolder } from "./paths.ts";
import type { Rendered, View } from "./view.ts";

const FILES_WITH_LINES = 5;

/** The lines themselves all say much the same, so only their places are shown, and of many only their files. */
export function renderImporters(answer: Locations, view: View): Rendered {
  const rendered = renderLocations(answer, view);
  const files = [...groupBy(rendered.details.locations ?? [], ({ file }) => file)];
  if (files.length === 0) return rendered;
  const places = files.map(([file, own]) =>
    files.length > FILES_WITH_LINES ? file : `${file}:${[...new Set(own.map(({ line }) => line))]}`,
  );
  const rows = byFolder(places).map((text) => ({ text }));
  return {
    ...rendered,
    head: `${answer.subject} is imported by ${plural(files.length, "file")}`,
    rows,
    headings: false,
  };
}
