// The syntax of Java, C#, Ruby and PHP.
import { describe, expect, test } from "bun:test";
import { Grammars } from "#analysis/syntax/grammars.ts";
import { csharpSyntax } from "#languages/csharp/syntax.ts";
import { javaSyntax } from "#languages/java/syntax.ts";
import { phpSyntax } from "#languages/php/syntax.ts";
import { rubySyntax } from "#languages/ruby/syntax.ts";
import { flattened, importLines, outlineLines, partsOf, regionTexts, textAt } from "../support/script-facts.ts";

const grammars = new Grammars();
await grammars.ready();

/** `expected` has the outline as indented lines, the parts of some declarations, and a text that is broken. */
function check(syntax, path, text, { lines, namespace, parts, regions, broken }) {
  const outline = syntax.outline(text, path);
  const named = (name) => flattened(outline.declarations).find((declaration) => declaration.name === name);

  test("declarations, with either line end", () => {
    for (const saved of [text, text.replaceAll("\n", "\r\n")]) {
      const found = syntax.outline(saved, path);
      expect(outlineLines(found.declarations).join("\n")).toBe(lines);
      expect([found.isClean, found.namespace]).toEqual([true, namespace]);
      for (const { name, at } of flattened(found.declarations)) expect(textAt(saved, at)).toBe(name);
    }
  });
  test("their parts", () => {
    for (const [name, expected] of Object.entries(parts)) expect(partsOf(text, named(name))).toEqual(expected);
  });
  test("strings and comments", () => expect(regionTexts(text, outline)).toEqual(regions));
  test("a syntax error is owned up to", () => {
    expect([syntax.outline(broken, path).isClean, syntax.links(broken, path).isClean]).toEqual([false, false]);
  });
}

describe("Java", () => {
  const text = `package shop.cart;
import java.util.List;
import java.util.*;
import static shop.Tax.rate;
import static shop . Tax.*;

public class Cart<T> extends base.Bag<T> implements Sized, Cloneable {
  private int count = 0, sizes[];
  Runnable task = new Runnable() { int runs; public void run() {} };
  static { int local; new Thread() { public void start() {} }; }
  Cart() {}
  /** Sums é𝒳. */
  @Override
  public <N> N total(@Named("}") N start) throws Error { class Sum {} int local; return start; }
  enum State { @Old OPEN('o') { void close() {} }, PAID }
  record Line(int amount, String... notes) implements Sized { Line {} }
  interface Sized extends Comparable<Sized> { int NONE = 0; int size(); }
  @interface Old { int since() default 1; }
}
`;
  check(javaSyntax(grammars), "Cart.java", text, {
    namespace: ["shop", "cart"],
    lines: `+class Cart < base.Bag, Sized, Cloneable
  field count
  field sizes
  +field task
    method run
  +constructor Cart
  +method total
    class Sum
  +enum State
    +enum constant OPEN
      +method close
    +enum constant PAID
  +record Line < Sized
    +component amount
    +component notes
    +constructor Line
  +interface Sized < Comparable
    +field NONE
    +method size
  +annotation Old
    +method since`,
    parts: {
      count: { whole: "private int count = 0, sizes[];", signature: "private int count" },
      total: {
        doc: "/** Sums é𝒳. */",
        whole: `@Override\n  public <N> N total(@Named("}") N start) throws Error { class Sum {} int local; return start; }`,
        signature: 'public <N> N total(@Named("}") N start) throws Error',
        body: "{ class Sum {} int local; return start; }",
      },
      OPEN: { whole: "@Old OPEN('o') { void close() {} }", signature: "OPEN('o')", body: "{ void close() {} }" },
    },
    regions: ["comment /** Sums é𝒳. */", 'string "}"', "string 'o'"],
    broken: "class A { void f( }",
  });

  test("imports", () => {
    const links = javaSyntax(grammars).links(text, "Cart.java");
    expect(importLines(links)).toEqual(["java.util.List", "java.util: *", "shop.Tax: rate", "shop.Tax: *"]);
    expect(textAt(text, links.imports[2].statement)).toBe("import static shop.Tax.rate;");
  });
});

