import type { NotificationType } from "vscode-jsonrpc";
import { DidChangeWatchedFilesNotification, FileChangeType } from "vscode-languageserver-protocol";
import type { FileChange } from "../files/tree.ts";
import type { Capabilities } from "../protocol/capabilities.ts";
import { toUri } from "../protocol/uri.ts";
import type { Documents } from "./documents.ts";
import { pinChanges } from "./pinning.ts";
import type { Pushes } from "./pushes.ts";
import type { Service } from "./service.ts";
import type { Settling } from "./settling.ts";
import type { Sync, Traits } from "./sync.ts";

const MANY_EVENTS = 500;
const CHANGE_TYPES = {
  created: FileChangeType.Created,
  changed: FileChangeType.Changed,
  deleted: FileChangeType.Deleted,
} as const;

interface Host {
  service: Service;
  capabilities: Capabilities;
  documents: Documents;
  pushes: Pushes;
  settling: Settling | undefined;
  sync: Sync;
  traits: Traits;
  notify<Params>(type: NotificationType<Params>, params: NoInfer<Params>): void;
}

/** Runs `send` once the server has answered a request, and holds other requests back until then. */
type After = (request: { method: string; params: object }, send: () => void) => void;

/** Tells a server of changes on disk; `relevant` are those that can alter its answers. False if only a restart can. */
export function tellOfChanges(host: Host, changes: FileChange[], relevant: FileChange[], after: After): boolean {
  const { service, capabilities, documents, traits } = host;
  const isWanted = (change: FileChange) => service.handles(change.path) || capabilities.watches(change);
  const isClosed = ({ path }: FileChange) => !documents.has(path);
  const wanted = traits.noFileEvents ? [] : changes.filter(isWanted);
  for (const { path } of changes) documents.refresh(path);
  if (wanted.some(isClosed) || relevant.some(isClosed)) host.pushes.onChange();
  if (wanted.some(isClosed)) host.settling?.onFileEvents();

  const event = { changes: wanted.map(({ path, type }) => ({ uri: toUri(path), type: CHANGE_TYPES[type] })) };
  const send = () => host.notify(DidChangeWatchedFilesNotification.type, event);
  if (traits.eventsAfter && wanted.some((change) => change.type !== "changed" || isClosed(change)))
    after(traits.eventsAfter, send);
  else if (wanted.length > 0) send();
  if (traits.afterManyEvents && wanted.length > MANY_EVENTS) after(traits.afterManyEvents, () => {});
  return relevant.length === 0 || (host.sync.catchUp?.(relevant) ?? showUnwatched(host, relevant));
}

/** A server that looks across files, and has not asked to hear of these, may never read them again. */
function showUnwatched(host: Host, changes: FileChange[]): boolean {
  const { capabilities, service, settling } = host;
  if (!settling || !capabilities.supports("textDocument/references") || capabilities.checksFilesAlone) return true;
  const unwatched = changes.filter((change) => service.handles(change.path) && !capabilities.watches(change));
  return pinChanges(host, unwatched);
}
