/** Reads `crate::shop::Cart`, `my-shop::Cart`, `<Cart as Display>::fmt` and `total!`. */
export function plainName(qualified: string): string {
  return qualified
    .replace(/^crate::/, "")
    .replace(/^[\w-]+(?=::)/, (crate) => crate.replaceAll("-", "_"))
    .replace(/^<(?:\w+::)*(\w+)\S* as (?:\w+::)*(\w+)\S*>(?=::)/, "$1($2)")
    .replace(/(?<=\w)!$/, "(macro_rules)");
}
