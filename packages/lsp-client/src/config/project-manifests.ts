import { CATALOGUE } from "./catalogue.ts";

/** The files by which any server but a linter knows a project. The build writes the list in place of this module. */
export const PROJECT_MANIFESTS = [
  ...new Set([...CATALOGUE.values()].flatMap((entry) => (entry.isLinter ? [] : entry.rootMarkers))),
];
