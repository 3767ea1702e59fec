import type { NotificationType } from "vscode-jsonrpc";
import {
  DidChangeTextDocumentNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  DidSaveTextDocumentNotification,
} from "vscode-languageserver-protocol";
import type { Call } from "../call.ts";
import { languageIdOf } from "../config/file-types.ts";
import type { Shown } from "../edits/author.ts";
import { isFailure, SextantError } from "../errors.ts";
import { readForSearch } from "../files/sources.ts";
import type { Capabilities } from "../protocol/capabilities.ts";
import { fromUri, toUri } from "../protocol/uri.ts";
import { originalUri } from "./library-copies.ts";
import type { Overlay } from "./parts.ts";
import type { Pushes } from "./pushes.ts";
import type { Service } from "./service.ts";
import type { Traits } from "./sync.ts";

/** How many documents stay open between calls. */
export const OPEN_DOCUMENTS = 200;

const START = { line: 0, character: 0 };
const EMPTY_EDIT = { range: { start: START, end: START }, text: "" };

/** What the documents need of the process that has them open. */
interface Host {
  service: Service;
  capabilities: Capabilities;
  traits: Traits;
  notify<Params>(type: NotificationType<Params>, params: NoInfer<Params>): void;
  pushes: Pushes;
  onBomDropped(path: string): void;
}

interface OpenDocument {
  text: string;
  version: number;
  holders: Set<Call>;
  pinned: boolean;
  /** The version under which `text` was first sent. */
  firstVersion: number;
  /** The last text that it held outside an overlay. */
  saved?: Shown | undefined;
}

/** The documents that a server has open. Outside an overlay each holds the disk's text. */
export class Documents {
  /** Rises whenever the server is told that some text differs. */
  revision = 0;
  /** The copies that were made of its code without a file, by that code's location. */
  readonly copies = new Map<string, string>();
  readonly #host: Host;
  readonly #open = new Map<string, OpenDocument>();
  readonly #holders = new WeakSet<Call>();
  #overlay: Overlay = new Map();
  // One counter for all, so that a reply about a closed document never passes for one about its successor.
  #lastVersion = 0;

  constructor(host: Host) {
    this.#host = host;
  }

  has(path: string): boolean {
    return this.#open.has(path);
  }

  version(path: string): number | undefined {
    return this.#open.get(path)?.version;
  }

  text(path: string): string | undefined {
    return this.#open.get(path)?.text;
  }

  /** The text that requests outside any overlay are answered on, or the one that is in force now. */
  shown(path: string, which: "saved" | "unsaved"): Shown | undefined {
    const document = this.#open.get(path);
    return which === "unsaved" && this.#overlay.has(path) ? document : document?.saved;
  }

