import { uniqueBy } from "#lsp-client/collections.ts";
import { isBuildOutput, isDependency } from "#lsp-client/files/paths.ts";
import { covers, type Span, spanKey, startOf } from "#lsp-client/protocol/places.ts";
import type { Client } from "#lsp-client/servers/client.ts";
import { nameIn, tryDefinitionsAt, wordAt } from "../queries/mentions.ts";
import type { Target } from "../queries/navigation.ts";
import { declaredAtPlace } from "../queries/outline.ts";
import type { Scope } from "../workspace.ts";
import type { Kin, Possible, UseRules, UseSearch } from "./rules.ts";

/** A larger source file is parsed for a name only if the server found uses in it. */
export const CODE_BYTES = 4 * 1024 * 1024;

/** The symbol whose occurrences are sought, with all that must share its name. */
export interface Subject extends UseSearch {
  rules: UseRules;
  /** Those in the workspace's own code. */
  kin: Kin[];
  /** What the server says that the target stands for. For an alias, that has another name. */
  definitions: Span[];
  /** Where the name is bound to a dependency's. */
  inherited: Possible[];
}

export async function subjectOf(scope: Scope, client: Client, target: Target, newName?: string): Promise<Subject> {
  const { workspace, call } = scope;
  const { name } = target;
  const twins = (target.twins ?? []).map((twin): Kin => ({ ...twin, relation: "twin" }));
  const isDeclaration = declaredAtPlace(workspace, target)?.declaration.name === name;
  const canResolve = client.capabilities.supports("textDocument/definition", target.path);
  const definitions =
    isDeclaration || !canResolve ? [wordAt(target, name)] : await tryDefinitionsAt(client, call, target);
  const search: UseSearch = {
    call,
    client,
    code: workspace.code,
    name,
    ...(newName !== undefined && { newName }),
    at: { path: target.path, position: target.position },
    declarations: [],
    declared: [],
    files: filesHolding(scope, name),
  };
  await workspace.code.parseLarge(
    call,
    search.files.filter((path) => !isBuildOutput(workspace.root, path)),
    CODE_BYTES,
  );
  const declare = (spans: Span[]) => {
    for (const span of spans) {
      if (covers(search.declarations, startOf(span))) continue;
      search.declarations.push(span);
      const declared = declaredAtPlace(workspace, startOf(span));
      if (declared) search.declared.push(declared);
    }
  };
  declare(definitions.flatMap((span) => nameIn(workspace, span, name) ?? []));
  declare(twins.map((twin) => wordAt(twin, name)));

  const home = search.declarations[0]?.path ?? target.path;
  const rules = (workspace.languageOfFile(home) ?? workspace.languageOf(client.service))?.uses?.(search) ?? {};
  const found = uniqueBy([...twins, ...((await rules.kin?.()) ?? [])], (each) => spanKey(wordAt(each, name)));
  const kin = found.filter(({ path }) => !isDependency(workspace.root, path));
  const foreign = found.find(({ path }) => isDependency(workspace.root, path));
  const own = search.declarations.find(({ path }) => !isDependency(workspace.root, path));
  const type = foreign && declaredAtPlace(workspace, foreign)?.parents.at(-1)?.name;
  const reason = {
    kind: "convention",
    detail: `it overrides ${type ? `${type}.` : ""}${name} of a dependency`,
  } as const;
  declare(kin.map((each) => wordAt(each, name)));
  return { ...search, rules, kin, definitions, inherited: foreign && own ? [{ ...own, reason }] : [] };
}

/** The workspace's own files that hold a word, as `git grep -w --untracked` finds them. */
export function filesHolding({ workspace, call }: Scope, word: string): string[] {
  call.footprint.words.add(word);
  return workspace.sources.holding(workspace.disk.files({ ownOnly: true }), word);
}
