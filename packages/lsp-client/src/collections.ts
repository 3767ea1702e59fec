export function append<Key, Value>(map: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Key, Value>(values: Iterable<Value>, keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) append(groups, keyOf(value), value);
  return groups;
}

/** Keeps the first value of each key. */
export function uniqueBy<Value>(values: Iterable<Value>, keyOf: (value: Value) => string): Value[] {
  const seen = new Set<string>();
  return [...values].filter((value) => seen.size < seen.add(keyOf(value)).size);
}

/** Maps with at most `width` calls under way, which keeps a server's queue full without flooding it. */
export async function pipelined<In, Out>(values: In[], map: (value: In) => Promise<Out>, width = 32): Promise<Out[]> {
  const results: Out[] = [];
  const queue = values.entries();
  let failure: { error: unknown } | undefined;
  const work = async () => {
    for (const [index, value] of queue) {
      if (failure) return;
      try {
        results[index] = await map(value);
      } catch (error) {
        failure ??= { error };
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(width, values.length) }, work));
  if (failure) throw failure.error;
  return results;
}

/** `a, b, c and 4 more`. */
export function listSome(items: string[], shown = 3): string {
  const rest = items.length - shown;
  return items.slice(0, shown).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** Whether a parsed value is an object of keys and values. */
export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<Value = void>(): { promise: Promise<Value>; resolve(value: Value): void } {
  let resolve = (_: Value) => {};
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
