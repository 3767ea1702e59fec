import type { Node } from "web-tree-sitter";
import { affixesOf, type BuiltName, builtFrom, builtUse, canBuild, hasFixedPart } from "#analysis/kin/built-names.ts";
import { type Convention, conventionalUses } from "#analysis/kin/conventions.ts";
import { filesHolding } from "#analysis/kin/lookups.ts";
import type { Occurrence, Possible, UseRules, UseSearch } from "#analysis/occurrences/rules.ts";
import { before } from "#analysis/occurrences/text.ts";
import type { Declared } from "#analysis/queries/declared.ts";
import type { Grammars } from "#analysis/syntax/grammars.ts";
import { extentOf, pathParts } from "#analysis/syntax/nodes.ts";
import { isDependency } from "#lsp-client/files/paths.ts";

const member = (by: string, names: string): Convention => ({ by, names, on: "member" });
const ACCESSORS = "get* set* is*";
const REFLECTION = ["getMethod", "getDeclaredMethod", "getField", "getDeclaredField"];

/** `needs` is the start of a package that the class's own file imports. */
const JAVA_CONVENTIONS: Convention[] = [
  { ...member("The JVM", "main"), kinds: "method" },
  member(
    "Serialization",
    "serialVersionUID serialPersistentFields readObject writeObject readObjectNoData readResolve writeReplace",
  ),
  { ...member("JUnit 3", "test*"), bases: "*TestCase", isAnyNameGood: true },
  {
    by: "Maven's Surefire",
    names: "Test* *Test *Tests *TestCase",
    on: "top level",
    needs: "org.junit",
    isAnyNameGood: true,
  },
  { ...member("Jackson", ACCESSORS), kinds: "method", needs: "com.fasterxml.jackson.annotation" },
  { ...member("Gson", "*"), kinds: "field", needs: "com.google.gson.annotations" },
  { ...member("JPA", "*"), kinds: "field", needs: "jakarta.persistence" },
  { ...member("JPA", "*"), kinds: "field", needs: "javax.persistence" },
  {
    ...member("Spring Data", "find* read* query* count* exists* delete*"),
    kinds: "method",
    bases: "*Repository",
    needs: "org.springframework.data",
  },
];

export function javaUses(search: UseSearch): UseRules {
  const [declared] = search.declared;
  if (!declared || isDependency(search.client.service.disk.root, declared.file.path)) return {};
  const { file, declaration, parents } = declared;
  const property = declaration.kind === "method" ? propertyOf(search.name) : undefined;
  const imports = () => search.code.links(file.path)?.imports ?? [];
  return {
    spellings: (name) => (property ? [propertyOf(name) ?? name] : []),
    // Templates, settings and reflection name a bean's property in place of its accessor. Code cannot.
    judge(occurrence) {
      const { word, kind, path } = occurrence;
      const isJavaCode = kind === "code" && path.endsWith(".java");
      if (word === property && (kind === "comment" || isJavaCode)) return "other";
      return !isJavaCode && kind !== "comment" && parents.length > 0 && isInExpression(occurrence)
        ? { kind: "template" }
        : undefined;
    },
    hiddenUses: async () => [
      ...(await conventionalUses(search, declared, JAVA_CONVENTIONS, {
        isMember: parents.length > 0,
        typeNames: async () => parents.at(-1)?.bases?.flatMap(({ name }) => pathParts(name).slice(-1)) ?? [],
        usesPackage: (name) => imports().some(({ specifier }) => specifier.startsWith(name)),
      })),
      ...reflectedUses(search, declared),
    ],
  };
}

/** Whether it is a member in an expression of JSP, JSF, Thymeleaf or Spring: `${cart.total}`. */
function isInExpression(occurrence: Occurrence): boolean {
  const lead = before(occurrence);
  const opened = Math.max(lead.lastIndexOf("${"), lead.lastIndexOf("#{"));
  return lead.endsWith(".") && opened > lead.lastIndexOf("}");
}

/** `total` of `getTotal`. */
function propertyOf(accessor: string): string | undefined {
  const prefix = ["get", "set", "is"].find((each) => accessor.startsWith(each));
  const rest = prefix ? accessor.slice(prefix.length) : "";
  const first = rest.charAt(0);
  return first !== first.toLowerCase() ? first.toLowerCase() + rest.slice(1) : undefined;
}

function reflectedUses(search: UseSearch, { declaration }: Declared): Possible[] {
  const { prefixes, suffixes } = affixesOf(search.name);
  if (prefixes.length + suffixes.length === 0 || declaration.role === "type") return [];
  const lookups = REFLECTION.filter((name) => name.endsWith("Method") === (declaration.kind === "method"));
  return [...new Set(lookups.flatMap((name) => filesHolding(search, name)))].flatMap((path) =>
    (search.code.derived(path, readReflection) ?? [])
      .filter((built) => hasFixedPart(built) && canBuild(built, search.name))
      .flatMap((built) => builtUse(search, path, built)),
  );
}

/** The names in calls such as `getMethod("on" + event)`. */
function readReflection(text: string, _path: string, grammars: Grammars): BuiltName[] {
  const piecesOf = (node: Node): (string | null)[] => {
    if (node.type === "string_literal") return [node.text.slice(1, -1)];
    return node.type === "binary_expression" ? node.namedChildren.flatMap(piecesOf) : [null];
  };
  return grammars.get("java").parse(text, (root) =>
    root.descendantsOfType("method_invocation").flatMap((call) => {
      const isLookup = REFLECTION.includes(call.childForFieldName("name")?.text ?? "");
      const key = isLookup && call.childForFieldName("arguments")?.firstNamedChild;
      return (key && builtFrom(piecesOf(key), extentOf(call))) || [];
    }),
  );
}
