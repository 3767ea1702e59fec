import { expect } from "bun:test";
import { project, testWith } from "../support/project.ts";

const importing = (rest) => `package shop\n\nimport "example.com/shop/gone"\n\n${rest}\n`;
const ADVISED = 'package shop\n\nimport "fmt"\n\nfunc Show() { fmt.Printf("%d", "text") }\n';

/** The first report of a new server, which may come from its pushes, and a later one, which is pulled. */
async function reports(files) {
  const { call } = await project({ "go.mod": "module example.com/shop\n\ngo 1.21\n", ...files });
  const ask = async () => {
    const { certainty, diagnostics } = await call({ action: "diagnostics", file: "b.go" });
    return [certainty, ...diagnostics.map(({ line, severity }) => `${line} ${severity}`)];
  };
  return [await ask(), await ask()];
}

testWith("go", "gopls")("the first report of a Go file says what a later one does", async () => {
  const unreachable = 'var size int = "text"\nvar _ = gone.B\n\nfunc Late() {\n\treturn\n\tprintln()\n}';
  const errors = ["complete", "3 error", "5 error"];
  expect(await reports({ "a.go": importing("var _ = gone.A"), "b.go": importing(unreachable) })).toEqual([
    errors,
    errors,
  ]);
  for (const absent of ["nosuch", "text", "syscall/js"]) {
    const file = `package shop\n\nimport _ "${absent}"\n`;
    expect((await reports({ "a.go": file, "b.go": file }))[1], absent).toContain("3 error");
  }
  const advice = ["complete", "5 warning"];
  expect(await reports({ "b.go": ADVISED })).toEqual([advice, advice]);
});
