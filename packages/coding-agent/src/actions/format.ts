import type { TextEdit } from "vscode-languageserver-protocol";
import { clientFor, EditPlan } from "../../../lsp-client/src/index.ts";
import type { Answer, Context } from "../answer.ts";
import { namedFile } from "../target/files.ts";
import { write } from "./write.ts";

export function format(context: Context): Promise<Answer> {
  const { call, workspace } = context;
  return write(context, async () => {
    const { path, source } = namedFile(context);
    const client = await clientFor(call, path, "textDocument/formatting", { linters: true });
    const uri = client.documents.open(call, path);
    const indent = /^[ \t]+(?=[^\s*])/m.exec(source.text)?.[0] ?? "  ";
    const options = { insertSpaces: !indent.startsWith("\t"), tabSize: indent.startsWith("\t") ? 4 : indent.length };
    const edits = await client.request<TextEdit[] | null>(call, "textDocument/formatting", {
      textDocument: { uri },
      options,
    });
    const plan = new EditPlan(workspace.root);
    plan.add({ changes: { [uri]: edits ?? [] } });
    return plan.isEmpty
      ? { kind: "unchanged", reason: `${path} is formatted already.` }
      : { kind: "change", label: `formatting of ${path}`, plan };
  });
}
