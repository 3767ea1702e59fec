import type { EntryRules } from "#analysis/impact/rules.ts";
import { matchesAny } from "#analysis/kin/conventions.ts";

/** Any other annotation may have a framework find what it marks. */
const PLAIN_ANNOTATIONS =
  "Deprecated SuppressWarnings SafeVarargs FunctionalInterface Nullable NonNull Nonnull NotNull";

export function javaEntries(): EntryRules {
  return {
    hasImplicitReceiver: true,
    selves: "this super",
    serializesPrivateFields: true,
    protocols:
      "equals hashCode toString clone finalize readObject* writeObject readResolve writeReplace serialVersionUID serialPersistentFields",
    plainBases: "Object Serializable Cloneable *Exception Error",
    isEntryPoint({ file, declaration: { name, whole, at, members } }) {
      const annotations = file.source.text.slice(whole.start, at.start).split("@").slice(1);
      const isMarked = annotations.some((each) => !matchesAny(PLAIN_ANNOTATIONS, each.split(/[\s(]/)[0] ?? ""));
      return isMarked || [name, ...members.map((member) => member.name)].includes("main");
    },
  };
}
