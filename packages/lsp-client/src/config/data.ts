import { isMap } from "../collections.ts";

/** The values that parsed data has under `key`, at any depth. */
export function valuesOfKey(data: unknown, key: string): unknown[] {
  if (Array.isArray(data)) return data.flatMap((item) => valuesOfKey(item, key));
  if (!isMap(data)) return [];
  return Object.entries(data).flatMap(([name, value]) => [
    ...(name === key ? [value] : []),
    ...valuesOfKey(value, key),
  ]);
}

/** Whether parsed data has one of these keys at any depth, with a value that is not empty. */
export function hasKey(data: unknown, keys: string[]): boolean {
  const isSet = (value: unknown) => !!value && !(Array.isArray(value) && value.length === 0);
  return keys.some((key) => valuesOfKey(data, key).some(isSet));
}
