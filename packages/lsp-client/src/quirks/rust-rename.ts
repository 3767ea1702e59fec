import type { WorkspaceEdit } from "vscode-languageserver-protocol";
import type { Call } from "../call.ts";
import { resolveMentions } from "../queries/mentions.ts";
import { covers, definitionsAt, type Place, startOf } from "../queries/places.ts";
import { renameFromDeclaration, renamePlaces, spells } from "../queries/rename.ts";
import type { Client } from "../servers/client.ts";

const BEFORE_ALIAS = /(?:^|[\s;{}])(pub\b[^;]*?)?\buse\s[^;]*\sas\s+$/;
const LONGEST_USE = 4000;

/** rust-analyzer declines to rename the alias of a `use`, so its uses are found by what they resolve to. */
export async function renameOrAlias(
  client: Client,
  call: Call,
  at: Place,
  oldName: string,
  newName: string,
): Promise<WorkspaceEdit | null> {
  const { sources } = client.server;
  const declarations = await definitionsAt(client, call, at);
  const isOwnName = declarations.some((span) => spells(client, span, oldName));
  const files = isOwnName ? [] : sources.mentioning(client.server.files, oldName);
  const uses = (await resolveMentions(client, call, files, oldName))
    .filter(([, targets]) => targets.some((target) => covers(declarations, startOf(target))))
    .map(([place]) => place);
  const aliases = uses.flatMap(({ path, position }) => {
    const source = sources.read(path);
    const offset = source?.document.offsetAt(position) ?? 0;
    const statement = BEFORE_ALIAS.exec(source?.text.slice(Math.max(0, offset - LONGEST_USE), offset) ?? "");
    return statement ? [{ path, isPublic: !!statement[1] }] : [];
  });
  const alias = aliases.find(({ path }) => path === at.path) ?? aliases.find(({ isPublic }) => isPublic);
  if (!alias) return renameFromDeclaration(client, call, at, oldName, newName);

  // A file that gives the same alias itself keeps it.
  const isReached = ({ path }: Place) =>
    path === alias.path || (alias.isPublic && !aliases.some((other) => other.path === path));
  return renamePlaces(uses.filter(isReached), oldName, newName);
}
