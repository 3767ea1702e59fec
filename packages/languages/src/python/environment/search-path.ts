import { isAbsolute } from "node:path";
import type { Service } from "#lsp-client/servers/service.ts";

/** Imports nothing, so that no file of the project can stand in for a module. */
const PRINT_PATH = "import sys; sys.stdout.buffer.write('\\n'.join(sys.path).encode())";

/** The folders that a checker's interpreter imports from. Empty if it has none, or that fails. */
export async function searchPathOf(service: Service): Promise<string[]> {
  const python = service.launch.toolchain?.python;
  if (!python) return [];
  const { stdout } = await service.run(python, ["-c", PRINT_PATH]);
  return stdout.split("\n").filter((folder) => isAbsolute(folder));
}
