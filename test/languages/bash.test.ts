import { expect } from "bun:test";
import { project, testWith } from "../support/project.ts";

const FILES = {
  "a.sh":
    "f() {\n  local n=1\n  echo $n\n  h\n}\ng() {\n  local n=2\n  echo $n\n}\nh() {\n  echo $n\n}\nusage() { :; }\nusage\n",
  "b.sh": "n=3\necho $n\nusage() { :; }\nusage\n",
  "c.sh": "source ./b.sh\necho $n\nusage\n",
  "d.sh": "n=4\n",
};

testWith("bash-language-server")(
  "references keep to a name's scope, and a caller's local is a possible use",
  async () => {
    const made = await project(FILES);
    const places = (list = []) => list.map(({ file, line }) => `${file}:${line}`).sort();
    const uses = async (file, line, symbol) => {
      const answer = await made.call({ action: "references", file, line, symbol });
      return { confirmed: places(answer.locations), possible: places(answer.possible) };
    };
    expect(await uses("a.sh", 2, "n")).toEqual({ confirmed: ["a.sh:2", "a.sh:3"], possible: ["a.sh:11"] });
    expect(await uses("b.sh", 1, "n")).toEqual({
      confirmed: ["b.sh:1", "b.sh:2", "c.sh:2"],
      possible: ["a.sh:11", "d.sh:1"],
    });
    for (const symbol of ["n", "$n"])
      expect(await uses("a.sh", 8, symbol)).toEqual({ confirmed: ["a.sh:7", "a.sh:8"], possible: ["a.sh:11"] });
    expect(await uses("c.sh", 3, "usage")).toEqual({ confirmed: ["b.sh:3", "b.sh:4", "c.sh:3"], possible: [] });
  },
);

testWith("bash-language-server")(
  "a local's references hold every way to write it, but not the value it hides",
  async () => {
    const made = await project({
      "a.sh": `n=1\nf() {\n  local -i n="$n"\n  read -r n\n  (( n += 1 ))\n  case $1 in a) echo "\${n:-0}";; esac\n  [[ $n == 1 ]] && cat <<EOF\n$n\nEOF\n}\n`,
    });
    const { locations, possible } = await made.call({ action: "references", file: "a.sh", line: 5, symbol: "n" });
    expect(locations.map(({ line }) => line)).toEqual([3, 4, 5, 6, 7, 8]);
    expect(possible).toMatchObject([{ line: 3 }]);
  },
);

testWith("bash-language-server")("a local's rename stops at a called function that reads it", async () => {
  const made = await project({
    "a.sh": 'show() {\n  echo "$count"\n}\nmain() {\n  local count=1\n  show\n}\nother() {\n  local count=2\n}\nmain\n',
  });
  const rename = { action: "rename", file: "a.sh", line: 5, symbol: "count", new_name: "total" };
  expect((await made.call(rename)).text).toMatch(/^Not applied[\s\S]*a\.sh:2/);
  await made.call({ ...rename, also: "none" });
  expect(made.read("a.sh")).toContain("local total=1\n  show\n}\nother() {\n  local count=2");
});