  get paths(): string[] {
    return [...this.#open.keys()];
  }

  /** Pinned documents cannot be closed, so past this a restart keeps the bound. */
  get hasRoomForPins(): boolean {
    return [...this.#open.values()].filter((document) => document.pinned).length < OPEN_DOCUMENTS / 2;
  }

  /** Opens a file and keeps it open until the call ends or releases it. Returns its URI. */
  open(call: Call, path: string): string {
    const origin = originalUri(this.#host.service.disk.root, path);
    if (origin) {
      // A path into an archive is opened like any file. A server knows its own URIs without that.
      const archived = fromUri(origin);
      if (archived) this.#set(archived, this.#diskText(path) ?? "");
      return origin;
    }
    const text = this.#overlay.get(path) ?? this.#diskText(path);
    if (text === undefined) throw new SextantError("stale", `${path} no longer exists.`);
    const losesBom = !this.#open.has(path) && this.#host.service.sources.read(path)?.hasBom;
    this.#set(path, text).holders.add(call);
    if (losesBom) this.#host.onBomDropped(path);
    if (!this.#holders.has(call)) {
      this.#holders.add(call);
      call.onEnd(() => this.release(call));
    }
    return toUri(path);
  }

  /** Keeps a file open for as long as it exists; with `text`, in that state even if it does not. */
  pin(path: string, text = this.#overlay.get(path) ?? this.#readableText(path)): void {
    if (text !== undefined) this.#set(path, text).pinned = true;
  }

  /** Closes the least recently used documents past the bound. */
  release(call: Call): void {
    for (const document of this.#open.values()) document.holders.delete(call);
    for (const path of this.#open.keys()) {
      if (this.#open.size <= OPEN_DOCUMENTS) break;
      this.closeIfUnused(path);
    }
  }

  closeIfUnused(path: string, except?: Call): void {
    const document = this.#open.get(path);
    if (except) document?.holders.delete(except);
    if (document?.holders.size === 0 && !document.pinned && !this.#overlay.has(path)) this.#close(path);
  }

  /** Brings an open document back to the disk's text, or closes it. */
  refresh(path: string): void {
    if (!this.#open.has(path) || this.#overlay.has(path)) return;
    const text = this.#readableText(path);
    if (text === undefined || (this.#host.traits.reopens && text !== this.text(path))) this.#close(path);
    else if (text !== this.text(path) || text !== this.shown(path, "saved")?.text) {
      this.#set(path, text);
      this.announceSaved(path);
    }
  }

  /** Gives an open document a new version, to have it looked at again. A server that takes edits needs no `text`. */
  resend(path: string, as: "text" | "empty edit" = "text"): void {
    const document = this.#open.get(path);
    if (!document) return;
    document.version = ++this.#lastVersion;
    this.#host.pushes.onSent(path);
    const textDocument = { uri: toUri(path), version: document.version };
    this.#host.notify(DidChangeTextDocumentNotification.type, {
      textDocument,
      contentChanges: [as === "text" ? { text: document.text } : EMPTY_EDIT],
    });
  }

  /** Makes the server drop all that it worked out for these documents. None is reopened before all are closed. */
  discard(paths: string[]): void {
    for (const path of paths) this.closeIfUnused(path);
    const kept = [...this.#open].filter(([path]) => paths.includes(path));
    for (const [path] of kept) this.#close(path);
    for (const [path, text] of this.#overlay) this.#set(path, text);
    // Those that differ from the disk go first, since the others may be compiled against them.
    const hasBom = (path: string) => Number(!!this.#host.service.sources.read(path)?.hasBom);
    for (const [path, { text, holders, pinned }] of kept.sort(([a], [b]) => hasBom(b) - hasBom(a))) {
      Object.assign(this.#set(path, text), { holders, pinned });
    }
  }

  announceSaved(path: string): void {
    const save = this.#host.capabilities.options<{ includeText: boolean }>("textDocument/didSave");
    if (!save || this.#host.traits.noSaves || this.#overlay.has(path)) return;
    this.#host.notify(DidSaveTextDocumentNotification.type, {
      textDocument: { uri: toUri(path) },
      ...(save.includeText && { text: this.text(path) }),
    });
  }

  /** Shows the server unsaved texts in place of the last overlay's. Returns that one, to be shown again afterwards. */
  show(overlay: Overlay): Overlay {
    const last = this.#overlay;
    this.#overlay = overlay;
    this.#onTextChange();
    // The index has yet to hear of a text that was just written, and would bring the old one back.
    for (const [path, text] of last) if (!text || readForSearch(path)?.toString() !== text) this.refresh(path);
    for (const [path, text] of overlay) {
      // Some servers look at a file's importers again only after a change, not after an opening.
      if (!this.#open.has(path)) this.#set(path, this.#readableText(path) ?? "");
      this.#set(path, text);
    }
    return last;
  }

  #diskText(path: string): string | undefined {
    const source = this.#host.service.sources.read(path);
    if (source?.text.includes("\0") && !source.isUtf8) {
      throw new SextantError("input", `${path} is not UTF-8 text (UTF-16 or binary). Save it as UTF-8.`);
    }
    return source?.text;
  }

  /** A file that cannot be sent is left to the server, and is refused by name when a call needs it open. */
  #readableText(path: string): string | undefined {
    try {
      return this.#diskText(path);
    } catch (error) {
      if (isFailure(error, "input", "limit")) return undefined;
      throw error;
    }
  }

  #set(path: string, text: string): OpenDocument {
    const known = this.#open.get(path);
    if (known && known.text !== text && this.#host.traits.reopens) {
      this.#close(path);
      this.#onTextChange();
      const reopened = Object.assign(this.#set(path, text), { holders: known.holders, pinned: known.pinned });
      if (!reopened.saved || reopened.saved.text === known.saved?.text) reopened.saved = known.saved;
      return reopened;
    }
    const version = known?.version ?? ++this.#lastVersion;
    const document: OpenDocument = known ?? { text, version, firstVersion: version, holders: new Set(), pinned: false };
    this.#open.delete(path);
    this.#open.set(path, document);
    if (!known) {
      this.#host.pushes.onSent(path);
      const languageId = languageIdOf(this.#host.service.config, path);
      this.#host.notify(DidOpenTextDocumentNotification.type, {
        textDocument: { uri: toUri(path), languageId, version: document.version, text },
      });
    } else if (known.text !== text) {
      known.text = text;
      this.#onTextChange();
      this.resend(path);
      known.firstVersion = known.version;
    }
    if (!this.#overlay.has(path) && document.saved?.text !== text)
      document.saved = { text, firstVersion: document.firstVersion };
    return document;
  }

  #onTextChange(): void {
    this.revision++;
    this.#host.pushes.onChange();
  }

  #close(path: string): void {
    this.#open.delete(path);
    this.#host.pushes.onSent(path);
    this.#host.notify(DidCloseTextDocumentNotification.type, { textDocument: { uri: toUri(path) } });
  }
}
