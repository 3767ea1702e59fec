// What one client's files hold, and so what every answer about them must be.

const SYNTAX = {
  ts: {
    declaration: (name) => [`export function ${name}(value: number): number {`, "  return value + 1;", "}"],
    import: (name, library) => `import { ${name} } from "./${library}";`,
    comment: "// padding",
    use: (name, index) => `export const used${index} = ${name}(${index});`,
    error: 'export const wrong: number = "text";',
  },
  py: {
    declaration: (name) => [`def ${name}(value: int) -> int:`, "    return value + 1"],
    import: (name, library) => `from ${library} import ${name}`,
    comment: "# padding",
    use: (name, index) => `used${index} = ${name}(${index})`,
    error: 'wrong: int = "text"',
  },
};

export const USERS = 4;

/** One function and up to four files that use it. Immutable, so that a call can be judged by the state it began in. */
export class Model {
  constructor({ folder, extension, owner, name = `${folder}_${owner}_0`, padding = 0, users = [] }) {
    Object.assign(this, { folder, extension, owner, name, padding, users });
  }

  with(changes) {
    return new Model({ ...this, ...changes });
  }

  get library() {
    return `${this.folder}/c${this.owner}_lib.${this.extension}`;
  }

  user(index) {
    return `${this.folder}/c${this.owner}_use${index}.${this.extension}`;
  }

  get glob() {
    return `${this.folder}/c${this.owner}_*.${this.extension}`;
  }

  get declaration() {
    return { file: this.library, line: this.padding + 1, symbol: this.name };
  }

  /** Each of its paths with its text, or undefined where there must be no file. */
  get files() {
    const syntax = SYNTAX[this.extension];
    const text = (padding, lines) => `${[...Array(padding).fill(syntax.comment), ...lines].join("\n")}\n`;
    const files = { [this.library]: text(this.padding, syntax.declaration(this.name)) };
    for (let index = 0; index < USERS; index++) {
      const user = this.users[index];
      files[this.user(index)] =
        user &&
        text(user.padding, [
          syntax.import(this.name, `c${this.owner}_lib`),
          ...Array.from({ length: user.uses }, (_, use) => syntax.use(this.name, use)),
          ...(user.isBroken ? [syntax.error] : []),
        ]);
    }
    return files;
  }

  get errors() {
    return this.#linesWith("wrong");
  }

  get references() {
    return this.#linesWith(this.name);
  }

  /** Changes, creates or deletes one file. */
  edited(random) {
    const index = random.below(USERS + 1);
    if (index === USERS) return this.with({ padding: random.below(4) });
    const users = [...this.users];
    const user = { padding: random.below(4), uses: 1 + random.below(3), isBroken: random.below(3) === 0 };
    users[index] = random.below(8) === 0 ? undefined : user;
    return this.with({ users });
  }

  #linesWith(word) {
    return Object.entries(this.files)
      .flatMap(([file, text = ""]) =>
        text.split("\n").flatMap((line, at) => (line.includes(word) ? `${file}:${at + 1}` : [])),
      )
      .sort();
  }
}
