import { basename, extname } from "node:path";
import { lacksExtension, shebangType } from "../files/shebang.ts";
import { CATALOGUE } from "./catalogue.ts";
import type { ServerConfig } from "./types.ts";

type Typed = Pick<ServerConfig, "fileTypes" | "languageId">;

/** `name` is a base name in lower case. */
function fits(type: string, name: string): boolean {
  if (type === "*") return true;
  return type.startsWith(".") ? name.endsWith(type.toLowerCase()) : name === type.toLowerCase();
}

const isScriptType = (type: string) => type.startsWith("#!");

export function handlesFile(server: Pick<ServerConfig, "fileTypes">, path: string): boolean {
  const name = basename(path).toLowerCase();
  if (server.fileTypes.some((type) => fits(type, name))) return true;
  return (
    lacksExtension(name) && server.fileTypes.some(isScriptType) && server.fileTypes.includes(shebangType(path) ?? "")
  );
}

function declaredId({ languageId }: Typed, path: string): string | undefined {
  if (typeof languageId !== "object") return languageId;
  const fitting = Object.entries(languageId).filter(([type]) => handlesFile({ fileTypes: [type] }, path));
  // The longest type is the most specific: `tsconfig.json` before `.json`.
  return fitting.sort(([a], [b]) => b.length - a.length)[0]?.[1];
}

/** The server's own id for the file, else the one that a default server uses, else the extension. */
export function languageIdOf(server: Typed, path: string): string {
  const declared = declaredId(server, path);
  if (declared) return declared;
  const usual = [...CATALOGUE.values()].find((entry) => !entry.requiresMarker && handlesFile(entry, path));
  return (usual && declaredId(usual, path)) ?? (extname(path).slice(1) || basename(path)).toLowerCase();
}
