// What the index parses and when, and how the graph follows the disk.
import { expect, test } from "bun:test";
import { truncateSync } from "node:fs";
import { relative } from "node:path";
import fc from "fast-check";
import { filterOf, holderOf, wordsIn } from "#analysis/index/word-filter.ts";
import { typescript } from "#languages/typescript/index.ts";
import { indexOf } from "../bench/imports/compare.ts";
import { folder, project } from "../support/project.ts";

/** An index of TypeScript files that records each parse. `parsed` gives those since it was last called. */
async function indexed(files) {
  const made = folder(files);
  const log = [];
  const syntax = (grammars) => {
    const real = typescript.syntax(grammars);
    const logged = (method) => (text, path) => {
      log.push(relative(made.root, path));
      return real[method](text, path);
    };
    return { links: logged("links"), outline: logged("outline") };
  };
  const { code, disk, close } = await indexOf(made.root, [{ ...typescript, syntax }]);
  made.onClose(close);
  const graph = code.imports.of(".ts");
  const names = (paths) => (paths === "all" ? paths : paths.map((path) => relative(made.root, path)));
  return {
    ...made,
    code,
    disk,
    graph,
    parsed: () => log.splice(0).sort(),
    dependents: (file, depth) => names(graph.dependents([made.path(file)], depth)),
    affectedBy: (file) => names(graph.affectedBy([made.path(file)])),
    async save(file, text) {
      if (text === null) made.remove(file);
      else made.write(file, text);
      await disk.sync();
    },
  };
}

const CHAIN = {
  "leaf.ts": "export const leaf = 1;",
  "middle.ts": 'export * from "./leaf";',
  "app.ts": 'import "./middle";',
  "apart.ts": 'import "./elsewhere";',
};

test("only the files that could name a file are parsed, and an edit parses that file alone", async () => {
  const { dependents, parsed, save, graph } = await indexed(CHAIN);
  expect(dependents("leaf.ts", 1)).toEqual(["middle.ts"]);
  expect(parsed()).toEqual(["middle.ts"]);
  expect(dependents("leaf.ts")).toEqual(["middle.ts", "app.ts"]);
  expect(parsed()).toEqual(["app.ts"]);

  const { reachVersion } = graph;
  await save("middle.ts", 'export * from "./leaf"; // More.');
  expect(graph.reachVersion).toBe(reachVersion);
  await save("app.ts", "export {};");
  expect(dependents("leaf.ts")).toEqual(["middle.ts"]);
  expect(parsed()).toEqual(["app.ts", "middle.ts"]);
  expect(graph.reachVersion).toBeGreaterThan(reachVersion);
});

test("for an index file, only those files beside it are parsed that name a folder by dots", async () => {
  const { dependents, parsed } = await indexed({ ...CHAIN, "deep/up.ts": 'import "../";', "here.ts": 'import ".";' });
  expect(dependents("index.ts", 1)).toEqual(["deep/up.ts", "here.ts"]);
  expect(parsed()).toEqual(["deep/up.ts", "here.ts"]);
});

test("an installed package is watched if code imports it, and a mere mention of one parses nothing", async () => {
  const { graph, disk, path, parsed } = await indexed({
    "app.ts": 'import "@scope/used/deep";',
    "prose.ts": 'export const text = "a spare part";',
    "node_modules/@scope/used/deep.js": "",
    "node_modules/spare/index.js": "",
  });
  graph.followUsedFolders(Date.now());
  expect(disk.isIndexed(path("node_modules/@scope/used/deep.js"))).toBe(true);
  expect(disk.isIndexed(path("node_modules/spare/index.js"))).toBe(false);
  expect(parsed()).toEqual(["app.ts"]);
});

test("a question about some importers parses no others, and hides none from the next", async () => {
  const { graph, path, parsed, dependents } = await indexed({ ...CHAIN, "other.ts": 'import "./leaf";' });
  const narrow = (paths) => paths.filter((file) => file !== path("middle.ts"));
  expect(graph.importersAmong(path("leaf.ts"), narrow)).toEqual([path("other.ts")]);
  expect(parsed()).toEqual(["other.ts"]);
  expect(dependents("leaf.ts", 1)).toEqual(["middle.ts", "other.ts"]);
});

