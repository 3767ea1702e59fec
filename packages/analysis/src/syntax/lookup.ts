import type { Declaration } from "./facts.ts";

/** The declarations and all their members, outer ones first. */
export function allDeclarations(declarations: Declaration[] = []): Declaration[] {
  const all = [...declarations];
  for (const { members } of all) for (const member of members) all.push(member);
  return all;
}
