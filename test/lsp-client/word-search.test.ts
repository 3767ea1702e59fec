import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { Disk } from "#lsp-client/files/disk.ts";
import { offsetsOfWord, Sources } from "#lsp-client/files/sources.ts";
import { WordSearch } from "#lsp-client/files/word-search.ts";
import { folder } from "../support/project.ts";

async function indexed(files) {
  const made = folder(files, { git: false });
  const disk = new Disk(made.root, process.env);
  made.onClose(() => disk.close());
  await disk.sync();
  return { ...made, disk };
}

test("a search finds what reading every file finds, as files change", async () => {
  const { disk, write, path } = await indexed({});
  const outside = folder({ far: "" }, { git: false });
  const sources = new Sources(disk);
  const piece = fc.constantFrom("get", "Get", "_", "$", "1", " ", "\n", ".", ";", '"', "é", "合計", "—", "mod ");
  const text = (maxLength) => fc.array(piece, { minLength: 1, maxLength }).map((pieces) => pieces.join(""));
  const property = fc.asyncProperty(fc.nat(20), text(30), text(2), async (file, content, word) => {
    write(`src/${file}`, content);
    outside.write("far", content);
    await disk.sync();
    for (const paths of [disk.files(), [path(`src/${file}`), outside.path("far")]]) {
      const holding = (holds) => paths.filter((name) => holds(readFileSync(name, "utf8")));
      expect(sources.mentioning(paths, word)).toEqual(holding((all) => offsetsOfWord(all, word).length > 0));
      expect(sources.mentioning(paths, word, { loosely: true })).toEqual(
        holding((all) => all.toLowerCase().includes(word.toLowerCase())),
      );
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 400 });
});

test("a new word rereads few files, and a repeated one only those that changed", async () => {
  const textOf = (file) => Array.from({ length: 40 }, (_, word) => `name${file}_${word}`).join(" ");
  const files = Array.from({ length: 1000 }, (_, file) => [`${file}.ts`, textOf(file)]);
  const { disk, write, path } = await indexed(Object.fromEntries(files));
  let reads = 0;
  const search = new WordSearch(disk, (name) => {
    reads++;
    return readFileSync(name);
  });
  disk.subscribe((changes) => search.onDiskChanges(changes));
  const find = (word) => {
    reads = 0;
    return search.find(disk.files(), { key: word, wholeWords: word, isIn: (bytes) => bytes.includes(`${word} `) });
  };
  expect([find("name1_1"), reads]).toEqual([[path("1.ts")], 1000]);
  expect(find("name2_2")).toEqual([path("2.ts")]);
  expect(reads).toBeLessThan(20);
  expect([find("absent"), reads]).toEqual([[], 0]);
  write("3.ts", "name2_2 ");
  await disk.sync();
  expect([find("name2_2"), reads]).toEqual([[path("2.ts"), path("3.ts")], 1]);
});

test("each of many quick writes to one file is seen, although Bun merges their events", async () => {
  const { disk, write, path } = await indexed({ a: "" });
  const sources = new Sources(disk);
  for (let round = 100; round < 300; round++) {
    write("a", `word${round}`);
    await disk.sync();
    expect(sources.mentioning(disk.files(), `word${round}`)).toEqual([path("a")]);
  }
});

test("a huge file's words are all found while its filter is made in parts, and it is then read no more", async () => {
  const words = (stem) => Array.from({ length: 4000 }, (_, index) => `${stem}${index}${"合x".repeat(100)}`);
  const { disk, write, path } = await indexed({ huge: words("old").join(" ") });
  let reads = 0;
  const search = new WordSearch(disk, (name) => {
    reads++;
    return readFileSync(name);
  });
  disk.subscribe((changes) => search.onDiskChanges(changes));
  const find = (word) => search.find(disk.files(), { key: word, wholeWords: word, isIn: (all) => all.includes(word) });
  expect(find(words("old").at(-1))).toEqual([path("huge")]);
  write("huge", words("new").join(" "));
  await disk.sync();
  expect(words("new").filter((word) => find(word).length === 0)).toEqual([]);
  reads = 0;
  expect([find("absent"), reads]).toEqual([[], 0]);

  write("huge", words("last").join(" "));
  await disk.sync();
  find("first");
  expect([...search.finishingFilters()].length).toBeGreaterThan(1);
  reads = 0;
  expect([find("missing"), reads]).toEqual([[], 0]);
  expect(words("last").filter((word) => find(word).length === 0)).toEqual([]);
});
