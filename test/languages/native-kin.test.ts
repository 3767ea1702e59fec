import { expect } from "bun:test";
import { execSync } from "node:child_process";
import { judgedProject } from "../support/kin.ts";
import { folder, project, testWith } from "../support/project.ts";
import { testIn } from "../support/refactoring.ts";

testIn("Go")(
  "a Go rename reaches interfaces, other platforms, build tags and examples",
  async () => {
    const p = await judgedProject(
      "Go",
      {
        "store/store.go": `package store

type Sizer interface{ Size() int }

type File struct{}

func (f File) Size() int { return sep() }

type Level int

func (l Level) String() string { return "high" }

func Open(v any) int {
	if s, ok := v.(Sizer); ok {
		return s.Size()
	}
	return 0
}
`,
        "store/sep_linux.go": "package store\n\nfunc sep() int { return 1 }\n",
        "store/sep_other.go":
          "//go:build !linux\n\npackage store\n\nfunc sep() int { return 2 }\n\nfunc twice() int { return sep() * Open(nil) }\n",
        "store/slow.go":
          "//go:build slow\n\npackage store\n\ntype pair struct{ sep int }\n\nfunc (f File) slow(p pair) int { return sep() + p.sep + f.Size() }\n",
        "store/store_test.go": `package store

import "testing"

func ExampleOpen_empty() { Open(nil) }

func TestAll(t *testing.T) {
	t.Run("Open", func(*testing.T) {})
	t.Run("Size", func(*testing.T) {})
}
`,
        "extra.go": '//go:build slow\n\npackage main\n\nimport db "example.test/m/store"\n\nvar _ = db.Open(nil)\n',
        "main.go": `package main

import (
	"fmt"

	"example.test/m/store"
)

type blob struct{}

func (blob) Size() int { return 7 }

func main() { fmt.Println(store.Open(store.File{}), store.Open(blob{}), store.Level(1)) }
`,
      },
      [
        ["go", "run", "."],
        ["go", "vet", "-tags", "slow", "./..."],
        ["env", "GOOS=windows", "go", "build", "./store"],
      ],
    );
    for (const place of [
      p.at("store/store.go", "sep"),
      p.at("store/store.go", "Open"),
      p.at("store/store.go", "Size", "interface"),
      p.at("main.go", "Size"),
    ]) {
      await p.applies(p.rename(place, "Fresh"), p.stillRuns);
    }
    await p.refuses(p.rename(p.at("store/store.go", "String"), "Label"), /fmt/);
  },
  120_000,
);

testIn("Go")(
  "an unexported Go method takes its interface along, and one with no namesake goes alone",
  async () => {
    const p = await judgedProject(
      "Go",
      {
        "shape.go": "package main\n\ntype shape interface {\n\tarea() int\n}\n",
        "square.go": `package main

type square struct{}

func (square) area() int { return 4 }
func (square) side() int { return 2 }
`,
        "main.go": `package main

func main() {
	if s, ok := any(square{}).(shape); ok {
		println(s.area(), square{}.side())
	} else {
		panic("no shape")
	}
}
`,
      },
      [["go", "run", "."]],
    );
    for (const name of ["area", "side"]) await p.applies(p.rename(p.at("square.go", name), "fresh"), p.stillRuns);
  },
  120_000,
);

testIn("Go")(
  "a Go field holds up a rename only if an encoder sees it, and a method takes all its interfaces along",
  async () => {
    const p = await judgedProject(
      "Go",
      {
        "other.go": '//go:build slow\n\npackage main\n\nimport "io"\n\nvar _ io.Writer\n',
        "main.go": `package main

import (
	"encoding/json"
	"fmt"
)

type Line struct{ Cost int }
type Order struct{ Lines []Line }
type Note struct{ Text string }
type Options struct{ Writer int }

type Short interface{ Say() }
type Long interface{ Say(); Shout() }

func (*Options) Say() {}
func (*Options) Shout() {}
func (*Note) Say()    {}
func (*Note) Shout()  {}

var _, _ Short = &Options{}, &Note{}
var _, _ Long = &Options{}, &Note{}

const Limit = 1

func withJSON(run func()) { run() }

func show(value any) {
	text, _ := json.Marshal(value)
	fmt.Println(string(text), "Limit")
}

func main() {
	order := Order{Lines: []Line{{1}}}
	options := Options{Writer: Limit}
	data := map[string]any{"key": options.Writer}
	data["note"] = Note{"a"}
	for _, key := range []int{1} {
		fmt.Println(key)
	}
	withJSON(func() { fmt.Println(options) })
	show(order)
	show(data)
	show(struct{ Count int }{2})
}
`,
      },
      [["go", "run", "."]],
    );
    for (const name of ["Cost", "Text", "Count"]) await p.refuses(p.rename(p.at("main.go", name), "Fresh"), /encoder/);
    for (const [name, context] of [["Writer"], ["Limit"], ["key", "range"], ["Say", "(*Note)"]])
      await p.applies(p.rename(p.at("main.go", name, context), "Fresh"), p.stillRuns);
  },
  120_000,
);

