import { basename } from "node:path";
import { ErrorCodes, ResponseError } from "vscode-jsonrpc/node";
import type {
  ApplyWorkspaceEditParams,
  ConfigurationParams,
  RegistrationParams,
  UnregistrationParams,
  WorkDoneProgressCreateParams,
  WorkspaceEdit,
} from "vscode-languageserver-protocol";
import { messageOf } from "../errors.ts";
import type { Capabilities } from "../protocol/capabilities.ts";
import { faultIn } from "../protocol/replies.ts";
import { toUri } from "../protocol/uri.ts";
import type { Service } from "./service.ts";
import type { Settling } from "./settling.ts";
import type { Sync } from "./sync.ts";
import type { Work } from "./work.ts";

interface Asked {
  service: Service;
  capabilities: Capabilities;
  sync: Sync;
  work: Work;
  settling: Settling | undefined;
  onApplyEdit: ((edit: WorkspaceEdit) => void) | undefined;
}

/** Answers every request that a server sends, since some stop until they hear back. */
export function answerServer(client: Asked, method: string, params: unknown): unknown {
  const { service } = client;
  const fault = faultIn(method, params);
  if (fault) return new ResponseError(ErrorCodes.InvalidParams, fault);
  switch (method) {
    case "workspace/configuration":
      return (params as ConfigurationParams).items.map(({ section }) =>
        settingAt(client.sync.settings?.() ?? service.launch.settings ?? {}, section),
      );
    case "client/registerCapability":
      for (const registration of (params as RegistrationParams).registrations) {
        for (const folder of client.capabilities.register(registration)) service.disk.adopt(folder);
      }
      client.settling?.onRegistration();
      return null;
    case "client/unregisterCapability":
      // The misspelt key is the protocol's.
      for (const { id } of (params as UnregistrationParams).unregisterations) client.capabilities.unregister(id);
      return null;
    case "workspace/workspaceFolders":
      return [{ uri: toUri(service.root), name: basename(service.root) }];
    case "workspace/applyEdit":
      if (!client.onApplyEdit) return { applied: false, failureReason: "No command that may edit is running." };
      try {
        client.onApplyEdit((params as ApplyWorkspaceEditParams).edit);
        return { applied: true };
      } catch (error) {
        return { applied: false, failureReason: messageOf(error) };
      }
    case "window/showDocument":
      return { success: false };
    case "window/workDoneProgress/create":
      client.work.announce((params as WorkDoneProgressCreateParams).token);
      return null;
    case "window/showMessageRequest":
      return null;
  }
  return /^workspace\/\w+\/refresh$/.test(method)
    ? null
    : new ResponseError(ErrorCodes.MethodNotFound, `Unhandled method ${method}`);
}

function settingAt(settings: Record<string, unknown>, section: string | undefined): unknown {
  if (!section) return settings;
  const nested = section
    .split(".")
    .reduce<unknown>((value, key) => (value as Record<string, unknown> | undefined)?.[key], settings);
  return settings[section] ?? nested ?? null;
}
