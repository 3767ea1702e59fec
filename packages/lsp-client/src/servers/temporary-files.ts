import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeAtExit } from "../files/at-exit.ts";
import { type Command, Program } from "./process.ts";

/** Starts a program with a temporary folder of its own, which is removed once it has ended. */
export function startWithTemporaryFolder(command: Command): Program {
  const folder = mkdtempSync(join(command.env.TMPDIR || tmpdir(), "sextant-server-"));
  const program = new Program({ ...command, env: { ...command.env, TMPDIR: folder, TMP: folder, TEMP: folder } });
  // Windows may still hold a file there, and nobody waits for an answer by then.
  program.ended.then(removeAtExit(folder)).catch(() => {});
  return program;
}