testIn("Rust")(
  "a Rust rename reaches other features, and names macros, attributes and doc tests",
  async () => {
    const cargo = ["cargo", "run", "-q", "--offline", "--target-dir", folder({}, { git: false }).root];
    const p = await judgedProject(
      "Rust",
      {
        "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n\n[features]\nfast = []\n',
        "src/quick.rs": "pub fn speed() -> u8 { crate::base() + 1 }\n",
        "src/slow.rs": "pub fn speed() -> u8 { 1 }\n",
        "src/main.rs": `#[cfg(feature = "fast")]
mod quick;
#[cfg(not(feature = "fast"))]
mod slow;
#[cfg(feature = "fast")]
use quick::speed;
#[cfg(not(feature = "fast"))]
use slow::speed;

fn base() -> u8 { 3 }
#[cfg(feature = "fast")]
fn mode() -> u8 { base() }
#[cfg(not(feature = "fast"))]
fn mode() -> u8 { 0 }

trait Named { fn label(&self) -> u8; }
struct Car;
#[cfg(not(feature = "fast"))]
impl Named for Car { fn label(&self) -> u8 { 1 } }
#[cfg(feature = "fast")]
impl Named for Car { fn label(&self) -> u8 { 2 } }

/// Gives a seed.
/// \`\`\`
/// seed();
/// \`\`\`
/// \`\`\`text
/// seed again
/// \`\`\`
fn seed() -> u8 { 4 }
macro_rules! sow { ($seed:expr) => { $seed + seed() }; }
#[cfg_attr(any(), serde(default = "Config::seed", rename = "seed"))]
struct Config;
impl Config { fn new() -> Self { Config } }
#[cfg(feature = "fast")]
fn _spare() -> String { String::new() }
impl Default for Config { fn default() -> Self { Config } }

fn main() { let _ = Config::new(); println!("{} {} {} {} {}", speed(), mode(), base(), Car.label(), sow!(1)); }
`,
      },
      [cargo, [...cargo, "--features", "fast"]],
    );
    for (const place of [
      p.at("src/slow.rs", "speed"),
      p.at("src/main.rs", "base"),
      p.at("src/main.rs", "mode", "{ 0 }"),
      p.at("src/main.rs", "label"),
      p.at("src/main.rs", "new"),
    ]) {
      await p.applies(p.rename(place, "fresh"), p.stillRuns);
    }
    await p.refuses(p.rename(p.at("src/main.rs", "default", "impl Default"), "fresh"), /dependency/);
    const possible = await p.possibleUses(p.at("src/main.rs", "seed", "fn seed"), "fresh");
    expect(possible.map((line) => line.slice(0, 11)).sort()).toEqual(["#[cfg_attr(", "/// seed();", "macro_rules"]);
  },
  120_000,
);

testIn("C")("a C rename reaches the other branch of an #if, and names a macro's body", async () => {
  const program = `${folder({}, { git: false }).root}/a.out`;
  const run = (...flags) => [
    "sh",
    "-c",
    `cc -Werror=implicit-function-declaration ${flags} main.c -o "$0" && "$0"`,
    program,
  ];
  const p = await judgedProject(
    "C",
    {
      "main.c": `#include <stdio.h>
#ifdef WIDE
static int width(void) { return 2; }
#else
static int width(void) { return 1; }
#endif
static int pick(int n) { return n; }
static int on_open(void) { return 5; }
#define FIRST pick(1)
#define TWICE(width) (width * 2)
#define FIRE(event) on_##event()
int main(void) { printf("%d %d %d\\n", TWICE(width()), FIRST, FIRE(open)); }
`,
    },
    [run(), run("-DWIDE")],
  );
  await p.applies(p.rename(p.at("main.c", "width", "return 1"), "fresh"), p.stillRuns);
  expect(await p.possibleUses(p.at("main.c", "pick"), "fresh")).toEqual(["#define FIRST pick(1)"]);
  await p.applies(p.rename(p.at("main.c", "pick"), "fresh", { also: "uses" }), p.stillRuns);
  expect(await p.possibleUses(p.at("main.c", "on_open"), "fresh")).toEqual(["#define FIRE(event) on_##event()"]);
});

testWith("c++", "clangd")(
  "members that one C++ template calls are renamed together, and an overload stays",
  async () => {
    const p = await project({
      "shape.h":
        "struct Square { int area() const; };\nstruct Dot { int area() const { return 0; } };\nint wide(unsigned int);\nint wide(unsigned long);\n",
      "main.cpp": `#include "shape.h"
int Square::area() const { return 4; }
int wide(unsigned int) { return 1; }
int wide(unsigned long) { return 2; }
template <class T> int measure(const T& shape) { return shape.area(); }
int main() { return measure(Square{}) + measure(Dot{}) + wide(1u) + wide(1ul) - 7; }
`,
    });
    p.write(
      "compile_commands.json",
      JSON.stringify([{ directory: p.root, file: "main.cpp", command: "c++ -c main.cpp" }]),
    );
    const rename = { action: "rename", file: "main.cpp", line: 2, symbol: "area", new_name: "size" };
    expect((await p.call(rename)).text).toStartWith("Applied");
    expect((await p.call({ ...rename, line: 3, symbol: "wide", new_name: "narrow" })).text).toStartWith("Applied");
    expect(p.read("shape.h")).toContain("int narrow(unsigned int);\nint wide(unsigned long);");
    execSync("c++ main.cpp -o program && ./program", { cwd: p.root });
  },
);

testWith("jdtls")(
  "Java's reflection and bean properties are possible uses",
  async () => {
    const p = await project({
      "Cart.java": `public class Cart {
  public int getTotal() { int total = 1; return total; }
  public void onOpen() {}
  void fire(String event) throws Exception { getClass().getMethod("on" + event).invoke(this); }
}
`,
      "cart.jsp": `<p>\${cart.total}</p>\n`,
    });
    const possibleUses = async (symbol) =>
      (await p.call({ action: "references", file: "Cart.java", symbol, timeout: 120 })).possible;
    expect(await possibleUses("onOpen")).toMatchObject([{ file: "Cart.java", line: 4 }]);
    expect(await possibleUses("getTotal")).toMatchObject([{ file: "cart.jsp", line: 1 }]);
  },
  150_000,
);
