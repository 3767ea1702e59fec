import type { Service } from "#lsp-client/servers/service.ts";

/** Whether code in these files may depend on a class's member of this name without spelling it. */
export type UnnamedUseTest = (files: string[]) => (member: string) => boolean;

/** The test of all of these checkers. One that has none may use any member. */
export function testOfCheckers(services: Service[], files: string[]): ReturnType<UnnamedUseTest> {
  const tests = services.map(({ parts }) => parts.checker?.unnamedUseTest?.(files.length));
  return (member) => tests.some((test) => test?.(member) ?? true);
}

/** The members that mean something else after an edit. Types are not known, so each counts for any class. */
export class AlteredMembers {
  readonly names = new Set<string>();
  /** Whether a change to members alone was ever met. */
  wasAsked = false;
  readonly #mayBeUsedUnnamed: (member: string) => boolean;
  readonly #refused = new Set<string>();

  constructor(mayBeUsedUnnamed: (member: string) => boolean) {
    this.#mayBeUsedUnnamed = mayBeUsedUnnamed;
  }

  /** Returns false if their uses cannot be found by name, so that their whole class must count as altered. */
  add(members: string[]): boolean {
    this.wasAsked ||= members.length > 0;
    const refused = members.find(
      (member) => !this.names.has(member) && (this.#refused.has(member) || this.#mayBeUsedUnnamed(member)),
    );
    if (refused) this.#refused.add(refused);
    else for (const member of members) this.names.add(member);
    return !refused;
  }
}
