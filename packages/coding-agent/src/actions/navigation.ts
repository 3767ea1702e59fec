import type { Hover } from "vscode-languageserver-protocol";
import {
  askAt,
  askEverywhere,
  clientFor,
  isDependency,
  locate,
  type Mention,
  type Span,
  uniqueBy,
} from "../../../lsp-client/src/index.ts";
import type { Answer, Context } from "../answer.ts";
import { resolveTarget } from "../target/target.ts";
import { withLines, withSignature } from "./located.ts";

function jump(method: string, noun: string) {
  return async (context: Context): Promise<Answer> => {
    const target = await resolveTarget(context);
    const client = await clientFor(context.call, target.path, method);
    const all = withLines(context, await locate(client, context.call, method, target));
    const isForeign = ({ path }: Span) => isDependency(context.workspace.root, path);
    // A library can reopen one declaration in many files, as the standard one does for Array.
    const found = [
      ...all.filter((span) => !isForeign(span)),
      ...uniqueBy(all.filter(isForeign), ({ path, line }) => line || path),
    ];
    return {
      kind: "locations",
      noun,
      subject: target.name,
      locations: found.map((located) => withSignature(context, located)),
    };
  };
}

export async function searchEverywhere({ call }: Context, target: Mention, method: string): Promise<Span[]> {
  const client = await clientFor(call, target.path, method);
  const replies = await askEverywhere(client, call, target, {
    ask: (asked, at) => locate(asked, call, method, at),
    spansOf: (spans) => spans,
  });
  return replies.flat();
}

function search(method: string, noun: string) {
  return async (context: Context): Promise<Answer> => {
    const target = await resolveTarget(context);
    return {
      kind: "locations",
      noun,
      subject: target.name,
      locations: withLines(context, await searchEverywhere(context, target, method)),
    };
  };
}

export const definition = jump("textDocument/definition", "definition");
export const typeDefinition = jump("textDocument/typeDefinition", "type definition");
export const references = search("textDocument/references", "reference");
export const implementation = search("textDocument/implementation", "implementation");

export async function hover(context: Context): Promise<Answer> {
  const target = await resolveTarget(context);
  const client = await clientFor(context.call, target.path, "textDocument/hover");
  const reply = await askAt<Hover | null>(client, context.call, "textDocument/hover", target);
  const parts = [reply?.contents ?? []].flat().map((part) => {
    if (typeof part === "string") return part;
    if (typeof part.value !== "string") throw new TypeError("a hover has no text");
    return "language" in part || part.kind === "plaintext" ? `\`\`\`\n${part.value}\n\`\`\`` : part.value;
  });
  return { kind: "hover", subject: target.name, text: parts.join("\n") };
}
