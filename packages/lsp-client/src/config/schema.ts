import Type from "typebox";

const name = Type.String({ minLength: 1 });
const names = (description: string) => Type.Array(name, { description });
const flag = (description: string) => Type.Boolean({ description });
const options = (description: string) => Type.Object({}, { additionalProperties: true, description });
const strings = (description: string) => Type.Record(Type.String(), Type.String(), { description });
const ignored = (tool: string) => Type.Unknown({ description: `Accepted from ${tool}'s files, and not used.` });

export const SERVER_KEYS = {
  command: Type.String({ minLength: 1, description: "A program's name, or its path from the workspace's root." }),
  args: Type.Array(Type.String(), { description: "The program's arguments." }),
  env: strings("Variables added to the program's environment."),
  fileTypes: names("Extensions with their dot, exact base names, or * for every file."),
  rootMarkers: names("Entries that mark a project's root; * matches any run of characters."),
  languageId: Type.Union([name, strings("An id for each file type.")], {
    description: "The language id sent with each file: one for all, or one for each file type.",
  }),
  initOptions: options("Sent as initializationOptions."),
  settings: options("The answers to workspace/configuration."),
  isLinter: flag("Adds diagnostics and fixes, and is never asked for navigation."),
  disabled: flag("Never start this server."),
  secondary: flag("Leave this server out of whole-workspace diagnostics and symbols."),
  requiresMarker: flag("Serve only files that have one of the root markers above them."),
  group: Type.String({ minLength: 1, description: "Of the servers in one group, only one starts for a file." }),
  uses: names("File types whose symbols this server's files can use."),
  installHint: Type.String({ description: "The command to show when the program is missing." }),
  extensionToLanguage: strings("Claude Code's form of fileTypes and languageId."),
  initializationOptions: options("Claude Code's name for initOptions."),
  transport: Type.Literal("stdio", { description: "Only stdio is supported." }),
  workspaceFolder: ignored("Claude Code"),
  startupTimeout: ignored("Claude Code"),
  shutdownTimeout: ignored("Claude Code"),
  restartOnCrash: ignored("Claude Code"),
  maxRestarts: ignored("Claude Code"),
  diagnostics: ignored("Claude Code"),
  warmupTimeoutMs: ignored("oh-my-pi"),
  capabilities: ignored("oh-my-pi"),
  workspaceReadyTimings: ignored("oh-my-pi"),
};

export const FILE_KEYS = {
  $schema: Type.String(),
  enabled: flag("False turns every server off."),
  idleTimeoutMs: Type.Number({ description: "Stop a server that was not used for this long; 0 means never." }),
};

const Server = Type.Partial(Type.Object(SERVER_KEYS), { additionalProperties: false });

export type ServerEntry = Type.Static<typeof Server>;

/** The source of lsp.schema.json. */
export function jsonSchema(): object {
  const server = { $ref: "#/definitions/server" };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "Sextant's lsp.json",
    type: "object",
    properties: { ...FILE_KEYS, servers: { type: "object", additionalProperties: server } },
    additionalProperties: server,
    definitions: { server: Server },
  };
}
