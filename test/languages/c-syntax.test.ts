import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { Grammars } from "#analysis/syntax/grammars.ts";
import { cSyntax } from "#languages/c/syntax.ts";
import { folder, testWith } from "../support/project.ts";
import { flattened, outlineLines, partsOf, regionTexts, textAt } from "../support/script-facts.ts";

const grammars = new Grammars();
await grammars.ready();
const { links, outline } = cSyntax(grammars);

function check(path, text, expected, { isClean = true } = {}) {
  for (const saved of [text, text.replaceAll("\n", "\r\n")]) {
    const found = outline(saved, path);
    expect(outlineLines(found.declarations)).toEqual(expected);
    expect(found.isClean).toBe(isClean);
    for (const { name, at } of flattened(found.declarations)) expect(textAt(saved, at)).toBe(name);
  }
}

function parts(path, text, name) {
  const declarations = flattened(outline(text, path).declarations);
  return partsOf(
    text,
    declarations.find((declaration) => declaration.name === name),
  );
}

test("C declares a name with each declarator, however deep", () => {
  const text = `/* é𝒳 */ static int count, *cursor = 0;
int (*pick(int n))(void), (*handler)(int);
int old(a) int a; { int local; int inner(void); return a; }
static long __stdcall entry(void *);
typedef struct Point { int x, y; union { int tag; }; struct { int z; } depth; } Point;
typedef struct { int size; } Buffer, *Handle;
enum { FIRST,
#define FIRST FIRST
  SECOND = 2 };
struct Opaque;
#define MAX(a, b) ((a) > (b) ? \\
  (a) : (b))
`;
  check("a.c", text, [
    ...["variable count", "variable cursor", "+function pick", "+variable handler", "+function old", "function entry"],
    ...["typedef Point < Point", "struct Point", "  +field x", "  +field y", "  +field tag", "  +field depth"],
    ...["    +field z", "struct Buffer", "  +field size", "typedef Handle"],
    ...["enumerator FIRST", "macro FIRST", "enumerator SECOND", "macro MAX"],
  ]);
});

test("a header is read as C or as C++, whichever it is", () => {
  const c = "struct class { int new; };\nint delete(int template, int this);\n";
  for (const path of ["a.c", "a.h"]) {
    const found = outline(c, path);
    expect(flattened(found.declarations).map(({ name }) => name)).toEqual(["class", "new", "delete"]);
    expect(found.isClean).toBe(true);
  }
  check("a.h", "namespace a { int x; }\nclass B { int y; };\n", [
    "+namespace a",
    "  +variable x",
    "+class B",
    "  field y",
  ]);
});

test("C++ has scopes, templates, special members and definitions outside their class", () => {
  const text = `namespace geo::flat {
template <class T> class Shape : public core::Base<T>, Named {
  int hidden;
public:
  Shape();
  ~Shape() = default;
  explicit operator bool() const;
  Shape &operator=(const Shape &) = delete;
  virtual double area() const = 0;
  template <class U> U as();
  using Id = core::Id;
  friend class Other;
  friend void swap(Shape &, Shape &) {}
};
template <class T> double Shape<T>::area() const { Guard lock(mutex); return 0; }
enum class Kind { Round };
}
namespace { auto unseen = [] { int local; }; }
int geo::flat::total = 0;
template <class T> concept Sized = true;
extern "C" int plain(void);
`;
  check("a.hpp", text, [
    ...["+namespace geo.flat", "  +class Shape < core::Base, Named", "    field hidden", "    +constructor Shape"],
    ...["    +destructor ~Shape", "    +method operator bool", "    +method operator=", "    +method area"],
    ...["    +method as", "    +type alias Id < core::Id", "    +function swap", "  +method Shape.area"],
    ...["  +enum Kind", "    +enumerator Round", "+variable unseen", "+field geo.flat.total", "+concept Sized"],
    "+function plain",
  ]);
  expect(outlineLines(outline("namespace { int a; }\nint b;", "a.cpp").declarations)).toEqual([
    "variable a",
    "+variable b",
  ]);
});

test("a declaration's parts are exact", () => {
  const text = `int before; // Not a doc.
/// Boxes it.
template <class T>
struct Box { T value{}; };

// The limit.
#define LIMIT 10 /* } */ + 1 // Trailing.
template <class T> template <class U>
U Box<T>::as() const { return "}"; }
`;
  expect(parts("a.cpp", text, "Box")).toEqual({
    doc: "/// Boxes it.",
    whole: "template <class T>\nstruct Box { T value{}; };",
    signature: "template <class T>\nstruct Box",
    body: "{ T value{}; }",
  });
  expect(parts("a.cpp", text, "value")).toEqual({ whole: "T value{};", signature: "T value" });
  expect(parts("a.cpp", text, "LIMIT")).toEqual({
    doc: "// The limit.",
    whole: "#define LIMIT 10 /* } */ + 1",
    signature: "#define LIMIT",
  });
  expect(parts("a.cpp", text, "as")).toMatchObject({
    signature: "template <class T> template <class U>\nU Box<T>::as() const",
    body: '{ return "}"; }',
  });
});

