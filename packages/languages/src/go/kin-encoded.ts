// An encoder names data after a field that has no tag, so a rename changes the data where the struct reaches one.

import type { Node } from "web-tree-sitter";
import { matchesAny } from "#analysis/kin/conventions.ts";
import { declarationsIn, declaredBy, filesHolding, spanIn } from "#analysis/kin/lookups.ts";
import type { Possible, UseSearch } from "#analysis/occurrences/rules.ts";
import { locate } from "#analysis/queries/ask.ts";
import { holds } from "#analysis/queries/declared.ts";
import type { Extent, Name } from "#analysis/syntax/facts.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { extentOf, nameOf } from "#analysis/syntax/nodes.ts";
import { append, pipelined } from "#lsp-client/collections.ts";
import { isFailure } from "#lsp-client/errors.ts";
import { hasWord } from "#lsp-client/files/sources.ts";
import { type Span, startOf } from "#lsp-client/protocol/places.ts";
import { ENCODING_CALLS, ENCODING_TAGS } from "./conventions.ts";

/** With more files to read or values to ask about, the struct is taken to reach an encoder. */
const MOST_EXAMINED = 300;
const STANDARD_CALLS = ["Marshal", "MarshalIndent", "Unmarshal", "Encode", "Decode"];
const NAMES = ["identifier", "field_identifier", "type_identifier"];
/** What these return holds their arguments. */
const COLLECTING = ["append", "make", "new", "any"];
const ANY = ["any", "interface{}"];
const BINDINGS = ["assignment_statement", "short_var_declaration", "var_spec", "parameter_declaration"];

interface Field {
  /** Whether its tag gives it a name, or leaves it out. */
  isNamed: boolean;
  /** Whether any field of its struct has an encoder's tag. */
  isInData: boolean;
}

interface Call {
  callee: string;
  /** The names whose values may be in its arguments. */
  values: Extent[];
  /** The function around it, if that hands on a parameter that can hold anything. */
  wrapper: string | undefined;
  within: Extent;
}

export async function encodedUses(search: UseSearch, declaration: Span): Promise<Possible[]> {
  const { code, client, name } = search;
  const { path, range } = declaration;
  const offset = client.service.sources.read(path)?.document.offsetAt(range.start) ?? -1;
  const field = /^\p{Lu}/u.test(name) ? code.derived(path, readFields)?.get(offset) : undefined;
  if (!field || field.isNamed || !(field.isInData || (await reachesEncoder(search, path, offset)))) return [];
  return [
    { ...declaration, reason: { kind: "convention", detail: "an encoder names a field without a tag after it" } },
  ];
}

async function reachesEncoder(search: UseSearch, path: string, offset: number): Promise<boolean> {
  const { code, client, call } = search;
  const callsOf = (file: string) => code.derived(file, readCalls) ?? [];
  const encoding = [...new Set(STANDARD_CALLS.flatMap((word) => filesHolding(search, word)))];
  if (encoding.length > MOST_EXAMINED) return true;
  const wrappers = wrappersAmong(encoding.flatMap(callsOf));
  const outer = code.outline(path)?.declarations.find(({ whole }) => holds(whole, offset));
  if (outer?.role !== "type")
    return callsOf(path).some((each) => holds(each.within, offset) && encodes(each, wrappers));

  const words = [...ENCODING_CALLS.replaceAll("*", "").split(" "), ...wrappers];
  const users = [...new Set([path, ...code.imports.dependents([path])])].filter((file) => file.endsWith(".go"));
  call.footprint.addFiles(users);
  const files = users.filter((file) =>
    words.some((word) => client.service.sources.readIfText(file)?.text.includes(word)),
  );
  if (files.length > MOST_EXAMINED) return true;
  const values = files.flatMap((file) =>
    callsOf(file)
      .filter((each) => encodes(each, wrappers))
      .flatMap((each) => each.values.flatMap((at) => spanIn(search, file, at) ?? [])),
  );
  return values.length > MOST_EXAMINED || hasTypeAmong(search, values, holdersOf(search, outer.name));
}

function encodes({ callee }: Call, wrappers: Set<string>): boolean {
  return matchesAny(ENCODING_CALLS, callee) || wrappers.has(callee);
}

/** The project's own functions that hand any value to an encoder, such as `respond(w, body any)`. */
function wrappersAmong(calls: Call[]): Set<string> {
  const wrappers = new Set<string>();
  for (let size = -1; size < wrappers.size; ) {
    size = wrappers.size;
    for (const each of calls) if (each.wrapper && encodes(each, wrappers)) wrappers.add(each.wrapper);
  }
  return wrappers;
}

