import { expect, test } from "bun:test";
import { project } from "../support/project.ts";

const WHOLE = "class Cart:\n    def total(self) -> int:\n        return 1\n";
const LACKING = "class Cart: ...\n";

/** The line in `user.py` is evaluated, and not checked, by a question about `amount` or a check of `far.py`. */
async function shop(cart) {
  const p = await project({
    "pyrightconfig.json": '{ "typeCheckingMode": "standard" }',
    "cart.py": cart,
    "user.py": "from cart import Cart\n\namount = Cart().total()\n",
    "far.py": "from user import amount\n\nprint(amount + 1)\n",
    "other.py": "",
  });
  const errorsIn = async (file) => (await p.call({ action: "diagnostics", file })).diagnostics.map(({ file }) => file);
  const evaluations = {
    hover: () => p.call({ action: "hover", file: "user.py", line: 3, symbol: "amount" }),
    "a check of an importer": () => errorsIn("far.py"),
  };
  return { ...p, errorsIn, evaluations };
}

for (const way of ["hover", "a check of an importer"]) {
  test(`an error that pyright met during ${way} is not reported once another file has mended it`, async () => {
    const { write, errorsIn, evaluations } = await shop(LACKING);
    await evaluations[way]();
    write("cart.py", WHOLE);
    expect(await errorsIn("user.py")).toEqual([]);

    expect(await errorsIn("*")).toEqual([]);
    write("cart.py", LACKING);
    await evaluations[way]();
    write("cart.py", WHOLE);
    expect(await errorsIn("user.py")).toEqual([]);

    write("cart.py", LACKING);
    expect(await errorsIn("*")).toEqual(["user.py"]);
    // Any edit makes pyright evaluate anew.
    write("other.py", "value = 1\n");
    write("far.py", "from user import amount\n\nprint(amount + 2)\n");
    await evaluations[way]();
    write("cart.py", WHOLE);
    expect(await errorsIn("*")).toEqual([]);
  });
}

test("an error that pyright meets again after the file's own check is not reported once it is mended", async () => {
  const { write, errorsIn, evaluations } = await shop(WHOLE);
  const interruptions = [
    () => {},
    () => evaluations.hover(),
    async () => {
      write("other.py", "value = 1\n");
      await evaluations.hover();
    },
    // The file is sent again, which makes pyright evaluate anew with no edit between.
    () => errorsIn("far.py"),
  ];
  write("far.py", "from user import amount\n\nprint(amount + 1, missing)\n");
  expect(await errorsIn("far.py")).toEqual(["far.py"]);
  for (const interrupt of interruptions) {
    write("cart.py", LACKING);
    expect(await errorsIn("user.py")).toEqual(["user.py"]);
    await interrupt();
    write("cart.py", WHOLE);
    expect(await errorsIn("user.py")).toEqual([]);
    await errorsIn("other.py");
  }
});
