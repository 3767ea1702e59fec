import type { Declaration, Extent } from "#analysis/syntax/facts.ts";
import { regionAt } from "#analysis/syntax/lookup.ts";
import { type SurfaceReader, surfaceWithoutBodies } from "#analysis/syntax/surface.ts";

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
    return surface && { ...surface, seesWholeFolder: outline.declarations.some(mayBeInCycle) };
  };
}
