import type { Member, Members } from "#analysis/queries/members/member.ts";
import { groupBy, listSome } from "#lsp-client/collections.ts";
import type { Place } from "#lsp-client/protocol/places.ts";
import { BUDGET, clip, lengthOf, type Row, wrapped } from "./budget.ts";
import { firstThatFit } from "./paths.ts";
import { fitSignature } from "./signatures.ts";
import { pointOf, type Rendered, type View } from "./view.ts";

/** The rest of the budget is left for gaps and notes. */
const ROOM = BUDGET - 500;
const HEADING_CHARS = 160;
const SUPERTYPES = 30;

interface Detail {
  chars: number;
  /** How many overloads are shown at the least, and the room that further ones must fit in with those. */
  overloads: number;
  overloadsRoom: number;
}

/** So few members that their overloads are what was asked for. */
const FEW_MEMBERS = 5;
/** Beside more public members than this, the private ones are only named. */
const MANY_MEMBERS = 12;
const FULL: Detail = { chars: 600, overloads: 50, overloadsRoom: 0 };
const USUAL: Detail = { chars: 600, overloads: 2, overloadsRoom: 160 };
const BRIEF: Detail = { chars: 130, overloads: 1, overloadsRoom: 0 };

export function renderMembers({ heading, name = "", place, supertypes, members }: Members, view: View): Rendered {
  const pointAt = ({ path, position }: Place) => pointOf(view, { path, range: { start: position, end: position } });
  const point = place && pointAt(place);
  const head = [
    `${point ? `${point.file}:${point.line}: ` : ""}${name ? fitSignature({ name, kind: "", signature: heading }, HEADING_CHARS) : clip(heading)}`,
    ...(supertypes.length > 0 ? [`Supertypes: ${listSome(supertypes, SUPERTYPES)}`] : []),
    ...(members.length === 0 ? ["No members."] : []),
  ].join("\n");
  const { rows, isCut } = fitted(members, ROOM - head.length);
  const details = members.map(({ name, kind, signatures, from, place }) => ({
    name,
    kind,
    signatures,
    ...(from && { from }),
    ...(place && pointAt(place)),
  }));
  const tail = isCut ? ["For all signatures, pass a name or a supertype as query."] : [];
  return { head, rows, tail, details: { members: details, supertypes } };
}

/** Every member is named. As many as fit get their signature: the public ones first, and of those the nearest. */
function fitted(members: Member[], room: number): { rows: Row[]; isCut: boolean } {
  const detail = members.length <= FEW_MEMBERS ? FULL : USUAL;
  const open = members.filter(({ isPrivate }) => !isPrivate);
  const signed = open.length > MANY_MEMBERS ? open : members;
  const whole = rowsOf(members, new Set(signed), detail);
  const isCut =
    signed.length < members.length ||
    signed.some((member) => overloadsOf(member, detail).length < member.signatures.length);
  if (lengthOf(whole) <= room) return { rows: whole, isCut };
  const rank = ({ isPrivate, name }: Member) => (isPrivate ? 2 : Number(name.startsWith("__") && name !== "__init__"));
  const byNeed = signed.toSorted((a, b) => rank(a) - rank(b));
  const withSignatures = (count: number) => rowsOf(members, new Set(byNeed.slice(0, count)), BRIEF);
  let [low, high] = [0, signed.length];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (lengthOf(withSignatures(middle)) <= room) low = middle;
    else high = middle - 1;
  }
  return { rows: withSignatures(low), isCut: true };
}

function overloadsOf({ name, kind, signatures }: Member, { chars, overloads, overloadsRoom }: Detail): string[] {
  const all = signatures.map((signature) => fitSignature({ name, kind, signature }, chars));
  return all.slice(0, Math.max(overloads, firstThatFit(all, overloadsRoom).length));
}

/** It has neither a type nor a value to show, as an enum's variant or `self.name`. */
function isBare({ name, signatures: [first = "", second] }: Member): boolean {
  return !second && (first === name || (first.endsWith(`.${name}`) && !first.includes(" ")));
}

/** Bare members of one kind share a line. */
function signatureLines(members: Member[], detail: Detail): string[] {
  const runs = [...groupBy(members, (member) => (isBare(member) ? member.kind : member)).values()];
  return runs.flatMap((same) => {
    const [member, other] = same as [Member, ...Member[]];
    if (other)
      return wrapped(
        `${member.kind} `,
        same.map(({ name }) => clip(name)),
      ).map(({ text }) => text);
    const lines = overloadsOf(member, detail);
    const more = member.signatures.length - lines.length;
    return more > 0 ? lines.with(-1, `${lines.at(-1)} (+${more} more)`) : lines;
  });
}

function rowsOf(members: Member[], withSignature: Set<Member>, detail: Detail): Row[] {
  const groups = [...groupBy(members, ({ from }) => from ?? "")].sort(([a], [b]) => Number(!!a) - Number(!!b));
  return groups.flatMap(([from, same]) => {
    const signed = signatureLines(
      same.filter((member) => withSignature.has(member)),
      detail,
    );
    const names = same.filter((member) => !withSignature.has(member)).map(({ name }) => clip(name));
    if (from && signed.length === 0) return wrapped(`From ${from}: `, names);
    const lines =
      from && signed.length === 1 ? [`From ${from}: ${signed[0]}`] : [...(from ? [`From ${from}:`] : []), ...signed];
    return [
      ...lines.map((text) => ({ text })),
      ...(names.length > 0 ? wrapped(signed.length > 0 ? "Also: " : "", names) : []),
    ];
  });
}
