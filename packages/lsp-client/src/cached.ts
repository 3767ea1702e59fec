/** Values that are computed once for each key and version. A promise that rejects is forgotten, to be tried again. */
export class CachedByKey<Value> {
  readonly #entries = new Map<string, { version: unknown; value: Value }>();

  get(key: string, version: unknown, compute: () => Value): Value {
    const known = this.#entries.get(key);
    if (known && known.version === version) return known.value;
    const entry = { version, value: compute() };
    this.#entries.set(key, entry);
    if (entry.value instanceof Promise) {
      entry.value.catch(() => this.#entries.get(key) === entry && this.#entries.delete(key));
    }
    return entry.value;
  }
}

/** One value that is computed once for each version. */
export class Cached<Value> {
  readonly #values = new CachedByKey<Value>();

  get(version: unknown, compute: () => Value): Value {
    return this.#values.get("", version, compute);
  }

  /** For a value that holds as long as its owner does. */
  once(compute: () => Value): Value {
    return this.get(undefined, compute);
  }
}
