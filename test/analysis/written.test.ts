import { expect, test } from "bun:test";
import { hasReceiver, isKeyword } from "#analysis/occurrences/text.ts";
import { Grammars } from "#analysis/syntax/grammars.ts";
import { scriptSyntax } from "#languages/typescript/syntax.ts";

function totalIn(text) {
  const start = text.lastIndexOf("total");
  const { regions } = scriptSyntax(new Grammars()).outline(text, "a.ts");
  return { source: { text }, at: { start, end: start + "total".length }, regions };
}

test("a comment beside a name neither hides how it is written nor passes for code", () => {
  expect(hasReceiver(totalIn("// Adds them up.\ntotal();"))).toBe(false);
  expect(hasReceiver(totalIn("cart. // Any cart\n  /* at all */ total();"))).toBe(true);
  expect(hasReceiver(totalIn("// See cart.total"))).toBe(true);
  expect(isKeyword(totalIn("pay(a, // The sum\n  total /* in cents */ = 1);"))).toBe(true);
});
