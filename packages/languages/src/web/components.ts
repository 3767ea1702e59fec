import { askRename } from "#analysis/queries/places.ts";
import type { Quirk } from "#lsp-client/servers/adapter.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import type { Overlay } from "#lsp-client/servers/documents.ts";

const SCRIPT = /\.([cm]?[jt]sx?|json)$/;

/** A server of components, which reads the project's scripts through a TypeScript of its own. */
export const components: Quirk = {
  loadsOnRequest: true,
  alsoReads: SCRIPT,
  manifests: ["tsconfig*.json", "jsconfig*.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"],
  packageFolders: ["node_modules"],

  // It searches only the components that a tsconfig.json includes, and stops a rename at an import.
  hiddenUsers: (server) => (declaration) =>
    [declaration, ...server.imports.dependents([declaration])].filter((path) => server.handles(path)),

  /** From an import it only adds an alias. The module's own server renames the export, so the import just follows. */
  async rename(client, call, at, oldName, newName) {
    const reply = await askRename(client, call, at, newName);
    const changed = reply?.documentChanges?.flatMap((change) => ("edits" in change ? change.edits : []));
    for (const edit of changed ?? Object.values(reply?.changes ?? {}).flat()) {
      if ("newText" in edit && edit.newText === `${oldName} as ${newName}`) edit.newText = newName;
    }
    return reply;
  },
};

/** A `showUnsaved` that passes on the overlay's scripts. `tell` gets no text when the disk's applies again. */
export function unsavedScripts(
  client: Client,
  tell: (path: string, text?: string) => void,
): (overlay: Overlay) => void {
  let shown: [string, string][] = [];
  return (overlay) => {
    for (const [path] of shown) tell(path);
    shown = [...overlay].filter(([path]) => !client.server.handles(path) && SCRIPT.test(path));
    for (const [path, text] of shown) tell(path, text);
  };
}
