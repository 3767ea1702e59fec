import { CompletionItemKind } from "vscode-languageserver-protocol";
import type { Declared } from "#analysis/queries/declared.ts";
import {
  cutsOf,
  identifiersIn,
  type ReadingRules,
  type Snippet,
  type Spelling,
} from "#analysis/queries/reading-rules.ts";

/** The traits that every type has, or nearly. */
const BLANKET_TRAITS = /\(as (Into|TryInto|Any|Borrow|BorrowMut|ToOwned|CloneToUninit)\)/;

/** The common traits that give a type next to nothing beyond what its own `impl` says. */
const PLAIN_TRAITS =
  "Sized PointeeSized MetaSized Send Sync Unpin Copy Clone Debug Display Default Drop Hash PartialEq Eq PartialOrd Ord From TryFrom FromStr FromIterator IntoIterator AsRef AsMut Borrow BorrowMut Deref DerefMut Index IndexMut Serialize Deserialize";

const PRIMITIVE = /^(str|char|bool|[iu](8|16|32|64|128|size)|f32|f64)$/;

const inBlock = (before: string, after: string): Snippet => [`const _: () = { ${before}`, `${after} };`];

export const rustReading: ReadingRules = {
  // A file that no `mod` names is in no crate, so the probe goes at the end of one that is.
  probes(name, { path, text }) {
    const spellings = cutsOf(identifiersIn(name.replace(/^::|!$/g, ""), /::|\./)).flatMap(([front, rest]) => {
      const written = front.join("::");
      // The definition of a primitive type is the empty module that holds its documentation.
      const inside = PRIMITIVE.test(written) ? `let _ = ${written}::` : `use ${written}::`;
      const members = { ofModule: [inBlock(inside, ";")], ofValue: [inBlock(`${written}.`, ";")] };
      const ways = [inBlock(`use ${written}`, " as _;"), inBlock(`let _ = ${written}`, ";")];
      return ways.map((code): Spelling => ({ code, rest, members }));
    });
    return spellings.length > 0 ? [{ path, head: text, spellings }] : [];
  },
  membersSnippet: ({ declaration, parents }) =>
    declaration.role === "value" && parents.every(({ role }) => role === "namespace")
      ? { code: inBlock(`${declaration.name}.`, ";"), after: declaration }
      : undefined,
  signatureOfItem({ label, kind, detail = "" }) {
    if (kind === CompletionItemKind.Interface) return `trait ${label}`;
    if (BLANKET_TRAITS.test(label)) return undefined;
    const [name = label] = label.split(/[ (]/);
    const parameters = detail.indexOf("fn(");
    if (parameters >= 0 && kind !== CompletionItemKind.Field)
      return `${detail.slice(0, parameters)}fn ${name}${detail.slice(parameters + 2)}`;
    return detail && !detail.includes(name) ? `${name}: ${detail}` : name;
  },
  isPublic: (declared) =>
    !declared.file.source.text.startsWith("pub(", declared.declaration.signature.start) &&
    !attributesOf(declared).includes("#[doc(hidden)]"),
  derivedTypes: (type) =>
    attributesOf(type)
      .split("#[derive(")
      .slice(1)
      .flatMap((list) => list.slice(0, list.indexOf(")")).split(","))
      .map((name) => name.trim())
      .filter(Boolean),
  rootTypes: PLAIN_TRAITS.split(" "),
  membersApart: "in blocks",
};

function attributesOf({ file, declaration: { whole, signature } }: Declared): string {
  return file.source.text.slice(whole.start, signature.start);
}
