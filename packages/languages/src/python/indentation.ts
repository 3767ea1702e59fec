import { descendantsIn, type Part } from "#analysis/syntax/edited-part.ts";
import type { SyntaxFault } from "#analysis/syntax/facts.ts";
import type { Grammar } from "#analysis/syntax/grammars.ts";
import type { ParsedFile } from "#analysis/syntax/nodes.ts";
import { Rereading } from "#analysis/syntax/rereading.ts";
import { withoutComments } from "#analysis/syntax/sharing.ts";
import { pythonSeams } from "./seams.ts";

/** A fault of a block may lie anywhere in it, so a file that had one is read whole. */
const FAULTS = new Rereading<SyntaxFault[]>((earlier, fresh) => (earlier.length === 0 ? fresh : undefined));

/** The grammar accepts an empty block, and a statement that is out of line with the others of its block. */
export function indentationFaults(grammar: Grammar, file: ParsedFile): SyntaxFault[] {
  return FAULTS.of({ grammar, seams: pythonSeams }, file, (part) => faultsIn(file, part));
}

function faultsIn({ root, text }: ParsedFile, part: Part): SyntaxFault[] {
  const around = part.holder?.childForFieldName("body") ?? root;
  const faults = [around, ...descendantsIn(part, ["block"])].flatMap((block): SyntaxFault[] => {
    const statements = withoutComments(block.children);
    if (statements.length === 0) {
      return block === root ? [] : [{ offset: block.startIndex, message: "Expected an indented block" }];
    }
    const lines = statements
      .map(({ startIndex: offset, startPosition }) => ({
        offset,
        indent: text.slice(offset - startPosition.column, offset).replaceAll("\f", ""),
      }))
      .filter(({ indent }) => indent.trim() === "");
    const expected = block === root ? "" : lines[0]?.indent;
    const stray = lines.find(({ indent }) => indent !== expected);
    return stray ? [{ offset: stray.offset, message: "The indentation does not match that of its block" }] : [];
  });
  return faults.sort((a, b) => a.offset - b.offset);
}
