import { existsSync } from "node:fs";
import { folder } from "./project.ts";

/** An environment whose calls are traced, and what the trace holds so far. */
export function tracedEnv(base = process.env) {
  const logs = folder({}, { git: false });
  const path = logs.path("trace.jsonl");
  const lines = () => (existsSync(path) ? logs.read("trace.jsonl").split("\n").slice(0, -1) : []);
  return { path, env: { ...base, SEXTANT_LOG: path }, events: () => lines().map((line) => JSON.parse(line)) };
}
