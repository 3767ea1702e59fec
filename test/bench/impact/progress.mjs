// Runs `unused "*"` on Node with the build that is named, and prints its details and when each update of progress came.
import { join } from "node:path";

const { createLspTool } = await import(join(process.argv[2], "index.js"));
const tool = createLspTool({ cwd: process.cwd(), shared: false });
const started = performance.now();
const updates = [];
const { details } = await tool.execute({ action: "unused", file: "*", timeout: 300 }, undefined, (text) =>
  updates.push({ at: performance.now() - started, text }),
);
const ms = performance.now() - started;
await tool.close();
if (!details.success) throw new Error(details.error);
console.log(JSON.stringify({ updates, ms, details }));
