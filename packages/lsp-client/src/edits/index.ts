export { Boundary } from "./boundary.ts";
export { editorConfigOf } from "./editorconfig.ts";
export { type CommitOptions, Journal, type Undone, type UndoOptions } from "./journal.ts";
export { EditPlan, type PlannedFile } from "./plan.ts";
export { applyReplacements, type Replacement, toReplacements } from "./text-edits.ts";
