import { expect, test } from "bun:test";
import { Workspace } from "#analysis/workspace.ts";
import { undo } from "#coding-agent/actions/undo.ts";
import { write } from "#coding-agent/actions/write.ts";
import { EditPlan } from "#lsp-client/edits/plan.ts";
import { project } from "../support/project.ts";

const FILES = { "a.txt": "one\n" };
const MOVE = { action: "rename_file", file: "a.txt", new_name: "b.txt" };

test.each([
  [{ ...MOVE, symbol: "one", line: 1 }, "rename_file would ignore symbol and line"],
  [{ ...MOVE, query: "x", apply: false }, "rename_file would ignore query"],
  [{ ...MOVE, page: 2 }, "would make its change again"],
  [{ action: "format", file: "a.txt", line: 1 }, "format would ignore line"],
  [{ action: "rename", symbol: "one", new_name: "two", payload: "{}" }, "rename would ignore payload"],
  [{ action: "code_actions", file: "a.txt", query: "0", apply: true, payload: "{}" }, "would ignore payload"],
  [{ action: "request", file: "a.txt", query: "x/y", payload: "{}", line: 1 }, "would be ignored"],
  [{ action: "undo", file: "a.txt" }, "undo would ignore file"],
  [{ action: "undo", apply: false }, "undo has no preview"],
])("a write refuses a parameter that it would ignore: %j", async (params, message) => {
  const p = await project(FILES);
  const { error, certainty } = await p.call(params);
  expect(certainty).toBe("failed");
  expect(error).toContain(message);
  expect(p.read("a.txt")).toBe("one\n");
});

test("a write accepts the defaults that a strict model sends for every parameter", async () => {
  const p = await project(FILES);
  const defaults = { line: null, symbol: "", query: null, apply: true, force: false, page: 1, timeout: 20 };
  expect(await p.call({ ...defaults, ...MOVE })).toMatchObject({ applied: true });
  expect(await p.call({ ...defaults, action: "undo", file: "*" })).toMatchObject({ applied: true });
  expect(p.read("a.txt")).toBe("one\n");
});

test("the write path refuses a read-only caller whom no check stopped before", async () => {
  const p = await project(FILES);
  const workspace = new Workspace(p.root, process.env, []);
  p.onClose(() => workspace.close());
  const caller = { cwd: p.root, env: process.env, readOnly: true };
  const asReader = (run) =>
    workspace.begin({ ...caller, timeoutMs: 20_000 }, (scope) => run({ ...scope, caller, params: {} }));
  const plan = new EditPlan(p.root);
  plan.move(p.path("a.txt"), p.path("b.txt"));
  const move = (context) => write(context, async () => ({ kind: "change", label: "move", plan }));
  await expect(asReader(move)).rejects.toThrow("read-only");
  await expect(asReader(undo.run)).rejects.toThrow("read-only");
  expect(p.read("a.txt")).toBe("one\n");
});
