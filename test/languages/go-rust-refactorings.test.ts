import { expect } from "bun:test";
import { refactoring, testIn } from "../support/refactoring.ts";

testIn("Go")("Go: a move rewrites imports, and no comment or string that looks like one", async () => {
  const main = (folder) =>
    `\uFEFFpackage main

import (
	/* 😀 :) "example.test/m/old" */
	"fmt"; sum "example.test/m/${folder}"
)

const sample = \`
import "example.test/m/old"
\`

func main() { fmt.Println(sum.Total, sample) }
`.replaceAll("\n", "\r\n");
  const p = await refactoring("Go", { "main.go": main("old"), "old/sum.go": "package sum\n\nconst Total = 1\n" });
  await p.applies(p.move("old", "fresh"), async () => {
    expect(p.read("main.go")).toBe(main("fresh"));
    expect(await p.errors()).toEqual([]);
  });
});

testIn("Rust")("Rust: an alias is renamed whatever comments its `use` holds", async () => {
  const p = await refactoring("Rust", {
    "src/lib.rs": `mod shapes { pub struct Square; }
pub use shapes::{
    // One shape; more to come.
    Square as /* for now */ «Tile»,
};
pub fn make() -> «Tile» { «Tile» }
`,
  });
  await p.renamesFromEveryMark("Tile", "Slab");
});
