import { parseSync } from "editorconfig";

/** The properties that .editorconfig files give a file, in lower case. */
export function editorConfigOf(path: string): Record<string, string | undefined> {
  const properties = Object.entries(parseSync(path, { unset: true }));
  return Object.fromEntries(properties.map(([key, value]) => [key, String(value).toLowerCase()]));
}