test("every branch of a conditional declares, but for dead code and a rival opening", () => {
  const guarded = `#ifdef __cplusplus
extern "C" {
#endif
#if WIDE
long size;
#else
int size;
#endif
#if 0
This isn't code {
#endif
#ifdef __cplusplus
}
#endif
`;
  check("a.h", guarded, ["+variable size", "+variable size"]);
  const rivals = "#if A\nint f(int a) {\n#else\nint f(void) {\n#endif\n  return 0;\n}\nint after;\n";
  check("a.c", rivals, ["+function f", "+variable after"], { isClean: false });
});

test("macros around declarations hide none, and the outline says that it guessed", () => {
  const text = `#include "api.h"
__BEGIN_DECLS
API int open_it(FILE const *file) NOTHROW NONNULL((1));
DWORD WINAPI run(void);
BOOL
is_ready(void);
class API Window : public Base {
  Q_OBJECT
public:
  int width GUARDED_BY(lock);
};
TEST(Window, Opens) { int local; }
__END_DECLS
`;
  const functions = ["+function open_it", "+function run", "+function is_ready"];
  check("a.h", text, [...functions, "+class Window < Base", "  +field width"], { isClean: false });
  expect(parts("a.h", text, "run")).toEqual({ whole: "DWORD WINAPI run(void);", signature: "DWORD WINAPI run(void);" });
  expect(outline(text, "a.h").macros.map((call) => textAt(text, call))).toContain("TEST(Window, Opens) { int local; }");
  expect(links(text, "a.h")).toMatchObject({ imports: [{ specifier: "api.h" }], isClean: true });
  check("a.h", "class API Plain { int x; };", ["+class Plain", "  field x"], { isClean: false });
});

test("strings and comments are found inside directives too", () => {
  const text = `#define URL "http://a" /* b */ // c \\
continued
auto s = R"x()" // )x"; int n = 1'000; char q = '"'; // d
#error don't
`;
  expect(regionTexts(text, outline(text, "a.cpp"))).toEqual([
    ...['string "http://a"', "comment /* b */", "comment // c \\\ncontinued"],
    ...['string R"x()" // )x"', `string '"'`, "comment // d"],
  ]);
});

test("includes are certain unless a macro or a module names the file", () => {
  const text = '#if A\n#  include <sys/a.h> // b\n#endif\n#import "b.h"\n#include_next <c.h>\nint broken( {\n';
  const { imports, isClean } = links(text, "a.c");
  expect(imports.map(({ specifier, at, statement }) => [specifier, textAt(text, at), textAt(text, statement)])).toEqual(
    [
      ["sys/a.h", "sys/a.h", "#  include <sys/a.h>"],
      ["b.h", "b.h", '#import "b.h"'],
      ["c.h", "c.h", "#include_next <c.h>"],
    ],
  );
  expect(isClean).toBe(true);
  for (const unsure of ["#include HEADER", "import shapes;", "export module a;", "/* open", '#inc\\\nlude "a.h"']) {
    expect(links(unsure, "a.cpp").isClean).toBe(false);
  }
});

testWith("g++")("the includes are those that the compiler finds, among comments, strings and continued lines", () => {
  const pieces = [
    ...["/* a */", "/* a\n", "*/", "// b", "// b \\\n", "\n", "\r\n", "\\\n", " ", "x", '"/*"', "'\"'", "1'0"],
    ...['R"(\n', ')"', '"\\\\"', "\n#define A "],
  ];
  const line = fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((found) => found.join(" "));
  const directive = fc.constantFrom('#include "H"', "%: /**/ include \\\n <H>", '\n#include"H"// c');
  const file = fc.array(fc.tuple(line, directive), { minLength: 6, maxLength: 6 });
  const texts = fc
    .sample(file, { seed: 1, numRuns: 150 })
    .map((rows) => `${rows.map(([a, b], row) => `${a}${b.replace("H", `h${row}.h`)}\n`).join("")}\n)"\n*/\n`);
  const made = folder(Object.fromEntries(texts.map((text, index) => [`${index}.cpp`, text])), { git: false });
  const compared = [];
  for (const [index, text] of texts.entries()) {
    let rule = "";
    try {
      const options = { cwd: made.root, encoding: "utf8", stdio: "pipe" };
      rule = execFileSync("g++", ["-std=c++17", "-M", "-MG", "-nostdinc", "-I.", "-w", `${index}.cpp`], options);
    } catch {
      continue;
    }
    compared.push(text);
    expect([text, links(text, "a.cpp").imports.map(({ specifier }) => specifier)]).toEqual([
      text,
      rule.match(/h\d\.h/g) ?? [],
    ]);
  }
  expect(compared.length).toBeGreaterThan(100);
});
