const cut = (text, extent) => extent && text.slice(extent.start, extent.end);

/** One line an import: `specifier: names`, with `* as alias` for the whole module. */
export function importLines({ imports }) {
  return imports.map(({ specifier, names, alias, isReexport }) => {
    const taken = names.map((one) => (one.alias ? `${one.name} as ${one.alias.name}` : one.name));
    if (alias) taken.push(`* as ${alias.name}`);
    return `${isReexport ? "export " : ""}${specifier}${taken.length > 0 ? `: ${taken.join(", ")}` : ""}`;
  });
}

/** One line a declaration, indented by depth. `+` marks what is exported. */
export function outlineLines(declarations, indent = "") {
  return declarations.flatMap(({ kind, name, owner = [], isExported, exportedAs, bases, members }) => [
    `${indent}${isExported ? "+" : ""}${kind} ${[...owner, name].join(".")}` +
      (exportedAs ? ` as ${exportedAs.join(", ")}` : "") +
      (bases ? ` < ${bases.map((base) => base.name).join(", ")}` : ""),
    ...outlineLines(members, `${indent}  `),
  ]);
}

export function flattened(declarations) {
  return declarations.flatMap((declaration) => [declaration, ...flattened(declaration.members)]);
}

export function partsOf(text, { doc, whole, signature, body }) {
  return { doc: cut(text, doc), whole: cut(text, whole), signature: cut(text, signature), body: cut(text, body) };
}

export function regionTexts(text, { regions }) {
  return regions.map((region) => `${region.kind} ${cut(text, region)}`);
}

export const textAt = cut;
