import { declaredBy, spanIn } from "#analysis/kin/lookups.ts";
import type { UseSearch, Verdict } from "#analysis/occurrences/rules.ts";
import { locate } from "#analysis/queries/ask.ts";
import { type Declared, keyOf } from "#analysis/queries/declared.ts";
import { tryDefinitionsAt } from "#analysis/queries/mentions.ts";
import { pipelined } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { startOf } from "#lsp-client/protocol/places.ts";
import { type Classes, classOf } from "./kin-classes.ts";
import { type Key, readPythonFacts } from "./kin-facts.ts";

/** Which of the strings that are keys of a mapping mean these fields of a TypedDict, by `path:offset`. */
export async function judgeKeys(
  search: UseSearch,
  classes: Classes,
  fields: Declared[],
): Promise<Map<string, Verdict>> {
  const { client, call, code, name } = search;
  const owners = new Set(fields.flatMap((field) => classOf(field) ?? []).map(keyOf));

  /** The classes that the server says a key belongs to. pyright 1.1.414 resolves no key of `.get()` or `in`. */
  const classesOf = async (path: string, { at, mapping }: Key): Promise<Declared[]> => {
    const [key, holder] = [spanIn(search, path, at), mapping && spanIn(search, path, mapping)];
    const definitions = key ? await tryDefinitionsAt(client, call, startOf(key)) : [];
    const found = definitions.flatMap((span) => declaredBy(search, span) ?? []).flatMap((each) => classOf(each) ?? []);
    if (found.length > 0 || !holder) return found;
    const types = await locate(client, call, "typeDefinition", startOf(holder)).catch((error) =>
      isFailure(error, "server", "unsupported") ? [] : Promise.reject(error),
    );
    return types.flatMap((span) => declaredBy(search, span) ?? []);
  };

  const keys = search.files
    .filter((path) => client.service.handles(path))
    .flatMap((path) => (code.derived(path, readPythonFacts)?.keys ?? []).map((key) => ({ path, key })))
    .filter(({ key }) => key.name === name);
  const verdicts = new Map<string, Verdict>();
  await pipelined(keys, async ({ path, key }) => {
    const lineages = await pipelined(await classesOf(path, key), (each) => classes.lineageOf(each));
    const found = lineages.flat();
    const declaresKey = ({ declaration }: Declared) => declaration.members.some((member) => member.name === name);
    if (found.some((each) => owners.has(keyOf(each)))) verdicts.set(`${path}:${key.at.start}`, "confirmed");
    else if (found.some(declaresKey)) verdicts.set(`${path}:${key.at.start}`, "other");
  });
  return verdicts;
}