describe("C#", () => {
  const text = `namespace Shop.Carts;

public record Cart(int Id) : Bag<int>(Id), ISized {
  const int Min = 1, Max = 2;
  public int Count { get; set; } = 3;
  public event Handler Changed;
  ~Cart() {}
  public static Cart operator +(Cart a, Cart b) => a;
  int this[int index] => 1;
  /// <summary>Names it.</summary>
  [Pure]
  internal string Label() { int Twice() => 2; var local = 'c'; return $"a{Id + "b"}" + @"\\"; }
}
enum State { Open = 1 }
interface ISized { int Size(); }
delegate void Handler();
`;
  check(csharpSyntax(grammars), "Cart.cs", text, {
    namespace: ["Shop", "Carts"],
    lines: `+record Cart < Bag, ISized
  +property Id
  field Min
  field Max
  +property Count
  +event Changed
  finalizer ~Cart
  +operator operator +
  indexer this
  +method Label
    function Twice
+enum State
  +enum member Open
+interface ISized
  +method Size
+delegate Handler`,
    parts: {
      Count: { whole: "public int Count { get; set; } = 3;", signature: "public int Count", body: "{ get; set; }" },
      Label: {
        doc: "/// <summary>Names it.</summary>",
        whole: expect.stringMatching(/^\[Pure\]\n.*; }$/),
        signature: "internal string Label()",
        body: expect.stringMatching(/^{ int Twice.*; }$/),
      },
    },
    regions: [
      "comment /// <summary>Names it.</summary>",
      "string 'c'",
      'string $"a',
      'string "b"',
      'string "',
      'string @"\\"',
    ],
    broken: "class A { void F( }",
  });
});

describe("Ruby", () => {
  const text = `# frozen_string_literal: true
module Shop::Carts
  class Cart < Base::Bag
    include Sized
    LIMIT = 10
    attr_reader :items, :owner
    def self.empty; end
    class << self
      def load = new
    end
    # Names it.
    def label(prefix)
      local = 1
      @label = "a#{prefix}b"
    end
    alias title label
    private def secret; end
    private
    def <=>(other) = 0
  end
end
`;
  check(rubySyntax(grammars), "cart.rb", text, {
    lines: `+module Shop.Carts
  +class Cart < Base::Bag, Sized
    +constant LIMIT
    +attribute items
    +attribute owner
    +singleton method empty
    +singleton method load
    +method label
    variable @label
    +alias title
    method secret
    method <=>`,
    parts: {
      Carts: {
        whole: text.slice(text.indexOf("module"), -1),
        signature: "module Shop::Carts",
        body: expect.any(String),
      },
      secret: { whole: "private def secret; end", signature: "private def secret" },
      label: {
        doc: "# Names it.",
        whole: 'def label(prefix)\n      local = 1\n      @label = "a#{prefix}b"\n    end',
        signature: "def label(prefix)",
        body: 'local = 1\n      @label = "a#{prefix}b"',
      },
    },
    regions: [
      ...["comment # frozen_string_literal: true", "string :items", "string :owner", "comment # Names it."],
      ...['string "a', 'string b"'],
    ],
    broken: "class A\n  def f(\nend",
  });
});

describe("PHP", () => {
  const text = `<p>é</p><?php
namespace Shop\\Carts;
define('DEBUG', true);

final class Cart extends \\Base\\Bag implements Sized {
  use Counts;
  const MIN = 1, MAX = 2;
  public array $items = [], $notes;
  public function __construct(private int $id) {}
  /** Names it. */
  #[Pure]
  private function label($prefix): string { $local = 1; return "a $prefix b"; }
}
enum State: int { case Open = 1; }
interface Sized { function size(); }
trait Counts {}
function cart() {}
$spy = new class { function call() {} };
`;
  check(phpSyntax(grammars), "Cart.php", text, {
    namespace: ["Shop", "Carts"],
    lines: `+constant DEBUG
+class Cart < \\Base\\Bag, Sized, Counts
  +constant MIN
  +constant MAX
  +property items
  +property notes
  +constructor __construct
  property id
  method label
+enum State
  +case Open
+interface Sized
  +method size
+trait Counts
+function cart`,
    parts: {
      items: { whole: "public array $items = [], $notes;", signature: "public array $items" },
      label: {
        doc: "/** Names it. */",
        whole: '#[Pure]\n  private function label($prefix): string { $local = 1; return "a $prefix b"; }',
        signature: "private function label($prefix): string",
        body: '{ $local = 1; return "a $prefix b"; }',
      },
    },
    regions: ["string <p>é</p>", "string 'DEBUG'", "comment /** Names it. */", 'string "a ', 'string  b"'],
    broken: "<?php class A { function f( }",
  });
});