test("a file is linked to its importers before it is created and after it is deleted", async () => {
  const { dependents, save } = await indexed(CHAIN);
  expect(dependents("elsewhere/index.tsx")).toEqual(["apart.ts"]);
  await save("leaf.ts", null);
  await save("new.ts", 'import "./leaf.js";');
  expect(dependents("leaf.ts", 1)).toEqual(["middle.ts", "new.ts"]);
  await save("middle.ts", null);
  expect(dependents("leaf.ts")).toEqual(["new.ts"]);
});

test("an import is found however its specifier is escaped", async () => {
  const spellings = ["./l\\x65af", "./\\u006ceaf", "./le\\u{61}f", "./\\l\\eaf", "./le\\\naf", "./le\\\r\naf"];
  const users = spellings.map((specifier, index) => [`user${index}.ts`, `import "${specifier}";`]);
  const { dependents } = await indexed({ "leaf.ts": "export {};", ...Object.fromEntries(users) });
  expect(dependents("leaf.ts")).toEqual(users.map(([name]) => name));
});

test("an import reaches a file whose accents are composed otherwise, as it does on macOS", async () => {
  const decomposed = "café.ts".normalize("NFD");
  const { dependents } = await indexed({ [decomposed]: "export {};", "user.ts": 'import "./caf\u00e9";' });
  expect(dependents(decomposed)).toEqual(["user.ts"]);
});

test("importers that arrive in a burst are found", async () => {
  const { dependents, write, disk } = await indexed(CHAIN);
  expect(dependents("app.ts")).toEqual([]);
  for (let index = 0; index < 150; index++) write(`many/${index}.ts`, 'import "../app";');
  await disk.sync();
  expect(dependents("app.ts")).toHaveLength(150);
});

test("a change to a configuration that another extends moves the edges, and parses nothing again", async () => {
  const paths = (target) => JSON.stringify({ compilerOptions: { paths: { core: [target] } } });
  const { dependents, save, parsed, graph } = await indexed({
    "tsconfig.json": '{"extends": "./shared.json"}',
    "shared.json": paths("./one.ts"),
    "app.ts": 'import "core";',
  });
  expect([dependents("one.ts"), dependents("two.ts"), parsed()]).toEqual([["app.ts"], [], ["app.ts"]]);
  const { reachVersion } = graph;
  await save("shared.json", paths("./two.ts"));
  expect([dependents("one.ts"), dependents("two.ts"), parsed()]).toEqual([[], ["app.ts"], []]);
  expect(graph.reachVersion).toBeGreaterThan(reachVersion);
});

test("manifests of the wrong shape hide no importer", async () => {
  const { dependents } = await indexed({
    ...CHAIN,
    "tsconfig.json":
      '{"extends": ["./tsconfig.json", 4], "compilerOptions": {"paths": [null], "rootDirs": 1, "outDir": {}}}',
    "package.json": '{"name": 1, "exports": [null, {"./*": 3}], "imports": "x", "dependencies": {"a": null',
  });
  expect(dependents("leaf.ts")).toEqual(["middle.ts", "app.ts"]);
});

test("a broken file imports whatever it names, and may be used by any file", async () => {
  const { dependents, affectedBy, save } = await indexed({ ...CHAIN, "broken.ts": 'const = ;\nimport "./app' });
  expect(dependents("app.ts")).toEqual(["broken.ts"]);
  expect(affectedBy("broken.ts")).toBe("all");
  expect(affectedBy("apart.ts")).toEqual([]);
  await save("broken.ts", "export {};");
  expect([dependents("app.ts"), affectedBy("broken.ts")]).toEqual([[], []]);
});

test("a file that stops being global raises the reach, even if it was never parsed", async () => {
  const { graph, save } = await indexed({ "shared.ts": "const shared = 1;" });
  const { reachVersion } = graph;
  await save("shared.ts", "export const shared = 1;");
  expect(graph.reachVersion).toBeGreaterThan(reachVersion);
});

