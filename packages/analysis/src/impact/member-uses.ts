import { matchesAny } from "../kin/conventions.ts";
import { after } from "../occurrences/text.ts";
import { holds } from "../queries/declared.ts";
import {
  bindingsAround,
  type Certainty,
  type CodeFile,
  isMember,
  outwards,
  type Site,
  type Unit,
  type Use,
  wordOf,
} from "./code-file.ts";
import type { Meanings } from "./meanings.ts";
import type { Survey } from "./survey.ts";
import { memoized } from "./survey.ts";

/** What follows a name in `cart: Cart`, `cart *Cart` and `cart = new Cart()`. */
const TYPE_OF_BINDING =
  /^(?:(?:: *(?:&(?:mut )?)?|\*)?([\w.]+) *[,)=;]|:?= *(?:new |&)?([\w.]+)(?:\([^()]*\)|\{[^{}]*\});?[\r\n])/;

export const isOneOf = (list: string | undefined, name: string): boolean => !!list && matchesAny(list, name);

export function isSelf(survey: Survey, file: CodeFile, receivers: string[]): boolean {
  return receivers.length === 1 && isOneOf(survey.rulesOf(file.path).selves, receivers[0] as string);
}

/** Sorts the places of a member's name by what the syntax shows of their receivers. */
export class MemberUses {
  readonly #survey: Survey;
  readonly #meanings: Meanings;

  constructor(survey: Survey, meanings: Meanings) {
    this.#survey = survey;
    this.#meanings = meanings;
  }

  usesOf(member: Unit): Use[] {
    const uses: Use[] = [];
    for (const site of this.#survey.sitesOf(wordOf(member), member.file.path)) {
      const certainty = this.#judge(member, site);
      if (certainty) uses.push({ site, certainty });
    }
    return uses;
  }

  #judge(member: Unit, site: Site): Certainty | undefined {
    const { file, receivers, form, at } = site;
    const isPrivate = member.declaration.name.startsWith("#");
    if (isPrivate !== (file.source.text[at.start - 1] === "#") || (isPrivate && file.path !== member.file.path))
      return undefined;
    if (form === "string")
      return file.imports.some((imported) => holds(imported.at, at.start)) ? undefined : "possible";
    const type = this.#meanings.typeOf(member);
    if (!receivers) {
      if (form === "label") return member.declaration.role === "value" ? "open" : undefined;
      if (site.holder === type && form !== "import") return "sure";
      if (this.#survey.rulesOf(file.path).hasImplicitReceiver)
        return form === "call" || form === "value" ? "open" : undefined;
      // `const { total } = cart` and `{ ...cart, total }` look alike.
      return /^(?:,[^{}()]*)?\}\s*[=:)]/.test(after(file.written(at))) && form !== "import" ? "open" : undefined;
    }
    const receiver = this.#receiverOf(site);
    if (receiver === "other") return undefined;
    if (type?.declaration.role !== "type") return "open";
    if (!receiver) {
      const declared = this.#declaredTypeOf(site);
      return declared && this.#hasMember(declared, member, false) ? "sure" : "open";
    }
    const isSuper = !!receivers[0]?.startsWith("super");
    const hasIt = this.#hasMember(receiver, member, isSuper);
    const mayBeSubtype = !isSuper && isSelf(this.#survey, file, receivers);
    if (hasIt || (mayBeSubtype && this.#meanings.lineageOf(this.#meanings.heirOf(member) ?? type).types.has(receiver)))
      return "sure";
    // A mixin calls what a sibling brings along, and a trait's method is declared outside the type.
    return hasIt === false ? undefined : "open";
  }

  /** Whether a type gets this very member, and not another of its name. Undefined if it is seen to get neither. */
  #hasMember(heir: Unit, member: Unit, isInherited: boolean): boolean | undefined {
    const type = this.#meanings.typeOf(member) as Unit;
    // The types of an old text are other objects than the disk's.
    const isOwn = ({ file, declaration }: Unit) =>
      file.path === type.file.path && declaration.name === type.declaration.name;
    const declares = (each: Unit) => each.declaration.members.some(({ name }) => name === member.declaration.name);
    const lineage = [...this.#meanings.lineageOf(heir).types].slice(isInherited ? 1 : 0);
    const nearest = lineage.find((each) => isOwn(each) || declares(each));
    return nearest && isOwn(nearest);
  }

  /** The type that a receiver is written with: `Cart()`, or a variable whose every binding has that type or a new value of it. */
  readonly #declaredTypeOf = memoized(({ file, receivers = [], holder, at }: Site): Unit | undefined => {
    const [name = "", deeper] = receivers;
    if (deeper) return undefined;
    if (name.endsWith("()")) return this.#typeNamed(file, name.slice(0, -2), at.start);
    const declared = this.#meanings
      .at(file, [name], at.start)
      .units.filter(({ declaration }) => declaration.role === "value");
    const bindings = [
      ...bindingsAround(file, name, holder),
      ...declared.map(({ file, declaration }) => file.siteAt(declaration.at)),
    ];
    const types = new Set(bindings.map(this.#typeOfBinding));
    return types.size === 1 ? [...types][0] : undefined;
  });

  readonly #typeOfBinding = memoized(({ file, at }: Site) => {
    const written = TYPE_OF_BINDING.exec(after(file.written(at)));
    return written ? this.#typeNamed(file, written[1] ?? written[2] ?? "", at.start) : undefined;
  });

  #typeNamed(file: CodeFile, path: string, offset: number): Unit | undefined {
    return this.#meanings
      .at(file, path.split("."), offset)
      .units.find(({ declaration }) => declaration.role === "type");
  }

  /** The type whose member a site reads, where the syntax shows it. `other` is a module, or something from elsewhere. */
  readonly #receiverOf = memoized(({ file, receivers = [], holder, at }: Site): Unit | "other" | undefined => {
    if (isSelf(this.#survey, file, receivers)) {
      const method = [...outwards(holder)].find(isMember);
      const type = holder.declaration.role === "type" ? holder : method && this.#meanings.typeOf(method);
      return type?.declaration.role === "type" ? type : undefined;
    }
    if (receivers.length === 0 || bindingsAround(file, receivers[0] as string, holder).length > 0) return undefined;
    const { units, modules, isForeign } = this.#meanings.at(file, receivers, at.start);
    if (units.length > 0) return units.find(({ declaration }) => declaration.role === "type");
    // A module that exports one unnamed object has that object's members.
    return modules.length > 0 || (isForeign && receivers.length === 1) ? "other" : undefined;
  });
}
