// Makes manifest.ts: what the CLI, the daemon's client and the library's types need of the actions and the schema.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ACTIONS } from "#coding-agent/actions.ts";
import { paramsSchema } from "#coding-agent/schema.ts";

export const MANIFEST_PATH = "packages/coding-agent/src/manifest.ts";

const TYPES: Record<string, string> = { string: "string", boolean: "boolean", integer: "number", number: "number" };

const lines = (items: string[], indent: string) => items.map((item) => `${indent}${item}`).join("\n");

export function manifestText(): string {
  const { action, ...optional } = paramsSchema.properties;
  const properties = { action: { ...action, enum: ACTIONS.map(({ name }) => name) }, ...optional };
  const schemas = Object.entries(properties).map(([key, schema]) => `${key}: ${JSON.stringify(schema)},`);
  const fields = Object.entries(optional).map(([key, { type }]) => `${key}?: ${TYPES[type]} | null;`);
  const actions = ACTIONS.map(
    ({ name, summary, examples, takes, writes }) => `${JSON.stringify({ name, summary, examples, takes, writes })},`,
  );
  return `// Generated from actions.ts and schema.ts by the build and by \`npm run generate\`. Do not edit.
// Start-up reads this copy, so that it loads neither the core nor typebox.

/** \`null\` means absent. */
export interface LspParams {
  action: (typeof parameters.properties.action.enum)[number];
${lines(fields, "  ")}
}

// biome-ignore format: generated
export const parameters = {
  type: "object",
  properties: {
${lines(schemas, "    ")}
  },
  required: ["action"] as ["action"],
} as const;

// biome-ignore format: generated
export const ACTION_MANIFEST = [
${lines(actions, "  ")}
] as const;
`;
}

/** Leaves a current file untouched. */
export function writeManifest(): void {
  const path = join(import.meta.dir, "..", MANIFEST_PATH);
  const text = manifestText();
  if (readFileSync(path, "utf8") !== text) writeFileSync(path, text);
}
