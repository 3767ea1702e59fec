// An AI SDK agent with the lsp tool, whose own write tool tells the model what each write broke.
import { readFile, writeFile } from "node:fs/promises";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { generateText, jsonSchema, stepCountIs, tool } from "ai";
import { createLspTool } from "sextant-lsp";

export async function runAgent({ model, cwd, prompt }) {
  const lsp = createLspTool({ cwd });
  const agent = "example";

  const inProject = (path) => {
    const way = relative(cwd, resolve(cwd, path));
    if (isAbsolute(way) || way.split(sep)[0] === "..") throw new Error(`${path} is outside the project.`);
    return resolve(cwd, path);
  };
  const strings = (...required) =>
    jsonSchema({
      type: "object",
      properties: Object.fromEntries(required.map((name) => [name, { type: "string" }])),
      required,
    });

  const tools = {
    lsp: tool({
      description: lsp.description,
      // The SDK does not validate against a plain JSON Schema. `execute` does.
      inputSchema: jsonSchema(lsp.parameters),
      execute: async (params, { abortSignal }) => (await lsp.execute(params, abortSignal)).content[0].text,
    }),
    read: tool({
      description: "Read a file",
      inputSchema: strings("path"),
      execute: ({ path }) => readFile(inProject(path), "utf8"),
    }),
    write: tool({
      description: "Create or replace a file",
      inputSchema: strings("path", "content"),
      async execute({ path, content }) {
        await lsp.feedback({ type: "before", agent, files: [path] });
        await writeFile(inProject(path), content);
        const broken = await lsp.feedback({ type: "after", agent, files: [{ path }] });
        return broken ? `Wrote ${path}.\n\n${broken}` : `Wrote ${path}.`;
      },
    }),
  };

  try {
    return await generateText({ model, prompt, tools, stopWhen: stepCountIs(20) });
  } finally {
    await lsp.close();
  }
}
