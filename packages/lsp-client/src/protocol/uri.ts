import { URI } from "vscode-uri";

export function toUri(path: string): string {
  return URI.file(path).toString();
}

/** The file that a URI names, however it is spelt; undefined for other schemes. */
export function fromUri(uri: string): string | undefined {
  const parsed = URI.parse(uri);
  if (parsed.scheme !== "file") return undefined;
  // realpath spells a drive in upper case, vscode-uri in lower.
  return parsed.fsPath.replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}
