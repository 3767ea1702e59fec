import { readlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { CreateFileOptions, DeleteFileOptions, RenameFileOptions } from "vscode-languageserver-protocol";
import { SextantError } from "../errors.ts";
import { isInside, isPackageFolder } from "../files/paths.ts";
import { LIMITS } from "../limits.ts";
import { Boundary } from "./boundary.ts";
import { digestAt, digestOf, type Entry } from "./disk.ts";
import { Content, type Node, type StagedPlace, StagedTree } from "./staged-tree.ts";
import type { Step } from "./steps.ts";

export interface Difference {
  kind: "edit" | "create" | "delete" | "move";
  path: string;
  node: Node;
}

/** What a path may hold for the change to be undone. No digests means that it must be vacant. */
export interface Outcome {
  path: string;
  digests: string[];
}

export interface Change {
  /** Each file that the plan read, with the bytes that it held. */
  read: { path: string; bytes: Buffer }[];
  steps: Step[];
  outcome: Outcome[];
}

/** File operations on a staged tree, each checked against the workspace's boundary. */
export class Stage {
  readonly #root: string;
  readonly #boundary: Boundary;
  readonly #tree = new StagedTree();
  readonly #deleted: Node[] = [];
  /** In order. Deferred, because a file's bytes are final only when the plan is. */
  readonly #operations: (() => Step)[] = [];

  constructor(workspaceRoot: string) {
    this.#root = workspaceRoot;
    this.#boundary = new Boundary(workspaceRoot);
  }

  editable(path: string): Content {
    const { node } = this.#writable(path, true);
    if (node?.kind !== "file") {
      throw refusal(`The edit is for ${path}, which ${node ? "is not a file" : "does not exist"}.`);
    }
    const content = this.#tree.contentOf(node);
    if (!content.source.isUtf8) {
      throw refusal(`${path} is not valid UTF-8, and an edit would damage it. Convert it to UTF-8 first.`);
    }
    return content;
  }

  create(path: string, { overwrite, ignoreIfExists }: CreateFileOptions): void {
    const place = this.#writable(path, true);
    if (!place.node) this.#add(place.path, { kind: "file", content: new Content() });
    else if (overwrite) Object.assign(this.editable(path), { text: "", replacements: undefined });
    else if (!ignoreIfExists) throw refusal(`The edit creates ${path}, which already exists.`);
  }

  delete(path: string, { recursive, ignoreIfNotExists }: DeleteFileOptions): void {
    const place = this.#writable(path, false);
    const { node } = place;
    if (!node && ignoreIfNotExists) return;
    if (!node || node.kind === "special") {
      throw refusal(`The edit deletes ${path}, which ${node ? "is not a file" : "does not exist"}.`);
    }
    const children = this.#tree.list(place);
    if (children.length > 0 && !recursive) throw refusal(`The edit deletes the folder ${path}, which is not empty.`);
    for (const child of children) this.delete(child.path, { recursive });
    if (node.kind === "file") this.#tree.contentOf(node);
    if (this.#deleted.push(node) > LIMITS.movedFiles) throw tooMany("The edit deletes");
    this.#tree.put(place.path, null);
    this.#operations.push(() => ({ path: place.path, before: entryOf(node) }));
  }

  move(from: string, to: string, { overwrite, ignoreIfExists }: RenameFileOptions = {}): void {
    const source = this.#writable(from, false);
    if (!source.node) throw refusal(`${from} does not exist.`);
    const found = this.#writable(to, false);
    const target = join(dirname(found.path), basename(to));
    if (target === source.path) throw refusal(`${from} and its destination are the same path.`);
    if (isInside(source.path, target)) throw refusal(`Cannot move ${from} into itself.`);
    // Where the disk ignores case, a change of case alone finds the source at the destination.
    if (found.node && found.node !== source.node) {
      if (!overwrite && ignoreIfExists) return;
      if (!overwrite) throw refusal(`${to} already exists. Give the whole new path, and one that is free.`);
      this.delete(found.path, {});
    }
    if (source.node.kind === "folder") this.#survey(source);
    this.#addFolder(dirname(target));
    this.#tree.put(source.path, null);
    this.#tree.put(target, source.node);
    this.#operations.push(() => ({ from: source.path, to: target }));
  }

  differences(): Difference[] {
    const found: Difference[] = [];
    for (const node of this.#deleted) {
      if (node.origin && node.kind !== "folder") found.push({ kind: "delete", path: node.origin, node });
    }
    for (const { path, node } of this.#tree.visited(this.#root)) {
      if (!node || node.kind === "folder") continue;
      if (node.origin !== path) found.push({ kind: node.origin ? "move" : "create", path, node });
      else if (node.content?.isChanged) found.push({ kind: "edit", path, node });
    }
    return found.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  }

  toChange(): Change {
    const change: Change = { read: [], steps: [], outcome: [] };
    // Texts are written first, at the paths where they were read.
    for (const content of this.#tree.contents) {
      const { origin: path, source } = content;
      if (!path) continue;
      change.read.push({ path, bytes: source.bytes });
      if (content.isChanged) change.steps.push({ path, before: file(source.bytes), after: file(content.bytes) });
    }
    for (const operation of this.#operations) change.steps.push(operation());
    for (const { path, node } of this.#tree.visited(this.#root)) {
      if (!node) change.outcome.push({ path, digests: [] });
    }
    for (const { kind, path, node } of this.differences()) {
      if (kind !== "delete") change.outcome.push({ path, digests: digestsOf(node) });
    }
    return change;
  }

  #writable(path: string, follow: boolean): StagedPlace {
    const place = this.#tree.find(path, follow);
    // By its origin, because the markers of an installed folder are on disk even when the plan has moved it.
    const obstacle = this.#boundary.obstacle(place.node?.origin ?? place.path, place.node?.kind === "folder");
    if (!obstacle) return place;
    const subject = place.path === path ? path : `${path} leads to ${place.path}, which`;
    throw refusal(`${subject} is ${obstacle}. Sextant does not write there.`);
  }

  #addFolder(path: string): void {
    const { node } = this.#tree.find(path);
    if (!node) this.#add(path, { kind: "folder" });
    else if (node.kind !== "folder") throw refusal(`${path} is a file, so nothing can be put under it.`);
  }

  #add(path: string, node: Node): void {
    this.#addFolder(dirname(path));
    this.#tree.put(path, node);
    this.#operations.push(() => ({ path, after: entryOf(node) }));
  }

  /** Brings a folder's files into the tree. Installed packages and bytecode travel along unlisted. */
  #survey(top: StagedPlace): void {
    let files = 0;
    const folders = [top];
    for (const folder of folders) {
      for (const child of this.#tree.list(folder)) {
        const name = basename(child.path);
        if (name === ".git") throw refusal(`${folder.path} is a git repository or submodule. Move it with git.`);
        if (child.node?.kind !== "folder") files++;
        else if (!isPackageFolder(name) && name !== "__pycache__") folders.push(child);
      }
      if (files > LIMITS.movedFiles) throw tooMany(`${top.path} holds`);
    }
    if (files === 0) throw refusal(`${top.path} is an empty folder, so there is nothing to move.`);
  }
}

function file(bytes: Buffer): Entry {
  return { kind: "file", bytes };
}

function entryOf({ kind, content, origin, mode }: Node): Entry {
  return { kind, mode, bytes: content?.bytes ?? Buffer.from(kind === "link" && origin ? readlinkSync(origin) : "") };
}

/** A file that is back at its old text does not stand in the way of an undo. */
function digestsOf({ content, origin }: Node): string[] {
  if (!content) return [(origin && digestAt(origin)) ?? ""];
  return (origin ? [content.bytes, content.source.bytes] : [content.bytes]).map((bytes) => digestOf(file(bytes)));
}

function refusal(message: string): SextantError {
  return new SextantError("refused", message);
}

function tooMany(subject: string): SextantError {
  return new SextantError(
    "limit",
    `${subject} more than the limit of ${LIMITS.movedFiles.toLocaleString("en")} files.`,
  );
}
