import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** Every entry under a folder but git's, with its bytes and mode, for comparing trees. */
export function snapshot(root, prefix = "") {
  const entries = {};
  for (const name of readdirSync(join(root, prefix))) {
    if (name === ".git") continue;
    const path = join(root, prefix, name);
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) entries[prefix + name] = `-> ${readlinkSync(path)}`;
    else if (stats.isFile()) entries[prefix + name] = `${stats.mode.toString(8)} ${readFileSync(path, "latin1")}`;
    else Object.assign(entries, { [`${prefix + name}/`]: "folder" }, snapshot(root, `${prefix + name}/`));
  }
  return entries;
}

export function textEdit(line, character, endLine, endCharacter, newText) {
  return { range: { start: { line, character }, end: { line: endLine, character: endCharacter } }, newText };
}

/** Builders for `documentChanges`, by paths relative to `root`. */
export function changesIn(root) {
  const uri = (name) => pathToFileURL(join(root, name)).href;
  return {
    uri,
    edit: (name, ...edits) => ({ textDocument: { uri: uri(name), version: null }, edits }),
    create: (name, options) => ({ kind: "create", uri: uri(name), options }),
    rename: (from, to, options) => ({ kind: "rename", oldUri: uri(from), newUri: uri(to), options }),
    remove: (name, options) => ({ kind: "delete", uri: uri(name), options }),
  };
}