/** The names of a type and of those that contain it. */
function holdersOf(search: UseSearch, type: string): Set<string> {
  const holders = new Set([type]);
  for (const name of holders) {
    for (const path of filesHolding(search, name)) {
      for (const { file, declaration } of declarationsIn(search, path, ({ role }) => role === "type")) {
        const { whole, kind } = declaration;
        const holdsIt = hasWord(file.source.text.slice(whole.start, whole.end), name);
        if (holdsIt && kind !== "interface") holders.add(declaration.name);
      }
    }
  }
  return holders;
}

async function hasTypeAmong(search: UseSearch, values: Span[], types: Set<string>): Promise<boolean> {
  const found = await pipelined(values, (value) =>
    locate(search.client, search.call, "typeDefinition", startOf(value)).catch((error) =>
      // gopls answers with an error for a value whose type has no name.
      isFailure(error, "server") ? [] : Promise.reject(error),
    ),
  );
  return found.flat().some((span) => types.has(declaredBy(search, span)?.declaration.name ?? ""));
}

/** By where each name starts. */
function readFields(text: string, _path: string, grammars: Grammars): Map<number, Field> {
  return grammars
    .get("go")
    .parse(text, (root) => new Map(root.descendantsOfType("field_declaration_list").flatMap(fieldsIn)));
}

function readCalls(text: string, _path: string, grammars: Grammars): Call[] {
  return grammars.get("go").parse(text, (root) => root.namedChildren.flatMap((outer) => callsIn(outer, text)));
}

function fieldsIn(list: Node): [number, Field][] {
  const tagOf = (field: Node) => field.childForFieldName("tag")?.text ?? "";
  const keysIn = (field: Node) => ENCODING_TAGS.filter((key) => tagOf(field).includes(`${key}:"`));
  const isInData = list.namedChildren.some((field) => keysIn(field).length > 0);
  return list.namedChildren.flatMap((field) => {
    const isNamed = keysIn(field).some((key) => !tagOf(field).includes(`${key}:",`));
    return field.childrenForFieldName("name").map((name): [number, Field] => [name.startIndex, { isNamed, isInData }]);
  });
}

function callsIn(outer: Node, text: string): Call[] {
  const valuesIn = (expression: Node) => valueNodesIn(expression).map((node) => nameOf(node, text));
  const sources = new Map<string, Name[]>();
  const open = new Set<string>();
  const isGeneric = !!outer.childForFieldName("type_parameters");
  for (const binding of outer.descendantsOfType(BINDINGS)) {
    const targets = binding.childForFieldName("left")?.namedChildren ?? binding.childrenForFieldName("name");
    const given = ["right", "value", "type"].flatMap((field) => binding.childForFieldName(field) ?? []);
    const takesAny = binding.type === "parameter_declaration" && (isGeneric || ANY.includes(given[0]?.text ?? ""));
    // `a.b[c] = d` puts `d` into `a`.
    for (const name of targets.map((target) => target.descendantsOfType("identifier")[0]?.text ?? "")) {
      for (const value of given.flatMap(valuesIn)) append(sources, name, value);
      if (takesAny) open.add(name);
    }
  }
  return outer.descendantsOfType("call_expression").map((call) => {
    const [callee, list] = [call.childForFieldName("function"), call.childForFieldName("arguments")];
    const passed = list ? valuesIn(list) : [];
    const values = [...passed, ...passed.flatMap(({ name }) => sources.get(name) ?? [])];
    return {
      callee: (callee?.childForFieldName("field") ?? callee)?.text ?? "",
      values: values.map(({ at }) => at),
      wrapper: values.some(({ name }) => open.has(name)) ? outer.childForFieldName("name")?.text : undefined,
      within: extentOf(outer),
    };
  });
}

/** The names whose types make up an expression's value: the `b` of `a.b`, and the `f` of `f(x)`, which stands for its result. */
function valueNodesIn(node: Node): Node[] {
  if (NAMES.includes(node.type)) return [node];
  if (node.type === "func_literal") return [];
  const callee = node.childForFieldName("function");
  const only = node.childForFieldName("field") ?? (callee && !COLLECTING.includes(callee.text) ? callee : undefined);
  return (only ? [only] : node.namedChildren).flatMap(valueNodesIn);
}
