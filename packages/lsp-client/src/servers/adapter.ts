import type { ServerConfig } from "../config/types.ts";
import type { Launch, LaunchRequest, Unavailable } from "./launch.ts";
import type { Inputs, Parts } from "./parts.ts";
import type { Server, ServerParts } from "./server.ts";
import type { Service } from "./service.ts";
import type { Traits } from "./sync.ts";

interface ProgramAdapter {
  /** The names of the programs that it is for, without folder, version or extension. */
  programs: string[];
  /** Tells apart two adapters for one program. */
  fits?(config: ServerConfig): boolean;
  /** Undefined means that the program does not apply to this project. */
  launch?(request: LaunchRequest): Launch | Unavailable | undefined;
  inputs?: Inputs;
  /**
   * Whether the project has chosen this program as its checker. If it is also installed, it gives the diagnostics of
   * its file types in place of the language server.
   */
  isSetUp?(request: LaunchRequest): boolean;
  /** It serves only as a project's own checker, and is never asked for navigation. */
  isCheckerOnly?: boolean;
}

/** What one language server needs beyond the protocol. */
export interface ServerAdapter extends ProgramAdapter {
  traits?: Traits;
  attach?(server: Server): ServerParts;
}

/** Drives a program that reads files, prints a report and exits. */
export interface CommandLineAdapter extends ProgramAdapter {
  isCommandLine: true;
  attach(service: Service): Parts;
}

export type Adapter = ServerAdapter | CommandLineAdapter;
