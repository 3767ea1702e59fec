import { groupBy } from "#lsp-client/collections.ts";
import type { Span } from "#lsp-client/protocol/places.ts";
import { locate } from "../queries/ask.ts";
import { type Declared, declaredIn, holds, placeOf } from "../queries/declared.ts";
import { wordAt } from "../queries/mentions.ts";
import type { Target } from "../queries/navigation.ts";
import { clientFor } from "../queries/navigator.ts";
import { parsedFile } from "../queries/outline.ts";
import type { Scope, Workspace } from "../workspace.ts";
import { askOfSubject, besides, type Occurrences } from "./occurrences.ts";
import { subjectOf } from "./subject.ts";

/** What implements a type or overrides a member. Possible ones name the type as a base in code that nothing resolves. */
export async function implementationsOf(scope: Scope, target: Target): Promise<Occurrences> {
  const { workspace, call } = scope;
  const client = await clientFor(scope, target.path, "textDocument/implementation");
  const subject = await subjectOf(scope, client, target);
  const twins = subject.kin.filter(({ relation }) => relation === "twin");
  const replies = await askOfSubject(
    scope,
    { ...subject, kin: twins },
    { ask: (asked, at) => locate(asked, call, "implementation", at), spansOf: (spans) => spans, seeksOverrides: true },
  );
  const given = replies.flat();
  const lines = new Set(given.map(({ path, range }) => `${path}:${range.start.line}`));
  const files = new Set(given.map(({ path }) => path));
  const overrides = subject.kin.filter(
    ({ relation, path, position }) => relation === "override" && !lines.has(`${path}:${position.line}`),
  );
  const isType = subject.declared.some(({ declaration }) => declaration.role === "type");
  const isUnlistedBase = (use: Span) => isType && !files.has(use.path) && heirsAt(workspace, [use]).length > 0;
  const uses = await besides(scope, subject, given, isUnlistedBase);
  const elsewhere = uses.confirmed.filter(({ path }) => isType && !files.has(path));
  return {
    ...uses,
    confirmed: [
      ...given,
      ...overrides.map((place) => wordAt(place, subject.name)),
      ...heirsAt(workspace, elsewhere).map(([, heir]) => wordAt(placeOf(heir), heir.declaration.name)),
    ],
    possible: [
      ...heirsAt(workspace, uses.possible).map(([use]) => use),
      ...uses.possible.filter(({ reason }) => reason.kind === "unread"),
    ],
  };
}

/** The uses that name a base, each with the class or the block that has it. */
function heirsAt<Use extends Span>(workspace: Workspace, uses: Use[]): [Use, Declared][] {
  return [...groupBy(uses, ({ path }) => path)].flatMap(([path, inFile]) => {
    const file = parsedFile(workspace, path);
    // An alias or an embedding type has bases too, and implements nothing by that.
    const heirs = file
      ? declaredIn(file, ({ kind, role, bases }) => !!bases && (kind === "class" || role === "block"))
      : [];
    return inFile.flatMap((use): [Use, Declared][] => {
      const offset = file?.source.document.offsetAt(use.range.start) ?? 0;
      const heir = heirs.find(({ declaration }) => declaration.bases?.some(({ at }) => holds(at, offset)));
      return heir ? [[use, heir]] : [];
    });
  });
}
