import type { Possible, UseRules, UseSearch, Verdict } from "#analysis/occurrences/rules.ts";
import { pacer } from "#analysis/pacing.ts";
import { askRename, locate } from "#analysis/queries/ask.ts";
import { groupBy } from "#lsp-client/collections.ts";
import { covers, type Span, spanKey, textEditsOf } from "#lsp-client/protocol/places.ts";
import { type Binding, bindingAt } from "./bindings.ts";

interface Use extends Binding {
  span: Span;
}

const THROUGH_CALLER: Verdict = { kind: "convention", detail: "a function sees its callers' locals" };
const UNLINKED: Verdict = { kind: "convention", detail: "no `source` is known to link the two scripts" };

/** bash-language-server 5.8 gives every variable and function of a name as its references, whatever their scope. */
export function bashUses(search: UseSearch): UseRules {
  const verdicts = new Map<string, Verdict>();
  let possible: Possible[] | undefined;
  const trueReferences = async (hits: Span[]) => {
    const uses = await usesAt(search, hits);
    const own = uses.find(({ span }) => covers([span], search.at));
    if (!own) return hits;
    const ofUnscoped = own.kind === "local" ? undefined : await byFile(search, own, uses);
    for (const use of uses) verdicts.set(spanKey(use.span), byScope(own, use) ?? ofUnscoped?.(use) ?? "confirmed");
    possible = hits.flatMap((hit) => {
      const reason = verdicts.get(spanKey(hit));
      return typeof reason === "object" ? { ...hit, reason } : [];
    });
    return hits.filter((hit) => (verdicts.get(spanKey(hit)) ?? "confirmed") === "confirmed");
  };
  return {
    trueReferences,
    // The search of the text takes `$n` for another word than `n`, so the possible uses are all given here.
    async hiddenUses() {
      // A rename has not asked for the references.
      if (!possible) await trueReferences(await locate(search.client, search.call, "references", search.at));
      return possible ?? [];
    },
    judge: (occurrence) => (verdicts.has(spanKey(occurrence)) ? "other" : undefined),
  };
}

async function usesAt({ call, client, code, name }: UseSearch, hits: Span[]): Promise<Use[]> {
  await code.grammars.ready();
  const pause = pacer(call);
  const uses: Use[][] = [];
  for (const [path, spans] of groupBy(hits, (hit) => hit.path)) {
    await pause();
    const source = client.service.sources.read(path);
    if (!source) continue;
    const offsetOf = ({ range }: Span) => source.document.offsetAt(range.start);
    uses.push(
      code.grammars
        .get("bash")
        .parse(source.text, (root) => spans.map((span) => ({ span, ...bindingAt(root, offsetOf(span), name) }))),
    );
  }
  return uses.flat();
}

/** Undefined where both are functions, or neither variable is a local. */
function byScope(own: Use, use: Use): Verdict | undefined {
  if ((own.kind === "function") !== (use.kind === "function")) return "other";
  const [local, other] = own.kind === "local" ? [own, use] : [use, own];
  if (local.kind !== "local") return undefined;
  const isSameFile = own.span.path === use.span.path;
  if (other.kind === "local") return isSameFile && own.owner === use.owner ? "confirmed" : "other";
  return other.kind === "free" || (local.isSeenBySourced && !isSameFile) ? THROUGH_CALLER : "other";
}

/** Where several scripts define a name, the server's rename shows which of them `source` links. */
async function byFile({ call, client, at }: UseSearch, own: Use, uses: Use[]): Promise<(use: Use) => Verdict> {
  const defining = new Set(uses.filter((use) => use.defines && !byScope(own, use)).map(({ span }) => span.path));
  if (defining.size < 2) return () => "confirmed";
  const renamed = textEditsOf(await askRename(client, call, at, "renamed"));
  const linked = new Set([at.path, ...renamed.map(({ path }) => path)]);
  return ({ kind, span: { path } }) => {
    if (linked.has(path)) return "confirmed";
    // A variable can also pass through the environment.
    return kind === "function" && defining.has(path) ? "other" : UNLINKED;
  };
}
