import { isBuiltin } from "node:module";
import type { Node } from "oxc-parser";
import type { CompletionItem } from "vscode-languageserver-protocol";
import type { Declared } from "#analysis/queries/declared.ts";
import {
  cutsOf,
  identifiersIn,
  moduleSplits,
  type ReadingRules,
  type Snippet,
  type Spelling,
} from "#analysis/queries/reading-rules.ts";
import type { Declaration } from "#analysis/syntax/facts.ts";
import { ScriptParser } from "./syntax/parser.ts";

/** What every function or object has. */
const UNIVERSAL = /^(Function|CallableFunction|NewableFunction|Object)\./;

export const scriptReading: ReadingRules = {
  // At the end of a file of the project, so that its options and its `paths` apply.
  probes(name, { path, text }) {
    const modules = moduleSplits(name);
    const imports = modules.map(({ module }, index) => `import * as sextantModule${index} from "${module}";`);
    // Node's typings are in a program only if its options or one of its files ask for them.
    if (modules.some(({ module }) => isBuiltin(module))) imports.push('import type {} from "node";');
    const spellings = [
      ...modules.flatMap(({ module, parts }, index) => inModule(module, `sextantModule${index}`, parts)),
      ...spelled([], identifiersIn(name)),
    ].sort((a, b) => a.rest.length - b.rest.length);
    return spellings.length > 0 ? [{ path, head: [text, ";", ...imports].join("\n"), spellings }] : [];
  },
  membersSnippet,
  isComputed,
  unnamedMembers,
  asMember: (signature, { declaration }) =>
    declaration.owner ? signature.replace(/^[\w$.]+\.prototype\./, "").replace(/ = function ?(?=\()/, "") : signature,
  signatureOfItem,
};

function inModule(module: string, local: string, parts: string[]): Spelling[] {
  if (parts.length > 0) return [...spelled([local], parts), ...spelled([local, "default"], parts)];
  return [{ code: [`import {} from "${module}`, '";'], rest: [], members: membersOf(local) }];
}

function membersOf(written: string): Spelling["members"] {
  const values: Snippet = [`${written}.`, ""];
  return { ofModule: [values, [`{ let sextantType: ${written}.`, " }"]], ofValue: [values] };
}

/** Each front of `parts`, as a type and as a value. */
function spelled(start: string[], parts: string[]): Spelling[] {
  return cutsOf(parts).flatMap(([front, rest]) => {
    const written = [...start, ...front].join(".");
    const members = membersOf(written);
    const ways: Snippet[] = [
      [`{ let sextantType: ${written}`, "; }"],
      [written, ";"],
    ];
    return ways.map((code) => ({ code, rest, members }));
  });
}

/** An alias for anything but one object type, or an interface that extends a mapped type such as `Omit<Base, "id">`. */
function isComputed({ file, declaration }: Declared): boolean {
  const { kind, at, body, bases = [], members } = declaration;
  const { text } = file.source;
  if (kind === "type")
    return text[body?.start ?? 0] !== "{" || bases.length > 0 || members.length === 0 || isCompound(text, declaration);
  const depthAt = (offset: number) => {
    const before = text.slice(at.end, offset).replaceAll("=>", "");
    return before.split("<").length - before.split(">").length;
  };
  return bases.some((base) => depthAt(base.at.start) > 0);
}

/** Whether an alias that starts with an object type goes on after it, as a union or an array does. */
function isCompound(text: string, { members, body }: Declared["declaration"]): boolean {
  const gaps = members.map(({ whole }, index) =>
    text.slice(whole.end, members[index + 1]?.whole.start ?? (body?.end ?? 1) - 1),
  );
  return gaps.some((gap) => gap.includes("}"));
}

function membersSnippet({
  file,
  declaration,
  parents,
}: Declared): { code: Snippet; after: Declaration | undefined } | undefined {
  const chain = [...parents, declaration];
  const start = chain.findIndex(({ role }) => role !== "namespace");
  const [outer, ...inner] = chain.slice(start);
  const names = chain.slice(start).map(({ name }) => name);
  const isReachable = parents.every(({ role }) => role !== "callable") && identifiersIn(names.join(".")).length > 0;
  if (!outer || !isReachable || outer.name === "default") return undefined;
  // In a namespace, the name is in scope only until the closing brace.
  const after = start > 0 ? outer : undefined;
  const { text } = file.source;
  const isStatic = inner[0] && text.slice(inner[0].signature.start, inner[0].at.start).includes("static ");
  if (outer.role !== "type" || outer.kind === "enum" || isStatic)
    return { code: [`;${names.join("!.")}!.`, ""], after };
  // A function with the type's own parameters keeps their names in the members' types.
  const heading = text.slice(outer.at.end, outer.signature.end);
  const parameters = typeParametersOf(
    outer.kind === "type"
      ? `type T${heading} = 0`
      : `${outer.kind === "interface" ? "interface" : "class"} T${heading} {}`,
  );
  const bracketed = (items: string[]) => (items.length > 0 ? `<${items}>` : "");
  const type = outer.name + bracketed(parameters.map(({ name }) => name));
  const value = ["value", ...names.slice(1)].join("!.");
  return {
    code: [
      `;function sextantProbe${bracketed(parameters.map((each) => each.text))}(value: ${type}) { ${value}!.`,
      " }",
    ],
    after,
  };
}

/** The name and the kind under which each is listed. */
const UNNAMED: Record<string, [name: string, kind: string]> = {
  TSCallSignatureDeclaration: ["()", "call signature"],
  TSConstructSignatureDeclaration: ["new ()", "construct signature"],
  TSIndexSignature: ["[]", "index signature"],
  TSFunctionType: ["()", "call signature"],
  TSConstructorType: ["new ()", "construct signature"],
};

/** No outline holds these, so the type's body is parsed again. */
function unnamedMembers({ file, declaration: { kind, body } }: Declared): Declaration[] {
  if (!body || !["interface", "type", "class"].includes(kind)) return [];
  const front = kind === "class" ? "declare class T " : "type T = ";
  const [node] = new ScriptParser().parse(front + file.source.text.slice(body.start, body.end), "ts").tree().body;
  const partsOf = (type: Node): Node[] => {
    if (type.type === "TSTypeAliasDeclaration" || type.type === "TSParenthesizedType")
      return partsOf(type.typeAnnotation);
    if (type.type === "TSIntersectionType") return type.types.flatMap(partsOf);
    return type.type === "TSTypeLiteral" ? type.members : type.type === "ClassDeclaration" ? type.body.body : [type];
  };
  return (node ? partsOf(node) : []).flatMap(({ type, start, end }): Declaration | [] => {
    const [name, kind] = UNNAMED[type] ?? [];
    const whole = { start: body.start + start - front.length, end: body.start + end - front.length };
    if (!name || !kind) return [];
    return { name, kind, role: "callable", at: whole, whole, signature: whole, members: [], isExported: true };
  });
}

/** Each without the marks of variance, which only a type may have. */
function typeParametersOf(declaration: string): { name: string; text: string }[] {
  const [node] = new ScriptParser().parse(declaration, "ts").tree().body;
  const parameters = (node && "typeParameters" in node && node.typeParameters?.params) || [];
  return parameters.map(({ name, end }) => ({ name: name.name, text: declaration.slice(name.start, end) }));
}

/** TypeScript 7 gives all of a method's overloads, each on a line that starts with its kind. */
function signatureOfItem({ label, detail = label }: CompletionItem): string[] {
  return detail.split(/\n(?=\(method\) |function )/).flatMap((overload) => signatureIn(overload, label) ?? []);
}

/** `(method) Axios.get<T>(url: string): T` loses all before its name. */
function signatureIn(detail: string, label: string): string | undefined {
  const [, isMember, text = ""] =
    /^(?:\(alias\) )?(\((?:method|property|getter|setter|accessor)\) )?(.*)$/s.exec(detail) ?? [];
  const plain = text.replace(/\n(import|export) \S+$/, "").replace(/\bsextantModule\d\./g, "");
  // For members with symbols as their keys, the servers offer `Symbol` itself.
  if (UNIVERSAL.test(plain) || /^(interface|var) Symbol\b/.test(plain)) return undefined;
  const name = label.replace(/\?$/, "");
  const starts = [..."(<:?"].map((next) => `.${plain}`.indexOf(`.${name}${next}`)).filter((index) => index >= 0);
  return isMember && starts.length > 0 ? plain.slice(Math.min(...starts)) : plain;
}
