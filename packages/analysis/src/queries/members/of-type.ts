import { basename, dirname } from "node:path";
import { groupBy } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import type { Scope, Workspace } from "../../workspace.ts";
import { briefSignature, type Declared, membersIn, placeOf } from "../declared.ts";
import type { Ancestor } from "../names/inheritance.ts";
import { NamePaths } from "../names/paths.ts";
import { isInternal, type Member, type Members, memberOf } from "./member.ts";

const NO_DECLARATION =
  "No declaration of it was found. Install the project's dependencies, or ask for the members of a value of this type.";

/** A type's members as they are declared, and those that it inherits and does not override. */
export async function membersOfType(scope: Scope, type: Declared[]): Promise<Members> {
  const { workspace, call } = scope;
  const first = type[0] as Declared;
  const rules = workspace.languageOfFile(first.file.path)?.reading;
  const paths = new NamePaths(scope);
  const ancestors = toldApart(first, await ancestorsOf(scope, paths, type, rules?.rootTypes));
  const members: Member[] = [];
  const taken = new Set<string>();
  const overrideKey = ({ file, declaration }: Declared) => {
    const { name, role } = declaration;
    return role === "callable" && rules?.overloadKey
      ? name + rules.overloadKey(briefSignature(file, declaration))
      : name;
  };
  for (const [index, { name, declared }] of [{ name: "", declared: type }, ...ancestors].entries()) {
    if (declared.length === 0) continue;
    const all = await paths.ownMembers(declared);
    call.footprint.addFiles(new Set([...declared, ...all].map(({ file }) => file.path)));
    const own = all.filter((each) => !taken.has(overrideKey(each)) && (index === 0 || isInherited(each, first)));
    for (const each of own) taken.add(overrideKey(each));
    const shown = own.filter((each) => !isInternal(workspace, each));
    members.push(...unnamedMembersOf(workspace, declared, name || undefined));
    const originOf = ({ parents }: Declared) => (index === 0 ? traitOf(parents.at(-1)) : name);
    for (const same of groupBy(shown, (each) => `${originOf(each)} ${each.declaration.name}`).values()) {
      // Twins for other platforms, and a stub beside its source, declare a member again.
      const parts = same.filter(({ file }) => file.path === same[0]?.file.path);
      members.push(memberOf(workspace, parts, originOf(parts[0] as Declared)));
    }
  }
  call.footprint.words.add(first.declaration.name);
  const isShown = ({ declared }: Ancestor) => !declared[0] || !isInternal(workspace, declared[0]);
  const derived = type.flatMap((part) => rules?.derivedTypes?.(part) ?? []);
  const supertypes = [
    ...new Set([...ancestors.filter(isShown).map(({ name }) => name.split("::").at(-1) ?? name), ...derived]),
  ];
  return {
    heading: briefSignature(first.file, first.declaration),
    name: first.declaration.name,
    place: placeOf(first),
    supertypes,
    members,
  };
}

/** The members without a name, such as call signatures. They add to the inherited ones, and no server completes them. */
export function unnamedMembersOf(workspace: Workspace, types: Declared[], from?: string): Member[] {
  const all = types.flatMap((type) => {
    const unnamed = workspace.languageOfFile(type.file.path)?.reading?.unnamedMembers?.(type) ?? [];
    return membersIn({ ...type, declaration: { ...type.declaration, members: unnamed } });
  });
  return [...groupBy(all, ({ declaration }) => declaration.name).values()].map((same) =>
    memberOf(workspace, same, from),
  );
}

async function ancestorsOf(
  scope: Scope,
  paths: NamePaths,
  type: Declared[],
  rootTypes?: string[],
): Promise<Ancestor[]> {
  let cause = NO_DECLARATION;
  const levels = await paths.inheritance.ancestors(type, true, rootTypes).catch((error) => {
    if (!isFailure(error, "unsupported", "server", "loading")) throw error;
    cause = error.message;
    return paths.inheritance.ancestors(type, false, rootTypes);
  });
  const ancestors = levels.flat();
  const names = ancestors.filter(({ declared, isRoot }) => declared.length === 0 && !isRoot).map(({ name }) => name);
  if (names.length > 0) scope.call.gaps.add({ kind: "unlisted bases", names, cause });
  return ancestors;
}

/** A type often has the name of the one that it extends, and then only their files differ. */
function toldApart(type: Declared, ancestors: Ancestor[]): Ancestor[] {
  const names = [type.declaration.name, ...ancestors.map(({ name }) => name)];
  return ancestors.map((ancestor) => {
    const path = ancestor.declared[0]?.file.path;
    const isShared = path && names.indexOf(ancestor.name) !== names.lastIndexOf(ancestor.name);
    return isShared
      ? { ...ancestor, name: `${ancestor.name} (${basename(dirname(path))}/${basename(path)})` }
      : ancestor;
  });
}

/** The trait that a block implements. */
function traitOf(parent: Declared["parents"][number] | undefined): string | undefined {
  return parent?.role === "block" ? parent.bases?.[0]?.name.split("::").at(-1) : undefined;
}

/** A constructor that bears its type's name stays with that type, and so does what is private to it. */
function isInherited({ file, declaration: { name, at, signature }, parents }: Declared, heir: Declared): boolean {
  if (name === "constructor" && heir.declaration.kind === "interface") return false;
  const modifiers = file.source.text.slice(signature.start, at.start).split(/\s+/);
  return name !== parents.at(-1)?.name && !name.startsWith("#") && !modifiers.includes("private");
}