test("after one edit of an unparsed file, the others are parsed ahead, so that their edits are judged exactly", async () => {
  const { graph, save, path, disk, parsed } = await indexed(CHAIN);
  expect(graph.isRelinkedSince(path("leaf.ts"), disk.version)).toBe(false);
  const { version } = disk;
  await save("leaf.ts", "export const leaf = 2;");
  expect(graph.isRelinkedSince(path("leaf.ts"), version)).toBe(true);
  for (const seen = new Set(); seen.size < 4; await Bun.sleep(1)) for (const file of parsed()) seen.add(file);
  await save("app.ts", 'import "./middle"; // More.');
  expect(graph.isRelinkedSince(path("app.ts"), version)).toBe(false);
});

test("a file that is first parsed between its edit and the news of it raises the reach", async () => {
  const { graph, write, path, disk } = await indexed({ "shared.ts": "const shared = 1;" });
  const { reachVersion } = graph;
  write("shared.ts", "export const shared = 1;");
  expect(graph.isGlobal(path("shared.ts"))).toBe(false);
  await disk.sync();
  expect(graph.reachVersion).toBeGreaterThan(reachVersion);
});

test("a huge, binary or UTF-16 file fails no question and is not parsed for the graph", async () => {
  const { dependents, code, path, parsed } = await indexed({
    "bundle.js": `import "./leaf";\n${"x();\n".repeat(500_000)}`,
    "video.ts": Buffer.from([0x47, 0, 0xff, 0xc0, 0]),
    "wide.ts": Buffer.from('\ufeffimport "./leaf";', "utf16le"),
    "huge.ts": "",
  });
  truncateSync(path("huge.ts"), 40 * 1024 * 1024);
  expect(dependents("leaf.ts")).toEqual(["bundle.js", "wide.ts"]);
  expect(parsed()).toEqual([]);
  expect(code.outline(path("huge.ts"))).toBeUndefined();
});

test("facts are kept by content, and each offset is classified", async () => {
  const text = 'a("s"); /* c */ b';
  const { code, path, parsed, save } = await indexed({ "a.ts": text });
  const kinds = Array.from(text, (_, offset) => code.classify(path("a.ts"), offset)[2]).join("");
  expect(kinds).toBe("ddrrrdddmmmmmmmdd");
  await save("a.ts", "let other;");
  expect(code.outline(path("a.ts")).declarations[0].name).toBe("other");
  expect(code.classify(path("a.ts"), 3, text)).toBe("string");
  expect(parsed()).toEqual(["a.ts", "a.ts"]);
});

test("imports resolve in a draft that moves a file and its manifest", async () => {
  const { code, path } = await indexed(CHAIN);
  const resolve = code.resolveIn(
    new Map([
      [path("leaf.ts"), null],
      [path("lib/leaf.ts"), CHAIN["leaf.ts"]],
      [path("lib/package.json"), '{"name": "lib", "main": "leaf.js"}'],
    ]),
  );
  const { imports } = code.links(path("app.ts"), 'import "./leaf"; import "./lib/leaf"; import "lib";');
  const moved = [path("lib/leaf.ts")];
  expect(imports.map((imported) => resolve(path("app.ts"), imported))).toEqual(["unknown", moved, moved]);
});

test("the word filter never denies a specifier that the text holds", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab_Z9 ./-\\\n\"'é$") });
  const line = text.map((value) => value.replaceAll("\n", ""));
  const holds = (before, specifier, after) =>
    holderOf(specifier.toUpperCase())(filterOf(wordsIn(Buffer.from(`${before}"${specifier}"${after}`), '"')));
  fc.assert(fc.property(text, line, text, holds), { seed: 12, numRuns: 2000 });
});

test("`*` finds an error that a change causes through a global declaration", async () => {
  const { call, write } = await project({
    "tsconfig.json": '{"compilerOptions": {"strict": true, "noEmit": true, "module": "preserve"}}',
    "size.ts": "export type Size = number;",
    "globals.d.ts": 'declare const size: import("./size").Size;',
    "use.ts": "export const count: number = size;",
  });
  expect((await call({ action: "diagnostics", file: "*" })).diagnostics).toEqual([]);
  write("size.ts", "export type Size = string;");
  expect((await call({ action: "diagnostics", file: "*" })).text).toContain("use.ts:1");
});
