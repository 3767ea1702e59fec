import type { Declaration, Extent } from "#analysis/syntax/facts.ts";
import { regionAt } from "#analysis/syntax/lookup.ts";
import { Cutter, type SurfaceReader, surfaceWithoutBodies } from "#analysis/syntax/surface.ts";

const ENTRIES = ["main", "init"];

export function goSurface(): SurfaceReader {
  // vet learns from the body of a variadic function whether it wraps Printf, and then checks its callers.
  const isSealed = (signature: string) => !signature.includes("...");
  return (text, _path, outlineOf) => {
    const outline = outlineOf();
    const surface = surfaceWithoutBodies(text, outline, isSealed);
    // A body can close an initialization cycle, which is reported at a variable or a constant of its package.
    const hasCall = ({ start, end }: Extent) =>
      text
        .slice(start, end)
        .split("")
        .some((character, index) => character === "(" && !regionAt(outline.regions, start + index));
    const mayBeInCycle = ({ kind, whole }: Declaration) =>
      kind === "variable" || (kind === "constant" && hasCall(whole));
    if (!surface) return undefined;
    // A method can be used without its name, through an interface. A plain function cannot.
    const functions = outline.declarations.filter(({ kind, name }) => kind === "function" && !ENTRIES.includes(name));
    const cutter = new Cutter(functions.map(({ whole }) => whole));
    const rest = surface.parts.map((part) => ({
      ...part,
      shown: part.shown.flatMap((each) => cutter.remainsOf(each)),
    }));
    const own = functions.map(({ name, whole, signature, body }) => ({
      names: [name],
      shown: [body && isSealed(text.slice(signature.start, signature.end)) ? { ...whole, end: body.start } : whole],
    }));
    return { ...surface, parts: [...rest, ...own], seesWholeFolder: outline.declarations.some(mayBeInCycle) };
  };
}
