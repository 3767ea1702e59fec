// Checks of JSON that another program sent, small enough to cost a start nothing.

/** Says what is wrong with a value; undefined if nothing is. */
export type Shape = (value: unknown) => string | undefined;

const SHOWN_CHARS = 80;

export function is(what: string, fits: (value: unknown) => boolean): Shape {
  return (value) => (fits(value) ? undefined : `${JSON.stringify(value)?.slice(0, SHOWN_CHARS)} is not ${what}`);
}

export const text = is("text", (value) => typeof value === "string");
export const count = is("a whole number", (value) => Number.isInteger(value) && Number(value) >= 0);
export const anyObject = is("an object", (value) => typeof value === "object" && value !== null);
const anyList = is("a list", Array.isArray);

export function object(fields: Record<string, Shape>): Shape {
  const entries = Object.entries(fields);
  return (value) =>
    anyObject(value) ?? firstFault(entries, ([key, shape]) => shape((value as Record<string, unknown>)[key]));
}

export function list(item: Shape): Shape {
  return (value) => anyList(value) ?? firstFault(value as unknown[], item);
}

export function valuesOf(item: Shape): Shape {
  return (value) => anyObject(value) ?? firstFault(Object.values(value as object), item);
}

export function optional(shape: Shape): Shape {
  return (value) => (value === null || value === undefined ? undefined : shape(value));
}

/** One of two shapes of object, told apart by a key that only the first has. */
export function withKey(key: string, present: Shape, absent: Shape): Shape {
  return (value) => anyObject(value) ?? (key in (value as object) ? present : absent)(value);
}

export function oneOrList(item: Shape): Shape {
  const many = list(item);
  return (value) => (Array.isArray(value) ? many : item)(value);
}

export function textOr(other: Shape): Shape {
  return (value) => (typeof value === "string" ? undefined : other(value));
}

function firstFault<Item>(items: Item[], faultOf: (item: Item) => string | undefined): string | undefined {
  for (const item of items) {
    const fault = faultOf(item);
    if (fault) return fault;
  }
  return undefined;
}
